//! What came of fuzzing a rule.

use std::collections::{BTreeMap, BTreeSet};

use interp::Numerics;

use super::coverage::Coverage;
use super::shrink::Refutation;
use super::subject::Obstacle;
use crate::lang::{Library, RuleId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Ok,
    /// It changes ops that have no meaning.
    Unchecked,
    NeverFired,
    Counterexample,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Ok => "ok",
            Verdict::Unchecked => "unchecked",
            Verdict::NeverFired => "never_fired",
            Verdict::Counterexample => "counterexample",
        }
    }
}

/// What came of one arm.
#[derive(Default)]
pub struct Tally {
    pub generated: u64,
    pub fired: u64,
    /// The cases in which it refused the input.
    pub refused: u64,
    /// The cases that fired and showed something.
    pub checked: u64,
    pub obstacles: BTreeMap<Obstacle, u64>,
    /// The ops whose lack of a meaning kept a case from being checked.
    pub meaningless: BTreeSet<String>,
    /// The same for cases that hide a size or have a rare type, for which a meaning may not be built.
    /// Those show nothing, but the others still do.
    pub unbuilt: BTreeSet<String>,
    pub refutation: Option<Refutation>,
    pub hints: Vec<Hint>,
    /// Of the cases that were checked.
    pub coverage: Coverage,
}

impl Tally {
    pub fn verdict(&self) -> Verdict {
        match self {
            Tally { refutation: Some(_), .. } => Verdict::Counterexample,
            Tally { fired: 0, .. } => Verdict::NeverFired,
            _ if self.checked == 0 || !self.meaningless.is_empty() => Verdict::Unchecked,
            _ => Verdict::Ok,
        }
    }

    pub(super) fn add(&mut self, later: Tally) {
        self.generated += later.generated;
        self.fired += later.fired;
        self.refused += later.refused;
        self.checked += later.checked;
        later.obstacles.into_iter().for_each(|(obstacle, count)| *self.obstacles.entry(obstacle).or_default() += count);
        self.coverage.merge(&later.coverage);
        self.meaningless.extend(later.meaningless);
        self.unbuilt.extend(later.unbuilt);
        (self.refutation, self.hints) = (later.refutation, later.hints);
    }
}

pub struct Report {
    pub rule: RuleId,
    pub arms: Vec<Tally>,
}

impl Report {
    /// Whether the rule is `ok`, or says why it is unchecked.
    pub fn passes(&self, library: &Library) -> bool {
        self.verdict() == Verdict::Ok
            || self.verdict() == Verdict::Unchecked && library.rules[self.rule].unchecked.is_some()
    }

    pub fn coverage(&self) -> Coverage {
        let mut all = Coverage::default();
        self.arms.iter().for_each(|tally| all.merge(&tally.coverage));
        all
    }

    pub fn verdict(&self) -> Verdict {
        self.arms.iter().map(Tally::verdict).max().unwrap_or(Verdict::Ok)
    }
}

/// A narrower claim that the fuzzer could not refute.
#[derive(Clone)]
pub enum Hint {
    Level(Numerics),
    /// The element types in words, and as a guard.
    Elements(&'static str, String),
}
