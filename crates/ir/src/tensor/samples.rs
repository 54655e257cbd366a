//! Vectors for the tests of kernels, with element types spelled as in MLIR.

use super::{Scalar, Tensor};
use crate::data::Elem;

pub fn elem(name: &str) -> Elem {
    Elem::from_keyword(name).unwrap()
}

pub fn ints(name: &str, values: &[i64]) -> Tensor {
    Tensor::from_scalars(elem(name), &[values.len() as i64], values.iter().copied().map(Scalar::Int))
}

pub fn floats(name: &str, values: &[f64]) -> Tensor {
    Tensor::from_scalars(elem(name), &[values.len() as i64], values.iter().copied().map(Scalar::Float))
}

/// Compares types and bits, so the sign of a zero or a NaN counts.
#[track_caller]
pub fn assert_same(actual: impl Into<Option<Tensor>>, expected: Tensor) {
    let actual = actual.into().unwrap();
    assert!(actual.to_dense() == expected.to_dense(), "{actual:?} is not {expected:?}");
}
