//! Integers as bit vectors.

use ir::Elem;
use ir::tensor::{Binary, Direction, Function, Unary};

use super::{Parts, bit};

pub(super) fn literal(width: u32, value: i64) -> String {
    format!("(_ bv{} {width})", value as u64 & u64::MAX >> (64 - width))
}

pub(super) fn resized(x: &str, from: Elem, width: u32) -> String {
    match width.checked_sub(from.bits()) {
        None => format!("((_ extract {} 0) {x})", width - 1),
        Some(more) if from.is_unsigned() => format!("((_ zero_extend {more}) {x})"),
        Some(more) => format!("((_ sign_extend {more}) {x})"),
    }
}

/// From the items and, last, the index.
pub(super) fn pick(operands: &Parts) -> String {
    let [items @ .., (last, _), (index, elem)] = &operands[..] else { unreachable!("a pick has items") };
    let at_most = if elem.is_unsigned() { "bvule" } else { "bvsle" };
    let reachable = items.iter().zip(0..=*elem.int_range().end()).collect::<Vec<_>>();
    let tests = reachable
        .iter()
        .map(|((item, _), at)| format!("(ite ({at_most} {index} {}) {item} ", literal(elem.bits(), *at as i64)));
    tests.chain([last.clone(), ")".repeat(reachable.len())]).collect()
}

/// True if the outcome is among those of `direction`, given when each of the three holds.
pub(super) fn comparison(direction: Direction, [less, equal, greater]: [String; 3]) -> String {
    let unordered = format!("(not (or {less} {equal} {greater}))");
    let outcomes =
        [(Direction::LT, less), (Direction::EQ, equal), (Direction::GT, greater), (Direction::UNORDERED, unordered)];
    let taken = outcomes.into_iter().filter(|(outcome, _)| direction.contains(*outcome));
    bit(format!("(or false false {})", itertools::join(taken.map(|(_, holds)| holds), " ")))
}

pub(super) fn function(function: Function, elem: Elem, operands: &[&str]) -> Option<String> {
    use {Binary::*, Unary::*};
    let (width, a, b) = (elem.bits(), operands[0], operands[operands.len() - 1]);
    let (sign, [zero, one, ones]) =
        (if elem.is_unsigned() { 'u' } else { 's' }, [0, 1, -1].map(|it| literal(width, it)));
    let is_set = |at: u32| format!("(= ((_ extract {at} {at}) {a}) #b1)");
    let quotient = |step: String| format!("(ite (= {b} {zero}) {ones} (bvadd (bv{sign}div {a} {b}) {step}))");
    // Where the truncated quotient lies on the wrong side of the true one, it moves by a step.
    let moved = |side: &str, step: &str| {
        let rest = format!("(bv{sign}rem {a} {b})");
        format!(
            "(ite (and (distinct {rest} {zero}) ({side} (bv{sign}lt {rest} {zero}) (bv{sign}lt {b} {zero}))) {step} {zero})"
        )
    };
    Some(match function {
        Function::Convert(Elem::Bool) => bit(format!("(distinct {a} {zero})")),
        Function::Convert(to) => resized(a, elem, to.bits()),
        Function::Compare(direction, _) => comparison(
            direction - Direction::UNORDERED,
            [format!("(bv{sign}lt {a} {b})"), format!("(= {a} {b})"), format!("(bv{sign}gt {a} {b})")],
        ),
        Function::Unary(Abs) => format!("(ite (bv{sign}lt {a} {zero}) (bvneg {a}) {a})"),
        Function::Unary(Sign) => format!("(ite (bv{sign}lt {a} {zero}) {ones} (ite (= {a} {zero}) {zero} {one}))"),
        Function::Unary(Negate) => format!("(bvneg {a})"),
        Function::Unary(Not) => format!("(bvnot {a})"),
        Function::Unary(CountOnes) => {
            (0..width).fold(zero.clone(), |sum, at| format!("(bvadd {sum} (ite {} {one} {zero}))", is_set(at)))
        }
        Function::Unary(CountLeadingZeros) => (0..width).fold(literal(width, width.into()), |lower, at| {
            format!("(ite {} {} {lower})", is_set(at), literal(width, (width - 1 - at).into()))
        }),
        Function::Binary(Add) => format!("(bvadd {a} {b})"),
        Function::Binary(Subtract) => format!("(bvsub {a} {b})"),
        Function::Binary(Multiply) => format!("(bvmul {a} {b})"),
        Function::Binary(Divide) => quotient(zero.clone()),
        Function::Binary(DivideUp) => quotient(moved("=", &one)),
        Function::Binary(DivideDown) => quotient(moved("distinct", &ones)),
        Function::Binary(Remainder) => format!("(bv{sign}rem {a} {b})"),
        Function::Binary(Maximum) => format!("(ite (bv{sign}gt {a} {b}) {a} {b})"),
        Function::Binary(Minimum) => format!("(ite (bv{sign}lt {a} {b}) {a} {b})"),
        Function::Binary(And) => format!("(bvand {a} {b})"),
        Function::Binary(Or) => format!("(bvor {a} {b})"),
        Function::Binary(Xor) => format!("(bvxor {a} {b})"),
        Function::Binary(ShiftLeft) => format!("(bvshl {a} {b})"),
        Function::Binary(ShiftRightArithmetic) => format!("(bvashr {a} {b})"),
        Function::Binary(ShiftRightLogical) => format!("(bvlshr {a} {b})"),
        Function::Binary(MultiplyHigh) => {
            let [a, b] = [a, b].map(|factor| resized(factor, elem, 2 * width));
            format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1)
        }
        _ => return None,
    })
}
