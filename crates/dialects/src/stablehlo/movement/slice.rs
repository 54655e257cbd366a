//! Ops that read or replace one box of a tensor.

use draw::Drawn;
use ir::ops::constraints::Class;
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::Tensor;
use ir::{Module, Op, Shape, Types, Value, name};
use itertools::{Itertools, izip};
use mlir::text::WithSyntax;
use smallvec::{SmallVec, smallvec};

use super::elements::{check_same_elements, shaped_result};
use super::unknown_indices::at_starts;
use super::{OPERANDS_ONLY, sizes};
use crate::stablehlo::{recipes, syntax};

const RANGE: [&str; 3] = ["start_indices", "limit_indices", "strides"];

pub(super) fn ops() -> Vec<OpDef> {
    let [starts, limits, strides] = RANGE;
    vec![
        OpDef::new("stablehlo.slice", &["operand"], infer_slice)
            .fields(RANGE.map(Field::ints))
            .traits(Traits::SELECTS)
            .syntax(syntax::read_slice, syntax::write_slice)
            .eval(|call| {
                let [starts, limits, strides] = RANGE.map(|field| call.ints(field));
                Ok(slice(call.tensor(0)?, &starts, &limits, &strides)?)
            })
            .symbolic()
            .exact(Cost::Indexing)
            .drawn(recipes::slicing::slice),
        OpDef::new("stablehlo.real_dynamic_slice", &["operand", starts, limits, strides], infer_real_dynamic_slice)
            .takes_sizes(|_, _, operand| operand >= 1)
            .fields([Field::result_shape()])
            .traits(Traits::MAY_TRAP)
            .template(OPERANDS_ONLY)
            .eval(real_dynamic_slice)
            .symbolic()
            .exact(Cost::Serial)
            .reads_forms(is_start_plus_size)
            .drawn(recipes::dynamic::real_dynamic_slice),
        OpDef::new("stablehlo.dynamic_slice", &["operand", "..start_indices"], infer_dynamic_slice)
            .fields([Field::ints("slice_sizes")])
            .traits(Traits::SELECTS)
            .template("operands `,` `sizes` `=` $slice_sizes attr-dict `:` functional-type(operands, results)")
            .eval(dynamic_slice)
            .symbolic()
            .exact(Cost::Indexing)
            .drawn(recipes::slicing::dynamic_slice),
        OpDef::new("stablehlo.dynamic_update_slice", &["operand", "update", "..start_indices"], infer_update_slice)
            .template(OPERANDS_ONLY)
            .eval(update_slice)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::slicing::dynamic_update_slice),
    ]
}

/// How many indices each range has. `extents` are the most that the operand's sizes can be.
fn sliced_shape(extents: &[i64], starts: &[i64], limits: &[i64], strides: &[i64]) -> Result<Shape, Invalid> {
    for (list, what) in [starts, limits, strides].into_iter().zip(RANGE) {
        sizes::check_one_per_axis(list.len(), extents.len(), what)?;
    }
    let count = |(axis, &extent, &start, &limit, &stride): (usize, &i64, &i64, &i64, &i64)| {
        ensure!(0 <= start && start <= limit, "needs 0 <= start <= limit, but has {start}:{limit} on axis {axis}");
        ensure!(sizes::may_fit(limit, extent), "has the limit {limit} on axis {axis}, which ends at {extent}");
        ensure!(stride > 0, "needs positive strides, but has {stride} on axis {axis}");
        Ok(((limit - start) as u64).div_ceil(stride as u64) as i64)
    };
    izip!(0.., extents, starts, limits, strides).map(count).collect()
}

fn infer_slice(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = site.operands[0];
    Class::TENSOR.check(operand, "operand")?;
    let [starts, limits, strides] = RANGE.map(|field| site.ints(field));
    Ok(smallvec![operand.with_shape(&sliced_shape(&sizes::limits(operand), &starts, &limits, &strides)?)])
}

fn slice(operand: &Tensor, starts: &[i64], limits: &[i64], strides: &[i64]) -> Result<Tensor, Invalid> {
    let shape = sliced_shape(operand.shape(), starts, limits, strides)?;
    let view =
        (0..shape.len()).fold(operand.view(), |view, axis| view.narrow(axis, starts[axis], shape[axis], strides[axis]));
    Ok(operand.read(&view))
}

fn infer_real_dynamic_slice(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, shape) = (site.operands[0], sizes::result_shape(site)?);
    let rank = Class::TENSOR.check(operand, "operand")?.len();
    sizes::check_list_operands(site, 1, rank)?;
    sizes::check_one_per_axis(shape.len(), rank, "shape")?;
    Ok(shaped_result(site, &shape, operand.element()))
}

fn real_dynamic_slice(call: &Call<'_>) -> Result<Tensor, EvalError> {
    Ok(slice(call.tensor(0)?, &sizes::list(call, 1)?, &sizes::list(call, 2)?, &sizes::list(call, 3)?)?)
}

/// Checks the operand, and the scalar indices that start at operand `first`. Gives the operand's shape.
fn check_start_indices(site: &Site<'_>, first: usize) -> Result<&'static [i64], Invalid> {
    let (shape, starts) = (Class::TENSOR.check(site.operands[0], "operand")?, &site.operands[first..]);
    sizes::check_one_per_axis(starts.len(), shape.len(), "start_indices")?;
    for &start in starts {
        ensure!(Class::INT.check(start, "start_indices")?.is_empty(), "needs scalar start indices, but has {start}");
    }
    let types = starts.iter().map(|start| start.element());
    ensure!(types.clone().all_equal(), "needs start indices of one type, but has {}", types.format(", "));
    Ok(shape)
}

/// What `at` gives for the corner that the operands from `first` on ask for, moved as little as keeps the box inside.
fn at_corner(
    call: &Call<'_>,
    first: usize,
    (window, what): (&[i64], &str),
    at: impl Fn(&[i64]) -> Tensor,
) -> Result<Tensor, EvalError> {
    let shape = call.tensor(0)?.shape();
    sizes::check_box_fits(shape, window, what)?;
    let starts = (0..shape.len()).map(|axis| Ok((call.tensor(first + axis)?.clone(), shape[axis] - window[axis])));
    let starts: SmallVec<[(Tensor, i64); 4]> = starts.collect::<Result<_, EvalError>>()?;
    at_starts(call, &starts, &mut Shape::new(), &|corner| Ok(at(corner)))
}

fn infer_dynamic_slice(site: &Site<'_>) -> Result<Types, Invalid> {
    let window = site.ints("slice_sizes");
    sizes::check_not_negative(&window, "slice_sizes")?;
    sizes::check_box_fits(check_start_indices(site, 1)?, &window, "slice_sizes")?;
    Ok(smallvec![site.operands[0].with_shape(&window)])
}

fn dynamic_slice(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let window = call.ints("slice_sizes");
    let operand = call.tensor(0)?;
    at_corner(call, 1, (&window, "slice_sizes"), |corner| operand.slice(corner, &window))
}

fn infer_update_slice(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, update) = (site.operands[0], site.operands[1]);
    sizes::check_box_fits(check_start_indices(site, 2)?, Class::TENSOR.check(update, "update")?, "update")?;
    check_same_elements(operand, update, "update")?;
    Ok(smallvec![operand])
}

fn update_slice(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, update) = (call.tensor(0)?, call.tensor(1)?);
    at_corner(call, 2, (update.shape(), "update"), |corner| {
        let mut result = operand.clone();
        result.write(&operand.view().window(corner, update.shape()), update, &update.view());
        result
    })
}

/// Refinement reads the size of a slice at a place that it cannot know from the form `limit = start + size`.
fn is_start_plus_size(module: &Module, slice: Op, operand: Value) -> bool {
    let sum = module.definition(operand).filter(|&op| module.name(op) == name!("stablehlo.add"));
    matches!((module.operands(slice), sum), ([_, start, limit, _], Some(sum)) if *limit == operand && module.operands(sum).contains(start))
}
