//! Where two runs part: in their effects, or in their results.

use std::fmt;

use ir::ops::Datum;
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Op};

use crate::{Effect, Numerics, Outcome};

/// How alike floats must be. Integers must always be equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub numerics: Numerics,
    /// Under loose numerics, the error allowed, as a share of the largest finite value in the tensor.
    pub relative: f64,
}

/// The first thing in which a second run differs from a first.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Such as `result 1 at [0, 2]`.
    pub place: String,
    pub first: String,
    pub second: String,
    /// The op of each module at which it shows, for an effect or a failure.
    pub ops: [Option<Op>; 2],
}

impl Difference {
    /// A promise that a run of `module` broke.
    pub fn of_promise(found: &Outcome, module: &Module) -> Option<Difference> {
        let (op, how) = found.broken_promise?;
        Some(Difference {
            ops: [None, Some(op)],
            ..Difference::new(format!("a `{}`", module.name(op)), "defined", format!("one that {how}"))
        })
    }

    pub(super) fn new(place: impl Into<String>, first: impl ToString, second: impl ToString) -> Difference {
        Difference { place: place.into(), first: first.to_string(), second: second.to_string(), ops: [None; 2] }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, against {}", self.place, self.first, self.second)
    }
}

impl Tolerance {
    /// For sums in another order: half of the digits of the module's narrowest float type, and at least two bits.
    pub fn of_reordering(module: &Module) -> Tolerance {
        let relative = 0.5f64.powi((least_mantissa_bits(module) as i32 + 1).max(4) / 2);
        Tolerance { numerics: Numerics::Rounding, relative }
    }

    /// Effects come first, since they happen before results are returned.
    pub fn first_difference(self, first: &Outcome, second: &Outcome) -> Option<Difference> {
        let effect = |index: usize| {
            let (ours, theirs) = (first.effects.get(index), second.effects.get(index));
            let is_same = |(a, b): (&Effect, &Effect)| {
                (a.name, &a.attributes) == (b.name, &b.attributes)
                    && self.between_lists("", &a.operands, &b.operands).is_none()
            };
            if ours.zip(theirs).is_some_and(is_same) {
                return None;
            }
            let difference = self.between_effects(&format!("effect {index}"), ours, theirs)?;
            Some(Difference { ops: [ours, theirs].map(|effect| Some(effect?.op)), ..difference })
        };
        let in_effects = (0..first.effects.len().max(second.effects.len())).find_map(effect);
        in_effects.or_else(|| self.between_lists("result", &first.results, &second.results))
    }

    fn between_effects(self, place: &str, first: Option<&Effect>, second: Option<&Effect>) -> Option<Difference> {
        let label = |effect: Option<&Effect>| effect.map_or("none".into(), Effect::label);
        let Some((ours, theirs)) = first.zip(second).filter(|_| label(first) == label(second)) else {
            return Some(Difference::new(place, label(first), label(second)));
        };
        let mut names = ours.attributes.iter().chain(theirs.attributes.iter()).map(|(name, _)| name);
        if let Some(name) = names.find(|&name| ours.attributes.get(name) != theirs.attributes.get(name)) {
            let show = |effect: &Effect| effect.attributes.get(name).map_or("none".into(), ToString::to_string);
            return Some(Difference::new(format!("{place} ({}), `{name}`", label(first)), show(ours), show(theirs)));
        }
        self.between_lists(&format!("{place} ({}), operand", label(first)), &ours.operands, &theirs.operands)
    }

    fn between_lists(self, noun: &str, first: &[Datum], second: &[Datum]) -> Option<Difference> {
        (0..first.len().max(second.len())).find_map(|index| match (first.get(index), second.get(index)) {
            (Some(Datum::Token), Some(Datum::Token)) => None,
            (Some(Datum::Tuple(ours)), Some(Datum::Tuple(theirs))) => {
                self.between_lists(&format!("{noun} {index}, member"), ours, theirs)
            }
            (Some(Datum::Tensor(ours)), Some(Datum::Tensor(theirs)))
                if (ours.elem(), ours.shape()) == (theirs.elem(), theirs.shape()) =>
            {
                let at = self.first_mismatch(ours, theirs)?;
                let place = format!("{noun} {index} at {:?}", ours.index_of(at));
                Some(Difference::new(place, ours.show_element(at), theirs.show_element(at)))
            }
            (ours, theirs) => {
                let show = |datum: Option<&Datum>| datum.map_or("none".into(), |datum| datum.ty().to_string());
                Some(Difference::new(format!("{noun} {index}"), show(ours), show(theirs)))
            }
        })
    }

    /// The position of the first element that differs, in tensors of one type.
    pub fn first_mismatch(self, first: &Tensor, second: &Tensor) -> Option<usize> {
        if first.has_same_bits(second) {
            return None;
        }
        let finite_parts = first.scalars().flat_map(parts).filter(|part| part.is_finite());
        let slack = match self.numerics {
            Numerics::Exact => 0.0,
            _ => self.relative * finite_parts.fold(LEAST_SCALE, |most, part| part.abs().max(most)),
        };
        let agree = |(a, b): (f64, f64)| match self.numerics {
            Numerics::Exact => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            _ if a.is_finite() => (a - b).abs() <= slack,
            Numerics::Rounding => !b.is_finite(),
            Numerics::FastMath => true,
        };
        first.scalars().zip(second.scalars()).position(|pair| match pair {
            (Scalar::Int(a), Scalar::Int(b)) => a != b,
            (a, b) => !parts(a).zip(parts(b)).all(agree),
        })
    }
}

/// Results that cancel to nearly zero keep the rounding errors of the larger values that they came from.
const LEAST_SCALE: f64 = 1e-2;

/// The floats in an element: none, one or two.
pub(super) fn parts(scalar: Scalar) -> impl Iterator<Item = f64> {
    let (parts, count) = match scalar {
        Scalar::Int(_) => ([0.0; 2], 0),
        Scalar::Float(value) => ([value, 0.0], 1),
        Scalar::Complex(value) => ([value.re, value.im], 2),
    };
    parts.into_iter().take(count)
}

fn least_mantissa_bits(module: &Module) -> u32 {
    let values = module.walk(module.root()).flat_map(|op| module.results(op));
    let kinds = values.filter_map(|value| match module.ty(value).elem()? {
        Elem::Float(kind) | Elem::Complex(kind) => Some(kind),
        _ => None,
    });
    kinds.map(FloatKind::mantissa_bits).min().unwrap_or(FloatKind::F64.mantissa_bits())
}
