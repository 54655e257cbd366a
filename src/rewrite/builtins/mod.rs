//! What the built-ins do, one file to a topic. Their signatures are in `lang::builtins`.

mod building;
mod clusters;
mod editing;
mod functions;
mod linking;
mod lists;
mod maps;
mod native;
mod numbers;
mod ops;
mod regions;
mod strings;
mod structures;
mod threading;
mod types;

use super::{Eval, Evaluator, Val};
use crate::lang::builtins::{Builtin, BuiltinId, Lists};
use crate::lang::ty::Kind;

/// The receiver of a method or property is its first argument.
type Run = fn(&mut Evaluator<'_>, &[Val]) -> Eval;

#[inline]
pub fn run(id: BuiltinId) -> Run {
    match id {
        BuiltinId::Lists(builtin) => lists::run(builtin),
        BuiltinId::Numbers(builtin) => numbers::run(builtin),
        BuiltinId::Strings(builtin) => strings::run(builtin),
        BuiltinId::Types(builtin) => types::run(builtin),
        BuiltinId::Structures(builtin) => structures::run(builtin),
        BuiltinId::Maps(builtin) => maps::run(builtin),
        BuiltinId::Ops(builtin) => ops::run(builtin),
        BuiltinId::Regions(builtin) => regions::run(builtin),
        BuiltinId::Building(builtin) => building::run(builtin),
        BuiltinId::Threading(builtin) => threading::run(builtin),
        BuiltinId::Editing(builtin) => editing::run(builtin),
        BuiltinId::Functions(builtin) => functions::run(builtin),
        BuiltinId::Linking(builtin) => linking::run(builtin),
        BuiltinId::Clusters(builtin) => clusters::run(builtin),
        BuiltinId::Native => native::call,
    }
}

/// Any other is taken to go through all of each argument.
#[inline]
pub fn pays_as_it_goes(id: BuiltinId) -> bool {
    use Lists::*;
    matches!(id, BuiltinId::Lists(Len | IsEmpty | First | Last | All | Any | Fold | Locate))
}

/// The overload whose first parameter is of the first argument's own kind, or else the first.
#[inline]
pub fn choose(overloads: &[&'static Builtin], arguments: &[Val]) -> &'static Builtin {
    let takes = |builtin: &&&Builtin| {
        let wanted = builtin.parameters[0];
        match &arguments[0] {
            Val::List(_) => wanted.depth > 0,
            Val::Value(_) => wanted.is(Kind::Value),
            Val::Op(_) => wanted.is(Kind::Op),
            Val::Symbol(_) | Val::Outlined(..) => wanted.is(Kind::Func),
            Val::Region(_) => wanted.is(Kind::Region),
            Val::Type(_) => wanted.is(Kind::Type),
            Val::Attr(ir::Attr::Str(_)) => wanted.is(Kind::Str),
            Val::Attr(_) => wanted.is(Kind::Attr),
            _ => wanted.is_number(),
        }
    };
    if let [only] = overloads { only } else { overloads.iter().find(takes).unwrap_or(&overloads[0]) }
}
