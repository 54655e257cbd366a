//! MLIR in and out: the generic form, the pieces of custom forms, and the container of bytecode.
//!
//! Nothing here names an op of any dialect but `builtin`. What a dialect spells or encodes in its own way, it hangs on
//! its entries in the registry.

pub mod bytecode;
pub mod text;
