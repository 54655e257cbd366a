//! Locations.

use super::{Spell, SpellAttr};
use crate::data::{Location, LocationKind, with_stack};

impl<T: Spell> SpellLocation for T {}

pub trait SpellLocation: Spell {
    fn location_in_full(&mut self, location: &Location) -> &mut Self {
        with_stack(|| self.location_kind(location, Self::location_in_full))
    }

    fn location_kind(
        &mut self,
        location: &Location,
        inner: for<'p> fn(&'p mut Self, &Location) -> &'p mut Self,
    ) -> &mut Self {
        match location.kind() {
            None => self.text("unknown"),
            Some(LocationKind::File { file, line, column, end_line, end_column }) => {
                self.string(file).text(":").int(*line).text(":").int(*column);
                match (line == end_line, column == end_column) {
                    (true, true) => self,
                    (true, false) => self.text(" to :").int(*end_column),
                    (false, _) => self.text(" to ").int(*end_line).text(":").int(*end_column),
                }
            }
            Some(LocationKind::Name { name, child }) if child.kind().is_none() => self.string(name),
            Some(LocationKind::Name { name, child }) => inner(self.string(name).text("("), child).text(")"),
            Some(LocationKind::CallSite { callee, caller }) => {
                inner(self.text("callsite("), callee).text(" at ");
                inner(self, caller).text(")")
            }
            Some(LocationKind::Fused { parts, metadata }) => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[").list(parts, |p, part| inner(p, part)).text("]")
            }
        }
    }
}
