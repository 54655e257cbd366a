//! Strided copies between flat buffers.

use smallvec::{SmallVec, smallvec};

use super::View;

/// The edge of the squares in which a transposing copy is done, so that both sides stay in cache.
const TILE: i64 = 32;

/// One loop of a copy, with its step in the destination and in the source.
#[derive(Clone, Copy)]
struct Loop {
    count: i64,
    to: i64,
    from: i64,
}

type Loops = SmallVec<[Loop; 6]>;

/// The loops that copy one view to another of the same shape, merged wherever both sides allow.
/// The views' offsets are given on each use, so one plan serves every slice of a gather.
pub struct CopyPlan {
    outer: Loops,
    /// A loop along which the source is contiguous, when the inner one strides through it.
    across: Option<Loop>,
    inner: Loop,
}

impl CopyPlan {
    /// Gives nothing if the views are empty.
    pub fn new(to: &View, from: &View) -> Option<CopyPlan> {
        debug_assert_eq!(to.shape, from.shape);
        if to.shape.contains(&0) {
            return None;
        }
        let mut outer = Loops::new();
        for (axis, &count) in to.shape.iter().enumerate().filter(|&(_, &count)| count > 1) {
            let next = Loop { count, to: to.strides[axis], from: from.strides[axis] };
            match outer.last_mut() {
                Some(last) if last.to == next.to * count && last.from == next.from * count => {
                    *last = Loop { count: last.count * count, ..next };
                }
                _ => outer.push(next),
            }
        }
        let inner = outer.pop().unwrap_or(Loop { count: 1, to: 1, from: 1 });
        let strides_far = inner.from.abs() >= TILE && inner.count > TILE;
        let across = outer.iter().position(|each| strides_far && each.from == 1).map(|at| outer.remove(at));
        Some(CopyPlan { outer, across, inner })
    }

    pub fn copy<T: Copy>(&self, target: &mut [T], to: i64, source: &[T], from: i64) {
        let inner = self.inner;
        self.for_each_run(to, from, |to, from| {
            let Some(across) = self.across else { return copy_run(inner, target, to, source, from) };
            for start in (0..inner.count).step_by(TILE as usize) {
                let run = Loop { count: TILE.min(inner.count - start), ..inner };
                let (to, from) = (to + start * inner.to, from + start * inner.from);
                (0..across.count).for_each(|step| copy_run(run, target, to + step * across.to, source, from + step));
            }
        });
    }

    #[inline]
    fn for_each_run(&self, mut to: i64, mut from: i64, mut run: impl FnMut(i64, i64)) {
        let Some((last, rest)) = self.outer.split_last() else { return run(to, from) };
        let mut steps: SmallVec<[i64; 6]> = smallvec![0; rest.len()];
        'runs: loop {
            (0..last.count).for_each(|step| run(to + step * last.to, from + step * last.from));
            for (step, each) in steps.iter_mut().zip(rest).rev() {
                *step += 1;
                if *step < each.count {
                    (to, from) = (to + each.to, from + each.from);
                    continue 'runs;
                }
                *step = 0;
                (to, from) = (to - each.to * (each.count - 1), from - each.from * (each.count - 1));
            }
            return;
        }
    }
}

#[inline]
fn copy_run<T: Copy>(run: Loop, target: &mut [T], to: i64, source: &[T], from: i64) {
    let read = |step: i64| source[(from + step * run.from) as usize];
    if run.to != 1 || run.count == 1 {
        return (0..run.count).for_each(|step| target[(to + step * run.to) as usize] = read(step));
    }
    let target = &mut target[to as usize..][..run.count as usize];
    match run.from {
        0 => target.fill(read(0)),
        1 => target.copy_from_slice(&source[from as usize..][..target.len()]),
        _ => target.iter_mut().zip(0..).for_each(|(slot, step)| *slot = read(step)),
    }
}

impl View {
    /// The elements of `source` that this view shows, in row-major order.
    pub fn read<T: Copy + Default>(&self, source: &[T]) -> Vec<T> {
        let Some(plan) = CopyPlan::new(&View::of(&self.shape), self) else { return Vec::new() };
        let count = plan.inner.count as usize;
        // Long runs are appended, which spares clearing the buffer first.
        if matches!(plan.inner.from, 0 | 1) && count >= TILE as usize {
            let mut values = Vec::with_capacity(self.len());
            plan.for_each_run(0, self.offset, |_, from| match plan.inner.from {
                0 => values.resize(values.len() + count, source[from as usize]),
                _ => values.extend_from_slice(&source[from as usize..][..count]),
            });
            return values;
        }
        let mut values = vec![T::default(); self.len()];
        plan.copy(&mut values, 0, source, self.offset);
        values
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn reading_agrees_with_plain_indexing() {
        for shape in [[2, 3, 4], [70, 1, 45], [3, 40, 33], [5, 0, 2]] {
            let source: Vec<usize> = (0..View::of(&shape).len()).collect();
            for (order, flipped) in (0..3).permutations(3).cartesian_product((0..3).powerset()) {
                let view = View::of(&shape).select(&order).reverse(&flipped);
                assert_eq!(view.read(&source), view.positions(), "{view:?}");
            }
        }
    }

    #[test]
    fn broadcasts_repeat_short_and_long_runs() {
        for (size, axis) in [2, 50].into_iter().cartesian_product(0..3) {
            let view = View::of(&[size]).broadcast(&[size; 3], &[axis]);
            assert_eq!(view.read(&(0..size as usize).collect_vec()), view.positions());
        }
    }
}
