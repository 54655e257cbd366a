//! The options that say in what format modules are written.

use std::path::Path;

use dialects::stablehlo::Version;
use ir::diagnostic::Diagnostic;
use mlir::text::Form;

use super::claims::Product;
use super::output;
use super::via::Via;
use crate::error::Error;
use crate::program::{Program, SPLIT_MARKER};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Emit {
    /// MLIR's text
    #[default]
    Text,
    /// A StableHLO portable artifact, inside the JAX export that it came in, if any
    Portable,
}

/// The arguments of a command that writes modules.
#[derive(clap::Args)]
pub struct Format {
    /// The output's format
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    emit: Emit,

    #[arg(long, value_name = "VERSION", help = format!(
        "The oldest StableHLO that must read a portable artifact [default: the input's own, or else {}]", Version::default()
    ))]
    target_version: Option<Version>,

    /// Print every op in MLIR's generic form
    #[arg(long)]
    generic: bool,

    /// Print `dense_resource` constants as `dense`, which is all that XLA takes
    #[arg(long)]
    inline_resources: bool,
}

impl Format {
    pub fn product(&self) -> Product {
        if self.emit == Emit::Portable { Product::Artifact } else { Product::Module }
    }

    /// Readies a program for this format, before rules run on it.
    pub fn prepare(&self, program: &mut Program) {
        if self.emit == Emit::Portable {
            program.set_target_version(self.target_version);
        }
    }

    /// Writes `programs` to `path`, or to standard output.
    pub fn write(&self, programs: &mut [Program], path: Option<&Path>, via: &Via) -> Result<(), Error> {
        if self.inline_resources {
            programs.iter_mut().try_for_each(Program::inline_resources)?;
        }
        let misused = |message: &str| Err(Diagnostic::error(message).into());
        match (self.emit, &*programs) {
            (Emit::Text, _) if self.target_version.is_some() => misused("`--target-version` needs `--emit portable`"),
            (Emit::Text, [program])
                if program.export.is_some() && path.is_some_and(|path| is_source(path, program)) =>
            {
                let loss =
                    format!("text in place of {} would lose what JAX saved with the module", program.source.name);
                Err(Diagnostic::error(loss).help("pass `--emit portable`, or name another output").into())
            }
            (Emit::Text, _) if via.is_set() && !self.generic => print_via(via, programs, path),
            (Emit::Text, _) => self.print(programs, path),
            (Emit::Portable, _) if self.generic => misused("`--generic` needs `--emit text`"),
            (Emit::Portable, [program]) => {
                let artifact = program.serialize()?;
                output::write(path, |out| out.write_all(&artifact))
            }
            (Emit::Portable, _) => misused("a portable artifact holds one module, but the input has several"),
        }
    }

    fn print(&self, programs: &[Program], path: Option<&Path>) -> Result<(), Error> {
        let form = if self.generic { Form::Generic } else { Form::Custom };
        output::write(path, |out| {
            programs.iter().enumerate().try_for_each(|(index, program)| {
                if index > 0 {
                    writeln!(out, "\n{SPLIT_MARKER}")?;
                }
                program.print(form, out)
            })
        })
    }
}

fn print_via(via: &Via, programs: &[Program], path: Option<&Path>) -> Result<(), Error> {
    let print = |program: &Program| {
        let mut generic = Vec::new();
        program.print(Form::Generic, &mut generic).map_err(|error| Diagnostic::io("print", "the module", &error))?;
        via.write(&generic, program.module.has_locations)
    };
    let texts = Error::gather(programs.iter().map(print))?.join(format!("{SPLIT_MARKER}\n").as_bytes());
    output::write(path, |out| out.write_all(&texts))
}

fn is_source(path: &Path, program: &Program) -> bool {
    path.canonicalize()
        .is_ok_and(|path| Path::new(&program.source.name).canonicalize().is_ok_and(|source| source == path))
}
