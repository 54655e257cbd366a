//! The discrete Fourier transform of any length in O(n log n).
//!
//! It uses only IEEE arithmetic and `libm`, in a fixed order, so every machine gives the same bits.

use std::f64::consts::FRAC_PI_2;

use num_complex::Complex64;

/// What all transforms of one length share.
pub struct Fourier {
    /// Half a turn of the roots of unity, for a length that is a power of two.
    roots: Vec<Complex64>,
    /// There for any other length.
    chirp: Option<Chirp>,
}

/// Bluestein's algorithm, which makes the transform a cyclic convolution of a convenient length.
struct Chirp {
    factors: Vec<Complex64>,
    /// The transform of what the signal is convolved with, divided by its length.
    response: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Fourier {
    /// `length` must be positive.
    pub fn new(length: usize) -> Fourier {
        let size = if length.is_power_of_two() { length } else { (2 * length - 1).next_power_of_two() };
        let roots: Vec<_> = (0..size / 2).map(|step| root_of_unity(step as u128, size as u128)).collect();
        let chirp = (size != length).then(|| {
            let factors: Vec<_> = (0..length as u128).map(|k| root_of_unity(k * k, 2 * length as u128)).collect();
            let mut response = vec![Complex64::ZERO; size];
            for (k, factor) in factors.iter().enumerate() {
                response[k] = factor.conj() / size as f64;
                response[(size - k) % size] = response[k];
            }
            butterflies(&roots, &mut response);
            Chirp { factors, response, scratch: Vec::new() }
        });
        Fourier { roots, chirp }
    }

    pub fn forward(&mut self, values: &mut [Complex64]) {
        let Some(Chirp { factors, response, scratch }) = &mut self.chirp else {
            return butterflies(&self.roots, values);
        };
        scratch.clear();
        scratch.extend(values.iter().zip(&*factors).map(|(value, factor)| value * factor));
        scratch.resize(response.len(), Complex64::ZERO);
        butterflies(&self.roots, scratch);
        scratch.iter_mut().zip(&*response).for_each(|(value, response)| *value = (*value * response).conj());
        butterflies(&self.roots, scratch);
        for ((value, convolved), factor) in values.iter_mut().zip(&*scratch).zip(&*factors) {
            *value = convolved.conj() * factor;
        }
    }

    /// Undoes [`Fourier::forward`].
    pub fn inverse(&mut self, values: &mut [Complex64]) {
        let length = values.len() as f64;
        self.forward(values);
        values[1..].reverse();
        values.iter_mut().for_each(|value| *value /= length);
    }
}

/// `exp(-2πi step / steps)`, which is exact at quarter turns.
fn root_of_unity(step: u128, steps: u128) -> Complex64 {
    let (quarters, rest) = (4 * step / steps, 4 * step % steps);
    let (sin, cos) = libm::sincos(FRAC_PI_2 * (rest as f64 / steps as f64));
    match quarters % 4 {
        0 => Complex64::new(cos, -sin),
        1 => Complex64::new(-sin, -cos),
        2 => Complex64::new(-cos, sin),
        _ => Complex64::new(sin, cos),
    }
}

/// The radix-2 transform, in place.
fn butterflies(roots: &[Complex64], values: &mut [Complex64]) {
    let levels = values.len().ilog2();
    for index in 1..values.len() {
        let mirrored = index.reverse_bits() >> (usize::BITS - levels);
        if index < mirrored {
            values.swap(index, mirrored);
        }
    }
    for half in (0..levels).map(|level| 1 << level) {
        for block in values.chunks_exact_mut(2 * half) {
            let (even, odd) = block.split_at_mut(half);
            for ((even, odd), root) in even.iter_mut().zip(odd).zip(roots.iter().step_by(roots.len() / half)) {
                let turned = *odd * root;
                (*even, *odd) = (*even + turned, *even - turned);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_agrees_with_the_definition_and_inverts() {
        for length in 1..=40 {
            let signal: Vec<_> = (0..length).map(|k| Complex64::new((k * k % 7) as f64, 2.0 - k as f64)).collect();
            let (mut fourier, mut values) = (Fourier::new(length), signal.clone());
            fourier.forward(&mut values);
            for (frequency, value) in values.iter().enumerate() {
                let angle = -std::f64::consts::TAU * frequency as f64 / length as f64;
                let sum: Complex64 =
                    signal.iter().zip(0..).map(|(x, k)| x * Complex64::cis(angle * f64::from(k))).sum();
                assert!((value - sum).norm() < 1e-9, "frequency {frequency} of {length}");
            }
            fourier.inverse(&mut values);
            assert!(values.iter().zip(&signal).all(|(a, b)| (a - b).norm() < 1e-12), "length {length}");
        }
    }
}
