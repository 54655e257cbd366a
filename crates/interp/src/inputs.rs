//! Seeded arguments for a function. They are the same on every platform.

use ir::ops::constraints::bound;
use ir::ops::{Datum, EvalError};
use ir::tensor::{Scalar, Tensor};
use ir::{DYNAMIC, Elem, FloatKind, Shape, Type, TypeKind, element_count};
use num_complex::Complex64;

use crate::Limits;

/// What a dynamic size is drawn as, unless its bound is less. Sizes that must agree then do.
const DYNAMIC_SIZE: i64 = 4;

/// Steele, Lea and Flood's SplitMix64.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.uniform(0.0, 1.0))).sqrt();
        radius * libm::cos(self.uniform(0.0, std::f64::consts::TAU))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.bits() % choices.len() as u64) as usize]
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + (self.bits() % (high - low + 1) as u64) as i64
    }
}

/// The ranges that elements are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// Standard normal floats, and integers from -8 to 8.
    Normal,
    /// As a network is initialized: vectors are positive, as variances must be, and the spread of
    /// larger tensors shrinks with their size. Integers go from 0 to 7.
    Weights,
    /// Floats from 0.05 to 0.95, and integers from 1 to 4.
    UnitInterval,
    /// Floats from 1 to 2, and integers from 1 to 100.
    AboveOne,
    /// Half as `Normal`, and half zeros of either sign, extremes, infinities and NaN.
    Edges,
}

impl Distribution {
    pub fn describe(self) -> &'static str {
        match self {
            Distribution::Normal => "standard normal",
            Distribution::Weights => "weight-like",
            Distribution::UnitInterval => "between 0 and 1",
            Distribution::AboveOne => "between 1 and 2",
            Distribution::Edges => "edge values",
        }
    }

    fn float(self, kind: FloatKind, weight_spread: Option<f64>, rng: &mut Rng) -> f64 {
        match (self, weight_spread) {
            (Distribution::Weights, Some(spread)) => rng.normal() * spread,
            (Distribution::Weights, None) => rng.uniform(0.25, 1.0),
            (Distribution::UnitInterval, _) => rng.uniform(0.05, 0.95),
            (Distribution::AboveOne, _) => rng.uniform(1.0, 2.0),
            (Distribution::Edges, _) if rng.pick(&[true, false]) => {
                rng.pick(&[0.0, 1.0, kind.decode(1), kind.max(), f64::INFINITY, f64::NAN]) * rng.pick(&[1.0, -1.0])
            }
            (Distribution::Normal | Distribution::Edges, _) => rng.normal(),
        }
    }

    fn int(self, elem: Elem, rng: &mut Rng) -> i64 {
        match self {
            _ if elem == Elem::Bool => rng.between(0, 1),
            Distribution::Weights => rng.between(0, 7),
            Distribution::UnitInterval => rng.between(1, 4),
            Distribution::AboveOne => rng.between(1, 100),
            Distribution::Edges if rng.pick(&[true, false]) => {
                rng.pick(&[0, 1, -1, *elem.int_range().start() as i64, *elem.int_range().end() as i64])
            }
            Distribution::Normal | Distribution::Edges => rng.between(if elem.is_unsigned() { 0 } else { -8 }, 8),
        }
    }
}

/// One value of each type.
pub fn draw(types: &[Type], distribution: Distribution, seed: u64, limits: Limits) -> Result<Vec<Datum>, EvalError> {
    let (mut rng, mut room) = (Rng::new(seed), (limits.memory / 8) as i64);
    types.iter().map(|&ty| draw_with(ty, distribution, 0.0, &mut rng, &mut room)).collect()
}

/// `ty` with each unknown size from `size`, or at its bound if that is less.
pub fn with_sizes(ty: Type, mut size: impl FnMut() -> i64) -> Type {
    let Some(shape) = ty.shape().filter(|shape| shape.contains(&DYNAMIC)) else { return ty };
    let known = |(axis, &own): (usize, &i64)| {
        if own == DYNAMIC { (bound(ty, axis) as u64).min(size() as u64) as i64 } else { own }
    };
    ty.with_shape(&shape.iter().enumerate().map(known).collect::<Shape>())
}

/// For a value of a foreign type: a number that tells it from any other.
pub fn stand_in(rng: &mut Rng) -> Datum {
    Tensor::scalar(Elem::I64, Scalar::Int((rng.bits() >> 1) as i64)).into()
}

/// Adds `shift` to every float, and takes the elements out of `room`.
pub(super) fn draw_with(
    ty: Type,
    distribution: Distribution,
    shift: f64,
    rng: &mut Rng,
    room: &mut i64,
) -> Result<Datum, EvalError> {
    let (elem, shape): (Elem, Shape) = match (ty.kind(), ty.elem(), ty.shape()) {
        (TypeKind::Token, ..) => return Ok(Datum::Token),
        (TypeKind::Tuple(members), ..) => {
            let members = members.iter().map(|&member| draw_with(member, distribution, shift, rng, room));
            return members.collect::<Result<_, _>>().map(Datum::Tuple);
        }
        _ if ty.is_foreign() => return Ok(stand_in(rng)),
        _ if let Some(quantized) = ty.quantized() => {
            // Its real numbers may be of any scale, so it is the stored ones that are spread out.
            let Datum::Tensor(like) = draw_with(ty.with_element(Elem::Bool), distribution, 0.0, rng, room)? else {
                unreachable!("a number is drawn as a tensor")
            };
            let stored =
                (0..like.len()).map(|_| Scalar::Int(rng.between(quantized.storage_min, quantized.storage_max)));
            return Ok(Tensor::from_scalars(quantized.storage, like.shape(), stored).into());
        }
        (TypeKind::Scalar(elem), ..) => (*elem, Shape::new()),
        (_, Some(elem), Some(_)) => (elem, with_sizes(ty, || DYNAMIC_SIZE).shape().unwrap_or_default().into()),
        _ => return Err(EvalError::Unsupported(format!("needs a {ty}, which the interpreter cannot make up"))),
    };
    let count = element_count(&shape).filter(|count| count <= room).ok_or(EvalError::OutOfMemory)?;
    *room -= count;
    // A layer's outputs lie along its first or its last axis, and the rest of it sums into each.
    let spread =
        if let [first, .., last] = *shape { Some((first.max(last) as f64 / count as f64).sqrt()) } else { None };
    let float = |kind, rng: &mut Rng| distribution.float(kind, spread, rng);
    let shifted = |value: f64| if shift == 0.0 { value } else { value + shift };
    let scalars = (0..count).map(|_| match elem {
        Elem::Float(kind) => Scalar::Float(shifted(float(kind, rng))),
        Elem::Complex(kind) => Scalar::Complex(Complex64::new(shifted(float(kind, rng)), float(kind, rng))),
        _ => Scalar::Int(distribution.int(elem, rng)),
    });
    Ok(Tensor::from_scalars(elem, &shape, scalars).into())
}
