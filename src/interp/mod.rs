//! The reference interpreter.

use crate::ir::{Dict, Module, Name, Op, Type};
use crate::tensor::Tensor;

/// The results of a pure op on constant operands, for folding. Gives nothing if the op cannot be
/// evaluated, takes too long, needs a tensor of over `most_elements`, or has a result that the
/// specification leaves open. Its regions must use no value from outside.
pub fn fold(_module: &Module, _op: Op, _operands: &[Tensor], _most_elements: i64) -> Option<Vec<Tensor>> {
    todo!()
}

/// As [`fold`], for an op with one result and no regions that exists in no module.
pub fn apply(_op: Name, _fields: &Dict, _operands: &[Tensor], _result: Type) -> Option<Tensor> {
    todo!()
}
