//! What the ops that sum products share: the sum itself, precision, result elements, bounds and quantization.

use draw::{Level, Narrowing, Precision};
use ir::ops::constraints::bound;
use ir::ops::{Call, EnumDef, EvalError, Field, FieldKind, Invalid, Site, ensure};
use ir::tensor::{Scalar, Tensor, View, adds_exactly};
use ir::{Attr, DYNAMIC, Elem, FloatKind, Shape, Type, element_count};

use super::algorithm::Algorithm;

const PRECISIONS: &[&str] = &["DEFAULT", "HIGH", "HIGHEST"];
static PRECISION: EnumDef = EnumDef::new("stablehlo.precision", PRECISIONS);
static CHLO_PRECISION: EnumDef = EnumDef::new("chlo.precision", PRECISIONS);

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

pub const ASKED_PRECISION: Precision = Precision(|site| {
    let algorithm = site.fields.get("algorithm").and_then(Algorithm::of);
    let level = |side: usize| {
        site.operands[side]
            .elem()?
            .float_kind()
            .filter(|kind| kind.mantissa_bits() > FloatKind::BF16.mantissa_bits())?;
        let position = match (algorithm, precisions(site).ok()?.get(side)) {
            (Some(algorithm), _) => {
                if algorithm.precisions[side].bits() >= 32 {
                    2
                } else {
                    usize::from(algorithm.splits)
                }
            }
            (None, Some(Attr::Enum { case, .. })) => PRECISIONS.iter().position(|known| case == known)?,
            (None, _) => 0,
        };
        Some(Level(position as u8, PRECISIONS[position]))
    };
    vec![level(0), level(1)]
});

pub const NARROWING: Narrowing = Narrowing {
    field: Some("algorithm"),
    bits: |site| {
        let algorithm = site.fields.get("algorithm").and_then(Algorithm::of).filter(|algorithm| !algorithm.splits)?;
        algorithm.precisions.iter().filter_map(|elem| Some(elem.float_kind()?.mantissa_bits())).min()
    },
};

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

/// [`Tensor::contract`] in the element type of the result. Floats are rounded to it last, and not before they multiply.
pub fn contract(
    call: &Call<'_>,
    (lhs, rows): (&Tensor, &View),
    rhs: &Tensor,
    batching: usize,
    contracting: usize,
) -> Result<Tensor, EvalError> {
    let (result, algorithm) = (call.elem(0)?, call.fields.get("algorithm").and_then(Algorithm::of));
    let sum = |lhs: &Tensor, rhs: &Tensor| lhs.contract(rows, rhs, batching, contracting);
    call.no_fold_if(|| !is_settled([lhs, rhs], result, algorithm, sum))?;
    let [lhs, rhs] = algorithm.map_or_else(|| [lhs.clone(), rhs.clone()], |algorithm| algorithm.round([lhs, rhs]));
    let working = working_type([lhs.elem(), rhs.elem()], result);
    Ok(sum(&lhs.convert(working), &rhs.convert(working)).convert(result))
}

fn working_type(operands: [Elem; 2], result: Elem) -> Elem {
    let widest = operands.into_iter().chain([result]).filter_map(Elem::float_kind).map(FloatKind::bits).max();
    let kind = if widest == Some(64) { FloatKind::F64 } else { FloatKind::F32 };
    match result {
        _ if operands == [result; 2] => result,
        Elem::Float(_) => Elem::Float(kind),
        Elem::Complex(_) => Elem::Complex(kind),
        _ => result,
    }
}

/// Whether each sum is exact or has one term, whatever its order and whenever the operands are converted.
fn is_settled(
    operands: [&Tensor; 2],
    result: Elem,
    algorithm: Option<Algorithm>,
    sum: impl Fn(&Tensor, &Tensor) -> Tensor,
) -> bool {
    let [lhs, rhs] = operands;
    let survives = |operand: &Tensor| operand.elem().is_int() && result.is_int() || operand.fits(result);
    let is_unrounded = |Algorithm { precisions: [ours, theirs], .. }| lhs.fits(ours) && rhs.fits(theirs);
    if !(survives(lhs) && survives(rhs) && algorithm.is_none_or(is_unrounded)) {
        return false;
    }
    let Some(kind) = result.float_kind() else { return true };
    let (accumulation, quantum) = (algorithm.map_or(kind, |it| it.accumulation), lhs.quantum() * rhs.quantum());
    let measured = |measure| sum(&lhs.magnitudes(measure), &rhs.magnitudes(measure));
    let (totals, terms) = (measured(|size| size), measured(|size| f64::from(size != 0.0)));
    // A complex product is a sum itself.
    let rounds_once = |terms: f64| terms <= 1.0 && result.is_float() && accumulation == kind;
    let is_exact = |total: f64| [kind, accumulation].into_iter().all(|kind| adds_exactly(kind, total, quantum));
    let mut sums = totals.scalars().map(Scalar::magnitude).zip(terms.scalars().map(Scalar::magnitude));
    lhs.is_finite() && rhs.is_finite() && sums.all(|(total, terms)| rounds_once(terms) || is_exact(total))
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
