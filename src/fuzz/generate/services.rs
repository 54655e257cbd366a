//! What the generator offers to the recipes of dialects.

use std::ops::Range;

use draw::{Choices, Elems, Fill, Generate, Node, Outline, Plain, Sketch, Want};
use ir::ops::{Grid, OpDef};
use ir::{Attr, Dict, Elem, Module, Name, Op, Shape, Type, Value};
use smallvec::SmallVec;

use super::node::{Demand, Pending};
use super::{Generator, calls, guess};
use crate::fuzz::syntax::Part;
use crate::lang::tree::{Pattern, PatternKind};
use crate::rewrite::{Coerce, Fields, Val};

pub fn to_val(plain: &Plain) -> Val {
    match *plain {
        Plain::None => Val::None,
        Plain::Bool(truth) => Val::Bool(truth),
        Plain::Int(number) => Val::Int(number),
        Plain::Float(number) => Val::Float(number),
        Plain::Dynamic => Val::Dynamic,
        Plain::Scalar(elem, number) => Val::Scalar(elem, number),
        Plain::Case(name) => Val::Case(name),
        Plain::OpName(name) => Val::OpName(name),
        Plain::Symbol(name) => Val::Symbol(name),
        Plain::Type(ty) => Val::Type(ty),
        Plain::Attr(ref attr) => Val::Attr(attr.clone()),
        Plain::List(ref items) => Val::list(items.iter().map(to_val)),
    }
}

/// Nothing for what belongs to one module.
pub fn to_plain(value: &Val) -> Option<Plain> {
    Some(match *value {
        Val::None => Plain::None,
        Val::Bool(truth) => Plain::Bool(truth),
        Val::Int(number) => Plain::Int(number),
        Val::Float(number) => Plain::Float(number),
        Val::Dynamic => Plain::Dynamic,
        Val::Scalar(elem, number) => Plain::Scalar(elem, number),
        Val::Case(name) => Plain::Case(name),
        Val::OpName(name) => Plain::OpName(name),
        Val::Symbol(name) => Plain::Symbol(name),
        Val::Type(ty) => Plain::Type(ty),
        Val::Attr(ref attr) => Plain::Attr(attr.clone()),
        Val::List(ref items) => Plain::List(items.iter().map(to_plain).collect::<Option<_>>()?),
        _ => return None,
    })
}

pub fn fields_of(op: &Sketch) -> Fields {
    op.fields.iter().filter(|(_, value)| *value != Plain::None).map(|(name, value)| (*name, to_val(value))).collect()
}

impl Generate for Generator<'_> {
    fn draw(&mut self) -> &mut Choices {
        self.draw
    }

    fn module(&self) -> &Module {
        self.rewriter.module
    }

    fn grid(&mut self) -> Grid {
        self.grid.1 = true;
        self.grid.0
    }

    fn run_length(&mut self, usual: usize) -> usize {
        self.scoped(None, |g| {
            if g.is_wide && g.nesting == 0 && g.draw.chance(70) { g.draw.between(4, 9) as usize } else { usual }
        })
    }

    fn is_deep(&self) -> bool {
        self.is_deep
    }

    fn index_elems(&mut self) -> Elems {
        let is_unusual = self.draw.chance(25) || self.stretch.is_some();
        if is_unusual { Elems::ints() } else { Elems::only(Elem::I32) }
    }

    fn derived(&mut self, value: Value) -> Option<Value> {
        let want = Want::of(self.ty(value));
        self.using(value, |g| if g.draw.chance(50) { g.sought(&want) } else { None }.or_else(|| g.computed(&want)))
    }

    fn size(&mut self) -> i64 {
        Generator::size(self)
    }

    fn shape(&mut self, rank: usize) -> Shape {
        Generator::shape(self, rank)
    }

    fn shape_for(&mut self, want: &Want) -> Shape {
        Generator::shape_for(self, want)
    }

    fn regrouped(&mut self, shape: &[i64], rank: Option<usize>) -> Shape {
        Generator::regrouped(self, shape, rank)
    }

    fn elem(&mut self, among: Elems) -> Elem {
        Generator::elem(self, among)
    }

    fn type_for(&mut self, want: &Want) -> Option<Type> {
        Generator::type_for(self, want)
    }

    fn elements(&mut self, ty: Type, want: &Want) -> Option<Attr> {
        Generator::elements(self, ty, want)
    }

    fn free(&mut self, want: &Want) -> Option<Value> {
        Generator::free(self, want)
    }

    fn input(&mut self, want: &Want) -> Option<Value> {
        Generator::input(self, want)
    }

    fn in_sight(&mut self, want: &Want) -> Option<Value> {
        Generator::in_sight(self, want)
    }

    fn computation(&mut self, ty: Type) -> Option<Value> {
        Generator::computation(self, ty)
    }

    fn maybe_effect(&mut self, percent: u64) {
        Generator::maybe_effect(self, percent)
    }

    fn elems(&self) -> Elems {
        self.setting.elems
    }

    fn number(&mut self, elem: Elem) -> Plain {
        to_plain(&Generator::number(self, elem)).into()
    }

    fn mentioned_string(&mut self) -> Option<Attr> {
        self.draw.pick(&self.setting.bias.strings)
    }

    fn constant_holding(&mut self, ty: Type, contents: &[Plain]) -> Option<Value> {
        Generator::constant_holding(self, ty, &contents.iter().map(to_val).collect::<Vec<_>>())
    }

    fn has_motifs(&self) -> bool {
        !self.setting.bias.motifs.is_empty()
    }

    fn sought(&mut self, want: &Want) -> Option<Value> {
        self.retry(2, |g| g.motif(want).filter(|&value| want.admits(g.ty(value))))
    }

    fn outside(&mut self, make: &mut dyn FnMut(&mut dyn Generate) -> Option<Value>) -> Option<Value> {
        Generator::outside(self, |g| make(g))
    }

    fn add(&mut self, op: Sketch, operands: &[Value]) -> Option<Value> {
        let op = self.build(op.name, operands, fields_of(&op), Dict::EMPTY, None)?;
        self.sole_result(op)
    }

    fn type_of(&mut self, op: Sketch, operands: &[Value]) -> Option<Type> {
        let (mut op, mut inferred) = (Some(op), None);
        // A failure leaves no trace.
        self.retry::<()>(1, |g| {
            inferred = g.add(op.take()?, operands).map(|value| g.ty(value));
            None
        });
        inferred
    }

    fn twin(&self, name: Name) -> Option<Op> {
        self.built.iter().rev().copied().find(|&op| self.rewriter.module.name(op) == name)
    }
}

impl<'a> Node<'a> for Pending<'_, 'a> {
    fn program(&self) -> &(dyn Generate + 'a) {
        &**self
    }

    fn program_mut(&mut self) -> &mut (dyn Generate + 'a) {
        &mut **self
    }

    fn def(&self) -> &'a OpDef {
        self.def
    }

    fn want(&self) -> Want {
        self.want.clone()
    }

    fn is_single(&self) -> bool {
        self.single
    }

    fn target(&mut self) -> Option<Shape> {
        Pending::target(self)
    }

    fn runs_of(&mut self, proposed: usize) -> usize {
        Pending::runs_of(self, proposed)
    }

    fn runs(&mut self, proposed: &[usize]) -> SmallVec<[usize; 4]> {
        Pending::runs(self, proposed)
    }

    fn run_start(&mut self, group: usize) -> usize {
        self.operand_range(group).map_or(0, |run| run.start)
    }

    fn operand_count(&mut self) -> usize {
        Pending::operand_count(self)
    }

    fn peek(&mut self, index: usize) -> Option<Value> {
        Pending::peek(self, index)
    }

    fn by_pliancy(&mut self, indices: Range<usize>) -> SmallVec<[usize; 4]> {
        Pending::by_pliancy(self, indices)
    }

    fn operand_if(&mut self, index: usize, want: &Want, fits: &dyn Fn(Type) -> bool) -> Option<Value> {
        Pending::operand_if(self, index, want, fits)
    }

    fn known_length(&mut self, names: &[&str]) -> Option<usize> {
        Pending::known_length(self, names)
    }

    fn operands(&self) -> SmallVec<[Value; 4]> {
        Pending::operands(self)
    }

    fn known(&mut self, name: &str) -> Option<Plain> {
        let value = Pending::known(self, name)?;
        self.unpacked(&value)
    }

    fn known_count(&mut self, names: &[&str]) -> Option<usize> {
        let is_default = names.iter().any(|name| matches!(self.demand(name), Demand::Default));
        if is_default { Some(0) } else { self.known_length(names) }
    }

    fn settle(&mut self, name: &str, draw: &mut dyn FnMut(&mut dyn Generate) -> Option<Plain>) -> Option<Plain> {
        let value = self.set(name, |g| draw(g).as_ref().map(to_val))?;
        self.unpacked(&value)
    }

    fn fields(&self) -> Vec<(Name, Plain)> {
        self.fields.iter().filter_map(|(name, value)| Some((*name, to_plain(value)?))).collect()
    }

    fn force(&mut self, name: &str, value: Plain) {
        self.fields.retain(|(set, _)| *set != name);
        self.fields.push((name.into(), to_val(&value)));
    }

    fn spells(&self, region: &str) -> bool {
        let is_closure =
            |part: Part<'_>| matches!(part, Part::Pattern(Pattern { kind: PatternKind::Region { .. }, .. }));
        self.field_pattern(region).is_some_and(|body| Part::Pattern(body).walk().any(is_closure))
    }

    fn set_region(&mut self, name: &str, outline: Outline<'_>, template: Fill<'_>) -> Option<()> {
        Pending::set_region(self, name, outline, &mut |g, given| template(g, given))
    }

    fn set_regions(&mut self, name: &str, count: usize, outline: Outline<'_>, template: Fill<'_>) -> Option<usize> {
        Pending::set_regions(self, name, count, outline, &mut |g, given| template(g, given))
    }

    fn draw_call(&mut self) -> Option<()> {
        calls::call(self)
    }

    fn guess(&mut self) -> Option<()> {
        guess::unfamiliar(self)
    }
}

impl Pending<'_, '_> {
    /// A field's value, with a list in place of a constant's elements.
    fn unpacked(&self, value: &Val) -> Option<Plain> {
        match self.rewriter.ints(value) {
            Ok(numbers) if matches!(value, Val::Attr(_) | Val::Value(_)) => Some(Plain::list(numbers)),
            _ => to_plain(value),
        }
    }
}
