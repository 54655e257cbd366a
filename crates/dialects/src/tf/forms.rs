//! The custom forms of `tfl`, `tfr` and `tf_device.replicate`. They are read, and written in generic form, which is all
//! that some of TensorFlow's own tools read.

use ir::Attr;
use ir::ops::{OpDef, SEGMENTS};
use mlir::text::{OpState, Parser, Read, ReadOp, WithSyntax};

use crate::func::syntax::{read_call, read_function};
use crate::shared::syntax::{read_return, segment_sizes};

const LITE_BINARY: &str = "add sub mul div floor_div floor_mod pow squared_difference less less_equal greater greater_equal \
    not_equal logical_and logical_or";

const QUANTIZATION: &str = "quant_act_range quant_raw_data quant_qparam quant_scale_factor quant_rescale";

fn read_only(name: &str, read: ReadOp) -> OpDef {
    OpDef::unknown(name).syntax(read, |_, _| None)
}

pub fn lite() -> impl Iterator<Item = OpDef> {
    LITE_BINARY.split_whitespace().map(|name| read_only(&format!("tfl.{name}"), read_binary))
}

pub fn recipes() -> impl Iterator<Item = OpDef> {
    let ops: [(&str, ReadOp); 8] = [
        ("func", read_function),
        ("call", read_call),
        ("return", read_return),
        ("constant", |p, op| p.attr().map(|value| op.set("value", value)).and_then(|()| read_result(p, op))),
        ("get_element", read_get_element),
        ("get_length", read_query),
        ("get_shape", read_query),
        ("get_element_type", read_query),
    ];
    let quantization = QUANTIZATION.split(' ').map(|name| (name, read_application as ReadOp));
    ops.into_iter().chain(quantization).map(|(name, read)| read_only(&format!("tfr.{name}"), read))
}

pub fn replicate() -> OpDef {
    read_only("tf_device.replicate", read_replicate)
}

/// `(%a, %b) <{…}> {…} : (types) -> types`
fn read_application(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.parenthesized_operands(op)?;
    p.properties(op)?;
    p.attrs_and_signature(op)
}

/// ` %a, %b {…} : type` if all types are one, and otherwise an application.
fn read_binary(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if p.at("(") {
        return read_application(p, op);
    }
    p.operands(op)?;
    let ty = p.attrs_and_type(op)?;
    op.type_all_operands(ty);
    op.results.push(ty);
    Ok(())
}

/// `{…} -> type`
fn read_result(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.attrs(op)?;
    p.expect("->")?;
    p.ty().map(|ty| op.results.push(ty))
}

/// ` %x {…} -> type`
fn read_query(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    read_result(p, op)
}

/// ` %list[%at] {…} : (types) -> type`
fn read_get_element(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.between("[", "]", |p| p.push_operand(op))?;
    p.attrs_and_signature(op)
}

/// `([%a, %b] as %x: type, %c as %y: type) {n = 2 : i32} { … }`. A list has an operand for each replica, and comes first
/// among the operands and the arguments. Each value that the body yields is a result for each replica.
fn read_replicate(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let read_input = |p: &mut Parser<'_>| {
        let is_packed = !p.at("[");
        let operands = if is_packed { vec![p.operand()?] } else { p.list("[", "]", Parser::operand)? };
        p.expect("as").and_then(|()| p.argument()).map(|argument| (is_packed, operands, argument))
    };
    let mut inputs: Vec<_> = if p.at("(") { p.list("(", ")", read_input)? } else { Vec::new() };
    inputs.sort_by_key(|&(is_packed, ..)| is_packed);
    let start = p.position();
    p.attrs(op)?;
    let count = op.attrs.get("n").and_then(Attr::as_int).and_then(|n| u16::try_from(n).ok()).map(usize::from);
    let count = count.filter(|&n| inputs.iter().all(|(is_packed, operands, _)| *is_packed || operands.len() == n));
    let count = count.ok_or_else(|| p.error(start, "`n` must say how many operands each list has"))?;
    let packed = inputs.iter().filter(|(is_packed, ..)| *is_packed).count();
    op.attrs = op.attrs.with(SEGMENTS, segment_sizes([count * (inputs.len() - packed), packed]));
    let mut arguments = Vec::new();
    for (_, operands, argument) in inputs {
        op.operands.extend(operands.into_iter().map(|operand| (operand, Some(argument.ty))));
        arguments.push(argument);
    }
    let body = p.region(&arguments)?;
    p.ensure_terminator(body, "tf_device.return");
    let yields = p.module.blocks(body).last().map_or(&[][..], |&block| p.module.yields(block));
    op.results = p.module.types(yields).into_iter().flat_map(|ty| std::iter::repeat_n(ty, count)).collect();
    op.regions.push(body);
    Ok(())
}
