//! The bundled dialects that rule files declare. Each is loaded only for a module that can't be read without it.

use std::sync::{Arc, OnceLock};

use ir::ops::Registry;

use super::select::load;
use crate::error::Error;
use crate::lang::Library;
use crate::program::{Program, Unread};

static DECLARED: [(&str, OnceLock<Arc<Library>>); 4] =
    [("tosa", OnceLock::new()), ("memref", OnceLock::new()), ("vector", OnceLock::new()), ("mhlo", OnceLock::new())];

fn file(dialect: &str) -> String {
    format!("{dialect}/ops")
}

/// The bundled files that declare ops which `input` may hold.
pub fn declarations_for(input: &Unread) -> impl Iterator<Item = String> {
    DECLARED.iter().filter(|(dialect, _)| input.mentions(dialect)).map(|(dialect, _)| file(dialect))
}

/// Reads a module with the ops that are `known`, and if need be with those of the bundled dialects that it mentions.
pub fn read(input: &Unread, known: &Arc<Registry>) -> Result<Program, Error> {
    input.read(known).or_else(|error| {
        let mut wider = Arc::clone(known);
        for (dialect, library) in DECLARED.iter().filter(|(dialect, _)| input.mentions(dialect)) {
            let library =
                library.get_or_init(|| load(&[file(dialect)], &[]).expect("the bundled files are well formed").0);
            for &name in library.declarations.keys().filter(|&&name| !known.def(name).is_known()) {
                Arc::make_mut(&mut wider).define(library.def(name).clone());
            }
        }
        if Arc::ptr_eq(&wider, known) { Err(error) } else { input.read(&wider) }
    })
}
