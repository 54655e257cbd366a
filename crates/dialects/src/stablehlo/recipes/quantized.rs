//! Quantization, and its inverse.

use draw::{Elems, Node, Want};
use ir::Type;

fn floats(n: &mut dyn Node<'_>) -> Elems {
    let expressed = n.want().other.and_then(|ty| ty.expressed().elem()).map_or(n.want().elems, Elems::only);
    Elems::such_that(|elem| elem.is_float() && elem.bits() >= 16).preferring(expressed)
}

fn any_quantized(n: &mut dyn Node<'_>) -> Type {
    let (want, floats) = (n.want(), floats(n));
    let (shape, expressed) = (n.shape_for(&want), n.elem(floats));
    n.draw().quantized(&shape, expressed)
}

pub fn quantize(n: &mut dyn Node<'_>) -> Option<()> {
    let floats = floats(n);
    let want = if n.draw().chance(20) { Want::of(any_quantized(n)) } else { n.want().with_elems(floats) };
    let ty = n.operand(0, &want).map(|operand| n.ty(operand).expressed())?;
    let wanted = n.want().other.filter(|wanted| wanted.quantized().is_some());
    let drawn = n.draw().quantized(ty.static_shape()?, ty.elem()?);
    n.set("elem", |_| Some(wanted.unwrap_or(drawn).element().into())).map(drop)
}

pub fn dequantize(n: &mut dyn Node<'_>) -> Option<()> {
    let ty = any_quantized(n);
    n.operand(0, &Want::of(ty)).map(drop)
}
