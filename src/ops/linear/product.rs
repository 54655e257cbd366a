//! What the ops that sum products share: precision, result elements, bounds and quantization.

use crate::ir::{Attr, DYNAMIC, Shape, Type, element_count};
use crate::ops::constraints::bound;
use crate::ops::{Call, EnumDef, EvalError, Field, FieldKind, Invalid, Site, ensure};
use crate::tensor::{Scalar, Tensor};

const PRECISIONS: &[&str] = &["DEFAULT", "HIGH", "HIGHEST"];
static PRECISION: EnumDef = EnumDef { kind: "stablehlo.precision", cases: PRECISIONS, unset: None };
static CHLO_PRECISION: EnumDef = EnumDef { kind: "chlo.precision", cases: PRECISIONS, unset: None };

pub fn precision_config() -> Field {
    Field::new("precision_config", FieldKind::Enums(&PRECISION)).default(|_| default_precisions(&PRECISION))
}

pub fn chlo_precision_config() -> Field {
    Field::new("precision_config", FieldKind::Enums(&CHLO_PRECISION)).default(|_| default_precisions(&CHLO_PRECISION))
}

fn default_precisions(precision: &EnumDef) -> Attr {
    let default = precision.attr("DEFAULT");
    Attr::Array([default.clone(), default].into())
}

/// The precisions that are spelled out.
pub fn precisions<'a>(site: &Site<'a>) -> Result<&'a [Attr], Invalid> {
    let precisions = site.fields.get("precision_config").and_then(Attr::as_array).unwrap_or_default();
    ensure!(precisions.len() <= 2, "takes a precision for each of 2 operands, but has {}", precisions.len());
    Ok(precisions)
}

/// `elem`, which is the first operand's by default.
pub fn elem() -> Field {
    Field::result_elem().default(|site| site.operands.first().map_or(Attr::Unit, |lhs| Attr::Type(lhs.element())))
}

/// The most that each size can be, or [`DYNAMIC`] where it has no limit.
pub fn largest_shape(ty: Type) -> Shape {
    let sizes = ty.shape().unwrap_or_default().iter().enumerate();
    sizes.map(|(axis, &size)| if size == DYNAMIC { bound(ty, axis) } else { size }).collect()
}

/// Checks the limits for a result of this shape, each element of which sums over the shape `terms`.
pub fn afford(call: &Call<'_>, result: &[i64], terms: &[i64]) -> Result<(), EvalError> {
    let terms = element_count(terms).map_or(u64::MAX, |count| count as u64);
    call.spend(terms.saturating_mul(call.reserve(result)? as u64) / 4)
}

/// The zero of the result's element type.
pub fn zero(call: &Call<'_>) -> Result<Tensor, EvalError> {
    Ok(Tensor::scalar(call.elem(0)?, Scalar::Int(0)))
}

/// Either everything is quantized alike, or only the weights are, or nothing is.
pub fn check_quantization(lhs: Type, rhs: Type, result: Type) -> Result<(), Invalid> {
    match (lhs.quantized(), rhs.quantized(), result.quantized()) {
        (None, None, None) => {}
        (None, Some(weights), None) => {
            let expressed = Some(weights.expressed);
            ensure!(
                lhs.elem() == expressed && result.elem() == expressed,
                "needs `lhs` and the result in {}, which `rhs` expresses",
                weights.expressed
            );
        }
        (Some(lhs), Some(rhs), Some(result)) => {
            ensure!(lhs.storage == rhs.storage, "needs one storage type, but has {} and {}", lhs.storage, rhs.storage);
            ensure!(
                lhs.expressed == rhs.expressed && rhs.expressed == result.expressed,
                "needs its operands and result to express one type"
            );
            ensure!(rhs.axis.is_some() || result.axis.is_none(), "needs a per-axis `rhs` for a per-axis result");
        }
        _ => return Err(Invalid("must quantize `rhs` alone, or both operands and the result".into())),
    }
    Ok(())
}
