//! What a campaign has to say.

use std::collections::BTreeSet;
use std::fmt;

use interp::Numerics;
use ir::diagnostic::Diagnostic;
use ir::ops::Datum;
use itertools::Itertools;
use serde_json::json;

use super::judge::{Finding, Flaw, Passed};
use crate::fuzz::report::{Replay, printed};
use crate::fuzz::tally::Verdict;
use crate::lang::{Library, RuleId};

/// A campaign ends once it has found this many different things.
const MOST_FOUND: usize = 12;
const MOST_ELEMENTS_SHOWN: usize = 24;

pub struct Report {
    pub programs: usize,
    pub rewrites: usize,
    /// Programs in which some comparison could not have shown a difference.
    pub inconclusive: usize,
    pub found: Vec<Found>,
    fired: BTreeSet<RuleId>,
    rules: usize,
}

/// A shrunk finding.
pub struct Found {
    pub diagnostic: Diagnostic,
    /// The programs and the arguments.
    pub evidence: String,
    pub replay: Replay,
    pub json: serde_json::Value,
}

impl Report {
    pub(super) fn new(rules: usize) -> Report {
        Report { programs: 0, rewrites: 0, inconclusive: 0, found: Vec::new(), fired: BTreeSet::new(), rules }
    }

    pub(super) fn add(&mut self, passed: &Passed) {
        self.rewrites += passed.rewrites.len();
        self.inconclusive += usize::from(passed.is_inconclusive);
        self.fired.extend(passed.rewrites.iter().map(|arm| arm.rule));
    }

    pub(super) fn is_full(&self) -> bool {
        self.found.len() >= MOST_FOUND
    }

    pub fn verdict(&self) -> Verdict {
        match self.rewrites {
            _ if !self.found.is_empty() => Verdict::Counterexample,
            0 => Verdict::NeverFired,
            _ if self.inconclusive == self.programs => Verdict::Unchecked,
            _ => Verdict::Ok,
        }
    }

    pub fn to_json(&self, set: &str) -> serde_json::Value {
        json!({
            "rule": set,
            "whole_set": true,
            "verdict": self.verdict().name(),
            "generated": self.programs,
            "fired": self.rewrites,
            "inconclusive": self.inconclusive,
            "rules_fired": self.fired.len(),
            "found": self.found.iter().map(|found| &found.json).collect_vec(),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { programs, rewrites, inconclusive, rules, .. } = self;
        let (fired, found) = (self.fired.len(), self.found.len());
        write!(
            f,
            "{programs} programs ({inconclusive} inconclusive), {rewrites} rewrites by {fired} of {rules} rules, {found} found"
        )
    }
}

impl Found {
    pub(super) fn new(library: &Library, finding: &Finding, number: usize) -> Found {
        let rules = finding
            .arms
            .iter()
            .map(|arm| &library.rules[arm.rule])
            .unique_by(|rule| (&rule.name, rule.span))
            .collect_vec();
        let culprit = match rules.is_empty() {
            true => "a rewrite".into(),
            false => rules.iter().map(|rule| format!("`{}`", rule.name)).join(", "),
        };
        let (kind, message) = match &finding.flaw {
            Flaw::Loop => ("loop", format!("these rules never stop rewriting: {culprit}")),
            Flaw::Fault(message) => ("fault", format!("{culprit} {message}")),
            Flaw::Invalid(reason) => ("invalid", format!("{culprit} leaves an invalid program: {reason}")),
            Flaw::Changed(difference, _) => ("changed", format!("{culprit} changes {difference}")),
            Flaw::Panic(message) => ("panic", format!("rewright panics: {message}")),
        };
        let mut diagnostic = Diagnostic::error(&message).note(format!("shrunk from random program {number}"));
        for arm in finding.arms.iter().filter_map(|arm| library.rules[arm.rule].arms().get(arm.arm)) {
            diagnostic = library.label(diagnostic, arm.span, "this arm");
        }
        let loose_level = rules.iter().map(|rule| rule.numerics).max().filter(|&level| level != Numerics::Exact);
        if let Some(level) = loose_level {
            diagnostic = diagnostic.note(format!("it takes `--numerics {level}`"));
        }
        let (before, after) = (printed(&finding.before), finding.after.as_ref().map(printed));
        let arguments = if let Flaw::Changed(_, arguments) = &finding.flaw { arguments.as_slice() } else { &[] };
        // A loose rewrite is run alone, on arguments that are not the program's.
        let replayed = if loose_level.is_none() { arguments.to_vec() } else { Vec::new() };
        let arguments = arguments.iter().map(elements).collect_vec();
        let mut evidence = format!("before:\n{before}");
        evidence.extend(after.iter().map(|after| format!("after:\n{after}")));
        evidence.extend(arguments.iter().enumerate().map(|(position, shown)| format!("%arg{position} = {shown}\n")));
        let json = json!({
            "kind": kind,
            "rules": rules.iter().map(|rule| &rule.name).collect_vec(),
            "message": message,
            "program": number,
            "before": before,
            "after": after,
            "arguments": arguments,
        });
        Found { diagnostic, evidence, replay: Replay { before, after, arguments: replayed }, json }
    }
}

fn elements(datum: &Datum) -> String {
    let Some(tensor) = datum.as_tensor() else { return datum.ty().to_string() };
    let shown = (0..tensor.len().min(MOST_ELEMENTS_SHOWN)).map(|position| tensor.show_element(position));
    format!("[{}]", shown.chain((tensor.len() > MOST_ELEMENTS_SHOWN).then(|| "…".into())).join(", "))
}
