//! Elementwise functions of one operand.

use std::f64::consts::LN_2;

use Unary::*;
use num_complex::Complex64;

use super::round::{Real, narrow, round_all, round_f64, widen};
use super::{Binary, Data, Function, Scalar, Tensor, complex, special};
use crate::data::{Elem, FloatKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Abs,
    Negate,
    Sign,
    Square,
    Not,
    CountOnes,
    CountLeadingZeros,
    Ceil,
    Floor,
    RoundTiesAway,
    RoundTiesEven,
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Exp2,
    ExpMinusOne,
    Log,
    Log2,
    LogPlusOne,
    Logistic,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    Asin,
    Acos,
    Atan,
    Asinh,
    Acosh,
    Atanh,
    /// What XLA builds `asin` and `acos` of complex numbers from.
    AsinAcosKernel,
    Erf,
    Erfc,
    ErfInv,
    Lgamma,
    Digamma,
    BesselI1e,
    RealPart,
    ImaginaryPart,
    Conjugate,
    IsFinite,
    IsInfinite,
    IsPositiveInfinity,
    IsNegativeInfinity,
}

pub(super) fn map<T: Copy, R>(values: &[T], function: impl Fn(T) -> R) -> Vec<R> {
    values.iter().map(|&value| function(value)).collect()
}

impl Tensor {
    /// Nothing if `op` has no meaning on these elements.
    pub fn unary(&self, op: Unary) -> Option<Tensor> {
        let data = match (op, self.data(), self.elem()) {
            // The specification defines it by these steps, each of which rounds.
            (Logistic, ..) => return self.unary(Negate)?.unary(Exp)?.binary(Binary::Add, &self.ones())?.reciprocal(),
            (Square, _, Elem::Float(_)) => return self.binary(Binary::Multiply, self),
            (_, Data::Terms(..), _) => return Function::Unary(op).on_terms(&[self]),
            (IsFinite, ..) => return self.test(f64::is_finite),
            (IsInfinite, ..) => return self.test(f64::is_infinite),
            (IsPositiveInfinity, ..) => return self.test(|x| x == f64::INFINITY),
            (IsNegativeInfinity, ..) => return self.test(|x| x == f64::NEG_INFINITY),
            (Abs, Data::Complex(_), _) => {
                return self.part(|z| libm::hypot(z.re, z.im).settled(z.re.abs(), z.im.abs()));
            }
            (RealPart, Data::Complex(_), _) => return self.part(|z| z.re),
            (ImaginaryPart, Data::Complex(_), _) => return self.part(|z| z.im),
            (Conjugate, Data::Complex(values), _) => Data::Complex(map(values, |z| z.conj())),
            (Negate, Data::Complex(values), _) => Data::Complex(map(values, |z| -z)),
            (_, Data::Complex(values), Elem::Complex(kind)) => {
                let function = op.on_complex()?;
                Data::Complex(map(values, |z| complex::round(kind, function(z))))
            }
            (_, Data::Int(values), elem) => Data::Int(op.on_ints(elem, values)?),
            (Abs, Data::F32(values), Elem::Float(kind)) => Data::F32(round_all(kind, map(values, f32::abs))),
            (Negate, Data::F32(values), Elem::Float(kind)) => Data::F32(round_all(kind, map(values, |x| -x))),
            (Abs, Data::F64(values), _) => Data::F64(map(values, f64::abs)),
            (Negate, Data::F64(values), _) => Data::F64(map(values, |x| -x)),
            (_, Data::F32(values), Elem::Float(kind)) => {
                let function = op.on_floats(kind)?;
                Data::F32(map(values, |x| narrow(function(widen(x)))))
            }
            (_, Data::F64(values), _) => Data::F64(map(values, op.on_floats(FloatKind::F64)?)),
            _ => return None,
        };
        Some(Tensor::new(self.elem(), self.shape(), data))
    }

    pub(super) fn ones(&self) -> Tensor {
        Tensor::scalar(self.elem(), Scalar::Int(1)).splat(self.shape())
    }

    fn test(&self, test: fn(f64) -> bool) -> Option<Tensor> {
        let answers = match self.data() {
            Data::F32(values) => map(values, |x| test(x.into()).into()),
            Data::F64(values) => map(values, |x| test(x).into()),
            _ => return None,
        };
        Some(Tensor::new(Elem::Bool, self.shape(), Data::Int(answers)))
    }

    /// A real number from each complex one.
    fn part(&self, part: fn(Complex64) -> f64) -> Option<Tensor> {
        let (Data::Complex(values), Elem::Complex(kind)) = (self.data(), self.elem()) else { return None };
        Some(Tensor::from_scalars(Elem::Float(kind), self.shape(), values.iter().map(|&z| Scalar::Float(part(z)))))
    }

    /// Complex numbers from real and imaginary parts of one type.
    pub fn complex(&self, imaginary: &Tensor) -> Option<Tensor> {
        if self.has_terms() || imaginary.has_terms() {
            return Function::Complex.on_terms(&[self, imaginary]);
        }
        let Elem::Float(kind) = self.elem() else { return None };
        (self.elem() == imaginary.elem() && self.shape() == imaginary.shape()).then(|| {
            let parts = self.scalars().zip(imaginary.scalars());
            let values = parts.map(|(re, im)| Complex64::new(re.parts().re, im.parts().re)).collect();
            Tensor::new(Elem::Complex(kind), self.shape(), Data::Complex(values))
        })
    }
}

impl Unary {
    fn on_ints(self, elem: Elem, values: &[i64]) -> Option<Vec<i64>> {
        let unused = 64 - elem.bits();
        let results = match self {
            Abs if elem.is_unsigned() => values.to_vec(),
            Abs => map(values, i64::wrapping_abs),
            Sign if elem.is_unsigned() => map(values, |x| (x != 0).into()),
            Sign => map(values, i64::signum),
            Negate => map(values, i64::wrapping_neg),
            Not => map(values, |x| !x),
            CountOnes => map(values, |x| (x << unused).count_ones().into()),
            CountLeadingZeros => map(values, |x| (x << unused).leading_zeros().min(elem.bits()).into()),
            _ => return None,
        };
        Some(results.into_iter().map(|x| elem.wrap(x)).collect())
    }

    /// Computes in `f64` and rounds once.
    fn on_floats(self, kind: FloatKind) -> Option<impl Fn(f64) -> f64> {
        let function: fn(f64) -> f64 = match self {
            Sinh if kind == FloatKind::F64 => |x| special::sinh(FloatKind::F64, x),
            Sinh => |x| special::sinh(FloatKind::F32, x),
            Cosh if kind == FloatKind::F64 => |x| special::cosh(FloatKind::F64, x),
            Cosh => |x| special::cosh(FloatKind::F32, x),
            Sign => |x| if x == 0.0 { x } else { x.signum() },
            Ceil => libm::ceil,
            Floor => libm::floor,
            RoundTiesAway => libm::round,
            RoundTiesEven => libm::roundeven,
            Sqrt => f64::sqrt,
            Rsqrt => |x| 1.0 / x.sqrt(),
            Cbrt => libm::cbrt,
            Exp => libm::exp,
            ExpMinusOne => libm::expm1,
            Exp2 => libm::exp2,
            Log => libm::log,
            Log2 => libm::log2,
            LogPlusOne => libm::log1p,
            Sin => libm::sin,
            Cos => libm::cos,
            Tan => libm::tan,
            Tanh => libm::tanh,
            Asin => libm::asin,
            Acos => libm::acos,
            Atan => libm::atan,
            Asinh => libm::asinh,
            Acosh => |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
            Atanh => libm::atanh,
            Erf => libm::erf,
            Erfc => libm::erfc,
            ErfInv => special::erf_inv,
            Lgamma => libm::lgamma,
            Digamma => special::digamma,
            BesselI1e => special::bessel_i1e,
            RealPart | Conjugate => |x| x,
            ImaginaryPart => |_| 0.0,
            _ => return None,
        };
        Some(move |x| round_f64(kind, function(x).settled(x, x)))
    }

    fn on_complex(self) -> Option<fn(Complex64) -> Complex64> {
        Some(match self {
            Sign => complex::sign,
            Square => complex::square,
            Sqrt => complex::sqrt,
            Rsqrt => |z| complex::divide(1.0.into(), complex::sqrt(z)),
            Cbrt => complex::cbrt,
            Exp => complex::exp,
            ExpMinusOne => complex::exp_minus_one,
            Exp2 => complex::exp2,
            Log => complex::log,
            Log2 => |z| complex::log(z) / LN_2,
            LogPlusOne => complex::log_plus_one,
            Sin => |z| complex::rotated(complex::sinh, z),
            Cos => |z| complex::cosh(complex::times_i(z)),
            Tan => |z| complex::rotated(complex::tanh, z),
            Sinh => complex::sinh,
            Cosh => complex::cosh,
            Tanh => complex::tanh,
            Asin => |z| complex::rotated(complex::asinh, z),
            Acos => complex::acos,
            Atan => |z| complex::rotated(complex::atanh, z),
            Asinh => complex::asinh,
            Acosh => complex::acosh,
            Atanh => complex::atanh,
            AsinAcosKernel => complex::asin_acos_kernel,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::samples::{assert_same, floats, ints};

    #[test]
    fn counts_bits_in_the_width_of_the_type() {
        assert_same(ints("i8", &[-1, 0, 5]).unary(CountOnes), ints("i8", &[8, 0, 2]));
        assert_same(ints("i8", &[-1, 0, 5]).unary(CountLeadingZeros), ints("i8", &[0, 8, 5]));
        assert_same(ints("i1", &[0, 1]).unary(Not), ints("i1", &[1, 0]));
        assert_same(ints("i64", &[i64::MIN]).unary(Abs), ints("i64", &[i64::MIN]));
    }

    #[test]
    fn keeps_the_sign_of_zero_where_the_type_has_one() {
        let ties = floats("f32", &[-0.5, 2.5]);
        assert_same(ties.unary(RoundTiesEven), floats("f32", &[-0.0, 2.0]));
        assert_same(ties.unary(RoundTiesAway), floats("f32", &[-1.0, 3.0]));
        assert_same(floats("f64", &[-0.0, -3.0]).unary(Sign), floats("f64", &[-0.0, -1.0]));
        let negated = floats("f8E4M3FNUZ", &[0.0]).unary(Negate).unwrap();
        assert_same(negated.convert(Elem::F32), floats("f32", &[0.0]));
    }

    #[test]
    fn each_step_of_logistic_rounds() {
        assert_same(floats("f16", &[0.0, -12.0]).unary(Logistic), floats("f16", &[0.5, 0.0]));
    }

    #[test]
    fn the_modulus_of_a_complex_number_is_real() {
        let number = floats("f32", &[3e30]).complex(&floats("f32", &[-4e30])).unwrap();
        assert_same(number.unary(Abs), floats("f32", &[5e30]));
    }
}
