//! `rewright lsp`

use std::io;

use ir::diagnostic::Diagnostic;

use crate::error::Error;
use crate::lsp::Phase;

/// Run the language server for rule files on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Accepted because clients pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let served = crate::lsp::serve(&mut io::stdin().lock(), &mut io::stdout().lock());
        match served {
            Ok(Phase::ShutDown) => Ok(()),
            Ok(_) => Err(Error::failed_check([Diagnostic::error("the editor left without a `shutdown` request")])),
            Err(error) => Err(Diagnostic::error(format!("the connection to the editor failed: {error}")).into()),
        }
    }
}
