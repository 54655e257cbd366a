//! Locations, and the `#loc` aliases that keep them short.

use ir::spell::{Spell, SpellLocation};
use ir::{Attr, Block, Location, LocationKind, Module, Op, with_stack};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Printer;
use crate::text::{Form, HidesArguments, THE_INPUT, View};

/// A location with its children replaced by their entries, so that comparing two is cheap.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Leaf(Option<&'a LocationKind>),
    Name(&'a [u8], Children),
    CallSite(Children),
    Fused(Option<&'a Attr>, Children),
}

type Children = SmallVec<[usize; 2]>;

struct Entry<'a> {
    location: &'a Location,
    children: Children,
    depth: usize,
    /// How many locations were met before it.
    met: usize,
    /// Only the location of an op may be defined after the module.
    is_deferred: bool,
    number: usize,
}

/// One entry for each distinct location.
#[derive(Default)]
pub(super) struct LocationAliases<'a> {
    entries: Vec<Entry<'a>>,
    by_identity: FxHashMap<usize, usize>,
    by_content: FxHashMap<Key<'a>, usize>,
    met: usize,
    /// The entries in the order of their numbers.
    order: Vec<usize>,
}

impl<'a> LocationAliases<'a> {
    /// Numbers locations as MLIR does: shallow ones first, and otherwise as they are met.
    fn of(module: &'a Module, form: Form) -> LocationAliases<'a> {
        let mut aliases = LocationAliases::default();
        aliases.visit_op(module, module.root(), form);
        aliases.order = (0..aliases.entries.len()).collect();
        aliases.order.sort_unstable_by_key(|&index| (aliases.entries[index].depth, aliases.entries[index].met));
        for (number, &index) in aliases.order.iter().enumerate() {
            aliases.entries[index].number = number;
        }
        aliases
    }

    fn visit_op(&mut self, module: &'a Module, op: Op, form: Form) {
        self.visit(module.location(op));
        for &block in module.regions(op).flat_map(|region| module.blocks(region)) {
            for location in argument_locations(module, block) {
                if form == Form::Generic || !is_position(location) {
                    self.visit(location);
                }
            }
            with_stack(|| module.ops(block).for_each(|inner| self.visit_op(module, inner, form)));
        }
    }

    fn visit(&mut self, location: &'a Location) -> usize {
        if let Some(&index) = self.by_identity.get(&location.identity()) {
            return index;
        }
        let met = self.met;
        self.met += 1;
        let parts: SmallVec<[&Location; 2]> = match location.kind() {
            Some(LocationKind::Name { child, .. }) if child.kind().is_some() => [child].into_iter().collect(),
            Some(LocationKind::CallSite { callee, caller }) => [callee, caller].into(),
            Some(LocationKind::Fused { parts, .. }) => parts.iter().collect(),
            _ => SmallVec::new(),
        };
        let children: Children = with_stack(|| parts.into_iter().map(|part| self.visit(part)).collect());
        let key = match location.kind() {
            Some(LocationKind::Name { name, .. }) => Key::Name(name, children.clone()),
            Some(LocationKind::CallSite { .. }) => Key::CallSite(children.clone()),
            Some(LocationKind::Fused { metadata, .. }) => Key::Fused(metadata.as_ref(), children.clone()),
            leaf => Key::Leaf(leaf),
        };
        let index = *self.by_content.entry(key).or_insert_with(|| {
            let depth = children.iter().map(|&child| self.entries[child].depth + 1).max().unwrap_or(0);
            self.entries.push(Entry { location, children, depth, met, is_deferred: true, number: 0 });
            self.entries.len() - 1
        });
        self.by_identity.insert(location.identity(), index);
        index
    }

    fn define_early(&mut self, location: &Location) {
        let mut pending: Children = self.by_identity.get(&location.identity()).copied().into_iter().collect();
        while let Some(index) = pending.pop() {
            if std::mem::take(&mut self.entries[index].is_deferred) {
                pending.extend_from_slice(&self.entries[index].children);
            }
        }
    }

    fn number(&self, location: &Location) -> Option<usize> {
        self.by_identity.get(&location.identity()).map(|&index| self.entries[index].number)
    }
}

fn argument_locations(module: &Module, block: Block) -> impl Iterator<Item = &Location> {
    (0..module.arguments(block).len()).map(move |index| module.argument_location(block, index))
}

/// Whether `location` only says where something stood in the input, which any reader supplies anew.
fn is_position(location: &Location) -> bool {
    matches!(location.kind(), Some(LocationKind::File { file, .. }) if **file == *THE_INPUT)
}

impl<'a> Printer<'a> {
    /// Turns on locations. An alias that an argument shows must be defined before the module.
    pub(super) fn prepare_locations(&mut self, module: &'a Module) {
        self.locations = Some(LocationAliases::of(module, self.form));
        self.inlines_locations = module.has_inline_locations;
        for op in module.walk(module.root()) {
            let hides = module.def(op).interfaces.get().filter(|_| self.form == Form::Custom);
            let is_hidden = hides.is_some_and(|HidesArguments(test)| test(self, &View::of(module, op)));
            if let Some(aliases) = self.locations.as_mut().filter(|_| !is_hidden) {
                let blocks = module.regions(op).flat_map(|region| module.blocks(region));
                blocks
                    .flat_map(|&block| argument_locations(module, block))
                    .for_each(|shown| aliases.define_early(shown));
            }
        }
    }

    /// Whether no argument of `block` has a location but `shown`.
    pub fn implies_argument_locations(&self, module: &Module, block: Block, shown: &Location) -> bool {
        argument_locations(module, block)
            .all(|location| is_position(location) || self.implies_location(shown, location))
    }

    /// Whether the output loses nothing by giving `location` as `shown`.
    pub fn implies_location(&self, shown: &Location, location: &Location) -> bool {
        let Some(aliases) = &self.locations else { return true };
        location.kind().is_none() || aliases.number(shown) == aliases.number(location)
    }

    pub(super) fn op_location(&mut self, location: &Location) -> &mut Self {
        if self.locations.is_some() { self.text(" loc(").location_alias(location).text(")") } else { self }
    }

    pub fn argument_location(&mut self, location: &Location) -> &mut Self {
        if self.locations.is_none() {
            return self;
        }
        self.text(" loc(").location_kind(location, Printer::location_alias).text(")")
    }

    /// The aliases that go after the module if `deferred`, and else those that go before it.
    pub(super) fn location_definitions(&mut self, deferred: bool) {
        let Some(aliases) = self.aliases() else { return };
        let entries = aliases.order.iter().map(|&index| &aliases.entries[index]);
        let chosen = entries.filter(|entry| entry.is_deferred == deferred).map(|entry| entry.location);
        for location in chosen.collect::<Vec<_>>() {
            self.location_alias(location).text(" = loc(").location_kind(location, Printer::location_alias).text(")\n");
            self.flush_if_full();
        }
    }

    fn aliases(&self) -> Option<&LocationAliases<'a>> {
        self.locations.as_ref().filter(|_| !self.inlines_locations)
    }

    fn location_alias(&mut self, location: &Location) -> &mut Self {
        match self.aliases().and_then(|aliases| aliases.number(location)) {
            Some(0) => self.text("#loc"),
            Some(number) => self.text("#loc").int(number),
            None => self.location_in_full(location),
        }
    }
}
