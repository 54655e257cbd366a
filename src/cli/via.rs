//! `--via`: custom forms that only the user's own tool can read and write.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use ir::diagnostic::Diagnostic;

use crate::error::Error;
use crate::program::Unread;

#[derive(clap::Args)]
#[group(skip)]
pub struct Via {
    /// Read and write custom forms through this program, such as mlir-opt or torch-mlir-opt
    #[arg(long = "via", value_name = "TOOL", value_hint = clap::ValueHint::CommandName)]
    tool: Option<PathBuf>,
}

impl Via {
    pub fn is_set(&self) -> bool {
        self.tool.is_some()
    }

    /// `input` in generic form, if there is a tool.
    pub fn read(&self, input: Unread) -> Result<Unread, Error> {
        let Some(tool) = &self.tool else { return Ok(input) };
        let has_locations =
            matches!(input, Unread::Binary(..)) || memchr::memmem::find(input.bytes(), b"loc(").is_some();
        let generic = self.run(input.name(), input.bytes(), &["--mlir-print-op-generic"], has_locations)?;
        Unread::new(&format!("{}, as {} prints it", input.name(), tool.display()), generic)
    }

    /// The text of a module in generic form, as the tool prints it.
    pub fn write(&self, generic: &[u8], has_locations: bool) -> Result<Vec<u8>, Error> {
        self.run("the rewritten module", generic, &[], has_locations)
    }

    fn run(&self, what: &str, input: &[u8], flags: &[&str], has_locations: bool) -> Result<Vec<u8>, Error> {
        let Some(tool) = &self.tool else { return Ok(input.into()) };
        let cannot_run = |error| Diagnostic::io("run", tool.display(), &error);
        let mut command = Command::new(tool);
        command.arg("--allow-unregistered-dialect").args(flags).args(has_locations.then_some("--mlir-print-debuginfo"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // A tool that stops reading says why by its status.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        });
        let output = output.map_err(cannot_run)?;
        if output.status.success() && !output.stdout.is_empty() {
            return Ok(output.stdout);
        }
        let how =
            if output.status.success() { "printed nothing".into() } else { format!("failed ({})", output.status) };
        let report = Diagnostic::error(format!("{} {how} on {what}", tool.display()));
        let said = String::from_utf8_lossy(output.stderr.trim_ascii());
        Err(if said.is_empty() { report } else { report.note(said) }.into())
    }
}
