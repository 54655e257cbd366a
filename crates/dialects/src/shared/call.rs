//! Inference and evaluation for ops that call a function.

use ir::ops::{Call, Datum, EvalError, Invalid, Machine, Site};
use ir::{Attr, Type, Types};

use super::control::check_equal;

pub fn callee(site: &Site<'_>) -> Result<Type, Invalid> {
    site.callee.ok_or_else(|| {
        let symbol = site.def.callees.first().and_then(|&field| site.fields.get(field));
        Invalid(format!("refers to {}, which is not a function of this module", symbol.unwrap_or(&Attr::Unit)))
    })
}

pub fn infer_application(site: &Site<'_>, function: Type, arguments: &[Type]) -> Result<Types, Invalid> {
    let (inputs, results) = function.signature().ok_or_else(|| Invalid(format!("cannot call a {function}")))?;
    check_equal(arguments, inputs, "the arguments of the function")?;
    check_equal(site.declared.as_deref().unwrap_or(results), results, "the results of the function")?;
    Ok(results.into())
}

pub fn run_callee(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let symbol = call.def.callees.first().and_then(|&field| call.fields.get(field)?.as_symbol());
    machine.call(symbol.ok_or_else(|| Invalid("names no function".into()))?, call.operands.to_vec())
}
