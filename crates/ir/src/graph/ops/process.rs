//! The processes that run a program together.

use crate::data::Name;

/// Replicas by partitions. Process `replica * partitions + partition` is one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub replicas: usize,
    pub partitions: usize,
}

impl Grid {
    pub const SINGLE: Grid = Grid { replicas: 1, partitions: 1 };
    /// The most processes that the interpreter runs.
    pub const MOST: usize = 64;

    pub fn count(self) -> usize {
        self.replicas.saturating_mul(self.partitions)
    }
}

impl Default for Grid {
    fn default() -> Grid {
        Grid::SINGLE
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Process {
    pub grid: Grid,
    pub index: usize,
    /// Whether the program itself started the processes, and so holds both ends of each channel.
    pub is_started: bool,
}

impl Process {
    pub fn replica(self) -> usize {
        self.index / self.grid.partitions
    }

    pub fn partition(self) -> usize {
        self.index % self.grid.partitions
    }
}

/// Messages on one route arrive in the order in which they were sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    /// The op that sends them.
    pub sender: Name,
    pub channel: i64,
    /// From which process and to which, unless any may use it.
    pub ends: Option<[usize; 2]>,
}
