//! Floats as real numbers, for a loose rule whose comparisons and extrema are beyond algebra.

use std::fmt::Write;

use ir::Elem;
use ir::tensor::{Binary, Direction, Function, Order, Unary};
use itertools::Itertools;

use crate::formula::{Formula, Node};
use crate::terms::Head;

fn rational(value: f64) -> Option<String> {
    let (fraction, exponent) = value.is_finite().then(|| libm::frexp(value.abs()))?;
    let (whole, exponent) = (libm::scalbn(fraction, 53) as u64, exponent - 53);
    let steps = (0..exponent.unsigned_abs())
        .step_by(60)
        .map(|done| format!("{}.0", 1u64 << (exponent.unsigned_abs() - done).min(60)));
    let size = format!("({} {whole}.0 1.0 {})", if exponent < 0 { '/' } else { '*' }, steps.format(" "));
    Some(if value < 0.0 { format!("(- {size})") } else { size })
}

fn expression(Node { head, elem, .. }: &Node, operands: &[String]) -> Option<String> {
    use {Binary::*, Unary::*};
    let (all, is_real) = (operands.join(" "), elem.is_float());
    Some(match (*head, operands) {
        (Head::Constant(bits), _) if is_real => rational(f64::from_bits(bits))?,
        (Head::Constant(bits), _) => (bits != 0).to_string(),
        (Head::Same, _) => format!("(= {all})"),
        (Head::Function(Function::Select), _) => format!("(ite {all})"),
        (Head::Function(Function::Compare(direction, Order::Partial | Order::Weak)), _) => {
            let outcomes = [(Direction::LT, '<'), (Direction::EQ, '='), (Direction::GT, '>')].into_iter();
            let taken =
                outcomes.filter(|(outcome, _)| direction.contains(*outcome)).map(|(_, sign)| format!("({sign} {all})"));
            format!("(or false false {})", taken.format(" "))
        }
        (Head::Function(Function::Unary(Not)), _) => format!("(not {all})"),
        (Head::Function(Function::Binary(op @ (And | Or | Xor))), _) => {
            format!("({} {all})", format!("{op:?}").to_lowercase())
        }
        (Head::Function(Function::Unary(IsFinite)), _) => "true".into(),
        (Head::Function(Function::Unary(Negate) | Function::Binary(Subtract)), _) => format!("(- {all})"),
        (Head::Function(Function::Unary(Abs)), [x]) => format!("(ite (< {x} 0.0) (- {x}) {x})"),
        (Head::Function(Function::Unary(Sign)), [x]) => format!("(ite (< {x} 0.0) (- 1.0) (ite (> {x} 0.0) 1.0 0.0))"),
        (Head::Function(Function::Binary(Add)), _) => format!("(+ {all})"),
        (Head::Function(Function::Binary(Multiply)), _) => format!("(* {all})"),
        (Head::Function(Function::Binary(Divide)), _) => format!("(/ {all})"),
        (Head::Function(Function::Binary(Maximum)), _) => format!("(ite (> {all}) {all})"),
        (Head::Function(Function::Binary(Minimum)), _) => format!("(ite (< {all}) {all})"),
        _ => return None,
    })
}

/// Asks whether the first root can be true. Nothing unless the formula has just booleans and floats of one type.
pub fn script(formula: &Formula) -> Option<String> {
    formula
        .nodes
        .iter()
        .map(|node| node.elem)
        .filter(|&elem| elem != Elem::Bool)
        .all_equal_value()
        .ok()
        .filter(|it| it.is_float())?;
    let (mut text, mut declared) = ("(set-logic ALL)\n".to_owned(), Vec::new());
    for (position, node) in formula.nodes.iter().enumerate() {
        let operands = node.operands.iter().map(|operand| format!("n{operand}")).collect_vec();
        let sort = if node.elem.is_float() { "Real" } else { "Bool" };
        let value = match (expression(node, &operands), node.head) {
            (Some(value), _) => value,
            (None, Head::Variable) => {
                writeln!(text, "(declare-const n{position} {sort})").ok()?;
                continue;
            }
            (None, Head::Function(function @ (Function::Unary(_) | Function::Binary(_)))) if node.elem.is_float() => {
                if !declared.contains(&function) {
                    writeln!(
                        text,
                        "(declare-fun f{} ({}) Real)",
                        declared.len(),
                        vec!["Real"; operands.len()].join(" ")
                    )
                    .ok()?;
                    declared.push(function);
                }
                format!("(f{} {})", declared.iter().position(|&it| it == function)?, operands.join(" "))
            }
            _ => return None,
        };
        writeln!(text, "(define-fun n{position} () {sort} {value})").ok()?;
    }
    Some(format!("{text}(assert n{})\n(check-sat)\n", formula.roots[0]))
}
