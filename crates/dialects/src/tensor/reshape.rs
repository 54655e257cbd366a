//! The same elements in another shape.

use std::ops::Range;

use draw::{Drawn, Pliancy};
use ir::ops::constraints::{compatible_size, ranked};
use ir::ops::{Call, Cost, EvalError, Field, FieldKind, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::Tensor;
use ir::{Attr, DYNAMIC, Module, Op, Shape, Types, Value, element_count};
use mlir::text::WithSyntax;

use super::{check_dynamic, recipes, resolved, result_like};
use crate::shared::elementwise::one;

pub(super) fn ops() -> Vec<OpDef> {
    let groups = Field::new("reassociation", FieldKind::Any);
    let ops = [
        OpDef::new("tensor.collapse_shape", &["src"], infer_collapse)
            .named_results(&["collapsed"])
            .fields([groups])
            .template("$src $reassociation attr-dict `:` type($src) `into` type(results)")
            .verify(|module, op| verify_sizes(module, op, module.operands(op)[0], module.result(op, 0)))
            .eval(|call| reshaped(call, &collapsed(call, call.tensor(0)?.shape())?))
            .drawn(recipes::collapse),
        OpDef::new("tensor.expand_shape", &["src", "..output_shape"], infer_expand)
            .named_results(&["expanded"])
            .fields([groups, Field::ints("static_output_shape")])
            .template(
                "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type(results)",
            )
            .verify(|module, op| verify_sizes(module, op, module.result(op, 0), module.operands(op)[0]))
            .eval(|call| reshaped(call, &resolved(call, &call.ints("static_output_shape"), 1)?))
            .drawn(recipes::expand),
        OpDef::new("tensor.reshape", &["source", "shape"], infer_reshape)
            .named_results(&["reshape"])
            .fields([Field::result_types()])
            .template("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
            .eval(|call| {
                reshaped(call, call.tensor(1)?.ints().ok_or(EvalError::Unsupported("needs known sizes".into()))?)
            })
            .drawn(recipes::reshape),
    ];
    ops.map(|def| def.traits(Traits::REARRANGES).with(Pliancy::Any).symbolic().exact(Cost::View)).into()
}

/// The runs of axes in `reassociation`, which must cover this many in order.
fn groups(site: &Site<'_>, rank: usize) -> Result<Vec<Range<usize>>, Invalid> {
    let (written, mut end) = (site.field("reassociation").unwrap_or(Attr::Unit), 0);
    let run = |group: &Attr| {
        let (start, axes) = (end, group.as_array().filter(|axes| !axes.is_empty())?);
        end += axes.len();
        axes.iter().map(Attr::as_int).eq((start as i64..end as i64).map(Some)).then_some(start..end)
    };
    let runs: Option<Vec<_>> = written.as_array().and_then(|groups| groups.iter().map(run).collect());
    runs.filter(|runs| runs.is_empty() || end == rank)
        .ok_or_else(|| Invalid(format!("needs groups of its {rank} axes in order, but has {written}")))
}

fn collapsed(site: &Site<'_>, shape: &[i64]) -> Result<Shape, Invalid> {
    let groups = groups(site, shape.len())?;
    ensure!(!groups.is_empty() || shape.iter().all(|&size| compatible_size(size, 1)), "can drop only axes of size 1");
    Ok(groups.into_iter().map(|group| element_count(&shape[group]).unwrap_or(DYNAMIC)).collect())
}

/// Inference lets either type have more or fewer known sizes, which MLIR does not.
fn verify_sizes(module: &Module, op: Op, expanded: Value, joined: Value) -> Result<(), Invalid> {
    let (expanded, joined) = (module.ty(expanded), module.ty(joined));
    let (shape, site) = (ranked(expanded, "its longer shape")?, Site::of(module, op));
    let is_exact =
        Some(&collapsed(&site, shape)?[..]) == joined.shape() && (joined.rank() > Some(0) || !shape.contains(&DYNAMIC));
    ensure!(is_exact, "needs {joined} to know just the sizes that {expanded} does");
    Ok(())
}

fn infer_collapse(site: &Site<'_>) -> Result<Types, Invalid> {
    result_like(site, site.operands[0].with_shape(&collapsed(site, ranked(site.operands[0], "src")?)?))
}

fn infer_expand(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, shape) = (site.operands[0], site.ints("static_output_shape"));
    check_dynamic(site, &shape, 1)?;
    ensure!(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "has a negative size");
    let fits = ir::ops::constraints::compatible_sizes(&collapsed(site, &shape)?, ranked(source, "src")?);
    ensure!(fits, "cannot expand {source} to {}", source.with_shape(&shape));
    result_like(site, source.with_shape(&shape))
}

fn infer_reshape(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, [result]) = (site.operands[0], &site.result_types()[..]) else {
        return Err(Invalid("needs one result type".into()));
    };
    let &[length] = ranked(site.operands[1], "shape")? else { return Err(Invalid("needs a list as `shape`".into())) };
    let counts = source.element_count().zip(result.element_count());
    let fits = source.is_tensor() && result.is_tensor() && source.element() == result.element();
    ensure!(fits && counts.is_none_or(|(from, to)| from == to), "cannot reshape {source} to {result}");
    ensure!(result.rank().is_none_or(|rank| rank as i64 == length), "needs a size for each axis of {result}");
    one(*result)
}

fn reshaped(call: &Call<'_>, shape: &[i64]) -> Result<Tensor, EvalError> {
    let source = call.tensor(0)?;
    ensure!(element_count(shape) == Some(source.len() as i64), "cannot give {} the sizes {shape:?}", source.ty());
    Ok(source.reshaped(shape))
}
