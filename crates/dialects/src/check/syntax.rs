//! The ops that StableHLO's interpreter adds for tests.

use ir::ops::FieldKind;
use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, Elem, FloatKind, Sign};
use mlir::text::{OpState, Parser, Printer, Read, View, read_field, write_field};

/// What may follow the operands as `, key = value`, with the attribute that it stands for.
const OPTIONS: [(&str, &str, FieldKind); 5] = [
    ("probe_id", "probe_id", FieldKind::Str),
    ("iter", "iteration", FieldKind::Int(Elem::Int(Sign::Unsigned, 32))),
    ("tolerance", "tolerance", FieldKind::Float(FloatKind::F64)),
    ("max_ulp_difference", "max_ulp_difference", FieldKind::Int(Elem::Int(Sign::Unsigned, 64))),
    ("min_ulp_difference", "min_ulp_difference", FieldKind::Int(Elem::Int(Sign::Unsigned, 64))),
];

pub fn read_options(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    while let Some((_, attribute, kind)) = OPTIONS.into_iter().find(|(key, ..)| p.eat_next_key(key)) {
        op.set(attribute, read_field(p, kind)?);
    }
    p.attrs(op)
}

/// ` %a, %b, key = value : type {…}`
pub fn read_check(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.operands(op)?;
    read_options(p, op)?;
    p.expect(":")?;
    match p.types()?[..] {
        [ty] => op.type_all_operands(ty),
        ref types => p.assign_types(op, 0, types)?,
    }
    if op.name == "interpreter.probe" {
        op.results = op.operands.iter().filter_map(|(_, ty)| *ty).collect();
    }
    p.attrs(op)
}

pub fn write_check(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (name, types, []) = (op.module.name(op.op), op.operand_types(), op.regions()?);
    let shown = if name == "check.expect_close" { &types[..] } else { types.get(..1)? };
    let results = if name == "interpreter.probe" { &types[..] } else { &[] };
    if op.results[..] != *results || !types.iter().all(|ty| shown.contains(ty)) {
        return None;
    }
    p.text(" ").values(op.operands);
    for (key, attribute, kind) in OPTIONS {
        if let Some(value) = op.get(attribute) {
            write_field(p.text(", ").text(key).text(" = "), kind, value)?;
        }
    }
    p.text(" : ").types(shown).attrs(op, &OPTIONS.map(|(_, attribute, _)| attribute)).done()
}

/// ` %a, dense<…> : type {…}`
pub fn read_constant_check(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.expect(",")?;
    let (start, value) = (p.position(), p.attr()?);
    op.type_all_operands(value.elements_type().ok_or_else(|| p.error(start, "expected `dense<…>`"))?);
    op.set("value", value);
    read_options(p, op)
}

pub fn write_constant_check(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [operand] = op.plain().filter(|_| op.results.is_empty())?;
    let value: &Attr = op.get("value").filter(|value| value.elements_type() == Some(op.module.ty(operand)))?;
    p.text(" ").value(operand).text(", ").attr(value).attrs(op, &["value"]).done()
}
