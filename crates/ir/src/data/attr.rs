//! Attributes. Floats compare by bits.

use std::sync::Arc;

use super::{AffineMap, Dense, Dict, Elem, FloatKind, Handle, Location, Name, Sparse, StructDef, Type};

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
    Sparse(Arc<Sparse>),
    /// `dense<["a", "b"]> : tensor<2x!tf_type.string>`, with one string for a splat.
    DenseStrings(Type, Arc<[Arc<[u8]>]>),
    /// `dense_resource<key> : type`, where the blob is elided, missing or does not fit. Any other is a `Dense`.
    Resource(Type, Handle),
    /// `#stablehlo<precision HIGH>` has the kind `stablehlo.precision`.
    Enum {
        kind: Name,
        case: Name,
        /// Whether it is spelled `#dialect.kind<CASE>` instead.
        is_qualified: bool,
    },
    /// A dialect attribute with named members that ops read: `#stablehlo.dot<…>`.
    Struct(&'static StructDef, Dict),
    Map(Arc<AffineMap>),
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

    pub fn as_map(&self) -> Option<&AffineMap> {
        if let Attr::Map(map) = self { Some(map) } else { None }
    }

    /// The few integers of a dense tensor or vector with one axis.
    pub fn dense_ints(&self) -> Option<Vec<i64>> {
        const MOST: usize = 64;
        let Attr::Opaque(text) = self else {
            return self.as_dense().filter(|it| it.ty().rank() == Some(1))?.to_i64s(MOST);
        };
        let (items, ty) = text.strip_prefix("dense<")?.split_once("> : vector<")?;
        let count = ty.split_once("xi")?.0.parse().ok().filter(|&count| count <= MOST)?;
        let items = items.trim_matches(['[', ']', ' ']).split(',').map(|item| item.trim().parse().ok());
        items.cycle().take(count).collect()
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
            Attr::Sparse(sparse) => Some(sparse.ty()),
            Attr::DenseStrings(ty, _) | Attr::Resource(ty, _) => Some(*ty),
            _ => None,
        }
    }
}

impl Attr {
    /// Visits each symbol that the attribute refers to. In opaque text, any `@word` counts.
    pub fn for_each_symbol(&self, visit: &mut impl FnMut(Name)) {
        match self {
            Attr::Symbol(symbol) => visit(*symbol),
            Attr::SymbolPath(path) => path.iter().copied().for_each(visit),
            Attr::Array(items) => items.iter().for_each(|item| item.for_each_symbol(visit)),
            Attr::Dict(dict) | Attr::Struct(_, dict) if dict.has_symbols() => {
                dict.iter().for_each(|(_, item)| item.for_each_symbol(visit));
            }
            Attr::Opaque(text) => text.split('@').skip(1).for_each(|rest| visit(Name::new(leading_symbol(rest)))),
            _ => {}
        }
    }
}

fn leading_symbol(text: &str) -> &str {
    let word = match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).next(),
    };
    word.unwrap_or_default()
}
