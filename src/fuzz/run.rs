//! Fuzzes rules one at a time.
//!
//! The cases of an arm come in batches, each with a seed of its own, and results are added up in batch
//! order. So they do not depend on how many threads there are, nor on which other rules are fuzzed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use draw::{Elems, mix, mix_text};
use interp::Numerics;
use ir::{Elem, FloatKind, Module, Type};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::executable::hides_sizes;
use super::exhaustive;
use super::judge::{Evidence, Pair, Wrong};
use super::search::{Search, Yield};
use super::shrink::{Refutation, shrink};
use super::subject::{Case, Genome, Obstacle, Subject};
use super::vary::Corpus;
use crate::lang::library::Test;
use crate::lang::tree::Span;
use crate::lang::{Library, RuleId};
use crate::test_items;

pub const DEFAULT_CASES: u64 = 1000;

const BATCH: u64 = 125;

/// The share of its patience that an arm which fires gets for each case.
const PATIENCE_PER_CASE: u64 = 400;

/// The patience for one format of floats, which comes to four programs a case.
const SWEEP_PATIENCE: u64 = 4 * PATIENCE_PER_CASE;

/// How many cases an arm must pass before a hint says that it would hold.
const HINT_CASES: u64 = 400;

#[derive(Clone, Copy)]
pub struct Fuzzer<'a> {
    pub library: &'a Library,
    pub seed: u64,
    /// How many times each arm must fire.
    pub cases: u64,
    /// No batch starts after this, but for the first of each arm.
    pub deadline: Option<Instant>,
    /// Whether to shrink a counterexample and look for hints.
    pub explains: bool,
    /// How many programs an arm gets to fire once.
    pub patience: u64,
    /// Whether an arm that passes gets further cases in each format of floats narrower than `f32`.
    pub sweeps_floats: bool,
}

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

/// A narrower claim that the fuzzer could not refute.
#[derive(Clone, Copy)]
pub enum Hint {
    Level(Numerics),
    /// The element types in words, and as a guard.
    Elements(&'static str, &'static str),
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
    /// The same for cases that hide a size, which a meaning may need. Those show nothing, but the others still do.
    needing_sizes: BTreeSet<String>,
    pub refutation: Option<Refutation>,
    pub hints: Vec<Hint>,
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

    fn add(&mut self, later: Tally) {
        self.generated += later.generated;
        self.fired += later.fired;
        self.refused += later.refused;
        self.checked += later.checked;
        later.obstacles.into_iter().for_each(|(obstacle, count)| *self.obstacles.entry(obstacle).or_default() += count);
        self.meaningless.extend(later.meaningless);
        self.needing_sizes.extend(later.needing_sizes);
        (self.refutation, self.hints) = (later.refutation, later.hints);
    }
}

pub struct Report {
    pub rule: RuleId,
    pub arms: Vec<Tally>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.arms.iter().map(Tally::verdict).max().unwrap_or(Verdict::Ok)
    }
}

/// The tests that are most about `rule`. For one that no test runs, those of the nearest files.
pub fn nearest_tests(library: &Library, rule: RuleId) -> Vec<&Test> {
    const MOST: usize = 24;
    let breadth = |test: &Test| test.stages.iter().map(|stage| stage.rules().len()).sum::<usize>();
    let mut chosen: Vec<&Test> = library.tests.iter().filter(|test| test_items::runs_any(test, &[rule])).collect();
    chosen.sort_by_key(|test| breadth(test));
    let narrowest = chosen.first().map_or(0, |test| breadth(test));
    chosen.retain(|test| breadth(test) <= 4 * narrowest);
    if let Some(Span { file, .. }) = library.rules[rule].span.filter(|_| chosen.is_empty()) {
        let is_near = |test: &&Test| test.span.file == file || library.files[test.span.file].imports.contains(&file);
        chosen.extend(library.tests.iter().filter(is_near));
    }
    chosen.truncate(MOST);
    chosen
}

/// The inputs of the [nearest tests](nearest_tests).
pub fn examples(library: &Library, rule: RuleId) -> Vec<Module> {
    nearest_tests(library, rule)
        .into_iter()
        .filter_map(|test| Some(test_items::input(library, test).ok()?.module))
        .collect()
}

impl<'a> Fuzzer<'a> {
    pub fn new(library: &'a Library) -> Fuzzer<'a> {
        Fuzzer {
            library,
            seed: 0,
            cases: DEFAULT_CASES,
            deadline: None,
            explains: true,
            patience: 16_000,
            sweeps_floats: false,
        }
    }

    pub fn rule(&self, rule: RuleId) -> Report {
        let examples = examples(self.library, rule);
        let subjects = Subject::all_of(self.library, rule, &examples);
        Report { rule, arms: subjects.par_iter().map(|subject| self.arm(subject)).collect() }
    }

    pub fn arm(&self, subject: &Subject<'_>) -> Tally {
        // Most wrong rules fail in the first batch, so that goes alone. The others all start from what it learnt.
        let ((mut tally, corpus), mut next) = (self.batch(subject, 0, Corpus::default()), 1);
        let batches = self.cases.div_ceil(BATCH);
        let is_open = |tally: &Tally| tally.refutation.is_none() && tally.fired > 0;
        while next < batches && is_open(&tally) && self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let end = batches.min(next + rayon::current_num_threads() as u64);
            let found: Vec<Tally> =
                (next..end).into_par_iter().map(|batch| self.batch(subject, batch, corpus.clone()).0).collect();
            for later in found {
                if tally.refutation.is_none() {
                    tally.add(later);
                }
            }
            next = end;
        }
        if tally.checked == 0 {
            tally.meaningless.append(&mut tally.needing_sizes);
        }
        if self.explains && tally.refutation.is_some() {
            tally.hints = self.hints(subject, &tally);
        }
        let narrow = FloatKind::ALL.into_iter().filter(|kind| self.sweeps_floats && kind.bits() < 32);
        for (kind, batch) in narrow.zip(next..) {
            if is_open(&tally) {
                // An arm that leaves a format alone never fires in it, and that is no fault.
                let fuzzer = Fuzzer { cases: u64::MAX, patience: SWEEP_PATIENCE, ..*self };
                let subject = subject.narrowed(subject.numerics, Elems::only(Elem::Float(kind)));
                tally.add(fuzzer.batch(&subject, batch, Corpus::default()).0);
            }
        }
        tally
    }

    fn batch(&self, subject: &Subject<'_>, batch: u64, corpus: Corpus) -> (Tally, Corpus) {
        let seed = mix(mix(mix_text(self.seed, &subject.rule().name), subject.id.arm as u64), batch);
        let cases = BATCH.min(self.cases - batch * BATCH);
        let (mut search, mut tally, mut exhausted) =
            (Search::new(subject, seed, corpus), Tally::default(), FxHashSet::default());
        if batch == 0 {
            search.queue = subject.plain_examples();
        }
        let per_batch = cases * self.patience.div_ceil(PATIENCE_PER_CASE).max(4);
        let mut allowance = if batch == 0 { self.patience } else { per_batch };
        while let Some((genome, case)) = search.next(allowance) {
            if search.all.fired == 1 {
                allowance = search.all.generated + per_batch;
            }
            // A case of a kind that takes long to find is worth more inputs.
            let rarity =
                if genome.example.is_some() { u64::MAX } else { search.fresh.generated / search.fresh.fired.max(1) };
            let rounds = rarity.clamp(2, 6);
            let seeds = (0..rounds).map(|round| mix(seed, search.all.fired) / 2 * 2 + round);
            let may_exhaust = exhausted.len() as u64 <= cases / 32;
            let is_new = |inputs: &[Type]| {
                may_exhaust && exhausted.insert(inputs.iter().map(|ty| ty.element()).collect::<Vec<_>>())
            };
            let checked = tally.checked;
            if let Err(wrong) = judge(subject, &case, seeds, is_new, &mut tally) {
                tally.refutation = Some(self.explain(subject, genome, Refutation { case, wrong }));
                break;
            }
            if tally.checked > checked || !tally.meaningless.is_empty() {
                search.follow_up();
            }
            // Cases that show nothing do not count, up to a point.
            if tally.checked >= cases
                || search.all.fired >= if tally.meaningless.is_empty() { 4 * cases } else { cases }
            {
                break;
            }
        }
        let Search { all: Yield { generated, fired }, obstacles, corpus, .. } = search;
        (Tally { generated, fired, obstacles, ..tally }, corpus)
    }

    fn explain(&self, subject: &Subject<'_>, genome: Genome, found: Refutation) -> Refutation {
        if self.explains { shrink(subject, genome, found) } else { found }
    }

    /// The strictest looser level, and the widest classes of element types, at which the arm passes.
    fn hints(&self, subject: &Subject<'_>, tally: &Tally) -> Vec<Hint> {
        let Some(Refutation { wrong: Wrong::Differs(shown), case }) = &tally.refutation else { return Vec::new() };
        let quick =
            Fuzzer { cases: HINT_CASES, deadline: None, explains: false, patience: 150, sweeps_floats: false, ..*self };
        let holds = |numerics, elems| {
            let tally = quick.arm(&subject.narrowed(numerics, elems));
            tally.verdict() == Verdict::Ok && tally.checked >= HINT_CASES / 4
        };
        let types =
            || case.before.walk(case.before.root()).flat_map(|op| case.before.operand_types(op)).filter_map(Type::elem);
        let has_floats = types().any(|elem| elem.is_float() || elem.is_complex());
        let looser = [Numerics::Rounding, Numerics::FastMath]
            .into_iter()
            .filter(|&level| level > subject.numerics && has_floats && !shown.is_of_meaning);
        let mut hints: Vec<Hint> =
            looser.into_iter().find(|&level| holds(level, Elems::ALL)).map(Hint::Level).into_iter().collect();
        let mut covered = Vec::new();
        for (words, guard, test) in CLASSES {
            let elems = Elems::such_that(test);
            let is_covered = covered.iter().any(|&wider: &Elems| elems.iter().all(|elem| wider.contains(elem)));
            if !is_covered && !case.inputs.iter().filter_map(|ty| ty.elem()).all(test) && holds(subject.numerics, elems)
            {
                covered.push(elems);
                hints.push(Hint::Elements(words, guard));
            }
        }
        hints
    }
}

/// Classes of element types, each before those that it includes.
type Class = (&'static str, &'static str, fn(Elem) -> bool);
const CLASSES: [Class; 5] = [
    ("all but complex numbers", "!x.is_complex()", |elem| !elem.is_complex()),
    ("integers", "x.is_int()", |elem| elem.is_int()),
    ("unsigned integers", "x.is_int() && x.is_unsigned()", |elem| elem.is_int() && elem.is_unsigned()),
    ("booleans", "x.is_bool()", |elem| elem == Elem::Bool),
    ("real floats", "x.is_float()", |elem| elem.is_float()),
];

/// Checks one case on the inputs of each seed, and on all inputs if they are few and of types that are `new`.
fn judge(
    subject: &Subject<'_>,
    case: &Case,
    seeds: impl Iterator<Item = u64>,
    mut is_new: impl FnMut(&[Type]) -> bool,
    tally: &mut Tally,
) -> Result<(), Wrong> {
    let Some(pair) = Pair::of(subject.library, subject.rule(), case, subject.numerics)? else {
        let is_all_there_is =
            if case.is_refused() { subject.only_refuses() } else { subject.rule().changes_results.is_some() };
        tally.checked += u64::from(is_all_there_is);
        tally.refused += u64::from(case.is_refused());
        return Ok(());
    };
    let mut agrees = false;
    let exhaustive = std::iter::once_with(|| {
        (exhaustive::applies(&pair, &case.inputs) && is_new(&case.inputs))
            .then(|| exhaustive::refute(&pair, &case.inputs))
            .flatten()
    });
    for evidence in
        pair.try_seeds(&case.inputs, seeds).chain(exhaustive.flatten().map(|inputs| pair.try_inputs(inputs)))
    {
        match evidence {
            Evidence::Agrees => agrees = true,
            Evidence::Nothing => {}
            Evidence::Unchecked(ops) if hides_sizes(&case.before) => tally.needing_sizes.extend(ops),
            Evidence::Unchecked(ops) => tally.meaningless.extend(ops),
            Evidence::Differs(shown) => return Err(Wrong::Differs(shown)),
        }
    }
    tally.checked += u64::from(agrees && !case.is_out_of_reach);
    Ok(())
}
