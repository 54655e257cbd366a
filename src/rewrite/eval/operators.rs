//! Operators, which compute on numbers and lists, and build ops on tensors.

use std::cmp::Ordering;

use ir::ops::{Operator, Purpose};
use ir::tensor::{Function, Scalar, Unary};
use ir::{Attr, Dict, Elem, Name};
use smallvec::smallvec;

use super::fields::Fields;
use crate::lang::FileId;
use crate::lang::tree::{self, BinaryOp, Expr};
use crate::rewrite::numbers::{self, kernel_of, number_as};
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Stop, Val};

pub(super) fn is_tensor(val: &Val) -> bool {
    matches!(val, Val::Value(_) | Val::Op(_) | Val::List(_))
}

/// The commonest test in a guard.
#[inline(always)]
fn compare_integers(operator: BinaryOp, a: i64, b: i64) -> Option<bool> {
    Some(match operator {
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Greater => a > b,
        BinaryOp::GreaterEqual => a >= b,
        _ => return None,
    })
}

const NO_RESULT: Stop = Stop::Undefined("scalar arithmetic has no defined result");

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn eval_binary(&mut self, operator: BinaryOp, lhs: &Expr, rhs: &Expr) -> Eval {
        let left = self.eval(lhs)?;
        if operator == BinaryOp::Or && self.bool(&left)? {
            self.take(lhs.span);
            return Ok(left);
        }
        let right = self.eval(rhs)?;
        if self.state.tracer.is_some()
            && let Some(result) = self.traced_binary(operator, &left, &right)
        {
            return result;
        }
        if let (&Val::Int(a), &Val::Int(b)) = (&left, &right)
            && let Some(holds) = compare_integers(operator, a, b)
        {
            std::mem::forget((left, right));
            return Ok(holds.into());
        }
        let ordered =
            |evaluator: &Self, test: fn(Ordering) -> bool| Ok(evaluator.order(&left, &right)?.is_some_and(test).into());
        match operator {
            BinaryOp::Or if self.bool(&right)? => {
                self.take(rhs.span);
                Ok(true.into())
            }
            BinaryOp::Or | BinaryOp::And => Ok(self.bool(&right)?.into()),
            BinaryOp::Equal => Ok(self.equal(&left, &right).into()),
            BinaryOp::NotEqual => Ok((!self.equal(&left, &right)).into()),
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual
                if let (Val::Value(_) | Val::Op(_), _) | (_, Val::Value(_) | Val::Op(_)) = (&left, &right) =>
            {
                self.build_comparison(lhs.span.file, operator, &[left, right])
            }
            BinaryOp::Less => ordered(self, Ordering::is_lt),
            BinaryOp::LessEqual => ordered(self, Ordering::is_le),
            BinaryOp::Greater => ordered(self, Ordering::is_gt),
            BinaryOp::GreaterEqual => ordered(self, Ordering::is_ge),
            BinaryOp::Range => {
                let (start, end) = (self.int(&left)?, self.int(&right)?);
                self.reserve(end.saturating_sub(start).max(0))?;
                self.paid(Val::list(start..end))
            }
            BinaryOp::Concat => self.concat(&left, &right),
            _ => self.arithmetic(lhs.span.file, operator, &left, &right),
        }
    }

    fn concat(&mut self, left: &Val, right: &Val) -> Eval {
        if [left, right].iter().any(|side| matches!(side, Val::Attr(Attr::Str(_)))) {
            let bytes = |side| self.bytes(side).map_or_else(|_| side.to_string().into_bytes(), <[u8]>::to_vec);
            let joined = [bytes(left), bytes(right)].concat();
            self.spend(joined.len() / 8)?;
            return Ok(Val::Attr(Attr::Str(joined.into())));
        }
        let (left, right) = (self.list(left)?, self.list(right)?);
        self.reserve((left.len() + right.len()) as i64)?;
        self.paid(Val::list(left.iter().chain(right.iter()).cloned()))
    }

    /// Plain integers never wrap, scalars compute as their element type does, and tensors build an op of the
    /// dialect that `file` opens.
    pub fn arithmetic(&mut self, file: FileId, operator: BinaryOp, left: &Val, right: &Val) -> Eval {
        let operator = tree::arithmetic(operator).expect("an arithmetic operator");
        match (left, right) {
            _ if is_tensor(left) || is_tensor(right) => {
                self.build_operator(file, operator, &[left.clone(), right.clone()])
            }
            (Val::Traced(_), _) | (_, Val::Traced(_)) => self.traced_arithmetic(operator, left, right),
            (Val::Scalar(elem, _), _) | (_, Val::Scalar(elem, _)) => self.on_scalars(operator, *elem, [left, right]),
            (Val::Float(_), _) | (_, Val::Float(_)) => {
                let (a, b) = (self.float(left)?, self.float(right)?);
                let result = match operator {
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::Divide => a / b,
                    _ => a % b,
                };
                let (function, operands) = (Function::Binary(kernel_of(operator)), [a, b].map(Scalar::Float));
                self.state.roundings.note(function, [Elem::F64; 2], &operands, Scalar::Float(result));
                Ok(Val::Float(result))
            }
            _ => {
                let (a, b) = (self.int(left)?, self.int(right)?);
                let result = match operator {
                    Operator::Add => a.checked_add(b),
                    Operator::Subtract => a.checked_sub(b),
                    Operator::Multiply => a.checked_mul(b),
                    Operator::Divide => a.checked_div(b),
                    _ => a.checked_rem(b),
                };
                result.map(Val::Int).ok_or(Stop::Undefined("an integer overflows or is divided by zero"))
            }
        }
    }

    /// Computes as the interpreter does on elements of this type.
    fn on_scalars(&mut self, operator: Operator, elem: Elem, operands: [&Val; 2]) -> Eval {
        let (op, operands) =
            (kernel_of(operator), [self.element(operands[0], elem)?, self.element(operands[1], elem)?]);
        let result = numbers::binary(op, elem, operands).ok_or(NO_RESULT)?;
        if let Val::Scalar(_, result) = result {
            self.state.roundings.note(Function::Binary(op), [elem; 2], &operands, result);
        }
        Ok(result)
    }

    /// A number as an element of this type.
    pub(super) fn element(&mut self, number: &Val, elem: Elem) -> Eval<Scalar> {
        let element = number_as(number, elem).ok_or(Stop::Undefined("a number does not fit the element type"))?;
        if let Some((from, scalar)) = self.as_scalar(number).filter(|&(from, _)| from != elem) {
            self.state.roundings.note(Function::Convert(elem), [from, elem], &[scalar], element);
        }
        Ok(element)
    }

    pub(super) fn negate(&mut self, file: FileId, operand: &Val) -> Eval {
        match *operand {
            Val::Float(value) => Ok(Val::Float(-value)),
            Val::Scalar(elem, scalar) => numbers::unary(Unary::Negate, elem, scalar).ok_or(NO_RESULT),
            Val::Traced(number) => self.traced_negation(number),
            _ if is_tensor(operand) => {
                let subtract = self.library.registry.subtraction_that_negates(self.library.files[file].operators);
                match subtract.filter(|_| self.elem(operand).is_ok_and(|elem| elem.float_kind().is_none())) {
                    Some(op) => self.build(op, &[Val::Int(0), operand.clone()], Fields::new(), Dict::EMPTY, None),
                    None => self.build_operator(file, Operator::Negate, std::slice::from_ref(operand)),
                }
            }
            _ => self.arithmetic(file, BinaryOp::Subtract, &Val::Int(0), operand),
        }
    }

    fn build_operator(&mut self, file: FileId, operator: Operator, operands: &[Val]) -> Eval {
        let ops = self.library.registry.serving(Purpose::Operator(operator), self.library.files[file].operators);
        self.build_first(file, ops.map(|def| (def.name, Fields::new())), operands)
    }

    fn build_comparison(&mut self, file: FileId, operator: BinaryOp, operands: &[Val]) -> Eval {
        let comparison = tree::comparison(operator).expect("a comparison");
        let ops = self.library.registry.comparing(comparison, self.library.files[file].operators);
        self.build_first(file, ops.map(|[op, field, case]| (op, smallvec![(field, Val::Case(case))])), operands)
    }

    /// Builds the first of a dialect's ops for an operator that takes these operands.
    fn build_first(&mut self, file: FileId, ops: impl Iterator<Item = (Name, Fields)>, operands: &[Val]) -> Eval {
        let mut built = None;
        for (op, fields) in ops {
            match self.build(op, operands, fields, Dict::EMPTY, None) {
                Ok(value) => return Ok(value),
                Err(stop) => built = built.or(Some(stop)),
            }
        }
        let dialect = self.library.files[file].operators;
        Err(built.unwrap_or_else(|| Stop::mistake(format!("uses an operator for which `{dialect}` has no op"))))
    }
}
