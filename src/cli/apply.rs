//! `rewright apply`

use std::path::PathBuf;
use std::time::Instant;

use interp::{Agreement, Comparer};
use ir::diagnostic::Diagnostic;
use ir::ops::Traits;
use itertools::Itertools;

use super::claims::{Claims, Product};
use super::execution::{Execution, mention_opaque};
use super::format::Format;
use super::input::Input;
use super::rules::Choice;
use super::solvers::{self, Solvers};
use super::watch::Watch;
use super::{terminal, validation};
use crate::driver::{self, Audit, Progress, Rules, Selection};
use crate::error::Error;
use crate::program::{Program, running};
use crate::prove::Prover;
use crate::prove::validate::Validator;
use crate::rewrite::{Plan, Rewriter};
use crate::threads;

/// Rewrite a module and print it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    choice: Choice,

    /// Stop after this many rewrites, to bisect
    #[arg(long, value_name = "N")]
    max_rewrites: Option<usize>,

    /// Write to this file, whole or not at all; it may be the input
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    format: Format,

    /// Also compare input and output on the interpreter; on a difference, name the rewrite that causes it
    #[arg(long)]
    verify: bool,

    /// Also prove each rewrite for all inputs; on one that is refuted, name the rule and write nothing
    #[arg(long)]
    prove: bool,

    /// Leave out the closing summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    watch: Watch,

    #[command(flatten)]
    execution: Execution,

    #[command(flatten)]
    solvers: Solvers,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let started = Instant::now();
        let (rules, mut programs) = self.load()?;
        let before = count(&programs);
        let mut watcher = self.watch.start(&rules, &programs);
        let decider = self.prove.then(|| self.solvers.decider(solvers::FOR_A_REWRITE)).transpose()?;
        let mut validator = decider.as_ref().map(|decider| Validator::new(Prover::new(&rules.library, decider)));
        let mut observe = |rewriter: &Rewriter<'_>, arm, plan: &Plan| {
            watcher.see(rewriter, arm, plan);
            validator.iter_mut().for_each(|validator| validator.see(rewriter, arm, plan));
        };
        let mut progress = Progress {
            observer: Some(&mut observe),
            most_rewrites: self.max_rewrites.unwrap_or(usize::MAX),
            timed: self.watch.stats,
            ..Progress::new(&rules.library)
        };
        programs.iter_mut().try_for_each(|program| self.apply(&rules, program, &mut progress))?;
        let Progress { rewrites, rules: stats, egraph, .. } = progress;
        validator.iter_mut().try_for_each(|validator| validation::check(&rules.library, validator))?;
        self.format.write(&mut programs, self.output.as_deref(), &self.input.via)?;
        watcher.finish(&programs, &stats, &egraph)?;
        if !self.quiet {
            let after = count(&programs);
            let changes = format!("{} -> {} ops, {} -> {} transposes", before.0, after.0, before.1, after.1);
            terminal::say(format_args!("{changes}, {rewrites} rewrites, {:.1?}", started.elapsed()));
        }
        validator.into_iter().for_each(|validator| validation::summarize(&rules.library, &validator));
        // The process is about to end, which frees them at no cost.
        std::mem::forget((rules, programs));
        Ok(())
    }

    /// Reads a file while the rules compile. A pipe waits for them, so that their errors need not wait for it.
    fn load(&self) -> Result<(Rules, Vec<Program>), Error> {
        let compile = || Selection { only_applies: true, ..self.choice.selection() }.compile();
        let read = || {
            self.input
                .parts()
                .map(|parts| (parts.iter().map(|part| part.read(dialects::bundled()).ok()).collect_vec(), parts))
        };
        let (rules, early) = match self.input.is_file() {
            true => threads::alongside(compile, || Some(read())),
            false => (compile(), None),
        };
        let rules = rules?;
        self.claim_outputs(&rules)?;
        terminal::report(&rules.remarks);
        // What could not be read without the rules may be in a syntax that they declare.
        let (programs, parts) = early.unwrap_or_else(read)?;
        let again = |(program, part): (Option<Program>, _)| {
            program.map_or_else(|| driver::read(part, &rules.library.registry), Ok)
        };
        let programs = Error::gather(programs.into_iter().zip(&parts).map(again))?;
        Ok((rules, programs))
    }

    fn claim_outputs(&self, rules: &Rules) -> Result<(), Error> {
        let mut claims = Claims::default();
        claims.reads_module(self.input.path());
        claims.reads_rules(&rules.library);
        claims.reads(&self.choice.link, "read by `--link`");
        claims.reads(&self.execution.inputs, "read by `--input`");
        claims.claim(self.output.as_deref(), self.format.product())?;
        self.watch.report.iter().try_for_each(|report| claims.claim(Some(report), Product::Report))
    }

    fn apply(&self, rules: &Rules, program: &mut Program, progress: &mut Progress<'_>) -> Result<(), Error> {
        self.format.prepare(program);
        let (original, earlier) = (self.verify.then(|| program.clone()), progress.rewrites);
        rules.apply_with(program, progress)?;
        let Some(original) = &original else { return Ok(()) };
        let (functions, arrays) =
            (original.entry_points(self.execution.function.as_deref())?, self.execution.arrays()?);
        if functions.is_empty() {
            return Err(Diagnostic::error("there is no public function to verify")
                .help("name one with `--function`")
                .into());
        }
        let used =
            rules.library.rules.iter().zip(&progress.rules).filter(|(_, stats)| stats.rewrites + stats.unions > 0);
        let numerics = used.map(|(rule, _)| rule.numerics).max().unwrap_or_default();
        let (before, after) = (rules.runnable(original), rules.runnable(program));
        let mut tolerance = None;
        for function in functions {
            let comparer = self.execution.comparer([original, program], function, &arrays, numerics)?;
            // It takes a walk over both modules, so it is worked out for the first function only.
            let relative =
                *tolerance.get_or_insert_with(|| comparer.tolerance_for([&before.module, &after.module]).relative);
            let comparer = Comparer { tolerance: Some(relative), ..comparer };
            let (function, rewrites) = (original.function_name(function), progress.rewrites - earlier);
            let comparison = Audit {
                rules,
                original,
                rewritten: program,
                runnable: [&before, &after],
                rewrites,
                function,
                comparer,
            }
            .run()?;
            mention_opaque(&comparison.opaque);
            match comparison.verdict {
                _ if self.quiet => {}
                Agreement::Inconclusive(why) => {
                    terminal::say(format_args!("@{function} is unchanged. Running it was inconclusive: {why}"))
                }
                _ => terminal::say(format_args!(
                    "@{function} agrees with the input, under {numerics} numerics{}",
                    running::exceptions(&comparison)
                )),
            }
        }
        Ok(())
    }
}

/// Ops with results, and transposes.
fn count(programs: &[Program]) -> (usize, usize) {
    let defs = programs.iter().flat_map(|Program { module, .. }| {
        module.all_ops().filter(|&op| module.results(op).len() > 0).map(|op| module.def(op))
    });
    defs.fold((0, 0), |(ops, transposes), def| (ops + 1, transposes + usize::from(def.has(Traits::TRANSPOSES))))
}
