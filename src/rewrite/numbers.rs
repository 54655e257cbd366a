//! Numbers as elements of a type, and the elements of constants.

use std::rc::Rc;

use ir::ops::Operator;
use ir::tensor::{Binary, Scalar, Tensor, Unary};
use ir::{Attr, Dense, Elem, FloatKind, Type};

use super::Val;

/// The most elements that a rule may read from a constant as a list.
const MOST_ELEMENTS: i64 = 1 << 20;

/// A number as an element of this type, if it is one. Floats round, but never to or from what is special.
pub fn number_as(number: &Val, elem: Elem) -> Option<Scalar> {
    let (whole, real) = match *number {
        Val::Scalar(own, scalar) if own == elem => return Some(scalar),
        Val::Bool(value) => (Some(i128::from(value)), f64::from(value)),
        Val::Scalar(own, Scalar::Int(value)) if own.is_unsigned() => {
            (Some(i128::from(value as u64)), value as u64 as f64)
        }
        Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => (Some(value.into()), value as f64),
        Val::Float(value) | Val::Scalar(_, Scalar::Float(value)) => {
            ((value.fract() == 0.0).then_some(value as i128), value)
        }
        _ => return None,
    };
    let rounded = |kind: FloatKind| {
        let rounded = kind.round(real);
        let kept = rounded.is_nan() == real.is_nan()
            && rounded.is_infinite() == real.is_infinite()
            && (real != 0.0 || rounded == 0.0);
        kept.then_some(rounded)
    };
    match elem {
        Elem::Float(kind) => rounded(kind).map(Scalar::Float),
        Elem::Complex(kind) => rounded(kind).map(|real| Scalar::Complex(real.into())),
        _ => whole.filter(|whole| elem.int_range().contains(whole)).map(|whole| Scalar::Int(whole as i64)),
    }
}

/// The nearest element of a format, unless the number is beyond its range. Some formats round all of those to their largest.
pub(super) fn rounded_within(kind: FloatKind, number: f64) -> Option<f64> {
    Some(kind.round(number)).filter(|rounded| rounded.is_finite() && (kind.has_nan() || number.abs() <= kind.max()))
}

pub fn splat_attr(ty: Type, elem: Elem, scalar: Scalar) -> Attr {
    Attr::Dense(Dense::new(ty, elem, Tensor::scalar(elem, scalar).to_bytes()))
}

/// Whether two elements of one type have the same bits, with all NaNs equal.
pub(super) fn same_bits(a: Scalar, b: Scalar) -> bool {
    let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => a == b,
        (Scalar::Float(a), Scalar::Float(b)) => same(a, b),
        (Scalar::Complex(a), Scalar::Complex(b)) => same(a.re, b.re) && same(a.im, b.im),
        _ => false,
    }
}

/// The elements of a constant, flat. Integers are plain, so that they can index.
pub(super) fn elements(attr: &Attr) -> Option<Rc<[Val]>> {
    let count = attr.elements_type()?.element_count().filter(|&count| count <= MOST_ELEMENTS)? as usize;
    match attr {
        Attr::DenseStrings(_, strings) => {
            Some(strings.iter().cycle().take(count).map(|text| Val::Attr(Attr::Str(text.clone()))).collect())
        }
        Attr::Dense(dense) => {
            let element = |scalar| match scalar {
                Scalar::Int(value) if dense.elem() == Elem::Bool => Val::Bool(value != 0),
                Scalar::Int(value) if value >= 0 || !dense.elem().is_unsigned() => Val::Int(value),
                scalar => Val::Scalar(dense.elem(), scalar),
            };
            Some(Tensor::from_dense(dense).scalars().map(element).collect())
        }
        _ => None,
    }
}

/// What a conversion gives, unless that is left open or to the backend.
pub(super) fn convert(from: Elem, scalar: Scalar, to: Elem) -> Option<Scalar> {
    let operand = Tensor::scalar(from, scalar);
    (!operand.overflows(to) && !operand.leaves_finite_format(to)).then(|| operand.convert(to).get(0))
}

pub(super) fn unary(op: Unary, elem: Elem, operand: Scalar) -> Option<Val> {
    let operand = Tensor::scalar(elem, operand);
    let result = operand.unary(op).filter(|_| elem != Elem::Bool && !op.is_backend_defined(&operand))?;
    Some(Val::Scalar(result.elem(), result.get(0)))
}

pub(super) fn kernel_of(operator: Operator) -> Binary {
    match operator {
        Operator::Add => Binary::Add,
        Operator::Subtract | Operator::Negate => Binary::Subtract,
        Operator::Multiply => Binary::Multiply,
        Operator::Divide => Binary::Divide,
        Operator::Remainder => Binary::Remainder,
    }
}

/// Booleans only add and multiply.
pub(super) fn binary(op: Binary, elem: Elem, operands: [Scalar; 2]) -> Option<Val> {
    let [lhs, rhs] = operands.map(|operand| Tensor::scalar(elem, operand));
    let applies = elem != Elem::Bool || matches!(op, Binary::Add | Binary::Multiply);
    let result = lhs
        .binary(op, &rhs)
        .filter(|_| applies && !op.is_unspecified(&lhs, &rhs) && !op.is_backend_defined(&lhs, &rhs))?;
    Some(Val::Scalar(result.elem(), result.get(0)))
}
