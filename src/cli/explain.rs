//! `rewright explain`

use itertools::Itertools;

use super::input::Input;
use super::rules::Choice;
use super::{check, output, terminal};
use crate::error::Error;
use crate::explain::{explain, subjects};

/// Say why a rule does not fire
///
/// Runs the rules as `apply` would. For each of your own that never fires, it shows the nearest misses in the program:
/// the sub-pattern, field or guard clause that failed, beside the op that it failed on.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    choice: Choice,

    /// Explain only this rule, which may be a bundled one
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,

    /// Print one JSON object for each report
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let rules = self.choice.selection().compile()?;
        let subjects = subjects(&rules, self.rule.as_deref())?;
        for program in self.input.programs(&rules.library.registry)? {
            let accounts = explain(&rules, &subjects, &program)?;
            let reports = accounts.into_iter().flat_map(|account| account.reports).collect_vec();
            if self.json {
                output::write(None, |out| {
                    reports.iter().try_for_each(|report| writeln!(out, "{}", check::to_json(report)))
                })?;
            } else {
                terminal::report(&reports);
            }
        }
        Ok(())
    }
}
