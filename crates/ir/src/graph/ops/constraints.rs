//! The checks and type arithmetic that many ops' inference shares.
//!
//! A `what` names the thing checked, such as `"operand"` or `"dimensions"`, for the message.

use bitflags::bitflags;
use itertools::Itertools;

use super::{Invalid, ensure};
use crate::data::{Attr, BOUNDS, DYNAMIC, Elem, Quantized, Shape, Sign, Type, TypeKind};

bitflags! {
    /// Classes of StableHLO element types.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Class: u8 {
        const BOOL = 1 << 0;
        const SIGNED = 1 << 1;
        const UNSIGNED = 1 << 2;
        const FLOAT = 1 << 3;
        const COMPLEX = 1 << 4;
        /// Quantized with one scale for the whole tensor.
        const QUANTIZED = 1 << 5;
        /// Quantized with a scale for each position along one axis.
        const PER_AXIS = 1 << 6;
        const INDEX = 1 << 7;

        const INT = Self::SIGNED.bits() | Self::UNSIGNED.bits();
        const INEXACT = Self::FLOAT.bits() | Self::COMPLEX.bits();
        const NUMBER = Self::INT.bits() | Self::INEXACT.bits();
        /// What most ops take: anything but per-axis quantized types and `index`.
        const TENSOR = Self::BOOL.bits() | Self::NUMBER.bits() | Self::QUANTIZED.bits();
        const ANY = Self::TENSOR.bits() | Self::PER_AXIS.bits();
    }
}

impl Class {
    /// The class of a type's elements. It is empty for those that StableHLO lacks, such as `i7`.
    pub fn of(ty: Type) -> Class {
        match ty.element().kind() {
            TypeKind::Scalar(Elem::Bool) => Class::BOOL,
            TypeKind::Scalar(Elem::Int(Sign::Signless, 2 | 4 | 8 | 16 | 32 | 64)) => Class::SIGNED,
            TypeKind::Scalar(Elem::Int(Sign::Unsigned, 2 | 4 | 8 | 16 | 32 | 64)) => Class::UNSIGNED,
            TypeKind::Scalar(Elem::Index) => Class::INDEX,
            TypeKind::Scalar(Elem::Float(_)) => Class::FLOAT,
            TypeKind::Scalar(elem @ Elem::Complex(_)) if elem.bits() >= 64 => Class::COMPLEX,
            TypeKind::Quantized(quantized) if !is_sound(quantized, ty) => Class::empty(),
            TypeKind::Quantized(quantized) if quantized.axis.is_some() => Class::PER_AXIS,
            TypeKind::Quantized(_) => Class::QUANTIZED,
            _ => Class::empty(),
        }
    }

    pub fn admits(self, ty: Type) -> bool {
        self.intersects(Class::of(ty))
    }

    /// Checks that `ty` is a ranked tensor with elements of this class, and gives its shape.
    pub fn check(self, ty: Type, what: &str) -> Result<&'static [i64], Invalid> {
        let shape = ranked(ty, what)?;
        self.check_elements(ty, what)?;
        Ok(shape)
    }

    /// Checks the elements of `ty`, which may be unranked or a scalar.
    pub fn check_elements(self, ty: Type, what: &str) -> Result<(), Invalid> {
        ensure!(self.admits(ty), "needs {} elements in `{what}`, but it is {ty}", self.describe());
        Ok(())
    }

    fn describe(self) -> String {
        let names = [
            (Class::BOOL, "boolean"),
            (Class::INT, "integer"),
            (Class::SIGNED, "signed integer"),
            (Class::UNSIGNED, "unsigned integer"),
            (Class::INDEX, "index"),
            (Class::FLOAT, "floating-point"),
            (Class::COMPLEX, "complex"),
            (Class::QUANTIZED | Class::PER_AXIS, "quantized"),
            (Class::QUANTIZED, "per-tensor quantized"),
            (Class::PER_AXIS, "per-axis quantized"),
        ];
        let mut unnamed = self;
        let mut take = |class| unnamed.contains(class).then(|| unnamed -= class).is_some();
        names.into_iter().filter(|&(class, _)| take(class)).map(|(_, name)| name).join(" or ")
    }
}

/// Whether the parameters of `ty`, which is quantized, are as StableHLO demands.
fn is_sound(quantized: &Quantized, ty: Type) -> bool {
    let Elem::Float(expressed) = quantized.expressed else { return false };
    let expressible = expressed.decode(1)..=expressed.max();
    let has_scale_per_position = |(axis, shape): (i64, &[i64])| {
        shape.get(axis as usize).is_some_and(|&size| compatible_size(size, quantized.scales.len() as i64))
    };
    Class::INT.admits(quantized.storage.into())
        && quantized.scales.iter().all(|&bits| expressible.contains(&f64::from_bits(bits)))
        && quantized.zero_points.iter().all(|point| (quantized.storage_min..=quantized.storage_max).contains(point))
        && quantized.axis.zip(ty.shape()).is_none_or(has_scale_per_position)
}

/// The sizes of a ranked tensor.
pub fn ranked(ty: Type, what: &str) -> Result<&'static [i64], Invalid> {
    ty.shape().ok_or_else(|| Invalid(format!("needs a ranked tensor as `{what}`, but it is {ty}")))
}

/// Checks that `axis` is one of a tensor of this rank.
pub fn check_axis(axis: i64, rank: usize, what: &str) -> Result<usize, Invalid> {
    ensure!((0..rank as i64).contains(&axis), "has the axis {axis} in `{what}`, outside a tensor of rank {rank}");
    Ok(axis as usize)
}

/// Checks that `axes` are distinct axes of a tensor of this rank.
pub fn check_axes(axes: &[i64], rank: usize, what: &str) -> Result<(), Invalid> {
    let mut seen = smallvec::SmallVec::<[bool; 16]>::from_elem(false, rank);
    for &axis in axes {
        let repeated = std::mem::replace(&mut seen[check_axis(axis, rank, what)?], true);
        ensure!(!repeated, "repeats the axis {axis} in `{what}`");
    }
    Ok(())
}

/// The upper bound of each dynamic size, or [`DYNAMIC`] where it has none. Empty without bounds.
pub fn bounds(ty: Type) -> &'static [i64] {
    match ty.encoding() {
        Some(Attr::Struct(def, members)) if **def == BOUNDS => {
            members.get("bounds").and_then(Attr::as_ints).unwrap_or_default()
        }
        _ => &[],
    }
}

/// The upper bound on one axis, or [`DYNAMIC`].
pub fn bound(ty: Type, axis: usize) -> i64 {
    bounds(ty).get(axis).copied().unwrap_or(DYNAMIC)
}

/// A tensor type with these bounds on its dynamic sizes. Bounds on static sizes are left out.
pub fn bounded_tensor(shape: &[i64], bounds: &[i64], element: impl Into<Type>) -> Type {
    let kept = |axis: usize| bounds.get(axis).copied().filter(|_| shape[axis] == DYNAMIC).unwrap_or(DYNAMIC);
    let kept = (0..shape.len()).map(kept);
    let encoding = kept.clone().any(|bound| bound != DYNAMIC).then(|| BOUNDS.attr([("bounds", Attr::ints(kept))]));
    Type::new(&TypeKind::Tensor { shape: Some(shape.into()), element: element.into(), encoding })
}

/// Whether two sizes may be equal at run time.
pub fn compatible_size(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

pub fn compatible_sizes(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible_size(a, b))
}

/// Whether two tensors may have one shape at run time, given their sizes and bounds.
pub fn compatible_shapes(a: Type, b: Type) -> bool {
    let within =
        |shape: &[i64], other| shape.iter().zip(bounds(other)).all(|(&size, &bound)| bound == DYNAMIC || size <= bound);
    match (a.shape(), b.shape()) {
        (Some(ours), Some(theirs)) => compatible_sizes(ours, theirs) && within(ours, b) && within(theirs, a),
        _ => a.is_tensor() == b.is_tensor(),
    }
}

/// Whether two types have the same elements, but for the scales and zero points of quantized ones.
pub fn compatible_elements(a: Type, b: Type) -> bool {
    let baseline =
        |ty: Type| ty.quantized().map(|q| (q.storage, q.expressed, q.storage_min, q.storage_max, q.axis.is_some()));
    a.element() == b.element() || baseline(a).is_some_and(|ours| Some(ours) == baseline(b))
}

/// Whether StableHLO takes one type where it expects the other, as it does a declared result type
/// for the inferred one.
pub fn compatible(a: Type, b: Type) -> bool {
    a == b
        || match (a.kind(), b.kind()) {
            (TypeKind::Tuple(ours), TypeKind::Tuple(theirs)) => all_compatible(ours, theirs),
            _ => compatible_shapes(a, b) && compatible_elements(a, b),
        }
}

pub fn all_compatible(a: &[Type], b: &[Type]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(a, b))
}

/// The first type, with all that any of them knows of their common shape. Elements may differ.
pub fn most_specific_shape(types: &[Type]) -> Result<Type, Invalid> {
    let Some((&first, others)) = types.split_first() else { return Err(Invalid("needs an operand".into())) };
    others.iter().try_fold(first, |known, &other| {
        ensure!(known == other || compatible_shapes(known, other), "needs one shape, but has {known} and {other}");
        Ok(match (known.shape(), other.shape()) {
            (Some(ours), Some(theirs)) if known != other && ours.contains(&DYNAMIC) => {
                // `DYNAMIC` is the least `i64`, and as a `u64` it exceeds every bound.
                let shape: Shape = ours.iter().zip(theirs).map(|(&a, &b)| a.max(b)).collect();
                let tighter = |axis| (bound(known, axis) as u64).min(bound(other, axis) as u64) as i64;
                bounded_tensor(&shape, &(0..shape.len()).map(tighter).collect::<Shape>(), known.element())
            }
            (None, Some(_)) => other.with_element(known.element()),
            _ => known,
        })
    })
}

/// The one type that all of `types` must have, with all that any of them knows of its shape.
pub fn most_specific(types: &[Type]) -> Result<Type, Invalid> {
    for (&a, &b) in types.iter().tuple_windows() {
        ensure!(compatible_elements(a, b), "needs one element type, but has {a} and {b}");
    }
    most_specific_shape(types)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounded(shape: &[i64], bounds: &[i64]) -> Type {
        bounded_tensor(shape, bounds, Elem::F32)
    }

    #[test]
    fn a_static_size_must_respect_the_other_bound() {
        assert!(compatible(bounded(&[4], &[]), bounded(&[DYNAMIC], &[4])));
        assert!(!compatible(bounded(&[5], &[]), bounded(&[DYNAMIC], &[4])));
        assert!(!compatible(bounded(&[], &[]), Elem::F32.into()));
    }

    #[test]
    fn the_most_specific_type_has_every_size_and_the_tightest_bounds() {
        let types = [bounded(&[DYNAMIC; 3], &[8, 8, DYNAMIC]), bounded(&[2, DYNAMIC, DYNAMIC], &[DYNAMIC, 4, 6])];
        assert_eq!(most_specific(&types), Ok(bounded(&[2, DYNAMIC, DYNAMIC], &[DYNAMIC, 4, 6])));
        assert!(most_specific(&[bounded(&[DYNAMIC], &[]), bounded(&[2], &[]), bounded(&[3], &[])]).is_err());
    }

    #[test]
    fn axes_are_distinct_and_in_range() {
        assert!(check_axes(&[2, 0], 3, "axes").is_ok());
        assert!([[0, 0], [0, 3], [-1, 0]].iter().all(|axes| check_axes(axes, 3, "axes").is_err()));
    }
}
