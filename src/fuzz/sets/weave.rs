//! Random programs, grown backwards from their results.
//!
//! To get a value of some type, the weaver takes one that is in scope, makes it a parameter, or builds something
//! that gives it: a rule's own pattern, a small op, a loop, a branch, a call or an effect. Their operands are
//! got in the same way, so patterns feed one another, overlap, and straddle regions.

use draw::{Choices, Elems, Filler, Sketch};
use interp::{Distribution, Limits, Numerics, Rng};
use ir::ops::{Operator, Purpose};
use ir::{Attr, Block, Dict, Elem, Location, Mapping, Module, Name, NewOp, Op, Point, Type, Value, edit, name};
use itertools::Itertools;

use super::bank::{Bank, Fragment};
use crate::fuzz::entry;
use crate::fuzz::generate::{Bias, Generator, Setting, fields_of};
use crate::lang::Library;
use crate::rewrite::{Coerce, Eval, Evaluator, Rewriter, Val};

/// How many things one seed may build, and how deeply they may feed one another.
const FUEL: usize = 10;
const DEPTH: usize = 4;

/// A module whose `@main` has a group of results for each seed.
pub fn weave(library: &Library, bank: &Bank, seeds: &[u64]) -> Module {
    let mut module = Module::new(&library.registry);
    let block = module.create_block(&[]);
    let rewriter = Rewriter::new(library, &mut module);
    let mut weaver =
        Weaver { rewriter, bank, rng: Rng::new(0), fuel: 0, scope: Scope::of(block), functions: Vec::new() };
    let mut results = Vec::new();
    for &seed in seeds {
        (weaver.rng, weaver.fuel) = (Rng::new(seed), FUEL);
        results.extend(weaver.outputs());
    }
    entry::install(&mut module, block, &results);
    module
}

struct Scope {
    /// The entry of the function, which gains a parameter whenever one is wanted.
    entry: Block,
    block: Block,
    /// What may be used here besides the parameters, oldest first.
    values: Vec<Value>,
}

impl Scope {
    fn of(entry: Block) -> Scope {
        Scope { entry, block: entry, values: Vec::new() }
    }
}

struct Weaver<'a> {
    rewriter: Rewriter<'a>,
    bank: &'a Bank,
    rng: Rng,
    fuel: usize,
    scope: Scope,
    /// The finished functions, each with its one result type.
    functions: Vec<(Op, Type)>,
}

impl<'a> Weaver<'a> {
    fn below(&mut self, bound: usize) -> usize {
        (self.rng.bits() % bound as u64) as usize
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.below(choices.len())])
    }

    fn outputs(&mut self) -> Vec<Value> {
        let fragment = &self.bank.fragments[self.below(self.bank.fragments.len())];
        let mut outputs = match self.pick(&fragment.results) {
            Some(ty) if self.one_in(2) => vec![self.built(ty, DEPTH)],
            _ => self.splice(fragment, DEPTH),
        };
        // Some results are dead, and some values on the way have a user outside.
        outputs.retain(|_| !self.one_in(10));
        if self.one_in(4) {
            outputs.extend(self.pick(&self.scope.values.clone()));
        }
        outputs
    }

    /// Some value of type `ty`.
    fn value(&mut self, ty: Type, depth: usize) -> Value {
        if depth > 0 && self.fuel > 0 && !self.one_in(3) {
            return self.built(ty, depth - 1);
        }
        let module = &*self.rewriter.module;
        let in_scope = module.arguments(self.scope.entry).iter().chain(&self.scope.values);
        let known = in_scope.copied().filter(|&value| module.ty(value) == ty).collect_vec();
        let found = match self.below(8) {
            0..3 => known.last().copied(),
            3..5 => self.pick(&known),
            5 => self.constant(ty),
            _ => None,
        };
        found.unwrap_or_else(|| self.parameter(ty))
    }

    fn parameter(&mut self, ty: Type) -> Value {
        self.rewriter.module.add_argument(self.scope.entry, ty, Location::UNKNOWN)
    }

    fn built(&mut self, ty: Type, depth: usize) -> Value {
        self.fuel = self.fuel.saturating_sub(1);
        let giver = self.pick(self.bank.giving(ty));
        let built = match (self.below(20), giver) {
            (0..9, Some((fragment, result))) => Some(self.splice(&self.bank.fragments[fragment], depth)[result]),
            (9..11, _) => self.repeat(ty, depth),
            (11, _) => self.branch(ty, depth),
            (12, _) => Some(self.call(ty, depth)),
            (13, _) => Some(self.effect(ty, depth)),
            _ => self.small_op(ty, depth),
        };
        let value = built.filter(|&value| self.rewriter.module.ty(value) == ty).unwrap_or_else(|| self.parameter(ty));
        self.scope.values.push(value);
        value
    }

    fn constant(&mut self, ty: Type) -> Option<Value> {
        if self.one_in(2) {
            let number = self.pick(&[0, 0, 1, 1, -1, 2, 3, 6])?;
            return self.splat(ty, number);
        }
        let distribution = self.pick(&[Distribution::Normal, Distribution::Weights, Distribution::Edges])?;
        let drawn = interp::draw(&[ty], distribution, self.rng.bits(), Limits::DEFAULT).ok()?;
        let elements = Attr::Dense(drawn[0].as_tensor()?.to_dense());
        self.here(|rewriter| rewriter.transaction()?.constant(ty, elements))
    }

    fn splat(&mut self, ty: Type, number: i64) -> Option<Value> {
        self.here(|rewriter| rewriter.build_splat(ty, &Val::Int(number)))
    }

    fn op(&mut self, op: Sketch, operands: [Value; 2]) -> Option<Value> {
        self.here(|rewriter| {
            let built = rewriter.build(op.name, &operands.map(Val::Value), fields_of(&op), Dict::EMPTY, None)?;
            rewriter.value(&built)
        })
    }

    fn serving(&self, purpose: Purpose) -> Name {
        self.rewriter.library.registry.op_for(purpose)
    }

    fn filler(&self) -> &'a Filler {
        Filler::of(&self.rewriter.library.registry)
    }

    /// A common op. It stands between patterns, where rules must see through it.
    fn small_op(&mut self, ty: Type, depth: usize) -> Option<Value> {
        let (library, mut draw) = (self.rewriter.library, Choices::random(self.rng.bits()));
        let setting = Setting { library, bias: &Bias::default(), numerics: Numerics::Exact, elems: Elems::ALL };
        let mut module = Module::new(&library.registry);
        Generator::new(setting, &mut module, &mut draw).one_op(ty)?;
        let (_, body) = entry::find(&module)?;
        self.splice(&Fragment { module, body, results: vec![ty], helpers: Vec::new() }, depth).pop()
    }

    fn here<T>(&mut self, build: impl FnOnce(&mut Evaluator<'_>) -> Eval<T>) -> Option<T> {
        self.rewriter.build_at(Point::End(self.scope.block), None, build).ok()
    }

    fn append(&mut self, new: NewOp<'_>) -> Op {
        let op = self.rewriter.module.create_op(new);
        self.rewriter.module.insert(Point::End(self.scope.block), op);
        op
    }

    /// Copies the body of `fragment` in, and gives its results.
    fn splice(&mut self, fragment: &Fragment, depth: usize) -> Vec<Value> {
        let (source, mut mapping) = (&fragment.module, Mapping::default());
        for &parameter in source.arguments(fragment.body) {
            mapping.insert(parameter, self.value(source.ty(parameter), depth));
        }
        for &helper in &fragment.helpers {
            let module = &mut *self.rewriter.module;
            if source.symbol_name(helper).is_some_and(|symbol| module.lookup_in(module.body(), symbol).is_none()) {
                let copy = module.import_op(source, helper, &mut Mapping::default());
                module.insert(Point::End(module.body()), copy);
            }
        }
        for op in source.ops(fragment.body).filter(|&op| source.next(op).is_some()) {
            let copy = self.rewriter.module.import_op(source, op, &mut mapping);
            self.rewriter.module.insert(Point::End(self.scope.block), copy);
            self.scope.values.extend(self.rewriter.module.results(copy));
            if self.one_in(40) {
                self.observe(&[], &[]);
            }
        }
        source.yields(fragment.body).iter().map(|&result| mapping.get(result)).collect()
    }

    /// A block that yields what `fill` gives for its arguments.
    fn block(
        &mut self,
        arguments: &[Type],
        fill: impl FnOnce(&mut Self, &[Value]) -> Option<Vec<Value>>,
    ) -> Option<Block> {
        let block = self.rewriter.module.create_block(arguments);
        let arguments = self.rewriter.module.arguments(block).to_vec();
        let (outer, known) = (std::mem::replace(&mut self.scope.block, block), self.scope.values.len());
        self.scope.values.extend(arguments.iter().rev());
        let ends = self.rewriter.library.def(self.filler().repeat.into()).regions.first()?.terminator?;
        let filled = fill(self, &arguments).map(|yields| self.append(NewOp::new(ends, &yields, &[])));
        self.scope.values.truncate(known);
        self.scope.block = outer;
        filled.map(|_| block)
    }

    /// Appends an op with a region for each of `blocks`, and gives its first result.
    fn with_regions(&mut self, new: NewOp<'_>, blocks: &[Block]) -> Value {
        let op = self.append(NewOp { regions: blocks.len(), ..new });
        let module = &mut *self.rewriter.module;
        module.regions(op).zip(blocks).for_each(|(region, &block)| module.append_block(region, block));
        self.scope.values.extend(module.results(op));
        module.result(op, 0)
    }

    /// `ty`, and perhaps more types for an op to carry along.
    fn with_company(&mut self, ty: Type) -> Vec<Type> {
        let others = self.scope.values.iter().map(|&value| self.rewriter.module.ty(value)).chain([ty]).collect_vec();
        let company = (0..self.below(3)).filter_map(|_| self.pick(&others));
        [ty].into_iter().chain(company).collect()
    }

    /// A counted loop of up to three trips. A carry is computed, stays as it is, or takes another's value.
    fn repeat(&mut self, ty: Type, depth: usize) -> Option<Value> {
        let (mut types, counter) = (self.with_company(ty), Type::tensor(&[], Elem::I32));
        let mut starts = types.iter().map(|&ty| self.value(ty, depth)).collect_vec();
        let (carried, trips) = (types.len(), self.below(4) as i64);
        types.push(counter);
        starts.push(self.splat(counter, 0)?);
        let cond = self.block(&types, |weaver, carries| {
            let operands = [carries[carried], weaver.splat(counter, trips)?];
            Some(vec![weaver.op((weaver.filler().compare)("LT"), operands)?])
        })?;
        let body = self.block(&types, |weaver, carries| {
            let mut next = |position: usize| match weaver.below(6) {
                0 => carries[position],
                1 => weaver.value(types[position], 0),
                _ => weaver.built(types[position], depth),
            };
            let mut yields = (0..carried).map(&mut next).collect_vec();
            let step = [carries[carried], weaver.splat(counter, 1)?];
            yields.push(weaver.op(Sketch::new(weaver.serving(Purpose::Operator(Operator::Add)).as_str(), []), step)?);
            Some(yields)
        })?;
        Some(self.with_regions(NewOp::new(self.filler().repeat, &starts, &types), &[cond, body]))
    }

    fn branch(&mut self, ty: Type, depth: usize) -> Option<Value> {
        let (op, elem, ways) = match self.below(4) {
            0 | 1 => (self.filler().branch, Elem::Bool, 2),
            _ => (self.filler().switch, Elem::I32, 1 + self.below(3)),
        };
        let (types, selector) = (self.with_company(ty), self.value(Type::tensor(&[], elem), depth.min(1)));
        let way = |_| self.block(&[], |weaver, _| Some(types.iter().map(|&ty| weaver.value(ty, depth)).collect()));
        let blocks: Vec<Block> = (0..ways).map(way).collect::<Option<_>>()?;
        Some(self.with_regions(NewOp::new(op, &[selector], &types), &blocks))
    }

    fn call(&mut self, ty: Type, depth: usize) -> Value {
        let known = self.functions.iter().find(|(_, result)| *result == ty).map(|&(function, _)| function);
        let function = known.filter(|_| self.one_in(2)).unwrap_or_else(|| self.function(ty, depth));
        let operands =
            interp::parameters(self.rewriter.module, function).iter().map(|&ty| self.value(ty, depth)).collect_vec();
        let fields = self
            .rewriter
            .module
            .symbol_name(function)
            .map(|symbol| ("callee", Attr::Symbol(symbol)))
            .into_iter()
            .collect();
        self.with_regions(NewOp { fields, ..NewOp::new(self.serving(Purpose::Call), &operands, &[ty]) }, &[])
    }

    fn function(&mut self, ty: Type, depth: usize) -> Op {
        let entry = self.rewriter.module.create_block(&[]);
        let caller = std::mem::replace(&mut self.scope, Scope::of(entry));
        let result = self.built(ty, depth);
        if self.one_in(4) {
            self.parameter(ty);
        }
        self.append(NewOp::new(self.serving(Purpose::Return), &[result], &[]));
        self.scope = caller;
        let module = &mut *self.rewriter.module;
        let body = module.create_region();
        module.append_block(body, entry);
        let function = edit::private_function(module, edit::numbered_name(name!("f"), self.functions.len()), body);
        module.insert(Point::End(module.body()), function);
        self.functions.push((function, ty));
        function
    }

    /// A value that an effect has seen, or has given.
    fn effect(&mut self, ty: Type, depth: usize) -> Value {
        let seen = self.value(ty, depth);
        let results = if self.one_in(2) { vec![ty] } else { Vec::new() };
        let effect = self.observe(&[seen], &results);
        self.rewriter.module.results(effect).next().unwrap_or(seen)
    }

    fn observe(&mut self, operands: &[Value], results: &[Type]) -> Op {
        let (name, fields) = (self.filler().effect)(if self.one_in(2) { "log" } else { "send" });
        self.append(NewOp { fields, ..NewOp::new(name, operands, results) })
    }
}
