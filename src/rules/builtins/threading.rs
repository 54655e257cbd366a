//! Folds over ops in program order, which rewrite each op with the help of what came before it.

use std::cmp::Ordering;

use ir::edit::{self, Passage, Route};
use ir::ops::Traits;
use ir::{Module, NewOp, Op, Point, Type, Value, name};

use super::Builtin;
use super::functions::callers;
use crate::rules::engine::{Engine, Eval, FaultKind, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    let builtins = [
        Builtin::new(
            "[Op].thread(start: any, step: Fn) -> any",
            "Visits ops of one block in order. `step(op, so_far)` gives `(replacement, next)`. Gives the last `next`.",
            thread,
        ),
        Builtin::new(
            "[Op].thread_across(type: Type, start: Fn, step: Fn)",
            "The same for one value and ops anywhere. Private functions, loops and branches on the way come to \
             carry it, and public functions begin with `start()`.",
            thread_across,
        ),
    ];
    builtins.map(|builtin| builtin.builds().not_equality()).into()
}

fn ops(engine: &Engine<'_>, list: &Val) -> Eval<Vec<Op>> {
    let ops = engine.list(list)?.iter().map(|op| engine.op(op)).collect::<Eval<Vec<_>>>()?;
    Ok(itertools::Itertools::unique(ops.into_iter()).collect())
}

/// Builds one step before its op, plans the replacement, and gives what the next step gets.
fn advance(engine: &mut Engine<'_>, step: &Val, op: Op, so_far: Val) -> Eval {
    engine.at(Point::Before(op), |engine| match &engine.call(step, &[op.into(), so_far])? {
        Val::List(pair) if let [replacement, next] = &pair[..] => {
            engine.replace(&[op], replacement).map(|()| next.clone())
        }
        other => Err(Stop::expected("`(replacement, next)`", other)),
    })
}

fn thread(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (mut ops, module) = (ops(engine, &arguments[0])?, &*engine.module);
    if ops.iter().any(|&op| module.block(op).is_none() || module.block(op) != module.block(ops[0])) {
        return Err(Stop::Undefined("ops to thread are not in one block"));
    }
    ops.sort_by(|&a, &b| if module.is_before(a, b) { Ordering::Less } else { (a != b).cmp(&false) });
    ops.into_iter().try_fold(arguments[1].clone(), |so_far, op| advance(engine, &arguments[2], op, so_far))
}

/// Each step is built on a stand-in, since the value that reaches it may be an argument or result that is yet to be.
fn thread_across(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (ops, ty) = (ops(engine, &arguments[0])?, engine.ty(&arguments[1])?);
    let mut route = route_to(engine, &ops)?;
    let starts = route.functions.iter().filter(|(_, callers)| callers.is_none());
    let first_op = |(&function, _)| engine.module.first_op(edit::entry_block(engine.module, function)?);
    for first in starts.filter_map(first_op).collect::<Vec<_>>() {
        let link = link_before(engine, first, ty, |engine, _| engine.call(&arguments[2], &[]))?;
        route.ops.insert(link, Passage::Link);
    }
    for op in ops {
        let link = link_before(engine, op, ty, |engine, so_far| advance(engine, &arguments[3], op, so_far.into()))?;
        route.ops.insert(link, Passage::Link);
    }
    if !route.ops.is_empty() {
        let pending = engine.placeholder(ty)?;
        engine.defer(move |engine| route.connect(engine.module, pending))?;
    }
    Ok(Val::None)
}

/// A [`Passage::Link`] just before `op`, and after whatever `next` builds.
fn link_before(
    engine: &mut Engine<'_>,
    op: Op,
    ty: Type,
    next: impl FnOnce(&mut Engine<'_>, Value) -> Eval,
) -> Eval<Op> {
    engine.at(Point::Before(op), |engine| {
        let link = engine.create(NewOp::new(name!("builtin.unrealized_conversion_cast"), &[], &[ty]))?;
        let next = next(engine, engine.module.result(link, 0)).and_then(|next| engine.value(&next))?;
        if engine.module.ty(next) != ty {
            return Err(Stop::mistake(format!("threads a {ty}, but gives a {}", engine.module.ty(next))));
        }
        engine.module.set_operands(link, &[next]);
        engine.module.insert(Point::Before(op), link);
        Ok(link)
    })
}

fn refuse(module: &Module, op: Op, why: &str) -> Stop {
    let subject = module.symbol_name(op).map_or_else(|| format!("a `{}`", module.name(op)), |name| format!("@{name}"));
    let mut refusal = Stop::fault(FaultKind::Refusal, format!("cannot thread a value through {subject}: {why}"));
    if let Stop::Fault(fault) = &mut refusal {
        fault.ops.push(op);
    }
    refusal
}

/// The ops around `ops`, their functions, and in turn all that calls those.
fn route_to(engine: &Engine<'_>, ops: &[Op]) -> Eval<Route> {
    let module = &*engine.module;
    let (mut route, mut pending) = (Route::default(), ops.to_vec());
    while let Some(op) = pending.pop() {
        let parent = module.parent(op).ok_or(Stop::Undefined("an op has no parent"))?;
        if module.regions(parent).any(|region| module.only_block(region).is_none()) {
            return Err(refuse(module, parent, "it does not have exactly one block to a region"));
        }
        if edit::signature(module, parent).is_none() {
            if route.ops.insert(parent, passage(engine, parent, op)?).is_none() {
                pending.push(parent);
            }
        } else if !route.functions.contains_key(&parent) {
            let callers =
                callers(engine, parent).map_err(|_| refuse(module, parent, "it is not only called plainly"))?;
            if !module.is_private(parent) && !callers.is_empty() {
                return Err(refuse(module, parent, "it is called, but public, so its signature has to stay"));
            }
            route.ops.extend(callers.iter().map(|caller| (caller.op, Passage::Call)));
            pending.extend(callers.iter().map(|caller| caller.op));
            route.functions.insert(parent, module.is_private(parent).then_some(callers));
        }
    }
    if let Some(&op) = route.ops.keys().find(|&&op| !engine.directives(op).is_empty()) {
        return Err(refuse(module, op, "its attributes would not speak of a further result"));
    }
    match ops.iter().find(|op| route.ops.contains_key(op)) {
        Some(&op) => Err(refuse(module, op, "it is a step itself, and leads to further ones")),
        None => Ok(route),
    }
}

/// How `outer` takes the value to `inner`, which is directly in it.
fn passage(engine: &Engine<'_>, outer: Op, inner: Op) -> Eval<Passage> {
    let module = &*engine.module;
    let traits = engine.library.schema(module.name(outer)).traits();
    let last_block = module.regions(outer).last().and_then(|region| module.entry(region));
    if traits.contains(Traits::BRANCH) {
        Ok(Passage::Branch)
    } else if !traits.contains(Traits::LOOP) {
        Err(refuse(module, outer, "it is neither a loop nor a branch"))
    } else if module.block(inner) != last_block {
        Err(refuse(module, outer, "its condition could not pass the value on"))
    } else if last_block.is_some_and(|body| module.arguments(body).len() != module.operands(outer).len()) {
        Err(refuse(module, outer, "its operands and arguments do not pair up"))
    } else {
        Ok(Passage::Loop)
    }
}
