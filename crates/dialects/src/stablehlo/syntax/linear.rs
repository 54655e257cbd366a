//! Dot products and convolutions.

use ir::ops::{EnumDef, FieldKind};
use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Dict, Name, name};
use mlir::text::{OpState, Parser, Printer, Read, View, read_field, write_field};

use crate::stablehlo::attributes::{self, DOT_ALGORITHM};

const PRECISIONS: FieldKind = FieldKind::Enums(&EnumDef::new("stablehlo.precision", &["DEFAULT", "HIGH", "HIGHEST"]));

/// The entries of `window = {…}`, with the attributes that they stand for.
const WINDOW: [(&str, &str, FieldKind); 5] = [
    ("stride", "window_strides", FieldKind::Ints),
    ("pad", "padding", FieldKind::Matrix),
    ("lhs_dilate", "lhs_dilation", FieldKind::Ints),
    ("rhs_dilate", "rhs_dilation", FieldKind::Ints),
    ("reverse", "window_reversal", FieldKind::Bools),
];

fn members<'a>(op: &'a View<'_>, attribute: &str, mnemonic: &str) -> Option<&'a Dict> {
    match op.get(attribute)? {
        Attr::Struct(def, members) if def.name == mnemonic => Some(members),
        _ => None,
    }
}

pub fn read_precision(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    if p.eat_next_key("precision") {
        op.set(name!("precision_config"), read_field(p, PRECISIONS)?);
    }
    Ok(())
}

pub fn write_precision(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let Some(precisions) = op.get("precision_config") else { return p.done() };
    write_field(p.text(", precision = "), PRECISIONS, precisions)
}

/// ` %lhs, %rhs, precision = [HIGH, HIGH] {…} : type`
pub fn read_dot(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.operands(op)?;
    read_precision(p, op)?;
    p.attrs_and_signature(op)
}

pub fn write_dot(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    write_precision(p.text(" ").values(&op.plain::<2>()?), op)?;
    p.attrs_and_signature(op, &["precision_config"])
}

fn batching() -> [Name; 2] {
    [name!("lhs_batching_dimensions"), name!("rhs_batching_dimensions")]
}

fn contracting() -> [Name; 2] {
    [name!("lhs_contracting_dimensions"), name!("rhs_contracting_dimensions")]
}

/// ` %lhs, %rhs, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = […], algorithm = <…>`
pub fn read_dot_general(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    let pair = |p: &mut Parser<'_>, [lhs, rhs]: [Name; 2]| -> Read<_> {
        Ok([(lhs, p.ints()?), (rhs, p.expect("x").and_then(|()| p.ints())?)])
    };
    p.operands(op)?;
    let batch = if p.eat_next_key("batching_dims") { Some(pair(p, batching())?) } else { None };
    p.expect(",")?;
    p.expect_key("contracting_dims")?;
    let axes = batch.into_iter().flatten().chain(pair(p, contracting())?);
    op.set(name!("dot_dimension_numbers"), attributes::DOT.attr(axes));
    read_precision(p, op)?;
    if p.eat_next_key("algorithm") {
        let stripped = if p.at("<") { attributes::read_attr(p, "stablehlo.dot_algorithm")? } else { None };
        op.set("algorithm", stripped.map_or_else(|| p.attr(), Ok)?);
    }
    p.attrs_and_signature(op)
}

pub fn write_dot_general(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let numbers = members(op, "dot_dimension_numbers", "stablehlo.dot")?;
    let axes = |name| numbers.get(name).map_or(Some(&[][..]), Attr::as_ints);
    p.text(" ").values(&op.plain::<2>()?);
    let ([lhs, rhs], [lhs_contracting, rhs_contracting]) = (batching().map(axes), contracting().map(axes));
    if !(lhs?.is_empty() && rhs?.is_empty()) {
        p.text(", batching_dims = ").ints(lhs?).text(" x ").ints(rhs?);
    }
    p.text(", contracting_dims = ").ints(lhs_contracting?).text(" x ").ints(rhs_contracting?);
    write_precision(p, op)?;
    if op.get("algorithm").is_some() {
        p.text(", algorithm = ").struct_body(&DOT_ALGORITHM, members(op, "algorithm", DOT_ALGORITHM.name)?);
    }
    p.attrs_and_signature(op, &["dot_dimension_numbers", "precision_config", "algorithm"])
}

/// `(%lhs, %rhs) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2]} {…} : type`
pub fn read_convolution(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.parenthesized_operands(op)?;
    p.expect_key("dim_numbers")?;
    op.set("dimension_numbers", attributes::read_layouts(p)?);
    p.expect(",")?;
    p.expect_key("window")?;
    let start = p.position();
    let window: Vec<(Name, Attr)> = p.list("{", "}", |p| {
        let (_, attribute, kind) = WINDOW[p.one_of(&WINDOW.map(|(key, ..)| key))?];
        p.expect("=")?;
        Ok((attribute.into(), read_field(p, kind)?))
    })?;
    p.distinct_entries(&window, start)?;
    window.into_iter().for_each(|(name, value)| op.set(name, value));
    p.attrs_and_signature(op)
}

pub fn write_convolution(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    p.text("(").values(&op.plain::<2>()?).text(") dim_numbers = ");
    attributes::write_layouts(p, members(op, "dimension_numbers", attributes::CONV.name)?)?;
    p.text(", window = {");
    let mut shown = vec!["dimension_numbers"];
    for (key, attribute, kind) in WINDOW {
        if let Some(value) = op.get(attribute) {
            write_field(p.text_if(shown.len() > 1, ", ").text(key).text(" = "), kind, value)?;
            shown.push(attribute);
        }
    }
    p.text("}").attrs_and_signature(op, &shown)
}
