//! Drawing sizes, shapes and types, and fitting one shape to another.

use draw::{Choices, Elems, Want};
use ir::{Elem, Shape, Type, element_count};
use itertools::Itertools;

use super::Generator;

/// No tensor of a generated program is larger, unless it is stretched.
pub(super) const MOST_ELEMENTS: i64 = 1 << 13;

/// How the sizes of one program relate.
#[derive(Clone, Copy)]
pub(super) enum Sizes {
    Mixed,
    /// Every type stays right whatever axes a rule confuses, so only values can show it.
    Equal(i64),
    /// Confused axes show in the types. It holds how many sizes have been handed out.
    Distinct(usize),
    WithOnes,
    WithZeros,
}

impl Sizes {
    pub(super) fn draw(draw: &mut Choices) -> Sizes {
        use Sizes::*;
        draw.among([
            (Mixed, 25),
            (Equal(2), 18),
            (WithOnes, 17),
            (Equal(3), 8),
            (Distinct(0), 25),
            (WithZeros, 13),
            (Equal(1), 2),
        ])
    }
}

/// Makes one axis long, and the others short.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// Which of the sizes that the program draws.
    pub position: usize,
    pub size: i64,
}

impl Generator<'_> {
    pub(super) fn most_elements(&self) -> i64 {
        self.stretch.map_or(MOST_ELEMENTS, |stretch| MOST_ELEMENTS.max(4 * stretch.size))
    }

    pub fn size(&mut self) -> i64 {
        let usual = self.usual_size();
        self.sizes_drawn += 1;
        match self.stretch {
            Some(Stretch { position, size }) if position + 1 == self.sizes_drawn => size,
            Some(Stretch { size, .. }) => usual.clamp(1, if size > MOST_ELEMENTS { 1 } else { 2 }),
            None if self.is_deep => usual.min(2 + self.sizes_drawn as i64 % 2),
            None => usual,
        }
    }

    fn usual_size(&mut self) -> i64 {
        self.scoped(None, |g| match &mut g.sizes {
            Sizes::Mixed => {
                let size = g.draw.among([(1, 2), (2, 6), (3, 5), (4, 5), (5, 1), (6, 2), (8, 1)]);
                let thresholds =
                    g.setting.bias.numbers.iter().filter(|&&number| (5.0..MOST_ELEMENTS as f64).contains(&number));
                let named: Vec<i64> = thresholds.flat_map(|&number| [number as i64, number as i64 + 1]).collect();
                if !named.is_empty() && g.draw.chance(15) { g.draw.pick(&named).unwrap_or(size) } else { size }
            }
            Sizes::Equal(size) => *size,
            Sizes::Distinct(count) => {
                *count += 1;
                [6, 2, 3, 4, 5][*count % 5]
            }
            Sizes::WithOnes => g.draw.among([(1, 4), (2, 3), (3, 2), (4, 1)]),
            Sizes::WithZeros => g.draw.among([(1, 2), (2, 3), (0, 3), (3, 2)]),
        })
    }

    pub fn rank(&mut self) -> usize {
        if self.is_deep { 4 + self.draw.weighted(&[1, 5, 3]) } else { self.draw.weighted(&[8, 17, 30, 30, 15]) }
    }

    pub fn shape(&mut self, rank: usize) -> Shape {
        self.scoped(None, |g| (0..rank).map(|_| g.size()).collect())
    }

    /// A shape that `want` admits.
    pub(super) fn shape_for(&mut self, want: &Want) -> Shape {
        self.scoped(None, |g| {
            if let Some(shape) = &want.shape {
                return shape.clone();
            }
            let rank = g.rank();
            let mut shape = g.shape(want.least.as_ref().map_or(rank, Shape::len));
            shape.iter_mut().zip(want.least.iter().flatten()).for_each(|(size, &least)| *size = least.max(*size));
            shape
        })
    }

    pub fn elem(&mut self, among: Elems) -> Elem {
        self.scoped(None, |g| {
            // A search in one type still has to convert from and to others.
            let strays = g.setting.elems.iter().nth(1).is_none() && g.draw.chance(20);
            let among = if strays { among } else { among.preferring(g.setting.elems) };
            // The point of a long axis is that a narrow type cannot count along it.
            let is_narrow = g.stretch.is_some() && g.scoped(Some(0), |g| g.draw.chance(50));
            let drawn = if is_narrow {
                among.preferring(Elems::such_that(|elem| (8..=16).contains(&elem.bits())))
            } else {
                among
            }
            .draw(g.draw);
            let named =
                (!g.setting.bias.elems.is_empty() && g.draw.chance(40)).then(|| g.draw.pick(&g.setting.bias.elems));
            named.flatten().filter(|&elem| among.contains(elem)).unwrap_or(drawn)
        })
    }

    /// A type that `want` admits.
    pub fn type_for(&mut self, want: &Want) -> Option<Type> {
        let (shape, elem) = (self.shape_for(want), self.elem(want.elems));
        let is_small = element_count(&shape).is_some_and(|count| count <= self.most_elements());
        let percent = if self.setting.bias.uses(&["is_quantized"]) { 30 } else { 2 };
        let is_quantized = want.elems == Elems::ALL && self.setting.elems == Elems::ALL && self.draw.chance(percent);
        let drawn = if is_quantized { self.draw.quantized(&shape, Elem::F32) } else { Type::tensor(&shape, elem) };
        let ty = want.other.or(is_small.then_some(drawn));
        ty.filter(|ty| !ty.is_tensor() || ty.element_count().is_some())
    }

    /// Another shape with as many elements, and of `rank` if that is given.
    pub(super) fn regrouped(&mut self, shape: &[i64], rank: Option<usize>) -> Shape {
        self.scoped(None, |g| {
            let mut shape = Shape::from(shape);
            let (steps, only_units) = (g.draw.weighted(&[1, 6, 4, 2]), g.draw.chance(35));
            for _ in 0..steps {
                g.scoped(None, |g| g.regroup(&mut shape, only_units));
            }
            while let Some(rank) = rank.filter(|&rank| rank != shape.len()) {
                let at = g.draw.below(shape.len());
                match shape.len() {
                    length if length < rank => g.split_axis(&mut shape, at),
                    1 => return Shape::new(),
                    length => merge_axes(&mut shape, at.min(length - 2)),
                }
            }
            shape
        })
    }

    fn regroup(&mut self, shape: &mut Shape, only_units: bool) {
        let kind = self.draw.weighted(if only_units { &[1, 1] } else { &[1, 1, 4, 4, 2, 2] });
        let at = self.draw.below(shape.len());
        match kind {
            1 if shape.contains(&1) => {
                let units: Vec<usize> = shape.iter().positions(|&size| size == 1).collect();
                shape.remove(units[at % units.len()]);
            }
            2 if shape.len() > 1 => merge_axes(shape, at.min(shape.len() - 2)),
            3 if shape.len() < 6 => self.split_axis(shape, at),
            4 if shape.len() > 1 => shape.swap(at, self.draw.below(at)),
            5 => {
                let earlier = self.visible.iter().filter_map(|&value| self.shape_of(value));
                let earlier: Vec<_> =
                    earlier.filter(|earlier| element_count(earlier) == element_count(shape)).collect();
                *shape = self.draw.pick(&earlier).map_or(shape.clone(), Shape::from);
            }
            _ if shape.len() < 6 => shape.insert(self.draw.below(shape.len() + 1), 1),
            _ => {}
        }
    }

    /// Splits the first axis from `at` on that is no prime, or else adds a unit axis.
    fn split_axis(&mut self, shape: &mut Shape, at: usize) {
        let factors = |size: i64| (2..size.min(64)).filter(move |factor| size % factor == 0);
        let axis = (at..shape.len()).chain(0..at).find(|&axis| factors(shape[axis]).next().is_some());
        match axis.and_then(|axis| Some((axis, self.draw.pick(&factors(shape[axis]).collect_vec())?))) {
            Some((axis, factor)) => {
                shape[axis] /= factor;
                shape.insert(axis, factor);
            }
            None => shape.insert(self.draw.below(shape.len() + 1), 1),
        }
    }
}

fn merge_axes(shape: &mut Shape, first: usize) {
    let second = shape.remove(first + 1);
    shape[first] = shape[first].saturating_mul(second);
}
