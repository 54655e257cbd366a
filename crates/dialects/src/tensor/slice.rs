//! Strided slices, which may leave out axes of size 1.

use draw::Drawn;
use ir::ops::constraints::{compatible_size, ranked};
use ir::ops::{Call, Cost, EvalError, Field, Infer, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Tensor, View};
use ir::{Attr, DYNAMIC, Module, Op, Shape, Type, Types};
use mlir::text::WithSyntax;

use super::{check_dynamic, recipes, resolved, result_like};
use crate::shared::elementwise::one;

const LISTS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

macro_rules! around_lists {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) ",
            "custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) ",
            $after
        )
    };
}

fn sliced(name: &str, operands: &[&'static str], infer: Infer) -> OpDef {
    OpDef::new(name, operands, infer)
        .fields(LISTS.map(Field::ints))
        .traits(Traits::SEGMENTED | Traits::MAY_TRAP)
        .verify(verify_part)
        .symbolic()
        .exact(Cost::Copy)
}

pub(super) fn insertion(name: &str) -> OpDef {
    sliced(name, &["source", "dest", "..offsets", "..sizes", "..strides"], infer_insert)
        .template(around_lists!("$source `into` $dest", "`into` type($dest)"))
}

pub(super) fn ops() -> Vec<OpDef> {
    let shape = Field::result_shape().default(|site| Attr::ints(site.ints(LISTS[1]).iter().copied()));
    vec![
        sliced("tensor.extract_slice", &["source", "..offsets", "..sizes", "..strides"], infer_extract)
            .named_results(&["extracted_slice"])
            .fields([shape])
            .traits(Traits::SELECTS)
            .template(around_lists!("$source", "`to` type(results)"))
            .eval(extract)
            .drawn(recipes::extract_slice),
        insertion("tensor.insert_slice").named_results(&["inserted_slice"]).eval(insert).drawn(recipes::insert_slice),
    ]
}

/// Checks the lists, whose operands start at group `first`, against the whole tensor and the shape of its part.
fn check_slice(site: &Site<'_>, first: usize, whole: Type, part: &[i64]) -> Result<(), Invalid> {
    let (shape, lists) = (ranked(whole, "source")?, LISTS.map(|name| site.ints(name)));
    for (position, list) in lists.iter().enumerate() {
        ensure!(list.len() == shape.len(), "needs {} entries in `{}`", shape.len(), LISTS[position]);
        check_dynamic(site, list, first + position)?;
    }
    let [offsets, sizes, strides] = &lists;
    ensure!(sizes.iter().all(|&size| size >= 0 || size == DYNAMIC), "has a negative size");
    for axis in 0..shape.len() {
        let all = [shape[axis], offsets[axis], sizes[axis], strides[axis]];
        ensure!(all.contains(&DYNAMIC) || is_within(all), "reaches outside axis {axis} of {whole}");
    }
    ensure!(
        is_reduced(sizes, part),
        "has a slice of {}, which is not {part:?} but for axes of size 1",
        whole.with_shape(sizes)
    );
    Ok(())
}

fn is_within([whole, offset, size, stride]: [i64; 4]) -> bool {
    let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
    size == 0 || size > 0 && (0..whole).contains(&offset) && (0..whole.into()).contains(&last)
}

/// Which of `sizes` make up `part`, if the others are all 1.
fn kept_axes(sizes: &[i64], part: &[i64]) -> Option<Vec<usize>> {
    let mut kept = Vec::new();
    for (axis, &size) in sizes.iter().enumerate() {
        let is_needed = size != 1 || sizes.len() - axis <= part.len() - kept.len();
        match part.get(kept.len()) {
            Some(&own) if own == size || is_needed && compatible_size(own, size) => kept.push(axis),
            _ if size == 1 => {}
            _ => return None,
        }
    }
    (kept.len() == part.len()).then_some(kept)
}

fn is_reduced(sizes: &[i64], part: &[i64]) -> bool {
    kept_axes(sizes, part).is_some()
}

/// Inference lets the slice have more or fewer known sizes than `static_sizes`, which MLIR does not.
fn verify_part(module: &Module, op: Op) -> Result<(), Invalid> {
    let site = Site::of(module, op);
    let part = if site.def.has(Traits::SELECTS) { module.ty(module.result(op, 0)) } else { site.operands[0] };
    let wide = |sizes: &[i64]| sizes.iter().copied().filter(|&size| size != 1).collect::<Shape>();
    let is_exact = wide(ranked(part, "its slice")?) == wide(&site.ints(LISTS[1]));
    ensure!(is_exact, "needs {part} to know just the sizes that `static_sizes` does");
    Ok(())
}

fn infer_extract(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, shape) = (site.operands[0], site.result_shape()?);
    check_slice(site, 1, source, &shape)?;
    result_like(site, source.with_shape(&shape))
}

fn infer_insert(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, dest) = (site.operands[0], site.operands[1]);
    ensure!(source.element() == dest.element(), "cannot insert {source} into {dest}");
    check_slice(site, 2, dest, ranked(source, "source")?)?;
    one(dest)
}

fn view(call: &Call<'_>, first: usize, whole: &Tensor) -> Result<View, EvalError> {
    let list = |position: usize| resolved(call, &call.ints(LISTS[position]), first + position);
    let (offsets, sizes, strides, mut view) = (list(0)?, list(1)?, list(2)?, whole.view());
    call.reserve(&sizes)?;
    for (axis, &size) in whole.shape().iter().enumerate() {
        ensure!(is_within([size, offsets[axis], sizes[axis], strides[axis]]), "reaches outside axis {axis}");
        let [offset, stride] =
            [(offsets[axis], 0), (strides[axis], 1)].map(|(it, least)| if sizes[axis] > least { it } else { 0 });
        view = view.narrow(axis, offset, sizes[axis], stride);
    }
    Ok(view)
}

fn extract(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let slice = call.tensor(0)?.read(&view(call, 1, call.tensor(0)?)?);
    let kept = kept_axes(&call.ints(LISTS[1]), &call.result_shape()?).unwrap_or_default();
    Ok(slice.reshaped(&kept.iter().map(|&axis| slice.shape()[axis]).collect::<ir::Shape>()))
}

fn insert(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (source, mut dest) = (call.tensor(0)?, call.tensor(1)?.clone());
    let view = view(call, 2, &dest)?;
    ensure!(is_reduced(&view.shape, source.shape()), "has a slice of sizes {:?} for a {}", view.shape, source.ty());
    dest.write(&view, source, &View::of(&view.shape));
    Ok(dest)
}
