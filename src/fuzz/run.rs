//! Fuzzes rules one at a time.
//!
//! The cases of an arm come in batches, each with a seed of its own, and results are added up in batch
//! order. So they do not depend on how many threads there are, nor on which other rules are fuzzed.

use std::time::Instant;

use draw::{Elems, mix, mix_text};
use ir::{Attr, Elem, FloatKind, Module, Type};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::data::Style;
use super::executable::hides_sizes;
use super::judge::{Evidence, Pair, Sample, Wrong};
use super::search::{Search, Yield};
use super::shrink::{Refutation, shrink};
use super::stretch::Stretcher;
use super::subject::{Case, Genome, Subject, types_in};
use super::tally::{Report, Tally};
use super::vary::Corpus;
use super::{coverage, entry, exhaustive, facts, hints};
use crate::lang::library::Test;
use crate::lang::tree::Span;
use crate::lang::{Library, RuleId};
use crate::test_items;

pub const DEFAULT_CASES: u64 = 1000;

const BATCH: u64 = 125;
/// Batches come in rounds of this many, or more in a long run. Each round starts from what those before it found.
const ROUND: u64 = 4;
/// While coverage grows, an arm gets up to this many times its cases, and this many programs.
const MOST_GROWTH: u64 = 6;
const MOST_GENERATED: u64 = 40_000;

/// The share of its patience that an arm which fires gets for each case.
const PATIENCE_PER_CASE: u64 = 400;

/// The patience for one format of floats, which comes to four programs a case.
const SWEEP_PATIENCE: u64 = 4 * PATIENCE_PER_CASE;

#[derive(Clone, Copy)]
pub struct Fuzzer<'a> {
    pub library: &'a Library,
    pub seed: u64,
    /// How many times each arm must fire.
    pub cases: u64,
    /// Whether it gets more for as long as they cover more of the rule.
    pub follows_coverage: bool,
    /// Whether some cases of each batch have a long axis.
    pub stretches: bool,
    /// Whether it starts from the inputs of `test` items too.
    pub uses_tests: bool,
    /// No batch starts after this, but for the first of each arm.
    pub deadline: Option<Instant>,
    /// Whether to shrink a counterexample and look for hints.
    pub explains: bool,
    /// How many programs an arm gets to fire once.
    pub patience: u64,
    /// Whether an arm that passes gets further cases in each format of floats narrower than `f32`.
    pub sweeps_floats: bool,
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

impl<'a> Fuzzer<'a> {
    pub fn new(library: &'a Library) -> Fuzzer<'a> {
        Fuzzer {
            library,
            seed: 0,
            cases: DEFAULT_CASES,
            follows_coverage: true,
            uses_tests: true,
            stretches: true,
            deadline: None,
            explains: true,
            patience: 16_000,
            sweeps_floats: false,
        }
    }

    /// Without a number of `cases`, an arm gets the default, and more while they cover more of it.
    pub fn with_effort(library: &'a Library, seed: u64, cases: Option<u64>) -> Fuzzer<'a> {
        let follows_coverage = cases.is_none();
        Fuzzer { seed, cases: cases.unwrap_or(DEFAULT_CASES).max(1), follows_coverage, ..Fuzzer::new(library) }
    }

    /// The inputs of the [nearest tests](nearest_tests).
    pub fn examples(&self, rule: RuleId) -> Vec<Module> {
        let tests = nearest_tests(self.library, rule).into_iter().filter(|_| self.uses_tests);
        tests.filter_map(|test| Some(test_items::input(self.library, test).ok()?.module)).collect()
    }

    pub fn rule(&self, rule: RuleId) -> Report {
        let examples = self.examples(rule);
        let subjects = Subject::all_of(self.library, rule, &examples);
        Report { rule, arms: subjects.par_iter().map(|subject| self.arm(subject)).collect() }
    }

    /// For each arm: its position, and programs with their rewrites. Those for another dialect have no op of the default
    /// one, which that dialect's tools would not know.
    pub fn samples(&self, rule: RuleId) -> Vec<(usize, Module, Module)> {
        let (examples, mut samples) = (self.examples(rule), Vec::new());
        for subject in Subject::all_of(self.library, rule, &examples) {
            let mut search = Search::new(&subject, self.seed_of(&subject), Corpus::default());
            search.queue = subject.plain_examples();
            let allowance = self.patience.max(self.cases.saturating_mul(PATIENCE_PER_CASE));
            let hits = std::iter::from_fn(|| search.next(allowance).inspect(|_| search.follow_up()));
            let strays = |module: &Module| {
                let is_default = |op| module.name(op).dialect() == module.registry.default_dialect();
                subject.bias.home.is_some() && module.walk(module.root()).any(is_default)
            };
            let cases = hits.map(|(_, case)| case).filter(|case| !strays(&case.before));
            let pairs = cases.filter_map(|case| Some((subject.id.arm, case.before, case.after.ok()?)));
            samples.extend(pairs.take(self.cases as usize));
        }
        samples
    }

    fn seed_of(&self, subject: &Subject<'_>) -> u64 {
        mix(mix_text(self.seed, &subject.rule().name), subject.id.arm as u64)
    }

    pub fn arm(&self, subject: &Subject<'_>) -> Tally {
        // Most wrong rules fail in the first batch, so that goes alone.
        let ((mut tally, mut corpus), mut next, mut has_grown) = (self.batch(subject, 0, Corpus::default()), 1, false);
        let least = self.cases.div_ceil(BATCH);
        let is_open = |tally: &Tally| tally.refutation.is_none() && tally.fired > 0;
        while is_open(&tally) && self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let may_grow =
                self.follows_coverage && next < least.saturating_mul(MOST_GROWTH) && tally.generated < MOST_GENERATED;
            if next >= least && !(has_grown && may_grow) {
                break;
            }
            let end = (next + 1 + (next / 8).min(8 * ROUND)).next_multiple_of(ROUND).min(if next < least {
                least
            } else {
                u64::MAX
            });
            // Further cases are for further paths.
            let fuzzer = Fuzzer { stretches: self.stretches && next < least, ..*self };
            let found: Vec<(Tally, Corpus)> =
                (next..end).into_par_iter().map(|batch| fuzzer.batch(subject, batch, corpus.clone())).collect();
            let extent = tally.coverage.extent();
            for (later, learnt) in found {
                if tally.refutation.is_none() {
                    tally.add(later);
                    corpus.adopt_paths(learnt);
                }
            }
            (next, has_grown) = (end, tally.coverage.extent() > extent);
        }
        if tally.checked == 0 {
            tally.meaningless.append(&mut tally.unbuilt);
        }
        if self.explains {
            tally.hints = hints::of(self, subject, &tally);
        }
        let narrow = FloatKind::ALL.into_iter().filter(|kind| self.sweeps_floats && kind.bits() < 32);
        for (kind, batch) in narrow.zip(next..) {
            if is_open(&tally) {
                // An arm that leaves a format alone never fires in it, and that is no fault.
                let fuzzer = Fuzzer { cases: u64::MAX, patience: SWEEP_PATIENCE, stretches: false, ..*self };
                let subject = subject.narrowed(subject.numerics, Elems::only(Elem::Float(kind)));
                tally.add(fuzzer.batch(&subject, batch, Corpus::default()).0);
            }
        }
        tally
    }

    fn batch(&self, subject: &Subject<'_>, batch: u64, corpus: Corpus) -> (Tally, Corpus) {
        let seed = mix(self.seed_of(subject), batch);
        let cases = Some(self.cases.saturating_sub(batch * BATCH))
            .filter(|&left| left > 0)
            .map_or(BATCH, |left| left.min(BATCH));
        let mut stretcher = Stretcher::new(subject, !seed);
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
            let first = mix(seed, search.all.fired) / 2 * 2;
            let has_unknown_input = entry::parameters(&case.before).iter().any(|ty| ty.shape() != ty.static_shape());
            let resized = (0..if has_unknown_input { 4 } else { 0 }).map(|round| Sample::Resized(first ^ round));
            let samples = (0..rounds).map(|round| Sample::Seeded(first.wrapping_add(round))).chain(resized);
            let may_exhaust = exhausted.len() as u64 <= cases / 32;
            let is_new = |inputs: &[Type]| {
                may_exhaust && exhausted.insert(inputs.iter().map(|ty| ty.element()).collect::<Vec<_>>())
            };
            let checked = tally.checked;
            if let Err(wrong) = judge(subject, &case, samples, is_new, &mut tally) {
                tally.refutation = Some(self.explain(subject, genome, Refutation { case, wrong }));
                break;
            }
            if tally.checked > checked || !tally.meaningless.is_empty() {
                search.follow_up();
            }
            if tally.checked > checked {
                search.corpus.cover(&coverage::paths(&case), &genome);
                stretcher.keep(genome, &case);
            }
            // Cases that show nothing do not count, up to a point.
            if tally.checked >= cases
                || search.all.fired >= if tally.meaningless.is_empty() { 4 * cases } else { cases }
            {
                break;
            }
        }
        let Search { all: Yield { generated, mut fired }, obstacles, corpus, .. } = search;
        for length in stretcher.lengths(batch).into_iter().filter(|_| cases == BATCH && self.stretches) {
            let Some((genome, case)) = tally.refutation.is_none().then(|| stretcher.stretched(length)).flatten() else {
                continue;
            };
            let samples = [
                Sample::Seeded(mix(seed, fired) / 2 * 2),
                Sample::Uniform(Style::Least),
                Sample::Uniform(Style::Greatest),
            ];
            fired += 1;
            if let Err(wrong) = judge(subject, &case, samples.into_iter(), |_| false, &mut tally) {
                tally.refutation = Some(self.explain(subject, genome, Refutation { case, wrong }));
            }
        }
        (Tally { generated: generated + stretcher.generated, fired, obstacles, ..tally }, corpus)
    }

    fn explain(&self, subject: &Subject<'_>, genome: Genome, found: Refutation) -> Refutation {
        if self.explains { shrink(subject, genome, found) } else { found }
    }
}

/// Checks one case on each sample, and on all inputs if they are few and of types that are `new`.
fn judge(
    subject: &Subject<'_>,
    case: &Case,
    samples: impl Iterator<Item = Sample>,
    mut is_new: impl FnMut(&[Type]) -> bool,
    tally: &mut Tally,
) -> Result<(), Wrong> {
    if subject.rule().fact().is_some() {
        let seeds = samples.filter_map(|sample| if let Sample::Seeded(seed) = sample { Some(seed) } else { None });
        let (has_held, meaningless) = facts::check(subject, case, seeds)?;
        tally.meaningless.extend(meaningless);
        if has_held {
            tally.checked += 1;
            tally.coverage.add(case, 1);
        }
        return Ok(());
    }
    let Some(pair) = Pair::of(subject.library, subject.rule(), case, subject.numerics)? else {
        let is_all_there_is =
            if case.is_refused() { subject.only_refuses() } else { subject.rule().changes_results.is_some() };
        if is_all_there_is {
            tally.checked += 1;
            tally.coverage.add(case, 1);
        }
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
        pair.try_samples(&case.inputs, samples).chain(exhaustive.flatten().map(|inputs| pair.try_inputs(inputs)))
    {
        match evidence {
            Evidence::Agrees => agrees = true,
            Evidence::Nothing => {}
            Evidence::Unchecked(ops) if is_unusual(&case.before) => tally.unbuilt.extend(ops),
            Evidence::Unchecked(ops) => tally.meaningless.extend(ops),
            Evidence::Differs(shown) => return Err(Wrong::Differs(shown)),
        }
    }
    if agrees && !case.is_out_of_reach {
        tally.checked += 1;
        tally.coverage.add(case, pair.grid.count());
    }
    Ok(())
}

/// Whether a program hides a size or the elements of a constant, or has a type that few dialects take.
fn is_unusual(module: &Module) -> bool {
    let is_elided = |op| matches!(module.constant(op), Some(Attr::Resource(..)));
    hides_sizes(module)
        || module.walk(module.root()).any(is_elided)
        || types_in(module).any(|ty| {
            ty.quantized().is_some()
                || ty
                    .elem()
                    .is_some_and(|elem| elem != Elem::Bool && (elem.bits() < 8 || elem.is_float() && elem.bits() < 16))
        })
}
