//! Constants, with the numbers that rules tend to ask about and those next to them.

use draw::{Choices, Generate, Plain, Want};
use interp::{Numerics, Rng};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Elem, Point, Type, Value};

use super::{Bias, Generator, to_val};
use crate::fuzz::data::{Numbers, Style, nudge};
use crate::rewrite::{Home, Val, number_as, splat_attr};

const PLAIN: [f64; 10] = [0.0, 1.0, 2.0, -1.0, 3.0, 4.0, -2.0, 0.5, -0.0, 6.0];

/// What most constants of a program are like. It takes two of a kind to overflow, or to make a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Magnitude {
    Usual,
    /// Near the ends of their types.
    Vast,
    /// At the ends.
    Extreme,
}

impl Magnitude {
    pub(super) fn draw(draw: &mut Choices, bias: &Bias<'_>) -> Magnitude {
        // A guard that inspects definitions most often infers a range, which goes wrong at the ends.
        let extreme = if bias.inspected.is_empty() { 5 } else { 30 };
        draw.among([(Magnitude::Usual, 86), (Magnitude::Vast, 8), (Magnitude::Extreme, extreme)])
    }
}

impl<'a> Generator<'a> {
    fn numbers(&self) -> Numbers<'a> {
        Numbers { numerics: self.setting.numerics, notable: &self.setting.bias.numbers }
    }

    /// A number for a splat or a field.
    pub(super) fn number(&mut self, elem: Elem) -> Val {
        let scalar = self.scoped(None, |g| {
            let named = if g.setting.bias.numbers.is_empty() { 0 } else { 3 };
            let [vast, extreme] = [Magnitude::Vast, Magnitude::Extreme].map(|it| 100 * u32::from(g.magnitude == it));
            let wanted = match g.draw.weighted(&[6, named, named, 1, 1, 1 + extreme, 3, 2, vast]) {
                0 => g.draw.pick(&PLAIN).map(Val::Float),
                1 => g.draw.pick(&g.setting.bias.numbers).map(Val::Float),
                2 => g.draw.pick(&g.setting.bias.numbers).map(|number| Val::Float(g.neighbour(elem, number))),
                3 => Some(Val::Float(libm::exp2(g.draw.between(0, 7) as f64 * g.draw.among([(1.0, 3), (-1.0, 1)])))),
                4 => g.size_in_sight().map(|size| Val::Float(if g.draw.chance(25) { 1.0 / size } else { size })),
                5 if g.setting.numerics == Numerics::Exact => Some(to_val(&Plain::extreme(elem, g.draw.chance(50)))),
                6 => return g.any_scalar(elem, Style::Edges),
                8 => return g.any_scalar(elem, Style::Vast),
                _ => None,
            };
            wanted.and_then(|wanted| number_as(&wanted, elem)).unwrap_or_else(|| g.any_scalar(elem, Style::Signed))
        });
        Val::Scalar(elem, Tensor::scalar(elem, scalar).get(0))
    }

    fn any_scalar(&mut self, elem: Elem, style: Style) -> Scalar {
        self.numbers().scalar(elem, style, 1, &mut Rng::new(self.draw.seed()))
    }

    fn neighbour(&mut self, elem: Elem, number: f64) -> f64 {
        let sign = self.draw.among([(1, 1), (-1, 1)]);
        match elem {
            Elem::Float(kind) if number != 0.0 || self.setting.numerics == Numerics::Exact => {
                nudge(kind, number, sign * self.draw.among([(1, 2), (3, 1), (40, 2), (1000, 1)]))
            }
            _ => number + sign as f64,
        }
    }

    fn size_in_sight(&mut self) -> Option<f64> {
        let value = self.draw.pick(&self.visible)?;
        Some(self.draw.pick(self.shape_of(value)?)?.max(1) as f64)
    }

    fn constant_of(&mut self, ty: Type, value: Attr) -> Option<Value> {
        let home = self.setting.bias.home.map(|dialect| Home(dialect, None));
        self.rewriter
            .build_at(Point::End(self.block), home, |rewriter| rewriter.transaction()?.constant(ty, value))
            .ok()
    }

    /// A splat, in one of the ways that programs spell it.
    pub fn splat(&mut self, ty: Type, number: &Val) -> Option<Value> {
        let elem = ty.elem()?;
        let scalar = number_as(number, elem)?;
        let is_spread = self.draw.chance(20) && ty.rank().is_some_and(|rank| rank > 0);
        let own = if is_spread { ty.with_shape(&[]) } else { ty };
        let constant = self.constant_of(own, splat_attr(own, elem, scalar))?;
        if !is_spread {
            return Some(constant);
        }
        self.add((self.filler().splat)(ty.static_shape()?), &[constant])
    }

    /// A constant with these elements, repeated as needed.
    pub(super) fn constant_holding(&mut self, ty: Type, contents: &[Val]) -> Option<Value> {
        let value = self.elements_holding(ty, contents)?;
        self.constant_of(ty, value)
    }

    fn elements_holding(&self, ty: Type, contents: &[Val]) -> Option<Attr> {
        let (elem, count) = (ty.elem()?, if ty.is_tensor() { ty.element_count()? as usize } else { 1 });
        // An index that is out of range below zero is just as much so once it has wrapped.
        let wrapped = |number: &Val| match number {
            Val::Int(number) if elem.float_kind().is_none() => Some(Scalar::Int(*number)),
            _ => None,
        };
        let scalars = contents.iter().cycle().take(count).map(|number| number_as(number, elem).or(wrapped(number)));
        let scalars: Vec<Scalar> = scalars.collect::<Option<_>>().filter(|all: &Vec<_>| all.len() == count)?;
        let dense = Tensor::from_scalars(elem, ty.shape().unwrap_or_default(), scalars).to_dense();
        Some(Attr::Dense(dense))
    }

    /// The elements of a constant of this type: those that `want` has in mind, or else any.
    pub(super) fn elements(&mut self, ty: Type, want: &Want) -> Option<Attr> {
        let elem = ty.elem()?;
        let wanted = want.contents.as_ref().map(|contents| contents.iter().map(to_val).collect::<Vec<_>>());
        if let Some(contents) = wanted.and_then(|contents| self.elements_holding(ty, &contents)) {
            return Some(contents);
        }
        let Some(shape) = ty.static_shape().filter(|shape| !shape.is_empty() && self.draw.chance(75)) else {
            let number = self.number(elem);
            return self.elements_holding(ty, &[number]);
        };
        if self.draw.chance(10) {
            let (first, step) = (self.draw.between(0, 2), self.draw.among([(1, 4), (2, 1), (-1, 1)]));
            let ramp: Vec<Val> = (0..ty.element_count()?).map(|at| Val::Int(first + at * step)).collect();
            return self.elements_holding(ty, &ramp);
        }
        use Style::*;
        let style = self.draw.among([(Counting, 1), (Small, 3), (Positive, 4), (Signed, 3), (Negative, 1), (Edges, 2)]);
        let style = if self.magnitude == Magnitude::Vast && !self.draw.chance(20) { Vast } else { style };
        Some(Attr::Dense(self.numbers().tensor(elem, shape, style, &mut Rng::new(self.draw.seed())).to_dense()))
    }

    pub fn constant(&mut self, want: &Want) -> Option<Value> {
        let ty = self.type_for(want)?;
        let value = self.scoped(None, |g| g.elements(ty, want))?;
        self.constant_of(ty, value)
    }
}
