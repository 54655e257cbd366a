//! Programs for several processes: collectives, asynchronous ops and Shardy's `sdy` dialect.
//!
//! The interpreter is process 0. What it would get from another process is an opaque function of
//! what it sends.

mod collective;
mod future;
mod groups;

use ir::ops::OpDef;

pub(super) fn ops() -> Vec<OpDef> {
    [collective::ops, future::ops].into_iter().flat_map(|family| family()).collect()
}
