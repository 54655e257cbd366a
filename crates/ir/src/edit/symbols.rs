//! Naming, copying and redirecting symbols.

use super::{numbered_name, set_attr};
use crate::data::{Attr, Dict, Name};
use crate::graph::{Block, Mapping, Module, Op, Point};
use crate::name;

/// `stem` if no symbol of `table` has that name, and otherwise `stem` with a number.
pub fn fresh_name(module: &Module, table: Block, stem: Name) -> Name {
    let is_taken = |number| module.lookup_in(table, numbered_name(stem, number)).is_some();
    // Bisecting keeps thousands of copies of one symbol from costing their number squared.
    let (mut taken, mut free) = (0, 0);
    while is_taken(free) {
        (taken, free) = (free, 2 * free + 1);
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        *(if is_taken(middle) { &mut taken } else { &mut free }) = middle;
    }
    numbered_name(stem, free)
}

/// Adds a private copy of `symbol` to `table`, and gives its fresh name.
pub fn clone_symbol(module: &mut Module, table: Block, symbol: Op, stem: Name) -> Name {
    let (fresh, copy) = (fresh_name(module, table, stem), module.clone_op(symbol, &mut Mapping::default()));
    set_attr(module, copy, name!("sym_name"), Some(Attr::string(fresh.as_str())), true);
    set_attr(module, copy, name!("sym_visibility"), Some(Attr::string("private")), true);
    module.insert(Point::End(table), copy);
    fresh
}

/// The ops that mention `symbol` and share its table, oldest first.
pub fn symbol_users(module: &Module, symbol: Op) -> Vec<Op> {
    let references = module.symbol_name(symbol).into_iter().flat_map(|name| module.references(name));
    references.filter(|&user| module.symbol_table(user) == module.symbol_table(symbol)).collect()
}

/// Renames `symbol`, and every reference to it but those in opaque attributes.
pub fn rename_symbol(module: &mut Module, symbol: Op, new: Name) {
    let old = module.symbol_name(symbol);
    for user in symbol_users(module, symbol) {
        redirect(module, user, &mut |name| if Some(name) == old { new } else { name });
    }
    set_attr(module, symbol, name!("sym_name"), Some(Attr::string(new.as_str())), true);
}

/// The symbols that [`redirect`] would visit, in order and with repeats.
pub fn mentioned_symbols(module: &Module, op: Op) -> Vec<Name> {
    let mut symbols = Vec::new();
    for dict in [module.fields(op), module.attrs(op)] {
        map_entries(dict, &mut |symbol| {
            symbols.push(symbol);
            symbol
        });
    }
    symbols
}

/// Replaces each symbol in the attributes of `op`. Of a path, only the start is in the op's own table.
pub fn redirect(module: &mut Module, op: Op, target: &mut dyn FnMut(Name) -> Name) {
    let (fields, attrs) = (map_entries(module.fields(op), target), map_entries(module.attrs(op), target));
    module.set_attributes(op, fields, attrs);
}

fn map_entries(dict: &Dict, target: &mut dyn FnMut(Name) -> Name) -> Dict {
    dict.iter().map(|(name, attr)| (name, map_symbols(attr, target))).collect()
}

fn map_symbols(attr: &Attr, target: &mut dyn FnMut(Name) -> Name) -> Attr {
    match attr {
        Attr::Symbol(symbol) => Attr::Symbol(target(*symbol)),
        Attr::SymbolPath(path) => Attr::SymbolPath(
            path.iter().enumerate().map(|(depth, &symbol)| if depth == 0 { target(symbol) } else { symbol }).collect(),
        ),
        Attr::Array(items) => Attr::Array(items.iter().map(|item| map_symbols(item, target)).collect()),
        Attr::Dict(dict) => Attr::Dict(map_entries(dict, target)),
        Attr::Struct(kind, dict) => Attr::Struct(kind, map_entries(dict, target)),
        other => other.clone(),
    }
}
