//! What a run did, or why it stopped.

use std::collections::{BTreeMap, BTreeSet};

use ir::ops::{Datum, EvalError};
use ir::{Attr, Dict, Name, Op};
use rustc_hash::FxHashSet;

/// What reports call an op: its name, and its target if it has one.
pub fn label(name: Name, attributes: &Dict) -> String {
    let target = attributes.get("call_target_name").and_then(Attr::as_str);
    match target.or_else(|| Some(attributes.get("callee")?.as_symbol()?.as_str())) {
        Some(target) => format!("{name} @{target}"),
        None => name.to_string(),
    }
}

/// One execution of an op that is not pure.
#[derive(Clone, Debug)]
pub struct Effect {
    pub op: Op,
    pub name: Name,
    /// Attributes of both kinds, without those that spell out a default.
    pub attributes: Dict,
    pub operands: Vec<Datum>,
}

impl Effect {
    /// The op's name, and its target if it has one.
    pub fn label(&self) -> String {
        label(self.name, &self.attributes)
    }
}

/// An op whose results were made up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MadeUp {
    /// See [`Effect::label`].
    pub label: String,
    /// The same for two ops that stand for one function. A region that could not be run is part of that.
    pub identity: u64,
}

/// What a run did. With several processes, the results and the effects are those of one after another.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub results: Vec<Datum>,
    pub effects: Vec<Effect>,
    pub made_up: BTreeMap<Op, MadeUp>,
    /// The first op that had a result which the specification leaves open.
    pub unspecified: Option<Op>,
    /// The first of those with a field that promised too much, and what it promised.
    pub broken_promise: Option<(Op, &'static str)>,
    /// Whether an op rounded in an order that the specification leaves open.
    pub is_unordered: bool,
    /// The regions of branches and loops that ran, by their ops and positions.
    pub entered: FxHashSet<(Op, usize)>,
    pub steps: u64,
}

impl Outcome {
    /// The ops and custom-call targets whose results were made up.
    pub fn opaque(&self) -> BTreeSet<String> {
        self.made_up.values().map(|op| op.label.clone()).collect()
    }

    /// The ops whose results were made up in only one of two runs. Nothing if the runs differ in which effects happen,
    /// as that is not made up.
    pub fn made_up_apart(&self, other: &Outcome) -> Option<BTreeSet<String>> {
        let [ours, theirs] = [self, other].map(|it| it.effects.iter().map(|effect| (effect.name, &effect.attributes)));
        ours.eq(theirs).then_some(())?;
        let [ours, theirs] = [self, other].map(|outcome| outcome.made_up.values().collect::<BTreeSet<_>>());
        Some(ours.symmetric_difference(&theirs).map(|op| op.label.clone()).collect())
    }

    /// Adds what another process did, and gives its results.
    pub(crate) fn absorb(&mut self, other: Outcome) -> Vec<Datum> {
        self.effects.extend(other.effects);
        self.made_up.extend(other.made_up);
        self.unspecified = self.unspecified.or(other.unspecified);
        self.broken_promise = self.broken_promise.or(other.broken_promise);
        self.is_unordered |= other.is_unordered;
        self.entered.extend(other.entered);
        self.steps = self.steps.saturating_add(other.steps);
        other.results
    }
}

/// Why a run stopped, and at which op.
#[derive(Clone, Debug)]
pub struct Failure {
    pub op: Op,
    pub error: EvalError,
}
