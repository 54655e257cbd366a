//! Indices into a module's arenas.

use std::num::NonZeroU32;
use std::ops::Range;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(NonZeroU32);

        impl $id {
            #[inline]
            pub fn from_index(index: usize) -> $id {
                $id(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $id {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", stringify!($id), self.index())
            }
        }
    )*};
}

ids!(
    Op,
    Value,
    Block,
    Region,
    /// One operand of one op.
    Use
);

/// Consecutive entries of an arena.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    pub const EMPTY: Run = Run { start: 0, len: 0 };

    pub fn new(start: usize, len: usize) -> Run {
        Run { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// The results of an op, in order.
#[derive(Clone)]
pub struct Results(pub(super) Range<usize>);

impl Iterator for Results {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value::from_index)
    }

    #[inline]
    fn nth(&mut self, index: usize) -> Option<Value> {
        self.0.nth(index).map(Value::from_index)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Results {
    fn next_back(&mut self) -> Option<Value> {
        self.0.next_back().map(Value::from_index)
    }
}

impl ExactSizeIterator for Results {}
