//! The command line. All I/O happens here.

mod apply;
mod campaign;
mod carrier;
mod check;
mod choices;
mod claims;
mod compare;
mod completions;
mod counterexamples;
mod execution;
mod explain;
mod find;
mod fmt;
mod format;
mod fuzz;
mod import_ods;
mod input;
mod list;
#[cfg(feature = "lsp")]
mod lsp;
mod meanings;
mod mutate;
mod npy;
mod output;
mod prove;
mod reference;
mod rules;
mod run;
mod samples;
mod solvers;
mod terminal;
mod test;
mod validation;
mod via;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, ErrorKind};

const EXIT_STATUSES: &str = "\
Exit status:
  0  Done
  1  A check failed: a test, a counterexample, a `check.*` op, rules that loop, a `forbid`
  2  Bad usage, or input that is unreadable, invalid or past a limit";

#[derive(Parser)]
#[command(name = "rewright", version, about, after_help = EXIT_STATUSES, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command's help is the doc comment of its `Args`.
#[derive(Subcommand)]
enum Command {
    Apply(apply::Args),
    Check(check::Args),
    Test(test::Args),
    Fuzz(fuzz::Args),
    Prove(prove::Args),
    Mutate(mutate::Args),
    Samples(samples::Args),
    Find(find::Args),
    Explain(explain::Args),
    List(list::Args),
    Run(run::Args),
    Compare(compare::Args),
    Fmt(fmt::Args),
    ImportOds(import_ods::Args),
    Reference(reference::Args),
    #[cfg(feature = "lsp")]
    Lsp(lsp::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<(), Error> {
        match self {
            Command::Apply(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Test(args) => args.run(),
            Command::Fuzz(args) => args.run(),
            Command::Prove(args) => args.run(),
            Command::Mutate(args) => args.run(),
            Command::Samples(args) => args.run(),
            Command::Find(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::List(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Compare(args) => args.run(),
            Command::Fmt(args) => args.run(),
            Command::ImportOds(args) => args.run(),
            Command::Reference(args) => args.run(),
            #[cfg(feature = "lsp")]
            Command::Lsp(args) => args.run(),
            Command::Completions(args) => args.run(),
        }
    }
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    ExitCode::from(crate::threads::with_deep_stack(|| run(std::env::args_os())))
}

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn run(words: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let command = match Cli::try_parse_from(words) {
        Ok(cli) => cli.command,
        Err(usage) => {
            // With the terminal gone there is nobody left to tell.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let Err(error) = command.run() else { return 0 };
    terminal::report(error.diagnostics());
    match error.kind() {
        ErrorKind::FailedCheck => 1,
        ErrorKind::BadInput => 2,
    }
}
