//! How the fuzzer draws the ops that go between tensors and scalars.

use draw::{Node, Want};
use ir::{Elem, Shape};

pub(super) fn extract(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = n.draw().below(3);
    let want = n.want().reshaped(None).of_rank(Some(n.runs_of(proposed)));
    let shape = n.operand(0, &want).and_then(|tensor| n.shape_of(tensor))?;
    for (axis, &size) in shape.iter().enumerate() {
        let index = n.draw().between(0, size - 1);
        n.operand(1 + axis, &Want::of(Elem::Index.into()).holding([index]))?;
    }
    Some(())
}

pub(super) fn from_elements(n: &mut dyn Node<'_>) -> Option<()> {
    let wanted = n.want().elems;
    let (count, elem) = (n.runs_of(1), n.elem(wanted));
    (0..count).try_for_each(|index| n.operand(index, &Want::of(elem.into())).map(drop))?;
    n.ints("shape", |_| Some(if count == 1 { Shape::new() } else { Shape::from_elem(count as i64, 1) })).map(drop)
}
