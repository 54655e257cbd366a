//! Index arithmetic: where each element of a shape lies in a flat buffer.

use smallvec::smallvec;

use crate::data::{Shape, element_count};

/// Places the element at `index` at `offset + Σ index[axis] * strides[axis]`.
///
/// Arguments must be in range for the view. The arithmetic wraps, because only the strides of empty
/// views and of axes with one element can overflow, and those are never followed.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub offset: i64,
    pub shape: Shape,
    pub strides: Shape,
}

impl View {
    /// The row-major layout of `shape`.
    pub fn of(shape: &[i64]) -> View {
        let mut strides: Shape = smallvec![1; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis].wrapping_mul(shape[axis]);
        }
        View { offset: 0, shape: Shape::from_slice(shape), strides }
    }

    pub fn len(&self) -> usize {
        element_count(&self.shape).unwrap_or(0) as usize
    }

    /// These axes in this order, which is a transpose if it names all. The others stay at index 0.
    pub fn select(&self, axes: &[i64]) -> View {
        let pick = |values: &Shape| axes.iter().map(|&axis| values[axis as usize]).collect();
        View { offset: self.offset, shape: pick(&self.shape), strides: pick(&self.strides) }
    }

    /// Repeated to fill `shape`, in which each of this view's axes becomes the one that `axes` names.
    pub fn broadcast(&self, shape: &[i64], axes: &[i64]) -> View {
        let mut strides: Shape = smallvec![0; shape.len()];
        for (from, &to) in axes.iter().enumerate().filter(|&(from, _)| self.shape[from] != 1) {
            strides[to as usize] = self.strides[from];
        }
        View { offset: self.offset, shape: Shape::from_slice(shape), strides }
    }

    /// Keeps `size` indices of one axis: `start`, `start + step` and so on.
    pub fn narrow(mut self, axis: usize, start: i64, size: i64, step: i64) -> View {
        self.offset = self.offset.wrapping_add(start.wrapping_mul(self.strides[axis]));
        self.shape[axis] = size;
        self.strides[axis] = self.strides[axis].wrapping_mul(step);
        self
    }

    /// The box of `sizes` whose first corner is `starts`.
    pub fn window(self, starts: &[i64], sizes: &[i64]) -> View {
        (0..sizes.len()).fold(self, |view, axis| view.narrow(axis, starts[axis], sizes[axis], 1))
    }

    /// The box of `sizes` that shares this view's first corner.
    pub fn resized(self, sizes: &[i64]) -> View {
        View { shape: sizes.into(), ..self }
    }

    pub fn reverse(self, axes: &[i64]) -> View {
        axes.iter().fold(self, |view, &axis| {
            let size = view.shape[axis as usize];
            view.narrow(axis as usize, size - 1, size, -1)
        })
    }

    pub fn position(&self, index: &[i64]) -> usize {
        (self.offset + index.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<i64>()) as usize
    }

    /// The position of every element, in row-major order.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = Vec::with_capacity(self.len());
        for_each_index(&self.shape, |index| positions.push(self.position(index)));
        positions
    }
}

/// Visits every index of `shape` in row-major order.
pub fn for_each_index(shape: &[i64], mut visit: impl FnMut(&[i64])) {
    if shape.contains(&0) {
        return;
    }
    let mut index: Shape = smallvec![0; shape.len()];
    visit(&index);
    while next_index(&mut index, shape) {
        visit(&index);
    }
}

/// Steps to the next index in row-major order. After the last, it goes back to zeros and gives false.
#[inline]
pub fn next_index(index: &mut [i64], shape: &[i64]) -> bool {
    for (index, &size) in index.iter_mut().zip(shape).rev() {
        *index += 1;
        if *index < size {
            return true;
        }
        *index = 0;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_compose() {
        let view = View::of(&[2, 3]);
        assert_eq!(view.select(&[1, 0]).positions(), [0, 3, 1, 4, 2, 5]);
        assert_eq!(view.clone().reverse(&[1]).narrow(1, 0, 2, 2).positions(), [2, 0, 5, 3]);
        assert_eq!(view.window(&[1, 1], &[1, 2]).broadcast(&[2, 2], &[1, 0]).positions(), [4, 4, 5, 5]);
    }

    #[test]
    fn a_scalar_has_one_index_and_an_empty_shape_has_none() {
        assert_eq!(View::of(&[]).positions(), [0]);
        assert!(View::of(&[0, i64::MAX, i64::MAX]).reverse(&[0, 1, 2]).positions().is_empty());
    }
}
