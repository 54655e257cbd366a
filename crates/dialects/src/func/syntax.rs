//! The custom forms of functions and calls.

use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, Dict, Type};
use mlir::text::{Argument, Body, OpState, Parser, Printer, Read, View};

use crate::shared::syntax::{read_symbol_name, read_visibility, refuse_disputed, write_visibility};

/// ` private @name(%arg0: type {…}) -> (type {…}) attributes {…} { … }`
pub fn read_function(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    read_visibility(p, op);
    read_symbol_name(p, op)?;
    let (start, mut arguments) = (p.position(), Vec::new());
    let (inputs, input_attrs): (Vec<Type>, Vec<Dict>) = p.list("(", ")", |p| {
        let name = if p.at("%") { Some(p.value_name()?) } else { None };
        let ty = if name.is_some() { p.colon_type() } else { p.ty() }?;
        let (attrs, location) = (p.optional_dict()?, p.trailing_location()?);
        arguments.extend(name.map(|name| Argument { name, ty, location }));
        Ok((ty, attrs))
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return Err(p.error(start, "either every argument has a name or none does"));
    }
    let (results, result_attrs): (Vec<Type>, Vec<Dict>) = match p.eat("->") {
        true if p.at("(") => p.list("(", ")", |p| Ok((p.ty()?, p.optional_dict()?)))?,
        true => (vec![p.ty()?], Vec::new()),
        false => Default::default(),
    };
    op.set("function_type", Attr::Type(Type::function(&inputs, &results)));
    for (name, dicts) in [("arg_attrs", input_attrs), ("res_attrs", result_attrs)] {
        if dicts.iter().any(|dict| !dict.is_empty()) {
            op.set(name, Attr::Array(dicts.into_iter().map(Attr::Dict).collect()));
        }
    }
    p.keyword_attrs(op)?;
    let (start, has_body) = (p.position(), p.at("{") && !p.at("{-#"));
    let body = if has_body { p.region(&arguments)? } else { p.module.create_region() };
    if has_body && p.module.blocks(body).is_empty() {
        return Err(p.error(start, "a function's body can't be empty; a declaration has no braces"));
    }
    op.regions.push(body);
    Ok(())
}

/// The dictionaries of `count` arguments or results, if they can go beside their types.
fn inline_dicts<'a>(op: &'a View<'_>, name: &str, count: usize) -> Option<Vec<&'a Dict>> {
    let as_dict = |item: &'a Attr| if let Attr::Dict(dict) = item { Some(dict) } else { None };
    let dicts: Vec<&Dict> = op.get(name)?.as_array()?.iter().map(as_dict).collect::<Option<_>>()?;
    (dicts.len() == count && dicts.iter().any(|dict| !dict.is_empty())).then_some(dicts)
}

pub fn write_function(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let module = op.module;
    let [body] = op.regions().filter(|_| op.operands.is_empty() && op.results.is_empty())?;
    let (name, (inputs, results)) = (op.get("sym_name")?.as_str()?, op.get("function_type")?.as_type()?.signature()?);
    let entry = module.entry(body);
    if entry.is_some_and(|entry| module.types(module.arguments(entry))[..] != *inputs) {
        return None;
    }
    let input_attrs = inline_dicts(op, "arg_attrs", inputs.len());
    let result_attrs = inline_dicts(op, "res_attrs", results.len());
    write_visibility(p, op)?;
    p.text(" ").symbol(name).text("(").list(inputs.iter().enumerate(), |p, (index, &ty)| {
        let attrs = input_attrs.as_ref().map_or(&Dict::EMPTY, |dicts| dicts[index]);
        let Some(entry) = entry else { return p.ty(ty).optional_dict(attrs) };
        p.value(module.arguments(entry)[index]).text(": ").ty(ty).optional_dict(attrs);
        p.argument_location(module.argument_location(entry, index))
    });
    p.text(")");
    if let Some(dicts) = &result_attrs {
        p.text(" -> (").list(results.iter().zip(dicts), |p, (&ty, attrs)| p.ty(ty).optional_dict(attrs)).text(")");
    } else if !results.is_empty() {
        p.text(" -> ").result_types(results);
    }
    let mut shown = vec!["sym_name", "sym_visibility", "function_type"];
    shown.extend(input_attrs.and(Some("arg_attrs")).into_iter().chain(result_attrs.and(Some("res_attrs"))));
    p.keyword_attrs(op, &shown);
    if entry.is_some() { p.text(" ").region(module, body, Body::Bare).done() } else { p.done() }
}

/// ` @callee(%a, %b) <…> {…} : type`
pub fn read_call(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.set("callee", Attr::Symbol(p.symbol()?));
    p.parenthesized_operands(op)?;
    p.custom_properties(op)?;
    p.attrs_and_signature(op)
}

pub fn write_call(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (callee, []) = (op.get("callee")?.as_symbol()?, op.regions()?);
    refuse_disputed(op)?;
    p.text(" ").symbol(callee.as_str()).text("(").values(op.operands).text(")").attrs_and_signature(op, &["callee"])
}

/// ` %callee(%a, %b) arg_attrs = […] {…} : type`
pub fn read_indirect_call(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.push_operand(op)?;
    p.parenthesized_operands(op)?;
    while let Some(name) = ["arg_attrs", "res_attrs"].into_iter().find(|name| p.at(name)) {
        p.expect_key(name)?;
        op.set(name, p.attr()?);
    }
    p.attrs(op)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    op.type_all_operands(Type::function(&inputs, &results));
    op.results = results;
    p.assign_types(op, 1, &inputs)
}

pub fn write_indirect_call(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((&callee, arguments), []) = (op.operands.split_first()?, op.regions()?);
    refuse_disputed(op)?;
    let ty = Some(op.module.ty(callee)).filter(|&ty| ty == Type::function(&op.module.types(arguments), &op.results))?;
    p.text(" ").value(callee).text("(").values(arguments).text(")").attrs(op, &[]).text(" : ").ty(ty).done()
}

/// ` {…} @function : type`
pub fn read_constant(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.attrs(op)?;
    op.set("value", Attr::Symbol(p.symbol()?));
    p.colon_type().map(|ty| op.results.push(ty))
}

pub fn write_constant(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (function, result, []) = (op.get("value")?.as_symbol()?, op.result()?, op.plain()?);
    p.attrs(op, &["value"]).text(" ").symbol(function.as_str()).text(" : ").ty(result).done()
}
