//! Sets of ops of one block: growing them along def-use edges, and gathering them at one place.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::graph::{Module, Op, Value};

pub type OpSet = IndexSet<Op, FxBuildHasher>;

/// Which way def-use edges are followed. A use inside a region counts as one by the region's op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Upstream,
    Downstream,
}

impl Flow {
    /// The ops of the same block that are one edge away, with repeats.
    pub fn neighbours(self, module: &Module, op: Op) -> impl Iterator<Item = Op> {
        let block = module.block(op);
        let ops = match self {
            Flow::Upstream => itertools::Either::Left(used(module, op).filter_map(|value| module.definition(value))),
            Flow::Downstream => itertools::Either::Right(module.results(op).flat_map(|result| module.users(result))),
        };
        ops.filter_map(move |other| module.ancestor_in(other, block?)).filter(move |&other| other != op)
    }
}

fn used(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    module.walk(op).flat_map(|inner| module.operands(inner)).copied()
}

/// Ops of one block, first to last.
pub fn in_program_order(module: &Module, ops: impl IntoIterator<Item = Op>) -> OpSet {
    let mut ops: OpSet = ops.into_iter().collect();
    ops.sort_unstable_by(|&a, &b| module.is_before(b, a).cmp(&module.is_before(a, b)));
    ops
}

/// The values that `ops` use but don't define, in order of first use.
pub fn cluster_inputs(module: &Module, ops: &OpSet) -> IndexSet<Value> {
    let is_inside = |value: Value| {
        let holder = module.definition(value).or_else(|| module.block_owner(module.value_block(value)?));
        holder.is_some_and(|holder| holds(module, ops, holder))
    };
    ops.iter().flat_map(|&op| used(module, op)).filter(|&value| !is_inside(value)).collect()
}

/// The results of `ops` that other ops of the module use.
pub fn cluster_outputs(module: &Module, ops: &OpSet) -> Vec<Value> {
    let is_outside = |user| !holds(module, ops, user) && module.ancestors(user).last() == Some(module.root());
    ops.iter().flat_map(|&op| module.results(op)).filter(|&result| module.users(result).any(is_outside)).collect()
}

fn holds(module: &Module, ops: &OpSet, op: Op) -> bool {
    module.ancestors(op).any(|outer| ops.contains(&outer))
}

/// Ops that can become one op at the place of one of them, the anchor, once some others make way.
///
/// There is no cycle as long as no member or sunk op feeds a hoisted one, and no sunk op a member.
pub struct Cluster {
    anchor: Op,
    pub members: OpSet,
    /// The other ops after the anchor that members depend on.
    pub hoisted: OpSet,
    /// The other ops before the anchor that depend on members.
    pub sunk: OpSet,
    /// Neighbours of members. One comes up again whenever another of its neighbours has joined.
    candidates: VecDeque<Op>,
}

/// The ops that must newly make way for some to join.
pub struct Admission {
    joining: OpSet,
    hoisted: OpSet,
    sunk: OpSet,
}

impl Admission {
    pub fn moved(&self) -> impl Iterator<Item = Op> {
        self.hoisted.iter().chain(&self.sunk).copied()
    }
}

impl Cluster {
    /// A cluster with no members yet. The first admission must include the anchor.
    pub fn at(anchor: Op) -> Cluster {
        let empty = OpSet::default;
        Cluster { anchor, members: empty(), hoisted: empty(), sunk: empty(), candidates: VecDeque::new() }
    }

    pub fn next_candidate(&mut self) -> Option<Op> {
        std::iter::from_fn(|| self.candidates.pop_front()).find(|op| !self.members.contains(op))
    }

    /// Nothing if `joining` would close a cycle, or if more than `most_edges` would have to be followed to tell.
    pub fn consider(&self, module: &Module, joining: OpSet, most_edges: usize) -> Option<Admission> {
        let hoisted = self.making_way(module, &joining, Flow::Upstream, most_edges)?;
        let sunk = self.making_way(module, &joining, Flow::Downstream, most_edges)?;
        let needs_sunk = |&op: &Op| Flow::Upstream.neighbours(module, op).any(|source| sunk.contains(&source));
        (!hoisted.iter().any(needs_sunk)).then_some(Admission { joining, hoisted, sunk })
    }

    pub fn admit(&mut self, module: &Module, Admission { joining, hoisted, sunk }: Admission) {
        for op in joining {
            self.hoisted.swap_remove(&op);
            self.sunk.swap_remove(&op);
            self.members.insert(op);
            let neighbours = Flow::Downstream.neighbours(module, op).chain(Flow::Upstream.neighbours(module, op));
            self.candidates.extend(in_program_order(module, neighbours));
        }
        self.hoisted.extend(hoisted);
        self.sunk.extend(sunk);
    }

    /// The ops that `joining` reach along `flow` and that lie on the wrong side of the anchor.
    fn making_way(&self, module: &Module, joining: &OpSet, flow: Flow, mut edges: usize) -> Option<OpSet> {
        let (known, opposite) = match flow {
            Flow::Upstream => (&self.hoisted, &self.sunk),
            Flow::Downstream => (&self.sunk, &self.hoisted),
        };
        let (mut found, mut pending) = (OpSet::default(), Vec::from_iter(joining.iter().copied()));
        while let Some(op) = pending.pop() {
            for next in flow.neighbours(module, op) {
                edges = edges.checked_sub(1)?;
                if joining.contains(&next) || self.members.contains(&next) {
                    joining.contains(&op).then_some(())?;
                } else if opposite.contains(&next) {
                    return None;
                } else if module.is_before(self.anchor, next) == (flow == Flow::Upstream)
                    && !known.contains(&next)
                    && found.insert(next)
                {
                    pending.push(next);
                }
            }
        }
        Some(found)
    }
}
