//! The interpreter, as the kernel of an op sees it.

use ir::ops::{Datum, EvalError, Grid, Invalid, Machine, OpDef, Process, Purpose, Route, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Dict, Name, Op, Shape, Type};

use super::{Frame, Interpreter, run_processes};
use crate::opaque;
use crate::schedule::{Step, is_scalar};
use crate::variables::{READ_VARIABLE, Reading};

/// The interpreter in the middle of an op.
pub(super) struct Running<'a, 'r, 'm> {
    pub interpreter: &'a mut Interpreter<'r, 'm>,
    pub step: &'a Step<'m>,
    pub frame: &'a mut Frame,
}

impl Running<'_, '_, '_> {
    fn defined(&self, function: Name) -> Option<Op> {
        let module = self.interpreter.module;
        let has_body = |&op: &Op| module.serves(op, Purpose::Function) && module.entry(module.region(op, 0)).is_some();
        module.lookup(self.step.op, function).filter(has_body)
    }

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
        self.interpreter.outcome.entered.insert((self.step.op, region));
        self.interpreter.run_region(&self.step.regions[region], self.frame, arguments, None)
    }

    fn run_lanes(&mut self, region: usize, arguments: Vec<Tensor>) -> Result<Vec<Tensor>, EvalError> {
        let (lanes, point) = (arguments.first().map_or(0, Tensor::len), self.interpreter.point.clone());
        self.run_points(region, (lanes, &|_| point.clone()), arguments)
    }

    fn run_points(
        &mut self,
        region: usize,
        (lanes, point): (usize, &dyn Fn(usize) -> Shape),
        arguments: Vec<Tensor>,
    ) -> Result<Vec<Tensor>, EvalError> {
        let shape = [lanes as i64];
        if self.step.regions[region].is_lanewise {
            return self.run_tensors(region, arguments.into_iter().map(Datum::Tensor).collect(), Some(shape[0]));
        }
        let yields = self.step.site.iter().flat_map(|site| &site.regions[region].yields);
        let zeros = |&ty: &Type| {
            Some(Tensor::scalar(ty.stored_elem().filter(|_| is_scalar(ty))?, Scalar::Int(0)).splat(&shape))
        };
        let results: Option<Vec<Tensor>> = yields.map(zeros).collect();
        let mut results = results.ok_or_else(|| EvalError::Unsupported("needs its region to yield scalars".into()))?;
        for lane in 0..lanes {
            let scalars = arguments.iter().map(|argument| argument.take(&[], [lane]).into()).collect();
            let outer = std::mem::replace(&mut self.interpreter.point, point(lane));
            let yielded = self.run_tensors(region, scalars, None);
            self.interpreter.point = outer;
            results.iter_mut().zip(&yielded?).for_each(|(result, scalar)| result.put([lane], scalar));
        }
        Ok(results)
    }

    fn point(&self) -> &[i64] {
        &self.interpreter.point
    }

    fn sole_op(&self, region: usize) -> Option<&OpDef> {
        self.step.regions[region].sole_op()
    }

    fn is_tapped(&self) -> bool {
        self.interpreter.tap.is_some()
    }

    fn rounds(&self, region: usize) -> bool {
        let module = self.interpreter.module;
        let rounds = |def: &OpDef| def.rounds() || !def.callees.is_empty();
        let is_float = |result| module.ty(result).elem().is_some_and(|elem| elem.float_kind().is_some());
        let mut ops = module.walk_region(module.region(self.step.op, region));
        ops.any(|op| module.results(op).any(is_float) && rounds(module.def(op)))
    }

    fn call(&mut self, function: Name, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError> {
        match self.defined(function) {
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
            Reading::Unknown(sources) => {
                opaque::Function::of(opaque::identity(READ_VARIABLE.into(), &Dict::EMPTY, &[]), &sources, false)
                    .results(&self.step.result_types, self.interpreter.room(16))
            }
        }
    }

    fn write_variable(&mut self, handle: &Datum, value: Datum) -> Result<(), EvalError> {
        let Interpreter { variables, memory, .. } = &mut *self.interpreter;
        memory.hold(&value);
        variables.write(self.step.op, handle, value)?.inspect(|old| memory.release(old));
        Ok(())
    }

    fn process(&self) -> Process {
        self.interpreter.process
    }

    fn send(&mut self, route: Route, data: Vec<Datum>) {
        self.interpreter.hub.into_iter().for_each(|hub| hub.send(route, (self.step.op, data.clone())));
    }

    fn receive(&mut self, route: Route) -> Result<Vec<Datum>, EvalError> {
        let Interpreter { module, hub, process, .. } = *self.interpreter;
        let op = self.step.op;
        let (sender, data) = hub.ok_or(EvalError::Deadlock)?.receive(process.index, route)?;
        // Processes of one program have taken different branches, and which collectives then meet is an accident.
        if sender != op && !process.is_started && module.def(op).has(Traits::COLLECTIVE) {
            self.interpreter.outcome.unspecified.get_or_insert(op);
        }
        Ok(data)
    }

    fn run_parallel(&mut self, grid: Grid, functions: &[Name], arguments: &[Datum]) -> Result<Vec<Datum>, EvalError> {
        let Interpreter { module, mut options, tap, hub, meters, .. } = *self.interpreter;
        if hub.is_some() || grid.count() > Grid::MOST {
            return Err(EvalError::Unsupported(format!("can start at most {} processes, and only once", Grid::MOST)));
        }
        let functions: Option<Vec<Op>> = functions.iter().map(|&function| self.defined(function)).collect();
        let functions = functions.ok_or_else(|| Invalid("names a function that has no body".into()))?;
        options.limits.steps = meters.steps_left.get();
        let process = Process { grid, index: 0, is_started: true };
        let outcome = run_processes(module, &functions, arguments, process, options, tap).map_err(|failure| {
            self.interpreter.failed_at = Some(failure.op);
            failure.error
        })?;
        self.interpreter.spend(outcome.steps)?;
        Ok(self.interpreter.outcome.absorb(outcome))
    }

    fn effects_so_far(&self) -> u64 {
        self.interpreter.outcome.effects.len() as u64
    }

    fn opaque(&mut self, operands: &[Datum]) -> Result<Vec<Datum>, EvalError> {
        // Without the other processes, what it would send them is all that shows of a collective.
        if self.interpreter.module.def(self.step.op).has(Traits::COLLECTIVE) {
            self.interpreter.record(self.step, operands)?;
        }
        self.interpreter.opaque(self.step, operands, self.frame)
    }
}
