//! MLIR's `func`: functions and calls.

pub(crate) mod syntax;

use draw::Drawn;
use ir::ops::{
    Cost, Dialect, DialectTraits, Field, FieldKind, Invalid, OpDef, Purpose, RegionDef, Site, Traits, ensure,
};
use ir::{Attr, Module, Op, Type, Types};
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::{ShortInside, WithSyntax};

use crate::shared::call::{callee, infer_application, run_callee};
use crate::shared::control::{check_equal, no_types, parent_among, terminator};
use crate::shared::syntax::{read_return, write_return};

const LAYOUTS: Rows = &[
    ("call", "callee"),
    ("call", "callee no_inline?"),
    ("call", "arg_attrs? callee no_inline? res_attrs?"),
    ("call_indirect", "arg_attrs? res_attrs?"),
    ("constant", "value"),
    ("func", "arg_attrs? function_type res_attrs? sym_name sym_visibility?"),
    ("func", "arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility?"),
    ("func", "arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility? dlti?"),
];

pub fn dialect() -> Dialect {
    Dialect::new("func", ops())
        .traits(DialectTraits::CLOSED | DialectTraits::NEUTRAL)
        .with(Encoding::of_properties(LAYOUTS))
}

fn ops() -> Vec<OpDef> {
    let visibility = Field::new("sym_visibility", FieldKind::Str).optional();
    let interface = ["arg_attrs", "res_attrs"].map(|name| Field::new(name, FieldKind::Any).optional());
    let no_inline = Field::new("no_inline", FieldKind::Unit).optional();
    let body = RegionDef::new("body", "func.return", |site| Ok(signature(site)?.0.into()));
    vec![
        OpDef::new("func.func", &[], infer_function)
            .fields([Field::new("sym_name", FieldKind::Str), Field::new("function_type", FieldKind::Type)])
            .fields([visibility, no_inline])
            .fields(interface)
            .region(RegionDef { many_blocks: true, may_be_empty: true, ..body })
            .results(0)
            .traits(Traits::ISOLATED)
            .effectful()
            .syntax(syntax::read_function, syntax::write_function)
            .verify(verify_function)
            .exact(Cost::Serial)
            .serves(Purpose::Function),
        terminator("func.return", &["..operands"])
            .syntax(read_return, write_return)
            .verify(verify_return)
            .serves(Purpose::Return)
            .with(ShortInside("func.func")),
        OpDef::new("func.call", &["..operands"], infer_call)
            .fields([Field::new("callee", FieldKind::Symbol), no_inline])
            .fields(interface)
            .variadic_results()
            .calls("callee")
            .syntax(syntax::read_call, syntax::write_call)
            .eval_general(run_callee)
            .symbolic()
            .exact(Cost::Serial)
            .serves(Purpose::Call)
            .with(ShortInside("func.func"))
            .drawn(draw::call),
        OpDef::new("func.constant", &[], |site| Ok([callee(site)?].into_iter().collect()))
            .fields([Field::new("value", FieldKind::Symbol)])
            .calls("value")
            .syntax(syntax::read_constant, syntax::write_constant)
            .exact(Cost::Serial)
            .with(ShortInside("func.func"))
            .drawn(draw::guess),
        OpDef::new("func.call_indirect", &["callee", "..operands"], infer_indirect_call)
            .fields(interface)
            .variadic_results()
            .effectful()
            .syntax(syntax::read_indirect_call, syntax::write_indirect_call)
            .rounding(Cost::Serial)
            .with(ShortInside("func.func"))
            .drawn(draw::guess),
    ]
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

fn infer_call(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_application(site, callee(site)?, &site.operands)
}

fn infer_indirect_call(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_application(site, site.operands[0], site.group(1))
}
