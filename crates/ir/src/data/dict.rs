//! Dictionaries of attributes.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use triomphe::ThinArc;

use super::{Attr, Name};
use crate::name;

/// A dictionary that holds no more bytes than this is cheap to hash, and to keep alive in a cache.
const MOST_SMALL_BYTES: usize = 512;

/// An immutable dictionary, sorted by name as MLIR prints it. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Dict(Option<ThinArc<Summary, (Name, Attr)>>);

/// What is asked of a dictionary for every op that shares it.
#[derive(Default)]
struct Summary {
    hash: OnceLock<u64>,
    bytes: usize,
    has_symbols: bool,
    has_resources: bool,
    defines_symbol: bool,
}

impl Summary {
    fn include(&mut self, attr: &Attr) {
        self.bytes += size_of::<Attr>();
        match attr {
            Attr::Symbol(_) | Attr::SymbolPath(_) => self.has_symbols = true,
            Attr::Opaque(text) => {
                self.bytes += text.len();
                self.has_symbols |= text.contains('@');
            }
            Attr::Dict(Dict(Some(inner))) | Attr::Struct(_, Dict(Some(inner))) => {
                self.bytes = self.bytes.saturating_add(inner.header.header.bytes).min(u32::MAX as usize >> 1);
                self.has_symbols |= inner.header.header.has_symbols;
                self.has_resources |= inner.header.header.has_resources;
            }
            Attr::Array(items) => items.iter().for_each(|item| self.include(item)),
            Attr::Map(map) => self.bytes += size_of_val(&*map.results),
            Attr::Str(bytes) => self.bytes += bytes.len(),
            Attr::DenseArray(_, items) => self.bytes += size_of_val(&**items),
            Attr::Dense(dense) => {
                self.bytes += dense.byte_count();
                self.has_resources |= dense.resource().is_some();
            }
            Attr::Resource(..) => self.has_resources = true,
            Attr::Sparse(_) | Attr::DenseStrings(..) | Attr::Location(_) => self.bytes += MOST_SMALL_BYTES,
            _ => {}
        }
    }
}

impl Dict {
    pub const EMPTY: Dict = Dict(None);

    /// The dictionary of one entry.
    pub fn of(name: Name, value: Attr) -> Dict {
        Dict::sorted([(name, value)])
    }

    fn sorted<E>(entries: E) -> Dict
    where
        E: AsRef<[(Name, Attr)]> + IntoIterator<Item = (Name, Attr), IntoIter: ExactSizeIterator>,
    {
        let defines_symbol = entries.as_ref().iter().any(|(name, _)| *name == name!("sym_name"));
        let mut summary = Summary { defines_symbol, ..Summary::default() };
        entries.as_ref().iter().for_each(|(_, value)| summary.include(value));
        Dict((!entries.as_ref().is_empty()).then(|| ThinArc::from_header_and_iter(summary, entries.into_iter())))
    }

    #[inline]
    pub fn entries(&self) -> &[(Name, Attr)] {
        self.0.as_ref().map_or(&[], |shared| &shared.slice)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Name, &Attr)> + Clone {
        self.entries().iter().map(|(name, value)| (*name, value))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Equal for clones of one dictionary, while one of them lives.
    #[inline]
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |shared| shared.heap_ptr().addr())
    }

    /// Whether it holds nothing like a weight.
    #[inline]
    pub fn is_small(&self) -> bool {
        self.0.as_ref().is_none_or(|shared| shared.header.header.bytes <= MOST_SMALL_BYTES)
    }

    /// Whether [`Attr::for_each_symbol`] finds anything in it.
    #[inline]
    pub fn has_symbols(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.header.header.has_symbols)
    }

    /// Whether anything in it is written as `dense_resource`.
    #[inline]
    pub(crate) fn has_resources(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.header.header.has_resources)
    }

    /// Whether it has a `sym_name`.
    #[inline]
    pub fn defines_symbol(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.header.header.defines_symbol)
    }

    /// Looks up a [`Name`] or a `&str`.
    #[inline]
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
        let kept: SmallVec<[_; 8]> = self.entries().iter().filter(|(name, value)| keep(*name, value)).collect();
        if kept.len() == self.entries().len() {
            return self.clone();
        }
        Dict::sorted(kept.into_iter().cloned().collect::<SmallVec<[_; 4]>>())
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
impl From<Vec<(Name, Attr)>> for Dict {
    #[inline]
    fn from(mut entries: Vec<(Name, Attr)>) -> Dict {
        if entries.is_empty() {
            return Dict::EMPTY;
        }
        if entries.len() > 1 {
            entries.reverse();
            entries.sort_by_key(|(name, _)| *name);
            entries.dedup_by_key(|(name, _)| *name);
        }
        Dict::sorted(entries)
    }
}

impl<N: Into<Name>> FromIterator<(N, Attr)> for Dict {
    fn from_iter<I: IntoIterator<Item = (N, Attr)>>(entries: I) -> Dict {
        entries.into_iter().map(|(name, value)| (name.into(), value)).collect::<Vec<_>>().into()
    }
}

impl PartialEq for Dict {
    #[inline]
    fn eq(&self, other: &Dict) -> bool {
        self.identity() == other.identity() || self.entries() == other.entries()
    }
}

impl Eq for Dict {}

impl Hash for Dict {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if let Some(shared) = &self.0 {
            state.write_u64(*shared.header.header.hash.get_or_init(|| FxBuildHasher.hash_one(&shared.slice)));
        }
    }
}

impl fmt::Debug for Dict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
