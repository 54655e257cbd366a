//! Checks that a module is well formed and that each op obeys the op table.

use crate::ir::{Module, Op};
use crate::ops::Invalid;

/// An op that is not valid, and why.
#[derive(Clone, Debug)]
pub struct Violation {
    pub op: Op,
    pub reason: Invalid,
}

/// Checks structure, dominance, symbols and every op.
pub fn verify(_module: &Module) -> Result<(), Violation> {
    todo!()
}

/// Checks one op against the table, leaving aside what its regions hold. An unknown op passes.
pub fn verify_op(_module: &Module, _op: Op) -> Result<(), Invalid> {
    todo!()
}
