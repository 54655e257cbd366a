//! A rewrite-rule engine for ML compilers.
#![allow(dead_code, unused_imports)]

mod bytecode;
mod check;
pub mod cli;
mod diagnostic;
mod edit;
mod encoding;
mod error;
mod greedy;
mod interp;
mod ir;
mod numerics;
mod ops;
mod pipeline;
mod program;
mod rules;
mod tensor;
mod text;
mod verify;

pub use bytecode::Version;
pub use error::{Error, ErrorKind};
pub use numerics::Numerics;
pub use program::Program;
pub use text::Form;
