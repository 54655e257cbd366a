//! Fields as custom forms show them: `1`, `[1, 2]`, `LT`, `[HIGH, HIGH]`, `@f`, `"s"`.

use ir::ops::{EnumDef, FieldKind};
use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Dense, Elem};

use crate::text::read::{Parser, Read};
use crate::text::write::Printer;

/// The most entries of a matrix that are spelled out. Real ones have two for each axis.
const MOST_MATRIX_ENTRIES: usize = 1 << 10;

fn read_case(p: &mut Parser<'_>, def: &EnumDef) -> Read<Attr> {
    let case = |p: &mut Parser<'_>| Ok(def.attr(def.cases[p.one_of(def.cases)?]));
    match p.peek() {
        b'#' => p.attr(),
        b'<' if def.is_qualified => p.between("<", ">", case),
        _ => case(p),
    }
}

pub fn read_field(p: &mut Parser<'_>, kind: FieldKind) -> Read<Attr> {
    Ok(match kind {
        FieldKind::Bool => Attr::Bool(p.boolean()?),
        FieldKind::Int(elem) => Attr::Int(p.number(elem)?, elem),
        FieldKind::Float(kind) => Attr::Float(p.number(Elem::Float(kind))? as u64, kind),
        FieldKind::Str => Attr::Str(p.string()?.into()),
        FieldKind::Symbol => p.symbol_attr()?,
        FieldKind::Ints if p.at("[") => p.ints()?,
        FieldKind::Bools if p.at("[") => p.bools()?,
        FieldKind::Matrix if p.at("[") => read_pairs(p)?,
        FieldKind::Enum(def) => read_case(p, def)?,
        FieldKind::Enums(def) => Attr::Array(p.list::<_, Vec<_>>("[", "]", |p| read_case(p, def))?.into()),
        FieldKind::Numbered(elem, cases) if p.at("\"") => {
            let (start, written) = (p.position(), p.string()?);
            let case = cases.iter().position(|case| *case.as_bytes() == *written);
            Attr::Int(case.ok_or_else(|| p.error(start, format!("expected one of {}", cases.join(", "))))? as i64, elem)
        }
        FieldKind::Numbered(elem, cases) => Attr::Int(p.one_of(cases)? as i64, elem),
        FieldKind::Array(elem) if p.at("[") => {
            Attr::DenseArray(elem, p.list::<_, Vec<_>>("[", "]", |p| p.number(elem))?.into())
        }
        FieldKind::Bracketed(def) if !p.at("#") => Attr::Opaque([def.name, &p.bracketed()?].concat().into()),
        FieldKind::SymbolName => Attr::string(p.symbol()?.as_str()),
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
    match (kind, value) {
        _ if !kind.admits(value) => return None,
        (FieldKind::Enum(def), _) if def.is_qualified => p.text("<").text(def.case(value)?).text(">"),
        (FieldKind::Enum(def), _) => p.text(def.case(value)?),
        (FieldKind::Enums(def), Attr::Array(items)) if !def.is_qualified => {
            p.text("[").list(items.iter().filter_map(|item| def.case(item)), Printer::text).text("]")
        }
        (FieldKind::Numbered(_, cases), Attr::Int(index, _)) => p.identifier(cases[*index as usize]),
        (FieldKind::Bracketed(def), _) => p.text("<").text(def.inside(value)?).text(">"),
        (FieldKind::SymbolName, _) => p.symbol(value.as_str()?),
        (FieldKind::Matrix, Attr::Dense(dense)) => {
            let entries = dense.to_i64s(MOST_MATRIX_ENTRIES).filter(|_| matches!(dense.ty().shape(), Some([_, 2])))?;
            p.text("[").list(entries.chunks(2), Printer::ints).text("]")
        }
        (FieldKind::Any, _) => p.attr(value),
        _ => p.bare_attr(value),
    }
    .done()
}
