//! Building constants and functions, and changing ops other than the root.

use ir::tensor::Tensor;
use ir::{Attr, Point, Type, edit};

use super::Builtin;
use crate::rules::engine::{Engine, Eval, FaultKind, Stop, number_as, splat_attr};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("Typed.full(number: Scalar) -> Value", "A splat of this type.", |e, a| {
            Ok(e.build_splat(e.ty(&a[0])?, &a[1])?.into())
        })
        .builds(),
        Builtin::new(
            "constant(elements: any, type: Type) -> Value",
            "A constant, from a flat list or one number.",
            |e, a| {
                let ty = e.ty(&a[1])?;
                Ok(e.build_constant(ty, elements(e, &a[0], ty)?)?.into())
            },
        )
        .builds(),
        Builtin::new(
            "folded(value: Value) -> Value",
            "The constant that it comes to. No match if it does not fold, or if a step leaves the range of its type.",
            |e, a| Ok(e.folded(e.value(&a[0])?)?.into()),
        )
        .builds(),
        Builtin::new(
            "elements(elements: any, type: Type) -> Attr",
            "The same as an attribute, for another dialect's constant.",
            |e, a| Ok(Val::Attr(elements(e, &a[0], e.ty(&a[1])?)?)),
        ),
        Builtin::new(
            "cut(inputs: [Value], outputs: [Value]) -> Region",
            "A region with the matched ops between the two.",
            |e, a| Ok(e.cut(&e.values(&a[0])?, &e.values(&a[1])?)?.into()),
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "outline(name: string, body: Region) -> Func",
            "A private function under a fresh name, or an identical one.",
            |e, a| e.outline(e.name(&a[0])?, e.region(&a[1])?),
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "region(arguments: [any], body: Fn) -> Region",
            "A region that takes values like these, to outline.",
            |e, a| Ok(e.build_region(&a[1], &e.types(&a[0])?, Some("func.return".into()))?.into()),
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "replace(op: Op, with: Fn)",
            "Replaces another op by what the closure builds before it, or gives `erase` for.",
            |e, a| {
                let op = e.op(&a[0])?;
                e.at(Point::Before(op), |e| e.call(&a[1], &[]).and_then(|with| e.replace(&[op], &with)))
                    .map(|()| Val::None)
            },
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "keep(ops: any)",
            "Leaves these ops, or those that define these values, in place even if the rewrite leaves them unused.",
            |e, a| keep(e, &a[0]).map(|()| Val::None),
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "Region.taking(values: [Value]) -> Region",
            "A copy that takes these values as further arguments, and so does not capture them.",
            |e, a| {
                let (region, values) = (e.region(&a[0])?, e.values(&a[1])?);
                e.point()?;
                e.module.only_block(region).ok_or(Stop::Undefined("a region does not have exactly one block"))?;
                Ok(edit::closed_copy(e.module, region, &[], &values).into())
            },
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "this_op() -> Op",
            "In a meaning, the op that it is of. In a replacement, the first root.",
            |e, _| Ok(e.scope.into()),
        )
        .builds()
        .not_equality(),
        Builtin::new("unit() -> Attr", "The attribute that says no more than that it is there.", |_, _| {
            Ok(Val::Attr(Attr::Unit))
        }),
        Builtin::new("fail(why: string)", "Refuses the whole input.", |e, a| {
            Err(Stop::fault(FaultKind::Refusal, e.text(&a[0])?))
        })
        .not_equality(),
    ]
}

fn elements(engine: &Engine<'_>, elements: &Val, ty: Type) -> Eval<Attr> {
    if ty.is_tensor() && ty.static_shape().is_none() {
        return Err(Stop::Undefined("a size is not known"));
    }
    let is_single = elements.is_number() || matches!(elements, Val::Attr(Attr::Str(_)));
    let items = if is_single { [elements.clone()].into() } else { engine.list(elements)? };
    if !is_single && ty.element_count() != Some(items.len() as i64) {
        return Err(Stop::mistake(format!("gives {} elements for a {ty}", items.len())));
    }
    let Some(elem) = ty.elem() else {
        return Ok(Attr::DenseStrings(
            ty,
            items.iter().map(|item| Ok(engine.bytes(item)?.into())).collect::<Eval<_>>()?,
        ));
    };
    let scalars: Option<Vec<_>> = items.iter().map(|item| number_as(item, elem)).collect();
    match scalars.ok_or(Stop::Undefined("a number does not fit the element type"))? {
        scalars if is_single => Ok(splat_attr(ty, elem, scalars[0])),
        scalars => Ok(Attr::Dense(Tensor::from_scalars(elem, ty.shape().unwrap_or_default(), scalars).to_dense())),
    }
}

fn keep(engine: &mut Engine<'_>, ops: &Val) -> Eval<()> {
    match ops {
        Val::List(items) => items.iter().try_for_each(|item| keep(engine, item)),
        Val::Value(value) => engine.keep(Vec::from_iter(engine.module.definition(*value))),
        op => engine.keep(vec![engine.op(op)?]),
    }
}
