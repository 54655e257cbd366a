//! `async_start` and `async_done`. The interpreter runs the op at once, and holds a future as a tuple.

use draw::Drawn;
use ir::ops::{Cost, Datum, EvalError, Field, Invalid, OpDef, RegionDef, Site, Traits, ensure};
use ir::{Module, Op, Type, TypeKind, Types};
use itertools::Itertools;
use smallvec::smallvec;

const FUTURE: &str = "!stablehlo.future<";

const ASYNCHRONOUS: [&str; 10] = [
    "stablehlo.all_gather",
    "stablehlo.all_reduce",
    "stablehlo.all_to_all",
    "stablehlo.collective_broadcast",
    "stablehlo.collective_permute",
    "stablehlo.collective_reduce",
    "stablehlo.reduce_scatter",
    "stablehlo.slice",
    "stablehlo.dynamic_slice",
    "stablehlo.dynamic_update_slice",
];

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.async_start", &["..operands"], infer_start)
            .region(RegionDef::new("body", "stablehlo.return", |site| Ok(site.operands.clone())))
            .effectful()
            .traits(Traits::SEALED)
            .verify(verify_body)
            .eval_general(|call, machine| Ok(vec![Datum::Tuple(machine.run_region(0, call.operands.to_vec())?)]))
            .exact(Cost::Serial)
            .drawn(draw::guess),
        OpDef::new("stablehlo.async_done", &["operand"], infer_done)
            .fields([Field::result_types()])
            .variadic_results()
            .effectful()
            .eval_general(|call, _| match call.operands {
                [Datum::Tuple(values)] => Ok(values.clone()),
                _ => Err(EvalError::Unsupported("the future does not come from `async_start`".into())),
            })
            .exact(Cost::Serial)
            .drawn(draw::guess),
    ]
}

fn future_of(types: &[Type]) -> Type {
    Type::new(&TypeKind::Opaque(format!("{FUTURE}{}>", types.iter().format(", ")).into()))
}

/// A future is kept as it was written, so it is compared as text. Scales and bounds have several
/// spellings, so a future with those in it passes.
fn may_hold(future: Type, types: &[Type]) -> bool {
    let text = |ty: Type| ty.to_string().replace(char::is_whitespace, "");
    let written = text(future);
    written == text(future_of(types)) || written.strip_prefix(FUTURE).is_some_and(|held| held.contains(['!', '#']))
}

fn infer_start(site: &Site<'_>) -> Result<Types, Invalid> {
    let body = &site.regions[0];
    ensure!(body.arguments == site.operands, "needs a body whose arguments have the types of its operands");
    let declared = site.declared.iter().flatten().copied().find(|&future| may_hold(future, &body.yields));
    Ok(smallvec![declared.unwrap_or_else(|| future_of(&body.yields))])
}

fn infer_done(site: &Site<'_>) -> Result<Types, Invalid> {
    let (future, results) = (site.operands[0], site.result_types());
    ensure!(may_hold(future, &results), "needs {} for its results, but has {future}", future_of(&results));
    Ok(results)
}

fn verify_body(module: &Module, op: Op) -> Result<(), Invalid> {
    let ops = module.regions(op).filter_map(|body| module.entry(body)).flat_map(|block| module.ops(block));
    let is_valid = ops.collect_tuple().is_some_and(|(op, _)| ASYNCHRONOUS.contains(&module.name(op).as_str()));
    ensure!(is_valid, "needs a body of one collective or slicing op and a return");
    Ok(())
}
