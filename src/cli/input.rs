//! Where modules come from: a path, or standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::MmapOptions;

use crate::diagnostic::{Diagnostic, Source};
use crate::encoding::read_file;
use crate::error::Error;
use crate::program::Program;

const LEAST_MAPPED_BYTES: u64 = 64 << 20;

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
        let path = self.path.as_deref().unwrap_or("-".as_ref());
        if !self.split_input_file {
            return Ok(vec![program(path)]);
        }
        let (name, bytes) = read(path)?;
        Ok(Program::from_parts(&name, bytes))
    }

    pub fn is_file(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path != Path::new("-") && path.is_file())
    }

    /// Every module, or the errors of all that are invalid.
    pub fn programs(&self) -> Result<Vec<Program>, Error> {
        Error::gather(self.parts()?)
    }
}

/// The one module in a file, or on standard input for `-`.
pub fn program(path: &Path) -> Result<Program, Error> {
    if let Some(source) = mapped(path) {
        return Program::from_source(&source);
    }
    let (name, bytes) = read(path)?;
    Program::from_bytes(&name, bytes)
}

/// A large file of plain text, mapped for the rest of the process. Filling fresh memory would cost more than all else.
fn mapped(path: &Path) -> Option<Arc<Source>> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() >= LEAST_MAPPED_BYTES && path != Path::new("-"))?;
    let file = File::open(path).ok()?;
    // SAFETY: no other program may edit the input in place meanwhile, as with any compiler. Our own `-o` swaps in a new
    // file, and leaves this one as it is.
    let map = unsafe { MmapOptions::new().populate().map(&file) }.ok()?;
    Source::borrow(&path.display().to_string(), &Box::leak(Box::new(map))[..])
}

/// The name and contents of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    if path != Path::new("-") {
        return Ok((path.display().to_string(), read_file(path)?));
    }
    let mut bytes = Vec::new();
    io::stdin().lock().read_to_end(&mut bytes).map_err(|error| Diagnostic::io("read", "standard input", &error))?;
    Ok(("<stdin>".into(), bytes))
}
