//! One op in the making, as its recipe sees it.

use std::ops::{Deref, DerefMut, Range};

use ir::ops::{OpDef, Site};
use ir::{Name, Shape, Type, Value};
use smallvec::SmallVec;

use crate::{Generate, Plain, Want};

/// Gives what a region yields, from its arguments.
pub type Fill<'t> = &'t mut dyn FnMut(&mut dyn Generate, &[Value]) -> Option<Vec<Value>>;

/// What a region takes and gives.
#[derive(Clone, Copy)]
pub struct Outline<'o> {
    pub arguments: &'o [Type],
    pub yields: &'o [Type],
}

impl<'o> Outline<'o> {
    pub fn new(arguments: &'o [Type], yields: &'o [Type]) -> Outline<'o> {
        Outline { arguments, yields }
    }
}

/// A recipe asks for operands and proposes fields. The node holds both to what a rule's pattern says of them, so that
/// a recipe need not know whether there is one. It derefs to the [program](Generate) that the op goes into.
pub trait Node<'g> {
    fn program(&self) -> &(dyn Generate + 'g);
    fn program_mut(&mut self) -> &mut (dyn Generate + 'g);
    fn def(&self) -> &'g OpDef;
    /// What is wanted of the first result.
    fn want(&self) -> Want;
    /// Whether the op must have just one result.
    fn is_single(&self) -> bool;
    /// The shape that the result should have, if anything is asked of it.
    fn target(&mut self) -> Option<Shape>;

    /// Proposes how long each run of operands is, and gives how long the pattern lets it be.
    fn runs_of(&mut self, proposed: usize) -> usize;
    /// As [`Node::runs_of`], with a length for each of the op's operands.
    fn runs(&mut self, proposed: &[usize]) -> SmallVec<[usize; 4]>;
    /// Where one of those starts.
    fn run_start(&mut self, group: usize) -> usize;
    fn operand_count(&mut self) -> usize;
    /// The operand at `index`, if it is settled already.
    fn peek(&mut self, index: usize) -> Option<Value>;
    /// Some operands, in the order in which they are best generated.
    fn by_pliancy(&mut self, indices: Range<usize>) -> SmallVec<[usize; 4]>;
    /// Generates an operand, and tries again until its type `fits`.
    fn operand_if(&mut self, index: usize, want: &Want, fits: &dyn Fn(Type) -> bool) -> Option<Value>;
    /// The operands that have been generated.
    fn operands(&self) -> SmallVec<[Value; 4]>;

    /// The value of a field, if it is settled or the pattern leaves no choice.
    fn known(&mut self, name: &str) -> Option<Plain>;
    /// The length that the first of these list fields with a settled length must have.
    fn known_length(&mut self, names: &[&str]) -> Option<usize>;
    /// As [`Node::known_length`], for lists that are empty by default.
    fn known_count(&mut self, names: &[&str]) -> Option<usize>;
    /// See [`set`](#method.set).
    fn settle(&mut self, name: &str, draw: &mut dyn FnMut(&mut dyn Generate) -> Option<Plain>) -> Option<Plain>;
    /// The fields that are settled.
    fn fields(&self) -> Vec<(Name, Plain)>;
    /// Sets a field whatever the pattern says.
    fn force(&mut self, name: &str, value: Plain);

    /// Whether the pattern spells out what is in a region.
    fn spells(&self, region: &str) -> bool;
    /// Settles a region: as the pattern has it, or else from `template`.
    fn set_region(&mut self, name: &str, outline: Outline<'_>, template: Fill<'_>) -> Option<()>;
    /// Settles a list of regions, of which there are `count` unless the pattern says otherwise. Gives their number.
    fn set_regions(&mut self, name: &str, count: usize, outline: Outline<'_>, template: Fill<'_>) -> Option<usize>;

    /// See [`call`](crate::call).
    fn draw_call(&mut self) -> Option<()>;
    /// See [`guess`](crate::guess).
    fn guess(&mut self) -> Option<()>;
}

impl<'g> Deref for dyn Node<'g> + '_ {
    type Target = dyn Generate + 'g;

    fn deref(&self) -> &Self::Target {
        self.program()
    }
}

impl DerefMut for dyn Node<'_> + '_ {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.program_mut()
    }
}

impl dyn Node<'_> + '_ {
    /// Generates an operand, which may turn out other than wanted.
    pub fn operand(&mut self, index: usize, want: &Want) -> Option<Value> {
        self.operand_if(index, want, &|_| true)
    }

    /// Generates an operand that is as wanted.
    pub fn exact_operand(&mut self, index: usize, want: &Want) -> Option<Value> {
        self.operand_if(index, want, &|ty| want.admits(ty))
    }

    /// What is wanted of the result's shape and element type, which an operand may share.
    pub fn like_result(&self) -> Want {
        let want = self.want();
        want.with_elems(want.elems)
    }

    pub fn known_ints(&mut self, name: &str) -> Option<Shape> {
        self.known(name)?.ints()
    }

    pub fn known_int(&mut self, name: &str) -> Option<i64> {
        self.known_ints(name)?.first().copied()
    }

    /// Settles a field to what `draw` gives, as far as the pattern allows.
    pub fn set(&mut self, name: &str, draw: impl FnOnce(&mut dyn Generate) -> Option<Plain>) -> Option<Plain> {
        let mut draw = Some(draw);
        self.settle(name, &mut |g| draw.take()?(g))
    }

    /// Settles a list of integers. The default comes back empty.
    pub fn ints(&mut self, name: &str, draw: impl FnOnce(&mut dyn Generate) -> Option<Shape>) -> Option<Shape> {
        let def = self.def();
        let value = self.set(name, |g| {
            let drawn = draw(g)?;
            // Guards like to compare a field of one op with that of another.
            let twin = g.twin(def.name).filter(|_| g.draw().chance(12) && def.field(name).is_some());
            let echo = twin.and_then(|twin| Site::of(g.module(), twin).field(name)?.as_ints().map(Shape::from));
            Some(Plain::list(echo.filter(|echo| echo.len() == drawn.len()).unwrap_or(drawn)))
        })?;
        if value == Plain::None { Some(Shape::new()) } else { value.ints() }
    }

    /// Settles an integer. The default comes back as zero.
    pub fn int(&mut self, name: &str, draw: impl FnOnce(&mut dyn Generate) -> Option<i64>) -> Option<i64> {
        let value = self.set(name, |g| draw(g).map(Plain::Int))?;
        if value == Plain::None { Some(0) } else { value.ints()?.first().copied() }
    }

    /// Settles a list of `count` strides or dilations, which are all ones by default.
    pub fn steps(&mut self, name: &str, count: usize, percent_unusual: u64) -> Option<Shape> {
        let steps = self.ints(name, |g| {
            let (is_unusual, is_even) = (g.draw().chance(percent_unusual), g.draw().chance(25));
            let options = [(1, if is_even { 0 } else { 3 }), (2, 3), (3, u32::from(!is_even))];
            Some(g.draw().list(count, |draw, _| if is_unusual { draw.among(options) } else { 1 }))
        })?;
        let steps = if steps.is_empty() { Shape::from_elem(1, count) } else { steps };
        (steps.len() == count && steps.iter().all(|step| (1..=64).contains(step))).then_some(steps)
    }
}
