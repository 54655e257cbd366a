//! Lowers a pattern to the tests that the decision tree can make.

use ir::ops::Traits;
use ir::tensor::Scalar;

use super::{ANY_OPERAND, Form, Key, MOST_DEPTH, Position, number_key};
use crate::lang::library::{Arm, Library};
use crate::lang::tree::{
    BinaryOp, ClauseKind, Expr, ExprKind, Head, Item, Literal, OpPattern, Operands, Pattern, PatternKind,
};

/// Alternatives and operand orders multiply. Past this many forms a part is left to the matcher.
const MOST_FORMS: usize = 64;

/// The test that the guard starts with, if that is `root.is_unused()` or `root.size == 0`.
pub(super) fn guard_key(arm: &Arm) -> Option<Key> {
    let (PatternKind::Named(root, _) | PatternKind::Bind(root)) = arm.roots[0].kind else { return None };
    let ClauseKind::Test(test) = &arm.guard.first()?.kind else { return None };
    let asks = |expr: &Expr, name: &str| {
        matches!(&expr.kind, ExprKind::Builtin(overloads, arguments)
            if overloads[0].name == name && matches!(arguments[0].kind, ExprKind::Slot(slot) if slot == root))
    };
    match &test.kind {
        ExprKind::Binary(BinaryOp::Equal, size, zero) if matches!(zero.kind, ExprKind::Literal(Literal::Int(0))) => {
            asks(size, "size").then_some(Key::Empty)
        }
        _ => asks(test, "is_unused").then_some(Key::Unused),
    }
}

pub(super) fn untested() -> Vec<Form> {
    vec![Form::new()]
}

/// Forms of which one holds wherever `pattern` matches at `position`.
pub(super) fn forms(library: &Library, pattern: &Pattern, position: &Position) -> Vec<Form> {
    let found = match &pattern.kind {
        PatternKind::Named(_, inner)
        | PatternKind::Guarded { pattern: inner, .. }
        | PatternKind::Result { op: inner, .. } => forms(library, inner, position),
        PatternKind::Either(alternatives) => {
            alternatives.iter().flat_map(|one| forms(library, one, position)).collect()
        }
        PatternKind::Op(op) => op_forms(library, op, position),
        _ => vec![
            splat_key(pattern)
                .filter(|_| !position.is_empty())
                .map(|key| (position.clone(), key))
                .into_iter()
                .collect(),
        ],
    };
    let too_many = found.len() > MOST_FORMS && !position.is_empty();
    if too_many || found.iter().any(Form::is_empty) { untested() } else { found }
}

fn splat_key(pattern: &Pattern) -> Option<Key> {
    let number = match &pattern.kind {
        PatternKind::Splat(_) | PatternKind::Near(_) => return Some(Key::Splat),
        PatternKind::Equal(Expr { kind: ExprKind::Literal(literal), .. }) => match *literal {
            Literal::Int(value) => Scalar::Int(value),
            Literal::Bool(value) => Scalar::Int(value.into()),
            Literal::Float(value) => Scalar::Float(value),
            _ => return None,
        },
        _ => return None,
    };
    number_key(number).or(Some(Key::Splat))
}

fn op_forms(library: &Library, op: &OpPattern, position: &Position) -> Vec<Form> {
    let names = match &op.head {
        Head::Named(name) => std::slice::from_ref(name),
        Head::Class { members: Some(members), .. } => members,
        Head::Class { members: None, .. } => return untested(),
    };
    let leading = leading_operands(library, op);
    // For each of the orders in which operands may match, computed once for a whole class.
    let mut by_order: [Option<Vec<Form>>; 2] = [None, None];
    let mut found = Vec::new();
    let twins = has_twin_operands(library, op).then(|| (position.clone(), Key::Twins));
    for &name in names {
        let orders = if library.def(name).has(Traits::COMMUTATIVE) { 2 } else { 1 };
        for (swapped, below) in by_order.iter_mut().enumerate().take(orders) {
            let below = below.get_or_insert_with(|| match floating_operand(op).filter(|_| position.is_empty()) {
                Some(pattern) => forms(library, pattern, &[ANY_OPERAND][..].into()),
                None => operand_forms(library, &leading, position, swapped),
            });
            found.extend(
                below.iter().map(|form| [&[(position.clone(), Key::Op(name))], twins.as_slice(), form].concat()),
            );
        }
    }
    found
}

/// The `p` of `op(.., p, ..)`.
fn floating_operand(op: &OpPattern) -> Option<&Pattern> {
    match &op.operands {
        Operands::Flat(items) if let [Item::Spread(_), Item::One(pattern), ..] = &items[..] => Some(pattern),
        _ => None,
    }
}

/// Whether the pattern is like `x - x`.
fn has_twin_operands(library: &Library, op: &OpPattern) -> bool {
    let is_plain = match (&op.operands, &op.head) {
        (Operands::Flat(items), _) => items.iter().all(|item| matches!(item, Item::One(_))),
        (Operands::Grouped(_), Head::Named(name)) => library.def(*name).operands.iter().all(|group| !group.variadic),
        (Operands::Grouped(_), Head::Class { .. }) => false,
    };
    let [first, second] = op.operand_patterns()[..] else { return false };
    is_plain && matches!((&first.kind, &second.kind), (PatternKind::Bind(a), PatternKind::Bind(b)) if a == b)
}

/// An operand's pattern, and whether the operand may be missing.
type Leading<'a> = (&'a Pattern, bool);

fn operand_forms(library: &Library, leading: &[Leading<'_>], position: &Position, swapped: usize) -> Vec<Form> {
    let mut product = untested();
    for (index, &(pattern, optional)) in
        leading.iter().enumerate().take(if position.len() < MOST_DEPTH { 8 } else { 0 })
    {
        let below: Position = position.iter().copied().chain([(index ^ swapped) as u8]).collect();
        let mut choices = forms(library, pattern, &below);
        if optional && choices != untested() {
            choices.push(vec![(below, Key::Absent)]);
        }
        if product.len() * choices.len() <= MOST_FORMS / 2 {
            product = itertools::iproduct!(&product, &choices)
                .map(|(first, second)| [first.as_slice(), second].concat())
                .collect();
        }
    }
    product
}

/// The patterns of the first operands, as far as their positions are fixed.
fn leading_operands<'a>(library: &Library, op: &'a OpPattern) -> Vec<Leading<'a>> {
    let mut leading = Vec::new();
    match (&op.operands, &op.head) {
        (Operands::Flat(items), _) => drop(push_items(items, true, &mut leading)),
        (Operands::Grouped(patterns), Head::Named(name)) => {
            let groups = &library.def(*name).operands;
            for (group, pattern) in groups.iter().zip(patterns) {
                if !group.variadic {
                    leading.push((pattern, false));
                } else if !push_list(pattern, std::ptr::eq(group, &groups[groups.len() - 1]), &mut leading) {
                    break;
                }
            }
        }
        (Operands::Grouped(_), Head::Class { .. }) => {}
    }
    leading
}

/// Says whether the list's length is fixed, so that what follows it has a position too.
fn push_list<'a>(list: &'a Pattern, is_last: bool, leading: &mut Vec<Leading<'a>>) -> bool {
    match &list.kind {
        PatternKind::List(items) => return push_items(items, is_last, leading),
        // If the list is empty and something follows it, that takes the position.
        PatternKind::Each(each) if is_last => leading.push((&each.element, true)),
        _ => {}
    }
    false
}

fn push_items<'a>(items: &'a [Item<Pattern>], is_last: bool, leading: &mut Vec<Leading<'a>>) -> bool {
    items.iter().enumerate().all(|(index, item)| match item {
        Item::One(pattern) => {
            leading.push((pattern, false));
            true
        }
        Item::Spread(list) => push_list(list, is_last && index + 1 == items.len(), leading),
    })
}
