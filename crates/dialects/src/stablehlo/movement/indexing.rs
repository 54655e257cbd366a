//! The index arithmetic that `gather` and `scatter` share.
//!
//! Both relate three tensors. Each vector of the *indices* gives the corner of a window in the
//! *operand*, and the windows lie side by side in the *stack*: a gather's result, or a scatter's updates.

use std::sync::Arc;

use ir::ops::constraints::{check_axes, compatible_size, compatible_sizes};
use ir::ops::{Field, FieldKind, Invalid, Site, StructField, ensure};
use ir::tensor::{Tensor, View, for_each_index};
use ir::{Elem, Shape};
use itertools::Itertools;
use smallvec::smallvec;

use super::sizes::{self, Sizes};

pub const UNSORTED: &str = "has `indices_are_sorted` on indices that are not";
const VECTOR_AXIS: &str = "index_vector_dim";

/// What one op calls its dimension numbers. The members are as in [`Indexing`].
pub struct Names {
    pub of: StructField,
    pub window: &'static str,
    pub dropped: &'static str,
    pub operand_batching: &'static str,
    pub indices_batching: &'static str,
    pub indexed: &'static str,
}

impl Names {
    pub fn fields(&'static self) -> impl Iterator<Item = Field> {
        let lists = [self.window, self.dropped, self.operand_batching, self.indices_batching, self.indexed];
        let lists = lists.map(|name| Field::member(&self.of, name, FieldKind::Ints));
        let vector_axis = Field::member(&self.of, VECTOR_AXIS, FieldKind::Int(Elem::I64));
        lists.into_iter().chain([vector_axis, Field::flag("indices_are_sorted")])
    }
}

/// Dimension numbers that fit the ranks of the operand and the indices.
pub struct Indexing {
    /// The axes of the stack that run through a window.
    pub window: Arc<[i64]>,
    /// Axes of the operand along which a window is one element thick, and that the stack lacks.
    pub dropped: Arc<[i64]>,
    /// Likewise, but here the corner is the vector's own index along `indices_batching`.
    pub operand_batching: Arc<[i64]>,
    pub indices_batching: Arc<[i64]>,
    /// The axis of the operand that each entry of a vector indexes.
    pub indexed: Arc<[i64]>,
    /// The axis of the indices along which the vectors lie. It is their rank if each is a lone element.
    pub vector_axis: i64,
}

impl Indexing {
    /// Reads a site's dimension numbers and checks them against these shapes.
    pub fn of(site: &Site<'_>, names: &Names, operand: &[i64], indices: &[i64]) -> Result<Indexing, Invalid> {
        let indexing = Indexing {
            window: site.ints(names.window),
            dropped: site.ints(names.dropped),
            operand_batching: site.ints(names.operand_batching),
            indices_batching: site.ints(names.indices_batching),
            indexed: site.ints(names.indexed),
            vector_axis: site.int(VECTOR_AXIS),
        };
        indexing.check_operand(names, operand.len())?;
        indexing.check_indices(names, operand, indices)?;
        Ok(indexing)
    }

    fn check_operand(&self, names: &Names, rank: usize) -> Result<(), Invalid> {
        let Names { window, dropped, operand_batching: batching, indexed, .. } = *names;
        for (axes, what) in [(&self.window, window), (&self.dropped, dropped), (&self.operand_batching, batching)] {
            ensure!(axes.is_sorted(), "needs `{what}` in ascending order, but it is {axes:?}");
        }
        check_axes(&self.operand_batching, rank, batching)?;
        for (axes, what) in [(&self.dropped, dropped), (&self.indexed, indexed)] {
            check_axes(axes, rank, what)?;
            if let Some(axis) = axes.iter().find(|axis| self.operand_batching.contains(axis)) {
                return Err(Invalid(format!("has the axis {axis} in both `{what}` and `{batching}`")));
            }
        }
        let count = self.window.len() + self.dropped.len() + self.operand_batching.len();
        ensure!(
            count == rank,
            "has {count} axes in `{window}`, `{dropped}` and `{batching}`, but an operand of {rank}"
        );
        Ok(())
    }

    fn check_indices(&self, names: &Names, operand: &[i64], indices: &[i64]) -> Result<(), Invalid> {
        let Names { indexed, operand_batching, indices_batching: batching, .. } = *names;
        let (axis, rank) = (self.vector_axis, indices.len());
        ensure!((0..=rank as i64).contains(&axis), "has `{VECTOR_AXIS}` {axis}, but indices of rank {rank}");
        let (length, count) = (indices.get(axis as usize).copied().unwrap_or(1), self.indexed.len());
        ensure!(
            compatible_size(length, count as i64),
            "has {count} axes in `{indexed}`, but index vectors of {length}"
        );
        check_axes(&self.window, self.batch_axes(rank).len() + self.window.len(), names.window)?;

        check_axes(&self.indices_batching, rank, batching)?;
        ensure!(!self.indices_batching.contains(&axis), "has `{VECTOR_AXIS}` among `{batching}`");
        let ours = sizes::pick(operand, &self.operand_batching);
        let theirs = sizes::pick(indices, &self.indices_batching);
        ensure!(
            compatible_sizes(&ours, &theirs),
            "has the sizes {} along `{operand_batching}`, but {} along `{batching}`",
            Sizes(&ours),
            Sizes(&theirs)
        );
        Ok(())
    }

    /// The axes of indices of this rank that tell the vectors apart.
    pub fn batch_axes(&self, rank: usize) -> Shape {
        (0..rank as i64).filter(|&axis| axis != self.vector_axis).collect()
    }

    /// The axes of a stack of this rank that tell the windows apart.
    pub fn stacking_axes(&self, rank: usize) -> Shape {
        (0..rank as i64).filter(|axis| !self.window.contains(axis)).collect()
    }

    /// The axes of the operand that [`Indexing::window`] stands for, in order.
    pub fn spanned_axes(&self) -> Shape {
        let rank = self.window.len() + self.dropped.len() + self.operand_batching.len();
        (0..rank as i64).filter(|axis| !self.flat_axes().contains(axis)).collect()
    }

    /// The other axes of the operand.
    pub fn flat_axes(&self) -> impl Iterator<Item = i64> {
        self.dropped.iter().chain(self.operand_batching.iter()).copied()
    }

    /// The shape of a stack of windows that have these sizes along [`Indexing::spanned_axes`].
    pub fn stack_shape(&self, indices: &[i64], window: &[i64]) -> Shape {
        let mut shape = sizes::pick(indices, &self.batch_axes(indices.len()));
        self.window.iter().zip(window).for_each(|(&axis, &size)| shape.insert(axis as usize, size));
        shape
    }

    /// Visits each window of a stack that is not empty, with its position in the stack and its corner
    /// in the operand, which may be out of bounds. Says whether the corners came in ascending order.
    pub fn for_each_window(
        &self,
        indices: &Tensor,
        stack: &View,
        mut visit: impl FnMut(usize, &[i64]),
    ) -> Result<bool, Invalid> {
        let (values, layout) = (sizes::integers(indices)?, indices.view());
        let step = layout.strides.get(self.vector_axis as usize).map_or(0, |&stride| stride as usize);
        let vectors = layout.select(&self.batch_axes(indices.rank()));
        let windows = stack.select(&self.stacking_axes(stack.shape.len()));
        let batching = self.indices_batching.iter().map(|&axis| (axis - i64::from(axis > self.vector_axis)) as usize);

        let mut start: Shape = smallvec![0; self.window.len() + self.flat_axes().count()];
        let (mut corner, mut previous, mut sorted) = (start.clone(), Shape::new(), true);
        for_each_index(&vectors.shape, |batch| {
            for (entry, &axis) in self.indexed.iter().enumerate() {
                start[axis as usize] = sizes::as_index(indices.elem(), values[vectors.position(batch) + entry * step]);
            }
            sorted &= previous <= start;
            previous.clone_from(&start);
            corner.copy_from_slice(&start);
            for (&axis, along) in self.operand_batching.iter().zip(batching.clone()) {
                corner[axis as usize] = batch[along];
            }
            visit(windows.position(batch), &corner);
        });
        Ok(sorted)
    }
}
