//! Structured control flow.

use ir::spell::{Spell, SpellType};
use ir::{Attr, Elem, Region, Type};
use mlir::text::{Argument, Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{
    implied_entry, read_arrow_types, read_assignments, read_return, write_assignments, write_typed_operands,
};

const YIELD: &str = "scf.yield";

/// A region whose final yield may be left out.
fn read_body(p: &mut Parser<'_>, arguments: &[Argument]) -> Read<Region> {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, YIELD);
    Ok(region)
}

fn write_arrow_types<'p, 'a>(p: &'p mut Printer<'a>, types: &[Type]) -> &'p mut Printer<'a> {
    if types.is_empty() { p } else { p.text(" -> (").types(types).text(")") }
}

/// `(%condition) {…} %a, %b : type, type`
pub fn read_condition(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.operands.push((p.between("(", ")", Parser::operand)?, Some(Elem::Bool.into())));
    read_return(p, op)
}

pub fn write_condition(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((&condition, passed), []) = (op.operands.split_first()?, op.regions()?);
    write_typed_operands(p.text("(").value(condition).text(")").attrs(op, &[]), op, passed)
}

/// ` %condition -> (types) { … } else { … } {…}`
pub fn read_if(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.operands.push((p.operand()?, Some(Elem::Bool.into())));
    op.results = read_arrow_types(p)?;
    op.regions = vec![read_body(p, &[])?, if p.eat("else") { read_body(p, &[])? } else { p.module.create_region() }];
    p.attrs(op)
}

pub fn write_if(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (&[condition], [then, otherwise]) = (op.operands, op.regions()?) else { return None };
    write_arrow_types(p.text(" ").value(condition), &op.results);
    p.text(" ").region(op.module, then, Body::Implying(YIELD));
    if op.module.entry(otherwise).is_some() {
        p.text(" else ").region(op.module, otherwise, Body::Implying(YIELD));
    }
    p.attrs(op, &[]).done()
}

/// ` %i = %low to %high step %step iter_args(%a = %init) -> (types) : i32 { … } {…}`
pub fn read_for(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if p.eat("unsigned") {
        op.set("unsignedCmp", Attr::Unit);
    }
    let index = p.untyped_argument()?;
    for token in ["=", "to", "step"] {
        p.expect(token)?;
        p.push_operand(op)?;
    }
    let carried = if p.eat("iter_args") { Some(read_assignments(p, op)?) } else { None };
    op.results = read_arrow_types(p)?;
    let ty = if p.at(":") { p.colon_type()? } else { Elem::Index.into() };
    op.type_all_operands(ty);
    p.assign_types(op, 3, &op.results.clone())?;
    let mut arguments = vec![index(ty)];
    arguments.extend(carried.into_iter().flat_map(|carried| carried(&op.results)));
    op.regions.push(read_body(p, &arguments)?);
    p.attrs(op)
}

pub fn write_for(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (&[low, high, step, ref inits @ ..], [body]) = (op.operands, op.regions()?) else { return None };
    let types = op.operand_types();
    let entry = implied_entry(p, op, body, &types[2..]).filter(|_| types[3..] == op.results[..])?;
    let (&index, carried) = op.module.arguments(entry).split_first()?;
    p.text_if(op.get("unsignedCmp").is_some(), " unsigned").text(" ").value(index);
    p.text(" = ").value(low).text(" to ").value(high).text(" step ").value(step);
    if !inits.is_empty() {
        write_arrow_types(write_assignments(p.text(" iter_args"), carried, inits), &op.results);
    }
    if types[0] != Elem::Index.into() {
        p.text("  : ").ty(types[0]);
    }
    p.text(" ").region(op.module, body, Body::Implying(YIELD)).attrs(op, &["unsignedCmp"]).done()
}

/// ` (%a = %init) : type { … } do { … } attributes {…}`
pub fn read_while(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let carried = if p.at("(") { Some(read_assignments(p, op)?) } else { None };
    p.expect(":")?;
    p.signature(op)?;
    let types: Vec<Type> = op.operands.iter().filter_map(|(_, ty)| *ty).collect();
    op.regions.push(p.region(&carried.map_or_else(Vec::new, |carried| carried(&types)))?);
    p.expect("do")?;
    op.regions.push(p.region(&[])?);
    p.keyword_attrs(op)
}

pub fn write_while(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [before, after] = op.regions()?;
    let entry = implied_entry(p, op, before, &op.operand_types())?;
    if !op.operands.is_empty() {
        write_assignments(p.text(" "), op.module.arguments(entry), op.operands);
    }
    p.text(" : ").signature(op).text(" ").region(op.module, before, Body::Bare);
    p.text(" do ").region(op.module, after, Body::Generic).keyword_attrs(op, &[]).done()
}

/// ` %index {…} -> types case 2 { … } default { … }`. The default is the first region.
pub fn read_switch(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.operands.push((p.operand()?, Some(Elem::Index.into())));
    p.attrs(op)?;
    if p.eat("->") {
        op.results = p.types()?;
    }
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.int()?);
        op.regions.push(read_body(p, &[])?);
    }
    op.set("cases", Attr::ints(cases));
    p.expect("default")?;
    op.regions.insert(0, read_body(p, &[])?);
    Ok(())
}

pub fn write_switch(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let mut regions = op.module.regions(op.op);
    let (&[index], default) = (op.operands, regions.next()?) else { return None };
    let cases = op.get("cases")?.as_ints().filter(|cases| cases.len() == regions.len())?;
    p.text(" ").value(index).attrs(op, &["cases"]).text_if(!op.results.is_empty(), " -> ").types(&op.results);
    for (&case, region) in cases.iter().zip(regions) {
        p.newline().text("case ").int(case).text(" ").region(op.module, region, Body::Bare);
    }
    p.newline().text("default ").region(op.module, default, Body::Implying(YIELD)).done()
}

/// ` -> types no_inline { … } {…}`
pub fn read_execute(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.results = read_arrow_types(p)?;
    if p.eat("no_inline") {
        op.set("no_inline", Attr::Unit);
    }
    op.regions.push(p.region(&[])?);
    p.attrs(op)
}

pub fn write_execute(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions().filter(|_| op.operands.is_empty())?;
    if !op.results.is_empty() {
        p.text(" -> ").result_types(&op.results);
    }
    p.text_if(op.get("no_inline").is_some(), " no_inline").text(" ");
    p.region(op.module, body, Body::Generic).attrs(op, &["no_inline"]).done()
}
