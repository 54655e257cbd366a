//! The `{-# … #-}` section at the end of a file.

use indexmap::IndexMap;
use ir::spell::{Spell, SpellAttr};
use ir::{Name, Resource};
use rustc_hash::FxHashSet;

use super::Printer;

/// Which weights the text refers to. As in MLIR, the others are left out.
#[derive(Default)]
pub(super) struct UsedResources {
    pub keys: FxHashSet<Name>,
    /// Set when text that was not understood refers to some.
    maybe_all: bool,
}

impl UsedResources {
    pub fn note_text(&mut self, text: &str) {
        self.maybe_all |= text.contains("dense_resource");
    }

    fn needs(&self, resource: &Resource) -> bool {
        !resource.is_blob() || !resource.text.is_empty() && (self.maybe_all || self.keys.contains(&resource.key))
    }
}

impl Printer<'_> {
    pub(super) fn resources(&mut self, resources: &[Resource]) {
        let mut sections: IndexMap<Name, IndexMap<Name, Vec<&Resource>>> = IndexMap::new();
        for resource in resources.iter().filter(|resource| self.used_resources.needs(resource)) {
            sections.entry(resource.section).or_default().entry(resource.group).or_default().push(resource);
        }
        if sections.is_empty() {
            return;
        }
        self.text("\n{-#").keyed_lines(sections, |p, groups| {
            p.text("{").keyed_lines(groups, |p, resources| {
                let entries = resources.into_iter().map(|resource| (resource.key, &resource.text));
                p.text("{").keyed_lines(entries, |p, text| p.bulk(text)).text("}");
            });
            p.text("}");
        });
        self.text("#-}\n");
    }

    /// Indented lines of `key: value`, and the start of the line after them.
    fn keyed_lines<T>(
        &mut self,
        entries: impl IntoIterator<Item = (Name, T)>,
        write: impl Fn(&mut Self, T),
    ) -> &mut Self {
        self.indent += 1;
        for (index, (key, value)) in entries.into_iter().enumerate() {
            write(self.text_if(index > 0, ",").newline().identifier(key.as_str()).text(": "), value);
        }
        self.indent -= 1;
        self.newline()
    }
}
