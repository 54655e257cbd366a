//! The scalar types that can be computed with.

use std::fmt;

use super::FloatKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sign {
    /// `i32`, which StableHLO reads as signed.
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Elem {
    /// `i1`
    Bool,
    /// At most 64 bits wide. Wider integers are opaque types.
    Int(Sign, u8),
    Index,
    Float(FloatKind),
    Complex(FloatKind),
}

impl Elem {
    pub const I32: Elem = Elem::Int(Sign::Signless, 32);
    pub const I64: Elem = Elem::Int(Sign::Signless, 64);
    pub const F32: Elem = Elem::Float(FloatKind::F32);
    pub const F64: Elem = Elem::Float(FloatKind::F64);

    /// Reads a type that is spelled as one word, so any but a complex one.
    pub fn from_keyword(word: &str) -> Option<Elem> {
        let integer = |prefix, sign| match word.strip_prefix(prefix)?.parse() {
            Ok(bits @ 1..=64) => Some(Elem::Int(sign, bits)),
            _ => None,
        };
        match word {
            "i1" => Some(Elem::Bool),
            "f32" => Some(Elem::F32),
            "index" => Some(Elem::Index),
            _ => integer("i", Sign::Signless)
                .or_else(|| integer("ui", Sign::Unsigned))
                .or_else(|| integer("si", Sign::Signed))
                .or_else(|| FloatKind::ALL.into_iter().find(|kind| kind.name() == word).map(Elem::Float)),
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Elem::Bool => 1,
            Elem::Int(_, bits) => bits.into(),
            Elem::Index => 64,
            Elem::Float(kind) => kind.bits(),
            Elem::Complex(kind) => 2 * kind.bits(),
        }
    }

    /// What one element takes in a [`Dense`](super::Dense) attribute.
    #[inline]
    pub fn bytes(self) -> usize {
        match self {
            Elem::Complex(kind) => 2 * kind.bits().div_ceil(8) as usize,
            _ => self.bits().div_ceil(8) as usize,
        }
    }

    /// An integer of any sign, or `index`, but not a boolean.
    pub fn is_int(self) -> bool {
        matches!(self, Elem::Int(..) | Elem::Index)
    }

    /// Whether values order as unsigned numbers, as booleans do.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Elem::Bool | Elem::Int(Sign::Unsigned, _))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Elem::Float(_))
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Elem::Complex(_))
    }

    /// The format of a float, or of the halves of a complex number.
    pub fn float_kind(self) -> Option<FloatKind> {
        if let Elem::Float(kind) | Elem::Complex(kind) = self { Some(kind) } else { None }
    }

    /// Cuts an integer to this width, and extends it again as this type's sign demands.
    #[inline]
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - self.bits();
        if self.is_unsigned() { ((value as u64) << unused >> unused) as i64 } else { value << unused >> unused }
    }

    /// For two integer or boolean types.
    pub fn holds_integers_of(self, other: Elem) -> bool {
        self.int_range().contains(other.int_range().start()) && self.int_range().contains(other.int_range().end())
    }

    /// The values of an integer or boolean type.
    pub fn int_range(self) -> std::ops::RangeInclusive<i128> {
        let count = 1i128 << self.bits().min(64);
        if self.is_unsigned() { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }
}

impl fmt::Display for Elem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Elem::Bool => f.write_str("i1"),
            Elem::Int(Sign::Signless, bits) => write!(f, "i{bits}"),
            Elem::Int(Sign::Signed, bits) => write!(f, "si{bits}"),
            Elem::Int(Sign::Unsigned, bits) => write!(f, "ui{bits}"),
            Elem::Index => f.write_str("index"),
            Elem::Float(kind) => f.write_str(kind.name()),
            Elem::Complex(kind) => write!(f, "complex<{}>", kind.name()),
        }
    }
}
