//! A function laid out for running: values become slots of a frame, and each op knows which die with it.

use std::cell::OnceCell;
use std::ops::Range;

use ir::ops::{Cost, Datum, OpDef, Site, Traits, Work};
use ir::{Block, Dict, Module, Op, Region, Type, Types, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::AccessesVariable;
use crate::quantized::Quantization;

pub type Slot = usize;
pub type Slots = SmallVec<[Slot; 4]>;

pub struct Schedule<'m> {
    pub body: RegionSchedule<'m>,
    pub slots: usize,
}

pub struct RegionSchedule<'m> {
    pub blocks: Vec<BlockSchedule<'m>>,
    /// Whether it only does arithmetic on scalars, and so can run on whole vectors of them.
    pub is_lanewise: bool,
}

pub struct BlockSchedule<'m> {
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
    /// Nothing for an op that has no kernel of its own.
    pub site: Option<Site<'m>>,
    pub operands: Slots,
    pub results: Slots,
    pub result_types: Types,
    pub regions: Vec<RegionSchedule<'m>>,
    /// What the regions of an opaque op use from outside.
    pub captured: Slots,
    /// The values that no later op reads.
    pub frees: Slots,
    /// Whether each run of it is recorded.
    pub has_effect: bool,
    /// Whether the shapes of its operands must be checked at run time.
    pub is_dynamic: bool,
    pub quantization: Quantization,
    pub takes_foreign: bool,
    pub steps_per_element: u64,
    /// The value of a small constant, once it has run.
    pub constant: OnceCell<Datum>,
    /// What identifies the op to effects and opaque results, once it has been needed.
    pub attributes: OnceCell<Dict>,
}

impl<'m> Schedule<'m> {
    pub fn of_function(module: &'m Module, function: Op) -> Schedule<'m> {
        let mut scheduler = Scheduler::new(module);
        let body = scheduler.region(module.region(function, 0));
        Schedule { body, slots: scheduler.lives.len() }
    }

    /// A schedule that takes the op's operands and yields its results.
    pub fn of_op(module: &'m Module, op: Op) -> Schedule<'m> {
        let mut scheduler = Scheduler::new(module);
        let step = scheduler.step(op);
        let block = BlockSchedule {
            arguments: step.operands.clone(),
            argument_types: module.operand_types(op),
            exit: Exit { operands: step.results.clone(), ..Exit::default() },
            steps: vec![step],
        };
        Schedule { body: RegionSchedule { blocks: vec![block], is_lanewise: false }, slots: scheduler.lives.len() }
    }
}

impl RegionSchedule<'_> {
    /// See [`Machine::sole_op`](ops::Machine::sole_op).
    pub fn sole_op(&self) -> Option<&OpDef> {
        let [BlockSchedule { arguments, steps, exit, .. }] = &self.blocks[..] else { return None };
        let [step] = &steps[..] else { return None };
        let is_sole = self.is_lanewise && step.operands == *arguments && step.results == exit.operands;
        step.site.as_ref().filter(|_| is_sole && arguments.len() == 2).map(|site| site.def)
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

struct Scheduler<'m> {
    module: &'m Module,
    slots: FxHashMap<Value, Slot>,
    lives: Vec<Life>,
    /// The block and step being scheduled, at each depth.
    path: Vec<(Block, usize)>,
}

impl<'m> Scheduler<'m> {
    fn new(module: &'m Module) -> Scheduler<'m> {
        Scheduler { module, slots: FxHashMap::default(), lives: Vec::new(), path: Vec::new() }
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

    fn region(&mut self, region: Region) -> RegionSchedule<'m> {
        let blocks = self.module.blocks(region);
        let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).skip(1).collect();
        let mut schedules: Vec<BlockSchedule<'m>> = blocks.iter().map(|&block| self.block(block, &positions)).collect();
        for schedule in &mut schedules {
            let defined = schedule.arguments.iter().chain(schedule.steps.iter().flat_map(|step| &step.results));
            for slot in defined.copied().collect::<Vec<_>>() {
                if let Life::Until { step, .. } = self.lives[slot] {
                    schedule.steps.get_mut(step).map_or(&mut schedule.exit.frees, |step| &mut step.frees).push(slot);
                }
            }
        }
        let is_lanewise = matches!(blocks, &[block] if is_lanewise(self.module, block));
        RegionSchedule { blocks: schedules, is_lanewise }
    }

    fn block(&mut self, block: Block, positions: &FxHashMap<Block, usize>) -> BlockSchedule<'m> {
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
                let passed = module.def(op).jump.and_then(|jump| (jump.operands)(module, op));
                exit.targets = successors.zip(passed.unwrap_or_default()).collect();
                exit.jump = Some(op);
            }
        }
        self.path.pop();
        BlockSchedule { arguments, argument_types: module.types(module.arguments(block)), steps, exit }
    }

    fn step(&mut self, op: Op) -> Step<'m> {
        let module = self.module;
        let def = Some(module.def(op)).filter(|def| def.is_native());
        let site = def.map(|_| Site::of(module, op));
        let operand_types = site.as_ref().map_or(&[][..], |site| &site.operands);
        let result_types = module.result_types(op);
        let regions = module.regions(op);
        let captures = module.regions(op).filter(|_| def.is_none()).flat_map(|region| module.captures(region));
        Step {
            op,
            operands: self.read_operands(op),
            captured: captures.map(|value| self.read(value)).collect(),
            regions: regions.map(|region| stacker::maybe_grow(128 << 10, 2 << 20, || self.region(region))).collect(),
            results: module.results(op).map(|result| self.define(result)).collect(),
            frees: Slots::new(),
            has_effect: !def.is_some_and(|def| match def.pure_if {
                Some(is_pure) => is_pure(module, op),
                None => def.traits.intersects(Traits::PURE | Traits::COLLECTIVE),
            }) && !module
                .def(op)
                .interfaces
                .get::<AccessesVariable>()
                .is_some_and(|test| test.0(module, op)),
            // An op that only hands values on would take a known size for another type.
            is_dynamic: operand_types.iter().any(|&ty| is_dynamic(ty))
                && def.is_some_and(|def| def.callees.is_empty() && !def.has(Traits::FORWARDS)),
            quantization: Quantization::of(module, op),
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
fn steps_per_element(def: &OpDef) -> u64 {
    if matches!(def.work, Some(Work { cost: Cost::Function, .. })) { 12 } else { 1 }
}

/// Whether it is a number, or a tensor without axes.
pub fn is_scalar(ty: Type) -> bool {
    !ty.is_tensor() || ty.rank() == Some(0)
}

fn is_lanewise(module: &Module, block: Block) -> bool {
    let is_scalar = |&value: &Value| is_scalar(module.ty(value)) && module.ty(value).elem().is_some();
    let is_per_lane = |op: Op| {
        module.def(op).is_native()
            && module.traits(op).intersects(Traits::ELEMENTWISE | Traits::CONSTANT | Traits::TERMINATOR)
            && module.operands(op).iter().all(is_scalar)
            && module.results(op).all(|result| is_scalar(&result))
    };
    module.arguments(block).iter().all(is_scalar) && module.ops(block).all(is_per_lane)
}
