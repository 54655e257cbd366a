//! Follows schedules: binds values, evaluates ops by their kernels, and keeps within the limits.

use std::cell::Cell;

use ir::ops::constraints::{bound, compatible_sizes};
use ir::ops::{Call, Datum, EvalError, Invalid, Jump, Kernel, Machine, OpDef, Purpose, Site, Traits, ensure, spend};
use ir::tensor::{Scalar, Tensor};
use ir::{Dict, Module, Name, Op, Type, TypeKind};
use smallvec::SmallVec;

use crate::memory::{Memory, element_bytes};
use crate::schedule::{BlockSchedule, RegionSchedule, Schedule, Slot, Step, is_dynamic};
use crate::variables::{READ_VARIABLE, Reading, Variables};
use crate::{Effect, Failure, Options, Outcome, Runner, Tap, opaque};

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
    unspecified: Cell<bool>,
}

impl Meters {
    pub fn new(steps: u64) -> Meters {
        Meters { steps_left: Cell::new(steps), unspecified: Cell::new(false) }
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
    most_elements: i64,
    turns: u64,
    memory: Memory,
    depth: usize,
    outcome: Outcome,
    variables: Variables,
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
            most_elements,
            turns,
            memory,
            depth,
            outcome,
            variables,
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
            let (target, passed) = &block.exit.targets[taken(self.module, jump, &yielded)?];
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
        check_types(results.as_mut_slice(), &step.result_types, lanes, "result")?;
        let new_elements = match results {
            Results::One(result) => self.store(frame, step.results[0], result),
            Results::Many(all) => step.results.iter().zip(all).map(|(&slot, one)| self.store(frame, slot, one)).sum(),
        };
        if self.meters.unspecified.take() {
            self.outcome.unspecified.get_or_insert(step.op);
        }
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
        if step.is_quantized {
            return Err(EvalError::Unsupported(
                "has a quantized type, which the interpreter does not compute in".into(),
            ));
        }
        let widest = step.result_types.iter().filter_map(|ty| ty.elem()).map(element_bytes).max().unwrap_or(8);
        let most_elements = self.room(widest);
        if step.has_effect {
            self.record(step, operands)?;
        }
        let Some(site) = &step.site else { return self.opaque(step, operands).map(Results::Many) };
        let Meters { steps_left, unspecified } = self.meters;
        let call = Call { site, operands, most_elements, unspecified, steps_left, is_folding: self.options.is_folding };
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

    fn attributes<'s>(&self, step: &'s Step<'m>) -> &'s Dict {
        step.attributes.get_or_init(|| {
            let is_default = |name: Name| {
                step.site.as_ref().is_some_and(|site| site.def.field(name).is_some_and(|field| field.is_default(site)))
            };
            self.module.fields(step.op).filter(|name, _| !is_default(name)).merged(self.module.attrs(step.op))
        })
    }

    fn record(&mut self, step: &Step<'m>, operands: &[Datum]) -> Result<(), EvalError> {
        let (name, attributes) = (self.module.name(step.op), self.attributes(step).clone());
        let mut seen = operands.to_vec();
        if step.takes_foreign {
            let handles = operands.iter().zip(self.module.operand_types(step.op)).filter(|(_, ty)| ty.is_foreign());
            seen.extend(handles.filter_map(|(handle, _)| self.variables.lend(handle)));
        }
        self.outcome.effects.push(Effect { op: step.op, name, attributes, operands: seen });
        // The list doubles as it grows, and each operand has a header besides its elements.
        self.memory.used += (2 * size_of::<Effect>() + 2 * size_of_val(operands)) as u64;
        operands.iter().for_each(|operand| _ = self.memory.hold(operand));
        self.spend(4 * STEPS_PER_OP + 4 * count_elements(operands))
    }

    fn opaque(&mut self, step: &Step<'m>, operands: &[Datum]) -> Result<Vec<Datum>, EvalError> {
        self.spend(4 * STEPS_PER_OP + 4 * count_elements(operands))?;
        let (name, attributes) = (self.module.name(step.op), self.attributes(step));
        let function = opaque::Function::of(name, attributes, operands, self.options.smooth_opaque);
        let results = function.results(&step.result_types, self.room(16))?;
        self.spend(20 * count_elements(&results))?;
        self.outcome.opaque.insert(opaque::label(name, attributes));
        Ok(results)
    }
}

fn no_evaluation() -> EvalError {
    EvalError::Unsupported("has no evaluation in the interpreter".into())
}

fn count_elements(data: &[Datum]) -> u64 {
    let mut count = 0;
    data.iter().for_each(|datum| datum.for_each_tensor(&mut |tensor| count += tensor.len() as u64));
    count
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

/// Whether a value is of a type. In lanes, shapes are not the declared ones.
fn conforms(datum: &Datum, ty: Type, in_lanes: bool) -> bool {
    match (datum, ty.kind()) {
        (Datum::Tensor(tensor), TypeKind::Scalar(elem)) => tensor.elem() == *elem && tensor.rank() == 0,
        (Datum::Tensor(tensor), TypeKind::Tensor { shape, .. }) if ty.elem().is_some() => {
            let actual = tensor.shape();
            let within_bounds = || (0..actual.len()).all(|axis| actual[axis] as u64 <= bound(ty, axis) as u64);
            let fits = |shape: &[i64]| shape == actual || compatible_sizes(shape, actual) && within_bounds();
            ty.elem() == Some(tensor.elem()) && (in_lanes || shape.as_deref().is_none_or(fits))
        }
        (Datum::Tuple(members), TypeKind::Tuple(types)) => {
            members.len() == types.len() && members.iter().zip(types).all(|(member, &ty)| conforms(member, ty, false))
        }
        (Datum::Token, TypeKind::Token) => true,
        // It holds whatever its dialect's meanings cast to it.
        _ => ty.is_foreign(),
    }
}

/// Every value is checked as it is bound, so evaluation may rely on all that a type says.
fn check_types(data: &[Datum], types: &[Type], lanes: Option<i64>, what: &str) -> Result<(), Invalid> {
    ensure!(data.len() == types.len(), "needs {} {what}s, but has {} at run time", types.len(), data.len());
    for (index, (datum, &ty)) in data.iter().zip(types).enumerate() {
        ensure!(
            conforms(datum, ty, lanes.is_some()),
            "needs {ty} as {what} {index}, but has {} at run time",
            datum.ty()
        );
    }
    Ok(())
}

/// Checks the op's constraints again, now that the sizes of its operands are known.
fn check_actual_shapes(site: &Site<'_>, operands: &[Datum]) -> Result<(), Invalid> {
    let actual = |(&ty, operand): (&Type, &Datum)| if is_dynamic(ty) && !ty.is_foreign() { operand.ty() } else { ty };
    let operands = site.operands.iter().zip(operands).map(actual).collect();
    let site = Site { operands, regions: site.regions.clone(), declared: site.declared.clone(), ..*site };
    site.infer().map(drop).map_err(|reason| Invalid(format!("{reason}, with the sizes that it has at run time")))
}

/// The interpreter in the middle of an op.
struct Running<'a, 'r, 'm> {
    interpreter: &'a mut Interpreter<'r, 'm>,
    step: &'a Step<'m>,
    frame: &'a mut Frame,
}

impl Running<'_, '_, '_> {
    fn run_tensors(
        &mut self,
        region: usize,
        arguments: Vec<Datum>,
        lanes: Option<i64>,
    ) -> Result<Vec<Tensor>, EvalError> {
        let results = self.interpreter.run_region(&self.step.regions[region], self.frame, arguments, lanes)?;
        let tensor = |result| match result {
            Datum::Tensor(tensor) => Ok(tensor),
            _ => Err(EvalError::Unsupported("needs its region to yield tensors".into())),
        };
        results.into_iter().map(tensor).collect()
    }
}

impl Machine for Running<'_, '_, '_> {
    fn run_region(&mut self, region: usize, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError> {
        self.interpreter.take_turn()?;
        self.interpreter.run_region(&self.step.regions[region], self.frame, arguments, None)
    }

    fn run_lanes(&mut self, region: usize, arguments: Vec<Tensor>) -> Result<Vec<Tensor>, EvalError> {
        let lanes = arguments.first().map_or(0, Tensor::len);
        let shape = [lanes as i64];
        if self.step.regions[region].is_lanewise {
            return self.run_tensors(region, arguments.into_iter().map(Datum::Tensor).collect(), Some(shape[0]));
        }
        let yields = self.step.site.iter().flat_map(|site| &site.regions[region].yields);
        let zeros =
            |ty: &Type| Some(Tensor::scalar(ty.elem().filter(|_| ty.rank() == Some(0))?, Scalar::Int(0)).splat(&shape));
        let results: Option<Vec<Tensor>> = yields.map(zeros).collect();
        let mut results = results.ok_or_else(|| EvalError::Unsupported("needs its region to yield scalars".into()))?;
        for lane in 0..lanes {
            let scalars = arguments.iter().map(|argument| argument.take(&[], [lane]).into()).collect();
            let yielded = self.run_tensors(region, scalars, None)?;
            results.iter_mut().zip(&yielded).for_each(|(result, scalar)| result.put([lane], scalar));
        }
        Ok(results)
    }

    fn sole_op(&self, region: usize) -> Option<&OpDef> {
        self.step.regions[region].sole_op().filter(|_| self.interpreter.tap.is_none())
    }

    fn rounds(&self, region: usize) -> bool {
        let module = self.interpreter.module;
        let rounds = |def: &OpDef| def.rounds() || !def.callees.is_empty();
        let is_float = |result| module.ty(result).elem().is_some_and(|elem| elem.float_kind().is_some());
        let mut ops = module.walk_region(module.region(self.step.op, region));
        ops.any(|op| module.results(op).any(is_float) && rounds(module.def(op)))
    }

    fn call(&mut self, function: Name, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError> {
        let module = self.interpreter.module;
        let has_body = |&op: &Op| module.serves(op, Purpose::Function) && module.entry(module.region(op, 0)).is_some();
        match module.lookup(self.step.op, function).filter(has_body) {
            Some(function) => self.interpreter.call(function, arguments),
            None => {
                self.interpreter.record(self.step, &arguments)?;
                self.opaque(&arguments)
            }
        }
    }

    fn create_variable(&mut self) -> Datum {
        self.interpreter.variables.create(self.step.op)
    }

    fn read_variable(&mut self, handle: &Datum) -> Result<Vec<Datum>, EvalError> {
        match self.interpreter.variables.read(handle)? {
            Reading::Known(value) => Ok(vec![value]),
            Reading::Unknown(sources) => opaque::Function::of(READ_VARIABLE.into(), &Dict::EMPTY, &sources, false)
                .results(&self.step.result_types, self.interpreter.room(16)),
        }
    }

    fn write_variable(&mut self, handle: &Datum, value: Datum) -> Result<(), EvalError> {
        let Interpreter { variables, memory, .. } = &mut *self.interpreter;
        memory.hold(&value);
        variables.write(self.step.op, handle, value)?.inspect(|old| memory.release(old));
        Ok(())
    }

    fn effects_so_far(&self) -> u64 {
        self.interpreter.outcome.effects.len() as u64
    }

    fn opaque(&mut self, operands: &[Datum]) -> Result<Vec<Datum>, EvalError> {
        self.interpreter.opaque(self.step, operands)
    }
}
