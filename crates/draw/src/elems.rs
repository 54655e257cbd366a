//! Sets of element types, and how often each is drawn.

use std::sync::LazyLock;

use ir::{Elem, FloatKind};

use crate::Choices;

/// The element types that are drawn, simplest first, with their weights.
const DRAWN: [(&str, u32); 19] = [
    ("f32", 30),
    ("i32", 12),
    ("i1", 7),
    ("i8", 8),
    ("ui8", 6),
    ("f64", 6),
    ("f16", 6),
    ("bf16", 5),
    ("i64", 4),
    ("ui32", 3),
    ("i16", 2),
    ("ui16", 2),
    ("ui64", 2),
    ("complex<f32>", 4),
    ("complex<f64>", 1),
    ("f8E4M3FN", 1),
    ("f8E5M2", 1),
    ("i4", 1),
    ("ui4", 1),
];

/// Those, and then the types that are used only where a rule or an op asks for them.
static ELEMS: LazyLock<Vec<Elem>> = LazyLock::new(|| {
    let parse = |name: &str| match name.strip_prefix("complex<") {
        Some(part) => Elem::from_keyword(part.trim_end_matches('>'))?.float_kind().map(Elem::Complex),
        None => Elem::from_keyword(name),
    };
    let rare = ["index", "i2", "ui2", "si8", "si16", "si32", "si64"];
    let named = DRAWN.iter().map(|(name, _)| *name).chain(rare).filter_map(parse);
    itertools::Itertools::unique(named.chain(FloatKind::ALL.map(Elem::Float))).collect()
});

/// A set of element types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let weights: [u32; DRAWN.len()] = std::array::from_fn(|bit| DRAWN[bit].1 * (self.0 >> bit & 1) as u32);
        let drawn = draw.weighted(&weights);
        let position = if weights[drawn] > 0 { drawn } else { self.0.trailing_zeros() as usize };
        ELEMS.get(position).copied().unwrap_or(Elem::F32)
    }
}
