//! The sum of products behind every dot and convolution.
//!
//! Each result starts at +0 and adds its terms in row-major order, rounding every product and every
//! sum. So results depend neither on layout nor on the machine. The inner loop runs across results.
//!
//! Floats narrower than `f32` are summed in `f32` and rounded once, as XLA does. Rounding each step
//! to `bf16` loses so much that a whole model no longer agrees with any backend.

use super::round::round_all;
use super::{Algebra, Data, Tensor, Term, View, complex};
use crate::data::{Elem, Shape, element_count};

impl Tensor {
    /// Sums `lhs[batch.., row.., term..] * rhs[batch.., term.., column..]` into a tensor of the axes
    /// `[batch.., row.., column..]`, where `lhs` is a view of this tensor.
    ///
    /// There are `batching` batch axes and `contracting` term axes. Both tensors must have one
    /// element type, and the caller must have checked that the result is not too large.
    pub fn contract(&self, lhs: &View, rhs: &Tensor, batching: usize, contracting: usize) -> Tensor {
        let (outer, rank) = (lhs.shape.len() - contracting, lhs.shape.len());
        let columns = &rhs.shape()[batching + contracting..];
        let shape: Shape = lhs.shape[..outer].iter().chain(columns).copied().collect();
        if shape.contains(&0) || rhs.len() == 0 {
            return self.blank(&shape);
        }
        let count = |shape: &[i64]| element_count(shape).unwrap_or_default() as usize;
        let positions =
            |axes: std::ops::Range<usize>| lhs.select(&axes.map(|axis| axis as i64).collect::<Shape>()).positions();
        let plan = Loops {
            rows: positions(0..outer),
            terms: positions(outer..rank).iter().map(|&position| position as isize - lhs.offset as isize).collect(),
            rows_per_batch: count(&lhs.shape[batching..outer]),
            columns: count(columns),
        };
        let elem = self.elem();
        if let Some(algebra) = self.algebra().or(rhs.algebra()) {
            let sums = plan.on_terms(&**algebra, &self.terms_in(&**algebra), &rhs.terms_in(&**algebra));
            return Tensor::of_terms(elem, &shape, sums, algebra);
        }
        let data = match (self.data(), rhs.data(), elem) {
            (Data::F32(a), Data::F32(b), Elem::Float(kind)) => {
                Data::F32(round_all(kind, plan.run(a, b, |sum, a, b| sum + a * b)))
            }
            (Data::F64(a), Data::F64(b), _) => Data::F64(plan.run(a, b, |sum, a, b| sum + a * b)),
            (Data::Complex(a), Data::Complex(b), Elem::Complex(kind)) => Data::Complex(plan.run(a, b, |sum, a, b| {
                complex::round(kind, sum + complex::round(kind, complex::multiply(kind, a, b)))
            })),
            (Data::Int(a), Data::Int(b), Elem::Bool) => Data::Int(plan.run(a, b, |sum, a, b| sum | a & b)),
            (Data::Int(a), Data::Int(b), _) => {
                let sums = plan.run(a, b, |sum, a, b| sum.wrapping_add(a.wrapping_mul(b)));
                Data::Int(sums.into_iter().map(|sum| elem.wrap(sum)).collect())
            }
            _ => unreachable!("the operands of a contraction have one element type"),
        };
        Tensor::new(elem, &shape, data)
    }
}

/// The index arithmetic of a contraction that is not empty.
struct Loops {
    /// Where each row of each batch starts in `lhs`.
    rows: Vec<usize>,
    /// How far each term lies from the start of its row.
    terms: Vec<isize>,
    rows_per_batch: usize,
    columns: usize,
}

impl Loops {
    /// Each row and column becomes one term, so the work follows the sizes and not the number of products.
    fn on_terms(&self, algebra: &dyn Algebra, lhs: &[Term], rhs: &[Term]) -> Vec<Term> {
        let list = |items: &mut dyn Iterator<Item = Term>| algebra.list(&items.collect::<Vec<_>>());
        let (mut sums, matrices) = (Vec::new(), rhs.chunks_exact(self.terms.len() * self.columns));
        for (rows, matrix) in self.rows.chunks_exact(self.rows_per_batch).zip(matrices) {
            let column = |first: usize| list(&mut matrix[first..].iter().step_by(self.columns).copied());
            let columns: Vec<Term> = (0..self.columns).map(column).collect();
            for row in rows {
                let row = list(&mut self.terms.iter().map(|&term| lhs[row.wrapping_add_signed(term)]));
                sums.extend(columns.iter().map(|&column| algebra.dot(row, column)));
            }
        }
        sums
    }

    /// `step(sum, a, b)` adds one product to a sum.
    fn run<T: Copy + Default>(&self, lhs: &[T], rhs: &[T], step: impl Fn(T, T, T) -> T) -> Vec<T> {
        let mut result = vec![T::default(); self.rows.len() * self.columns];
        let matrices = rhs.chunks_exact(self.terms.len() * self.columns);
        let mut sums = result.chunks_exact_mut(self.columns);
        for (rows, matrix) in self.rows.chunks_exact(self.rows_per_batch).zip(matrices) {
            for (&row, sums) in rows.iter().zip(&mut sums) {
                let factors = self.terms.iter().map(|&term| lhs[row.wrapping_add_signed(term)]);
                if let [sum] = sums {
                    *sum = factors.zip(matrix).fold(*sum, |sum, (a, &b)| step(sum, a, b));
                    continue;
                }
                for (a, weights) in factors.zip(matrix.chunks_exact(self.columns)) {
                    sums.iter_mut().zip(weights).for_each(|(sum, &b)| *sum = step(*sum, a, b));
                }
            }
        }
        result
    }
}
