//! What is noted while rules run, for `--stats` and for the report.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexMap;
use ir::Module;
use ir::diagnostic::Source;

use super::{Page, Savings, place};
use crate::driver::{RuleStats, Rules, egraph};
use crate::lang::{ArmId, RuleId};
use crate::program::Program;
use crate::rewrite::Plan;

pub struct Record<'a> {
    rules: &'a Rules,
    pub source: Arc<Source>,
    /// The first place at which each of the rules' unweighed ones applied.
    unweighed: IndexMap<RuleId, String>,
    page: Option<Page>,
}

impl<'a> Record<'a> {
    /// The programs are those of `source`, as they are before the run.
    pub fn new(rules: &'a Rules, source: &Arc<Source>, programs: &[Program], has_page: bool) -> Record<'a> {
        let mut page = has_page.then(Page::default);
        page.iter_mut().for_each(|page| programs.iter().for_each(|program| page.count_before(&program.module)));
        Record { rules, source: Arc::clone(source), unweighed: IndexMap::new(), page }
    }

    pub fn see(&mut self, module: &Module, arm: ArmId, plan: &Plan) {
        if self.rules.unweighed.contains(&arm.rule) {
            self.unweighed.entry(arm.rule).or_insert_with(|| place::of(&self.source, module, plan.matched[0]));
        }
        self.page.iter_mut().for_each(|page| page.record(module, &self.source, arm, plan));
    }

    /// Nothing if no e-graph ran.
    pub fn savings(&self, egraph: &egraph::Stats) -> Option<Savings> {
        (egraph.segments() > 0).then(|| Savings::new(&self.rules.library, &self.source, egraph, &self.unweighed))
    }

    /// The programs are now as the run left them.
    pub fn write_page(
        self,
        out: &mut dyn Write,
        programs: &[Program],
        stats: &[RuleStats],
        egraph: &egraph::Stats,
    ) -> io::Result<()> {
        let (savings, mut page) = (self.savings(egraph), self.page.unwrap_or_default());
        programs.iter().for_each(|program| page.count_after(&program.module));
        page.write(out, &self.source.name, &self.rules.library, stats, savings.as_ref())
    }
}
