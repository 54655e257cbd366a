//! Looking at values and ops, and at what is around them.

use ir::{Dict, Op};
use smallvec::SmallVec;

use super::Run;
use crate::lang::builtins::Ops;
use crate::rewrite::effects::Effects;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Read, Stop, Val};

pub(super) fn run(builtin: Ops) -> Run {
    match builtin {
        Ops::IsConstant => |e, a| Ok(e.values(&a[0])?.into_iter().all(|value| e.dataflow().is_constant(value)).into()),
        Ops::Folds => |e, a| {
            let value = e.value(&a[0])?;
            e.state.reads.add(Read::Uses(value));
            Ok(e.folder().may_change(value).into())
        },
        Ops::IsUnused => |e, a| Ok((use_count(e, &a[0])? == 0).into()),
        Ops::UseCount => |e, a| Ok(use_count(e, &a[0])?.into()),
        Ops::Users => users,
        Ops::IsOutside => |e, a| {
            let region = e.region(&a[1])?;
            Ok(e.values(&a[0])?.into_iter().all(|value| !e.module().is_defined_in(value, region)).into())
        },
        Ops::IsArgument => |e, a| Ok(e.module().definition(e.value(&a[0])?).is_none().into()),
        Ops::Index => |e, a| {
            let (ir::Origin::Result(_, index) | ir::Origin::Argument(_, index)) = e.module().origin(e.value(&a[0])?);
            Ok(i64::from(index).into())
        },
        Ops::Op => |e, a| Ok(e.op(&a[0])?.into()),
        Ops::OpName => |e, a| Ok(Val::OpName(e.module().name(e.op(&a[0])?))),
        Ops::Operands => |e, a| Ok(Val::list(e.module().operands(e.op(&a[0])?).iter().copied())),
        Ops::OperandCount => |e, a| Ok(e.module().operands(e.op(&a[0])?).len().into()),
        Ops::Results => |e, a| Ok(Val::list(e.module().results(e.op(&a[0])?))),
        Ops::Regions => |e, a| Ok(Val::list(e.module().regions(e.op(&a[0])?))),
        Ops::Attrs => |e, a| {
            Ok(e.module()
                .discardable_attrs(e.op(&a[0])?)
                .map(|(name, attr)| (name, attr.clone()))
                .collect::<Dict>()
                .into())
        },
        Ops::HasAttrs => |e, a| Ok(e.module().discardable_attrs(e.op(&a[0])?).next().is_some().into()),
        Ops::Parent => |e, a| {
            let block = if let Val::Value(value) = a[0] {
                e.module().value_block(value)
            } else {
                e.module().block(e.op(&a[0])?)
            };
            Ok(block
                .and_then(|block| e.module().block_owner(block))
                .ok_or(Stop::Undefined("an op has no parent"))?
                .into())
        },
        Ops::IsBefore => |e, a| {
            let (first, second) = (e.op(&a[0])?, e.op(&a[1])?);
            Ok((e.module().block(first) == e.module().block(second) && e.module().is_before(first, second)).into())
        },
        Ops::IsPure => |e, a| Ok(e.is_pure(e.op(&a[0])?).into()),
        Ops::IsSpeculatable => |e, a| Ok(e.ask(Effects::is_speculatable, e.op(&a[0])?).into()),
        Ops::IsTerminator => |e, a| Ok(e.module().is_terminator(e.op(&a[0])?).into()),
    }
}

fn use_count(evaluator: &mut Evaluator<'_>, values: &Val) -> Eval<usize> {
    let values = evaluator.values(values)?;
    values.iter().for_each(|&value| evaluator.state.reads.add(Read::Uses(value)));
    Ok(values.iter().map(|&value| evaluator.module().use_count(value)).sum())
}

fn users(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let mut users = SmallVec::<[Op; 8]>::new();
    for value in evaluator.values(&arguments[0])? {
        evaluator.state.reads.add(Read::Uses(value));
        users.extend(evaluator.module().users(value));
    }
    let module = evaluator.module();
    users.sort_unstable_by(|&a, &b| {
        module.block(a).cmp(&module.block(b)).then(module.is_before(b, a).cmp(&module.is_before(a, b))).then(a.cmp(&b))
    });
    users.dedup();
    users.iter().for_each(|&user| evaluator.state.reads.add(Read::Op(user)));
    evaluator.spend(users.len())?;
    Ok(Val::list(users.iter().copied()))
}
