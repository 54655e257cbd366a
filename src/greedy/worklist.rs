//! Which op to try next.

use std::collections::VecDeque;

use super::symbols::{is_decomposition, rewritable_ops};
use crate::ir::{Module, Op};

/// The users of a value with more than this are left to the next round, or a constant with many
/// users would requeue them all each time that one goes.
const MOST_USERS: usize = 8;

/// Starts in program order. What a rewrite touches comes next, so that an op's operands have
/// settled by the time that it is tried.
pub(super) struct Worklist {
    queue: VecDeque<Op>,
    queued: Vec<bool>,
    changed: Vec<Op>,
}

impl Worklist {
    pub fn of(module: &mut Module) -> Worklist {
        let mut worklist = Worklist {
            queue: rewritable_ops(module).into(),
            queued: vec![false; module.op_bound()],
            changed: Vec::new(),
        };
        worklist.queue.iter().for_each(|op| worklist.queued[op.index()] = true);
        module.drain_journal(&mut Vec::new());
        worklist
    }

    pub fn pop(&mut self, module: &Module) -> Option<Op> {
        let popped = std::iter::from_fn(|| self.queue.pop_front()).find(|&op| !module.is_erased(op))?;
        self.queued[popped.index()] = false;
        Some(popped)
    }

    /// Queues the ops in the module's journal, and their users.
    pub fn follow_changes(&mut self, module: &mut Module) {
        let (known, mut changed) = (self.queued.len(), std::mem::take(&mut self.changed));
        module.drain_journal(&mut changed);
        self.queued.resize(module.op_bound(), false);
        changed.retain(|&op| !module.is_erased(op));
        changed.sort_unstable();
        changed.dedup();
        let (old, new) = changed.split_at(changed.partition_point(|op| op.index() < known));
        for &op in old {
            let few_users = module.results(op).filter(|&result| module.use_count(result) <= MOST_USERS);
            few_users
                .flat_map(|result| module.users(result))
                .filter(|user| user.index() < known)
                .for_each(|user| self.push(module, user));
            self.push(module, op);
        }
        for &op in new.iter().rev() {
            if !module
                .ancestors(op)
                .take_while(|outer| outer.index() >= known)
                .any(|outer| is_decomposition(module, outer))
            {
                self.push(module, op);
            }
        }
        changed.clear();
        self.changed = changed;
    }

    fn push(&mut self, module: &Module, op: Op) {
        if op == module.root() || std::mem::replace(&mut self.queued[op.index()], true) {
            return;
        }
        // Rules on a loop or a function read all of it, so they wait until what is in it has settled.
        let is_large = module
            .regions(op)
            .filter_map(|region| module.entry(region))
            .any(|block| module.ops(block).nth(8).is_some());
        if is_large { self.queue.push_back(op) } else { self.queue.push_front(op) }
    }
}
