//! What a match looked at besides its root and the ops that feed it. A driver need not try it again until that changes.

use ir::{Op, Value};

use super::Engine;
use super::constants::MOST_HOPS;

/// A match that looks at more things than this is taken to have seen everything.
const MOST_SIGHTS: usize = 64;

/// A driver tries an op again when another changes, up to this many steps below it.
pub const WATCHED_DEPTH: u8 = 48;

/// A match that steps from a value to its op more often than this may have gone deeper, since the last value may be
/// a constant that is read through its broadcasts.
const MOST_DESCENTS: u32 = WATCHED_DEPTH as u32 - MOST_HOPS as u32 - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// Which ops use the value.
    Uses(Value),
    /// The op, and those that feed it.
    Op(Op),
    Everything,
}

impl Engine<'_> {
    /// Adds to [`Engine::sights`]. [`Sight::Everything`] stands alone there.
    #[inline]
    pub fn see(&mut self, sight: Sight) {
        if self.sights.last().is_some_and(|&last| last == sight || last == Sight::Everything) {
            return;
        }
        if sight == Sight::Everything || self.sights.len() == MOST_SIGHTS {
            self.sights.clear();
            self.sights.push(Sight::Everything);
        } else if !self.sights.contains(&sight) {
            self.sights.push(sight);
        }
    }

    /// The match goes from a value to the op that defines it.
    #[inline]
    pub(super) fn descend(&self) {
        self.descents.update(|count| count.saturating_add(1));
    }

    /// The match goes from a symbol to its definition, which does not feed the root at any depth.
    pub(super) fn leave_dataflow(&self) {
        self.descents.set(u32::MAX);
    }

    /// Accounts for how far the match that has just ended went.
    #[inline]
    pub(super) fn see_descents(&mut self) {
        if self.descents.take() > MOST_DESCENTS {
            self.see(Sight::Everything);
        }
    }
}
