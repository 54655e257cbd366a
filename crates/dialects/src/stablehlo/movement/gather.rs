//! Ops that read windows at computed places: `gather`, `dynamic_gather` and `torch_index_select`.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, check_axis, compatible_sizes};
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, StructField, Traits, ensure};
use ir::tensor::Tensor;
use ir::{DYNAMIC, Shape, Types};
use itertools::izip;
use smallvec::smallvec;

use super::elements::shaped_result;
use super::indexing::{Indexing, Names, UNSORTED};
use super::sizes::{self, Sizes};
use super::unknown_indices::at_starts;
use crate::stablehlo::{attributes, recipes};

static NAMES: Names = Names {
    of: StructField { attribute: "dimension_numbers", def: &attributes::GATHER },
    window: "offset_dims",
    dropped: "collapsed_slice_dims",
    operand_batching: "operand_batching_dims",
    indices_batching: "start_indices_batching_dims",
    indexed: "start_index_map",
};

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.gather", &["operand", "start_indices"], infer_gather)
            .fields(NAMES.fields().chain([Field::ints("slice_sizes")]))
            .eval(|call| gather(call, &call.ints("slice_sizes")))
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::indexing::gather),
        OpDef::new("stablehlo.dynamic_gather", &["operand", "start_indices", "slice_sizes"], infer_dynamic_gather)
            .takes_sizes(|_, _, operand| operand >= 2)
            .fields(NAMES.fields().chain([Field::result_shape()]))
            .traits(Traits::MAY_TRAP)
            .verify(|module, op| {
                sizes::verify_constant_lists(module, op, |site, [slice]| {
                    let (indexing, operand, indices) = check_operands(site)?;
                    Ok(indexing.stack_shape(indices, &window_sizes(&indexing, operand, &slice)?))
                })
            })
            .eval(|call| gather(call, &sizes::list(call, 2)?))
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::dynamic::dynamic_gather),
        OpDef::new("stablehlo.torch_index_select", &["operand", "index"], infer_index_select)
            .fields([Field::int("dim"), Field::int("batch_dims")])
            .eval(index_select)
            .exact(Cost::Serial)
            .drawn(recipes::indexing::index_select),
    ]
}

/// Gives the dimension numbers, and the shapes of the operand and the indices.
fn check_operands(site: &Site<'_>) -> Result<(Indexing, &'static [i64], &'static [i64]), Invalid> {
    let operand = Class::TENSOR.check(site.operands[0], "operand")?;
    let indices = Class::INT.check(site.operands[1], "start_indices")?;
    Ok((Indexing::of(site, &NAMES, operand, indices)?, operand, indices))
}

/// Checks the sizes of a slice, and gives those of its axes that the result keeps.
fn window_sizes(indexing: &Indexing, operand: &[i64], slice: &[i64]) -> Result<Shape, Invalid> {
    sizes::check_not_negative(slice, "slice_sizes")?;
    sizes::check_box_fits(operand, slice, "slice_sizes")?;
    for axis in indexing.flat_axes() {
        let size = slice[axis as usize];
        ensure!(size <= 1, "drops axis {axis} of each slice, but `slice_sizes` gives it the size {size}");
    }
    Ok(sizes::pick(slice, &indexing.spanned_axes()))
}

fn infer_gather(site: &Site<'_>) -> Result<Types, Invalid> {
    let (indexing, operand, indices) = check_operands(site)?;
    let window = window_sizes(&indexing, operand, &site.ints("slice_sizes"))?;
    let bounds = indexing.stack_shape(&sizes::limits(site.operands[1]), &window);
    Ok(smallvec![bounded_tensor(&indexing.stack_shape(indices, &window), &bounds, site.operands[0].element())])
}

fn gather(call: &Call<'_>, slice: &[i64]) -> Result<Tensor, EvalError> {
    let (operand, indices) = (call.tensor(0)?, call.tensor(1)?);
    let indexing = Indexing::of(call, &NAMES, operand.shape(), indices.shape())?;
    let window = window_sizes(&indexing, operand.shape(), slice)?;
    let (result, sorted) = match indices.has_terms() {
        true => (read_anywhere(call, &indexing, &window, slice)?, true),
        false => read_windows(call, &indexing, indices, &window)?,
    };
    // A slice without elements has nothing to fill a result with.
    if !sorted && call.flag("indices_are_sorted") {
        call.break_promise(UNSORTED);
    }
    if slice.contains(&0) && result.len() > 0 {
        call.caveats.unspecified.set(true);
    }
    Ok(result)
}

/// As [`read_windows`], at indices that are terms.
fn read_anywhere(call: &Call<'_>, indexing: &Indexing, window: &[i64], slice: &[i64]) -> Result<Tensor, EvalError> {
    let (operand, indices) = (call.tensor(0)?, call.tensor(1)?);
    let shape = indexing.stack_shape(indices.shape(), window);
    if call.reserve(&shape)? == 0 || operand.len() == 0 {
        return Ok(operand.blank(&shape));
    }
    if call.flag("indices_are_sorted") {
        indexing.rule_out_unsorted(indices);
    }
    let lasts = indexing.indexed.iter().map(|&axis| operand.shape()[axis as usize] - slice[axis as usize].max(1));
    let starts: Vec<(Tensor, i64)> = indexing.entries_over(indices, &shape).into_iter().zip(lasts).collect();
    let read =
        |vector: &[i64]| Ok(read_windows(call, indexing, &indexing.all_alike(indices.shape(), vector), window)?.0);
    at_starts(call, &starts, &mut Shape::new(), &read)
}

/// Stacks the windows, each moved as little as keeps it inside. Also says whether the indices were sorted.
fn read_windows(
    call: &Call<'_>,
    indexing: &Indexing,
    indices: &Tensor,
    window: &[i64],
) -> Result<(Tensor, bool), EvalError> {
    let operand = call.tensor(0)?;
    let shape = indexing.stack_shape(indices.shape(), window);
    let is_empty = call.reserve(&shape)? == 0;
    let mut result = operand.blank(&shape);
    if is_empty || operand.len() == 0 {
        return Ok((result, true));
    }
    let (source, stack, spanned) = (operand.view(), result.view(), indexing.spanned_axes());
    let mut last_corner: Shape = operand.shape().iter().map(|size| size - 1).collect();
    spanned.iter().zip(window).for_each(|(&axis, size)| last_corner[axis as usize] -= size - 1);

    let mut shifts = Vec::new();
    let sorted = indexing.for_each_window(indices, &stack, |place, corner| {
        let steps = izip!(corner, &last_corner, &source.strides);
        shifts.push((place as i64, steps.map(|(&start, &last, stride)| start.clamp(0, last) * stride).sum()));
    })?;
    let first_window = source.select(&spanned).resized(window);
    result.write_each(&stack.select(&indexing.window), operand, &first_window, shifts);
    Ok((result, sorted))
}

fn infer_dynamic_gather(site: &Site<'_>) -> Result<Types, Invalid> {
    let (indexing, operand, indices) = check_operands(site)?;
    sizes::check_list_operands(site, 2, operand.len())?;
    sizes::check_against_result(site, &indexing.stack_shape(indices, &vec![DYNAMIC; indexing.window.len()]))?;
    Ok(shaped_result(site, &sizes::result_shape(site)?, site.operands[0].element()))
}

/// The gather that an index select stands for. Negative fields count from the last axis.
fn selection(site: &Site<'_>, operand: &[i64], index: &[i64]) -> Result<Indexing, Invalid> {
    let from_end = |axis: i64, rank: usize| if axis < 0 { axis + rank as i64 } else { axis };
    let axis = check_axis(from_end(site.int("dim"), operand.len()), operand.len(), "dim")? as i64;
    let (batching, index_rank) = (from_end(site.int("batch_dims"), index.len()), index.len() as i64);
    ensure!(
        (0..=axis.min(index_rank)).contains(&batching),
        "needs `batch_dims` to be at most `dim` and the rank of `index`, but it is {batching}"
    );
    let (ours, theirs) = (&operand[..batching as usize], &index[..batching as usize]);
    ensure!(compatible_sizes(ours, theirs), "has a batch of {}, but indices for {}", Sizes(ours), Sizes(theirs));
    let later_axes = (axis + 1..operand.len() as i64).map(|later| later - 1 + index_rank - batching);
    Ok(Indexing {
        window: (batching..axis).chain(later_axes).collect(),
        dropped: [axis].into(),
        operand_batching: (0..batching).collect(),
        indices_batching: (0..batching).collect(),
        indexed: [axis].into(),
        vector_axis: index_rank,
    })
}

fn infer_index_select(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = Class::TENSOR.check(site.operands[0], "operand")?;
    let index = Class::TENSOR.check(site.operands[1], "index")?;
    let indexing = selection(site, operand, index)?;
    let stack =
        |operand: &[i64], index: &[i64]| indexing.stack_shape(index, &sizes::pick(operand, &indexing.spanned_axes()));
    let bounds = stack(&sizes::limits(site.operands[0]), &sizes::limits(site.operands[1]));
    Ok(smallvec![bounded_tensor(&stack(operand, index), &bounds, site.operands[0].element())])
}

fn index_select(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, index) = (call.tensor(0)?, call.tensor(1)?);
    let indexing = selection(call, operand.shape(), index.shape())?;
    let (result, _) = read_windows(call, &indexing, index, &sizes::pick(operand.shape(), &indexing.spanned_axes()))?;
    let valid = 0..operand.shape()[indexing.indexed[0] as usize];
    if !sizes::integers(index)?.iter().all(|position| valid.contains(position)) {
        call.caveats.unspecified.set(true);
    }
    Ok(result)
}
