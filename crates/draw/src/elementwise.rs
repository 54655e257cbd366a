//! Recipes for ops that compute each element on its own.

use std::sync::OnceLock;

use ir::ops::{OpDef, Site};
use ir::{Dict, Elem, Shape, Type, Value, name};

use crate::{Elems, Node, Want};

/// Generates these operands, all of one type.
pub fn alike(n: &mut dyn Node<'_>, indices: std::ops::Range<usize>, want: &Want) -> Option<Value> {
    let order = n.by_pliancy(indices);
    let first = n.operand(*order.first()?, want)?;
    let same = Want::of(n.ty(first));
    order[1..].iter().try_for_each(|&index| n.exact_operand(index, &same).map(drop))?;
    Some(first)
}

/// For an op whose operands share a type. If it has the field `elem`, it converts.
pub fn uniform() -> impl Fn(&mut dyn Node<'_>) -> Option<()> + Send + Sync {
    let typings = OnceLock::new();
    move |n| {
        let known: &Vec<_> = typings.get_or_init(|| typings_of(n.def()));
        draw_uniform(n, known)
    }
}

/// The element types that an op takes, and what it gives for each. There are none if it has required fields.
fn typings_of(def: &OpDef) -> Vec<(Elems, Elems)> {
    let gives = |elem: Elem| {
        let operands = std::iter::repeat_n(Type::tensor(&[], elem), def.operands.len()).collect();
        let site = Site { def, operands, fields: &Dict::EMPTY, regions: Vec::new(), declared: None, callee: None };
        Some((Elems::only(elem), Elems::only(site.infer().ok()?.first()?.elem()?)))
    };
    Elems::ALL.iter().filter_map(gives).collect()
}

fn draw_uniform(n: &mut dyn Node<'_>, typings: &[(Elems, Elems)]) -> Option<()> {
    let count = n.def().operands.len();
    n.runs_of(0);
    let wanted = n.want().elems;
    let taken = Elems::union(typings.iter().map(|(taken, _)| *taken));
    let suited = Elems::union(typings.iter().filter(|(_, given)| wanted.meets(*given)).map(|(taken, _)| *taken));
    let mut want = n.want().with_elems(if typings.is_empty() { Elems::ALL } else { taken.preferring(suited) });
    if let Some(scalar) = n.want().other.filter(|ty| !ty.is_tensor() && ty.elem().is_some()) {
        want = Want::of(scalar.with_element(n.elem(want.elems)));
    }
    alike(n, 0..count, &want)?;
    if n.def().field(name!("elem")).is_some() {
        // Round trips are what rules about conversions look for.
        let seen = n.draw().chance(25).then(|| n.in_sight(&Want::default().with_elems(wanted))).flatten();
        n.set("elem", |g| Some(seen.map(|seen| g.ty(seen).element()).unwrap_or_else(|| g.elem(wanted).into()).into()))?;
    }
    Some(())
}

/// Generates an operand that has the shape of `like` or, at times, none.
pub fn shaped_or_scalar(n: &mut dyn Node<'_>, index: usize, like: Type, elem: Elem) -> Option<Value> {
    let (full, scalar) =
        (like.with_element(elem), if like.is_tensor() { Type::tensor(&[], elem) } else { elem.into() });
    let want = Want::of(if n.draw().chance(20) { scalar } else { full });
    n.operand_if(index, &want, &|ty| ty == full || ty == scalar)
}

/// For a predicate and the two values that it chooses between.
pub fn select(n: &mut dyn Node<'_>) -> Option<()> {
    let mut want = Want { contents: None, ..n.want() };
    if n.by_pliancy(0..3)[0] == 0 && n.want().other.is_none() {
        // A comparison binds the values that are then chosen between, so it goes first.
        let predicate = n.operand(0, &want.with_elems(Elems::only(Elem::Bool)))?;
        want.shape = n.shape_of(predicate).filter(|shape| !shape.is_empty()).map(Shape::from).or(want.shape);
    }
    let chosen = alike(n, 1..3, &want).map(|chosen| n.ty(chosen))?;
    shaped_or_scalar(n, 0, chosen, Elem::Bool).map(drop)
}
