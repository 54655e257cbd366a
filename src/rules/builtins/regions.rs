//! Looking into regions and functions.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Builtin;
use crate::edit;
use crate::ir::{Block, Op, name};
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("Region.args -> [Value]", "The arguments of its first block.", |e, a| {
            let entry = e.module.entry(e.region(&a[0])?).ok_or(Stop::Undefined("a region is empty"))?;
            Ok(Val::list(e.module.arguments(entry).iter().copied()))
        }),
        Builtin::new("Region.yields -> [Value]", "What its one block yields.", |e, a| {
            Ok(Val::list(e.module.yields(block(e, &a[0])?).iter().copied()))
        }),
        Builtin::new("Region.ops -> [Op]", "The ops of its one block, without the terminator.", |e, a| {
            Ok(Val::list(e.module.ops(block(e, &a[0])?).filter(|&op| !e.is_terminator(op))))
        }),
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
