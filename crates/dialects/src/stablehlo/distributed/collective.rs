//! StableHLO's collectives, and the ids of a process.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, bounds, check_axis, compatible, ranked};
use ir::ops::{Cost, Datum, EvalError, Field, FieldKind, Infer, Invalid, OpDef, RegionDef, Site, Traits, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, DYNAMIC, Elem, Shape, Sign, Type, Types};
use itertools::Itertools;
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::exchange;
use super::groups::{Cover, Groups, channel, listed_ids, uses_global_ids, verify_mesh};
use crate::stablehlo::control::{reducer_arguments, reducer_elements};
use crate::stablehlo::recipes;

const ID: Elem = Elem::Int(Sign::Unsigned, 32);

pub(super) fn ops() -> Vec<OpDef> {
    let channel_handle = Field::new("channel_handle", FieldKind::Any).optional();
    let global_ids = Field::new("use_global_device_ids", FieldKind::Unit).optional();
    let dynamic_root = Field::new("has_dynamic_root", FieldKind::Unit).optional();
    let reducer = RegionDef::new("computation", "stablehlo.return", |site| {
        Ok(reducer_arguments(site.operands.get(..1).unwrap_or_default()))
    })
    .promoting();
    let grouped = |name: &str, operand: &'static str, infer: Infer| {
        let def = OpDef::new(name, &[operand], infer).fields([Field::new("replica_groups", FieldKind::MatrixOrOther)]);
        let def = def.effectful().traits(Traits::COLLECTIVE).verify(verify_mesh).drawn(recipes::collectives::grouped);
        if def.operands[0].variadic { def.variadic_results() } else { def }
    };
    // The value depends on the process, so it must not be folded.
    let id = |name| {
        OpDef::new(name, &[], |_| Ok(smallvec![Type::tensor(&[], ID)]))
            .drawn(recipes::collectives::id)
            .traits(Traits::BARRIER)
            .exact(Cost::Serial)
            .template("attr-dict `:` type(results)")
    };
    vec![
        grouped("stablehlo.all_gather", "..operands", infer_all_gather)
            .fields([Field::int("all_gather_dim"), channel_handle, global_ids])
            .exact(Cost::Serial)
            .eval_general(exchange::all_gather),
        grouped("stablehlo.all_reduce", "..operands", |site| infer_reduction(site, Cover::All))
            .fields([channel_handle, global_ids])
            .region(reducer)
            .rounding(Cost::Serial)
            .eval_general(exchange::all_reduce),
        grouped("stablehlo.all_to_all", "..operands", infer_all_to_all)
            .fields(["split_dimension", "concat_dimension", "split_count"].map(Field::int))
            .fields([channel_handle])
            .exact(Cost::Serial)
            .eval_general(exchange::all_to_all),
        grouped("stablehlo.reduce_scatter", "operand", infer_reduce_scatter)
            .fields([Field::int("scatter_dimension"), channel_handle, global_ids])
            .region(reducer)
            .rounding(Cost::Serial)
            .eval_general(exchange::reduce_scatter),
        grouped("stablehlo.collective_broadcast", "..operands", infer_unchanged)
            .fields([channel_handle, dynamic_root])
            .exact(Cost::Serial)
            .eval_general(exchange::broadcast),
        grouped("stablehlo.collective_reduce", "..operands", |site| infer_reduction(site, Cover::Some))
            .fields([channel_handle, global_ids, dynamic_root])
            .region(reducer)
            .rounding(Cost::Serial)
            .eval_general(exchange::reduce),
        grouped("stablehlo.cross-replica-sum", "operand", infer_unchanged)
            .rounding(Cost::Serial)
            .eval_general(exchange::sum),
        OpDef::new("stablehlo.collective_permute", &["operand"], infer_permute)
            .fields([Field::new("source_target_pairs", FieldKind::Matrix), channel_handle])
            .effectful()
            .traits(Traits::COLLECTIVE)
            .eval_general(exchange::permute)
            .exact(Cost::Serial)
            .drawn(recipes::collectives::permute),
        id("stablehlo.replica_id").eval_general(|_, machine| own_id(machine.process().replica())),
        id("stablehlo.partition_id").eval_general(|_, machine| own_id(machine.process().partition())),
    ]
}

/// The operands that are sent, which are all but the roots, if those are an operand too.
fn payload<'a>(site: &'a Site<'_>) -> Result<&'a [Type], Invalid> {
    let mut payload = &site.operands[..];
    if let (Some(_), Some((&roots, rest))) = (site.fields.get("has_dynamic_root"), payload.split_last()) {
        let wanted = Type::tensor(&[rest.len() as i64], Elem::I32);
        ensure!(compatible(roots, wanted), "needs {wanted} as its roots, but has {roots}");
        payload = rest;
    }
    ensure!(!payload.is_empty(), "needs an operand to send");
    payload.iter().try_for_each(|&ty| Class::TENSOR.check(ty, "operands").map(drop))?;
    Ok(payload)
}

fn infer_unchanged(site: &Site<'_>) -> Result<Types, Invalid> {
    Groups::checked(site, Cover::Some)?;
    Ok(payload(site)?.into())
}

fn infer_reduction(site: &Site<'_>, cover: Cover) -> Result<Types, Invalid> {
    Groups::checked(site, cover)?;
    ensure!(channel(site) > 0 || !uses_global_ids(site), "needs a positive channel id to use global device ids");
    let reduced = |&ty: &Type| Ok(ty.with_element(reducer_elements(&site.regions[0], &[ty])?[0]));
    payload(site)?.iter().map(reduced).collect()
}

/// `ty` with another size along one axis, and without a bound on it.
fn resized(ty: Type, axis: usize, size: i64) -> Type {
    let (mut shape, mut bounds) = (Shape::from(ty.shape().unwrap_or_default()), Shape::from(bounds(ty)));
    shape[axis] = size;
    bounds.get_mut(axis).into_iter().for_each(|bound| *bound = DYNAMIC);
    bounded_tensor(&shape, &bounds, ty.element())
}

/// Finds an axis that is gathered or scattered. Gives its size, and the size that a result declares
/// for it: the groups do not always tell how many processes there are, so a declared size stands.
fn exchanged_axis(site: &Site<'_>, result: usize, field: &str) -> Result<(usize, i64, Option<i64>), Invalid> {
    let shape = ranked(site.operands[result], "operands")?;
    let axis = check_axis(site.int(field), shape.len(), field)?;
    let declared = site.declared.as_ref().and_then(|types| types.get(result)?.shape()?.get(axis).copied());
    ensure!(shape[axis] != 0, "has an empty axis as `{field}`");
    Ok((axis, shape[axis], declared))
}

fn divides(part: i64, whole: i64) -> bool {
    part == DYNAMIC || whole == DYNAMIC || whole.checked_rem(part) == Some(0)
}

fn times(size: i64, count: i64) -> Result<i64, Invalid> {
    let product = if size == DYNAMIC { Some(DYNAMIC) } else { size.checked_mul(count) };
    product.ok_or_else(|| Invalid("has a result whose size overflows".into()))
}

fn split(size: i64, count: i64) -> Result<i64, Invalid> {
    ensure!(divides(count, size), "cannot split an axis of size {size} into {count} parts");
    Ok(if size == DYNAMIC { DYNAMIC } else { size / count })
}

fn infer_all_gather(site: &Site<'_>) -> Result<Types, Invalid> {
    let count = Groups::checked(site, Cover::AllEvenly)?.and_then(|groups| groups.size(site));
    ensure!(channel(site) >= 0 || !uses_global_ids(site), "cannot use global device ids on a negative channel");
    let gathered = |(result, &ty): (usize, &Type)| {
        let (axis, size, declared) = exchanged_axis(site, result, "all_gather_dim")?;
        let whole = declared.map_or_else(|| count.map_or(Ok(DYNAMIC), |count| times(size, count)), Ok)?;
        ensure!(divides(size, whole), "cannot gather parts of size {size} into the size {whole}");
        Ok(resized(ty, axis, whole))
    };
    payload(site)?.iter().enumerate().map(gathered).collect()
}

fn infer_reduce_scatter(site: &Site<'_>) -> Result<Types, Invalid> {
    let reduced = infer_reduction(site, Cover::AllEvenly)?[0];
    let count = Groups::of(site)?.and_then(|groups| groups.size(site));
    let (axis, size, declared) = exchanged_axis(site, 0, "scatter_dimension")?;
    let part = declared.map_or_else(|| count.map_or(Ok(DYNAMIC), |count| split(size, count)), Ok)?;
    ensure!(part != 0 && divides(part, size), "cannot scatter the size {size} in parts of size {part}");
    Ok(smallvec![resized(reduced, axis, part)])
}

fn infer_all_to_all(site: &Site<'_>) -> Result<Types, Invalid> {
    let count = site.int("split_count");
    ensure!(count > 0, "needs a positive `split_count`, but has {count}");
    let width = Groups::checked(site, Cover::AllEvenly)?.map_or(0, |groups| groups.width);
    ensure!(width == 0 || width == count, "splits into {count} parts for groups of {width}");
    let exchanged = |&ty: &Type| {
        let (mut shape, mut bounds) = (Shape::from(ranked(ty, "operands")?), Shape::from(bounds(ty)));
        let axis = |field| check_axis(site.int(field), shape.len(), field);
        let (from, to) = (axis("split_dimension")?, axis("concat_dimension")?);
        shape[from] = split(shape[from], count)?;
        shape[to] = times(shape[to], count)?;
        if bounds.len() == shape.len() {
            bounds[from] = if bounds[from] == DYNAMIC { DYNAMIC } else { bounds[from] / count };
            bounds[to] = times(bounds[to], count)?;
        }
        Ok(bounded_tensor(&shape, &bounds, ty.element()))
    };
    payload(site)?.iter().map(exchanged).collect()
}

fn infer_permute(site: &Site<'_>) -> Result<Types, Invalid> {
    let shape = site.fields.get("source_target_pairs").and_then(Attr::elements_type).and_then(Type::shape);
    ensure!(matches!(shape, Some([_, 2])), "needs a matrix of two columns as `source_target_pairs`");
    let ids = listed_ids(site, "source_target_pairs")?;
    ensure!(ids.iter().all(|&id| id >= 0), "has a negative id in `source_target_pairs`");
    for (column, role) in ["source", "target"].into_iter().enumerate() {
        ensure!(ids.iter().skip(column).step_by(2).all_unique(), "repeats a {role} in `source_target_pairs`");
    }
    Ok(payload(site)?.into())
}

fn own_id(id: usize) -> Result<Vec<Datum>, EvalError> {
    Ok(vec![Tensor::scalar(ID, Scalar::Int(id as i64)).into()])
}
