//! Tells when arithmetic on floats is exact, so that neither its order nor the width of its registers can show.

use super::{Scalar, Tensor};
use crate::data::{Elem, FloatKind};

/// Whether terms add up exactly in any order, if all are multiples of `quantum` and their magnitudes add up to `total`.
pub fn adds_exactly(kind: FloatKind, total: f64, quantum: f64) -> bool {
    total <= kind.max() && quantum >= kind.least_normal() && total < 2.0 * quantum / kind.epsilon()
}

/// The greatest power of two that divides `value`.
fn quantum(value: f64) -> f64 {
    let (fraction, exponent) = libm::frexp(value);
    match (libm::scalbn(fraction, 53) as i64).unsigned_abs() {
        _ if !value.is_finite() => 0.0,
        0 => f64::INFINITY,
        digits => libm::scalbn(1.0, exponent - 53 + digits.trailing_zeros() as i32),
    }
}

impl Scalar {
    /// The sum of the magnitudes of its parts.
    pub fn magnitude(self) -> f64 {
        self.parts().l1_norm()
    }
}

impl Tensor {
    /// The greatest power of two that divides every element. It is zero if one is not finite.
    pub fn quantum(&self) -> f64 {
        self.scalars().map(Scalar::parts).flat_map(|z| [z.re, z.im]).map(quantum).fold(f64::INFINITY, f64::min)
    }

    /// What `measure` makes of the magnitude of each element, in `f64`.
    pub fn magnitudes(&self, measure: fn(f64) -> f64) -> Tensor {
        Tensor::from_scalars(Elem::F64, self.shape(), self.scalars().map(|x| Scalar::Float(measure(x.magnitude()))))
    }

    /// Whether `elem` holds every element as it is.
    pub fn fits(&self, elem: Elem) -> bool {
        self.convert(elem).convert(self.elem()).has_same_bits(self)
    }

    pub fn is_finite(&self) -> bool {
        self.scalars().all(|element| element.parts().is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::samples::floats;

    #[test]
    fn the_quantum_is_the_last_digit_of_any_element() {
        assert_eq!(floats("f32", &[24.0, 0.0, -0.75]).quantum(), 0.25);
        assert_eq!(floats("f32", &[1.0, f64::NAN]).quantum(), 0.0);
    }

    #[test]
    fn ones_add_exactly_as_far_as_the_type_counts() {
        assert!(adds_exactly(FloatKind::BF16, 255.0, 1.0) && !adds_exactly(FloatKind::BF16, 257.0, 1.0));
        assert!(!adds_exactly(FloatKind::F16, 65536.0, 32768.0));
    }
}
