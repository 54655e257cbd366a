//! `rewright mutate`

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::rules::Settings;
use super::solvers::Solvers;
use super::{fuzz, output, terminal};
use crate::error::Error;
use crate::fuzz::chosen::Chosen;
use crate::fuzz::mutate::{self, Fate, Mutant, Trial};
use crate::fuzz::subject::Subject;
use crate::lang::{ArmId, Library};
use crate::prove::Prover;

/// Measure the fuzzer on rules with small mistakes made in them
///
/// Each mutant drops a guard clause, swaps operands, inverts a permutation, changes a constant or tightens the level,
/// and is fuzzed with default options. One that passes is either still right, or shows a blind spot, which the rule's
/// `test` items may cover.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names, each with an optional `:ITEM` [default: every bundled rule]
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    /// The seed to fuzz with
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Fuzz each survivor again with this many cases, and once more with a dropped clause negated
    #[arg(long, value_name = "CASES", value_parser = clap::value_parser!(u64).range(1..))]
    longer: Option<u64>,

    /// Take about one in N mutants, chosen by their names; I counts from 1
    #[arg(long, value_name = "I/N", value_parser = fuzz::shard)]
    shard: Option<(usize, usize)>,

    /// Take only the mutants whose names contain this; repeatable
    #[arg(long, value_name = "TEXT")]
    named: Vec<String>,

    /// Withhold `test` items from the fuzzer, which otherwise starts from their inputs
    #[arg(long)]
    no_tests: bool,

    /// Test the prover: take only the mutants that it proves without fuzzing, and fail if the fuzzer kills one
    #[arg(long)]
    proved: bool,

    /// Survivors that were read: lines of `same` or `differs`, a mutant's name and a reason, between tabs
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    readings: Option<PathBuf>,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each mutant
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    solvers: Solvers,
}

/// Whether each mutant that was read means the same as its rule.
type Readings = FxHashMap<String, bool>;

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let readings = self.readings.as_deref().map(read_readings).transpose()?.unwrap_or_default();
        let chosen = Chosen::load(&self.rules, &self.settings.values)?;
        let Chosen { library, names, .. } = &chosen;
        let mutants = chosen.rules().into_iter().flat_map(|rule| mutate::of_rule(library, rule));
        let (mutants, others): (Vec<_>, Vec<_>) = mutants.partition(|mutant| self.takes(mutant));
        if mutants.is_empty() {
            let why = match others.len() {
                0 => format!("there is no rule to mutate in {}", names.join(", ")),
                count => format!("`--named` and `--shard` leave none of the {count} mutants"),
            };
            return Err(Diagnostic::error(format!("nothing was checked: {why}")).into());
        }
        let (all, mutants) = (mutants.len(), if self.proved { self.only_proved(library, mutants)? } else { mutants });
        let mut trial = Trial::new(library, &self.settings.values, self.seed, self.longer);
        trial.uses_tests = !self.no_tests;
        let (bar, mut outcomes) = (ProgressBar::new(mutants.len() as u64), Vec::new());
        for batch in mutants.chunks(4 * rayon::current_num_threads()) {
            let fates: Vec<Fate> = batch.par_iter().map(|mutant| trial.fate(mutant)).collect();
            for (mutant, fate) in batch.iter().zip(fates) {
                let is_same = readings.get(&mutant.name).copied();
                bar.suspend(|| self.show(library, mutant, fate, is_same))?;
                outcomes.push((fate, is_same));
            }
            bar.inc(batch.len() as u64);
        }
        bar.finish_and_clear();
        if !self.proved {
            terminal::say(summary(&outcomes));
            return Ok(());
        }
        let lies = outcomes.iter().filter(|(fate, _)| matches!(fate, Fate::Killed | Fate::KilledLate)).count();
        terminal::say(format_args!(
            "{all} mutants: {} are proved, and the fuzzer kills {lies} of those",
            outcomes.len()
        ));
        if lies == 0 { Ok(()) } else { Err(Error::failed_check([])) }
    }

    fn only_proved(&self, library: &Library, mutants: Vec<Mutant>) -> Result<Vec<Mutant>, Error> {
        let (decider, bar) =
            (self.solvers.decider(crate::prove::DEFAULT_TIMEOUT)?, ProgressBar::new(mutants.len() as u64));
        let is_proved = |mutant: &Mutant| {
            bar.inc(1);
            let (arms, prover) = (mutant.arms(library), Prover::new(library, &decider));
            let may_be = |&arm: &usize| prover.is_elementwise(ArmId { rule: mutant.rule, arm });
            let Some((library, rule)) =
                arms.iter().any(may_be).then(|| mutant.compile(library, &self.settings.values)).flatten()
            else {
                return false;
            };
            let prover = Prover::new(&library, &decider);
            arms.iter().all(|&arm| prover.proves(&Subject::new(&library, ArmId { rule, arm }, &[])))
        };
        let proved = mutants.into_par_iter().filter(is_proved).collect();
        bar.finish_and_clear();
        Ok(proved)
    }

    fn takes(&self, mutant: &Mutant) -> bool {
        let is_named = self.named.is_empty() || self.named.iter().any(|text| mutant.name.contains(text));
        is_named && self.shard.is_none_or(|(index, count)| mutant.shard(count) + 1 == index)
    }

    fn show(&self, library: &Library, mutant: &Mutant, fate: Fate, is_same: Option<bool>) -> Result<(), Error> {
        let source = &library.files[mutant.span.file].source;
        let (file, line) = (&source.name, source.line_at(mutant.span.start));
        let reading = is_same.map(|is_same| if is_same { "same" } else { "differs" });
        let shown = if self.json {
            json!({"mutant": mutant.name, "kind": mutant.kind.name(), "file": file, "line": line, "fate": fate.name(), "reading": reading}).to_string()
        } else {
            let read = reading.map(|reading| format!("  (read: {reading})")).unwrap_or_default();
            format!("{:<16} {file}:{line}  {}{read}", fate.name(), mutant.name)
        };
        output::write(None, |out| writeln!(out, "{shown}"))
    }
}

fn read_readings(path: &Path) -> Result<Readings, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| Diagnostic::io("read", path.display(), &error))?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let reading = |(line, number): (&str, usize)| match line.split('\t').collect_vec()[..] {
        [word @ ("same" | "differs"), name, _] => Ok((name.to_owned(), word == "same")),
        _ => {
            let expected = "expected `same` or `differs`, a mutant's name and a reason, between tabs";
            Err(Diagnostic::error(format!("{}:{number}: {expected}", path.display())).into())
        }
    };
    lines.map(reading).collect()
}

/// What the fuzzer passes counts as a miss unless it was read as meaning the same, whatever the tests say of it.
fn summary(outcomes: &[(Fate, Option<bool>)]) -> String {
    let count = |wanted: Fate| outcomes.iter().filter(|(fate, _)| *fate == wanted).count();
    let read = |fate: Fate, reading| outcomes.iter().filter(|&&outcome| outcome == (fate, reading)).count();
    let passed = |reading| read(Fate::Survived, reading) + read(Fate::FailsTest, reading);
    let (killed, late, same) = (count(Fate::Killed), count(Fate::KilledLate), passed(Some(true)));
    let (differ, unread) = (passed(Some(false)), passed(None));
    let by_tests = count(Fate::FailsTest) - read(Fate::FailsTest, Some(true));
    let wrong = killed + late + differ + unread;
    let share = |part: usize| {
        if wrong == 0 { String::new() } else { format!(" ({:.1}%)", 100.0 * part as f64 / wrong as f64) }
    };
    format!(
        "{} mutant{}: {} do not compile, {} are of rules that fail, {} never fire, {same} mean the same\n\
         killed {killed} of the other {wrong}{}; {late} only by the longer run, {differ} missed, {unread} not read\n\
         `test` items catch {by_tests} of the rest, which makes {}{}",
        outcomes.len(),
        if outcomes.len() == 1 { "" } else { "s" },
        count(Fate::DoesNotCompile),
        count(Fate::RuleFails),
        count(Fate::NeverFires),
        share(killed),
        killed + by_tests,
        share(killed + by_tests),
    )
}
