//! Where modules come from: a path, or standard input.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ir::diagnostic::Diagnostic;
use ir::ops::Registry;

use super::via::Via;
use crate::driver;
use crate::encoding::{read_file, read_unchanged};
use crate::error::Error;
use crate::program::{Program, Unread};

/// The arguments of a command that reads one file of modules.
#[derive(clap::Args)]
pub struct Input {
    /// An MLIR module; `-` or nothing reads standard input
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::FilePath)]
    path: Option<PathBuf>,

    /// Treat the parts between `// -----` lines as separate modules
    #[arg(long)]
    split_input_file: bool,

    #[command(flatten)]
    pub via: Via,
}

impl Input {
    /// The file or, under `--split-input-file`, each of its parts.
    pub fn parts(&self) -> Result<Vec<Unread>, Error> {
        if self.path.is_none() && io::stdin().is_terminal() {
            let help = "name a file, pipe a module in, or pass `-` to type one";
            return Err(Diagnostic::error("no module to read").help(help).into());
        }
        let (name, bytes) = read(self.path())?;
        let file = Unread::new(&name, bytes)?;
        let parts = if self.split_input_file { file.split() } else { vec![file.whole()?] };
        Error::gather(parts.into_iter().map(|part| self.via.read(part)))
    }

    /// `-` for standard input.
    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or("-".as_ref())
    }

    pub fn is_file(&self) -> bool {
        self.path() != Path::new("-") && self.path().is_file()
    }

    /// Every module, or the errors of all that are invalid.
    pub fn programs(&self, known: &Arc<Registry>) -> Result<Vec<Program>, Error> {
        Error::gather(self.parts()?.iter().map(|part| driver::read(part, known)))
    }
}

/// A file of one module, or standard input for `-`.
pub fn whole(path: &Path, via: &Via) -> Result<Unread, Error> {
    let (name, bytes) = read(path)?;
    via.read(Unread::new(&name, bytes)?.whole()?)
}

/// The name and contents of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    if path != Path::new("-") {
        return Ok((path.display().to_string(), read_file(path)?));
    }
    let bytes = read_unchanged(io::stdin().lock(), || fs::metadata("/dev/stdin"));
    Ok(("<stdin>".into(), bytes.map_err(|error| Diagnostic::io("read", "standard input", &error))?))
}
