//! Fields: an op's inherent attributes, as rules see them.

use super::{OpDef, Site};
use crate::data::{Attr, Dict, Elem, FloatKind, Name, StructDef};

/// An enum attribute, such as `#stablehlo<precision HIGH>`.
#[derive(Debug, PartialEq)]
pub struct EnumDef {
    /// As in [`Attr::Enum`]: `stablehlo.precision`.
    pub kind: &'static str,
    pub cases: &'static [&'static str],
    /// The case that means the same as leaving the field out.
    pub unset: Option<&'static str>,
    pub is_qualified: bool,
}

impl EnumDef {
    pub const fn new(kind: &'static str, cases: &'static [&'static str]) -> EnumDef {
        EnumDef { kind, cases, unset: None, is_qualified: false }
    }

    pub fn attr(&self, case: &str) -> Attr {
        Attr::Enum { kind: Name::new(self.kind), case: Name::new(case), is_qualified: self.is_qualified }
    }

    /// Which case `attr` is. That of a dialect which only `op` items fill has been read as text.
    pub fn case(&self, attr: &Attr) -> Option<&'static str> {
        let written = match attr {
            Attr::Enum { kind, case, .. } if *kind == self.kind => case.as_str(),
            Attr::Opaque(text) => {
                let opening = self.attr("").to_string();
                text.strip_prefix(opening.strip_suffix('>')?)?.strip_suffix('>')?.trim()
            }
            _ => return None,
        };
        self.cases.iter().copied().find(|&case| case == written)
    }

    fn admits(&self, attr: &Attr) -> bool {
        self.case(attr).is_some()
    }
}

/// A dialect's attribute that is held as text, and of which custom forms show only the `<…>`.
#[derive(Debug, PartialEq)]
pub struct BracketedDef {
    /// `#arith.fastmath`
    pub name: &'static str,
    /// If it is a set of flags: those flags.
    pub flags: &'static [&'static str],
    /// Those of them that let a backend give other bits.
    pub loosening: &'static [&'static str],
}

impl BracketedDef {
    pub fn attr(&self, inside: &str) -> Attr {
        Attr::Opaque(format!("{}<{inside}>", self.name).into())
    }

    pub fn inside<'a>(&self, attr: &'a Attr) -> Option<&'a str> {
        let Attr::Opaque(text) = attr else { return None };
        text.strip_prefix(self.name)?.strip_prefix('<')?.strip_suffix('>')
    }

    /// Whether `attr` sets a flag. `fast` sets all.
    pub fn has(&self, attr: &Attr, flag: &str) -> bool {
        self.inside(attr).is_some_and(|flags| flags.split(',').any(|own| own.trim() == flag || own.trim() == "fast"))
    }
}

/// A struct attribute whose members are fields of their own.
#[derive(Debug, PartialEq)]
pub struct StructField {
    /// The op's name for it: `dot_dimension_numbers`.
    pub attribute: &'static str,
    pub def: &'static StructDef,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldKind {
    Unit,
    Bool,
    Int(Elem),
    Float(FloatKind),
    Str,
    /// A string that custom forms show as `@name`.
    SymbolName,
    Symbol,
    Type,
    /// `array<i64: …>`
    Ints,
    /// `array<i1: …>`
    Bools,
    /// `array<…>` of other numbers.
    Array(Elem),
    /// `[1 : i32, …]`
    List(Elem),
    /// A dense tensor or vector of `i64` with one axis. Rules see a list.
    DenseInts,
    /// A dense matrix of `i64`, such as `padding`. Rules see a list of rows.
    Matrix,
    /// As `Any`, but a rule may write a matrix as a list of rows.
    MatrixOrOther,
    Enum(&'static EnumDef),
    /// An array of them. An empty one means the same as leaving the field out.
    Enums(&'static EnumDef),
    /// An integer that stands for the case at that position, as `arith.cmpi`'s predicate does.
    Numbered(Elem, &'static [&'static str]),
    Bracketed(&'static BracketedDef),
    /// The elements of a tensor.
    Elements,
    /// Any attribute. The op's inference checks it.
    Any,
    /// `shape`: the first result's, where the operands do not determine it.
    ResultShape,
    /// `elem`: likewise its element type.
    ResultElem,
    /// `types`: likewise all result types.
    ResultTypes,
}

impl FieldKind {
    /// Whether the field lives in the result types, and not in an attribute.
    pub fn is_in_results(self) -> bool {
        matches!(self, FieldKind::ResultShape | FieldKind::ResultElem | FieldKind::ResultTypes)
    }

    pub fn admits(self, attr: &Attr) -> bool {
        match (self, attr) {
            (FieldKind::Int(wanted), Attr::Int(_, elem)) => wanted == *elem,
            (FieldKind::Float(wanted), Attr::Float(_, kind)) => wanted == *kind,
            (FieldKind::Matrix, Attr::Dense(dense)) => dense.elem() == Elem::I64,
            (FieldKind::Enum(def), _) => def.admits(attr),
            (FieldKind::Enums(def), Attr::Array(items)) => items.iter().all(|item| def.admits(item)),
            (FieldKind::Array(wanted), Attr::DenseArray(elem, _)) => wanted == *elem,
            (FieldKind::DenseInts, _) => attr.dense_ints().is_some(),
            (FieldKind::Bracketed(def), _) => def.inside(attr).is_some(),
            (FieldKind::Numbered(_, cases), Attr::Int(case, _)) => (0..cases.len() as i64).contains(case),
            (FieldKind::Elements, _) => attr.elements_type().is_some(),
            (FieldKind::Unit, Attr::Unit)
            | (FieldKind::Bool, Attr::Bool(_))
            | (FieldKind::Str | FieldKind::SymbolName, Attr::Str(_))
            | (FieldKind::Symbol, Attr::Symbol(_))
            | (FieldKind::Type | FieldKind::ResultElem, Attr::Type(_))
            | (FieldKind::Ints | FieldKind::ResultShape, Attr::DenseArray(Elem::I64, _))
            | (FieldKind::Bools, Attr::DenseArray(Elem::Bool, _))
            | (FieldKind::ResultTypes | FieldKind::List(_), Attr::Array(_))
            | (FieldKind::Any | FieldKind::MatrixOrOther, _) => true,
            _ => false,
        }
    }

    pub fn means_absent(self, attr: &Attr) -> bool {
        match (self, attr) {
            (FieldKind::Enum(def), Attr::Enum { case, .. }) => def.unset == Some(case.as_str()),
            (FieldKind::Enums(_), Attr::Array(items)) => items.is_empty(),
            _ => false,
        }
    }
}

/// What it means to leave a field out.
#[derive(Clone, Copy)]
pub enum Absent {
    Invalid,
    /// Something that no attribute spells.
    Allowed,
    /// The same as this attribute. It is asked before the site is checked, so it must not panic.
    Default(fn(&Site<'_>) -> Attr),
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: Name,
    pub kind: FieldKind,
    pub absent: Absent,
    /// The struct that holds this field in MLIR, and its name there.
    pub member: Option<(&'static StructField, &'static str)>,
}

impl Field {
    /// A required field.
    pub fn new(name: &str, kind: FieldKind) -> Field {
        Field { name: Name::new(name), kind, absent: Absent::Invalid, member: None }
    }

    pub fn int(name: &str) -> Field {
        Field::new(name, FieldKind::Int(Elem::I64))
    }

    pub fn ints(name: &str) -> Field {
        Field::new(name, FieldKind::Ints)
    }

    /// A boolean that is false by default.
    pub fn flag(name: &str) -> Field {
        Field::new(name, FieldKind::Bool).default(|_| Attr::Bool(false))
    }

    pub fn result_shape() -> Field {
        Field::new("shape", FieldKind::ResultShape)
    }

    pub fn result_elem() -> Field {
        Field::new("elem", FieldKind::ResultElem)
    }

    pub fn result_types() -> Field {
        Field::new("types", FieldKind::ResultTypes)
    }

    /// A member of a struct, which is an empty list or zero by default. Its field drops the suffix
    /// `_dimensions` or `_dimension`.
    pub fn member(of: &'static StructField, member: &'static str, kind: FieldKind) -> Field {
        let name = member.strip_suffix("_dimensions").or(member.strip_suffix("_dimension")).unwrap_or(member);
        let field = Field { member: Some((of, member)), ..Field::new(name, kind) };
        if kind == FieldKind::Ints { field.default(|_| Attr::ints([])) } else { field.default(|_| Attr::i64(0)) }
    }

    pub fn optional(self) -> Field {
        Field { absent: Absent::Allowed, ..self }
    }

    pub fn default(self, default: fn(&Site<'_>) -> Attr) -> Field {
        Field { absent: Absent::Default(default), ..self }
    }

    pub fn means_absent(&self, attr: &Attr) -> bool {
        !matches!(self.absent, Absent::Invalid) && self.kind.means_absent(attr)
    }

    /// What the site says of this field, leaving defaults aside.
    pub fn written(&self, site: &Site<'_>) -> Option<Attr> {
        match (self.kind, site.declared.as_deref()) {
            (FieldKind::ResultShape, Some(types)) => Some(Attr::ints(types.first()?.shape()?.iter().copied())),
            (FieldKind::ResultElem, Some(types)) => Some(Attr::Type(types.first()?.element())),
            (FieldKind::ResultTypes, Some(types)) => Some(Attr::Array(types.iter().copied().map(Attr::Type).collect())),
            _ => site.fields.get(self.name).filter(|attr| !self.means_absent(attr)).cloned(),
        }
    }

    pub fn default_value(&self, site: &Site<'_>) -> Option<Attr> {
        if let Absent::Default(default) = self.absent { Some(default(site)) } else { None }
    }

    /// The field's value, written or by default.
    pub fn value(&self, site: &Site<'_>) -> Option<Attr> {
        self.written(site).or_else(|| self.default_value(site))
    }

    /// Whether the site would mean the same without this field.
    pub fn is_default(&self, site: &Site<'_>) -> bool {
        self.written(site).is_none_or(|written| Some(written) == self.default_value(site))
    }
}

impl OpDef {
    /// Splits attributes as MLIR has them into fields and discardable attributes.
    pub fn unpack(&self, attributes: &Dict) -> (Dict, Dict) {
        let (mut fields, mut discardable) = (Vec::new(), Vec::new());
        for (name, attr) in attributes.iter() {
            if let Some(members) = self.unpack_struct(name, attr) {
                fields.extend(members);
            } else if self.is_inherent(name) {
                fields.push((name, attr.clone()));
            } else {
                discardable.push((name, attr.clone()));
            }
        }
        (fields.into_iter().collect(), discardable.into_iter().collect())
    }

    fn unpack_struct(&self, attribute: Name, attr: &Attr) -> Option<Vec<(Name, Attr)>> {
        let Attr::Struct(def, members) = attr else { return None };
        let field_of = |member: Name| {
            let holds =
                |(of, name): (&StructField, &str)| attribute == of.attribute && *def == of.def && member == name;
            self.fields.iter().find(|field| field.member.is_some_and(holds))
        };
        self.fields.iter().find(|field| field.member.is_some_and(|(of, _)| attribute == of.attribute))?;
        members.iter().map(|(member, value)| Some((field_of(member)?.name, value.clone()))).collect()
    }

    /// The inherent attributes as MLIR has them: the inverse of [`OpDef::unpack`].
    pub fn pack(&self, fields: &Dict) -> Dict {
        let Some((of, _)) = self.fields.iter().find_map(|field| field.member) else { return fields.clone() };
        let member_name = |name: Name| Some(self.field(name)?.member?.1);
        let members = fields.iter().filter_map(|(name, value)| Some((member_name(name)?, value.clone()))).collect();
        let plain = fields.filter(|name, _| member_name(name).is_none());
        plain.with(of.attribute, Attr::Struct(of.def, members))
    }
}
