//! Satisfies the equalities of a guard by construction.
//!
//! When `axis == x.rank - 1` fails, the other side is evaluated as the matcher saw it, and the name is
//! pinned to the result. The same choices then give a program that differs only in what follows from that.

use super::generate::Clues;
use super::subject::Recipe;
use super::syntax::Part;
use crate::ir::Shape;
use crate::rules::engine::Miss;
use crate::rules::tree::{BinaryOp, Expr, ExprKind, Slot};
use crate::rules::{Engine, Val};

/// Names, each with what it is to stand for. That of a value is pinned to a type.
pub type Pins = Vec<(Slot, Val)>;

/// Pins a name so that an equality in the clause that failed would hold. Gives whether there was one.
pub fn pin(engine: &mut Engine<'_>, clues: &Clues<'_>, miss: &Miss, recipe: &mut Recipe) -> bool {
    let mut mends = Pins::new();
    engine.in_frame(miss.slots.len(), miss.slots.iter().cloned(), |engine| {
        for expr in clues.clauses_at(miss.span).flat_map(|clause| Part::Clause(clause).exprs()) {
            let ExprKind::Binary(BinaryOp::Equal, left, right) = expr else { continue };
            let (Ok(ours), Ok(theirs)) = (engine.eval(left), engine.eval(right)) else { continue };
            if !engine.equal(&ours, &theirs) {
                mends.extend([solve(engine, left, theirs), solve(engine, right, ours)].into_iter().flatten());
            }
        }
        let is_tried = |engine: &mut Engine<'_>, (slot, value): &(Slot, Val)| {
            recipe.pins.iter().any(|(pinned, to)| pinned == slot && engine.equal(to, value))
        };
        mends.retain(|mend| clues.is_drawn(mend.0) && !is_tried(engine, mend));
    });
    let choices = &mut recipe.choices;
    choices.go_to(Default::default());
    choices.enter(Some(!(miss.span.start as u64)));
    let Some((slot, value)) = choices.pick(&mends) else { return false };
    recipe.pins.retain(|(pinned, _)| *pinned != slot);
    recipe.pins.push((slot, value));
    true
}

/// The name to pin, and to what, for `expr` to come out as `wanted`.
fn solve(engine: &mut Engine<'_>, expr: &Expr, wanted: Val) -> Option<(Slot, Val)> {
    match &expr.kind {
        ExprKind::Slot(slot) => match (engine.slot(*slot), wanted) {
            (Val::Value(_) | Val::Op(_), wanted) if !matches!(wanted, Val::Type(_)) => None,
            (_, wanted) => is_plain(&wanted).then_some((*slot, wanted)),
        },
        ExprKind::Index(list, index) => {
            let mut items = engine.eval(list).and_then(|items| engine.list(&items)).ok()?.to_vec();
            let position = engine.eval(index).and_then(|index| engine.position(&index, items.len())).ok()?;
            items[position] = wanted;
            solve(engine, list, Val::list(items))
        }
        ExprKind::Builtin(overloads, arguments) => {
            let [receiver] = &arguments[..] else { return None };
            let ty = engine.eval(receiver).and_then(|typed| engine.ty(&typed)).ok();
            let wanted = match overloads[0].name {
                "float" | "int" | "sorted" => wanted,
                "type" => engine.ty(&wanted).ok()?.into(),
                "elem" => ty?.with_element(engine.ty(&wanted).ok()?).into(),
                "shape" => ty?.with_shape(&engine.shape(&wanted).ok()?).into(),
                "rank" => {
                    let sizes = ty?.shape()?.iter().copied().chain([2, 3, 2, 2, 2, 2]);
                    ty?.with_shape(&sizes.take(engine.position(&wanted, 7).ok()?).collect::<Shape>()).into()
                }
                _ => return None,
            };
            solve(engine, receiver, wanted)
        }
        _ => None,
    }
}

/// Whether it means the same in another module.
fn is_plain(value: &Val) -> bool {
    match value {
        Val::List(items) => items.iter().all(is_plain),
        Val::Type(ty) => !ty.is_tensor() || ty.static_shape().is_some(),
        Val::Case(_) | Val::Attr(_) | Val::OpName(_) => true,
        _ => value.is_number(),
    }
}
