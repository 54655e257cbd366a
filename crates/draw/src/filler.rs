//! The ops that stand around and between those of a rule.

use ir::ops::{Grid, Registry};
use ir::{Attr, Dict, Module, Name, Op, Type, Value};
use smallvec::SmallVec;

use crate::{Choices, Generate, Node, Sketch};

/// The names of made-up effects and functions start with this.
pub const STAND_IN: &str = "fuzz.";

/// What the default dialect supplies to generated programs of any dialect.
pub struct Filler {
    /// The ops of random programs, simplest first. Those in one row share its weight. Those in the last have bodies.
    pub common: &'static [(&'static [&'static str], u32)],
    /// An op of any operands and results that has an effect, which the target tells from others.
    pub effect: fn(target: &str) -> (Name, Dict),
    /// Compares tensors. The direction is one of `EQ`, `NE`, `LT`, `LE`, `GT` and `GE`.
    pub compare: fn(direction: &str) -> Sketch,
    /// Spreads a scalar over a shape.
    pub splat: fn(shape: &[i64]) -> Sketch,
    /// The op that the pattern `expanded(x, axes)` stands for, and its field for the axes.
    pub broadcast: [&'static str; 2],
    /// Draws such an op, and builds it in one of the ways that frameworks spell it.
    pub expansion: fn(&mut dyn Node<'_>) -> Option<Value>,
    /// Takes a boolean, and has two regions.
    pub branch: &'static str,
    /// Takes an `i32`, and has any number of regions.
    pub switch: &'static str,
    /// Has a region that says whether to go on, and a body.
    pub repeat: &'static str,
    /// Has a module say which processes it is for.
    pub state_grid: fn(&mut Module, Grid),
    /// The names of attributes that a compiler obeys, such as shardings.
    pub directives: &'static [&'static str],
    /// A value for one of those, which fits an op with these results.
    pub directive: fn(&str, &[Type], &mut Choices) -> Option<Attr>,
    /// Says how such an attribute of an op does not fit it.
    pub misfit: fn(&Module, Op) -> Option<String>,
}

impl Filler {
    /// Panics if the default dialect has none.
    pub fn of(registry: &Registry) -> &Filler {
        let dialect = registry.dialect(registry.default_dialect());
        dialect.and_then(|dialect| dialect.interfaces.get()).expect("the default dialect has a filler")
    }

    /// Control flow and calls are among them only if they may `nest`.
    pub fn common_op(&self, draw: &mut Choices, nest: bool) -> Name {
        let rows = &self.common[..self.common.len() - usize::from(!nest)];
        let (row, _) = rows[draw.weighted(&rows.iter().map(|(_, weight)| *weight).collect::<SmallVec<[u32; 16]>>())];
        row[draw.below(row.len())].into()
    }
}

impl dyn Generate + '_ {
    /// See [`Filler::compare`].
    pub fn compare(&mut self, direction: &str, operands: [Value; 2]) -> Option<Value> {
        self.add((Filler::of(&self.module().registry).compare)(direction), &operands)
    }
}
