//! What a match looked at besides its root and the ops that feed it. A driver need not try it again until that changes.

use std::cell::{Cell, RefCell};

use ir::{Op, Value};

use super::dataflow::MOST_HOPS;

/// A match that looks at more things than this is taken to have seen everything.
const MOST_READS: usize = 64;

/// A driver tries an op again when another changes, up to this many steps below it.
pub const WATCHED_DEPTH: u8 = 48;

/// A match that steps from a value to its op more often than this may have gone deeper, since the last value may be
/// a constant that is read through its broadcasts.
const MOST_DESCENTS: u32 = WATCHED_DEPTH as u32 - MOST_HOPS as u32 - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    /// Which ops use the value.
    Uses(Value),
    /// The op, and those that feed it.
    Op(Op),
    Everything,
}

#[derive(Default)]
pub struct ReadSet {
    reads: Vec<Read>,
    /// An upper bound on how far below its roots the current match has looked.
    descents: Cell<u32>,
    /// The values whose ops it has looked at, if that is asked for.
    trace: Option<RefCell<Vec<Value>>>,
}

impl ReadSet {
    pub(super) fn tracing() -> ReadSet {
        ReadSet { trace: Some(RefCell::default()), ..ReadSet::default() }
    }

    pub(super) fn into_trace(self) -> Vec<Value> {
        self.trace.unwrap_or_default().into_inner()
    }

    pub fn as_slice(&self) -> &[Read] {
        &self.reads
    }

    pub fn clear(&mut self) {
        self.reads.clear();
    }

    /// [`Read::Everything`] takes the place of all others.
    #[inline]
    pub fn add(&mut self, read: Read) {
        if self.reads.last().is_some_and(|&last| last == read || last == Read::Everything) {
            return;
        }
        if read == Read::Everything || self.reads.len() == MOST_READS {
            self.reads.clear();
            self.reads.push(Read::Everything);
        } else if !self.reads.contains(&read) {
            self.reads.push(read);
        }
    }

    #[inline]
    pub(super) fn start_match(&self) {
        self.descents.set(0);
    }

    /// The match goes from a value to the op that defines it.
    #[inline]
    pub(super) fn descend(&self, value: Value) {
        if let Some(trace) = &self.trace {
            trace.borrow_mut().push(value);
        }
        self.descents.update(|count| count.saturating_add(1));
    }

    /// The match goes from a symbol to its definition, which does not feed the root at any depth.
    pub(super) fn leave_dataflow(&self) {
        self.descents.set(u32::MAX);
    }

    /// Accounts for how far the match that has just ended went.
    #[inline]
    pub(super) fn end_match(&mut self) {
        if self.descents.take() > MOST_DESCENTS {
            self.add(Read::Everything);
        }
    }
}
