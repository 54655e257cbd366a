//! Building tuples and taking them apart.

use draw::Drawn;
use ir::ops::constraints::Class;
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, OpDef, Site, ensure};
use ir::{Elem, Type, TypeKind, Types};
use mlir::text::WithSyntax;
use smallvec::smallvec;

use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.tuple", &["..val"], infer_tuple)
            .template("($val^)? attr-dict `:` custom<TupleOpType>")
            .eval_general(|call, _| Ok(vec![Datum::Tuple(call.operands.to_vec())]))
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::tuples::passing),
        OpDef::new("stablehlo.get_tuple_element", &["operand"], infer_element)
            .fields([Field::new("index", FieldKind::Int(Elem::I32))])
            .template("$operand `[` $index `]` attr-dict `:` functional-type(operands, results)")
            .eval_general(|call, _| Ok(vec![element(call)?]))
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::tuples::tuple_element),
    ]
}

fn infer_tuple(site: &Site<'_>) -> Result<Types, Invalid> {
    for &member in &site.operands {
        match member.kind() {
            TypeKind::Token | TypeKind::Tuple(_) => {}
            TypeKind::Opaque(text) => ensure!(text.starts_with("memref<"), "cannot put {member} in a tuple"),
            _ => _ = Class::ANY.check(member, "val")?,
        }
    }
    Ok(smallvec![Type::new(&TypeKind::Tuple(site.operands.to_vec()))])
}

fn member<'a, T>(site: &Site<'_>, members: &'a [T]) -> Result<&'a T, Invalid> {
    let index = site.int("index");
    let found = usize::try_from(index).ok().and_then(|index| members.get(index));
    found.ok_or_else(|| Invalid(format!("has the index {index}, outside a tuple of {}", members.len())))
}

fn infer_element(site: &Site<'_>) -> Result<Types, Invalid> {
    match site.operands[0].kind() {
        TypeKind::Tuple(members) => Ok(smallvec![*member(site, members)?]),
        _ => Err(Invalid(format!("needs a tuple as `operand`, but it is {}", site.operands[0]))),
    }
}

fn element(call: &Call<'_>) -> Result<Datum, EvalError> {
    match &call.operands[0] {
        Datum::Tuple(members) => Ok(member(call, members)?.clone()),
        _ => Err(EvalError::Unsupported("operand 0 is not a tuple".into())),
    }
}
