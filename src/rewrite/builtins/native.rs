//! Calls the functions that the embedding program has written in Rust.

use crate::lang::Argument;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

pub(super) fn call(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let native = &evaluator.library.natives[evaluator.position(&arguments[0], evaluator.library.natives.len())?];
    let arguments = arguments[1..].iter().map(|argument| export(evaluator, argument)).collect::<Eval<Vec<_>>>()?;
    (native.run)(&arguments).map(import).ok_or(Stop::Undefined("a native function gives nothing"))
}

fn export(evaluator: &Evaluator<'_>, val: &Val) -> Eval<Argument> {
    Ok(match val {
        Val::Bool(value) => Argument::Bool(*value),
        Val::Float(_) | Val::Scalar(ir::Elem::Float(_), _) => Argument::Float(evaluator.float(val)?),
        Val::Int(_) | Val::Scalar(..) | Val::Dynamic => Argument::Int(evaluator.int(val)?),
        Val::List(items) => Argument::List(items.iter().map(|item| export(evaluator, item)).collect::<Eval<_>>()?),
        Val::Value(_) | Val::Op(_) | Val::Type(_) => Argument::Text(evaluator.ty(val)?.to_string()),
        _ => Argument::Text(
            evaluator.text(val).map(String::from).or_else(|_| evaluator.attr(val).map(|attr| attr.to_string()))?,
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
