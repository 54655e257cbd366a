//! Remembers what the rules saw when each op was last tried in vain, so that it is tried again only if that changed.

use std::ops::Range;

use ir::{Block, Module, Op, Value};
use itertools::Itertools;

use super::{WIDE, grow};
use crate::rewrite::{Read, WATCHED_DEPTH};

/// Counts the rewrites so far.
type Time = u32;

#[derive(Clone, Default)]
struct History {
    /// The time of the first rewrite that its last attempt did not see, or zero if it must be tried.
    blind_from: Time,
    /// When it last changed, or something that it holds, or that feeds it.
    changed: Time,
    /// How much further up that can be seen, until the next round spreads it.
    reach: u8,
    /// What that attempt saw, in [`Attempts::reads`].
    seen: Range<u32>,
}

#[derive(Default)]
pub(super) struct Attempts {
    now: Time,
    /// Where the latest change was.
    last_block: Option<Block>,
    ops: Vec<History>,
    /// When each value last gained or lost a use.
    reused: Vec<Time>,
    reads: Vec<Read>,
    /// The wide ops that were edited in this round, whose operands are yet to be marked.
    wide: Vec<Op>,
}

impl Attempts {
    /// No rule applies at `op`, as far as `reads` show.
    pub fn failed(&mut self, op: Op, reads: &[Read]) {
        let history = &mut self.ops[op.index()];
        // The last attempt's room is used again, so that an op which is tried often takes no more.
        let start = if reads.len() <= history.seen.len() { history.seen.start as usize } else { self.reads.len() };
        for (position, &read) in (start..).zip(reads) {
            match self.reads.get_mut(position) {
                Some(old) => *old = read,
                None => self.reads.push(read),
            }
        }
        (history.blind_from, history.seen) = (self.now + 1, start as u32..(start + reads.len()) as u32);
    }

    pub fn forget(&mut self, op: Op) {
        self.ops[op.index()].blind_from = 0;
    }

    /// Whether trying `op` again might end differently.
    #[inline]
    pub fn is_due(&self, op: Op) -> bool {
        let History { blind_from, changed, ref seen, .. } = self.ops[op.index()];
        let last_change = |read: &Read| match *read {
            Read::Uses(value) => self.reused.get(value.index()).copied().unwrap_or(self.now),
            Read::Op(other) => self.ops.get(other.index()).map_or(self.now, |other| other.changed),
            Read::Everything => self.now,
        };
        changed >= blind_from
            || self.reads[seen.start as usize..seen.end as usize].iter().any(|read| last_change(read) >= blind_from)
    }

    /// What is reported from here on was done by one more rewrite.
    pub fn start_rewrite(&mut self, module: &Module) {
        grow(&mut self.ops, module.op_bound());
        grow(&mut self.reused, module.value_bound());
        (self.now, self.last_block) = (self.now + 1, None);
    }

    #[inline]
    pub fn edited(&mut self, module: &Module, op: Op) {
        match module.operands(op) {
            operands if operands.len() > WIDE => self.wide.push(op),
            operands => operands.iter().for_each(|operand| self.reused[operand.index()] = self.now),
        }
        self.touch(op);
        self.changed_in(module, module.block(op));
    }

    /// `value` has lost a use.
    #[inline]
    pub fn released(&mut self, module: &Module, value: Value) {
        self.reused[value.index()] = self.now;
        let Some(block) = module.value_block(value) else { return };
        // The decision tree asks whether an op is unused, and does not say so.
        if let (0, Some(op)) = (module.use_count(value), module.definition(value)) {
            self.touch(op);
        }
        self.changed_in(module, Some(block));
    }

    /// If the last rewrite changed `feeder` itself, its `user` need not wait for the next round to see that.
    pub fn pass_on(&mut self, feeder: Op, user: Op) {
        if self.ops[feeder.index()].changed == self.now {
            self.forget(user);
        }
    }

    fn touch(&mut self, op: Op) {
        let history = &mut self.ops[op.index()];
        (history.changed, history.reach) = (self.now, WATCHED_DEPTH);
    }

    /// A change in a block is one of the ops around it.
    #[inline]
    fn changed_in(&mut self, module: &Module, block: Option<Block>) {
        if block != self.last_block {
            self.last_block = block;
            let owner = block.and_then(|block| module.block_owner(block));
            std::iter::successors(owner, |&op| module.parent(op)).for_each(|op| self.touch(op));
        }
    }

    pub fn mark_operands_of_wide_ops(&mut self, module: &Module) {
        for op in std::mem::take(&mut self.wide).into_iter().unique() {
            module.operands(op).iter().for_each(|operand| self.reused[operand.index()] = self.now);
        }
    }

    /// Passes the last round's changes on to `op` from those that feed it. Ops must come in program order.
    #[inline]
    pub fn spread_to(&mut self, module: &Module, op: Op) {
        // Before the first round every op is due anyway.
        if self.now == 1 {
            return;
        }
        for feeder in module.operands(op).iter().filter_map(|&operand| module.definition(operand)) {
            let History { changed, reach: reach @ 1.., .. } = self.ops[feeder.index()] else { continue };
            let mut fed = Some(op);
            while let Some(inner) = fed {
                let history = &mut self.ops[inner.index()];
                (history.changed, history.reach) = (history.changed.max(changed), history.reach.max(reach - 1));
                // What an op in a region captures also feeds the ops around it.
                fed = if module.block(inner) == module.block(feeder) { None } else { module.parent(inner) };
            }
        }
    }

    pub fn end_spreading(&mut self) {
        if self.now > 1 {
            self.ops.iter_mut().for_each(|history| history.reach = 0);
        }
    }
}
