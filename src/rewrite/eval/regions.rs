//! Regions as closures: calling one inlines it, and writing one builds it. Also `blocks { … }`.

use ir::ops::{OperandDef, Purpose, RegionType};
use ir::{Block, Location, Mapping, Name, NewOp, Op, Point, Region, Type, Types, Value, edit};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::lang::tree::{Closure, Expr, ExprKind, Slot};
use crate::rewrite::coerce::Values;
use crate::rewrite::state::STEPS_OF_AN_OP;
use crate::rewrite::transaction::Branching;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Stop, Val};

/// How a closure takes a block's arguments: as one list, one by one, or not at all.
fn spread_arguments(closure: &Closure, arguments: &[Value]) -> SmallVec<[Val; 4]> {
    match closure.parameters.len() {
        0 => SmallVec::new(),
        1 => smallvec::smallvec![Val::list(arguments.iter().copied())],
        _ => arguments.iter().copied().map(Val::Value).collect(),
    }
}

impl Evaluator<'_> {
    /// Copies the ops of a region to the insertion point, and gives what it yields.
    pub fn inline(&mut self, region: Region, arguments: &Val) -> Eval {
        let (point, arguments) = (self.point()?, self.values(arguments)?);
        if let Some(owner) = self.module().region_owner(region).filter(|&owner| point == Point::Before(owner))
            && self.module().blocks(region).len() > 1
        {
            return self.inline_blocks(region, owner, &arguments);
        }
        let block = self
            .module()
            .only_block(region)
            .ok_or(Stop::Undefined("a region to inline does not have exactly one block"))?;
        let parameters = self.module().arguments(block);
        if parameters.len() != arguments.len() {
            return Err(Stop::mistake(format!(
                "calls a region of {} arguments with {}",
                parameters.len(),
                arguments.len()
            )));
        }
        if self.moves_on_commit(block, point)? {
            return Ok(Val::list(self.module().yields(block).iter().copied()));
        }
        let (parameters, mut mapping) = (self.module().arguments(block), Mapping::default());
        mapping.extend(parameters.iter().copied().zip(arguments));
        let mut ops: Vec<_> = self.module().ops(block).collect();
        let (terminator, before) = (ops.pop(), self.module().op_bound());
        for op in ops {
            let copy = self.transaction()?.module.clone_op(op, &mut mapping);
            self.transaction()?.module.insert(point, copy);
        }
        self.spend(STEPS_OF_AN_OP * (self.module().op_bound() - before))?;
        let yields: Vec<Val> = self.module().yields(block).iter().map(|&yielded| mapping.get(yielded).into()).collect();
        Ok(terminator.and_then(|terminator| self.grouped(terminator, &yields)).unwrap_or_else(|| Val::list(yields)))
    }

    /// A large branch of the root moves into a new block, once. Copies would cost a tree of branches its size at each level.
    fn moves_on_commit(&mut self, block: Block, point: Point) -> Eval<bool> {
        const MOST_COPIED: usize = 64;
        let has_blocks = self.changes()?.branching.is_some();
        let (Point::End(target), module, true) = (point, self.module(), has_blocks) else { return Ok(false) };
        let (owner, is_empty) = (module.block_owner(block), module.first_op(target).is_none());
        let is_large = module.ops(block).flat_map(|op| module.walk(op)).nth(MOST_COPIED).is_some();
        let is_plain = module.arguments(block).is_empty()
            && module.last_op(block).is_some_and(|last| module.def(last).operands.len() < 2);
        let Some(Branching { root, blocks, moved, .. }) = self.changes()?.branching.as_deref_mut() else {
            return Ok(false);
        };
        let is_first = moved.iter().all(|&(source, to)| source != block && to != Point::Start(target));
        let moves = is_large && is_plain && is_empty && is_first && owner == Some(*root) && blocks.contains(&target);
        moved.extend(moves.then_some((block, Point::Start(target))));
        Ok(moves)
    }

    /// What a terminator with several kinds of operand yields, as a tuple: `(go, carries)` for `scf.condition`.
    fn grouped(&self, terminator: Op, yields: &[Val]) -> Option<Val> {
        let def = self.library.def(self.module().name(terminator));
        let groups = Some(&def.operands).filter(|groups| groups.len() > 1)?;
        let group = |(index, group): (usize, &OperandDef)| {
            let run = &yields[self.module().operand_range(terminator, index)?];
            Some(if group.variadic { Val::List(run.into()) } else { run[0].clone() })
        };
        groups.iter().enumerate().map(group).collect::<Option<Vec<_>>>().map(Val::list)
    }

    /// Splits the block of `root` as `blocks` does, around copies of the blocks of one of its regions.
    fn inline_blocks(&mut self, region: Region, root: Op, arguments: &[Value]) -> Eval {
        if self.changes()?.branching.is_some() || !self.accepts_many_blocks(root) {
            return Err(Stop::Undefined("the region around the root takes only one block"));
        }
        let copy = self.copy_region(region)?;
        let mut blocks = self.transaction()?.module.take_blocks(copy);
        let leaves =
            |&block: &Block| self.module().last_op(block).filter(|&last| self.module().successors(last).is_empty());
        let exits: Vec<Op> = blocks.iter().filter_map(leaves).collect();
        let types =
            exits.first().map_or_else(|| self.module().result_types(root), |&exit| self.module().operand_types(exit));
        let join = self.transaction()?.module.create_block(&types);
        let jump = |evaluator: &mut Self, to: Block, operands: &[Value]| {
            let jump = evaluator.library.registry.op_for(Purpose::Jump);
            Eval::Ok(evaluator.transaction()?.create(NewOp { successors: &[to], ..NewOp::new(jump, operands, &[]) }))
        };
        jump(self, blocks[0], arguments)?;
        for exit in exits {
            let yielded = self.module().operands(exit).to_vec();
            self.at(Point::Before(exit), |evaluator| jump(evaluator, join, &yielded))?;
            self.transaction()?.module.erase(exit);
        }
        blocks.push(join);
        self.changes()?.branching =
            Some(Branching { root, blocks, reached: Vec::new(), exit: Some(join), moved: Vec::new() }.into());
        Ok(Val::list(self.module().arguments(join).iter().copied()))
    }

    pub fn copy_region(&mut self, source: Region) -> Eval<Region> {
        self.spend(STEPS_OF_AN_OP * self.module().walk_region(source).count())?;
        Ok(self.transaction()?.module.copy_region(source))
    }

    /// A region without an owner that computes `outputs` from `inputs`, with copies of the matched
    /// ops and the constants between them.
    pub fn cut(&mut self, inputs: &[Value], outputs: &[Value]) -> Eval<Region> {
        self.point()?;
        let (mut ops, mut pending) = (FxHashSet::default(), outputs.to_vec());
        while let Some(value) = pending.pop() {
            if inputs.contains(&value) {
                continue;
            }
            let is_ours = |&op: &Op| {
                self.state.matched.iter().any(|matched| matched.op == op) || self.dataflow().is_constant(value)
            };
            let op = self.module().definition(value).filter(is_ours);
            let op = op.ok_or(Stop::Undefined("a cut depends on a value that is not among its inputs"))?;
            if ops.insert(op) {
                pending.extend(self.module().operands(op));
            }
        }
        let ops = edit::in_dependency_order(self.module(), outputs, |op| ops.contains(&op));
        Ok(self.transaction()?.region_of(inputs, &ops, outputs))
    }

    /// The arguments of a reducer: its own if it exists and works in wider types, or else the `usual` ones.
    pub(super) fn promoted(&self, reducer: &Val, usual: Types) -> Types {
        let Val::Region(region) = *reducer else { return usual };
        let own = RegionType::of(self.module(), region).arguments;
        let widens = |(from, to): (&Type, &Type)| {
            from.elem()
                .zip(to.elem())
                .is_some_and(|(from, to)| from.is_float() == to.is_float() && from.bits() <= to.bits())
        };
        if usual.len() == own.len() && usual.iter().zip(&own).all(widens) { own } else { usual }
    }

    /// Whether `block` is a reducer that works in wider types than its op is given. A closure has no way to say so.
    pub fn is_promoting(&self, block: Block) -> bool {
        let module = self.module();
        let Some(op) = module.block_owner(block) else { return false };
        let def = module.def(op);
        let mut regions = module.regions(op).zip(&def.regions);
        let (arguments, element) = (module.arguments(block), |&value| module.ty(value).element());
        regions.any(|(region, def)| def.may_promote && module.block_region(block) == Some(region))
            && arguments[..arguments.len() / 2]
                .iter()
                .zip(module.operands(op))
                .any(|(own, given)| element(own) != element(given))
    }

    /// A region without an owner that does what `source` does: a closure, a region or a function.
    pub fn build_region(&mut self, source: &Val, arguments: &[Type], terminator: Option<Name>) -> Eval<Region> {
        if let Val::Region(region) = *source {
            let module = self.module();
            let fits = |block: Block| {
                module.types(module.arguments(block))[..] == *arguments
                    && terminator
                        .is_none_or(|wanted| module.last_op(block).is_some_and(|last| module.name(last) == wanted))
            };
            if module.only_block(region).is_none_or(fits) {
                return self.copy_region(region);
            }
        }
        let (region, block) =
            (self.transaction()?.module.create_region(), self.transaction()?.module.create_block(arguments));
        self.transaction()?.module.append_block(region, block);
        self.at(Point::End(block), |evaluator| {
            let parameters = evaluator.module().arguments(block).to_vec();
            let yielded = match source {
                Val::Closure(closure, _) => evaluator.call(source, &spread_arguments(closure, &parameters))?,
                _ => evaluator.call(source, &[Val::list(parameters)])?,
            };
            let yielded = if let Val::None = yielded { Values::new() } else { evaluator.values(&yielded)? };
            if let Some(terminator) = terminator {
                evaluator.transaction()?.create(NewOp::new(terminator, &yielded, &[]));
            }
            Ok(region)
        })
    }

    /// The first jump to a label gives the types of its block's arguments.
    pub(super) fn successor(&mut self, label: Slot, arguments: &Val) -> Eval {
        let (&Val::Label(block), arguments) = (self.slot(label), self.values(arguments)?) else {
            return Err(Stop::mistake("jumps to a block outside its `blocks`"));
        };
        let branching =
            self.changes()?.branching.as_mut().ok_or_else(|| Stop::mistake("jumps to a block outside its `blocks`"))?;
        if !branching.reached.contains(&block) {
            branching.reached.push(block);
            for &argument in &arguments {
                let module = &mut *self.transaction()?.module;
                module.add_argument(block, module.ty(argument), Location::UNKNOWN);
            }
        }
        Ok(Val::Successor(block, arguments.as_slice().into()))
    }

    /// Builds the entry before the root and each labelled block apart. The one that gives values
    /// is the exit, and takes over what follows the root when the plan is committed.
    pub(super) fn eval_blocks(&mut self, entry: &Expr, labelled: &[(Slot, Closure)]) -> Eval {
        let ExprKind::Block(statements, _) = &entry.kind else { unreachable!("the entry is a block") };
        let Point::Before(root) = self.point()? else {
            return Err(Stop::mistake("has `blocks` inside a region that it builds"));
        };
        if self.changes()?.branching.is_some() {
            return Err(Stop::mistake("has `blocks` twice"));
        }
        if !self.accepts_many_blocks(root) {
            return Err(Stop::Undefined("the region around the root takes only one block"));
        }
        let module = &mut *self.transaction()?.module;
        let blocks: Vec<Block> = labelled.iter().map(|_| module.create_block(&[])).collect();
        self.changes()?.branching =
            Some(Branching { root, blocks: blocks.clone(), reached: Vec::new(), exit: None, moved: Vec::new() }.into());
        self.briefly(|evaluator| {
            labelled.iter().zip(&blocks).for_each(|((slot, _), &block)| evaluator.set_slot(*slot, Val::Label(block)));
            evaluator.run_statements(statements, &mut |evaluator| {
                let mut exits = Vec::new();
                for ((_, body), &block) in labelled.iter().zip(&blocks) {
                    let arguments = spread_arguments(body, evaluator.module().arguments(block));
                    let value = evaluator.at(Point::End(block), |evaluator| evaluator.enter(body, &arguments))?;
                    if !evaluator.module().last_op(block).is_some_and(|last| evaluator.module().is_terminator(last)) {
                        exits.push((block, value));
                    }
                }
                let jumps =
                    evaluator.module().previous(root).is_some_and(|last| evaluator.module().is_terminator(last));
                let (Ok([(exit, value)]), true) = (<[_; 1]>::try_from(exits), jumps) else {
                    return Err(Stop::mistake("must end its entry and all blocks but one with a branch"));
                };
                evaluator.changes()?.branching.iter_mut().for_each(|branching| branching.exit = Some(exit));
                Ok(if let Val::None = value { Val::List([].into()) } else { value })
            })
        })
    }

    fn accepts_many_blocks(&self, op: Op) -> bool {
        let Some(region) = self.module().block(op).and_then(|block| self.module().block_region(block)) else {
            return false;
        };
        let Some(owner) = self.module().region_owner(region) else { return false };
        let def = self.module().def(owner);
        let index = self.module().regions(owner).position(|other| other == region).unwrap_or(0);
        def.regions.get(index).or(def.regions.last()).is_some_and(|region| region.many_blocks)
    }
}
