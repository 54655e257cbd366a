//! `rewright explain`

use interp::Numerics;
use ir::diagnostic::Diagnostic;
use itertools::Itertools;

use super::input::Input;
use super::rules::Choice;
use super::{check, output, terminal};
use crate::driver::Selection;
use crate::error::Error;
use crate::explain::explain;
use crate::lang::RuleId;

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
        let selection = self.choice.selection();
        let rules = selection.compile()?;
        // The same files give the same ids, and this has the rules that the run leaves out too.
        let all = Selection { numerics: Numerics::FastMath, skip: Vec::new(), ..selection.clone() }.compile()?;
        let library = &rules.library;
        let written = all
            .stages
            .iter()
            .flat_map(|(stage, _)| stage.rules())
            .copied()
            .unique()
            .filter(|&rule| !library.rules[rule].arms().is_empty());
        let is_own =
            |&rule: &RuleId| library.rules[rule].span.is_some_and(|span| library.files[span.file].bundled.is_none());
        let subjects: Vec<RuleId> = match &self.rule {
            Some(name) => written.clone().filter(|&rule| library.rules[rule].name == name.replace('-', "_")).collect(),
            None if written.clone().any(|rule| is_own(&rule)) => written.clone().filter(is_own).collect(),
            None => written.clone().collect(),
        };
        if let (Some(name), []) = (&self.rule, &subjects[..]) {
            let report = Diagnostic::error(format!("these rules have none called `{name}`"));
            return Err(report.suggest(name, written.map(|rule| &library.rules[rule].name)).into());
        }
        for program in self.input.programs(&rules.library.registry)? {
            let reports = explain(&rules, &subjects, selection.numerics, &program)?;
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
