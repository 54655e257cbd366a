//! Generates well-typed programs, from a pattern or freely.
//!
//! Generation goes from the root down. Each op passes a [`Want`] to its operands, sees what they turn
//! out to be, and draws fields that fit both them and what was wanted of it. The engine's own builder
//! then infers its type. What cannot be made to fit gives `None`, and is drawn again.

mod bias;
mod calls;
mod constants;
mod examples;
mod fields;
mod free;
mod guess;
mod motifs;
mod node;
mod pattern;
mod program;
mod quantized;
mod regions;
mod services;
mod shapes;
mod surroundings;

use std::ops::Range;

use draw::{Choices, Elems, Filler, Generate};
use interp::Numerics;
use ir::ops::Grid;
use ir::{Block, Dict, Module, Name, Op, Point, Type, Types, Value};

use crate::lang::Library;
use crate::lang::tree::{Slot, Span};
use crate::rewrite::{Fields, Rewriter, Val};

pub use bias::Bias;
pub use examples::variation;
pub use program::{Generated, main_of};
pub use services::{fields_of, to_plain, to_val};
pub use shapes::Stretch;

/// Random ops have bodies of their own only in fewer regions than this.
const MOST_NESTING: usize = 2;

/// What all the programs of one search have in common.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub library: &'a Library,
    pub bias: &'a Bias<'a>,
    /// Constants are drawn from what rules of this level must handle.
    pub numerics: Numerics,
    /// The element types to use wherever there is a choice.
    pub elems: Elems,
}

/// Builds one function, and those that it calls, in an empty module.
pub struct Generator<'a> {
    pub rewriter: Rewriter<'a>,
    pub draw: &'a mut Choices,
    setting: Setting<'a>,
    /// What the pattern's names stand for so far. A type in place of a value is the type to give it.
    slots: Vec<Val>,
    /// Each name that was bound, with the positions of the choices that made its value.
    bound: Vec<(Slot, Range<usize>)>,
    /// The body of `@main`, to which inputs are added as they are needed.
    entry: Block,
    /// Where ops go.
    block: Block,
    /// Whether that is in another function, which cannot be given more inputs.
    is_isolated: bool,
    /// How many regions and functions are being filled.
    nesting: usize,
    /// The values that may be used there.
    visible: Vec<Value>,
    /// The ops built so far outside regions, oldest first.
    built: Vec<Op>,
    /// How many levels of ops a value may still have when nothing says what it is.
    depth: usize,
    /// How many more times something that does not fit may be drawn again.
    retries: usize,
    sizes: shapes::Sizes,
    /// How many sizes have been drawn, and the one among them that is to be long.
    sizes_drawn: usize,
    pub stretch: Option<Stretch>,
    /// Whether tensors have many axes, and whether ops have many operands.
    is_deep: bool,
    is_wide: bool,
    magnitude: constants::Magnitude,
    /// The processes, and whether an op has asked for them.
    grid: (Grid, bool),
    /// How many motifs deep this is, below a name whose definition a guard matches.
    motif_depth: usize,
    /// The values that the pattern had bound by then. The guard may compare the operands of a motif with those.
    anchors: Vec<Value>,
    /// What the next free value is to be, if it may.
    hole: Option<Value>,
    /// The first op pattern that could not be made to fit.
    pub unfit: Option<Span>,
}

impl<'a> Generator<'a> {
    pub fn new(setting: Setting<'a>, module: &'a mut Module, draw: &'a mut Choices) -> Generator<'a> {
        let entry = module.create_block(&[]);
        Generator {
            rewriter: Rewriter::new(setting.library, module),
            sizes: shapes::Sizes::draw(draw),
            sizes_drawn: 0,
            stretch: None,
            is_deep: draw.chance(12),
            is_wide: draw.chance(8),
            magnitude: constants::Magnitude::draw(draw, setting.bias),
            grid: (
                draw.among(
                    [(2, 1), (2, 2), (1, 2), (3, 1), (4, 1)]
                        .map(|(replicas, partitions)| (Grid { replicas, partitions }, 1)),
                ),
                false,
            ),
            motif_depth: 0,
            anchors: Vec::new(),
            hole: None,
            draw,
            setting,
            slots: Vec::new(),
            bound: Vec::new(),
            entry,
            block: entry,
            is_isolated: false,
            nesting: 0,
            visible: Vec::new(),
            built: Vec::new(),
            depth: 0,
            retries: 12 + 2 * setting.bias.size,
            unfit: None,
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.rewriter.module.ty(value)
    }

    fn filler(&self) -> &'a Filler {
        Filler::of(&self.setting.library.registry)
    }

    /// As recipes see it.
    fn erased(&mut self) -> &mut (dyn Generate + 'a) {
        self
    }

    fn shape_of(&self, value: Value) -> Option<&'static [i64]> {
        self.ty(value).static_shape()
    }

    fn slot(&self, slot: Slot) -> Option<&Val> {
        self.slots.get(slot).filter(|value| !matches!(value, Val::Unset))
    }

    /// Gives a name its value. `since` is the position of the first choice that went into it.
    fn bind(&mut self, slot: Slot, value: Val, since: usize) {
        self.preset(slot, value);
        self.bound.push((slot, since..self.draw.position()));
    }

    /// Settles a name before the pattern is generated.
    pub fn preset(&mut self, slot: Slot, value: Val) {
        if self.slots.len() <= slot {
            self.slots.resize(slot + 1, Val::Unset);
        }
        self.slots[slot] = value;
    }

    /// Runs `make` with choices of its own: those under `label`, or else the next unlabelled ones.
    fn scoped<T>(&mut self, label: Option<u64>, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.draw.enter(label);
        let made = make(self);
        self.draw.go_to(outer);
        made
    }

    /// Runs `make` until it gives something, at most `times` times. What fails leaves no trace.
    fn retry<T>(&mut self, times: usize, mut make: impl FnMut(&mut Self) -> Option<T>) -> Option<T> {
        let (checkpoint, inputs) =
            (self.rewriter.module.checkpoint(), self.rewriter.module.arguments(self.entry).len());
        let (place, position) = (self.draw.place(), self.draw.position());
        let (bound, visible, built) = (self.bound.len(), self.visible.len(), self.built.len());
        let (sizes_drawn, hole) = (self.sizes_drawn, self.hole);
        for attempt in 1..=times {
            if let Some(made) = make(self) {
                return Some(made);
            }
            self.rewriter.module.select_arguments(self.entry, &(0..inputs).collect::<Vec<_>>());
            self.rewriter.module.roll_back(checkpoint);
            self.visible.truncate(visible);
            self.built.truncate(built);
            (self.sizes_drawn, self.hole) = (sizes_drawn, hole);
            for (slot, _) in self.bound.drain(bound..) {
                self.slots[slot] = Val::Unset;
            }
            if attempt == times || self.retries == 0 || !self.draw.take_back(position) {
                break;
            }
            self.retries -= 1;
            self.draw.go_to(place);
        }
        None
    }

    /// Adds an op to the current block, if it is well typed.
    fn build(
        &mut self,
        name: Name,
        operands: &[Value],
        fields: Fields,
        attrs: Dict,
        results: Option<Types>,
    ) -> Option<Op> {
        let operands: smallvec::SmallVec<[Val; 4]> = operands.iter().copied().map(Val::Value).collect();
        let built = self
            .rewriter
            .build_at(Point::End(self.block), None, |rewriter| rewriter.build(name, &operands, fields, attrs, results));
        let op = built.ok().and(self.rewriter.module.last_op(self.block))?;
        let is_small = |result| self.ty(result).element_count().is_none_or(|count| count <= self.most_elements());
        self.rewriter.module.results(op).all(is_small).then_some(())?;
        self.visible.extend(self.rewriter.module.results(op));
        self.built.push(op);
        Some(op)
    }

    fn sole_result(&self, op: Op) -> Option<Value> {
        itertools::Itertools::exactly_one(self.rewriter.module.results(op)).ok()
    }
}
