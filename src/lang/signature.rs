//! How an op is written in a rule: its operands, and its fields with their defaults.

use ir::ops::{Absent, FieldKind, OpDef, Site};
use ir::{Attr, Dict, Elem, Type};
use itertools::Itertools;

use super::declaration::FieldInfo;
use super::library::Library;
use super::ty::{Ty, cases_of};

impl Library {
    /// `name(operand, ..operands){field: type = default}`
    pub fn signature(&self, def: &OpDef) -> String {
        let fields = self.fields(def).map(|field| self.field_signature(def, field)).join(", ");
        let fields = if fields.is_empty() { fields } else { format!("{{{fields}}}") };
        format!("{}({}){fields}", def.name, operands(def).join(", "))
    }

    /// `name: type = default`
    pub fn field_signature(&self, def: &OpDef, field: FieldInfo) -> String {
        let cases = field.kind.map(cases_of).unwrap_or_default().join(" | ");
        let ty = match field.kind {
            Some(FieldKind::Enums(_)) => format!("[{cases}]"),
            Some(FieldKind::MatrixOrOther) => "[[int]]".into(),
            Some(FieldKind::Any) if field.ty == Ty::ANY => "Attr".into(),
            _ if cases.is_empty() => field.ty.to_string(),
            _ => cases,
        };
        let default = self.default_of(def, field).map(|default| format!(" = {default}"));
        format!("{}: {ty}{}", field.name, default.unwrap_or_default())
    }

    fn default_of(&self, def: &OpDef, field: FieldInfo) -> Option<String> {
        if let Some(declaration) = self.declaration(def) {
            let declared = declaration.fields.iter().find(|declared| declared.name == field.name)?;
            return Some(self.text(declared.default.as_ref()?.span).into());
        }
        let Some(field) = def.field(field.name) else {
            return field.optional.then(|| if field.ty.depth > 0 { "[]" } else { "(from the rest)" }.into());
        };
        match field.absent {
            Absent::Invalid => None,
            Absent::Allowed => Some(if field.kind == FieldKind::Unit { "false" } else { "none" }.into()),
            Absent::Default(default) => Some(describe_default(def, field.kind, default)),
        }
    }
}

pub fn operands(def: &OpDef) -> impl Iterator<Item = String> {
    def.operands.iter().map(|operand| format!("{}{}", if operand.variadic { ".." } else { "" }, operand.name))
}

/// A default is a function of the op, so it is described by what it gives for operands of several types.
fn describe_default(def: &OpDef, kind: FieldKind, default: fn(&Site<'_>) -> Attr) -> String {
    if let FieldKind::Enums(_) | FieldKind::Any = kind
        && def.field("indexing_maps").is_some()
    {
        return "(from the rest)".into();
    }
    let given = [(4, Elem::F32), (5, Elem::F32), (4, Elem::I32)].map(|(rank, elem)| {
        let operands = def.operands.iter().map(|_| Type::tensor(&vec![1; rank], elem)).collect();
        spell(
            kind,
            &default(&Site { def, operands, fields: &Dict::EMPTY, regions: Vec::new(), declared: None, callee: None }),
        )
    });
    match &given {
        [Spelled::One(first), Spelled::One(second), Spelled::One(third)] if first == second && first == third => {
            first.clone()
        }
        [Spelled::List(first), Spelled::List(second), _] if first == second => format!("[{}]", first.join(", ")),
        [Spelled::List(first), Spelled::List(second), _]
            if let Ok(item) = first.iter().chain(second).all_equal_value() =>
        {
            format!("[{item}, …]")
        }
        _ => "(from the operands)".into(),
    }
}

enum Spelled {
    One(String),
    List(Vec<String>),
}

/// As a rule would write it.
fn spell(kind: FieldKind, attr: &Attr) -> Spelled {
    let one = |attr: &Attr| match (kind, attr) {
        (FieldKind::Numbered(_, cases), Attr::Int(case, _)) => cases[*case as usize].to_owned(),
        (FieldKind::Bools, Attr::Int(flag, _)) => (*flag != 0).to_string(),
        (_, Attr::Int(value, _)) => value.to_string(),
        (_, Attr::Enum { case, .. }) => case.to_string(),
        (_, Attr::Float(..)) => format!("{:?}", attr.as_float().unwrap_or_default()),
        _ => attr.to_string(),
    };
    match attr {
        Attr::Array(items) => Spelled::List(items.iter().map(one).collect()),
        Attr::DenseArray(_, items) => Spelled::List(items.iter().map(|&item| one(&Attr::i64(item))).collect()),
        Attr::Dense(matrix) if let (Some(&[_, width]), Some(entries)) = (matrix.ty().shape(), matrix.to_i64s(64)) => {
            Spelled::List(entries.chunks(width.max(1) as usize).map(|row| format!("{row:?}")).collect())
        }
        _ if let Some(items) = attr.dense_ints() => Spelled::List(items.iter().map(i64::to_string).collect()),
        _ => Spelled::One(one(attr)),
    }
}
