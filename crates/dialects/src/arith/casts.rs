//! The casts of `arith`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use ir::Sign::{self, Signed, Unsigned};
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Infer, Invalid, OpDef, Site, ensure};
use ir::tensor::Tensor;
use ir::{Elem, Type, Types};
use mlir::text::WithSyntax;

use super::Kind::{self, Float, Int, IntOrIndex};
use super::flags::{check_non_negative, check_truncation, overflow_flags};
use super::{check_rounds_to_nearest, exactly, rounding_mode, viewed, with_fast_math};
use crate::shared::elementwise::{Evaluate, bitcast, convert, elementwise, result_elem};

fn cast(name: &str, infer: Infer, evaluate: Evaluate) -> OpDef {
    elementwise(name, &["in"], infer, evaluate)
        .exact(Cost::Arithmetic)
        .fields([Field::result_elem()])
        .template("$in attr-dict `:` type(operands) `to` type(results)")
}

fn unsigned_cast(name: &str, infer: Infer) -> OpDef {
    cast(name, infer, |call| check_non_negative(call).and_then(|()| from_int(call, Unsigned)))
        .fields([Field::new("nonNeg", FieldKind::Unit).optional()])
        .template("$in (`nneg` $nonNeg^)? attr-dict `:` type(operands) `to` type(results)")
}

pub(super) fn ops() -> Vec<OpDef> {
    let signed: Evaluate = |call| from_int(call, Signed);
    vec![
        cast("arith.extsi", |site| infer_resize(site, Int, Greater), signed),
        unsigned_cast("arith.extui", |site| infer_resize(site, Int, Greater)),
        cast(
            "arith.trunci",
            |site| infer_resize(site, Int, Less),
            |call| check_truncation(call, from_int(call, Signed)?),
        )
        .fields([overflow_flags()])
        .template("$in (`overflow` `` $overflowFlags^)? attr-dict `:` type(operands) `to` type(results)"),
        cast("arith.index_cast", infer_index_cast, signed),
        unsigned_cast("arith.index_castui", infer_index_cast),
        cast("arith.sitofp", |site| infer_cast(site, Int, Float), signed).rounding(Cost::Arithmetic),
        unsigned_cast("arith.uitofp", |site| infer_cast(site, Int, Float)).rounding(Cost::Arithmetic),
        cast("arith.fptosi", |site| infer_cast(site, Float, Int), |call| to_int(call, call.tensor(0)?, Signed)),
        cast("arith.fptoui", |site| infer_cast(site, Float, Int), |call| to_int(call, call.tensor(0)?, Unsigned)),
        with_fast_math(cast("arith.extf", |site| infer_resize(site, Float, Greater), between_floats), between_floats)
            .template("$in (`fastmath` `` $fastmath^)? attr-dict `:` type(operands) `to` type(results)"),
        with_fast_math(cast("arith.truncf", |site| infer_resize(site, Float, Less), between_floats), between_floats)
            .fields([rounding_mode()])
            .template(
                "$in ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type(operands) `to` type(results)",
            )
            .rounding(Cost::Arithmetic),
        cast("arith.bitcast", infer_bitcast, bitcast),
    ]
}

fn infer_cast(site: &Site<'_>, from: Kind, to: Kind) -> Result<Types, Invalid> {
    let result = site.operands[0].with_element(site.result_elem()?.any_element());
    from.check(site.operands[0], "in")?;
    to.check(result, "result")?;
    exactly(site, result)
}

/// The element types that the op casts from and to, unless one is opaque.
fn elems(site: &Site<'_>) -> Option<(Elem, Elem)> {
    site.operands[0].any_element().elem().zip(site.result_elem().ok()?.any_element().elem())
}

/// Checks how the width of the result's elements compares with that of the operand's.
fn check_width(site: &Site<'_>, wanted: Ordering) -> Result<(), Invalid> {
    let Some((from, to)) = elems(site) else { return Ok(()) };
    let relation = match wanted {
        Less => "narrower than",
        Equal => "as wide as",
        Greater => "wider than",
    };
    ensure!(to.bits().cmp(&from.bits()) == wanted, "needs a result {relation} {from}, but has {to}");
    Ok(())
}

fn infer_resize(site: &Site<'_>, kind: Kind, width: Ordering) -> Result<Types, Invalid> {
    check_width(site, width)?;
    infer_cast(site, kind, kind)
}

fn infer_index_cast(site: &Site<'_>) -> Result<Types, Invalid> {
    let fits = elems(site).is_none_or(|(from, to)| (from == Elem::Index) != (to == Elem::Index));
    ensure!(fits, "needs `index` on one side and an integer on the other");
    infer_cast(site, IntOrIndex, IntOrIndex)
}

fn infer_bitcast(site: &Site<'_>) -> Result<Types, Invalid> {
    let kind = |ty: Type| if ty.any_element().elem().is_some_and(Elem::is_float) { Float } else { Int };
    check_width(site, Equal)?;
    infer_cast(site, kind(site.operands[0]), kind(site.result_elem()?))
}

fn from_int(call: &Call<'_>, sign: Sign) -> Result<Tensor, EvalError> {
    let (operand, to) = (viewed(call.tensor(0)?, sign), result_elem(call)?);
    if to.is_float() { Ok(operand.convert(to)) } else { to_int(call, &operand, sign) }
}

/// Goes through an integer of that sign, so that an `i1` gets the lowest bit.
fn to_int(call: &Call<'_>, operand: &Tensor, sign: Sign) -> Result<Tensor, EvalError> {
    let to = result_elem(call)?;
    Ok(convert(call, operand, Elem::Int(sign, to.bits() as u8)).convert(to))
}

fn between_floats(call: &Call<'_>) -> Result<Tensor, EvalError> {
    check_rounds_to_nearest(call)?;
    Ok(call.tensor(0)?.convert(result_elem(call)?))
}
