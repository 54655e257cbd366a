//! Kernels that move elements without looking at them.
//!
//! Arguments must be in range, operands must share an element type, and the caller must have
//! checked that the result is not too large.

use std::sync::Arc;

use super::{CopyPlan, Data, Scalar, Tensor, View};
use crate::data::{Shape, element_count};

/// Makes [`Data`] of the same carrier from an expression that is generic over the elements.
macro_rules! map_data {
    ($data:expr, |$values:ident| $body:expr) => {
        match $data {
            Data::Int($values) => Data::Int($body),
            Data::F32($values) => Data::F32($body),
            Data::F64($values) => Data::F64($body),
            Data::Complex($values) => Data::Complex($body),
            Data::Terms($values, algebra) => Data::Terms($body, Arc::clone(algebra)),
        }
    };
}

/// Runs a statement that is generic over the elements of two tensors of one type.
macro_rules! zip_data {
    ($first:expr, $second:expr, |$a:ident, $b:ident| $body:expr) => {
        match ($first, $second) {
            (Data::Int($a), Data::Int($b)) => $body,
            (Data::F32($a), Data::F32($b)) => $body,
            (Data::F64($a), Data::F64($b)) => $body,
            (Data::Complex($a), Data::Complex($b)) => $body,
            (Data::Terms($a, _), Data::Terms($b, _)) => $body,
            _ => unreachable!("elements move only between tensors of one type"),
        }
    };
}

/// How one axis is padded. A negative edge removes elements.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding {
    pub low: i64,
    pub high: i64,
    /// Not negative.
    pub interior: i64,
}

impl Padding {
    /// What an axis of `size` grows to, unless that is negative or overflows.
    pub fn padded_size(self, size: i64) -> Option<i64> {
        let gaps = i128::from((size - 1).max(0)) * i128::from(self.interior);
        let padded = i128::from(size) + gaps + i128::from(self.low) + i128::from(self.high);
        i64::try_from(padded).ok().filter(|&padded| padded >= 0)
    }

    /// Of the elements that survive: the index of the first, its index once padded, and their count.
    fn survivors(self, size: i64) -> (i64, i64, i64) {
        let step = u128::from(self.interior.unsigned_abs()) + 1;
        let cut = |edge: i64| u128::from(edge.min(0).unsigned_abs()).div_ceil(step) as i128;
        let (first, count) = (cut(self.low), i128::from(size) - cut(self.low) - cut(self.high));
        (first as i64, (i128::from(self.low) + first * step as i128) as i64, count.max(0) as i64)
    }
}

impl Tensor {
    /// The tensor's own row-major layout.
    pub fn view(&self) -> View {
        View::of(self.shape())
    }

    /// The elements that `view` shows, in its shape. They are shared if none moves.
    pub fn read(&self, view: &View) -> Tensor {
        let dense = View::of(&view.shape);
        let in_place = |axis: usize| view.shape[axis] == 1 || view.strides[axis] == dense.strides[axis];
        if view.len() == self.len() && (0..view.shape.len()).all(in_place) {
            return self.reshaped(&view.shape);
        }
        Tensor::new(self.elem(), &view.shape, map_data!(self.data(), |values| view.read(values)))
    }

    /// Overwrites the elements at `to` with those of `source` at `from`.
    pub fn write(&mut self, to: &View, source: &Tensor, from: &View) {
        self.write_each(to, source, from, [(0, 0)]);
    }

    /// As [`Tensor::write`], once for each pair of amounts to add to the offsets of `to` and `from`.
    pub fn write_each(
        &mut self,
        to: &View,
        source: &Tensor,
        from: &View,
        shifts: impl IntoIterator<Item = (i64, i64)>,
    ) {
        let Some(plan) = CopyPlan::new(to, from) else { return };
        let source = self.level_with(source);
        zip_data!(self.data_mut(), source.data(), |target, source| {
            shifts.into_iter().for_each(|shift| plan.copy(target, to.offset + shift.0, source, from.offset + shift.1))
        });
    }

    /// The elements at these row-major positions, which fill `shape`.
    pub fn take(&self, shape: &[i64], positions: impl IntoIterator<Item = usize>) -> Tensor {
        let data = map_data!(self.data(), |values| positions.into_iter().map(|position| values[position]).collect());
        Tensor::new(self.elem(), shape, data)
    }

    /// Overwrites the elements at these row-major positions with those of `source`, in order.
    pub fn put(&mut self, positions: impl IntoIterator<Item = usize>, source: &Tensor) {
        let source = self.level_with(source);
        zip_data!(self.data_mut(), source.data(), |target, source| {
            positions.into_iter().zip(source).for_each(|(position, &value)| target[position] = value)
        });
    }

    /// A tensor of this element type in which every element has all bits clear in its carrier.
    pub fn blank(&self, shape: &[i64]) -> Tensor {
        if self.has_terms() {
            return Tensor::scalar(self.elem(), Scalar::Int(0)).splat(shape);
        }
        let count = View::of(shape).len();
        Tensor::new(self.elem(), shape, map_data!(self.data(), |_values| vec![Default::default(); count]))
    }

    /// This tensor's first element, repeated to fill `shape`.
    pub fn splat(&self, shape: &[i64]) -> Tensor {
        let count = element_count(shape).unwrap_or(0) as usize;
        let data = map_data!(self.data(), |values| values.first().map_or_else(Vec::new, |&first| vec![first; count]));
        Tensor::new(self.elem(), shape, data)
    }

    pub fn transpose(&self, permutation: &[i64]) -> Tensor {
        self.read(&self.view().select(permutation))
    }

    /// As `broadcast_in_dim`.
    pub fn broadcast(&self, shape: &[i64], axes: &[i64]) -> Tensor {
        self.read(&self.view().broadcast(shape, axes))
    }

    /// The box of `sizes` whose first corner is `starts`.
    pub fn slice(&self, starts: &[i64], sizes: &[i64]) -> Tensor {
        self.read(&self.view().window(starts, sizes))
    }

    pub fn reverse(&self, axes: &[i64]) -> Tensor {
        self.read(&self.view().reverse(axes))
    }

    /// Pads with the one element of `value`. Each [`Padding::padded_size`] must exist.
    pub fn pad(&self, value: &Tensor, padding: &[Padding]) -> Tensor {
        if padding.iter().all(|&axis| axis == Padding::default()) {
            return self.clone();
        }
        let sizes = self.shape().iter().zip(padding);
        let shape: Shape = sizes.map(|(&size, padding)| padding.padded_size(size).unwrap_or(0)).collect();
        let (mut to, mut from) = (View::of(&shape), self.view());
        for (axis, padding) in padding.iter().enumerate() {
            let (first, padded_first, count) = padding.survivors(self.shape()[axis]);
            from = from.narrow(axis, first, count, 1);
            to = to.narrow(axis, padded_first, count, padding.interior.wrapping_add(1));
        }
        let mut padded = value.splat(&shape);
        padded.write(&to, self, &from);
        padded
    }

    /// Joins one or more tensors along `axis`.
    pub fn concatenate(parts: &[&Tensor], axis: usize) -> Tensor {
        let mut shape = Shape::from(parts[0].shape());
        shape[axis] = parts.iter().map(|part| part.shape()[axis]).sum();
        let (mut joined, mut start) = (parts[0].blank(&shape), 0);
        for part in parts {
            let size = part.shape()[axis];
            joined.write(&View::of(&shape).narrow(axis, start, size, 1), part, &part.view());
            start += size;
        }
        joined
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::data::Elem;

    fn ints(shape: &[i64], values: impl IntoIterator<Item = i64>) -> Tensor {
        Tensor::new(Elem::I64, shape, Data::Int(values.into_iter().collect()))
    }

    #[test]
    fn padding_places_each_element_by_the_formula() {
        for (size, low, high, interior) in iproduct!(0..4, -7..4, -7..4, 0..3) {
            let padding = Padding { low, high, interior };
            let Some(padded_size) = padding.padded_size(size) else { continue };
            let source_of = |at| (0..size).find(|index| low + index * (interior + 1) == at).unwrap_or(-1);
            let expected: Vec<i64> = (0..padded_size).map(source_of).collect();
            let padded = ints(&[size], 0..size).pad(&ints(&[], [-1]), &[padding]);
            assert_eq!(padded.ints(), Some(&expected[..]), "{size} {padding:?}");
        }
    }

    #[test]
    fn extreme_padding_does_not_overflow() {
        let padding = Padding { low: i64::MIN, high: 1, interior: i64::MAX };
        assert_eq!(ints(&[2], [5, 6]).pad(&ints(&[], [0]), &[padding]).ints(), Some(&[6, 0][..]));
        assert_eq!(padding.padded_size(4), None);
    }

    #[test]
    fn concatenation_interleaves_rows_and_skips_empty_parts() {
        let joined =
            Tensor::concatenate(&[&ints(&[2, 1], [1, 4]), &ints(&[2, 0], []), &ints(&[2, 2], [2, 3, 5, 6])], 1);
        assert_eq!((joined.shape(), joined.ints()), (&[2, 3][..], Some(&[1, 2, 3, 4, 5, 6][..])));
    }

    #[test]
    fn moving_only_unit_axes_shares_the_elements() {
        let column = ints(&[3, 1], 0..3);
        assert!(std::ptr::eq(column.transpose(&[1, 0]).data(), column.data()));
        assert_eq!(column.reverse(&[0]).ints(), Some(&[2, 1, 0][..]));
    }
}
