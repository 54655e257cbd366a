//! Collectives, and the ids of a process.

use draw::{Generate, Node, Plain, Want};
use ir::ops::{Grid, Process, Site};
use ir::{Attr, Dense, Dict, Elem, Module, Types, edit};

use super::reduction::Reducer;
use crate::stablehlo::attributes::CHANNEL_HANDLE;
use crate::stablehlo::distributed::groups::Scope;
use crate::stablehlo::distributed::topology::COUNTS;

pub(super) fn state_grid(module: &mut Module, grid: Grid) {
    for (name, count) in COUNTS.into_iter().zip([grid.replicas, grid.partitions]) {
        edit::set_attr(module, module.root(), name.into(), Some(Attr::Int(count as i64, Elem::I32)), false);
    }
}

pub fn id(n: &mut dyn Node<'_>) -> Option<()> {
    n.grid();
    n.runs_of(0);
    Some(())
}

/// Settles the fields that say what the ids number. Gives how many ids there are, and how many processes each stands for.
fn scope(n: &mut dyn Node<'_>) -> Option<(usize, usize)> {
    let (def, grid) = (n.def(), n.grid());
    let mut fields = Dict::EMPTY;
    if def.field("channel_handle").is_some() {
        let handle = |g: &mut dyn Generate| {
            CHANNEL_HANDLE.attr([("handle", Attr::i64(g.draw().between(1, 3))), ("type", Attr::i64(1))])
        };
        let has_one = n.draw().chance(if grid.replicas == 1 { 90 } else { 40 });
        if let Plain::Attr(handle) =
            n.set("channel_handle", |g| Some(has_one.then(|| Plain::Attr(handle(g))).into()))?
        {
            fields = fields.with("channel_handle", handle);
        }
    }
    if def.field("use_global_device_ids").is_some()
        && n.set("use_global_device_ids", |g| Some((!fields.is_empty() && g.draw().chance(70)).into()))? == true.into()
    {
        fields = fields.with("use_global_device_ids", Attr::Unit);
    }
    let scope = Scope::of(&Site {
        def,
        operands: Types::new(),
        fields: &fields,
        regions: Vec::new(),
        declared: None,
        callee: None,
    });
    let each = if scope == Scope::ReplicasAndPartitions { grid.partitions } else { 1 };
    Some((scope.number(Process { grid, ..Process::default() }).1, each))
}

fn matrix(ids: &[i64], width: usize) -> Plain {
    Plain::Attr(Attr::Dense(Dense::from_i64s(&[(ids.len() / width) as i64, width as i64], ids)))
}

pub fn grouped(n: &mut dyn Node<'_>) -> Option<()> {
    let (def, (count, each)) = (n.def(), scope(n)?);
    let width = n
        .draw()
        .pick(&(1..=count).rev().filter(|width| count % width == 0 && *width >= count.min(2)).collect::<Vec<_>>())?;
    n.set("replica_groups", |g| Some(matrix(&g.draw().permutation(count), width)))?;
    let (members, has) = ((width * each) as i64, |field: &str| def.field(field).is_some());
    let mut want = n.like_result();
    let split = ["scatter_dimension", "split_dimension"].into_iter().find(|field| has(field));
    if let Some(field) = split {
        let mut shape = n.shape_for(&want);
        let axis = n.int(field, |g| Some(g.draw().below(shape.len()) as i64))?;
        *shape.get_mut(axis as usize)? *= members;
        want = want.reshaped(Some(shape));
    }
    let proposed = if n.is_single() { 1 } else { n.draw().among([(1, 4), (2, 1)]) };
    n.runs_of(proposed);
    let ty = n.operand(0, &want).map(|first| n.ty(first))?;
    (1..n.operand_count()).try_for_each(|index| n.operand(index, &Want::of(ty)).map(drop))?;
    for field in ["all_gather_dim", "concat_dimension"].into_iter().filter(|field| has(field)) {
        n.int(field, |g| Some(g.draw().below(ty.rank()?) as i64))?;
    }
    if has("split_count") {
        n.int("split_count", |_| Some(members))?;
    }
    if has("has_dynamic_root") {
        n.set("has_dynamic_root", |_| Some(Plain::None))?;
    }
    if def.regions.is_empty() {
        Some(())
    } else {
        n.scoped(|g| Reducer::draw(g, 0)).set(n, "computation", &[ty.with_shape(&[])])
    }
}

pub fn permute(n: &mut dyn Node<'_>) -> Option<()> {
    let ((count, _), want) = (scope(n)?, n.like_result());
    n.operand(0, &want)?;
    n.set("source_target_pairs", |g| {
        let (targets, left_out) = (g.draw().permutation(count), g.draw().below(2));
        Some(Plain::list(
            (0..).zip(targets).skip(left_out).map(|(source, target): (i64, i64)| Plain::list([source, target])),
        ))
    })
    .map(drop)
}
