//! The pieces of inference, evaluation and syntax that several dialects use.

pub mod branch;
pub mod call;
pub mod constant;
pub mod control;
pub mod elementwise;
pub mod syntax;
