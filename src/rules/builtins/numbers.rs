//! Plain numbers and typed scalars.

use std::cmp::Ordering;

use ir::tensor::{Scalar, Tensor};
use ir::{Dict, Type, name};

use super::Builtin;
use super::lists::extreme;
use crate::rules::engine::{Engine, Eval, Stop, number_as};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("Scalar.min(other: Scalar) -> any", "The lesser of two numbers.", |e, a| {
            extreme(e, a, Ordering::Less)
        }),
        Builtin::new("Scalar.max(other: Scalar) -> any", "The greater of two numbers.", |e, a| {
            extreme(e, a, Ordering::Greater)
        }),
        Builtin::new("Scalar.clamp(low: Scalar, high: Scalar) -> any", "`max(low).min(high)`.", |e, a| {
            extreme(e, &[extreme(e, &a[..2], Ordering::Greater)?, a[2].clone()], Ordering::Less)
        }),
        Builtin::new("Scalar.abs() -> any", "The magnitude.", |e, a| match a[0] {
            Val::Scalar(elem, _) => e.on_scalars(name!("stablehlo.abs"), elem, &[&a[0]]),
            Val::Float(value) => Ok(value.abs().into()),
            _ => e.int(&a[0])?.checked_abs().map(Val::Int).ok_or(Stop::Undefined("an integer overflows")),
        }),
        Builtin::new(
            "int.div_ceil(divisor: int) -> int",
            "The quotient, rounded up. The divisor must be positive.",
            |e, a| {
                let (dividend, divisor) = (e.int(&a[0])?, e.int(&a[1])?);
                let quotient =
                    (divisor > 0).then(|| dividend.div_euclid(divisor) + i64::from(dividend.rem_euclid(divisor) != 0));
                quotient.map(Val::Int).ok_or(Stop::Undefined("a divisor is not positive"))
            },
        ),
        Builtin::new("Scalar.sqrt() -> float", "The square root, in `f64`.", |e, a| Ok(e.float(&a[0])?.sqrt().into())),
        Builtin::new("Scalar.int() -> int", "A whole number as a plain integer, which does not wrap.", |_, a| {
            match number_as(&a[0], ir::Elem::I64) {
                Some(Scalar::Int(value)) => Ok(value.into()),
                _ => Err(Stop::Undefined("a number is not an integer")),
            }
        }),
        Builtin::new("Scalar.float() -> float", "A real number as a plain `f64`.", |e, a| Ok(e.float(&a[0])?.into())),
        Builtin::new("Scalar.to(elem: Type) -> Scalar", "What `convert` makes of it.", convert),
        Builtin::new("Scalar.is_finite() -> bool", "Whether it is neither NaN nor infinite.", |e, a| {
            Ok(parts(e, &a[0])?.iter().all(|part| part.is_finite()).into())
        }),
        Builtin::new("Scalar.is_nan() -> bool", "Whether it is NaN.", |e, a| {
            Ok(parts(e, &a[0])?.iter().any(|part| part.is_nan()).into())
        }),
        Builtin::new(
            "Scalar.is_power_of_two() -> bool",
            "Whether it is 2 to a whole power, which may be negative.",
            |e, a| {
                Ok(match a[0] {
                    Val::Scalar(elem, Scalar::Int(value)) if elem.is_unsigned() => (value as u64).is_power_of_two(),
                    Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => {
                        value > 0 && (value as u64).is_power_of_two()
                    }
                    _ => libm::frexp(e.float(&a[0])?).0 == 0.5,
                }
                .into())
            },
        ),
        Builtin::new("int.is_dynamic() -> bool", "Whether a size is unknown.", |_, a| {
            Ok(matches!(a[0], Val::Dynamic).into())
        }),
    ]
}

fn parts(engine: &Engine<'_>, number: &Val) -> Eval<[f64; 2]> {
    if let Val::Scalar(_, Scalar::Complex(value)) = number {
        Ok([value.re, value.im])
    } else {
        Ok([engine.float(number)?, 0.0])
    }
}

fn convert(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let elem = engine.elem(&arguments[1])?;
    let converted = match arguments[0] {
        Val::Scalar(from, scalar) => {
            let result = interp::apply(
                dialects::bundled(),
                name!("stablehlo.convert"),
                &Dict::EMPTY,
                &[Tensor::scalar(from, scalar)],
                Type::tensor(&[], elem),
            );
            result.map(|result| result.get(0))
        }
        ref plain => number_as(plain, elem),
    };
    converted.map(|scalar| Val::Scalar(elem, scalar)).ok_or(Stop::Undefined("a number does not fit the element type"))
}
