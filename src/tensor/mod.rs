//! Tensor storage and the kernels that compute on it.

mod storage;

pub use storage::{Data, Scalar, Tensor};
