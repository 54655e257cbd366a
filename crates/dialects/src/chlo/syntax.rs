//! The custom form of `scan`.

use ir::Attr;
use ir::ops::SEGMENTS;
use ir::spell::Spell;
use mlir::text::{Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{segment_sizes, segments};

const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// `(%inputs) inits (%inits) dimension = 0 attributes {…} { … } : type`
pub fn read_scan(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let inputs = p.parenthesized_operands(op)?;
    p.expect("inits")?;
    let inits = p.parenthesized_operands(op)?;
    p.expect_key("dimension")?;
    op.set("dimension", Attr::i64(p.int()?));
    p.keyword_attrs(op)?;
    op.regions.push(p.region(&[])?);
    p.expect(":")?;
    p.signature(op)?;
    op.set(SEGMENTS, segment_sizes([inputs, inits]));
    op.set(RESULT_SEGMENTS, segment_sizes([op.results.len().saturating_sub(inits), inits]));
    Ok(())
}

pub fn write_scan(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ([body], dimension) = (op.regions()?, op.get("dimension")?.as_int()?);
    let [inputs, inits] = segments(op, SEGMENTS, op.operands)?[..] else { return None };
    p.text("(").values(inputs).text(") inits (").values(inits).text(") dimension=").int(dimension).text(" ");
    p.keyword_attrs(op, &["dimension", SEGMENTS, RESULT_SEGMENTS]);
    p.text(" ").region(op.module, body, Body::Generic).text(" : ").signature(op).done()
}
