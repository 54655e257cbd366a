//! Finds programs in which a subject fires.
//!
//! A program that misses is not thrown away. The choices that the failed clause reads are drawn again,
//! and the new program is kept unless it gets less far. When hits are rare, old ones are [varied](super::vary).

use std::collections::BTreeMap;

use draw::Choices;
use interp::Rng;

use super::subject::{Case, Genome, Obstacle, Setback, Subject};
use super::vary::{Category, Corpus, Variation};

/// How many redraws that get no further a program is given.
const PATIENCE: usize = 10;

/// Hits are rare once they take this many programs each.
const RARE: u64 = 2;

/// However rare they are, this share of the programs owes nothing to an earlier hit.
const FRESH_PERCENT: u64 = 33;
const FRESH_PERCENT_IF_TRIVIAL: u64 = 85;

/// At most this share of the programs are small changes to a hit that took a rare path through the rule.
const STEERED_PERCENT: usize = 30;

/// A costly guard uses up a search's allowance sooner: so many steps that come to nothing count as a program.
const STEPS_OF_A_PROGRAM: u64 = 20_000;

/// How many programs were generated, and in how many the subject fired.
#[derive(Clone, Copy, Default)]
pub struct Yield {
    pub generated: u64,
    pub fired: u64,
}

/// A hit that has not been learnt from yet.
enum Lead {
    Fresh(Genome),
    Varied(Variation),
}

pub struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    rng: Rng,
    pub corpus: Corpus,
    pub all: Yield,
    /// Without variations.
    pub fresh: Yield,
    /// How many programs each obstacle stopped.
    pub obstacles: BTreeMap<Obstacle, u64>,
    /// These are tried before anything else.
    pub queue: Vec<Genome>,
    latest: Option<(Lead, Category)>,
    /// How many hits were [followed up](Search::follow_up).
    useful: u64,
    wasted_steps: u64,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64, corpus: Corpus) -> Search<'s, 'a> {
        let (all, fresh, obstacles, queue, latest, useful, wasted_steps) = Default::default();
        Search { subject, rng: Rng::new(seed), corpus, all, fresh, obstacles, queue, latest, useful, wasted_steps }
    }

    fn below(&mut self, count: usize) -> usize {
        (self.rng.bits() % count.max(1) as u64) as usize
    }

    /// The next hit, unless `most_generated` programs have been generated before it.
    pub fn next(&mut self, most_generated: u64) -> Option<(Genome, Case)> {
        while self.all.generated.max(self.wasted_steps / STEPS_OF_A_PROGRAM) < most_generated {
            crate::interrupt::check();
            if let Some((Lead::Varied(barren), _)) = self.latest.take() {
                self.corpus.learn(&barren, None);
            }
            let is_rare = self.all.generated > RARE * self.useful;
            let percent = if self.corpus.has_only_trivial_hits() { FRESH_PERCENT_IF_TRIVIAL } else { FRESH_PERCENT };
            let varies = is_rare && self.corpus.has_hits() && 100 * self.fresh.generated > percent * self.all.generated;
            let hit = match self.queue.pop() {
                Some(genome) => self.try_once(genome),
                None if self.below(100) < STEERED_PERCENT
                    && let Some(hit) = self.corpus.seldom_taken(&mut self.rng).cloned() =>
                {
                    let changes = 1 + self.below(6);
                    let near = self.redraw(&hit, &[], changes);
                    self.try_once(near)
                }
                None if varies => self.vary(),
                None => self.start_afresh(),
            };
            if let Some(hit) = hit {
                self.all.fired += 1;
                return Some(hit);
            }
        }
        None
    }

    /// Asks for more like the latest hit. Otherwise it counts as a miss, as one should that is defined on no input.
    pub fn follow_up(&mut self) {
        self.useful += 1;
        match self.latest.take() {
            Some((Lead::Fresh(genome), category)) => self.corpus.keep(category, genome),
            Some((Lead::Varied(variation), category)) => self.corpus.learn(&variation, Some(category)),
            None => {}
        }
    }

    fn attempt(&mut self, genome: &mut Genome) -> Result<Case, Setback> {
        self.subject.attempt(genome, &mut self.all.generated).inspect_err(|setback| self.wasted_steps += setback.steps)
    }

    fn try_once(&mut self, mut genome: Genome) -> Option<(Genome, Case)> {
        let case = self.attempt(&mut genome).ok()?;
        self.latest = Some((Lead::Fresh(genome.clone()), Category::of(&case)));
        Some((genome, case))
    }

    fn vary(&mut self) -> Option<(Genome, Case)> {
        let mut variation = self.corpus.vary(&mut self.rng);
        let Ok(case) = self.attempt(&mut variation.genome) else {
            self.corpus.learn(&variation, None);
            return None;
        };
        let genome = variation.genome.clone();
        self.latest = Some((Lead::Varied(variation), Category::of(&case)));
        Some((genome, case))
    }

    fn start_afresh(&mut self) -> Option<(Genome, Case)> {
        let (start, before) = (Choices::random(self.rng.bits()), self.all.generated);
        let hit = self.climb(start.into());
        self.fresh.generated += self.all.generated - before;
        let (genome, case) = hit?;
        self.fresh.fired += 1;
        self.latest = Some((Lead::Fresh(genome.clone()), Category::of(&case)));
        Some((genome, case))
    }

    fn climb(&mut self, mut genome: Genome) -> Option<(Genome, Case)> {
        let (mut best, mut stale): (Option<(Genome, Setback)>, usize) = (None, 0);
        // A simple guard is met sooner by starting over, and a long one only by holding on.
        let is_patient = self.below(if self.corpus.has_hits() { 5 } else { 2 }) == 0;
        loop {
            let failure = match self.attempt(&mut genome) {
                Ok(case) => return Some((genome, case)),
                Err(failure) => failure,
            };
            *self.obstacles.entry(failure.obstacle.clone()).or_default() += 1;
            let furthest = best.as_ref().map_or(1, |(_, best)| best.progress);
            stale = if failure.progress > furthest { 0 } else { stale + 1 };
            if failure.progress >= furthest {
                best = Some((genome, failure));
            }
            let (from, failure) = best
                .as_ref()
                .filter(|(_, best)| if is_patient { stale < PATIENCE + best.progress / 2 } else { stale < 2 })?;
            let changes = 1 + self.below(8);
            genome = self.redraw(from, &failure.suspects, changes);
        }
    }

    /// `genome` with some of its choices forgotten: most often those of one suspect, or else any.
    fn redraw(&mut self, genome: &Genome, suspects: &[std::ops::Range<usize>], changes: usize) -> Genome {
        let mut choices = genome.choices.clone().reseeded(self.rng.bits());
        let suspect = suspects.get(self.below(suspects.len())).filter(|_| self.below(3) > 0);
        let among = suspect.cloned().unwrap_or(0..choices.position());
        if suspect.is_some() && self.below(2) == 0 {
            choices.forget(among);
        } else {
            // Many choices bear on nothing, so a change takes a few in a row.
            for _ in 0..changes {
                let first = among.start + self.below(among.len());
                choices.forget(first..among.end.min(first + 1 + self.below(4)));
            }
        }
        Genome {
            choices,
            pins: if self.below(3) == 0 { Vec::new() } else { genome.pins.clone() },
            example: genome.example,
            stretch: None,
        }
    }
}
