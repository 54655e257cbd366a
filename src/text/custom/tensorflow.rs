//! TensorFlow's executor graphs, and the other custom forms that occur around `tf` ops.

use super::func::{read_symbol_name, read_visibility, write_visibility};
use super::{Forms, one_stem_each, read_return, write_return, write_typed_operands};
use crate::ir::{Attr, Block, Module, Name, NewOp, Op, Point, Region, Type, TypeKind, Types, Value};
use crate::text::read::{Draft, Parser, Read};
use crate::text::write::{Body, Printer, ResultNames, View};

pub const FORMS: Forms = &[
    (&["tf_executor.graph"], read_graph, write_graph),
    (&["tf_executor.island"], read_island, write_island),
    (&[FETCH, YIELD], read_yield, write_yield),
    (&["tf_device.return"], read_return, write_return),
    (&["ml_program.global"], read_global, write_global),
    (&["ml_program.global_load", "ml_program.global_load_const"], read_load, write_load),
    (&["ml_program.global_store"], read_store, write_store),
];

const FETCH: &str = "tf_executor.fetch";
const YIELD: &str = "tf_executor.yield";

pub fn control() -> Type {
    Type::new(&TypeKind::Opaque("!tf_executor.control".into()))
}

pub fn result_names(op: Name, count: usize) -> ResultNames {
    let stems: &[&str] = match op.as_str().strip_prefix("tf_executor.") {
        Some("island") if count > 0 => return [("outputs".into(), count - 1), ("control".into(), 1)].into(),
        Some("Switch") => &["falseOutput", "trueOutput", "control"],
        Some("Merge") => &["output", "value_index", "control"],
        Some("Enter" | "Exit" | "LoopCond") => &["output", "control"],
        Some("NextIteration.Source") => &["output", "token", "control"],
        _ if op == "tf.Const" => &["cst"],
        _ => &[],
    };
    one_stem_each(stems, count)
}

/// The types that `region` yields, up to the first control token.
fn yielded(module: &Module, region: Region) -> Types {
    let values = module.blocks(region).last().map_or(&[][..], |&block| module.yields(block));
    module.types(values).into_iter().take_while(|&ty| ty != control()).collect()
}

/// ` { … } {…}`
fn read_graph(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    let body = p.region(&[])?;
    p.ensure_terminator(body, FETCH);
    (op.results, op.regions) = (yielded(&p.module, body), vec![body]);
    p.attrs(op)
}

fn write_graph(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions().filter(|&[body]| op.operands.is_empty() && op.results == yielded(op.module, body))?;
    p.text(" ").region(op.module, body, Body::Generic).attrs(op, &[]).done()
}

/// `(%controls) { … } {…}`, or `(%controls) wraps` and one op in generic form.
fn read_island(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    if p.at("(") {
        p.parenthesized_operands(op)?;
        op.type_all_operands(control());
    }
    let body = if p.eat("wraps") { read_wrapped(p, op)? } else { p.region(&[])? };
    p.ensure_terminator(body, YIELD);
    (op.results, op.regions) = (yielded(&p.module, body), vec![body]);
    op.results.push(control());
    p.attrs(op)
}

fn read_wrapped(p: &mut Parser<'_>, island: &mut Draft) -> Read<Region> {
    if !p.at("\"") {
        return Err(p.expected("an op in generic form"));
    }
    let region = p.module.create_region();
    let block = p.ensure_block(region);
    let wrapped = p.op(block)?;
    let (results, location): (Vec<Value>, _) =
        (p.module.results(wrapped).collect(), p.module.location(wrapped).clone());
    island.location = Some(location.clone());
    let terminator = p.module.create_op(NewOp { location, ..NewOp::new(YIELD, &results, &[]) });
    p.module.insert(Point::End(block), terminator);
    Ok(region)
}

/// The op to write after `wraps`, if that says all there is to the island.
fn wrapped_op(p: &Printer<'_>, island: &View<'_>, body: Block) -> Option<Op> {
    let (module, location) = (island.module, island.module.location(island.op));
    let wrapped = module.first_op(body)?;
    let terminator = module.next(wrapped).filter(|&next| module.name(next) == YIELD && module.next(next).is_none())?;
    let fits = island.attrs.is_empty()
        && module.results(wrapped).eq(module.operands(terminator).iter().copied())
        && p.implies_location(location, module.location(wrapped))
        && p.is_unadorned(module, terminator, location);
    fits.then_some(wrapped)
}

fn write_island(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ([body], (&last, outputs)) = (op.regions()?, op.results.split_last()?);
    let are_controls = op.operand_types().into_iter().chain([last]).all(|ty| ty == control());
    let block = op.module.only_block(body).filter(|_| are_controls && yielded(op.module, body)[..] == *outputs)?;
    if !op.operands.is_empty() {
        p.text("(").values(op.operands).text(")");
    }
    match wrapped_op(p, op, block) {
        Some(wrapped) => p.text(" wraps ").generic_op(op.module, wrapped).done(),
        None => p.text(" ").region(op.module, body, Body::Generic).attrs(op, &[]).done(),
    }
}

/// ` %a, %b : type, type {…}`
fn read_yield(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    p.typed_operands(op)?;
    p.attrs(op)
}

fn write_yield(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.results.is_empty())?;
    write_typed_operands(p, op, op.operands)?;
    p.attrs(op, &[]).done()
}

/// ` private mutable @name(value) : type {…}`
fn read_global(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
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
fn read_load(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    op.set("global", p.symbol_attr()?);
    op.results.push(p.colon_type()?);
    p.attrs(op)
}

fn write_load(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (result, []) = (op.result()?, op.plain()?);
    p.text(" ").attr(global(op)?).text(" : ").ty(result).attrs(op, &["global"]).done()
}

/// ` @global = %value : type {…}`
fn read_store(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    op.set("global", p.symbol_attr()?);
    p.expect("=")?;
    read_yield(p, op)
}

fn write_store(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let value = op.plain::<1>().filter(|_| op.results.is_empty())?;
    p.text(" ").attr(global(op)?).text(" = ").typed_values(op.module, &value).attrs(op, &["global"]).done()
}
