//! Constants as rules see them: splats however they are spelled, literals, and broadcast chains.

use std::rc::Rc;

use ir::ops::Traits;
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Dense, Dict, Elem, FloatKind, Op, Shape, Type, Value, name};
use itertools::Itertools;

use super::Engine;
use crate::rules::declaration::Schema;
use crate::rules::val::Val;

/// How many ops may lie between a constant and what is read as it.
pub(super) const MOST_HOPS: usize = 16;

/// The most elements that a rule may read from a constant as a list.
const MOST_ELEMENTS: i64 = 1 << 20;

/// One way to read a value as `expanded(source, axes)`.
pub(super) struct Expansion {
    pub source: Value,
    pub axes: Shape,
    pub ops: Vec<Op>,
}

/// A number as an element of this type, if it is one. Floats round, but never to or from what is special.
pub fn number_as(number: &Val, elem: Elem) -> Option<Scalar> {
    let (whole, real) = match *number {
        Val::Scalar(own, scalar) if own == elem => return Some(scalar),
        Val::Bool(value) => (Some(i128::from(value)), f64::from(value)),
        Val::Scalar(own, Scalar::Int(value)) if own.is_unsigned() => {
            (Some(i128::from(value as u64)), value as u64 as f64)
        }
        Val::Int(value) | Val::Scalar(_, Scalar::Int(value)) => (Some(value.into()), value as f64),
        Val::Float(value) | Val::Scalar(_, Scalar::Float(value)) => {
            ((value.fract() == 0.0).then_some(value as i128), value)
        }
        _ => return None,
    };
    let rounded = |kind: FloatKind| {
        let rounded = kind.round(real);
        let kept = rounded.is_nan() == real.is_nan()
            && rounded.is_infinite() == real.is_infinite()
            && (real != 0.0 || rounded == 0.0);
        kept.then_some(rounded)
    };
    match elem {
        Elem::Float(kind) => rounded(kind).map(Scalar::Float),
        Elem::Complex(kind) => rounded(kind).map(|real| Scalar::Complex(real.into())),
        _ => whole.filter(|whole| elem.int_range().contains(whole)).map(|whole| Scalar::Int(whole as i64)),
    }
}

pub fn splat_attr(ty: Type, elem: Elem, scalar: Scalar) -> Attr {
    Attr::Dense(Dense::new(ty, elem, Tensor::scalar(elem, scalar).to_bytes()))
}

/// Whether two elements of one type have the same bits, with all NaNs equal.
pub(super) fn same_bits(a: Scalar, b: Scalar) -> bool {
    let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => a == b,
        (Scalar::Float(a), Scalar::Float(b)) => same(a, b),
        (Scalar::Complex(a), Scalar::Complex(b)) => same(a.re, b.re) && same(a.im, b.im),
        _ => false,
    }
}

/// The elements of a constant, flat. Integers are plain, so that they can index.
pub(super) fn elements(attr: &Attr) -> Option<Rc<[Val]>> {
    let count = attr.elements_type()?.element_count().filter(|&count| count <= MOST_ELEMENTS)? as usize;
    match attr {
        Attr::DenseStrings(_, strings) => {
            Some(strings.iter().cycle().take(count).map(|text| Val::Attr(Attr::Str(text.clone()))).collect())
        }
        Attr::Dense(dense) => {
            let element = |scalar| match scalar {
                Scalar::Int(value) if dense.elem() == Elem::Bool => Val::Bool(value != 0),
                Scalar::Int(value) if value >= 0 || !dense.elem().is_unsigned() => Val::Int(value),
                scalar => Val::Scalar(dense.elem(), scalar),
            };
            Some(Tensor::from_dense(dense).scalars().map(element).collect())
        }
        _ => None,
    }
}

impl Engine<'_> {
    /// What `op` holds, if it is a constant of any dialect.
    pub fn constant_attr(&self, op: Op) -> Option<&Attr> {
        match self.library.schema(self.module.name(op)) {
            Schema::Table(def) if def.traits.contains(Traits::CONSTANT) => self.module.fields(op).get(name!("value")),
            Schema::Declared(declaration) => self.module.attr(op, declaration.constant?),
            _ => None,
        }
    }

    fn defining_ops(&self, value: Value) -> impl Iterator<Item = Op> {
        let members = self.classes.and_then(|classes| classes.members(value));
        let (alone, members) = members.map_or((Some(value), &[][..]), |members| (None, members));
        alone.into_iter().chain(members.iter().copied()).filter_map(|value| self.module.definition(value))
    }

    /// The constant that `value` is a conversion or rearrangement of, and the conversions from last to first.
    fn constant_source(&self, mut value: Value) -> Option<(&Attr, smallvec::SmallVec<[Type; 1]>)> {
        let mut conversions = smallvec::SmallVec::new();
        for _ in 0..MOST_HOPS {
            let mut step = None;
            for &member in self.definitions(&value) {
                let Some(op) = self.module.definition(member) else { continue };
                let name = self.module.name(op);
                match self.library.schema(name) {
                    Schema::Table(def) if def.traits.contains(Traits::REARRANGES) => step = step.or(Some((op, false))),
                    _ if name == name!("stablehlo.convert") => step = step.or(Some((op, true))),
                    Schema::Table(def) if !def.traits.contains(Traits::CONSTANT) => {}
                    _ if let Some(attr) = self.constant_attr(op) => return Some((attr, conversions)),
                    _ => {}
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
    pub fn is_constant(&self, value: Value) -> bool {
        self.constant_source(value).is_some_and(|(attr, _)| !matches!(attr, Attr::Resource(..) | Attr::Sparse(_)))
    }

    /// Whether `op` is a constant or a splat, which any number of users can share for free.
    pub fn is_constant_op(&self, op: Op) -> bool {
        self.constant_attr(op).is_some()
            || self.module.results(op).len() == 1 && self.may_be_splat(self.module.result(op, 0))
    }

    /// True of every splat, and cheaper than finding its element.
    pub fn may_be_splat(&self, value: Value) -> bool {
        self.constant_source(value).is_some_and(|(attr, _)| !matches!(attr, Attr::Dense(dense) if !dense.is_splat()))
    }

    pub fn splat(&self, value: Value) -> Option<(Elem, Scalar)> {
        let (attr, conversions) = self.constant_source(value)?;
        let (mut elem, mut scalar) = match attr {
            Attr::Dense(dense) => (dense.ty().elem()?, Scalar::of_splat(dense)?),
            Attr::Int(value, elem) => (*elem, Scalar::Int(*value)),
            Attr::Bool(value) => (Elem::Bool, Scalar::Int((*value).into())),
            Attr::Float(bits, kind) => (Elem::Float(*kind), Scalar::Float(kind.decode(*bits))),
            _ => return None,
        };
        for to in conversions.into_iter().rev() {
            let operand = [Tensor::scalar(elem, scalar)];
            let converted = interp::apply(
                dialects::bundled(),
                name!("stablehlo.convert"),
                &Dict::EMPTY,
                &operand,
                Type::tensor(&[], to),
            )?;
            (elem, scalar) = (converted.elem(), converted.get(0));
        }
        self.module.ty(value).elem().filter(|&own| own == elem).map(|elem| (elem, scalar))
    }

    pub(super) fn constant_values(&self, subject: &Val) -> Option<Val> {
        let value = self.value(subject).ok()?;
        let ty = self.module.ty(value);
        let written =
            self.defining_ops(value).find_map(|op| self.constant_attr(op)).filter(|_| ty.quantized().is_none());
        match written.and_then(elements) {
            Some(elements) => Some(Val::List(elements)),
            None => self.splat(value).and_then(|(elem, scalar)| elements(&splat_attr(ty, elem, scalar))).map(Val::List),
        }
    }

    fn as_scalar(&self, subject: &Val) -> Option<(Elem, Scalar)> {
        match subject {
            Val::Scalar(elem, scalar) => Some((*elem, *scalar)),
            Val::Float(value) => Some((Elem::F64, Scalar::Float(*value))),
            Val::Value(_) | Val::Op(_) => self.splat(self.value(subject).ok()?),
            Val::List(items)
                if let [only] = &items[..]
                    && !only.is_number() =>
            {
                self.as_scalar(only)
            }
            _ => None,
        }
    }

    /// Whether `subject` matches a literal. A number matches its rounding to the element type, bit for bit.
    pub(super) fn is_literal(&mut self, subject: &Val, literal: &Val) -> bool {
        match self.as_scalar(subject).filter(|_| literal.is_number()) {
            Some((elem, scalar)) => number_as(literal, elem).is_some_and(|wanted| same_bits(scalar, wanted)),
            None => {
                matches!((subject, literal), (Val::Dynamic, Val::Dynamic))
                    || self.equal(subject, literal)
                    || self.is_same_type(subject, literal)
            }
        }
    }

    fn is_same_type(&self, subject: &Val, literal: &Val) -> bool {
        matches!((subject, literal), (Val::Type(a), Val::Type(b)) if a == b)
    }

    /// Whether `subject` is within two units in the last place of `wanted`.
    pub(super) fn is_near(&self, subject: &Val, wanted: f64) -> bool {
        let Some((Elem::Float(kind), Scalar::Float(found))) = self.as_scalar(subject) else { return false };
        found.is_finite() && kind.encode(found).abs_diff(kind.encode(wanted)) <= 2
    }

    /// Every reading of `value` as a chain of broadcasts and unit reshapes, shortest first.
    pub(super) fn expansions(&self, value: Value) -> Vec<Expansion> {
        const MOST_READINGS: usize = 32;
        let Some(rank) = self.module.ty(value).rank() else { return Vec::new() };
        let mut readings = vec![Expansion { source: value, axes: (0..rank as i64).collect(), ops: Vec::new() }];
        let mut explored = 0;
        while explored < readings.len().min(MOST_READINGS) {
            for op in self.defining_ops(readings[explored].source) {
                for placed in self.placements(op) {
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

    /// Where the axes of an op's operand may be said to end up. Unit axes can leave a choice.
    fn placements(&self, op: Op) -> Vec<Shape> {
        if self.module.name(op) == name!("stablehlo.broadcast_in_dim") {
            return self
                .module
                .fields(op)
                .get("broadcast_dimensions")
                .and_then(Attr::as_ints)
                .map(Shape::from)
                .into_iter()
                .collect();
        }
        if self.module.name(op) != name!("stablehlo.reshape") {
            return Vec::new();
        }
        let shape =
            |value| self.module.ty(value).static_shape().filter(|shape| shape.len() <= 12 && !shape.contains(&0));
        let (Some(from), Some(to)) = (shape(self.module.operands(op)[0]), shape(self.module.result(op, 0))) else {
            return Vec::new();
        };
        let keeps_sizes = |axes: &Vec<usize>| axes.iter().map(|&axis| to[axis]).eq(from.iter().copied());
        (0..to.len())
            .combinations(from.len())
            .filter(keeps_sizes)
            .map(|axes| axes.into_iter().map(|axis| axis as i64).collect())
            .collect()
    }
}
