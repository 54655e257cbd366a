//! Copies a few ops of a module into a `@main` of their own.

use indexmap::IndexSet;
use ir::{Mapping, Module, Op, Point, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fuzz::entry;

/// Some ops of a module, read either as they stand or with a rewrite done.
pub struct Fragment<'m> {
    pub source: &'m Module,
    /// Each comes after those that it uses.
    pub ops: Vec<Op>,
    pub outputs: Vec<Value>,
    /// What is used in place of a value.
    redirected: FxHashMap<Value, Value>,
}

/// The operands of an op, and what its regions take from outside.
pub fn used_by(module: &Module, op: Op) -> Vec<Value> {
    module.operands(op).iter().copied().chain(module.regions(op).flat_map(|region| module.captures(region))).collect()
}

impl<'m> Fragment<'m> {
    /// `first`, and then what `outputs` are computed from, as far as `includes` reaches. What lies beyond joins `inputs`.
    pub fn new(
        source: &'m Module,
        (first, outputs): (&[Op], &[Value]),
        redirected: FxHashMap<Value, Value>,
        includes: impl Fn(Op) -> bool,
        inputs: &mut IndexSet<Value>,
    ) -> Fragment<'m> {
        enum Visit {
            Value(Value),
            Enter(Op),
            Leave(Op),
        }
        let mut fragment = Fragment { source, ops: Vec::new(), outputs: outputs.to_vec(), redirected };
        let pending = first.iter().map(|&op| Visit::Enter(op)).chain(outputs.iter().map(|&value| Visit::Value(value)));
        let (mut pending, mut seen) = (pending.rev().collect_vec(), FxHashSet::default());
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Value(value) => match source.definition(fragment.resolve(value)).filter(|&op| includes(op)) {
                    Some(op) => pending.push(Visit::Enter(op)),
                    None => _ = inputs.insert(fragment.resolve(value)),
                },
                Visit::Enter(op) if seen.insert(op) => {
                    pending.push(Visit::Leave(op));
                    pending.extend(used_by(source, op).into_iter().rev().map(Visit::Value));
                }
                Visit::Enter(_) => {}
                Visit::Leave(op) => fragment.ops.push(op),
            }
        }
        fragment
    }

    pub fn resolve(&self, value: Value) -> Value {
        let steps = std::iter::successors(Some(value), |value| self.redirected.get(value).copied());
        steps.take(self.redirected.len() + 1).last().unwrap_or(value)
    }

    /// With the functions that it calls. Nothing if a new op uses what it replaces, or if one of those is `@main`.
    pub fn to_module(&self, inputs: &IndexSet<Value>) -> Option<Module> {
        let (source, mut module, mut mapping) = (self.source, Module::new(&self.source.registry), Mapping::default());
        let block = module.create_block(&inputs.iter().map(|&input| source.ty(input)).collect_vec());
        mapping.extend(inputs.iter().copied().zip(module.arguments(block).iter().copied()));
        let copy_of = |mapping: &Mapping, value| {
            Some(self.resolve(value)).filter(|&it| mapping.contains(it)).map(|it| mapping.get(it))
        };
        let mut symbols = IndexSet::new();
        for &op in &self.ops {
            for used in used_by(source, op) {
                mapping.insert(used, copy_of(&mapping, used)?);
            }
            let copy = module.import_op(source, op, &mut mapping);
            module.insert(Point::End(block), copy);
            let named = source.walk(op).flat_map(|inner| source.referenced_symbols(inner));
            for symbol in named.filter_map(|name| source.lookup(op, name)) {
                symbols.extend(source.reachable(symbol).into_iter().chain([symbol]));
            }
        }
        for symbol in symbols {
            source.symbol_name(symbol).filter(|&name| name != "main")?;
            let copy = module.import_op(source, symbol, &mut Mapping::default());
            module.insert(Point::End(module.body()), copy);
        }
        let results: Vec<Value> =
            self.outputs.iter().map(|&output| copy_of(&mapping, output)).collect::<Option<_>>()?;
        entry::install(&mut module, block, &results);
        Some(module)
    }
}
