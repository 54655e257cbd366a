//! Types. What can be asked of a type can be asked of a value or a constant too.

use ir::tensor::Scalar;
use ir::{Elem, Type, TypeKind};
use mlir::text;

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

const UNRANKED: Stop = Stop::Undefined("a rank is not known");

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new(
            "tensor(shape: [int], elem: Type) -> Type",
            "A tensor type. A size may be `dynamic`, and the shape `none`.",
            |e, a| {
                let element = e.ty(&a[1])?;
                Ok(if let Val::None = a[0] { Type::unranked(element) } else { Type::tensor(&e.shape(&a[0])?, element) }
                    .into())
            },
        ),
        Builtin::new("Typed.type -> Type", "The type of a value or a constant.", |e, a| Ok(e.ty(&a[0])?.into())),
        Builtin::new("[T].types -> [Type]", "The type of each.", |e, a| Ok(Val::list(e.types(&a[0])?))),
        Builtin::new("Typed.rank -> int", "How many axes there are.", |e, a| {
            Ok(e.ty(&a[0])?.rank().ok_or(UNRANKED)?.into())
        }),
        Builtin::new("Typed.shape -> [int]", "The size of each axis.", |e, a| e.shape_of(e.ty(&a[0])?).ok_or(UNRANKED)),
        Builtin::new("Typed.size -> int", "How many elements there are.", |e, a| {
            Ok(e.ty(&a[0])?.element_count().ok_or(Stop::Undefined("a size is not known"))?.into())
        }),
        Builtin::new("Typed.elem -> Type", "The element type.", |e, a| Ok(e.ty(&a[0])?.element().into())),
        Builtin::new("Typed.with_elem(elem: Type) -> Type", "The same shape with other elements.", |e, a| {
            Ok(e.ty(&a[0])?.with_element(e.ty(&a[1])?).into())
        }),
        Builtin::new(
            "Typed.has_type(other: Type) -> bool",
            "Whether the types are spelled the same, unknown sizes included.",
            |e, a| Ok((e.ty(&a[0])? == e.ty(&a[1])?).into()),
        ),
        Builtin::new(
            "Typed.refines(other: Type) -> bool",
            "Whether it is that type, or that with more of its shape known.",
            |e, a| Ok(e.ty(&a[0])?.refines(e.ty(&a[1])?).into()),
        ),
        Builtin::new("Typed.is_tensor() -> bool", "Whether it is a tensor.", |e, a| {
            Ok(e.ty(&a[0])?.is_tensor().into())
        }),
        Builtin::new("Typed.is_ranked() -> bool", "Whether it is a tensor of known rank.", |e, a| {
            Ok(e.ty(&a[0])?.rank().is_some().into())
        }),
        Builtin::new("Typed.is_static() -> bool", "Whether it is a tensor of known sizes.", |e, a| {
            Ok(e.ty(&a[0])?.static_shape().is_some().into())
        }),
        Builtin::new("Typed.is_float() -> bool", "Whether the elements are floats.", |e, a| {
            elements_are(e, a, Elem::is_float)
        }),
        Builtin::new("Typed.is_int() -> bool", "Whether they are integers. Booleans are not.", |e, a| {
            elements_are(e, a, Elem::is_int)
        }),
        Builtin::new("Typed.is_bool() -> bool", "Whether they are booleans.", |e, a| {
            elements_are(e, a, |elem| elem == Elem::Bool)
        }),
        Builtin::new("Typed.is_complex() -> bool", "Whether they are complex.", |e, a| {
            elements_are(e, a, Elem::is_complex)
        }),
        Builtin::new("Typed.is_unsigned() -> bool", "Whether they are unsigned integers or booleans.", |e, a| {
            elements_are(e, a, Elem::is_unsigned)
        }),
        Builtin::new("Typed.is_quantized() -> bool", "Whether they are quantized.", |e, a| {
            Ok(e.ty(&a[0])?.quantized().is_some().into())
        }),
        Builtin::new(
            "Type.bits -> int",
            "The width of an element.",
            |e, a| Ok(i64::from(e.elem(&a[0])?.bits()).into()),
        ),
        Builtin::new(
            "Type.inner_types -> [Type]",
            "The types in a tuple, or those that are all the parameters of another dialect's type.",
            |e, a| Ok(Val::list(inner_types(e.ty(&a[0])?))),
        ),
        Builtin::new("Type.min -> Scalar", "The least finite element.", |e, a| limit(e.elem(&a[0])?, false)),
        Builtin::new("Type.max -> Scalar", "The greatest finite element.", |e, a| limit(e.elem(&a[0])?, true)),
        Builtin::new(
            "Type.holds(other: Type) -> bool",
            "Whether every element of `other` is exactly an element of this.",
            |e, a| Ok(holds(e.elem(&a[0])?, e.elem(&a[1])?).into()),
        ),
    ]
}

fn elements_are(engine: &Engine<'_>, arguments: &[Val], test: fn(Elem) -> bool) -> Eval {
    Ok(engine.ty(&arguments[0])?.elem().is_some_and(test).into())
}

fn inner_types(ty: Type) -> Vec<Type> {
    let as_tuple =
        |written: &str| text::parse_type(dialects::bundled(), &format!("tuple<{}", written.split_once('<')?.1)).ok();
    let tuple = if let TypeKind::Opaque(written) = ty.kind() { as_tuple(written) } else { Some(ty) };
    if let Some(TypeKind::Tuple(items)) = tuple.map(Type::kind) { items.clone() } else { Vec::new() }
}

fn limit(elem: Elem, greatest: bool) -> Eval {
    let scalar = match elem {
        Elem::Complex(_) => return Err(Stop::Undefined("complex numbers have no order")),
        Elem::Float(kind) if greatest => Scalar::Float(kind.max()),
        Elem::Float(kind) => {
            Scalar::Float(Some(kind.round(-kind.max())).filter(|least| !least.is_nan()).unwrap_or(kind.decode(0)))
        }
        _ => Scalar::Int(if greatest { *elem.int_range().end() } else { *elem.int_range().start() } as i64),
    };
    Ok(Val::Scalar(elem, scalar))
}

fn holds(wide: Elem, narrow: Elem) -> bool {
    match (wide, narrow) {
        (Elem::Complex(wide), Elem::Float(narrow) | Elem::Complex(narrow))
        | (Elem::Float(wide), Elem::Float(narrow)) => {
            let landmarks = [
                narrow.max(),
                narrow.round(-narrow.max()),
                narrow.decode(0),
                narrow.decode(1),
                narrow.round(-0.0),
                narrow.round(f64::NAN),
                narrow.round(f64::INFINITY),
            ];
            let is_kept =
                |value: f64| wide.round(value).to_bits() == value.to_bits() || value.is_nan() && wide.has_nan();
            wide.mantissa_bits() >= narrow.mantissa_bits() && landmarks.into_iter().all(is_kept)
        }
        (_, Elem::Float(_) | Elem::Complex(_)) => false,
        (Elem::Float(wide) | Elem::Complex(wide), _) => {
            let magnitude = narrow.int_range().start().abs().max(*narrow.int_range().end());
            let ends = [0.0, *narrow.int_range().start() as f64];
            magnitude <= 1 << (wide.mantissa_bits() + 1)
                && magnitude as f64 <= wide.max()
                && ends.into_iter().all(|end| wide.round(end) == end)
        }
        _ => {
            wide.int_range().contains(narrow.int_range().start()) && wide.int_range().contains(narrow.int_range().end())
        }
    }
}
