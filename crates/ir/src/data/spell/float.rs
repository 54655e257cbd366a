//! Floats, with the very digits that MLIR gives them.
//!
//! MLIR prints six digits if they read back as the same value, and otherwise enough for any value
//! of the type. It cuts the exact expansion short before it rounds, so 0.9f32 becomes 8.99999e-1,
//! fails the test, and prints as 0.899999976.

use std::fmt::Write;

use smallvec::SmallVec;

use super::Spell;
use crate::data::FloatKind;

/// `digits` × 10^`exponent`, where `digits` does not end in zero.
struct Decimal {
    digits: u64,
    exponent: i32,
}

/// A natural number in base 2^32, least digit first.
struct Natural(SmallVec<[u32; 8]>);

impl Natural {
    fn multiply(&mut self, factor: u32) {
        let mut carry = 0;
        for digit in &mut self.0 {
            carry += u64::from(*digit) * u64::from(factor);
            (*digit, carry) = (carry as u32, carry >> 32);
        }
        self.0.extend((carry > 0).then_some(carry as u32));
    }

    fn divide(&mut self, divisor: u32) {
        let mut remainder = 0;
        for digit in self.0.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*digit);
            (*digit, remainder) = ((dividend / u64::from(divisor)) as u32, dividend % u64::from(divisor));
        }
    }

    /// Multiplies or divides by `base`^`power`, in steps that fit a digit.
    fn scale(&mut self, base: u32, power: u32, step: fn(&mut Natural, u32)) {
        (0..power / 9).for_each(|_| step(self, base.pow(9)));
        step(self, base.pow(power % 9));
    }

    fn bits(&self) -> u32 {
        self.0.iter().rposition(|&digit| digit != 0).map_or(0, |top| 32 * top as u32 + self.0[top].ilog2() + 1)
    }
}

impl Decimal {
    /// A positive, finite `value` to at most `precision` digits.
    fn new(value: f64, precision: u32) -> Decimal {
        let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
        let significand = if biased == 0 { fraction } else { fraction | 1 << 52 };
        let twos = biased.max(1) - 1075 + significand.trailing_zeros() as i32;
        let odd = significand >> significand.trailing_zeros();
        let mut exact = Natural(SmallVec::from_slice(&[odd as u32, (odd >> 32) as u32]));
        exact.scale(if twos < 0 { 5 } else { 2 }, twos.unsigned_abs(), Natural::multiply);

        // 59/196 is just under the number of decimal digits in a bit.
        let cut = exact.bits().saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        exact.scale(10, cut, Natural::divide);
        let (mut digits, mut exponent) =
            (u64::from(exact.0[1]) << 32 | u64::from(exact.0[0]), twos.min(0) + cut as i32);
        if let excess @ 1.. = (digits.ilog10() + 1).saturating_sub(precision) {
            (digits, exponent) = ((digits / 10u64.pow(excess - 1) + 5) / 10, exponent + excess as i32);
        }
        while digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        Decimal { digits, exponent }
    }

    fn length(&self) -> i32 {
        self.digits.ilog10() as i32 + 1
    }

    /// The exponent of the first digit.
    fn magnitude(&self) -> i32 {
        self.exponent + self.length() - 1
    }
}

/// Appends `1.250000e+00`.
fn six_digits(magnitude: f64, out: &mut String) -> std::fmt::Result {
    if magnitude == 0.0 {
        return out.write_str("0.000000e+00");
    }
    let decimal = Decimal::new(magnitude, 6);
    let padded = decimal.digits * 10u64.pow(7 - decimal.length() as u32);
    write!(out, "{}.{:06}e{:+03}", padded / 1_000_000, padded % 1_000_000, decimal.magnitude())
}

/// Appends `0.899999976` or `9.99999997E-7`. A whole number would read as an integer, and is an error.
fn all_digits(magnitude: f64, kind: FloatKind, out: &mut String) -> std::fmt::Result {
    let precision = 2 + (kind.mantissa_bits() + 1) * 59 / 196;
    let decimal = Decimal::new(magnitude, precision);
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(decimal.digits);
    match (decimal.exponent, decimal.magnitude()) {
        (0..=3, leading) if leading < precision as i32 => Err(std::fmt::Error),
        (..0, leading @ 0..) => write!(out, "{}.{}", &digits[..=leading as usize], &digits[leading as usize + 1..]),
        (..0, leading @ -3..) => write!(out, "0.{}{digits}", &"00"[..(-leading - 1) as usize]),
        (_, leading) => write!(out, "{}.{:0<1}E{leading:+}", &digits[..1], &digits[1..]),
    }
}

impl<T: Spell> SpellFloat for T {}

pub trait SpellFloat: Spell {
    /// Writes a float without its type. Returns whether it is in decimal, and not its bits in hexadecimal.
    fn float(&mut self, bits: u64, kind: FloatKind) -> bool {
        let (value, start, out) = (kind.decode(bits), self.buffer().len(), self.buffer());
        if value.is_finite() {
            out.extend(value.is_sign_negative().then_some('-'));
            let digits = out.len();
            let reads_back = |text: &str| text.parse().is_ok_and(|read| kind.encode(read) == bits);
            if six_digits(value.abs(), out).is_ok() && reads_back(&out[start..]) {
                return true;
            }
            out.truncate(digits);
            if value != 0.0 && all_digits(value.abs(), kind, out).is_ok() && reads_back(&out[start..]) {
                return true;
            }
            out.truncate(start);
        }
        self.text(&format!("0x{bits:X}"));
        false
    }
}
