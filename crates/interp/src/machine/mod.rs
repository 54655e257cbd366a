//! Follows schedules: binds values, evaluates ops by their kernels, and keeps within the limits.

mod conformance;
mod effects;
mod running;
mod symbolic;

use std::cell::Cell;

use ir::ops::{Call, Caveats, Datum, EvalError, Invalid, Jump, Kernel, Process, Site, Traits, spend};
use ir::{Module, Op, Shape, Type};
use smallvec::SmallVec;

use self::conformance::{check_actual_shapes, check_types};
use self::running::Running;
pub use self::symbolic::Symbolic;
use crate::memory::{Memory, element_bytes};
use crate::processes::{Hub, run_all};
use crate::quantized::{Quantization, dequantized, quantized};
use crate::schedule::{BlockSchedule, RegionSchedule, Schedule, Slot, Step};
use crate::variables::Variables;
use crate::{Failure, Options, Outcome, Runner, Tap, parameters};

/// What it costs to run an op, or to enter a block, whatever their work.
const STEPS_PER_OP: u64 = 300;
const STEPS_PER_BLOCK: u64 = 200;

/// Roughly what a nested call takes of the native stack, in bytes.
const STACK_PER_CALL: usize = 4096;

/// Constants of at most this many elements are decoded only once.
const MOST_KEPT_ELEMENTS: usize = 64;

/// What both the interpreter and the op that it runs update.
pub struct Meters {
    steps_left: Cell<u64>,
    caveats: Caveats,
}

impl Meters {
    pub fn new(steps: u64) -> Meters {
        Meters { steps_left: Cell::new(steps), caveats: Caveats::default() }
    }
}

type Frame = [Option<Datum>];
type Operands = SmallVec<[Datum; 3]>;

/// What an op gives. Most give one value, and a list would cost more than many a small op does.
enum Results {
    One(Datum),
    Many(Vec<Datum>),
}

impl Results {
    fn as_mut_slice(&mut self) -> &mut [Datum] {
        match self {
            Results::One(result) => std::slice::from_mut(result),
            Results::Many(results) => results,
        }
    }
}

pub struct Interpreter<'r, 'm> {
    module: &'m Module,
    runner: &'r Runner<'m>,
    meters: &'r Meters,
    options: Options,
    pub tap: Option<Tap<'r>>,
    pub symbolic: Option<&'r dyn Symbolic>,
    process: Process,
    hub: Option<&'r Hub>,
    most_elements: i64,
    turns: u64,
    memory: Memory,
    depth: usize,
    outcome: Outcome,
    variables: Variables,
    /// See [`Machine::point`](ir::ops::Machine::point).
    point: Shape,
    /// The innermost op that an error has come out of.
    failed_at: Option<Op>,
}

impl<'r, 'm> Interpreter<'r, 'm> {
    pub fn new(runner: &'r Runner<'m>, meters: &'r Meters, options: Options, most_elements: i64) -> Self {
        let (module, (turns, memory, depth, outcome, variables, failed_at)) = (runner.module, Default::default());
        Interpreter {
            module,
            runner,
            meters,
            options,
            tap: None,
            symbolic: None,
            process: Process::default(),
            hub: None,
            most_elements,
            turns,
            memory,
            depth,
            outcome,
            variables,
            point: Shape::new(),
            failed_at,
        }
    }

    /// Does `work`, which runs `op`, and reports how it went.
    pub fn finish(
        mut self,
        op: Op,
        work: impl FnOnce(&mut Self) -> Result<Vec<Datum>, EvalError>,
    ) -> Result<Outcome, Failure> {
        let results = work(&mut self).map_err(|error| Failure { op: self.failed_at.unwrap_or(op), error })?;
        let mut outcome =
            Outcome { results, steps: self.options.limits.steps - self.meters.steps_left.get(), ..self.outcome };
        self.variables.publish(self.module, &mut outcome);
        Ok(outcome)
    }

    pub fn call(&mut self, function: Op, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError> {
        if self.depth >= self.options.limits.call_depth {
            return Err(EvalError::TooDeep);
        }
        let schedule = self.runner.schedule(function);
        // Only frames beyond the first count, so that the limit bounds recursion of any allowed depth.
        let frame_bytes = if self.depth == 0 { 0 } else { STACK_PER_CALL + schedule.slots * size_of::<Datum>() };
        self.memory.used += frame_bytes as u64;
        if self.memory.used > self.options.limits.memory {
            return Err(EvalError::OutOfMemory);
        }
        self.depth += 1;
        let results = self.run_schedule(&schedule, arguments);
        self.depth -= 1;
        self.memory.used -= frame_bytes as u64;
        results
    }

    pub fn run_schedule(&mut self, schedule: &Schedule<'m>, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError> {
        self.spend(4 * schedule.slots as u64)?;
        let mut frame = vec![None; schedule.slots];
        let results = self.run_region(&schedule.body, &mut frame, arguments, None);
        frame.iter().flatten().for_each(|datum| self.memory.release(datum));
        results
    }

    fn spend(&self, steps: u64) -> Result<(), EvalError> {
        spend(&self.meters.steps_left, steps)
    }

    fn take_turn(&mut self) -> Result<(), EvalError> {
        self.turns += 1;
        if self.turns > self.options.limits.turns { Err(EvalError::OutOfSteps) } else { Ok(()) }
    }

    /// Gives how many elements are new to the run.
    fn store(&mut self, frame: &mut Frame, slot: Slot, datum: Datum) -> u64 {
        let new_elements = self.memory.hold(&datum);
        if let Some(old) = frame[slot].replace(datum) {
            self.memory.release(&old);
        }
        new_elements
    }

    fn free(&mut self, frame: &mut Frame, slots: &[Slot]) {
        slots.iter().filter_map(|&slot| frame[slot].take()).for_each(|datum| self.memory.release(&datum));
    }

    /// With `lanes`, each scalar of the region is a vector of that length.
    fn run_region(
        &mut self,
        region: &RegionSchedule<'m>,
        frame: &mut Frame,
        mut arguments: Vec<Datum>,
        lanes: Option<i64>,
    ) -> Result<Vec<Datum>, EvalError> {
        let Some(mut block) = region.blocks.first() else { return Ok(Vec::new()) };
        loop {
            self.run_block(block, frame, arguments, lanes)?;
            let mut yielded = Vec::with_capacity(block.exit.operands.len());
            load(frame, &block.exit.operands, lanes, |datum| yielded.push(datum))?;
            self.free(frame, &block.exit.frees);
            let Some(jump) = block.exit.jump else { return Ok(yielded) };
            let Some(Jump { taken, .. }) = self.module.def(jump).jump else {
                self.failed_at = Some(jump);
                return Err(EvalError::Unsupported("jumps in a way that the interpreter does not know".into()));
            };
            self.take_turn()?;
            let taken = taken(self.module, jump, &yielded).inspect_err(|_| self.failed_at = Some(jump))?;
            let (target, passed) = &block.exit.targets[taken];
            (block, arguments) = (&region.blocks[*target], yielded[passed.clone()].to_vec());
        }
    }

    fn run_block(
        &mut self,
        block: &BlockSchedule<'m>,
        frame: &mut Frame,
        arguments: Vec<Datum>,
        lanes: Option<i64>,
    ) -> Result<(), EvalError> {
        self.spend(STEPS_PER_BLOCK + 16 * arguments.len() as u64)?;
        check_types(&arguments, &block.argument_types, lanes, "argument")?;
        for (&slot, argument) in block.arguments.iter().zip(arguments) {
            self.store(frame, slot, argument);
        }
        for step in &block.steps {
            self.run_step(step, frame, lanes).inspect_err(|_| _ = self.failed_at.get_or_insert(step.op))?;
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Step<'m>, frame: &mut Frame, lanes: Option<i64>) -> Result<(), EvalError> {
        let mut results = match step.constant.get() {
            Some(constant) => Results::One(constant.clone()),
            None => {
                let mut operands = Operands::new();
                load(frame, &step.operands, lanes, |datum| operands.push(datum))?;
                self.evaluate(step, &operands, frame)?
            }
        };
        if let Some(tap) = self.tap {
            tap(step.op, results.as_mut_slice());
        }
        if let Some(symbolic) = self.symbolic {
            symbolic.review(results.as_mut_slice())?;
        }
        check_types(results.as_mut_slice(), &step.result_types, lanes, "result")?;
        let new_elements = match results {
            Results::One(result) => self.store(frame, step.results[0], result),
            Results::Many(all) => step.results.iter().zip(all).map(|(&slot, one)| self.store(frame, slot, one)).sum(),
        };
        let Caveats { unspecified, broken_promise, unordered } = &self.meters.caveats;
        if unspecified.take() {
            self.outcome.unspecified.get_or_insert(step.op);
            self.outcome.broken_promise =
                self.outcome.broken_promise.or(broken_promise.take().map(|how| (step.op, how)));
        }
        self.outcome.is_unordered |= unordered.take();
        if self.memory.used > self.options.limits.memory {
            return Err(EvalError::OutOfMemory);
        }
        self.free(frame, &step.frees);
        self.spend(STEPS_PER_OP + new_elements * step.steps_per_element)
    }

    /// How many more elements of this many bytes there is room for in one tensor.
    fn room(&self, element_bytes: u64) -> i64 {
        let free = self.options.limits.memory.saturating_sub(self.memory.used);
        self.most_elements.min((free.min(isize::MAX as u64) >> element_bytes.ilog2()) as i64)
    }

    fn evaluate(&mut self, step: &Step<'m>, operands: &[Datum], frame: &mut Frame) -> Result<Results, EvalError> {
        let holds = || matches!(operands, [Datum::Tensor(condition)] if condition.ints() == Some(&[1]));
        if step.has_effect && !(self.module.def(step.op).has(Traits::ASSERTS) && holds()) {
            self.record(step, operands)?;
        }
        let Some(site) = &step.site else { return self.opaque(step, operands, frame).map(Results::Many) };
        match step.quantization {
            Quantization::Absent => self.run_op(step, site, operands, frame),
            _ if self.options.is_folding => Err(EvalError::BackendDefined),
            Quantization::Stored => self.run_op(step, site, operands, frame),
            Quantization::Expressed => self.run_dequantized(step, site, operands, frame),
            Quantization::Promoted => {
                Err(EvalError::Unsupported("has a region that works in another quantized type".into()))
            }
        }
    }

    fn run_dequantized(
        &mut self,
        step: &Step<'m>,
        site: &Site<'_>,
        operands: &[Datum],
        frame: &mut Frame,
    ) -> Result<Results, EvalError> {
        let real = operands.iter().zip(&site.operands).map(|(operand, &ty)| dequantized(operand, ty));
        let real: Vec<Datum> = real.collect::<Result<_, _>>()?;
        let expressed = |types: &[Type]| types.iter().map(|ty| ty.expressed()).collect();
        let (operands, declared) = (expressed(&site.operands), Some(expressed(&step.result_types)));
        let mut results =
            self.run_op(step, &Site { operands, declared, regions: Vec::new(), ..*site }, &real, frame)?;
        let stored = results.as_mut_slice().iter().zip(&step.result_types);
        stored
            .map(|(result, &ty)| quantized(result.clone(), ty, &self.meters.caveats))
            .collect::<Result<_, _>>()
            .map(Results::Many)
    }

    #[inline(always)]
    fn run_op(
        &mut self,
        step: &Step<'m>,
        site: &Site<'_>,
        operands: &[Datum],
        frame: &mut Frame,
    ) -> Result<Results, EvalError> {
        match self.symbolic {
            Some(symbolic) => self.run_on_terms(symbolic, (step, site), operands, frame),
            None => self.run_kernel(step, site, operands, frame),
        }
    }

    #[inline(always)]
    fn run_kernel(
        &mut self,
        step: &Step<'m>,
        site: &Site<'_>,
        operands: &[Datum],
        frame: &mut Frame,
    ) -> Result<Results, EvalError> {
        let widest = step.result_types.iter().filter_map(|ty| ty.elem()).map(element_bytes).max().unwrap_or(8);
        let most_elements = self.room(widest);
        let Meters { steps_left, caveats } = self.meters;
        let call = Call { site, operands, most_elements, caveats, steps_left, is_folding: self.options.is_folding };
        call.no_fold_if(|| site.def.traits.contains(Traits::BACKEND_DEFINED))?;
        if site.def.traits.contains(Traits::CONSTANT) {
            return self.constant(step, &call).map(Results::One);
        }
        if step.is_dynamic {
            check_actual_shapes(site, operands)?;
        }
        Ok(match site.def.kernel {
            Kernel::Tensor(_) if step.takes_foreign => {
                return Err(EvalError::Unsupported("computes on a type of another dialect's own".into()));
            }
            Kernel::Tensor(eval) => Results::One(eval(&call)?.into()),
            Kernel::General(eval) => {
                let mut running = Running { interpreter: self, step, frame };
                Results::Many(stacker::maybe_grow(256 << 10, 4 << 20, || eval(&call, &mut running))?)
            }
            Kernel::None => return Err(no_evaluation()),
        })
    }

    fn constant(&self, step: &Step<'m>, call: &Call<'_>) -> Result<Datum, EvalError> {
        let Kernel::Tensor(eval) = call.def.kernel else { return Err(no_evaluation()) };
        let tensor = eval(call)?;
        if tensor.len() <= MOST_KEPT_ELEMENTS {
            step.constant.get_or_init(|| tensor.clone().into());
        }
        Ok(tensor.into())
    }
}

/// Runs one of `functions` in each process of a grid. They share out the limit on memory.
pub fn run_processes(
    module: &Module,
    functions: &[Op],
    mut arguments: &[Datum],
    first: Process,
    mut options: Options,
    tap: Option<Tap<'_>>,
) -> Result<Outcome, Failure> {
    let shares: Option<Vec<&[Datum]>> =
        functions.iter().map(|&function| arguments.split_off(..parameters(module, function).len())).collect();
    let Some(shares) = shares.filter(|_| arguments.is_empty()) else {
        return Err(Failure {
            op: functions[0],
            error: Invalid("needs its arguments once for each process".into()).into(),
        });
    };
    options.limits.memory /= functions.len() as u64;
    run_all(functions.len(), functions[0], |hub, index| {
        let (runner, meters, function) = (Runner::new(module), Meters::new(options.limits.steps), functions[index]);
        let alone = Interpreter::new(&runner, &meters, options, i64::MAX);
        let interpreter = Interpreter { tap, hub: Some(hub), process: Process { index, ..first }, ..alone };
        interpreter.finish(function, |run| run.call(function, shares[index].to_vec()))
    })
}

fn no_evaluation() -> EvalError {
    EvalError::Unsupported("has no evaluation in the interpreter".into())
}

#[inline]
fn load(frame: &Frame, slots: &[Slot], lanes: Option<i64>, mut push: impl FnMut(Datum)) -> Result<(), EvalError> {
    for &slot in slots {
        push(match (&frame[slot], lanes) {
            (Some(Datum::Tensor(scalar)), Some(lanes)) if scalar.rank() == 0 => scalar.splat(&[lanes]).into(),
            (Some(datum), _) => datum.clone(),
            (None, _) => return Err(EvalError::Unsupported("uses a value from outside what is being run".into())),
        });
    }
    Ok(())
}
