//! The pieces that the custom forms of several dialects share.

use ir::ops::Registry;
use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Block, Elem, Location, Region, Type, Types, Value, name};
use mlir::text::{self, Argument, OpState, Parser, Printer, Read, View};

use crate::Arc;

/// ` {…} %a, %b : type, type`
pub fn read_return(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.attrs(op)?;
    p.typed_operands(op).map(drop)
}

pub fn write_return(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.results.is_empty())?;
    write_typed_operands(p.attrs(op, &[]), op, op.operands)
}

/// ` %a, %b : type, type`, or nothing.
pub fn write_typed_operands(p: &mut Printer<'_>, op: &View<'_>, operands: &[Value]) -> Option<()> {
    if operands.is_empty() { p.done() } else { p.text(" ").typed_values(op.module, operands).done() }
}

/// ` {…} value`, where the value's type is the result's.
pub fn read_constant(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.attrs(op)?;
    let (start, value) = (p.position(), p.attr()?);
    op.results
        .push(type_of(p.registry, &value).ok_or_else(|| p.error(start, "a constant needs a value that has a type"))?);
    op.set(name!("value"), value);
    Ok(())
}

pub fn write_constant(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (result, []) = (op.result()?, op.plain()?);
    let value = op.get("value").filter(|value| type_of(&op.module.registry, value) == Some(result))?;
    p.attrs(op, &["value"]).text(" ").attr(value).done()
}

pub fn type_of(registry: &Arc<Registry>, value: &Attr) -> Option<Type> {
    match value {
        Attr::Bool(_) => Some(Elem::Bool.into()),
        Attr::Int(_, elem) => Some((*elem).into()),
        Attr::Float(_, kind) => Some(Elem::Float(*kind).into()),
        Attr::Opaque(text) => text::parse_type(registry, text.rsplit_once(" : ")?.1).ok(),
        _ => value.elements_type(),
    }
}

/// `(%argument = %operand, …)`. The arguments are returned as a function of their types, which come later.
pub fn read_assignments(p: &mut Parser<'_>, op: &mut OpState) -> Read<impl Fn(&[Type]) -> Vec<Argument> + use<>> {
    let arguments: Vec<_> = p.list("(", ")", |p| {
        let argument = p.untyped_argument()?;
        p.expect("=")?;
        p.push_operand(op).map(|()| argument)
    })?;
    Ok(move |types: &[Type]| arguments.iter().zip(types).map(|(argument, &ty)| argument(ty)).collect())
}

pub fn write_assignments<'p, 'a>(
    p: &'p mut Printer<'a>,
    arguments: &[Value],
    operands: &[Value],
) -> &'p mut Printer<'a> {
    let assignments = arguments.iter().zip(operands);
    p.text("(").list(assignments, |p, (&argument, &operand)| p.value(argument).text(" = ").value(operand)).text(")")
}

/// The entry block of `region`, if its arguments have these types and no location to lose.
pub fn implied_entry(p: &Printer<'_>, op: &View<'_>, region: Region, types: &[Type]) -> Option<Block> {
    let (module, entry) = (op.module, op.module.entry(region)?);
    let fits = module.types(module.arguments(entry))[..] == *types;
    (fits && p.implies_argument_locations(module, entry, &Location::UNKNOWN)).then_some(entry)
}

/// `-> types`, or nothing.
pub fn read_arrow_types(p: &mut Parser<'_>) -> Read<Types> {
    if p.eat("->") { p.result_types() } else { Ok(Types::new()) }
}

/// An `array<i32>` that says how many operands or results each group has.
pub fn segment_sizes(sizes: impl IntoIterator<Item = usize>) -> Attr {
    Attr::DenseArray(Elem::I32, sizes.into_iter().map(|size| size as i64).collect())
}

/// `values` in groups of the sizes that the attribute `name` gives.
pub fn segments<'v>(op: &View<'_>, name: &str, mut values: &'v [Value]) -> Option<Vec<&'v [Value]>> {
    let sizes = op.get(name)?.as_ints()?.iter();
    let groups = sizes.map(|&size| values.split_off(..usize::try_from(size).ok()?)).collect::<Option<_>>()?;
    values.is_empty().then_some(groups)
}

pub const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

/// `@name`, as the string `sym_name`.
pub fn read_symbol_name(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.symbol().map(|name| op.set("sym_name", Attr::string(name.as_str())))
}

pub fn read_visibility(p: &mut Parser<'_>, op: &mut OpState) {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|word| p.eat(word)) {
        op.set("sym_visibility", Attr::string(visibility));
    }
}

pub fn write_visibility(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let Some(visibility) = op.get("sym_visibility") else { return p.done() };
    p.text(" ").text(visibility.as_str().filter(|word| VISIBILITIES.contains(word))?).done()
}

/// Older MLIR takes these properties only in a custom form's `{…}`, and newer MLIR only outside it. Both read the
/// generic form.
pub fn refuse_disputed(op: &View<'_>) -> Option<()> {
    let is_disputed = |name: &str| op.get(name).is_some();
    (!["arg_attrs", "no_inline", "res_attrs", "sym_visibility"].into_iter().any(is_disputed)).then_some(())
}
