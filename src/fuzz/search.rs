//! Finds programs in which a subject fires.
//!
//! A program that misses is not thrown away. The choices that the failed clause reads are drawn again,
//! and the new program is kept unless it gets less far. When hits are rare, old ones are [varied](super::vary).

use std::collections::BTreeMap;

use interp::Rng;

use super::choices::Choices;
use super::subject::{Case, Failure, Obstacle, Recipe, Subject};
use super::vary::{Lessons, Stock, Variation};

/// How many redraws that get no further a program is given.
const PATIENCE: usize = 10;

/// Hits are rare once they take this many programs each.
const RARE: u64 = 2;

/// However rare they are, this share of the programs owes nothing to an earlier hit.
const FRESH_PERCENT: u64 = 33;
const FRESH_PERCENT_IF_TRIVIAL: u64 = 85;

/// How many programs were generated, and in how many the subject fired.
#[derive(Clone, Copy, Default)]
pub struct Yield {
    pub generated: u64,
    pub fired: u64,
}

/// A hit that has not been learnt from yet.
enum Lead {
    Fresh(Recipe),
    Varied(Variation),
}

pub struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    rng: Rng,
    pub lessons: Lessons,
    pub all: Yield,
    /// Without variations.
    pub fresh: Yield,
    /// How many programs each obstacle stopped.
    pub obstacles: BTreeMap<Obstacle, u64>,
    /// These are tried before anything else.
    pub queue: Vec<Recipe>,
    latest: Option<(Lead, Stock)>,
    /// How many hits were [followed up](Search::follow_up).
    useful: u64,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64, lessons: Lessons) -> Search<'s, 'a> {
        let (all, fresh, obstacles, queue, latest, useful) = Default::default();
        Search { subject, rng: Rng::new(seed), lessons, all, fresh, obstacles, queue, latest, useful }
    }

    fn below(&mut self, count: usize) -> usize {
        (self.rng.next() % count.max(1) as u64) as usize
    }

    /// The next hit, unless `most_generated` programs have been generated before it.
    pub fn next(&mut self, most_generated: u64) -> Option<(Recipe, Case)> {
        while self.all.generated < most_generated {
            if let Some((Lead::Varied(barren), _)) = self.latest.take() {
                self.lessons.learn(&barren, None);
            }
            let is_rare = self.all.generated > RARE * self.useful;
            let percent = if self.lessons.has_only_trivial_hits() { FRESH_PERCENT_IF_TRIVIAL } else { FRESH_PERCENT };
            let varies =
                is_rare && self.lessons.has_hits() && 100 * self.fresh.generated > percent * self.all.generated;
            let hit = match self.queue.pop() {
                Some(recipe) => self.try_once(recipe),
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
            Some((Lead::Fresh(recipe), stock)) => self.lessons.keep(stock, recipe),
            Some((Lead::Varied(variation), stock)) => self.lessons.learn(&variation, Some(stock)),
            None => {}
        }
    }

    fn try_once(&mut self, mut recipe: Recipe) -> Option<(Recipe, Case)> {
        let case = self.subject.attempt(&mut recipe, &mut self.all.generated).ok()?;
        self.latest = Some((Lead::Fresh(recipe.clone()), Stock::of(&case)));
        Some((recipe, case))
    }

    fn vary(&mut self) -> Option<(Recipe, Case)> {
        let mut variation = self.lessons.vary(&mut self.rng);
        let Ok(case) = self.subject.attempt(&mut variation.recipe, &mut self.all.generated) else {
            self.lessons.learn(&variation, None);
            return None;
        };
        let recipe = variation.recipe.clone();
        self.latest = Some((Lead::Varied(variation), Stock::of(&case)));
        Some((recipe, case))
    }

    fn start_afresh(&mut self) -> Option<(Recipe, Case)> {
        let (start, before) = (Choices::random(self.rng.next()), self.all.generated);
        let hit = self.climb(start.into());
        self.fresh.generated += self.all.generated - before;
        let (recipe, case) = hit?;
        self.fresh.fired += 1;
        self.latest = Some((Lead::Fresh(recipe.clone()), Stock::of(&case)));
        Some((recipe, case))
    }

    fn climb(&mut self, mut recipe: Recipe) -> Option<(Recipe, Case)> {
        let (mut best, mut stale): (Option<(Recipe, Failure)>, usize) = (None, 0);
        // A simple guard is met sooner by starting over, and a long one only by holding on.
        let is_patient = self.below(if self.lessons.has_hits() { 5 } else { 2 }) == 0;
        loop {
            let failure = match self.subject.attempt(&mut recipe, &mut self.all.generated) {
                Ok(case) => return Some((recipe, case)),
                Err(failure) => failure,
            };
            *self.obstacles.entry(failure.obstacle.clone()).or_default() += 1;
            let furthest = best.as_ref().map_or(1, |(_, best)| best.progress);
            stale = if failure.progress > furthest { 0 } else { stale + 1 };
            if failure.progress >= furthest {
                best = Some((recipe, failure));
            }
            let (from, failure) = best
                .as_ref()
                .filter(|(_, best)| if is_patient { stale < PATIENCE + best.progress / 2 } else { stale < 2 })?;
            let changes = 1 + self.below(8);
            recipe = self.redraw(from, &failure.suspects, changes);
        }
    }

    /// `recipe` with some of its choices forgotten: most often those of one suspect, or else any.
    fn redraw(&mut self, recipe: &Recipe, suspects: &[std::ops::Range<usize>], changes: usize) -> Recipe {
        let mut choices = recipe.choices.clone().reseeded(self.rng.next());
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
        Recipe {
            choices,
            pins: if self.below(3) == 0 { Vec::new() } else { recipe.pins.clone() },
            example: recipe.example,
        }
    }
}
