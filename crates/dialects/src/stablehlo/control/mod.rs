//! Ops that hold regions, call functions, branch or have effects.

mod combine;
mod composite;
mod custom_call;
mod map;
pub(crate) mod reduce;
pub(super) mod schedule;
mod sort;
mod structured;
mod transfer;
mod window;

pub(super) use combine::combine;
use ir::ops::constraints::{Class, compatible};
use ir::ops::{Invalid, OpDef, RegionDef, RegionType, Site, ensure};
use ir::{Elem, Type, TypeKind, Types};

use crate::shared::control::listed;

pub(super) use reduce::{reducer_arguments, reducer_elements};

pub(super) fn ops() -> Vec<OpDef> {
    let families = [
        composite::ops,
        structured::ops,
        reduce::ops,
        window::ops,
        sort::ops,
        map::ops,
        custom_call::ops,
        transfer::ops,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}

pub(crate) fn hlo_region(name: &'static str, arguments: fn(&Site<'_>) -> Result<Types, Invalid>) -> RegionDef {
    RegionDef::new(name, "stablehlo.return", arguments)
}

/// A tensor of rank 0 with the elements of `ty`.
pub(crate) fn scalar_of(ty: Type) -> Type {
    ty.with_shape(&[])
}

/// Checks that a region yields one boolean.
fn check_predicate(region: &RegionType, name: &str) -> Result<(), Invalid> {
    let fits = matches!(*region.yields, [ty] if compatible(ty, Type::tensor(&[], Elem::Bool)));
    ensure!(fits, "needs `{name}` to yield tensor<i1>, but it yields {}", listed(&region.yields));
    Ok(())
}

/// Checks that each type is a token, a ranked tensor of this class, or a tuple of such.
fn check_values(types: &[Type], class: Class, what: &str) -> Result<(), Invalid> {
    types.iter().try_for_each(|ty| match ty.kind() {
        TypeKind::Token => Ok(()),
        TypeKind::Tuple(members) => check_values(members, class, what),
        _ => class.check(*ty, what).map(drop),
    })
}

/// What follows `memref<` in the type of a buffer.
fn buffer_contents(ty: Type) -> Option<&'static str> {
    if let TypeKind::Opaque(text) = ty.kind() { text.strip_prefix("memref<") } else { None }
}
