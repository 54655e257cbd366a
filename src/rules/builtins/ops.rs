//! Looking at values and ops, and at what is around them.

use itertools::Itertools;

use super::Builtin;
use crate::ir::{Dict, Op};
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new(
            "Value.is_constant() -> bool",
            "Whether it is a constant, or a broadcast, reshape or conversion of one.",
            |e, a| Ok(e.values(&a[0])?.into_iter().all(|value| e.is_constant(value)).into()),
        ),
        Builtin::new(
            "Value.is_unused() -> bool",
            "Whether nothing uses the value, or any result of the op.",
            |e, a| {
                let is_used = match &a[0] {
                    Val::Op(op) => !e.module.is_unused(*op),
                    values => e.values(values)?.into_iter().any(|value| e.module.use_count(value) > 0),
                };
                Ok((!is_used).into())
            },
        )
        .not_equality(),
        Builtin::new("Value.use_count -> int", "How many operands it is.", |e, a| {
            Ok(e.values(&a[0])?.into_iter().map(|value| e.module.use_count(value)).sum::<usize>().into())
        })
        .not_equality(),
        Builtin::new("Value.users -> [Op]", "The ops that use it, each once. Those of one block come in order.", users)
            .not_equality(),
        Builtin::new(
            "Value.is_outside(region: Region) -> bool",
            "Whether it is defined outside the region.",
            |e, a| {
                let region = e.region(&a[1])?;
                Ok(e.values(&a[0])?.into_iter().all(|value| !e.module.is_defined_in(value, region)).into())
            },
        )
        .not_equality(),
        Builtin::new("Value.is_argument() -> bool", "Whether it is an argument of a block.", |e, a| {
            Ok(e.module.definition(e.value(&a[0])?).is_none().into())
        }),
        Builtin::new("Value.index -> int", "Which result or argument it is.", |e, a| {
            let (crate::ir::Origin::Result(_, index) | crate::ir::Origin::Argument(_, index)) =
                e.module.origin(e.value(&a[0])?);
            Ok(i64::from(index).into())
        })
        .not_equality(),
        Builtin::new("Value.op -> Op", "The op that defines it.", |e, a| Ok(e.op(&a[0])?.into())).not_equality(),
        Builtin::new("Op.op_name -> OpName", "The op's name, which equals its string.", |e, a| {
            Ok(Val::OpName(e.module.name(e.op(&a[0])?)))
        }),
        Builtin::new("Op.operands -> [Value]", "All its operands.", |e, a| {
            Ok(Val::list(e.module.operands(e.op(&a[0])?).iter().copied()))
        }),
        Builtin::new("Op.results -> [Value]", "All its results.", |e, a| Ok(Val::list(e.module.results(e.op(&a[0])?)))),
        Builtin::new("Op.regions -> [Region]", "All its regions.", |e, a| {
            Ok(Val::list(e.module.regions(e.op(&a[0])?)))
        }),
        Builtin::new(
            "Op.attrs -> Attr",
            "Its discardable attributes. Indexing by a name gives one, or `none`.",
            |e, a| {
                Ok(e.discardable_attrs(e.op(&a[0])?).map(|(name, attr)| (name, attr.clone())).collect::<Dict>().into())
            },
        ),
        Builtin::new("Op.has_attrs() -> bool", "Whether it has any discardable attribute.", |e, a| {
            Ok(e.discardable_attrs(e.op(&a[0])?).next().is_some().into())
        }),
        Builtin::new("Op.parent -> Op", "The op whose region holds the op, or defines the value.", |e, a| {
            let block =
                if let Val::Value(value) = a[0] { e.module.value_block(value) } else { e.module.block(e.op(&a[0])?) };
            Ok(block
                .and_then(|block| e.module.block_owner(block))
                .ok_or(Stop::Undefined("an op has no parent"))?
                .into())
        })
        .not_equality(),
        Builtin::new(
            "Op.is_before(other: Op) -> bool",
            "Whether both are in one block, and this comes first.",
            |e, a| {
                let (first, second) = (e.op(&a[0])?, e.op(&a[1])?);
                Ok((e.module.block(first) == e.module.block(second) && e.module.is_before(first, second)).into())
            },
        )
        .not_equality(),
        Builtin::new(
            "Op.is_pure() -> bool",
            "Whether neither it, nor its regions, nor its callees have effects.",
            |e, a| Ok(e.is_pure(e.op(&a[0])?).into()),
        ),
        Builtin::new(
            "Op.is_speculatable() -> bool",
            "Whether it is also safe to run where it would not have run.",
            |e, a| Ok(e.is_speculatable(e.op(&a[0])?).into()),
        ),
        Builtin::new("Op.is_terminator() -> bool", "Whether it ends a block.", |e, a| {
            Ok(e.is_terminator(e.op(&a[0])?).into())
        }),
    ]
}

fn users(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let values = engine.values(&arguments[0])?;
    let module = &*engine.module;
    let mut users: Vec<Op> = values.into_iter().flat_map(|value| module.users(value)).unique().collect();
    users.sort_by(|&a, &b| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b)))
    });
    engine.spend(users.len())?;
    Ok(Val::list(users))
}
