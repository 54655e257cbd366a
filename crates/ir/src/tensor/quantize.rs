//! Between real numbers and the integers that store them. Each step rounds in the expressed type, as StableHLO defines.

use super::{Scalar, Tensor};
use crate::data::Quantized;

impl Tensor {
    /// The scale and zero point of each element, unless the type has too few for this shape.
    fn parameters<'q>(&self, ty: &'q Quantized) -> Option<impl Iterator<Item = (f64, i64)> + 'q> {
        let (size, stride) = match ty.axis {
            Some(axis) => (*self.shape().get(axis as usize)?, self.shape()[axis as usize + 1..].iter().product()),
            None => (1, 1i64),
        };
        let kind = ty.expressed.float_kind().filter(|_| ty.scales.len() as i64 >= size)?;
        let at = move |position: i64| (position / stride % size) as usize;
        Some(
            (0..self.len() as i64)
                .map(at)
                .map(move |at| (kind.round(f64::from_bits(ty.scales[at])), ty.zero_points[at])),
        )
    }

    /// A NaN is stored as 0, as by StableHLO's interpreter.
    pub fn quantize(&self, ty: &Quantized) -> Option<Tensor> {
        let kind = ty.expressed.float_kind()?;
        let store = |(scalar, (scale, zero_point)): (Scalar, (f64, i64))| match scalar {
            Scalar::Float(value) if !value.is_nan() => {
                let shifted = kind.round(kind.round(value / scale) + kind.round(zero_point as f64));
                Scalar::Int((shifted.round_ties_even() as i64).min(ty.storage_max).max(ty.storage_min))
            }
            _ => Scalar::Int(ty.storage_min.max(0).min(ty.storage_max)),
        };
        Some(Tensor::from_scalars(ty.storage, self.shape(), self.scalars().zip(self.parameters(ty)?).map(store)))
    }

    pub fn dequantize(&self, ty: &Quantized) -> Option<Tensor> {
        let kind = ty.expressed.float_kind()?;
        let express = |(&stored, (scale, zero_point)): (&i64, (f64, i64))| {
            Scalar::Float(kind.round(stored.wrapping_sub(zero_point) as f64) * scale)
        };
        Some(Tensor::from_scalars(
            ty.expressed,
            self.shape(),
            self.ints()?.iter().zip(self.parameters(ty)?).map(express),
        ))
    }
}
