//! Elementwise functions of two operands.

use std::ops::{Add, Div, Mul, Sub};

use Binary::*;
use num_complex::Complex64;

use super::round::{Real, narrow, round_all, round_f64, widen};
use super::{Data, Direction, Function, Scalar, Tensor, complex, special};
use crate::data::{Elem, FloatKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Integers round toward zero.
    Divide,
    DivideUp,
    DivideDown,
    Remainder,
    Maximum,
    Minimum,
    Power,
    Atan2,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightArithmetic,
    ShiftRightLogical,
    /// The high half of the product of two integers.
    MultiplyHigh,
    NextAfter,
    Zeta,
    Polygamma,
}

pub(super) fn zip<T: Copy, R>(lhs: &[T], rhs: &[T], function: impl Fn(T, T) -> R) -> Vec<R> {
    lhs.iter().zip(rhs).map(|(&a, &b)| function(a, b)).collect()
}

impl Tensor {
    /// Nothing if the operands differ in type, or `op` has no meaning on their elements.
    pub fn binary(&self, op: Binary, rhs: &Tensor) -> Option<Tensor> {
        if self.elem() != rhs.elem() || self.shape() != rhs.shape() {
            return None;
        }
        let data = match (self.data(), rhs.data(), self.elem()) {
            (Data::Int(a), Data::Int(b), elem) => Data::Int(op.on_ints(elem, a, b)?),
            (Data::F32(a), Data::F32(b), Elem::Float(kind)) => Data::F32(match op.in_hardware(a, b) {
                Some(values) => round_all(kind, values),
                None => {
                    let function = op.on_floats(kind)?;
                    zip(a, b, |a, b| narrow(function(widen(a), widen(b))))
                }
            }),
            (Data::F64(a), Data::F64(b), _) => {
                Data::F64(op.in_hardware(a, b).or_else(|| Some(zip(a, b, op.on_floats(FloatKind::F64)?)))?)
            }
            (Data::Complex(a), Data::Complex(b), Elem::Complex(kind)) => Data::Complex(op.on_complex(kind, a, b)?),
            _ => return Function::Binary(op).on_terms(&[self, rhs]),
        };
        Some(Tensor::new(self.elem(), self.shape(), data))
    }

    /// `1 / self`, on floats and complex numbers.
    pub(super) fn reciprocal(&self) -> Option<Tensor> {
        self.ones().binary(Divide, self)
    }
}

impl Binary {
    /// Whether the specification leaves an element of the result open. Those get XLA's values:
    /// `x / 0` has all bits set, `x % 0` is `x`, and the quotient that overflows wraps. On terms, see
    /// [`Tensor::spoils_run`].
    pub fn is_unspecified(self, lhs: &Tensor, rhs: &Tensor) -> bool {
        let (elem, divides) = (lhs.elem(), matches!(self, Divide | DivideUp | DivideDown | Remainder));
        if !divides || elem.float_kind().is_some() || lhs.shape() != rhs.shape() {
            return false;
        }
        let is = |tensor: &Tensor, number: i64| tensor.compare_with(Direction::EQ, Scalar::Int(number));
        let overflows = || is(lhs, *elem.int_range().start() as i64).logical(And, &is(rhs, -1)).spoils_run();
        is(rhs, 0).spoils_run() || !elem.is_unsigned() && overflows()
    }

    fn on_ints(self, elem: Elem, a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
        let (unsigned, width) = (elem.is_unsigned(), u64::from(elem.bits()));
        let unused = 64 - width;
        let exact = |x: i64| if unsigned { i128::from(x as u64) } else { x.into() };
        let floored = |a: i128, b: i128| (a * b.signum()).checked_div_euclid(b.abs());
        let mut values = match self {
            Add if elem == Elem::Bool => return Or.on_ints(elem, a, b),
            Add => zip(a, b, i64::wrapping_add),
            Subtract => zip(a, b, i64::wrapping_sub),
            Multiply => zip(a, b, i64::wrapping_mul),
            Divide if unsigned => zip(a, b, |a, b| (a as u64).checked_div(b as u64).map_or(-1, |q| q as i64)),
            Divide => zip(a, b, |a, b| if b == 0 { -1 } else { a.wrapping_div(b) }),
            DivideUp => zip(a, b, |a, b| floored(-exact(a), exact(b)).map_or(-1, |q| -q as i64)),
            DivideDown => zip(a, b, |a, b| floored(exact(a), exact(b)).map_or(-1, |q| q as i64)),
            Remainder if unsigned => zip(a, b, |a, b| (a as u64).checked_rem(b as u64).map_or(a, |r| r as i64)),
            Remainder => zip(a, b, |a, b| if b == 0 { a } else { a.wrapping_rem(b) }),
            Maximum if unsigned => zip(a, b, |a, b| (a as u64).max(b as u64) as i64),
            Maximum => zip(a, b, i64::max),
            Minimum if unsigned => zip(a, b, |a, b| (a as u64).min(b as u64) as i64),
            Minimum => zip(a, b, i64::min),
            Power => zip(a, b, |a, b| if b < 0 && !unsigned && a.unsigned_abs() != 1 { 0 } else { power(a, b as u64) }),
            And => zip(a, b, |a, b| a & b),
            Or => zip(a, b, |a, b| a | b),
            Xor => zip(a, b, |a, b| a ^ b),
            ShiftLeft => zip(a, b, |a, b| if (b as u64) < width { a << b } else { 0 }),
            ShiftRightArithmetic => zip(a, b, |a, b| a << unused >> unused >> (b as u64).min(63)),
            ShiftRightLogical => {
                zip(a, b, |a, b| if (b as u64) < width { ((a as u64) << unused >> unused >> b) as i64 } else { 0 })
            }
            MultiplyHigh if unsigned => {
                zip(a, b, |a, b| ((u128::from(a as u64) * u128::from(b as u64)) >> width) as i64)
            }
            MultiplyHigh => zip(a, b, |a, b| ((i128::from(a) * i128::from(b)) >> width) as i64),
            Atan2 | NextAfter | Zeta | Polygamma => return None,
        };
        if unused > 0 {
            values.iter_mut().for_each(|x| *x = elem.wrap(*x));
        }
        Some(values)
    }

    /// The functions that processors compute exactly, several elements at a time.
    fn in_hardware<T>(self, a: &[T], b: &[T]) -> Option<Vec<T>>
    where
        T: Real + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
    {
        Some(match self {
            Add => zip(a, b, |a, b| (a + b).settled(a, b)),
            Subtract => zip(a, b, |a, b| (a - b).settled(a, b)),
            Multiply => zip(a, b, |a, b| (a * b).settled(a, b)),
            Divide => zip(a, b, |a, b| (a / b).settled(a, b)),
            Maximum => zip(a, b, T::greater),
            Minimum => zip(a, b, T::lesser),
            _ => return None,
        })
    }

    /// The other functions on floats, computed in `f64` and rounded once.
    fn on_floats(self, kind: FloatKind) -> Option<impl Fn(f64, f64) -> f64> {
        let function: fn(FloatKind, f64, f64) -> f64 = match self {
            Remainder => |_, a, b| libm::fmod(a, b),
            Power => |_, a, b| libm::pow(a, b),
            Atan2 => |_, a, b| libm::atan2(a, b),
            NextAfter => next_after,
            Zeta => |_, x, q| special::zeta(x, q),
            Polygamma => |_, n, x| special::polygamma(n, x),
            _ => return None,
        };
        Some(move |a, b| round_f64(kind, function(kind, a, b).settled(a, b)))
    }

    fn on_complex(self, kind: FloatKind, a: &[Complex64], b: &[Complex64]) -> Option<Vec<Complex64>> {
        let function: fn(Complex64, Complex64) -> Complex64 = match self {
            Maximum => return Some(zip(a, b, complex::maximum)),
            Minimum => return Some(zip(a, b, complex::minimum)),
            Multiply => return Some(zip(a, b, |a, b| complex::multiply(kind, a, b))),
            Add => |a, b| a + b,
            Subtract => |a, b| a - b,
            Divide => complex::divide,
            Power => complex::power,
            Atan2 => complex::atan2,
            _ => return None,
        };
        Some(zip(a, b, |a, b| complex::round(kind, function(a, b))))
    }
}

/// Wraps on overflow.
fn power(mut base: i64, mut exponent: u64) -> i64 {
    let mut result = 1i64;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = result.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}

fn next_after(kind: FloatKind, from: f64, toward: f64) -> f64 {
    if from.is_nan() || toward.is_nan() {
        f64::NAN
    } else if from == toward {
        toward
    } else if from == 0.0 {
        kind.decode(1).copysign(toward)
    } else {
        let outward = (toward > from) == (from > 0.0);
        let magnitude = kind.encode(from.abs());
        kind.decode(if outward { magnitude + 1 } else { magnitude.saturating_sub(1) }).copysign(from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::samples::{assert_same, floats, ints};

    #[track_caller]
    fn check_ints(op: Binary, elem: &str, lhs: &[i64], rhs: &[i64], expected: &[i64]) {
        assert_same(ints(elem, lhs).binary(op, &ints(elem, rhs)), ints(elem, expected));
    }

    #[track_caller]
    fn check_floats(op: Binary, elem: &str, lhs: &[f64], rhs: &[f64], expected: &[f64]) {
        assert_same(floats(elem, lhs).binary(op, &floats(elem, rhs)), floats(elem, expected));
    }

    #[test]
    fn integers_wrap_in_their_own_width() {
        check_ints(Add, "i4", &[7, -8], &[1, -1], &[-8, 7]);
        check_ints(Add, "i1", &[1, 1, 0], &[1, 0, 0], &[1, 1, 0]);
        check_ints(Maximum, "ui64", &[-1], &[1], &[-1]);
        check_ints(MultiplyHigh, "ui64", &[-1], &[-1], &[-2]);
        check_ints(Power, "i8", &[2, -1, 3, 0], &[7, -3, -1, 0], &[-128, -1, 0, 1]);
    }

    #[test]
    fn open_divisions_get_fixed_values_and_say_so() {
        check_ints(Divide, "i64", &[5, i64::MIN, -7], &[0, -1, 2], &[-1, i64::MIN, -3]);
        check_ints(Remainder, "i64", &[5, i64::MIN, -7], &[0, -1, 2], &[5, 0, -1]);
        check_ints(DivideUp, "i8", &[7, -7, 7], &[2, 2, -2], &[4, -3, -3]);
        check_ints(DivideDown, "i8", &[7, -7, 7], &[2, 2, -2], &[3, -4, -4]);
        let is_open = |elem, a, b| Divide.is_unspecified(&ints(elem, &[a]), &ints(elem, &[b]));
        assert!(is_open("i8", 1, 0) && is_open("i8", -128, -1));
        assert!(!is_open("i16", -128, -1) && !is_open("ui64", 0, -1));
    }

    #[test]
    fn a_shift_past_the_width_leaves_only_the_fill() {
        let amounts = [1, 8, -1];
        check_ints(ShiftLeft, "i8", &[-3; 3], &amounts, &[-6, 0, 0]);
        check_ints(ShiftRightLogical, "i8", &[-2; 3], &amounts, &[127, 0, 0]);
        check_ints(ShiftRightArithmetic, "ui8", &[128; 3], &amounts, &[192, 255, 255]);
    }

    #[test]
    fn floats_round_in_their_own_type() {
        check_floats(Add, "bf16", &[256.0, 256.0], &[1.0, 3.0], &[256.0, 260.0]);
        check_floats(Multiply, "f16", &[256.0], &[256.0], &[f64::INFINITY]);
        check_floats(NextAfter, "f16", &[1.0, 0.0, f64::INFINITY], &[0.0, -1.0, 0.0], &[0.9995, -6e-8, 65504.0]);
    }

    #[test]
    fn nans_and_zeros_have_definite_signs() {
        let nan = <f64 as Real>::NAN;
        for elem in ["f32", "f64"] {
            check_floats(Divide, elem, &[0.0, 1.0], &[0.0, -nan], &[nan, -nan]);
            check_floats(Maximum, elem, &[0.0, -0.0, nan, 1.0], &[-0.0, 0.0, 1.0, nan], &[0.0, 0.0, nan, nan]);
            check_floats(Minimum, elem, &[0.0, -0.0, nan, 1.0], &[-0.0, 0.0, 1.0, nan], &[-0.0, -0.0, nan, nan]);
        }
    }

    #[test]
    fn refuses_unlike_operands() {
        assert!(ints("i8", &[1]).binary(Add, &ints("i8", &[1, 2])).is_none());
        assert!(ints("i8", &[1]).binary(Add, &ints("ui8", &[1])).is_none());
    }
}
