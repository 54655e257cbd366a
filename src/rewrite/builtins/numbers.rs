//! Plain numbers and typed scalars.

use std::cmp::Ordering;

use ir::tensor::{Scalar, Unary};

use super::Run;
use super::lists::extreme;
use crate::lang::builtins::Numbers;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val, number_as, numbers};

pub(super) fn run(builtin: Numbers) -> Run {
    match builtin {
        Numbers::Min => |e, a| extreme(e, a, Ordering::Less),
        Numbers::Max => |e, a| extreme(e, a, Ordering::Greater),
        Numbers::Clamp => |e, a| extreme(e, &[extreme(e, &a[..2], Ordering::Greater)?, a[2].clone()], Ordering::Less),
        Numbers::Abs => |e, a| match a[0] {
            Val::Scalar(elem, scalar) => {
                numbers::unary(Unary::Abs, elem, scalar).ok_or(Stop::Undefined("a boolean has no magnitude"))
            }
            Val::Float(value) => Ok(value.abs().into()),
            _ => e.int(&a[0])?.checked_abs().map(Val::Int).ok_or(Stop::Undefined("an integer overflows")),
        },
        Numbers::DivCeil => |e, a| {
            let (dividend, divisor) = (e.int(&a[0])?, e.int(&a[1])?);
            let quotient =
                (divisor > 0).then(|| dividend.div_euclid(divisor) + i64::from(dividend.rem_euclid(divisor) != 0));
            quotient.map(Val::Int).ok_or(Stop::Undefined("a divisor is not positive"))
        },
        Numbers::Sqrt => |e, a| Ok(e.float(&a[0])?.sqrt().into()),
        Numbers::Int => |_, a| match number_as(&a[0], ir::Elem::I64) {
            Some(Scalar::Int(value)) => Ok(value.into()),
            _ => Err(Stop::Undefined("a number is not an integer")),
        },
        Numbers::Float => |e, a| Ok(e.float(&a[0])?.into()),
        Numbers::To => convert,
        Numbers::IsFinite => |e, a| Ok(parts(e, &a[0])?.iter().all(|part| part.is_finite()).into()),
        Numbers::IsNan => |e, a| Ok(parts(e, &a[0])?.iter().any(|part| part.is_nan()).into()),
        Numbers::IsPowerOfTwo => |e, a| {
            Ok(match a[0] {
                Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() => (value as u64).is_power_of_two(),
                Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => value > 0 && (value as u64).is_power_of_two(),
                _ => libm::frexp(e.float(&a[0])?).0 == 0.5,
            }
            .into())
        },
        Numbers::IsDynamic => |_, a| Ok(matches!(a[0], Val::Dynamic).into()),
    }
}

fn parts(evaluator: &Evaluator<'_>, number: &Val) -> Eval<[f64; 2]> {
    if let Val::Scalar(_, Scalar::Complex(value)) = number {
        Ok([value.re, value.im])
    } else {
        Ok([evaluator.float(number)?, 0.0])
    }
}

fn convert(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let elem = evaluator.elem(&arguments[1])?;
    let converted = match arguments[0] {
        Val::Scalar(from, scalar) => numbers::convert(from, scalar, elem),
        ref plain => number_as(plain, elem),
    };
    converted.map(|scalar| Val::Scalar(elem, scalar)).ok_or(Stop::Undefined("a number does not fit the element type"))
}
