//! Tensor storage and the kernels that compute on it.

mod binary;
mod compare;
mod complex;
mod contract;
mod convert;
mod copy;
mod exact;
mod fma;
mod fourier;
mod generators;
mod portable;
mod quantize;
mod rearrange;
mod round;
#[doc(hidden)]
pub mod samples;
mod show;
mod special;
mod storage;
mod terms;
mod unary;
mod view;

use self::copy::CopyPlan;
pub use binary::Binary;
pub use compare::{Direction, Order};
pub use exact::adds_exactly;
pub use fourier::Fourier;
pub use generators::{philox, three_fry};
pub use rearrange::Padding;
pub use round::{Real, round_f32};
pub use storage::{Data, Scalar, Tensor};
pub use terms::{Algebra, Function, Term};
pub use unary::Unary;
pub use view::{View, for_each_index, next_index};
