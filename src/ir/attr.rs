//! Attributes and dictionaries of them. Floats compare by bits.

use std::sync::Arc;

use super::{Dense, Elem, FloatKind, Location, Name, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    Unit,
    Bool(bool),
    /// A `ui64` holds its bits.
    Int(i64, Elem),
    /// The bits, in that format.
    Float(u64, FloatKind),
    /// MLIR's strings are bytes.
    Str(Arc<[u8]>),
    Type(Type),
    /// `@name`
    Symbol(Name),
    /// `@outer::@inner`
    SymbolPath(Arc<[Name]>),
    /// `array<i64: 1, 2>`. Floats hold their bits.
    DenseArray(Elem, Arc<[i64]>),
    Array(Arc<[Attr]>),
    Dict(Dict),
    Dense(Dense),
    /// `dense<["a", "b"]> : tensor<2x!tf_type.string>`, with one string for a splat.
    DenseStrings(Type, Arc<[Arc<[u8]>]>),
    /// `dense_resource<key> : type`
    Resource(Type, Name),
    /// `#stablehlo<precision HIGH>` has the kind `stablehlo.precision`.
    Enum {
        kind: Name,
        case: Name,
    },
    /// A dialect attribute with named members that the op table reads: `#stablehlo.dot<…>`.
    Struct(Name, Dict),
    Location(Location),
    /// Any other attribute, as its text with aliases expanded.
    Opaque(Arc<str>),
}

impl Attr {
    pub fn i64(value: i64) -> Attr {
        Attr::Int(value, Elem::I64)
    }

    pub fn ints(values: impl IntoIterator<Item = i64>) -> Attr {
        Attr::DenseArray(Elem::I64, values.into_iter().collect())
    }

    pub fn float(value: f64, kind: FloatKind) -> Attr {
        Attr::Float(kind.encode(value), kind)
    }

    pub fn string(text: &str) -> Attr {
        Attr::Str(text.as_bytes().into())
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Attr::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Attr::Int(value, _) = self { Some(*value) } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Attr::Float(bits, kind) = self { Some(kind.decode(*bits)) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Attr::Str(bytes) = self { std::str::from_utf8(bytes).ok() } else { None }
    }

    pub fn as_ints(&self) -> Option<&[i64]> {
        if let Attr::DenseArray(_, values) = self { Some(values) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Attr]> {
        if let Attr::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_dense(&self) -> Option<&Dense> {
        if let Attr::Dense(dense) = self { Some(dense) } else { None }
    }

    pub fn as_symbol(&self) -> Option<Name> {
        if let Attr::Symbol(name) = self { Some(*name) } else { None }
    }

    pub fn as_type(&self) -> Option<Type> {
        if let Attr::Type(ty) = self { Some(*ty) } else { None }
    }

    /// The type of an attribute that holds the elements of a tensor.
    pub fn elements_type(&self) -> Option<Type> {
        match self {
            Attr::Dense(dense) => Some(dense.ty()),
            Attr::DenseStrings(ty, _) | Attr::Resource(ty, _) => Some(*ty),
            _ => None,
        }
    }
}

/// An immutable dictionary, sorted by name as MLIR prints it. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dict(Option<Arc<[(Name, Attr)]>>);

impl Dict {
    pub const EMPTY: Dict = Dict(None);

    pub fn entries(&self) -> &[(Name, Attr)] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &Attr)> + Clone {
        self.entries().iter().map(|(name, value)| (*name, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Looks up a [`Name`] or a `&str`.
    pub fn get<K>(&self, key: K) -> Option<&Attr>
    where
        Name: PartialEq<K>,
    {
        self.entries().iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn with(&self, name: impl Into<Name>, value: Attr) -> Dict {
        self.entries().iter().cloned().chain([(name.into(), value)]).collect()
    }

    pub fn without(&self, name: impl Into<Name>) -> Dict {
        let name = name.into();
        self.filter(|other, _| other != name)
    }

    pub fn filter(&self, mut keep: impl FnMut(Name, &Attr) -> bool) -> Dict {
        self.entries().iter().filter(|(name, value)| keep(*name, value)).cloned().collect()
    }

    /// The entries of both. Where they share a name, `other` wins.
    pub fn merged(&self, other: &Dict) -> Dict {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => self.entries().iter().chain(other.entries()).cloned().collect(),
        }
    }
}

/// Of entries with one name, the last wins.
impl<N: Into<Name>> FromIterator<(N, Attr)> for Dict {
    fn from_iter<I: IntoIterator<Item = (N, Attr)>>(entries: I) -> Dict {
        let mut entries: smallvec::SmallVec<[(Name, Attr); 4]> =
            entries.into_iter().map(|(name, value)| (name.into(), value)).collect();
        if entries.len() > 1 {
            entries.reverse();
            entries.sort_by_key(|(name, _)| *name);
            entries.dedup_by_key(|(name, _)| *name);
        }
        Dict((!entries.is_empty()).then(|| entries.into_iter().collect()))
    }
}
