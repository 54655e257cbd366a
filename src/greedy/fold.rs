//! `fold_constants`
//!
//! An op is folded together with the constant ops that feed it, when the constants that this adds
//! are not much larger than those that it frees. So a broadcast stays as it is, and still folds
//! away on the road to new weights.

use rustc_hash::FxHashMap;

use crate::edit;
use crate::interp;
use crate::ir::{Attr, Dense, Module, Op, Type, Value, name};
use crate::ops::{self, Eval, Traits};
use crate::rules::engine::splat_attr;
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

pub fn fold(engine: &mut Engine<'_>, op: Op) -> Result<Option<Plan>, Box<Fault>> {
    let module = &*engine.module;
    // A constant could not carry on the op's attributes.
    if !is_foldable(module, op) || !module.attrs(op).is_empty() || module.is_unused(op) {
        return Ok(None);
    }
    let folded = fold_splats(module, op).or_else(|| Subgraph::of(module, op)?.fold(module, op));
    let Some(results) = folded else { return Ok(None) };
    let build = |engine: &mut Engine<'_>| {
        let constant = |dense: Dense| engine.build_constant(dense.ty(), Attr::Dense(dense));
        Ok(Val::list(results.into_iter().map(constant).collect::<Result<Vec<_>, _>>()?))
    };
    engine.plan_with(op, Default::default(), build)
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

/// Ops whose every result element is an element of their first operand.
fn only_rearranges(op: crate::ir::Name) -> bool {
    matches!(
        op.as_str().strip_prefix("stablehlo."),
        Some("broadcast_in_dim" | "broadcast" | "reshape" | "transpose" | "slice" | "reverse" | "dynamic_slice")
    )
}

/// Folds without writing a splat out, however large it is.
fn fold_splats(module: &Module, op: Op) -> Option<Vec<Dense>> {
    let element = |&operand: &Value| {
        constant(module, operand).and_then(|dense| Some(Tensor::scalar(dense.elem(), Scalar::of_splat(dense)?)))
    };
    let (name, ty) = (module.name(op), module.ty(module.result(op, 0)));
    let first = element(module.operands(op).first()?)?;
    let scalar = if only_rearranges(name) {
        first
    } else if ops::lookup(name)?.traits.contains(Traits::ELEMENTWISE) {
        let operands: Option<Vec<Tensor>> = module.operands(op).iter().map(element).collect();
        interp::apply(name, module.fields(op), &operands?, ty.with_shape(&[]))?
    } else {
        return None;
    };
    Some(vec![splat_attr(ty, scalar.elem(), scalar.get(0)).as_dense()?.clone()])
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
        let stored = |op: Op| {
            constant(module, module.result(op, 0)).map(|dense| (dense.bytes().len() / dense.elem().bytes()) as i64)
        };
        let added = module.results(root).map(size).fold(0, i64::saturating_add);
        let expands = matches!(
            module.name(root).as_str(),
            "stablehlo.broadcast_in_dim" | "stablehlo.broadcast" | "stablehlo.iota"
        );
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
