//! Modules, functions and the ops that call them.

use super::{check_equal, hlo_region, no_types, parent_among, terminator};
use crate::ir::{Attr, Dict, Elem, Module, Op, Type, Types};
use crate::ops::{Call, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, RegionDef, Site, Traits, ensure};

pub(super) fn ops() -> Vec<OpDef> {
    let visibility = Field::new("sym_visibility", FieldKind::Str).optional();
    let interface = ["arg_attrs", "res_attrs"].map(|name| Field::new(name, FieldKind::Any).optional());
    let no_inline = Field::new("no_inline", FieldKind::Unit).optional();
    let body = RegionDef::new("body", "func.return", |site| Ok(signature(site)?.0.into()));
    vec![
        OpDef::new("builtin.module", &[], infer_module)
            .fields([Field::new("sym_name", FieldKind::Str).optional(), visibility])
            .region(RegionDef { terminator: None, ..RegionDef::new("body", "", no_types) })
            .results(0)
            .traits(Traits::ISOLATED)
            .effectful()
            .custom_syntax(),
        OpDef::new("builtin.unrealized_conversion_cast", &["..inputs"], |site| Ok(site.result_types()))
            .fields([Field::result_types()])
            .variadic_results()
            .custom_syntax()
            .eval_general(run_cast),
        OpDef::new("func.func", &[], infer_function)
            .fields([Field::new("sym_name", FieldKind::Str), Field::new("function_type", FieldKind::Type)])
            .fields([visibility, no_inline])
            .fields(interface)
            .region(RegionDef { many_blocks: true, may_be_empty: true, ..body })
            .results(0)
            .traits(Traits::ISOLATED)
            .effectful()
            .custom_syntax()
            .verify(verify_function),
        terminator("func.return", &["..operands"]).custom_syntax().verify(verify_return),
        OpDef::new("func.call", &["..operands"], infer_call)
            .fields([Field::new("callee", FieldKind::Symbol), no_inline])
            .fields(interface)
            .variadic_results()
            .calls("callee")
            .custom_syntax()
            .eval_general(run_callee),
        OpDef::new("func.constant", &[], |site| Ok([callee(site)?].into_iter().collect()))
            .fields([Field::new("value", FieldKind::Symbol)])
            .calls("value")
            .custom_syntax(),
        OpDef::new("func.call_indirect", &["callee", "..operands"], infer_indirect_call)
            .fields(interface)
            .variadic_results()
            .effectful()
            .custom_syntax(),
        OpDef::new("stablehlo.composite", &["..inputs"], infer_composite)
            .traits(Traits::ADMITS_QUANTIZED)
            .fields([
                Field::new("name", FieldKind::Str),
                Field::new("composite_attributes", FieldKind::Any).default(|_| Attr::Dict(Dict::EMPTY)),
                Field::new("decomposition", FieldKind::Symbol),
                Field::new("version", FieldKind::Int(Elem::I32)).default(|_| Attr::Int(0, Elem::I32)),
            ])
            .region(RegionDef { variadic: true, many_blocks: true, ..hlo_region("regions", no_types) })
            .variadic_results()
            .calls("decomposition")
            .custom_syntax()
            .eval_general(run_callee),
    ]
}

/// One value can hold several, and give them back.
fn run_cast(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    Ok(match (call.operands, call.result_types().len()) {
        ([Datum::Tuple(members)], 2..) => members.clone(),
        (several @ [_, _, ..], 1) => vec![Datum::Tuple(several.to_vec())],
        (operands, _) => operands.to_vec(),
    })
}

fn infer_module(site: &Site<'_>) -> Result<Types, Invalid> {
    check_equal(&site.regions[0].arguments, &[], "the arguments of its body")?;
    no_types(site)
}

fn signature(site: &Site<'_>) -> Result<(&'static [Type], &'static [Type]), Invalid> {
    let signature = site.field("function_type").and_then(|attr| attr.as_type()?.signature());
    signature.ok_or_else(|| Invalid("needs a function type as `function_type`".into()))
}

fn infer_function(site: &Site<'_>) -> Result<Types, Invalid> {
    let (inputs, results) = signature(site)?;
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let fits = |items: &[Attr]| items.len() == count && items.iter().all(|item| matches!(item, Attr::Dict(_)));
        let fits = site.field(name).is_none_or(|attr| attr.as_array().is_some_and(fits));
        ensure!(fits, "needs a list of {count} dictionaries as `{name}`");
    }
    if let Some(visibility) = site.field("sym_visibility") {
        let known = matches!(visibility.as_str(), Some("public" | "private" | "nested"));
        ensure!(known, "needs a visibility of \"public\", \"private\" or \"nested\", but has {visibility}");
    }
    no_types(site)
}

fn signature_of(module: &Module, function: Op) -> (&'static [Type], &'static [Type]) {
    module.attr(function, "function_type").and_then(|attr| attr.as_type()?.signature()).unwrap_or_default()
}

fn verify_function(module: &Module, function: Op) -> Result<(), Invalid> {
    let Some(&entry) = module.blocks(module.region(function, 0)).first() else {
        let visibility = module.attr(function, "sym_visibility").and_then(Attr::as_str);
        ensure!(visibility.is_some_and(|word| word != "public"), "has no body, so it must be private");
        return Ok(());
    };
    check_equal(&module.types(module.arguments(entry)), signature_of(module, function).0, "the arguments of its body")
}

fn verify_return(module: &Module, op: Op) -> Result<(), Invalid> {
    let Some(function) = parent_among(module, op, &["func.func"])? else { return Ok(()) };
    check_equal(&module.operand_types(op), signature_of(module, function).1, "the results of its function")
}

fn callee(site: &Site<'_>) -> Result<Type, Invalid> {
    site.callee.ok_or_else(|| {
        let symbol = site.def.callee.and_then(|field| site.fields.get(field));
        Invalid(format!("refers to {}, which is not a function of this module", symbol.unwrap_or(&Attr::Unit)))
    })
}

fn infer_application(site: &Site<'_>, function: Type, arguments: &[Type]) -> Result<Types, Invalid> {
    let (inputs, results) = function.signature().ok_or_else(|| Invalid(format!("cannot call a {function}")))?;
    check_equal(arguments, inputs, "the arguments of the function")?;
    check_equal(site.declared.as_deref().unwrap_or(results), results, "the results of the function")?;
    Ok(results.into())
}

fn infer_call(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_application(site, callee(site)?, &site.operands)
}

fn infer_indirect_call(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_application(site, site.operands[0], site.group(1))
}

fn infer_composite(site: &Site<'_>) -> Result<Types, Invalid> {
    let name = site.fields.get("name").and_then(Attr::as_str).unwrap_or_default();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let namespaced = starts_well && name.contains('.') && name.split('.').all(is_word);
    ensure!(namespaced, "needs a name with a namespace, such as \"nn.gelu\", but has {name:?}");
    let is_dict = matches!(site.field("composite_attributes"), Some(Attr::Dict(_)));
    ensure!(is_dict, "needs a dictionary as `composite_attributes`");
    infer_call(site)
}

fn run_callee(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let symbol = call.def.callee.and_then(|field| call.fields.get(field)?.as_symbol());
    machine.call(symbol.ok_or_else(|| Invalid("names no function".into()))?, call.operands.to_vec())
}
