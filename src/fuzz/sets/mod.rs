//! Whole-set fuzzing: random programs through a whole set or pipeline, to catch rules that interact or loop.

mod bank;
mod judge;
mod probe;
mod report;
mod shrink;
mod weave;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use draw::mix;
use interp::{Numerics, Rng};
use ir::verify::verify;
use itertools::Itertools;
use rayon::prelude::*;

use self::judge::{Finding, Judge, Passed};
use crate::driver::Rules;
use crate::lang::{Library, RuleId, Stage};

pub use bank::Bank;
pub use report::{Found, Report};

/// How many programs share a bank of fragments, and how many run between two looks at the clock.
pub const DEFAULT_PROGRAMS: u64 = 500;

const ROUND: usize = 4096;
const BATCH: usize = 32;

/// The most groups of results in one program.
pub const MOST_SEEDS: usize = 3;

/// A set or pipeline, ready to be fuzzed.
pub struct Campaign {
    library: Arc<Library>,
    rules: Vec<RuleId>,
    /// The stages as `apply` runs them, at each numerics level that adds a rule.
    levels: Vec<Vec<Rules>>,
}

/// Which programs to run. Program `n` depends on the seed and on `n` alone.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub seed: u64,
    /// Over all shards.
    pub programs: usize,
    pub deadline: Option<Instant>,
    /// Which, from 0, of how many.
    pub shard: (usize, usize),
}

impl Campaign {
    /// Rules that change results on purpose are left out.
    pub fn new(library: &Arc<Library>, stages: &[Stage]) -> Campaign {
        let rules = stages.iter().flat_map(Stage::rules).copied().unique();
        let rules = rules.filter(|&rule| library.rules[rule].changes_results.is_none()).collect_vec();
        let at_level = |level: Numerics| {
            let mut stages = stages.to_vec();
            for listed in stages.iter_mut().filter_map(Stage::rules_mut) {
                listed.retain(|&rule| rules.contains(&rule) && library.rules[rule].numerics <= level);
            }
            stages.into_iter().map(|stage| Rules::from_stages(Arc::clone(library), vec![stage])).collect()
        };
        let levels: BTreeSet<Numerics> = rules.iter().map(|&rule| library.rules[rule].numerics).collect();
        Campaign { library: Arc::clone(library), levels: levels.into_iter().map(at_level).collect(), rules }
    }

    /// Calls `tick` with the number of programs in each batch that is done.
    pub fn run(&self, extent: Extent, tick: &dyn Fn(usize)) -> Report {
        let (mut report, mut keys) = (Report::new(self.rules.len()), Vec::new());
        let is_late = || extent.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let numbers = (extent.shard.0..extent.programs).step_by(extent.shard.1);
        for (round, numbers) in &numbers.chunk_by(|number| number / ROUND) {
            let bank = self.bank(mix(!extent.seed, round as u64));
            if bank.fragments.is_empty() {
                break;
            }
            for batch in numbers.collect_vec().chunks(BATCH * rayon::current_num_threads()) {
                let try_one = |&number: &usize| {
                    let mut rng = Rng::new(mix(extent.seed, number as u64));
                    let groups = (0..=rng.bits() % MOST_SEEDS as u64).map(|_| rng.bits()).collect_vec();
                    self.try_program(&bank, rng.bits(), &groups)
                };
                let outcomes: Vec<_> = batch.par_iter().map(try_one).collect();
                crate::interrupt::check();
                for (&number, (judge, outcome)) in batch.iter().zip(outcomes).filter_map(|(n, tried)| Some((n, tried?)))
                {
                    report.programs += 1;
                    match outcome {
                        Ok(passed) => report.add(&passed),
                        // Shrinking narrows down which rules loop, so it may turn out to be known after all.
                        Err(finding) if !keys.contains(&finding.key()) => {
                            let (key, small) = (finding.key(), shrink::shrink(&judge, *finding));
                            if !keys.contains(&small.key()) {
                                report.found.push(Found::new(&self.library, &small, number));
                            }
                            keys.extend([key, small.key()]);
                        }
                        Err(_) => {}
                    }
                }
                tick(batch.len());
                if is_late() || report.is_full() {
                    return report;
                }
            }
        }
        report
    }

    /// Checks one program, for a fuzzer that chooses the seeds itself: one for the level and the arguments, and one
    /// for each group of results.
    pub fn check(&self, bank: &Bank, seed: u64, groups: &[u64]) -> Option<Found> {
        let (judge, outcome) = self.try_program(bank, seed, groups)?;
        Some(Found::new(&self.library, &shrink::shrink(&judge, *outcome.err()?), 0))
    }

    pub fn bank(&self, seed: u64) -> Bank {
        Bank::new(&self.library, &self.rules, seed)
    }

    /// Nothing if the program that comes out is not valid, as when a fragment only makes sense on its own.
    fn try_program(&self, bank: &Bank, seed: u64, groups: &[u64]) -> Option<(Judge<'_>, Result<Passed, Box<Finding>>)> {
        let module = weave::weave(&self.library, bank, groups);
        verify(&module).ok()?;
        let judge =
            Judge { library: &self.library, stages: &self.levels[(seed % self.levels.len() as u64) as usize], seed };
        let outcome = judge.judge(module);
        Some((judge, outcome))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::{Progress, load};

    /// A run starts by trying every op, so a second one finds whatever the first skipped.
    #[test]
    fn optimize_skips_no_op_that_a_rule_applies_to() {
        let (library, selected) = load(&["optimize".into()], &[]).unwrap();
        let campaign = Campaign::new(&library, &selected[0].1);
        let (bank, stage) = (campaign.bank(1), &campaign.levels[0][1]);
        let rewrites = |module: &mut _| {
            let mut progress = Progress::new(&campaign.library);
            assert!(stage.run(module, &mut progress).is_ok());
            progress.rewrites
        };
        let programs = (0..200).map(|seed| weave::weave(&campaign.library, &bank, &[mix(seed, 0), mix(seed, 1)]));
        let mut total = 0;
        for mut module in programs.filter(|module| verify(module).is_ok()) {
            total += rewrites(&mut module);
            assert_eq!(rewrites(&mut module), 0, "{}", crate::fuzz::report::printed(&module));
        }
        assert!(total > 1000, "rules applied only {total} times");
    }
}
