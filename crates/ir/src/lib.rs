//! The IR of rewright, and the [`Registry`](ops::Registry) that says what its ops are.
//!
//! Nothing here names an op of any dialect but `builtin`. A [`Module`] carries its registry, so whatever is handed
//! a module can ask about its ops.

#![allow(clippy::len_without_is_empty, reason = "`len` counts elements, and is compared with other counts")]

mod data;
pub mod diagnostic;
pub mod edit;
mod graph;
pub mod tensor;
pub mod verify;

pub use data::*;
pub use graph::*;
