//! Selecting sets of ops of one block, and replacing them as a whole.

use ir::edit::{self, Cluster, Flow, OpSet};
use ir::{Op, Point};
use rustc_hash::FxHashSet;

use super::Run;
use crate::lang::builtins::Clusters;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

/// How far the search for a cycle goes before an op is left out of a cluster. It keeps growth linear.
const MOST_EDGES: usize = 512;

pub(super) fn run(builtin: Clusters) -> Run {
    match builtin {
        Clusters::Upstream => |e, a| reach(e, a, Flow::Upstream),
        Clusters::Downstream => |e, a| reach(e, a, Flow::Downstream),
        Clusters::Cluster => cluster,
        Clusters::Inputs => |e, a| Ok(Val::list(edit::cluster_inputs(e.module(), &op_set(e, &a[0])?))),
        Clusters::Outputs => |e, a| Ok(Val::list(edit::cluster_outputs(e.module(), &op_set(e, &a[0])?))),
        Clusters::ToRegion => |e, a| {
            let (ops, inputs, outputs) = (Vec::from_iter(op_set(e, &a[0])?), e.values(&a[1])?, e.values(&a[2])?);
            Ok(e.transaction()?.region_of(&inputs, &ops, &outputs).into())
        },
        Clusters::ReplaceAt => replace_at,
    }
}

/// A list of ops of one block, in program order.
fn op_set(evaluator: &Evaluator<'_>, list: &Val) -> Eval<OpSet> {
    let ops = evaluator.list(list)?.iter().map(|op| evaluator.op(op)).collect::<Eval<Vec<_>>>()?;
    let block = ops.first().and_then(|&first| evaluator.module().block(first));
    if ops
        .iter()
        .any(|&op| block.is_none() || evaluator.module().block(op) != block || evaluator.module().is_terminator(op))
    {
        return Err(Stop::Undefined("a set of ops has a terminator, or is not within one block"));
    }
    Ok(edit::in_program_order(evaluator.module(), ops))
}

fn passes(evaluator: &mut Evaluator<'_>, test: &Val, op: Op) -> Eval<bool> {
    Ok(!evaluator.module().is_terminator(op)
        && evaluator.call(test, &[op.into()]).and_then(|verdict| evaluator.bool(&verdict))?)
}

fn reach(evaluator: &mut Evaluator<'_>, arguments: &[Val], flow: Flow) -> Eval {
    let mut found = Vec::from_iter(op_set(evaluator, &arguments[0])?);
    let (mut seen, mut explored) = (found.iter().copied().collect::<FxHashSet<Op>>(), 0);
    while let Some(&op) = found.get(explored) {
        for next in flow.neighbours(evaluator.module(), op).filter(|&next| seen.insert(next)).collect::<Vec<_>>() {
            found.extend(passes(evaluator, &arguments[1], next)?.then_some(next));
        }
        explored += 1;
    }
    Ok(Val::list(edit::in_program_order(evaluator.module(), found)))
}

/// `ops` as a cluster at `anchor`, if only pure ops have to make way.
fn gather(evaluator: &mut Evaluator<'_>, ops: OpSet, anchor: Op) -> Eval<Cluster> {
    let mut cluster = Cluster::at(anchor);
    let admission = cluster.consider(evaluator.module(), ops, usize::MAX);
    let admission = admission.ok_or(Stop::Undefined("a path leaves a set of ops and comes back"))?;
    if !admission.moved().all(|op| evaluator.is_pure(op)) {
        return Err(Stop::Undefined("an op with effects would have to move"));
    }
    cluster.admit(evaluator.module(), admission);
    Ok(cluster)
}

fn cluster(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let seed = evaluator.op(&arguments[0])?;
    let mut cluster = gather(evaluator, op_set(evaluator, &Val::list([seed]))?, seed)?;
    while let Some(op) = cluster.next_candidate() {
        if passes(evaluator, &arguments[1], op)?
            && let Some(admission) = cluster.consider(evaluator.module(), OpSet::from_iter([op]), MOST_EDGES)
            && admission.moved().chain([op]).all(|op| evaluator.is_pure(op))
        {
            cluster.admit(evaluator.module(), admission);
        }
    }
    Ok(Val::list(edit::in_program_order(evaluator.module(), cluster.members)))
}

/// Whether gathering `ops` at `anchor` would take one with effects past another that stays.
fn reorders_effects(evaluator: &mut Evaluator<'_>, ops: &OpSet, anchor: Op) -> bool {
    let acting: Vec<Op> = ops.iter().copied().filter(|&op| op == anchor || !evaluator.is_pure(op)).collect();
    let span = std::iter::successors(acting.first().copied(), |&op| evaluator.module().next(op));
    let passed: Vec<Op> = span.take_while(|op| Some(op) != acting.last()).filter(|op| !ops.contains(op)).collect();
    passed.into_iter().any(|op| !evaluator.is_pure(op))
}

fn replace_at(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (ops, anchor) = (op_set(evaluator, &arguments[0])?, evaluator.op(&arguments[1])?);
    if !ops.contains(&anchor) {
        return Err(Stop::mistake("replaces ops at one that is not among them"));
    }
    if reorders_effects(evaluator, &ops, anchor) {
        return Err(Stop::Undefined("an op with effects would have to move"));
    }
    let (old, checkpoint) = (edit::cluster_outputs(evaluator.module(), &ops), evaluator.module().checkpoint());
    let Cluster { members, hoisted, sunk, .. } = gather(evaluator, ops, anchor)?;
    let new = evaluator.at(Point::Before(anchor), |evaluator| evaluator.call(&arguments[2], &[]))?;
    let new = evaluator.values(&new)?;
    let module = evaluator.module();
    let (wanted, found) = (module.types(&old), module.types(&new));
    if found != wanted {
        let (found, wanted) = (itertools::join(found, ", "), itertools::join(wanted, ", "));
        return Err(Stop::mistake(format!("gives [{found}] in place of [{wanted}]")));
    }
    let is_in_place = |&op: &Op| !module.is_erased(op) && module.ancestors(op).last() == Some(module.root());
    let used = module.ops_since(checkpoint).filter(is_in_place).flat_map(|op| module.operands(op));
    if used.chain(&new).filter_map(|&value| module.definition(value)).any(|op| members.contains(&op)) {
        return Err(Stop::mistake("uses a result of the ops that it replaces"));
    }
    let built = std::iter::successors(Some(anchor), |&op| module.previous(op).filter(|&op| checkpoint.precedes(op)));
    let (start, held) = (built.last().unwrap_or(anchor), evaluator.hold(&new)?);
    evaluator.changes()?.footprint.redirected.extend(old.iter().copied().zip(new));
    evaluator.defer_on(anchor, move |editor| {
        let module = &mut *editor.module;
        for (ops, place) in [(hoisted, start), (sunk, anchor)] {
            let ops = edit::in_program_order(module, ops.into_iter().filter(|&op| !module.is_erased(op)));
            ops.into_iter().for_each(|op| module.insert(Point::Before(place), op));
        }
        for (old, new) in old.into_iter().zip(module.operands(held).to_vec()) {
            module.replace_all_uses(old, new);
        }
        let members: OpSet = members.into_iter().filter(|&op| !module.is_erased(op)).collect();
        let sources = edit::cluster_inputs(module, &members).into_iter().filter_map(|value| module.definition(value));
        let sources = sources.collect();
        members.into_iter().rev().for_each(|op| module.erase(op));
        editor.sweep(sources);
    })?;
    Ok(Val::None)
}
