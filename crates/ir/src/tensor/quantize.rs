//! Between real numbers and the integers that store them. Each step rounds in the expressed type, as StableHLO defines.

use super::{Binary, Direction, Order, Scalar, Tensor, Unary};
use crate::data::{Elem, Quantized};

impl Tensor {
    /// The scale and zero point of each element, unless the type has too few for this shape.
    fn parameters(&self, ty: &Quantized) -> Option<[Tensor; 2]> {
        let size = ty.axis.map_or(Some(1), |axis| self.shape().get(axis as usize).copied())?;
        let spread = |elem, numbers: Vec<Scalar>| {
            let list = Tensor::from_scalars(elem, &[size], numbers);
            ty.axis.map_or_else(|| list.splat(self.shape()), |axis| list.broadcast(self.shape(), &[axis]))
        };
        let scales = ty.scales.get(..size as usize)?.iter().map(|&bits| Scalar::Float(f64::from_bits(bits)));
        let zero_points = ty.zero_points.get(..size as usize)?.iter().copied().map(Scalar::Int);
        Some([spread(ty.expressed, scales.collect()), spread(Elem::I64, zero_points.collect())])
    }

    /// A NaN is stored as 0, as by StableHLO's interpreter.
    pub fn quantize(&self, ty: &Quantized) -> Option<Tensor> {
        let ([scale, zero_point], real) = (self.parameters(ty)?, self.convert(ty.expressed));
        let shifted = real.binary(Binary::Divide, &scale)?.binary(Binary::Add, &zero_point.convert(ty.expressed))?;
        let bound = |number| Tensor::scalar(Elem::I64, Scalar::Int(number)).splat(self.shape());
        let whole = shifted.convert(Elem::F64).unary(Unary::RoundTiesEven)?.convert(Elem::I64);
        let whole = real.compare(Direction::UNORDERED, Order::Partial, &real)?.select(&bound(0), &whole)?;
        let stored = whole.binary(Binary::Minimum, &bound(ty.storage_max))?;
        Some(stored.binary(Binary::Maximum, &bound(ty.storage_min))?.convert(ty.storage))
    }

    pub fn dequantize(&self, ty: &Quantized) -> Option<Tensor> {
        let [scale, zero_point] = self.parameters(ty)?;
        self.convert(Elem::I64)
            .binary(Binary::Subtract, &zero_point)?
            .convert(ty.expressed)
            .binary(Binary::Multiply, &scale)
    }
}
