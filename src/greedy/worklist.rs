//! Which op to try next.

use std::collections::VecDeque;

use super::attempts::Attempts;
use super::symbols::{is_decomposition, rewritable_ops};
use crate::ir::{Journal, Module, Op};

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
    /// Empty between calls, and kept for its memory.
    journal: Journal,
    /// Likewise. Each op that changed, and whether it was edited or only lost a use.
    changed: Vec<(Op, bool)>,
}

impl Worklist {
    /// With `public_first`, private functions wait, since they may be gone by their turn.
    pub fn start_round(&mut self, module: &mut Module, public_first: bool) {
        self.read_journal(module);
        self.changed.clear();
        self.queued.resize(module.op_bound(), false);
        let ops = rewritable_ops(module);
        self.attempts.spread(module, &ops);
        self.queue.reserve(ops.len());
        let (body, mut is_early, mut late) = (module.body(), true, Vec::new());
        for op in ops {
            if module.block(op) == Some(body) {
                is_early = !public_first || !module.is_private(op);
            }
            self.queued[op.index()] = true;
            if is_early { self.queue.push_back(op) } else { late.push(op) }
        }
        self.queue.extend(late);
    }

    /// The next op at which a rule might apply.
    pub fn pop(&mut self, module: &Module) -> Option<Op> {
        std::iter::from_fn(|| self.queue.pop_front()).find(|&op| {
            self.queued[op.index()] = false;
            !module.is_erased(op) && self.attempts.is_due(op)
        })
    }

    /// Queues the ops that the last rewrite changed, and their users.
    pub fn follow_changes(&mut self, module: &mut Module) {
        let known = self.queued.len();
        self.queued.resize(module.op_bound(), false);
        self.read_journal(module);
        let mut changed = std::mem::take(&mut self.changed);
        changed.sort_unstable_by_key(|&(op, is_edited)| (op, !is_edited));
        changed.dedup_by_key(|(op, _)| *op);
        let (old, new) = changed.split_at(changed.partition_point(|(op, _)| op.index() < known));
        for &(op, is_edited) in old {
            for result in module.results(op).filter(|&result| module.use_count(result) <= MOST_USERS) {
                for user in module.users(result).filter(|user| user.index() < known) {
                    if is_edited {
                        self.attempts.forget(user);
                    }
                    self.push(module, user);
                }
            }
            self.push(module, op);
        }
        for &(op, _) in new.iter().rev() {
            let mut new_ancestors = module.ancestors(op).take_while(|outer| outer.index() >= known);
            if !new_ancestors.any(|outer| is_decomposition(module, outer)) {
                self.push(module, op);
            }
        }
        changed.clear();
        self.changed = changed;
    }

    /// Moves the module's journal into `attempts` and `changed`.
    fn read_journal(&mut self, module: &mut Module) {
        module.swap_journal(&mut self.journal);
        self.attempts.record(module, &self.journal);
        let edited = self.journal.edited.drain(..).map(|op| (op, true));
        let released = self.journal.released.drain(..).filter_map(|value| Some((module.owner(value)?, false)));
        edited.chain(released).filter(|&(op, _)| !module.is_erased(op)).for_each(|change| self.changed.push(change));
    }

    #[inline]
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
