//! Ops that put something beside a tensor: `concatenate`, `pad` and `dynamic_pad`.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, check_axis, compatible_size};
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Padding, Tensor};
use ir::{DYNAMIC, Module, Op, Shape, Types};
use itertools::izip;
use mlir::text::WithSyntax;
use smallvec::{SmallVec, smallvec};

use super::OPERANDS_ONLY;
use super::elements::{check_same_elements, shaped_result};
use super::sizes::{self, Sizes};
use crate::stablehlo::recipes;

const PADDING: [&str; 3] = ["edge_padding_low", "edge_padding_high", "interior_padding"];

type Paddings = SmallVec<[Padding; 6]>;

pub(super) fn ops() -> Vec<OpDef> {
    let [low, high, interior] = PADDING;
    vec![
        OpDef::new("stablehlo.concatenate", &["..inputs"], infer_concatenate)
            .fields([Field::int("dimension")])
            .template("$inputs `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)")
            .eval(concatenate)
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::movement::concatenate),
        OpDef::new("stablehlo.pad", &["operand", "padding_value"], infer_pad)
            .fields(PADDING.map(Field::ints))
            .template(
                "$operand `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,` \
                 `interior` `=` $interior_padding attr-dict `:` functional-type(operands, results)",
            )
            .eval(|call| pad(call, PADDING.map(|field| call.ints(field))))
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::slicing::pad),
        OpDef::new("stablehlo.dynamic_pad", &["operand", "padding_value", low, high, interior], infer_dynamic_pad)
            .takes_sizes(|_, _, operand| operand >= 2)
            .fields([Field::result_shape()])
            .traits(Traits::MAY_TRAP)
            .template(OPERANDS_ONLY)
            .verify(verify_dynamic_pad)
            .eval(|call| pad(call, [sizes::list(call, 2)?, sizes::list(call, 3)?, sizes::list(call, 4)?]))
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_pad),
    ]
}

/// The sum of sizes, which is unknown if any is.
fn total(mut sizes: impl Iterator<Item = i64> + Clone) -> Option<i64> {
    if sizes.clone().any(|size| size == DYNAMIC) { Some(DYNAMIC) } else { sizes.try_fold(0, i64::checked_add) }
}

/// There must be a part, and `axis` must be one of the first's.
fn joined_shape(parts: &[&[i64]], axis: usize) -> Result<Shape, Invalid> {
    let mut shape = Shape::from(parts[0]);
    shape[axis] = DYNAMIC;
    for part in parts {
        let fits = part.len() == shape.len() && shape.iter().zip(*part).all(|(&a, &b)| compatible_size(a, b));
        ensure!(fits, "cannot join {} to {} along axis {axis}", Sizes(part), Sizes(&shape));
        // `DYNAMIC` is the least `i64`, so a known size replaces it.
        shape.iter_mut().zip(*part).for_each(|(known, &size)| *known = size.max(*known));
        shape[axis] = DYNAMIC;
    }
    let size = total(parts.iter().map(|part| part[axis]));
    shape[axis] = size.ok_or_else(|| Invalid(format!("gives a size on axis {axis} that overflows")))?;
    Ok(shape)
}

fn infer_concatenate(site: &Site<'_>) -> Result<Types, Invalid> {
    let Some(&first) = site.operands.first() else { return Err(Invalid("needs an operand".into())) };
    let mut parts = SmallVec::<[&[i64]; 4]>::new();
    for &input in &site.operands {
        parts.push(Class::TENSOR.check(input, "inputs")?);
        check_same_elements(first, input, "inputs")?;
    }
    let joined = check_axis(site.int("dimension"), parts[0].len(), "dimension")?;
    let shape = joined_shape(&parts, joined)?;
    if !shape.contains(&DYNAMIC) {
        return Ok(smallvec![first.with_shape(&shape)]);
    }
    let limits: Vec<Shape> = site.operands.iter().map(|&input| sizes::limits(input)).collect();
    let bound = |axis| {
        let each = limits.iter().map(|limits| limits[axis]);
        if axis == joined { total(each) } else { each.filter(|&limit| limit != DYNAMIC).min() }.unwrap_or(DYNAMIC)
    };
    Ok(smallvec![bounded_tensor(&shape, &(0..shape.len()).map(bound).collect::<Shape>(), first.element())])
}

fn concatenate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let parts = (0..call.operands.len()).map(|part| call.tensor(part)).collect::<Result<SmallVec<[_; 4]>, _>>()?;
    let shapes: SmallVec<[&[i64]; 4]> = parts.iter().map(|part| part.shape()).collect();
    let axis = call.int("dimension") as usize;
    call.reserve(&joined_shape(&shapes, axis)?)?;
    Ok(Tensor::concatenate(&parts, axis))
}

/// Each axis's padding, from the lists that [`PADDING`] names.
fn paddings(rank: usize, lists: [impl AsRef<[i64]>; 3]) -> Result<Paddings, Invalid> {
    let lists @ [low, high, interior] = lists.each_ref().map(AsRef::as_ref);
    for (list, what) in lists.into_iter().zip(PADDING) {
        sizes::check_one_per_axis(list.len(), rank, what)?;
    }
    sizes::check_not_negative(interior, "interior_padding")?;
    Ok(izip!(low, high, interior).map(|(&low, &high, &interior)| Padding { low, high, interior }).collect())
}

fn padded_shape(shape: &[i64], paddings: &[Padding]) -> Result<Shape, Invalid> {
    let padded = |(axis, &size, padding): (usize, &i64, &Padding)| match size {
        DYNAMIC => Ok(DYNAMIC),
        _ => padding
            .padded_size(size)
            .ok_or_else(|| Invalid(format!("pads axis {axis}, from {size}, to a size that is negative or overflows"))),
    };
    izip!(0.., shape, paddings).map(padded).collect()
}

/// Checks the operand and the padding value, and gives the operand's shape.
fn check_padded(site: &Site<'_>) -> Result<&'static [i64], Invalid> {
    let (operand, value) = (site.operands[0], site.operands[1]);
    let shape = Class::TENSOR.check(operand, "operand")?;
    ensure!(value.rank() == Some(0), "needs a scalar tensor as `padding_value`, but it is {value}");
    check_same_elements(operand, value, "padding_value")?;
    Ok(shape)
}

fn infer_pad(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, shape) = (site.operands[0], check_padded(site)?);
    let paddings = paddings(shape.len(), PADDING.map(|field| site.ints(field)))?;
    let bounds = padded_shape(&sizes::limits(operand), &paddings)?;
    Ok(smallvec![bounded_tensor(&padded_shape(shape, &paddings)?, &bounds, operand.element())])
}

fn pad(call: &Call<'_>, lists: [impl AsRef<[i64]>; 3]) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    let paddings = paddings(operand.rank(), lists)?;
    call.reserve(&padded_shape(operand.shape(), &paddings)?)?;
    Ok(operand.pad(call.tensor(1)?, &paddings))
}

fn infer_dynamic_pad(site: &Site<'_>) -> Result<Types, Invalid> {
    let (rank, shape) = (check_padded(site)?.len(), sizes::result_shape(site)?);
    sizes::check_list_operands(site, 2, rank)?;
    sizes::check_one_per_axis(shape.len(), rank, "shape")?;
    Ok(shaped_result(site, &shape, site.operands[0].element()))
}

fn verify_dynamic_pad(module: &Module, op: Op) -> Result<(), Invalid> {
    if let Some(interior) = sizes::constant_list(module, module.operands(op)[4]) {
        sizes::check_not_negative(&interior, "interior_padding")?;
    }
    sizes::verify_constant_lists(module, op, |site, lists| {
        let shape = sizes::operand_shape(site, 0);
        padded_shape(shape, &paddings(shape.len(), lists)?)
    })
}
