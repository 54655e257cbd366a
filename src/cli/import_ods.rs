//! `rewright import-ods`

use std::path::PathBuf;

use ir::diagnostic::Diagnostic;

use super::{input, output, terminal};
use crate::error::Error;
use crate::{encoding, ods};

/// Turn a dialect's TableGen definitions into `op` items
///
/// Takes what `llvm-tblgen --dump-json Ops.td` prints, and lists what it could not carry over.
#[derive(clap::Args)]
pub struct Args {
    /// The JSON; `-` reads standard input
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    path: PathBuf,

    /// Take only the ops of this dialect
    #[arg(long, value_name = "NAME")]
    dialect: Option<String>,

    /// Write to this new file, such as DIALECT/ops.rw
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        if let Some(path) = self.output.as_ref().filter(|path| path.is_file()) {
            let report =
                Diagnostic::error(format!("{} exists, and may hold meanings that were added to it", path.display()));
            return Err(report.help("name another file, or delete that one").into());
        }
        let (name, bytes) = input::read(&self.path)?;
        let imported = ods::import(&*encoding::decode(&name, bytes)?, self.dialect.as_deref())?;
        output::write(self.output.as_deref(), |out| out.write_all(imported.text.as_bytes()))?;
        for (op, loss) in &imported.losses {
            terminal::say(format_args!("{op}: {loss}"));
        }
        terminal::say(format_args!("{} ops, {} with a format", imported.ops, imported.formats));
        Ok(())
    }
}
