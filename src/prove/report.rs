//! What came of proving a rule.

use std::collections::{BTreeMap, BTreeSet};

use interp::Numerics;
use ir::Elem;
use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use symbolic::Gap;

use crate::fuzz::report::Finding;
use crate::fuzz::tally;
use crate::lang::Library;

/// A bounded verdict needs this share of the programs that fired, and the others must be beyond the prover.
const FEWEST_PROVED_PERCENT: usize = 20;

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Counterexample,
    Unknown,
    Bounded,
    Proved,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Counterexample => "counterexample",
            Verdict::Unknown => "unknown",
            Verdict::Bounded => "bounded",
            Verdict::Proved => "proved",
        }
    }
}

/// An attempt to prove an arm for all shapes and constants.
#[derive(Default)]
pub struct Elementwise {
    /// Why that can't be done in any type.
    pub obstacle: Option<String>,
    pub(super) proved: BTreeSet<Elem>,
    /// The types that are not proved, by the reason.
    pub open: BTreeMap<String, BTreeSet<Elem>>,
    /// The facts whose claims it takes to be true.
    pub facts: BTreeSet<String>,
    pub solvers: BTreeSet<&'static str>,
}

/// An attempt to prove the programs that were generated for an arm.
#[derive(Default)]
pub struct Bounded {
    pub programs: usize,
    pub types: BTreeSet<Elem>,
    /// How many were beyond the prover, by the reason.
    pub left_out: BTreeMap<String, usize>,
    /// Why one that was within its reach was not proved.
    pub undecided: Option<String>,
    /// A composite runs as its decomposition, so nothing is proved of the op that it names.
    pub builds_composites: bool,
    pub solvers: BTreeSet<&'static str>,
}

/// What came of one arm.
#[derive(Default)]
pub struct Proof {
    pub is_refuted: bool,
    /// Why nothing was tried.
    pub obstacle: Option<String>,
    pub elementwise: Option<Elementwise>,
    pub bounded: Option<Bounded>,
}

pub struct Report {
    /// It holds any counterexample, whoever found that.
    pub fuzzed: tally::Report,
    pub is_fuzzed: bool,
    pub arms: Vec<Proof>,
}

/// The type of a comparison says little of an instance that has others.
fn telling(types: &[Elem]) -> impl Iterator<Item = Elem> {
    types.iter().copied().filter(|&elem| elem != Elem::Bool || types.iter().all_equal())
}

impl Elementwise {
    pub(super) fn add_proved(&mut self, types: &[Elem], solvers: BTreeSet<&'static str>) {
        self.proved.extend(telling(types));
        self.solvers.extend(solvers);
    }

    pub(super) fn add_open(&mut self, types: &[Elem], why: String) {
        self.open.entry(why).or_default().extend(telling(types));
    }

    /// Those with which every match is proved.
    pub fn proved_types(&self) -> BTreeSet<Elem> {
        self.proved.iter().copied().filter(|elem| self.open.values().all(|open| !open.contains(elem))).collect()
    }

    pub fn is_whole(&self) -> bool {
        self.obstacle.is_none() && self.open.is_empty() && !self.proved.is_empty()
    }

    fn shortfall(&self) -> String {
        let open = self.open.iter().map(|(why, types)| format!("in {}, {why}", listed(types)));
        let proved = Some(self.proved_types())
            .filter(|it| !it.is_empty())
            .map(|types| format!("it is proved in {}", listed(&types)));
        let all = self.obstacle.iter().cloned().chain(open).chain(proved).join("; ");
        if all.is_empty() { "it fires in no type that the prover lists".into() } else { all }
    }
}

impl Bounded {
    fn holds(&self) -> bool {
        let fired = self.programs + self.left_out.values().sum::<usize>();
        self.undecided.is_none() && self.programs > 0 && 100 * self.programs >= FEWEST_PROVED_PERCENT * fired
    }

    fn commonest_omission(&self) -> Option<&String> {
        self.left_out.iter().max_by_key(|(_, count)| **count).map(|(why, _)| why)
    }
}

/// Names the types, and whole families of them at once.
fn listed(types: &BTreeSet<Elem>) -> String {
    let is_narrow = |elem: &Elem| elem.is_float() && elem.bits() <= 8;
    let (narrow, others): (Vec<Elem>, Vec<Elem>) = types.iter().copied().partition(is_narrow);
    let has_all = narrow.len() == ir::FloatKind::ALL.into_iter().map(Elem::Float).filter(is_narrow).count();
    let narrow =
        if has_all { vec!["every float of up to 8 bits".into()] } else { narrow.iter().map(Elem::to_string).collect() };
    others.iter().map(Elem::to_string).chain(narrow).join(", ")
}

pub fn sense(numerics: Numerics) -> &'static str {
    if numerics == Numerics::Exact { "bit for bit" } else { "over the reals" }
}

impl Proof {
    pub fn is_proved(&self) -> bool {
        self.elementwise.as_ref().is_some_and(Elementwise::is_whole)
    }

    pub fn verdict(&self) -> Verdict {
        match &self.bounded {
            _ if self.is_refuted => Verdict::Counterexample,
            _ if self.is_proved() => Verdict::Proved,
            Some(bounded) if bounded.holds() => Verdict::Bounded,
            _ => Verdict::Unknown,
        }
    }

    /// The solvers that its verdict rests on.
    pub fn solvers(&self) -> BTreeSet<&'static str> {
        match (self.verdict(), &self.elementwise, &self.bounded) {
            (Verdict::Proved, Some(proof), _) => proof.solvers.clone(),
            (Verdict::Bounded, _, Some(proof)) => proof.solvers.clone(),
            _ => BTreeSet::new(),
        }
    }

    pub fn wants_solver(&self) -> bool {
        let wanted = Gap::NeedsSolver.to_string();
        self.elementwise.iter().any(|it| it.open.contains_key(&wanted))
            || self.bounded.iter().any(|it| it.undecided.as_ref() == Some(&wanted))
    }

    /// What its verdict covers, and why it is no stronger.
    pub fn explanation(&self, numerics: Numerics) -> String {
        let mut parts = Vec::new();
        match (self.verdict(), &self.elementwise, &self.bounded) {
            (Verdict::Counterexample, ..) => return String::new(),
            (Verdict::Proved, Some(proof), _) => {
                parts.push(format!("{} in {}", sense(numerics), listed(&proof.proved)));
                parts.extend(
                    (!proof.facts.is_empty()).then(|| format!("given the facts {}", proof.facts.iter().join(", "))),
                );
            }
            (Verdict::Bounded, _, Some(proof)) => {
                parts.push(format!("{} on all inputs of {} programs", sense(numerics), proof.programs));
                let left_out: usize = proof.left_out.values().sum();
                parts.extend(
                    proof.commonest_omission().map(|why| format!("{left_out} more were left out, mostly as {why}")),
                );
                parts.extend(proof.builds_composites.then(|| "what a composite's name says is only fuzzed".into()));
            }
            (_, _, Some(proof)) => {
                let why = proof.undecided.as_ref().or(proof.commonest_omission());
                parts.push(
                    why.map_or("no program could be compared".into(), |why| format!("on generated programs, {why}")),
                );
            }
            _ => parts.extend(self.obstacle.clone()),
        }
        let shortfall = self.elementwise.as_ref().filter(|proof| !proof.is_whole()).map(Elementwise::shortfall);
        parts.extend(shortfall.map(|why| format!("for all shapes and constants, {why}")));
        parts.extend(
            Some(self.solvers())
                .filter(|it| !it.is_empty())
                .map(|solvers| format!("by {}", solvers.iter().join(" and "))),
        );
        parts.join("; ")
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.arms.iter().map(Proof::verdict).min().unwrap_or(Verdict::Unknown)
    }

    /// What the fuzzer found that still matters: all of it or, once the rule is proved, only counterexamples.
    pub fn findings<'a>(&'a self, library: &'a Library) -> impl Iterator<Item = Finding<'a>> {
        self.fuzzed.findings(library).filter(|finding| !self.is_moot() || finding.tally.refutation.is_some())
    }

    pub fn unexcused(&self, library: &Library) -> Option<Diagnostic> {
        self.fuzzed.unexcused(library).filter(|_| !self.is_moot())
    }

    fn is_moot(&self) -> bool {
        !self.is_fuzzed || self.verdict() == Verdict::Proved
    }

    /// Whether it is not refuted and, short of a proof, passes the fuzzer.
    pub fn passes(&self, library: &Library) -> bool {
        match self.verdict() {
            Verdict::Counterexample => false,
            Verdict::Proved => true,
            _ => !self.is_fuzzed || self.fuzzed.passes(library),
        }
    }
}
