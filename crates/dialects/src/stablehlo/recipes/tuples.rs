//! Tuples and barriers.

use draw::control::{result_count, result_types};
use draw::{Node, Want};
use ir::{Type, TypeKind};

pub fn passing(n: &mut dyn Node<'_>) -> Option<()> {
    if let Some(TypeKind::Tuple(members)) = n.want().other.map(Type::kind) {
        n.runs_of(members.len());
        return (0..n.operand_count()).try_for_each(|index| {
            n.operand(index, &members.get(index).copied().map(Want::of).unwrap_or_default()).map(drop)
        });
    }
    let (proposed, first) = (result_count(n), n.like_result());
    (0..n.runs_of(proposed))
        .try_for_each(|index| n.operand(index, &if index == 0 { first.clone() } else { Want::default() }).map(drop))
}

pub fn tuple_element(n: &mut dyn Node<'_>) -> Option<()> {
    let count = n.draw().between(1, 3) as usize;
    let mut members = result_types(n, count)?;
    let position = n.draw().below(count);
    members.swap(0, position);
    n.operand(0, &Want::of(Type::new(&TypeKind::Tuple(members))))?;
    n.int("index", |_| Some(position as i64)).map(drop)
}
