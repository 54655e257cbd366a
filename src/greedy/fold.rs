//! `fold_constants`
//!
//! An op is folded together with the constant ops that feed it, when the constants that this adds
//! are not much larger than those that it frees. So a broadcast stays as it is, and still folds
//! away on the road to new weights.

use rustc_hash::FxHashMap;

use super::duplicates::Duplicates;
use crate::edit;
use crate::interp;
use crate::ir::{Attr, Dense, Dict, Module, Op, Type, Value, name};
use crate::ops::{self, Eval, Traits};
use crate::rules::engine::Sight;
use crate::rules::{Engine, Fault, Plan, Val};
use crate::tensor::{Scalar, Tensor};

/// A fold may add this many elements more than it frees.
const FREE_GROWTH: i64 = 1024;

/// A broadcast or an iota is its own shortest description, unless it has no more elements than this.
const FREE_EXPANSION: i64 = 16;

/// The most unfolded ops that are evaluated along with the one to fold.
const MOST_PENDING_OPS: usize = 16;

/// What a fold may hold on the way, beyond the size of its constants.
const MOST_SCRATCH_ELEMENTS: i64 = 1 << 20;

/// Where `duplicates` has met the constant that `op` gives, that one is used again.
pub(super) fn fold(engine: &mut Engine<'_>, op: Op, duplicates: &Duplicates) -> Result<Option<Plan>, Box<Fault>> {
    let module = &*engine.module;
    // A constant could not carry on the op's attributes.
    if !is_foldable(module, op) || !module.attrs(op).is_empty() || module.is_unused(op) {
        return Ok(None);
    }
    let Some(results) = fold_splats(module, op).map(|splat| vec![splat]).or_else(|| fold_subgraph(engine, op)) else {
        return Ok(None);
    };
    if let [only] = &results[..]
        && let Some(twin) = duplicates.constant(engine.module, op, &Dict::of(name!("value"), Attr::Dense(only.clone())))
    {
        return Ok(Some(engine.plan_merge(op, twin)));
    }
    let build = |engine: &mut Engine<'_>| {
        let mut constants = results.into_iter().map(|dense| engine.build_constant(dense.ty(), Attr::Dense(dense)));
        match constants.len() {
            1 => constants.next().transpose().map(Val::from),
            _ => constants.collect::<Result<Vec<_>, _>>().map(Val::list),
        }
    };
    engine.plan_with(op, Default::default(), build)
}

fn fold_subgraph(engine: &mut Engine<'_>, op: Op) -> Option<Vec<Dense>> {
    let subgraph = Subgraph::of(engine.module, op)?;
    // Whether it pays depends on what else uses the constants.
    let inputs: Vec<Value> = subgraph.ops.iter().flat_map(|&inner| engine.module.operands(inner)).copied().collect();
    inputs.into_iter().for_each(|input| engine.see(Sight::Uses(input)));
    subgraph.fold(engine.module, op)
}

fn is_foldable(module: &Module, op: Op) -> bool {
    let is_plain = |ty: Type| ty.static_shape().is_some() && ty.elem().is_some() && ty.encoding().is_none();
    ops::lookup(module.name(op)).is_some_and(|def| {
        def.traits.intersection(Traits::PURE | Traits::CONSTANT | Traits::BARRIER | Traits::TERMINATOR) == Traits::PURE
            && def.callee.is_none()
            && def.pure_if.is_none()
            && !matches!(def.eval, Eval::None)
    }) && module.results(op).len() > 0
        && module.results(op).all(|result| is_plain(module.ty(result)))
}

fn constant(module: &Module, value: Value) -> Option<&Dense> {
    let op = module.definition(value)?;
    ops::lookup(module.name(op)).filter(|def| def.traits.contains(Traits::CONSTANT))?;
    module
        .fields(op)
        .get(name!("value"))?
        .as_dense()
        .filter(|dense| dense.ty() == module.ty(value) && dense.ty().elem().is_some())
}

/// Folds without writing a splat out, however large it is.
fn fold_splats(module: &Module, op: Op) -> Option<Dense> {
    let (name, ty) = (module.name(op), module.ty(module.result(op, 0)));
    let first = constant(module, *module.operands(op).first()?).filter(|dense| dense.is_splat())?;
    if ops::traits(name).intersects(Traits::REARRANGES | Traits::SELECTS) {
        return Some(Dense::new(ty, first.elem(), first.bytes().to_vec()));
    }
    let element = |&operand: &Value| {
        constant(module, operand).and_then(|dense| Some(Tensor::scalar(dense.elem(), Scalar::of_splat(dense)?)))
    };
    if !ops::traits(name).contains(Traits::ELEMENTWISE) {
        return None;
    }
    let operands: Vec<Tensor> = module.operands(op).iter().map(element).collect::<Option<_>>()?;
    let scalar = interp::apply(name, module.fields(op), &operands, ty.with_shape(&[]))?;
    Some(Dense::new(ty, scalar.elem(), scalar.to_bytes()))
}

/// An op with the constant ops that feed it.
struct Subgraph {
    /// In the order to evaluate them. The op to fold is last.
    ops: Vec<Op>,
}

impl Subgraph {
    fn of(module: &Module, root: Op) -> Option<Subgraph> {
        let (mut pending, mut unfolded) = (smallvec::SmallVec::<[Op; 8]>::from_elem(root, 1), 0);
        while let Some(op) = pending.pop() {
            for &operand in module.operands(op).iter().filter(|&&operand| constant(module, operand).is_none()) {
                unfolded += 1;
                pending.push(
                    module.definition(operand).filter(|&op| unfolded <= MOST_PENDING_OPS && is_foldable(module, op))?,
                );
            }
        }
        let ops = edit::in_dependency_order(module, &[module.result(root, 0)], |_| true);
        let is_closed = |&op: &Op| module.regions(op).all(|region| module.captures(region).is_empty());
        ops.iter().all(is_closed).then_some(Subgraph { ops })
    }

    fn fold(&self, module: &Module, root: Op) -> Option<Vec<Dense>> {
        let size = |value: Value| module.ty(value).element_count().unwrap_or(i64::MAX);
        let stored = |op: Op| constant(module, module.result(op, 0)).map(|dense| dense.stored_count() as i64);
        let added = module.results(root).map(size).fold(0, i64::saturating_add);
        let repeats = |&operand| ops::traits(module.name(root)).contains(Traits::REARRANGES) && added > size(operand);
        let expands = module.operands(root).first().is_none_or(repeats);
        let freed: i64 = self.freed(module, root).into_iter().filter_map(stored).sum();
        if added > freed.max(FREE_EXPANSION) && (expands || added > freed + FREE_GROWTH) {
            return None;
        }
        let most_elements = MOST_SCRATCH_ELEMENTS + self.ops.iter().copied().filter_map(stored).sum::<i64>();
        let mut known: FxHashMap<Value, Tensor> = FxHashMap::default();
        for &op in &self.ops {
            if module.results(op).any(|result| size(result) > most_elements) {
                return None;
            }
            let results = match constant(module, module.result(op, 0)) {
                Some(dense) => vec![Tensor::from_dense(dense)],
                None => interp::fold(
                    module,
                    op,
                    &module.operands(op).iter().map(|operand| known[operand].clone()).collect::<Vec<_>>(),
                    most_elements,
                )?,
            };
            known.extend(module.results(op).zip(results));
        }
        module
            .results(root)
            .map(|result| known.get(&result).filter(|tensor| tensor.ty() == module.ty(result)).map(Tensor::to_dense))
            .collect()
    }

    /// The ops that nothing would use once `root` is gone.
    fn freed(&self, module: &Module, root: Op) -> Vec<Op> {
        let mut freed = vec![root];
        for &op in self.ops.iter().rev().skip(1) {
            if module.results(op).flat_map(|result| module.users(result)).all(|user| freed.contains(&user)) {
                freed.push(op);
            }
        }
        freed
    }
}
