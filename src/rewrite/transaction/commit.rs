//! Committing a plan. Nothing here can fail.

use ir::{Checkpoint, Module, Op, Point, Value, edit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Branching, Plan, Replacement};
use crate::rewrite::effects::{Effects, is_pure_itself};

/// Edits a module in place: what a commit has, and what it hands to the edits that were deferred.
pub struct Editor<'a> {
    pub module: &'a mut Module,
    effects: &'a mut Effects,
    /// The ops that are not swept.
    kept: FxHashSet<Op>,
}

impl<'a> Editor<'a> {
    #[inline]
    pub fn new(module: &'a mut Module, effects: &'a mut Effects) -> Editor<'a> {
        Editor { module, effects, kept: FxHashSet::default() }
    }

    /// For an edit that may change what a function does.
    pub fn forget_functions(&mut self) {
        self.effects.forget_functions();
    }

    #[expect(clippy::boxed_local, reason = "plans are large, and stay boxed from first to last")]
    pub fn commit(mut self, plan: Box<Plan>) {
        let Plan { replacements, checkpoint, hoisted: (first, hoisted), branching, edits, kept, .. } = *plan;
        if !kept.is_empty() {
            self.kept.extend(kept);
        }
        let (home, edits_nothing) = (self.module.block(first), edits.is_empty());
        let earliest =
            std::iter::successors(Some(first), |&op| self.module.previous(op).filter(|&op| checkpoint.precedes(op)));
        if !hoisted.is_empty()
            && let Some(earliest) = earliest.last()
        {
            hoisted.into_iter().for_each(|op| self.module.insert(Point::Before(earliest), op));
        }
        if let Some(Branching { root, blocks, exit: Some(exit), moved, .. }) = branching.map(|it| *it) {
            for (source, start) in moved {
                while let Some(op) = self.module.last_op(source).and_then(|end| self.module.previous(end)) {
                    self.module.insert(start, op);
                }
            }
            edit::split_block(self.module, root, &blocks, exit);
        }
        self.redirect(&replacements);
        if self.brings_effects(&replacements, checkpoint) {
            self.forget_functions();
        }
        let mut suspects = Vec::with_capacity(8);
        for replacement in &replacements {
            if !self.module.is_erased(replacement.op) && !replacement.keeps_op(self.module) {
                self.erase(replacement.op, &mut suspects);
            }
        }
        edits.into_iter().for_each(|edit| edit(&mut self));
        let mut attached = FxHashSet::default();
        for op in self.module.ops_since(checkpoint) {
            if self.module.is_erased(op) {
                continue;
            }
            // What stands beside a root is in the module, which spares most ops the walk.
            let is_beside_root = edits_nothing && self.module.block(op) == home;
            if !is_beside_root && !self.is_attached(op, &mut attached) {
                // Scaffolding, such as the region of a `cut`.
                self.erase(op, &mut suspects);
            } else if self.module.is_unused(op) && !self.module.is_constraint(op) {
                suspects.push(op);
            }
        }
        self.sweep(suspects);
    }

    /// Whether `op` is in the module. `known` gathers ops around others that are.
    fn is_attached(&self, op: Op, known: &mut FxHashSet<Op>) -> bool {
        let is_attached = self.module.ancestors(op).any(|outer| outer == self.module.root() || known.contains(&outer));
        known.extend(self.module.parent(op).filter(|_| is_attached));
        is_attached
    }

    fn redirect(&mut self, replacements: &[Replacement]) {
        // One replacement may name a result of an op that an earlier one replaced.
        let mut forwarded: FxHashMap<Value, Value> = FxHashMap::default();
        for replacement in replacements {
            for (old, &new) in self.module.results(replacement.op).zip(replacement.new_values()) {
                let mut new = new;
                while let Some(&newer) = forwarded.get(&new) {
                    new = newer;
                }
                edit::replace_value(self.module, old, new);
                if replacements.len() > 1 && old != new {
                    forwarded.insert(old, new);
                }
            }
        }
    }

    /// Whether effects appear where there were none, so that a function known to be pure may not be.
    fn brings_effects(&mut self, replacements: &[Replacement], checkpoint: Checkpoint) -> bool {
        let module = &*self.module;
        let acts = |op| !module.is_terminator(op) && module.symbol_name(op).is_none() && !is_pure_itself(module, op);
        self.effects.knows_functions()
            && self.module.ops_since(checkpoint).any(|op| !self.module.is_erased(op) && acts(op))
            && replacements.iter().all(|replacement| self.effects.is_pure(self.module, replacement.op))
    }

    /// Erases `op`, and adds the ops that it used to `suspects`.
    #[inline]
    fn erase(&mut self, op: Op, suspects: &mut Vec<Op>) {
        let module = &*self.module;
        for user in module.walk(op) {
            for &operand in module.operands(user) {
                module.definition(operand).into_iter().for_each(|op| suspects.push(op));
            }
        }
        self.module.erase(op);
    }

    /// Erases `op` whatever its effects, unless something uses it.
    pub fn erase_if_unused(&mut self, op: Op) {
        if !self.module.is_erased(op) && self.module.is_unused(op) {
            let mut suspects = Vec::new();
            self.erase(op, &mut suspects);
            self.sweep(suspects);
        }
    }

    /// Erases those of `suspects` that are pure and unused, and whatever that leaves so.
    pub fn sweep(&mut self, mut suspects: Vec<Op>) {
        while let Some(op) = suspects.pop() {
            if !self.module.is_erased(op)
                && self.module.is_unused(op)
                && !self.kept.contains(&op)
                // A constraint that has just lost its users was meant for them.
                && (self.effects.is_pure(self.module, op) || self.module.is_constraint(op))
                && self.module.symbol_name(op).is_none()
            {
                self.erase(op, &mut suspects);
            }
        }
    }
}
