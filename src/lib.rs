//! A rewrite-rule engine for ML compilers.
#![allow(dead_code, unused_imports)]

mod bytecode;
pub mod cli;
mod diagnostic;
mod interp;
mod ir;
mod ops;
mod tensor;
mod text;
mod verify;
