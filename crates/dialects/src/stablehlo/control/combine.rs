//! Folding elements into totals with a region, as reductions and scatters do.

use ir::ops::{EvalError, Machine};
use ir::tensor::{Data, Real, Tensor, round_f32};
use ir::{Elem, Name};

/// The most elements that one run of a region takes, so that its values stay in the cache.
const MOST_LANES: usize = 4096;

/// For each `(to, from)` in order, replaces the elements of `totals` at `to` by what the region makes
/// of them and the elements of `updates` at `from`. Both must have the region's element types.
pub fn combine(
    machine: &mut dyn Machine,
    region: usize,
    totals: &mut [Tensor],
    updates: &[Tensor],
    mut pairs: impl Iterator<Item = (usize, usize)>,
) -> Result<(), EvalError> {
    if let (Some(op), [total], [update]) =
        (machine.sole_op(region).filter(|_| !machine.is_tapped()), &mut *totals, updates)
    {
        match combine_directly(op.name, total, update, pairs) {
            Ok(()) => return Ok(()),
            Err(untouched) => pairs = untouched,
        }
    }
    // Pairs go through the region together for as long as none needs the result of another.
    let mut is_pending = vec![false; totals.first().map_or(0, Tensor::len)];
    let mut pairs = pairs.peekable();
    while pairs.peek().is_some() {
        let mut next = || pairs.next_if(|&(to, _)| !std::mem::replace(&mut is_pending[to], true));
        let (targets, sources): (Vec<usize>, Vec<usize>) = std::iter::from_fn(&mut next).take(MOST_LANES).unzip();
        let lanes = |tensor: &Tensor, at: &[usize]| tensor.take(&[at.len() as i64], at.iter().copied());
        let arguments = totals.iter().map(|total| lanes(total, &targets));
        let arguments = arguments.chain(updates.iter().map(|update| lanes(update, &sources))).collect();
        for (total, result) in totals.iter_mut().zip(machine.run_lanes(region, arguments)?) {
            total.put(targets.iter().copied(), &result);
        }
        targets.into_iter().for_each(|to| is_pending[to] = false);
    }
    Ok(())
}

/// Handles the commonest regions without running them. For any other, it gives `pairs` back.
fn combine_directly<P>(op: Name, total: &mut Tensor, update: &Tensor, pairs: P) -> Result<(), P>
where
    P: Iterator<Item = (usize, usize)>,
{
    fn fold<T: Copy>(
        totals: &mut [T],
        updates: &[T],
        pairs: impl Iterator<Item = (usize, usize)>,
        f: impl Fn(T, T) -> T,
    ) {
        pairs.for_each(|(to, from)| totals[to] = f(totals[to], updates[from]));
    }
    let elem = total.elem();
    match (op.as_str().strip_prefix("stablehlo.").unwrap_or_default(), total.data_mut(), update.data(), elem) {
        ("add", Data::F32(x), Data::F32(y), Elem::F32) => fold(x, y, pairs, |a, b| (a + b).settled(a, b)),
        ("add", Data::F32(x), Data::F32(y), Elem::Float(kind)) => {
            fold(x, y, pairs, |a, b| round_f32(kind, (a + b).settled(a, b)));
        }
        ("add", Data::F64(x), Data::F64(y), _) => fold(x, y, pairs, |a, b| (a + b).settled(a, b)),
        ("add", Data::Int(x), Data::Int(y), Elem::Int(..)) => fold(x, y, pairs, |a, b| elem.wrap(a.wrapping_add(b))),
        ("maximum", Data::F32(x), Data::F32(y), _) => fold(x, y, pairs, Real::greater),
        ("maximum", Data::F64(x), Data::F64(y), _) => fold(x, y, pairs, Real::greater),
        ("minimum", Data::F32(x), Data::F32(y), _) => fold(x, y, pairs, Real::lesser),
        ("minimum", Data::F64(x), Data::F64(y), _) => fold(x, y, pairs, Real::lesser),
        ("and", Data::Int(x), Data::Int(y), _) => fold(x, y, pairs, |a, b| a & b),
        ("or", Data::Int(x), Data::Int(y), _) => fold(x, y, pairs, |a, b| a | b),
        _ => return Err(pairs),
    }
    Ok(())
}
