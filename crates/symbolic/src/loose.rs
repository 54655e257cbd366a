//! Goals at a level of numerics that lets rounding change.

use interp::Numerics;
use ir::tensor::{Binary, Scalar, Tensor, Term, Unary};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::decide::{Answer, Decider, Goal, Witness, witness};
use crate::formula::Formula;
use crate::normal::{Dots, Normalizer, Zeros};
use crate::reals;
use crate::terms::Terms;

impl Decider {
    /// Bit for bit or, at a looser level, over the reals. There a failure only shows that the bits differ.
    pub fn decide(&self, terms: &mut Terms, goals: &[Goal], numerics: Numerics) -> Answer {
        if numerics == Numerics::Exact {
            return self.decide_exactly(terms, goals);
        }
        let goals: Vec<Goal> = goals.iter().map(|goal| beyond_reals(terms, goal, numerics)).collect();
        self.decide_exactly(terms, &goals)
    }
}

/// What algebra leaves of a goal. That must hold of the floats themselves, but for the signs of zeros.
fn beyond_reals(terms: &mut Terms, goal: &Goal, numerics: Numerics) -> Goal {
    let mut pairs = terms.real_pairs(&goal.pairs);
    let unrounded: FxHashMap<Term, Term> = goal.rounded.iter().copied().collect();
    for replaced in [&FxHashMap::default(), &unrounded].into_iter().dedup() {
        let rewritten = terms.substitute(&pairs.iter().map(|pair| pair.1).collect_vec(), replaced);
        let mut normalizer = Normalizer::new(terms, Dots::Whole).assuming(&goal.given);
        let mut normal = |term| normalizer.normal(term, Zeros::Alike);
        let forms = pairs.iter().zip(rewritten).map(|(pair, new)| (normal(pair.0), normal(new))).collect_vec();
        let mut unequal = reals::unequal(terms, &forms, numerics == Numerics::FastMath).into_iter();
        pairs.retain(|_| unequal.next() == Some(true));
    }
    let mut given = goal.given.clone();
    if numerics == Numerics::FastMath {
        let floats = terms.cone(pairs.iter().map(|pair| pair.0), |_| false);
        given.extend(floats.into_iter().filter(|&term| terms.is_real_element(term)).collect_vec().into_iter().map(|it| terms.unary(Unary::IsFinite, it)));
    }
    let mut without_negative_zero = |term: Term| {
        let zero = terms.number(terms.elem(term), Scalar::Int(0));
        if matches!(terms.as_constant(zero), Some(Scalar::Float(0.0))) { terms.binary(Binary::Add, term, zero) } else { term }
    };
    let pairs = pairs.into_iter().map(|(a, b)| (without_negative_zero(a), without_negative_zero(b))).collect();
    Goal { given, pairs, rounded: Vec::new() }
}

/// Inputs that meet what is given and on which the two sides are furthest apart, in each of the ways that they can
/// be. Terms that are equal over the reals may still overflow, cancel or hide a NaN.
pub fn suspects(terms: &mut Terms, goal: &Goal) -> Vec<Witness> {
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
        let (rows, columns) = formula.samples(ROWS);
        let values = formula.evaluate(rows, &columns);
        let [before, after] = [&values[1], &values[2]].map(|side| side.convert(ir::Elem::F64));
        let real = |side: &Tensor, row| if let Scalar::Float(value) = side.get(row) { value } else { f64::NAN };
        let apart = (0..rows).filter(|&row| values[0].get(row) != Scalar::Int(0)).filter_map(|row| {
            let (a, b) = (real(&before, row), real(&after, row));
            let sizes = columns.iter().map(|column| column.get(row).magnitude());
            let wildness = sizes.filter(|&size| size != 0.0).map(|size| libm::log2(size).abs()).fold(0.0, |all, it| it + all);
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
