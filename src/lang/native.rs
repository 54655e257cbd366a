//! Functions that the program which embeds rewright writes in Rust.

use std::sync::Arc;

/// What a native function takes and gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A string. Types, cases and other attributes are passed as MLIR spells them, and a value as its type.
    Text(String),
    List(Vec<Argument>),
}

type Run = dyn Fn(&[Argument]) -> Option<Argument> + Send + Sync;

#[derive(Clone)]
pub struct Native {
    pub name: String,
    pub run: Arc<Run>,
}
