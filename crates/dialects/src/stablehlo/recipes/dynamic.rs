//! The ops that take as operands what their static twins have as fields.

use std::sync::Arc;

use draw::{Node, Plain, Recipe, Sketch, Want};
use ir::{Elem, Type};

use super::slicing::{PADDING, RANGE};

/// An op that is `fixed`, but for taking these fields of it as operands.
fn with_operands_for(n: &mut dyn Node<'_>, fixed: &str, fields: &[&str]) -> Option<()> {
    let registry = Arc::clone(&n.module().registry);
    Recipe::of(registry.def(fixed.into()))?.follow(n)?;
    let (operands, twin) = (n.operands(), Sketch { name: fixed.into(), fields: n.fields() });
    let ty = n.scoped(|g| g.type_of(twin, &operands))?;
    let elem = n.draw().among([(Elem::I32, 1), (Elem::I64, 1)]);
    for (position, &field) in fields.iter().enumerate() {
        let mut numbers = n.known_ints(field)?;
        // A program may verify although these numbers do not fit.
        let (misfit, by) = (n.draw().below(numbers.len()), n.draw().among([(0, 30), (1, 1), (-1, 1), (4, 1)]));
        if let Some(number) = numbers.get_mut(misfit) {
            *number += by;
        }
        let count = numbers.len() as i64;
        let shape: &[i64] = if field == "padding" { &[count / 2, 2] } else { &[count] };
        n.operand(operands.len() + position, &Want::of(Type::tensor(shape, elem)).holding(numbers))?;
        n.force(field, Plain::None);
    }
    let is_vague = n.want().shape.is_none() && n.draw().chance(50);
    let sizes = ty.static_shape()?.iter().map(|&size| if is_vague { Plain::Dynamic } else { size.into() });
    n.force("shape", Plain::list(sizes));
    Some(())
}

pub fn dynamic_reshape(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.reshape", &["shape"])
}

pub fn dynamic_broadcast_in_dim(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.broadcast_in_dim", &["shape"])?;
    let (from, is_hinted) = (n.peek(0).and_then(|operand| n.shape_of(operand))?, n.draw().chance(30));
    for (hint, is_unit) in [("known_expanding_dimensions", true), ("known_nonexpanding_dimensions", false)] {
        let axes = (0..from.len() as i64).filter(|&axis| (from[axis as usize] == 1) == is_unit);
        n.set(hint, |g| Some(is_hinted.then(|| Plain::list(axes.filter(|_| g.draw().chance(70)))).into()))?;
    }
    Some(())
}

pub fn dynamic_iota(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.iota", &["shape"])
}

pub fn real_dynamic_slice(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.slice", &RANGE)
}

pub fn dynamic_pad(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.pad", &PADDING)
}

pub fn dynamic_gather(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.gather", &["slice_sizes"])
}

pub fn dynamic_conv(n: &mut dyn Node<'_>) -> Option<()> {
    with_operands_for(n, "stablehlo.convolution", &["padding"])
}
