//! Holds the values of a run to the types that the module gives them.

use ir::ops::constraints::{bound, compatible_sizes};
use ir::ops::{Datum, Invalid, Site, Traits, ensure};
use ir::{Type, TypeKind, Types};

use crate::schedule::is_dynamic;

/// Whether a value is of a type. In lanes, shapes are not the declared ones.
fn conforms(datum: &Datum, ty: Type, in_lanes: bool) -> bool {
    match (datum, ty.kind()) {
        (Datum::Tensor(tensor), TypeKind::Scalar(elem)) => tensor.elem() == *elem && (in_lanes || tensor.rank() == 0),
        (Datum::Tensor(tensor), TypeKind::Tensor { shape, .. }) if ty.stored_elem().is_some() => {
            let actual = tensor.shape();
            let within_bounds = || (0..actual.len()).all(|axis| actual[axis] as u64 <= bound(ty, axis) as u64);
            let fits = |shape: &[i64]| shape == actual || compatible_sizes(shape, actual) && within_bounds();
            ty.stored_elem() == Some(tensor.elem()) && (in_lanes || shape.as_deref().is_none_or(fits))
        }
        (Datum::Tuple(members), TypeKind::Tuple(types)) => {
            members.len() == types.len() && members.iter().zip(types).all(|(member, &ty)| conforms(member, ty, false))
        }
        (Datum::Token, TypeKind::Token) => true,
        // It holds whatever its dialect's meanings cast to it.
        _ => ty.is_foreign(),
    }
}

/// Every value is checked as it is bound, so evaluation may rely on all that a type says.
pub(super) fn check_types(data: &[Datum], types: &[Type], lanes: Option<i64>, what: &str) -> Result<(), Invalid> {
    ensure!(data.len() == types.len(), "needs {} {what}s, but has {} at run time", types.len(), data.len());
    for (index, (datum, &ty)) in data.iter().zip(types).enumerate() {
        ensure!(
            conforms(datum, ty, lanes.is_some()),
            "needs {ty} as {what} {index}, but has {} at run time",
            datum.ty()
        );
    }
    Ok(())
}

/// Checks the op's constraints again, now that the sizes of its operands are known.
pub(super) fn check_actual_shapes(site: &Site<'_>, operands: &[Datum]) -> Result<(), Invalid> {
    let actual = |(&ty, operand): (&Type, &Datum)| {
        if is_dynamic(ty) && !ty.is_foreign() { operand.ty().with_element(ty.element()) } else { ty }
    };
    let operands: Types = site.operands.iter().zip(operands).map(actual).collect();
    // Some dialects want the results of an elementwise op in the very shape of its operands.
    let shape = operands.iter().filter_map(|ty| ty.shape()).max_by_key(|shape| shape.len());
    let sized = |&ty: &Type| {
        shape.filter(|_| is_dynamic(ty) && site.def.has(Traits::ELEMENTWISE)).map_or(ty, |it| ty.with_shape(it))
    };
    let declared = site.declared.as_ref().map(|types| types.iter().map(sized).collect());
    let site = Site { operands, regions: site.regions.clone(), declared, ..*site };
    site.infer().map(drop).map_err(|reason| Invalid(format!("{reason}, with the sizes that it has at run time")))
}
