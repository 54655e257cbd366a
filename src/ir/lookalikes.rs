//! Remembers what was worked out for one op, for all that differ from it only in which values they use and give.
//!
//! A model repeats its layers, so a few hundred such kinds cover nearly all its ops.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::{Dict, Module, Name, Op, Type};

/// A module with more kinds than this starts the table afresh, which bounds its memory.
const MOST_KINDS: usize = 1 << 14;

/// Ops with more operands and results are rare, and seldom alike.
const MOST_VALUES: usize = 8;

pub struct Lookalikes<T>(HashTable<(Kind, T)>);

struct Kind {
    hash: u64,
    name: Name,
    fields: Dict,
    attrs: Dict,
    operands: Box<[Type]>,
    results: Box<[Type]>,
}

/// An op that may have lookalikes.
#[derive(Clone, Copy)]
pub struct Likeness<'m> {
    module: &'m Module,
    op: Op,
    hash: u64,
}

impl Module {
    /// Nothing for an op with regions, successors or large attributes.
    #[inline(always)]
    pub fn likeness(&self, op: Op) -> Option<Likeness<'_>> {
        let (fields, attrs) = (self.fields(op), self.attrs(op));
        let is_plain = self.regions(op).len() == 0 && self.successors(op).is_empty();
        let is_small = self.operands(op).len() + self.results(op).len() <= MOST_VALUES;
        if !(is_plain && is_small && fields.is_small() && attrs.is_small()) {
            return None;
        }
        let mut hasher = FxHasher::default();
        (self.name(op), fields, attrs).hash(&mut hasher);
        self.operands(op).iter().for_each(|&operand| self.ty(operand).hash(&mut hasher));
        self.results(op).for_each(|result| self.ty(result).hash(&mut hasher));
        Some(Likeness { module: self, op, hash: hasher.finish() })
    }
}

impl Kind {
    #[inline]
    fn includes(&self, Likeness { module, op, .. }: Likeness<'_>) -> bool {
        let (operands, results) = (module.operands(op), module.results(op));
        (self.name, self.operands.len(), self.results.len()) == (module.name(op), operands.len(), results.len())
            && self.fields == *module.fields(op)
            && self.attrs == *module.attrs(op)
            && self.operands.iter().zip(operands).all(|(&ty, &operand)| ty == module.ty(operand))
            && self.results.iter().zip(results).all(|(&ty, result)| ty == module.ty(result))
    }
}

impl<T> Default for Lookalikes<T> {
    fn default() -> Self {
        Lookalikes(HashTable::new())
    }
}

impl<T> Lookalikes<T> {
    #[inline]
    pub fn get(&self, likeness: Likeness<'_>) -> Option<&T> {
        self.0.find(likeness.hash, |(kind, _)| kind.includes(likeness)).map(|(_, known)| known)
    }

    /// Nothing may be known of the op's kind yet.
    pub fn insert(&mut self, Likeness { module, op, hash }: Likeness<'_>, known: T) {
        if self.0.len() == MOST_KINDS {
            self.0.clear();
        }
        let kind = Kind {
            hash,
            name: module.name(op),
            fields: module.fields(op).clone(),
            attrs: module.attrs(op).clone(),
            operands: module.operand_types(op)[..].into(),
            results: module.result_types(op)[..].into(),
        };
        self.0.insert_unique(hash, (kind, known), |(kind, _)| kind.hash);
    }
}
