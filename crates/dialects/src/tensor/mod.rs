//! MLIR's `tensor`, as far as it moves scalars in and out of tensors. Of its other ops, only the syntax is known.

mod recipes;
mod syntax;

use draw::Drawn;
use ir::ops::constraints::{compatible_sizes, ranked};
use ir::ops::{
    Call, Cost, Datum, Dialect, DialectTraits, EvalError, Field, Invalid, OpDef, Purpose, Site, Traits, ensure,
};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, Type, Types, element_count};
use mlir::text::WithSyntax;

use crate::arith::exactly;
use crate::shared::elementwise::{declared_result, one};

pub fn dialect() -> Dialect {
    let unknown = |name, result_names| OpDef { result_names, ..OpDef::unknown(name) };
    let spelled = [
        unknown("tensor.empty", &[]).syntax(syntax::read_empty, syntax::write_empty),
        unknown("tensor.insert", &["inserted"]).syntax(syntax::read_insert, syntax::write_insert),
        unknown("tensor.reshape", &["reshape"]).syntax(syntax::read_reshape, syntax::write_reshape),
        unknown("tensor.collapse_shape", &["collapsed"]).syntax(syntax::read_regroup, syntax::write_regroup),
        unknown(syntax::EXPAND, &["expanded"]).syntax(syntax::read_regroup, syntax::write_regroup),
        unknown("tensor.extract_slice", &["extracted_slice"]).syntax(syntax::read_slice, syntax::write_slice),
        unknown(syntax::INSERT_SLICE, &["inserted_slice"]).syntax(syntax::read_slice, syntax::write_slice),
    ];
    let ops = ops().into_iter().map(|op| op.exact(Cost::Serial));
    Dialect::new("tensor", ops.chain(spelled)).traits(DialectTraits::NEUTRAL)
}

fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("tensor.extract", &["tensor", "..indices"], infer_extract)
            .named_results(&["extracted"])
            .traits(Traits::MAY_TRAP)
            .template(" $tensor[$indices]%attrs : %type(tensor)")
            .eval(extract)
            .symbolic()
            .drawn(recipes::extract),
        OpDef::new("tensor.from_elements", &["..elements"], infer_from_elements)
            .named_results(&["from_elements"])
            .fields([Field::result_shape()])
            .template("[? $elements?]%attrs : %results")
            .eval(from_elements)
            .symbolic()
            .drawn(recipes::from_elements),
        OpDef::new("tensor.cast", &["source"], infer_cast)
            .named_results(&["cast"])
            .fields([Field::result_types()])
            .template(" $source%attrs : %types to %results")
            .eval_general(|call, _| cast(call))
            .symbolic()
            .serves(Purpose::Cast)
            .drawn(draw::cast),
        OpDef::new("tensor.dim", &["source", "index"], infer_dim)
            .named_results(&["dim"])
            .traits(Traits::MAY_TRAP)
            .template("%attrs $source, $index : %type(source)")
            .eval(dim)
            .symbolic()
            .drawn(draw::guess),
    ]
}

fn check_indices(indices: &[Type]) -> Result<(), Invalid> {
    for &ty in indices {
        ensure!(ty == Elem::Index.into(), "needs an `index`, but has {ty}");
    }
    Ok(())
}

/// The value of an `index` operand, which must be below `size`.
fn index(call: &Call<'_>, operand: usize, size: i64) -> Result<usize, EvalError> {
    let index = call.tensor(operand)?.ints().and_then(|values| values.first().copied()).unwrap_or(-1);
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

fn extract(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let tensor = call.tensor(0)?;
    let mut position = 0usize;
    for (axis, &size) in tensor.shape().iter().enumerate() {
        // Only an empty tensor can overflow this, and then a later index is out of range.
        position = position.wrapping_mul(size as usize).wrapping_add(index(call, axis + 1, size)?);
    }
    Ok(tensor.take(&[], [position]))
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
