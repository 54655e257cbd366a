//! What a plan must pass before it can be committed: types, effects, attributes and order.

use ir::ops::constraints::compatible;
use ir::verify::Verified;
use ir::{Module, Name, Op, Value, edit};

use super::{Footprint, Sizes};
use crate::lang::Library;
use crate::rewrite::fault::ill_typed;
use crate::rewrite::{Claims, Classes, Dataflow, Eval, Frames, Plan, Reason, Replacement, State, Stop};

/// Holds a plan to the guarantees that no rule has to restate.
pub struct Validator<'a> {
    pub library: &'a Library,
    /// Only to pass attributes on to new ops.
    pub module: &'a mut Module,
    pub classes: Option<&'a dyn Classes>,
    pub state: &'a mut State,
    pub verified: &'a mut Verified,
    pub sizes: &'a mut Sizes,
}

impl Frames for Validator<'_> {
    fn state(&self) -> &State {
        self.state
    }

    fn state_mut(&mut self) -> &mut State {
        self.state
    }
}

impl Validator<'_> {
    pub(super) fn dataflow(&self) -> Dataflow<'_> {
        Dataflow { module: self.module, classes: self.classes }
    }

    pub(super) fn claims(&self) -> Claims<'_> {
        Claims::new(self.library, self.module, self.state)
    }

    /// Refuses the match, for the sake of this attribute of `op`.
    pub(super) fn lose(&mut self, op: Op, name: Name) -> Eval<()> {
        let pattern = self.state.matched.iter().find(|matched| matched.op == op).map(|matched| matched.span);
        let span = pattern.or(self.state.arm.map(|arm| self.library.arm(arm).body.span)).unwrap_or_default();
        self.advance(|validator| validator.miss(span, || Reason::LosesAttribute(op, name)))?;
        Err(Stop::Undefined("an attribute would be lost"))
    }

    pub fn validate(&mut self, plan: &mut Plan, footprint: &mut Footprint, several_roots: bool) -> Eval<()> {
        // All roots become ops at the first one's place, which would reorder their effects.
        if several_roots
            && self
                .state
                .roots()
                .filter(|&root| root != plan.hoisted.0)
                .collect::<Vec<_>>()
                .into_iter()
                .any(|root| !self.state.effects.is_pure(self.module, root))
        {
            return Err(Stop::Undefined("a root with effects would have to move"));
        }
        let loses_ops = plan.branching.as_ref().is_some_and(|branching| !branching.moved.is_empty());
        if loses_ops && plan.replacements.first().is_none_or(|replacement| replacement.keeps_op(self.module)) {
            return Err(Stop::Undefined("a root whose branch moves into `blocks` must be replaced"));
        }
        for replacement in &plan.replacements {
            self.check_replacement(replacement, plan)?;
        }
        self.check_edits(plan, footprint)?;
        let changes = |replacement: &Replacement| {
            let is_moved = |(old, &new): (Value, &Value)| old != new && self.module.use_count(old) > 0;
            !replacement.keeps_op(self.module)
                || self.module.results(replacement.op).zip(replacement.new_values()).any(is_moved)
        };
        let is_pure_rewrite = plan.edits.is_empty() && !plan.replacements.is_empty();
        if plan.edits.is_empty()
            && !plan.replacements.iter().any(changes)
            && (is_pure_rewrite || !self.adds_effects(plan))
        {
            return Err(Stop::Undefined("the replacement changes nothing"));
        }
        // Folding builds only constants, and what an e-graph extracts was checked when its rules applied.
        if self.state.arm.is_some() {
            for replacement in &plan.replacements {
                let pairs = self.module.results(replacement.op).zip(replacement.new_values().iter().copied());
                pairs.filter(|(old, new)| old != new).for_each(|pair| footprint.redirected.push(pair));
            }
            self.pass_on_attrs(plan)?;
            self.check_directives(plan, footprint)?;
            self.check_refinable(plan, footprint)?;
        }
        for op in self.module.ops_since(plan.checkpoint) {
            // Edits may yet mend an op, as when a call is built for a function whose signature is to change.
            if self.module.is_erased(op)
                || !plan.edits.is_empty()
                || self.module.is_terminator(op) && self.module.parent(op).is_none()
            {
                continue;
            }
            self.verified
                .verify_op(self.module, op)
                .map_err(|reason| ill_typed(self.module.name(op), &self.module.operand_types(op), reason))?;
        }
        if self.module.target.is_some()
            && self.module.ops_since(plan.checkpoint).any(|op| {
                !self.module.is_erased(op)
                    && self
                        .module
                        .registry
                        .dialects()
                        .filter_map(|dialect| dialect.is_too_new)
                        .any(|test| test(self.module, op))
            })
        {
            return Err(Stop::Undefined("the replacement needs a later StableHLO than the output's"));
        }
        if self.classes.is_none() && plan.edits.is_empty() {
            self.check_order(plan, several_roots)?;
        }
        self.take_inner_effects(plan)
    }

    pub(super) fn adds_effects(&mut self, plan: &Plan) -> bool {
        self.module.ops_since(plan.checkpoint).any(|op| {
            self.module.parent(op).is_some()
                && !self.module.is_terminator(op)
                && !self.state.effects.is_pure(self.module, op)
        })
    }

    fn check_replacement(&self, Replacement { op, values }: &Replacement, plan: &Plan) -> Eval<()> {
        let module = &*self.module;
        let Some(values) = values else {
            let goes =
                |user: Op| module.ancestors(user).any(|outer| plan.replacements.iter().any(|other| other.op == outer));
            let is_used = module.results(*op).flat_map(|result| module.users(result)).any(|user| !goes(user));
            return if is_used {
                Err(Stop::mistake(format!("erases a `{}` that is still used", module.name(*op))))
            } else {
                Ok(())
            };
        };
        for (old, &new) in module.results(*op).zip(values) {
            let (wanted, found) = (module.ty(old), module.ty(new));
            if !found.refines(wanted) {
                let vaguer = Stop::Undefined("less would be known of the replacement's type");
                return Err(
                    if wanted.refines(found) || wanted.element() == found.element() && compatible(wanted, found) {
                        vaguer
                    } else {
                        Stop::mistake(format!("gives {found} in place of {wanted}"))
                    },
                );
            }
            if found != wanted
                && edit::is_cast(module, *op)
                && module.uses(old).all(|site| !edit::accepts(module, site, found))
            {
                return Err(Stop::Undefined("the cast is still needed"));
            }
        }
        Ok(())
    }

    /// Every value must be defined before its new uses. With several roots, pure ops may move up.
    fn check_order(&mut self, plan: &mut Plan, several_roots: bool) -> Eval<()> {
        let (module, first) = (&*self.module, plan.hoisted.0);
        let is_moved = |value: Value| {
            let mut moved = plan.branching.iter().flat_map(|branching| &branching.moved);
            moved.any(|&(source, _)| module.value_block(value) == Some(source))
        };
        let mut late = Vec::new();
        let mut check = |value: Value, user: Op| {
            let is_old = module.definition(value).is_none_or(|op| !plan.checkpoint.precedes(op));
            if is_old && !edit::may_dominate(module, value, user) && !is_moved(value) {
                late.push(value);
            }
        };
        for op in module.ops_since(plan.checkpoint) {
            module.operands(op).iter().for_each(|&operand| check(operand, op));
        }
        for Replacement { op, values } in &plan.replacements {
            let moved =
                values.as_deref().unwrap_or_default().iter().filter(|&&value| module.definition(value) != Some(*op));
            moved.for_each(|&value| check(value, *op));
        }
        if late.is_empty() {
            return Ok(());
        }
        if !several_roots {
            return Err(Stop::mistake("uses a value that is not defined before the root, such as the root itself"));
        }
        let follows = |op: Op| module.block(op) == module.block(first) && !module.is_before(op, first);
        let hoisted = edit::in_dependency_order(module, &late, follows);
        if late.iter().any(|&value| !module.definition(value).is_some_and(follows))
            || self.state.roots().any(|root| hoisted.contains(&root))
        {
            return Err(Stop::Undefined("the replacement depends on a root"));
        }
        if !hoisted.iter().all(|&op| self.state.effects.is_pure(self.module, op)) {
            return Err(Stop::Undefined("an op with effects would have to move"));
        }
        plan.hoisted.1 = hoisted;
        Ok(())
    }
}
