//! The types of the rule language. They are gradual: `any` fits everywhere, and is checked when run.

use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use ir::Name;
use ir::ops::FieldKind;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub kind: Kind,
    pub depth: u8,
    /// Where they are known: the parameters and then the result of a closure, or the members of the innermost list.
    parts: &'static [Ty],
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Ty {
        Ty::new(kind, 0)
    }
}

/// Keeps one copy of each list of types for good, so that a type is `Copy`.
fn intern(parts: impl IntoIterator<Item = Ty>) -> &'static [Ty] {
    static KNOWN: LazyLock<Mutex<FxHashSet<&'static [Ty]>>> = LazyLock::new(Mutex::default);
    // Nothing that a rule needs lies deeper, and a tuple of tuples can double with each `let`.
    let shallow = |part: Ty| if part.parts.iter().all(|inner| inner.parts.is_empty()) { part } else { part.plain() };
    let parts: Vec<Ty> = parts.into_iter().map(shallow).collect();
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let parts = known.get(&parts[..]).copied().unwrap_or_else(|| parts.leak());
    known.insert(parts);
    parts
}

/// The items of `(a, b) rest`, and the rest.
pub(super) fn split_parenthesized(text: &str) -> Option<(Vec<&str>, &str)> {
    let (text, mut items, mut start, mut depth) = (text.strip_prefix('(')?, Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                items.extend(Some(text[start..at].trim()).filter(|item| !item.is_empty()));
                start = at + 1;
                if character == ')' {
                    return Some((items, &text[start..]));
                }
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

impl Ty {
    pub const ANY: Ty = Ty::new(Kind::Any, 0);

    pub const fn new(kind: Kind, depth: u8) -> Ty {
        Ty { kind, depth, parts: &[] }
    }

    pub fn tuple(members: &[Ty]) -> Ty {
        let shared = members.iter().copied().reduce(Ty::join).filter(|ty| ty.depth == 0 && ty.kind != Kind::Closure);
        Ty { kind: shared.map_or(Kind::Any, |ty| ty.kind), depth: 1, parts: intern(members.iter().copied()) }
    }

    pub fn closure(parameters: &[Ty], result: Ty) -> Ty {
        Ty { kind: Kind::Closure, depth: 0, parts: intern(parameters.iter().copied().chain([result])) }
    }

    /// The type of each member, if it is a tuple.
    pub fn members(self) -> Option<&'static [Ty]> {
        Some(self.parts).filter(|parts| !parts.is_empty() && self.depth == 1 && self.kind != Kind::Closure)
    }

    /// The parameters and the result, if it is a closure of which they are known.
    pub fn signature(self) -> Option<(&'static [Ty], Ty)> {
        self.parts.split_last().filter(|_| self.is(Kind::Closure)).map(|(&result, parameters)| (parameters, result))
    }

    fn plain(self) -> Ty {
        Ty::new(self.kind, self.depth)
    }

    /// Whether both are closures, or both tuples, of which the parts are known.
    fn has_parts_like(self, other: Ty) -> bool {
        !self.parts.is_empty()
            && !other.parts.is_empty()
            && self.depth == other.depth
            && (self.kind == Kind::Closure) == (other.kind == Kind::Closure)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().filter(|(_, kind)| !matches!(kind, Kind::Item | Kind::Typed)).map(|(name, _)| *name)
    }

    /// Reads `int`, `[Value]`, `(int, T)`, `Fn(T) -> bool` and the like.
    pub fn parse(text: &str) -> Option<Ty> {
        let all = |items: Vec<&str>| items.into_iter().map(Ty::parse).collect::<Option<Vec<Ty>>>();
        if let Some((parameters, rest)) = text.strip_prefix("Fn").and_then(split_parenthesized) {
            return Some(Ty::closure(&all(parameters)?, rest.strip_prefix(" -> ").map_or(Some(Ty::ANY), Ty::parse)?));
        }
        if let Some((members, _)) = split_parenthesized(text) {
            return Some(Ty::tuple(&all(members)?));
        }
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
            FieldKind::Str | FieldKind::SymbolName => (Kind::Str, 0),
            FieldKind::Symbol => (Kind::Func, 0),
            FieldKind::Type | FieldKind::ResultElem => (Kind::Type, 0),
            FieldKind::Array(elem) | FieldKind::List(elem) if elem.is_float() => (Kind::Float, 1),
            FieldKind::Ints
            | FieldKind::Array(_)
            | FieldKind::List(_)
            | FieldKind::DenseInts
            | FieldKind::ResultShape => (Kind::Int, 1),
            FieldKind::Bools => (Kind::Bool, 1),
            FieldKind::Matrix => (Kind::Int, 2),
            FieldKind::Enum(_) | FieldKind::Numbered(..) => (Kind::Case, 0),
            FieldKind::Enums(_) => (Kind::Case, 1),
            FieldKind::Elements | FieldKind::Bracketed(_) => (Kind::Attr, 0),
            FieldKind::Any | FieldKind::MatrixOrOther => (Kind::Any, 0),
            FieldKind::ResultTypes => (Kind::Type, 1),
        };
        Ty::new(kind, depth)
    }

    pub fn list(self) -> Ty {
        Ty { depth: self.depth.saturating_add(1), ..self }
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind == kind && self.depth == 0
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
            _ if self.members().is_some() => Some(self.kind.into()),
            _ if self.depth > 0 => Some(Ty { depth: self.depth - 1, ..self }),
            Kind::Any | Kind::Attr => Some(Ty::ANY),
            Kind::Op | Kind::Value => Some(Kind::Value.into()),
            _ => None,
        }
    }

    /// Puts `item` where a signature says `T`.
    pub fn instantiate(self, item: Ty) -> Ty {
        match self {
            Ty { kind: Kind::Item, depth, .. } => Ty { depth: item.depth.saturating_add(depth), ..item },
            Ty { parts: [], .. } => self,
            _ => Ty { parts: intern(self.parts.iter().map(|part| part.instantiate(item))), ..self },
        }
    }

    /// Whether something of this type may stand where `wanted` is expected.
    pub fn fits(self, wanted: Ty) -> bool {
        use Kind::*;
        if self.has_parts_like(wanted) {
            let first_compared = if self.kind == Closure { self.parts.len() - 1 } else { 0 };
            let mut pairs = self.parts.iter().zip(wanted.parts).skip(first_compared);
            return self.parts.len() == wanted.parts.len() && pairs.all(|(ours, &theirs)| ours.fits(theirs));
        }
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
            | (OpName, Str)
            | (Str, Case | Func | OpName) => same_depth,
            (Func, Op) | (Op, Func) => same_depth,
            (ours, theirs) => ours == theirs && same_depth,
        }
    }

    /// The type of something that is either.
    pub fn join(self, other: Ty) -> Ty {
        match (self, other) {
            _ if self == other => self,
            _ if self.has_parts_like(other) && self.parts.len() == other.parts.len() => Ty {
                parts: intern(self.parts.iter().zip(other.parts).map(|(ours, &theirs)| ours.join(theirs))),
                ..self.plain().join(other.plain())
            },
            _ if self.plain() == other.plain() => self.plain(),
            (Ty { kind: Kind::Any, depth: 1.., .. }, known) | (known, Ty { kind: Kind::Any, depth: 1.., .. })
                if known.depth > 0 =>
            {
                Ty::ANY.list()
            }
            _ if self.depth == other.depth => Ty::new(Kind::Any, self.depth),
            _ => Ty::ANY,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES.iter().find(|(_, kind)| *kind == self.kind).map_or("Fields", |(name, _)| name);
        match (self.signature(), self.members(), self.element().filter(|_| self.depth > 0)) {
            (Some((parameters, result)), ..) => write!(f, "Fn({}) -> {result}", itertools::join(parameters, ", ")),
            (_, Some(members), _) => write!(f, "({})", itertools::join(members, ", ")),
            (.., Some(element)) => write!(f, "[{element}]"),
            _ => f.write_str(name),
        }
    }
}

pub fn cases_of(kind: FieldKind) -> &'static [&'static str] {
    match kind {
        FieldKind::Enum(def) | FieldKind::Enums(def) => def.cases,
        FieldKind::Numbered(_, cases) => cases,
        _ => &[],
    }
}
