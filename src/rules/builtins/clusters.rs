//! Selecting sets of ops of one block, and replacing them as a whole.

use ir::edit::{self, Cluster, Flow, OpSet};
use ir::{Op, Point};
use rustc_hash::FxHashSet;

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

/// How far the search for a cycle goes before an op is left out of a cluster. It keeps growth linear.
const MOST_EDGES: usize = 512;

pub(super) fn all() -> Vec<Builtin> {
    let reading = [
        Builtin::new(
            "[T].upstream(test: Fn) -> [Op]",
            "These ops, and those of their block that they depend on through ops that pass the test.",
            |e, a| reach(e, a, Flow::Upstream),
        ),
        Builtin::new(
            "[T].downstream(test: Fn) -> [Op]",
            "These ops, and those of their block that depend on them through ops that pass the test.",
            |e, a| reach(e, a, Flow::Downstream),
        ),
        Builtin::new(
            "Op.cluster(test: Fn) -> [Op]",
            "It, and the pure ops connected to it that pass the test, as far as they can be one op without a cycle.",
            cluster,
        ),
        Builtin::new("[T].inputs -> [Value]", "The values that these ops use but don't define.", |e, a| {
            Ok(Val::list(edit::cluster_inputs(e.module, &op_set(e, &a[0])?)))
        }),
        Builtin::new("[T].outputs -> [Value]", "The results of these ops that others use.", |e, a| {
            Ok(Val::list(edit::cluster_outputs(e.module, &op_set(e, &a[0])?)))
        }),
    ];
    let building = [
        Builtin::new(
            "[T].to_region(arguments: [Value], yields: [Value]) -> Region",
            "A region with copies of these ops. It captures the inputs that are not among its arguments.",
            |e, a| {
                e.point()?;
                let ops = Vec::from_iter(op_set(e, &a[0])?);
                Ok(e.region_of(&e.values(&a[1])?, &ops, &e.values(&a[2])?).into())
            },
        ),
        Builtin::new(
            "[T].replace_at(member: Op, with: Fn)",
            "Replaces these ops by what the closure builds at one of them: a value for each of their `outputs`.",
            replace_at,
        ),
    ];
    reading.into_iter().chain(building.map(Builtin::builds)).map(Builtin::not_equality).collect()
}

/// A list of ops of one block, in program order.
fn op_set(engine: &Engine<'_>, list: &Val) -> Eval<OpSet> {
    let ops = engine.list(list)?.iter().map(|op| engine.op(op)).collect::<Eval<Vec<_>>>()?;
    let block = ops.first().and_then(|&first| engine.module.block(first));
    if ops.iter().any(|&op| block.is_none() || engine.module.block(op) != block || engine.is_terminator(op)) {
        return Err(Stop::Undefined("a set of ops has a terminator, or is not within one block"));
    }
    Ok(edit::in_program_order(engine.module, ops))
}

fn passes(engine: &mut Engine<'_>, test: &Val, op: Op) -> Eval<bool> {
    Ok(!engine.is_terminator(op) && engine.call(test, &[op.into()]).and_then(|verdict| engine.bool(&verdict))?)
}

fn reach(engine: &mut Engine<'_>, arguments: &[Val], flow: Flow) -> Eval {
    let mut found = Vec::from_iter(op_set(engine, &arguments[0])?);
    let (mut seen, mut explored) = (found.iter().copied().collect::<FxHashSet<Op>>(), 0);
    while let Some(&op) = found.get(explored) {
        for next in flow.neighbours(engine.module, op).filter(|&next| seen.insert(next)).collect::<Vec<_>>() {
            found.extend(passes(engine, &arguments[1], next)?.then_some(next));
        }
        explored += 1;
    }
    Ok(Val::list(edit::in_program_order(engine.module, found)))
}

/// `ops` as a cluster at `anchor`, if only pure ops have to make way.
fn gather(engine: &mut Engine<'_>, ops: OpSet, anchor: Op) -> Eval<Cluster> {
    let mut cluster = Cluster::at(anchor);
    let admission = cluster.consider(engine.module, ops, usize::MAX);
    let admission = admission.ok_or(Stop::Undefined("a path leaves a set of ops and comes back"))?;
    if !admission.moved().all(|op| engine.is_pure(op)) {
        return Err(Stop::Undefined("an op with effects would have to move"));
    }
    cluster.admit(engine.module, admission);
    Ok(cluster)
}

fn cluster(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let seed = engine.op(&arguments[0])?;
    let mut cluster = gather(engine, op_set(engine, &Val::list([seed]))?, seed)?;
    while let Some(op) = cluster.next_candidate() {
        if passes(engine, &arguments[1], op)?
            && let Some(admission) = cluster.consider(engine.module, OpSet::from_iter([op]), MOST_EDGES)
            && admission.moved().chain([op]).all(|op| engine.is_pure(op))
        {
            cluster.admit(engine.module, admission);
        }
    }
    Ok(Val::list(edit::in_program_order(engine.module, cluster.members)))
}

/// Whether gathering `ops` at `anchor` would take one with effects past another that stays.
fn reorders_effects(engine: &mut Engine<'_>, ops: &OpSet, anchor: Op) -> bool {
    let acting: Vec<Op> = ops.iter().copied().filter(|&op| op == anchor || !engine.is_pure(op)).collect();
    let span = std::iter::successors(acting.first().copied(), |&op| engine.module.next(op));
    let passed: Vec<Op> = span.take_while(|op| Some(op) != acting.last()).filter(|op| !ops.contains(op)).collect();
    passed.into_iter().any(|op| !engine.is_pure(op))
}

fn replace_at(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (ops, anchor) = (op_set(engine, &arguments[0])?, engine.op(&arguments[1])?);
    if !ops.contains(&anchor) {
        return Err(Stop::mistake("replaces ops at one that is not among them"));
    }
    if reorders_effects(engine, &ops, anchor) {
        return Err(Stop::Undefined("an op with effects would have to move"));
    }
    let (old, checkpoint) = (edit::cluster_outputs(engine.module, &ops), engine.module.checkpoint());
    let Cluster { members, hoisted, sunk, .. } = gather(engine, ops, anchor)?;
    let new = engine.at(Point::Before(anchor), |engine| engine.call(&arguments[2], &[]))?;
    let new = engine.values(&new)?;
    let module = &*engine.module;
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
    let (start, held) = (built.last().unwrap_or(anchor), engine.hold(&new)?);
    engine.note_redirection(old.iter().copied().zip(new))?;
    engine.defer_on(anchor, move |engine| {
        let module = &mut *engine.module;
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
        engine.sweep(sources);
    })?;
    Ok(Val::None)
}
