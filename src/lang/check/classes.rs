//! The members of classes of ops.

use std::sync::Arc;

use dsl::ast::{Ident, ItemKind};
use ir::Name;
use ir::ops::{OpDef, Traits};

use super::{Checker, IndexSet, Namespace, span};
use crate::lang::library::{FileId, Library};
use crate::lang::tree::Span;

/// Classes that come from the registry. `Op` is any op at all.
const BUILT_IN_CLASSES: [&str; 4] = ["Op", "Elementwise", "Unary", "Binary"];

impl Checker<'_> {
    pub(super) fn is_class(&self, file: FileId, name: &str) -> bool {
        match self.peek(file, Namespace::Values, name) {
            Some(found) => matches!(found.item.kind, ItemKind::Class { .. }),
            None => BUILT_IN_CLASSES.contains(&name),
        }
    }

    /// The members of a class as `file` sees it, or nothing for the class of all ops.
    pub(super) fn class(&mut self, file: FileId, name: &Ident) -> Option<Arc<[Name]>> {
        let mut members = IndexSet::default();
        self.add_members(file, span(file, name.span), &name.text, &mut members, &mut Vec::new());
        (name.text != "Op").then(|| members.into_iter().collect())
    }

    fn add_members(
        &mut self,
        viewer: FileId,
        at: Span,
        name: &'_ str,
        members: &mut IndexSet<Name>,
        seen: &mut Vec<String>,
    ) {
        if !self.is_class(at.file, name) {
            let candidates = BUILT_IN_CLASSES.map(String::from).into_iter().chain(self.op_spellings(at.file)).collect();
            return self.unknown(at, "class or op", name, Namespace::Values, candidates);
        }
        if seen.iter().any(|other| other == name) {
            return;
        }
        seen.push(name.to_owned());
        let base = self.resolve(at, Namespace::Values, name);
        if base.is_none() {
            members.extend(built_in_class(&self.library, at.file, name));
        }
        for file in self.reach(viewer) {
            for item in &self.files[file].tree.items {
                let ItemKind::Class { name: class, extends, members: listed } = &item.kind else { continue };
                if class.text != name || !(*extends || base.is_some_and(|base| std::ptr::eq(base.item, item))) {
                    continue;
                }
                for member in listed {
                    let at = span(file, member.span);
                    match self.op(at, &member.text) {
                        Some(op) => drop(members.insert(op)),
                        None => self.add_members(viewer, at, &member.text, members, seen),
                    }
                }
            }
        }
    }
}

/// The elementwise ops of the dialect that a file's operators are of, and of those that extend it.
fn built_in_class(library: &Library, file: FileId, name: &str) -> Vec<Name> {
    let arity = match name {
        "Unary" => Some(1),
        "Binary" => Some(2),
        _ => None,
    };
    let fits = |def: &&OpDef| def.has(Traits::ELEMENTWISE) && arity.is_none_or(|arity| def.operands.len() == arity);
    let is_own = |op: &Name| library.registry.base_of(op.dialect()) == library.files[file].operators;
    library.registry.ops().filter(fits).map(|def| def.name).filter(is_own).collect()
}
