//! Which discardable attributes an arm has taken responsibility for, by naming them or by a `hint`.

use ir::{Attr, Module, Name, Op};

use super::{Eval, Matched, State, Stop};
use crate::lang::tree::{PatternKind, Span};
use crate::lang::{ArmId, Library};

#[derive(Clone, Copy)]
pub struct Claims<'a> {
    library: &'a Library,
    module: &'a Module,
    arm: Option<ArmId>,
    matched: &'a [Matched],
}

impl<'a> Claims<'a> {
    pub fn new(library: &'a Library, module: &'a Module, state: &'a State) -> Claims<'a> {
        Claims { library, module, arm: state.arm, matched: &state.matched }
    }

    /// The discardable attributes of `op` that the arm's file has not declared to be mere hints.
    pub fn unhinted_attrs(self, op: Op) -> impl Iterator<Item = (Name, &'a Attr)> {
        self.module.discardable_attrs(op).filter(move |&(name, attr)| !self.is_hint(name, attr))
    }

    pub fn is_hint(self, name: Name, attr: &Attr) -> bool {
        let span = self.arm.and_then(|arm| self.library.rules[arm.rule].span);
        let hints = span.map_or(&[][..], |span| &self.library.files[span.file].hints);
        hints.iter().any(|hint| hint.name == name && hint.value.as_ref().is_none_or(|value| value == attr))
    }

    /// The attributes that the op pattern at `span` names.
    pub fn named_attrs(self, span: Span) -> Vec<Name> {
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

    /// The directives among the attributes of `op` that the arm has to respect.
    pub fn directives(self, op: Op) -> Vec<(Name, Attr)> {
        let found =
            self.unhinted_attrs(op).filter(|&(name, value)| self.module.registry.directive(name, value).is_some());
        let mut found: Vec<(Name, Attr)> = found.map(|(name, value)| (name, value.clone())).collect();
        for matched in self.matched.iter().filter(|matched| matched.op == op) {
            if !found.is_empty() {
                let named = self.named_attrs(matched.span);
                found.retain(|(name, _)| !named.contains(name));
            }
        }
        found
    }

    /// Refuses an edit to `op` that would belie one of its directives.
    pub fn ensure_undirected(self, op: Op) -> Eval<()> {
        if self.directives(op).is_empty() {
            Ok(())
        } else {
            Err(Stop::Undefined("an attribute would no longer be true"))
        }
    }
}
