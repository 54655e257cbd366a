//! The kinds of a declared field that say how its attribute is encoded.

use std::sync::Mutex;

use dsl::ast::{self, ExprKind as Syntax};
use ir::ops::{BracketedDef, EnumDef, FieldKind};
use ir::{Attr, Elem, FloatKind, Name};
use itertools::Itertools;

use super::body::Body;
use crate::lang::tree::{ExprKind, Literal};

pub(super) const FIELD_KINDS: [(&str, FieldKind); 13] = [
    ("bool", FieldKind::Bool),
    ("int", FieldKind::Int(Elem::I64)),
    ("float", FieldKind::Float(FloatKind::F32)),
    ("string", FieldKind::Str),
    ("Unit", FieldKind::Unit),
    ("Func", FieldKind::Symbol),
    ("SymbolName", FieldKind::SymbolName),
    ("Type", FieldKind::Type),
    ("Elements", FieldKind::Elements),
    ("Attr", FieldKind::Any),
    ("ResultShape", FieldKind::ResultShape),
    ("ResultElem", FieldKind::ResultElem),
    ("ResultTypes", FieldKind::ResultTypes),
];

/// An entry must outlive its library, and an editor checks the same file again and again.
fn lasting<T: PartialEq>(known: &Mutex<Vec<&'static T>>, value: T) -> &'static T {
    let mut known = known.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    known.iter().copied().find(|&old| *old == value).unwrap_or_else(|| known.push_mut(Box::leak(value.into())))
}

fn elem(syntax: &ast::Expr) -> Option<Elem> {
    if let Syntax::Name(name) = &syntax.kind { Elem::from_keyword(name) } else { None }
}

fn text(syntax: &ast::Expr) -> Option<&'static str> {
    if let Syntax::Str(text) = &syntax.kind { Some(Name::new(text).as_str()) } else { None }
}

/// `Enum(i32, ["a", "b"])`, `Enum("#acme.mode<_>", […])` or `Enum("#acme<mode _>", […])`
fn enumeration(spelling: &ast::Expr, cases: &ast::Expr) -> Option<FieldKind> {
    static CASES: Mutex<Vec<&Vec<&str>>> = Mutex::new(Vec::new());
    static ENUMS: Mutex<Vec<&EnumDef>> = Mutex::new(Vec::new());
    let Syntax::List(cases) = &cases.kind else { return None };
    let cases = lasting(&CASES, cases.iter().map(text).collect::<Option<_>>()?);
    if let Some(elem) = elem(spelling) {
        return elem.is_int().then_some(FieldKind::Numbered(elem, cases));
    }
    let opening = text(spelling)?.strip_prefix('#')?.strip_suffix("_>")?;
    let (dialect, mnemonic) = opening.split_once('<')?;
    let kind = Name::new(&[dialect, mnemonic.trim()].iter().filter(|part| !part.is_empty()).join(".")).as_str();
    Some(FieldKind::Enum(lasting(&ENUMS, EnumDef { is_qualified: mnemonic.is_empty(), ..EnumDef::new(kind, cases) })))
}

/// `Attr("#acme.tile<_>")`
fn bracketed(spelling: &ast::Expr) -> Option<FieldKind> {
    static KNOWN: Mutex<Vec<&BracketedDef>> = Mutex::new(Vec::new());
    let name = text(spelling)?.strip_suffix("<_>").filter(|name| name.starts_with('#'))?;
    Some(FieldKind::Bracketed(lasting(&KNOWN, BracketedDef { name, flags: &[], loosening: &[] })))
}

impl Body<'_, '_> {
    /// The kind that `syntax` names, if it is an element type, a list or an array of one, or a dialect's attribute.
    pub(super) fn encoding(&mut self, syntax: &ast::Expr) -> Option<FieldKind> {
        match &syntax.kind {
            Syntax::Name(_) => match elem(syntax)? {
                Elem::Float(kind) => Some(FieldKind::Float(kind)),
                Elem::Bool => Some(FieldKind::Bool),
                elem => Some(FieldKind::Int(elem)),
            },
            Syntax::List(items) => items.iter().exactly_one().ok().and_then(elem).map(FieldKind::List),
            Syntax::MlirAttribute(_) => match self.expr(syntax).0.kind {
                ExprKind::Literal(Literal::Attr(Attr::DenseArray(Elem::Bool, _))) => Some(FieldKind::Bools),
                ExprKind::Literal(Literal::Attr(Attr::DenseArray(Elem::I64, _))) => Some(FieldKind::Ints),
                ExprKind::Literal(Literal::Attr(Attr::DenseArray(elem, _))) => Some(FieldKind::Array(elem)),
                _ => None,
            },
            Syntax::Call(call) if let Syntax::Name(name) = &call.callee.kind => {
                let (kind, example) = match (name.as_str(), call.arguments.as_deref().unwrap_or_default()) {
                    ("Enum", [spelling, cases]) => {
                        (enumeration(spelling, cases), r##"Enum("#acme.mode<_>", ["a", "b"])"##)
                    }
                    ("Enum", _) => (None, r#"Enum(i32, ["a", "b"])"#),
                    ("Attr", [spelling]) => (bracketed(spelling), r##"Attr("#acme.tile<_>")"##),
                    _ => return None,
                };
                if kind.is_none() {
                    self.error(
                        syntax.span,
                        format!("`{name}` cannot take these arguments"),
                        format!("write as in `{example}`"),
                    );
                }
                kind.or(Some(FieldKind::Any))
            }
            _ => None,
        }
    }
}
