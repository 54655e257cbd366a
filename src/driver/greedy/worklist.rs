//! Which op to try next.

use std::collections::VecDeque;

use ir::{Journal, Module, Op};

use super::attempts::Attempts;
use super::symbols::{is_decomposition, rewritable_ops};
use super::{WIDE, grow};
use crate::rewrite::Index;

/// The users of a value with more than this are left to the next round, or a constant with many
/// users would requeue them all each time that one goes.
const MOST_USERS: usize = 8;

/// Starts in program order. What a rewrite touches comes next, so that an op's operands have
/// settled by the time that it is tried.
#[derive(Default)]
pub(super) struct Worklist {
    pub attempts: Attempts,
    queue: VecDeque<Op>,
    queued: Vec<bool>,
    /// The ops from this index on are new.
    known: usize,
    /// Empty between calls, and kept for its memory.
    journal: Journal,
    /// Likewise. The ops that a rewrite changed.
    changed: Vec<Op>,
}

impl Worklist {
    /// With `public_first`, private functions wait, since they may be gone by their turn.
    pub fn start_round(&mut self, module: &mut Module, index: &Index, public_first: bool) {
        self.read_journal(module);
        self.changed.clear();
        self.known = module.op_bound();
        grow(&mut self.queued, self.known);
        let ops = rewritable_ops(module);
        self.attempts.mark_operands_of_wide_ops(module);
        self.queue.reserve(ops.len());
        let (body, mut is_early, mut late) = (module.body(), true, Vec::new());
        for op in ops {
            self.attempts.spread_to(module, op);
            if module.block(op) == Some(body) {
                is_early = !public_first || !module.is_private(op);
            }
            // An op that no rule is for counts as queued for good.
            self.queued[op.index()] = true;
            if index.may_match(module.name(op)) {
                if is_early { self.queue.push_back(op) } else { late.push(op) }
            }
        }
        self.attempts.end_spreading();
        self.queue.extend(late);
    }

    /// The next op at which a rule might apply.
    #[inline]
    pub fn pop(&mut self, module: &Module) -> Option<Op> {
        while let Some(op) = self.queue.pop_front() {
            self.queued[op.index()] = false;
            if !module.is_erased(op) && self.attempts.is_due(op) {
                return Some(op);
            }
        }
        None
    }

    /// Queues the ops that the last rewrite changed, and their users.
    pub fn follow_changes(&mut self, module: &mut Module) {
        let known = std::mem::replace(&mut self.known, module.op_bound());
        grow(&mut self.queued, self.known);
        self.read_journal(module);
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable();
        changed.dedup();
        let (old, new) = changed.split_at(changed.partition_point(|op| op.index() < known));
        for &op in old {
            for result in module.results(op).take(WIDE).filter(|&result| module.use_count(result) <= MOST_USERS) {
                for user in module.users(result).filter(|user| user.index() < known) {
                    self.attempts.pass_on(op, user);
                    self.push(module, user);
                }
            }
            self.push(module, op);
        }
        let has_decomposition = new.iter().any(|&op| is_decomposition(module, op));
        for &op in new.iter().rev() {
            let new_ancestors = || module.ancestors(op).take_while(|outer| outer.index() >= known);
            if !(has_decomposition && new_ancestors().any(|outer| is_decomposition(module, outer))) {
                self.push(module, op);
            }
        }
        changed.clear();
        self.changed = changed;
    }

    /// Moves the module's journal into `attempts` and `changed`.
    fn read_journal(&mut self, module: &mut Module) {
        module.swap_journal(&mut self.journal);
        let Journal { edited, released } = &mut self.journal;
        self.attempts.start_rewrite(module);
        for op in edited.drain(..).filter(|&op| !module.is_erased(op)) {
            self.attempts.edited(module, op);
            self.changed.push(op);
        }
        for &value in &*released {
            self.attempts.released(module, value);
            if module.use_count(value) <= MOST_USERS
                && let Some(owner) = module.owner(value)
                && !module.is_erased(owner)
                && self.changed.last() != Some(&owner)
            {
                self.changed.push(owner);
            }
        }
        released.clear();
    }

    #[inline(always)]
    fn push(&mut self, module: &Module, op: Op) {
        if op == module.root() || std::mem::replace(&mut self.queued[op.index()], true) {
            return;
        }
        let waits = module.operands(op).len() > WIDE || module.regions(op).len() > 0 && has_large_region(module, op);
        if waits { self.queue.push_back(op) } else { self.queue.push_front(op) }
    }
}

/// Rules on a loop or a function read all of it, so they wait until what is in it has settled.
fn has_large_region(module: &Module, op: Op) -> bool {
    module.regions(op).filter_map(|region| module.entry(region)).any(|block| module.ops(block).nth(8).is_some())
}
