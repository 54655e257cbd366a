//! The pairs of a goal whose normal forms differ, and the questions that would dispel each.

use ir::tensor::{Binary, Direction, Function, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decide::Goal;
use crate::normal::{Dots, Normalizer, Zeros};
use crate::terms::{Head, Terms, commutes};

/// The most of what is given that one question takes in.
const MOST_GIVEN: usize = 64;

pub struct Doubt {
    /// What is given of the pair's variables and of those that this ties to them, and all that is given.
    related: Term,
    given: Term,
    pair: (Term, Term),
}

/// A question that suffices for a pair, from the smallest to the pair itself.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// As `Inner`, with a variable for whatever the two sides share.
    Abstract,
    /// As `Related`, without what both sides do alike to the parts in which they differ.
    Inner,
    /// Without what is given of other variables.
    Related,
    Whole,
}

fn variables(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    terms
        .cone(roots.iter().copied(), |_| false)
        .into_iter()
        .filter(|&term| terms.head(term) == Head::Variable)
        .collect()
}

/// Nothing if there is no room for the normal forms.
pub fn doubts(terms: &mut Terms, goal: &Goal) -> Option<Vec<Doubt>> {
    let mut pairs = goal.pairs.clone();
    for dots in [Dots::Whole, Dots::Expanded] {
        pairs.retain(|(a, b)| a != b);
        if pairs.is_empty() {
            return Some(Vec::new());
        }
        let mut normalizer = Normalizer::new(terms, dots).assuming(&goal.given);
        pairs = pairs
            .into_iter()
            .map(|(a, b)| (normalizer.normal(a, Zeros::Signed), normalizer.normal(b, Zeros::Signed)))
            .collect();
    }
    let mut normalizer = Normalizer::new(terms, Dots::Expanded);
    let given = goal.given.iter().map(|&condition| normalizer.normal(condition, Zeros::Signed)).collect_vec();
    (terms.room() > 0).then_some(())?;
    let pairs = terms.real_pairs(&pairs).into_iter().filter(|(a, b)| a != b).unique().collect_vec();
    let mentions: FxHashMap<Term, Vec<Term>> =
        given.iter().filter(|_| !pairs.is_empty()).map(|&it| (it, variables(terms, &[it]))).collect();
    let about = given
        .iter()
        .flat_map(|it| mentions.get(it).into_iter().flatten().map(|&variable| (variable, *it)))
        .into_group_map();
    let doubt = |pair: (Term, Term)| {
        let (mut pending, mut related) =
            (if about.is_empty() { Vec::new() } else { variables(terms, &[pair.0, pair.1]) }, Vec::new());
        while let Some(variable) = pending.pop() {
            for &condition in about.get(&variable).into_iter().flatten().take(MOST_GIVEN) {
                if related.len() < MOST_GIVEN && !related.contains(&condition) {
                    related.push(condition);
                    pending.splice(..0, mentions[&condition].iter().copied());
                }
            }
        }
        let related = terms.all(related.into_iter().sorted());
        let given = if given.len() <= MOST_GIVEN { terms.all(given.iter().copied().sorted().dedup()) } else { related };
        Doubt { related, given, pair }
    };
    Some(pairs.into_iter().map(doubt).collect())
}

impl Doubt {
    /// A boolean that is true wherever the pair differs.
    pub fn differs(&self, terms: &mut Terms, view: View) -> Term {
        let (a, b) = if let View::Abstract | View::Inner = view { innermost(terms, self.pair) } else { self.pair };
        let same = terms.same(a, b);
        let differs = terms.not(same);
        let differs = terms.binary(Binary::And, if view == View::Whole { self.given } else { self.related }, differs);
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
fn innermost(terms: &mut Terms, mut pair: (Term, Term)) -> (Term, Term) {
    let mut deepest = pair;
    loop {
        let (ours, theirs) = (terms.operands(pair.0), terms.operands(pair.1));
        let kind = |term| {
            (if let Head::List(_) = terms.head(term) { Head::List(0) } else { terms.head(term) }, terms.elem(term))
        };
        let swaps = matches!(terms.head(pair.0), Head::Function(function) if commutes(function));
        let crossed = swaps && ours.len() == theirs.len() && (ours[0] == theirs[1] || ours[1] == theirs[0]);
        let theirs_at = |at: usize| theirs[at ^ usize::from(crossed)];
        if kind(pair.0) != kind(pair.1) || ours.len() != theirs.len() {
            return deepest;
        }
        let differing = ours.iter().enumerate().map(|(at, &own)| (own, theirs_at(at))).filter(|(a, b)| a != b);
        let only = differing.unique().exactly_one().ok();
        let is_whole = |term| terms.elem(term).float_kind().is_none();
        match only {
            Some((a, b)) if terms.elem(a) == terms.elem(b) => pair = (a, b),
            Some((a, b))
                if matches!(terms.head(pair.0), Head::Function(Function::Convert(_))) && is_whole(a) && is_whole(b) =>
            {
                return (terms.compare_integers(Direction::EQ, a, b), terms.boolean(true));
            }
            _ => return deepest,
        }
        if !matches!(terms.head(pair.0), Head::List(_)) && !terms.elem(pair.0).is_complex() {
            deepest = pair;
        }
    }
}
