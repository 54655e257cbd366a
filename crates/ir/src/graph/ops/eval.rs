//! What an op's evaluation is given, and what it may ask of the interpreter.

use std::cell::Cell;
use std::ops::Deref;

use super::{Grid, Invalid, OpDef, Process, Route, Site};
use crate::data::{Elem, Name, Shape, Type, TypeKind, element_count};
use crate::tensor::Tensor;

/// A value at run time. The scalars of `arith` are tensors of rank 0.
#[derive(Clone, Debug)]
pub enum Datum {
    Tensor(Tensor),
    Token,
    Tuple(Vec<Datum>),
}

impl Datum {
    pub fn as_tensor(&self) -> Option<&Tensor> {
        if let Datum::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    pub fn ty(&self) -> Type {
        match self {
            Datum::Tensor(tensor) => tensor.ty(),
            Datum::Token => Type::token(),
            Datum::Tuple(members) => Type::new(&TypeKind::Tuple(members.iter().map(Datum::ty).collect())),
        }
    }

    /// Visits the datum's tensors, looking inside tuples.
    pub fn for_each_tensor<'a>(&'a self, visit: &mut impl FnMut(&'a Tensor)) {
        match self {
            Datum::Tensor(tensor) => visit(tensor),
            Datum::Token => {}
            Datum::Tuple(members) => members.iter().for_each(|member| member.for_each_tensor(visit)),
        }
    }
}

impl From<Tensor> for Datum {
    fn from(tensor: Tensor) -> Datum {
        Datum::Tensor(tensor)
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvalError {
    /// The op, or this use of it, has no evaluation.
    #[error("{0}")]
    Unsupported(String),
    /// Sizes that are known only at run time break the op's constraints.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{0}")]
    Limit(String),
    #[error("goes past the limit on steps")]
    OutOfSteps,
    #[error("goes past the limit on memory")]
    OutOfMemory,
    #[error("goes past the limit on nested calls")]
    TooDeep,
    #[error("waits for a process that never sends")]
    Deadlock,
    /// Only folding fails so. A run has an answer of its own.
    #[error("has a result that depends on the backend")]
    BackendDefined,
    /// A `check.*` op or an assertion did not hold.
    #[error("{0}")]
    CheckFailed(String),
}

/// Where a kernel says that another implementation may give another result.
#[derive(Default)]
pub struct Caveats {
    /// The specification leaves it open, as it does for integer division by zero.
    pub unspecified: Cell<bool>,
    /// That is because of a field, which should or should not be set: what is wrong, as "promises …".
    pub broken_promise: Cell<Option<&'static str>>,
    /// It rounds in an order that the specification leaves open.
    pub unordered: Cell<bool>,
}

/// One execution of an op. It derefs to the op's [`Site`], for its fields and declared types.
pub struct Call<'a> {
    pub site: &'a Site<'a>,
    pub operands: &'a [Datum],
    /// The most elements that one tensor may have.
    pub most_elements: i64,
    pub caveats: &'a Caveats,
    pub steps_left: &'a Cell<u64>,
    /// Whether the result is to become a constant. See [`Call::no_fold_if`].
    pub is_folding: bool,
}

impl<'a> Deref for Call<'a> {
    type Target = Site<'a>;

    fn deref(&self) -> &Site<'a> {
        self.site
    }
}

impl Call<'_> {
    pub fn tensor(&self, index: usize) -> Result<&Tensor, EvalError> {
        match self.operands.get(index) {
            Some(Datum::Tensor(tensor)) => Ok(tensor),
            _ => Err(EvalError::Unsupported(format!("operand {index} is not a tensor"))),
        }
    }

    /// Every operand, each of which must be a tensor.
    pub fn tensors(&self) -> Result<Vec<Tensor>, EvalError> {
        (0..self.operands.len()).map(|index| self.tensor(index).cloned()).collect()
    }

    /// The element type of a declared result.
    pub fn elem(&self, result: usize) -> Result<Elem, EvalError> {
        let elem = self.declared.as_ref().and_then(|types| types.get(result)?.stored_elem());
        elem.ok_or_else(|| EvalError::Unsupported(format!("result {result} has no numeric element type")))
    }

    /// The number of elements in `shape`. Ask before making a tensor that may outgrow the operands.
    pub fn reserve(&self, shape: &[i64]) -> Result<usize, EvalError> {
        match element_count(shape) {
            Some(count) if count <= self.most_elements => Ok(count as usize),
            _ => Err(EvalError::Limit(format!(
                "needs a tensor of shape {shape:?}, with room for only {} elements",
                self.most_elements
            ))),
        }
    }

    /// Notes that a field promises something of the operands that does not hold.
    pub fn break_promise(&self, how: &'static str) {
        self.caveats.unspecified.set(true);
        self.caveats.broken_promise.set(Some(how));
    }

    /// Stops a fold if backends may differ on this result by more than its last rounding.
    pub fn no_fold_if(&self, backends_differ: impl FnOnce() -> bool) -> Result<(), EvalError> {
        if self.is_folding && backends_differ() { Err(EvalError::BackendDefined) } else { Ok(()) }
    }

    /// Pays, in advance, for work that outgrows the operands and results, whose elements the
    /// interpreter counts by itself. A step is about a nanosecond.
    pub fn spend(&self, steps: u64) -> Result<(), EvalError> {
        spend(self.steps_left, steps)
    }
}

pub fn spend(steps_left: &Cell<u64>, steps: u64) -> Result<(), EvalError> {
    steps_left.set(steps_left.get().checked_sub(steps).ok_or(EvalError::OutOfSteps)?);
    Ok(())
}

/// The interpreter, as seen from the op that it is running.
pub trait Machine {
    /// Runs one of the op's regions and gives what it yields.
    fn run_region(&mut self, region: usize, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError>;

    /// Runs a region of scalars once for each lane. Arguments and results are vectors of one length.
    fn run_lanes(&mut self, region: usize, arguments: Vec<Tensor>) -> Result<Vec<Tensor>, EvalError>;

    /// As [`Machine::run_lanes`], for points of a loop nest: how many, and the indices of each.
    fn run_points(
        &mut self,
        region: usize,
        points: (usize, &dyn Fn(usize) -> Shape),
        arguments: Vec<Tensor>,
    ) -> Result<Vec<Tensor>, EvalError>;

    /// The indices of the innermost point that is being run.
    fn point(&self) -> &[i64];

    /// The op that a region consists of, if it only applies that op to its two arguments, in order.
    fn sole_op(&self, region: usize) -> Option<&OpDef>;

    /// Whether someone looks at the result of each op, so that a kernel must run its regions and take no short cut.
    fn is_tapped(&self) -> bool;

    /// Whether a region computes floats, as opposed to choosing among those that it is given.
    fn rounds(&self, region: usize) -> bool;

    fn call(&mut self, function: Name, arguments: Vec<Datum>) -> Result<Vec<Datum>, EvalError>;

    /// The handle of a new variable, which ends with the run.
    fn create_variable(&mut self) -> Datum;

    /// The last value written, or else one that is made up from the handle.
    fn read_variable(&mut self, handle: &Datum) -> Result<Vec<Datum>, EvalError>;

    fn write_variable(&mut self, handle: &Datum, value: Datum) -> Result<(), EvalError>;

    fn process(&self) -> Process;

    fn send(&mut self, route: Route, data: Vec<Datum>);

    /// Waits for another process. Fails if none will ever send.
    fn receive(&mut self, route: Route) -> Result<Vec<Datum>, EvalError>;

    /// Runs a function in each process of a grid. Arguments and results are those of one process after another.
    fn run_parallel(&mut self, grid: Grid, functions: &[Name], arguments: &[Datum]) -> Result<Vec<Datum>, EvalError>;

    /// How many effects the run has had, this op's included.
    fn effects_so_far(&self) -> u64;

    /// Makes up results that depend only on the op's name and attributes and on `operands`.
    fn opaque(&mut self, operands: &[Datum]) -> Result<Vec<Datum>, EvalError>;
}
