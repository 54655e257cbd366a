//! Why a rule does not fire.

use std::cmp::Reverse;

use ir::diagnostic::{Diagnostic, Severity};
use ir::{Module, Op};
use itertools::Itertools;

use super::{find, shorten, show};
use crate::driver::{Halt, Progress, Rules, halted};
use crate::error::Error;
use crate::lang::tree::{ClauseKind, ExprKind};
use crate::lang::{ArmId, Library, RuleId};
use crate::program::Program;
use crate::rewrite::{Coerce, Frames, Index, Miss, Plan, Probe, Reason, Rewriter, Val};

/// How many of the nearest misses are shown for one rule.
const MOST_MISSES: usize = 3;

/// The rule called `name`. Without one: the user's own rules or, if there are none, all.
pub fn subjects(rules: &Rules, name: Option<&str>) -> Result<Vec<RuleId>, Error> {
    let library = &*rules.library;
    let written = rules.written.iter().copied().filter(|&rule| !library.rules[rule].arms().is_empty()).collect_vec();
    let is_own = |rule: RuleId| library.rules[rule].span.is_some_and(|span| library.files[span.file].bundled.is_none());
    let is_wanted =
        |&rule: &RuleId| name.map_or(is_own(rule), |name| library.rules[rule].name == name.replace('-', "_"));
    match (written.iter().copied().filter(is_wanted).collect_vec(), name) {
        (wanted, _) if !wanted.is_empty() => Ok(wanted),
        (_, None) => Ok(written),
        (_, Some(name)) => {
            let report = Diagnostic::error(format!("these rules have none called `{name}`"));
            Err(report.suggest(name, written.iter().map(|&rule| &library.rules[rule].name)).into())
        }
    }
}

/// What became of one rule.
pub struct Account {
    pub rule: RuleId,
    pub rewrites: usize,
    pub reports: Vec<Diagnostic>,
}

/// For each of `subjects`, how often it fires when `rules` run on `program`, or else why it doesn't.
pub fn explain(rules: &Rules, subjects: &[RuleId], program: &Program) -> Result<Vec<Account>, Error> {
    let library = &*rules.library;
    // Which arm first took each op of the input.
    let mut takers: Vec<Option<ArmId>> = vec![None; program.module.op_bound()];
    let mut observe = |_: &Rewriter<'_>, arm, plan: &Plan| {
        for op in plan.matched.iter().filter(|op| op.index() < program.module.op_bound()) {
            takers[op.index()].get_or_insert(arm);
        }
    };
    let (mut rewritten, mut progress) =
        (program.clone(), Progress { observer: Some(&mut observe), ..Progress::new(library) });
    rules.apply_with(&mut rewritten, &mut progress)?;
    let counts = progress.rules;

    let (numerics, layered) = (rules.numerics, rules.with_layers(program)?);
    let account = |rule: RuleId| -> Result<Vec<Diagnostic>, Error> {
        let is_on_layers = rules.layers.iter().any(|layers| layers.rules.contains(&rule));
        let program = layered.as_ref().filter(|_| is_on_layers).unwrap_or(program);
        let (definition, mut module, mut reports) = (&library.rules[rule], program.module.clone(), Vec::new());
        let note = |message: String| Diagnostic::new(Severity::Note, format!("`{}` {message}", definition.name));
        if let count @ 1.. = counts[rule].rewrites {
            return Ok(vec![note(format!("fires {count} time{}", if count == 1 { "" } else { "s" }))]);
        }
        let rewriter = &mut Rewriter::new(library, &mut module);
        let matches = find(rewriter, &Index::new(library, &[rule]));
        let matches = matches.map_err(|(arm, fault)| halted(library, program, Halt::Fault(Some(arm), fault)))?;
        let Some(first) = matches.first() else {
            let misses = nearest_misses(rewriter, rule);
            if misses.is_empty() {
                let report = note("does not fire: no op of the program is the root of its pattern".into());
                reports.push(
                    definition
                        .arms()
                        .iter()
                        .fold(report, |report, arm| library.label(report, arm.roots[0].span, "never met")),
                );
            }
            reports.extend(misses.into_iter().map(|(arm, op, miss)| report_miss(rewriter, program, arm, op, &miss)));
            return Ok(reports);
        };
        let taker = first.ops.iter().find_map(|op| *takers.get(op.index())?);
        let report = match taker {
            _ if definition.numerics > numerics => note(format!("matches, but is skipped at `--numerics {numerics}`"))
                .help(format!("pass `--numerics {}`", definition.numerics)),
            _ if !rules.stages.iter().any(|(stage, _)| stage.rules().contains(&rule)) => {
                note("matches, but is left out of this run".into())
            }
            Some(taker) => {
                let report = note(format!("matches, but `{}` takes its ops first", library.rules[taker.rule].name));
                let report = library.rules[taker.rule]
                    .arms()
                    .get(taker.arm)
                    .into_iter()
                    .fold(report, |report, arm| library.label(report, arm.span, "this applies first"));
                report.help("put the rule earlier in its set, pass it with `--with`, or `--skip` the other")
            }
            None => note("matches the input, but other rules change or erase what it needs before its turn".into()),
        };
        let report = library.label(report, library.arm(first.arm).span, "this arm");
        Ok(vec![program.point_at(report, first.ops[0], "matches here")])
    };
    subjects
        .iter()
        .map(|&rule| Ok(Account { rule, rewrites: counts[rule].rewrites, reports: account(rule)? }))
        .collect()
}

/// The attempts that got furthest, one for each cause.
fn nearest_misses(rewriter: &mut Rewriter<'_>, rule: RuleId) -> Vec<(ArmId, Op, Miss)> {
    let mut misses: Vec<(ArmId, Op, Miss)> = Vec::new();
    let arms = (0..rewriter.library.rules[rule].arms().len()).map(|arm| ArmId { rule, arm });
    for (op, arm) in crate::driver::greedy::rewritable_ops(rewriter.module).into_iter().cartesian_product(arms) {
        rewriter.state.probe = Some(Probe::default());
        if let Ok(Some(plan)) = rewriter.rewrite(arm, op) {
            rewriter.abandon(plan);
        }
        let nearest = rewriter.state.probe.take().and_then(|probe| probe.nearest).filter(|miss| miss.progress > 0);
        let is_new =
            |miss: &Miss| misses.iter().all(|(_, _, seen)| (seen.span, seen.progress) != (miss.span, miss.progress));
        misses.extend(nearest.filter(is_new).map(|miss| (arm, op, miss)));
    }
    misses.sort_by_key(|(_, _, miss)| Reverse(miss.progress));
    misses.into_iter().unique_by(|(_, _, miss)| miss.span).take(MOST_MISSES).collect()
}

fn report_miss(rewriter: &mut Rewriter<'_>, program: &Program, arm: ArmId, root: Op, miss: &Miss) -> Diagnostic {
    let library: &Library = rewriter.library;
    let values = if matches!(miss.reason, Reason::Guard | Reason::Undefined(_)) {
        guard_values(rewriter, arm, miss)
    } else {
        Vec::new()
    };
    let module: &Module = rewriter.module;
    let (cause, culprit): (String, Option<(Op, &str)>) = match &miss.reason {
        Reason::Differs(found) => {
            let constant = rewriter.value(found).ok().and_then(|value| rewriter.dataflow().splat(value));
            let shown = constant.map_or_else(
                || show(module, found),
                |(elem, scalar)| format!("a splat of {}", Val::Scalar(elem, scalar)),
            );
            let wanted = shorten(&library.text(miss.span).split_whitespace().join(" "), 60);
            let cause = match found {
                Val::None if library.arm(arm).roots[1..].iter().any(|root| root.span == miss.span) => {
                    format!("no other op of the block uses a value that `{wanted}` shares with the first root")
                }
                Val::None => format!("the pattern asks for `{wanted}`, but the program has nothing there"),
                _ => format!("the pattern asks for `{wanted}`, but the program has {shown}"),
            };
            (cause, rewriter.op(found).ok().map(|op| (op, "this is there instead")))
        }
        Reason::Unequal(bound, found) => (
            format!(
                "`{}` must be the same at each mention, but it is {} at one and {} at another",
                library.text(miss.span),
                show(module, bound),
                show(module, found)
            ),
            rewriter.op(found).ok().map(|op| (op, "the second")),
        ),
        Reason::Field(op, field, value) => {
            (format!("`{field}` is {}, which is not its default", show(module, value)), Some((*op, "has that field")))
        }
        Reason::Quantized(op) => {
            ("an op is on quantized tensors, which only a `#[quantized]` rule matches".into(), Some((*op, "quantized")))
        }
        Reason::Guard => ("a clause of the guard does not hold".into(), None),
        Reason::Undefined(why) | Reason::Refused(why) => ((*why).into(), None),
        Reason::Effects(op) => {
            ("an op below the root has effects that its pattern does not name".into(), Some((*op, "has effects")))
        }
        Reason::SecondUser(op, user) => {
            (format!("`{}` has a second user", module.name(*op)), Some((*user, "uses it too")))
        }
        Reason::LosesAttribute(op, name) => {
            (format!("the attribute `{name}` would be lost"), Some((*op, "has that attribute")))
        }
    };
    let report = Diagnostic::new(Severity::Note, format!("`{}` does not fire: {cause}", library.rules[arm.rule].name));
    let mut report = library.label(report, miss.span, "fails here");
    if culprit.is_none_or(|(op, _)| op != root) {
        report = program.point_at(report, root, "tried with this as its root");
    }
    let report = culprit.into_iter().fold(report, |report, (op, label)| program.point_at(report, op, label));
    let report = values.into_iter().fold(report, Diagnostic::note);
    match &miss.reason {
        Reason::Field(..) => report.help("name the field, keep it with `..rest`, or drop it with `..`"),
        Reason::SecondUser(..) => report.help("`#[consume]` refuses a match whose ops would have to stay"),
        Reason::LosesAttribute(_, name) => report.help(format!("if it is only a hint, add `hint \"{name}\";`")),
        _ => report,
    }
}

/// What each side of a failed comparison was, and each name in the failed text.
fn guard_values(rewriter: &mut Rewriter<'_>, arm: ArmId, miss: &Miss) -> Vec<String> {
    let (library, arm) = (rewriter.library, rewriter.library.arm(arm));
    let mut values = Vec::new();
    if let Some(ClauseKind::Test(test)) =
        arm.guard.iter().find(|clause| clause.span == miss.span).map(|clause| &clause.kind)
        && let ExprKind::Binary(_, lhs, rhs) = &test.kind
    {
        for side in [lhs, rhs].into_iter().filter(|side| !matches!(side.kind, ExprKind::Literal(_))) {
            let value = rewriter
                .in_frame(arm.slots.len(), miss.slots.iter().cloned(), |rewriter| rewriter.evaluator().eval(side));
            values.extend(value.ok().map(|value| (library.text(side.span), value)));
        }
    }
    let words = library.text(miss.span).split(|c: char| !c.is_alphanumeric() && c != '_').collect_vec();
    let named =
        arm.slots.iter().zip(&miss.slots).filter(|(slot, value)| {
            !slot.name.is_empty() && words.contains(&&*slot.name) && !matches!(value, Val::Unset)
        });
    values.extend(named.map(|(slot, value)| (slot.name.as_str(), value.clone())));
    values
        .into_iter()
        .unique_by(|(text, _)| *text)
        .map(|(text, value)| format!("`{text}` is {}", show(rewriter.module, &value)))
        .collect()
}
