//! The `tensor` ops of which only the syntax is known, so that programs which hold them can be read.

use ir::spell::{Spell, SpellAttr};
use ir::{Attr, DYNAMIC, Type, Value};
use mlir::text::{OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{OPERAND_SEGMENTS, segment_sizes, segments};

pub const EXPAND: &str = "tensor.expand_shape";
pub const INSERT_SLICE: &str = "tensor.insert_slice";

/// `(%size, …) {…} : type`
pub fn read_empty(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.parenthesized_operands(op)?;
    p.attrs_and_type(op).map(|ty| op.results.push(ty))
}

pub fn write_empty(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (result, []) = (op.result()?, op.regions()?);
    p.text("(").values(op.operands).text(")").attrs(op, &[]).text(" : ").ty(result).done()
}

/// ` %scalar into %tensor[%index, …] {…} : type`
pub fn read_insert(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.expect("into")?;
    p.push_operand(op)?;
    p.between("[", "]", |p| p.operands(op))?;
    let ty = p.attrs_and_type(op)?;
    op.type_first_operands(&[ty.element(), ty]);
    op.results.push(ty);
    Ok(())
}

pub fn write_insert(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (&[scalar, tensor, ref indices @ ..], []) = (op.operands, op.regions()?) else { return None };
    let result = op.result().filter(|&ty| op.module.ty(tensor) == ty && op.module.ty(scalar) == ty.element())?;
    p.text(" ").value(scalar).text(" into ").value(tensor).text("[").values(indices).text("]");
    p.attrs(op, &[]).text(" : ").ty(result).done()
}

/// ` %tensor(%shape) {…} : type`
pub fn read_reshape(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.parenthesized_operands(op)?;
    p.attrs_and_signature(op)
}

pub fn write_reshape(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let [tensor, shape] = op.plain()?;
    p.text(" ").value(tensor).text("(").value(shape).text(")").attrs_and_signature(op, &[])
}

/// `[1, %size]`, as the attribute `name` and an operand for each value. Returns how many those are.
fn read_mixed(p: &mut Parser<'_>, op: &mut OpState, name: &str) -> Read<usize> {
    let earlier = op.operands.len();
    let entries: Vec<i64> =
        p.list("[", "]", |p| if p.at("%") { p.push_operand(op).map(|()| DYNAMIC) } else { p.int() })?;
    op.set(name, Attr::ints(entries));
    Ok(op.operands.len() - earlier)
}

fn write_mixed(p: &mut Printer<'_>, op: &View<'_>, name: &str, values: &[Value]) -> Option<()> {
    let fits = |entries: &&[i64]| entries.iter().filter(|&&entry| entry == DYNAMIC).count() == values.len();
    let (entries, mut values) = (op.get(name)?.as_ints().filter(fits)?, values.iter());
    p.text("[").list(entries, |p, &entry| match if entry == DYNAMIC { values.next() } else { None } {
        Some(&value) => p.value(value),
        None => p.int(entry),
    });
    p.text("]").done()
}

/// ` {…} : source keyword result`
fn read_types(p: &mut Parser<'_>, op: &mut OpState, keyword: &str) -> Read<[Type; 2]> {
    let source = p.attrs_and_type(op)?;
    p.expect(keyword)?;
    let result = p.ty()?;
    op.type_first_operands(&[source]);
    op.results.push(result);
    Ok([source, result])
}

const REGROUPING: [&str; 2] = ["reassociation", "static_output_shape"];

/// ` %tensor [[0, 1], [2]] output_shape [2, %size, 4] {…} : type into type`
pub fn read_regroup(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    op.set(REGROUPING[0], p.attr()?);
    if op.name == EXPAND {
        p.expect("output_shape")?;
        read_mixed(p, op, REGROUPING[1])?;
    }
    read_types(p, op, "into").map(drop)
}

pub fn write_regroup(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((&source, sizes), result, []) = (op.operands.split_first()?, op.result()?, op.regions()?);
    p.text(" ").value(source).text(" ").attr(op.get(REGROUPING[0]).filter(|groups| groups.as_array().is_some())?);
    if op.module.name(op.op) == EXPAND {
        write_mixed(p.text(" output_shape "), op, REGROUPING[1], sizes)?;
    } else if !sizes.is_empty() {
        return None;
    }
    p.attrs(op, &REGROUPING).text(" : ").ty(op.module.ty(source)).text(" into ").ty(result).done()
}

const SLICING: [&str; 4] = ["static_offsets", "static_sizes", "static_strides", OPERAND_SEGMENTS];

/// ` %tensor[offsets] [sizes] [strides] {…} : type to type`, or ` %slice into %tensor[…] […] […] : type into type`
pub fn read_slice(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let inserts = op.name == INSERT_SLICE;
    p.push_operand(op)?;
    if inserts {
        p.expect("into")?;
        p.push_operand(op)?;
    }
    let mut sizes = vec![1; op.operands.len()];
    for name in &SLICING[..3] {
        sizes.push(read_mixed(p, op, name)?);
    }
    op.set(OPERAND_SEGMENTS, segment_sizes(sizes));
    let types = read_types(p, op, if inserts { "into" } else { "to" })?;
    op.type_first_operands(&types[..=usize::from(inserts)]);
    Ok(())
}

pub fn write_slice(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (groups, result, []) = (segments(op, OPERAND_SEGMENTS, op.operands)?, op.result()?, op.regions()?);
    let (tensors, lists) = groups.split_last_chunk::<3>()?;
    let keyword = match (op.module.name(op.op) == INSERT_SLICE, tensors) {
        (false, &[&[source]]) => p.text(" ").value(source).done().and(Some(" to ")),
        (true, &[&[slice], &[tensor]]) if op.module.ty(tensor) == result => {
            p.text(" ").value(slice).text(" into ").value(tensor).done().and(Some(" into "))
        }
        _ => None,
    }?;
    for (position, values) in lists.iter().enumerate() {
        write_mixed(p.text_if(position > 0, " "), op, SLICING[position], values)?;
    }
    p.attrs(op, &SLICING).text(" : ").ty(op.module.ty(op.operands[0])).text(keyword).ty(result).done()
}
