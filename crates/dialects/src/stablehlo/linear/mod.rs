//! Linear algebra: products, convolutions, normalization, solvers and Fourier transforms.

mod algorithm;
mod batch_norm;
mod convolution;
pub(crate) mod dot;
mod einsum;
mod fft;
pub(crate) mod product;
mod solve;

use ir::ops::OpDef;

pub(super) fn ops() -> Vec<OpDef> {
    [batch_norm::ops, convolution::ops, dot::ops, einsum::ops, fft::ops, solve::ops]
        .into_iter()
        .flat_map(|family| family())
        .collect()
}
