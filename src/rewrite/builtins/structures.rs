//! The parts of quantized and other dialects' types, and the members of attributes.

use ir::ops::Members;
use ir::{Attr, Quantized, Type, TypeKind};

use super::Run;
use crate::lang::builtins::Structures;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

pub(super) fn run(builtin: Structures) -> Run {
    match builtin {
        Structures::Storage => |e, a| Ok(Type::from(parts(e, a)?.storage).into()),
        Structures::StorageRange => |e, a| parts(e, a).map(|it| Val::list([it.storage_min, it.storage_max])),
        Structures::Expressed => |e, a| Ok(Type::from(parts(e, a)?.expressed).into()),
        Structures::Scales => |e, a| Ok(Val::list(parts(e, a)?.scales.iter().copied().map(f64::from_bits))),
        Structures::ZeroPoints => |e, a| Ok(Val::list(parts(e, a)?.zero_points.iter().copied())),
        Structures::QuantizedAxis => |e, a| Ok(parts(e, a)?.axis.into()),
        Structures::Quantized => quantized,
        Structures::WithMembers => with_members,
        Structures::TypeName => |e, a| Ok(Val::string(name_and_parameters(e.ty(&a[0])?).0)),
        Structures::TypeParameters => |e, a| {
            let parameters = name_and_parameters(e.ty(&a[0])?).1;
            Ok(Val::list(parameters.split_terminator(',').map(|parameter| Val::string(parameter.trim()))))
        },
        Structures::FunctionType => |e, a| Ok(Type::function(&e.types(&a[0])?, &e.types(&a[1])?).into()),
        Structures::Dictionary => dictionary,
        Structures::MemberNames => |e, a| {
            let members =
                e.library.registry.members(&e.attr(&a[0])?).ok_or(Stop::Undefined("an attribute has no members"))?;
            Ok(Val::list(members.iter().map(|(name, _)| Val::string(name.as_str()))))
        },
        Structures::DialectType => |e, a| {
            let written = format!("!{}<{}>", e.text(&a[0])?, itertools::join(e.list(&a[1])?.iter(), ", "));
            let ty = mlir::text::parse_type(&e.library.registry, &written);
            ty.map(Val::Type).map_err(|_| Stop::mistake(format!("builds `{written}`, which is no type")))
        },
    }
}

fn name_and_parameters(ty: Type) -> (&'static str, &'static str) {
    let TypeKind::Opaque(written) = ty.element().kind() else { return ("", "") };
    let written = written.strip_prefix('!').unwrap_or_default();
    written.strip_suffix('>').and_then(|opened| opened.split_once('<')).unwrap_or((written, ""))
}

fn dictionary(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let entry = |pair: &Val| match &evaluator.list(pair)?[..] {
        [name, value] => Ok((evaluator.name(name)?, evaluator.attr(value)?)),
        _ => Err(Stop::expected("`(name, value)`", pair)),
    };
    Ok(Val::Attr(Attr::Dict(evaluator.list(&arguments[0])?.iter().map(entry).collect::<Eval<_>>()?)))
}

fn parts(evaluator: &Evaluator<'_>, arguments: &[Val]) -> Eval<&'static Quantized> {
    evaluator.ty(&arguments[0])?.quantized().ok_or(Stop::Undefined("a type is not quantized"))
}

fn quantized(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (storage, expressed) = (evaluator.elem(&arguments[0])?, evaluator.elem(&arguments[2])?);
    let [storage_min, storage_max] = evaluator.ints(&arguments[1])?[..] else {
        return Err(Stop::mistake("gives a storage range that is not two integers"));
    };
    if !(storage.is_int() && storage.bits() <= 32 && expressed.is_float()) {
        return Err(Stop::mistake(format!(
            "stores {expressed} in {storage}, but needs floats and integers of at most 32 bits"
        )));
    }
    let scales = evaluator
        .list(&arguments[3])?
        .iter()
        .map(|it| evaluator.float(it).map(f64::to_bits))
        .collect::<Eval<Vec<_>>>()?;
    let zero_points = evaluator.ints(&arguments[4])?.to_vec();
    let axis = if let Val::None = arguments[5] { None } else { Some(evaluator.int(&arguments[5])?) };
    if scales.len() != zero_points.len() || axis.is_none() && scales.len() != 1 {
        return Err(Stop::mistake("needs a zero point for each scale, and an axis if there are several"));
    }
    let kind = TypeKind::Quantized(
        Quantized { storage, expressed, storage_min, storage_max, axis, scales, zero_points }.into(),
    );
    kind.validate().map_err(|_| Stop::Undefined("a scale, an axis or a storage range is out of bounds"))?;
    Ok(Type::new(&kind).into())
}

fn with_members(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (attr, registry) = (evaluator.attr(&arguments[0])?, &evaluator.library.registry);
    let Val::Attr(Attr::Dict(changed)) = &arguments[1] else {
        return Err(Stop::expected("a dictionary", &arguments[1]));
    };
    let members = registry.members(&attr).ok_or(Stop::Undefined("an attribute has no members"))?.merged(changed);
    let built = match attr {
        Attr::Dict(_) => Some(Attr::Dict(members)),
        Attr::Struct(def, _) => def.checked(&members),
        _ => registry.dialects().find_map(|dialect| (dialect.interfaces.get::<Members>()?.write)(&attr, &members)),
    };
    built
        .map(Val::Attr)
        .ok_or_else(|| Stop::mistake(format!("gives {} as members of {attr}, which cannot hold them", arguments[1])))
}
