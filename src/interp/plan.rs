//! A function laid out for running: values become slots of a frame, and each op knows which die with it.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Dict, Module, Name, Op, Region, Type, TypeKind, Types, Value, name};
use crate::ops::{self, Datum, Site, Traits};

pub type Slot = usize;
pub type Slots = SmallVec<[Slot; 4]>;

pub struct Plan<'m> {
    pub body: RegionPlan<'m>,
    pub slots: usize,
}

pub struct RegionPlan<'m> {
    pub blocks: Vec<BlockPlan<'m>>,
    /// Whether it only does arithmetic on scalars, and so can run on whole vectors of them.
    pub is_lanewise: bool,
}

pub struct BlockPlan<'m> {
    pub arguments: Slots,
    pub argument_types: Types,
    pub steps: Vec<Step<'m>>,
    pub exit: Exit,
}

/// How a block ends.
#[derive(Default)]
pub struct Exit {
    pub operands: Slots,
    /// The terminator, if it goes on to another block.
    pub jump: Option<Op>,
    /// Each successor's position in the region, and the operands that it takes.
    pub targets: Vec<(usize, Range<usize>)>,
    pub frees: Slots,
}

pub struct Step<'m> {
    pub op: Op,
    /// Nothing for an op that the table lacks.
    pub site: Option<Site<'m>>,
    pub operands: Slots,
    pub results: Slots,
    pub result_types: Types,
    pub regions: Vec<RegionPlan<'m>>,
    /// The values that no later op reads.
    pub frees: Slots,
    /// Whether each run of it is recorded.
    pub has_effect: bool,
    /// Whether the shapes of its operands must be checked at run time.
    pub is_dynamic: bool,
    pub is_quantized: bool,
    pub takes_foreign: bool,
    pub steps_per_element: u64,
    /// The value of a small constant, once it has run.
    pub constant: OnceCell<Datum>,
    /// What identifies the op to effects and opaque results, once it has been needed.
    pub attributes: OnceCell<Dict>,
}

impl<'m> Plan<'m> {
    pub fn of_function(module: &'m Module, function: Op) -> Plan<'m> {
        let mut planner = Planner::new(module);
        let body = planner.region(module.region(function, 0));
        Plan { body, slots: planner.lives.len() }
    }

    /// A plan that takes the op's operands and yields its results.
    pub fn of_op(module: &'m Module, op: Op) -> Plan<'m> {
        let mut planner = Planner::new(module);
        let step = planner.step(op);
        let block = BlockPlan {
            arguments: step.operands.clone(),
            argument_types: module.operand_types(op),
            exit: Exit { operands: step.results.clone(), ..Exit::default() },
            steps: vec![step],
        };
        Plan { body: RegionPlan { blocks: vec![block], is_lanewise: false }, slots: planner.lives.len() }
    }
}

impl RegionPlan<'_> {
    /// See [`Machine::sole_op`](ops::Machine::sole_op).
    pub fn sole_op(&self) -> Option<Name> {
        let [BlockPlan { arguments, steps, exit, .. }] = &self.blocks[..] else { return None };
        let [step] = &steps[..] else { return None };
        let is_sole = self.is_lanewise && step.operands == *arguments && step.results == exit.operands;
        step.site.as_ref().filter(|_| is_sole && arguments.len() == 2).map(|site| site.def.name)
    }
}

/// How long a value is needed.
#[derive(Clone, Copy)]
enum Life {
    /// Up to this step of the block that defines it, which is at this depth.
    Until { block: Block, depth: usize, step: usize },
    /// Other blocks read it, so it stays until the function returns.
    Lasting,
}

struct Planner<'m> {
    module: &'m Module,
    slots: FxHashMap<Value, Slot>,
    lives: Vec<Life>,
    /// The block and step being planned, at each depth.
    path: Vec<(Block, usize)>,
}

impl<'m> Planner<'m> {
    fn new(module: &'m Module) -> Planner<'m> {
        Planner { module, slots: FxHashMap::default(), lives: Vec::new(), path: Vec::new() }
    }

    fn slot(&mut self, value: Value, life: Life) -> Slot {
        *self.slots.entry(value).or_insert_with(|| {
            self.lives.push(life);
            self.lives.len() - 1
        })
    }

    fn define(&mut self, value: Value) -> Slot {
        let here = |&(block, step): &(Block, usize)| Life::Until { block, depth: self.path.len() - 1, step };
        self.slot(value, self.path.last().map_or(Life::Lasting, here))
    }

    fn read(&mut self, value: Value) -> Slot {
        let slot = self.slot(value, Life::Lasting);
        if let Life::Until { block, depth, .. } = self.lives[slot] {
            self.lives[slot] = match self.path.get(depth) {
                Some(&(current, step)) if current == block => Life::Until { block, depth, step },
                _ => Life::Lasting,
            };
        }
        slot
    }

    fn read_operands(&mut self, op: Op) -> Slots {
        self.module.operands(op).iter().map(|&operand| self.read(operand)).collect()
    }

    fn region(&mut self, region: Region) -> RegionPlan<'m> {
        let blocks = self.module.blocks(region);
        let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).skip(1).collect();
        let mut plans: Vec<BlockPlan<'m>> = blocks.iter().map(|&block| self.block(block, &positions)).collect();
        for plan in &mut plans {
            let defined = plan.arguments.iter().chain(plan.steps.iter().flat_map(|step| &step.results));
            for slot in defined.copied().collect::<Vec<_>>() {
                if let Life::Until { step, .. } = self.lives[slot] {
                    plan.steps.get_mut(step).map_or(&mut plan.exit.frees, |step| &mut step.frees).push(slot);
                }
            }
        }
        let is_lanewise = matches!(blocks, &[block] if is_lanewise(self.module, block));
        RegionPlan { blocks: plans, is_lanewise }
    }

    fn block(&mut self, block: Block, positions: &FxHashMap<Block, usize>) -> BlockPlan<'m> {
        let (module, depth) = (self.module, self.path.len());
        self.path.push((block, 0));
        let arguments = module.arguments(block).iter().map(|&argument| self.define(argument)).collect();
        let (mut steps, mut exit) = (Vec::new(), Exit::default());
        for op in module.ops(block) {
            self.path[depth].1 = steps.len();
            if module.next(op).is_some() {
                steps.push(self.step(op));
                continue;
            }
            exit.operands = self.read_operands(op);
            if !module.successors(op).is_empty() {
                let successors = module.successors(op).iter().map(|successor| positions[successor]);
                exit.targets = successors.zip(ops::successor_operands(module, op).unwrap_or_default()).collect();
                exit.jump = Some(op);
            }
        }
        self.path.pop();
        BlockPlan { arguments, argument_types: module.types(module.arguments(block)), steps, exit }
    }

    fn step(&mut self, op: Op) -> Step<'m> {
        let module = self.module;
        let def = ops::lookup(module.name(op));
        let site = def.map(|def| Site::of(def, module, op));
        let operand_types = site.as_ref().map_or(&[][..], |site| &site.operands);
        let result_types = module.result_types(op);
        let regions = module.regions(op).filter(|_| def.is_some());
        Step {
            op,
            operands: self.read_operands(op),
            regions: regions.map(|region| stacker::maybe_grow(128 << 10, 2 << 20, || self.region(region))).collect(),
            results: module.results(op).map(|result| self.define(result)).collect(),
            frees: Slots::new(),
            has_effect: !def.is_some_and(|def| match def.pure_if {
                Some(is_pure) => is_pure(module, op),
                None => def.traits.contains(Traits::PURE),
            }) && !ops::accesses_variable(module, op),
            // Calls and `scf` only hand values on, and would take a known size for another type.
            is_dynamic: operand_types.iter().any(|&ty| is_dynamic(ty))
                && def.is_some_and(|def| def.callee.is_none() && def.name.dialect() != "scf"),
            is_quantized: operand_types.iter().chain(&result_types).any(|ty| ty.quantized().is_some()),
            takes_foreign: module.operands(op).iter().any(|&operand| module.ty(operand).is_foreign()),
            steps_per_element: def.map_or(1, steps_per_element),
            result_types,
            site,
            constant: OnceCell::new(),
            attributes: OnceCell::new(),
        }
    }
}

pub fn is_dynamic(ty: Type) -> bool {
    ty.is_tensor() && ty.static_shape().is_none()
}

/// Functions such as `tanh` cost far more than arithmetic and copying do.
fn steps_per_element(def: &ops::OpDef) -> u64 {
    let name = def.name.as_str().strip_prefix("stablehlo.").unwrap_or_default();
    let is_quick = matches!(
        name,
        "add"
            | "subtract"
            | "multiply"
            | "divide"
            | "maximum"
            | "minimum"
            | "negate"
            | "compare"
            | "select"
            | "convert"
    );
    if is_quick || !def.traits.contains(Traits::ELEMENTWISE) { 1 } else { 12 }
}

fn is_lanewise(module: &Module, block: Block) -> bool {
    let is_scalar = |&value: &Value| {
        let ty = module.ty(value);
        ty.rank() == Some(0) && matches!(ty.element().kind(), TypeKind::Scalar(_))
    };
    let is_per_lane = |op: Op| {
        let name = module.name(op);
        let traits = ops::lookup(name).map(|def| def.traits).unwrap_or_default();
        let takes_scalars_too = name == name!("stablehlo.select") || name == name!("stablehlo.clamp");
        (takes_scalars_too || traits.intersects(Traits::ELEMENTWISE | Traits::CONSTANT | Traits::TERMINATOR))
            && module.operands(op).iter().all(is_scalar)
            && module.results(op).all(|result| is_scalar(&result))
    };
    module.arguments(block).iter().all(is_scalar) && module.ops(block).all(is_per_lane)
}
