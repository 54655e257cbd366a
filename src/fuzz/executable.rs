//! Runs generated programs, within limits that suit their size.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use interp::{Failure, Limits, Numerics, Options, Outcome, Runner, Tap, with_sizes};
use ir::ops::{Datum, EvalError, Grid};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Module, Name, Op, Type, edit};

use super::data::{Numbers, splats_of};
use super::entry;
use super::generate::main_of;
use super::subject::types_in;
use crate::lang::Library;
use crate::rewrite::{Fault, expand_meanings};

/// What an original may take, beyond a few steps for each element of its inputs. Most that reach it never end.
const MOST_STEPS: u64 = 1_500_000;

/// For each loop, which takes two turns a trip. Tame inputs give a few dozen trips at most, and wild ones most often billions.
const MOST_TURNS: u64 = 128;

/// Enough for a counter of 8 bits to go all the way round, or to reach a bound of a few hundred.
const TURNS_TO_WRAP: u64 = 640;

/// No dialect has this op, so it has an effect, and a run records its operands.
pub const PROBE: &str = "rewright.probe";

const ANY: Numbers<'_> = Numbers { numerics: Numerics::Exact, notable: &[] };

/// A program that is to run on several sets of inputs.
pub struct Executable<'m> {
    runner: Runner<'m>,
    numerics: Numerics,
    grid: Grid,
    turns: u64,
}

impl<'m> Executable<'m> {
    pub fn new(module: &'m Module, numerics: Numerics, grid: Grid) -> Executable<'m> {
        let is_narrow = |ty: Type| ty.rank() == Some(0) && ty.elem().is_some_and(|it| it.is_int() && it.bits() <= 8);
        let is_far = |bound: &f64| (MOST_TURNS..TURNS_TO_WRAP).contains(&(2 * bound.abs().min(1e6) as u64));
        let goes_far = |op| module.operand_types(op).into_iter().any(is_narrow) || splats_of(module).iter().any(is_far);
        let allowance = |op| if goes_far(op) { TURNS_TO_WRAP } else { MOST_TURNS };
        let may_loop =
            |&op: &Op| !module.operands(op).is_empty() && module.regions(op).len() + module.successors(op).len() > 0;
        let turns = module.walk(module.root()).filter(may_loop).map(allowance).sum::<u64>().max(MOST_TURNS);
        Executable { runner: Runner::new(module), numerics, grid, turns }
    }

    /// Runs `@main`, with `factor` times what an original may take.
    pub fn run(&self, inputs: &[Datum], factor: u64) -> Option<Result<Outcome, Failure>> {
        self.run_tapped(inputs, factor, None)
    }

    pub fn run_tapped(&self, inputs: &[Datum], factor: u64, tap: Option<Tap<'_>>) -> Option<Result<Outcome, Failure>> {
        let elements: u64 = inputs.iter().filter_map(Datum::as_tensor).map(|tensor| tensor.len() as u64).sum();
        let (steps, turns) = (factor * (MOST_STEPS + 2000 * elements.min(8192) + 200 * elements), factor * self.turns);
        let limits = Limits { steps, memory: 256 << 20, call_depth: 64, turns };
        let options =
            Options { limits, smooth_opaque: self.numerics != Numerics::Exact, is_folding: false, grid: self.grid };
        Some(self.runner.run_tapped(main_of(self.runner.module)?, inputs.to_vec(), options, tap))
    }
}

/// `module` without declared ops, as far as they have meanings. The others are added to `meaningless`.
pub fn runnable<'m>(
    library: &Library,
    module: &'m Module,
    meaningless: &mut BTreeSet<String>,
) -> Result<Cow<'m, Module>, Box<Fault>> {
    if module.walk(module.root()).all(|op| module.def(op).is_native() && library.called_out(module, op).is_none()) {
        return Ok(Cow::Borrowed(module));
    }
    let mut expanded = module.clone();
    meaningless.extend(expand_meanings(library, &mut expanded, false)?.iter().map(Name::to_string));
    Ok(Cow::Owned(expanded))
}

/// Whether `@main` returns on any of a few sets of inputs, as far as the interpreter can tell.
pub fn is_ever_defined(module: &Module) -> bool {
    let grid = entry::grid(&[module]);
    let (program, parameters) =
        (Executable::new(module, Numerics::Exact, grid), entry::parameters(module).repeat(grid.count()));
    (0..12).any(|seed| {
        let types: Vec<Type> = parameters.iter().map(|&ty| with_sizes(ty, || 1 + seed % 4)).collect();
        match ANY.inputs(&types, 2 * seed as u64).and_then(|inputs| program.run(&inputs, 1)) {
            Some(Ok(outcome)) => outcome.unspecified.is_none(),
            Some(Err(Failure { error: EvalError::Unsupported(_), .. })) | None => !hides_sizes(module),
            Some(Err(_)) => false,
        }
    })
}

/// `module` with ones in the constants whose elements are left out.
fn filled(module: &Module) -> Module {
    let mut filled = module.clone();
    for op in module.walk(module.root()) {
        if let (Some(field), Some(&Attr::Resource(ty, _))) = (module.def(op).constant, module.constant(op))
            && let Some((elem, shape)) = ty.elem().zip(ty.static_shape())
        {
            let ones = Tensor::scalar(elem, Scalar::Int(1)).splat(shape).to_dense();
            edit::set_attr(&mut filled, op, field, Some(Attr::Dense(ones)), true);
        }
    }
    filled
}

/// Whether no run on inputs of these types gets past `root` and to the end, because sizes do not fit where the
/// verifier cannot tell, or because it never comes to that op.
pub fn cannot_run(module: &Module, types: &[Type], root: Option<Op>) -> bool {
    let (module, grid) = (&filled(module), entry::grid(&[module]));
    let (program, types) = (Executable::new(module, Numerics::Exact, grid), types.repeat(grid.count()));
    let root = root.filter(|&root| !module.is_erased(root) && module.results(root).len() > 0);
    (0..6).all(|seed| {
        let has_run = AtomicBool::new(root.is_none());
        let watch = |op, _: &mut [Datum]| _ = has_run.fetch_or(Some(op) == root, Ordering::Relaxed);
        match ANY.inputs(&types, 2 * seed).and_then(|inputs| program.run_tapped(&inputs, 1, Some(&watch))) {
            Some(Ok(_)) => !has_run.into_inner(),
            Some(Err(failure)) => matches!(failure.error, EvalError::Invalid(_) | EvalError::Deadlock),
            None => false,
        }
    })
}

pub fn hides_sizes(module: &Module) -> bool {
    types_in(module).any(|ty| ty.is_tensor() && ty.static_shape().is_none())
}
