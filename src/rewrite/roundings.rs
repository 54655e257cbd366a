//! How the latest match came by its constants. A loose rule is right over the reals only before they are rounded.

use ir::tensor::{Function, Scalar};
use ir::{Elem, Value};
use smallvec::SmallVec;

/// A sum over the elements of a constant may take many more, and is then not followed.
const MOST_STEPS: usize = 256;

/// A step of arithmetic on floats.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub function: Function,
    pub operands: SmallVec<[f64; 2]>,
    /// The type of the operands, and that of the result.
    pub elems: [Elem; 2],
    pub result: f64,
}

#[derive(Default)]
pub struct Roundings {
    pub steps: Vec<Step>,
    /// Each constant that `folded` gave, and the value that it was given.
    pub folds: Vec<(Value, Value)>,
}

impl Roundings {
    pub(super) fn note(&mut self, function: Function, elems: [Elem; 2], operands: &[Scalar], result: Scalar) {
        let float = |scalar: &Scalar| if let Scalar::Float(value) = scalar { Some(*value) } else { None };
        if let (Some(result), true) = (float(&result), self.steps.len() < MOST_STEPS)
            && let Some(operands) = operands.iter().map(float).collect()
        {
            self.steps.push(Step { function, operands, elems, result });
        }
    }
}
