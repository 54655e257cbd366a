//! Sizes and indices, whether they come from types, fields or operands.

use std::fmt;
use std::sync::Arc;

use ir::ops::constraints::{Class, bound, compatible_sizes};
use ir::ops::{Call, EvalError, Invalid, Site, ensure};
use ir::tensor::Tensor;
use ir::{DYNAMIC, Elem, Module, Op, Shape, Type, Value};
use itertools::Itertools;

/// The longest constant list of sizes that verification looks into. It has one entry for each axis.
const LONGEST_LIST: usize = 1 << 16;

/// Shows sizes as `[2, ?]`.
pub struct Sizes<'a>(pub &'a [i64]);

impl fmt::Display for Sizes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |&size: &i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
        write!(f, "[{}]", self.0.iter().map(show).join(", "))
    }
}

/// The most that each size can be: itself if it is static, or else its bound, or else [`DYNAMIC`].
pub fn limits(ty: Type) -> Shape {
    let sizes = ty.shape().unwrap_or_default().iter().enumerate();
    sizes.map(|(axis, &size)| if size == DYNAMIC { bound(ty, axis) } else { size }).collect()
}

/// Whether `size` may be no more than `limit`, when either may be unknown.
pub fn may_fit(size: i64, limit: i64) -> bool {
    limit == DYNAMIC || size <= limit
}

pub fn check_box_fits(operand: &[i64], window: &[i64], what: &str) -> Result<(), Invalid> {
    ensure!(
        window.len() == operand.len() && window.iter().zip(operand).all(|(&size, &room)| may_fit(size, room)),
        "cannot fit `{what}`, of shape {}, into an operand of shape {}",
        Sizes(window),
        Sizes(operand)
    );
    Ok(())
}

/// The entries of `values` at these axes.
pub fn pick(values: &[i64], axes: &[i64]) -> Shape {
    axes.iter().map(|&axis| values[axis as usize]).collect()
}

pub fn check_not_negative(sizes: &[i64], what: &str) -> Result<(), Invalid> {
    ensure!(sizes.iter().all(|&size| size >= 0), "has a negative entry in `{what}`: {sizes:?}");
    Ok(())
}

pub fn check_one_per_axis(count: usize, rank: usize, what: &str) -> Result<(), Invalid> {
    ensure!(count == rank, "needs one entry in `{what}` for each of {rank} axes, but has {count}");
    Ok(())
}

/// A field that has one entry for each axis.
pub fn per_axis(site: &Site<'_>, field: &str, rank: usize) -> Result<Arc<[i64]>, Invalid> {
    let values = site.ints(field);
    check_one_per_axis(values.len(), rank, field)?;
    Ok(values)
}

/// The field `shape`, in which any size may be unknown.
pub fn result_shape(site: &Site<'_>) -> Result<Shape, Invalid> {
    let shape = site.result_shape()?;
    ensure!(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "has a negative size in {}", Sizes(&shape));
    Ok(shape)
}

/// The field `shape`, which must be static but for one size that the declared result may bound.
pub fn nearly_static_result_shape(site: &Site<'_>) -> Result<Shape, Invalid> {
    let shape = result_shape(site)?;
    let is_bounded = |axis| site.declared.as_ref().is_some_and(|types| bound(types[0], axis) != DYNAMIC);
    let unknown = shape.iter().positions(|&size| size == DYNAMIC).at_most_one();
    ensure!(
        unknown.is_ok_and(|axis| axis.is_none_or(is_bounded)),
        "needs a result that is static or has one bounded size, but its shape is {}",
        Sizes(&shape)
    );
    Ok(shape)
}

/// Checks that the operands from `first` on are vectors of one type, with an integer for each axis.
pub fn check_list_operands(site: &Site<'_>, first: usize, rank: usize) -> Result<(), Invalid> {
    let lists = &site.operands[first..];
    for (&ty, operand) in lists.iter().zip(&site.def.operands[first..]) {
        let (name, shape) = (operand.name, (Class::INT | Class::INDEX).check(ty, operand.name)?);
        ensure!(shape == [rank as i64], "needs a vector of {rank} in `{name}`, one for each axis, but it is {ty}");
        ensure!(ty == lists[0], "needs `{name}` to be {}, like the operand before it, but it is {ty}", lists[0]);
    }
    Ok(())
}

/// An element as an index. The upper half of `ui64` is as far out of range as `i64::MAX` is.
pub fn as_index(elem: Elem, value: i64) -> i64 {
    if value < 0 && elem.is_unsigned() { i64::MAX } else { value }
}

pub fn integers(tensor: &Tensor) -> Result<&[i64], Invalid> {
    tensor.ints().ok_or_else(|| Invalid(format!("needs integers as indices, but has {}", tensor.ty())))
}

/// The elements of an operand that holds sizes or indices.
pub fn list(call: &Call<'_>, operand: usize) -> Result<Shape, EvalError> {
    let tensor = call.tensor(operand)?;
    Ok(integers(tensor)?.iter().map(|&value| as_index(tensor.elem(), value)).collect())
}

pub fn constant_list(module: &Module, value: Value) -> Option<Shape> {
    let op = module.definition(value)?;
    let dense = module.constant(op)?.as_dense()?;
    Some(dense.to_i64s(LONGEST_LIST)?.into_iter().map(|value| as_index(dense.elem(), value)).collect())
}

/// Checks the shape that an op's last `N` operands ask for, if they are all constants.
/// `shape_of` is given the op's site and their values.
pub fn verify_constant_lists<const N: usize>(
    module: &Module,
    op: Op,
    shape_of: fn(&Site<'_>, [Shape; N]) -> Result<Shape, Invalid>,
) -> Result<(), Invalid> {
    let lists = module.operands(op).last_chunk::<N>().into_iter().flatten();
    let lists = lists.map_while(|&value| constant_list(module, value)).collect_array();
    let Some(lists) = lists else { return Ok(()) };
    let site = Site::of(module, op);
    check_against_result(&site, &shape_of(&site, lists)?)
}

/// Checks a shape that was computed from the values of operands against the field `shape`.
pub fn check_against_result(site: &Site<'_>, shape: &[i64]) -> Result<(), Invalid> {
    let declared = site.result_shape()?;
    ensure!(compatible_sizes(shape, &declared), "gives the shape {}, but declares {}", Sizes(shape), Sizes(&declared));
    Ok(())
}

/// The sizes of an operand that inference has found to be ranked.
pub fn operand_shape(site: &Site<'_>, operand: usize) -> &'static [i64] {
    site.operands[operand].shape().unwrap_or_default()
}
