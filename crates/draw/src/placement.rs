//! What an op says of where its result lies, which no run shows.

use ir::{Module, Op};

/// On an op such as a sharding constraint: for each element of its result, a number that stands for the devices that
/// hold it.
pub struct Placement(pub fn(&Module, Op) -> Option<Vec<u64>>);
