//! Holds a rewritten program to its original.

use std::borrow::Cow;
use std::collections::BTreeSet;

use draw::STAND_IN;
use interp::{Difference, Failure, Numerics, Outcome, Rng, Tolerance, with_sizes};
use ir::ops::{Datum, EvalError, Grid, Traits};
use ir::{Attr, Module, Name, Op, Type, name, verify};

use super::data::{Numbers, Style, splats_of};
use super::executable::{Executable, cannot_run, hides_sizes, is_ever_defined, runnable};
use super::facts::Untrue;
use super::rounding::{self, Closeness, Runs};
use super::subject::Case;
use super::{entry, placement, promises};
use crate::lang::Library;
use crate::lang::library::Rule;
use crate::rewrite::{Fault, FaultKind, expand_meanings};

/// How a rule was found wrong.
pub enum Wrong {
    /// It could not build its replacement, or the meaning of an op in that.
    Fault(Box<Fault>),
    /// The rewritten program is not valid, for this reason.
    Invalid(String),
    /// It asks a backend for less precision, in this way.
    Coarser(String),
    Differs(Box<Disagreement>),
    /// It is a fact.
    Untrue(Box<Untrue>),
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

/// One set of inputs.
#[derive(Clone, Copy)]
pub enum Sample {
    /// See [`Numbers::inputs`].
    Seeded(u64),
    Uniform(Style),
    /// With each unknown size drawn on its own.
    Resized(u64),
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
    has_constraints: bool,
    pub numerics: Numerics,
    pub grid: Grid,
    notable: Vec<f64>,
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

/// An op of `after` that names a symbol which only `before` defines. A verifier checks only references that it knows.
fn lost_symbol(before: &Module, after: &Module) -> Option<(Op, Name)> {
    let defined = before.ops(before.body()).filter_map(|op| before.symbol_name(op));
    let mut gone = defined.filter(|&symbol| after.lookup_in(after.body(), symbol).is_none());
    let is_outermost = |&user: &Op| after.symbol_table(user) == after.body();
    gone.find_map(|symbol| Some((after.references(symbol).find(is_outermost)?, symbol)))
}

/// Any other program that runs out of steps is only slow.
fn may_not_end(module: &Module) -> bool {
    let repeats =
        |op| module.def(op).has(Traits::CONTROL_FLOW) || module.successors(op).len() + module.callees(op).len() > 0;
    module.walk(module.root()).any(repeats)
}

fn has_declared_composite(library: &Library, module: &Module) -> bool {
    let composites = module.walk(module.root()).filter(|&op| module.def(op).has(Traits::COMPOSITE));
    composites
        .filter_map(|op| module.attr(op, "name").and_then(Attr::as_str))
        .any(|name| library.declarations.contains_key(&Name::new(name)))
}

impl<'c> Pair<'c> {
    /// Verifies the rewrite. Gives nothing if there is no more to check.
    pub fn of(library: &Library, rule: &Rule, case: &'c Case, numerics: Numerics) -> Result<Option<Pair<'c>>, Wrong> {
        let keeps_results = rule.changes_results.is_none();
        let pair = match &case.after {
            Err(_) if case.is_refused() => Ok(None),
            Err(fault) => Err(Wrong::Fault(fault.clone())),
            Ok(after) => {
                match promises::lowered_precision(case, after).or_else(|| promises::invented_flag(case, after)) {
                    Some(how) if keeps_results && numerics == Numerics::Exact => Err(Wrong::Coarser(how)),
                    _ => Pair::new(library, &case.before, after, numerics).map(|pair| pair.filter(|_| keeps_results)),
                }
            }
        };
        let is_hopeless = || {
            runnable(library, &case.before, &mut BTreeSet::new())
                .is_ok_and(|it| cannot_run(&it, &case.inputs, case.matched.first().copied()))
        };
        pair.or_else(|wrong| if is_hopeless() { Ok(None) } else { Err(wrong) })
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
        if let Some((op, symbol)) = lost_symbol(before, after) {
            return Err(Wrong::Invalid(format!("`{}` names `@{symbol}`, which is gone", after.name(op))));
        }
        if let Some(misfit) = promises::misfit(before, after) {
            return Err(Wrong::Invalid(misfit));
        }
        let mut meaningless = BTreeSet::new();
        let Ok(original) = runnable(library, before, &mut meaningless) else { return Ok(None) };
        let has_meaning = |op: &String| library.declarations.get(&Name::new(op)).is_some_and(|op| op.meaning.is_some());
        let may_be_nonsense = meaningless.iter().any(has_meaning);
        // A meaning that cannot be built may only show a flaw that the original has too.
        let blame =
            |fault| if may_be_nonsense || !is_ever_defined(&original) { Ok(None) } else { Err(Wrong::Fault(fault)) };
        let mut declared = None;
        if has_declared_composite(library, after)
            && !has_declared_composite(library, before)
            && let Err(fault) = expand_meanings(library, declared.insert(after.clone()), true)
        {
            return blame(fault);
        }
        let after = match runnable(library, after, &mut meaningless) {
            Ok(after) => after,
            // It may need the sizes, or tell some that a function's signature hides.
            Err(fault) if fault.kind != FaultKind::Refusal && hides_sizes(before) => return Ok(None),
            Err(fault) => return blame(fault),
        };
        let (notable, broken_export) = (splats_of(&original), broken_export(&original, &after));
        let is_dead = |op| before.results(op).any(|result| before.use_count(result) == 0);
        let lost_dead_ops = matches!(original, Cow::Owned(_)) && before.walk(before.root()).any(is_dead);
        Ok(Some(Pair {
            grid: entry::grid(&[&original, &after]),
            has_constraints: placement::has_constraints(&original),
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
            has_constraints: false,
            numerics: self.numerics,
            grid: self.grid,
            notable: Vec::new(),
        }
    }

    fn programs(&self) -> [Executable<'_>; 2] {
        [&self.before, &self.after].map(|module| Executable::new(module, self.numerics, self.grid))
    }

    /// Where the rewrite gives a plain type to an input of a foreign one, that says what the input holds.
    fn as_stored(&self, inputs: &[Type]) -> Vec<Type> {
        let retyped = entry::parameters(&self.after);
        let stored = |(index, &ty): (usize, &Type)| match retyped.get(index) {
            Some(&plain) if ty.is_foreign() && !plain.is_foreign() => with_sizes(plain, || 3),
            _ => ty,
        };
        inputs.iter().enumerate().map(stored).collect()
    }

    /// Compares the programs on each sample. `types` are those of the inputs of one process.
    pub fn try_samples(&self, types: &[Type], samples: impl Iterator<Item = Sample>) -> impl Iterator<Item = Evidence> {
        let (programs, numbers) = (self.programs(), Numbers { numerics: self.numerics, notable: &self.notable });
        let types = self.as_stored(types);
        samples.map(move |sample| {
            let inputs = match sample {
                Sample::Seeded(seed) => numbers.inputs(&types.repeat(self.grid.count()), seed),
                Sample::Uniform(style) => numbers.uniform(&types.repeat(self.grid.count()), style),
                Sample::Resized(seed) => {
                    numbers.inputs(&self.resized(&types, seed).repeat(self.grid.count()), seed / 2 * 2)
                }
            };
            match inputs.map(|inputs| self.compare(&programs, inputs)) {
                // A meaning checks only the sizes that it needs, so such inputs may not suit the original after all.
                Some(Evidence::Differs(shown))
                    if shown.found.is_none()
                        && matches!((sample, &self.before), (Sample::Resized(_), Cow::Owned(_))) =>
                {
                    Evidence::Nothing
                }
                Some(evidence) => evidence,
                None => Evidence::Unchecked(self.meaningless.clone()),
            }
        })
    }

    /// The types of the inputs, with other sizes where the program does not know them.
    fn resized(&self, types: &[Type], seed: u64) -> Vec<Type> {
        let mut rng = Rng::new(seed);
        let resize = |(&ty, &declared): (&Type, &Type)| match declared.shape() {
            Some(_) if !declared.is_foreign() => with_sizes(declared, || 1 + (rng.bits() % 3) as i64),
            _ => ty,
        };
        types.iter().zip(entry::parameters(&self.before)).map(resize).collect()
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
            // An assertion that holds leaves no trace, so one that is dropped shows only here.
            Some(Err(Failure { op, error: error @ EvalError::CheckFailed(_) }))
                if self.before.def(op).has(Traits::ASSERTS)
                    && let Some(Ok(found)) = after.run(&inputs, 20) =>
            {
                let first = format!("`{}` {error}", self.before.name(op));
                let difference =
                    Difference { place: "the end".into(), first, second: "it returns".into(), ops: [None; 2] };
                let (expected, found) = (Outcome::default(), Some(found));
                return Evidence::Differs(Box::new(Disagreement {
                    inputs,
                    expected,
                    found,
                    difference,
                    is_of_meaning: false,
                }));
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
        let runs = Runs {
            programs: [&self.before, &self.after],
            outcomes: [&expected, &found],
            inputs: &inputs,
            grid: self.grid,
        };
        let difference = match self.numerics {
            Numerics::Exact => match Tolerance::default().first_difference(&expected, &found) {
                Some(_)
                    if expected.is_unordered && !matches!(runs.compare(Numerics::FastMath), Closeness::Apart(_)) =>
                {
                    return Evidence::Nothing;
                }
                difference => difference,
            },
            numerics => match runs.compare(numerics) {
                Closeness::Near => None,
                Closeness::Unknown => return Evidence::Nothing,
                Closeness::Apart(difference) => Some(difference),
            },
        };
        let undefined =
            || promises::new_undefined_op(&self.before, &self.after, &found).filter(|_| !self.lost_dead_ops);
        let displaced = || {
            let modules = Some([&*self.before, &self.after]).filter(|_| self.has_constraints)?;
            placement::displaced(modules, [before, after], &inputs)
        };
        if let Some(difference) = difference.or_else(undefined).or_else(displaced) {
            let mut unknown = &expected.opaque() | &found.opaque();
            unknown.retain(|label| !label.contains(STAND_IN));
            return if unknown.is_empty() {
                disagree(Some(found), difference, false)
            } else {
                Evidence::Unchecked(&unknown | &self.meaningless)
            };
        }
        let against_meaning = self.declared.as_ref().filter(|_| rounding::are_moderate(&inputs)).and_then(|declared| {
            let meant = Executable::new(declared, self.numerics, self.grid).run(&inputs, 100)?.ok()?;
            let runs = Runs {
                programs: [&self.after, declared],
                outcomes: [&found, &meant],
                inputs: &inputs,
                grid: self.grid,
            };
            let Closeness::Apart(difference) = runs.compare_where_finite() else { return None };
            Some((difference, meant))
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
                EvalError::OutOfSteps if self.lost_dead_ops || !may_not_end(&self.after) => Err(None),
                error => Err(ends(format!("`{}` {error}", self.after.name(failure.op)))),
            },
        }
    }
}
