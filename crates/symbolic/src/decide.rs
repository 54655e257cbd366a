//! Decides whether pairs of terms are equal bit for bit, by the cheapest means that can.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use ir::tensor::{Binary, Function, Scalar, Term};
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::formula::{Formula, Nodes};
use crate::normal::{Dots, Normalizer, Zeros};
use crate::search::{Row, decode};
use crate::smt::{Arithmetic, script};
use crate::solver::{Reply, Solver, Tactic};
use crate::terms::{Head, Terms, commutes};

/// Every input is tried before a solver is, if that takes at most this many values, and after one at the second.
const QUICK_EXHAUSTION: u64 = 4 << 20;
const SLOW_EXHAUSTION: u64 = 400 << 20;

/// Bounds on what is left after normal forms: the terms in all pairs, and in one question to a solver.
const MOST_DOUBTFUL_TERMS: usize = 4 << 20;
const MOST_ASKED_TERMS: usize = 20_000;
const MOST_QUESTIONS: usize = 32;
const FORMULAS_PER_QUESTION: usize = 64;

/// A pair is decided under all that is given if that is this little, and otherwise under what shares its variables.
const FEW_GIVEN: usize = 64;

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

/// Why a goal was not decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    NeedsSolver,
    TimedOut,
    SolverFailed(&'static str, String),
    Uninterpreted(String),
    TooLarge,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::NeedsSolver => f.write_str("it needs a solver"),
            Gap::TimedOut => f.write_str("the solver timed out"),
            Gap::SolverFailed(solver, said) => write!(f, "{solver} failed: {said}"),
            Gap::Uninterpreted(what) => write!(f, "it depends on what {what} computes"),
            Gap::TooLarge => f.write_str("it is too large"),
        }
    }
}

/// Whether a formula can be true.
#[derive(Clone)]
enum Finding {
    Never(Option<&'static str>),
    At(Row),
    Open(Gap),
}

/// A pair whose normal forms differ.
struct Doubt {
    given: Term,
    pair: (Term, Term),
}

/// A question that suffices for a pair, from the smallest to the pair itself.
#[derive(Clone, Copy, PartialEq)]
enum View {
    /// As `Inner`, with a variable for whatever the two sides share.
    Abstract,
    /// Without what both sides do alike to the parts in which they differ.
    Inner,
    Whole,
}

pub struct Decider {
    pub solvers: Vec<Solver>,
    /// For one solver on one question.
    pub timeout: Duration,
    findings: Mutex<FxHashMap<Nodes, Finding>>,
}

pub(crate) fn witness(formula: &Formula, row: Row) -> Witness {
    formula.variables.iter().map(|&(variable, _)| variable).zip(row).collect()
}

impl Decider {
    pub fn new(solvers: Vec<Solver>, timeout: Duration) -> Decider {
        Decider { solvers, timeout, findings: Mutex::default() }
    }

    pub(crate) fn decide_exactly(&self, terms: &mut Terms, goals: &[Goal]) -> Answer {
        let Some(doubts) = goals.iter().map(|goal| doubts(terms, goal)).collect::<Option<Vec<_>>>() else {
            return Answer::Open(Gap::TooLarge);
        };
        let (mut doubts, mut solvers) = (doubts.into_iter().flatten().collect_vec(), BTreeSet::new());
        let (mut size, mut seen) = (0, FxHashSet::default());
        for doubt in &doubts {
            let differs = doubt.differs(terms, View::Whole);
            let formula = Formula::of(terms, &[differs]);
            size += formula.nodes.len();
            if size > MOST_DOUBTFUL_TERMS {
                return Answer::Open(Gap::TooLarge);
            }
            // A few pairs show most mistakes, and each is sampled again if it comes to that.
            if seen.len() < 32 && seen.insert(formula.nodes.clone()) && let Some(row) = formula.try_samples() {
                return Answer::Fails(witness(&formula, row));
            }
        }
        for view in [View::Abstract, View::Inner, View::Whole] {
            if let Err(answer) = self.settle(terms, &mut doubts, view, &mut solvers) {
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
        view: View,
        solvers: &mut BTreeSet<&'static str>,
    ) -> Result<(), Answer> {
        let mut questions = IndexMap::<Nodes, (Term, Vec<usize>), FxBuildHasher>::default();
        for (index, doubt) in doubts.iter().enumerate() {
            let differs = doubt.differs(terms, view);
            let wider = if view == View::Abstract { View::Inner } else { View::Whole };
            if view == View::Whole || differs != doubt.differs(terms, wider) {
                questions.entry(Formula::of(terms, &[differs]).nodes).or_insert((differs, Vec::new())).1.push(index);
            }
        }
        let (mut dispelled, mut hard) = (vec![false; doubts.len()], Vec::new());
        let mut conclude = |formula: &Formula, finding, indices: &[usize]| {
            match finding {
                Finding::Never(solver) => {
                    solvers.extend(solver);
                    indices.iter().for_each(|&index| dispelled[index] = true);
                }
                Finding::At(row) if view == View::Whole => return Err(Answer::Fails(witness(formula, row))),
                Finding::Open(gap) if view == View::Whole => return Err(Answer::Open(gap)),
                _ => {}
            }
            Ok(())
        };
        for (differs, indices) in questions.into_values() {
            let formula = Formula::of(terms, &[differs]);
            match self.remembered(&formula, || search(&formula, QUICK_EXHAUSTION)) {
                Some(finding) => conclude(&formula, finding, &indices)?,
                None => hard.push((differs, indices)),
            }
        }
        for (number, batch) in hard.chunks(FORMULAS_PER_QUESTION).enumerate() {
            let any = terms.any(batch.iter().map(|&(differs, _)| differs));
            let formula = Formula::of(terms, &[any]);
            let is_too_large = number >= MOST_QUESTIONS || formula.nodes.len() > MOST_ASKED_TERMS;
            let finding = if is_too_large { None } else { self.remembered(&formula, || Some(self.solve(terms, any, view))) };
            let indices = batch.iter().flat_map(|(_, indices)| indices).copied().collect_vec();
            conclude(&formula, finding.unwrap_or(Finding::Open(Gap::TooLarge)), &indices)?;
        }
        let mut dispelled = dispelled.into_iter();
        doubts.retain(|_| dispelled.next() == Some(false));
        Ok(())
    }

    fn remembered(&self, formula: &Formula, find: impl FnOnce() -> Option<Finding>) -> Option<Finding> {
        let findings = || self.findings.lock().unwrap_or_else(PoisonError::into_inner);
        let known = findings().get(&formula.nodes).cloned();
        known.or_else(|| {
            let finding = find()?;
            // A narrow view gets less time, and so its failure says nothing of the same formula as a whole one.
            if formula.nodes.len() < 1000 && !matches!(finding, Finding::Open(_)) {
                findings().insert(formula.nodes.clone(), finding.clone());
            }
            Some(finding)
        })
    }

    fn solve(&self, terms: &mut Terms, root: Term, view: View) -> Finding {
        let formula = Formula::of(terms, &[root]);
        let (short, has_choices) = (self.timeout / 8, formula.nodes.iter().any(|node| node.head == Head::Pick));
        if has_choices && let finding @ (Finding::Never(_) | Finding::At(_)) = self.ask(&formula, Arithmetic::Uninterpreted, short) {
            return finding;
        }
        let mut finding = self.ask(&formula, Arithmetic::Exact, short);
        if view != View::Whole || !matches!(finding, Finding::Open(_)) {
            return finding;
        }
        if let Some(found) = search(&formula, if self.solvers.is_empty() { SLOW_EXHAUSTION / 8 } else { SLOW_EXHAUSTION }) {
            return found;
        }
        if let Finding::Open(Gap::TimedOut) = finding {
            finding = self.ask(&formula, Arithmetic::Exact, self.timeout);
        }
        if let Finding::Open(Gap::TimedOut) = finding && let Some(row) = self.ask_of_one_variable(terms, root, &formula) {
            return Finding::At(row);
        }
        finding
    }

    /// Gives each solver and tactic a turn, until one answers.
    fn ask(&self, formula: &Formula, arithmetic: Arithmetic, limit: Duration) -> Finding {
        let is_product = |head| matches!(head, Head::Function(Function::Binary(Binary::Multiply | Binary::Divide | Binary::Remainder)));
        let suits_integers = formula.nodes.iter().all(|node| node.elem.float_kind().is_none())
            && formula.nodes.iter().any(|node| is_product(node.head));
        let (script, mut gap) = (script(formula, arithmetic), Gap::NeedsSolver);
        for (solver, &tactic) in iproduct!(&self.solvers, &[Tactic::Bits, Tactic::Integers][..=usize::from(suits_integers)]) {
            match solver.ask(&script.text, tactic, limit) {
                Some(Reply::Unsatisfiable) => return Finding::Never(Some(solver.name)),
                Some(Reply::Satisfiable(bits)) => {
                    let row: Row = formula.variables.iter().zip(bits).map(|(&(_, elem), bits)| decode(elem, bits)).collect();
                    match script.uninterpreted.clone() {
                        _ if row.len() == formula.variables.len() && formula.is_true_at(&row) => return Finding::At(row),
                        Some(what) => return Finding::Open(Gap::Uninterpreted(what)),
                        None => gap = Gap::SolverFailed(solver.name, "its counterexample is none".into()),
                    }
                }
                Some(Reply::TimedOut) => gap = Gap::TimedOut,
                Some(Reply::Failed(said)) if gap == Gap::NeedsSolver => gap = Gap::SolverFailed(solver.name, said),
                Some(Reply::Failed(_)) | None => {}
            }
        }
        Finding::Open(gap)
    }

    /// Looks for a counterexample only, with all variables but one fixed at values that meet what is given.
    fn ask_of_one_variable(&self, terms: &mut Terms, root: Term, formula: &Formula) -> Option<Row> {
        const TRIES: usize = 4;
        let ((rows, columns), mut tried) = (formula.samples(256), 0);
        for (row, free) in iproduct!(0..rows, 0..formula.variables.len()).filter(|_| formula.variables.len() > 1) {
            let mut values: Row = columns.iter().map(|column| column.get(row)).collect();
            let fixed = formula.variables.iter().zip(&values).enumerate().filter(|&(at, _)| at != free);
            let fixed = fixed.map(|(_, (&(variable, elem), &value))| (variable, terms.constant(elem, value))).collect();
            let narrowed = terms.substitute(&[root], &fixed);
            let narrowed = Formula::of(terms, &narrowed);
            // Most rows break what is given, and leave nothing to ask. The first are corners.
            if narrowed.variables.is_empty() || row < 8 || row % 4 != 0 {
                continue;
            }
            if let Finding::At(found) = self.ask(&narrowed, Arithmetic::Exact, self.timeout / 16) {
                values[free] = found[0];
                return Some(values).filter(|values| formula.is_true_at(values));
            }
            tried += 1;
            (tried < TRIES).then_some(())?;
        }
        None
    }
}

/// What samples show or, within this much work, all inputs.
fn search(formula: &Formula, most_work: u64) -> Option<Finding> {
    formula.try_samples().map(Finding::At).or_else(|| {
        formula.work_to_exhaust().filter(|&work| work <= most_work)?;
        Some(formula.exhaust().map_or(Finding::Never(None), Finding::At))
    })
}

/// Nothing if there is no room for the normal forms.
fn doubts(terms: &mut Terms, goal: &Goal) -> Option<Vec<Doubt>> {
    let mut pairs = goal.pairs.clone();
    for dots in [Dots::Whole, Dots::Expanded] {
        pairs.retain(|(a, b)| a != b);
        if pairs.is_empty() {
            return Some(Vec::new());
        }
        let mut normalizer = Normalizer::new(terms, dots).assuming(&goal.given);
        pairs = pairs.into_iter().map(|(a, b)| (normalizer.normal(a, Zeros::Signed), normalizer.normal(b, Zeros::Signed))).collect();
    }
    let mut normalizer = Normalizer::new(terms, Dots::Expanded);
    let given = goal.given.iter().map(|&condition| normalizer.normal(condition, Zeros::Signed)).collect_vec();
    (terms.room() > 0).then_some(())?;
    let variables = |terms: &Terms, roots: &[Term]| {
        terms.cone(roots.iter().copied(), |_| false).into_iter().filter(|&term| terms.head(term) == Head::Variable).collect_vec()
    };
    let about = given.iter().filter(|_| given.len() > FEW_GIVEN);
    let about = about.flat_map(|&it| variables(terms, &[it]).into_iter().map(move |variable| (variable, it))).into_group_map();
    let doubt = |(a, b): (Term, Term)| {
        let relevant = match given.len() {
            0..=FEW_GIVEN => given.clone(),
            _ => variables(terms, &[a, b]).iter().filter_map(|it| about.get(it)).flatten().copied().unique().take(FEW_GIVEN).collect(),
        };
        let parts = terms.parts(a).zip(terms.parts(b)).map_or(vec![(a, b)], |(a, b)| a.into_iter().zip(b).collect());
        let given = terms.all(relevant);
        parts.into_iter().filter(|(a, b)| a != b).map(move |pair| Doubt { given, pair })
    };
    Some(pairs.into_iter().filter(|(a, b)| a != b).unique().flat_map(doubt).collect())
}

impl Doubt {
    /// A boolean that is true wherever the pair differs.
    fn differs(&self, terms: &mut Terms, view: View) -> Term {
        let (a, b) = if view == View::Whole { self.pair } else { innermost(terms, self.pair) };
        let same = terms.same(a, b);
        let differs = terms.not(same);
        let differs = terms.binary(Binary::And, self.given, differs);
        if view != View::Abstract {
            return differs;
        }
        let ours: FxHashSet<Term> = terms.cone([a], |_| false).into_iter().collect();
        let is_shared = |terms: &Terms, term: Term| {
            ours.contains(&term) && !terms.elem(term).is_complex() && !matches!(terms.head(term), Head::List(_))
        };
        let mut shared = terms.cone([b], |term| is_shared(terms, term));
        shared.retain(|&term| is_shared(terms, term) && !terms.operands(term).is_empty());
        let variables = shared.into_iter().map(|term| (term, terms.variable(terms.elem(term)))).collect();
        terms.substitute(&[differs], &variables)[0]
    }
}

/// Goes down for as long as the two terms differ in only one operand.
fn innermost(terms: &Terms, mut pair: (Term, Term)) -> (Term, Term) {
    let mut deepest = pair;
    loop {
        let (ours, theirs) = (terms.operands(pair.0), terms.operands(pair.1));
        let kind = |term| (if let Head::List(_) = terms.head(term) { Head::List(0) } else { terms.head(term) }, terms.elem(term));
        let swaps = matches!(terms.head(pair.0), Head::Function(function) if commutes(function));
        let crossed = swaps && ours.len() == theirs.len() && (ours[0] == theirs[1] || ours[1] == theirs[0]);
        let theirs_at = |at: usize| theirs[at ^ usize::from(crossed)];
        if kind(pair.0) != kind(pair.1) || ours.len() != theirs.len() {
            return deepest;
        }
        match ours.iter().enumerate().map(|(at, &own)| (own, theirs_at(at))).filter(|(a, b)| a != b).unique().exactly_one() {
            Ok((a, b)) if terms.elem(a) == terms.elem(b) => pair = (a, b),
            _ => return deepest,
        }
        if !matches!(terms.head(pair.0), Head::List(_)) && !terms.elem(pair.0).is_complex() {
            deepest = pair;
        }
    }
}
