//! `rewright fuzz`

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::campaign::{self, Json};
use super::counterexamples::{Saver, Saving};
use super::rules::Settings;
use super::{output, terminal};
use crate::driver::egraph::Driver;
use crate::error::Error;
use crate::fuzz::chosen::{Chosen, run_together};
use crate::fuzz::run::Fuzzer;
use crate::fuzz::sets::{Campaign, DEFAULT_PROGRAMS, Extent};
use crate::fuzz::tally::{Report, Tally, Verdict};
use crate::lang::tree::Span;
use crate::lang::{FileId, Library, RuleId, Stage};

/// Search for a program whose meaning a rule changes
///
/// Generates programs from each arm's pattern and guard, rewrites them, and compares both on the interpreter at the
/// rule's numerics level. A counterexample is shrunk, shown and saved. An arm that never fires fails too, and so
/// does a rule that can't be checked. A file, set or pipeline is then run as a whole on random programs, to catch rules that interact or loop.
#[derive(clap::Args)]
pub struct Args {
    /// .rw files or bundled names, each with an optional `:ITEM` [default: every bundled rule]
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,

    /// The same seed gives the same cases, on any number of cores
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How many times each arm must fire, and how many programs a set gets [default: 1000 or more, and 500; no limit with --time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,

    /// Go on for about this long, shared out among the rules
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,

    /// Take only the Ith of every N rules, and of a set's programs, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Check only rules one at a time, or only whole sets
    #[arg(long, value_name = "WHAT", value_enum)]
    only: Option<Only>,

    /// Give each arm further cases in each format of floats that is narrower than f32
    #[arg(long)]
    all_floats: bool,

    /// The driver that whole sets run under
    #[arg(long, value_parser = super::choices::driver(), default_value_t)]
    driver: Driver,

    #[command(flatten)]
    saving: Saving,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each rule
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Only {
    Rules,
    Sets,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds < 1e9);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("expected a number of seconds")
}

pub fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    parts.filter(|&(index, count)| (1..=count).contains(&index)).ok_or("expected I/N with I from 1 to N, such as 2/4")
}

pub fn progress_bar(rules: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} rules, {elapsed}  {wide_msg}");
    let bar = ProgressBar::new(rules as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

impl Args {
    pub fn run(mut self) -> Result<(), Error> {
        let chosen = Chosen::load(&self.rules, &self.settings.values)?;
        let (Chosen { library, names, selected }, (index, count)) = (&chosen, self.shard.unwrap_or((1, 1)));
        let rules: Vec<RuleId> = chosen.rules().into_iter().skip(index - 1).step_by(count).collect();
        let together = |(name, (file, stages)): (&String, &(FileId, Vec<Stage>))| match self.only {
            Some(Only::Rules) => Vec::new(),
            Some(Only::Sets) => vec![(name.clone(), stages.clone())],
            None if self.rules.is_empty() && name.contains('/') => Vec::new(),
            None => run_together(library, name, *file, stages),
        };
        let sets = names.iter().zip(selected).flat_map(together).collect_vec();
        let sets = sets.iter().map(|(name, stages)| (name.as_str(), stages.as_slice())).collect_vec();
        if self.only.is_none() && !sets.is_empty() {
            self.time = self.time.map(|time| time / 2);
        }
        let saver = &mut self.saving.saver(library, self.json)?;
        let checks_rules = self.only != Some(Only::Sets) && !rules.is_empty();
        if checks_rules && !self.check_rules(library, &rules, saver)? {
            return Err(Error::failed_check([]));
        }
        let verdicts = self.check_sets(library, &sets, saver)?;
        if verdicts.contains(&Verdict::Counterexample) {
            return Err(Error::failed_check([]));
        }
        let why = match self.only {
            _ if checks_rules || verdicts.iter().any(|&verdict| verdict != Verdict::NeverFired) => return Ok(()),
            Some(Only::Sets) if !chosen.rules().is_empty() => "no rule fired in any program".into(),
            _ => chosen.why_none(index, count),
        };
        Err(Diagnostic::error(format!("nothing was checked: {why}")).into())
    }

    fn check_rules(&self, library: &Library, rules: &[RuleId], saver: &mut Saver<'_>) -> Result<bool, Error> {
        let started = Instant::now();
        let reports = self.fuzz(library, rules);
        let elapsed = started.elapsed();
        for report in &reports {
            self.show(library, report, saver)?;
        }
        terminal::say(summary(&reports, elapsed));
        Ok(reports.iter().all(|report| report.passes(library)))
    }

    fn check_sets<'n>(
        &self,
        library: &Arc<Library>,
        sets: &[(&'n str, &[Stage])],
        saver: &mut Saver<'_>,
    ) -> Result<Vec<Verdict>, Error> {
        let programs = self.cases.unwrap_or(if self.time.is_some() { u64::MAX } else { DEFAULT_PROGRAMS });
        let shard = self.shard.map_or((0, 1), |(index, count)| (index - 1, count));
        let extent = Extent { seed: self.seed, programs: programs as usize, deadline: None, shard };
        let json = match (self.json, self.only) {
            (false, _) => Json::Never,
            (true, Some(Only::Sets)) => Json::Always,
            (true, _) => Json::OnFailure,
        };
        let prepare = |&(name, stages): &(&'n str, &[Stage])| match self.driver {
            Driver::Greedy => Ok((name, Campaign::new(library, stages))),
            Driver::Egraph => campaign::under_egraph(name, &self.settings.values).map(|campaign| (name, campaign)),
        };
        campaign::run(&Error::gather(sets.iter().map(prepare))?, extent, self.time, json, saver)
    }

    fn fuzz(&self, library: &Library, rules: &[RuleId]) -> Vec<Report> {
        let mut fuzzer =
            Fuzzer { sweeps_floats: self.all_floats, ..Fuzzer::with_effort(library, self.seed, self.cases) };
        if self.time.is_some() && self.cases.is_none() {
            fuzzer.cases = u64::MAX;
        }
        let bar = progress_bar(rules.len());
        let fuzz = |fuzzer: Fuzzer<'_>, rule: RuleId| {
            bar.set_message(library.rules[rule].name.clone());
            let report = fuzzer.rule(rule);
            bar.inc(1);
            report
        };
        let reports = match self.time.map(|time| Instant::now() + time) {
            None => rules.par_iter().map(|&rule| fuzz(fuzzer, rule)).collect(),
            Some(end) => {
                let share = |done: usize| end.saturating_duration_since(Instant::now()) / (rules.len() - done) as u32;
                rules
                    .iter()
                    .enumerate()
                    .map(|(done, &rule)| fuzz(Fuzzer { deadline: Some(Instant::now() + share(done)), ..fuzzer }, rule))
                    .collect()
            }
        };
        bar.finish_and_clear();
        reports
    }

    fn show(&self, library: &Library, report: &Report, saver: &mut Saver<'_>) -> Result<(), Error> {
        let rule = &library.rules[report.rule];
        let coverage = report.coverage();
        let untaken = if report.verdict() == Verdict::Ok { coverage.untaken(library, rule) } else { Vec::new() };
        if !self.json {
            let counts = report.arms.iter().map(|tally| format!("{}/{}", tally.fired, tally.generated)).join(" ");
            let unchecked = Some(report.meaningless().join(", "))
                .filter(|ops| !ops.is_empty())
                .map(|ops| format!("; no meaning: {ops}"));
            terminal::say(format_args!(
                "{:<14} {}  fired {counts}{}",
                report.verdict().name(),
                rule.name,
                unchecked.unwrap_or_default()
            ));
            if report.verdict() <= Verdict::Unchecked && report.arms.iter().any(|tally| tally.checked > 0) {
                terminal::say(format_args!("{:<14} covered {coverage}", ""));
            }
            terminal::report(&report.gaps(library, &untaken));
        }
        terminal::report(&report.unexcused(library));
        let findings = report.findings(library).map(|finding| saver.present(&finding)).collect_vec();
        if !self.json {
            return Ok(());
        }
        let total = |count: fn(&Tally) -> u64| report.arms.iter().map(count).sum::<u64>();
        let arm = |tally: &Tally| json!({"fired": tally.fired, "generated": tally.generated, "checked": tally.checked, "verdict": tally.verdict().name()});
        let line = json!({
            "rule": rule.name,
            "file": rule.span.map(|span| &library.files[span.file].source.name),
            "numerics": rule.numerics.to_string(),
            "fired": total(|tally| tally.fired),
            "generated": total(|tally| tally.generated),
            "verdict": report.verdict().name(),
            "arms": report.arms.iter().map(arm).collect_vec(),
            "no_meaning": report.meaningless().collect_vec(),
            "unchecked_because": rule.unchecked,
            "covered": {
                "types": coverage.type_names(),
                "ranks": coverage.ranks,
                "longest_axis": coverage.longest_axis,
                "processes": coverage.most_processes,
            },
            "never_taken": untaken.iter().map(|&span| span_json(library, span)).collect_vec(),
            "findings": findings,
        });
        output::write(None, |out| writeln!(out, "{line}"))
    }
}

fn span_json(library: &Library, span: Span) -> Value {
    let source = &library.files[span.file].source;
    let line = source.text[..span.start].rsplit('\n').next().unwrap_or_default();
    let number = source.line_at(span.start);
    json!({ "file": source.name, "line": number, "column": line.chars().count() + 1, "text": library.text(span) })
}

fn summary(reports: &[Report], elapsed: Duration) -> String {
    let fired: u64 = reports.iter().flat_map(|report| &report.arms).map(|tally| tally.fired).sum();
    let words = [
        (Verdict::Ok, "ok"),
        (Verdict::Unchecked, "unchecked"),
        (Verdict::NeverFired, "with an arm that never fired"),
        (Verdict::Counterexample, "wrong"),
    ];
    let counts =
        words.map(|(verdict, words)| (reports.iter().filter(|report| report.verdict() == verdict).count(), words));
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!(", {count} {words}")).join("");
    let plural = if reports.len() == 1 { "" } else { "s" };
    format!("{} rule{plural}{counts}; {fired} cases in {:.1} s", reports.len(), elapsed.as_secs_f64())
}
