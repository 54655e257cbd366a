//! `--verify`: compares a program with its rewritten form, and finds the rewrite that made them differ.

use std::borrow::Cow;
use std::collections::BTreeSet;

use interp::{Agreement, Comparer, Comparison, Numerics};
use ir::diagnostic::Diagnostic;
use ir::ops::Datum;
use ir::{Module, Name, NewOp, Op, Point};

use super::{Progress, Rules};
use crate::error::Error;
use crate::lang::ArmId;
use crate::program::{Program, running};
use crate::rewrite::{Plan, Rewriter, expand_meanings};

/// The op that shows a rewrite's old and new values side by side. No dialect has it, so a run records it as an effect.
const PROBE: &str = "rewright.probe";

/// How many loose rewrites may each turn out to be right alone before the comparison gives up.
const MOST_EXCUSED: usize = 16;

/// One run of some rules, to be checked on one function.
pub struct Audit<'a> {
    pub rules: &'a Rules,
    pub original: &'a Program,
    pub rewritten: &'a Program,
    /// The two as [`Rules::runnable`] gives them.
    pub runnable: [&'a Program; 2],
    /// How many rewrites lie between the two.
    pub rewrites: usize,
    pub function: Name,
    pub comparer: Comparer,
}

/// The rewrite that follows some prefix of a run.
struct Step {
    arm: ArmId,
    /// The module just before it, with each replaced value and its replacement passed to a probe.
    probed: Module,
    matched: Vec<Op>,
}

impl Rules {
    /// The program with declared ops replaced by their meanings.
    pub(crate) fn runnable<'p>(&self, program: &'p Program) -> Cow<'p, Program> {
        if self.library.declarations.is_empty() {
            return Cow::Borrowed(program);
        }
        let mut expanded = program.clone();
        match expand_meanings(&self.library, &mut expanded.module, false) {
            Ok(_) => Cow::Owned(expanded),
            Err(_) => Cow::Borrowed(program),
        }
    }
}

impl Audit<'_> {
    /// Gives a comparison that passed or, if no rule has changed the module, one that may have been inconclusive.
    pub fn run(&self) -> Result<Comparison, Error> {
        let ([original, rewritten], mut agreed) = (self.runnable, 0);
        let mut reference = Cow::Borrowed(original);
        for _ in 0..MOST_EXCUSED {
            let programs = [&*reference, rewritten];
            let mut comparison =
                running::compare_programs(&self.comparer, programs, reference.function(self.function.as_str())?)?;
            // Which rewrite causes the difference tells better whether it was made up.
            if let Agreement::MadeUp(difference, _) = comparison.verdict {
                comparison.verdict = Agreement::Different(difference);
            }
            let Some(objection) = running::objection(&comparison, programs, self.function, self.comparer.seed) else {
                return Ok(comparison);
            };
            if !matches!(comparison.verdict, Agreement::Different(_)) {
                // A module that no rule has changed agrees with itself, however little its results show.
                return if self.rewrites == 0 { Ok(comparison) } else { Err(Error::failed_check([objection])) };
            }
            let culprit = self.bisect(&reference, agreed, &comparison.arguments)?;
            let (after, step) = self.replay(culprit);
            // A change in rounding may flip a later comparison, so a loose rewrite is judged on its own values.
            match step {
                Some(step) if self.is_right_alone(&step, &comparison.arguments) => {
                    (reference, agreed) = (Cow::Owned(self.rules.runnable(&after).into_owned()), culprit);
                }
                Some(step) if let Some(ops) = self.made_up_in(&step, culprit, &comparison.arguments) => {
                    let report = running::made_up(self.function, &ops);
                    let rule = &self.rules.library.rules[step.arm.rule].name;
                    return Err(Error::failed_check([
                        report.note(format!("they start to differ at rewrite {culprit}, by the rule `{rule}`"))
                    ]));
                }
                Some(step) => return Err(Error::failed_check([objection, self.blame(&step, culprit)])),
                None => return Err(Error::failed_check([objection])),
            }
        }
        let report = Diagnostic::error(format!(
            "the comparison of @{} is inconclusive: it magnifies small changes in rounding",
            self.function
        ));
        Err(Error::failed_check([report.help("pass arguments that suit the function with `--input`")]))
    }

    /// A number of rewrites after which results differ from those of `reference`, while one fewer is fine.
    fn bisect(&self, reference: &Program, mut agreeing: usize, arguments: &[Datum]) -> Result<usize, Error> {
        let function = reference.function(self.function.as_str())?;
        let expected = interp::run(&reference.module, function, arguments.to_vec(), self.comparer.options());
        let expected = expected.map_err(|failure| reference.report_failure(&failure, self.comparer.limits))?;
        let tolerance = self.comparer.tolerance_for([&reference.module, &self.rewritten.module]);
        let mut differing = self.rewrites;
        while agreeing + 1 < differing {
            let middle = agreeing.midpoint(differing);
            let candidate = self.prefix(middle, None);
            let candidate = self.rules.runnable(&candidate);
            let subject = (&candidate.module, candidate.function(self.function.as_str())?);
            match self.comparer.check(&expected, subject, arguments.to_vec(), tolerance) {
                Ok(Agreement::Same | Agreement::Inconclusive(_)) => agreeing = middle,
                _ => differing = middle,
            }
        }
        Ok(differing)
    }

    /// The program after the first `rewrites` of the run. Runs are deterministic, so it can be repeated.
    fn prefix(&self, rewrites: usize, observer: Option<super::Observer<'_>>) -> Program {
        let mut program = self.original.clone();
        let mut progress = Progress { most_rewrites: rewrites, observer, ..Progress::new(&self.rules.library) };
        // The whole run succeeded, so a part of it can only be cut short.
        self.rules.run(&mut program.module, &mut progress).ok();
        program
    }

    fn replay(&self, rewrites: usize) -> (Program, Option<Step>) {
        let (mut seen, mut step) = (0, None);
        let mut observe = |rewriter: &Rewriter<'_>, arm, plan: &Plan| {
            seen += 1;
            if seen == rewrites {
                step = Some(Step { arm, probed: with_probes(rewriter.module, plan), matched: plan.matched.to_vec() });
            }
        };
        (self.prefix(rewrites, Some(&mut observe)), step)
    }

    fn is_right_alone(&self, step: &Step, arguments: &[Datum]) -> bool {
        let module = &step.probed;
        if self.rules.library.rules[step.arm.rule].numerics == Numerics::Exact || ir::verify::verify(module).is_err() {
            return false;
        }
        let Some(function) = module.lookup_in(module.body(), self.function) else { return false };
        let Ok(outcome) = interp::run(module, function, arguments.to_vec(), self.comparer.options()) else {
            return false;
        };
        let tolerance = self.comparer.tolerance_for([module, module]);
        outcome.effects.iter().filter(|effect| effect.name == PROBE).all(|probe| match &probe.operands[..] {
            [Datum::Tensor(old), Datum::Tensor(new)] => {
                old.shape() == new.shape() && tolerance.first_mismatch(old, new).is_none()
            }
            _ => false,
        })
    }

    /// The ops without a meaning that rewrite number `number` takes, builds or changes unseen, if the difference may be
    /// theirs. Which effects happen is not made up, so one that is lost, gained or moved is the rule's fault.
    fn made_up_in(&self, step: &Step, number: usize, arguments: &[Datum]) -> Option<BTreeSet<String>> {
        let run = |rewrites| {
            let program = self.rules.runnable(&self.prefix(rewrites, None)).into_owned();
            let function = program.function(self.function.as_str()).ok()?;
            interp::run(&program.module, function, arguments.to_vec(), self.comparer.options()).ok()
        };
        let (before, after) = (run(number - 1)?, run(number)?);
        let mut ops = before.made_up_apart(&after)?;
        ops.extend(step.matched.iter().filter_map(|op| before.made_up.get(op)).map(|op| op.label.clone()));
        Some(ops).filter(|ops| !ops.is_empty())
    }

    fn blame(&self, step: &Step, number: usize) -> Diagnostic {
        let (library, rule) = (&self.rules.library, &self.rules.library.rules[step.arm.rule]);
        let mut report =
            Diagnostic::error(format!("rewrite {number} of {} causes it, by the rule `{}`", self.rewrites, rule.name));
        if let Some(arm) = rule.arms().get(step.arm.arm) {
            report = library.label(report, arm.span, "this arm");
        }
        let before = Program { module: step.probed.clone(), ..self.original.clone() };
        super::report::show_ops(&before, report, &step.matched, "matched")
            .help(format!("`--max-rewrites {}` stops just before it", number - 1))
    }
}

fn with_probes(module: &Module, plan: &Plan) -> Module {
    let mut probed = module.clone();
    for replacement in &plan.replacements {
        for (old, &new) in module.results(replacement.op).zip(replacement.values.iter().flatten()) {
            let pair = [old, new];
            let probe = probed.create_op(NewOp::new(PROBE, &pair, &[]));
            probed.insert(Point::After(replacement.op), probe);
        }
    }
    probed
}
