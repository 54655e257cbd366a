//! Jumps between blocks.

use ir::ops::SEGMENTS;
use ir::spell::Spell;
use ir::{Attr, Block, Dense, Elem, Type, Value};
use mlir::text::{FieldEncoding, OpState, Parser, Printer, Read, View, parse_attr};

use crate::shared::syntax::{segment_sizes, segments};

/// `^bb1(%a, %b : type, type)`. Returns how many values it passes.
pub fn read_target(p: &mut Parser<'_>, op: &mut OpState) -> Read<usize> {
    op.successors.push(p.label()?);
    if p.at("(") { p.between("(", ")", |p| p.typed_operands(op)) } else { Ok(0) }
}

fn write_target<'p, 'a>(p: &'p mut Printer<'a>, op: &View<'_>, block: Block, passed: &[Value]) -> &'p mut Printer<'a> {
    if passed.is_empty() { p.label(block) } else { p.label(block).text("(").typed_values(op.module, passed).text(")") }
}

/// The successors of an op that has neither results nor regions.
fn targets<'a>(op: &View<'a>) -> Option<&'a [Block]> {
    (op.results.is_empty() && op.module.regions(op.op).len() == 0).then(|| op.module.successors(op.op))
}

pub fn read_branch(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    read_target(p, op)?;
    p.attrs(op)
}

pub fn write_branch(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let &[target] = targets(op)? else { return None };
    write_target(p.text(" "), op, target, op.operands).attrs(op, &[]).done()
}

/// ` %condition weights([3, 1]), ^bb1(…), ^bb2(…) {…}`
pub fn read_conditional(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.operands.push((p.operand()?, Some(Elem::Bool.into())));
    if p.eat("weights") {
        let weights: Vec<i64> = p.between("(", ")", |p| p.list("[", "]", |p| p.number(Elem::I32)))?;
        op.set("branch_weights", Attr::DenseArray(Elem::I32, weights.into()));
    }
    let mut next_target = |op: &mut OpState| p.expect(",").and_then(|()| read_target(p, op));
    let sizes = [1, next_target(op)?, next_target(op)?];
    op.set(SEGMENTS, segment_sizes(sizes));
    p.attrs(op)
}

pub fn write_conditional(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let &[on_true, on_false] = targets(op)? else { return None };
    let [&[condition], if_true, if_false] = segments(op, SEGMENTS, op.operands)?[..] else { return None };
    p.text(" ").value(condition);
    if let Some(weights) = op.get("branch_weights") {
        p.text(" weights(").ints(weights.as_ints()?).text(")");
    }
    write_target(p.text(", "), op, on_true, if_true);
    write_target(p.text(", "), op, on_false, if_false).attrs(op, &[SEGMENTS, "branch_weights"]).done()
}

/// MLIR holds the cases of a switch in a vector, which has no elements here, so they are kept in a tensor.
pub const SWITCH_CASES: FieldEncoding = FieldEncoding {
    import: |registry, fields| {
        let text = fields.get("case_values").map(|cases| cases.to_string().replace("vector<", "tensor<"));
        let cases = text.and_then(|text| parse_attr(registry, &text).ok());
        cases.map_or_else(|| fields.clone(), |cases| fields.with("case_values", cases))
    },
    export: |fields| match fields.get("case_values") {
        Some(cases) => fields.with("case_values", Attr::Opaque(cases.to_string().replace("tensor<", "vector<").into())),
        None => fields,
    },
};

const CASE_SEGMENTS: &str = "case_operand_segments";

/// ` %flag : i32, [default: ^bb1(…), 4: ^bb2(…)] {…}`
pub fn read_switch(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let (flag, start, ty) = (p.operand()?, p.position(), p.colon_type()?);
    let elem = ty.elem().filter(|elem| elem.is_int() || *elem == Elem::Bool);
    let elem = elem.ok_or_else(|| p.error(start, "a switch needs an integer"))?;
    op.operands.push((flag, Some(ty)));
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, mut bytes, mut sizes) = (read_target(p, op)?, Vec::new(), Vec::new());
    while p.eat(",") {
        p.element(elem, &mut bytes)?;
        p.expect(":")?;
        sizes.push(read_target(p, op)?);
    }
    p.expect("]")?;
    if !sizes.is_empty() {
        op.set("case_values", Attr::Dense(Dense::new(Type::tensor(&[sizes.len() as i64], elem), elem, bytes)));
    }
    op.set(SEGMENTS, segment_sizes([1, default, sizes.iter().sum()]));
    op.set(CASE_SEGMENTS, segment_sizes(sizes));
    p.attrs(op)
}

pub fn write_switch(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (&default, cases) = targets(op)?.split_first()?;
    let [&[flag], by_default, rest] = segments(op, SEGMENTS, op.operands)?[..] else { return None };
    let passed = segments(op, CASE_SEGMENTS, rest).filter(|groups| groups.len() == cases.len())?;
    let values = op.get("case_values").map_or(Some(Vec::new()), |values| values.as_dense()?.to_i64s(cases.len()));
    let values = values.filter(|values| values.len() == cases.len())?;
    p.text(" ").typed_values(op.module, &[flag]).text(", [").newline().text("  default: ");
    write_target(p, op, default, by_default);
    for ((&value, &target), passed) in values.iter().zip(cases).zip(passed) {
        write_target(p.text(",").newline().text("  ").int(value).text(": "), op, target, passed);
    }
    p.newline().text("]").attrs(op, &[SEGMENTS, CASE_SEGMENTS, "case_values"]).done()
}
