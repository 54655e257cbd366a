//! Looking at values and ops, and at what is around them.

use std::cell::Cell;

use ir::ops::Traits;
use ir::tensor::Tensor;
use ir::{Dict, Op, edit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Run;
use crate::lang::builtins::Ops;
use crate::rewrite::effects::Effects;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Read, Stop, Val, number_as};

pub(super) fn run(builtin: Ops) -> Run {
    match builtin {
        Ops::IsConstant => |e, a| Ok(e.values(&a[0])?.into_iter().all(|value| e.dataflow().is_constant(value)).into()),
        Ops::Folds => |e, a| {
            let value = e.value(&a[0])?;
            e.state.reads.add(Read::Uses(value));
            Ok(e.folder().may_change(value).into())
        },
        Ops::EvaluateWith => evaluate_with,
        Ops::IsUnused => |e, a| Ok((use_count(e, &a[0])? == 0).into()),
        Ops::UseCount => |e, a| Ok(use_count(e, &a[0])?.into()),
        Ops::Users => users,
        Ops::Incoming => incoming,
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
        Ops::Ancestors => |e, a| Ok(Val::list(e.module().ancestors(e.op(&a[0])?).skip(1))),
        Ops::IsBefore => |e, a| {
            let (first, second) = (e.op(&a[0])?, e.op(&a[1])?);
            Ok((e.module().block(first) == e.module().block(second) && e.module().is_before(first, second)).into())
        },
        Ops::IsPure => |e, a| Ok(e.is_pure(e.op(&a[0])?).into()),
        Ops::IsSpeculatable => |e, a| Ok(e.ask(Effects::is_speculatable, e.op(&a[0])?).into()),
        Ops::IsTerminator => |e, a| Ok(e.module().is_terminator(e.op(&a[0])?).into()),
    }
}

fn evaluate_with(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    const MOST_OPS: usize = 64;
    const MOST_ELEMENTS: i64 = 1 << 16;
    const UNDECIDED: Stop = Stop::Undefined("constants do not decide a value");
    let (value, count, mut known) = (evaluator.value(&arguments[0])?, Cell::new(0), FxHashMap::default());
    for op in edit::in_dependency_order(evaluator.module(), &[value], |_| count.replace(count.get() + 1) < MOST_OPS) {
        let module = evaluator.module();
        let operands: Option<Vec<Tensor>> =
            module.operands(op).iter().map(|operand| known.get(operand).cloned()).collect();
        let operands = operands.ok_or(UNDECIDED)?;
        let is_fixed = !module.traits(op).contains(Traits::BARRIER);
        let results = match is_fixed.then(|| interp::fold(module, op, &operands, MOST_ELEMENTS)).flatten() {
            Some(results) => results,
            None if operands.is_empty() && evaluator.ty(&op.into())?.rank() == Some(0) => {
                let (elem, given) = (evaluator.elem(&op.into())?, evaluator.call(&arguments[1], &[op.into()])?);
                vec![Tensor::scalar(elem, number_as(&given, elem).ok_or(UNDECIDED)?)]
            }
            None => return Err(UNDECIDED),
        };
        known.extend(evaluator.module().results(op).zip(results));
    }
    let tensor = known.get(&value).filter(|tensor| tensor.len() == 1).ok_or(UNDECIDED)?;
    Ok(Val::Scalar(tensor.elem(), tensor.get(0)))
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

fn incoming(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (module, mut passed) = (evaluator.module(), Vec::new());
    let ir::Origin::Argument(block, index) = module.origin(evaluator.value(&arguments[0])?) else {
        return Err(Stop::Undefined("a value is no argument"));
    };
    let siblings = module.block_region(block).map_or(&[][..], |region| module.blocks(region));
    for jump in siblings
        .iter()
        .filter_map(|&from| module.last_op(from))
        .filter(|&last| module.successors(last).contains(&block))
    {
        let ranges = module.def(jump).jump.and_then(|how| (how.operands)(module, jump));
        let ranges = ranges.ok_or(Stop::Undefined("it is not known what a jump passes"))?;
        let to_block = ranges.into_iter().zip(module.successors(jump)).filter(|(_, successor)| **successor == block);
        passed.extend(to_block.filter_map(|(range, _)| module.operands(jump)[range].get(index as usize).copied()));
    }
    Ok(Val::list(passed))
}
