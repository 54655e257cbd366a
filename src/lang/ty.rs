//! The types of the rule language. They are gradual: `any` fits everywhere, and is checked when run.

use std::fmt;

use ir::Name;
use ir::ops::FieldKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Any,
    Bool,
    Int,
    Float,
    /// A number of an element type, as `splat(c)` binds.
    Scalar,
    Str,
    Case,
    Value,
    Op,
    OpName,
    /// Element types too.
    Type,
    Region,
    /// A symbol, most often of a function.
    Func,
    Attr,
    /// What `..rest` binds, with its op where that is known.
    Fields(Option<Name>),
    Closure,
    /// `T` in a built-in's signature: the element of the list that it is called on.
    Item,
    /// In a built-in's signature: a type, or anything that has one.
    Typed,
}

const NAMES: [(&str, Kind); 18] = [
    ("any", Kind::Any),
    ("bool", Kind::Bool),
    ("int", Kind::Int),
    ("float", Kind::Float),
    ("Scalar", Kind::Scalar),
    ("string", Kind::Str),
    ("Case", Kind::Case),
    ("Value", Kind::Value),
    ("Op", Kind::Op),
    ("OpName", Kind::OpName),
    ("Type", Kind::Type),
    ("Region", Kind::Region),
    ("Func", Kind::Func),
    ("Attr", Kind::Attr),
    ("Fields", Kind::Fields(None)),
    ("Fn", Kind::Closure),
    ("T", Kind::Item),
    ("Typed", Kind::Typed),
];

/// A kind inside `depth` levels of list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: Kind,
    pub depth: u8,
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Ty {
        Ty { kind, depth: 0 }
    }
}

impl Ty {
    pub const ANY: Ty = Ty { kind: Kind::Any, depth: 0 };

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().filter(|(_, kind)| !matches!(kind, Kind::Item | Kind::Typed)).map(|(name, _)| *name)
    }

    /// Reads `int`, `[Value]` and the like.
    pub fn parse(text: &str) -> Option<Ty> {
        match text.strip_prefix('[') {
            Some(inner) => Ty::parse(inner.strip_suffix(']')?).map(Ty::list),
            None => NAMES.iter().find(|(name, _)| *name == text).map(|(_, kind)| Ty::from(*kind)),
        }
    }

    pub fn of_field(kind: FieldKind) -> Ty {
        let (kind, depth) = match kind {
            FieldKind::Unit | FieldKind::Bool => (Kind::Bool, 0),
            FieldKind::Int(_) => (Kind::Int, 0),
            FieldKind::Float(_) => (Kind::Float, 0),
            FieldKind::Str => (Kind::Str, 0),
            FieldKind::Symbol => (Kind::Func, 0),
            FieldKind::Type | FieldKind::ResultElem => (Kind::Type, 0),
            FieldKind::Ints | FieldKind::ResultShape => (Kind::Int, 1),
            FieldKind::Bools => (Kind::Bool, 1),
            FieldKind::Matrix => (Kind::Int, 2),
            FieldKind::Enum(_) | FieldKind::Numbered(_) => (Kind::Case, 0),
            FieldKind::Enums(_) => (Kind::Case, 1),
            FieldKind::Elements => (Kind::Attr, 0),
            FieldKind::Any | FieldKind::MatrixOrOther => (Kind::Any, 0),
            FieldKind::ResultTypes => (Kind::Type, 1),
        };
        Ty { kind, depth }
    }

    pub fn list(self) -> Ty {
        Ty { depth: self.depth.saturating_add(1), ..self }
    }

    pub fn is(self, kind: Kind) -> bool {
        self == kind.into()
    }

    pub fn is_number(self) -> bool {
        self.depth == 0 && matches!(self.kind, Kind::Int | Kind::Float | Kind::Scalar)
    }

    /// A value, or something that stands for one: an op, or the list of its one result.
    pub fn is_tensor(self) -> bool {
        self.is(Kind::Op) || self.kind == Kind::Value && self.depth <= 1
    }

    /// What indexing gives, if this can be indexed.
    pub fn element(self) -> Option<Ty> {
        match self.kind {
            _ if self.depth > 0 => Some(Ty { depth: self.depth - 1, ..self }),
            Kind::Any | Kind::Attr => Some(Ty::ANY),
            Kind::Op | Kind::Value => Some(Kind::Value.into()),
            _ => None,
        }
    }

    /// Puts `item` where a signature says `T`.
    pub fn instantiate(self, item: Ty) -> Ty {
        if self.kind == Kind::Item { Ty { kind: item.kind, depth: item.depth + self.depth } } else { self }
    }

    /// Whether something of this type may stand where `wanted` is expected.
    pub fn fits(self, wanted: Ty) -> bool {
        use Kind::*;
        let open = |ty: Ty, other: Ty| matches!(ty.kind, Any | Item) && ty.depth <= other.depth;
        if open(self, wanted) || open(wanted, self) || self.is(Attr) {
            return true;
        }
        let same_depth = self.depth == wanted.depth;
        match (self.kind, wanted.kind) {
            (Value | Op, Value | Op) => self.depth.abs_diff(wanted.depth) <= 1,
            (Value | Op, Any | Item) => self.depth + 1 == wanted.depth,
            (Type | Scalar, Typed) => same_depth,
            (Value | Op, Typed) => self.is_tensor(),
            (Any, Value | Typed) => self.depth == wanted.depth + 1,
            (_, Attr) => wanted.depth <= self.depth && !matches!(self.kind, Value | Region | Closure),
            (Int | Scalar, Int | Float | Scalar) | (Float | Bool, Scalar) | (Scalar, Bool) => same_depth,
            (Closure | Func, Region)
            | (Fields(_), Fields(_))
            | (Region | Func, Closure)
            | (Str, Case | Func | OpName) => same_depth,
            (Func, Op) | (Op, Func) => same_depth,
            (ours, theirs) => ours == theirs && same_depth,
        }
    }

    /// The type of something that is either.
    pub fn join(self, other: Ty) -> Ty {
        match (self, other) {
            _ if self == other => self,
            (Ty { kind: Kind::Any, depth: 1.. }, known) | (known, Ty { kind: Kind::Any, depth: 1.. })
                if known.depth > 0 =>
            {
                Ty::ANY.list()
            }
            _ if self.depth == other.depth => Ty { kind: Kind::Any, depth: self.depth },
            _ => Ty::ANY,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES.iter().find(|(_, kind)| *kind == self.kind).map_or("Fields", |(name, _)| name);
        write!(f, "{}{name}{}", "[".repeat(self.depth.into()), "]".repeat(self.depth.into()))
    }
}
