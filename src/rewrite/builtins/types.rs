//! Types. What can be asked of a type can be asked of a value or a constant too.

use std::sync::Arc;

use ir::ops::Registry;
use ir::tensor::Scalar;
use ir::{Elem, Type, TypeKind};
use mlir::text;

use super::Run;
use crate::lang::builtins::Types;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

const UNRANKED: Stop = Stop::Undefined("a rank is not known");

pub(super) fn run(builtin: Types) -> Run {
    match builtin {
        Types::Tensor => |e, a| {
            let element = e.ty(&a[1])?;
            Ok(if let Val::None = a[0] { Type::unranked(element) } else { Type::tensor(&e.shape(&a[0])?, element) }
                .into())
        },
        Types::Type => |e, a| Ok(e.ty(&a[0])?.into()),
        Types::Types => |e, a| Ok(Val::list(e.types(&a[0])?)),
        Types::Rank => |e, a| {
            let ty = e.ty(&a[0])?;
            Ok(ty.rank().or_else(|| Some(ty.any_shape()?.len())).ok_or(UNRANKED)?.into())
        },
        Types::Shape => |e, a| {
            let ty = e.ty(&a[0])?;
            e.shape_of(ty).or_else(|| Some(Val::list(ty.any_shape()?.into_iter().map(Val::size)))).ok_or(UNRANKED)
        },
        Types::Size => |e, a| Ok(e.ty(&a[0])?.element_count().ok_or(Stop::Undefined("a size is not known"))?.into()),
        Types::Elem => |e, a| Ok(e.ty(&a[0])?.any_element().into()),
        Types::WithElem => |e, a| Ok(e.ty(&a[0])?.with_element(e.ty(&a[1])?).into()),
        Types::WithShape => |e, a| {
            let (ty, shape) = (e.ty(&a[0])?, e.shape(&a[1])?);
            Ok(if ty.container().is_some() && !ty.is_memref() {
                Type::vector(&shape, ty.any_element())
            } else {
                ty.with_shape(&shape)
            }
            .into())
        },
        Types::HasType => |e, a| Ok((e.ty(&a[0])? == e.ty(&a[1])?).into()),
        Types::Refines => |e, a| Ok(e.ty(&a[0])?.refines(e.ty(&a[1])?).into()),
        Types::IsTensor => |e, a| Ok(e.ty(&a[0])?.is_tensor().into()),
        Types::IsRanked => |e, a| Ok(e.ty(&a[0])?.rank().is_some().into()),
        Types::IsStatic => |e, a| Ok(e.ty(&a[0])?.static_shape().is_some().into()),
        Types::IsFloat => |e, a| elements_are(e, a, Elem::is_float),
        Types::IsInt => |e, a| elements_are(e, a, Elem::is_int),
        Types::IsBool => |e, a| elements_are(e, a, |elem| elem == Elem::Bool),
        Types::IsComplex => |e, a| elements_are(e, a, Elem::is_complex),
        Types::IsUnsigned => |e, a| elements_are(e, a, Elem::is_unsigned),
        Types::IsQuantized => |e, a| Ok(e.ty(&a[0])?.quantized().is_some().into()),
        Types::Bits => |e, a| Ok(i64::from(e.elem(&a[0])?.bits()).into()),
        Types::InnerTypes => |e, a| Ok(Val::list(inner_types(&e.library.registry, e.ty(&a[0])?))),
        Types::Min => |e, a| limit(e.elem(&a[0])?, false),
        Types::Max => |e, a| limit(e.elem(&a[0])?, true),
        Types::Holds => |e, a| Ok(holds(e.elem(&a[0])?, e.elem(&a[1])?).into()),
    }
}

fn elements_are(evaluator: &Evaluator<'_>, arguments: &[Val], test: fn(Elem) -> bool) -> Eval {
    Ok(evaluator.ty(&arguments[0])?.elem().is_some_and(test).into())
}

fn inner_types(registry: &Arc<Registry>, ty: Type) -> Vec<Type> {
    let as_tuple = |written: &str| text::parse_type(registry, &format!("tuple<{}", written.split_once('<')?.1)).ok();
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
        _ => wide.holds_integers_of(narrow),
    }
}
