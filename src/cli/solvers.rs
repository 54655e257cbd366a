//! The options that choose SMT solvers.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ir::diagnostic::{Diagnostic, Severity};
use symbolic::{Decider, Solver};

use crate::error::Error;

pub const FOR_A_REWRITE: Duration = Duration::from_secs(2);

const HOW_TO_INSTALL: &str =
    "`pip install z3-solver` or `apt install z3` puts one on the PATH, and cvc5 and Bitwuzla will do too";

#[derive(clap::Args)]
#[command(next_help_heading = "Solvers")]
pub struct Solvers {
    /// Use only this one of those on the PATH, or none; repeatable
    #[arg(long, value_name = "NAME", value_parser = names())]
    solver: Vec<Option<&'static str>>,

    /// How long one solver gets for one question [default: 10 for a rule, and 2 for one rewrite]
    #[arg(long, value_name = "SECONDS", value_parser = super::fuzz::seconds)]
    timeout: Option<Duration>,
}

fn names() -> impl TypedValueParser<Value = Option<&'static str>> {
    let names = PossibleValuesParser::new(Solver::NAMES.into_iter().chain(["none"]));
    names.map(|given| Solver::NAMES.into_iter().find(|name| *name == given))
}

impl Solvers {
    pub fn decider(&self, timeout: Duration) -> Result<Decider, Error> {
        let named = |name| {
            Solver::on_path(name)
                .ok_or_else(|| Diagnostic::error(format!("`{name}` is not on the PATH")).help(HOW_TO_INSTALL))
        };
        let solvers = match self.solver.is_empty() {
            true => Solver::NAMES.into_iter().filter_map(Solver::on_path).collect(),
            false => self.solver.iter().flatten().copied().map(named).collect::<Result<_, _>>()?,
        };
        Ok(Decider::new(solvers, self.timeout.unwrap_or(timeout)))
    }
}

/// Says that a solver could decide so many of these things.
pub fn wanted(count: usize, things: &str) -> Option<Diagnostic> {
    let message = format!("an SMT solver could decide more: {count} of the {things} ran into a question for one");
    (count > 0).then(|| Diagnostic::new(Severity::Note, message).help(HOW_TO_INSTALL))
}
