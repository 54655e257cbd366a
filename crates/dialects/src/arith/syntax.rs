//! The irregular ops of `arith`.

use ir::spell::{Spell, SpellType};
use ir::{Attr, Elem, Module, Name, Op, name};
use mlir::text::{OpState, Parser, Printer, Read, View};

/// `%c4`, `%c4_i32`, `%true` or `%cst`.
pub fn constant_name(module: &Module, op: Op) -> Name {
    match module.attr(op, name!("value")) {
        Some(Attr::Bool(value)) => Name::new(&value.to_string()),
        Some(Attr::Int(value, Elem::Index)) => Name::new(&format!("c{value}")),
        Some(Attr::Int(value, elem)) => Name::new(&format!("c{value}_{elem}")),
        _ => name!("cst"),
    }
}

/// ` %condition, %a, %b {…} : type`, with the condition's type first unless it is `i1`.
pub fn read_select(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.operands(op)?;
    let first = p.attrs_and_type(op)?;
    let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Elem::Bool.into(), first) };
    op.results.push(result);
    p.assign_types(op, 0, &[condition, result, result])
}

pub fn write_select(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [condition, on_true, on_false] = op.plain()?.map(|operand| op.module.ty(operand));
    let result = op.result().filter(|&result| on_true == result && on_false == result)?;
    p.text(" ").values(op.operands).attrs(op, &[]).text(" : ");
    if condition == Elem::Bool.into() { p.ty(result) } else { p.types(&[condition, result]) }.done()
}
