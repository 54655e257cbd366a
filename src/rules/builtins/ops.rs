//! Looking at values and ops, and at what is around them.

use ir::{Dict, Op};
use smallvec::SmallVec;

use super::{Builtin, Reach};
use crate::rules::engine::{Engine, Eval, Sight, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new(
            "Value.is_constant() -> bool",
            "Whether it is a constant, or a broadcast, reshape or conversion of one.",
            |e, a| Ok(e.values(&a[0])?.into_iter().all(|value| e.is_constant(value)).into()),
        )
        .reach(Reach::Nearby),
        Builtin::new(
            "Value.folds() -> bool",
            "Whether it is a constant that can give way to a changed copy: the folder reads it, and it is small or has \
             one user.",
            |e, a| Ok(e.folds(e.value(&a[0])?).into()),
        )
        .not_equality()
        .reach(Reach::Nearby),
        Builtin::new(
            "Value.is_unused() -> bool",
            "Whether nothing uses the value, or any result of the op.",
            |e, a| Ok((use_count(e, &a[0])? == 0).into()),
        )
        .not_equality()
        .reach(Reach::Nearby),
        Builtin::new("Value.use_count -> int", "How many operands it is.", |e, a| Ok(use_count(e, &a[0])?.into()))
            .not_equality()
            .reach(Reach::Nearby),
        Builtin::new("Value.users -> [Op]", "The ops that use it, each once. Those of one block come in order.", users)
            .not_equality()
            .reach(Reach::Nearby),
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
        })
        .reach(Reach::Nearby),
        Builtin::new("Value.index -> int", "Which result or argument it is.", |e, a| {
            let (ir::Origin::Result(_, index) | ir::Origin::Argument(_, index)) = e.module.origin(e.value(&a[0])?);
            Ok(i64::from(index).into())
        })
        .not_equality()
        .reach(Reach::Nearby),
        Builtin::new("Value.op -> Op", "The op that defines it.", |e, a| Ok(e.op(&a[0])?.into()))
            .not_equality()
            .reach(Reach::Nearby),
        Builtin::new("Op.op_name -> OpName", "The op's name, which equals its string.", |e, a| {
            Ok(Val::OpName(e.module.name(e.op(&a[0])?)))
        })
        .reach(Reach::Nearby),
        Builtin::new("Op.operands -> [Value]", "All its operands.", |e, a| {
            Ok(Val::list(e.module.operands(e.op(&a[0])?).iter().copied()))
        })
        .reach(Reach::Nearby),
        Builtin::new("Op.operand_count -> int", "How many those are, without listing them.", |e, a| {
            Ok(e.module.operands(e.op(&a[0])?).len().into())
        })
        .reach(Reach::Nearby),
        Builtin::new("Op.results -> [Value]", "All its results.", |e, a| Ok(Val::list(e.module.results(e.op(&a[0])?))))
            .reach(Reach::Nearby),
        Builtin::new("Op.regions -> [Region]", "All its regions.", |e, a| {
            Ok(Val::list(e.module.regions(e.op(&a[0])?)))
        })
        .reach(Reach::Nearby),
        Builtin::new(
            "Op.attrs -> Attr",
            "Its discardable attributes. Indexing by a name gives one, or `none`.",
            |e, a| {
                Ok(e.discardable_attrs(e.op(&a[0])?).map(|(name, attr)| (name, attr.clone())).collect::<Dict>().into())
            },
        )
        .reach(Reach::Nearby),
        Builtin::new("Op.has_attrs() -> bool", "Whether it has any discardable attribute.", |e, a| {
            Ok(e.discardable_attrs(e.op(&a[0])?).next().is_some().into())
        })
        .reach(Reach::Nearby),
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
        .not_equality()
        .reach(Reach::Nearby),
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
        })
        .reach(Reach::Nearby),
    ]
}

fn use_count(engine: &mut Engine<'_>, values: &Val) -> Eval<usize> {
    let values = engine.values(values)?;
    values.iter().for_each(|&value| engine.see(Sight::Uses(value)));
    Ok(values.iter().map(|&value| engine.module.use_count(value)).sum())
}

fn users(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let mut users = SmallVec::<[Op; 8]>::new();
    for value in engine.values(&arguments[0])? {
        engine.see(Sight::Uses(value));
        users.extend(engine.module.users(value));
    }
    let module = &*engine.module;
    users.sort_unstable_by(|&a, &b| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b))).then(a.cmp(&b))
    });
    users.dedup();
    users.iter().for_each(|&user| engine.see(Sight::Op(user)));
    engine.spend(users.len())?;
    Ok(Val::list(users.iter().copied()))
}
