//! Ops with effects below the root.
//!
//! One that the replacement leaves unused goes with the root, and the replacement takes over its effect. That moves the
//! effect down to the root, which is allowed only if it passes no other.

use indexmap::IndexSet;
use ir::ops::Traits;
use ir::{Op, Value, edit};
use rustc_hash::FxHashSet;

use super::Validator;
use crate::rewrite::{Eval, Plan, Replacement, Role, State, Stop};

/// How many ops may lie between an effect and the root. It keeps such rules linear.
const MOST_PASSED: usize = 4096;

impl Validator<'_> {
    /// Adds to the plan that these ops are erased, since nothing else would.
    #[inline]
    pub(super) fn take_inner_effects(&mut self, plan: &mut Plan) -> Eval<()> {
        let State { matched, effects, .. } = &mut *self.state;
        let acts = matched.iter().any(|it| it.role == Role::Inner && !effects.is_pure(self.module, it.op));
        if acts { self.take_effects(plan) } else { Ok(()) }
    }

    #[cold]
    fn take_effects(&mut self, plan: &mut Plan) -> Eval<()> {
        let (module, State { matched, effects, .. }) = (&*self.module, &mut *self.state);
        let inner = || matched.iter().filter(|matched| matched.role == Role::Inner).map(|matched| matched.op);
        let acting: Vec<Op> = inner().filter(|&op| !effects.is_pure(module, op)).collect();
        let inner: FxHashSet<Op> = inner().collect();
        let built = module.ops_since(plan.checkpoint).flat_map(|op| module.operands(op));
        let reused: Vec<Value> =
            built.chain(plan.replacements.iter().flat_map(Replacement::new_values)).copied().collect();
        let needed = edit::in_dependency_order(module, &reused, |op| inner.contains(&op));
        let mut going: IndexSet<Op> =
            plan.replacements.iter().filter(|it| !it.keeps_op(module)).map(|it| it.op).collect();
        let (planned, results) = (going.len(), Vec::from_iter(plan.matched.iter().flat_map(|&op| module.results(op))));
        for op in edit::in_dependency_order(module, &results, |op| inner.contains(&op)).into_iter().rev() {
            let is_left = module.results(op).flat_map(|result| module.users(result)).all(|user| going.contains(&user));
            going.extend((is_left && !needed.contains(&op) && !plan.kept.contains(&op)).then_some(op));
        }
        let has_effects = self.adds_effects(plan);
        for op in acting {
            match going.contains(&op) {
                false if has_effects && !needed.contains(&op) => {
                    return Err(Stop::Undefined(
                        "an op with effects has another user, so its effect would happen twice",
                    ));
                }
                false => {}
                // What a collective does shows only in results.
                true if !has_effects && !self.module.def(op).has(Traits::COLLECTIVE) => {
                    return Err(Stop::Undefined("the effect of an op below the root would be lost"));
                }
                true => self.check_passage(op, plan, &going)?,
            }
        }
        plan.replacements.extend(going.into_iter().skip(planned).map(|op| Replacement { op, values: None }));
        Ok(())
    }

    /// All processes run one program, so collectives may pass one another.
    fn check_passage(&mut self, op: Op, plan: &Plan, going: &IndexSet<Op>) -> Eval<()> {
        let (module, root) = (&*self.module, plan.hoisted.0);
        if module.block(op) != module.block(root) || !module.is_before(op, root) {
            return Err(Stop::Undefined("an op with effects is not before the root in its block"));
        }
        let between = std::iter::successors(module.next(op), |&op| module.next(op)).take_while(|&other| other != root);
        for (count, other) in
            between.enumerate().filter(|&(_, it)| !plan.checkpoint.precedes(it) && !going.contains(&it))
        {
            if count >= MOST_PASSED {
                return Err(Stop::Undefined("an op with effects is over 4,096 ops before the root"));
            }
            let commutes = [op, other].iter().all(|&op| module.def(op).has(Traits::COLLECTIVE));
            if !(commutes || self.state.effects.is_pure(module, other) || module.is_constraint(other)) {
                return Err(Stop::Undefined("another effect lies between an op with effects and the root"));
            }
        }
        Ok(())
    }
}
