//! `rewright samples`

use ir::Module;
use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use mlir::text::Form;
use rayon::prelude::*;
use serde_json::json;

use super::output;
use super::rules::Settings;
use crate::error::Error;
use crate::fuzz::chosen::Chosen;
use crate::fuzz::report::printed_as;
use crate::fuzz::run::Fuzzer;
use crate::lang::RuleId;

/// Print programs that the fuzzer generates for rules, and their rewrites
///
/// The modules are parted by `// -----`. Pipe them into `mlir-opt --split-input-file`, or your own tool, to hold a rule to
/// a dialect's real verifier.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names, each with an optional `:ITEM`
    #[arg(value_name = "RULES", required = true, value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    /// The same seed gives the same programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The most programs for each arm
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,

    /// Print every op in generic form
    #[arg(long)]
    generic: bool,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each program
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let chosen = Chosen::load(&self.rules, &self.settings.values)?;
        let fuzzer = Fuzzer { seed: self.seed, cases: self.cases, ..Fuzzer::new(&chosen.library) };
        let form = if self.generic { Form::Generic } else { Form::Custom };
        let of_rule = |rule: RuleId| {
            let name = &chosen.library.rules[rule].name;
            let spell = |(arm, before, after): (usize, Module, Module)| match (
                printed_as(&before, form),
                printed_as(&after, form),
            ) {
                (before, after) if self.json => {
                    format!("{}\n", json!({"rule": name, "arm": arm, "before": before, "after": after}))
                }
                (before, after) => {
                    let arm = arm + 1;
                    format!("// {name}, arm {arm}\n{before}// -----\n// {name}, arm {arm}, rewritten\n{after}")
                }
            };
            fuzzer.samples(rule).into_iter().map(spell).collect_vec()
        };
        let texts: Vec<String> = chosen.rules().into_par_iter().flat_map_iter(of_rule).collect();
        if texts.is_empty() {
            return Err(Diagnostic::error("no rule rewrote a program; `fuzz` says why").into());
        }
        output::write(None, |out| out.write_all(texts.join(if self.json { "" } else { "// -----\n" }).as_bytes()))
    }
}
