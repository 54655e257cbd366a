//! Sets of element types, and how often each is drawn.

use std::sync::LazyLock;

use ir::{Elem, FloatKind, Quantized, Sign, Type, TypeKind};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::Choices;

/// The element types that are drawn, simplest first, with their weights. The other floats follow, with a weight of 1.
const USUAL: [(&str, u32); 21] = [
    ("f32", 56),
    ("i32", 24),
    ("i1", 14),
    ("i8", 16),
    ("ui8", 12),
    ("f64", 14),
    ("f16", 12),
    ("bf16", 10),
    ("i64", 8),
    ("ui32", 6),
    ("i16", 4),
    ("ui16", 4),
    ("ui64", 4),
    ("complex<f32>", 8),
    ("complex<f64>", 2),
    ("f8E4M3FN", 2),
    ("f8E5M2", 2),
    ("i4", 2),
    ("ui4", 2),
    ("i2", 1),
    ("ui2", 1),
];

/// The types that are drawn only where a rule or an op takes no other.
const ON_DEMAND: [&str; 5] = ["index", "si8", "si16", "si32", "si64"];

static WEIGHTED: LazyLock<Vec<(Elem, u32)>> = LazyLock::new(|| {
    let parse = |name: &str| match name.strip_prefix("complex<") {
        Some(part) => Elem::from_keyword(part.trim_end_matches('>'))?.float_kind().map(Elem::Complex),
        None => Elem::from_keyword(name),
    };
    let named = USUAL.into_iter().chain(ON_DEMAND.map(|name| (name, 0)));
    let named = named.filter_map(|(name, weight)| Some((parse(name)?, weight)));
    named.chain(FloatKind::ALL.map(|kind| (Elem::Float(kind), 1))).unique_by(|(elem, _)| *elem).collect()
});

static ELEMS: LazyLock<Vec<Elem>> = LazyLock::new(|| WEIGHTED.iter().map(|(elem, _)| *elem).collect());

/// A set of element types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Elems(u64);

impl Default for Elems {
    fn default() -> Elems {
        Elems::ALL
    }
}

impl Elems {
    pub const ALL: Elems = Elems(u64::MAX);

    pub fn such_that(test: impl Fn(Elem) -> bool) -> Elems {
        Elems(ELEMS.iter().enumerate().filter(|(_, elem)| test(**elem)).map(|(bit, _)| 1 << bit).sum())
    }

    pub fn only(elem: Elem) -> Elems {
        ELEMS.iter().position(|&known| known == elem).map_or(Elems::ALL, |bit| Elems(1 << bit))
    }

    pub fn union(sets: impl IntoIterator<Item = Elems>) -> Elems {
        Elems(sets.into_iter().fold(0, |bits, set| bits | set.0))
    }

    pub fn iter(self) -> impl Iterator<Item = Elem> {
        ELEMS.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, elem)| *elem)
    }

    pub fn ints() -> Elems {
        static INTS: LazyLock<Elems> =
            LazyLock::new(|| Elems::such_that(|elem| elem.is_int() && elem.bits() >= 8 && elem != Elem::Index));
        *INTS
    }

    pub fn floats() -> Elems {
        static FLOATS: LazyLock<Elems> = LazyLock::new(|| Elems::such_that(Elem::is_float));
        *FLOATS
    }

    pub fn contains(self, elem: Elem) -> bool {
        self == Elems::ALL || self.meets(Elems::only(elem))
    }

    pub fn meets(self, other: Elems) -> bool {
        self.0 & other.0 != 0
    }

    /// The types in both or, if there are none, all of `self`.
    pub fn preferring(self, other: Elems) -> Elems {
        if self.meets(other) { Elems(self.0 & other.0) } else { self }
    }

    pub fn draw(self, draw: &mut Choices) -> Elem {
        let weight = |(bit, (_, weight)): (usize, &(Elem, u32))| weight * (self.0 >> bit & 1) as u32;
        let weights: SmallVec<[u32; 64]> = WEIGHTED.iter().enumerate().map(weight).collect();
        let drawn = draw.weighted(&weights);
        let position = if weights[drawn] > 0 { drawn } else { self.0.trailing_zeros() as usize };
        ELEMS.get(position).copied().unwrap_or(Elem::F32)
    }
}

impl Choices {
    /// A quantized tensor of this shape, which stands for floats of the type `expressed`.
    pub fn quantized(&mut self, shape: &[i64], expressed: Elem) -> Type {
        self.as_one(|draw| {
            let (sign, bits) = draw.among([
                ((Sign::Signless, 8), 6),
                ((Sign::Unsigned, 8), 2),
                ((Sign::Signless, 4), 1),
                ((Sign::Signless, 16), 1),
                ((Sign::Signless, 32), 1),
            ]);
            let storage = Elem::Int(sign, bits);
            let (least, most) = storage.int_range().into_inner();
            let (storage_min, storage_max) = (least as i64 + i64::from(draw.chance(15)), most as i64);
            let (axis, is_per_axis) = (draw.below(shape.len()), draw.chance(20));
            let axis =
                Some(axis).filter(|&axis| is_per_axis && shape.get(axis).is_some_and(|size| (1..=16).contains(size)));
            let count = axis.map_or(1, |axis| shape[axis]);
            let scales = (0..count)
                .map(|_| draw.among([(1.0, 1), (0.5, 2), (0.1, 2), (0.03, 2), (3.0, 1)]))
                .map(f64::to_bits)
                .collect();
            let zero_points =
                (0..count).map(|_| draw.among([(0, 4), (3, 2), (-2, 1), (storage_min, 1)]).max(storage_min)).collect();
            let axis = axis.map(|axis| axis as i64);
            let quantized = Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points };
            Type::tensor(shape, Type::new(&TypeKind::Quantized(quantized.into())))
        })
    }
}
