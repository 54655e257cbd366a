//! `rewright run`

use std::path::PathBuf;

use interp::{Distribution, Effect, Failure, Options, Outcome, parameters};
use ir::diagnostic::{Diagnostic, Severity};
use ir::ops::{Datum, Grid, Traits};
use ir::tensor::Tensor;
use ir::{Name, Op};
use itertools::Itertools;
use serde_json::{Value, json};

use super::claims::{Claims, Product};
use super::execution::{Execution, leading_arguments, mention_opaque};
use super::input::Input;
use super::meanings::{self, Meanings};
use super::{npy, output, terminal};
use crate::error::Error;
use crate::lang::Library;
use crate::program::Program;

/// How many elements of a tensor, and how many effects, are printed.
const MOST_SHOWN: usize = 16;

/// Run a module on the reference interpreter
///
/// Runs @main. Without one, it runs the only public function or, of several, each that takes no arguments. Prints the
/// effects and the start of each result. A `check.*` op or `@check.*` custom call that does not hold ends the run with status 1.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// Write the results to this NumPy archive instead of printing them
    #[arg(short, long, value_name = "FILE.npz")]
    output: Option<PathBuf>,

    /// Print one JSON object for each function that ran, with every element of its results
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    meanings: Meanings,

    #[command(flatten)]
    execution: Execution,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let inputs = self.input.parts()?;
        let library = self.meanings.load(&inputs)?;
        self.claim_outputs(library.as_deref())?;
        let programs = Error::gather(inputs.iter().map(|input| meanings::runnable(library.as_deref(), input)))?;
        let arrays = self.execution.arrays()?;
        let mut runs = Vec::new();
        for program in &programs {
            runs.extend(self.functions(program)?.into_iter().map(|op| self.run_function(program, op, &arrays)));
        }
        if runs.is_empty() {
            return Err(Diagnostic::error("there is no public function to run")
                .help("name one with `--function`")
                .into());
        }
        let results = Error::gather(runs)?.concat();
        let Some(path) = &self.output else { return Ok(()) };
        let mut named = Vec::new();
        for result in &results {
            result.for_each_tensor(&mut |tensor| {
                named.push((format!("{}{}", npy::POSITIONAL, named.len()), tensor.clone()))
            });
        }
        npy::write(path, &named, "")
    }

    fn claim_outputs(&self, library: Option<&Library>) -> Result<(), Error> {
        let mut claims = Claims::default();
        claims.reads_module(self.input.path());
        library.iter().for_each(|library| claims.reads_rules(library));
        claims.reads(&self.execution.inputs, "read by `--input`");
        if self.json {
            claims.claim(None, Product::Json)?;
        }
        self.output.iter().try_for_each(|output| claims.claim(Some(output), Product::Results))
    }

    /// Of several public functions, those without arguments.
    fn functions(&self, program: &Program) -> Result<Vec<Op>, Error> {
        let mut functions = program.entry_points(self.execution.function.as_deref())?;
        if let [first, _, ..] = *functions {
            functions.retain(|&function| parameters(&program.module, function).is_empty());
            if functions.is_empty() {
                let unclear = Diagnostic::error("there is no @main, and every public function takes arguments");
                return Err(program.point_at(unclear, first, "such as this").help("name one with `--function`").into());
            }
        }
        Ok(functions)
    }

    fn run_function(&self, program: &Program, function: Op, arrays: &[Tensor]) -> Result<Vec<Datum>, Error> {
        let (limits, seed, name) = (self.execution.limits(), self.execution.seed, program.function_name(function));
        // Around a manual computation the program is one whole, whatever runs inside.
        let module = &program.module;
        let is_global = module.walk(module.root()).any(|op| module.def(op).has(Traits::PER_SHARD));
        let grid = if is_global { Grid::SINGLE } else { interp::grid_of(&[(module, function)]) };
        if grid != Grid::SINGLE {
            terminal::say(format_args!(
                "Note: @{name} runs on {} processes, whose arguments and results come in turn",
                grid.count()
            ));
        }
        let mut arguments = leading_arguments(program, function, grid, arrays)?;
        let missing = &parameters(module, function).repeat(grid.count())[arguments.len()..];
        let drawn = interp::draw(missing, Distribution::Normal, seed, limits);
        arguments.extend(drawn.map_err(|error| program.report_failure(&Failure { op: function, error }, limits))?);
        if !missing.is_empty() {
            let (count, all) = (missing.len(), arguments.len());
            terminal::say(format_args!("Note: drew {count} of the {all} arguments of @{name}, with seed {seed}"));
        }
        let outcome = interp::run(&program.module, function, arguments, Options { limits, grid, ..Options::default() });
        let outcome = outcome.map_err(|failure| program.report_failure(&failure, limits))?;
        mention_opaque(&outcome.opaque());
        if let Some(op) = outcome.unspecified {
            let open = Diagnostic::new(Severity::Warning, "a result is one that the specification leaves open");
            terminal::report([&program.point_at(open, op, "first in this op")]);
        }
        if self.json {
            output::write(None, |out| writeln!(out, "{}", to_json(name, &outcome)))?;
        } else if self.output.is_none() {
            output::write(None, |out| write!(out, "{}", to_text(name, &outcome)))?;
        }
        Ok(outcome.results)
    }
}

fn to_text(name: Name, outcome: &Outcome) -> String {
    let (checks, effects): (Vec<&Effect>, Vec<&Effect>) =
        outcome.effects.iter().partition(|effect| dialects::check::is_check(effect));
    let mut lines = vec![format!("@{name}")];
    let effect =
        |effect: &&Effect| format!("effect: {}({})", effect.label(), effect.operands.iter().map(show).join(", "));
    lines.extend(effects.iter().take(MOST_SHOWN).map(effect));
    lines.extend((effects.len() > MOST_SHOWN).then(|| format!("… and {} more effects", effects.len() - MOST_SHOWN)));
    lines.extend((!checks.is_empty()).then(|| format!("checks passed: {}", checks.len())));
    lines.extend(outcome.results.iter().enumerate().map(|(index, result)| format!("result {index}: {}", show(result))));
    lines.join("\n  ") + "\n"
}

fn show(datum: &Datum) -> String {
    match datum {
        Datum::Token => "token".into(),
        Datum::Tuple(members) => format!("({})", members.iter().map(show).join(", ")),
        Datum::Tensor(tensor) => {
            let shown = (0..tensor.len().min(MOST_SHOWN)).map(|position| tensor.show_element(position));
            format!("{} [{}]", tensor.ty(), shown.chain((tensor.len() > MOST_SHOWN).then(|| "…".into())).join(", "))
        }
    }
}

fn to_json(name: Name, outcome: &Outcome) -> Value {
    let effect = |effect: &Effect| json!({ "op": effect.label(), "operands": data_to_json(&effect.operands) });
    json!({
        "function": name.as_str(),
        "results": data_to_json(&outcome.results),
        "effects": outcome.effects.iter().map(effect).collect::<Value>(),
        "opaque": outcome.opaque(),
        "unspecified": outcome.unspecified.is_some(),
        "steps": outcome.steps,
    })
}

/// What JSON has no number for, such as NaN, is a string.
fn data_to_json(data: &[Datum]) -> Value {
    let element = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
    let convert = |datum: &Datum| match datum {
        Datum::Token => json!({ "type": datum.ty().to_string() }),
        Datum::Tuple(members) => json!({ "type": datum.ty().to_string(), "members": data_to_json(members) }),
        Datum::Tensor(tensor) => {
            let elements: Value = (0..tensor.len()).map(|position| element(tensor.show_element(position))).collect();
            json!({ "type": datum.ty().to_string(), "elements": elements })
        }
    };
    data.iter().map(convert).collect()
}
