//! The custom forms of structured ops.

use ir::ops::{SEGMENTS, Site, Traits};
use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, Dict, Location, NewOp, Point, Region, Types, Value};
use mlir::text::{Argument, Body, OpState, Parser, Printer, Read, View};

use super::{ITERATOR, ITERATORS, MAPS, YIELD, bodies};
use crate::shared::syntax::{read_arrow_types, segment_sizes};

/// The lists that follow the operands of `transpose`, `broadcast` and `reduce`.
const LISTS: [&str; 2] = ["permutation", "dimensions"];

/// `ins(%a, %b : type, type) outs(%c : type)`. Gives the types of each.
fn read_operands(p: &mut Parser<'_>, op: &mut OpState) -> Read<[Types; 2]> {
    let mut group = |keyword| {
        let count = if p.eat(keyword) { p.between("(", ")", |p| p.typed_operands(op))? } else { 0 };
        Read::Ok(op.operands[op.operands.len() - count..].iter().filter_map(|(_, ty)| *ty).collect::<Types>())
    };
    let groups = [group("ins")?, group("outs")?];
    if p.registry.def(op.name).has(Traits::SEGMENTED) {
        op.set(SEGMENTS, segment_sizes(groups.iter().map(Types::len)));
    }
    Ok(groups)
}

fn write_operands(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    for (group, keyword) in [" ins(", " outs("].into_iter().enumerate() {
        if let values @ [_, ..] = &op.operands[op.module.operand_range(op.op, group)?] {
            p.text(keyword).typed_values(op.module, values).text(")");
        }
    }
    p.done()
}

fn write_results(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    if op.results.is_empty() { p.done() } else { p.text(" -> ").result_types(&op.results).done() }
}

/// ` {indexing_maps = …, iterator_types = ["parallel"]} ins(…) outs(…) attrs = {…} { … } -> types`
pub fn read_generic(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let start = p.position();
    let Attr::Dict(traits) = p.attr()? else { return Err(p.error(start, "expected a dictionary")) };
    let case = |kind: &Attr| kind.as_str().map_or_else(|| kind.clone(), |kind| ITERATOR.attr(kind));
    let kinds =
        traits.get(ITERATORS).and_then(Attr::as_array).map(|kinds| Attr::Array(kinds.iter().map(case).collect()));
    op.attrs = kinds.map_or_else(|| traits.clone(), |kinds| traits.with(ITERATORS, kinds));
    read_operands(p, op)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attrs(op)?;
    }
    op.regions.push(p.region(&[])?);
    op.results = read_arrow_types(p)?;
    Ok(())
}

pub fn write_generic(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    const SHOWN: [&str; 5] = [MAPS, ITERATORS, "doc", "library_call", SEGMENTS];
    let ([body], kinds) = (op.regions()?, op.get(ITERATORS)?.as_array()?);
    let kinds = kinds.iter().map(|kind| ITERATOR.case(kind).map(Attr::string)).collect::<Option<_>>()?;
    let traits = op.attrs.filter(|name, _| SHOWN[..4].contains(&name.as_str())).with(ITERATORS, Attr::Array(kinds));
    write_operands(p.text(" ").dict(&traits), op)?;
    p.text_if(op.has_attrs_besides(&SHOWN), " attrs =").attrs(op, &SHOWN);
    write_results(p.text(" ").region(op.module, body, Body::Generic), op)
}

fn read_list(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if let Some(list) = LISTS.into_iter().find(|list| p.eat(list)) {
        p.expect("=")?;
        op.set(list, p.ints()?);
    }
    p.attrs(op)
}

fn write_list(p: &mut Printer<'_>, op: &View<'_>) {
    let def = op.module.def(op.op);
    let list = LISTS.into_iter().filter(|&list| def.field(list).is_some()).find_map(|list| Some((list, op.get(list)?)));
    if let Some((name, list)) = list {
        p.text(" ").text(name).text(" = ").bare_attr(list);
    }
    p.attrs(op, list.map(|(name, _)| name).as_slice());
}

fn tensors(types: &Types) -> Types {
    types.iter().copied().filter(|ty| ty.is_tensor()).collect()
}

/// ` kind=… indexing_maps = […] {…} ins(…) outs(…) -> types`, or ` ins(…) outs(…) list = […] {…}`
pub fn read_named(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    for key in ["kind", MAPS] {
        if p.eat(key) {
            p.expect("=")?;
            op.set(key, p.attr()?);
        }
    }
    p.properties(op)?;
    p.attrs(op)?;
    let [_, outputs] = read_operands(p, op)?;
    if p.registry.def(op.name).has(Traits::SEGMENTED) {
        p.attrs(op)?;
        op.results = read_arrow_types(p)?;
        return Ok(());
    }
    op.results = tensors(&outputs);
    read_list(p, op)
}

pub fn write_named(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (site, [body]) = (Site::of(op.module, op.op), op.regions()?);
    site.check_operands_and_fields().ok()?;
    bodies::Body::of(&site).ok()?.is(op.module, body).then_some(())?;
    if !site.def.has(Traits::SEGMENTED) {
        return write_operands(p, op).map(|()| write_list(p, op));
    }
    if let Some(kind) = op.get("kind").filter(|_| site.def.field("kind").is_some()) {
        p.text(" kind=").attr(kind);
    }
    if !site.def.field(MAPS)?.is_default(&site) || site.def.name == "linalg.contract" {
        p.text(" indexing_maps = ").attr(&site.field(MAPS)?);
    }
    let shown: Vec<&str> =
        ["kind", MAPS].into_iter().filter(|&name| site.def.field(name).is_some()).chain([SEGMENTS]).collect();
    write_operands(p.attrs(op, &shown), op)?;
    write_results(p, op)
}

/// Which arguments the op of a short form takes: a reducer's total comes first.
fn applied_to(arguments: &[Value], is_reducer: bool) -> Vec<Value> {
    let mut operands = arguments.to_vec();
    operands.rotate_right(usize::from(is_reducer && !arguments.is_empty()));
    operands
}

/// `map` and `reduce`: ` { op {…} } ins(…) outs(…) dimensions = […] {…}`, or with `(%a: type, …) { … }` last instead.
pub fn read_applied(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let short = |p: &mut Parser<'_>| Ok((p.custom_op_name()?, p.optional_dict()?));
    let short = if p.at("{") { Some(p.between("{", "}", short)?) } else { None };
    p.attrs(op)?;
    let [inputs, outputs] = read_operands(p, op)?;
    op.results = tensors(&outputs);
    read_list(p, op)?;
    let Some((name, attributes)) = short else {
        let arguments: Vec<Argument> = p.list("(", ")", Parser::argument)?;
        op.regions.push(p.region(&arguments)?);
        return Ok(());
    };
    let is_reducer = op.name == "linalg.reduce";
    let elements: Types =
        inputs.iter().chain(outputs.iter().filter(|_| is_reducer)).map(|ty| ty.any_element()).collect();
    let (module, result) = (&mut p.module, outputs.last().map(|ty| ty.any_element()));
    let (region, block, (fields, attrs)) =
        (module.create_region(), module.create_block(&elements), p.registry.def(name).unpack(&attributes));
    module.append_block(region, block);
    let operands = applied_to(module.arguments(block), is_reducer);
    let applied = module.create_op(NewOp { fields, attrs, ..NewOp::new(name, &operands, result.as_slice()) });
    let results: Vec<Value> = module.results(applied).collect();
    let terminator = module.create_op(NewOp::new(YIELD, &results, &[]));
    [applied, terminator].into_iter().for_each(|inner| module.insert(Point::End(block), inner));
    op.regions.push(region);
    Ok(())
}

/// The one op of a region that the short form can stand for, with its attributes.
fn applied_op(p: &Printer<'_>, op: &View<'_>, region: Region) -> Option<(ir::Name, Dict)> {
    let (module, is_reducer) = (op.module, op.module.name(op.op) == "linalg.reduce");
    let block = module.only_block(region)?;
    let [applied, terminator] = module.ops(block).collect::<Vec<_>>()[..] else { return None };
    let is_plain = module.operands(applied) == applied_to(module.arguments(block), is_reducer)
        && module.arguments(block).len() + usize::from(!is_reducer) == op.operands.len()
        && module.results(applied).eq(module.operands(terminator).iter().copied())
        && module.results(applied).len() == 1
        && module.regions(applied).len() == 0
        && p.implies_location(&Location::UNKNOWN, module.location(applied))
        && p.is_unadorned(module, terminator, &Location::UNKNOWN);
    is_plain
        .then(|| (module.name(applied), ir::edit::significant_fields(module, applied).merged(module.attrs(applied))))
}

pub fn write_applied(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions()?;
    let (entry, short) = (op.module.entry(body)?, applied_op(p, op, body));
    if let Some((name, attributes)) = &short {
        p.text(" { ").text(name.as_str()).optional_dict(attributes).text(" }");
    }
    write_operands(p, op)?;
    write_list(p, op);
    if short.is_none() {
        p.text(" ").arguments(op.module, entry).text(" ").region(op.module, body, Body::Bare);
    }
    p.done()
}
