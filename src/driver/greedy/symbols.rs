//! Which symbols are in use, and which functions rules stay out of.

use ir::{Module, Op, name};
use rustc_hash::FxHashSet;

/// Whether `op` is the decomposition of a composite. Rules that make composites would otherwise
/// wrap their own output for ever.
#[inline]
pub(super) fn is_decomposition(module: &Module, op: Op) -> bool {
    module.regions(op).len() > 0
        && module.symbol_name(op).is_some_and(|symbol| {
            let decomposes = |user| {
                module.fields(user).get(name!("decomposition")).and_then(|attr| attr.as_symbol()) == Some(symbol)
            };
            module.references(symbol).any(decomposes)
        })
}

/// Every op outside decompositions, each before its regions.
pub fn rewritable_ops(module: &Module) -> Vec<Op> {
    let (mut ops, mut pending) = (Vec::with_capacity(module.op_bound()), vec![module.root()]);
    while let Some(op) = pending.pop() {
        if module.name(op) == name!("builtin.module") {
            let blocks = module.regions(op).flat_map(|region| module.blocks(region));
            let start = pending.len();
            pending.extend(blocks.flat_map(|&block| module.ops(block)));
            pending[start..].reverse();
        } else if !is_decomposition(module, op) {
            module.walk(op).for_each(|inner| ops.push(inner));
        }
    }
    ops
}

pub(super) fn is_orphan(module: &Module, op: Op) -> bool {
    !module.is_erased(op)
        && module.is_private(op)
        && module.symbol_name(op).is_some_and(|symbol| module.reference_count(symbol) == 0)
}

/// The private symbols that nothing else reaches, even if they refer to one another.
pub(super) fn unreachable(module: &Module) -> Vec<Op> {
    let candidates: Vec<Op> =
        module.ops(module.body()).filter(|&op| module.is_private(op) && module.is_unused(op)).collect();
    let mut unreached: FxHashSet<Op> = candidates.iter().copied().collect();
    // References are followed from the index, so that this never has to walk a function.
    let mut mentions: rustc_hash::FxHashMap<Option<Op>, Vec<Op>> = Default::default();
    for &symbol in &candidates {
        for user in module.symbol_name(symbol).into_iter().flat_map(|name| module.references(name)) {
            let holder = module.ancestor_in(user, module.body()).filter(|holder| unreached.contains(holder));
            mentions.entry(holder).or_default().push(symbol);
        }
    }
    let mut pending = mentions.remove(&None).unwrap_or_default();
    while let Some(symbol) = pending.pop() {
        if unreached.remove(&symbol) {
            pending.extend(mentions.remove(&Some(symbol)).unwrap_or_default());
        }
    }
    candidates.into_iter().filter(|symbol| unreached.contains(symbol)).collect()
}
