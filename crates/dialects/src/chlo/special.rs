//! CHLO's special functions, and `top_k`. Unlike StableHLO's ops, these take unranked tensors.

use std::cmp::Ordering;

use draw::Drawn;
use ir::ops::constraints::{Class, bound, bounded_tensor, bounds, most_specific};
use ir::ops::{Call, Cost, Datum, EvalError, Field, Invalid, Machine, OpDef, Site, Traits, ensure};
use ir::tensor::{Binary, Data, Tensor, Unary};
use ir::{Elem, Shape, Type, Types};
use mlir::text::WithSyntax;

use crate::shared::elementwise::{binary, common_type, elementwise, named_operands, one, unary};

const UNARY: &str = "$operand attr-dict `:` type(operands) `->` type(results)";

macro_rules! unary {
    ($name:literal, $kernel:ident, $infer:expr) => {
        elementwise(concat!("chlo.", $name), &["operand"], $infer, |call| unary(call, Unary::$kernel))
            .rounding(Cost::Function)
            .template(UNARY)
    };
}

macro_rules! binary {
    ($name:literal, $operands:expr, $kernel:ident, $infer:expr) => {
        elementwise(concat!("chlo.", $name), &$operands, $infer, |call| binary(call, Binary::$kernel))
            .rounding(Cost::Function)
            .template("operands attr-dict `:` type(operands) `->` type(results)")
    };
}

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        unary!("acos", Acos, infer_inexact),
        unary!("acosh", Acosh, infer_inexact),
        unary!("asin", Asin, infer_inexact),
        unary!("asinh", Asinh, infer_inexact),
        unary!("atan", Atan, infer_inexact),
        unary!("atanh", Atanh, infer_inexact),
        unary!("bessel_i1e", BesselI1e, infer_inexact),
        unary!("conj", Conjugate, infer_inexact),
        unary!("cosh", Cosh, infer_inexact),
        unary!("sinh", Sinh, infer_inexact),
        unary!("square", Square, infer_inexact),
        unary!("tan", Tan, infer_inexact),
        unary!("digamma", Digamma, infer_float),
        unary!("erf", Erf, infer_float),
        unary!("erf_inv", ErfInv, infer_float),
        unary!("erfc", Erfc, infer_float),
        unary!("lgamma", Lgamma, infer_float),
        unary!("is_inf", IsInfinite, infer_test),
        unary!("is_neg_inf", IsNegativeInfinity, infer_test),
        unary!("is_pos_inf", IsPositiveInfinity, infer_test),
        unary!("_asin_acos_kernel", AsinAcosKernel, |site| one(unranked_common_type(site, Class::COMPLEX)?)),
        binary!("next_after", ["x", "y"], NextAfter, infer_float),
        binary!("polygamma", ["n", "x"], Polygamma, infer_float),
        binary!("zeta", ["x", "q"], Zeta, infer_float),
        binary!("mulhi", ["lhs", "rhs"], MultiplyHigh, |site| one(common_type(site, Class::INT)?))
            .traits(Traits::COMMUTATIVE),
        OpDef::new("chlo.top_k", &["operand"], infer_top_k)
            .fields([Field::int("k")])
            .named_results(&["values", "indices"])
            .template("`(` $operand `,` `k` `=` $k `)` attr-dict `:` type(operands) `->` `(` type(results) `)`")
            .eval_general(top_k)
            .exact(Cost::Serial)
            .drawn(super::recipes::top_k),
    ]
}

/// Checks that `ty` is a tensor of `class`, ranked or not.
pub(super) fn check_tensor(ty: Type, name: &str, class: Class) -> Result<(), Invalid> {
    ensure!(ty.is_tensor(), "needs a tensor as `{name}`, but it is {ty}");
    class.check_elements(ty, name)
}

fn unranked_common_type(site: &Site<'_>, class: Class) -> Result<Type, Invalid> {
    named_operands(site).try_for_each(|(ty, name)| check_tensor(ty, name, class))?;
    most_specific(&site.operands)
}

fn infer_inexact(site: &Site<'_>) -> Result<Types, Invalid> {
    one(unranked_common_type(site, Class::INEXACT)?)
}

fn infer_float(site: &Site<'_>) -> Result<Types, Invalid> {
    one(unranked_common_type(site, Class::FLOAT)?)
}

fn infer_test(site: &Site<'_>) -> Result<Types, Invalid> {
    one(unranked_common_type(site, Class::FLOAT)?.with_element(Elem::Bool))
}

/// `shape` with `k` as its last size. `most` is what that size is, or is at most, if either is known.
fn top_k_shape(shape: &[i64], most: Option<i64>, k: i64) -> Result<Shape, Invalid> {
    let (_, leading) = shape.split_last().ok_or_else(|| Invalid("needs an operand of rank 1 or more".into()))?;
    ensure!(most.is_none_or(|most| k <= most), "needs at least `k` = {k} elements along the last axis");
    Ok(leading.iter().copied().chain([k]).collect())
}

fn infer_top_k(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, k) = (unranked_common_type(site, Class::TENSOR)?, site.int("k"));
    ensure!(k >= 0, "needs `k` to be at least 0");
    let values = match operand.shape() {
        Some(shape) => {
            let most = shape.last().map(|&size| size.max(bound(operand, shape.len() - 1))).filter(|&most| most >= 0);
            bounded_tensor(&top_k_shape(shape, most, k)?, bounds(operand), operand.element())
        }
        None => operand,
    };
    Ok(Types::from_slice(&[values, values.with_element(Elem::I32)]))
}

/// Floats are in total order, and of equal elements the earlier comes first.
fn top_k(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (operand, k) = (call.tensor(0)?, call.int("k"));
    let size = operand.shape().last().copied();
    let shape = top_k_shape(operand.shape(), size, k)?;
    let size = size.unwrap_or(0).max(1) as usize;
    call.spend(operand.len() as u64 * u64::from(size.ilog2()))?;
    let order = |a: usize, b: usize| -> Ordering {
        match operand.data() {
            Data::Int(values) if operand.elem().is_unsigned() => (values[a] as u64).cmp(&(values[b] as u64)),
            Data::Int(values) => values[a].cmp(&values[b]),
            Data::F32(values) => values[a].total_cmp(&values[b]),
            Data::F64(values) => values[a].total_cmp(&values[b]),
            Data::Terms(..) => unreachable!("the op is not symbolic"),
            Data::Complex(values) => values[a].re.total_cmp(&values[b].re).then(values[a].im.total_cmp(&values[b].im)),
        }
    };
    let mut positions: Vec<usize> = (0..operand.len()).collect();
    positions.chunks_mut(size).for_each(|row| row.sort_by(|&a, &b| order(b, a)));
    let chosen: Vec<usize> = positions.chunks(size).flat_map(|row| &row[..k as usize]).copied().collect();
    let indices = Data::Int(chosen.iter().map(|position| Elem::I32.wrap((position % size) as i64)).collect());
    Ok(vec![operand.take(&shape, chosen).into(), Tensor::new(Elem::I32, &shape, indices).into()])
}
