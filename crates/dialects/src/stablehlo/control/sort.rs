//! `sort`, which is always stable here.

use draw::Drawn;
use ir::ops::{Call, Cost, Datum, EvalError, Field, Invalid, Machine, OpDef, Site, ensure};
use ir::tensor::Tensor;
use ir::{Attr, Types};

use super::reduce::common_input;
use super::{check_predicate, hlo_region, scalar_of};
use crate::shared::control::{check_compatible, data, operand_types};
use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.sort", &["..inputs"], infer)
            .fields([Field::int("dimension").default(|_| Attr::i64(-1)), Field::flag("is_stable")])
            .region(hlo_region("comparator", comparator_arguments))
            .variadic_results()
            .eval_general(run)
            .exact(Cost::Serial)
            .drawn(recipes::reduction::sort),
    ]
}

fn comparator_arguments(site: &Site<'_>) -> Result<Types, Invalid> {
    Ok(site.operands.iter().flat_map(|&input| [scalar_of(input); 2]).collect())
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (rank, dimension) = (common_input(&site.operands)?.1.len() as i64, site.int("dimension"));
    ensure!((-rank..rank).contains(&dimension), "sorts along the axis {dimension}, outside a tensor of rank {rank}");
    check_compatible(&site.regions[0].arguments, &comparator_arguments(site)?, "the arguments of `comparator`")?;
    check_predicate(&site.regions[0], "comparator")?;
    operand_types(site)
}

fn run(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let inputs = call.tensors()?;
    let (shape, rank) = (inputs[0].shape(), inputs[0].rank() as i64);
    if inputs[0].len() == 0 {
        return Ok(data(inputs));
    }
    let axis = call.int("dimension").rem_euclid(rank);
    let axis_last: Vec<i64> = (0..rank).filter(|&other| other != axis).chain([axis]).collect();
    let places = inputs[0].view().select(&axis_last).positions();
    let width = shape[axis as usize] as usize;
    let mut sort = |items: Vec<usize>| {
        let sorted = sort_rows(items, width, |firsts, seconds| {
            let lanes = |input: &Tensor| [firsts, seconds].map(|at| input.take(&[at.len() as i64], at.iter().copied()));
            Ok(machine.run_lanes(0, inputs.iter().flat_map(lanes).collect())?.swap_remove(0))
        })?;
        let mut sources = vec![0; places.len()];
        places.iter().zip(sorted).for_each(|(&place, source)| sources[place] = source);
        Ok::<Vec<_>, EvalError>(inputs.iter().map(|input| input.take(shape, sources.iter().copied())).collect())
    };
    let results = sort(places.clone())?;
    // A NaN makes most comparators inconsistent, and an unstable sort may leave ties in any order.
    call.no_fold_if(|| inputs.iter().any(Tensor::has_nan))?;
    if !call.flag("is_stable") {
        let reversed = sort(places.chunks(width).flat_map(|row| row.iter().rev().copied()).collect())?;
        if results.iter().zip(&reversed).any(|(ours, theirs)| !ours.has_same_bits(theirs)) {
            call.break_promise("lacks `is_stable`, on elements that tie");
        }
    }
    Ok(data(results))
}

/// Two neighbouring sorted runs, as what is left of them, and where their next item goes.
struct Merge {
    left: std::ops::Range<usize>,
    right: std::ops::Range<usize>,
    next: usize,
}

/// Merge-sorts each row of `width` items. All merges of one size advance together, so that one call
/// of `precedes` decides a pair for each. It ends even if that is no consistent order.
fn sort_rows(
    mut items: Vec<usize>,
    width: usize,
    mut precedes: impl FnMut(&[usize], &[usize]) -> Result<Tensor, EvalError>,
) -> Result<Vec<usize>, EvalError> {
    for run in std::iter::successors(Some(1), |run| Some(run * 2)).take_while(|&run| run < width) {
        let mut merged = items.clone();
        let mut merges = Vec::new();
        for row in (0..items.len()).step_by(width) {
            merges.extend((row..row + width - run).step_by(2 * run).map(|start| Merge {
                left: start..start + run,
                right: start + run..(start + 2 * run).min(row + width),
                next: start,
            }));
        }
        while !merges.is_empty() {
            let heads = merges.iter().map(|merge| (items[merge.right.start], items[merge.left.start]));
            let (rights, lefts): (Vec<usize>, Vec<usize>) = heads.unzip();
            let verdicts = precedes(&rights, &lefts)?;
            let mut verdicts = verdicts.ints().unwrap_or_default().iter();
            merges.retain_mut(|merge| {
                let side = if verdicts.next() == Some(&1) { &mut merge.right } else { &mut merge.left };
                merged[merge.next] = items[side.start];
                side.start += 1;
                merge.next += 1;
                let is_open = side.start < side.end;
                if !is_open {
                    let rest = merge.left.clone().chain(merge.right.clone());
                    merged[merge.next..].iter_mut().zip(rest).for_each(|(slot, from)| *slot = items[from]);
                }
                is_open
            });
        }
        items = merged;
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use ir::Elem;
    use ir::tensor::Data;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn rows_sort_as_the_standard_library_does(mut keys in prop::collection::vec(0..5, 0..40), width in 1..14usize) {
            keys.truncate(keys.len() / width * width);
            let mut expected: Vec<usize> = (0..keys.len()).collect();
            let sorted = sort_rows(expected.clone(), width, |firsts, seconds| {
                let verdicts = firsts.iter().zip(seconds).map(|(&a, &b)| i64::from(keys[a] < keys[b]));
                Ok(Tensor::new(Elem::Bool, &[firsts.len() as i64], Data::Int(verdicts.collect())))
            });
            expected.chunks_mut(width).for_each(|row| row.sort_by_key(|&item| keys[item]));
            prop_assert_eq!(sorted, Ok(expected));
        }
    }
}
