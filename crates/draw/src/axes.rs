//! Arithmetic on axes and indices, for recipes.

use ir::Shape;
use itertools::Itertools;

use crate::Choices;

/// `items[positions]`, unless a position is out of range.
pub fn select(items: &[i64], positions: &[i64]) -> Option<Shape> {
    positions.iter().map(|&position| items.get(usize::try_from(position).ok()?).copied()).collect()
}

/// The axes below `rank` that are not among `axes`.
pub fn other_axes(rank: usize, axes: &[i64]) -> Shape {
    (0..rank as i64).filter(|axis| !axes.contains(axis)).collect()
}

/// The shape that has `sizes` along `axes` and `others`, in order, along the rest.
pub fn interleave(axes: &[i64], sizes: &[i64], others: &[i64]) -> Option<Shape> {
    let mut others_left = others.iter();
    let size =
        |axis| axes.iter().position(|&own| own == axis).map_or_else(|| others_left.next(), |at| sizes.get(at)).copied();
    (0..(axes.len() + others.len()) as i64).map(size).collect()
}

/// An index below `size`, or at times just outside that.
pub fn index(draw: &mut Choices, size: i64) -> i64 {
    let inside = draw.between(0, size - 1);
    draw.among([(inside, 8), (0, 2), (size, 1), (-1, 1), (size + 2, 1)])
}

impl Choices {
    /// For each axis of `from`, a different axis of `to` with the same size, or with any if it is a unit
    /// axis and they may `stretch`. Most often they are in ascending order.
    pub fn placement(&mut self, from: &[i64], to: &[i64], stretch: bool, sorted: bool) -> Option<Shape> {
        if from.len() > to.len() || to.len() > 7 {
            return None;
        }
        let fits =
            |axes: &Vec<usize>| from.iter().zip(axes).all(|(&size, &axis)| size == to[axis] || stretch && size == 1);
        let mut ways: Vec<Vec<usize>> = (0..to.len()).combinations(from.len()).filter(fits).collect();
        if self.chance(25) | ways.is_empty() && !sorted {
            ways = (0..to.len()).permutations(from.len()).filter(fits).collect();
        }
        Some(self.pick(&ways)?.into_iter().map(|axis| axis as i64).collect())
    }
}
