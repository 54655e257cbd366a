//! How an op is drawn, and the recipes that ops of any dialect can use.

use ir::ops::{OpDef, Purpose, Traits};

use crate::{Node, Plain};

type Draw = dyn Fn(&mut dyn Node<'_>) -> Option<()> + Send + Sync;

/// Generates the operands of an op, and settles the fields that depend on them. The other fields are drawn by kind.
///
/// It need not be exact. The op's own inference has the last word, and what that refuses is drawn again.
pub struct Recipe(Box<Draw>);

impl Recipe {
    pub fn of(def: &OpDef) -> Option<&Recipe> {
        def.interfaces.get()
    }

    pub fn follow(&self, node: &mut dyn Node<'_>) -> Option<()> {
        (self.0)(node)
    }

    /// Whether an op that the fuzzer could be asked for has none. Ops that end or define something come with that.
    pub fn is_missing(def: &OpDef) -> bool {
        let is_structure = def.has(Traits::TERMINATOR) || def.purpose == Some(Purpose::Function);
        def.is_native() && !is_structure && Recipe::of(def).is_none()
    }
}

/// Which shapes a recipe can give on request. Of several operands, the one that can adapt least is generated first.
#[derive(Clone, Copy)]
pub enum Pliancy {
    /// Any with as many elements as its operand has.
    Regrouping,
    Any,
}

pub trait Drawn {
    /// Gives an op its [`Recipe`].
    fn drawn(self, recipe: impl Fn(&mut dyn Node<'_>) -> Option<()> + Send + Sync + 'static) -> Self;
}

impl Drawn for OpDef {
    fn drawn(self, recipe: impl Fn(&mut dyn Node<'_>) -> Option<()> + Send + Sync + 'static) -> OpDef {
        self.with(Recipe(Box::new(recipe)))
    }
}

/// Guesses from the op's entry alone, as for a declared op. That seldom meets a tight constraint.
pub fn guess(n: &mut dyn Node<'_>) -> Option<()> {
    n.guess()
}

/// For an op that passes its operands to a function, and gives the results.
pub fn call(n: &mut dyn Node<'_>) -> Option<()> {
    n.draw_call()
}

/// For an op that holds its result in the field `value`.
pub fn constant(n: &mut dyn Node<'_>) -> Option<()> {
    let want = &n.want();
    n.set("value", |g| {
        let ty = g.type_for(want)?;
        let elements = g.elements(ty, want)?;
        if ty.is_tensor() {
            Some(Plain::Attr(elements))
        } else {
            Some(Plain::Scalar(ty.elem()?, ir::tensor::Scalar::of_splat(elements.as_dense()?)?))
        }
    })
    .map(drop)
}

/// For an op that gives its operand the type in the field `types`.
pub fn cast(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let ty = n.operand(0, &want).map(|source| n.ty(source))?;
    n.set("types", |_| Some(Plain::list([ty]))).map(drop)
}
