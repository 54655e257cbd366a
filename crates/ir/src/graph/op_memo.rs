//! Remembers what was worked out for one op, for all that differ from it only in which values they use and give.
//!
//! A model repeats its layers, so a few hundred such kinds cover nearly all its ops.

use hashbrown::HashTable;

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
    /// Its name and the number of its operands.
    head: usize,
    dictionaries: [usize; 2],
    /// Of the operands and then the results, and then zeros.
    types: [usize; MOST_VALUES],
}

impl Module {
    /// Nothing for an op with regions, successors or large attributes.
    #[inline(always)]
    pub fn memo_key(&self, op: Op) -> Option<OpKey> {
        let data = &self.ops[op.index()];
        let (operands, results) = (&self.operands[data.operands.range()], data.results.range());
        let (attrs, is_flat) = (self.attrs(op), self.regions(op).len() == 0 && self.successors(op).is_empty());
        if !(is_flat && operands.len() + results.len() <= MOST_VALUES && data.fields.is_small() && attrs.is_small()) {
            return None;
        }
        let mut types = [0; MOST_VALUES];
        for (at, &operand) in operands.iter().enumerate() {
            types[at] = self.ty(operand).identity();
        }
        for (at, result) in self.values[results].iter().enumerate() {
            types[operands.len() + at] = result.ty.identity();
        }
        let head = data.name.index() * (MOST_VALUES + 1) + operands.len();
        Some(OpKey { head, dictionaries: [data.fields.identity(), attrs.identity()], types })
    }
}

impl OpKey {
    /// Word by word, as it was just written. Wider loads would wait for those stores to finish.
    #[inline(always)]
    fn is(&self, other: &OpKey) -> bool {
        (self.head, self.dictionaries[0], self.dictionaries[1])
            == (other.head, other.dictionaries[0], other.dictionaries[1])
            && (0..MOST_VALUES).all(|at| self.types[at] == other.types[at])
    }

    /// The words are mixed side by side, where a general hasher would take one after another.
    #[inline(always)]
    fn hash(&self) -> u64 {
        let OpKey { head, dictionaries: [fields, attrs], types: [a, b, c, d] } = *self;
        let turn = usize::rotate_left;
        let mixed = head ^ turn(fields, 9) ^ turn(attrs, 18) ^ turn(a, 27) ^ turn(b, 36) ^ turn(c, 45) ^ turn(d, 54);
        let product = mixed as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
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
