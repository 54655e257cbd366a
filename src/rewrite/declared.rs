//! Gives the entries of declared ops their behaviour, so that the layers below treat them like any other.

use std::sync::{Arc, Weak};

use ir::ops::{Invalid, OpDef};
use ir::{Module, Name, Op, Types};
use mlir::text::DeclaredResults;

use super::{Dataflow, Evaluator, State};
use crate::lang::Library;
use crate::lang::declaration::Declaration;

/// Where a declared op finds its expressions. The library owns the registry, so this does not own it back.
struct Declarations(Weak<Library>);

/// Makes a checked library ready to run.
pub fn link(mut library: Library) -> Arc<Library> {
    if library.declarations.is_empty() {
        return library.into();
    }
    Arc::new_cyclic(|this| {
        let registry = Arc::make_mut(&mut library.registry);
        for (&name, declaration) in &library.declarations {
            let def = registry.def(name).clone().with(Declarations(Weak::clone(this))).with(DeclaredResults(results));
            registry.define(OpDef {
                verify: Some(verify),
                has_default: Some(has_default),
                pure_if: declaration.pure_if.is_some().then_some(is_pure),
                ..def
            });
        }
        library
    })
}

fn verify(module: &Module, op: Op) -> Result<(), Invalid> {
    evaluate(module, op, |evaluator, declaration| evaluator.verify_declared(op, declaration)).unwrap_or(Ok(()))
}

fn results(module: &Module, op: Op) -> Option<Types> {
    evaluate(module, op, |evaluator, declaration| {
        evaluator.declared_slots(op, declaration).and_then(|slots| evaluator.declared_results(declaration, &slots)).ok()
    })?
}

fn has_default(module: &Module, op: Op, field: Name) -> bool {
    evaluate(module, op, |evaluator, declaration| evaluator.is_declared_default(op, declaration, field)) == Some(true)
}

fn is_pure(module: &Module, op: Op) -> bool {
    evaluate(module, op, |evaluator, declaration| evaluator.is_declared_pure(op, declaration)) == Some(true)
}

/// Gives nothing once the library has gone, when the op is as good as unknown.
fn evaluate<T>(module: &Module, op: Op, ask: impl FnOnce(&mut Evaluator<'_>, &Declaration) -> T) -> Option<T> {
    let library = module.def(op).interfaces.get::<Declarations>()?.0.upgrade()?;
    let (declaration, mut state) = (library.declaration(module.def(op))?, State::new(op));
    Some(ask(&mut Evaluator::reading(&library, Dataflow { module, classes: None }, &mut state), declaration))
}
