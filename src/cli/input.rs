//! Where modules come from: a path, or standard input.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ir::diagnostic::Diagnostic;

use crate::encoding::{read_file, read_unchanged};
use crate::error::Error;
use crate::program::Program;

/// The arguments of a command that reads one file of modules.
#[derive(clap::Args)]
pub struct Input {
    /// An MLIR module; `-` or nothing reads standard input
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::FilePath)]
    path: Option<PathBuf>,

    /// Treat the parts between `// -----` lines as separate modules
    #[arg(long)]
    split_input_file: bool,
}

impl Input {
    /// The module or, under `--split-input-file`, one result for each part.
    pub fn parts(&self) -> Result<Vec<Result<Program, Error>>, Error> {
        if self.path.is_none() && io::stdin().is_terminal() {
            let help = "name a file, pipe a module in, or pass `-` to type one";
            return Err(Diagnostic::error("no module to read").help(help).into());
        }
        let path = self.path();
        if !self.split_input_file {
            return Ok(vec![program(path)]);
        }
        let (name, bytes) = read(path)?;
        Ok(Program::from_parts(&name, bytes))
    }

    /// `-` for standard input.
    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or("-".as_ref())
    }

    pub fn is_file(&self) -> bool {
        self.path() != Path::new("-") && self.path().is_file()
    }

    /// Every module, or the errors of all that are invalid.
    pub fn programs(&self) -> Result<Vec<Program>, Error> {
        Error::gather(self.parts()?)
    }
}

/// The one module in a file, or on standard input for `-`.
pub fn program(path: &Path) -> Result<Program, Error> {
    let (name, bytes) = read(path)?;
    Program::from_bytes(&name, bytes)
}

/// The name and contents of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    if path != Path::new("-") {
        return Ok((path.display().to_string(), read_file(path)?));
    }
    let bytes = read_unchanged(io::stdin().lock(), || fs::metadata("/dev/stdin"));
    Ok(("<stdin>".into(), bytes.map_err(|error| Diagnostic::io("read", "standard input", &error))?))
}
