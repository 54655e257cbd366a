//! Custom forms that no template can give. Each is a reader beside its writer.
//!
//! Both deal with what follows the op's name, and know attributes by the names that MLIR gives them,
//! so the op need not be in the table. A writer returns `None` for an op that its form can't express,
//! and must do so before it writes a region or a dictionary.

mod arith;
mod cf;
mod check;
mod dataflow;
mod func;
mod linear;
mod reduce;
mod scf;
mod sdy;
mod stablehlo;
mod tensor;
mod tensorflow;

pub use self::cf::{export_fields, import_fields};
use super::read::{Argument, Draft, Parser, Read};
use super::write::{Printer, ResultNames, View};
use crate::ir::{Attr, Block, Elem, Location, Module, Name, Op, Region, Type, Types, Value, name};
use crate::ops;

pub type Reader = fn(&mut Parser<'_>, &mut Draft) -> Read<()>;
pub type Writer = fn(&mut Printer<'_>, &View<'_>) -> Option<()>;

/// Ops that share a reader and a writer.
type Forms = &'static [(&'static [&'static str], Reader, Writer)];

pub fn all() -> impl Iterator<Item = (&'static str, Reader, Writer)> {
    let families = [
        arith::FORMS,
        cf::FORMS,
        check::FORMS,
        dataflow::FORMS,
        func::FORMS,
        linear::FORMS,
        reduce::FORMS,
        scf::FORMS,
        sdy::FORMS,
        stablehlo::FORMS,
        tensor::FORMS,
        tensorflow::FORMS,
    ];
    families.into_iter().flatten().flat_map(|&(names, read, write)| names.iter().map(move |&name| (name, read, write)))
}

/// What MLIR calls an op's results, where it does not number them.
pub fn result_names(module: &Module, op: Op) -> ResultNames {
    let (name, count) = (module.name(op), module.results(op).len());
    let only = |stem: Name| ResultNames::from_slice(&[(stem, 1)]);
    if count == 1 && name == name!("stablehlo.constant") {
        let is_integer = module.ty(module.result(op, 0)).elem().is_some_and(|elem| elem.is_int() || elem == Elem::Bool);
        return only(if is_integer { name!("c") } else { name!("cst") });
    }
    if count == 1 && name == name!("arith.constant") {
        return only(arith::constant_name(module, op));
    }
    match ops::lookup(name) {
        Some(def) => one_stem_each(def.result_names, count),
        None if name.dialect() == "tensor" => one_stem_each(tensor::result_name(name).as_slice(), count),
        None => tensorflow::result_names(name, count),
    }
}

fn one_stem_each(stems: &[&str], results: usize) -> ResultNames {
    if stems.len() == results { stems.iter().map(|&stem| (stem.into(), 1)).collect() } else { ResultNames::new() }
}

/// What MLIR calls the arguments of an op's regions, where that is not `%arg`.
pub fn argument_name(module: &Module, op: Op) -> Option<Name> {
    (module.name(op) == name!("stablehlo.while")).then(|| name!("iterArg"))
}

/// Whether the custom form of `op` leaves out the locations of its regions' arguments.
pub fn hides_arguments(p: &Printer<'_>, module: &Module, op: Op) -> bool {
    module.name(op) == name!("stablehlo.reduce") && reduce::applied_op(p, &View::of(module, op)).is_some()
}

/// ` {…} %a, %b : type, type`
fn read_return(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    p.attrs(op)?;
    p.typed_operands(op).map(drop)
}

fn write_return(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.results.is_empty())?;
    write_typed_operands(p.attrs(op, &[]), op, op.operands)
}

/// ` %a, %b : type, type`, or nothing.
fn write_typed_operands(p: &mut Printer<'_>, op: &View<'_>, operands: &[Value]) -> Option<()> {
    if operands.is_empty() { p.done() } else { p.text(" ").typed_values(op.module, operands).done() }
}

/// ` {…} value`, where the value's type is the result's.
fn read_constant(p: &mut Parser<'_>, op: &mut Draft) -> Read<()> {
    p.attrs(op)?;
    let (start, value) = (p.position(), p.attr()?);
    op.results.push(type_of(&value).ok_or_else(|| p.error(start, "a constant needs a value that has a type"))?);
    op.set(name!("value"), value);
    Ok(())
}

fn write_constant(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (result, []) = (op.result()?, op.plain()?);
    let value = op.get("value").filter(|value| type_of(value) == Some(result))?;
    p.attrs(op, &["value"]).text(" ").attr(value).done()
}

fn type_of(value: &Attr) -> Option<Type> {
    match value {
        Attr::Bool(_) => Some(Elem::Bool.into()),
        Attr::Int(_, elem) => Some((*elem).into()),
        Attr::Float(_, kind) => Some(Elem::Float(*kind).into()),
        Attr::Opaque(text) => super::parse_type(text.rsplit_once(" : ")?.1).ok(),
        _ => value.elements_type(),
    }
}

/// `(%argument = %operand, …)`. The arguments are returned as a function of their types, which come later.
fn read_assignments(p: &mut Parser<'_>, op: &mut Draft) -> Read<impl Fn(&[Type]) -> Vec<Argument> + use<>> {
    let arguments: Vec<_> = p.list("(", ")", |p| {
        let argument = p.untyped_argument()?;
        p.expect("=")?;
        p.push_operand(op).map(|()| argument)
    })?;
    Ok(move |types: &[Type]| arguments.iter().zip(types).map(|(argument, &ty)| argument(ty)).collect())
}

fn write_assignments<'p, 'a>(p: &'p mut Printer<'a>, arguments: &[Value], operands: &[Value]) -> &'p mut Printer<'a> {
    let assignments = arguments.iter().zip(operands);
    p.text("(").list(assignments, |p, (&argument, &operand)| p.value(argument).text(" = ").value(operand)).text(")")
}

/// The entry block of `region`, if its arguments have these types and no location to lose.
fn implied_entry(p: &Printer<'_>, op: &View<'_>, region: Region, types: &[Type]) -> Option<Block> {
    let (module, entry) = (op.module, op.module.entry(region)?);
    let fits = module.types(module.arguments(entry))[..] == *types;
    (fits && p.implies_argument_locations(module, entry, &Location::UNKNOWN)).then_some(entry)
}

/// `-> types`, or nothing.
fn read_arrow_types(p: &mut Parser<'_>) -> Read<Types> {
    if p.eat("->") { p.result_types() } else { Ok(Types::new()) }
}

/// An `array<i32>` that says how many operands or results each group has.
fn segment_sizes(sizes: impl IntoIterator<Item = usize>) -> Attr {
    Attr::DenseArray(Elem::I32, sizes.into_iter().map(|size| size as i64).collect())
}

/// `values` in groups of the sizes that the attribute `name` gives.
fn segments<'v>(op: &View<'_>, name: &str, mut values: &'v [Value]) -> Option<Vec<&'v [Value]>> {
    let sizes = op.get(name)?.as_ints()?.iter();
    let groups = sizes.map(|&size| values.split_off(..usize::try_from(size).ok()?)).collect::<Option<_>>()?;
    values.is_empty().then_some(groups)
}

const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
