//! Ops, values, blocks and regions, and the definitions of ops.

mod clone;
mod ids;
mod journal;
mod list;
mod module;
mod op_memo;
pub mod ops;
mod queries;
mod resources;
mod symbols;
mod uses;

pub use clone::Mapping;
pub use ids::{Block, Op, Region, Results, Use, Value};
pub use journal::{Checkpoint, Journal};
pub use list::Point;
pub use module::{Module, NewOp, Origin};
pub use op_memo::OpMemo;
