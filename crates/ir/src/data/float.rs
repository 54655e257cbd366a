//! Floating-point formats. Every value of every format is exactly an `f64`.

/// A floating-point format, named as in MLIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(clippy::upper_case_acronyms, reason = "spelled as in MLIR")]
pub enum FloatKind {
    F4E2M1FN,
    F6E2M3FN,
    F6E3M2FN,
    F8E3M4,
    F8E4M3,
    F8E4M3FN,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E5M2,
    F8E5M2FNUZ,
    F8E5M3FNU,
    F8E8M0FNU,
    BF16,
    F16,
    TF32,
    F32,
    F64,
}

/// How a format spends bit patterns on values that are not finite.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    Ieee,
    /// No infinity; all ones is NaN.
    NanAtTop,
    /// No infinity; the pattern of -0 is NaN.
    NanAtNegativeZero,
    None,
}

struct Format {
    name: &'static str,
    exponent: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
}

use FloatKind::*;

impl FloatKind {
    pub const ALL: [FloatKind; 17] = [
        F4E2M1FN,
        F6E2M3FN,
        F6E3M2FN,
        F8E3M4,
        F8E4M3,
        F8E4M3FN,
        F8E4M3FNUZ,
        F8E4M3B11FNUZ,
        F8E5M2,
        F8E5M2FNUZ,
        F8E5M3FNU,
        F8E8M0FNU,
        BF16,
        F16,
        TF32,
        F32,
        F64,
    ];

    const fn format(self) -> Format {
        let (name, exponent, mantissa, bias, specials) = match self {
            F4E2M1FN => ("f4E2M1FN", 2, 1, 1, Specials::None),
            F6E2M3FN => ("f6E2M3FN", 2, 3, 1, Specials::None),
            F6E3M2FN => ("f6E3M2FN", 3, 2, 3, Specials::None),
            F8E3M4 => ("f8E3M4", 3, 4, 3, Specials::Ieee),
            F8E4M3 => ("f8E4M3", 4, 3, 7, Specials::Ieee),
            F8E4M3FN => ("f8E4M3FN", 4, 3, 7, Specials::NanAtTop),
            F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, Specials::NanAtNegativeZero),
            F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 4, 3, 11, Specials::NanAtNegativeZero),
            F8E5M2 => ("f8E5M2", 5, 2, 15, Specials::Ieee),
            F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, Specials::NanAtNegativeZero),
            F8E5M3FNU => ("f8E5M3FNU", 5, 3, 15, Specials::NanAtTop),
            F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, Specials::NanAtTop),
            BF16 => ("bf16", 8, 7, 127, Specials::Ieee),
            F16 => ("f16", 5, 10, 15, Specials::Ieee),
            TF32 => ("tf32", 8, 10, 127, Specials::Ieee),
            F32 => ("f32", 8, 23, 127, Specials::Ieee),
            F64 => ("f64", 11, 52, 1023, Specials::Ieee),
        };
        Format { name, exponent, mantissa, bias, specials }
    }

    pub fn name(self) -> &'static str {
        self.format().name
    }

    pub fn exponent_bits(self) -> u32 {
        self.format().exponent
    }

    /// Stored fraction bits, without the implicit one.
    pub fn mantissa_bits(self) -> u32 {
        self.format().mantissa
    }

    pub fn bits(self) -> u32 {
        self.exponent_bits() + self.mantissa_bits() + u32::from(self.has_sign())
    }

    pub fn has_sign(self) -> bool {
        !matches!(self, F8E5M3FNU | F8E8M0FNU)
    }

    pub fn has_infinity(self) -> bool {
        self.format().specials == Specials::Ieee
    }

    pub fn has_nan(self) -> bool {
        self.format().specials != Specials::None
    }

    /// The largest finite value.
    pub fn max(self) -> f64 {
        self.decode(self.max_bits())
    }

    /// The least positive value that has all its digits.
    pub fn least_normal(self) -> f64 {
        self.decode(if self == F8E8M0FNU { 0 } else { 1 << self.mantissa_bits() })
    }

    /// The distance from 1 to the next value.
    pub fn epsilon(self) -> f64 {
        power_of_two(-(self.mantissa_bits() as i32))
    }

    fn max_bits(self) -> u64 {
        let Format { exponent, mantissa, specials, .. } = self.format();
        let all_ones = (1 << (exponent + mantissa)) - 1;
        match specials {
            Specials::Ieee => all_ones - (1 << mantissa),
            Specials::NanAtTop => all_ones - 1,
            Specials::NanAtNegativeZero | Specials::None => all_ones,
        }
    }

    /// The nearest value of this format, ties to even.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            F64 => value,
            F32 => f64::from(value as f32),
            _ => self.decode(self.encode(value)),
        }
    }

    /// The value of a bit pattern. A NaN keeps its sign and payload.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            F64 => return f64::from_bits(bits),
            F8E8M0FNU => return if bits == 0xFF { f64::NAN } else { power_of_two(bits as i32 - 127) },
            _ => {}
        }
        let Format { exponent, mantissa, bias, specials, .. } = self.format();
        let sign = 1 << (exponent + mantissa);
        let (magnitude, fraction) = (bits & (sign - 1), bits & ((1 << mantissa) - 1));
        let biased = (magnitude >> mantissa) as i32;
        let unsigned = if specials == Specials::NanAtNegativeZero && bits == sign {
            f64::NAN
        } else if magnitude > self.max_bits() {
            f64::from_bits(f64::INFINITY.to_bits() | fraction << (52 - mantissa))
        } else {
            let significand = if biased == 0 { fraction } else { fraction | 1 << mantissa };
            significand as f64 * power_of_two(biased.max(1) - bias - mantissa as i32)
        };
        unsigned.copysign(if bits & sign == 0 { 1.0 } else { -1.0 })
    }

    /// The bit pattern nearest to `value`, ties to even. Past the largest finite value it is
    /// infinity; failing that NaN; and failing that the largest value.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            F64 => return value.to_bits(),
            F8E8M0FNU => return encode_power_of_two(value),
            F8E5M3FNU if value.is_sign_negative() => return if value == 0.0 { 0 } else { 0xFF },
            _ => {}
        }
        let Format { exponent, mantissa, bias, specials, .. } = self.format();
        let sign_bit = 1 << (exponent + mantissa);
        let sign = if value.is_sign_negative() { sign_bit } else { 0 };
        let (max, fraction_mask) = (self.max_bits(), (1 << mantissa) - 1);
        let overflow = match specials {
            Specials::Ieee | Specials::NanAtTop => sign | (max + 1),
            Specials::NanAtNegativeZero => sign_bit,
            Specials::None => sign | max,
        };
        if value.is_nan() {
            let payload = value.to_bits() >> (52 - mantissa) & fraction_mask;
            return match specials {
                Specials::Ieee if payload == 0 => overflow | 1 << (mantissa - 1),
                Specials::Ieee => overflow | payload,
                Specials::None => 0,
                _ => overflow,
            };
        }
        let scale = ((value.abs().to_bits() >> 52) as i32 - 1023).max(1 - bias);
        if scale + bias >= 1 << exponent {
            return overflow;
        }
        let significand = (value.abs() * power_of_two(mantissa as i32 - scale)).round_ties_even() as u64;
        // The implicit one lands in the exponent, as does a carry out of the fraction.
        match (((scale + bias - 1) as u64) << mantissa) + significand {
            magnitude if magnitude > max => overflow,
            0 if specials == Specials::NanAtNegativeZero => 0,
            magnitude => sign | magnitude,
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `f8E8M0FNU` has no sign and no zero. As in LLVM, zero becomes the least value and ties round up.
fn encode_power_of_two(value: f64) -> u64 {
    if value.is_nan() || value < 0.0 {
        return 0xFF;
    }
    let exponent = ((value.abs().to_bits() + (1 << 51)) >> 52) as i64 - 1023;
    (exponent + 127).clamp(0, 0xFF) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_bit_pattern_survives_decoding() {
        for kind in FloatKind::ALL.into_iter().filter(|kind| kind.bits() <= 16) {
            for bits in 0..1 << kind.bits() {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn rounds_once_just_above_a_tie() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(F16.round(tie), 1.0);
        assert_eq!(F16.round(tie.next_up()), 1.0 + 2f64.powi(-10));
    }

    #[test]
    fn overflows_as_each_format_can() {
        assert_eq!(F16.round(65520.0), f64::INFINITY);
        assert_eq!(F8E4M3FN.round(464.0), 448.0);
        assert!(F8E4M3FN.round(465.0).is_nan());
        assert_eq!(F4E2M1FN.round(-100.0), -6.0);
        assert_eq!(
            [0.0, -0.0, 1.0, 114688.0, 1e9, -1.0].map(|value| F8E5M3FNU.encode(value)),
            [0, 0, 120, 254, 255, 255]
        );
    }
}
