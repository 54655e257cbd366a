//! Which values an op may use, and orders in which ops may run.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::graph::{Module, Op, Value};

/// False only if `value` is surely not available at `user`. Blocks of one region are taken to
/// dominate one another, and a block that is in no op yet to lie wherever it needs to.
#[inline]
pub fn may_dominate(module: &Module, value: Value, user: Op) -> bool {
    let Some(block) = module.value_block(value) else { return false };
    let mut next = Some(user);
    while let Some(outer) = next {
        match module.block(outer) {
            Some(own) if own == block => return module.definition(value).is_none_or(|op| module.is_before(op, outer)),
            Some(own)
                if module.block_owner(own).is_none() || module.block_region(own) == module.block_region(block) =>
            {
                return true;
            }
            _ => next = module.parent(outer),
        }
    }
    module.block_region(block).is_none()
}

/// The ops that `values` depend on, as far as `included` reaches, each after those that it uses.
pub fn in_dependency_order(module: &Module, values: &[Value], included: impl Fn(Op) -> bool) -> Vec<Op> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(Op, bool)> =
        values.iter().rev().filter_map(|&value| Some((module.definition(value)?, false))).collect();
    while let Some((op, is_ready)) = pending.pop() {
        if is_ready {
            order.push(op);
        } else if included(op) && seen.insert(op) {
            pending.push((op, true));
            let used: SmallVec<[Op; 4]> = module
                .walk(op)
                .flat_map(|op| module.operands(op))
                .filter_map(|&value| module.definition(value))
                .collect();
            let outside = used.into_iter().filter(|&other| module.ancestors(other).all(|outer| outer != op));
            pending.extend(outside.rev().map(|op| (op, false)));
        }
    }
    order
}
