//! What a module's registry says of the ops in it.

use std::ops::Range;

use super::ops::{OpDef, Purpose, SEGMENTS, Traits};
use super::{Module, Op};
use crate::data::{Attr, Name};

impl Module {
    #[inline]
    pub fn def(&self, op: Op) -> &OpDef {
        self.registry.def(self.name(op))
    }

    #[inline]
    pub fn traits(&self, op: Op) -> Traits {
        self.def(op).traits
    }

    /// How long the runs of operands of a [segmented](Traits::SEGMENTED) op are.
    #[inline]
    pub fn segments(&self, op: Op) -> Option<&Attr> {
        if self.def(op).has(Traits::SEGMENTED) { self.attr(op, SEGMENTS) } else { None }
    }

    /// See [`OpDef::operand_range`].
    #[inline]
    pub fn operand_range(&self, op: Op, group: usize) -> Option<Range<usize>> {
        self.def(op).operand_range(self.operands(op).len(), self.segments(op), group)
    }

    /// Whether `op` is what its dialect builds for this purpose.
    pub fn serves(&self, op: Op, purpose: Purpose) -> bool {
        self.def(op).purpose == Some(purpose)
    }

    /// An unknown op is one if the declaration of its parent says so.
    #[inline]
    pub fn is_terminator(&self, op: Op) -> bool {
        let ends_with_it = |owner: &OpDef| {
            owner.is_declared() && owner.regions.iter().any(|region| region.terminator == Some(self.name(op).as_str()))
        };
        match self.def(op) {
            def if def.is_known() => def.has(Traits::TERMINATOR),
            _ => self.parent(op).is_some_and(|parent| ends_with_it(self.def(parent))),
        }
    }

    /// What `op` holds, if it is a constant of any dialect.
    #[inline]
    pub fn constant(&self, op: Op) -> Option<&Attr> {
        self.attr(op, self.def(op).constant?)
    }

    /// Whether `op` is a sharding constraint or the like. One without users is meant for its operand, and stays.
    #[inline]
    pub fn is_constraint(&self, op: Op) -> bool {
        self.def(op).constrains.is_some_and(|test| test(self, op))
    }

    /// The functions that `op` runs. One that is not defined is `None`.
    #[inline]
    pub fn callees(&self, op: Op) -> Vec<Option<Op>> {
        let mut callees = Vec::new();
        for attr in self.def(op).callees.iter().filter_map(|&field| self.attr(op, field)) {
            attr.for_each_symbol(&mut |symbol| callees.push(self.lookup(op, symbol)));
        }
        callees
    }

    /// The attributes of `op` that are not fields. A declared op may have either kind in either dictionary.
    pub fn discardable_attrs(&self, op: Op) -> impl Iterator<Item = (Name, &Attr)> {
        let declared = Some(self.def(op)).filter(|def| def.is_declared());
        let is_field = move |name| declared.is_some_and(|def| def.is_inherent(name));
        let properties = self.fields(op).iter().filter(move |_| declared.is_some());
        self.attrs(op).iter().chain(properties).filter(move |&(name, _)| !is_field(name))
    }
}
