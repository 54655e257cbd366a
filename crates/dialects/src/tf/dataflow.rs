//! The ops that route values through a TensorFlow 1 graph. After their data they take any number of
//! control tokens, whose types are not written, and their last result is one too.

use ir::spell::{Spell, SpellAttr};
use ir::{Attr, Elem, Type, TypeKind, Types};
use mlir::text::{OpState, Parser, Printer, Read, View};

use super::executor::control;

pub const SWITCH: &str = "tf_executor.Switch";
pub const MERGE: &str = "tf_executor.Merge";
pub const ENTER: &str = "tf_executor.Enter";

const FRAME: [&str; 3] = ["frame_name", "parallel_iterations", "is_constant"];
const DEFAULT_PARALLEL_ITERATIONS: i64 = 10;

fn token() -> Type {
    Type::new(&TypeKind::Opaque("!tf_executor.token".into()))
}

/// Types the first operands as `data`, and the rest as control tokens.
fn type_operands(op: &mut OpState, data: &[Type]) {
    op.type_all_operands(control());
    op.type_first_operands(data);
}

/// The types of the data operands and of the results, when only the type `ty` is written.
fn short_signature(name: &str, ty: Type) -> (Types, Types) {
    let scalar = |elem| Type::tensor(&[], elem);
    let (data, results): (&[Type], &[Type]) = match name {
        SWITCH => (&[ty, scalar(Elem::Bool)], &[ty, ty, control()]),
        MERGE => (&[ty, ty], &[ty, scalar(Elem::I32), control()]),
        _ => (&[ty], &[ty, control()]),
    };
    (data.into(), results.into())
}

/// ` %data, %controls : type {…}`, where the type may be a function type. `Enter` names its frame before the colon.
pub fn read_routing(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.operands(op)?;
    if op.name == ENTER {
        p.expect("frame")?;
        op.set(FRAME[0], Attr::Str(p.string()?.into()));
        op.set(FRAME[1], Attr::i64(if p.eat(FRAME[1]) { p.int()? } else { DEFAULT_PARALLEL_ITERATIONS }));
        op.set(FRAME[2], Attr::Bool(p.eat("constant")));
    }
    let ty = p.colon_type()?;
    let signature = ty.signature().map(|(data, results)| (data.into(), results.into()));
    let (data, results) = signature.unwrap_or_else(|| short_signature(op.name.as_str(), ty));
    type_operands(op, &data);
    op.results = results;
    p.attrs(op)
}

pub fn write_routing(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let (name, &ty, []) = (op.module.name(op.op), op.results.first()?, op.regions()?);
    let (data, results) = short_signature(name.as_str(), ty);
    (results == op.results && has_operands(op, &data)).then_some(())?;
    p.text(" ").values(op.operands);
    if name == ENTER {
        p.text(" frame ").string(op.get(FRAME[0])?.as_str()?.as_bytes());
        let iterations = op.get(FRAME[1])?.as_int()?;
        if iterations != DEFAULT_PARALLEL_ITERATIONS {
            p.text(" parallel_iterations ").int(iterations);
        }
        p.text_if(op.get(FRAME[2])?.as_bool()?, " constant");
    }
    p.text(" : ").ty(ty).attrs(op, if name == ENTER { &FRAME } else { &[] }).done()
}

/// Whether the operands are `data` and then control tokens.
fn has_operands(op: &View<'_>, data: &[Type]) -> bool {
    op.operand_types().strip_prefix(data).is_some_and(|rest| rest.iter().all(|&ty| ty == control()))
}

/// ` %controls {…}`
pub fn read_trigger(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.operands(op)?;
    type_operands(op, &[]);
    op.results.push(control());
    p.attrs(op)
}

pub fn write_trigger(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    op.regions::<0>().filter(|_| op.result() == Some(control()) && has_operands(op, &[]))?;
    // Without operands, the results of the next op would be read as them.
    op.operands.first()?;
    p.text(" ").values(op.operands).attrs(op, &[]).done()
}

/// ` : type {…}`
pub fn read_source(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    op.results.extend([p.colon_type()?, token(), control()]);
    p.attrs(op)
}

pub fn write_source(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((&ty, rest), []) = (op.results.split_first()?, op.plain()?);
    (rest == [token(), control()]).then(|| _ = p.text(" : ").ty(ty).attrs(op, &[]))
}

/// `[%token] %data, %controls : type {…}`
pub fn read_sink(p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
    p.between("[", "]", |p| p.push_operand(op))?;
    p.operands(op)?;
    type_operands(op, &[token(), p.colon_type()?]);
    p.attrs(op)
}

pub fn write_sink(p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let ((&source, rest), []) = (op.operands.split_first()?, op.regions()?);
    let ty =
        Some(op.module.ty(*rest.first()?)).filter(|&ty| op.results.is_empty() && has_operands(op, &[token(), ty]))?;
    p.text("[").value(source).text("] ").values(rest).text(" : ").ty(ty).attrs(op, &[]).done()
}
