//! Tokens, and the ops that move data to and from other processes or the host.

use draw::Drawn;
use ir::ops::constraints::Class;
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Route, Site, ensure};
use ir::{Attr, Type, Types, name};
use mlir::text::WithSyntax;

use super::custom_call::member_ints;
use crate::shared::control::check_equal;
use crate::stablehlo::distributed::groups::channel;
use crate::stablehlo::recipes;

const DEVICE_TO_DEVICE: i64 = 1;
const DEVICE_TO_HOST: i64 = 2;
const HOST_TO_DEVICE: i64 = 3;

pub(super) fn ops() -> Vec<OpDef> {
    let config = |name| Field::new(name, FieldKind::Str).default(|_| Attr::string(""));
    let channel = [
        Field::new("channel_handle", FieldKind::Any),
        Field::flag("is_host_transfer"),
        Field::new("source_target_pairs", FieldKind::Matrix).optional(),
    ];
    let token = |name, operands| {
        OpDef::new(name, operands, infer_token)
            .exact(Cost::Serial)
            .eval_general(|_, _| Ok(vec![Datum::Token]))
            .symbolic()
    };
    let transfer = |def: OpDef| {
        def.drawn(draw::guess)
            .effectful()
            .exact(Cost::Serial)
            .eval_general(|call, machine| machine.opaque(call.operands))
    };
    let inward = |def: OpDef| transfer(def).fields([Field::result_types()]).variadic_results();
    vec![
        token("stablehlo.after_all", &["..inputs"])
            .template("operands attr-dict `:` custom<SameOperandsAndResultType>")
            .drawn(recipes::control::after_all),
        token("stablehlo.create_token", &[]).template("attr-dict `:` type(results)").drawn(draw::guess),
        transfer(OpDef::new("stablehlo.send", &["..inputs", "token"], infer_send)).fields(channel).eval_general(send),
        inward(OpDef::new("stablehlo.recv", &["token"], infer_recv)).fields(channel).eval_general(receive),
        transfer(OpDef::new("stablehlo.outfeed", &["..inputs", "token"], infer_outward))
            .fields([config("outfeed_config")]),
        inward(OpDef::new("stablehlo.infeed", &["token"], infer_infeed))
            .fields([config("infeed_config"), Field::new("layout", FieldKind::Any).optional()]),
    ]
}

fn infer_token(site: &Site<'_>) -> Result<Types, Invalid> {
    check_equal(&site.operands, &vec![Type::token(); site.operands.len()], "its operands")?;
    Ok([Type::token()].into_iter().collect())
}

/// Checks that `types` are tensors and then one token.
fn check_payload(types: &[Type], what: &str) -> Result<(), Invalid> {
    ensure!(types.last() == Some(&Type::token()), "needs a token as the last of its {what}");
    types[..types.len() - 1].iter().try_for_each(|&ty| Class::ANY.check(ty, what).map(drop))
}

fn infer_outward(site: &Site<'_>) -> Result<Types, Invalid> {
    check_payload(&site.operands, "operands")?;
    Ok([Type::token()].into_iter().collect())
}

fn infer_inward(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_token(site)?;
    let results = site.result_types();
    check_payload(&results, "results")?;
    Ok(results)
}

fn check_channel(site: &Site<'_>, host_type: i64) -> Result<(), Invalid> {
    let is_host_transfer = site.flag("is_host_transfer");
    let wanted = if is_host_transfer { host_type } else { DEVICE_TO_DEVICE };
    let fits = site.field("channel_handle").is_some_and(|handle| member_ints(&handle, "type") == [wanted]);
    ensure!(fits, "needs a channel of type {wanted} when `is_host_transfer` is {is_host_transfer}");
    Ok(())
}

fn infer_send(site: &Site<'_>) -> Result<Types, Invalid> {
    check_channel(site, DEVICE_TO_HOST)?;
    infer_outward(site)
}

fn infer_recv(site: &Site<'_>) -> Result<Types, Invalid> {
    check_channel(site, HOST_TO_DEVICE)?;
    infer_inward(site)
}

fn infer_infeed(site: &Site<'_>) -> Result<Types, Invalid> {
    let results = infer_inward(site)?;
    let tensors = results.len() - 1;
    let is_layout = |layout: &Attr| layout.as_array().is_some_and(|axes| axes.iter().all(|x| x.as_int().is_some()));
    let fits = |layouts: &[Attr]| layouts.len() == tensors && layouts.iter().all(is_layout);
    let fits = site.field("layout").is_none_or(|layouts| layouts.as_array().is_some_and(fits));
    ensure!(fits, "needs {tensors} lists of integers as `layout`");
    Ok(results)
}

/// Nothing where the other end is outside the program.
fn route(call: &Call<'_>, machine: &dyn Machine) -> Option<Route> {
    machine.process().is_started.then(|| Route { sender: name!("stablehlo.send"), channel: channel(call), ends: None })
}

fn send(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let Some(route) = route(call, machine) else { return machine.opaque(call.operands) };
    machine.send(route, call.operands.to_vec());
    Ok(vec![Datum::Token])
}

fn receive(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    match route(call, machine) {
        Some(route) => machine.receive(route),
        None => machine.opaque(call.operands),
    }
}
