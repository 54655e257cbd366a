//! Changing the type of elements, by value or by bits.

use super::round::{narrow, round_all, widen};
use super::unary::map;
use super::{Binary, Data, Direction, Function, Scalar, Tensor};
use crate::data::{Elem, FloatKind, element_count};

impl Tensor {
    /// Converts by value. Floats round to nearest. Toward an integer they truncate and saturate,
    /// with zero for NaN, while integers wrap. Toward a real type, imaginary parts are dropped.
    pub fn convert(&self, to: Elem) -> Tensor {
        let data = match (self.data(), to) {
            _ if self.elem() == to => return self.clone(),
            (Data::Terms(..), _) => return Function::Convert(to).on_terms(&[self]).expect("every type converts"),
            (Data::Int(values), Elem::Bool) => Data::Int(map(values, |x| (x != 0).into())),
            (Data::Int(values), Elem::Int(..) | Elem::Index) => Data::Int(map(values, |x| to.wrap(x))),
            (Data::Int(values), Elem::F32) if self.elem().bits() < 64 => Data::F32(map(values, |x| x as f32)),
            (Data::Int(values), Elem::Float(kind) | Elem::Complex(kind)) => {
                let unsigned = self.elem().is_unsigned();
                let floats = values.iter().map(|&x| Scalar::Float(int_to_float(x, unsigned, kind)));
                return Tensor::from_scalars(to, self.shape(), floats);
            }
            (Data::F32(values), Elem::F64) => Data::F64(map(values, widen)),
            (Data::F32(values), Elem::Float(kind)) => Data::F32(round_all(kind, values.clone())),
            (_, Elem::Float(_) | Elem::Complex(_)) => return Tensor::from_scalars(to, self.shape(), self.scalars()),
            (_, Elem::Bool) => Data::Int(self.reals().map(|x| (x != 0.0).into()).collect()),
            (_, Elem::Int(..) | Elem::Index) => {
                let (least, most) = to.int_range().into_inner();
                let signed = |x: f64| (x as i64).clamp(least as i64, most as i64);
                let unsigned = |x: f64| (x as u64).min(most as u64) as i64;
                Data::Int(self.reals().map(|x| if least < 0 { signed(x) } else { unsigned(x) }).collect())
            }
        };
        Tensor::new(to, self.shape(), data)
    }

    /// Whether the specification leaves a conversion to `to` open, because a float that it turns
    /// into an integer is NaN or out of range. On terms, see [`Tensor::spoils_run`].
    pub fn overflows(&self, to: Elem) -> bool {
        if !to.is_int() || self.elem().float_kind().is_none() {
            return false;
        }
        let (least, most) = to.int_range().into_inner();
        // The greatest `f64` that truncates to less than the least integer.
        let below = (least as f64 - 1.0).min((least as f64).next_down());
        let real = self.convert(Elem::F64);
        let is_above = real.compare_with(Direction::GE | Direction::UNORDERED, Scalar::Float((most + 1) as f64));
        is_above.logical(Binary::Or, &real.compare_with(Direction::LE, Scalar::Float(below))).spoils_run()
    }

    fn reals(&self) -> impl Iterator<Item = f64> {
        self.scalars().map(|x| x.parts().re)
    }

    /// The same bits, least significant first, as elements of another type. Nothing if they don't
    /// fill `shape` exactly.
    pub fn bitcast(&self, to: Elem, shape: &[i64]) -> Option<Tensor> {
        let bits = |count: i64, elem: Elem| i128::from(count) * i128::from(elem.bits());
        if bits(element_count(shape)?, to) != bits(self.len() as i64, self.elem()) {
            return None;
        }
        if self.has_terms() {
            let is_elementwise = to.bits() == self.elem().bits() && !to.is_complex();
            return is_elementwise.then(|| Function::Bitcast(to).on_terms(&[self]))?;
        }
        let (from_width, to_width) = (self.elem().part().bits(), to.part().bits());
        let mut words = Vec::new();
        let (mut pending, mut pending_bits) = (0u128, 0);
        self.for_each_word(|word| {
            pending |= u128::from(word) << pending_bits;
            pending_bits += from_width;
            while pending_bits >= to_width {
                words.push(pending as u64 & u64::MAX >> (64 - to_width));
                pending >>= to_width;
                pending_bits -= to_width;
            }
        });
        Some(Tensor::from_words(to, shape, words.into_iter()))
    }

    /// Rounds floats as if to an IEEE format of these widths that has no subnormals.
    pub fn reduce_precision(&self, exponent_bits: u32, mantissa_bits: u32) -> Option<Tensor> {
        let Elem::Float(kind) = self.elem() else { return None };
        let reduce = |x| reduce_precision(x, kind, exponent_bits, mantissa_bits);
        let data = match self.data() {
            Data::Terms(..) => return Function::ReducePrecision { exponent_bits, mantissa_bits }.on_terms(&[self]),
            Data::F32(values) => Data::F32(round_all(kind, map(values, |x| narrow(reduce(widen(x)))))),
            _ => Data::F64(self.reals().map(reduce).collect()),
        };
        Some(Tensor::new(self.elem(), self.shape(), data))
    }
}

impl Elem {
    /// The type of either half of a complex number. Any other type is its own.
    pub fn part(self) -> Elem {
        if let Elem::Complex(kind) = self { Elem::Float(kind) } else { self }
    }
}

/// An `f64` that rounds to `kind` as the integer itself would.
fn int_to_float(value: i64, unsigned: bool, kind: FloatKind) -> f64 {
    let mut size = if unsigned { value as u64 } else { value.unsigned_abs() };
    if kind != FloatKind::F64 && size >> 53 != 0 {
        // Rounding to odd makes the second rounding harmless.
        size = size & !0x7FF | u64::from(size & 0x7FF != 0) << 11;
    }
    if value < 0 && !unsigned { -(size as f64) } else { size as f64 }
}

fn reduce_precision(mut value: f64, kind: FloatKind, exponent_bits: u32, mantissa_bits: u32) -> f64 {
    if value.is_nan() {
        return if mantissa_bits == 0 { f64::INFINITY } else { value };
    }
    if mantissa_bits < kind.mantissa_bits() {
        let (bits, dropped) = (kind.encode(value.abs()), kind.mantissa_bits() - mantissa_bits);
        let rounded = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
        let finite = rounded <= kind.encode(kind.max());
        value = if finite { kind.decode(rounded) } else { f64::INFINITY }.copysign(value);
    }
    if exponent_bits < kind.exponent_bits() {
        let bias = (1 << exponent_bits.saturating_sub(1)) - 1;
        if value.abs() >= libm::scalbn(1.0, bias + 1) {
            return f64::INFINITY.copysign(value);
        } else if value.abs() < libm::scalbn(1.0, 1 - bias) {
            return 0f64.copysign(value);
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::samples::{assert_same, elem, floats, ints};

    #[test]
    fn floats_saturate_as_integers() {
        let values = floats("f32", &[-0.9, 300.0, -300.0, f64::NAN]);
        assert_same(values.convert(elem("i8")), ints("i8", &[0, 127, -128, 0]));
        assert_same(values.convert(elem("ui64")), ints("ui64", &[0, 300, 0, 0]));
        assert_same(values.convert(Elem::Bool), ints("i1", &[1; 4]));
        assert!(!floats("f64", &[-0.9, 255.9]).overflows(elem("ui8")));
        assert!([256.0, -1.0, f64::NAN].iter().all(|&x| floats("f64", &[x]).overflows(elem("ui8"))));
    }

    #[test]
    fn a_wide_integer_rounds_once() {
        let above_a_tie = ints("i64", &[(1 << 60) + (1 << 36) + 1]);
        assert_same(above_a_tie.convert(Elem::F32), floats("f32", &[((1u64 << 60) + (1 << 37)) as f64]));
    }

    #[test]
    fn a_bitcast_starts_at_the_lowest_bit_and_loses_none() {
        assert_same(ints("i16", &[0x4321]).bitcast(elem("ui4"), &[4]), ints("ui4", &[1, 2, 3, 4]));
        let patterns = ints("ui16", &(0..1 << 16).collect::<Vec<_>>());
        for float in ["f16", "bf16"] {
            let floats = patterns.bitcast(elem(float), patterns.shape()).unwrap();
            assert_same(floats.bitcast(elem("ui16"), patterns.shape()), patterns.clone());
        }
    }

    #[test]
    fn reduced_precision_flushes_and_overflows() {
        let values = floats("f32", &[1.0004, 65519.0, 65520.0, -1e-5]);
        assert_same(values.reduce_precision(5, 10), floats("f32", &[1.0, 65504.0, f64::INFINITY, -0.0]));
        assert_same(values.reduce_precision(u32::MAX, u32::MAX), values);
    }
}
