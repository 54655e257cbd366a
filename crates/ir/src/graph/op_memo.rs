//! Remembers what was worked out for one op, for all that differ from it only in which values they use and give.
//!
//! A model repeats its layers, so a few hundred such kinds cover nearly all its ops.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::{Module, Op};
use crate::data::Dict;

/// A module with more kinds than this starts the table afresh, which bounds its memory.
const MOST_KINDS: usize = 1 << 14;

/// Ops with more operands and results are rare, and seldom alike.
const MOST_VALUES: usize = 4;

pub struct OpMemo<T>(HashTable<Entry<T>>);

struct Entry<T> {
    key: OpKey,
    known: T,
    /// Kept alive, so that no other dictionaries come to have their identities.
    _dictionaries: [Dict; 2],
}

/// The hash-consing key: what ops that differ only in their operands have in common, as the identities of things that are interned or shared.
pub struct OpKey {
    name: usize,
    dictionaries: [usize; 2],
    operand_count: usize,
    /// Of the operands and then the results, and then zeros.
    types: [usize; MOST_VALUES],
}

impl Module {
    /// Nothing for an op with regions, successors or large attributes.
    #[inline(always)]
    pub fn memo_key(&self, op: Op) -> Option<OpKey> {
        let (fields, attrs, operands, results) = (self.fields(op), self.attrs(op), self.operands(op), self.results(op));
        let is_plain = self.regions(op).len() == 0 && self.successors(op).is_empty();
        if !(is_plain && operands.len() + results.len() <= MOST_VALUES && fields.is_small() && attrs.is_small()) {
            return None;
        }
        let mut types = [0; MOST_VALUES];
        operands.iter().copied().chain(results).enumerate().for_each(|(at, it)| types[at] = self.ty(it).identity());
        let dictionaries = [fields.identity(), attrs.identity()];
        Some(OpKey { name: self.name(op).index(), dictionaries, operand_count: operands.len(), types })
    }
}

impl OpKey {
    /// Word by word, as it was just written. Wider loads would wait for those stores to finish.
    #[inline]
    fn is(&self, other: &OpKey) -> bool {
        (self.name, self.operand_count) == (other.name, other.operand_count)
            && (0..self.dictionaries.len()).all(|at| self.dictionaries[at] == other.dictionaries[at])
            && (0..MOST_VALUES).all(|at| self.types[at] == other.types[at])
    }

    #[inline]
    fn hash(&self) -> u64 {
        let mut hasher = FxHasher::default();
        hasher.write_usize(self.name);
        self.dictionaries.iter().chain(&self.types).for_each(|&identity| hasher.write_usize(identity));
        hasher.finish()
    }
}

impl<T> Default for OpMemo<T> {
    fn default() -> Self {
        OpMemo(HashTable::new())
    }
}

impl<T> OpMemo<T> {
    #[inline(always)]
    pub fn get(&self, key: &OpKey) -> Option<&T> {
        self.0.find(key.hash(), |entry| entry.key.is(key)).map(|entry| &entry.known)
    }

    /// Nothing may be known of the op's kind yet.
    pub fn insert(&mut self, module: &Module, op: Op, known: T) {
        let Some(key) = module.memo_key(op) else { return };
        if self.0.len() == MOST_KINDS {
            self.0.clear();
        }
        let entry = Entry { key, known, _dictionaries: [module.fields(op).clone(), module.attrs(op).clone()] };
        self.0.insert_unique(entry.key.hash(), entry, |entry| entry.key.hash());
    }
}
