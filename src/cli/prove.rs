//! `rewright prove`

use std::time::{Duration, Instant};

use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use serde_json::{Value, json};

use super::counterexamples::{Saver, Saving};
use super::rules::Settings;
use super::solvers::{self, Solvers};
use super::{fuzz, output, terminal};
use crate::error::Error;
use crate::fuzz::chosen::Chosen;
use crate::fuzz::run::Fuzzer;
use crate::fuzz::tally;
use crate::lang::Library;
use crate::prove::report::{Proof, Report, Verdict, sense};
use crate::prove::{DEFAULT_PROGRAMS, Prover};
use crate::threads;

/// Fuzz rules, and then prove each arm
///
/// An arm is `proved` for all shapes, constants and inputs in the element types that it lists, or `bounded`: proved for
/// all inputs of some generated programs. Otherwise it is `unknown`, or has a `counterexample`. A rule's verdict is the
/// weakest of its arms'. SMT solvers are found on the PATH.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names, each with an optional `:ITEM` [default: every bundled rule]
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    /// Fail unless every rule has at least this verdict
    #[arg(long, value_name = "VERDICT", value_enum)]
    require: Option<Required>,

    /// How many programs a bounded proof covers
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PROGRAMS as u16, value_parser = clap::value_parser!(u16).range(1..))]
    programs: u16,

    /// The same seed gives the same programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How many times each arm must fire while it is fuzzed [default: 1000 or more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,

    /// Leave out the fuzzing
    #[arg(long, conflicts_with = "cases")]
    no_fuzz: bool,

    /// Take only the Ith of every N rules, counting from 1
    #[arg(long, value_name = "I/N", value_parser = fuzz::shard)]
    shard: Option<(usize, usize)>,

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each rule
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    solvers: Solvers,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Required {
    Proved,
    Bounded,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let (started, decider) = (Instant::now(), self.solvers.decider(crate::prove::DEFAULT_TIMEOUT)?);
        let chosen = Chosen::load(&self.rules, &self.settings.values)?;
        let (library, (index, count)) = (&*chosen.library, self.shard.unwrap_or((1, 1)));
        let rules = chosen.rules().into_iter().skip(index - 1).step_by(count).collect_vec();
        if rules.is_empty() {
            return Err(Diagnostic::error(format!("nothing was checked: {}", chosen.why_none(index, count))).into());
        }
        let saver = &mut self.saving.saver(library, self.json)?;
        let fuzzer = Fuzzer::with_effort(library, self.seed, self.cases);
        let mut prover = Prover::new(library, &decider);
        prover.programs = self.programs.into();
        let bar = fuzz::progress_bar(rules.len());
        let prove = |&rule: &usize| {
            bar.set_message(library.rules[rule].name.clone());
            let report = prover.rule(rule, fuzzer, !self.no_fuzz);
            bar.inc(1);
            report
        };
        let mut reports = Vec::new();
        threads::in_order(&rules, prove, |report| {
            bar.suspend(|| self.show(library, &report, saver)).map(|()| reports.push(report))
        })?;
        bar.finish_and_clear();
        let arms = reports.iter().flat_map(|report| &report.arms);
        terminal::report(&solvers::wanted(arms.filter(|arm| arm.wants_solver()).count(), "arms"));
        terminal::say(summary(&reports, started.elapsed()));
        let least = match self.require {
            Some(Required::Proved) => Verdict::Proved,
            Some(Required::Bounded) => Verdict::Bounded,
            None => Verdict::Unknown,
        };
        let weak = reports.iter().filter(|report| (Verdict::Unknown..least).contains(&report.verdict()));
        let weak = weak.map(|report| format!("`{}`", library.rules[report.fuzzed.rule].name)).join(", ");
        let weak =
            Some(Diagnostic::error(format!("weaker than `{}`: {weak}", least.name()))).filter(|_| !weak.is_empty());
        if weak.is_none() && reports.iter().all(|report| report.passes(library)) {
            Ok(())
        } else {
            Err(Error::failed_check(weak))
        }
    }

    fn show(&self, library: &Library, report: &Report, saver: &mut Saver<'_>) -> Result<(), Error> {
        let rule = &library.rules[report.fuzzed.rule];
        if !self.json {
            terminal::say(format_args!("{:<14} {}", report.verdict().name(), rule.name));
            let lines = report.arms.iter().map(|arm| (arm.verdict(), arm.explanation(rule.numerics))).zip(1..);
            for ((verdict, explanation), arms) in &lines.chunk_by(|(line, _)| line.clone()) {
                let arms = arms.map(|(_, number)| number).collect_vec();
                let which = match arms[..] {
                    _ if arms.len() == report.arms.len() => String::new(),
                    [only] => format!("arm {only}, {}: ", verdict.name()),
                    _ => format!("arms {} to {}, {}: ", arms[0], arms[arms.len() - 1], verdict.name()),
                };
                if !explanation.is_empty() {
                    terminal::say(format_args!("{:<14} {which}{explanation}", ""));
                }
            }
        }
        terminal::report(&report.unexcused(library));
        let findings = report.findings(library).map(|finding| saver.present(&finding)).collect_vec();
        if !self.json {
            return Ok(());
        }
        let arm = |(proof, tally): (&Proof, &tally::Tally)| {
            arm_json(proof, Some(tally).filter(|_| report.is_fuzzed), rule.numerics)
        };
        let line = json!({
            "rule": rule.name,
            "file": rule.span.map(|span| &library.files[span.file].source.name),
            "is_fact": rule.fact().is_some(),
            "numerics": rule.numerics.to_string(),
            "sense": sense(rule.numerics),
            "verdict": report.verdict().name(),
            "arms": report.arms.iter().zip(&report.fuzzed.arms).map(arm).collect_vec(),
            "findings": findings,
        });
        output::write(None, |out| writeln!(out, "{line}"))
    }
}

fn arm_json(proof: &Proof, tally: Option<&tally::Tally>, numerics: interp::Numerics) -> Value {
    let names = |types: &std::collections::BTreeSet<ir::Elem>| types.iter().map(ToString::to_string).collect_vec();
    let elementwise = proof.elementwise.as_ref().map(|proof| {
        let open = proof.open.iter().map(|(why, types)| json!({"why": why, "types": names(types)})).collect_vec();
        json!({"types": names(&proof.proved_types()), "unproved": open, "obstacle": proof.obstacle, "facts": proof.facts})
    });
    let bounded = proof.bounded.as_ref().map(|proof| {
        json!({"programs": proof.programs, "types": names(&proof.types), "left_out": proof.left_out, "undecided": proof.undecided})
    });
    json!({
        "verdict": proof.verdict().name(),
        "explanation": proof.explanation(numerics),
        "solvers": proof.solvers(),
        "elementwise": elementwise,
        "bounded": bounded,
        "fuzzed": tally.map(|tally| json!({"fired": tally.fired, "checked": tally.checked, "verdict": tally.verdict().name()})),
    })
}

fn summary(reports: &[Report], elapsed: Duration) -> String {
    let counted = |verdicts: Vec<Verdict>, thing: &str| {
        let counts = verdicts.iter().sorted().rev().dedup_with_count();
        let counts = counts.map(|(count, &verdict)| {
            format!("{count} {}", if verdict == Verdict::Counterexample { "wrong" } else { verdict.name() })
        });
        format!("{} {thing}{}: {}", verdicts.len(), if verdicts.len() == 1 { "" } else { "s" }, counts.format(", "))
    };
    let arms = reports.iter().flat_map(|report| &report.arms).map(Proof::verdict).collect();
    let rules = reports.iter().map(Report::verdict).collect();
    format!("{}; {}; {:.1} s", counted(rules, "rule"), counted(arms, "arm"), elapsed.as_secs_f64())
}
