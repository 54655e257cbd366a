//! Linear algebra: products, convolutions, normalization, solvers and Fourier transforms.

mod algorithm;
mod batch_norm;
mod convolution;
mod dot;
mod einsum;
mod fft;
mod product;
mod ragged;
mod solve;
#[cfg(test)]
mod tests;

use super::OpDef;

pub(super) fn ops() -> Vec<OpDef> {
    [batch_norm::ops, convolution::ops, dot::ops, einsum::ops, fft::ops, ragged::ops, solve::ops]
        .into_iter()
        .flat_map(|family| family())
        .collect()
}
