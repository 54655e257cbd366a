//! Which op defines each symbol, and which ops refer to it. The index follows every edit.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Module, Op};
use crate::data::{Attr, Name};
use crate::name;

#[derive(Clone, Default)]
pub(super) struct SymbolIndex {
    /// Oldest first. There are two while a replacement stands beside the op that it replaces.
    definitions: FxHashMap<(Block, Name), SmallVec<[Op; 1]>>,
    references: FxHashMap<Name, BTreeSet<Op>>,
}

impl Module {
    /// The symbol that `op` defines.
    #[inline]
    pub fn symbol_name(&self, op: Op) -> Option<Name> {
        if self.ops[op.index()].has_symbols { self.written_symbol_name(op) } else { None }
    }

    #[cold]
    fn written_symbol_name(&self, op: Op) -> Option<Name> {
        self.attr(op, name!("sym_name"))?.as_str().map(Name::new)
    }

    /// Whether `op` is a symbol that nothing outside its module can refer to.
    pub fn is_private(&self, op: Op) -> bool {
        self.attr(op, name!("sym_visibility")).and_then(Attr::as_str) == Some("private")
    }

    /// The op in `table`, the body of a module, that defines `symbol`.
    pub fn lookup_in(&self, table: Block, symbol: Name) -> Option<Op> {
        self.symbols.definitions.get(&(table, symbol))?.first().copied()
    }

    /// The body of the nearest module around `op`. For a detached op, that of the root.
    pub fn symbol_table(&self, op: Op) -> Block {
        let is_table =
            |&block: &Block| self.block_owner(block).is_some_and(|op| self.name(op) == name!("builtin.module"));
        self.ancestors(op).filter_map(|op| self.block(op)).find(is_table).unwrap_or_else(|| self.body())
    }

    /// The definition of `symbol`, as seen from `op`.
    pub fn lookup(&self, op: Op, symbol: Name) -> Option<Op> {
        self.lookup_in(self.symbol_table(op), symbol)
    }

    /// The ops whose attributes mention `symbol`, in any module, oldest first.
    pub fn references(&self, symbol: Name) -> impl Iterator<Item = Op> + '_ {
        self.symbols.references.get(&symbol).into_iter().flatten().copied()
    }

    pub fn reference_count(&self, symbol: Name) -> usize {
        self.symbols.references.get(&symbol).map_or(0, BTreeSet::len)
    }

    /// The symbols that `op`'s own attributes mention.
    pub fn referenced_symbols(&self, op: Op) -> Vec<Name> {
        let mut symbols = Vec::new();
        for (_, attr) in self.fields(op).iter().chain(self.attrs(op).iter()) {
            attr.for_each_symbol(&mut |symbol| symbols.push(symbol));
        }
        symbols
    }

    /// The op that defines a symbol, and then those of all the symbols that it names, directly or not.
    pub fn reachable(&self, symbol: Op) -> IndexSet<Op> {
        let (mut found, mut next) = (IndexSet::from([symbol]), 0);
        while let Some(&symbol) = found.get_index(next) {
            let named = self.walk(symbol).flat_map(|op| self.referenced_symbols(op));
            found.extend(named.filter_map(|name| self.lookup(symbol, name)));
            next += 1;
        }
        found
    }

    #[inline]
    pub(super) fn index_definition(&mut self, op: Op) {
        if let Some(symbol) = self.symbol_name(op)
            && let Some(block) = self.block(op)
        {
            self.symbols.definitions_mut(block, symbol).push(op);
        }
    }

    #[inline]
    pub(super) fn unindex_definition(&mut self, op: Op) {
        if let Some(symbol) = self.symbol_name(op)
            && let Some(block) = self.block(op)
        {
            self.symbols.definitions_mut(block, symbol).retain(|other| *other != op);
        }
    }

    #[inline]
    pub(super) fn index_references(&mut self, op: Op) {
        if self.ops[op.index()].has_symbols {
            self.edit_references(op, |users| users.insert(op));
        }
    }

    #[inline]
    pub(super) fn unindex_references(&mut self, op: Op) {
        if self.ops[op.index()].has_symbols {
            self.edit_references(op, |users| users.remove(&op));
        }
    }

    #[cold]
    fn edit_references(&mut self, op: Op, edit: impl Fn(&mut BTreeSet<Op>) -> bool) {
        for symbol in self.referenced_symbols(op) {
            edit(self.symbols.references.entry(symbol).or_default());
        }
    }
}

impl SymbolIndex {
    #[cold]
    fn definitions_mut(&mut self, table: Block, symbol: Name) -> &mut SmallVec<[Op; 1]> {
        self.definitions.entry((table, symbol)).or_default()
    }
}
