//! Ops that repeat elements: the broadcasts, and the iotas, which repeat a count.

use draw::{Drawn, Pliancy};
use ir::ops::constraints::{Class, bounded_tensor, check_axes, check_axis, compatible_size};
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, DYNAMIC, Module, Op, Shape, Types};
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::elements::{check_result_elements, quantized_axis, requantized, shaped_result};
use super::sizes::{self, Sizes};
use crate::stablehlo::recipes;

const AXES: &str = "broadcast_dimensions";
const HINTS: [&str; 2] = ["known_expanding_dimensions", "known_nonexpanding_dimensions"];

pub(super) fn ops() -> Vec<OpDef> {
    let iota_fields = || [Field::int("iota_dimension"), Field::result_shape(), Field::result_elem()];
    vec![
        OpDef::new("stablehlo.broadcast", &["operand"], infer_broadcast)
            .fields([Field::ints("broadcast_sizes")])
            .traits(Traits::REARRANGES)
            .template("$operand `,` `sizes` `=` $broadcast_sizes attr-dict `:` functional-type(operands, results)")
            .eval(broadcast)
            .symbolic()
            .exact(Cost::Indexing)
            .drawn(recipes::movement::broadcast),
        OpDef::new("stablehlo.broadcast_in_dim", &["operand"], infer_broadcast_in_dim)
            .fields([Field::ints(AXES), Field::result_shape()])
            .traits(Traits::REARRANGES)
            .template("$operand `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)")
            .verify(verify_static_sizes_stay)
            .eval(broadcast_in_dim)
            .symbolic()
            .exact(Cost::Varying(
                |site| if site.ints(AXES).is_sorted() { Cost::Indexing } else { Cost::StridedIndexing },
            ))
            .places_axes(|module, op| {
                module.fields(op).get(AXES).and_then(Attr::as_ints).map(Shape::from).into_iter().collect()
            })
            .drawn(recipes::movement::broadcast_in_dim)
            .with(Pliancy::Any),
        OpDef::new("stablehlo.dynamic_broadcast_in_dim", &["operand", "output_dimensions"], infer_dynamic_broadcast)
            .takes_sizes(|_, _, operand| operand >= 1)
            .fields([Field::ints(AXES), Field::result_shape()])
            .fields(HINTS.map(|hint| Field::ints(hint).default(|_| Attr::ints([]))))
            .traits(Traits::MAY_TRAP | Traits::REARRANGES)
            .template("$operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)")
            .verify(|module, op| {
                sizes::verify_constant_lists(module, op, |site, [to]| {
                    asked_shape(site, sizes::operand_shape(site, 0), to)
                })
            })
            .eval(dynamic_broadcast)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_broadcast_in_dim),
        OpDef::new("stablehlo.iota", &[], infer_iota)
            .fields(iota_fields())
            .template("`dim` `=` $iota_dimension attr-dict `:` type(results)")
            .eval(|call| iota(call, &call.result_shape()?))
            .symbolic()
            .rounding(Cost::Indexing)
            .drawn(recipes::movement::iota)
            .with(Pliancy::Any),
        OpDef::new("stablehlo.dynamic_iota", &["output_shape"], infer_dynamic_iota)
            .takes_sizes(|_, _, _| true)
            .fields(iota_fields())
            .traits(Traits::MAY_TRAP)
            .template("$output_shape `,` `dim` `=` $iota_dimension attr-dict `:` functional-type(operands, results)")
            .verify(|module, op| sizes::verify_constant_lists(module, op, |_, [shape]| asked_iota_shape(shape)))
            .eval(|call| iota(call, &asked_iota_shape(sizes::list(call, 0)?)?))
            .symbolic()
            .rounding(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_iota),
    ]
}

fn infer_broadcast(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, leading) = (site.operands[0], site.ints("broadcast_sizes"));
    let from = Class::TENSOR.check(operand, "operand")?;
    sizes::check_not_negative(&leading, "broadcast_sizes")?;
    let extended = |sizes: &[i64]| [&leading, sizes].concat();
    Ok(smallvec![bounded_tensor(&extended(from), &extended(&sizes::limits(operand)), operand.element())])
}

fn broadcast(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, leading) = (call.tensor(0)?, call.ints("broadcast_sizes"));
    let shape = [&leading, operand.shape()].concat();
    call.reserve(&shape)?;
    Ok(operand.broadcast(&shape, &(leading.len() as i64..shape.len() as i64).collect::<Shape>()))
}

/// Checks that each size of the operand is 1, or may be that of the axis that it becomes.
fn check_expansion(from: &[i64], to: &[i64], axes: &[i64]) -> Result<(), Invalid> {
    let fits = |(&size, &axis): (&i64, &i64)| size == 1 || compatible_size(size, to[axis as usize]);
    ensure!(from.iter().zip(axes).all(fits), "cannot broadcast {} to {} along {axes:?}", Sizes(from), Sizes(to));
    Ok(())
}

fn infer_expansion(site: &Site<'_>, to: &[i64]) -> Result<Types, Invalid> {
    let operand = site.operands[0];
    let from = Class::ANY.check(operand, "operand")?;
    let axes = sizes::per_axis(site, AXES, from.len())?;
    check_axes(&axes, to.len(), AXES)?;
    check_expansion(from, to, &axes)?;
    let moved = quantized_axis(operand)?.map(|old| axes[old] as usize);
    let element = moved.map_or(Ok(operand.element()), |axis| requantized(operand, axis, to[axis]))?;
    check_result_elements(site, element)?;
    Ok(shaped_result(site, to, element))
}

fn infer_broadcast_in_dim(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_expansion(site, &sizes::nearly_static_result_shape(site)?)
}

/// A static size cannot become a bounded one. This is no part of inference, which is repeated on run-time sizes.
fn verify_static_sizes_stay(module: &Module, op: Op) -> Result<(), Invalid> {
    let shape = |value| module.ty(value).shape().unwrap_or_default();
    let (from, to) = (shape(module.operands(op)[0]), shape(module.result(op, 0)));
    if !to.contains(&DYNAMIC) {
        return Ok(());
    }
    for (&size, &axis) in from.iter().zip(module.fields(op).get(AXES).and_then(Attr::as_ints).unwrap_or_default()) {
        ensure!(
            matches!(size, 1 | DYNAMIC) || to[axis as usize] != DYNAMIC,
            "cannot broadcast the static size {size} to the dynamic axis {axis}"
        );
    }
    Ok(())
}

fn broadcast_in_dim(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, axes, mut shape) = (call.tensor(0)?, call.ints(AXES), call.result_shape()?);
    if let Some(bounded) = shape.iter().position(|&size| size == DYNAMIC) {
        let source = axes.iter().position(|&axis| axis as usize == bounded);
        shape[bounded] = match source.filter(|&source| sizes::operand_shape(call, 0)[source] == DYNAMIC) {
            Some(source) => operand.shape()[source],
            None => {
                // Nothing says how long the axis is, so it gets all the room that its bound allows.
                call.caveats.unspecified.set(true);
                call.declared.iter().flatten().next().map_or(0, |&result| sizes::limits(result)[bounded])
            }
        };
    }
    check_expansion(operand.shape(), &shape, &axes)?;
    call.reserve(&shape)?;
    Ok(operand.broadcast(&shape, &axes))
}

fn infer_dynamic_broadcast(site: &Site<'_>) -> Result<Types, Invalid> {
    let to = sizes::result_shape(site)?;
    sizes::check_list_operands(site, 1, to.len())?;
    let results = infer_expansion(site, &to)?;
    let hinted = HINTS.map(|hint| site.ints(hint)).concat();
    check_axes(&hinted, sizes::operand_shape(site, 0).len(), "known_(non)expanding_dimensions")?;
    Ok(results)
}

fn asked_shape(site: &Site<'_>, from: &[i64], to: Shape) -> Result<Shape, Invalid> {
    sizes::check_not_negative(&to, "output_dimensions")?;
    check_expansion(from, &to, &site.ints(AXES))?;
    Ok(to)
}

fn dynamic_broadcast(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    let shape = asked_shape(call, operand.shape(), sizes::list(call, 1)?)?;
    call.reserve(&shape)?;
    let axes = call.ints(AXES);
    // An axis of size 1 that stays so can be said to do either.
    let belies = |hint, test: fn(i64, i64) -> bool| {
        call.ints(hint).iter().any(|&axis| test(operand.shape()[axis as usize], shape[axes[axis as usize] as usize]))
    };
    if belies(HINTS[0], |from, _| from != 1) {
        call.break_promise("has an axis in `known_expanding_dimensions` that does not expand");
    } else if belies(HINTS[1], |from, to| from != to) {
        call.break_promise("has an axis in `known_nonexpanding_dimensions` that expands");
    }
    Ok(operand.broadcast(&shape, &axes))
}

fn infer_count(site: &Site<'_>, shape: &[i64], class: Class) -> Result<Types, Invalid> {
    check_axis(site.int("iota_dimension"), shape.len(), "iota_dimension")?;
    let results = shaped_result(site, shape, site.result_elem()?);
    class.check_elements(results[0], "result")?;
    Ok(results)
}

fn infer_iota(site: &Site<'_>) -> Result<Types, Invalid> {
    let shape = sizes::result_shape(site)?;
    ensure!(!shape.contains(&DYNAMIC), "needs a static result, but its shape is {}", Sizes(&shape));
    infer_count(site, &shape, Class::NUMBER | Class::QUANTIZED)
}

fn infer_dynamic_iota(site: &Site<'_>) -> Result<Types, Invalid> {
    let shape = sizes::result_shape(site)?;
    sizes::check_list_operands(site, 0, shape.len())?;
    infer_count(site, &shape, Class::TENSOR)
}

fn iota(call: &Call<'_>, shape: &[i64]) -> Result<Tensor, EvalError> {
    let (elem, axis) = (call.elem(0)?, call.int("iota_dimension"));
    if call.reserve(shape)? == 0 {
        return Ok(Tensor::from_scalars(elem, shape, []));
    }
    let size = shape[axis as usize];
    Ok(Tensor::from_scalars(elem, &[size], (0..size).map(Scalar::Int)).broadcast(shape, &[axis]))
}

fn asked_iota_shape(shape: Shape) -> Result<Shape, Invalid> {
    sizes::check_not_negative(&shape, "output_shape")?;
    Ok(shape)
}
