//! Operands of elementwise kernels on which backends differ by more than a rounding.

use num_complex::Complex64;

use super::{Binary, Data, Tensor, Unary};
use crate::data::Elem;

fn complex_elements(tensor: &Tensor) -> &[Complex64] {
    if let Data::Complex(values) = tensor.data() { values } else { &[] }
}

/// On the cut of the logarithm, or at its end.
fn is_on_negative_axis(z: Complex64) -> bool {
    z.im == 0.0 && z.re <= 0.0
}

impl Unary {
    /// Backends treat complex infinities in their own ways, and not all let the sign of a zero pick the side of a cut.
    pub fn is_backend_defined(self, operand: &Tensor) -> bool {
        use Unary::*;
        let is_on_cut: fn(Complex64) -> bool = match self {
            Negate | Conjugate | RealPart | ImaginaryPart => return false,
            Logistic if operand.elem().is_float() => return steps_show_in_logistic(operand),
            Sqrt | Rsqrt | Cbrt | Log | Log2 => is_on_negative_axis,
            LogPlusOne => |z| is_on_negative_axis(z + 1.0),
            Acosh => |z| is_on_negative_axis(z - 1.0),
            Asin | Acos | Atanh | AsinAcosKernel => |z| z.im == 0.0 && z.re.abs() >= 1.0,
            Asinh | Atan => |z| z.re == 0.0 && z.im.abs() >= 1.0,
            _ => |_| false,
        };
        complex_elements(operand).iter().any(|&z| !z.is_finite() || is_on_cut(z))
    }
}

/// Some backends round each step of `1 / (1 + exp(-x))`, which can overflow, and others only the last.
fn steps_show_in_logistic(operand: &Tensor) -> bool {
    let both = operand.unary(Unary::Logistic).zip(operand.convert(Elem::F64).unary(Unary::Logistic));
    both.is_some_and(|(stepwise, wide)| {
        let once = wide.convert(operand.elem());
        stepwise.scalars().zip(once.scalars()).any(|(a, b)| (a.magnitude() == 0.0) != (b.magnitude() == 0.0))
    })
}

impl Binary {
    /// As [`Unary::is_backend_defined`]. So are shifts past the width, and negative powers of integers.
    pub fn is_backend_defined(self, lhs: &Tensor, rhs: &Tensor) -> bool {
        use Binary::*;
        let amounts = || rhs.ints().unwrap_or_default().iter();
        let any_pair = |is_singular: fn(Complex64, Complex64) -> bool| {
            let mut pairs = complex_elements(lhs).iter().zip(complex_elements(rhs));
            pairs.any(|(&a, &b)| !a.is_finite() || !b.is_finite() || is_singular(a, b))
        };
        match self {
            Add | Subtract => false,
            ShiftLeft | ShiftRightArithmetic | ShiftRightLogical => {
                amounts().any(|&amount| amount as u64 >= u64::from(lhs.elem().bits()))
            }
            Power => {
                !rhs.elem().is_unsigned() && amounts().any(|&exponent| exponent < 0)
                    || any_pair(|base, _| is_on_negative_axis(base))
            }
            Divide => any_pair(|_, divisor| divisor == Complex64::ZERO),
            Atan2 => any_pair(|_, _| true),
            _ => any_pair(|_, _| false),
        }
    }
}

impl Tensor {
    /// Whether `to` is a format without infinities that lacks the range for an element. Some backends then saturate,
    /// and others give NaN.
    pub fn leaves_finite_format(&self, to: Elem) -> bool {
        let Some(kind) = to.float_kind().filter(|kind| !kind.has_infinity()) else { return false };
        let least = if kind.has_sign() { -kind.max() } else { kind.decode(0) };
        let fits = |x: f64| (least..=kind.max()).contains(&x) || x.is_nan() && kind.has_nan();
        !self.convert(Elem::F64).scalars().all(|x| fits(x.parts().re))
    }
}
