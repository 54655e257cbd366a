//! The option that lets a module of other dialects run.

use std::sync::Arc;

use ir::diagnostic::Diagnostic;
use ir::verify::verify;

use crate::driver;
use crate::error::Error;
use crate::lang::Library;
use crate::program::Program;
use crate::rewrite::expand_meanings;

#[derive(clap::Args)]
pub struct Meanings {
    /// Run the ops that this .rw file or bundled name declares as their meanings; repeatable
    #[arg(long = "meanings", value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    names: Vec<String>,
}

impl Meanings {
    /// The declarations, if any were asked for.
    pub fn load(&self) -> Result<Option<Arc<Library>>, Error> {
        (!self.names.is_empty()).then(|| Ok(driver::load(&self.names, &[])?.0)).transpose()
    }
}

/// Replaces each op that has a meaning in `library`.
pub fn expand<'p>(library: Option<&Library>, programs: impl IntoIterator<Item = &'p mut Program>) -> Result<(), Error> {
    let Some(library) = library else { return Ok(()) };
    programs.into_iter().try_for_each(|program| {
        program.module.registry = Arc::clone(&library.registry);
        verify(&program.module).map_err(|violation| program.report(&violation))?;
        let Err(fault) = expand_meanings(library, &mut program.module, false) else { return Ok(()) };
        let mut report = Diagnostic::error("the meaning of an op cannot be built");
        if let Some(&span) = fault.spans.first() {
            report = library.label(report, span, format!("this {}", fault.message));
        }
        if let Some(&op) = fault.ops.first() {
            report = program.point_at(report, op, "this op");
        }
        Err(report.into())
    })
}
