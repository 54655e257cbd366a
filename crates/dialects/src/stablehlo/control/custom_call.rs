//! `custom_call`, whose meaning is its target's.

use draw::Drawn;
use interp::{AccessesVariable, READ_VARIABLE, WRITE_VARIABLE};
use ir::ops::constraints::compatible;
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, Traits, ensure};
use ir::tensor::Unary;
use ir::{Attr, Dict, Elem, Module, Op, Type, TypeKind, Types, name};
use itertools::Itertools;
use mlir::text::WithSyntax;

use super::buffer_contents;
use crate::check;
use crate::stablehlo::{recipes, syntax};

const ORIGINAL_API: i64 = 1;
const TYPED_FFI_API: i64 = 4;

// StableHLO has no state, so the meanings of other dialects' variables are written with these targets.
const CREATE_VARIABLE: &str = "rewright.create_variable";

pub(super) fn ops() -> Vec<OpDef> {
    let list = |name| Field::new(name, FieldKind::Any).default(|_| Attr::Array([].into()));
    let optional = |name| Field::new(name, FieldKind::Any).optional();
    vec![
        OpDef::new("stablehlo.custom_call", &["..inputs"], infer)
            .traits(Traits::ADMITS_QUANTIZED | Traits::CALLS_OUT)
            .fields([
                Field::new("call_target_name", FieldKind::Str),
                Field::flag("has_side_effect"),
                Field::new("backend_config", FieldKind::Any).default(|site| match site.int("api_version") {
                    TYPED_FFI_API => Attr::Dict(Dict::EMPTY),
                    _ => Attr::string(""),
                }),
                Field::new("api_version", FieldKind::Int(Elem::I32)).default(|_| Attr::Int(ORIGINAL_API, Elem::I32)),
                list("called_computations"),
                optional("operand_layouts"),
                optional("result_layouts"),
                list("output_operand_aliases"),
                Field::result_types(),
            ])
            .variadic_results()
            .pure_if(is_pure)
            .constrains(|module, op| target(module.fields(op)) == "Sharding")
            .takes_sizes(takes_sizes)
            .syntax(syntax::read_custom_call, syntax::write_custom_call)
            .eval_general(run)
            .rounding(Cost::Serial)
            .with(AccessesVariable(accesses_variable))
            .drawn(recipes::control::custom_call),
    ]
}

fn target(fields: &Dict) -> &str {
    fields.get("call_target_name").and_then(Attr::as_str).unwrap_or_default()
}

fn accesses_variable(module: &Module, op: Op) -> bool {
    module.name(op) == name!("stablehlo.custom_call")
        && [CREATE_VARIABLE, READ_VARIABLE, WRITE_VARIABLE].contains(&target(module.fields(op)))
}

/// A call that takes or gives a buffer allocates, reads or writes it, whatever `has_side_effect` says.
fn is_pure(module: &Module, op: Op) -> bool {
    let (fields, mut values) = (module.fields(op), module.operands(op).iter().copied().chain(module.results(op)));
    fields.get("has_side_effect") != Some(&Attr::Bool(true))
        && !target(fields).starts_with("check.")
        && !accesses_variable(module, op)
        && values.all(|value| count_buffers(module.ty(value)) == 0)
}

/// The calls that shape refinement turns into static ones, or checks and removes.
fn takes_sizes(module: &Module, op: Op, _: usize) -> bool {
    let target = target(module.fields(op));
    target == "shape_assertion"
        || target.starts_with("stablehlo.")
        || module.attrs(op).get("indices_of_shape_operands").is_some()
}

fn run(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    match (target(call.fields), call.operands) {
        (target, _) if target.starts_with("check.") => check::run_target(call, target),
        ("Sharding", _) if call.declared.as_ref() == Some(&call.site.operands) => Ok(call.operands.to_vec()),
        // StableHLO has no `erf`, so XLA exports its own as this call.
        ("mhlo.erf", [Datum::Tensor(x)])
            if call.declared.as_ref() == Some(&call.site.operands)
                && let Some(y) = x.unary(Unary::Erf) =>
        {
            Ok(vec![Datum::Tensor(y)])
        }
        (CREATE_VARIABLE, []) => Ok(vec![machine.create_variable()]),
        (READ_VARIABLE, [handle]) => machine.read_variable(handle),
        (WRITE_VARIABLE, [handle, value]) => machine.write_variable(handle, value.clone()).map(|()| Vec::new()),
        _ => machine.opaque(call.operands),
    }
}

/// The integer, or list of them, that a dialect attribute has under this name.
pub(super) fn member_ints(attr: &Attr, member: &str) -> Vec<i64> {
    match attr {
        Attr::Struct(_, members) => match members.get(member) {
            Some(Attr::Int(value, _)) => vec![*value],
            list => list.and_then(Attr::as_ints).unwrap_or_default().to_vec(),
        },
        Attr::Opaque(text) => {
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
            let after = words.filter(|word| !word.is_empty()).skip_while(|&word| word != member).skip(1);
            after.map_while(|word| word.parse().ok()).collect()
        }
        _ => Vec::new(),
    }
}

fn list(site: &Site<'_>, name: &str) -> Result<Option<std::sync::Arc<[Attr]>>, Invalid> {
    match site.field(name) {
        None => Ok(None),
        Some(Attr::Array(items)) => Ok(Some(items)),
        Some(other) => Err(Invalid(format!("needs a list as `{name}`, but has {other}"))),
    }
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (results, api) = (site.result_types(), site.int("api_version"));
    ensure!((0..=TYPED_FFI_API).contains(&api), "has the unknown `api_version` {api}");
    match (api, site.field("backend_config")) {
        (TYPED_FFI_API, Some(Attr::Dict(_))) | (0..TYPED_FFI_API, Some(Attr::Str(_))) => {}
        (TYPED_FFI_API, _) => return Err(Invalid("needs a dictionary as `backend_config` in API version 4".into())),
        _ => return Err(Invalid(format!("needs a string as `backend_config` in API version {api}"))),
    }
    let computations = list(site, "called_computations")?.unwrap_or_default();
    ensure!(computations.iter().all(|item| item.as_symbol().is_some()), "needs symbols in `called_computations`");
    // One tuple stands for its members.
    let outputs = if let [only] = *results { members(only).unwrap_or(&results) } else { &results };
    match (list(site, "operand_layouts")?, list(site, "result_layouts")?) {
        (None, None) => {}
        (Some(ours), Some(theirs)) => {
            check_layouts(&ours, &site.operands, "operand_layouts")?;
            check_layouts(&theirs, outputs, "result_layouts")?;
        }
        _ => return Err(Invalid("needs both `operand_layouts` and `result_layouts`, or neither".into())),
    }
    check_buffers(site, &results)?;
    Ok(results)
}

fn members(ty: Type) -> Option<&'static [Type]> {
    if let TypeKind::Tuple(members) = ty.kind() { Some(members) } else { None }
}

fn check_layouts(layouts: &[Attr], types: &[Type], name: &str) -> Result<(), Invalid> {
    ensure!(layouts.len() == types.len(), "needs {} entries in `{name}`, but has {}", types.len(), layouts.len());
    for (layout, &ty) in layouts.iter().zip(types) {
        ensure!(members(ty).is_none(), "cannot give {ty} a layout");
        if ty.rank().is_some() || *ty.kind() == TypeKind::Token {
            let rank = ty.rank().unwrap_or(0);
            let axes = layout.as_dense().and_then(|dense| dense.to_i64s(rank));
            let is_permutation = axes.is_some_and(|axes| axes.into_iter().sorted().eq(0..rank as i64));
            ensure!(is_permutation, "needs a permutation of the axes of {ty} in `{name}`, but has {layout}");
        }
    }
    Ok(())
}

/// The member of nested tuples that `path` leads to.
fn follow(ty: Type, path: &[i64]) -> Option<Type> {
    path.iter().try_fold(ty, |ty, &index| members(ty)?.get(usize::try_from(index).ok()?).copied())
}

fn count_buffers(ty: Type) -> usize {
    let own = usize::from(buffer_contents(ty).is_some());
    members(ty).map_or(own, |members| members.iter().copied().map(count_buffers).sum())
}

/// Checks the aliases, and gives how many buffers among the results they cover.
fn check_aliases(site: &Site<'_>, results: &[Type]) -> Result<usize, Invalid> {
    let mut buffers = Vec::new();
    for alias in list(site, "output_operand_aliases")?.unwrap_or_default().iter() {
        let tuple = |types: &[Type]| Type::new(&TypeKind::Tuple(types.to_vec()));
        let from = [member_ints(alias, "operand_index"), member_ints(alias, "operand_tuple_indices")].concat();
        let to = member_ints(alias, "output_tuple_indices");
        let all_results = if let [only] = *results { only } else { tuple(results) };
        let (Some(operand), Some(result)) = (follow(tuple(&site.operands), &from), follow(all_results, &to)) else {
            return Err(Invalid(format!("has no such operand or result as {alias} names")));
        };
        ensure!(compatible(operand, result), "cannot alias an operand of {operand} to a result of {result}");
        buffers.extend(buffer_contents(result).map(|_| (from, to)));
    }
    let once = buffers.iter().map(|(from, _)| from).all_unique() && buffers.iter().map(|(_, to)| to).all_unique();
    ensure!(once, "names a buffer twice in `output_operand_aliases`");
    Ok(buffers.len())
}

/// Three targets make and end buffers. Any other can only hand on those that it is given.
fn check_buffers(site: &Site<'_>, results: &[Type]) -> Result<(), Invalid> {
    let aliased = check_aliases(site, results)?;
    let holds = |buffer: Type, tensor: Type| {
        let contents = tensor.to_string();
        let contents = contents.strip_prefix("tensor<").and_then(|rest| rest.strip_suffix('>'));
        let rest = buffer_contents(buffer).zip(contents).and_then(|(text, contents)| text.strip_prefix(contents));
        rest.is_some_and(|rest| rest.starts_with(['>', ',']))
    };
    let (fits, duty) = match (target(site.fields), &*site.operands, results) {
        ("CreateBuffer", operands, _) => {
            let makes_one = matches!(*results, [buffer] if buffer_contents(buffer).is_some());
            (operands.is_empty() && makes_one, "take nothing and give one buffer")
        }
        ("Pin", &[tensor], &[buffer]) | ("Unpin", &[buffer], &[tensor]) if holds(buffer, tensor) => return Ok(()),
        ("Pin" | "Unpin", ..) => (false, "convert between one tensor and one buffer of its shape and elements"),
        _ => {
            let buffers: usize = results.iter().copied().map(count_buffers).sum();
            (aliased == buffers, "alias each buffer that it gives to an operand")
        }
    };
    ensure!(fits, "of @{} must {duty}", target(site.fields));
    Ok(())
}
