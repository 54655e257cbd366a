//! Gives hits a long axis: one that a narrow type cannot count along, nor sum over.

use draw::scaled;
use interp::Rng;
use ir::ops::Cost;
use ir::{Module, Op, Type};

use super::generate::Stretch;
use super::subject::{Case, Genome, Source, Subject, types_in};

/// Past the ends of `i8` and `ui8`, and the whole numbers of `bf16` and `f16`.
const MEDIUM: [i64; 5] = [130, 260, 260, 260, 2052];
/// A sum of this many products of bytes leaves `i32`, and its length both types of 16 bits. Where a guard refuses
/// that, the others are tried.
const LONG: [i64; 3] = [140_000, 66_000, 33_000];
/// A batch gets this many cases of a medium length, and at most one long case, which takes as long as a hundred.
const MEDIUM_CASES: usize = 12;
const TRIES: usize = 4;

pub struct Stretcher<'s, 'a> {
    subject: &'s Subject<'a>,
    /// Hits that were drawn from the pattern, each with how many sizes it drew.
    hits: Vec<(Genome, usize)>,
    /// Whether one of them sums or counts, as is needed for a long axis to do more than a medium one.
    counts: bool,
    rng: Rng,
    pub generated: u64,
}

fn has_axis(ty: Type, size: i64) -> bool {
    ty.shape().is_some_and(|shape| shape.iter().any(|&own| own >= size))
}

impl<'s, 'a> Stretcher<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>, seed: u64) -> Stretcher<'s, 'a> {
        Stretcher { subject, hits: Vec::new(), counts: false, rng: Rng::new(seed), generated: 0 }
    }

    pub fn keep(&mut self, genome: Genome, case: &Case) {
        let counts = |module: &Module, op: Op| match module.def(op).work.map(|work| work.cost) {
            Some(Cost::Product(_) | Cost::Reduction | Cost::Window(_)) => true,
            Some(Cost::Indexing) => module.operands(op).is_empty(),
            _ => false,
        };
        if matches!(case.source, Source::Pattern) && case.sizes_drawn > 0 {
            let new = case.after.iter().flat_map(|after| after.walk(after.root()).map(move |op| (after, op)));
            let mut ops = new
                .filter(|(_, op)| op.index() >= case.before.op_bound())
                .chain(case.matched.iter().map(|&op| (&case.before, op)));
            self.counts = self.counts || ops.any(|(module, op)| counts(module, op));
            self.hits.push((genome, case.sizes_drawn));
        }
    }

    /// The lengths that batch number `batch` is to try. One that the rule mentions may be where it goes wrong.
    pub fn lengths(&mut self, batch: u64) -> Vec<i64> {
        let mentioned = self
            .subject
            .bias
            .numbers
            .iter()
            .filter(|&&number| number.fract() == 0.0 && (100.0..=LONG[0] as f64).contains(&number));
        let mentioned: Vec<i64> = mentioned.flat_map(|&number| [number as i64 - 1, number as i64]).collect();
        let mut lengths: Vec<i64> = (0..MEDIUM_CASES).map(|_| self.pick(&MEDIUM).unwrap_or_default()).collect();
        lengths.extend(self.pick(&mentioned));
        // A fact's claim is evaluated for each element, which takes far longer than comparing them.
        let is_due =
            if self.subject.rule().fact().is_some() { self.counts && batch == 1 } else { self.counts || batch == 1 };
        lengths.extend(is_due.then_some(LONG[0]));
        lengths
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        options.get(scaled(self.rng.bits(), options.len())).cloned()
    }

    /// A hit with an axis of about this length. A long one is an axis that is summed away, if there is one.
    pub fn stretched(&mut self, length: i64) -> Option<(Genome, Case)> {
        if length != LONG[0] {
            return (0..TRIES).find_map(|_| self.attempt(length));
        }
        LONG.into_iter().find_map(|length| {
            let mut kept = None;
            for _ in 0..2 * TRIES {
                let Some((genome, case)) = self.attempt(length) else { continue };
                let is_summed = case
                    .matched
                    .first()
                    .is_some_and(|&root| !case.before.result_types(root).into_iter().any(|ty| has_axis(ty, length)));
                kept = Some((genome, case));
                if is_summed || !self.counts {
                    break;
                }
            }
            kept
        })
    }

    fn attempt(&mut self, size: i64) -> Option<(Genome, Case)> {
        let (hit, sizes_drawn) = self.hits.get(scaled(self.rng.bits(), self.hits.len()))?;
        let stretch = Some(Stretch { position: scaled(self.rng.bits(), *sizes_drawn), size });
        // Pinned types hold the old sizes, and the guard will pin them again.
        let mut genome = Genome { stretch, ..hit.choices.clone().reseeded(self.rng.bits()).into() };
        let case = self.subject.attempt(&mut genome, &mut self.generated).ok()?;
        types_in(&case.before).any(|ty| has_axis(ty, size)).then_some(())?;
        Some((genome, case))
    }
}
