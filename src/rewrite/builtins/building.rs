//! Building constants and functions, and changing ops other than the root.

use ir::ops::{Purpose, Traits};
use ir::tensor::Tensor;
use ir::verify::verify_op;
use ir::{Attr, Dict, NewOp, Op, Point, Type, edit};

use super::Run;
use crate::lang::builtins::Building;
use crate::rewrite::{Coerce, Eval, Evaluator, FaultKind, Stop, Val, number_as, splat_attr};

pub(super) fn run(builtin: Building) -> Run {
    match builtin {
        Building::Full => |e, a| Ok(e.build_splat(e.ty(&a[0])?, &a[1])?.into()),
        Building::Constant => |e, a| {
            let ty = e.ty(&a[1])?;
            let value = elements(e, &a[0], ty)?;
            Ok(e.transaction()?.constant(ty, value)?.into())
        },
        Building::Folded => folded,
        Building::Elements => |e, a| Ok(Val::Attr(elements(e, &a[0], e.ty(&a[1])?)?)),
        Building::Cut => |e, a| Ok(e.cut(&e.values(&a[0])?, &e.values(&a[1])?)?.into()),
        Building::Outline => |e, a| {
            let (stem, body) = (e.name(&a[0])?, e.region(&a[1])?);
            e.transaction()?.outline(stem, body)
        },
        Building::Region => {
            |e, a| Ok(e.build_region(&a[1], &e.types(&a[0])?, Some(e.library.registry.op_for(Purpose::Return)))?.into())
        }
        Building::Replace => |e, a| {
            let op = e.op(&a[0])?;
            e.at(Point::Before(op), |e| e.call(&a[1], &[]).and_then(|with| e.replace(&[op], &with))).map(|()| Val::None)
        },
        Building::Keep => |e, a| keep(e, &a[0]).map(|()| Val::None),
        Building::Taking => |e, a| {
            let (region, values) = (e.region(&a[0])?, e.values(&a[1])?);
            e.point()?;
            e.module().only_block(region).ok_or(Stop::Undefined("a region does not have exactly one block"))?;
            Ok(edit::closed_copy(e.transaction()?.module, region, &[], &values).into())
        },
        Building::Build => build,
        Building::ThisOp => |e, _| Ok(e.state.scope.into()),
        Building::Unit => |_, _| Ok(Val::Attr(Attr::Unit)),
        Building::Fail => |e, a| Err(Stop::fault(FaultKind::Refusal, e.text(&a[0])?)),
    }
}

/// The op is made as the generic form would give it, and then verified.
fn build(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (name, operands, types) =
        (evaluator.name(&arguments[0])?, evaluator.values(&arguments[1])?, evaluator.types(&arguments[4])?);
    let Val::Attr(Attr::Dict(attrs)) = &arguments[2] else { return Err(Stop::expected("a dictionary", &arguments[2])) };
    if !mlir::text::is_generic_op_name(&evaluator.library.registry, name) {
        return Err(Stop::mistake(format!("builds `{name}`, which is no op")));
    }
    let mut regions = Vec::new();
    for region in evaluator.list(&arguments[3])?.iter() {
        regions.push(match region {
            Val::None => evaluator.transaction()?.module.create_region(),
            Val::List(parts) if let [takes, terminator, body] = &parts[..] => {
                evaluator.build_region(body, &evaluator.types(takes)?, Some(evaluator.name(terminator)?))?
            }
            other => return Err(Stop::expected("`(arguments, terminator, closure)` or `none`", other)),
        });
    }
    let def = evaluator.library.def(name);
    let (fields, attrs) = if def.is_native() { def.unpack(attrs) } else { (Dict::EMPTY, attrs.clone()) };
    let new = NewOp { fields, attrs, regions: regions.len(), ..NewOp::new(name, &operands, &types) };
    let op = evaluator.transaction()?.create(new);
    for (from, to) in regions.into_iter().zip(evaluator.module().regions(op)) {
        evaluator.transaction()?.module.move_blocks(from, to);
    }
    verify_op(evaluator.module(), op).map_err(|fault| Stop::mistake(format!("builds a `{name}` that {}", fault.0)))?;
    Ok(Val::list(evaluator.module().results(op)))
}

fn elements(evaluator: &Evaluator<'_>, elements: &Val, ty: Type) -> Eval<Attr> {
    if ty.is_tensor() && ty.static_shape().is_none() {
        return Err(Stop::Undefined("a size is not known"));
    }
    if ty.quantized().is_some() {
        return Err(Stop::Undefined("a number is no element of a quantized type"));
    }
    let is_single = elements.is_number() || matches!(elements, Val::Attr(Attr::Str(_)));
    let items = if is_single { [elements.clone()].into() } else { evaluator.list(elements)? };
    if !is_single && ty.element_count() != Some(items.len() as i64) {
        return Err(Stop::mistake(format!("gives {} elements for a {ty}", items.len())));
    }
    let Some(elem) = ty.elem() else {
        return Ok(Attr::DenseStrings(
            ty,
            items.iter().map(|item| Ok(evaluator.bytes(item)?.into())).collect::<Eval<_>>()?,
        ));
    };
    let scalars: Option<Vec<_>> = items.iter().map(|item| number_as(item, elem)).collect();
    match scalars.ok_or(Stop::Undefined("a number does not fit the element type"))? {
        scalars if is_single => Ok(splat_attr(ty, elem, scalars[0])),
        scalars => Ok(Attr::Dense(Tensor::from_scalars(elem, ty.shape().unwrap_or_default(), scalars).to_dense())),
    }
}

fn folded(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (folder, value) = (evaluator.folder(), evaluator.value(&arguments[0])?);
    if folder.is_folded(value) {
        return Ok(value.into());
    }
    let dense =
        folder.folded(value).ok_or(Stop::Undefined("a value does not fold, or leaves the range of its type"))?;
    let constant = evaluator.transaction()?.constant(dense.ty(), Attr::Dense(dense))?;
    evaluator.state.roundings.folds.push((constant, value));
    // The run has shown that its assertions hold, so an op that was built only to be folded can go.
    let module = evaluator.module();
    let asserts = |&op: &Op| module.walk(op).any(|inner| module.def(inner).has(Traits::ASSERTS));
    if let Some(op) = module.definition(value).filter(asserts)
        && evaluator.changes()?.footprint.built.contains(&op)
    {
        evaluator.changes()?.edits.push(Box::new(move |editor| editor.erase_if_unused(op)));
    }
    Ok(constant.into())
}

fn keep(evaluator: &mut Evaluator<'_>, ops: &Val) -> Eval<()> {
    let op = match ops {
        Val::List(items) => return items.iter().try_for_each(|item| keep(evaluator, item)),
        Val::Value(value) => evaluator.module().definition(*value),
        op => Some(evaluator.op(op)?),
    };
    evaluator.changes()?.kept.extend(op);
    Ok(())
}
