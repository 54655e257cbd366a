//! Keeps a program with symbolic shapes refinable.
//!
//! Before XLA compiles one, StableHLO's `refine-shapes` makes a constant of every operand that gives a size. It
//! evaluates only a few ops, and it does not look into the decomposition of a composite.

use std::cell::LazyCell;

use ir::edit::{self, Side};
use ir::ops::{Purpose, Traits};
use ir::{Attr, Elem, Module, Op, Type, Value};
use rustc_hash::FxHashSet;

use super::{Footprint, Validator};
use crate::rewrite::{Eval, Plan, Stop};

/// A value with more elements is no list of sizes.
const MOST_SIZES: i64 = 64;

/// A value that feeds more integers than this is taken to reach a size.
const MOST_VISITED: usize = 512;

fn may_hold_sizes(ty: Type) -> bool {
    ty.elem().is_some_and(|elem| elem.is_int() || elem == Elem::Bool)
        && ty.element_count().is_some_and(|count| count <= MOST_SIZES)
}

fn takes_size(module: &Module, op: Op, operand: usize) -> bool {
    module.def(op).takes_size.is_some_and(|test| test(module, op, operand))
}

fn must_keep_its_form(module: &Module, value: Value) -> bool {
    module.users(value).any(|user| module.def(user).reads_form.is_some_and(|test| test(module, user, value)))
}

impl Validator<'_> {
    pub(super) fn check_refinable(&mut self, plan: &Plan, footprint: &Footprint) -> Eval<()> {
        let module = &*self.module;
        let is_composite = |&op: &Op| module.def(op).has(Traits::COMPOSITE);
        let mut new_composites = footprint.built.iter().copied().filter(is_composite);
        if new_composites.any(|op| !plan.matched.iter().any(is_composite) && self.hides_unknown_sizes(op)) {
            return Err(Stop::Undefined("shape refinement does not enter a composite, and a size is not known"));
        }
        // An e-graph holds no op that computes a size.
        if self.classes.is_some() {
            return Ok(());
        }
        let traits = |&op: &Op| module.traits(op);
        let is_evaluated = |op| traits(op).intersects(Traits::REFINABLE | Traits::CONSTANT | Traits::TERMINATOR);
        let builds_others = LazyCell::new(|| !footprint.built.iter().all(is_evaluated));
        if footprint.built.iter().any(|&op| takes_size(module, op, usize::MAX)) {
            self.sizes.are_taken = Some(true);
        }
        for &(old, new) in &footprint.redirected {
            if !may_hold_sizes(self.module.ty(old)) {
                continue;
            }
            let is_constant = self.module.definition(new).is_some_and(|op| self.module.constant(op).is_some());
            if !is_constant
                && (must_keep_its_form(self.module, old) || *builds_others && self.sizes.come_from(self.module, old))
            {
                return Err(Stop::Undefined("shape refinement could no longer compute a size"));
            }
        }
        Ok(())
    }

    fn hides_unknown_sizes(&self, composite: Op) -> bool {
        let module = &*self.module;
        let ops = self.module.callees(composite).into_iter().flatten().flat_map(|function| module.walk(function));
        ops.flat_map(|op| edit::types_around(module, op)).any(|ty| ty.is_tensor() && ty.static_shape().is_none())
    }
}

/// Finds the values that sizes are computed from.
#[derive(Default)]
pub struct Sizes {
    /// Whether any op takes sizes as operands, once that has been asked.
    are_taken: Option<bool>,
}

impl Sizes {
    /// Whether a size is computed from `value`.
    pub fn come_from(&mut self, module: &Module, value: Value) -> bool {
        let any_op_takes_sizes = || module.all_ops().any(|op| takes_size(module, op, usize::MAX));
        if !may_hold_sizes(module.ty(value)) || !*self.are_taken.get_or_insert_with(any_op_takes_sizes) {
            return false;
        }
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if !may_hold_sizes(module.ty(value)) || !seen.insert(value) {
                continue;
            }
            for site in module.uses(value) {
                let (user, operand) = (module.user(site), module.operand_index(site));
                if takes_size(module, user, operand) || seen.len() > MOST_VISITED {
                    return true;
                }
                for callee in module.callees(user).into_iter().flatten() {
                    let attrs = edit::port_attrs(module, callee, Side::Arguments, operand);
                    if matches!(attrs.get("jax.global_constant"), Some(Attr::Str(_))) {
                        return true;
                    }
                    let entry = edit::entry_block(module, callee);
                    pending.extend(entry.and_then(|entry| module.arguments(entry).get(operand)));
                }
                match module.parent(user).filter(|_| module.serves(user, Purpose::Return)) {
                    Some(function) => {
                        let calls = edit::symbol_users(module, function).into_iter();
                        pending.extend(calls.filter_map(|call| module.results(call).nth(operand)));
                    }
                    None => pending.extend(module.results(user)),
                }
            }
        }
        false
    }
}
