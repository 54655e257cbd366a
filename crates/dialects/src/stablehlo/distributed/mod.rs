//! Programs for several processes: collectives and asynchronous ops.

mod collective;
mod exchange;
mod future;
pub(super) mod groups;
pub(super) mod topology;

use ir::ops::OpDef;

pub(super) fn ops() -> Vec<OpDef> {
    [collective::ops, future::ops].into_iter().flat_map(|family| family()).collect()
}
