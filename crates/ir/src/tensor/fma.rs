//! The fused multiply-add.

use itertools::izip;

use super::round::{Real, narrow, round_f64, widen};
use super::{Data, Function, Tensor};
use crate::data::Elem;

impl Tensor {
    /// `self * factor + addend`, rounded once. Nothing unless all are floats of one type.
    pub fn fma(&self, factor: &Tensor, addend: &Tensor) -> Option<Tensor> {
        if [factor, addend].iter().any(|other| (other.elem(), other.shape()) != (self.elem(), self.shape())) {
            return None;
        }
        let settled = |result: f64, a: f64, b: f64, c: f64| result.settled(a, if b.is_nan() { b } else { c });
        let data = match (self.data(), factor.data(), addend.data(), self.elem()) {
            (Data::F32(a), Data::F32(b), Data::F32(c), Elem::Float(kind)) => {
                let triples = izip!(a, b, c).map(|(&a, &b, &c)| (widen(a), widen(b), widen(c)));
                // The product of two such numbers is exact in `f64`.
                let sums = triples.map(|(a, b, c)| settled(add_to_odd(a * b, c), a, b, c));
                Data::F32(sums.map(|sum| narrow(round_f64(kind, sum))).collect())
            }
            (Data::F64(a), Data::F64(b), Data::F64(c), _) => {
                Data::F64(izip!(a, b, c).map(|(&a, &b, &c)| settled(libm::fma(a, b, c), a, b, c)).collect())
            }
            _ => return Function::Fma.on_terms(&[self, factor, addend]),
        };
        Some(Tensor::new(self.elem(), self.shape(), data))
    }
}

/// Of the two neighbours of a sum that is not exact, the odd one. A second rounding then does no harm.
fn add_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let added = sum - a;
    let lost = (a - (sum - added)) + (b - added);
    match sum.to_bits() % 2 {
        0 if lost > 0.0 => sum.next_up(),
        0 if lost < 0.0 => sum.next_down(),
        _ => sum,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use crate::tensor::samples::{assert_same, floats};

    fn assert_fma(elem: &str, [a, b, c]: [f64; 3], wanted: f64) {
        assert_same(floats(elem, &[a]).fma(&floats(elem, &[b]), &floats(elem, &[c])), floats(elem, &[wanted]));
    }

    #[test]
    fn rounds_once() {
        let two = |power| 2f64.powi(power);
        assert_fma("f64", [1.0 + two(-30), 1.0 - two(-30), -1.0], -two(-60));
        assert_fma("f16", [60000.0, 2.0, -60000.0], 60000.0);
        // The product is a tie, which an addend too small for `f64` to notice breaks.
        assert_fma("bf16", [17.0, 17.0, two(-100)], 290.0);
        assert_fma("bf16", [17.0, 17.0, 0.0], 288.0);
        assert_fma("f32", [4097.0, 4097.0, two(-100)], 16785410.0);
        assert_fma("f32", [-0.0, 1.0, -0.0], -0.0);
        assert_fma("f32", [f64::INFINITY, 1.0, 1.0], f64::INFINITY);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_libm(a in -1e3f32..1e3, b in -1e3f32..1e3, c in -1e6f32..1e6) {
            assert_fma("f32", [a, b, c].map(f64::from), libm::fmaf(a, b, c).into());
        }
    }
}
