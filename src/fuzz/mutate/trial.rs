//! Fuzzes a mutant, and says what became of it.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::Mutant;
use crate::fuzz::run::Fuzzer;
use crate::fuzz::subject::Subject;
use crate::fuzz::tally::Verdict;
use crate::lang::{Library, RuleId};
use crate::test_items;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    DoesNotCompile,
    /// The arm fails even without the change, so the mutant tells nothing.
    RuleFails,
    /// It rewrites nothing: it has no match, or refuses each.
    NeverFires,
    /// Refuted with default options.
    Killed,
    /// Refuted only by a longer run: the fuzzer has a blind spot.
    KilledLate,
    /// The fuzzer passes it, but a `test` item fails.
    FailsTest,
    Survived,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Fate::DoesNotCompile => "does_not_compile",
            Fate::RuleFails => "rule_fails",
            Fate::NeverFires => "never_fires",
            Fate::Killed => "killed",
            Fate::KilledLate => "killed_late",
            Fate::FailsTest => "fails_test",
            Fate::Survived => "survived",
        }
    }
}

pub struct Trial<'a> {
    library: &'a Arc<Library>,
    settings: &'a [(String, String)],
    seed: u64,
    /// The cases of a second run, on another seed, for what survives the first.
    longer: Option<u64>,
    /// Whether the fuzzer starts from the inputs of `test` items.
    pub uses_tests: bool,
    /// Whether these arms of a rule pass as they are written.
    baselines: Mutex<FxHashMap<(RuleId, Vec<usize>), bool>>,
}

impl<'a> Trial<'a> {
    pub fn new(
        library: &'a Arc<Library>,
        settings: &'a [(String, String)],
        seed: u64,
        longer: Option<u64>,
    ) -> Trial<'a> {
        Trial { library, settings, seed, longer, uses_tests: true, baselines: Mutex::default() }
    }

    fn by_default<'l>(&self, library: &'l Library) -> Fuzzer<'l> {
        Fuzzer { seed: self.seed, explains: false, uses_tests: self.uses_tests, ..Fuzzer::new(library) }
    }

    fn passes(&self, rule: RuleId, arms: Vec<usize>) -> bool {
        let (key, baselines) = ((rule, arms), || self.baselines.lock().expect("no thread panics with the lock"));
        let known = baselines().get(&key).copied();
        let passes =
            known.unwrap_or_else(|| verdict(self.by_default(self.library), rule, &key.1) <= Verdict::Unchecked);
        baselines().insert(key, passes);
        passes
    }

    pub fn fate(&self, mutant: &Mutant) -> Fate {
        let Some((library, rule)) = mutant.compile(self.library, self.settings) else { return Fate::DoesNotCompile };
        let (library, arms) = (library, mutant.arms(self.library));
        let is_refuted = |library: &Library, rule, cases| {
            verdict(Fuzzer { seed: !self.seed, cases, ..self.by_default(library) }, rule, &arms)
                == Verdict::Counterexample
        };
        let focused = self.longer.and_then(|_| mutant.focused(self.library)?.compile(self.library, self.settings));
        let is_refuted_late = |cases| {
            is_refuted(&library, rule, cases) || focused.iter().any(|(library, rule)| is_refuted(library, *rule, cases))
        };
        match verdict(self.by_default(&library), rule, &arms) {
            Verdict::Ok | Verdict::Unchecked if self.longer.is_some_and(is_refuted_late) => Fate::KilledLate,
            Verdict::Ok | Verdict::Unchecked
                if fails_test(&library, rule) && !fails_test(self.library, mutant.rule) =>
            {
                Fate::FailsTest
            }
            Verdict::Ok | Verdict::Unchecked => Fate::Survived,
            _ if !self.passes(mutant.rule, arms.clone()) => Fate::RuleFails,
            Verdict::Counterexample => Fate::Killed,
            Verdict::NeverFired => Fate::NeverFires,
        }
    }
}

fn fails_test(library: &Arc<Library>, rule: RuleId) -> bool {
    library.tests.iter().any(|test| test_items::runs_any(test, &[rule]) && test_items::run(library, test).is_err())
}

/// What `rewright fuzz` would say of these arms. It stops at the first counterexample.
fn verdict(fuzzer: Fuzzer<'_>, rule: RuleId, arms: &[usize]) -> Verdict {
    let examples = fuzzer.examples(rule);
    let (subjects, mut worst) = (Subject::all_of(fuzzer.library, rule, &examples), Verdict::Ok);
    for subject in subjects.iter().filter(|subject| arms.is_empty() || arms.contains(&subject.id.arm)) {
        if worst != Verdict::Counterexample {
            let tally = fuzzer.arm(subject);
            let rewrites_nothing = tally.checked == 0 && tally.refused == tally.fired;
            worst = worst.max(if rewrites_nothing { Verdict::NeverFired } else { tally.verdict() });
        }
    }
    worst
}
