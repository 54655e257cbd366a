//! The reference interpreter.
//!
//! It runs verified modules. A function is first laid out as a [`schedule`], which the [`machine`] then
//! follows, asking the registry for the meaning of each op.

mod compare;
mod difference;
mod inputs;
mod machine;
mod memory;
mod numerics;
mod opaque;
mod outcome;
mod processes;
mod quantized;
mod schedule;
mod variables;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ir::ops::{Datum, EvalError, Grid, Process, Purpose, Registry};
use ir::tensor::Tensor;
use ir::verify::verify_op;
use ir::{Attr, Dict, Module, Name, NewOp, Op, Type};
use rustc_hash::FxHashMap;

use crate::machine::{Interpreter, Meters};
use crate::schedule::Schedule;

pub use compare::{Agreement, Comparer, Comparison};
pub use difference::{Difference, Tolerance};
pub use inputs::{Distribution, Rng, draw, stand_in, with_sizes};
pub use machine::Symbolic;
pub use numerics::Numerics;
pub use outcome::{Effect, Failure, MadeUp, Outcome};
pub use processes::{Topology, grid_of};
pub use quantized::{dequantized, quantized};
pub use variables::{AccessesVariable, READ_VARIABLE, WRITE_VARIABLE};

/// What one run may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A step is about a nanosecond of work.
    pub steps: u64,
    /// Bytes in tensors and in the record of effects.
    pub memory: u64,
    pub call_depth: usize,
    /// How often loops and branches may enter a region or jump. It stops an endless loop sooner than steps do.
    pub turns: u64,
}

impl Limits {
    pub const DEFAULT: Limits = Limits { steps: 5_000_000_000, memory: 4 << 30, call_depth: 1000, turns: u64::MAX };
}

impl Default for Limits {
    fn default() -> Limits {
        Limits::DEFAULT
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub limits: Limits,
    /// Makes the results of opaque ops change only slightly when float operands do, for comparing at a tolerance.
    pub smooth_opaque: bool,
    /// Stops the run at a result that depends on the backend.
    pub is_folding: bool,
    /// The processes that each run the function. The arguments are those of one after another.
    pub grid: Grid,
}

/// Runs a function of a verified module.
pub fn run(module: &Module, function: Op, arguments: Vec<Datum>, options: Options) -> Result<Outcome, Failure> {
    Runner::new(module).run(function, arguments, options)
}

/// Runs a function in one process, on arguments that may hold terms.
pub fn run_on_terms(
    module: &Module,
    function: Op,
    arguments: Vec<Datum>,
    limits: Limits,
    symbolic: &dyn Symbolic,
) -> Result<Outcome, Failure> {
    let (runner, meters) = (Runner::new(module), Meters::new(limits.steps));
    let mut interpreter = Interpreter::new(&runner, &meters, Options { limits, ..Options::default() }, i64::MAX);
    interpreter.symbolic = Some(symbolic);
    interpreter.finish(function, |run| run.call(function, arguments))
}

/// Runs the functions of a verified module, and lays out each only once.
pub struct Runner<'m> {
    pub module: &'m Module,
    schedules: RefCell<FxHashMap<Op, Rc<Schedule<'m>>>>,
}

/// Sees the results of each op as they are computed, and may change their elements.
pub type Tap<'o> = &'o (dyn Fn(Op, &mut [Datum]) + Sync);

impl<'m> Runner<'m> {
    pub fn new(module: &'m Module) -> Runner<'m> {
        Runner { module, schedules: RefCell::default() }
    }

    pub fn run(&self, function: Op, arguments: Vec<Datum>, options: Options) -> Result<Outcome, Failure> {
        self.run_tapped(function, arguments, options, None)
    }

    pub fn run_tapped(
        &self,
        function: Op,
        arguments: Vec<Datum>,
        options: Options,
        tap: Option<Tap<'_>>,
    ) -> Result<Outcome, Failure> {
        if options.grid != Grid::SINGLE {
            let (functions, process) =
                (vec![function; options.grid.count()], Process { grid: options.grid, ..Process::default() });
            return machine::run_processes(self.module, &functions, &arguments, process, options, tap);
        }
        let meters = Meters::new(options.limits.steps);
        let mut interpreter = Interpreter::new(self, &meters, options, i64::MAX);
        interpreter.tap = tap;
        interpreter.finish(function, |run| run.call(function, arguments))
    }

    fn schedule(&self, function: Op) -> Rc<Schedule<'m>> {
        let mut schedules = self.schedules.borrow_mut();
        Rc::clone(schedules.entry(function).or_insert_with(|| Rc::new(Schedule::of_function(self.module, function))))
    }
}

/// The types that a function takes.
pub fn parameters(module: &Module, function: Op) -> &'static [Type] {
    let signature = module.attr(function, "function_type").and_then(Attr::as_type).and_then(Type::signature);
    signature.unwrap_or_default().0
}

/// The top-level functions that have a body.
pub fn functions(module: &Module) -> impl Iterator<Item = Op> + '_ {
    module.ops(module.body()).filter(|&op| is_defined(module, op))
}

/// Whether `op` is a function with a body.
pub fn is_defined(module: &Module, op: Op) -> bool {
    module.serves(op, Purpose::Function) && module.entry(module.region(op, 0)).is_some()
}

/// The results of a pure op on constant operands, for folding. Gives nothing if the op cannot be
/// evaluated, takes too long, needs a tensor of over `most_elements`, or has a result that the
/// specification leaves open or to the backend. Its regions must use no value from outside.
pub fn fold(module: &Module, op: Op, operands: &[Tensor], most_elements: i64) -> Option<Vec<Tensor>> {
    let def = Some(module.def(op)).filter(|def| def.is_native())?;
    // Regions and callees may never end, so they get less time.
    let allowance = if def.regions.is_empty() && def.callees.is_empty() { 1_000_000_000 } else { 20_000_000 };
    let arguments = operands.iter().cloned().map(Datum::Tensor).collect();
    settle(module, op, allowance + steps_for(operands), most_elements, |run| {
        run.run_schedule(&Schedule::of_op(module, op), arguments)
    })
}

/// As [`fold`], for a function without arguments that holds `operands` as constants.
pub fn fold_function(module: &Module, function: Op, operands: &[Tensor], most_elements: i64) -> Option<Vec<Tensor>> {
    settle(module, function, 100_000_000 + steps_for(operands), most_elements, |run| run.call(function, Vec::new()))
}

fn steps_for(operands: &[Tensor]) -> u64 {
    64 * operands.iter().map(|operand| operand.len() as u64).sum::<u64>()
}

/// What `work` gives, if every backend would give the same.
fn settle<'m>(
    module: &'m Module,
    op: Op,
    steps: u64,
    most_elements: i64,
    work: impl FnOnce(&mut Interpreter<'_, 'm>) -> Result<Vec<Datum>, EvalError>,
) -> Option<Vec<Tensor>> {
    let meters = Meters::new(steps);
    let options = Options { limits: Limits { steps, ..Limits::DEFAULT }, is_folding: true, ..Options::default() };
    let runner = Runner::new(module);
    let interpreter = Interpreter::new(&runner, &meters, options, most_elements);
    let outcome = interpreter.finish(op, work).ok()?;
    let is_settled = outcome.effects.is_empty() && outcome.made_up.is_empty() && outcome.unspecified.is_none();
    is_settled.then(|| outcome.results.iter().map(|result| result.as_tensor().cloned()).collect())?
}

/// As [`fold`], for an op with one result and no regions that exists in no module.
pub fn apply(registry: &Arc<Registry>, op: Name, fields: &Dict, operands: &[Tensor], result: Type) -> Option<Tensor> {
    let mut module = Module::new(registry);
    let block = module.create_block(&operands.iter().map(Tensor::ty).collect::<Vec<_>>());
    let values = module.arguments(block).to_vec();
    let op = module.create_op(NewOp { fields: fields.clone(), ..NewOp::new(op, &values, &[result]) });
    verify_op(&module, op).ok()?;
    fold(&module, op, operands, i64::MAX)?.pop()
}
