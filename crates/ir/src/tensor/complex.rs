//! Functions of complex numbers, on their principal branches. The sign of a zero picks the side of
//! a branch cut. `num_complex` has most of them, but through the platform's `libm`, and by formulas
//! that cancel.

use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, LN_2};

use num_complex::Complex64 as Complex;

use super::round::{Real, round_f64};
use crate::data::FloatKind;

/// Past this a square overflows, and next to it 1 is lost.
const HUGE: f64 = 1e150;

/// Rounds a computed result. Each NaN becomes the same one.
pub fn round(kind: FloatKind, z: Complex) -> Complex {
    let part = |x: f64| round_f64(kind, x.settled(0.0, 0.0));
    Complex::new(part(z.re), part(z.im))
}

/// Each of the four products rounds, as in XLA.
pub fn multiply(kind: FloatKind, a: Complex, b: Complex) -> Complex {
    let product = |x: f64, y: f64| kind.round(x * y);
    round(kind, Complex::new(product(a.re, b.re) - product(a.im, b.im), product(a.re, b.im) + product(a.im, b.re)))
}

/// Smith's method, which squares nothing.
pub fn divide(a: Complex, b: Complex) -> Complex {
    if b == Complex::ZERO {
        return a * f64::INFINITY.copysign(b.re);
    }
    if b.is_infinite() && a.is_finite() {
        let direction = |x: f64| f64::from(u8::from(x.is_infinite())).copysign(x);
        return a * Complex::new(direction(b.re), -direction(b.im)) * 0.0;
    }
    if b.re.abs() >= b.im.abs() {
        let ratio = b.im / b.re;
        Complex::new(a.re + a.im * ratio, a.im - a.re * ratio) / (b.re + b.im * ratio)
    } else {
        let ratio = b.re / b.im;
        Complex::new(a.re * ratio + a.im, a.im * ratio - a.re) / (b.re * ratio + b.im)
    }
}

/// Lexicographic. Bits break ties, so that the order of the operands never shows.
fn order(a: Complex, b: Complex) -> Ordering {
    let by_value = (a.re, a.im).partial_cmp(&(b.re, b.im)).unwrap_or(Ordering::Equal);
    by_value.then(a.re.total_cmp(&b.re)).then(a.im.total_cmp(&b.im))
}

/// A number with a NaN in it wins.
pub fn maximum(a: Complex, b: Complex) -> Complex {
    if a.is_nan().cmp(&b.is_nan()).then(order(a, b)).is_ge() { a } else { b }
}

pub fn minimum(a: Complex, b: Complex) -> Complex {
    if b.is_nan().cmp(&a.is_nan()).then(order(a, b)).is_le() { a } else { b }
}

fn abs(z: Complex) -> f64 {
    libm::hypot(z.re, z.im)
}

fn arg(z: Complex) -> f64 {
    libm::atan2(z.im, z.re)
}

pub fn times_i(z: Complex) -> Complex {
    Complex::new(-z.im, z.re)
}

/// `-i f(iz)`: the circular counterpart of an odd hyperbolic function.
pub fn rotated(function: fn(Complex) -> Complex, z: Complex) -> Complex {
    -times_i(function(times_i(z)))
}

/// A product in which an exact zero outweighs an overflow.
fn scaled(scale: f64, factor: f64) -> f64 {
    if factor == 0.0 { factor * 1f64.copysign(scale) } else { scale * factor }
}

pub fn sign(z: Complex) -> Complex {
    match z {
        _ if z.is_nan() => Complex::new(f64::NAN, f64::NAN),
        Complex::ZERO => Complex::ZERO,
        _ => z / abs(z),
    }
}

pub fn square(z: Complex) -> Complex {
    let re = if z.is_finite() && z.re.abs() == z.im.abs() { 0.0 } else { (z.re - z.im) * (z.re + z.im) };
    Complex::new(re, 2.0 * (z.re * z.im))
}

pub fn sqrt(z: Complex) -> Complex {
    if z.im.is_infinite() {
        return Complex::new(f64::INFINITY, z.im);
    }
    // An exact change of scale keeps the sum below from overflow and from the subnormals.
    let scale = match z.re.abs().max(z.im.abs()) {
        0.0 if !z.is_nan() => return Complex::new(0.0, z.im),
        1e300.. => 0.5,
        ..1e-290 => (1u64 << 60) as f64,
        _ => 1.0,
    };
    let z = z * (scale * scale);
    let larger = (0.5 * (z.re.abs() + abs(z))).sqrt();
    let smaller = 0.5 * (z.im.abs() / larger);
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex::new(re, im.copysign(z.im)) / scale
}

fn from_polar(radius: f64, angle: f64) -> Complex {
    let (sin, cos) = libm::sincos(angle);
    Complex::new(radius * cos, scaled(radius, sin))
}

pub fn cbrt(z: Complex) -> Complex {
    from_polar(libm::cbrt(abs(z)), arg(z) / 3.0)
}

pub fn exp(z: Complex) -> Complex {
    if z.re == f64::NEG_INFINITY && !z.im.is_finite() {
        return Complex::ZERO;
    }
    // The modulus may overflow where a part does not.
    if z.re > 709.0 {
        let root = libm::exp(0.5 * z.re);
        let half = from_polar(root, z.im);
        return Complex::new(half.re * root, scaled(root, half.im));
    }
    from_polar(libm::exp(z.re), z.im)
}

pub fn exp2(z: Complex) -> Complex {
    // `exp` knows what to do at the ends of the range, but would magnify the rounding of its argument.
    if z.re.abs() < 1000.0 { from_polar(libm::exp2(z.re), z.im * LN_2) } else { exp(z * LN_2) }
}

pub fn exp_minus_one(z: Complex) -> Complex {
    if z.re.abs() > 1.0 {
        return exp(z) - 1.0;
    }
    let half_sin = libm::sin(0.5 * z.im);
    Complex::new(libm::expm1(z.re) * libm::cos(z.im) - 2.0 * half_sin * half_sin, exp(z).im)
}

/// `a + x² + y²`, without the rounding of the squares, for where the terms cancel.
fn plus_squares(a: f64, x: f64, y: f64) -> f64 {
    let (mut sum, mut lost) = (a, 0.0);
    for part in [x, y] {
        let square = part * part;
        let next = sum + square;
        let added = next - sum;
        lost += (sum - (next - added)) + (square - added) + libm::fma(part, part, -square);
        sum = next;
    }
    sum + lost
}

pub fn log(z: Complex) -> Complex {
    let re = match abs(z) {
        0.7..2.0 => 0.5 * libm::log1p(plus_squares(-1.0, z.re, z.im)),
        f64::INFINITY => libm::log(abs(z * 0.5)) + LN_2,
        modulus => libm::log(modulus),
    };
    Complex::new(re, arg(z))
}

pub fn log_plus_one(z: Complex) -> Complex {
    let shifted = Complex::new(z.re + 1.0, z.im);
    if (0.7..2.0).contains(&abs(shifted)) {
        Complex::new(0.5 * libm::log1p(plus_squares(2.0 * z.re, z.re, z.im)), arg(shifted))
    } else {
        log(shifted)
    }
}

pub fn power(base: Complex, exponent: Complex) -> Complex {
    match (base, exponent) {
        (Complex::ONE, _) | (_, Complex::ZERO) => Complex::ONE,
        (Complex::ZERO, _) if exponent.re > 0.0 => Complex::ZERO,
        _ => exp(exponent * log(base)),
    }
}

/// `-i log((x + iy) / sqrt(x² + y²))`
pub fn atan2(y: Complex, x: Complex) -> Complex {
    -times_i(log(divide(x + times_i(y), sqrt(x * x + y * y))))
}

pub fn sinh(z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    Complex::new(libm::sinh(z.re) * cos, scaled(libm::cosh(z.re), sin))
}

pub fn cosh(z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    Complex::new(libm::cosh(z.re) * cos, scaled(libm::sinh(z.re), sin))
}

pub fn tanh(z: Complex) -> Complex {
    let (sin, cos) = libm::sincos(z.im);
    if z.re.abs() > 22.0 {
        let im = if z.re.is_infinite() && !z.im.is_finite() { 0.0 } else { 4.0 * sin * cos };
        return Complex::new(z.re.signum(), im * libm::exp(-2.0 * z.re.abs()));
    }
    if z.im == 0.0 {
        return Complex::new(libm::tanh(z.re), z.im);
    }
    let sinh = libm::sinh(z.re);
    Complex::new(sinh * libm::cosh(z.re), sin * cos) / (sinh * sinh + cos * cos)
}

fn is_huge(z: Complex) -> bool {
    z.re.abs() > HUGE || z.im.abs() > HUGE
}

// The inverse functions are products of square roots, after Kahan, in which nothing cancels.

pub fn acos(z: Complex) -> Complex {
    if is_huge(z) {
        return Complex::new(arg(z).abs(), -(log(z).re + LN_2).copysign(z.im));
    }
    let (below, above) = (sqrt(Complex::new(1.0 - z.re, -z.im)), sqrt(Complex::new(1.0 + z.re, z.im)));
    Complex::new(2.0 * libm::atan2(below.re, above.re), libm::asinh(above.re * below.im - above.im * below.re))
}

/// The `w` for which `asin z` is `atan2(z.re, w.re) ± i w.im`.
pub fn asin_acos_kernel(z: Complex) -> Complex {
    let (below, above) = (sqrt(Complex::new(1.0 - z.re, -z.im)), sqrt(Complex::new(1.0 + z.re, z.im)));
    Complex::new((below * above).re, acos(z).im.abs())
}

pub fn acosh(z: Complex) -> Complex {
    let angle = acos(z);
    Complex::new(angle.im.abs(), angle.re.copysign(z.im))
}

pub fn asinh(z: Complex) -> Complex {
    if is_huge(z) {
        return Complex::new((log(z).re + LN_2).copysign(z.re), libm::atan2(z.im, z.re.abs()));
    }
    let (below, above) = (sqrt(Complex::new(1.0 - z.im, -z.re)), sqrt(Complex::new(1.0 + z.im, z.re)));
    let re = libm::asinh(below.re * above.im - below.im * above.re);
    Complex::new(re, libm::atan2(z.im, below.re * above.re - below.im * above.im))
}

pub fn atanh(z: Complex) -> Complex {
    if is_huge(z) {
        return Complex::new(divide(Complex::ONE, z).re, FRAC_PI_2.copysign(z.im));
    }
    let (x, y) = (z.re.abs(), z.im);
    let re = if x == 1.0 && y.abs() < 1.0 / HUGE {
        0.5 * (LN_2 - libm::log(y.abs()))
    } else {
        0.25 * libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y))
    };
    Complex::new(re.copysign(z.re), 0.5 * libm::atan2(2.0 * y, 0.0 - plus_squares(-1.0, x, y)))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Function = fn(Complex) -> Complex;

    #[test]
    fn agrees_with_the_textbook_formulas_where_those_are_stable() {
        let pairs: [(Function, Function); 14] = [
            (sqrt, Complex::sqrt),
            (cbrt, Complex::cbrt),
            (exp, Complex::exp),
            (exp_minus_one, |z| z.exp() - 1.0),
            (log, Complex::ln),
            (log_plus_one, |z| (z + 1.0).ln()),
            (cosh, Complex::cosh),
            (|z| rotated(sinh, z), Complex::sin),
            (|z| rotated(tanh, z), Complex::tan),
            (acos, Complex::acos),
            (acosh, Complex::acosh),
            (|z| rotated(asinh, z), Complex::asin),
            (|z| rotated(atanh, z), Complex::atan),
            (|z| power(z, z), |z| z.powc(z)),
        ];
        let parts = [-2.5, -0.75, 0.3, 1.25];
        for ((index, (ours, textbook)), re, im) in itertools::iproduct!(pairs.into_iter().enumerate(), parts, parts) {
            let z = Complex::new(re, im);
            assert!(abs(ours(z) / textbook(z) - 1.0) < 1e-13, "function {index} at {z}");
        }
    }

    #[test]
    fn the_sign_of_zero_picks_the_side_of_a_cut() {
        assert_eq!(sqrt(Complex::new(-4.0, -0.0)), Complex::new(0.0, -2.0));
        assert_eq!(atanh(Complex::new(2.0, -0.0)).im, -FRAC_PI_2);
        assert!(acos(Complex::new(2.0, 0.0)).im < 0.0 && acos(Complex::new(2.0, -0.0)).im > 0.0);
    }

    #[test]
    fn nothing_overflows_or_cancels_on_the_way() {
        let huge = Complex::new(1e300, 1e300);
        assert_eq!(divide(huge, huge), Complex::ONE);
        assert_eq!(tanh(Complex::new(1000.0, 1.0)), Complex::ONE);
        assert!(sqrt(huge * 1.7e8).is_finite() && asinh(huge).is_finite());
        assert!((log(Complex::new(1.0, 1e-10)).re / 5e-21 - 1.0).abs() < 1e-15);
    }
}
