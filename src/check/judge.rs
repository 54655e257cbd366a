//! Holds a rewritten program to its original.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::data::{Numbers, splats_of};
use super::generate::{STAND_IN, main_of};
use super::loose;
use super::subject::{Case, types_in};
use crate::interp::{self, Difference, Limits, Options, Outcome, Runner, Tolerance};
use crate::ir::{Attr, Module, Name, Op, Type, name};
use crate::numerics::Numerics;
use crate::ops::{self, Datum, EvalError, Traits};
use crate::rules::engine::{expand_meanings, verify_declared_ops};
use crate::rules::library::Rule;
use crate::rules::{Fault, Library};
use crate::verify;

/// What an original may take, beyond a few steps for each element of its inputs. Most that reach it never end.
const MOST_STEPS: u64 = 1_500_000;

/// For each loop, which takes two turns a trip. Tame inputs give a few dozen trips at most, and wild ones most often billions.
const MOST_TURNS: u64 = 128;

/// Enough for a counter of 8 bits to go all the way round.
const TURNS_TO_WRAP: u64 = 640;

/// How a rule was found wrong.
pub enum Wrong {
    /// It could not build its replacement, or the meaning of an op in that.
    Fault(Box<Fault>),
    /// The rewritten program is not valid, for this reason.
    Invalid(String),
    Differs(Box<Disagreement>),
}

pub struct Disagreement {
    pub inputs: Vec<Datum>,
    pub expected: Outcome,
    /// Nothing if the run failed.
    pub found: Option<Outcome>,
    pub difference: Difference,
    /// Whether `found` is what a composite's declaration says, and `expected` what its decomposition does.
    pub is_of_meaning: bool,
}

/// What one set of inputs showed.
pub enum Evidence {
    Agrees,
    /// The original is not defined on them.
    Nothing,
    /// The programs cannot be compared, because of these ops without a meaning or else for
    /// want of an evaluation at these types.
    Unchecked(BTreeSet<String>),
    Differs(Box<Disagreement>),
}

/// A valid program and its valid rewrite, with declared ops replaced by their meanings.
pub struct Pair<'c> {
    pub before: Cow<'c, Module>,
    pub after: Cow<'c, Module>,
    /// The rewrite with its new composites replaced by their declared meanings too.
    declared: Option<Module>,
    meaningless: BTreeSet<String>,
    broken_export: Option<Name>,
    /// Expanding a meaning drops unused ops. The rewrite may still run those, although they trap or never end.
    lost_dead_ops: bool,
    pub numerics: Numerics,
    notable: Vec<f64>,
}

/// A program that is to run on several sets of inputs.
pub struct Executable<'m> {
    runner: Runner<'m>,
    numerics: Numerics,
    turns: u64,
}

impl<'m> Executable<'m> {
    pub fn new(module: &'m Module, numerics: Numerics) -> Executable<'m> {
        let is_narrow = |ty: Type| ty.rank() == Some(0) && ty.elem().is_some_and(|it| it.is_int() && it.bits() <= 8);
        let allowance =
            |op| if module.operand_types(op).into_iter().any(is_narrow) { TURNS_TO_WRAP } else { MOST_TURNS };
        let may_loop =
            |&op: &Op| !module.operands(op).is_empty() && module.regions(op).len() + module.successors(op).len() > 0;
        let turns = module.walk(module.root()).filter(may_loop).map(allowance).sum::<u64>().max(MOST_TURNS);
        Executable { runner: Runner::new(module), numerics, turns }
    }

    /// Runs `@main`, with `factor` times what an original may take.
    pub fn run(&self, inputs: &[Datum], factor: u64) -> Option<Result<Outcome, interp::Failure>> {
        let elements: u64 = inputs.iter().filter_map(Datum::as_tensor).map(|tensor| tensor.len() as u64).sum();
        let (steps, turns) = (factor * (MOST_STEPS + 2000 * elements), factor * self.turns);
        let limits = Limits { steps, memory: 256 << 20, call_depth: 64, turns };
        let options = Options { limits, smooth_opaque: self.numerics != Numerics::Exact };
        Some(self.runner.run(main_of(self.runner.module)?, inputs.to_vec(), options))
    }
}

/// A public function of `before` that those outside the module could not call in `after` as they did.
fn broken_export(before: &Module, after: &Module) -> Option<Name> {
    let arity = |module: &Module, function| {
        let (takes, gives) = module.attr(function, name!("function_type"))?.as_type()?.signature()?;
        Some((takes.len(), gives.len()))
    };
    let is_kept = |function, name| {
        after.lookup_in(after.body(), name).is_some_and(|new| arity(after, new) == arity(before, function))
    };
    let mut public = interp::functions(before).filter(|&function| !before.is_private(function));
    public.find_map(|function| before.symbol_name(function).filter(|&name| !is_kept(function, name)))
}

pub fn hides_sizes(module: &Module) -> bool {
    types_in(module).any(|ty| ty.is_tensor() && ty.static_shape().is_none())
}

fn has_declared_composite(library: &Library, module: &Module) -> bool {
    let composites = module.walk(module.root()).filter(|&op| module.name(op) == name!("stablehlo.composite"));
    composites
        .filter_map(|op| module.attr(op, "name").and_then(Attr::as_str))
        .any(|name| library.declarations.contains_key(&Name::new(name)))
}

/// `module` without declared ops, as far as they have meanings. The others are added to `meaningless`.
pub fn runnable<'m>(
    library: &Library,
    module: &'m Module,
    meaningless: &mut BTreeSet<String>,
) -> Result<Cow<'m, Module>, Box<Fault>> {
    if module.walk(module.root()).all(|op| ops::lookup(module.name(op)).is_some()) {
        return Ok(Cow::Borrowed(module));
    }
    let mut expanded = module.clone();
    meaningless.extend(expand_meanings(library, &mut expanded, false)?.iter().map(Name::to_string));
    Ok(Cow::Owned(expanded))
}

impl<'c> Pair<'c> {
    /// Verifies the rewrite. Gives nothing if there is no more to check.
    pub fn of(library: &Library, rule: &Rule, case: &'c Case, numerics: Numerics) -> Result<Option<Pair<'c>>, Wrong> {
        match &case.after {
            Err(_) if case.is_refused() => Ok(None),
            Err(fault) => Err(Wrong::Fault(fault.clone())),
            Ok(after) => Pair::new(library, &case.before, after, numerics)
                .map(|pair| pair.filter(|_| rule.changes_results.is_none())),
        }
    }

    /// Verifies `after`. Gives nothing if `before` has an op whose meaning cannot be built.
    pub fn new(
        library: &Library,
        before: &'c Module,
        after: &'c Module,
        numerics: Numerics,
    ) -> Result<Option<Pair<'c>>, Wrong> {
        let invalid = |violation: verify::Violation| {
            Wrong::Invalid(format!("`{}` {}", after.name(violation.op), violation.reason))
        };
        verify::verify(after).map_err(invalid)?;
        if after.walk(after.root()).any(|op| library.declarations.contains_key(&after.name(op))) {
            verify_declared_ops(library, &mut after.clone()).map_err(invalid)?;
        }
        let mut meaningless = BTreeSet::new();
        let Ok(original) = runnable(library, before, &mut meaningless) else { return Ok(None) };
        let mut declared = None;
        if has_declared_composite(library, after) && !has_declared_composite(library, before) {
            expand_meanings(library, declared.insert(after.clone()), true).map_err(Wrong::Fault)?;
        }
        let after = match runnable(library, after, &mut meaningless) {
            // A meaning may tell sizes that a function's signature hides.
            Err(_) if hides_sizes(before) => return Ok(None),
            expanded => expanded.map_err(Wrong::Fault)?,
        };
        let (notable, broken_export) = (splats_of(&original), broken_export(&original, &after));
        let is_dead = |op| before.results(op).any(|result| before.use_count(result) == 0);
        let lost_dead_ops = matches!(original, Cow::Owned(_)) && before.walk(before.root()).any(is_dead);
        Ok(Some(Pair {
            before: original,
            after,
            declared,
            meaningless,
            broken_export,
            lost_dead_ops,
            numerics,
            notable,
        }))
    }

    /// The same pair with other programs, which must have no composites.
    pub fn with(&self, before: Module, after: Module) -> Pair<'static> {
        let (before, after, meaningless) = (Cow::Owned(before), Cow::Owned(after), self.meaningless.clone());
        Pair {
            before,
            after,
            declared: None,
            meaningless,
            broken_export: None,
            lost_dead_ops: false,
            numerics: self.numerics,
            notable: Vec::new(),
        }
    }

    fn programs(&self) -> [Executable<'_>; 2] {
        [&self.before, &self.after].map(|module| Executable::new(module, self.numerics))
    }

    /// Compares the programs on the inputs that each seed gives.
    pub fn try_seeds(&self, types: &[Type], seeds: impl Iterator<Item = u64>) -> impl Iterator<Item = Evidence> {
        let (programs, numbers) = (self.programs(), Numbers { numerics: self.numerics, notable: &self.notable });
        seeds.map(move |seed| match numbers.inputs(types, seed) {
            Some(inputs) => self.compare(&programs, inputs),
            None => Evidence::Unchecked(self.meaningless.clone()),
        })
    }

    pub fn try_inputs(&self, inputs: Vec<Datum>) -> Evidence {
        self.compare(&self.programs(), inputs)
    }

    fn compare(&self, [before, after]: &[Executable<'_>; 2], inputs: Vec<Datum>) -> Evidence {
        let expected = match before.run(&inputs, 1) {
            Some(Ok(expected)) if expected.unspecified.is_none() => expected,
            Some(Err(failure)) if matches!(failure.error, EvalError::Unsupported(_)) => {
                return Evidence::Unchecked(self.meaningless.clone());
            }
            _ => return Evidence::Nothing,
        };
        let disagree = |found, difference, is_of_meaning| {
            Evidence::Differs(Box::new(Disagreement {
                inputs: inputs.clone(),
                expected: expected.clone(),
                found,
                difference,
                is_of_meaning,
            }))
        };
        let found = match self.run_rewritten(after, &inputs) {
            Ok(found) => found,
            Err(Some(difference)) if self.meaningless.is_empty() => return disagree(None, difference, false),
            Err(_) => return Evidence::Unchecked(self.meaningless.clone()),
        };
        let programs = [&*self.before, &*self.after];
        let difference = match self.numerics {
            Numerics::Exact => Tolerance::default().first_difference(&expected, &found),
            numerics => loose::difference(programs, [&expected, &found], &inputs, numerics),
        };
        if let Some(difference) = difference.or_else(|| self.new_trap(&found)) {
            let unknown = expected.opaque.iter().chain(&found.opaque).filter(|label| !label.contains(STAND_IN));
            let unknown: BTreeSet<String> = unknown.chain(&self.meaningless).cloned().collect();
            return if unknown.is_empty() {
                disagree(Some(found), difference, false)
            } else {
                Evidence::Unchecked(unknown)
            };
        }
        let against_meaning = self.declared.as_ref().filter(|_| loose::are_moderate(&inputs)).and_then(|declared| {
            let meant = Executable::new(declared, self.numerics).run(&inputs, 100)?.ok()?;
            Some((loose::difference_where_finite([&self.after, declared], [&found, &meant], &inputs)?, meant))
        });
        against_meaning.map_or(Evidence::Agrees, |(difference, meant)| disagree(Some(meant), difference, true))
    }

    /// Fails with how the run differs from one that returns, unless the interpreter cannot say.
    fn run_rewritten(&self, after: &Executable<'_>, inputs: &[Datum]) -> Result<Outcome, Option<Difference>> {
        let ends = |how: String| {
            Some(Difference { place: "the end".into(), first: "it returns".into(), second: how, ops: [None; 2] })
        };
        if let Some(function) = self.broken_export {
            return Err(ends(format!("the public `@{function}` is gone, or has other arguments or results")));
        }
        match after.run(inputs, 20).ok_or(None)? {
            Ok(found) => Ok(found),
            Err(failure) => match failure.error {
                EvalError::Unsupported(_) => Err(None),
                EvalError::OutOfSteps if self.lost_dead_ops => Err(None),
                error => Err(ends(format!("`{}` {error}", self.after.name(failure.op)))),
            },
        }
    }

    /// An op that now runs on operands for which it is not defined, even if nothing shows in the results.
    fn new_trap(&self, found: &Outcome) -> Option<Difference> {
        let op = self.after.name(found.unspecified.filter(|_| !self.lost_dead_ops)?);
        ops::lookup(op)?.traits.contains(Traits::MAY_TRAP).then(|| Difference {
            place: format!("a `{op}`"),
            first: "defined".into(),
            second: "run on operands for which it is not defined".into(),
            ops: [None; 2],
        })
    }
}
