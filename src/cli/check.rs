//! `rewright check`

use ir::diagnostic::{Diagnostic, Severity};
use serde_json::json;

use super::rules::Settings;
use super::{output, terminal};
use crate::driver;
use crate::error::Error;

/// Parse and type-check rules
///
/// Reports every error at once, and warns of unused names and of arms that an earlier arm hides.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names
    #[arg(required = true, value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    #[command(flatten)]
    settings: Settings,

    /// Fail if there is a warning
    #[arg(long)]
    deny_warnings: bool,

    /// Print one JSON object for each error and warning
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let loaded = driver::load(&self.rules, &self.settings.values);
        if self.json {
            let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, |(library, _)| &library.warnings);
            output::write(None, |out| {
                diagnostics.iter().try_for_each(|diagnostic| writeln!(out, "{}", to_json(diagnostic)))
            })?;
        }
        let (library, selected) = loaded?;
        terminal::report(&library.warnings);
        let rules: usize = itertools::Itertools::unique(
            selected.iter().flat_map(|(_, stages)| stages).flat_map(|stage| stage.rules()),
        )
        .count();
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let warnings = library.warnings.len();
        terminal::say(format_args!("{rules} rule{}, no errors, {warnings} warning{}", plural(rules), plural(warnings)));
        if self.deny_warnings && warnings > 0 { Err(Error::failed_check([])) } else { Ok(()) }
    }
}

pub(super) fn to_json(diagnostic: &Diagnostic) -> serde_json::Value {
    let label = diagnostic.labels.first();
    json!({
        "severity": match diagnostic.severity { Severity::Error => "error", Severity::Warning => "warning", Severity::Note => "note" },
        "message": diagnostic.message,
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "file": label.map(|label| &label.source.name),
        "line": label.map(|label| label.source.line_at(label.range.start)),
    })
}
