//! `rewright apply`

use std::path::PathBuf;
use std::time::Instant;

use super::input::Input;
use super::{output, terminal};
use crate::error::Error;
use crate::program::SPLIT_MARKER;
use crate::text::Form;

/// Rewrite a module and print it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// A .rw file or a bundled name, with an optional `:ITEM`; repeat it to run several in order
    #[arg(short, long, value_name = "RULES", default_value = "optimize")]
    rules: Vec<String>,

    /// Write to this file, whole or not at all; it may be the input
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print every op in MLIR's generic form
    #[arg(long)]
    generic: bool,

    /// Leave out the closing summary
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let started = Instant::now();
        let programs = self.input.programs()?;
        let form = if self.generic { Form::Generic } else { Form::Custom };
        output::write(self.output.as_deref(), |out| {
            programs.iter().enumerate().try_for_each(|(index, program)| {
                if index > 0 {
                    writeln!(out, "\n{SPLIT_MARKER}")?;
                }
                program.print(form, out)
            })
        })?;
        if !self.quiet {
            let ops: usize = programs.iter().map(|program| program.module.walk(program.module.root()).count()).sum();
            terminal::say(format_args!("{ops} ops in {:.1?}", started.elapsed()));
        }
        Ok(())
    }
}
