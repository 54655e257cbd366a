//! The special functions of CHLO that `libm` lacks, or that CHLO computes in a way of its own.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, PI};

use crate::data::FloatKind;

/// The Bernoulli numbers B₂, B₄, … B₂₀, on which the asymptotic series below are built.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// From here on those series reach full precision.
const ASYMPTOTIC: f64 = 10.0;

fn is_integer(x: f64) -> bool {
    libm::floor(x) == x
}

/// `exp(x) / 2` as CHLO's lowering to StableHLO has it. Halving inside avoids an early overflow, and
/// costs a rounding that is worth several units in the last place.
fn half_exp(kind: FloatKind, x: f64) -> f64 {
    kind.round(libm::exp(kind.round(x - kind.round(LN_2))))
}

pub fn cosh(kind: FloatKind, x: f64) -> f64 {
    kind.round(half_exp(kind, x) + half_exp(kind, -x))
}

pub fn sinh(kind: FloatKind, x: f64) -> f64 {
    if x.abs() < 1.0 { libm::sinh(x) } else { kind.round(half_exp(kind, x) - half_exp(kind, -x)) }
}

pub fn erf_inv(y: f64) -> f64 {
    let size = y.abs();
    if !(f64::MIN_POSITIVE..1.0).contains(&size) {
        return if size < 1.0 {
            y / FRAC_2_SQRT_PI
        } else if size == 1.0 {
            y * f64::INFINITY
        } else {
            f64::NAN
        };
    }
    // Winitzki's estimate has about three digits, and each step of Halley's method triples them.
    const SHAPE: f64 = 0.147;
    let log = libm::log1p(-size) + libm::log1p(size);
    let middle = 2.0 / (PI * SHAPE) + 0.5 * log;
    let mut x =
        if size < 0.01 { size / FRAC_2_SQRT_PI } else { ((middle * middle - log / SHAPE).sqrt() - middle).sqrt() };
    for _ in 0..4 {
        let excess = if size < 0.5 { libm::erf(x) - size } else { (1.0 - size) - libm::erfc(x) };
        let step = excess / (FRAC_2_SQRT_PI * libm::exp(-x * x));
        x -= step / (1.0 + x * step);
    }
    x.copysign(y)
}

/// NaN at its poles, as in XLA.
pub fn digamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    if x <= 0.0 {
        if is_integer(x) {
            return f64::NAN;
        }
        sum = -PI / libm::tan(PI * (x - libm::round(x)));
        x = 1.0 - x;
    }
    while x < ASYMPTOTIC {
        sum -= 1.0 / x;
        x += 1.0;
    }
    let terms = BERNOULLI.iter().enumerate().map(|(k, number)| number / (2 * k + 2) as f64);
    sum + libm::log(x) - 0.5 / x - terms.rfold(0.0, |tail, term| (tail + term) / (x * x))
}

/// Hurwitz's zeta function: the sum of `(q + k)^-x` over all `k` from 0.
pub fn zeta(x: f64, q: f64) -> f64 {
    if x == 1.0 {
        return f64::INFINITY;
    }
    if x < 1.0 || x.is_nan() || q.is_nan() || q <= 0.0 && !is_integer(x) {
        return f64::NAN;
    }
    if q <= 0.0 && is_integer(q) {
        return if is_integer(0.5 * x) { f64::INFINITY } else { f64::NAN };
    }
    if q < 0.0 {
        // The terms with a negative base mirror the difference of two sums with positive ones.
        let fraction = q - libm::floor(q);
        let mirrored = positive_zeta(x, libm::ceil(q) - q) - positive_zeta(x, 1.0 - q);
        return positive_zeta(x, fraction) + if is_integer(0.5 * x) { mirrored } else { -mirrored };
    }
    positive_zeta(x, q)
}

/// Adds the first terms, and estimates the rest by the formula of Euler and Maclaurin.
fn positive_zeta(x: f64, mut q: f64) -> f64 {
    let mut sum = 0.0;
    while q < ASYMPTOTIC + 2.0 * x {
        let term = libm::pow(q, -x);
        sum += term;
        if term <= sum * 1e-18 || x.is_infinite() {
            return sum;
        }
        q += 1.0;
    }
    let first = libm::pow(q, -x);
    let (mut factor, mut correction) = (x / (2.0 * q), 0.5);
    for (k, number) in BERNOULLI.iter().enumerate() {
        let order = (2 * k + 2) as f64;
        correction += number * factor;
        factor *= (x + order - 1.0) / ((order + 1.0) * q) * ((x + order) / ((order + 2.0) * q));
    }
    sum + libm::pow(q, 1.0 - x) / (x - 1.0) + first * correction
}

/// The `n`th derivative of [`digamma`].
pub fn polygamma(n: f64, x: f64) -> f64 {
    if n < 0.0 || !is_integer(n) {
        return f64::NAN;
    }
    let sign = if is_integer(0.5 * n) { -1.0 } else { 1.0 };
    if n == 0.0 { digamma(x) } else { sign * libm::tgamma(n + 1.0) * zeta(n + 1.0, x) }
}

/// `exp(-|x|) I₁(x)`, where `I₁` is the modified Bessel function of the first kind and order 1.
pub fn bessel_i1e(x: f64) -> f64 {
    let size = x.abs();
    // The sum of a series that starts at 1, from the ratio of each term to the one before.
    let series = |terms: u32, ratio: &dyn Fn(f64) -> f64| (1..terms).rfold(1.0, |tail, k| 1.0 + tail * ratio(k.into()));
    let value = if size < 20.0 {
        0.5 * size * series(45, &|k| 0.25 * size * size / (k * (k + 1.0))) * libm::exp(-size)
    } else {
        series(35, &|k| (2.0 * k - 3.0) * (2.0 * k + 1.0) / (8.0 * k * size)) / (2.0 * PI).sqrt() / size.sqrt()
    };
    value.copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        let cases = [
            (erf_inv(1e-5), 8.862269254759592e-6),
            (erf_inv(0.3), 0.2724627147267544),
            (erf_inv(-0.9), -1.1630871536766743),
            (erf_inv(1.0 - 1e-15), 5.675915739744712),
            (digamma(0.01), -100.56088545786868),
            (digamma(3.5), 1.103156640645243),
            (digamma(-2.25), 4.158583564657972),
            (bessel_i1e(-0.1), -0.045298446808809324),
            (bessel_i1e(19.9), 0.08771710213170608),
            (bessel_i1e(20.0), 0.08750622218328867),
            (zeta(2.0, 1.0), 1.6449340668482266),
            (zeta(1.5, 100.0), 0.20050124998177188),
            (zeta(40.0, 3.0), 8.225346069033827e-20),
            (zeta(3.0, -2.25), -61.94847488703007),
            (polygamma(2.0, 0.5), -16.828796644234316),
        ];
        for (actual, expected) in cases {
            assert!((actual / expected - 1.0).abs() < 2e-15, "{actual} is not {expected}");
        }
    }

    #[test]
    fn hyperbolic_functions_round_as_their_lowering_does() {
        let half_exp = |x: f32| libm::exp((x - 2f32.ln()).into()) as f32;
        assert_eq!(cosh(FloatKind::F32, 9.25), f64::from(half_exp(9.25) + half_exp(-9.25)));
        assert!((sinh(FloatKind::F32, -89.0) / libm::sinh(-89.0) - 1.0).abs() < 1e-5);
    }

    #[test]
    fn has_its_poles() {
        assert_eq!(erf_inv(-1.0), f64::NEG_INFINITY);
        assert_eq!(zeta(2.0, -3.0), f64::INFINITY);
        assert!([erf_inv(1.5), digamma(-3.0), zeta(0.5, 1.0), polygamma(0.5, 1.0)].iter().all(|x| x.is_nan()));
    }
}
