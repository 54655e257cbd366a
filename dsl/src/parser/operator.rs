//! Binary operators: a flat run of operands is read first, and grouped by precedence afterwards.

use std::iter::Peekable;

use chumsky::prelude::*;

use super::recovery::nested;
use super::{Boxed, span};
use crate::ast::{BinaryOp, Expr, ExprKind, Span};
use crate::token::{Kind, Kinds};

pub const ALL: Kinds = Kinds::span(Kind::Bar, Kind::Percent);
/// What the right side of a `let` in a condition may hold.
pub const TIGHTER_THAN_AND: Kinds = Kinds::span(Kind::Equal, Kind::Percent);

/// Greater for an operator that binds tighter. `|`, which is no [`BinaryOp`], is 0.
pub fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        Or => 1,
        And => 2,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 3,
        Range => 4,
        Concat => 5,
        Add | Subtract => 6,
        Multiply | Divide | Remainder => 7,
    }
}

fn binary(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::OrOr => BinaryOp::Or,
        Kind::AndAnd => BinaryOp::And,
        Kind::Equal => BinaryOp::Equal,
        Kind::NotEqual => BinaryOp::NotEqual,
        Kind::Less => BinaryOp::Less,
        Kind::LessEqual => BinaryOp::LessEqual,
        Kind::Greater => BinaryOp::Greater,
        Kind::GreaterEqual => BinaryOp::GreaterEqual,
        Kind::DotDot => BinaryOp::Range,
        Kind::PlusPlus => BinaryOp::Concat,
        Kind::Plus => BinaryOp::Add,
        Kind::Minus => BinaryOp::Subtract,
        Kind::Star => BinaryOp::Multiply,
        Kind::Slash => BinaryOp::Divide,
        Kind::Percent => BinaryOp::Remainder,
        _ => return None,
    })
}

/// An expression, and its span with the parentheses around it.
type Operand = (Expr, Span);

/// Operands joined by any of `operators`.
pub fn chain<'a>(operand: Boxed<'a, Expr>, operators: Kinds) -> Boxed<'a, Expr> {
    let operand = operand.map_with(|expr, matched| (expr, span(matched)));
    let link = any().filter(move |&kind| operators.has(kind)).map(binary).then(operand.clone());
    let run = operand.then(link.repeated().collect::<Vec<_>>()).map_with(|(first, rest), matched| {
        if rest.is_empty() {
            return first.0;
        }
        let span = span(matched);
        let longest_alternative = rest.split(|(op, _)| op.is_none()).map(<[_]>::len).max().unwrap_or(0);
        let levels = longest_alternative + usize::from(longest_alternative < rest.len());
        if !matched.state().grow(levels, span) {
            return Expr { kind: ExprKind::Error, span };
        }
        let mut rest = rest.into_iter().peekable();
        let (first, _) = group(first, &mut rest, 0);
        if rest.peek().is_none() {
            return first;
        }
        let mut alternatives = vec![first];
        while let Some((_, next)) = rest.next() {
            alternatives.push(group(next, &mut rest, 0).0);
        }
        Expr { kind: ExprKind::Alternatives(alternatives), span }
    });
    nested(0, run.boxed())
}

/// Extends `left` with the operators that bind tighter than `floor`.
fn group(
    mut left: Operand,
    rest: &mut Peekable<impl Iterator<Item = (Option<BinaryOp>, Operand)>>,
    floor: u8,
) -> Operand {
    while let Some((Some(op), right)) = rest.next_if(|(op, _)| op.is_some_and(|op| precedence(op) > floor)) {
        let right = group(right, rest, precedence(op));
        let span = left.1.to(right.1);
        left = (Expr { kind: ExprKind::Binary(op, Box::new(left.0), Box::new(right.0)), span }, span);
    }
    left
}
