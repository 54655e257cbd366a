//! The custom forms of `tf_executor`'s graphs and islands.

use ir::spell::Spell;
use ir::{Block, Module, NewOp, Op, Point, Region, Type, TypeKind, Types, Value};
use mlir::text::{Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::write_typed_operands;

pub const FETCH: &str = "tf_executor.fetch";
pub const YIELD: &str = "tf_executor.yield";

pub fn control() -> Type {
    Type::new(&TypeKind::Opaque("!tf_executor.control".into()))
}

/// The types that `region` yields, up to the first control token.
fn yielded(module: &Module, region: Region) -> Types {
    let values = module.blocks(region).last().map_or(&[][..], |&block| module.yields(block));
    module.types(values).into_iter().take_while(|&ty| ty != control()).collect()
}

/// ` { … } {…}`
pub fn read_graph(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let body = p.region(&[])?;
    p.ensure_terminator(body, FETCH);
    (op.results, op.regions) = (yielded(&p.module, body), vec![body]);
    p.attrs(op)
}

pub fn write_graph(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [body] = op.regions().filter(|&[body]| op.operands.is_empty() && op.results == yielded(op.module, body))?;
    p.text(" ").region(op.module, body, Body::Generic).attrs(op, &[]).done()
}

/// `(%controls) { … } {…}`, or `(%controls) wraps` and one op in generic form.
pub fn read_island(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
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

pub fn read_wrapped(p: &mut Parser<'_>, island: &mut OpState) -> Read<Region> {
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

pub fn write_island(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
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
pub fn read_yield(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.typed_operands(op)?;
    p.attrs(op)
}

pub fn write_yield(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.results.is_empty())?;
    write_typed_operands(p, op, op.operands)?;
    p.attrs(op, &[]).done()
}
