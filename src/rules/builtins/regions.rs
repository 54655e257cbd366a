//! Looking into regions and functions.

use indexmap::IndexSet;
use ir::ops::Traits;
use ir::tensor::Tensor;
use ir::{Block, Module, Op, Point, Value, edit, name};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("Region.args -> [Value]", "The arguments of its first block.", |e, a| {
            let entry = e.module.entry(e.region(&a[0])?).ok_or(Stop::Undefined("a region is empty"))?;
            Ok(Val::list(e.module.arguments(entry).iter().copied()))
        }),
        Builtin::new("Region.block_count -> int", "How many blocks it has.", |e, a| {
            Ok(e.module.blocks(e.region(&a[0])?).len().into())
        }),
        Builtin::new("Region.yields -> [Value]", "What its one block yields.", |e, a| {
            Ok(Val::list(e.module.yields(block(e, &a[0])?).iter().copied()))
        }),
        Builtin::new("Region.ops -> [Op]", "The ops of its one block, without the terminator.", |e, a| {
            Ok(Val::list(e.module.ops(block(e, &a[0])?).filter(|&op| !e.is_terminator(op))))
        }),
        Builtin::new("Region.nested_ops -> [Op]", "All its ops, at any depth.", |e, a| {
            Ok(Val::list(e.module.walk_region(e.region(&a[0])?)))
        }),
        Builtin::new("Region.is_empty() -> bool", "Whether it has no block.", |e, a| {
            Ok(e.module.entry(e.region(&a[0])?).is_none().into())
        }),
        Builtin::new(
            "Region.invariants -> [Op]",
            "The ops of its one block that are speculatable, and use only values from outside and one another.",
            invariants,
        ),
        Builtin::new(
            "hoist(ops: [Op])",
            "Moves an op, or several, to just before its parent. Speculatable ops that it depends on go along.",
            hoist,
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "Region.evaluate(arguments: [any]) -> [any]",
            "What it yields, where constants without axes decide that, and otherwise `none`.",
            evaluate,
        ),
        Builtin::new(
            "Region.captures -> [Value]",
            "The values from outside that it uses, in order of first use.",
            |e, a| match &a[0] {
                Val::Outlined(_, captured) => Ok(Val::list(captured.iter().copied())),
                region => Ok(Val::list(e.module.captures(e.region(region)?))),
            },
        ),
        Builtin::new("Region.reads(argument: int) -> bool", "Whether it uses that argument.", |e, a| {
            let arguments = e.module.arguments(block(e, &a[0])?);
            Ok((e.module.use_count(arguments[e.position(&a[1], arguments.len())?]) > 0).into())
        }),
        Builtin::new(
            "Region.feeds_only_itself(argument: int) -> bool",
            "Whether that argument reaches no other yield and no effect.",
            feeds_only_itself,
        ),
        Builtin::new(
            "Region.live_carries(roots: [int]) -> [int]",
            "The positions of a loop's body that are among the roots, or feed an effect or a live position.",
            live_carries,
        ),
        Builtin::new("Region.is_call() -> bool", "Whether it only calls a function and yields the results.", |e, a| {
            let (block, module) = (block(e, &a[0])?, &*e.module);
            let is_call = |op| {
                module.name(op) == name!("func.call") && module.results(op).eq(module.yields(block).iter().copied())
            };
            Ok((module.ops(block).take(3).count() == 2 && module.first_op(block).is_some_and(is_call)).into())
        }),
        Builtin::new("Func.is_private() -> bool", "Whether nothing outside the module can refer to it.", |e, a| {
            Ok(e.module.is_private(e.op(&a[0])?).into())
        }),
        Builtin::new("Func.is_recursive() -> bool", "Whether it can reach a cycle of calls.", |e, a| {
            Ok(e.summary(e.op(&a[0])?).recursive.into())
        }),
        Builtin::new("Func.inlined_size -> int", "How many ops it would have with every call inlined.", |e, a| {
            Ok(e.summary(e.op(&a[0])?).inlined_size.into())
        }),
        Builtin::new("Func.references -> [Op]", "The ops whose attributes name it, oldest first.", |e, a| {
            let table = e.module.symbol_table(e.scope);
            Ok(Val::list(e.module.references(e.name(&a[0])?).filter(|&op| e.module.symbol_table(op) == table)))
        })
        .not_equality(),
        Builtin::new("Func.reference_count -> int", "How many of those there are.", |e, a| {
            Ok(e.module.reference_count(e.name(&a[0])?).into())
        })
        .not_equality(),
    ]
}

fn block(engine: &Engine<'_>, region: &Val) -> Eval<Block> {
    engine.module.only_block(engine.region(region)?).ok_or(Stop::Undefined("a region does not have exactly one block"))
}

fn feeds_only_itself(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let block = block(engine, &arguments[0])?;
    let index = engine.position(&arguments[1], engine.module.arguments(block).len())?;
    let (mut pending, mut seen) = (vec![engine.module.arguments(block)[index]], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for site in engine.module.uses(value).collect::<Vec<_>>() {
            let Some(user) = engine.module.ancestor_in(engine.module.user(site), block) else { continue };
            if engine.module.last_op(block) == Some(user) {
                if engine.module.operand_index(site) != index {
                    return Ok(false.into());
                }
            } else if seen.insert(user) {
                if !engine.is_pure(user) {
                    return Ok(false.into());
                }
                pending.extend(engine.module.results(user));
            }
        }
    }
    Ok(true.into())
}

fn live_carries(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (region, body) = (engine.region(&arguments[0])?, block(engine, &arguments[0])?);
    let count = engine.module.arguments(body).len();
    let roots =
        engine.list(&arguments[1])?.iter().map(|root| engine.position(root, count)).collect::<Eval<Vec<_>>>()?;
    let mut effects: Vec<Op> = engine.module.walk_region(region).collect();
    effects.retain(|&op| !engine.is_terminator(op) && !engine.is_pure_with_callees(op));
    Ok(Val::list(edit::live_carries(engine.module, body, &roots, &effects).into_iter().positions(|live| live)))
}

/// The values of its own block that `op` or anything inside it uses.
fn local_inputs(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let used = module.walk(op).flat_map(|inner| module.operands(inner)).copied();
    used.filter(move |&value| module.value_block(value) == module.block(op))
}

fn invariants(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let mut found = IndexSet::new();
    for op in engine.module.ops(block(engine, &arguments[0])?).collect::<Vec<_>>() {
        let is_invariant = |value| engine.module.definition(value).is_some_and(|source| found.contains(&source));
        if local_inputs(engine.module, op).all(is_invariant) && engine.is_speculatable(op) {
            found.insert(op);
        }
    }
    Ok(Val::list(found))
}

fn hoist(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let mut ops: IndexSet<Op> = match &arguments[0] {
        Val::List(ops) => ops.iter().map(|op| engine.op(op)).collect::<Eval<_>>()?,
        op => [engine.op(op)?].into(),
    };
    let (named, mut moves) = (ops.len(), Vec::new());
    while let Some(&op) = ops.get_index(moves.len()) {
        let (may_move, module) = (moves.len() < named || engine.is_speculatable(op), &*engine.module);
        let parent = module.parent(op).filter(|&parent| module.block(parent).is_some());
        let parent = parent.filter(|&parent| module.symbol_name(parent).is_none());
        let parent = parent.ok_or(Stop::Undefined("an op cannot leave its function"))?;
        if !engine.is_constant_op(op) {
            engine.ensure_undirected(parent)?;
        }
        moves.push((op, parent));
        let is_entry = module.block(op).and_then(|block| module.entry(module.block_region(block)?)) == module.block(op);
        let sources: Option<Vec<Op>> = local_inputs(module, op).map(|value| module.definition(value)).collect();
        let sources = sources.filter(|_| is_entry && may_move);
        ops.extend(sources.ok_or(Stop::Undefined("an op to hoist uses a value from inside its parent"))?);
    }
    let module = &*engine.module;
    moves.sort_by(|&(a, _), &(b, _)| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b)))
    });
    for (op, parent) in moves {
        engine.defer_on(op, move |engine| {
            engine.module.insert(Point::Before(parent), op);
            // The op may be able to leave what is now around it too.
            engine.module.parent(op).into_iter().for_each(|outer| engine.module.note_change(outer));
        })?;
    }
    Ok(Val::None)
}

fn evaluate(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (block, module) = (block(engine, &arguments[0])?, &*engine.module);
    let constant = |value: Value| {
        let (elem, scalar) = engine.splat(value).filter(|_| module.ty(value).rank() == Some(0))?;
        Some(Tensor::scalar(elem, scalar))
    };
    let mut known: FxHashMap<Value, Tensor> = FxHashMap::default();
    for (&parameter, argument) in module.arguments(block).iter().zip(engine.list(&arguments[1])?.iter()) {
        let tensor = match *argument {
            Val::Scalar(elem, scalar) => Some(Tensor::scalar(elem, scalar)),
            _ => engine.value(argument).ok().and_then(constant),
        };
        known.extend(tensor.filter(|tensor| tensor.ty() == module.ty(parameter)).map(|tensor| (parameter, tensor)));
    }
    let lookup =
        |known: &FxHashMap<Value, Tensor>, value: &Value| known.get(value).cloned().or_else(|| constant(*value));
    for op in module.ops(block).filter(|&op| module.results(op).len() == 1) {
        let result = module.result(op, 0);
        let is_elementwise =
            engine.library.schema(module.name(op)).traits().contains(Traits::PURE | Traits::ELEMENTWISE);
        if is_elementwise
            && module.ty(result).rank() == Some(0)
            && let Some(operands) =
                module.operands(op).iter().map(|operand| lookup(&known, operand)).collect::<Option<Vec<_>>>()
        {
            let value =
                interp::apply(dialects::bundled(), module.name(op), module.fields(op), &operands, module.ty(result));
            known.extend(value.map(|value| (result, value)));
        }
    }
    let yields = module.yields(block).iter().map(|yielded| lookup(&known, yielded));
    Ok(Val::list(yields.map(|tensor| tensor.map(|tensor| Val::Scalar(tensor.elem(), tensor.get(0))))))
}
