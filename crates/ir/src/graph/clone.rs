//! Copying ops and regions, within a module or from another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Module, NewOp, Op, Point, Region, Value};

/// What stands for each original value and block in a copy. Anything else stands for itself.
#[derive(Clone, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains_key(&value)
    }

    pub fn insert(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }
}

impl Extend<(Value, Value)> for Mapping {
    fn extend<I: IntoIterator<Item = (Value, Value)>>(&mut self, pairs: I) {
        self.values.extend(pairs);
    }
}

impl Module {
    /// A detached copy of `op` and its regions. Its results join `mapping`.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = Copier { target: self, source: None, mapping, unresolved: Vec::new() };
        let copy = copier.op(op);
        copier.finish();
        copy
    }

    /// Appends copies of the blocks of `from` to `to`.
    pub fn clone_region(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        let mut copier = Copier { target: self, source: None, mapping, unresolved: Vec::new() };
        copier.region(from, to);
        copier.finish();
    }

    /// A copy without an owner.
    pub fn copy_region(&mut self, source: Region) -> Region {
        let copy = self.create_region();
        self.clone_region(source, copy, &mut Mapping::default());
        copy
    }

    /// A detached copy of an op of `source`. `mapping` must cover each value that it uses from outside.
    pub fn import_op(&mut self, source: &Module, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = Copier { target: self, source: Some(source), mapping, unresolved: Vec::new() };
        let copy = copier.op(op);
        copier.finish();
        copy
    }
}

struct Copier<'a> {
    target: &'a mut Module,
    /// The target itself, when absent.
    source: Option<&'a Module>,
    mapping: &'a mut Mapping,
    /// Copies still without operands, with the originals', because a definition may follow its use.
    unresolved: Vec<(Op, SmallVec<[Value; 4]>)>,
}

impl Copier<'_> {
    fn source(&self) -> &Module {
        self.source.unwrap_or(self.target)
    }

    fn op(&mut self, op: Op) -> Op {
        let source = self.source();
        let (results, types, regions) = (source.results(op), source.result_types(op), source.regions(op));
        let operands = source.operands(op).into();
        let successors: Vec<Block> =
            source.successors(op).iter().map(|block| *self.mapping.blocks.get(block).unwrap_or(block)).collect();
        let new = NewOp {
            fields: source.fields(op).clone(),
            attrs: source.attrs(op).clone(),
            regions: regions.len(),
            successors: &successors,
            location: source.location(op).clone(),
            offset: source.offset(op).filter(|_| self.source.is_none()),
            ..NewOp::new(source.name(op), &[], &types)
        };
        let copy = self.target.create_op(new);
        self.unresolved.push((copy, operands));
        self.mapping.extend(results.zip(self.target.results(copy)));
        for (from, to) in regions.zip(self.target.regions(copy)) {
            self.region(from, to);
        }
        copy
    }

    fn region(&mut self, from: Region, to: Region) {
        let blocks = self.source().blocks(from).to_vec();
        for &block in &blocks {
            let copy = self.target.create_block(&[]);
            self.target.append_block(to, copy);
            self.mapping.blocks.insert(block, copy);
            for (index, argument) in self.source().arguments(block).to_vec().into_iter().enumerate() {
                let (ty, location) =
                    (self.source().ty(argument), self.source().argument_location(block, index).clone());
                self.mapping.insert(argument, self.target.add_argument(copy, ty, location));
            }
        }
        for block in blocks {
            let mut next = self.source().first_op(block);
            while let Some(op) = next {
                let copy = self.op(op);
                self.target.insert(Point::End(self.mapping.blocks[&block]), copy);
                next = self.source().next(op);
            }
        }
    }

    fn finish(self) {
        for (copy, mut operands) in self.unresolved {
            operands.iter_mut().for_each(|operand| *operand = self.mapping.get(*operand));
            self.target.set_operands(copy, &operands);
        }
    }
}
