//! Where values come from: their definitions, splats however they are spelled, and chains of broadcasts.

use std::rc::Rc;

use ir::ops::Traits;
use ir::tensor::Scalar;
use ir::{Attr, Elem, Module, Op, Shape, Type, Value};

use super::Val;
use super::numbers::{convert, elements, splat_attr};
use crate::lang::RuleId;

/// How many ops may lie between a constant and what is read as it.
pub(super) const MOST_HOPS: usize = 16;

/// One way to read a value as `expanded(source, axes)`.
pub(super) struct Expansion {
    pub source: Value,
    pub axes: Shape,
    pub ops: Vec<Op>,
}

/// The equivalence classes of an e-graph, over ops that stand for its nodes.
pub trait Classes {
    /// The values that equal `value`, itself or a twin among them. A value newer than the classes has none.
    fn members(&self, value: Value) -> Option<&[Value]>;

    /// One value for the whole class.
    fn find(&self, value: Value) -> Value;

    /// What has been found out of the class, from any of its members.
    fn facts(&self, value: Value) -> &[(RuleId, Val)];
}

/// A module as patterns see it, in which a value may have several definitions.
#[derive(Clone, Copy)]
pub struct Dataflow<'m> {
    pub module: &'m Module,
    /// Set by the e-graph driver. Without it, a value has one definition.
    pub classes: Option<&'m dyn Classes>,
}

impl<'m> Dataflow<'m> {
    /// The values whose definitions `value` may be matched against.
    #[inline]
    pub fn definitions<'v>(self, value: &'v Value) -> &'v [Value]
    where
        'm: 'v,
    {
        self.classes.and_then(|classes| classes.members(*value)).unwrap_or(std::slice::from_ref(value))
    }

    #[inline]
    pub fn same_value(self, a: Value, b: Value) -> bool {
        a == b || self.classes.is_some_and(|classes| classes.find(a) == classes.find(b))
    }

    /// The elements of a constant, flat.
    pub(super) fn elements(self, value: Value) -> Option<Rc<[Val]>> {
        let ty = self.module.ty(value);
        let written =
            self.defining_ops(value).find_map(|op| self.module.constant(op)).filter(|_| ty.quantized().is_none());
        written
            .and_then(elements)
            .or_else(|| self.splat(value).and_then(|(elem, scalar)| elements(&splat_attr(ty, elem, scalar))))
    }

    pub(super) fn only_moves(self, op: Op) -> bool {
        self.module.traits(op).intersects(Traits::MOVES)
    }

    fn defining_ops(self, value: Value) -> impl Iterator<Item = Op> {
        let members = self.classes.and_then(|classes| classes.members(value));
        let (alone, members) = members.map_or((Some(value), &[][..]), |members| (None, members));
        alone.into_iter().chain(members.iter().copied()).filter_map(|value| self.module.definition(value))
    }

    /// The constant that `value` is a conversion or rearrangement of, and the conversions from last to first.
    fn constant_source(self, mut value: Value) -> Option<(&'m Attr, smallvec::SmallVec<[Type; 1]>)> {
        let mut conversions = smallvec::SmallVec::new();
        for _ in 0..MOST_HOPS {
            let mut step = None;
            for &member in self.definitions(&value) {
                let Some(op) = self.module.definition(member) else { continue };
                let def = self.module.def(op);
                if def.traits.intersects(Traits::REARRANGES | Traits::CONVERTS) {
                    step = step.or(Some((op, def.has(Traits::CONVERTS))));
                } else if let Some(attr) = def.constant.and_then(|field| self.module.attr(op, field)) {
                    return Some((attr, conversions));
                }
            }
            let (op, converts) = step?;
            if converts {
                conversions.push(self.module.ty(value).element());
            }
            value = *self.module.operands(op).first()?;
        }
        None
    }

    /// Whether `value` is a constant whose elements are at hand, or a broadcast or the like of one.
    pub fn is_constant(self, value: Value) -> bool {
        self.constant_source(value).is_some_and(|(attr, _)| !matches!(attr, Attr::Resource(..) | Attr::Sparse(_)))
    }

    /// Whether `op` is a constant or a splat, which any number of users can share for free.
    pub fn is_constant_op(self, op: Op) -> bool {
        self.module.constant(op).is_some()
            || self.module.results(op).len() == 1 && self.may_be_splat(self.module.result(op, 0))
    }

    /// True of every splat, and cheaper than finding its element.
    pub fn may_be_splat(self, value: Value) -> bool {
        self.constant_source(value).is_some_and(|(attr, _)| !matches!(attr, Attr::Dense(dense) if !dense.is_splat()))
    }

    pub fn splat(self, value: Value) -> Option<(Elem, Scalar)> {
        let (attr, conversions) = self.constant_source(value)?;
        let (mut elem, mut scalar) = match attr {
            Attr::Dense(dense) => (dense.ty().elem()?, Scalar::of_splat(dense)?),
            Attr::Int(value, elem) => (*elem, Scalar::Int(*value)),
            Attr::Bool(value) => (Elem::Bool, Scalar::Int((*value).into())),
            Attr::Float(bits, kind) => (Elem::Float(*kind), Scalar::Float(kind.decode(*bits))),
            _ => return None,
        };
        for to in conversions.into_iter().rev() {
            (elem, scalar) = (to.elem()?, convert(elem, scalar, to.elem()?)?);
        }
        self.module.ty(value).elem().filter(|&own| own == elem).map(|elem| (elem, scalar))
    }

    /// Every reading of `value` as a chain of broadcasts and unit reshapes, shortest first.
    pub(super) fn expansions(self, value: Value) -> Vec<Expansion> {
        const MOST_READINGS: usize = 32;
        let Some(rank) = self.module.ty(value).rank() else { return Vec::new() };
        let mut readings = vec![Expansion { source: value, axes: (0..rank as i64).collect(), ops: Vec::new() }];
        let mut explored = 0;
        while explored < readings.len().min(MOST_READINGS) {
            for op in self.defining_ops(readings[explored].source) {
                for placed in
                    self.module.def(op).placements.map_or(Vec::new(), |placements| placements(self.module, op))
                {
                    let outer = &readings[explored];
                    let axes = placed.iter().map(|&axis| outer.axes[axis as usize]).collect();
                    readings.push(Expansion {
                        source: self.module.operands(op)[0],
                        axes,
                        ops: [&outer.ops[..], &[op]].concat(),
                    });
                }
            }
            explored += 1;
        }
        readings
    }
}
