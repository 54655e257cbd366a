//! Ops that compute each element on its own.

use draw::elementwise::{alike, shaped_or_scalar};
use draw::{Elems, Node, Plain, Want};
use ir::{Shape, Type};

pub fn compare(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().with_elems(Elems::ALL);
    let elem = alike(n, 0..2, &want).and_then(|lhs| n.ty(lhs).elem())?;
    n.set("broadcast_dimensions", |_| Some(Plain::None))?;
    // The verifier lets any type of comparison pass, but the specification ties it to the elements.
    let natural = match elem {
        _ if elem.is_unsigned() => "UNSIGNED",
        _ if elem.is_int() => "SIGNED",
        _ => "FLOAT",
    };
    n.set("compare_type", |g| match g.draw().weighted(&[3, 2, u32::from(elem.is_float())]) {
        0 => Some(Plain::None),
        1 => Some(Plain::Case(natural.into())),
        _ => Some(Plain::Case(g.draw().pick(&["TOTALORDER", "WEAKORDER"])?.into())),
    })
    .map(drop)
}

pub fn clamp(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let ty = n.operand(1, &want).map(|operand| n.ty(operand))?;
    [0, 2].into_iter().try_for_each(|index| shaped_or_scalar(n, index, ty, ty.elem()?).map(drop))
}

/// To a narrower type it adds a last axis, and to a wider one it takes that away.
pub fn bitcast(n: &mut dyn Node<'_>) -> Option<()> {
    let as_wide = |bits| Elems::such_that(|elem| elem.bits() == bits && !elem.is_complex());
    let plain = Elems::such_that(|elem| elem.bits() >= 8 && !elem.is_complex());
    let wanted = if n.draw().chance(10) { n.want().elems } else { plain.preferring(n.want().elems) };
    let (to, mut shape) = (n.elem(wanted), n.target());
    let last = shape.as_ref().map_or(Some(n.draw().among([(2, 3), (4, 1)])), |shape| shape.last().copied());
    let from = match (n.draw().weighted(&[4, 2, 1]), last) {
        (1, Some(ratio @ (2 | 4 | 8))) if to.bits() * ratio as u32 <= 64 => {
            shape.as_mut().and_then(Shape::pop);
            as_wide(to.bits() * ratio as u32)
        }
        (2, _) if to.bits() >= 16 => {
            let ratio = n.draw().among([(2, 2), (to.bits() / 8, 1)]);
            shape.get_or_insert_with(|| n.shape_for(&Want::default())).push(ratio.into());
            as_wide(to.bits() / ratio)
        }
        _ if to.is_complex() => Elems::only(to),
        _ => as_wide(to.bits()),
    };
    n.operand(0, &Want { shape, elems: from, ..Want::default() })?;
    n.set("elem", |_| Some(Type::from(to).into())).map(drop)
}

pub fn reduce_precision(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().with_elems(Elems::floats().preferring(n.want().elems));
    n.operand(0, &want)?;
    n.int("exponent_bits", |g| g.draw().pick(&[5, 8, 11, 4, 2]))?;
    n.int("mantissa_bits", |g| g.draw().pick(&[10, 7, 23, 52, 2, 0])).map(drop)
}
