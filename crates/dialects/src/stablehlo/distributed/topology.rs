//! How many processes a function is for.

use indexmap::IndexSet;
use ir::ops::{Grid, Site, Traits};
use ir::{Attr, Module, Op, name};

use super::groups::{Groups, Scope};

/// The attributes of a module that say so.
pub const COUNTS: [&str; 2] = ["mhlo.num_replicas", "mhlo.num_partitions"];

/// The ops that running `function` may come to.
fn reached(module: &Module, function: Op) -> Vec<Op> {
    let (mut functions, mut ops) = (IndexSet::from([function]), Vec::new());
    for next in 0.. {
        let Some(&function) = functions.get_index(next) else { break };
        for op in module.walk(function) {
            let callees = module.def(op).callees.iter().filter_map(|&field| module.attr(op, field)?.as_symbol());
            functions.extend(callees.filter_map(|callee| module.lookup(op, callee)));
            ops.push(op);
        }
    }
    ops
}

/// By how much a collective grows or shrinks an axis, which is the size of its groups.
fn group_size(site: &Site<'_>) -> Option<usize> {
    let sizes = [site.operands.first()?.element_count()?, site.declared.as_ref()?.first()?.element_count()?];
    let by_types = sizes.iter().max()?.checked_div(*sizes.iter().min()?);
    site.fields.get("split_count").and_then(Attr::as_int).or(by_types).map(|size| size as usize)
}

/// The grid that the module states, grown to hold the groups of its collectives. Without any ops that depend on the
/// process, one is as good as all.
pub fn grid(module: &Module, function: Op) -> Grid {
    let is_id = |op| [name!("stablehlo.replica_id"), name!("stablehlo.partition_id")].contains(&module.name(op));
    let mut ops = reached(module, function);
    ops.retain(|&op| module.def(op).has(Traits::COLLECTIVE) || is_id(op));
    if ops.is_empty() {
        return Grid::SINGLE;
    }
    let stated =
        |name| module.attr(module.root(), name).and_then(Attr::as_int).map_or(1, |count| count.max(1) as usize);
    let ([mut replicas, mut partitions], mut processes) = (COUNTS.map(stated), 1);
    for site in ops.into_iter().filter(|&op| !is_id(op)).map(|op| Site::of(module, op)) {
        let groups = Groups::of(&site).ok().flatten();
        let paired =
            site.fields.get("source_target_pairs").and_then(|_| site.ints("source_target_pairs").iter().max().copied());
        let listed =
            groups.as_ref().map(Groups::least_count).or(paired.map(|id| id as usize + 1)).filter(|&count| count > 0);
        let size = group_size(&site).filter(|_| groups.is_some()).unwrap_or(1);
        match Scope::of(&site) {
            Scope::Replicas => replicas = replicas.max(listed.unwrap_or(size)),
            Scope::Partitions => partitions = partitions.max(listed.unwrap_or(size)),
            Scope::Processes => processes = processes.max(listed.unwrap_or(size)),
            Scope::ReplicasAndPartitions => {
                replicas = replicas.max(listed.unwrap_or(1));
                let width = groups.filter(|_| listed.is_some()).map_or(replicas, |groups| groups.width as usize);
                partitions = partitions.max(size / width);
            }
        }
    }
    Grid { replicas, partitions: partitions.max(processes.div_ceil(replicas)) }
}
