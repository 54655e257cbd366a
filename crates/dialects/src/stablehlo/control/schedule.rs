//! Keeps a reduction from folding where its schedule shows.
//!
//! A backend may take the elements in any order, keep wider totals, and take in the initial value any number of times.

use ir::name;
use ir::ops::{Call, EvalError, Machine};
use ir::tensor::{Scalar, Tensor, adds_exactly};

use super::combine;

/// The initial values must be neutral, or at least come to no more for being repeated. A window's padding repeats them.
pub fn check_inits(
    call: &Call<'_>,
    machine: &mut dyn Machine,
    region: usize,
    inits: &[Tensor],
) -> Result<(), EvalError> {
    if !call.is_folding {
        return Ok(());
    }
    let mut repeated = inits.to_vec();
    combine(machine, region, &mut repeated, inits, [(0, 0)].into_iter())?;
    call.no_fold_if(|| !have_same_bits(&repeated, inits))
}

/// The order of `pairs` must not matter to [`combine`], beyond one rounding.
pub fn check_order(
    call: &Call<'_>,
    machine: &mut dyn Machine,
    region: usize,
    (starts, updates): (&[Tensor], &[Tensor]),
    pairs: impl Iterator<Item = (usize, usize)>,
) -> Result<(), EvalError> {
    if !call.is_folding {
        return Ok(());
    }
    let pairs: Vec<(usize, usize)> = pairs.collect();
    if machine.rounds(region) {
        return call.no_fold_if(|| match (machine.sole_op(region), starts, updates) {
            (Some(op), [start], [update]) if op.name == name!("stablehlo.add") => {
                !sums_are_settled(start, update, &pairs)
            }
            (Some(op), [start], [update]) if op.name == name!("stablehlo.multiply") => {
                tally(start, update, &pairs, |factor| f64::from(factor != Scalar::Float(1.0))).any(|count| count > 2.0)
            }
            _ => !itertools::Itertools::all_unique(&mut pairs.iter().map(|&(to, _)| to)),
        });
    }
    let (mut forwards, mut backwards) = (starts.to_vec(), starts.to_vec());
    combine(machine, region, &mut forwards, updates, pairs.iter().copied())?;
    combine(machine, region, &mut backwards, updates, pairs.iter().rev().copied())?;
    call.no_fold_if(|| !have_same_bits(&forwards, &backwards))
}

fn have_same_bits(ours: &[Tensor], theirs: &[Tensor]) -> bool {
    ours.iter().zip(theirs).all(|(ours, theirs)| ours.has_same_bits(theirs))
}

/// Whether each sum is exact, or has at most two terms that are not zero.
fn sums_are_settled(start: &Tensor, update: &Tensor, pairs: &[(usize, usize)]) -> bool {
    let quantum = start.quantum().min(update.quantum());
    let is_exact = |total| start.elem().float_kind().is_some_and(|kind| adds_exactly(kind, total, quantum));
    let terms = tally(start, update, pairs, |term| f64::from(term.magnitude() != 0.0));
    terms.zip(tally(start, update, pairs, Scalar::magnitude)).all(|(terms, total)| terms <= 2.0 || is_exact(total))
}

/// For each total, the sum of a measure of all that goes into it.
fn tally(
    start: &Tensor,
    update: &Tensor,
    pairs: &[(usize, usize)],
    measure: fn(Scalar) -> f64,
) -> impl Iterator<Item = f64> {
    let mut sums: Vec<f64> = start.scalars().map(measure).collect();
    pairs.iter().for_each(|&(to, from)| sums[to] += measure(update.get(from)));
    sums.into_iter()
}
