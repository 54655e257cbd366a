//! The options of `apply` that show what its rules did.

use std::cmp::Reverse;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::{output, terminal};
use crate::driver::{RuleStats, Rules, egraph};
use crate::error::Error;
use crate::explain::{self, Page, Places, Savings};
use crate::lang::{ArmId, Library, RuleId};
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
    rules: &'a Rules,
    /// The first place at which each of the rules' unweighed ones applied.
    unweighed: IndexMap<RuleId, String>,
    /// There are none unless a rewrite is to be shown.
    places: Option<Places>,
    page: Page,
    seen: usize,
}

impl Watch {
    /// The programs must come from one file.
    pub fn start<'a>(&'a self, rules: &'a Rules, programs: &[Program]) -> Watcher<'a> {
        let places = programs
            .first()
            .filter(|_| self.stats || self.trace || self.report.is_some())
            .map(|program| Places::new(&program.source));
        let mut page = Page::default();
        programs.iter().filter(|_| self.report.is_some()).for_each(|program| page.count_before(&program.module));
        Watcher { options: self, rules, unweighed: IndexMap::new(), places, page, seen: 0 }
    }
}

impl Watcher<'_> {
    pub fn see(&mut self, rewriter: &Rewriter<'_>, arm: ArmId, plan: &Plan) {
        let (Some(places), module) = (&self.places, &*rewriter.module) else { return };
        self.seen += 1;
        if self.rules.unweighed.contains(&arm.rule) {
            self.unweighed.entry(arm.rule).or_insert_with(|| places.of(module, plan.matched[0]));
        }
        if self.options.trace {
            let (rule, place) = (&rewriter.library.rules[arm.rule].name, places.of(module, plan.matched[0]));
            terminal::say(format_args!("#{} {rule} at {place}\n{}", self.seen, explain::diff(module, plan)));
        }
        if self.options.report.is_some() {
            self.page.record(module, places, arm, plan);
        }
    }

    pub fn finish(mut self, programs: &[Program], stats: &[RuleStats], egraph: &egraph::Stats) -> Result<(), Error> {
        let library = &self.rules.library;
        let places = self.places.as_ref().filter(|_| egraph.segments() > 0);
        let savings = places.map(|places| Savings::new(library, places, egraph, &self.unweighed));
        if self.options.stats {
            show_stats(library, stats);
            if let Some(Savings { summary, rows }) = &savings {
                terminal::say(format_args!("{egraph}\n{summary}"));
                rows.iter()
                    .for_each(|[share, place, rules]| terminal::say(format_args!("{share:>7}  {place}: {rules}")));
            }
        }
        let (Some(path), Some(first)) = (&self.options.report, programs.first()) else { return Ok(()) };
        programs.iter().for_each(|program| self.page.count_after(&program.module));
        output::write(Some(path), |out| self.page.write(out, &first.source.name, library, stats, savings.as_ref()))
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
