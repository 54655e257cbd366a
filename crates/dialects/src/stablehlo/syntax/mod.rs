//! StableHLO's irregular ops, apart from products and those that fold or loop.

mod linear;
mod regions;

pub use self::linear::*;
pub use self::regions::*;

use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, Elem, Module, Op, Type, name};
use itertools::izip;
use mlir::text::{OpState, Parser, Printer, Read, ResultNames, View};

use crate::shared::syntax::{read_constant, write_constant, write_typed_operands};

/// A quantized constant's value has another type than its result: `() <{value = …}> : () -> type`.
pub fn read_any_constant(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if !p.eat("(") {
        return read_constant(p, op);
    }
    p.expect(")")?;
    p.properties(op)?;
    p.attrs_and_signature(op)
}

pub fn write_any_constant(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [] = op.plain()?;
    write_constant(p, op).or_else(|| p.text("()").generic_tail(op.module, op.op).done())
}

/// ` %a, %b {…} : type, type`
pub fn read_return(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let count = p.operands(op)?;
    p.attrs(op)?;
    if count > 0 {
        p.expect(":")?;
    }
    p.last_operand_types(op, count).map(drop)
}

pub fn write_return(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.results.is_empty())?;
    let has_operands = !op.operands.is_empty();
    p.text_if(has_operands, " ").values(op.operands).attrs(op, &[]);
    p.text_if(has_operands, " : ").types(&op.operand_types()).done()
}

const SLICE_BOUNDS: [&str; 3] = ["start_indices", "limit_indices", "strides"];

/// ` %operand [0:4, 1:9:2] {…} : type`
pub fn read_slice(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    let ranges: Vec<[i64; 3]> = p.list("[", "]", |p| {
        let (start, limit) = (p.int()?, p.expect(":").and_then(|()| p.int())?);
        Ok([start, limit, if p.eat(":") { p.int()? } else { 1 }])
    })?;
    for (position, name) in SLICE_BOUNDS.into_iter().enumerate() {
        op.set(name, Attr::ints(ranges.iter().map(|range| range[position])));
    }
    p.attrs_and_signature(op)
}

pub fn write_slice(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [operand] = op.plain()?;
    let [starts, limits, strides] = SLICE_BOUNDS.map(|name| op.get(name).and_then(Attr::as_ints));
    let starts = starts?;
    let [limits, strides] = [limits, strides].map(|list| list.filter(|list| list.len() == starts.len()));
    p.text(" ").value(operand).text(" [").list(izip!(starts, limits?, strides?), |p, (&start, &limit, &stride)| {
        p.int(start).text(":").int(limit);
        if stride == 1 { p } else { p.text(":").int(stride) }
    });
    p.text("]").attrs_and_signature(op, &SLICE_BOUNDS)
}

const FORMAT: [&str; 2] = ["exponent_bits", "mantissa_bits"];

/// ` %operand, format = e8m10 {…} : type`
pub fn read_reduce_precision(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.expect(",")?;
    p.expect_key("format")?;
    let (start, format) = (p.position(), p.word("a format such as `e8m10`")?);
    let widths = format.strip_prefix('e').and_then(|rest| rest.split_once('m')).unwrap_or_default();
    for (name, digits) in FORMAT.into_iter().zip([widths.0, widths.1]) {
        let bits: i32 = digits.parse().map_err(|_| p.error(start, "expected a format such as `e8m10`"))?;
        op.set(name, Attr::Int(bits.into(), Elem::I32));
    }
    p.attrs(op)?;
    p.expect(":")?;
    if p.at("(") { p.signature(op) } else { p.last_operand_types(op, 1).map(|types| op.results = types) }
}

pub fn write_reduce_precision(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ([operand], result) = (op.plain()?, op.result()?);
    let [exponent, mantissa] = FORMAT.map(|name| op.get(name)?.as_int().filter(|bits| *bits >= 0));
    p.text(" ").value(operand).text(", format = e").int(exponent?).text("m").int(mantissa?);
    p.attrs(op, &FORMAT).text(" : ");
    if op.module.ty(operand) == result { p.ty(result) } else { p.signature(op) }.done()
}

/// ` @target(%a, %b) {…} : type`
pub fn read_custom_call(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.set(name!("call_target_name"), Attr::string(p.symbol()?.as_str()));
    p.parenthesized_operands(op)?;
    p.attrs_and_signature(op)
}

pub fn write_custom_call(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (target, []) = (op.get("call_target_name")?.as_str()?, op.regions()?);
    p.text(" ").symbol(target).text("(").values(op.operands).text(")").attrs_and_signature(op, &["call_target_name"])
}

/// ` "name"  %a, %b {…} : type`
pub fn read_composite(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.set("name", Attr::Str(p.string()?.into()));
    p.operands(op)?;

    p.attrs_and_signature(op)
}

pub fn write_composite(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (name, []) = (op.get("name")?.as_str()?, op.regions()?);
    p.text(" ").string(name.as_bytes()).text_if(!op.operands.is_empty(), " ").values(op.operands);
    p.attrs_and_signature(op, &["name"])
}

/// ` {…} %a, %b : type, type`, or `()`.
pub fn read_barrier(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.attrs(op)?;
    if p.eat("(") {
        return p.expect(")");
    }
    p.typed_operands(op)?;
    op.results = op.operands.iter().filter_map(|(_, ty)| *ty).collect();
    Ok(())
}

pub fn write_barrier(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.operand_types() == op.results)?;
    write_typed_operands(p.attrs(op, &[]).text_if(op.operands.is_empty(), "()"), op, op.operands)
}

pub fn constant_stem(module: &Module, op: Op) -> ResultNames {
    let is_whole = |ty: Type| ty.elem().is_some_and(|elem| elem.is_int() || elem == Elem::Bool);
    match *module.result_types(op) {
        [ty] => ResultNames::from_slice(&[(if is_whole(ty) { name!("c") } else { name!("cst") }, 1)]),
        _ => ResultNames::new(),
    }
}
