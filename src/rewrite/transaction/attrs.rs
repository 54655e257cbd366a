//! Where the discardable attributes of a root go.

use ir::{Dict, Op, Value};
use itertools::Itertools;

use super::Validator;
use crate::rewrite::{Eval, Plan, Replacement, Role};

impl Validator<'_> {
    /// A root's discardable attributes go to the new op that replaces it. With none, there is no match.
    pub(super) fn pass_on_attrs(&mut self, plan: &Plan) -> Eval<()> {
        for position in 0..self.state.matched.len() {
            let root = self.state.matched[position];
            if root.role != Role::Root || !root.has_stray_attrs {
                continue;
            }
            let replacement = plan
                .replacements
                .iter()
                .find(|replacement| replacement.op == root.op && !replacement.keeps_op(self.module));
            let Some(Replacement { values: Some(values), .. }) = replacement else { continue };
            let named = self.claims().named_attrs(root.span);
            let attrs: Dict = self
                .claims()
                .unhinted_attrs(root.op)
                .filter(|(name, _)| !named.contains(name))
                .map(|(name, attr)| (name, attr.clone()))
                .collect();
            match (self.heir(root.op, values, plan), attrs.entries().first()) {
                (_, None) => {}
                (Some(heir), _) => self.module.set_attributes(
                    heir,
                    self.module.fields(heir).clone(),
                    attrs.merged(self.module.attrs(heir)),
                ),
                (None, Some(&(name, _))) => return self.lose(root.op, name),
            }
        }
        Ok(())
    }

    /// The new op that gives `values`. If that only moves what a new op of the root's own kind computes, it is that.
    fn heir(&self, root: Op, values: &[Value], plan: &Plan) -> Option<Op> {
        let module = &*self.module;
        let last = match values {
            [] => module.previous(root),
            _ => module.definition(values[0]).filter(|&op| module.results(op).eq(values.iter().copied())),
        };
        let last = last.filter(|&last| plan.checkpoint.precedes(last))?;
        let is_alike = |&op: &Op| module.name(op) == module.name(root) && module.block(op) == module.block(last);
        let worker = module.ops_since(plan.checkpoint).filter(is_alike).exactly_one().ok();
        Some(worker.filter(|_| self.dataflow().only_moves(last) && !self.dataflow().only_moves(root)).unwrap_or(last))
    }
}
