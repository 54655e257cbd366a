//! What running an op involves: whether it rounds, and what it costs.

use super::Site;
use crate::data::{DYNAMIC, Type};

/// What an unknown size is taken to be.
const TYPICAL_SIZE: f64 = 64.0;

#[derive(Clone, Copy)]
pub struct Work {
    /// Whether a float that the op itself computes may be rounded. What its regions and callees do is apart.
    pub rounds: bool,
    pub cost: Cost,
}

/// The kind of work that a backend does for an op. The e-graph driver has a rate for each.
#[derive(Clone, Copy)]
pub enum Cost {
    /// None: the result is another name for its operand's memory.
    View,
    /// Arithmetic on indices, which each user does for itself.
    Indexing,
    /// The same, and reads that are out of order.
    StridedIndexing,
    /// A loop that moves elements.
    Copy,
    /// An instruction or so for each element.
    Arithmetic,
    /// A division or a root for each element.
    Quotient,
    /// A library function for each element.
    Function,
    /// A matrix kernel, with this many terms in each element of the result.
    Product(fn(&Site<'_>) -> f64),
    /// A step for each element of the first operand.
    Reduction,
    /// This many steps, one after another, for each element of the result.
    Window(fn(&Site<'_>) -> f64),
    /// A kernel of its own, which reads its operands from memory.
    Serial,
    /// One of the others, by the op's fields.
    Varying(fn(&Site<'_>) -> Cost),
}

pub fn estimated_size(ty: Type, axis: usize) -> f64 {
    let known = ty.shape().and_then(|shape| shape.get(axis)).filter(|&&size| size != DYNAMIC);
    known.map_or(TYPICAL_SIZE, |&size| size as f64)
}

pub fn estimated_elements(ty: Type) -> f64 {
    (0..ty.rank().unwrap_or(0)).map(|axis| estimated_size(ty, axis)).product::<f64>().min(1e30)
}
