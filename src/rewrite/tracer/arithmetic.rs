//! What `eval::operators` does with numbers, on terms. A test holds the two together.

use std::cmp::Ordering;

use ir::ops::Operator;
use ir::tensor::{Binary, Direction, Function, Scalar, Tensor, Term, Unary};
use ir::{Elem, FloatKind};
use symbolic::Terms;

use super::{Kind, Traced, Tracer};
use crate::rewrite::numbers::{kernel_of, number_as, rounded_within};
use crate::rewrite::{Eval, Stop, Val};

const ZERO: Scalar = Scalar::Int(0);
const UNDEFINED: Stop = Stop::Undefined("arithmetic has no defined result");

fn is_whole(number: Traced) -> bool {
    number.kind.elem().float_kind().is_none()
}

/// A plain number as the element of a format that a scalar is compared with, if it is compared with one.
fn comparable(kind: FloatKind, number: &Val) -> Option<f64> {
    match *number {
        Val::Float(value) => rounded_within(kind, value),
        Val::Int(value) => Some(value as f64).filter(|&value| kind.round(value) == value),
        _ => None,
    }
}

pub(super) fn is_nan(terms: &mut Terms, x: Term) -> Term {
    terms.compare(Direction::UNORDERED, x, x)
}

impl Tracer {
    pub(super) fn number(&self, number: &Val) -> Eval<Traced> {
        self.lift(number).ok_or_else(|| self.lose("it computes with a constant and what is no number"))
    }

    pub(super) fn require(&self, condition: impl FnOnce(&mut Terms) -> Term) -> Eval<()> {
        self.decide(condition).then_some(()).ok_or(UNDEFINED)
    }

    /// Stops where a kernel says that its result is not defined.
    pub(super) fn require_defined(&self, operands: &[Term], is_undefined: impl FnOnce(&[Tensor]) -> bool) -> Eval<()> {
        let tensor = |&term: &Term| self.session.tensor(self.with(|terms| terms.elem(term)), &[], vec![term]);
        let is_known_undefined = is_undefined(&operands.iter().map(tensor).collect::<Vec<_>>());
        let conditions = self.session.take_ruled_out();
        (!is_known_undefined && !self.decide(|terms| terms.any(conditions))).then_some(()).ok_or(UNDEFINED)
    }

    pub(super) fn float(&self, number: &Val) -> Eval<Term> {
        let Traced { kind, term } = self.number(number)?;
        (!kind.elem().is_complex()).then(|| self.with(|terms| terms.convert(term, Elem::F64))).ok_or(UNDEFINED)
    }

    /// As [`number_as`].
    pub fn number_as(&self, number: &Val, elem: Elem) -> Eval<Term> {
        let &Val::Traced(traced @ Traced { kind, term }) = number else {
            return number_as(number, elem)
                .map(|scalar| self.with(|terms| terms.constant(elem, scalar)))
                .ok_or(UNDEFINED);
        };
        if kind.elem() == elem {
            return Ok(term);
        }
        let real = self.float(number)?;
        let result = self.with(|terms| {
            terms.convert(if is_whole(traced) && elem.float_kind().is_none() { term } else { real }, elem.part())
        });
        self.require(|terms| {
            if elem.float_kind().is_some() {
                let [were, are] = [real, result].map(|x| [is_nan(terms, x), terms.unary(Unary::IsInfinite, x)]);
                let back = terms.convert(result, Elem::F64);
                let zero =
                    [terms.compare_with(Direction::NE, real, ZERO), terms.compare_with(Direction::EQ, back, ZERO)];
                let kept = [terms.same(were[0], are[0]), terms.same(were[1], are[1]), terms.any(zero)];
                terms.all(kept)
            } else if is_whole(traced) {
                terms.compare_integers(Direction::EQ, term, result)
            } else {
                let (back, beyond) =
                    (terms.convert(result, Elem::F64), Scalar::Float((elem.int_range().end() + 1) as f64));
                let fits = [terms.compare(Direction::EQ, back, real), terms.compare_with(Direction::LT, real, beyond)];
                terms.all(fits)
            }
        })?;
        Ok(self.with(|terms| terms.convert(result, elem)))
    }

    /// Whether the order of two numbers is among these outcomes.
    pub(super) fn relates(&self, direction: Direction, left: &Val, right: &Val) -> Eval<bool> {
        let (a, b) = (self.number(left)?, self.number(right)?);
        if is_whole(a) && is_whole(b) {
            return Ok(self.decide(|terms| terms.compare_integers(direction, a.term, b.term)));
        }
        // A plain float is rounded to the other side's type, if it lies in that type's range.
        let side = |number: &Val, own: Traced, other: Traced| match (own.kind, other.kind) {
            (Kind::Float, Kind::Scalar(elem @ Elem::Float(kind))) if matches!(number, Val::Traced(_)) => {
                Ok(self.with(|terms| {
                    let rounded = terms.convert(own.term, elem);
                    let size = terms.unary(Unary::Abs, own.term);
                    let is_in_range = match kind.has_nan() {
                        true => terms.unary(Unary::IsFinite, rounded),
                        false => terms.compare_with(Direction::LE, size, Scalar::Float(kind.max())),
                    };
                    let choices = [is_in_range, terms.convert(rounded, Elem::F64), own.term];
                    terms.apply(Function::Select, &choices)
                }))
            }
            _ => self.float(number),
        };
        // A solver does better in the type itself, where that holds the other number.
        for (own, other, is_left) in [(a, right, true), (b, left, false)] {
            if let (Kind::Scalar(elem @ Elem::Float(kind)), Val::Int(_) | Val::Float(_)) = (own.kind, other)
                && let Some(value) = comparable(kind, other)
            {
                return Ok(self.decide(|terms| {
                    let number = terms.constant(elem, Scalar::Float(value));
                    if is_left {
                        terms.compare(direction, own.term, number)
                    } else {
                        terms.compare(direction, number, own.term)
                    }
                }));
            }
        }
        let (x, y) = (side(left, a, b)?, side(right, b, a)?);
        Ok(self.decide(|terms| terms.compare(direction, x, y)))
    }

    pub(super) fn order(&self, left: &Val, right: &Val) -> Eval<Option<Ordering>> {
        let are_whole = is_whole(self.number(left)?) && is_whole(self.number(right)?);
        for (direction, ordering) in
            [(Direction::LT, Ordering::Less), (Direction::GT, Ordering::Greater), (Direction::EQ, Ordering::Equal)]
        {
            if are_whole && ordering.is_eq() || self.relates(direction, left, right)? {
                return Ok(Some(ordering));
            }
        }
        Ok(None)
    }

    pub(super) fn equal_numbers(&self, left: &Val, right: &Val) -> bool {
        let (Some(a), Some(b)) = (self.lift(left), self.lift(right)) else { return false };
        let parts = |number: Traced| self.with(|terms| terms.parts(number.term));
        match (parts(a), parts(b)) {
            _ if a.kind == b.kind && matches!(a.kind, Kind::Scalar(_)) => {
                self.decide(|terms| terms.same(a.term, b.term))
            }
            (Some([re, im]), _) | (_, Some([re, im])) => {
                let Ok(real) = self.float(if parts(a).is_some() { right } else { left }) else { return false };
                self.decide(|terms| {
                    let re = terms.convert(re, Elem::F64);
                    let both = [terms.compare_with(Direction::EQ, im, ZERO), terms.compare(Direction::EQ, re, real)];
                    terms.all(both)
                })
            }
            _ => self.relates(Direction::EQ, left, right).unwrap_or(false),
        }
    }

    pub(super) fn is_literal(&self, subject: &Val, literal: &Val) -> bool {
        match *subject {
            Val::Traced(Traced { kind, term }) if kind != Kind::Int && literal.is_number() => {
                self.number_as(literal, kind.elem()).is_ok_and(|wanted| self.decide(|terms| terms.same(term, wanted)))
            }
            _ => self.equal_numbers(subject, literal),
        }
    }

    pub(super) fn arithmetic(&self, operator: Operator, left: &Val, right: &Val) -> Eval {
        let op = kernel_of(operator);
        let kind = match (self.number(left)?.kind, self.number(right)?.kind) {
            _ if [left, right].iter().any(|side| matches!(side, Val::Bool(_))) => {
                return Err(self.lose("it computes with a boolean"));
            }
            (kind @ Kind::Scalar(_), _) | (_, kind @ Kind::Scalar(_)) | (kind @ Kind::Float, _) | (_, kind) => kind,
        };
        let elem = kind.elem();
        let operand = |side| if kind == Kind::Float { self.float(side) } else { self.number_as(side, elem) };
        let (a, b) = (operand(left)?, operand(right)?);
        let applies = elem != Elem::Bool || matches!(op, Binary::Add | Binary::Multiply);
        Function::Binary(op).result([elem; 2]).filter(|_| applies).ok_or(UNDEFINED)?;
        self.require_defined(&[a, b], |it| op.is_unspecified(&it[0], &it[1]))?;
        // Backends differ on some complex products and quotients, which are then left alone.
        if elem.is_complex() && matches!(op, Binary::Multiply | Binary::Divide) && !self.guess() {
            return Err(UNDEFINED);
        }
        let result = self.with(|terms| terms.binary(op, a, b));
        if kind == Kind::Int {
            self.require(|terms| is_in_range(terms, op, [a, b], result))?;
        }
        Ok(kind.of(result))
    }

    /// Negation, or the magnitude.
    pub(super) fn unary(&self, op: Unary, Traced { kind, term }: Traced) -> Eval {
        match kind {
            Kind::Int => self.require(|terms| terms.compare_with(Direction::NE, term, Scalar::Int(i64::MIN)))?,
            Kind::Scalar(Elem::Bool) => return Err(UNDEFINED),
            Kind::Scalar(Elem::Complex(_)) if op == Unary::Abs => self.require(|terms| is_finite(terms, term))?,
            _ => {}
        }
        let (result, elem) = self.with(|terms| (terms.unary(op, term), kind.elem().part()));
        Ok(if op == Unary::Abs && kind.elem().is_complex() { Kind::Scalar(elem) } else { kind }.of(result))
    }
}

pub(super) fn is_finite(terms: &mut Terms, number: Term) -> Term {
    let parts = terms.parts(number).map_or(vec![number], Vec::from);
    let floats = parts.into_iter().filter(|&part| terms.elem(part).is_float()).collect::<Vec<_>>();
    let each: Vec<Term> = floats.into_iter().map(|part| terms.unary(Unary::IsFinite, part)).collect();
    terms.all(each)
}

/// Whether the wrapped result of two `i64` is the true one.
fn is_in_range(terms: &mut Terms, op: Binary, [a, b]: [Term; 2], result: Term) -> Term {
    let [result_is_less, b_is_negative, b_is_positive] = [
        terms.compare(Direction::LT, result, a),
        terms.compare_with(Direction::LT, b, ZERO),
        terms.compare_with(Direction::GT, b, ZERO),
    ];
    match op {
        Binary::Add => terms.same(result_is_less, b_is_negative),
        Binary::Subtract => terms.same(result_is_less, b_is_positive),
        Binary::Multiply => {
            let (high, width) = (terms.binary(Binary::MultiplyHigh, a, b), terms.constant(Elem::I64, Scalar::Int(63)));
            let sign = terms.binary(Binary::ShiftRightArithmetic, result, width);
            terms.same(high, sign)
        }
        _ => terms.boolean(true),
    }
}
