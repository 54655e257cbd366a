//! Folds over ops in program order, which rewrite each op with the help of what came before it.

use std::cmp::Ordering;

use ir::edit::{self, Passage, Route};
use ir::ops::Traits;
use ir::{Module, NewOp, Op, Point, Type, Value, name};

use super::Run;
use super::functions::callers;
use crate::lang::builtins::Threading;
use crate::rewrite::{Coerce, Eval, Evaluator, FaultKind, Stop, Val};

pub(super) fn run(builtin: Threading) -> Run {
    match builtin {
        Threading::Thread => thread,
        Threading::ThreadAcross => thread_across,
    }
}

fn ops(evaluator: &Evaluator<'_>, list: &Val) -> Eval<Vec<Op>> {
    let ops = evaluator.list(list)?.iter().map(|op| evaluator.op(op)).collect::<Eval<Vec<_>>>()?;
    Ok(itertools::Itertools::unique(ops.into_iter()).collect())
}

/// Builds one step before its op, plans the replacement, and gives what the next step gets.
fn advance(evaluator: &mut Evaluator<'_>, step: &Val, op: Op, so_far: Val) -> Eval {
    evaluator.at(Point::Before(op), |evaluator| match &evaluator.call(step, &[op.into(), so_far])? {
        Val::List(pair) if let [replacement, next] = &pair[..] => {
            evaluator.replace(&[op], replacement).map(|()| next.clone())
        }
        other => Err(Stop::expected("`(replacement, next)`", other)),
    })
}

fn thread(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (mut ops, module) = (ops(evaluator, &arguments[0])?, evaluator.module());
    if ops.iter().any(|&op| module.block(op).is_none() || module.block(op) != module.block(ops[0])) {
        return Err(Stop::Undefined("ops to thread are not in one block"));
    }
    ops.sort_by(|&a, &b| if module.is_before(a, b) { Ordering::Less } else { (a != b).cmp(&false) });
    ops.into_iter().try_fold(arguments[1].clone(), |so_far, op| advance(evaluator, &arguments[2], op, so_far))
}

/// Each step is built on a stand-in, since the value that reaches it may be an argument or result that is yet to be.
fn thread_across(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (ops, ty) = (ops(evaluator, &arguments[0])?, evaluator.ty(&arguments[1])?);
    let mut route = route_to(evaluator, &ops, ty)?;
    let starts = route.functions.iter().filter(|(_, callers)| callers.is_none());
    let first_op = |(&function, _)| evaluator.module().first_op(edit::entry_block(evaluator.module(), function)?);
    for first in starts.filter_map(first_op).collect::<Vec<_>>() {
        let link = link_before(evaluator, first, ty, |evaluator, _| evaluator.call(&arguments[2], &[]))?;
        route.ops.insert(link, Passage::Link);
    }
    for op in ops {
        let link =
            link_before(evaluator, op, ty, |evaluator, so_far| advance(evaluator, &arguments[3], op, so_far.into()))?;
        route.ops.insert(link, Passage::Link);
    }
    if !route.ops.is_empty() {
        let pending = evaluator.placeholder(ty)?;
        evaluator.defer(move |editor| route.connect(editor.module, pending))?;
    }
    Ok(Val::None)
}

/// A [`Passage::Link`] just before `op`, and after whatever `next` builds.
fn link_before(
    evaluator: &mut Evaluator<'_>,
    op: Op,
    ty: Type,
    next: impl FnOnce(&mut Evaluator<'_>, Value) -> Eval,
) -> Eval<Op> {
    evaluator.at(Point::Before(op), |evaluator| {
        let link = evaluator.transaction()?.create(NewOp::new(name!("builtin.unrealized_conversion_cast"), &[], &[ty]));
        let next = next(evaluator, evaluator.module().result(link, 0)).and_then(|next| evaluator.value(&next))?;
        if evaluator.module().ty(next) != ty {
            return Err(Stop::mistake(format!("threads a {ty}, but gives a {}", evaluator.module().ty(next))));
        }
        evaluator.transaction()?.module.set_operands(link, &[next]);
        evaluator.transaction()?.module.insert(Point::Before(op), link);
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
fn route_to(evaluator: &Evaluator<'_>, ops: &[Op], ty: Type) -> Eval<Route> {
    let module = evaluator.module();
    let (mut route, mut pending) = (Route::default(), ops.to_vec());
    while let Some(op) = pending.pop() {
        let parent = module.parent(op).ok_or(Stop::Undefined("an op has no parent"))?;
        if module.regions(parent).any(|region| module.only_block(region).is_none()) {
            return Err(refuse(module, parent, "it does not have exactly one block to a region"));
        }
        if edit::signature(module, parent).is_none() {
            if route.ops.insert(parent, passage(evaluator, parent, op, ty)?).is_none() {
                pending.push(parent);
            }
        } else if !route.functions.contains_key(&parent) {
            let callers =
                callers(module, parent).map_err(|_| refuse(module, parent, "it is not only called plainly"))?;
            if !module.is_private(parent) && !callers.is_empty() {
                return Err(refuse(module, parent, "it is called, but public, so its signature has to stay"));
            }
            route.ops.extend(callers.iter().map(|caller| (caller.op, Passage::Call)));
            pending.extend(callers.iter().map(|caller| caller.op));
            route.functions.insert(parent, Some(callers).filter(|callers| !callers.is_empty()));
        }
    }
    if let Some(&op) = route.ops.keys().find(|&&op| !evaluator.claims().directives(op).is_empty()) {
        return Err(refuse(module, op, "its attributes would not speak of a further result"));
    }
    match ops.iter().find(|op| route.ops.contains_key(op)) {
        Some(&op) => Err(refuse(module, op, "it is a step itself, and leads to further ones")),
        None => Ok(route),
    }
}

/// How `outer` takes the value to `inner`, which is directly in it.
fn passage(evaluator: &Evaluator<'_>, outer: Op, inner: Op, ty: Type) -> Eval<Passage> {
    let module = evaluator.module();
    let traits = module.traits(outer);
    let last_block = module.regions(outer).last().and_then(|region| module.entry(region));
    if traits.contains(Traits::BRANCH) {
        Ok(Passage::Branch)
    } else if !traits.contains(Traits::LOOP) {
        Err(refuse(module, outer, "it is neither a loop nor a branch"))
    } else if module.block(inner) != last_block && ty != Type::token() {
        // A token holds nothing, and what follows a condition waits for it anyway.
        Err(refuse(module, outer, "its condition could not pass the value on"))
    } else if last_block.is_some_and(|body| module.arguments(body).len() != module.operands(outer).len()) {
        Err(refuse(module, outer, "its operands and arguments do not pair up"))
    } else {
        Ok(Passage::Loop)
    }
}
