//! `replica_groups`: which processes take part in a collective together.

use std::sync::Arc;

use ir::ops::{Invalid, Process, Site, ensure};
use ir::{Attr, Elem, Module, Op, Type};
use itertools::Itertools;

/// Fills the rows of groups that are smaller than the largest.
const PADDING: i64 = -1;

/// What an op demands of its groups, beyond naming no process twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    /// Processes may be left out.
    Some,
    /// Ids run from 0 without a gap.
    All,
    /// As `All`, in groups of one size.
    AllEvenly,
}

/// Groups that are listed, one in each row. No rows stand for one group of all processes.
pub struct Groups {
    pub width: i64,
    ids: Arc<[i64]>,
}

impl Groups {
    /// Nothing if the groups are described by axes of a mesh.
    pub fn of(site: &Site<'_>) -> Result<Option<Groups>, Invalid> {
        match site.fields.get("replica_groups") {
            Some(Attr::Dense(dense)) => match (dense.ty().shape(), dense.elem()) {
                (Some(&[_, width]), Elem::I64) => Ok(Some(Groups { width, ids: listed_ids(site, "replica_groups")? })),
                _ => Err(Invalid(format!("needs a matrix of i64 as `replica_groups`, but it is {}", dense.ty()))),
            },
            Some(Attr::Opaque(_) | Attr::Struct(..)) => Ok(None),
            _ => Err(Invalid("needs a matrix, or axes of a mesh, as `replica_groups`".into())),
        }
    }

    pub fn checked(site: &Site<'_>, cover: Cover) -> Result<Option<Groups>, Invalid> {
        let Some(groups) = Groups::of(site)? else { return Ok(None) };
        ensure!(!(groups.ids.is_empty() && uses_global_ids(site)), "needs `replica_groups` to list its global ids");
        let is_process = |&&id: &&i64| id != PADDING || cover == Cover::AllEvenly;
        let ids = groups.ids.iter().filter(is_process).sorted_unstable().collect_vec();
        for (position, &&id) in ids.iter().enumerate() {
            ensure!(id >= 0, "has the negative id {id} in `replica_groups`");
            ensure!(position == 0 || *ids[position - 1] != id, "repeats the id {id} in `replica_groups`");
            ensure!(cover == Cover::Some || id == position as i64, "lacks the id {position} in `replica_groups`");
        }
        Ok(Some(groups))
    }

    /// How many processes each group has, if that does not depend on how the program is run.
    pub fn size(&self, site: &Site<'_>) -> Option<i64> {
        let spans_partitions = channel(site) > 0 && !uses_global_ids(site);
        (!self.ids.is_empty() && !spans_partitions).then_some(self.width)
    }

    /// How many of what they number there must be.
    pub fn least_count(&self) -> usize {
        self.ids.iter().max().map_or(0, |&id| (id as usize).wrapping_add(1))
    }

    /// The processes in the group of `process`, in order, or none if it is in no group. Nothing if the grid is too small.
    pub fn around(&self, process: Process, scope: Scope) -> Option<Vec<usize>> {
        let (own, count) = scope.number(process);
        (self.least_count() <= count).then_some(())?;
        let group: Vec<usize> = match self.ids.is_empty() {
            true => (0..count).collect(),
            false => {
                let row = self.ids.chunks(self.width as usize).find(|row| row.contains(&(own as i64)));
                row.into_iter().flatten().filter_map(|&id| usize::try_from(id).ok()).collect()
            }
        };
        Some(match scope {
            Scope::ReplicasAndPartitions => {
                let pairs = itertools::iproduct!(0..process.grid.partitions, group);
                pairs.map(|(partition, replica)| replica * process.grid.partitions + partition).collect()
            }
            _ => group.into_iter().map(|id| scope.peer(process, id)).collect(),
        })
    }
}

/// What the ids in a collective's groups or pairs number.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The replicas of one partition.
    Replicas,
    /// The partitions of one replica.
    Partitions,
    /// Replicas, each with all its partitions.
    ReplicasAndPartitions,
    Processes,
}

impl Scope {
    pub fn of(site: &Site<'_>) -> Scope {
        match (uses_global_ids(site), channel(site) > 0, site.def.field("use_global_device_ids").is_some()) {
            (true, ..) => Scope::Processes,
            (_, false, _) => Scope::Replicas,
            (_, true, true) => Scope::ReplicasAndPartitions,
            (_, true, false) => Scope::Partitions,
        }
    }

    /// The id of a process, and how many ids there are.
    pub fn number(self, process: Process) -> (usize, usize) {
        match self {
            Scope::Replicas | Scope::ReplicasAndPartitions => (process.replica(), process.grid.replicas),
            Scope::Partitions => (process.partition(), process.grid.partitions),
            Scope::Processes => (process.index, process.grid.count()),
        }
    }

    /// The process that an id means to `process`.
    pub fn peer(self, process: Process, id: usize) -> usize {
        match self {
            Scope::Replicas | Scope::ReplicasAndPartitions => id * process.grid.partitions + process.partition(),
            Scope::Partitions => process.replica() * process.grid.partitions + id,
            Scope::Processes => id,
        }
    }
}

/// A matrix of ids, row by row.
pub fn listed_ids(site: &Site<'_>, field: &str) -> Result<Arc<[i64]>, Invalid> {
    let (ids, ty) = (site.ints(field), site.fields.get(field).and_then(Attr::elements_type));
    ensure!(ty.and_then(Type::element_count) == Some(ids.len() as i64), "has too many ids in `{field}`");
    Ok(ids)
}

pub fn uses_global_ids(site: &Site<'_>) -> bool {
    site.fields.get("use_global_device_ids").is_some()
}

/// The channel's id, which is 0 if there is none.
pub fn channel(site: &Site<'_>) -> i64 {
    match site.fields.get("channel_handle") {
        Some(Attr::Struct(_, members)) => members.get("handle").and_then(Attr::as_int).unwrap_or_default(),
        _ => 0,
    }
}

/// Checks that a mesh which the groups name exists.
pub fn verify_mesh(module: &Module, op: Op) -> Result<(), Invalid> {
    let mut missing = None;
    if let Some(groups) = module.fields(op).get("replica_groups") {
        groups.for_each_symbol(&mut |mesh| missing = missing.or(module.lookup(op, mesh).is_none().then_some(mesh)));
    }
    missing.map_or(Ok(()), |mesh| Err(Invalid(format!("names the mesh @{mesh}, which does not exist"))))
}
