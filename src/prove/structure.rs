//! Whether two fragments are the same graph of ops. That needs no elements, and so holds at any size.

use indexmap::IndexSet;
use ir::ops::{Purpose, Traits};
use ir::{Block, Dict, Module, Name, Op, Type, Types, Value, edit};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fragment::Fragment;
use crate::rewrite::Effects;

/// What a value or an op is, in the numbers of earlier ones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// Of the fragment if the depth is 0, and otherwise of a region.
    Argument {
        depth: usize,
        position: usize,
        ty: Type,
    },
    Op {
        name: Name,
        attributes: Dict,
        operands: Vec<usize>,
        results: Types,
        regions: Vec<Trace>,
        effects_before: usize,
    },
    Result(usize, usize),
}

/// The numbers of the results of some ops, and of those ops that have effects, in order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    results: Vec<usize>,
    effects: Vec<usize>,
}

/// Equal values get equal numbers.
#[derive(Default)]
pub struct Numbering {
    pub keys: IndexSet<Key, FxBuildHasher>,
    effects: Effects,
}

type Numbers = FxHashMap<Value, usize>;

struct Walk<'w, 'm> {
    numbering: &'w mut Numbering,
    fragment: &'w Fragment<'m>,
    module: &'m Module,
}

impl Numbering {
    fn number(&mut self, key: Key) -> usize {
        self.keys.insert_full(key).0
    }

    /// With `inlines`, each call among its ops stands for the callee's body. Nothing if a region has several blocks.
    pub fn trace(&mut self, fragment: &Fragment<'_>, inputs: &IndexSet<Value>, inlines: bool) -> Option<Trace> {
        let module = fragment.source;
        let (mut walk, mut numbers, mut trace) =
            (Walk { numbering: self, fragment, module }, Numbers::default(), Trace::default());
        walk.bind(inputs.iter().copied(), 0, &mut numbers);
        for &op in &fragment.ops {
            let body = module
                .callees(op)
                .into_iter()
                .flatten()
                .find_map(|callee| module.only_block(module.regions(callee).next()?));
            let is_call = module.serves(op, Purpose::Call) || module.def(op).has(Traits::COMPOSITE);
            match body.filter(|_| inlines && is_call) {
                Some(body) => {
                    let mut own: Numbers = module
                        .arguments(body)
                        .iter()
                        .copied()
                        .zip(walk.numbers(module.operands(op), &numbers)?)
                        .collect();
                    numbers.extend(module.results(op).zip(walk.block(body, 0, &mut own, &mut trace.effects)?));
                }
                None => walk.op(op, 0, &mut numbers, &mut trace.effects)?,
            }
        }
        trace.results = walk.numbers(&fragment.outputs, &numbers)?;
        Some(trace)
    }
}

impl Walk<'_, '_> {
    fn bind(&mut self, arguments: impl Iterator<Item = Value>, depth: usize, numbers: &mut Numbers) {
        for (position, value) in arguments.enumerate() {
            numbers.insert(value, self.numbering.number(Key::Argument { depth, position, ty: self.module.ty(value) }));
        }
    }

    fn numbers(&self, values: &[Value], numbers: &Numbers) -> Option<Vec<usize>> {
        values.iter().map(|&value| numbers.get(&self.fragment.resolve(value)).copied()).collect()
    }

    /// Gives the numbers of what it yields.
    fn block(
        &mut self,
        block: Block,
        depth: usize,
        numbers: &mut Numbers,
        effects: &mut Vec<usize>,
    ) -> Option<Vec<usize>> {
        let last = self.module.last_op(block).filter(|&last| self.module.is_terminator(last))?;
        self.module.ops(block).filter(|&op| op != last).try_for_each(|op| self.op(op, depth, numbers, effects))?;
        self.numbers(self.module.operands(last), numbers)
    }

    fn op(&mut self, op: Op, depth: usize, numbers: &mut Numbers, effects: &mut Vec<usize>) -> Option<()> {
        let (module, def) = (self.module, self.module.def(op));
        let mut operands = self.numbers(module.operands(op), numbers)?;
        if def.has(Traits::COMMUTATIVE) {
            operands.sort_unstable();
        }
        let region = |region| {
            let (block, mut trace) = (module.only_block(region)?, Trace::default());
            self.bind(module.arguments(block).iter().copied(), depth + 1, numbers);
            trace.results =
                stacker::maybe_grow(128 << 10, 2 << 20, || self.block(block, depth + 1, numbers, &mut trace.effects))?;
            Some(trace)
        };
        let regions: Vec<Trace> = module.regions(op).map(region).collect::<Option<_>>()?;
        let acts =
            !self.numbering.effects.is_pure_with_callees(module, op) || regions.iter().any(|it| !it.effects.is_empty());
        let attributes = if def.is_native() && !acts {
            edit::significant_fields(module, op)
        } else {
            module.fields(op).merged(module.attrs(op))
        };
        let effects_before = if acts { effects.len() } else { 0 };
        let number = self.numbering.number(Key::Op {
            name: def.name,
            attributes,
            operands,
            results: module.result_types(op),
            regions,
            effects_before,
        });
        effects.extend(acts.then_some(number));
        for (position, result) in module.results(op).enumerate() {
            numbers.insert(result, self.numbering.number(Key::Result(number, position)));
        }
        Some(())
    }
}
