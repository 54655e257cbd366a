//! MLIR's `ml_program`, in which TensorFlow keeps globals. Only the syntax of its ops is known.

use ir::Attr;
use ir::ops::{Dialect, OpDef};
use ir::spell::{Spell, SpellAttr};
use mlir::text::{OpState, Parser, Printer, Read, View, WithSyntax};

use crate::shared::syntax::{read_symbol_name, read_visibility, write_visibility};

pub fn dialect() -> Dialect {
    let ops = [
        OpDef::unknown("ml_program.global").syntax(read_global, write_global),
        OpDef::unknown("ml_program.global_load").syntax(read_load, write_load),
        OpDef::unknown("ml_program.global_load_const").syntax(read_load, write_load),
        OpDef::unknown("ml_program.global_store").syntax(read_store, write_store),
    ];
    Dialect::new("ml_program", ops)
}

/// ` private mutable @name(value) : type {…}`
fn read_global(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    read_visibility(p, op);
    if p.eat("mutable") {
        op.set("is_mutable", Attr::Unit);
    }
    read_symbol_name(p, op)?;
    if p.at("(") {
        op.set("value", p.between("(", ")", Parser::attr)?);
    }
    op.set("type", Attr::Type(p.colon_type()?));
    p.attrs(op)
}

fn write_global(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (name, ty, []) = (op.get("sym_name")?.as_str()?, op.get("type")?.as_type()?, op.plain()?);
    op.get("sym_visibility").and_then(|_| write_visibility(p, op))?;
    p.text_if(op.get("is_mutable").is_some(), " mutable").text(" ").symbol(name);
    if let Some(value) = op.get("value") {
        p.text("(").attr(value).text(")");
    }
    p.text(" : ").ty(ty).attrs(op, &["sym_name", "sym_visibility", "is_mutable", "value", "type"]).done()
}

fn global<'a>(op: &'a View<'_>) -> Option<&'a Attr> {
    op.get("global").filter(|global| matches!(global, Attr::Symbol(_) | Attr::SymbolPath(_)))
}

/// ` @global : type {…}`
fn read_load(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.set("global", p.symbol_attr()?);
    op.results.push(p.colon_type()?);
    p.attrs(op)
}

fn write_load(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (result, []) = (op.result()?, op.plain()?);
    p.text(" ").attr(global(op)?).text(" : ").ty(result).attrs(op, &["global"]).done()
}

/// ` @global = %value : type {…}`
fn read_store(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.set("global", p.symbol_attr()?);
    p.expect("=")?;
    p.typed_operands(op)?;
    p.attrs(op)
}

fn write_store(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let value = op.plain::<1>().filter(|_| op.results.is_empty())?;
    p.text(" ").attr(global(op)?).text(" = ").typed_values(op.module, &value).attrs(op, &["global"]).done()
}
