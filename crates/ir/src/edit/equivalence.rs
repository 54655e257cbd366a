//! Whether two ops or regions do the same thing, up to the names of their own values.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::data::Dict;
use crate::graph::ops::{Absent, Site, Traits};
use crate::graph::{Block, Module, Op, Region, Value};

/// The fields of `op` without those that only spell out their default.
pub fn significant_fields(module: &Module, op: Op) -> Dict {
    let (def, fields) = (module.def(op), module.fields(op));
    if def.is_declared() {
        let is_default = |name| def.has_default.is_some_and(|test| test(module, op, name));
        return module.attrs(op).merged(fields).filter(|name, _| def.is_inherent(name) && !is_default(name));
    }
    if !fields.iter().any(|(name, _)| def.field(name).is_some_and(|field| !matches!(field.absent, Absent::Invalid))) {
        return fields.clone();
    }
    let site = Site::of(module, op);
    fields.filter(|name, _| def.field(name).is_none_or(|field| !field.is_default(&site)))
}

fn same_attributes(module: &Module, a: Op, b: Op) -> bool {
    let discardable = |op| module.discardable_attrs(op).map(|(name, attr)| (name, attr.clone())).collect::<Dict>();
    module.attrs(a) == module.attrs(b) && module.fields(a) == module.fields(b)
        || significant_fields(module, a) == significant_fields(module, b) && discardable(a) == discardable(b)
}

/// Whether two ops have the same name, operands, attributes, types and regions.
pub fn same_op(module: &Module, a: Op, b: Op) -> bool {
    let mut comparison = Comparison { module, values: FxHashMap::default(), blocks: FxHashMap::default() };
    comparison.ops(a, b)
}

pub fn same_region(module: &Module, a: Region, b: Region) -> bool {
    a == b || Comparison { module, values: FxHashMap::default(), blocks: FxHashMap::default() }.regions(a, b)
}

/// Equal for regions that are the same.
pub fn region_hash(module: &Module, region: Region) -> u64 {
    let mut hasher = FxHasher::default();
    for op in module.walk_region(region) {
        (module.name(op), significant_fields(module, op), module.operand_types(op).len(), module.result_types(op))
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// What stands on the right for each value and block defined so far on the left.
struct Comparison<'a> {
    module: &'a Module,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Comparison<'_> {
    fn ops(&mut self, a: Op, b: Op) -> bool {
        let module = self.module;
        let operands = || module.operands(a).iter().map(|operand| self.values.get(operand).unwrap_or(operand));
        let commutes = || module.def(a).has(Traits::COMMUTATIVE);
        module.name(a) == module.name(b)
            && (operands().eq(module.operands(b)) || commutes() && operands().rev().eq(module.operands(b)))
            && module.results(a).map(|result| module.ty(result)).eq(module.results(b).map(|result| module.ty(result)))
            && same_attributes(module, a, b)
            && module.successors(a).iter().map(|block| self.blocks.get(block).unwrap_or(block)).eq(module.successors(b))
            && module.regions(a).len() == module.regions(b).len()
            && module.regions(a).zip(module.regions(b)).all(|(a, b)| self.regions(a, b))
    }

    fn regions(&mut self, a: Region, b: Region) -> bool {
        let module = self.module;
        let pairs = module.blocks(a).iter().copied().zip(module.blocks(b).iter().copied());
        self.blocks.extend(pairs.clone());
        for (a, b) in pairs.clone() {
            if module.types(module.arguments(a)) != module.types(module.arguments(b))
                || module.ops(a).count() != module.ops(b).count()
            {
                return false;
            }
            self.values.extend(module.arguments(a).iter().copied().zip(module.arguments(b).iter().copied()));
            self.values
                .extend(module.ops(a).zip(module.ops(b)).flat_map(|(a, b)| module.results(a).zip(module.results(b))));
        }
        module.blocks(a).len() == module.blocks(b).len()
            && pairs.flat_map(|(a, b)| module.ops(a).zip(module.ops(b))).all(|(a, b)| self.ops(a, b))
    }
}
