//! Where the discardable attributes of a root go.

use ir::ops::Traits;
use ir::{Dict, Name, Op, Value};
use itertools::Itertools;

use super::{Engine, Eval, Plan, Reason, Replacement, Role, Stop};
use crate::ops;
use crate::rules::tree::{PatternKind, Span};
use crate::rules::val::Val;

impl Engine<'_> {
    /// A root's discardable attributes go to the new op that replaces it. With none, there is no match.
    pub(super) fn pass_on_attrs(&mut self, plan: &Plan) -> Eval<()> {
        for position in 0..self.matched.len() {
            let root = self.matched[position];
            if root.role != Role::Root || !root.has_loose_attrs {
                continue;
            }
            let replacement = plan
                .replacements
                .iter()
                .find(|replacement| replacement.op == root.op && !replacement.keeps_op(self.module));
            let Some(Replacement { values: Some(values), .. }) = replacement else { continue };
            let named = self.named_attrs(root.span);
            let attrs: Dict = self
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
            _ => self.op(&Val::list(values.iter().copied())).ok(),
        };
        let last = last.filter(|&last| plan.checkpoint.precedes(last))?;
        let is_alike = |&op: &Op| module.name(op) == module.name(root) && module.block(op) == module.block(last);
        let worker = module.ops_since(plan.checkpoint).filter(is_alike).exactly_one().ok();
        Some(worker.filter(|_| self.only_moves(last) && !self.only_moves(root)).unwrap_or(last))
    }

    pub(super) fn only_moves(&self, op: Op) -> bool {
        ops::traits(self.module.name(op)).intersects(Traits::MOVES)
    }

    /// Refuses the match, for the sake of this attribute of `op`.
    pub(super) fn lose(&mut self, op: Op, name: Name) -> Eval<()> {
        let pattern = self.matched.iter().find(|matched| matched.op == op).map(|matched| matched.span);
        let span = pattern.or(self.arm.map(|arm| self.library.arm(arm).body.span)).unwrap_or_default();
        self.advance(|engine| engine.miss(span, || Reason::LosesAttribute(op, name)))?;
        Err(Stop::Undefined("an attribute would be lost"))
    }

    /// The attributes that the op pattern at `span` names.
    pub(super) fn named_attrs(&self, span: Span) -> Vec<Name> {
        let mut pending: Vec<_> = self.arm.iter().flat_map(|&arm| &self.library.arm(arm).roots).collect();
        while let Some(pattern) = pending.pop() {
            match &pattern.kind {
                PatternKind::Op(op) if pattern.span == span => {
                    return op.attrs.iter().chain(&op.fields).map(|(name, _)| *name).collect();
                }
                _ => pending.extend(pattern.children()),
            }
        }
        Vec::new()
    }
}
