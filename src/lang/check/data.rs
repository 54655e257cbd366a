//! Finds the functions that compute with plain data, so that their results can be remembered.

use crate::lang::builtins::Reach;
use crate::lang::library::Function;
use crate::lang::tree::{Clause, ClauseKind, Expr, ExprKind, Literal, Pattern, PatternKind, Slot};
use crate::lang::ty::{Kind, Ty};

/// The body of a function with these parameters.
pub(super) struct DataCheck<'a> {
    /// All that it may call.
    pub functions: &'a [Function],
    pub parameters: &'a [Ty],
}

impl DataCheck<'_> {
    /// Whether `expr` looks at no op, and at no more of a `Value` parameter than its type.
    pub fn is_data(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Literal(literal) => !matches!(literal, Literal::Attr(_) | Literal::OpName(_) | Literal::Erase),
            ExprKind::Slot(slot) => !self.is_value(*slot),
            ExprKind::List(items) => items.iter().all(|item| self.is_data(item.inner())),
            ExprKind::Not(operand) | ExprKind::Negate(operand) => self.is_data(operand),
            ExprKind::Repeat { value: a, count: b } | ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => {
                self.is_data(a) && self.is_data(b)
            }
            ExprKind::Holds(clauses) => self.are_data(clauses),
            ExprKind::For { element: value, clauses } | ExprKind::Block(clauses, value) => {
                self.are_data(clauses) && self.is_data(value)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.are_data(condition) && self.is_data(then) && self.is_data(otherwise)
            }
            ExprKind::Closure(closure) => {
                closure.parameters.iter().all(|parameter| self.binds_data(parameter)) && self.is_data(&closure.body)
            }
            ExprKind::Call(callee, arguments) => {
                self.is_data(callee) && arguments.iter().all(|argument| self.is_data(argument.inner()))
            }
            ExprKind::Builtin(overloads, arguments) => overloads.iter().all(|builtin| {
                builtin.reach == Reach::Data && self.passes(arguments, &builtin.parameters, Kind::Typed)
            }),
            ExprKind::Function(id, arguments) => {
                self.functions[*id].is_data && self.passes(arguments, &self.functions[*id].parameters, Kind::Value)
            }
            _ => false,
        }
    }

    fn is_value(&self, slot: Slot) -> bool {
        self.parameters.get(slot).is_some_and(|ty| ty.is(Kind::Value))
    }

    /// A parameter of the kind `for_its_type` may be given a value.
    fn passes(&self, arguments: &[Expr], parameters: &[Ty], for_its_type: Kind) -> bool {
        let passes = |(argument, parameter): (&Expr, &Ty)| {
            parameter.is(for_its_type) && matches!(argument.kind, ExprKind::Slot(_)) || self.is_data(argument)
        };
        arguments.iter().zip(parameters).all(passes)
    }

    fn are_data(&self, clauses: &[Clause]) -> bool {
        clauses.iter().all(|clause| match &clause.kind {
            ClauseKind::Test(test) => self.is_data(test),
            ClauseKind::Let(pattern, value) | ClauseKind::LetEach(pattern, value) => {
                self.binds_data(pattern) && self.is_data(value)
            }
        })
    }

    fn binds_data(&self, pattern: &Pattern) -> bool {
        match &pattern.kind {
            PatternKind::Any => true,
            PatternKind::Bind(slot) => !self.is_value(*slot),
            PatternKind::List(items) => items.iter().all(|item| self.binds_data(item.inner())),
            _ => false,
        }
    }
}
