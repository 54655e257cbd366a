//! Keeps [directives](ir::ops::Directive) true. However a rule is written, each stays on an op that does the same
//! work and gives the same results, unless the rule names it or its file calls it a hint.

use indexmap::IndexSet;
use ir::edit::{self, Side};
use ir::{Attr, Name, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Footprint, Validator};
use crate::rewrite::{Eval, Plan, Role};

type Entry = (Name, Attr);

impl Validator<'_> {
    pub(super) fn check_directives(&mut self, plan: &Plan, footprint: &Footprint) -> Eval<()> {
        let lost = self.lost_with_call(plan).or_else(|| self.lost_with_op(plan, footprint));
        lost.map_or(Ok(()), |(op, name)| self.lose(op, name))
    }

    /// The directives on the arguments and results of a call, and on the functions that it runs.
    fn call_directives(&self, call: Op) -> Vec<Entry> {
        let (module, mut found) = (&*self.module, Vec::new());
        for function in self.module.callees(call).into_iter().flatten() {
            found.extend(self.claims().directives(function));
            for (holder, side) in itertools::iproduct!([call, function], [Side::Arguments, Side::Results]) {
                let attrs = edit::all_port_attrs(module, holder, side);
                let obeyed = attrs.filter(|&(name, value)| {
                    module.registry.directive(name, value).is_some() && !self.claims().is_hint(name, value)
                });
                found.extend(obeyed.map(|(name, value)| (name, value.clone())));
            }
        }
        found
    }

    /// A directive of a call that the plan inlines, or replaces by anything but a call that has it too.
    fn lost_with_call(&self, plan: &Plan) -> Option<(Op, Name)> {
        let replaced = plan.replacements.iter().filter(|it| it.values.is_some() && !it.keeps_op(self.module));
        replaced.filter(|replacement| !self.module.def(replacement.op).callees.is_empty()).find_map(|replacement| {
            let mut lost = self.call_directives(replacement.op);
            if !lost.is_empty() {
                let heirs = replacement.new_values().iter().filter_map(|&value| self.module.definition(value));
                let heirs =
                    heirs.chain(self.module.previous(replacement.op)).filter(|&op| plan.checkpoint.precedes(op));
                let kept: Vec<Entry> = heirs.flat_map(|heir| self.call_directives(heir)).collect();
                let named = self
                    .state
                    .matched
                    .iter()
                    .flat_map(|matched| self.claims().named_attrs(matched.span))
                    .collect::<Vec<_>>();
                lost.retain(|directive| !kept.contains(directive) && !named.contains(&directive.0));
            }
            Some((replacement.op, lost.first()?.0))
        })
    }

    /// A directive that would go with its op, or land on one of which it is not true.
    fn lost_with_op(&self, plan: &Plan, footprint: &Footprint) -> Option<(Op, Name)> {
        let module = &*self.module;
        if !module.may_have_attrs() {
            return None;
        }
        let is_directed = |&op: &Op| !module.is_erased(op) && !module.attrs(op).is_empty();
        let new: Vec<Op> = module.ops_since(plan.checkpoint).filter(is_directed).collect();
        let has = |op: Op, (name, value): &Entry| module.attrs(op).get(*name) == Some(value);
        let inherits = |heir: Op, op: Op, directive: &Entry| {
            has(op, directive) && has(heir, directive) && self.stands_for(heir, op, directive, plan, footprint)
        };
        let superseded = self.superseded(plan, footprint);
        let sources = || superseded.iter().copied().chain(self.state.matched.iter().map(|matched| matched.op));
        sources().find_map(|op| {
            let is_untrue = |directive: &Entry| {
                let is_stale = |&heir: &Op| has(heir, directive) && !sources().any(|op| inherits(heir, op, directive));
                let is_lost = superseded.contains(&op) && !new.iter().any(|&heir| inherits(heir, op, directive));
                is_lost || new.iter().filter(|heir| footprint.built.contains(heir)).any(is_stale)
            };
            self.claims().directives(op).into_iter().find(is_untrue).map(|(name, _)| (op, name))
        })
    }

    /// Whether what a directive says of `op` is true of the new op `heir`.
    fn stands_for(&self, heir: Op, op: Op, (name, value): &Entry, plan: &Plan, footprint: &Footprint) -> bool {
        let module = &*self.module;
        let is_same_kind = module.name(heir) == module.name(op);
        let is_alike = is_same_kind
            && edit::significant_fields(module, heir) == edit::significant_fields(module, op)
            && module.operand_types(heir) == module.operand_types(op);
        let is_copy = !footprint.built.contains(&heir) || module.operands(heir) == module.operands(op);
        let takes_its_place = module.results(heir).len() == module.results(op).len()
            && module.results(op).zip(module.results(heir)).all(|pair| footprint.redirected.contains(&pair));
        let works = |op: Op| !self.dataflow().only_moves(op) && !self.dataflow().is_constant_op(op);
        let mut others = module.ops_since(plan.checkpoint).filter(|&other| other != heir);
        let has_help = others.any(|other| module.block(other) == module.block(heir) && works(other));
        let does_its_work = !has_help && (is_same_kind || works(op) && works(heir));
        is_alike && is_copy
            || takes_its_place
                && does_its_work
                && (is_alike || !module.registry.directive(*name, value).is_some_and(|it| it.describes_operands))
    }

    /// The ops whose work the plan has others do: those that it replaces, and those that it reads through.
    fn superseded(&self, plan: &Plan, footprint: &Footprint) -> IndexSet<Op, FxBuildHasher> {
        let module = &*self.module;
        let replaced = plan.replacements.iter().filter(|it| it.values.is_some() && !it.keeps_op(module));
        let mut superseded: IndexSet<Op, FxBuildHasher> = replaced.map(|replacement| replacement.op).collect();
        if footprint.redirected.is_empty() {
            return superseded;
        }
        let placed = module.ops_since(plan.checkpoint).filter(|&op| module.block(op).is_some());
        let mut reused: FxHashSet<Value> = placed.flat_map(|op| module.operands(op)).copied().collect();
        reused.extend(footprint.redirected.iter().map(|&(_, new)| new));
        let inner = self.state.matched.iter().filter(|matched| matched.role == Role::Inner).map(|matched| matched.op);
        let inner: FxHashSet<Op> = inner.collect();
        let still_needed =
            edit::in_dependency_order(module, &Vec::from_iter(reused.iter().copied()), |op| inner.contains(&op));
        let in_order = self.state.matched.iter().map(|matched| matched.op).filter(|op| inner.contains(op));
        superseded.extend(in_order.filter(|op| !still_needed.contains(op) && !self.dataflow().is_constant_op(*op)));
        // The ops of an e-graph have no true users, and none of them goes.
        if self.classes.is_none() {
            // A `match` in the rule's code may have read through these. The others are simply dead.
            for op in self.dying(footprint, &reused).into_iter().rev() {
                let mut operands = module.operands(op).iter().filter(|&&operand| !self.dataflow().is_constant(operand));
                let is_bypassed = operands.any(|operand| {
                    reused.contains(operand) || module.definition(*operand).is_some_and(|op| superseded.contains(&op))
                });
                superseded.extend(is_bypassed.then_some(op));
            }
        }
        superseded
    }

    /// The ops that lose their last users to the plan, each before those that it uses.
    fn dying(&self, footprint: &Footprint, reused: &FxHashSet<Value>) -> IndexSet<Op, FxBuildHasher> {
        let (module, mut dying) = (&*self.module, IndexSet::default());
        let redirected: FxHashSet<Value> = footprint.redirected.iter().map(|&(old, _)| old).collect();
        let mut pending: Vec<Value> = footprint.redirected.iter().map(|&(old, _)| old).collect();
        while let Some(value) = pending.pop() {
            let Some(op) = module.definition(value).filter(|op| !dying.contains(op)) else { continue };
            let goes = |user: Op| module.block(user).is_none() || dying.contains(&user);
            let is_left =
                |result| !reused.contains(&result) && (redirected.contains(&result) || module.users(result).all(goes));
            if module.results(op).all(is_left) {
                dying.insert(op);
                pending.extend(module.operands(op));
            }
        }
        dying
    }
}
