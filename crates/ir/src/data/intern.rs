//! Process-wide interning, behind a per-thread cache so that threads rarely meet at the lock.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread::LocalKey;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) trait Interned: Eq + Hash + ToOwned + 'static {
    /// What is asked of it so often that it is worked out once.
    type Summary;

    fn summarize(&'static self) -> Self::Summary;
}

pub(super) struct Entry<T: ?Sized + Interned> {
    pub value: &'static T,
    pub summary: T::Summary,
    /// Of the content, so that hash order never depends on addresses.
    pub hash: u64,
    pub index: usize,
}

pub(super) type Table<T> = FxHashMap<&'static T, &'static Entry<T>>;

pub(super) fn intern<T>(
    key: &T,
    cache: &'static LocalKey<RefCell<Table<T>>>,
    shared: &Mutex<Table<T>>,
) -> &'static Entry<T>
where
    T: ?Sized + Interned,
{
    cache.with_borrow_mut(|cache| {
        if let Some(&entry) = cache.get(key) {
            return entry;
        }
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shared.get(key).copied().unwrap_or_else(|| {
            let owned: &'static T::Owned = Box::leak(Box::new(key.to_owned()));
            let value: &'static T = owned.borrow();
            let entry =
                Entry { value, summary: value.summarize(), hash: FxBuildHasher.hash_one(key), index: shared.len() };
            let entry: &'static Entry<T> = Box::leak(Box::new(entry));
            shared.insert(entry.value, entry);
            entry
        });
        cache.insert(entry.value, entry);
        entry
    })
}

impl Interned for str {
    /// See [`Name::dialect`].
    type Summary = &'static str;

    fn summarize(&'static self) -> &'static str {
        self.bytes().position(|byte| byte == b'.').map_or("", |dot| &self[..dot])
    }
}

/// The interned name of an op, attribute or symbol. Names order as their text does.
#[derive(Clone, Copy)]
pub struct Name(&'static Entry<str>);

impl Name {
    pub fn new(text: &str) -> Name {
        static SHARED: LazyLock<Mutex<Table<str>>> = LazyLock::new(Mutex::default);
        thread_local!(static CACHE: RefCell<Table<str>> = RefCell::default());
        Name(intern(text, &CACHE, &SHARED))
    }

    pub fn as_str(self) -> &'static str {
        self.0.value
    }

    /// A small number for indexing tables. It varies between runs, so it must not decide an order.
    pub fn index(self) -> usize {
        self.0.index
    }

    /// What an op's name has before its first dot.
    pub fn dialect(self) -> &'static str {
        self.0.summary
    }
}

/// A [`Name`] that is interned once, for hot paths.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::Name> = std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
