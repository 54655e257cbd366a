//! How the fuzzer draws CHLO's ops.

use draw::{Node, Plain, Want};

pub(super) fn constant_like(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let like = n.operand(0, &want)?;
    n.set("value", |g| Some(g.number(g.ty(like).elem()?))).map(drop)
}

/// The binary ops, which broadcast as NumPy does.
pub(super) fn broadcasting(n: &mut dyn Node<'_>) -> Option<()> {
    let (order, want) = (n.by_pliancy(0..2), n.like_result());
    let large = n.operand(order[0], &want).map(|large| n.ty(large))?;
    let shape = large.static_shape()?;
    let kept = &shape[n.draw().below(shape.len() + 1)..];
    let small = n.draw().list(kept.len(), |draw, axis| if draw.chance(25) { 1 } else { kept[axis] });
    n.operand(order[1], &Want::of(large.with_shape(&small)))?;
    n.set("broadcast_dimensions", |_| Some(Plain::None)).map(drop)
}

pub(super) fn top_k(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().reshaped(None);
    let last = *n.operand(0, &want).and_then(|operand| n.shape_of(operand))?.last()?;
    n.int("k", |g| Some(g.draw().between(1, last).min(last))).map(drop)
}
