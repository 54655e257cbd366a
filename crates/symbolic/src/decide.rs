//! Decides whether pairs of terms are equal bit for bit, by the cheapest means that can.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use ir::tensor::{Scalar, Term};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::cases;
use crate::doubts::{Doubt, View, doubts};
use crate::formula::{Formula, Nodes};
use crate::portfolio::{Effort, Finding, Gap};
use crate::search::Row;
use crate::solver::Solver;
use crate::terms::Terms;

/// Every input is tried before a solver is, if that takes at most this many values.
const QUICK_EXHAUSTION: u64 = 4 << 20;

/// How many pairs are tried on some inputs before anything else.
const PROBES: usize = 8;

/// Bounds on what is left after normal forms: the terms in all pairs, and in one question to a solver.
const MOST_DOUBTFUL_TERMS: usize = 1 << 20;
const MOST_ASKED_TERMS: usize = 20_000;
const MOST_QUESTIONS: usize = 32;
const FORMULAS_PER_QUESTION: usize = 64;

/// Wherever all of `given` are true, the two terms of each pair are equal.
#[derive(Clone, Default)]
pub struct Goal {
    pub given: Vec<Term>,
    /// The first of each is the original.
    pub pairs: Vec<(Term, Term)>,
    /// Constants of the second terms that a rule has computed, each with what it is the rounding of.
    pub rounded: Vec<(Term, Term)>,
}

/// A value for some variables. Any will do for the others.
pub type Witness = FxHashMap<Term, Scalar>;

pub enum Answer {
    /// By these solvers, if any was needed.
    Holds(BTreeSet<&'static str>),
    /// As far as the terms know, which take an unknown function for any.
    Fails(Witness),
    Open(Gap),
}

pub struct Decider {
    pub solvers: Vec<Solver>,
    /// For one solver on one question.
    pub timeout: Duration,
    findings: Mutex<FxHashMap<(Nodes, Effort), Finding>>,
}

pub(crate) fn witness(formula: &Formula, row: Row) -> Witness {
    formula.variables.iter().map(|&(variable, _)| variable).zip(row).collect()
}

impl Decider {
    pub fn new(solvers: Vec<Solver>, timeout: Duration) -> Decider {
        Decider { solvers, timeout, findings: Mutex::default() }
    }

    pub(crate) fn decide_exactly(&self, terms: &mut Terms, goals: &[Goal]) -> Answer {
        // A few pairs show most mistakes, and normal forms for all may take long.
        for goal in goals.iter().filter(|goal| goal.pairs.len() > PROBES) {
            let pairs = goal.pairs.iter().copied().step_by(goal.pairs.len() / PROBES).collect();
            let few = doubts(terms, &Goal { given: goal.given.clone(), pairs, rounded: Vec::new() });
            if let Err(answer) = sample(terms, &few.unwrap_or_default()) {
                return answer;
            }
        }
        let Some(doubts) = goals.iter().map(|goal| doubts(terms, goal)).collect::<Option<Vec<_>>>() else {
            return Answer::Open(Gap::TooLarge);
        };
        let (mut doubts, mut solvers) = (doubts.into_iter().flatten().collect_vec(), BTreeSet::new());
        if let Err(answer) = sample(terms, &doubts) {
            return answer;
        }
        for views in [View::Abstract, View::Inner, View::Related, View::Whole, View::Whole].array_windows() {
            if let Err(answer) = self.settle(terms, &mut doubts, *views, &mut solvers) {
                return answer;
            }
        }
        Answer::Holds(solvers)
    }

    /// Drops the doubts that this view of them dispels. The whole view leaves none, or gives the answer.
    fn settle(
        &self,
        terms: &mut Terms,
        doubts: &mut Vec<Doubt>,
        [view, wider]: [View; 2],
        solvers: &mut BTreeSet<&'static str>,
    ) -> Result<(), Answer> {
        let mut questions = IndexMap::<Nodes, (Term, Vec<usize>), FxBuildHasher>::default();
        for (index, doubt) in doubts.iter().enumerate() {
            let differs = doubt.differs(terms, view);
            if view == View::Whole || differs != doubt.differs(terms, wider) {
                questions.entry(Formula::of(terms, &[differs]).nodes).or_insert((differs, Vec::new())).1.push(index);
            }
        }
        let effort = if let View::Related | View::Whole = view { Effort::Full } else { Effort::Brief };
        let (mut dispelled, mut hard) = (vec![false; doubts.len()], Vec::new());
        let mut conclude = |formula: &Formula, finding, indices: &[usize]| {
            match finding {
                Finding::Never(solver) => {
                    solvers.extend(solver);
                    indices.iter().for_each(|&index| dispelled[index] = true);
                }
                Finding::At(row) if view == View::Whole => return Err(Answer::Fails(witness(formula, row))),
                Finding::Open(gap) if effort == Effort::Full => return Err(Answer::Open(gap)),
                _ => {}
            }
            Ok(())
        };
        for (differs, indices) in questions.into_values() {
            let formula = Formula::of(terms, &[differs]);
            match self.remembered(&formula, Effort::Search, || search(terms, differs, &formula)) {
                Some(finding) => conclude(&formula, finding, &indices)?,
                None => hard.push((differs, indices)),
            }
        }
        for (number, batch) in hard.chunks(FORMULAS_PER_QUESTION).enumerate() {
            let any = terms.any(batch.iter().map(|&(differs, _)| differs));
            let formula = Formula::of(terms, &[any]);
            let is_too_large = number >= MOST_QUESTIONS || formula.nodes.len() > MOST_ASKED_TERMS;
            let finding = if is_too_large {
                None
            } else {
                self.remembered(&formula, effort, || Some(self.solve(terms, any, effort)))
            };
            let indices = batch.iter().flat_map(|(_, indices)| indices).copied().collect_vec();
            conclude(&formula, finding.unwrap_or(Finding::Open(Gap::TooLarge)), &indices)?;
        }
        let mut dispelled = dispelled.into_iter();
        doubts.retain(|_| dispelled.next() == Some(false));
        Ok(())
    }

    pub(crate) fn remembered(
        &self,
        formula: &Formula,
        effort: Effort,
        find: impl FnOnce() -> Option<Finding>,
    ) -> Option<Finding> {
        const MOST_KEPT_TERMS: usize = 1000;
        let (key, findings) =
            ((formula.nodes.clone(), effort), || self.findings.lock().unwrap_or_else(PoisonError::into_inner));
        let known = findings().get(&key).cloned();
        known.or_else(|| {
            let finding = find()?;
            findings().extend((key.0.len() <= MOST_KEPT_TERMS).then(|| (key, finding.clone())));
            Some(finding)
        })
    }
}

/// Tries some inputs on the first few doubts that are unlike one another, and sees that all are of a size to go on with.
fn sample(terms: &mut Terms, doubts: &[Doubt]) -> Result<(), Answer> {
    let (mut size, mut seen) = (0, FxHashSet::default());
    for doubt in doubts {
        let differs = doubt.differs(terms, View::Whole);
        let formula = Formula::of(terms, &[differs]);
        size += formula.nodes.len();
        if size > MOST_DOUBTFUL_TERMS {
            return Err(Answer::Open(Gap::TooLarge));
        }
        if seen.len() < PROBES
            && seen.insert(formula.nodes.clone())
            && let Some(row) = formula.try_samples()
        {
            return Err(Answer::Fails(witness(&formula, row)));
        }
    }
    Ok(())
}

/// What can be found without a solver. `formula` is that of `root`.
fn search(terms: &mut Terms, root: Term, formula: &Formula) -> Option<Finding> {
    match formula.try_samples() {
        Some(row) => Some(Finding::At(row)),
        None if cases::is_never_true(terms, root) => Some(Finding::Never(None)),
        None => {
            formula.work_to_exhaust().filter(|&work| work <= QUICK_EXHAUSTION)?;
            Some(formula.exhaust().map_or(Finding::Never(None), Finding::At))
        }
    }
}
