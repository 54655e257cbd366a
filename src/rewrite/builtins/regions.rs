//! Looking into regions and functions.

use indexmap::IndexSet;
use ir::ops::{Purpose, Traits};
use ir::tensor::Tensor;
use ir::{Block, Module, Op, Point, Value, edit};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Run;
use crate::lang::builtins::Regions;
use crate::rewrite::effects::Effects;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

pub(super) fn run(builtin: Regions) -> Run {
    match builtin {
        Regions::Args => |e, a| {
            let entry = e.module().entry(e.region(&a[0])?).ok_or(Stop::Undefined("a region is empty"))?;
            Ok(Val::list(e.module().arguments(entry).iter().copied()))
        },
        Regions::BlockCount => |e, a| Ok(e.module().blocks(e.region(&a[0])?).len().into()),
        Regions::Yields => |e, a| Ok(Val::list(e.module().yields(block(e, &a[0])?).iter().copied())),
        Regions::Ops => {
            |e, a| Ok(Val::list(e.module().ops(block(e, &a[0])?).filter(|&op| !e.module().is_terminator(op))))
        }
        Regions::NestedOps => |e, a| Ok(Val::list(e.module().walk_region(e.region(&a[0])?))),
        Regions::IsEmpty => |e, a| Ok(e.module().entry(e.region(&a[0])?).is_none().into()),
        Regions::Invariants => invariants,
        Regions::Hoist => hoist,
        Regions::Evaluate => evaluate,
        Regions::Captures => |e, a| match &a[0] {
            Val::Outlined(_, captured) => Ok(Val::list(captured.iter().copied())),
            region => Ok(Val::list(e.module().captures(e.region(region)?))),
        },
        Regions::Reads => |e, a| {
            let arguments = e.module().arguments(block(e, &a[0])?);
            Ok((e.module().use_count(arguments[e.position(&a[1], arguments.len())?]) > 0).into())
        },
        Regions::FeedsOnlyItself => feeds_only_itself,
        Regions::LiveCarries => live_carries,
        Regions::IsCall => |e, a| {
            let (block, module) = (block(e, &a[0])?, e.module());
            let is_call =
                |op| module.serves(op, Purpose::Call) && module.results(op).eq(module.yields(block).iter().copied());
            Ok((module.ops(block).take(3).count() == 2 && module.first_op(block).is_some_and(is_call)).into())
        },
        Regions::IsPrivate => |e, a| Ok(e.module().is_private(e.op(&a[0])?).into()),
        Regions::IsRecursive => |e, a| Ok(e.ask(Effects::summary, e.op(&a[0])?).recursive.into()),
        Regions::InlinedSize => |e, a| Ok(e.ask(Effects::summary, e.op(&a[0])?).inlined_size.into()),
        Regions::References => |e, a| {
            let table = e.module().symbol_table(e.state.scope);
            Ok(Val::list(e.module().references(e.name(&a[0])?).filter(|&op| e.module().symbol_table(op) == table)))
        },
        Regions::ReferenceCount => |e, a| Ok(e.module().reference_count(e.name(&a[0])?).into()),
    }
}

fn block(evaluator: &Evaluator<'_>, region: &Val) -> Eval<Block> {
    evaluator
        .module()
        .only_block(evaluator.region(region)?)
        .ok_or(Stop::Undefined("a region does not have exactly one block"))
}

fn feeds_only_itself(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let block = block(evaluator, &arguments[0])?;
    let index = evaluator.position(&arguments[1], evaluator.module().arguments(block).len())?;
    let (mut pending, mut seen) = (vec![evaluator.module().arguments(block)[index]], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for site in evaluator.module().uses(value).collect::<Vec<_>>() {
            let Some(user) = evaluator.module().ancestor_in(evaluator.module().user(site), block) else { continue };
            if evaluator.module().last_op(block) == Some(user) {
                if evaluator.module().operand_index(site) != index {
                    return Ok(false.into());
                }
            } else if seen.insert(user) {
                if !evaluator.is_pure(user) {
                    return Ok(false.into());
                }
                pending.extend(evaluator.module().results(user));
            }
        }
    }
    Ok(true.into())
}

fn live_carries(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (region, body) = (evaluator.region(&arguments[0])?, block(evaluator, &arguments[0])?);
    let count = evaluator.module().arguments(body).len();
    let roots =
        evaluator.list(&arguments[1])?.iter().map(|root| evaluator.position(root, count)).collect::<Eval<Vec<_>>>()?;
    let mut effects: Vec<Op> = evaluator.module().walk_region(region).collect();
    effects.retain(|&op| !evaluator.module().is_terminator(op) && !evaluator.ask(Effects::is_pure_with_callees, op));
    Ok(Val::list(edit::live_carries(evaluator.module(), body, &roots, &effects).into_iter().positions(|live| live)))
}

/// The values of its own block that `op` or anything inside it uses.
fn local_inputs(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let used = module.walk(op).flat_map(|inner| module.operands(inner)).copied();
    used.filter(move |&value| module.value_block(value) == module.block(op))
}

fn invariants(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let mut found = IndexSet::new();
    for op in evaluator.module().ops(block(evaluator, &arguments[0])?).collect::<Vec<_>>() {
        let is_invariant = |value| evaluator.module().definition(value).is_some_and(|source| found.contains(&source));
        if local_inputs(evaluator.module(), op).all(is_invariant) && evaluator.ask(Effects::is_speculatable, op) {
            found.insert(op);
        }
    }
    Ok(Val::list(found))
}

fn hoist(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let mut ops: IndexSet<Op> = match &arguments[0] {
        Val::List(ops) => ops.iter().map(|op| evaluator.op(op)).collect::<Eval<_>>()?,
        op => [evaluator.op(op)?].into(),
    };
    let (named, mut moves) = (ops.len(), Vec::new());
    while let Some(&op) = ops.get_index(moves.len()) {
        let (may_move, module) =
            (moves.len() < named || evaluator.ask(Effects::is_speculatable, op), evaluator.module());
        let parent = module.parent(op).filter(|&parent| module.block(parent).is_some());
        let parent = parent.filter(|&parent| module.symbol_name(parent).is_none());
        let parent = parent.ok_or(Stop::Undefined("an op cannot leave its function"))?;
        if !evaluator.dataflow().is_constant_op(op) {
            evaluator.claims().ensure_undirected(parent)?;
        }
        moves.push((op, parent));
        let is_entry = module.block(op).and_then(|block| module.entry(module.block_region(block)?)) == module.block(op);
        let sources: Option<Vec<Op>> = local_inputs(module, op).map(|value| module.definition(value)).collect();
        let sources = sources.filter(|_| is_entry && may_move);
        ops.extend(sources.ok_or(Stop::Undefined("an op to hoist uses a value from inside its parent"))?);
    }
    let module = evaluator.module();
    moves.sort_by(|&(a, _), &(b, _)| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b)))
    });
    for (op, parent) in moves {
        evaluator.defer_on(op, move |editor| {
            editor.module.insert(Point::Before(parent), op);
            // The op may be able to leave what is now around it too.
            editor.module.parent(op).into_iter().for_each(|outer| editor.module.note_change(outer));
        })?;
    }
    Ok(Val::None)
}

fn evaluate(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (block, module) = (block(evaluator, &arguments[0])?, evaluator.module());
    let constant = |value: Value| {
        let (elem, scalar) = evaluator.dataflow().splat(value).filter(|_| module.ty(value).rank() == Some(0))?;
        Some(Tensor::scalar(elem, scalar))
    };
    let mut known: FxHashMap<Value, Tensor> = FxHashMap::default();
    for (&parameter, argument) in module.arguments(block).iter().zip(evaluator.list(&arguments[1])?.iter()) {
        let tensor = match *argument {
            Val::Scalar(elem, scalar) => Some(Tensor::scalar(elem, scalar)),
            _ => evaluator.value(argument).ok().and_then(constant),
        };
        known.extend(tensor.filter(|tensor| tensor.ty() == module.ty(parameter)).map(|tensor| (parameter, tensor)));
    }
    let lookup =
        |known: &FxHashMap<Value, Tensor>, value: &Value| known.get(value).cloned().or_else(|| constant(*value));
    for op in module.ops(block).filter(|&op| module.results(op).len() == 1) {
        let result = module.result(op, 0);
        let is_elementwise = module.traits(op).contains(Traits::PURE | Traits::ELEMENTWISE);
        if is_elementwise
            && module.ty(result).rank() == Some(0)
            && let Some(operands) =
                module.operands(op).iter().map(|operand| lookup(&known, operand)).collect::<Option<Vec<_>>>()
        {
            let value =
                interp::apply(&module.registry, module.name(op), module.fields(op), &operands, module.ty(result));
            known.extend(value.map(|value| (result, value)));
        }
    }
    let yields = module.yields(block).iter().map(|yielded| lookup(&known, yielded));
    Ok(Val::list(yields.map(|tensor| tensor.map(|tensor| Val::Scalar(tensor.elem(), tensor.get(0))))))
}
