//! `rewright completions`

use clap::CommandFactory;

use super::{Cli, output};
use crate::error::Error;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "For example, add this to ~/.bashrc:\n  source <(rewright completions bash)")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        // Into memory first, since the generator panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rewright", &mut script);
        output::write(None, |out| out.write_all(&script))
    }
}
