//! The public way to fuzz and prove rules.

use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;
use symbolic::{Decider, Solver};

use super::RulesBuilder;
use crate::driver::Rules;
use crate::error::Error;
use crate::fuzz::chosen::{Chosen, run_together};
use crate::fuzz::report::Finding;
use crate::fuzz::run::Fuzzer;
use crate::fuzz::sets::{self, Campaign, Extent};
use crate::fuzz::tally::{Report, Tally, Verdict};
use crate::lang::{Library, RuleId};
use crate::prove::{self, Prover};

/// How hard rules are tried. The default is that of the commands.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    pub seed: u64,
    /// How many times each arm must fire, and how many programs a set gets.
    pub cases: Option<u64>,
    /// How long one solver gets for one question.
    pub timeout: Option<std::time::Duration>,
    /// Where to look for solvers, after the `PATH`.
    pub solver_folders: Vec<std::path::PathBuf>,
}

/// What the fuzzer made of one rule, or of a set that fails as a whole.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fuzzed {
    pub rule: String,
    pub verdict: Verdict,
    /// Whether `rewright fuzz` would pass it.
    pub passes: bool,
    pub fired: u64,
    pub generated: u64,
    /// Each counterexample, and each arm that never fired, as `rewright fuzz` shows it.
    pub findings: Vec<String>,
}

/// What the prover made of one rule.
#[derive(Debug)]
#[non_exhaustive]
pub struct Proved {
    pub rule: String,
    /// The weakest of its arms'.
    pub verdict: prove::report::Verdict,
    /// Whether `rewright prove` would pass it.
    pub passes: bool,
    /// The verdict of each arm, with what that covers and why it is no stronger.
    pub arms: Vec<(prove::report::Verdict, String)>,
    pub findings: Vec<String>,
}

impl Effort {
    fn fuzzer<'a>(&self, library: &'a Library) -> Fuzzer<'a> {
        Fuzzer::with_effort(library, self.seed, self.cases)
    }
}

fn shown<'a>(unexcused: Option<Diagnostic>, findings: impl Iterator<Item = Finding<'a>>) -> Vec<String> {
    let show = |finding: Finding<'_>| format!("{}{}", finding.headline(), finding.details().unwrap_or_default());
    unexcused.iter().map(Diagnostic::to_string).chain(findings.map(show)).collect()
}

fn fuzz_each(fuzzer: Fuzzer<'_>, rules: &[RuleId]) -> Vec<Fuzzed> {
    let library = fuzzer.library;
    let summarize = |report: Report| {
        let total = |count: fn(&Tally) -> u64| report.arms.iter().map(count).sum();
        Fuzzed {
            rule: library.rules[report.rule].name.clone(),
            verdict: report.verdict(),
            passes: report.passes(library),
            fired: total(|tally| tally.fired),
            generated: total(|tally| tally.generated),
            findings: shown(report.unexcused(library), report.findings(library)),
        }
    };
    rules.par_iter().map(|&rule| summarize(fuzzer.rule(rule))).collect()
}

impl Rules {
    /// Fuzzes each rule that would run, as `rewright fuzz --only rules` does.
    pub fn fuzz(&self, seed: u64) -> Vec<Fuzzed> {
        fuzz_each(Fuzzer::with_effort(&self.library, seed, None), &self.running())
    }
}

impl RulesBuilder {
    /// As `rewright fuzz`: each rule at its own level and, if all pass, each set as a whole. It saves nothing.
    pub fn fuzz(&self, effort: &Effort) -> Result<Vec<Fuzzed>, Error> {
        let (Chosen { library, names, selected }, rules) = self.chosen()?;
        let mut all = fuzz_each(effort.fuzzer(&library), &rules);
        if !all.iter().all(|fuzzed| fuzzed.passes) {
            return Ok(all);
        }
        let programs = effort.cases.unwrap_or(sets::DEFAULT_PROGRAMS) as usize;
        let extent = Extent { seed: effort.seed, programs, deadline: None, shard: (0, 1) };
        let sets =
            names.iter().zip(&selected).flat_map(|(name, (file, stages))| run_together(&library, name, *file, stages));
        for (rule, stages) in sets {
            let report = Campaign::new(&library, &stages).run(extent, &|_| ());
            let findings =
                report.found.iter().map(|found| format!("{}{}", found.diagnostic, found.evidence)).collect_vec();
            if !findings.is_empty() {
                let (fired, generated) = (report.rewrites as u64, report.programs as u64);
                all.push(Fuzzed { rule, verdict: report.verdict(), passes: false, fired, generated, findings });
            }
        }
        Ok(all)
    }

    /// As `rewright prove`. It saves nothing.
    ///
    /// ```
    /// use rewright::{Effort, Rules, Strength};
    ///
    /// let rules = Rules::builder().text("my.rw", "use stablehlo; rule twice { not(not(x)) => x }");
    /// assert_ne!(rules.prove(&Effort::default())?[0].verdict, Strength::Counterexample);
    /// # Ok::<(), rewright::Error>(())
    /// ```
    pub fn prove(&self, effort: &Effort) -> Result<Vec<Proved>, Error> {
        let (Chosen { library, .. }, rules) = self.chosen()?;
        let find = |name| {
            Solver::on_path(name).or_else(|| effort.solver_folders.iter().find_map(|it| Solver::in_folder(name, it)))
        };
        let solvers = Solver::NAMES.into_iter().filter_map(find).collect();
        let decider = Decider::new(solvers, effort.timeout.unwrap_or(prove::DEFAULT_TIMEOUT));
        let prover = Prover::new(&library, &decider);
        let prove = |&id: &RuleId| {
            let (rule, report) = (&library.rules[id], prover.rule(id, effort.fuzzer(&library), true));
            Proved {
                rule: rule.name.clone(),
                verdict: report.verdict(),
                passes: report.passes(&library),
                arms: report.arms.iter().map(|arm| (arm.verdict(), arm.explanation(rule.numerics))).collect(),
                findings: shown(report.unexcused(&library), report.findings(&library)),
            }
        };
        Ok(rules.par_iter().map(prove).collect())
    }

    fn chosen(&self) -> Result<(Chosen, Vec<RuleId>), Error> {
        let chosen = Chosen::of(&self.0)?;
        match chosen.rules() {
            rules if rules.is_empty() => Err(Diagnostic::error("nothing was checked: there is no rule").into()),
            rules => Ok((chosen, rules)),
        }
    }
}
