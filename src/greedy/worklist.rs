//! Which op to try next.

use std::collections::VecDeque;

use super::symbols::{is_decomposition, rewritable_ops};
use crate::ir::{Module, Op};

/// The users of a value with more than this are left to the next round, or a constant with many
/// users would requeue them all each time that one goes.
const MOST_USERS: usize = 8;

/// How many ops above a change a pattern may still see it.
const REACH: u8 = 48;

/// Starts in program order. What a rewrite touches comes next, so that an op's operands have
/// settled by the time that it is tried.
#[derive(Default)]
pub(super) struct Worklist {
    queue: VecDeque<Op>,
    queued: Vec<bool>,
    changed: Vec<Op>,
    /// For each op, how much further up a change in the last round can be seen from it.
    reach: Vec<u8>,
    /// The ops that have changed in this round.
    disturbed: Vec<Op>,
}

impl Worklist {
    /// With `public_first`, private functions wait, since they may be gone by their turn.
    pub fn start_round(&mut self, module: &mut Module, public_first: bool) {
        module.drain_journal(&mut self.disturbed);
        // Ops that no round has seen start with full reach.
        self.reach.fill(0);
        self.reach.resize(module.op_bound(), REACH);
        self.queued.resize(module.op_bound(), false);
        let mut is_public = true;
        let (early, late): (Vec<Op>, Vec<Op>) = rewritable_ops(module).into_iter().partition(|&op| {
            if module.block(op) == Some(module.body()) {
                is_public = !module.is_private(op);
            }
            is_public || !public_first
        });
        self.queue = [early, late].concat().into();
        // A constant that has lost a user looks the same to the others.
        for op in self.disturbed.drain(..).filter(|&op| {
            !module.operands(op).is_empty() || module.results(op).all(|result| module.use_count(result) <= 1)
        }) {
            self.reach[op.index()] = REACH;
        }
        for &op in &self.queue {
            let feeders = module.operands(op).iter().filter_map(|&operand| module.definition(operand));
            let inherited = feeders.map(|feeder| self.reach[feeder.index()].saturating_sub(1)).max().unwrap_or(0);
            // Changes inside regions and callees are not followed out of them.
            let is_opaque = module.regions(op).len() > 0
                || crate::ops::lookup(module.name(op)).is_none_or(|def| def.callee.is_some());
            self.reach[op.index()] = self.reach[op.index()].max(inherited).max(is_opaque.into());
            self.queued[op.index()] = true;
        }
    }

    /// The next op, and whether anything that feeds it may have changed since it was last tried.
    pub fn pop(&mut self, module: &Module) -> Option<(Op, bool)> {
        let popped = std::iter::from_fn(|| self.queue.pop_front()).find(|&op| !module.is_erased(op))?;
        self.queued[popped.index()] = false;
        Some((popped, self.reach[popped.index()] > 0))
    }

    /// Queues the ops in the module's journal, and their users.
    pub fn follow_changes(&mut self, module: &mut Module) {
        let (known, mut changed) = (self.queued.len(), std::mem::take(&mut self.changed));
        module.drain_journal(&mut changed);
        self.queued.resize(module.op_bound(), false);
        self.reach.resize(module.op_bound(), REACH);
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
        self.disturbed.append(&mut changed);
        self.changed = changed;
    }

    fn push(&mut self, module: &Module, op: Op) {
        self.reach[op.index()] = REACH;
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
