//! Tensor storage and the kernels that compute on it.

mod copy;
mod rearrange;
mod storage;
mod view;

use copy::CopyPlan;
pub use rearrange::Padding;
pub use storage::{Data, Scalar, Tensor};
pub use view::{View, for_each_index, next_index};
