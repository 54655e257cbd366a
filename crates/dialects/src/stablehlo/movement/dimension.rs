//! Ops that read or set the size of one axis.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, check_axis};
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{DYNAMIC, Elem, Shape, Type, Types};
use mlir::text::WithSyntax;
use smallvec::smallvec;

use super::sizes;
use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    let template = "operands `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)";
    vec![
        OpDef::new("stablehlo.get_dimension_size", &["operand"], infer_get)
            .fields([Field::int("dimension")])
            .traits(Traits::REFINABLE)
            .template(template)
            .eval(get)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::movement::dimension_size),
        OpDef::new("stablehlo.set_dimension_size", &["operand", "size"], infer_set)
            .fields([Field::int("dimension")])
            .traits(Traits::MAY_TRAP)
            .template(template)
            .eval(set)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(draw::guess),
    ]
}

fn size_type() -> Type {
    Type::tensor(&[], Elem::I32)
}

fn infer_get(site: &Site<'_>) -> Result<Types, Invalid> {
    check_axis(site.int("dimension"), Class::ANY.check(site.operands[0], "operand")?.len(), "dimension")?;
    Ok(smallvec![size_type()])
}

fn get(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let size = call.tensor(0)?.shape()[call.int("dimension") as usize];
    if i32::try_from(size).is_err() {
        call.caveats.unspecified.set(true);
    }
    Ok(Tensor::scalar(Elem::I32, Scalar::Int(size)))
}

fn infer_set(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, size) = (site.operands[0], site.operands[1]);
    let mut shape = Shape::from(Class::TENSOR.check(operand, "operand")?);
    ensure!(size == size_type(), "needs {} as `size`, but it is {size}", size_type());
    let axis = check_axis(site.int("dimension"), shape.len(), "dimension")?;
    shape[axis] = DYNAMIC;
    Ok(smallvec![bounded_tensor(&shape, &sizes::limits(operand), operand.element())])
}

fn set(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, axis, size) = (call.tensor(0)?, call.int("dimension") as usize, sizes::list(call, 1)?[0]);
    let limit = sizes::limits(call.site.operands[0])[axis];
    ensure!(size >= 0, "cannot give axis {axis} the negative size {size}");
    ensure!(sizes::may_fit(size, limit), "cannot give axis {axis} the size {size}, which is over its bound of {limit}");
    let old = operand.shape()[axis];
    if size <= old {
        return Ok(operand.read(&operand.view().narrow(axis, 0, size, 1)));
    }
    // Growing uncovers padding, which may hold anything.
    call.caveats.unspecified.set(true);
    let mut shape = Shape::from(operand.shape());
    shape[axis] = size;
    call.reserve(&shape)?;
    let mut grown = operand.blank(&shape);
    grown.write(&grown.view().narrow(axis, 0, old, 1), operand, &operand.view());
    Ok(grown)
}
