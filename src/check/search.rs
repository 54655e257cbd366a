//! Finds programs in which a subject fires.
//!
//! A program that misses is not thrown away. The choices that the failed clause reads are drawn again,
//! and the new program is kept unless it gets less far. When hits are rare, old ones are varied.

use std::collections::BTreeMap;

use super::choices::Choices;
use super::subject::{Case, Failure, Obstacle, Recipe, Subject};
use crate::interp::Rng;

/// How many redraws that get no further a program is given.
const PATIENCE: usize = 10;

/// Hits are rare once they take this many programs each.
const RARE: u64 = 6;

const MOST_HITS_KEPT: usize = 64;

pub struct Search<'s, 'a> {
    subject: &'s Subject<'a>,
    rng: Rng,
    hits: Vec<Recipe>,
    pub generated: u64,
    pub fired: u64,
    /// How many programs each obstacle stopped.
    pub obstacles: BTreeMap<Obstacle, u64>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64) -> Search<'s, 'a> {
        Search { subject, rng: Rng::new(seed), hits: Vec::new(), generated: 0, fired: 0, obstacles: BTreeMap::new() }
    }

    fn below(&mut self, count: usize) -> usize {
        (self.rng.next() % count.max(1) as u64) as usize
    }

    /// The next hit, unless `most_generated` programs have been generated before it.
    pub fn next(&mut self, most_generated: u64) -> Option<(Recipe, Case)> {
        while self.generated < most_generated {
            let start = if self.generated > RARE * self.fired && !self.hits.is_empty() && self.below(4) > 0 {
                let hit = self.below(self.hits.len());
                let (hit, changes) = (self.hits[hit].clone(), 2 + self.below(8));
                self.redraw(&hit, &[], changes)
            } else {
                Choices::random(self.rng.next()).into()
            };
            if let Some((recipe, case)) = self.climb(start) {
                self.fired += 1;
                if self.generated > RARE * self.fired {
                    if self.hits.len() == MOST_HITS_KEPT {
                        let dropped = self.below(MOST_HITS_KEPT);
                        self.hits.swap_remove(dropped);
                    }
                    self.hits.push(recipe.clone());
                }
                return Some((recipe, case));
            }
        }
        None
    }

    fn climb(&mut self, mut recipe: Recipe) -> Option<(Recipe, Case)> {
        let (mut best, mut stale): (Option<(Recipe, Failure)>, usize) = (None, 0);
        loop {
            let failure = match self.subject.attempt(&mut recipe, &mut self.generated) {
                Ok(case) => return Some((recipe, case)),
                Err(failure) => failure,
            };
            *self.obstacles.entry(failure.obstacle.clone()).or_default() += 1;
            let furthest = best.as_ref().map_or(1, |(_, best)| best.progress);
            stale = if failure.progress > furthest { 0 } else { stale + 1 };
            if failure.progress >= furthest {
                best = Some((recipe, failure));
            }
            let (from, failure) = best.as_ref().filter(|(_, best)| stale < PATIENCE + best.progress / 2)?;
            let changes = 1 + self.below(3);
            recipe = self.redraw(from, &failure.suspects, changes);
        }
    }

    /// `recipe` with some of its choices forgotten: most often those of one suspect, or else any.
    fn redraw(&mut self, recipe: &Recipe, suspects: &[std::ops::Range<usize>], changes: usize) -> Recipe {
        let mut choices = recipe.choices.reseeded(self.rng.next());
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
        Recipe { choices, pins: if self.below(3) == 0 { Vec::new() } else { recipe.pins.clone() } }
    }
}
