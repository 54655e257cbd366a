//! What a recipe may ask of the program around its op.

use ir::ops::{Grid, Operator, Purpose};
use ir::{Attr, Elem, Module, Name, Op, Shape, Type, Value};

use crate::{Choices, Elems, Plain, Sketch, Want};

/// A program that is being generated. What cannot be made to fit gives `None`, and is drawn again.
pub trait Generate {
    /// Every random decision is taken here, so that it can be redrawn and shrunk.
    fn draw(&mut self) -> &mut Choices;
    fn module(&self) -> &Module;

    /// The processes that the program is for. Asking makes it say so.
    fn grid(&mut self) -> Grid;
    /// How long to make a run of operands or results: as `usual`, but longer in some programs.
    fn run_length(&mut self, usual: usize) -> usize;
    /// Whether the tensors of this program have many axes.
    fn is_deep(&self) -> bool;
    fn size(&mut self) -> i64;
    fn shape(&mut self, rank: usize) -> Shape;
    fn shape_for(&mut self, want: &Want) -> Shape;
    /// Another shape with as many elements, and of `rank` if that is given.
    fn regrouped(&mut self, shape: &[i64], rank: Option<usize>) -> Shape;
    /// The element types that this search keeps to, where it has a choice.
    fn elems(&self) -> Elems;
    fn elem(&mut self, among: Elems) -> Elem;
    /// For indices. Where an axis is long, they are often too narrow to reach its end.
    fn index_elems(&mut self) -> Elems;
    fn type_for(&mut self, want: &Want) -> Option<Type>;
    /// A number for a splat or a field.
    fn number(&mut self, elem: Elem) -> Plain;
    /// The elements of a constant: those that `want` has in mind, or else any.
    fn elements(&mut self, ty: Type, want: &Want) -> Option<Attr>;
    /// One of the strings in the rule that is being fuzzed.
    fn mentioned_string(&mut self) -> Option<Attr>;

    /// Any value that `want` admits.
    fn free(&mut self, want: &Want) -> Option<Value>;
    /// A new argument of `@main` or, where that is out of reach, the next best thing.
    fn input(&mut self, want: &Want) -> Option<Value>;
    /// One of the values that may be used here.
    fn in_sight(&mut self, want: &Want) -> Option<Value>;
    /// A constant with these elements, repeated as needed.
    fn constant_holding(&mut self, ty: Type, contents: &[Plain]) -> Option<Value>;
    /// A value up to two ops away from what is in sight.
    fn computation(&mut self, ty: Type) -> Option<Value>;
    /// What some op makes of `value`, in the same type.
    fn derived(&mut self, value: Value) -> Option<Value>;
    /// Whether the rule's guards look for ops.
    fn has_motifs(&self) -> bool;
    /// Something that they look for.
    fn sought(&mut self, want: &Want) -> Option<Value>;
    /// Adds an op with an effect, this often.
    fn maybe_effect(&mut self, percent: u64);
    /// Runs `make` with its ops going before the region ops that are being filled.
    fn outside(&mut self, make: &mut dyn FnMut(&mut dyn Generate) -> Option<Value>) -> Option<Value>;

    /// Adds an op with one result, if it is well typed.
    fn add(&mut self, op: Sketch, operands: &[Value]) -> Option<Value>;
    /// The type that such an op would have.
    fn type_of(&mut self, op: Sketch, operands: &[Value]) -> Option<Type>;
    /// The latest op of this name.
    fn twin(&self, name: Name) -> Option<Op>;
}

impl dyn Generate + '_ {
    pub fn ty(&self, value: Value) -> Type {
        self.module().ty(value)
    }

    pub fn shape_of(&self, value: Value) -> Option<&'static [i64]> {
        self.ty(value).static_shape()
    }

    /// Runs `make` with choices of its own, so that how many it takes changes no other.
    pub fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.draw().enter(None);
        let made = make(self);
        self.draw().go_to(outer);
        made
    }

    pub fn apply<const N: usize>(
        &mut self,
        name: &str,
        operands: &[Value],
        fields: [(&str, Plain); N],
    ) -> Option<Value> {
        self.add(Sketch::new(name, fields), operands)
    }

    /// Applies one of the default dialect's operators.
    pub fn operate(&mut self, operator: Operator, operands: [Value; 2]) -> Option<Value> {
        let registry = &self.module().registry;
        let op = registry.serving(Purpose::Operator(operator), registry.default_dialect()).next()?.name;
        self.apply(op.as_str(), &operands, [])
    }

    /// Values of these types, computed from what is in sight, perhaps with an effect on the way.
    pub fn body(&mut self, yields: &[Type]) -> Option<Vec<Value>> {
        self.maybe_effect(15);
        yields.iter().map(|&ty| self.scoped(|g| g.computation(ty))).collect()
    }
}
