//! The expressions of an `op` item. The rest of what it says is in its entry in the registry.

use ir::ops::{self, Absent, FieldKind, OpDef};
use ir::{Name, Type};

use super::FileId;
use super::library::Library;
use super::tree::{Clause, Expr, Span};
use super::ty::{Kind, Ty};

/// An `op` item. Its operands take the first slots, and its fields those that follow.
pub struct Declaration {
    pub name: Name,
    pub doc: String,
    pub span: Span,
    /// One for each operand.
    pub sorts: Vec<Sort>,
    /// Attributes and regions, in the order written.
    pub fields: Vec<DeclaredField>,
    /// A type or a list of them. Without it the op has no results.
    pub results: Option<Expr>,
    pub verifier: Vec<Clause>,
    pub meaning: Option<Expr>,
    /// From `#[pure(if condition)]`.
    pub pure_if: Option<Expr>,
    /// From `#[custom_call("target")]`: calls of that target mean what this op does.
    pub target: Option<String>,
    /// From `#[fuzz(name in choices)]`, by slot.
    pub choices: Vec<(usize, Expr)>,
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
    /// How it is stored. A region is not an attribute.
    pub kind: Option<FieldKind>,
    /// Whether `kind` says all of that, as `si64` does and `int` does not.
    pub is_encoded: bool,
    /// From `..name`, for the last region: it stands for all the regions that are left.
    pub variadic: bool,
    /// `none` makes the field optional.
    pub default: Option<Expr>,
}

/// What a declared field may hold. A fuzzer can draw from each.
pub enum Domain {
    Plain(FieldKind),
    /// `[int]`, `[string]` and so on.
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
        let ty = Ty::new(Kind::Region, region.variadic.into());
        FieldInfo {
            name: Name::new(region.name),
            kind: None,
            ty,
            optional: region.variadic || region.implied.is_some(),
        }
    }
}

impl From<&DeclaredField> for FieldInfo {
    fn from(field: &DeclaredField) -> FieldInfo {
        FieldInfo { name: field.name, kind: field.kind, ty: field.ty(), optional: field.default.is_some() }
    }
}

impl Library {
    #[inline]
    pub fn def(&self, name: Name) -> &OpDef {
        self.registry.def(name)
    }

    #[inline]
    pub fn declaration(&self, def: &OpDef) -> Option<&Declaration> {
        if def.is_declared() { self.declarations.get(&def.name) } else { None }
    }

    /// The attributes and regions of an op, in the order in which they are defined.
    pub fn fields<'a>(&'a self, def: &'a OpDef) -> impl Iterator<Item = FieldInfo> + 'a {
        let declaration = self.declaration(def);
        (0..).map_while(move |index| match (declaration, def.fields.get(index)) {
            (Some(declaration), _) => declaration.fields.get(index).map(FieldInfo::from),
            (None, Some(field)) => Some(field.into()),
            (None, None) => def.regions.get(index - def.fields.len()).map(FieldInfo::from),
        })
    }

    #[inline]
    pub fn field(&self, def: &OpDef, name: Name) -> Option<FieldInfo> {
        match (self.declaration(def), def.field(name)) {
            (Some(declaration), _) => declaration.fields.iter().find(|field| field.name == name).map(FieldInfo::from),
            (None, Some(field)) => Some(field.into()),
            (None, None) => def.regions.iter().find(|region| name == region.name).map(FieldInfo::from),
        }
    }

    /// The dialect of the constants that stand for an op. A file that opens the default dialect beside a declared
    /// one is taken to lower into it.
    pub fn home(&self, file: Option<FileId>, op: Name) -> &'static str {
        let default = self.registry.default_dialect();
        let lowers =
            self.def(op).is_declared() && file.is_some_and(|file| self.files[file].dialects.contains(&default));
        if lowers { default } else { op.dialect() }
    }
}
