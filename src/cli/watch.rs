//! The options of `apply` that show what its rules did.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::{output, terminal};
use crate::driver::{RuleStats, Rules, egraph};
use crate::error::Error;
use crate::explain::{self, Record, Savings, place};
use crate::lang::{ArmId, Library};
use crate::program::Program;
use crate::rewrite::{Plan, Rewriter};

#[derive(clap::Args)]
#[command(next_help_heading = "Watching")]
pub struct Watch {
    /// Show the rewrites and the time of each rule, and where an e-graph expects to save time
    #[arg(long)]
    pub stats: bool,

    /// Show each rewrite as a small diff
    #[arg(long)]
    trace: bool,

    /// Write a page with op counts, and pictures of sample rewrites
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

/// Follows one run.
pub struct Watcher<'a> {
    options: &'a Watch,
    library: &'a Library,
    /// There is none unless something is to be shown.
    record: Option<Record<'a>>,
    seen: usize,
}

impl Watch {
    /// The programs must come from one file.
    pub fn start<'a>(&'a self, rules: &'a Rules, programs: &[Program]) -> Watcher<'a> {
        let first = programs.first().filter(|_| self.stats || self.trace || self.report.is_some());
        let record = first.map(|first| Record::new(rules, &first.source, programs, self.report.is_some()));
        Watcher { options: self, library: &rules.library, record, seen: 0 }
    }
}

impl Watcher<'_> {
    pub fn see(&mut self, rewriter: &Rewriter<'_>, arm: ArmId, plan: &Plan) {
        let (Some(record), module) = (&mut self.record, &*rewriter.module) else { return };
        self.seen += 1;
        record.see(module, arm, plan);
        if self.options.trace {
            let (rule, place) =
                (&self.library.rules[arm.rule].name, place::of(&record.source, module, plan.matched[0]));
            terminal::say(format_args!("#{} {rule} at {place}\n{}", self.seen, explain::diff(module, plan)));
        }
    }

    pub fn finish(self, programs: &[Program], stats: &[RuleStats], egraph: &egraph::Stats) -> Result<(), Error> {
        let Some(record) = self.record else { return Ok(()) };
        if self.options.stats {
            show_stats(self.library, stats);
            if let Some(Savings { summary, rows }) = record.savings(egraph) {
                terminal::say(format_args!("{egraph}\n{summary}"));
                rows.iter()
                    .for_each(|[share, place, rules]| terminal::say(format_args!("{share:>7}  {place}: {rules}")));
            }
        }
        let Some(path) = &self.options.report else { return Ok(()) };
        output::write(Some(path), |out| record.write_page(out, programs, stats, egraph))
    }
}

fn show_stats(library: &Library, stats: &[RuleStats]) {
    let mut rows: Vec<_> =
        library.rules.iter().zip(stats).filter(|(_, stats)| !stats.time.is_zero() || stats.rewrites > 0).collect();
    rows.sort_by_key(|(_, stats)| Reverse(stats.rewrites));
    let width = rows.iter().map(|(rule, _)| rule.name.len()).max().unwrap_or(0).max(4);
    let has_growth = stats.iter().any(|stats| stats.nodes + stats.unions > 0);
    let heading = if has_growth { "     nodes    unions" } else { "" };
    terminal::say(format_args!("{:width$}  rewrites        ms{heading}", "rule"));
    for (rule, RuleStats { rewrites, nodes, unions, time }) in rows {
        let growth = if has_growth { format!("  {nodes:8}  {unions:8}") } else { String::new() };
        terminal::say(format_args!("{:width$}  {rewrites:8}  {:8.2}{growth}", rule.name, time.as_secs_f64() * 1e3));
    }
}
