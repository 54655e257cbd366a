//! Lists and permutations.

use std::cmp::Ordering;

use ir::Value;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::tree::BinaryOp;
use crate::rules::val::Val;

const EMPTY: Stop = Stop::Undefined("a list is empty");

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("[T].len() -> int", "How many items there are.", |e, a| Ok(e.list(&a[0])?.len().into())),
        Builtin::new("[T].is_empty() -> bool", "Whether there are none.", |e, a| Ok(e.list(&a[0])?.is_empty().into())),
        Builtin::new("[T].first() -> T", "The first item.", |e, a| e.list(&a[0])?.first().cloned().ok_or(EMPTY)),
        Builtin::new("[T].last() -> T", "The last item.", |e, a| e.list(&a[0])?.last().cloned().ok_or(EMPTY)),
        Builtin::new("[T].indices() -> [int]", "`0..len`.", |e, a| Ok(Val::list(0..e.list(&a[0])?.len()))),
        Builtin::new("[T].contains(item: T) -> bool", "Whether an item equals this one.", |e, a| {
            Ok(find(e, &a[0], &a[1])?.is_some().into())
        }),
        Builtin::new("[T].index_of(item: T) -> int", "Where the first equal item is.", |e, a| {
            find(e, &a[0], &a[1])?.map(Val::from).ok_or(Stop::Undefined("an item is not in the list"))
        }),
        Builtin::new("[T].all(test: Fn) -> bool", "Whether the test holds of every item.", |e, a| {
            Ok((!any(e, a, false)?).into())
        }),
        Builtin::new("[T].any(test: Fn) -> bool", "Whether it holds of some item.", |e, a| Ok(any(e, a, true)?.into())),
        Builtin::new(
            "[T].fold(start: any, step: Fn) -> any",
            "Applies `step(so_far, item)` to each item in turn.",
            |e, a| e.list(&a[0])?.iter().try_fold(a[1].clone(), |so_far, item| e.call(&a[2], &[so_far, item.clone()])),
        ),
        Builtin::new("[T].remove_at(positions: [int]) -> [T]", "Without the items at these positions.", remove_at),
        Builtin::new("[T].without(items: [T]) -> [T]", "Without the items that equal one of these.", without),
        Builtin::new("[T].insert(at: int, item: T) -> [T]", "With one more item.", |e, a| {
            let mut items = e.list(&a[0])?.to_vec();
            items.insert(e.position(&a[1], items.len() + 1)?, a[2].clone());
            Ok(Val::list(items))
        }),
        Builtin::new("[T].set(at: int, item: T) -> [T]", "With one item replaced.", |e, a| {
            set_at(e, &[a[0].clone(), Val::list([a[1].clone()]), Val::list([a[2].clone()])])
        }),
        Builtin::new(
            "[T].set_at(positions: [int], items: [T]) -> [T]",
            "With the item at each position replaced.",
            set_at,
        ),
        Builtin::new("[T].reversed() -> [T]", "Last item first.", |e, a| {
            Ok(Val::list(e.list(&a[0])?.iter().rev().cloned()))
        }),
        Builtin::new("[T].unique() -> [T]", "Only the first of equal items.", unique),
        Builtin::new("[T].firsts() -> [int]", "For each item, where the first equal one is.", firsts).not_equality(),
        Builtin::new("[T].flatten() -> [any]", "The items of each item.", |e, a| {
            let lists = e.list(&a[0])?.iter().map(|inner| e.list(inner)).collect::<Eval<Vec<_>>>()?;
            e.reserve(lists.iter().map(|list| list.len() as i64).sum())?;
            Ok(Val::list(lists.iter().flat_map(|list| list.iter().cloned())))
        }),
        Builtin::new("[T].zip(other: [any]) -> [[any]]", "Pairs of items, from lists of one length.", |e, a| {
            let (ours, theirs) = (e.list(&a[0])?, e.list(&a[1])?);
            let pairs = ours.iter().zip(theirs.iter()).map(|(ours, theirs)| Val::list([ours.clone(), theirs.clone()]));
            if ours.len() == theirs.len() {
                Ok(Val::list(pairs))
            } else {
                Err(Stop::Undefined("two lists differ in length"))
            }
        }),
        Builtin::new("[T].enumerate() -> [[any]]", "Each item as `(position, item)`.", |e, a| {
            Ok(Val::list(
                e.list(&a[0])?.iter().enumerate().map(|(index, item)| Val::list([index.into(), item.clone()])),
            ))
        }),
        Builtin::new("[T].sorted() -> [T]", "In ascending order.", |e, a| {
            let items = e.list(&a[0])?;
            Ok(Val::list(sorting(e, &items)?.into_iter().map(|position| items[position].clone())))
        }),
        Builtin::new("[T].is_sorted() -> bool", "Whether it ascends. A sorted permutation is the identity.", |e, a| {
            let ascends =
                |so_far, pair: &[Val]| Ok(e.order(&pair[0], &pair[1])?.is_some_and(Ordering::is_le) && so_far);
            e.list(&a[0])?.windows(2).try_fold(true, ascends).map(Val::Bool)
        }),
        Builtin::new(
            "[T].ranks() -> [int]",
            "Each item's place in ascending order: `[7, 2, 4]` gives `[2, 0, 1]`.",
            |e, a| inverse(&sorting(e, &e.list(&a[0])?)?),
        ),
        Builtin::new("[int].inverse() -> [int]", "The inverse of a permutation.", |e, a| {
            let items = e.list(&a[0])?;
            inverse(&items.iter().map(|item| e.position(item, items.len())).collect::<Eval<Vec<_>>>()?)
        }),
        Builtin::new("[T].sum() -> T", "The sum, which is 0 for no items.", |e, a| reduce(e, &a[0], BinaryOp::Add, 0)),
        Builtin::new("[T].product() -> T", "The product, which is 1 for no items.", |e, a| {
            reduce(e, &a[0], BinaryOp::Multiply, 1)
        }),
        Builtin::new("[T].min() -> T", "The least item.", |e, a| extreme(e, &e.list(&a[0])?, Ordering::Less)),
        Builtin::new("[T].max() -> T", "The greatest item.", |e, a| extreme(e, &e.list(&a[0])?, Ordering::Greater)),
    ]
}

fn find(engine: &mut Engine<'_>, list: &Val, wanted: &Val) -> Eval<Option<usize>> {
    Ok(engine.list(list)?.iter().position(|item| engine.equal(item, wanted)))
}

fn any(engine: &mut Engine<'_>, arguments: &[Val], wanted: bool) -> Eval<bool> {
    for item in engine.list(&arguments[0])?.iter() {
        let verdict = engine.call(&arguments[1], std::slice::from_ref(item))?;
        if engine.bool(&verdict)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn remove_at(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let items = engine.list(&arguments[0])?;
    let mut kept = vec![true; items.len()];
    for position in engine.list(&arguments[1])?.iter() {
        kept[engine.position(position, items.len())?] = false;
    }
    Ok(Val::list(items.iter().zip(kept).filter(|(_, kept)| *kept).map(|(item, _)| item.clone())))
}

fn set_at(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (mut items, positions, new) =
        (engine.list(&arguments[0])?.to_vec(), engine.list(&arguments[1])?, engine.list(&arguments[2])?);
    if positions.len() != new.len() {
        return Err(Stop::Undefined("two lists differ in length"));
    }
    for (position, item) in positions.iter().zip(new.iter()) {
        let position = engine.position(position, items.len())?;
        items[position] = item.clone();
    }
    Ok(Val::list(items))
}

/// Lists no longer than this are searched item by item.
const SHORT: usize = 16;

/// For each item a number that just the equal ones share, if the items are all plain integers or all values.
fn identities<'v>(engine: &Engine<'_>, items: impl Iterator<Item = &'v Val> + Clone) -> Option<Vec<i64>> {
    let integer = |item: &Val| if let Val::Int(integer) = item { Some(*integer) } else { None };
    let value = |item: &Val| match *item {
        Val::Value(value) => Some(engine.classes.map_or(value, |classes| classes.find(value)).index() as i64),
        _ => None,
    };
    items.clone().map(integer).collect::<Option<_>>().or_else(|| items.map(value).collect())
}

fn without(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (list, others) = (engine.list(&arguments[0])?, engine.list(&arguments[1])?);
    if list.len().min(others.len()) > SHORT
        && let Some(all) = identities(engine, list.iter().chain(others.iter()))
    {
        engine.spend(all.len())?;
        let unwanted: FxHashSet<&i64> = all[list.len()..].iter().collect();
        return Ok(Val::list(
            list.iter().zip(&all).filter(|(_, own)| !unwanted.contains(own)).map(|(item, _)| item.clone()),
        ));
    }
    engine.spend(list.len() * others.len() / 8)?;
    let mut kept = Vec::with_capacity(list.len());
    kept.extend(list.iter().filter(|item| !others.iter().any(|other| engine.equal(item, other))).cloned());
    Ok(Val::List(kept.into()))
}

fn unique(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let items = engine.list(&arguments[0])?;
    if items.len() > SHORT
        && let Some(all) = identities(engine, items.iter())
    {
        engine.spend(all.len())?;
        return Ok(Val::list(items.iter().zip(all).unique_by(|(_, own)| *own).map(|(item, _)| item.clone())));
    }
    let mut kept: Vec<Val> = Vec::with_capacity(items.len());
    for item in items.iter() {
        engine.spend(kept.len() / 8)?;
        if !kept.iter().any(|earlier| engine.equal(earlier, item)) {
            kept.push(item.clone());
        }
    }
    Ok(Val::List(if kept.len() == items.len() { items } else { kept.into() }))
}

fn firsts(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (items, mut firsts) = (engine.list(&arguments[0])?, Vec::new());
    // Only items that hold the same values are compared, which keeps a list of them linear.
    let mut distinct: FxHashMap<Vec<Value>, Vec<usize>> = FxHashMap::default();
    for (position, item) in items.iter().enumerate() {
        let mut leaves = SmallVec::new();
        engine.flatten(item, &mut leaves);
        let earlier = distinct.entry(leaves.iter().filter_map(|leaf| engine.value(leaf).ok()).collect()).or_default();
        engine.spend(earlier.len() / 8)?;
        let first = earlier.iter().copied().find(|&other| engine.equal(&items[other], item));
        earlier.extend(first.is_none().then_some(position));
        firsts.push(first.unwrap_or(position));
    }
    Ok(Val::list(firsts))
}

fn compare(engine: &Engine<'_>, a: &Val, b: &Val) -> Eval<Ordering> {
    engine.order(a, b)?.ok_or(Stop::Undefined("a NaN has no place in an order"))
}

/// The positions of the items in ascending order. Equal items keep theirs.
fn sorting(engine: &Engine<'_>, items: &[Val]) -> Eval<Vec<usize>> {
    // Once each item is known to compare with its neighbour, the order is total.
    items.windows(2).try_for_each(|pair| compare(engine, &pair[0], &pair[1]).map(drop))?;
    let mut positions: Vec<usize> = (0..items.len()).collect();
    positions.sort_by(|&a, &b| compare(engine, &items[a], &items[b]).unwrap_or(Ordering::Equal));
    Ok(positions)
}

fn inverse(permutation: &[usize]) -> Eval {
    let mut inverse = vec![None; permutation.len()];
    permutation.iter().enumerate().for_each(|(from, &to)| inverse[to] = Some(from));
    let inverse: Option<Vec<usize>> = inverse.into_iter().collect();
    inverse.map(Val::list).ok_or(Stop::Undefined("a list is not a permutation"))
}

fn reduce(engine: &mut Engine<'_>, list: &Val, operator: BinaryOp, identity: i64) -> Eval {
    match engine.list(list)?.split_first() {
        Some((Val::Dynamic, _)) => Err(Stop::Undefined("a size is not known")),
        Some((first, rest)) => {
            rest.iter().try_fold(first.clone(), |so_far, item| engine.arithmetic(operator, &so_far, item))
        }
        None => Ok(identity.into()),
    }
}

pub(super) fn extreme(engine: &Engine<'_>, items: &[Val], side: Ordering) -> Eval {
    let first = items.first().ok_or(EMPTY)?;
    items
        .iter()
        .try_fold(first, |best, item| Ok(if compare(engine, item, best)? == side { item } else { best }))
        .cloned()
}
