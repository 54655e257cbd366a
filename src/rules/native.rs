//! Functions that the program which embeds rewright writes in Rust.

use std::sync::{Arc, LazyLock};

use super::builtins::Builtin;
use super::engine::{Engine, Eval, Stop};
use super::val::Val;

/// What a native function takes and gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A string. Types, cases and other attributes are passed as MLIR spells them, and a value as its type.
    Text(String),
    List(Vec<Argument>),
}

type Run = dyn Fn(&[Argument]) -> Option<Argument> + Send + Sync;

#[derive(Clone)]
pub struct Native {
    pub name: String,
    pub run: Arc<Run>,
}

/// Calls the library's native function at the position that its first argument gives.
pub(super) static CALL: LazyLock<Builtin> = LazyLock::new(|| {
    Builtin::new("native(position: int)", "", |engine, arguments| {
        let native = &engine.library.natives[engine.position(&arguments[0], engine.library.natives.len())?];
        let arguments = arguments[1..].iter().map(|argument| export(engine, argument)).collect::<Eval<Vec<_>>>()?;
        (native.run)(&arguments).map(import).ok_or(Stop::Undefined("a native function gives nothing"))
    })
});

fn export(engine: &Engine<'_>, val: &Val) -> Eval<Argument> {
    Ok(match val {
        Val::Bool(value) => Argument::Bool(*value),
        Val::Float(_) | Val::Scalar(ir::Elem::Float(_), _) => Argument::Float(engine.float(val)?),
        Val::Int(_) | Val::Scalar(..) | Val::Dynamic => Argument::Int(engine.int(val)?),
        Val::List(items) => Argument::List(items.iter().map(|item| export(engine, item)).collect::<Eval<_>>()?),
        Val::Value(_) | Val::Op(_) | Val::Type(_) => Argument::Text(engine.ty(val)?.to_string()),
        _ => Argument::Text(
            engine.text(val).map(String::from).or_else(|_| engine.attr(val).map(|attr| attr.to_string()))?,
        ),
    })
}

fn import(argument: Argument) -> Val {
    match argument {
        Argument::Bool(value) => value.into(),
        Argument::Int(value) => value.into(),
        Argument::Float(value) => value.into(),
        Argument::Text(text) => Val::string(&text),
        Argument::List(items) => Val::list(items.into_iter().map(import)),
    }
}
