//! Lists and permutations.

use std::cmp::Ordering;

use ir::Value;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Run;
use crate::lang::builtins::Lists;
use crate::lang::tree::BinaryOp;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Stop, Val};

const EMPTY: Stop = Stop::Undefined("a list is empty");

pub(super) fn run(builtin: Lists) -> Run {
    match builtin {
        Lists::Len => |e, a| Ok(e.list(&a[0])?.len().into()),
        Lists::IsEmpty => |e, a| Ok(e.list(&a[0])?.is_empty().into()),
        Lists::First => |e, a| e.list(&a[0])?.first().cloned().ok_or(EMPTY),
        Lists::Last => |e, a| e.list(&a[0])?.last().cloned().ok_or(EMPTY),
        Lists::Indices => |e, a| Ok(Val::list(0..e.list(&a[0])?.len())),
        Lists::Contains => |e, a| Ok(find(e, &a[0], &a[1])?.is_some().into()),
        Lists::IndexOf => {
            |e, a| find(e, &a[0], &a[1])?.map(Val::from).ok_or(Stop::Undefined("an item is not in the list"))
        }
        Lists::All => |e, a| Ok((!any(e, a, false)?).into()),
        Lists::Any => |e, a| Ok(any(e, a, true)?.into()),
        Lists::Fold => {
            |e, a| e.list(&a[0])?.iter().try_fold(a[1].clone(), |so_far, item| e.call(&a[2], &[so_far, item.clone()]))
        }
        Lists::RemoveAt => remove_at,
        Lists::Without => without,
        Lists::Insert => |e, a| {
            let mut items = e.list(&a[0])?.to_vec();
            items.insert(e.position(&a[1], items.len() + 1)?, a[2].clone());
            Ok(Val::list(items))
        },
        Lists::Set => |e, a| set_at(e, &[a[0].clone(), Val::list([a[1].clone()]), Val::list([a[2].clone()])]),
        Lists::SetAt => set_at,
        Lists::Reversed => |e, a| Ok(Val::list(e.list(&a[0])?.iter().rev().cloned())),
        Lists::Unique => unique,
        Lists::Firsts => firsts,
        Lists::Flatten => |e, a| {
            let lists = e.list(&a[0])?.iter().map(|inner| e.list(inner)).collect::<Eval<Vec<_>>>()?;
            e.reserve(lists.iter().map(|list| list.len() as i64).sum())?;
            Ok(Val::list(lists.iter().flat_map(|list| list.iter().cloned())))
        },
        Lists::Zip => |e, a| {
            let (ours, theirs) = (e.list(&a[0])?, e.list(&a[1])?);
            let pairs = ours.iter().zip(theirs.iter()).map(|(ours, theirs)| Val::list([ours.clone(), theirs.clone()]));
            if ours.len() == theirs.len() {
                Ok(Val::list(pairs))
            } else {
                Err(Stop::Undefined("two lists differ in length"))
            }
        },
        Lists::Enumerate => |e, a| {
            Ok(Val::list(
                e.list(&a[0])?.iter().enumerate().map(|(index, item)| Val::list([index.into(), item.clone()])),
            ))
        },
        Lists::Sorted => |e, a| {
            let items = e.list(&a[0])?;
            Ok(Val::list(sorting(e, &items)?.into_iter().map(|position| items[position].clone())))
        },
        Lists::IsSorted => |e, a| {
            let ascends =
                |so_far, pair: &[Val]| Ok(e.order(&pair[0], &pair[1])?.is_some_and(Ordering::is_le) && so_far);
            e.list(&a[0])?.windows(2).try_fold(true, ascends).map(Val::Bool)
        },
        Lists::Ranks => |e, a| inverse(&sorting(e, &e.list(&a[0])?)?),
        Lists::Inverse => |e, a| {
            let items = e.list(&a[0])?;
            inverse(&items.iter().map(|item| e.position(item, items.len())).collect::<Eval<Vec<_>>>()?)
        },
        Lists::Locate => locate,
        Lists::Sum => |e, a| reduce(e, &a[0], BinaryOp::Add, 0),
        Lists::Product => |e, a| reduce(e, &a[0], BinaryOp::Multiply, 1),
        Lists::Min => |e, a| extreme(e, &e.list(&a[0])?, Ordering::Less),
        Lists::Max => |e, a| extreme(e, &e.list(&a[0])?, Ordering::Greater),
    }
}

fn find(evaluator: &mut Evaluator<'_>, list: &Val, wanted: &Val) -> Eval<Option<usize>> {
    Ok(evaluator.list(list)?.iter().position(|item| evaluator.equal(item, wanted)))
}

fn locate(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (parts, index) = (evaluator.list(&arguments[0])?, evaluator.int(&arguments[2])?);
    let ends = evaluator.remembered_ends(&parts, evaluator.position(&arguments[1], usize::MAX)?);
    match ends.partition_point(|&end| end <= index) {
        part if part < ends.len() && index >= 0 => {
            Ok(Val::list([part as i64, index - ends[..part].last().unwrap_or(&0)]))
        }
        _ => Err(Stop::Undefined("the layer is not in a part of known size")),
    }
}

fn any(evaluator: &mut Evaluator<'_>, arguments: &[Val], wanted: bool) -> Eval<bool> {
    for item in evaluator.list(&arguments[0])?.iter() {
        let verdict = evaluator.call(&arguments[1], std::slice::from_ref(item))?;
        if evaluator.bool(&verdict)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn remove_at(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let items = evaluator.list(&arguments[0])?;
    let mut kept = vec![true; items.len()];
    for position in evaluator.list(&arguments[1])?.iter() {
        kept[evaluator.position(position, items.len())?] = false;
    }
    Ok(Val::list(items.iter().zip(kept).filter(|(_, kept)| *kept).map(|(item, _)| item.clone())))
}

fn set_at(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (mut items, positions, new) =
        (evaluator.list(&arguments[0])?.to_vec(), evaluator.list(&arguments[1])?, evaluator.list(&arguments[2])?);
    if positions.len() != new.len() {
        return Err(Stop::Undefined("two lists differ in length"));
    }
    for (position, item) in positions.iter().zip(new.iter()) {
        let position = evaluator.position(position, items.len())?;
        items[position] = item.clone();
    }
    Ok(Val::list(items))
}

/// Lists no longer than this are searched item by item.
const SHORT: usize = 16;

/// For each item a number that just the equal ones share, if the items are all plain integers or all values.
fn identities<'v>(evaluator: &Evaluator<'_>, items: impl Iterator<Item = &'v Val> + Clone) -> Option<Vec<i64>> {
    let integer = |item: &Val| if let Val::Int(integer) = item { Some(*integer) } else { None };
    let value = |item: &Val| match *item {
        Val::Value(value) => Some(evaluator.classes.map_or(value, |classes| classes.find(value)).index() as i64),
        _ => None,
    };
    items.clone().map(integer).collect::<Option<_>>().or_else(|| items.map(value).collect())
}

fn without(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (list, others) = (evaluator.list(&arguments[0])?, evaluator.list(&arguments[1])?);
    if list.len().min(others.len()) > SHORT
        && let Some(all) = identities(evaluator, list.iter().chain(others.iter()))
    {
        evaluator.spend(all.len())?;
        let unwanted: FxHashSet<&i64> = all[list.len()..].iter().collect();
        return Ok(Val::list(
            list.iter().zip(&all).filter(|(_, own)| !unwanted.contains(own)).map(|(item, _)| item.clone()),
        ));
    }
    evaluator.spend(list.len() * others.len() / 8)?;
    let mut kept = Vec::with_capacity(list.len());
    kept.extend(list.iter().filter(|item| !others.iter().any(|other| evaluator.equal(item, other))).cloned());
    Ok(Val::List(kept.into()))
}

fn unique(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let items = evaluator.list(&arguments[0])?;
    if items.len() > SHORT
        && let Some(all) = identities(evaluator, items.iter())
    {
        evaluator.spend(all.len())?;
        return Ok(Val::list(items.iter().zip(all).unique_by(|(_, own)| *own).map(|(item, _)| item.clone())));
    }
    let mut kept: Vec<Val> = Vec::with_capacity(items.len());
    for item in items.iter() {
        evaluator.spend(kept.len() / 8)?;
        if !kept.iter().any(|earlier| evaluator.equal(earlier, item)) {
            kept.push(item.clone());
        }
    }
    Ok(Val::List(if kept.len() == items.len() { items } else { kept.into() }))
}

fn firsts(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (items, mut firsts) = (evaluator.list(&arguments[0])?, Vec::new());
    // Only items that hold the same values are compared, which keeps a list of them linear.
    let mut distinct: FxHashMap<Vec<Value>, Vec<usize>> = FxHashMap::default();
    for (position, item) in items.iter().enumerate() {
        let mut leaves = SmallVec::new();
        evaluator.flatten(item, &mut leaves);
        let earlier =
            distinct.entry(leaves.iter().filter_map(|leaf| evaluator.value(leaf).ok()).collect()).or_default();
        evaluator.spend(earlier.len() / 8)?;
        let first = earlier.iter().copied().find(|&other| evaluator.equal(&items[other], item));
        earlier.extend(first.is_none().then_some(position));
        firsts.push(first.unwrap_or(position));
    }
    Ok(Val::list(firsts))
}

fn compare(evaluator: &Evaluator<'_>, a: &Val, b: &Val) -> Eval<Ordering> {
    evaluator.order(a, b)?.ok_or(Stop::Undefined("a NaN has no place in an order"))
}

/// The positions of the items in ascending order. Equal items keep theirs.
fn sorting(evaluator: &Evaluator<'_>, items: &[Val]) -> Eval<Vec<usize>> {
    // Once each item is known to compare with its neighbour, the order is total.
    items.windows(2).try_for_each(|pair| compare(evaluator, &pair[0], &pair[1]).map(drop))?;
    let mut positions: Vec<usize> = (0..items.len()).collect();
    positions.sort_by(|&a, &b| compare(evaluator, &items[a], &items[b]).unwrap_or(Ordering::Equal));
    Ok(positions)
}

fn inverse(permutation: &[usize]) -> Eval {
    let mut inverse = vec![None; permutation.len()];
    permutation.iter().enumerate().for_each(|(from, &to)| inverse[to] = Some(from));
    let inverse: Option<Vec<usize>> = inverse.into_iter().collect();
    inverse.map(Val::list).ok_or(Stop::Undefined("a list is not a permutation"))
}

fn reduce(evaluator: &mut Evaluator<'_>, list: &Val, operator: BinaryOp, identity: i64) -> Eval {
    let file = evaluator.state.call_site;
    match evaluator.list(list)?.split_first() {
        Some((Val::Dynamic, _)) => Err(Stop::Undefined("a size is not known")),
        Some((first, rest)) => {
            rest.iter().try_fold(first.clone(), |so_far, item| evaluator.arithmetic(file, operator, &so_far, item))
        }
        None => Ok(identity.into()),
    }
}

pub(super) fn extreme(evaluator: &Evaluator<'_>, items: &[Val], side: Ordering) -> Eval {
    let first = items.first().ok_or(EMPTY)?;
    items
        .iter()
        .try_fold(first, |best, item| Ok(if compare(evaluator, item, best)? == side { item } else { best }))
        .cloned()
}
