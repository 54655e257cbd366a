//! Rounding in the carriers of floats.
//!
//! Hardware differs in what it does to the sign and payload of a NaN, which `bitcast_convert` and a
//! total order can see. So nothing here leaves a NaN to it.

use crate::data::FloatKind;

#[inline]
pub fn widen(value: f32) -> f64 {
    if value.is_nan() { FloatKind::F32.decode(value.to_bits().into()) } else { value.into() }
}

#[inline]
pub fn narrow(value: f64) -> f32 {
    if value.is_nan() { f32::from_bits(FloatKind::F32.encode(value) as u32) } else { value as f32 }
}

/// The nearest value of `kind`, ties to even.
#[inline]
pub fn round_f64(kind: FloatKind, value: f64) -> f64 {
    match kind {
        FloatKind::F32 => widen(narrow(value)),
        FloatKind::BF16 | FloatKind::F16 if !value.is_nan() => round_f32(kind, narrow_to_odd(value)).into(),
        _ => kind.round(value),
    }
}

/// Truncates, and sets the last bit if anything was lost. A second rounding then does no harm.
#[inline]
fn narrow_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(truncated | u32::from(f64::from(nearest) != value))
}

/// The nearest value of a kind no wider than `f32`, ties to even.
///
/// An `f32` has over twice the digits of any narrower kind. So a sum, product, quotient or square
/// root that is computed in `f32` and then rounded here is correctly rounded.
#[inline]
pub fn round_f32(kind: FloatKind, value: f32) -> f32 {
    const LEAST_NORMAL_F16: f32 = 1.0 / 16384.0;
    match kind {
        FloatKind::F32 => value,
        FloatKind::BF16 if !value.is_nan() => drop_bits(value, 16),
        // Around 0.5, the values of `f32` lie as far apart as the subnormals of `f16`.
        FloatKind::F16 if value.abs() < LEAST_NORMAL_F16 => (value.abs() + 0.5 - 0.5).copysign(value),
        FloatKind::F16 if value.abs() <= 65504.0 => drop_bits(value, 13),
        _ => narrow(kind.round(widen(value))),
    }
}

/// [`round_f32`] on each value.
pub fn round_all(kind: FloatKind, mut values: Vec<f32>) -> Vec<f32> {
    match kind {
        FloatKind::F32 => {}
        FloatKind::BF16 if !values.iter().fold(false, |found, x| found | x.is_nan()) => {
            values.iter_mut().for_each(|x| *x = drop_bits(*x, 16));
        }
        _ => values.iter_mut().for_each(|x| *x = round_f32(kind, *x)),
    }
    values
}

/// Rounds away the low bits of a number's fraction. A carry runs into the exponent, as it should.
#[inline]
fn drop_bits(value: f32, count: u32) -> f32 {
    let bits = value.to_bits();
    f32::from_bits((bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count << count)
}

/// The carriers `f32` and `f64`, for the kernels that have a loop for each.
pub trait Real: Copy + PartialOrd {
    const NAN: Self;

    fn is_nan(self) -> bool;

    fn is_sign_negative(self) -> bool;

    /// This result of an operation on `a` and `b`. A NaN is the first NaN operand, or else positive.
    #[inline]
    fn settled(self, a: Self, b: Self) -> Self {
        let nan = if b.is_nan() { b } else { Self::NAN };
        let nan = if a.is_nan() { a } else { nan };
        if self.is_nan() { nan } else { self }
    }

    /// IEEE 754's `maximum`: a NaN wins, and +0 is above -0.
    #[inline]
    fn greater(self, other: Self) -> Self {
        if self.is_nan() | (self > other) | (self == other) & other.is_sign_negative() { self } else { other }
    }

    /// IEEE 754's `minimum`.
    #[inline]
    fn lesser(self, other: Self) -> Self {
        if self.is_nan() | (self < other) | (self == other) & self.is_sign_negative() { self } else { other }
    }
}

impl Real for f32 {
    const NAN: f32 = f32::from_bits(0x7FC0_0000);

    #[inline]
    fn is_nan(self) -> bool {
        f32::is_nan(self)
    }

    #[inline]
    fn is_sign_negative(self) -> bool {
        f32::is_sign_negative(self)
    }
}

impl Real for f64 {
    const NAN: f64 = f64::from_bits(0x7FF8_0000_0000_0000);

    #[inline]
    fn is_nan(self) -> bool {
        f64::is_nan(self)
    }

    #[inline]
    fn is_sign_negative(self) -> bool {
        f64::is_sign_negative(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_paths_agree_with_the_general_rounding() {
        for (kind, dropped) in [(FloatKind::BF16, 16), (FloatKind::F16, 13)] {
            let around_ties =
                |high: u32| [0, 1, (1 << (dropped - 1)) - 1, 1 << (dropped - 1)].map(|low| high << dropped | low);
            for bits in (0..1 << (32 - dropped)).step_by(3).flat_map(around_ties) {
                let value = f32::from_bits(bits);
                let wanted = narrow(kind.round(widen(value)));
                assert_eq!(round_f32(kind, value).to_bits(), wanted.to_bits(), "{kind:?} {bits:#x}");
                for near in [widen(value).next_down(), widen(value).next_up()] {
                    assert_eq!(round_f64(kind, near).to_bits(), kind.round(near).to_bits(), "{kind:?} {near:e}");
                }
            }
        }
    }

    #[test]
    fn a_signalling_nan_survives_both_carriers() {
        assert_eq!(narrow(widen(f32::from_bits(0xFF80_0001))).to_bits(), 0xFF80_0001);
    }
}
