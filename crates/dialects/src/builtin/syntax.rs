//! The custom forms of modules and casts.

use ir::spell::{Spell, SpellAttr, SpellType};
use mlir::text::{Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{read_symbol_name, refuse_disputed, write_typed_operands};

/// ` @name <…> attributes {…} { … }`
pub fn read_module(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if p.at("@") {
        read_symbol_name(p, op)?;
    }
    p.custom_properties(op)?;
    p.keyword_attrs(op)?;
    let body = p.region(&[])?;
    p.ensure_block(body);
    op.regions.push(body);
    Ok(())
}

pub fn write_module(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions().filter(|_| op.operands.is_empty() && op.results.is_empty())?;
    refuse_disputed(op)?;
    op.module.only_block(body).filter(|&block| op.module.arguments(block).is_empty())?;
    if let Some(name) = op.get("sym_name") {
        p.text(" ").symbol(name.as_str()?);
    }
    p.keyword_attrs(op, &["sym_name"]).text(" ").region(op.module, body, Body::Bare).done()
}

/// ` %a : type to type {…}`
pub fn read_cast(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.typed_operands(op)?;
    p.expect("to")?;
    op.results = p.types()?;
    p.attrs(op)
}

pub fn write_cast(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| !op.results.is_empty())?;
    write_typed_operands(p, op, op.operands)?;
    p.text(" to ").types(&op.results).attrs(op, &[]).done()
}
