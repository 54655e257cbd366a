//! Fields as custom forms show them: `1`, `[1, 2]`, `LT`, `[HIGH, HIGH]`, `@f`, `"s"`.

use ir::ops::{EnumDef, FieldKind};
use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Dense, Elem};

use crate::text::read::{Parser, Read};
use crate::text::write::Printer;

/// The most entries of a matrix that are spelled out. Real ones have two for each axis.
const MOST_MATRIX_ENTRIES: usize = 1 << 10;

fn read_case(p: &mut Parser<'_>, def: &EnumDef) -> Read<Attr> {
    if p.at("#") { p.attr() } else { Ok(def.attr(def.cases[p.one_of(def.cases)?])) }
}

pub fn read_field(p: &mut Parser<'_>, kind: FieldKind) -> Read<Attr> {
    Ok(match kind {
        FieldKind::Unit => Attr::Unit,
        FieldKind::Bool => Attr::Bool(p.boolean()?),
        FieldKind::Int(elem) => Attr::Int(p.number(elem)?, elem),
        FieldKind::Float(kind) => Attr::Float(p.number(Elem::Float(kind))? as u64, kind),
        FieldKind::Str => Attr::Str(p.string()?.into()),
        FieldKind::Symbol => Attr::Symbol(p.symbol()?),
        FieldKind::Ints if p.at("[") => p.ints()?,
        FieldKind::Bools if p.at("[") => p.bools()?,
        FieldKind::Matrix if p.at("[") => read_pairs(p)?,
        FieldKind::Enum(def) => read_case(p, def)?,
        FieldKind::Enums(def) => Attr::Array(p.list::<_, Vec<_>>("[", "]", |p| read_case(p, def))?.into()),
        // `arith` holds a rounding mode in 32 bits, and a predicate in 64.
        FieldKind::Numbered(cases @ ["to_nearest_even", ..]) => Attr::Int(p.one_of(cases)? as i64, Elem::I32),
        FieldKind::Numbered(cases) => Attr::i64(p.one_of(cases)? as i64),
        _ => p.attr()?,
    })
}

/// `[[1, 2], [3, 4]]`
fn read_pairs(p: &mut Parser<'_>) -> Read<Attr> {
    let pair = |p: &mut Parser<'_>| Ok([p.int()?, p.expect(",").and_then(|()| p.int())?]);
    let rows: Vec<[i64; 2]> = p.list("[", "]", |p| p.between("[", "]", pair))?;
    Ok(Attr::Dense(Dense::from_i64s(&[rows.len() as i64, 2], rows.as_flattened())))
}

/// Writes nothing if `value` is not of this kind.
pub fn write_field(p: &mut Printer<'_>, kind: FieldKind, value: &Attr) -> Option<()> {
    fn case(value: &Attr) -> &'static str {
        if let Attr::Enum { case, .. } = value { case.as_str() } else { "" }
    }
    match (kind, value) {
        _ if !kind.admits(value) => return None,
        (FieldKind::Unit, _) => p,
        (FieldKind::Enum(_), _) => p.text(case(value)),
        (FieldKind::Enums(_), Attr::Array(items)) => p.text("[").list(items.iter().map(case), Printer::text).text("]"),
        (FieldKind::Numbered(cases), Attr::Int(index, _)) => p.text(cases[*index as usize]),
        (FieldKind::Matrix, Attr::Dense(dense)) => {
            let entries = dense.to_i64s(MOST_MATRIX_ENTRIES).filter(|_| matches!(dense.ty().shape(), Some([_, 2])))?;
            p.text("[").list(entries.chunks(2), Printer::ints).text("]")
        }
        (FieldKind::Any, _) => p.attr(value),
        _ => p.bare_attr(value),
    }
    .done()
}
