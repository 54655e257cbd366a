//! Chaining one value through ops in program order: into and out of calls, loops and branches.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Caller, Port, Side, entry_block, ports, set_ports};
use crate::data::{Dict, Location, Type};
use crate::graph::{Block, Module, Op, Value};

/// What an op does with the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// A marker, which goes. Its result stands for the value so far, and its operand is the value from here on.
    Link,
    /// Passes the value to its callee, and gets the next back as its last result.
    Call,
    /// Carries it as one more operand, argument of each region, yield of the last region, and result.
    Loop,
    /// Lets each region capture it and yield the next, which becomes its last result.
    Branch,
}

/// All that a value has to pass through. Each function and region on it has one block.
#[derive(Default)]
pub struct Route {
    pub ops: FxHashMap<Op, Passage>,
    /// With its callers if it is to take and give the value. Otherwise it starts with a link.
    pub functions: IndexMap<Op, Option<Vec<Caller>>>,
}

impl Route {
    /// Lays the value along the route. `pending` is any value of its type; it is left as unused as it was.
    pub fn connect(&self, module: &mut Module, pending: Value) {
        for (&function, callers) in &self.functions {
            callers.iter().for_each(|callers| widen_signature(module, function, callers, pending));
        }
        for (&function, callers) in &self.functions {
            let Some(entry) = entry_block(module, function) else { continue };
            let received = module.arguments(entry).last().copied().filter(|_| callers.is_some());
            let last = self.connect_block(module, entry, received.unwrap_or(pending), pending);
            module.last_op(entry).into_iter().for_each(|exit| fill_in(module, exit, pending, last));
        }
    }

    /// Gives the value as it is at the end of `block`.
    fn connect_block(&self, module: &mut Module, block: Block, mut current: Value, pending: Value) -> Value {
        let ty = module.ty(pending);
        for op in module.ops(block).collect::<Vec<_>>() {
            let Some(&passage) = self.ops.get(&op) else { continue };
            let blocks: Vec<Block> = module.regions(op).filter_map(|region| module.entry(region)).collect();
            current = match passage {
                Passage::Link => {
                    module.results(op).for_each(|so_far| module.replace_all_uses(so_far, current));
                    let next = module.operands(op)[0];
                    module.erase(op);
                    next
                }
                Passage::Call => {
                    fill_in(module, op, pending, current);
                    module.results(op).next_back().unwrap_or(current)
                }
                Passage::Loop => {
                    append_operand(module, op, current);
                    let carried: Vec<Value> =
                        blocks.iter().map(|&block| module.add_argument(block, ty, Location::UNKNOWN)).collect();
                    for (&block, carried) in blocks.iter().zip(carried) {
                        let last = self.connect_nested(module, block, carried, pending);
                        if Some(&block) == blocks.last() {
                            yield_too(module, block, last);
                        }
                    }
                    append_result(module, op, ty)
                }
                Passage::Branch => {
                    for block in blocks {
                        let last = self.connect_nested(module, block, current, pending);
                        yield_too(module, block, last);
                    }
                    append_result(module, op, ty)
                }
            };
        }
        current
    }

    fn connect_nested(&self, module: &mut Module, block: Block, first: Value, pending: Value) -> Value {
        stacker::maybe_grow(128 << 10, 2 << 20, || self.connect_block(module, block, first, pending))
    }
}

fn yield_too(module: &mut Module, block: Block, value: Value) {
    module.last_op(block).into_iter().for_each(|exit| append_operand(module, exit, value));
}

/// Adds a last argument and result, for which callers and returns give `pending` for now.
fn widen_signature(module: &mut Module, function: Op, callers: &[Caller], pending: Value) {
    for side in [Side::Arguments, Side::Results] {
        let mut ports = ports(module, function, side).unwrap_or_default();
        ports.push(Port { origin: None, ty: module.ty(pending), attrs: Dict::EMPTY });
        set_ports(module, function, callers, side, &ports, |_, _| Some(pending));
    }
}

fn fill_in(module: &mut Module, op: Op, pending: Value, value: Value) {
    if let Some(index) = module.operands(op).iter().position(|&operand| operand == pending) {
        module.set_operand(op, index, value);
    }
}

fn append_operand(module: &mut Module, op: Op, value: Value) {
    module.set_operands(op, &[module.operands(op), &[value]].concat());
}

fn append_result(module: &mut Module, op: Op, ty: Type) -> Value {
    let old: Vec<Value> = module.results(op).collect();
    module.renew_results(op, &[&module.types(&old)[..], &[ty]].concat());
    old.iter().zip(module.results(op)).for_each(|(&old, new)| module.replace_all_uses(old, new));
    module.result(op, old.len())
}
