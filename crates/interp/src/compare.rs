//! Runs a function of two modules on the same arguments, drawn until the results tell something.

use std::collections::BTreeSet;

use ir::ops::{Datum, EvalError, Grid};
use ir::{Module, Op, Type};
use rustc_hash::FxHashSet;

use crate::difference::parts;
use crate::inputs::with_sizes;
use crate::schedule::is_dynamic;
use crate::{Difference, Distribution, Failure, Limits, Numerics, Options, Outcome, Tolerance, draw, parameters, run};

/// With this share of finite floats a draw is good enough to stop at, and with less than the second it shows nothing.
const AMPLE_FINITE: f64 = 0.9;
const FEW_FINITE: f64 = 0.25;

/// After a good draw, others follow for as long as all have taken fewer steps than this.
const SPARE_STEPS: u64 = 50_000_000;

/// What unknown sizes are drawn as, until one suits the function. Sizes that must agree then do.
const SIZES: [i64; 8] = [4, 6, 1, 2, 3, 8, 16, 64];

/// How to compare.
#[derive(Clone, Debug, Default)]
pub struct Comparer {
    pub numerics: Numerics,
    /// Overrides the [`Tolerance::relative`] that follows from the modules' narrowest float type.
    pub tolerance: Option<f64>,
    pub limits: Limits,
    pub seed: u64,
    /// The leading arguments. The others are drawn.
    pub given: Vec<Datum>,
    /// The processes that run each function.
    pub grid: Grid,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Agreement {
    Same,
    Different(Difference),
    /// They differ, but only one has these ops, whose results were made up.
    MadeUp(Difference, BTreeSet<String>),
    /// No difference showed, but none could have. It says why.
    Inconclusive(&'static str),
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub verdict: Agreement,
    /// The last arguments tried, which show the difference if there is one.
    pub arguments: Vec<Datum>,
    /// What they were drawn from, unless all were given.
    pub distribution: Option<Distribution>,
    /// On how many sets of arguments both functions ran.
    pub runs: usize,
    /// See [`Outcome::opaque`].
    pub opaque: BTreeSet<String>,
    /// The branches and loops of the first function that ran, but never entered one of their regions.
    pub untaken: Vec<Op>,
}

/// A function to run.
pub type Subject<'m> = (&'m Module, Op);

impl Comparer {
    /// Fails, with the position of the subject at fault, if the first runs on no draw or if the
    /// second cannot be evaluated.
    pub fn compare(&self, first: Subject<'_>, second: Subject<'_>) -> Result<Comparison, (usize, Failure)> {
        let all = parameters(first.0, first.1).repeat(self.grid.count());
        let missing = all.get(self.given.len()..).unwrap_or_default();
        let sizes = if missing.iter().any(|&ty| is_dynamic(ty)) { &SIZES[..] } else { &SIZES[..1] };
        for &size in sizes {
            let types: Vec<Type> = missing.iter().map(|&ty| with_sizes(ty, || size)).collect();
            match self.compare_on(first, second, &types) {
                Err((0, Failure { error: EvalError::Invalid(_), .. })) if !missing.is_empty() => {}
                compared => return compared,
            }
        }
        Ok(Comparison::inconclusive("none of the sizes that were drawn fit its ops"))
    }

    fn compare_on(
        &self,
        first: Subject<'_>,
        second: Subject<'_>,
        missing: &[Type],
    ) -> Result<Comparison, (usize, Failure)> {
        let tolerance = self.tolerance_for([first.0, second.0]);
        let mut comparison = Comparison::inconclusive("few of the floats that come out are finite");
        let (mut options, mut refusal, mut spent) = (self.options(), None, 0u64);
        let (mut is_settled, mut entered) = (false, FxHashSet::default());
        for &distribution in &self.distributions()[..if missing.is_empty() { 1 } else { self.distributions().len() }] {
            if is_settled {
                let Some(spare) = SPARE_STEPS.checked_sub(spent) else { break };
                options.limits.steps = spare.min(self.limits.steps);
            }
            let drawn = draw(missing, distribution, self.seed, self.limits);
            let arguments = [self.given.clone(), drawn.map_err(|error| (0, Failure { op: first.1, error }))?].concat();
            let expected = match run(first.0, first.1, arguments.clone(), options) {
                Ok(outcome) => outcome,
                Err(failure) => {
                    refusal.get_or_insert(failure);
                    continue;
                }
            };
            let agreement = self.check(&expected, second, arguments.clone(), tolerance).map_err(|error| (1, error))?;
            spent = spent.saturating_add(expected.steps);
            comparison.runs += 1;
            comparison.opaque.extend(expected.opaque());
            (comparison.arguments, comparison.distribution) = (arguments, missing.first().map(|_| distribution));
            match agreement {
                Agreement::Different(_) | Agreement::MadeUp(..) => {
                    return Ok(Comparison { verdict: agreement, ..comparison });
                }
                Agreement::Inconclusive(_) if comparison.verdict != Agreement::Same => comparison.verdict = agreement,
                Agreement::Inconclusive(_) => {}
                Agreement::Same => {
                    // Whoever chose the arguments may have meant them to give NaN, and without any there is no more to try.
                    let finite = finite_share(&expected);
                    if finite >= FEW_FINITE || missing.is_empty() && (finite > 0.0 || self.given.is_empty()) {
                        comparison.verdict = Agreement::Same;
                    }
                    is_settled |= finite >= AMPLE_FINITE;
                    entered.extend(expected.entered);
                }
            }
        }
        let skips_one = |&op: &Op| {
            let has_ops = |index| first.0.walk_region(first.0.region(op, index)).nth(1).is_some();
            (0..first.0.regions(op).len()).any(|index| !entered.contains(&(op, index)) && has_ops(index))
        };
        comparison.untaken =
            entered.iter().map(|&(op, _)| op).collect::<BTreeSet<Op>>().into_iter().filter(skips_one).collect();
        match refusal {
            Some(failure) if comparison.runs == 0 => Err((0, failure)),
            _ => Ok(comparison),
        }
    }

    /// Runs a subject, and holds it to what another did on the same arguments. To bisect, keep
    /// `expected` and call this for each candidate.
    pub fn check(
        &self,
        expected: &Outcome,
        subject: Subject<'_>,
        arguments: Vec<Datum>,
        tolerance: Tolerance,
    ) -> Result<Agreement, Failure> {
        let failure = match run(subject.0, subject.1, arguments, self.options()) {
            Ok(found) => return Ok(agreement(expected, &found, subject.0, tolerance)),
            Err(failure) => failure,
        };
        match failure.error {
            EvalError::CheckFailed(_) | EvalError::Invalid(_) | EvalError::Deadlock => {}
            // Only a loop that has stopped ending takes so much longer.
            EvalError::OutOfSteps if expected.steps < self.limits.steps / 100 => {}
            _ => return Err(failure),
        }
        let stops = format!("`{}` {}", subject.0.name(failure.op), failure.error);
        let difference =
            Difference { ops: [None, Some(failure.op)], ..Difference::new("the end", "it returns", stops) };
        Ok(if expected.unspecified.is_some() { LEFT_OPEN } else { Agreement::Different(difference) })
    }

    pub fn options(&self) -> Options {
        Options {
            limits: self.limits,
            smooth_opaque: self.numerics != Numerics::Exact,
            is_folding: false,
            grid: self.grid,
        }
    }

    /// By default half of the digits of the narrowest float type must agree, and at least two bits.
    pub fn tolerance_for(&self, modules: [&Module; 2]) -> Tolerance {
        let by_type =
            || modules.map(|module| Tolerance::of_reordering(module).relative).into_iter().fold(0.0, f64::max);
        let relative = if self.numerics == Numerics::Exact { 0.0 } else { self.tolerance.unwrap_or_else(by_type) };
        Tolerance { numerics: self.numerics, relative }
    }

    fn distributions(&self) -> &'static [Distribution] {
        use Distribution::*;
        // Near overflow, a change in rounding changes everything.
        let all = &[Normal, Weights, UnitInterval, AboveOne, Edges];
        if self.numerics == Numerics::Exact { all } else { &all[..4] }
    }
}

const LEFT_OPEN: Agreement = Agreement::Inconclusive("results differ, but the specification leaves some open");

fn agreement(expected: &Outcome, found: &Outcome, rewritten: &Module, tolerance: Tolerance) -> Agreement {
    let broken = || Difference::of_promise(found, rewritten).filter(|_| expected.unspecified.is_none());
    let Some(difference) = tolerance.first_difference(expected, found).or_else(broken) else { return Agreement::Same };
    if expected.unspecified.is_some()
        || expected.is_unordered && Tolerance::of_reordering(rewritten).first_difference(expected, found).is_none()
    {
        return LEFT_OPEN;
    }
    match expected.made_up_apart(found).filter(|ops| !ops.is_empty()) {
        Some(ops) => Agreement::MadeUp(difference, ops),
        None => Agreement::Different(difference),
    }
}

impl Comparison {
    fn inconclusive(why: &'static str) -> Comparison {
        let (arguments, distribution, runs, opaque, untaken) = Default::default();
        Comparison { verdict: Agreement::Inconclusive(why), arguments, distribution, runs, opaque, untaken }
    }
}

/// The share of finite elements in each float tensor that a run gave out, averaged over the tensors.
fn finite_share(outcome: &Outcome) -> f64 {
    let (mut sum, mut tensors) = (0.0, 0.0);
    for datum in outcome.results.iter().chain(outcome.effects.iter().flat_map(|effect| &effect.operands)) {
        datum.for_each_tensor(&mut |tensor| {
            if tensor.ints().is_none() && tensor.len() > 0 {
                let finite = tensor.scalars().filter(|&scalar| parts(scalar).all(f64::is_finite)).count();
                sum += finite as f64 / tensor.len() as f64;
                tensors += 1.0;
            }
        });
    }
    if tensors == 0.0 { 1.0 } else { sum / tensors }
}
