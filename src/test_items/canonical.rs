//! One spelling for all programs that are the same graph.
//!
//! Defaults are left out, constants are defined once for each function, and commutative operands, pure
//! ops and private functions are put in an order that only the graph decides. The printer names the values.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use ir::ops::Traits;
use ir::{Attr, Block, Dict, Location, Module, Name, Op, Point, Value, edit, with_stack};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::lang::Library;
use crate::program::Program;
use crate::rewrite::Rewriter;

pub fn text(library: &Library, mut program: Program) -> String {
    let rewriter = &mut Rewriter::new(library, &mut program.module);
    let ops: Vec<Op> = rewriter.module.walk(rewriter.module.root()).collect();
    for &op in &ops {
        drop_defaults(rewriter.module, op);
        rewriter.module.set_location(op, Location::UNKNOWN);
    }
    let body = rewriter.module.body();
    let functions: Vec<Op> = rewriter.module.ops(body).collect();
    let mut order = Order { rewriter, prints: FxHashMap::default() };
    for function in functions {
        order.share_constants(function);
        order.arrange_regions(function, 0);
    }
    rename_private_symbols(rewriter.module);
    program.to_string()
}

fn drop_defaults(module: &mut Module, op: Op) {
    let attrs = module.discardable_attrs(op).map(|(name, attr)| (name, attr.clone())).collect();
    module.set_attributes(op, edit::significant_fields(module, op), attrs);
}

struct Order<'o, 'e> {
    rewriter: &'o mut Rewriter<'e>,
    /// A hash of how each value is computed.
    prints: FxHashMap<Value, u64>,
}

impl Order<'_, '_> {
    /// Leaves one of each constant that is used, at the start of `function`.
    fn share_constants(&mut self, function: Op) {
        let module = &*self.rewriter.module;
        let Some(entry) = module.regions(function).next().and_then(|region| module.entry(region)) else { return };
        let constants: Vec<Op> =
            module.walk(function).filter(|&op| self.rewriter.module.constant(op).is_some()).collect();
        let (module, mut kept) = (&mut *self.rewriter.module, Vec::new());
        for op in constants {
            if let Some(&twin) = kept.iter().find(|&&other| edit::same_op(module, op, other)) {
                module.replace_all_uses(module.result(op, 0), module.result(twin, 0));
            }
            if module.is_unused(op) {
                module.erase(op);
                continue;
            }
            if let Some(first) = module.first_op(entry).filter(|&first| first != op) {
                module.insert(Point::Before(first), op);
            }
            kept.push(op);
        }
    }

    /// Gives a hash of the regions of `op`.
    fn arrange_regions(&mut self, op: Op, depth: usize) -> u64 {
        let module = &*self.rewriter.module;
        let blocks: Vec<Block> = module.regions(op).flat_map(|region| module.blocks(region)).copied().collect();
        let arrange = |(position, block)| with_stack(|| self.arrange(block, depth + 1, position));
        FxBuildHasher.hash_one(blocks.into_iter().enumerate().map(arrange).collect::<Vec<_>>())
    }

    /// Each op goes just before the first that needs it. Effects keep their order, and dead ops come last.
    fn arrange(&mut self, block: Block, depth: usize, position: usize) -> Vec<u64> {
        for (index, &argument) in self.rewriter.module.arguments(block).iter().enumerate() {
            self.prints.insert(argument, (depth as u64) << 48 | (position as u64) << 32 | index as u64);
        }
        let ops: Vec<Op> = self.rewriter.module.ops(block).collect();
        let (mut anchors, mut dead) = (Vec::new(), Vec::new());
        for &op in &ops {
            let effects = (!self.rewriter.is_pure(op)).then_some(anchors.len());
            let print = self.take_print(op, depth, effects);
            if effects.is_some() {
                anchors.push((print, op));
            } else if self.rewriter.module.is_unused(op) {
                dead.push((print, op));
            }
        }
        dead.sort_by_key(|&(print, _)| print);
        let terminator = ops.last().copied().filter(|&last| self.rewriter.module.is_terminator(last));
        let module = &mut *self.rewriter.module;
        let mut placed = IndexSet::new();
        anchors.iter().chain(&dead).for_each(|&(_, op)| place(module, block, op, &mut placed));
        for op in placed.into_iter().filter(|&op| Some(op) != terminator).chain(terminator) {
            module.insert(Point::End(block), op);
        }
        anchors.iter().chain(&dead).map(|&(print, _)| print).collect()
    }

    /// `effects` counts the ops with effects before this one, if it is one.
    fn take_print(&mut self, op: Op, depth: usize, effects: Option<usize>) -> u64 {
        let regions = self.arrange_regions(op, depth);
        let module = &mut *self.rewriter.module;
        let mut operands = module.operands(op).to_vec();
        if module.traits(op).contains(Traits::COMMUTATIVE) {
            operands.sort_by_key(|operand| (module.definition(*operand).is_some(), self.prints.get(operand)));
            module.set_operands(op, &operands);
        }
        let operands: Vec<_> = operands.iter().map(|operand| self.prints.get(operand).copied()).collect();
        // Text, because the hashes of interned things need not be the same from run to run.
        let spell = |dict: &Dict| Attr::Dict(dict.filter(|_, attr| !mentions_symbol(attr))).to_string();
        let types: Vec<String> = module.result_types(op).iter().map(ToString::to_string).collect();
        let own = (module.name(op).as_str(), spell(module.fields(op)), spell(module.attrs(op)), types);
        let print = FxBuildHasher.hash_one((own, operands, regions, effects));
        self.prints.extend(
            module.results(op).zip(0..).map(|(result, index)| (result, FxBuildHasher.hash_one((print, index)))),
        );
        print
    }
}

fn mentions_symbol(attr: &Attr) -> bool {
    let mut found = false;
    attr.for_each_symbol(&mut |_| found = true);
    found
}

/// Adds `op` to `placed`, after the ops of `block` that it needs.
fn place(module: &Module, block: Block, op: Op, placed: &mut IndexSet<Op>) {
    let mut pending = vec![(op, false)];
    while let Some((op, is_ready)) = pending.pop() {
        if is_ready {
            placed.insert(op);
        } else if !placed.contains(&op) {
            let used = module.walk(op).flat_map(|inner| module.operands(inner));
            let needed: Vec<Op> = used
                .filter_map(|&value| module.definition(value))
                .filter(|&op| module.block(op) == Some(block))
                .collect();
            pending.push((op, true));
            pending.extend(needed.into_iter().rev().map(|op| (op, false)));
        }
    }
}

/// Numbers private symbols, and orders them, by their first mention.
fn rename_private_symbols(module: &mut Module) {
    let body = module.body();
    let mut symbols: IndexSet<Op> = module.ops(body).filter(|&op| !module.is_private(op)).collect();
    let mut next = 0;
    while let Some(&symbol) = symbols.get_index(next) {
        let mentioned = module.walk(symbol).flat_map(|op| module.referenced_symbols(op));
        symbols.extend(mentioned.filter_map(|name| module.lookup_in(body, name)));
        next += 1;
    }
    symbols.extend(module.ops(body));
    for (number, symbol) in symbols.into_iter().enumerate() {
        module.insert(Point::End(body), symbol);
        if module.is_private(symbol) {
            edit::rename_symbol(module, symbol, Name::new(&format!("private.{number}")));
        }
    }
}
