//! Makes new programs in which an arm fires out of old ones.
//!
//! Most choices bear on no guard, and a few decide it. Each variation shows which are which: a hit clears
//! all that were drawn again, and a miss is blamed on those that came out otherwise. So harmless choices
//! come to be drawn afresh every time, and risky ones in turn.

use std::collections::VecDeque;
use std::sync::Arc;

use draw::{Choices, Key, scaled, weighted};
use indexmap::IndexMap;
use interp::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::subject::{Case, Genome, Source};

/// The risks of the choices that one variation draws again add up to about this.
const DARING: f32 = 0.45;

/// How many lineages of one category are kept.
const MOST_LINEAGES: usize = 32;

/// The kinds of hit, which are kept apart so that those that come easily do not crowd out the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Category {
    Pattern,
    Random,
    Example,
    Trivial,
}

impl Category {
    /// Each with how much it is worth varying.
    const ALL: [(Category, u32); 4] =
        [(Category::Pattern, 16), (Category::Random, 2), (Category::Example, 4), (Category::Trivial, 1)];

    pub fn of(case: &Case) -> Category {
        match case.source {
            _ if case.is_trivial() => Category::Trivial,
            Source::Pattern => Category::Pattern,
            Source::Random => Category::Random,
            Source::Example => Category::Example,
        }
    }
}

/// What drawing a choice again has led to.
#[derive(Clone, Copy)]
struct Record {
    blame: f32,
    tries: f32,
}

impl Record {
    const UNTRIED: Record = Record { blame: 0.03, tries: 1.0 };

    /// The chance that drawing the choice again spoils a hit.
    fn risk(self) -> f32 {
        self.blame / self.tries
    }
}

/// What a search has learnt of its arm, and can hand on to another.
#[derive(Clone, Default)]
pub struct Corpus {
    records: FxHashMap<Key, Record>,
    /// For each category, the latest hit of each lineage. A hit takes the place of the one that it varies, so
    /// that a lineage wanders, and no kind of program breeds faster than another.
    lineages: [VecDeque<Genome>; Category::ALL.len()],
    /// For each path through the rule: how many hits took it, and the latest of them.
    paths: IndexMap<u64, (u32, Arc<Genome>), FxBuildHasher>,
}

/// A hit with some of its choices left to be drawn again.
pub struct Variation {
    pub genome: Genome,
    /// The category, and the position among its lineages.
    parent: (Category, usize),
    /// Those choices, as the parent has them.
    forgotten: Vec<(Key, u32)>,
}

impl Corpus {
    pub fn has_hits(&self) -> bool {
        self.lineages.iter().any(|lineages| !lineages.is_empty())
    }

    pub fn has_only_trivial_hits(&self) -> bool {
        Category::ALL
            .iter()
            .all(|&(category, _)| category == Category::Trivial || self.lineages[category as usize].is_empty())
    }

    /// Starts a lineage.
    pub fn keep(&mut self, category: Category, hit: Genome) {
        let lineages = &mut self.lineages[category as usize];
        lineages.push_front(hit);
        lineages.truncate(MOST_LINEAGES);
    }

    /// Notes which paths a hit took.
    pub fn cover(&mut self, paths: &[u64], hit: &Genome) {
        let hit = Arc::new(hit.clone());
        for &path in paths {
            let count = self.paths.get(&path).map_or(0, |(count, _)| *count);
            self.paths.insert(path, (count + 1, Arc::clone(&hit)));
        }
    }

    /// Takes over the paths that another search has taken more often.
    pub fn adopt_paths(&mut self, other: Corpus) {
        for (path, theirs) in other.paths {
            if self.paths.get(&path).is_none_or(|ours| ours.0 < theirs.0) {
                self.paths.insert(path, theirs);
            }
        }
    }

    /// A hit on a path that far fewer have taken than the commonest, if one of a few paths at random is such.
    pub fn seldom_taken(&self, rng: &mut Rng) -> Option<&Genome> {
        let commonest = self.paths.values().map(|(count, _)| *count).max()?;
        let some = (0..3).map(|_| &self.paths[scaled(rng.bits(), self.paths.len())]);
        some.min_by_key(|(count, _)| *count).filter(|(count, _)| 8 * count < commonest).map(|(_, hit)| &**hit)
    }

    fn record(&self, key: Key) -> Record {
        self.records.get(&key).copied().unwrap_or(Record::UNTRIED)
    }

    /// There must be [hits](Corpus::has_hits).
    pub fn vary(&self, rng: &mut Rng) -> Variation {
        let weights =
            Category::ALL.map(|(category, worth)| worth * self.lineages[category as usize].len().min(3) as u32);
        let (category, _) = Category::ALL[weighted(&weights, rng.bits())];
        let lineages = &self.lineages[category as usize];
        let position = scaled(rng.bits(), lineages.len());
        let parent = &lineages[position];

        let risks: Vec<f32> = parent.choices.read().map(|(key, _)| self.record(key).risk()).collect();
        let share = fair_share(&risks, DARING);
        let mut is_forgotten = risks.iter().map(|&risk| rng.uniform(0.0, risk.into()) < share.into());
        let (forgotten, kept): (Vec<_>, Vec<_>) =
            parent.choices.read().partition(|_| is_forgotten.next() == Some(true));
        let pins = if rng.bits().is_multiple_of(4) { Vec::new() } else { parent.pins.clone() };
        let genome = Genome {
            choices: Choices::exactly(kept).reseeded(rng.bits()),
            pins,
            example: parent.example,
            stretch: None,
        };
        Variation { genome, parent: (category, position), forgotten }
    }

    /// Notes what became of a variation, once its genome has been decoded. `hit` is its category, if it fired.
    pub fn learn(&mut self, variation: &Variation, hit: Option<Category>) {
        let Variation { genome, parent: (category, position), forgotten } = variation;
        let is_suspect = |key, old| hit.is_none() && genome.choices.get(key).is_some_and(|new| new != old);
        let suspicion = |&(key, old): &(Key, u32)| if is_suspect(key, old) { self.record(key).risk() } else { 0.0 };
        let suspicions: Vec<f32> = forgotten.iter().map(suspicion).collect();
        let total = suspicions.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        for (&(key, _), suspicion) in forgotten.iter().zip(suspicions) {
            let record = self.records.entry(key).or_insert(Record::UNTRIED);
            *record = Record { blame: record.blame + suspicion / total, tries: record.tries + 1.0 };
        }
        match hit {
            Some(own) if own == *category => self.lineages[own as usize][*position] = genome.clone(),
            Some(other) => self.keep(other, genome.clone()),
            None => {}
        }
    }
}

/// The cap on each of `risks` at which they add up to `total`, or nearly.
fn fair_share(risks: &[f32], total: f32) -> f32 {
    let raise = |cap: f32, _| {
        let spent: f32 = risks.iter().map(|risk| risk.min(cap)).sum();
        cap + (total - spent) / risks.iter().filter(|&&risk| risk > cap).count().max(1) as f32
    };
    (0..4).fold(0.0, raise)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Forty digits, of which the guard wants the first two to be 7.
    fn decode(genome: &mut Genome) -> (Vec<usize>, bool) {
        genome.choices.rewind();
        let digits: Vec<usize> = (0..40).map(|_| genome.choices.below(10)).collect();
        let fires = digits[..2] == [7, 7];
        (digits, fires)
    }

    #[test]
    fn variations_come_to_keep_what_the_guard_reads_and_change_the_rest() {
        let fresh = (0..).map(|seed| Genome::from(Choices::random(seed)));
        let first = fresh.filter_map(|mut genome| decode(&mut genome).1.then_some(genome)).next().unwrap();
        let (mut corpus, mut rng, mut hits) = (Corpus::default(), Rng::new(0), Vec::new());
        corpus.keep(Category::Pattern, first);
        for _ in 0..300 {
            let mut variation = corpus.vary(&mut rng);
            let (digits, fires) = decode(&mut variation.genome);
            corpus.learn(&variation, fires.then_some(Category::Pattern));
            hits.extend(fires.then_some(digits));
        }
        assert!(hits.len() > 150, "{}", hits.len());
        let [.., before, last] = &hits[..] else { unreachable!() };
        assert!(before.iter().zip(last).filter(|(a, b)| a != b).count() > 25);
        assert_eq!(hits.iter().collect::<BTreeSet<_>>().len(), hits.len());
    }
}
