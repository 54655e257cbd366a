//! Applies a region to each element.

use draw::Drawn;
use ir::Types;
use ir::ops::{Call, Cost, Datum, EvalError, Field, Invalid, Machine, OpDef, Site, ensure};

use super::reduce::common_input;
use super::{hlo_region, scalar_of};
use crate::shared::control::{check_compatible, data, listed};
use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.map", &["..inputs"], infer_map)
            .fields([Field::ints("dimensions")])
            .region(hlo_region("computation", map_arguments))
            .eval_general(run_map)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::reduction::map),
    ]
}

fn map_arguments(site: &Site<'_>) -> Result<Types, Invalid> {
    Ok(site.operands.iter().copied().map(scalar_of).collect())
}

fn infer_map(site: &Site<'_>) -> Result<Types, Invalid> {
    let (input, shape) = common_input(&site.operands)?;
    let (dimensions, computation) = (site.ints("dimensions"), &site.regions[0]);
    let all_in_order = dimensions.iter().copied().eq(0..shape.len() as i64);
    ensure!(all_in_order, "needs all {} axes, in order, as `dimensions`, but has {dimensions:?}", shape.len());
    check_compatible(&computation.arguments, &map_arguments(site)?, "the arguments of `computation`")?;
    let is_scalar = matches!(*computation.yields, [ty] if ty.rank() == Some(0));
    ensure!(is_scalar, "needs `computation` to yield one scalar, but it yields {}", listed(&computation.yields));
    Ok(computation.yields.iter().map(|ty| input.with_element(ty.element())).collect())
}

fn run_map(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let inputs = call.tensors()?;
    let lanes = inputs.iter().map(|input| input.reshaped(&[input.len() as i64])).collect();
    Ok(data(machine.run_lanes(0, lanes)?.iter().map(|result| result.reshaped(inputs[0].shape()))))
}
