//! Ops that keep every element: `reshape`, `dynamic_reshape`, `transpose` and `reverse`.

use draw::{Drawn, Pliancy};
use ir::ops::constraints::{Class, bounded_tensor, check_axes, compatible_size};
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::Tensor;
use ir::{DYNAMIC, Module, Op, Shape, Type, Types, element_count};
use itertools::Itertools;
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::OPERANDS_ONLY;
use super::elements::{check_result_elements, quantized_axis, requantized, shaped_result};
use super::sizes::{self, Sizes};
use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.reshape", &["operand"], |site| {
            infer_reshape(site, &sizes::nearly_static_result_shape(site)?)
        })
        .fields([Field::result_shape()])
        .traits(Traits::REARRANGES | Traits::REFINABLE)
        .template(OPERANDS_ONLY)
        .eval(reshape)
        .symbolic()
        .exact(Cost::View)
        .places_axes(unit_placements)
        .drawn(recipes::movement::reshape)
        .with(Pliancy::Regrouping),
        OpDef::new("stablehlo.dynamic_reshape", &["operand", "output_shape"], infer_dynamic_reshape)
            .takes_sizes(|_, _, operand| operand >= 1)
            .fields([Field::result_shape()])
            .traits(Traits::MAY_TRAP)
            .template(OPERANDS_ONLY)
            .verify(|module, op| {
                sizes::verify_constant_lists(module, op, |site, [to]| asked_shape(sizes::operand_shape(site, 0), to))
            })
            .eval(dynamic_reshape)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_reshape),
        OpDef::new("stablehlo.transpose", &["operand"], infer_transpose)
            .fields([Field::ints("permutation")])
            .traits(Traits::REARRANGES | Traits::TRANSPOSES)
            .template("$operand `,` `dims` `=` $permutation attr-dict `:` functional-type(operands, results)")
            .eval(|call| Ok(call.tensor(0)?.transpose(&call.ints("permutation"))))
            .symbolic()
            .exact(Cost::StridedIndexing)
            .drawn(recipes::movement::transpose)
            .with(Pliancy::Regrouping),
        OpDef::new("stablehlo.reverse", &["operand"], infer_reverse)
            .fields([Field::ints("dimensions")])
            .traits(Traits::REARRANGES)
            .template("$operand `,` `dims` `=` $dimensions attr-dict `:` custom<SameOperandsAndResultType>")
            .eval(|call| Ok(call.tensor(0)?.reverse(&call.ints("dimensions"))))
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::movement::reverse),
    ]
}

fn check_same_count(from: &[i64], to: &[i64]) -> Result<(), Invalid> {
    let unknown = from.contains(&DYNAMIC) || to.contains(&DYNAMIC);
    ensure!(
        unknown || element_count(from).is_some_and(|count| Some(count) == element_count(to)),
        "cannot reshape {} to {}: the numbers of elements differ",
        Sizes(from),
        Sizes(to)
    );
    Ok(())
}

fn infer_reshape(site: &Site<'_>, to: &[i64]) -> Result<Types, Invalid> {
    let from = Class::ANY.check(site.operands[0], "operand")?;
    check_same_count(from, to)?;
    let element = reshaped_element(site, from, to)?;
    check_result_elements(site, element)?;
    Ok(shaped_result(site, to, element))
}

/// A quantized axis must survive whole: with its size, and with as many elements before it.
fn reshaped_element(site: &Site<'_>, from: &[i64], to: &[i64]) -> Result<Type, Invalid> {
    let operand = site.operands[0];
    let Some(old) = quantized_axis(operand)? else { return Ok(operand.element()) };
    let before = |shape: &[i64], axis| element_count(&shape[..axis]).unwrap_or(DYNAMIC);
    let survives =
        |&new: &usize| compatible_size(from[old], to[new]) && compatible_size(before(from, old), before(to, new));
    let declared = site.declared.as_ref().map_or(Ok(None), |types| quantized_axis(types[0]))?;
    let Some(new) = declared.into_iter().chain(0..to.len()).find(survives) else {
        return Err(Invalid(format!("cannot reshape {operand} to {}: that loses its quantized axis", Sizes(to))));
    };
    requantized(operand, new, from[old])
}

fn reshape(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, mut shape) = (call.tensor(0)?, call.result_shape()?);
    if let Some(axis) = shape.iter().position(|&size| size == DYNAMIC) {
        // The one bounded size takes whatever the others leave.
        shape[axis] = 1;
        shape[axis] = element_count(&shape).and_then(|rest| (operand.len() as i64).checked_div(rest)).unwrap_or(0);
    }
    check_same_count(operand.shape(), &shape)?;
    Ok(operand.reshaped(&shape))
}

fn infer_dynamic_reshape(site: &Site<'_>) -> Result<Types, Invalid> {
    let to = sizes::result_shape(site)?;
    sizes::check_list_operands(site, 1, to.len())?;
    infer_reshape(site, &to)
}

fn asked_shape(from: &[i64], to: Shape) -> Result<Shape, Invalid> {
    sizes::check_not_negative(&to, "output_shape")?;
    check_same_count(from, &to)?;
    Ok(to)
}

fn dynamic_reshape(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    let shape = asked_shape(operand.shape(), sizes::list(call, 1)?)?;
    Ok(operand.reshaped(&shape))
}

fn infer_transpose(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = site.operands[0];
    let from = Class::ANY.check(operand, "operand")?;
    let permutation = sizes::per_axis(site, "permutation", from.len())?;
    check_axes(&permutation, from.len(), "permutation")?;
    let moved = quantized_axis(operand)?.and_then(|old| permutation.iter().position(|&axis| axis as usize == old));
    let shape = sizes::pick(from, &permutation);
    let element = moved.map_or(Ok(operand.element()), |axis| requantized(operand, axis, shape[axis]))?;
    check_result_elements(site, element)?;
    Ok(smallvec![bounded_tensor(&shape, &sizes::pick(&sizes::limits(operand), &permutation), element)])
}

fn infer_reverse(site: &Site<'_>) -> Result<Types, Invalid> {
    let shape = Class::TENSOR.check(site.operands[0], "operand")?;
    check_axes(&site.ints("dimensions"), shape.len(), "dimensions")?;
    Ok(site.operands.clone())
}

/// A reshape that only adds axes of size 1 is a broadcast. Those that its operand has already leave a choice.
fn unit_placements(module: &Module, op: Op) -> Vec<Shape> {
    let shape = |value| module.ty(value).static_shape().filter(|shape| shape.len() <= 12 && !shape.contains(&0));
    let (Some(from), Some(to)) = (shape(module.operands(op)[0]), shape(module.result(op, 0))) else {
        return Vec::new();
    };
    let keeps_sizes = |axes: &Vec<i64>| axes.iter().map(|&axis| to[axis as usize]).eq(from.iter().copied());
    (0..to.len() as i64).combinations(from.len()).filter(keeps_sizes).map(Shape::from_vec).collect()
}
