//! Satisfies the equalities of a guard by construction.
//!
//! When `axis == x.rank - 1` fails, the other side is evaluated as the matcher saw it, and the name is
//! pinned to the result. The same choices then give a program that differs only in what follows from that.

use draw::Plain;
use ir::Shape;

use super::generate::{Bias, to_plain};
use super::subject::Genome;
use super::syntax::Part;
use crate::lang::tree::{BinaryOp, Expr, ExprKind, Slot};
use crate::rewrite::{Coerce, Frames, Miss, Rewriter, Val};

/// Names, each with what it is to stand for. That of a value is pinned to a type.
pub type Pins = Vec<(Slot, Plain)>;

/// Pins a name so that an equality in the clause that failed would hold. Gives whether there was one.
pub fn pin(rewriter: &mut Rewriter<'_>, bias: &Bias<'_>, miss: &Miss, genome: &mut Genome) -> bool {
    let mut mends: Vec<((Slot, Plain), Pins)> = Vec::new();
    rewriter.in_frame(miss.slots.len(), miss.slots.iter().cloned(), |rewriter| {
        for expr in bias.clauses_at(miss.span).flat_map(|clause| Part::Clause(clause).exprs()) {
            let ExprKind::Binary(BinaryOp::Equal, left, right) = expr else { continue };
            let (Ok(ours), Ok(theirs)) = (rewriter.evaluator().eval(left), rewriter.evaluator().eval(right)) else {
                continue;
            };
            if !rewriter.evaluator().equal(&ours, &theirs) {
                for (side, other, wanted) in [(left, right, theirs), (right, left, ours)] {
                    mends.extend(solve(rewriter, side, wanted).map(|pin| (pin, types_read(rewriter, other))));
                }
            }
        }
    });
    mends.retain(|(mend, _)| bias.is_drawn(mend.0) && !genome.pins.contains(mend));
    let choices = &mut genome.choices;
    choices.go_to(Default::default());
    choices.enter(Some(!(miss.span.start as u64)));
    let Some((mend, mut pins)) = choices.pick(&mends) else { return false };
    // What the wanted value was computed from must not move to suit it.
    pins.retain(|(slot, _)| bias.is_drawn(*slot) && !matches!(mend.1, Plain::Type(_)));
    pins.push(mend);
    genome.pins.retain(|(pinned, _)| pins.iter().all(|(slot, _)| slot != pinned));
    genome.pins.extend(pins);
    true
}

/// The values that `expr` reads, each with its type.
fn types_read(rewriter: &Rewriter<'_>, expr: &Expr) -> Pins {
    let typed = |slot| match rewriter.slot(slot) {
        Val::Value(value) => Some((slot, Plain::Type(rewriter.module.ty(*value)))).filter(|(_, ty)| is_drawable(ty)),
        _ => None,
    };
    Part::Expr(expr).slots().filter_map(typed).collect()
}

/// The name to pin, and to what, for `expr` to come out as `wanted`.
fn solve(rewriter: &mut Rewriter<'_>, expr: &Expr, wanted: Val) -> Option<(Slot, Plain)> {
    match &expr.kind {
        ExprKind::Slot(slot) => match (rewriter.slot(*slot), wanted) {
            (Val::Value(_) | Val::Op(_), wanted) if !matches!(wanted, Val::Type(_)) => None,
            (_, wanted) => Some((*slot, to_plain(&wanted).filter(is_drawable)?)),
        },
        ExprKind::Index(list, index) => {
            let mut items = rewriter.evaluator().eval(list).and_then(|items| rewriter.list(&items)).ok()?.to_vec();
            let position =
                rewriter.evaluator().eval(index).and_then(|index| rewriter.position(&index, items.len())).ok()?;
            items[position] = wanted;
            solve(rewriter, list, Val::list(items))
        }
        ExprKind::Builtin(overloads, arguments) => {
            let [receiver] = &arguments[..] else { return None };
            let ty = rewriter.evaluator().eval(receiver).and_then(|typed| rewriter.ty(&typed)).ok();
            let wanted = match overloads[0].name {
                "float" | "int" | "sorted" => wanted,
                "type" => rewriter.ty(&wanted).ok()?.into(),
                "elem" => ty?.with_element(rewriter.ty(&wanted).ok()?).into(),
                "shape" => ty?.with_shape(&rewriter.shape(&wanted).ok()?).into(),
                "rank" => {
                    let sizes = ty?.shape()?.iter().copied().chain([2, 3, 2, 2, 2, 2]);
                    ty?.with_shape(&sizes.take(rewriter.position(&wanted, 7).ok()?).collect::<Shape>()).into()
                }
                _ => return None,
            };
            solve(rewriter, receiver, wanted)
        }
        _ => None,
    }
}

/// Programs are generated with all their sizes known, and with their own functions.
fn is_drawable(value: &Plain) -> bool {
    match value {
        Plain::None | Plain::Dynamic | Plain::Symbol(_) => false,
        Plain::Type(ty) => !ty.is_tensor() || ty.static_shape().is_some(),
        Plain::List(items) => items.iter().all(is_drawable),
        _ => true,
    }
}
