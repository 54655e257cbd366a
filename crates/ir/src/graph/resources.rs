//! Binds the `dense_resource` constants of a module to its blobs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, Op};
use crate::data::{Attr, Dense, Dict, Handle, Name, Resource, Type};

impl Module {
    /// The blob under each key. As in MLIR, the last definition of one wins.
    pub fn blobs(&self) -> FxHashMap<Name, &Resource> {
        self.resources.iter().filter(|resource| resource.is_blob()).map(|blob| (blob.key, blob)).collect()
    }

    /// Finishes reading: each `dense_resource` whose blob is here and fits its type becomes a [`Dense`].
    pub fn bind_resources(&mut self) {
        let mut blobs: FxHashMap<Name, Resource> =
            self.blobs().into_iter().map(|(key, blob)| (key, blob.clone())).collect();
        let (mut bound, mut missing) = (FxHashMap::<(Name, Type), Option<Dense>>::default(), Vec::new());
        self.map_resources(&mut |_, attr| {
            let &Attr::Resource(ty, Handle { key, .. }) = attr else { return attr.clone() };
            let blob = blobs.entry(key).or_insert_with(|| {
                missing.push(key);
                Resource::blob(key, String::new().into())
            });
            let dense = bound.entry((key, ty)).or_insert_with(|| Dense::from_resource(ty, blob));
            // Readers share one attribute among ops that spell it alike, hence a new handle.
            dense.clone().map_or_else(|| Attr::Resource(ty, Handle::new(key)), Attr::Dense)
        });
        self.resources.extend(missing.iter().map(|key| blobs[key].clone()));
    }

    /// Adds a blob with the elements of `dense`, and gives the constant that refers to it.
    pub fn add_blob(&mut self, dense: &Dense) -> Option<Dense> {
        let count = dense.ty().element_count()? as usize;
        let bytes = dense.bytes().iter().cycle().take(count * dense.elem().bytes());
        let digits: String = bytes.map(|byte| format!("{byte:02X}")).collect();
        let key = Name::new(&format!("blob{}", self.resources.len()));
        self.resources.push(Resource::blob(key, format!("\"0x08000000{digits}\"").into()));
        Dense::from_resource(dense.ty(), self.resources.last()?)
    }

    /// Makes every constant that came from a blob a plain one. Gives the first whose elements are not at hand.
    pub fn inline_resources(&mut self) -> Option<(Op, Name)> {
        let mut unknown = None;
        self.map_resources(&mut |op, attr| {
            if let Attr::Resource(_, handle) = attr {
                unknown.get_or_insert((op, handle.key));
            }
            attr.as_dense().map_or_else(|| attr.clone(), |dense| Attr::Dense(dense.inlined()))
        });
        unknown
    }

    /// The keys that attributes within these ops refer to without having their elements.
    pub fn unbound_keys(&self, ops: impl Iterator<Item = Op>) -> FxHashSet<Name> {
        let mut keys = FxHashSet::default();
        for dict in ops.flat_map(|op| self.walk(op)).flat_map(|op| [self.fields(op), self.attrs(op)]) {
            map_entries(dict, &mut |attr| {
                if let Attr::Resource(_, handle) = attr {
                    keys.insert(handle.key);
                }
                attr.clone()
            });
        }
        keys
    }

    /// Adds the resources of `other` whose keys are free here.
    pub fn adopt_resources(&mut self, other: &Module) {
        let place = |resource: &Resource| (resource.section, resource.group, resource.key);
        let taken: FxHashSet<_> = self.resources.iter().map(place).collect();
        self.resources.extend(other.resources.iter().filter(|theirs| !taken.contains(&place(theirs))).cloned());
    }

    /// Replaces each attribute that is written as `dense_resource`.
    fn map_resources(&mut self, map: &mut dyn FnMut(Op, &Attr) -> Attr) {
        let has_some = |&op: &Op| self.fields(op).has_resources() || self.attrs(op).has_resources();
        for op in self.all_ops().filter(has_some).collect::<Vec<_>>() {
            let map = &mut |attr: &Attr| map(op, attr);
            self.set_attributes(op, map_entries(self.fields(op), map), map_entries(self.attrs(op), map));
        }
    }
}

fn map_entries(dict: &Dict, map: &mut dyn FnMut(&Attr) -> Attr) -> Dict {
    if !dict.has_resources() {
        return dict.clone();
    }
    dict.iter().map(|(name, attr)| (name, map_within(attr, map))).collect()
}

fn map_within(attr: &Attr, map: &mut dyn FnMut(&Attr) -> Attr) -> Attr {
    match attr {
        Attr::Resource(..) => map(attr),
        Attr::Dense(dense) if dense.resource().is_some() => map(attr),
        Attr::Array(items) => Attr::Array(items.iter().map(|item| map_within(item, map)).collect()),
        Attr::Dict(dict) => Attr::Dict(map_entries(dict, map)),
        Attr::Struct(name, members) => Attr::Struct(name, map_entries(members, map)),
        _ => attr.clone(),
    }
}
