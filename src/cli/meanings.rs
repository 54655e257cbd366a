//! The option that lets a module of other dialects run.

use std::sync::Arc;

use ir::diagnostic::Diagnostic;
use itertools::Itertools;

use crate::driver;
use crate::error::Error;
use crate::lang::Library;
use crate::program::{Program, Unread};
use crate::rewrite::expand_meanings;

#[derive(clap::Args)]
pub struct Meanings {
    /// Run the ops that this .rw file or bundled name declares as their meanings; repeatable
    #[arg(long = "meanings", value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    names: Vec<String>,
}

impl Meanings {
    /// The declarations that were asked for, and those of the bundled dialects that `inputs` mention.
    pub fn load(&self, inputs: &[Unread]) -> Result<Option<Arc<Library>>, Error> {
        let names =
            self.names.iter().cloned().chain(inputs.iter().flat_map(driver::declarations_for)).unique().collect_vec();
        (!names.is_empty()).then(|| Ok(driver::load(&names, &[])?.0)).transpose()
    }
}

/// Reads a module, and replaces each op that has a meaning in `library`.
pub fn runnable(library: Option<&Library>, input: &Unread) -> Result<Program, Error> {
    let Some(library) = library else { return input.read(dialects::bundled()) };
    let mut program = input.read(&library.registry)?;
    let Err(fault) = expand_meanings(library, &mut program.module, false) else { return Ok(program) };
    let mut report = Diagnostic::error("the meaning of an op cannot be built");
    if let Some(&span) = fault.spans.first() {
        report = library.label(report, span, format!("this {}", fault.message));
    }
    if let Some(&op) = fault.ops.first() {
        report = program.point_at(report, op, "this op");
    }
    Err(report.into())
}
