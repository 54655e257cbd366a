//! Comparing elements, and choosing between them.

use std::cmp::Ordering;

use super::binary::zip;
use super::{Data, Function, Tensor};
use crate::data::Elem;

bitflags::bitflags! {
    /// The outcomes for which a comparison is true.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Direction: u8 {
        const LT = 1 << 0;
        const EQ = 1 << 1;
        const GT = 1 << 2;
        /// One side is NaN.
        const UNORDERED = 1 << 3;
        const LE = Self::LT.bits() | Self::EQ.bits();
        const GE = Self::GT.bits() | Self::EQ.bits();
        const NE = Self::LT.bits() | Self::GT.bits() | Self::UNORDERED.bits();
    }
}

/// How floats order. Integers order by the sign of their type, and complex numbers lexicographically.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Partial,
    /// -NaN < -∞ < -0 < +0 < +∞ < +NaN
    Total,
    /// -∞ < -0 = +0 < +∞ < NaN, where all NaNs are equal.
    Weak,
}

impl Direction {
    #[inline]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> i64 {
        let ordered = u8::from(a < b) | u8::from(a == b) << 1 | u8::from(a > b) << 2;
        (self.bits() & (ordered | u8::from(ordered == 0) << 3) != 0).into()
    }
}

impl Tensor {
    /// Nothing if the operands differ in type.
    pub fn compare(&self, direction: Direction, order: Order, rhs: &Tensor) -> Option<Tensor> {
        if self.elem() != rhs.elem() || self.shape() != rhs.shape() {
            return None;
        }
        let by = |ordering| direction.holds(ordering, Ordering::Equal);
        let answers = match (self.data(), rhs.data(), order) {
            (Data::Int(a), Data::Int(b), _) if self.elem().is_unsigned() => {
                zip(a, b, |a, b| direction.holds(a as u64, b as u64))
            }
            (Data::Int(a), Data::Int(b), _) => zip(a, b, |a, b| direction.holds(a, b)),
            (Data::F32(a), Data::F32(b), Order::Partial) => zip(a, b, |a, b| direction.holds(a, b)),
            (Data::F64(a), Data::F64(b), Order::Partial) => zip(a, b, |a, b| direction.holds(a, b)),
            (Data::F32(a), Data::F32(b), Order::Total) => zip(a, b, |a, b| by(a.total_cmp(&b))),
            (Data::F64(a), Data::F64(b), Order::Total) => zip(a, b, |a, b| by(a.total_cmp(&b))),
            (Data::F32(a), Data::F32(b), Order::Weak) => {
                zip(a, b, |a, b| by(a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))))
            }
            (Data::F64(a), Data::F64(b), Order::Weak) => {
                zip(a, b, |a, b| by(a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))))
            }
            (Data::Complex(a), Data::Complex(b), _) => zip(a, b, |a, b| direction.holds((a.re, a.im), (b.re, b.im))),
            _ => return Function::Compare(direction, order).on_terms(&[self, rhs]),
        };
        Some(Tensor::new(Elem::Bool, self.shape(), Data::Int(answers)))
    }

    /// Chooses by these booleans: all at once if this is a scalar, or else element by element.
    pub fn select(&self, on_true: &Tensor, on_false: &Tensor) -> Option<Tensor> {
        fn choose<T: Copy>(choices: &[i64], a: &[T], b: &[T]) -> Vec<T> {
            choices.iter().zip(a.iter().zip(b)).map(|(&choice, (&a, &b))| if choice != 0 { a } else { b }).collect()
        }
        if self.has_terms() || on_true.has_terms() || on_false.has_terms() {
            let choices = if self.rank() == 0 { self.splat(on_true.shape()) } else { self.clone() };
            return Function::Select.on_terms(&[&choices, on_true, on_false]);
        }
        let alike = on_true.elem() == on_false.elem() && on_true.shape() == on_false.shape();
        let choices = self.ints().filter(|_| alike && (self.rank() == 0 || self.shape() == on_true.shape()))?;
        let data = match (choices, on_true.data(), on_false.data()) {
            (&[choice], ..) => return Some(if choice != 0 { on_true } else { on_false }.clone()),
            (_, Data::Int(a), Data::Int(b)) => Data::Int(choose(choices, a, b)),
            (_, Data::F32(a), Data::F32(b)) => Data::F32(choose(choices, a, b)),
            (_, Data::F64(a), Data::F64(b)) => Data::F64(choose(choices, a, b)),
            (_, Data::Complex(a), Data::Complex(b)) => Data::Complex(choose(choices, a, b)),
            _ => return None,
        };
        Some(Tensor::new(on_true.elem(), on_true.shape(), data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::samples::{assert_same, floats, ints};

    #[test]
    fn the_weak_order_puts_every_nan_last_and_joins_the_zeros() {
        for elem in ["f32", "f64"] {
            let lhs = floats(elem, &[-0.0, f64::INFINITY, -f64::NAN, f64::NAN]);
            let rhs = floats(elem, &[0.0, -f64::NAN, f64::NAN, 1.0]);
            assert_same(lhs.compare(Direction::LT, Order::Weak, &rhs), ints("i1", &[0, 1, 0, 0]));
            assert_same(lhs.compare(Direction::EQ, Order::Weak, &rhs), ints("i1", &[1, 0, 1, 0]));
        }
    }

    #[test]
    fn only_the_total_order_places_nan_and_parts_the_zeros() {
        let (lhs, rhs) = (floats("bf16", &[-0.0, 1.0, 1.0]), floats("bf16", &[0.0, f64::NAN.abs(), 2.0]));
        assert_same(lhs.compare(Direction::LT, Order::Partial, &rhs), ints("i1", &[0, 0, 1]));
        assert_same(lhs.compare(Direction::NE, Order::Partial, &rhs), ints("i1", &[0, 1, 1]));
        assert_same(lhs.compare(Direction::LT, Order::Total, &rhs), ints("i1", &[1, 1, 1]));
    }

    #[test]
    fn integers_order_by_the_sign_of_their_type() {
        let below = |elem| ints(elem, &[-1]).compare(Direction::LT, Order::Partial, &ints(elem, &[0]));
        assert_same(below("i64"), ints("i1", &[1]));
        assert_same(below("ui64"), ints("i1", &[0]));
    }

    #[test]
    fn only_a_scalar_chooses_for_all() {
        let (a, b) = (ints("i8", &[1, 2]), ints("i8", &[3, 4]));
        assert_same(ints("i1", &[1, 0]).select(&a, &b), ints("i8", &[1, 4]));
        assert_same(ints("i1", &[0]).reshaped(&[]).select(&a, &b), b.clone());
        assert!(ints("i1", &[0]).select(&a, &b).is_none());
    }
}
