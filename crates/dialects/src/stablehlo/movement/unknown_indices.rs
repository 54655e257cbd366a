//! Indices that are terms. The kernel for known indices runs once for each value that they can have.

use ir::ops::{Call, EvalError};
use ir::tensor::{Binary, Direction, Order, Scalar, Tensor};
use ir::{Elem, Shape};

use super::indexing::Indexing;
use super::sizes;

/// What `at` gives for `corner` and then these starts, each of which is first clamped from 0 to its last. A start is
/// one number or term for the whole result, or a term for each of its elements.
pub fn at_starts(
    call: &Call<'_>,
    starts: &[(Tensor, i64)],
    corner: &mut Shape,
    at: &dyn Fn(&[i64]) -> Result<Tensor, EvalError>,
) -> Result<Tensor, EvalError> {
    let Some(((start, last), later)) = starts.split_first() else { return at(corner) };
    let mut with = |index: i64| {
        corner.push(index);
        let result = at_starts(call, later, corner, at);
        corner.pop();
        result
    };
    if let Some(&[known]) = start.ints() {
        return with(sizes::as_index(start.elem(), known).clamp(0, *last));
    }
    let first = with(0)?;
    call.spend(50 * call.reserve(&[last + 1, first.len() as i64 + 16])? as u64)?;
    let start = if start.rank() == 0 { start.splat(first.shape()) } else { start.clone() };
    let candidates: Result<Vec<Tensor>, EvalError> = [Ok(first)].into_iter().chain((1..=*last).map(with)).collect();
    Ok(start.pick(&candidates?))
}

impl Indexing {
    /// One entry of every index vector.
    fn entry(&self, indices: &Tensor, entry: usize) -> Tensor {
        let (view, axis) = (indices.view(), self.vector_axis as usize);
        let view = if axis < indices.rank() { view.narrow(axis, entry as i64, 1, 1) } else { view };
        indices.read(&view.select(&self.batch_axes(indices.rank())))
    }

    /// For each entry of the index vectors, its value at each element of a stack of this shape.
    pub fn entries_over(&self, indices: &Tensor, stack: &[i64]) -> Vec<Tensor> {
        let axes = self.stacking_axes(stack.len());
        (0..self.indexed.len()).map(|entry| self.entry(indices, entry).broadcast(stack, &axes)).collect()
    }

    /// Indices of this shape in which every vector is `vector`.
    pub fn all_alike(&self, shape: &[i64], vector: &[i64]) -> Tensor {
        let list = Tensor::from_scalars(Elem::I64, &[vector.len() as i64], vector.iter().copied().map(Scalar::Int));
        if self.vector_axis < shape.len() as i64 {
            list.broadcast(shape, &[self.vector_axis])
        } else {
            list.splat(shape)
        }
    }

    /// Rules out that an index vector comes before the one that precedes it.
    pub fn rule_out_unsorted(&self, indices: &Tensor) {
        let mut entries: Vec<usize> = (0..self.indexed.len()).collect();
        entries.sort_by_key(|&entry| std::cmp::Reverse(self.indexed[entry]));
        let descends = entries.into_iter().fold(None, |later: Option<Tensor>, entry| {
            let all = self.entry(indices, entry);
            let [previous, next] = [0, 1].map(|first| {
                let count = all.len().saturating_sub(1);
                all.take(&[count as i64], first..first + count)
            });
            let is = |direction| previous.compare(direction, Order::Partial, &next).expect("both have one type");
            let on_a_tie = later.map(|later| is(Direction::EQ).logical(Binary::And, &later));
            Some(on_a_tie.into_iter().fold(is(Direction::GT), |first, tie| first.logical(Binary::Or, &tie)))
        });
        descends.inspect(|descends| _ = descends.spoils_run());
    }
}
