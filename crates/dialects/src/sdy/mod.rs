//! Shardy's `sdy` dialect. Its ops say where values lie and leave the values themselves alone.

mod bytecode;
mod members;
mod placement;
mod syntax;

use draw::{Drawn, Placement};
use ir::ops::constraints::{all_compatible, compatible_elements, ranked};
use ir::ops::{
    Call, Cost, Datum, Dialect, EvalError, Field, FieldKind, Invalid, Machine, MemberNames, Members, OpDef, RegionDef,
    Site, Traits, ensure,
};
use ir::tensor::Tensor;
use ir::{Attr, Shape, Type, Types};
use mlir::text::WithSyntax;

use crate::shared::syntax::{read_constant, read_return, write_constant, write_return};

pub fn dialect() -> Dialect {
    Dialect::new("sdy", ops())
        .extends("stablehlo")
        .with(bytecode::encoding())
        .with(MemberNames(members::NAMES.split(' ').collect()))
        .with(Members { read: members::read, write: members::write })
}

fn ops() -> Vec<OpDef> {
    let attribute = |name| Field::new(name, FieldKind::Any);
    let identity = |name, operand, attributes: &[&'static str]| {
        OpDef::new(name, &[operand], |site| Ok(site.operands.clone()))
            .fields(attributes.iter().copied().map(attribute))
            .traits(Traits::BARRIER)
            .syntax(syntax::read_unary, syntax::write_unary)
            .eval_general(|call, _| Ok(call.operands.to_vec()))
            .symbolic()
    };
    let collective = |name, axes| identity(name, "tensor", &[axes, "out_sharding"]);
    let statement = |name, operands| {
        OpDef::new(name, operands, |_| Ok(Types::new()))
            .results(0)
            .effectful()
            .eval_general(|_, _| Ok(Vec::new()))
            .symbolic()
    };
    let computation = |def: OpDef| {
        def.region(RegionDef::new("body", "sdy.return", |site| Ok(site.operands.clone())))
            .variadic_results()
            .traits(Traits::ISOLATED | Traits::BARRIER)
            .syntax(syntax::read_computation, syntax::write_computation)
            .eval_general(compute)
    };
    let ops = [
        statement("sdy.mesh", &[])
            .fields([Field::new("sym_name", FieldKind::Str), attribute("mesh")])
            .syntax(syntax::read_mesh, syntax::write_mesh),
        statement("sdy.sharding_group", &["input"])
            .fields([Field::int("group_id")])
            .syntax(syntax::read_group, syntax::write_group),
        identity("sdy.propagation_barrier", "input", &["allowed_direction"])
            .syntax(syntax::read_barrier, syntax::write_barrier),
        identity("sdy.data_flow_edge", "input", &[]).fields([attribute("sharding").optional()]).constrains(|_, _| true),
        identity("sdy.func_data_flow_edge", "operand", &[]).constrains(|_, _| true),
        identity("sdy.collective_permute", "tensor", &["out_sharding"]),
        collective("sdy.all_gather", "gathering_axes"),
        collective("sdy.all_reduce", "reduction_axes"),
        collective("sdy.all_slice", "slicing_axes"),
        collective("sdy.all_to_all", "params"),
        collective("sdy.reduce_scatter", "reduce_scatter_axes"),
        collective("sdy.replicated_to_unreduced", "axes"),
        collective("sdy.sharded_to_unreduced", "axes"),
        // Each copy of this constant may be sharded in its own way, so copies must stay apart.
        OpDef::new("sdy.constant", &[], infer_constant)
            .fields([Field::new("value", FieldKind::Elements)])
            .traits(Traits::BARRIER)
            .eval(constant)
            .syntax(read_constant, write_constant),
        computation(OpDef::new("sdy.manual_computation", &["..tensors"], infer_manual))
            .traits(Traits::PER_SHARD)
            .fields(["in_shardings", "out_shardings", "manual_axes"].map(attribute))
            .fields([Field::result_types()]),
        computation(OpDef::new("sdy.named_computation", &["..operands"], infer_named))
            .fields([Field::new("name", FieldKind::Str)])
            .fields(["in_shardings", "out_shardings"].map(|name| attribute(name).optional())),
        OpDef::new("sdy.return", &["..results"], |_| Ok(Types::new()))
            .results(0)
            .traits(Traits::TERMINATOR)
            .syntax(read_return, write_return),
    ];
    let placing = |name| {
        let def = OpDef { infer: placement::infer, ..identity(name, "input", &["sharding"]) };
        def.drawn(placement::draw).with(Placement(placement::devices))
    };
    let placing = [placing("sdy.sharding_constraint").constrains(|_, _| true), placing("sdy.reshard")];
    // On the one device that runs here, none of them computes anything.
    ops.map(|op| op.drawn(draw::guess)).into_iter().chain(placing).map(|op| op.exact(Cost::Serial)).collect()
}

fn infer_constant(site: &Site<'_>) -> Result<Types, Invalid> {
    Ok(site.fields.get("value").and_then(Attr::elements_type).into_iter().collect())
}

fn constant(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let dense = call.fields.get("value").and_then(Attr::as_dense);
    let dense = dense.ok_or_else(|| EvalError::Unsupported("its value is not a dense tensor of numbers".into()))?;
    call.reserve(ranked(dense.ty(), "value")?)?;
    Ok(Tensor::from_dense(dense))
}

fn infer_named(site: &Site<'_>) -> Result<Types, Invalid> {
    let body = &site.regions[0];
    ensure!(all_compatible(&body.arguments, &site.operands), "needs a body that takes the types of its operands");
    Ok(body.yields.clone())
}

/// The body sees one device's shard of each operand and result.
fn infer_manual(site: &Site<'_>) -> Result<Types, Invalid> {
    let (body, results) = (&site.regions[0], site.result_types());
    for (shards, wholes, what) in [(&body.arguments, &site.operands, "operands"), (&body.yields, &results, "results")] {
        ensure!(shards.len() == wholes.len(), "has {} {what}, but its body has {}", wholes.len(), shards.len());
        for (&shard, &whole) in shards.iter().zip(wholes) {
            let mut sizes = shard.shape().into_iter().flatten().zip(whole.shape().into_iter().flatten());
            let fits = sizes.all(|(&part, &size)| size < 0 || part <= size);
            let is_shard = fits && shard.rank() == whole.rank() && compatible_elements(shard, whole);
            ensure!(is_shard, "has {shard} in its body, which is no shard of {whole}");
        }
    }
    Ok(results)
}

/// Runs the body on the first shard of each operand. If there are further shards, the results are
/// an opaque function of the operands and of the shards that were computed.
fn compute(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let body = &call.regions[0];
    let first_shard = |(operand, shard): (&Datum, &Type)| match (operand, shard.shape()) {
        (Datum::Tensor(whole), Some(sizes)) => {
            let size = |(&part, &size): (&i64, &i64)| if part < 0 { size } else { part.min(size) };
            let sizes: Shape = sizes.iter().zip(whole.shape()).map(size).collect();
            whole.slice(&vec![0; sizes.len()], &sizes).into()
        }
        _ => operand.clone(),
    };
    let shards = machine.run_region(0, call.operands.iter().zip(&body.arguments).map(first_shard).collect())?;
    let is_whole = all_compatible(&body.arguments, &call.site.operands)
        && all_compatible(&body.yields, call.declared.as_deref().unwrap_or_default());
    if is_whole { Ok(shards) } else { machine.opaque(&[call.operands, &shards].concat()) }
}
