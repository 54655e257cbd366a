//! `rewright compare`

use std::path::PathBuf;

use interp::{Agreement, Comparer, Comparison, Numerics};
use ir::Name;
use ir::diagnostic::Diagnostic;
use serde_json::{Value, json};

use super::execution::{Execution, mention_opaque};
use super::meanings::{self, Meanings};
use super::via::Via;
use super::{input, output, terminal};
use crate::error::Error;
use crate::program::running;

/// Run two modules on the same inputs and report the first difference
///
/// Compares the effects and results of @main or, without one, of every public function. When few results are finite it
/// draws arguments again in other ranges, and fails as inconclusive if that does not help.
#[derive(clap::Args)]
pub struct Args {
    /// The module that says what is right; `-` reads standard input
    #[arg(value_name = "A", value_hint = clap::ValueHint::FilePath)]
    first: PathBuf,

    /// The module to hold to it
    #[arg(value_name = "B", value_hint = clap::ValueHint::FilePath)]
    second: PathBuf,

    /// How alike floats must be
    #[arg(long, value_name = "LEVEL", value_parser = super::choices::numerics(), default_value_t)]
    numerics: Numerics,

    /// Under loose numerics, the error allowed as a share of a tensor's largest value [default: by float type]
    #[arg(long, value_name = "X", requires = "numerics", value_parser = share)]
    tolerance: Option<f64>,

    /// Print one JSON object for each function
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    meanings: Meanings,

    #[command(flatten)]
    via: Via,

    #[command(flatten)]
    execution: Execution,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share: &f64| share.is_finite() && *share >= 0.0).ok_or("expected a number such as 1e-4")
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let inputs = [input::whole(&self.first, &self.via)?, input::whole(&self.second, &self.via)?];
        let library = self.meanings.load(&inputs)?;
        let (first, second) =
            (meanings::runnable(library.as_deref(), &inputs[0])?, meanings::runnable(library.as_deref(), &inputs[1])?);
        let (functions, arrays) = (first.entry_points(self.execution.function.as_deref())?, self.execution.arrays()?);
        if functions.is_empty() {
            let nothing = Diagnostic::error(format!("{} has no public function to compare", first.source.name));
            return Err(nothing.help("name one with `--function`").into());
        }
        let compare = |function| {
            let (programs, name) = ([&first, &second], first.function_name(function));
            let comparer = self.execution.comparer(programs, function, &arrays, self.numerics)?;
            let comparison =
                running::compare_programs(&Comparer { tolerance: self.tolerance, ..comparer }, programs, function)?;
            mention_opaque(&comparison.opaque);
            if self.json {
                output::write(None, |out| writeln!(out, "{}", to_json(name, &comparison)))?;
            }
            if let Some(objection) = running::objection(&comparison, programs, name, self.execution.seed) {
                return Err(Error::failed_check([objection]));
            }
            let (runs, plural) = (comparison.runs, if comparison.runs == 1 { "" } else { "s" });
            terminal::say(format_args!(
                "@{name} agrees in {runs} run{plural}, under {} numerics{}",
                self.numerics,
                running::exceptions(&comparison)
            ));
            Ok(())
        };
        Error::gather(functions.into_iter().map(compare)).map(drop)
    }
}

fn to_json(name: Name, comparison: &Comparison) -> Value {
    let mut report = match &comparison.verdict {
        Agreement::Same => json!({ "verdict": "same" }),
        Agreement::Inconclusive(reason) => json!({ "verdict": "inconclusive", "reason": reason }),
        Agreement::MadeUp(_, ops) => {
            json!({ "verdict": "inconclusive", "reason": "results differ, but some were made up", "made_up": ops })
        }
        Agreement::Different(at) => {
            json!({ "verdict": "different", "place": at.place, "first": at.first, "second": at.second })
        }
    };
    report["function"] = name.as_str().into();
    report["runs"] = comparison.runs.into();
    report["never_ran"] = comparison.untaken.len().into();
    report["opaque"] = json!(comparison.opaque);
    report
}
