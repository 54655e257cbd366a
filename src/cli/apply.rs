//! `rewright apply`

use std::path::PathBuf;
use std::time::Instant;

use super::format::Format;
use super::input::Input;
use super::terminal;
use crate::error::Error;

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

    #[command(flatten)]
    format: Format,

    /// Leave out the closing summary
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let started = Instant::now();
        let programs = self.input.programs()?;
        self.format.write(&programs, self.output.as_deref())?;
        if !self.quiet {
            let ops: usize = programs.iter().map(|program| program.module.walk(program.module.root()).count()).sum();
            terminal::say(format_args!("{ops} ops in {:.1?}", started.elapsed()));
        }
        Ok(())
    }
}
