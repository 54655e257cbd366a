//! Runs rules on one program, and finds the rewrite at which something goes wrong.

use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};

use draw::mix;
use interp::{Difference, Numerics};
use ir::Module;
use ir::ops::Datum;
use itertools::Itertools;

use super::probe::SideBySide;
use crate::driver::{Halt, Progress, Rules};
use crate::fuzz::entry;
use crate::fuzz::judge::{Evidence, Pair, Sample, Wrong};
use crate::lang::{ArmId, Library, RuleId, Stage};
use crate::rewrite::{FaultKind, Plan, Rewriter};

/// On how many sets of arguments two programs are compared.
const DRAWS: u64 = 4;

/// Programs have a few dozen ops, so rules that need more rewrites than this are not settling.
const MOST_REWRITES: usize = 5_000;
const MANY_REWRITES: usize = 250;

/// Each step keeps a copy of the module. The rewrites past these only have to verify.
const MOST_STEPS: usize = 300;

#[derive(Clone, Debug)]
pub enum Flaw {
    Loop,
    /// An ill-typed replacement, or another mistake in a rule.
    Fault(String),
    Invalid(String),
    /// On these arguments.
    Changed(Difference, Vec<Datum>),
    Panic(String),
}

#[derive(Clone)]
pub struct Finding {
    pub flaw: Flaw,
    /// Those that loop, or the one at fault if it is known.
    pub arms: Vec<ArmId>,
    /// The program just before the rewrite at fault, and after it.
    pub before: Module,
    pub after: Option<Module>,
    stage: usize,
}

impl Finding {
    /// Findings with equal keys are taken for one.
    pub fn key(&self) -> (std::mem::Discriminant<Flaw>, Vec<RuleId>) {
        (discriminant(&self.flaw), self.arms.iter().map(|arm| arm.rule).dedup().collect())
    }
}

/// What came of a program in which nothing went wrong.
#[derive(Default)]
pub struct Passed {
    pub rewrites: Vec<ArmId>,
    /// Whether some comparison showed nothing, as when a program does not run or gives only NaN.
    pub is_inconclusive: bool,
}

pub struct Judge<'a> {
    pub library: &'a Library,
    /// One stage each.
    pub stages: &'a [Rules],
    pub seed: u64,
}

/// One or more rewrites, and the module that they start from.
struct Step {
    before: Module,
    /// The first of them.
    arm: Option<ArmId>,
    numerics: Numerics,
    probe: Option<SideBySide>,
}

impl Judge<'_> {
    pub fn judge(&self, mut module: Module) -> Result<Passed, Box<Finding>> {
        let mut passed = Passed::default();
        for stage in 0..self.stages.len() {
            module = self.stage(stage, &module, false, &mut passed).map_err(|coarse| match coarse.flaw {
                Flaw::Loop => coarse,
                _ => self.stage(stage, &module, true, &mut Passed::default()).err().unwrap_or(coarse),
            })?;
        }
        Ok(passed)
    }

    /// The same finding in another program, if it is there.
    pub fn again(&self, finding: &Finding, module: Module) -> Option<Finding> {
        let found = self.stage(finding.stage, &module, true, &mut Passed::default()).err()?;
        let ((flaw, rules), (wanted, suspects)) = (found.key(), finding.key());
        let is_same = flaw == wanted && (rules == suspects || matches!(found.flaw, Flaw::Loop));
        is_same.then_some(*found)
    }

    /// A quick stand-in for [`Judge::again`] on rules that loop. It takes a long run for an endless one.
    pub fn seems_to_loop(&self, finding: &Finding, module: Module) -> Option<Finding> {
        let progress = &mut Progress { most_rewrites: MANY_REWRITES, ..Progress::new(self.library) };
        let ran = catch_unwind(AssertUnwindSafe(|| self.stages[finding.stage].run(&mut module.clone(), progress)));
        let is_endless = matches!(ran, Ok(Err(Halt::Enough | Halt::Loop(..))));
        is_endless.then(|| Finding { before: module, ..finding.clone() })
    }

    /// Unless `singly`, exact rewrites in a row are checked together.
    fn stage(&self, stage: usize, input: &Module, singly: bool, passed: &mut Passed) -> Result<Module, Box<Finding>> {
        let found = |flaw, arms: &[ArmId], before: &Module, after: Option<&Module>| {
            Box::new(Finding { flaw, arms: arms.to_vec(), before: before.clone(), after: after.cloned(), stage })
        };
        let (mut module, mut steps, mut arms) = (input.clone(), Vec::new(), Vec::new());
        let ran = catch_unwind(AssertUnwindSafe(|| {
            self.trace(&self.stages[stage], &mut module, singly, &mut steps, &mut arms)
        }));
        let stop = match ran {
            Ok(Ok(()) | Err(Halt::Forbidden(..))) => None,
            Ok(Err(Halt::Fault(_, fault))) if fault.kind == FaultKind::Refusal => None,
            Ok(Err(Halt::Fault(arm, fault))) => Some(found(Flaw::Fault(fault.message), arm.as_slice(), &module, None)),
            Ok(Err(Halt::Loop(arms, _))) => return Err(found(Flaw::Loop, &arms, input, None)),
            Ok(Err(Halt::Enough)) => {
                let latest = arms.iter().rev().take(MOST_REWRITES / 10).copied().sorted().dedup().collect_vec();
                return Err(found(Flaw::Loop, &latest, input, None));
            }
            Err(panic) => {
                // What the panic left cannot be trusted, but an earlier rewrite may have caused it.
                module = steps.pop().map_or_else(|| input.clone(), |step| step.before);
                Some(found(Flaw::Panic(panic_message(&*panic)), &[], &module, None))
            }
        };
        for (step, after) in steps.iter().zip(steps.iter().skip(1).map(|step| &step.before).chain([&module])) {
            let checked = catch_unwind(AssertUnwindSafe(|| self.check(step, after)));
            let is_conclusive = checked.unwrap_or_else(|panic| Err(Flaw::Panic(panic_message(&*panic))));
            let arm = step.arm.filter(|_| singly);
            passed.is_inconclusive |=
                !is_conclusive.map_err(|flaw| found(flaw, arm.as_slice(), &step.before, Some(after)))?;
        }
        passed.rewrites.extend(arms);
        stop.map_or(Ok(module), Err)
    }

    fn trace(
        &self,
        rules: &Rules,
        module: &mut Module,
        singly: bool,
        steps: &mut Vec<Step>,
        arms: &mut Vec<ArmId>,
    ) -> Result<(), Halt> {
        let level = |rule: RuleId| self.library.rules[rule].numerics;
        // An e-graph has no program between its rewrites.
        let is_whole = rules.stages.iter().any(|(stage, _)| matches!(stage, Stage::Egraph(..)));
        if is_whole {
            steps.push(Step { before: module.clone(), arm: None, numerics: Numerics::Exact, probe: None });
        }
        let mut observe = |rewriter: &Rewriter<'_>, arm: ArmId, plan: &Plan| {
            arms.push(arm);
            let numerics = level(arm.rule);
            let continues = numerics == Numerics::Exact && steps.last().is_some_and(|last| last.numerics == numerics);
            if is_whole || continues && !singly || steps.len() == MOST_STEPS {
                return;
            }
            let probe = if numerics == Numerics::Exact { None } else { SideBySide::of(rewriter.module, plan) };
            let mut before = rewriter.module.clone();
            before.roll_back(plan.checkpoint);
            before.keep_journal(false);
            steps.push(Step { before, arm: Some(arm), numerics, probe });
        };
        let progress = Progress { most_rewrites: MOST_REWRITES, ..Progress::new(self.library) };
        let mut progress = Progress { observer: Some(&mut observe), ..progress };
        let ran = rules.run(module, &mut progress);
        let took_part = progress.rules.iter().positions(|rule| rule.rewrites + rule.nodes + rule.unions > 0);
        let loosest = took_part.map(level).max().unwrap_or_default();
        if is_whole {
            steps[0].numerics = loosest;
        }
        if let Some(rest) = steps.get_mut(MOST_STEPS - 1) {
            (rest.arm, rest.numerics, rest.probe) = (None, Numerics::FastMath, None);
        }
        ran
    }

    /// Says whether the comparison could have shown a difference.
    fn check(&self, step: &Step, after: &Module) -> Result<bool, Flaw> {
        let Some(pair) = Pair::new(self.library, &step.before, after, Numerics::Exact)? else { return Ok(false) };
        if step.numerics != Numerics::Exact {
            let shown = step.probe.as_ref().and_then(|probe| probe.difference(self.library, step.numerics, self.seed));
            return shown.map_or(Ok(step.arm.is_some()), |(difference, inputs)| Err(Flaw::Changed(difference, inputs)));
        }
        let (mut agrees, seeds) = (false, (0..DRAWS).map(|draw| mix(self.seed, 0) / DRAWS * DRAWS + draw));
        for evidence in pair.try_samples(entry::parameters(&step.before), seeds.map(Sample::Seeded)) {
            match evidence {
                Evidence::Differs(shown) if !shown.is_of_meaning => return Err(Wrong::Differs(shown).into()),
                evidence => agrees |= matches!(evidence, Evidence::Agrees),
            }
        }
        Ok(agrees)
    }
}

impl From<Wrong> for Flaw {
    fn from(wrong: Wrong) -> Flaw {
        match wrong {
            Wrong::Fault(fault) => Flaw::Fault(fault.message),
            Wrong::Invalid(reason) | Wrong::Coarser(reason) => Flaw::Invalid(reason),
            Wrong::Untrue(untrue) => Flaw::Fault(untrue.how),
            Wrong::Differs(shown) => Flaw::Changed(shown.difference, shown.inputs),
        }
    }
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    text.unwrap_or("no message").into()
}
