//! When two things are equal or in order, and when one matches a literal.

use std::cmp::Ordering;

use ir::tensor::Scalar;
use ir::{Attr, Elem, edit};

use super::fields::rows;
use super::operators::is_tensor;
use crate::rewrite::numbers::{number_as, rounded_within, same_bits};
use crate::rewrite::val::Rest;
use crate::rewrite::{Coerce, Eval, Evaluator, Val};

/// An integer of any type, exactly.
fn whole(val: &Val) -> Option<i128> {
    match *val {
        Val::Bool(value) => Some(value.into()),
        Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() => Some((value as u64).into()),
        Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => Some(value.into()),
        _ => None,
    }
}

impl Evaluator<'_> {
    pub(super) fn as_scalar(&self, subject: &Val) -> Option<(Elem, Scalar)> {
        match subject {
            Val::Scalar(elem, scalar) => Some((*elem, *scalar)),
            Val::Float(value) => Some((Elem::F64, Scalar::Float(*value))),
            Val::Value(_) | Val::Op(_) => self.dataflow().splat(self.value(subject).ok()?),
            Val::List(items)
                if let [only] = &items[..]
                    && !only.is_number() =>
            {
                self.as_scalar(only)
            }
            _ => None,
        }
    }

    /// Whether `subject` matches a literal. A number matches its rounding to the element type, bit for bit.
    pub fn is_literal(&mut self, subject: &Val, literal: &Val) -> bool {
        if let Val::Traced(_) = subject {
            return self.traced_literal(subject, literal);
        }
        match self.as_scalar(subject).filter(|_| literal.is_number()) {
            Some((elem, scalar)) => number_as(literal, elem).is_some_and(|wanted| same_bits(scalar, wanted)),
            None if literal.is_number() && matches!(subject, Val::Value(_)) => false,
            None => {
                matches!((subject, literal), (Val::Dynamic, Val::Dynamic))
                    || self.equal(subject, literal)
                    || self.is_same_type(subject, literal)
            }
        }
    }

    fn is_same_type(&self, subject: &Val, literal: &Val) -> bool {
        matches!((subject, literal), (Val::Type(a), Val::Type(b)) if a == b)
    }

    /// Whether `subject` is within two units in the last place of `wanted`.
    pub fn is_near(&self, subject: &Val, wanted: f64) -> bool {
        let Some((Elem::Float(kind), Scalar::Float(found))) = self.as_scalar(subject) else { return false };
        found.is_finite() && kind.encode(found).abs_diff(kind.encode(wanted)) <= 2
    }

    /// Numbers by value, with a literal rounded to the other side's type; strings and lists in lexical order.
    pub fn order(&self, left: &Val, right: &Val) -> Eval<Option<Ordering>> {
        if let (Val::Int(a), Val::Int(b)) = (left, right) {
            return Ok(Some(a.cmp(b)));
        }
        if let (Some(a), Some(b)) = (whole(left), whole(right)) {
            return Ok(Some(a.cmp(&b)));
        }
        match (left, right) {
            (Val::Traced(_), _) | (_, Val::Traced(_)) => self.traced_order(left, right),
            (Val::Attr(Attr::Str(a)), Val::Attr(Attr::Str(b))) => Ok(Some(a.cmp(b))),
            (Val::List(a), Val::List(b)) => {
                let mut orders = a.iter().zip(b.iter()).map(|(a, b)| self.order(a, b));
                orders
                    .find(|order| !matches!(order, Ok(Some(Ordering::Equal))))
                    .unwrap_or(Ok(Some(a.len().cmp(&b.len()))))
            }
            (Val::Scalar(Elem::Float(kind), Scalar::Float(a)), Val::Float(b)) => {
                Ok(a.partial_cmp(&rounded_within(*kind, *b).unwrap_or(*b)))
            }
            (Val::Float(_), Val::Scalar(..)) if whole(right).is_none() => {
                Ok(self.order(right, left)?.map(Ordering::reverse))
            }
            _ => Ok(self.float(left)?.partial_cmp(&self.float(right)?)),
        }
    }

    /// Two scalars are equal by their bits, so that `-0` is never taken for `0`. Against a literal,
    /// a scalar compares as a number. Sizes that are not known are never equal.
    #[inline]
    pub fn equal(&mut self, left: &Val, right: &Val) -> bool {
        match (left, right) {
            (Val::Int(a), Val::Int(b)) => a == b,
            _ if self.state.tracer.is_some()
                && let Some(is_equal) = self.traced_equality(left, right) =>
            {
                is_equal
            }
            (Val::Value(a), Val::Value(b)) => self.dataflow().same_value(*a, *b),
            (Val::Op(a), Val::Op(b)) => a == b,
            _ => self.equal_compound(left, right),
        }
    }

    fn equal_compound(&mut self, left: &Val, right: &Val) -> bool {
        match (left, right) {
            (Val::List(a), Val::List(b)) if a.len() != b.len() => false,
            (Val::List(a), Val::List(b)) => {
                // The next step checks the limit.
                self.state.steps = self.state.steps.saturating_add(a.len() as u64);
                a.iter().zip(b.iter()).all(|(a, b)| self.equal(a, b))
            }
            (Val::Dynamic, _) | (_, Val::Dynamic) => self.state.lenient,
            (Val::Scalar(a, x), Val::Scalar(b, y)) if a == b => same_bits(*x, *y),
            (Val::Scalar(_, Scalar::Complex(z)), real) | (real, Val::Scalar(_, Scalar::Complex(z))) => {
                z.im == 0.0 && self.float(real).is_ok_and(|real| real == z.re)
            }
            _ if left.is_number() && right.is_number() => matches!(self.order(left, right), Ok(Some(Ordering::Equal))),
            (Val::Type(a), Val::Type(b)) if self.state.lenient => ir::ops::constraints::compatible(*a, *b),
            (Val::Type(a), Val::Type(b)) => a == b && (!a.is_tensor() || a.static_shape().is_some()),
            (Val::Op(_), Val::Symbol(symbol)) | (Val::Symbol(symbol), Val::Op(_)) => {
                [left, right].iter().all(|side| self.name(side).is_ok_and(|name| name == *symbol))
            }
            _ if is_tensor(left) && is_tensor(right) => match (self.values(left), self.values(right)) {
                (Ok(a), Ok(b)) => a.len() == b.len() && a.iter().zip(b).all(|(&a, b)| self.dataflow().same_value(a, b)),
                _ => false,
            },
            (Val::Region(a), Val::Region(b)) => edit::same_region(self.module(), *a, *b),
            (Val::Rest(a), Val::Rest(b)) => self.same_rest(a, b),
            (Val::Attr(a), Val::Attr(b)) => a == b,
            (Val::Attr(Attr::Dense(matrix)), list @ Val::List(items))
            | (list @ Val::List(items), Val::Attr(Attr::Dense(matrix)))
                if let Some(Val::List(_)) = items.first() =>
            {
                self.equal(&rows(matrix), list)
            }
            (attr @ Val::Attr(_), list @ Val::List(_)) | (list @ Val::List(_), attr @ Val::Attr(_)) => {
                self.list(attr).is_ok_and(|items| self.equal(&Val::List(items), list))
            }
            (Val::Attr(Attr::Enum { case, .. }), other) | (other, Val::Attr(Attr::Enum { case, .. })) => {
                self.equal(&Val::Case(*case), other)
            }
            (Val::None, Val::None) => true,
            _ => matches!((self.bytes(left), self.bytes(right)), (Ok(a), Ok(b)) if a == b),
        }
    }

    fn same_rest(&mut self, a: &Rest, b: &Rest) -> bool {
        let ((ours, our_attrs), (theirs, their_attrs)) = (self.rest_contents(a), self.rest_contents(b));
        our_attrs == their_attrs
            && ours.len() == theirs.len()
            && ours
                .iter()
                .all(|(name, value)| theirs.iter().any(|(other, same)| name == other && self.equal(value, same)))
    }
}
