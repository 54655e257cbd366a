//! Ops that rule files declare, and one view over those and the op table's.

use std::ops::Range;

use ir::ops::{Absent, FieldKind, OpDef, OperandDef, Traits};
use ir::{Name, Type};

use super::library::Library;
use super::tree::{Clause, Expr, Span};
use super::ty::{Kind, Ty};
use crate::ops;

/// An `op` item. Its operands take the first slots, and its fields those that follow.
pub struct Declaration {
    pub name: Name,
    pub doc: String,
    pub span: Span,
    pub operands: Vec<OperandDef>,
    /// One for each operand.
    pub sorts: Vec<Sort>,
    /// Attributes and regions, in the order written.
    pub fields: Vec<DeclaredField>,
    /// A type or a list of them. Without it the op has no results.
    pub results: Option<Expr>,
    /// Whether `results` gives exactly one type.
    pub single_result: bool,
    pub terminator: Option<Name>,
    pub verifier: Vec<Clause>,
    pub meaning: Option<Expr>,
    pub traits: Traits,
    /// From `#[pure(if condition)]`.
    pub pure_if: Option<Expr>,
    /// From `#[constant(field)]`.
    pub constant: Option<Name>,
    /// From `#[calls(field, …)]`.
    pub callees: Vec<Name>,
    pub slots: usize,
}

/// What an operand of a declared op may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Any,
    Tensor,
    Float,
    Int,
    Bool,
    /// Of integers, floats or complex numbers.
    Number,
    Exactly(Type),
}

impl Sort {
    pub fn admits(self, ty: Type) -> bool {
        let elem = ty.elem().filter(|_| ty.is_tensor());
        match self {
            Sort::Any => true,
            Sort::Tensor => ty.is_tensor(),
            Sort::Float => elem.is_some_and(|elem| elem.is_float()),
            Sort::Int => elem.is_some_and(|elem| elem.is_int()),
            Sort::Bool => elem == Some(ir::Elem::Bool),
            Sort::Number => elem.is_some_and(|elem| elem != ir::Elem::Bool),
            Sort::Exactly(wanted) => ty.refines(wanted) || wanted.refines(ty),
        }
    }
}

pub struct DeclaredField {
    pub name: Name,
    pub domain: Domain,
    /// From `..name`, for the last region: it stands for all the regions that are left.
    pub variadic: bool,
    /// `none` makes the field optional.
    pub default: Option<Expr>,
}

/// What a declared field may hold. A fuzzer can draw from each.
pub enum Domain {
    Plain(FieldKind),
    /// `[int]`, `[string]` and so on, stored as an array.
    List(Ty),
    /// `"NHWC" | "NCHW"`
    OneOf(Vec<Expr>),
    /// `Axis(x)`, of a value or below a rank.
    Axis(Expr),
    /// `Axes(x)`
    Axes(Expr),
    /// `Permutation(x)`
    Permutation(Expr),
    /// `Region(xs)`, with the values or types that it takes.
    Region(Expr),
}

impl DeclaredField {
    /// How the field is stored. A region is not an attribute.
    pub fn kind(&self) -> Option<FieldKind> {
        match self.domain {
            Domain::Plain(kind) => Some(kind),
            Domain::Region(_) => None,
            _ => Some(FieldKind::Any),
        }
    }

    pub fn ty(&self) -> Ty {
        match self.domain {
            Domain::Plain(kind) => Ty::of_field(kind),
            Domain::List(ty) => ty,
            Domain::OneOf(_) => Kind::Any.into(),
            Domain::Axis(_) => Kind::Int.into(),
            Domain::Axes(_) | Domain::Permutation(_) => Ty::from(Kind::Int).list(),
            Domain::Region(_) if self.variadic => Ty::from(Kind::Region).list(),
            Domain::Region(_) => Kind::Region.into(),
        }
    }
}

/// What is known of an op's name.
#[derive(Clone, Copy)]
pub enum Schema<'a> {
    Table(&'static OpDef),
    Declared(&'a Declaration),
    Unknown,
}

/// An attribute or region, as the checker and the matcher need it.
#[derive(Clone, Copy)]
pub struct FieldInfo {
    pub name: Name,
    /// Nothing for a region.
    pub kind: Option<FieldKind>,
    pub ty: Ty,
    /// Whether it has a default or may be absent.
    pub optional: bool,
}

impl FieldInfo {
    pub fn is_in_results(&self) -> bool {
        self.kind.is_some_and(FieldKind::is_in_results)
    }
}

impl From<&ops::Field> for FieldInfo {
    #[inline]
    fn from(field: &ops::Field) -> FieldInfo {
        let optional = !matches!(field.absent, Absent::Invalid);
        FieldInfo { name: field.name, kind: Some(field.kind), ty: Ty::of_field(field.kind), optional }
    }
}

impl From<&ops::RegionDef> for FieldInfo {
    fn from(region: &ops::RegionDef) -> FieldInfo {
        let ty = Ty { kind: Kind::Region, depth: region.variadic.into() };
        FieldInfo { name: Name::new(region.name), kind: None, ty, optional: region.variadic }
    }
}

impl From<&DeclaredField> for FieldInfo {
    fn from(field: &DeclaredField) -> FieldInfo {
        FieldInfo { name: field.name, kind: field.kind(), ty: field.ty(), optional: field.default.is_some() }
    }
}

impl Library {
    #[inline]
    pub fn schema(&self, name: Name) -> Schema<'_> {
        match ops::lookup(name) {
            Some(def) => Schema::Table(def),
            None => self.declarations.get(&name).map_or(Schema::Unknown, Schema::Declared),
        }
    }
}

impl<'a> Schema<'a> {
    #[inline]
    pub fn traits(self) -> Traits {
        match self {
            Schema::Table(def) => def.traits,
            Schema::Declared(declaration) => declaration.traits,
            Schema::Unknown => Traits::empty(),
        }
    }

    pub fn operands(self) -> &'a [OperandDef] {
        match self {
            Schema::Table(def) => &def.operands,
            Schema::Declared(declaration) => &declaration.operands,
            Schema::Unknown => &[OperandDef { name: "operands", variadic: true }],
        }
    }

    pub fn operand_range(self, count: usize, group: usize) -> Option<Range<usize>> {
        if let Schema::Table(def) = self {
            def.operand_range(count, group)
        } else {
            operand_range(self.operands(), count, group)
        }
    }

    pub fn has_single_result(self) -> bool {
        match self {
            Schema::Table(def) => def.results == Some(1),
            Schema::Declared(declaration) => declaration.single_result,
            Schema::Unknown => false,
        }
    }

    /// Attributes and regions.
    pub fn fields(self) -> impl Iterator<Item = FieldInfo> + 'a {
        (0..).map_while(move |index| match self {
            Schema::Table(def) => match def.fields.get(index) {
                Some(field) => Some(field.into()),
                None => def.regions.get(index - def.fields.len()).map(FieldInfo::from),
            },
            Schema::Declared(declaration) => declaration.fields.get(index).map(FieldInfo::from),
            Schema::Unknown => None,
        })
    }

    #[inline]
    pub fn field(self, name: Name) -> Option<FieldInfo> {
        match self {
            Schema::Table(def) => match def.field(name) {
                Some(field) => Some(field.into()),
                None => def.regions.iter().find(|region| name == region.name).map(FieldInfo::from),
            },
            Schema::Declared(declaration) => {
                declaration.fields.iter().find(|field| field.name == name).map(FieldInfo::from)
            }
            Schema::Unknown => None,
        }
    }

    /// The fields that name functions which the op runs.
    pub fn callees(self) -> &'a [Name] {
        match self {
            Schema::Table(def) => &def.callees,
            Schema::Declared(declaration) => &declaration.callees,
            Schema::Unknown => &[],
        }
    }
}

pub fn operand_range(groups: &[OperandDef], count: usize, group: usize) -> Option<Range<usize>> {
    OpDef { operands: groups.to_vec(), ..OpDef::unknown("") }.operand_range(count, group)
}
