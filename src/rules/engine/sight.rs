//! What a match looked at besides its root and the ops that feed it. A driver need not try it again until that changes.

use super::Engine;
use crate::ir::{Op, Value};

/// A match that looks at more things than this is taken to have seen everything.
const MOST_SIGHTS: usize = 64;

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
}
