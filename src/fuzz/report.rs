//! Says what the fuzzer found.

use interp::{Numerics, Outcome};
use ir::Module;
use ir::diagnostic::{Diagnostic, Severity};
use ir::ops::Datum;
use ir::tensor::Tensor;
use itertools::Itertools;
use mlir::text::{self, Form};

use super::judge::{Disagreement, Wrong};
use super::shrink::Refutation;
use super::spell;
use super::tally::{Hint, Report, Tally, Verdict};
use crate::lang::Library;
use crate::lang::library::Rule;
use crate::lang::tree::Span;

const MOST_ELEMENTS_SHOWN: usize = 64;

pub fn printed(module: &Module) -> String {
    printed_as(module, Form::Custom)
}

pub fn printed_as(module: &Module, form: Form) -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = text::print(module, form, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The functions of a module, without the module around them.
fn functions(module: &Module) -> String {
    let text = printed(module);
    text.lines().filter(|line| line.starts_with(' ')).join("\n")
}

fn nested(tensor: &Tensor, axis: usize, first: usize) -> String {
    let Some(&size) = tensor.shape().get(axis) else { return tensor.show_element(first) };
    let stride = tensor.shape()[axis + 1..].iter().product::<i64>() as usize;
    format!("[{}]", (0..size as usize).map(|index| nested(tensor, axis + 1, first + index * stride)).join(", "))
}

fn show(datum: &Datum) -> String {
    match datum {
        Datum::Tensor(tensor) if tensor.len() > MOST_ELEMENTS_SHOWN => {
            format!(
                "{}, and {} more",
                (0..16).map(|position| tensor.show_element(position)).join(", "),
                tensor.len() - 16
            )
        }
        Datum::Tensor(tensor) => nested(tensor, 0, 0),
        Datum::Token => "a token".into(),
        Datum::Tuple(members) => format!("({})", members.iter().map(show).join(", ")),
    }
}

fn show_inputs(inputs: &[Datum]) -> String {
    inputs.iter().enumerate().map(|(index, input)| format!("  %arg{index} = {}", show(input))).join("\n")
}

fn show_outcome(outcome: &Outcome) -> String {
    let effects = outcome
        .effects
        .iter()
        .take(8)
        .map(|effect| format!("  runs {}({})", effect.label(), effect.operands.iter().map(show).join(", ")));
    let results = outcome.results.iter().map(|result| format!("  {}", show(result)));
    Some(effects.chain(results).join("\n")).filter(|lines| !lines.is_empty()).unwrap_or("  nothing".into())
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).join("\n")
}

/// What it takes to see a counterexample again.
pub struct Replay {
    pub before: String,
    pub after: Option<String>,
    pub arguments: Vec<Datum>,
}

/// One arm that failed.
pub struct Finding<'r> {
    pub library: &'r Library,
    pub rule: &'r Rule,
    pub arm: usize,
    pub tally: &'r Tally,
}

impl Report {
    /// Points at the branches that no compared case took.
    pub fn gaps(&self, library: &Library, untaken: &[Span]) -> Option<Diagnostic> {
        let name = &library.rules[self.rule].name;
        let note = Diagnostic::new(Severity::Note, format!("parts of `{name}` were not checked"))
            .help("a `test` that takes one gives the fuzzer a start");
        (!untaken.is_empty()).then(|| {
            untaken.iter().fold(note, |note, &span| library.label(note, span, "no case that was compared took this"))
        })
    }

    /// For a rule that is unchecked, and does not say why.
    pub fn unexcused(&self, library: &Library) -> Option<Diagnostic> {
        let rule = Some(&library.rules[self.rule])
            .filter(|_| self.verdict() == Verdict::Unchecked && !self.passes(library))?;
        let report = Diagnostic::error(format!("the rule `{}` could not be checked", rule.name));
        let why = match self.meaningless().join(", ") {
            ops if ops.is_empty() => "an arm fired in no program that could be run".into(),
            ops => format!("these have no meaning: {ops}"),
        };
        let report = rule.span.into_iter().fold(report, |report, span| library.label(report, span, why.clone()));
        Some(report.help("declare the ops with a meaning, or say why it can't be checked: `#[unchecked(\"why\")]`"))
    }

    /// The ops whose lack of a meaning kept a case from being checked.
    pub fn meaningless(&self) -> impl Iterator<Item = &String> {
        self.arms.iter().flat_map(|tally| &tally.meaningless).unique()
    }

    pub fn findings<'r>(&'r self, library: &'r Library) -> impl Iterator<Item = Finding<'r>> {
        let failed = self.arms.iter().enumerate().filter(|(_, tally)| tally.verdict() >= Verdict::NeverFired);
        // Each case that reads a fact can show that its `join` is wrong.
        let culprit = |&(arm, tally): &(usize, &Tally)| match &tally.refutation {
            Some(Refutation { wrong: Wrong::Untrue(untrue), .. }) => Ok(untrue.at),
            _ => Err(arm),
        };
        failed.unique_by(culprit).map(move |(arm, tally)| Finding {
            library,
            rule: &library.rules[self.rule],
            arm,
            tally,
        })
    }
}

impl Finding<'_> {
    fn at_arm(&self, report: Diagnostic, label: String) -> Diagnostic {
        let span = self.rule.arms().get(self.arm).map(|arm| arm.span).or(self.rule.span);
        span.map_or(report.clone(), |span| self.library.label(report, span, label))
    }

    /// What is wrong, and where in the rule.
    pub fn headline(&self) -> Diagnostic {
        let name = &self.rule.name;
        let Some(Refutation { wrong, .. }) = &self.tally.refutation else { return self.never_fired() };
        let report =
            match wrong {
                Wrong::Fault(fault) => {
                    let report = Diagnostic::error(format!(
                        "the {} `{name}` {}",
                        if self.rule.fact().is_some() { "fact" } else { "rule" },
                        fault.message
                    ));
                    match fault.spans.first().filter(|span| span.end > span.start) {
                        Some(&span) => self.library.label(report, span, "here"),
                        None => self.at_arm(report, "this arm".into()),
                    }
                }
                Wrong::Invalid(reason) => self
                    .at_arm(Diagnostic::error(format!("the rule `{name}` leaves an invalid program")), reason.clone()),
                Wrong::Coarser(how) => self
                    .at_arm(Diagnostic::error(format!("the rule `{name}` lowers the precision of an op")), how.clone()),
                Wrong::Untrue(untrue) => {
                    let report = Diagnostic::error(format!("the fact `{name}` claims something false"));
                    untrue
                        .premises
                        .iter()
                        .cloned()
                        .fold(self.library.label(report, untrue.at, untrue.how.clone()), Diagnostic::note)
                }
                Wrong::Differs(shown) => {
                    let problem = if shown.is_of_meaning {
                        "makes a composite that is not what its declaration says"
                    } else {
                        "changes the meaning of a program"
                    };
                    let difference = &shown.difference;
                    let label = format!("{}: {} becomes {}", difference.place, difference.first, difference.second);
                    self.at_arm(Diagnostic::error(format!("the rule `{name}` {problem}")), label)
                }
            };
        match self.hints().join("; ") {
            hints if hints.is_empty() => report,
            hints => report.help(hints),
        }
    }

    pub fn hints(&self) -> Vec<String> {
        let say = |hint: &Hint| match hint {
            Hint::Level(Numerics::FastMath) => "it passes as `#[fast_math]`".into(),
            Hint::Level(level) => format!("it passes as `#[{level}]`"),
            Hint::Elements(words, guard) => format!("it passes on {words}, which a guard such as `{guard}` selects"),
        };
        self.tally.hints.iter().map(say).collect()
    }

    fn never_fired(&self) -> Diagnostic {
        let report = Diagnostic::error(format!(
            "an arm of `{}` never fired in {} programs",
            self.rule.name, self.tally.generated
        ));
        let report =
            match self.tally.obstacles.iter().max_by_key(|(_, count)| **count).filter(|_| self.rule.span.is_some()) {
                Some((obstacle, count)) => {
                    self.library.label(report, obstacle.span, format!("{}, {count} times", obstacle.why))
                }
                None => self.at_arm(report, "this arm".into()),
            };
        report.help("if it can fire, a `test` in which it does gives the fuzzer a start, and `#[sample(n in 2..5)]` narrows a name")
    }

    /// The text of what stopped the most programs.
    pub fn obstacle(&self) -> Option<&str> {
        let (obstacle, _) =
            self.tally.obstacles.iter().max_by_key(|(_, count)| **count).filter(|_| self.tally.fired == 0)?;
        self.rule.span.map(|_| self.library.text(obstacle.span))
    }

    pub fn replay(&self) -> Option<Replay> {
        let Refutation { case, wrong } = self.tally.refutation.as_ref()?;
        let (after, arguments) = match wrong {
            Wrong::Differs(shown) => (case.after.as_ref().ok().map(printed), shown.inputs.clone()),
            Wrong::Untrue(untrue) => (None, untrue.inputs.clone()),
            _ => (None, Vec::new()),
        };
        Some(Replay { before: printed(&case.before), after, arguments })
    }

    pub fn test_item(&self) -> Option<String> {
        let Refutation { case, .. } = self.tally.refutation.as_ref().filter(|_| self.rule.fact().is_none())?;
        spell::test_item(self.library, &self.rule.name, &case.before)
    }

    /// The programs, the inputs, both results, and a test to paste.
    pub fn details(&self) -> Option<String> {
        let Refutation { case, wrong } = self.tally.refutation.as_ref()?;
        let mut sections = vec![("The program", functions(&case.before))];
        if let (Ok(after), Wrong::Differs(_) | Wrong::Fault(_) | Wrong::Coarser(_)) = (&case.after, wrong) {
            sections.push(("becomes", functions(after)));
        }
        if let Wrong::Differs(shown) = wrong {
            let Disagreement { inputs, expected, found, is_of_meaning, .. } = &**shown;
            sections.push(("On", show_inputs(inputs)));
            sections.push(("it gave", show_outcome(expected)));
            sections.extend(found.iter().map(|found| {
                (if *is_of_meaning { "but is declared to give" } else { "and now gives" }, show_outcome(found))
            }));
        }
        if let Wrong::Untrue(untrue) = wrong {
            sections.push(("On", show_inputs(&untrue.inputs)));
        }
        sections.extend(self.test_item().map(|item| ("As a test:", indented(&item))));
        Some(
            sections
                .iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(title, text)| format!("{title}\n{text}"))
                .join("\n"),
        )
    }
}
