//! Which of the values that a loop carries matter, in one pass over its body.
//!
//! Nested loops and branches are followed position by position, so a value that only travels
//! through them is still dead.

use rustc_hash::FxHashSet;

use crate::graph::ops::Traits;
use crate::graph::{Block, Module, Op, Origin, Value};

/// For each position that `body` takes and yields, whether it is one of `roots`, or one of `effects`
/// or a live position is computed from it.
pub fn live_carries(module: &Module, body: Block, roots: &[usize], effects: &[Op]) -> Vec<bool> {
    let live = vec![false; module.arguments(body).len()];
    let mut marker = Marker { module, body, live, pending: Vec::new(), kept: FxHashSet::default() };
    roots.iter().for_each(|&position| marker.mark_carry(position));
    effects.iter().for_each(|&op| marker.keep(op));
    let mut seen = FxHashSet::default();
    while let Some(value) = marker.pending.pop() {
        if seen.insert(value) {
            marker.trace(value);
        }
    }
    marker.live
}

struct Marker<'a> {
    module: &'a Module,
    body: Block,
    live: Vec<bool>,
    /// Live values whose sources are yet to be marked.
    pending: Vec<Value>,
    /// The ops that have to run.
    kept: FxHashSet<Op>,
}

impl Marker<'_> {
    fn mark_carry(&mut self, position: usize) {
        if let Some(live) = self.live.get_mut(position) {
            *live = true;
            self.pending.extend(self.module.yields(self.body).get(position));
        }
    }

    fn trace(&mut self, value: Value) {
        let module = self.module;
        let (source, position) = match module.origin(value) {
            Origin::Argument(block, position) if block == self.body => return self.mark_carry(position as usize),
            Origin::Argument(block, position) => (module.block_owner(block), position as usize),
            Origin::Result(op, position) => (Some(op), position as usize),
        };
        let Some(op) = source.filter(|&op| module.ancestor_in(op, self.body).is_some()) else { return };
        self.keep(op);
        if self.has(op, Traits::LOOP) {
            self.pending.extend(module.operands(op).get(position));
            self.pending.extend(yields(module, op).last().and_then(|carried| carried.get(position)));
        } else if self.has(op, Traits::BRANCH) {
            self.pending.extend(yields(module, op).filter_map(|results| results.get(position)));
        }
    }

    /// Marks what decides whether and how often `op` runs, and all that it reads unless it only forwards values.
    fn keep(&mut self, op: Op) {
        let module = self.module;
        for op in module.ancestors(op) {
            if !self.kept.insert(op) {
                return;
            }
            if self.has(op, Traits::LOOP) {
                self.pending.extend(yields(module, op).next().unwrap_or_default());
            } else if self.has(op, Traits::BRANCH) {
                self.pending.extend(module.operands(op));
            } else {
                self.pending.extend(module.walk(op).flat_map(|inner| module.operands(inner)));
            }
            if module.block(op) == Some(self.body) {
                return;
            }
        }
    }

    fn has(&self, op: Op, wanted: Traits) -> bool {
        self.module.def(op).is_native() && self.module.def(op).has(wanted)
    }
}

fn yields(module: &Module, op: Op) -> impl Iterator<Item = &[Value]> {
    module.regions(op).filter_map(|region| module.entry(region)).map(|block| module.yields(block))
}
