//! Goals at a level of numerics that lets rounding change.

use std::collections::BTreeSet;

use interp::Numerics;
use ir::tensor::{Binary, Function, Scalar, Tensor, Term, Unary};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::decide::{Answer, Decider, Goal, Witness, witness};
use crate::formula::Formula;
use crate::normal::{Dots, Normalizer, Zeros};
use crate::search::Draw;
use crate::solver::{Reply, Solver, Tactic};
use crate::terms::{Head, Terms};
use crate::{reals, smt};

/// The most pairs that a solver is asked about as real numbers.
const MOST_REAL_PAIRS: usize = 256;

impl Decider {
    /// Bit for bit or, at a looser level, over the reals. There a failure only shows that the bits differ.
    pub fn decide(&self, terms: &mut Terms, goals: &[Goal], numerics: Numerics) -> Answer {
        if numerics == Numerics::Exact {
            return self.decide_exactly(terms, goals);
        }
        let (mut solvers, mut left) = (BTreeSet::new(), Vec::new());
        for goal in goals {
            // Integers are exact at every level.
            let (floats, mut pairs): (Vec<_>, Vec<_>) =
                terms.real_pairs(&goal.pairs).into_iter().partition(|it| terms.elem(it.0).is_float());
            let floats = beyond_algebra(terms, floats, goal, numerics);
            match self.ask_over_reals(terms, &floats, &goal.given) {
                Some(solver) => _ = solvers.insert(solver),
                None => pairs.extend(floats),
            }
            left.push(in_floats(terms, pairs, goal.given.clone(), numerics));
        }
        match self.decide_exactly(terms, &left) {
            Answer::Holds(others) => Answer::Holds(&solvers | &others),
            Answer::Fails(mut witness) => {
                witness.retain(|_, value| is_promised(*value, numerics));
                Answer::Fails(witness)
            }
            open => open,
        }
    }

    /// The solver that shows the pairs to be equal as real numbers, if they have comparisons or extrema and one does.
    fn ask_over_reals(&self, terms: &mut Terms, pairs: &[(Term, Term)], given: &[Term]) -> Option<&'static str> {
        (1..=MOST_REAL_PAIRS).contains(&pairs.len()).then_some(())?;
        let mut normalizer = Normalizer::new(terms, Dots::Expanded);
        let pairs = pairs.iter().map(|&(a, b)| [a, b].map(|side| normalizer.normal(side, Zeros::Alike))).collect_vec();
        let has = |terms: &Terms, roots: Vec<Term>, is_wanted: fn(Function) -> bool| {
            terms
                .cone(roots, |_| false)
                .into_iter()
                .any(|it| matches!(terms.head(it), Head::Function(function) if is_wanted(function)))
        };
        has(terms, pairs.concat(), chooses).then_some(())?;
        // A guard has tested rounded numbers, so only what it says of the constants themselves is true of the reals.
        let computes =
            |it| !matches!(it, Function::Compare(..) | Function::Unary(Unary::Not | Unary::Abs | Unary::Negate));
        let is_plain = |&it: &Term| {
            !has(terms, vec![it], computes) && {
                let formula = Formula::of(terms, &[it]);
                formula.nodes.iter().all(|node| node.head != Head::Same) && smt::reals::script(&formula).is_some()
            }
        };
        let mut conditions = given.iter().copied().filter(is_plain).collect_vec();
        let same = pairs.into_iter().map(|[a, b]| terms.same(a, b)).collect_vec();
        let all_same = terms.all(same);
        conditions.push(terms.not(all_same));
        let root = terms.all(conditions);
        let script = smt::reals::script(&Formula::of(terms, &[root]))?;
        let shows = |solver: &&Solver| {
            matches!(solver.ask(&script, Tactic::Bits, self.timeout / 8), Some(Reply::Unsatisfiable))
        };
        self.solvers.iter().find(shows).map(|solver| solver.name)
    }
}

fn chooses(function: Function) -> bool {
    matches!(
        function,
        Function::Select
            | Function::Unary(Unary::Abs | Unary::Sign)
            | Function::Binary(Binary::Maximum | Binary::Minimum)
    )
}

/// Whether a loose rule can be held to anything on this number. See [`Draw::Moderate`].
fn is_promised(number: Scalar, numerics: Numerics) -> bool {
    match number {
        Scalar::Float(value) if value.is_finite() => value == 0.0 || (1e-46..1e40).contains(&value.abs()),
        Scalar::Float(_) => numerics == Numerics::Rounding,
        _ => true,
    }
}

/// The pairs that algebra does not show to be equal.
fn beyond_algebra(
    terms: &mut Terms,
    mut pairs: Vec<(Term, Term)>,
    goal: &Goal,
    numerics: Numerics,
) -> Vec<(Term, Term)> {
    let unrounded: FxHashMap<Term, Term> = goal.rounded.iter().copied().collect();
    for replaced in [&FxHashMap::default(), &unrounded].into_iter().dedup() {
        let rewritten = terms.substitute(&pairs.iter().map(|pair| pair.1).collect_vec(), replaced);
        let mut normalizer = Normalizer::new(terms, Dots::Whole).assuming(&goal.given);
        let mut normal = |term| normalizer.normal(term, Zeros::Alike);
        let forms = pairs.iter().zip(rewritten).map(|(pair, new)| (normal(pair.0), normal(new))).collect_vec();
        let mut unequal = reals::unequal(terms, &forms, numerics == Numerics::FastMath).into_iter();
        pairs.retain(|_| unequal.next() == Some(true));
    }
    pairs
}

/// That the pairs are equal as floats, but for the signs of zeros.
fn in_floats(terms: &mut Terms, pairs: Vec<(Term, Term)>, mut given: Vec<Term>, numerics: Numerics) -> Goal {
    if numerics == Numerics::FastMath {
        let floats = terms.cone(pairs.iter().map(|pair| pair.0), |_| false);
        given.extend(
            floats
                .into_iter()
                .filter(|&term| terms.is_real_element(term))
                .collect_vec()
                .into_iter()
                .map(|it| terms.unary(Unary::IsFinite, it)),
        );
    }
    let mut without_negative_zero = |term: Term| {
        let zero = terms.number(terms.elem(term), Scalar::Int(0));
        if matches!(terms.as_constant(zero), Some(Scalar::Float(0.0))) {
            terms.binary(Binary::Add, term, zero)
        } else {
            term
        }
    };
    let pairs = pairs.into_iter().map(|(a, b)| (without_negative_zero(a), without_negative_zero(b))).collect();
    Goal { given, pairs, rounded: Vec::new() }
}

/// Inputs that meet what is given and on which the two sides are furthest apart, in each of the ways that they can
/// be. Terms that are equal over the reals may still overflow, cancel or hide a NaN.
pub fn suspects(terms: &mut Terms, goal: &Goal, numerics: Numerics) -> Vec<Witness> {
    const ROWS: usize = 4096;
    const MOST_PAIRS: usize = 4;
    const OF_EACH_KIND: usize = 3;
    let (given, pairs) = (terms.all(goal.given.iter().copied()), terms.real_pairs(&goal.pairs));
    let mut found = Vec::new();
    for &(a, b) in pairs.iter().filter(|(a, b)| a != b).take(MOST_PAIRS) {
        let mut normalizer = Normalizer::new(terms, Dots::Expanded);
        let roots = [given, a, b].map(|root| normalizer.normal(root, Zeros::Signed));
        if terms.room() == 0 {
            break;
        }
        let formula = Formula::of(terms, &roots);
        let (rows, columns) = formula.samples(ROWS, Draw::Moderate);
        let values = formula.evaluate(rows, &columns);
        let [before, after] = [&values[1], &values[2]].map(|side| side.convert(ir::Elem::F64));
        let real = |side: &Tensor, row| if let Scalar::Float(value) = side.get(row) { value } else { f64::NAN };
        let is_meant = |&row: &usize| {
            values[0].get(row) != Scalar::Int(0) && columns.iter().all(|it| is_promised(it.get(row), numerics))
        };
        let apart = (0..rows).filter(is_meant).filter_map(|row| {
            let (a, b) = (real(&before, row), real(&after, row));
            let sizes = columns.iter().map(|column| column.get(row).magnitude());
            let wildness =
                sizes.filter(|&size| size != 0.0).map(|size| libm::log2(size).abs()).fold(0.0, |all, it| it + all);
            let (kind, distance) = match (a.is_finite(), b.is_finite()) {
                (true, true) if a != b => (0, (a - b).abs() / a.abs().max(b.abs())),
                (true, true) | (false, false) => return None,
                (is_finite, _) => (1 + u8::from(is_finite), 1.0),
            };
            let class = if wildness.is_finite() { u8::from(wildness > 8.0 * columns.len() as f64) } else { 2 };
            Some(((kind, class), (distance, row)))
        });
        for (_, mut rows) in apart.into_group_map().into_iter().sorted_by_key(|(kind, _)| *kind) {
            rows.sort_by(|a, b| b.0.total_cmp(&a.0));
            // The furthest apart have mostly cancelled, which excuses them. A steady error shows in the middle.
            let chosen = rows.iter().take(OF_EACH_KIND).chain(rows.get(rows.len() / 2)).map(|&(_, row)| row).unique();
            found.extend(chosen.map(|row| witness(&formula, columns.iter().map(|column| column.get(row)).collect())));
        }
    }
    found
}
