//! The ops that go between tensors and scalars, and the casts.

use draw::Drawn;
use ir::ops::constraints::{compatible_sizes, ranked};
use ir::ops::{Call, Cost, Datum, EvalError, Field, Invalid, OpDef, Purpose, Site, Traits, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, Type, Types, element_count};
use mlir::text::WithSyntax;

use super::{check_indices, recipes, result_like};
use crate::arith::exactly;
use crate::shared::control::int_of;
use crate::shared::elementwise::{bitcast, declared_result, one};

pub(super) fn ops() -> Vec<OpDef> {
    let ops = [
        OpDef::new("tensor.extract", &["tensor", "..indices"], infer_extract)
            .named_results(&["extracted"])
            .traits(Traits::MAY_TRAP)
            .template("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
            .eval(extract)
            .symbolic()
            .drawn(recipes::extract),
        OpDef::new("tensor.from_elements", &["..elements"], infer_from_elements)
            .named_results(&["from_elements"])
            .fields([Field::result_shape()])
            .template("($elements^)? attr-dict `:` type(results)")
            .eval(from_elements)
            .symbolic()
            .drawn(recipes::from_elements),
        OpDef::new("tensor.cast", &["source"], infer_cast)
            .named_results(&["cast"])
            .fields([Field::result_types()])
            .template("$source attr-dict `:` type($source) `to` type(results)")
            .eval_general(|call, _| cast(call))
            .symbolic()
            .serves(Purpose::Cast)
            .drawn(draw::cast),
        OpDef::new("tensor.dim", &["source", "index"], infer_dim)
            .named_results(&["dim"])
            .traits(Traits::MAY_TRAP)
            .template("attr-dict $source `,` $index `:` type($source)")
            .eval(dim)
            .symbolic()
            .drawn(draw::guess),
        OpDef::new("tensor.insert", &["scalar", "dest", "..indices"], infer_insert)
            .named_results(&["inserted"])
            .traits(Traits::MAY_TRAP)
            .template("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
            .eval(insert)
            .symbolic()
            .drawn(recipes::insert),
        OpDef::new("tensor.rank", &["tensor"], |site| exactly(site, Elem::Index.into()))
            .named_results(&["rank"])
            .template("$tensor attr-dict `:` type($tensor)")
            .eval(|call| Ok(Tensor::scalar(Elem::Index, Scalar::Int(call.tensor(0)?.rank() as i64))))
            .symbolic()
            .drawn(draw::guess),
        OpDef::new("tensor.bitcast", &["source"], infer_bitcast)
            .fields([Field::result_elem()])
            .template("$source attr-dict `:` type($source) `to` type(results)")
            .eval(bitcast)
            .symbolic()
            .drawn(draw::elementwise::uniform()),
    ];
    ops.map(|op| op.exact(Cost::Serial)).into()
}

/// The value of an `index` operand, which must be below `size`.
fn index(call: &Call<'_>, operand: usize, size: i64) -> Result<usize, EvalError> {
    let index = int_of(call.operands.get(operand))?;
    ensure!((0..size).contains(&index), "has the index {index}, outside 0..{size}");
    Ok(index as usize)
}

fn infer_extract(site: &Site<'_>) -> Result<Types, Invalid> {
    let (tensor, indices) = (site.operands[0], site.group(1));
    let rank = ranked(tensor, "tensor")?.len();
    ensure!(indices.len() == rank, "needs {rank} indices, but has {}", indices.len());
    check_indices(indices)?;
    exactly(site, tensor.element())
}

/// The position in the operand `tensor` that the indices after it give.
fn position(call: &Call<'_>, tensor: usize) -> Result<usize, EvalError> {
    let mut position = 0usize;
    for (axis, &size) in call.tensor(tensor)?.shape().iter().enumerate() {
        // Only an empty tensor can overflow this, and then a later index is out of range.
        position = position.wrapping_mul(size as usize).wrapping_add(index(call, tensor + 1 + axis, size)?);
    }
    Ok(position)
}

fn extract(call: &Call<'_>) -> Result<Tensor, EvalError> {
    Ok(call.tensor(0)?.take(&[], [position(call, 0)?]))
}

fn infer_insert(site: &Site<'_>) -> Result<Types, Invalid> {
    let (scalar, dest, indices) = (site.operands[0], site.operands[1], site.group(2));
    let rank = ranked(dest, "dest")?.len();
    ensure!(indices.len() == rank, "needs {rank} indices, but has {}", indices.len());
    ensure!(scalar == dest.element(), "cannot insert {scalar} into {dest}");
    check_indices(indices)?;
    one(dest)
}

fn insert(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let mut dest = call.tensor(1)?.clone();
    dest.put([position(call, 1)?], call.tensor(0)?);
    Ok(dest)
}

fn infer_bitcast(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, element) = (site.operands[0], site.result_elem()?);
    let widths = source.elem().zip(element.elem()).map(|(from, to)| (from.bits(), to.bits()));
    ensure!(source.is_tensor() && widths.is_none_or(|(from, to)| from == to), "cannot read {source} as {element}");
    result_like(site, source.with_element(element))
}

fn infer_from_elements(site: &Site<'_>) -> Result<Types, Invalid> {
    let (shape, count) = (site.result_shape()?, site.operands.len());
    ensure!(element_count(&shape) == Some(count as i64), "has {count} elements, which do not fill its result");
    let known = declared_result(site).or(site.operands.first().copied());
    let element = known.ok_or_else(|| Invalid("needs an element".into()))?.element();
    for &ty in &site.operands {
        ensure!(ty == element, "needs elements of type {element}, but has {ty}");
    }
    one(Type::tensor(&shape, element))
}

fn from_elements(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let elements = call.tensors()?;
    let elem = elements.first().map_or_else(|| call.elem(0), |first| Ok(first.elem()))?;
    let mut result = Tensor::scalar(elem, Scalar::Int(0)).splat(&call.result_shape()?);
    elements.iter().enumerate().for_each(|(position, element)| result.put([position], element));
    Ok(result)
}

/// The type that the op casts to, if a tensor of type `source` may have it.
fn cast_type(site: &Site<'_>, source: Type) -> Result<Type, Invalid> {
    let [result] = site.result_types()[..] else { return Err(Invalid("needs one result type".into())) };
    let shapes_fit = source.shape().zip(result.shape()).is_none_or(|(from, to)| compatible_sizes(from, to));
    let fits = source.is_tensor() && result.is_tensor() && source.element() == result.element() && shapes_fit;
    ensure!(fits, "cannot cast {source} to {result}");
    Ok(result)
}

fn infer_cast(site: &Site<'_>) -> Result<Types, Invalid> {
    one(cast_type(site, site.operands[0])?)
}

fn cast(call: &Call<'_>) -> Result<Vec<Datum>, EvalError> {
    if !call.site.operands[0].is_foreign() {
        cast_type(call, call.tensor(0)?.ty())?;
    }
    Ok(call.operands.to_vec())
}

fn infer_dim(site: &Site<'_>) -> Result<Types, Invalid> {
    let source = site.operands[0];
    ensure!(source.is_tensor() && source.rank() != Some(0), "needs a tensor with an axis, but has {source}");
    check_indices(&site.operands[1..])?;
    exactly(site, Elem::Index.into())
}

fn dim(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let shape = call.tensor(0)?.shape();
    Ok(Tensor::scalar(Elem::Index, Scalar::Int(shape[index(call, 1, shape.len() as i64)?])))
}
