//! `rewright test`

use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::rules::Settings;
use super::{output, terminal};
use crate::error::Error;
use crate::lang::bundled_names;
use crate::lang::library::Test;
use crate::{driver, test_items};

/// Run the `test` items in rule files
///
/// A file brings the tests of the folder that has its name, and `FILE:ITEM` only those that run a rule of that item.
/// Programs are compared as graphs: value names, the order of independent ops and of commutative operands, repeated
/// constants, spelled-out defaults and the names of private functions do not count.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names [default: every bundled file]
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each test
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let names = if self.rules.is_empty() { bundled_names().into_iter().map_into().collect() } else { self.rules };
        let (library, selected) = driver::load(&names, &self.settings.values)?;
        let of_each = names.iter().zip(&selected).flat_map(|(name, (file, stages))| {
            test_items::selected(&library, *file, driver::split_item(name).1.map(|_| &stages[..]))
        });
        let tests: Vec<&Test> = of_each.unique_by(|test| test.span).collect();
        if tests.is_empty() {
            let nothing = Diagnostic::error(format!("nothing was checked: there is no test of {}", names.join(", ")));
            return Err(nothing.help("add a `test` item, or check rules without one by `rewright fuzz`").into());
        }
        let outcomes: Vec<_> = tests.par_iter().map(|test| test_items::run(&library, test)).collect();
        if self.json {
            output::write(None, |out| {
                tests.iter().zip(&outcomes).try_for_each(|(test, outcome)| {
                    let (file, failure) = (&library.files[test.span.file].source.name, outcome.as_ref().err());
                    let message = failure.map(Error::to_string);
                    writeln!(
                        out,
                        "{}",
                        json!({"test": test.name, "file": file, "passed": failure.is_none(), "message": message})
                    )
                })
            })?;
        }
        let failures: Vec<Error> = outcomes.into_iter().filter_map(Result::err).collect();
        terminal::report(failures.iter().flat_map(Error::diagnostics));
        let plural = if tests.len() == 1 { "" } else { "s" };
        terminal::say(format_args!("{} test{plural}, {} failed", tests.len(), failures.len()));
        if failures.is_empty() { Ok(()) } else { Err(Error::failed_check([])) }
    }
}
