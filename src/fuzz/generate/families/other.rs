//! Tuples, tokens and scalars.

use ir::{Elem, Shape, Type, TypeKind};

use super::Family;
use super::control::result_count;
use crate::fuzz::generate::Want;
use crate::fuzz::generate::node::Node;
use crate::rewrite::Val;

pub(super) fn family(op: &str) -> Option<Family> {
    Some(match op {
        "stablehlo.optimization_barrier" | "stablehlo.tuple" => passing,
        "stablehlo.get_tuple_element" => tuple_element,
        "tensor.extract" => extract,
        "tensor.from_elements" => from_elements,
        "tensor.cast" | "builtin.unrealized_conversion_cast" => cast,
        _ => return None,
    })
}

fn passing(n: &mut Node<'_, '_>) -> Option<()> {
    if let Some(TypeKind::Tuple(members)) = n.want.other.map(Type::kind) {
        n.runs_of(members.len());
        return (0..n.operand_count()).try_for_each(|index| {
            n.operand(index, &members.get(index).copied().map(Want::of).unwrap_or_default()).map(drop)
        });
    }
    let (proposed, first) = (result_count(n), n.want.with_elems(n.want.elems));
    (0..n.runs_of(proposed))
        .try_for_each(|index| n.operand(index, &if index == 0 { first.clone() } else { Want::default() }).map(drop))
}

fn tuple_element(n: &mut Node<'_, '_>) -> Option<()> {
    let count = n.draw.between(1, 3) as usize;
    let mut members = super::control::result_types(n, count)?;
    let position = n.draw.below(count);
    members.swap(0, position);
    n.operand(0, &Want::of(Type::new(&TypeKind::Tuple(members))))?;
    n.int("index", |_| Some(position as i64)).map(drop)
}

fn extract(n: &mut Node<'_, '_>) -> Option<()> {
    let proposed = n.draw.below(3);
    let want = n.want.reshaped(None).of_rank(Some(n.runs_of(proposed)));
    let shape = n.operand(0, &want).and_then(|tensor| n.shape_of(tensor))?;
    for (axis, &size) in shape.iter().enumerate() {
        let index = n.draw.between(0, size - 1);
        n.operand(1 + axis, &Want::of(Elem::Index.into()).holding([index]))?;
    }
    Some(())
}

fn from_elements(n: &mut Node<'_, '_>) -> Option<()> {
    let wanted = n.want.elems;
    let (count, elem) = (n.runs_of(1), n.elem(wanted));
    (0..count).try_for_each(|index| n.operand(index, &Want::of(elem.into())).map(drop))?;
    n.ints("shape", |_| Some(if count == 1 { Shape::new() } else { Shape::from_elem(count as i64, 1) })).map(drop)
}

fn cast(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want.with_elems(n.want.elems);
    let ty = n.operand(0, &want).map(|source| n.ty(source))?;
    n.set("types", |_| Some(Val::list([ty]))).map(drop)
}
