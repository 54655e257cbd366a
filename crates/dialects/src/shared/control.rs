//! Inference and evaluation for ops that hold regions or end blocks.

use ir::ops::constraints::all_compatible;
use ir::ops::{Cost, Datum, EvalError, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::Tensor;
use ir::{Module, Op, Type, Types};
use itertools::Itertools;

/// An op without results that ends a block.
pub fn terminator(name: &str, operands: &[&'static str]) -> OpDef {
    OpDef::new(name, operands, no_types).results(0).traits(Traits::TERMINATOR).exact(Cost::Serial)
}

pub fn no_types(_: &Site<'_>) -> Result<Types, Invalid> {
    Ok(Types::new())
}

pub fn operand_types(site: &Site<'_>) -> Result<Types, Invalid> {
    Ok(site.operands.clone())
}

/// Types in parentheses, for messages.
pub fn listed(types: &[Type]) -> String {
    format!("({})", types.iter().join(", "))
}

pub fn check_equal(found: &[Type], wanted: &[Type], what: &str) -> Result<(), Invalid> {
    ensure!(found == wanted, "needs {} as {what}, but has {}", listed(wanted), listed(found));
    Ok(())
}

pub fn check_compatible(found: &[Type], wanted: &[Type], what: &str) -> Result<(), Invalid> {
    if all_compatible(found, wanted) { Ok(()) } else { check_equal(found, wanted, what) }
}

/// The op around `op`, which must have one of these names. An op that is being built has none yet.
pub fn parent_among(module: &Module, op: Op, names: &[&str]) -> Result<Option<Op>, Invalid> {
    let parent = module.parent(op);
    let fits = parent.is_none_or(|parent| names.contains(&module.name(parent).as_str()));
    ensure!(fits, "must be directly inside {}", names.iter().map(|name| format!("`{name}`")).join(" or "));
    Ok(parent)
}

/// The one element of a boolean or an integer.
pub fn int_of(datum: Option<&Datum>) -> Result<i64, EvalError> {
    match datum.and_then(Datum::as_tensor).and_then(Tensor::ints) {
        Some(&[value]) => Ok(value),
        _ => Err(EvalError::Unsupported("needs a single integer or boolean".into())),
    }
}

pub fn data(tensors: impl IntoIterator<Item = Tensor>) -> Vec<Datum> {
    tensors.into_iter().map(Datum::Tensor).collect()
}
