//! Copying symbols from one module to another.

use rustc_hash::FxHashMap;

use super::{fresh_name, redirect, set_attr};
use crate::data::{Attr, Name};
use crate::graph::{Block, Mapping, Module, Op, Point};
use crate::name;

/// Adds private copies of some symbols of `source` to `table`. Each gets the name that it is paired
/// with or, if that is taken, a fresh one. References among the copies follow; others stay by name.
pub fn copy_symbols(target: &mut Module, table: Block, source: &Module, symbols: &[(Op, Name)]) -> Vec<Op> {
    let mut renamed = FxHashMap::default();
    let mut copy = |&(symbol, wanted): &(Op, Name)| {
        let (copy, fresh) =
            (target.import_op(source, symbol, &mut Mapping::default()), fresh_name(target, table, wanted));
        set_attr(target, copy, name!("sym_name"), Some(Attr::string(fresh.as_str())), true);
        // Other symbols, such as meshes, have no visibility of their own to change.
        if target.regions(copy).len() > 0 {
            set_attr(target, copy, name!("sym_visibility"), Some(Attr::string("private")), true);
        }
        target.insert(Point::End(table), copy);
        renamed.extend(source.symbol_name(symbol).map(|old| (old, fresh)));
        copy
    };
    let copies: Vec<Op> = symbols.iter().map(&mut copy).collect();
    let users: Vec<Op> = copies
        .iter()
        .flat_map(|&copy| target.walk(copy))
        .filter(|&op| !target.referenced_symbols(op).is_empty())
        .collect();
    for user in users {
        redirect(target, user, &mut |symbol| renamed.get(&symbol).copied().unwrap_or(symbol));
    }
    copies
}
