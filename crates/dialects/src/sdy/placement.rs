//! The ops that say on which devices the elements of one tensor lie.

use draw::{Generate, Node, Plain, mix, mix_text};
use ir::ops::{Invalid, Site, ensure};
use ir::{Attr, Module, Op, Types};
use itertools::{Itertools, iproduct};

use super::members;

fn dimensions(sharding: &Attr) -> Option<Vec<Attr>> {
    Some(members::read(sharding)?.get("dim_shardings")?.as_array()?.to_vec())
}

/// A sharding on a single device lists no axes.
pub fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let count = site.fields.get("sharding").and_then(dimensions).map_or(0, |dimensions| dimensions.len());
    let ty = site.operands[0];
    ensure!(count == 0 || ty.rank().is_none_or(|rank| rank == count), "has a sharding of {count} axes for {ty}");
    Ok(site.operands.clone())
}

/// Gives each axis of a mesh of 2 by 3 to an axis of the tensor, or to none.
pub fn draw(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let rank = n.operand(0, &want).and_then(|operand| n.ty(operand).rank())?;
    let sharding = |g: &mut dyn Generate| {
        let owners = [("\"x\"", g.draw().below(rank + 1)), ("\"y\"", g.draw().below(rank + 1))];
        let dimension = |axis| {
            let names = owners.iter().filter(|(_, owner)| *owner == axis).map(|(name, _)| name).join(", ");
            members::dimension_text(&names, !g.draw().chance(20), None::<i64>)
        };
        let text = format!("#sdy.sharding<mesh<[\"x\"=2, \"y\"=3]>, [{}]>", (0..rank).map(dimension).join(", "));
        Some(Plain::Attr(Attr::Opaque(text.into())))
    };
    n.set("sharding", sharding).map(drop)
}

/// See [`Placement`](draw::Placement). It is not worked out for parts of a mesh's axes.
pub fn devices(module: &Module, op: Op) -> Option<Vec<u64>> {
    let (sharding, shape) = (module.attr(op, "sharding")?, module.ty(module.result(op, 0)).static_shape()?);
    let mesh = match members::read(sharding)?.get("mesh")? {
        Attr::Symbol(name) => members::read(module.attr(module.lookup(op, *name)?, "mesh")?)?,
        inline => members::read(inline)?,
    };
    let size_of = |name: &Attr| {
        let mut axes = mesh.get("axes")?.as_array()?.iter();
        axes.find_map(|axis| {
            if let Attr::Dict(axis) = axis
                && axis.get("name") == Some(name)
            {
                axis.get("size")?.as_int()
            } else {
                None
            }
        })
    };
    let mut devices = vec![0u64];
    for (dimension, &size) in dimensions(sharding).filter(|all| all.len() == shape.len())?.iter().zip(shape) {
        let Attr::Dict(dimension) = dimension else { return None };
        let named = |axis: &Attr| {
            Some((mix_text(0, axis.as_str()?), size_of(axis).filter(|size| (1..=64).contains(size))? as u64))
        };
        let axes = dimension.get("axes")?.as_array()?.iter().map(named).collect::<Option<Vec<_>>>()?;
        let length = (size as u64).div_ceil(axes.iter().try_fold(1u64, |parts, (_, size)| parts.checked_mul(*size))?);
        // Coordinates are added up, so that it does not matter which axis of the tensor gives one.
        let along = |position: u64| {
            let step = |(shard, sum): (u64, u64), &(name, size): &(u64, u64)| {
                (shard / size, sum.wrapping_add(mix(name, shard % size)))
            };
            axes.iter().rev().fold((position / length, 0), step).1
        };
        devices =
            iproduct!(devices, 0..size as u64).map(|(outer, position)| outer.wrapping_add(along(position))).collect();
    }
    Some(devices)
}
