//! Proving rules, and the rewrites of one run.
//!
//! `elementwise` proves an arm for all shapes and constants, `bounded` proves generated programs for all inputs, and
//! `validate` proves one rewrite of a model. A refutation counts only once the fuzzer's judge has seen it too.

mod bounded;
mod cut;
mod elementwise;
mod fragment;
mod instances;
mod programs;
pub mod report;
mod sketch;
mod structure;
#[cfg(test)]
mod tests;
pub mod validate;

use draw::Elems;
use rayon::prelude::*;
use symbolic::Decider;

use self::instances::Signatures;
use self::report::{Proof, Report};
use crate::fuzz::run::Fuzzer;
use crate::fuzz::shrink::Refutation;
use crate::fuzz::subject::Subject;
use crate::fuzz::tally::{self, Tally};
use crate::lang::{ArmId, Library, RuleId};

pub const DEFAULT_PROGRAMS: usize = 32;

/// For one solver and one question.
pub const DEFAULT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);

pub struct Prover<'a> {
    pub library: &'a Library,
    pub decider: &'a Decider,
    /// How many programs an arm gets that can't be proved for all.
    pub programs: usize,
    signatures: Signatures,
}

impl<'a> Prover<'a> {
    pub fn new(library: &'a Library, decider: &'a Decider) -> Prover<'a> {
        Prover { library, decider, programs: DEFAULT_PROGRAMS, signatures: Signatures::default() }
    }

    /// The programs of a bounded proof come from `fuzzer`, whether or not it `fuzzes` first.
    pub fn rule(&self, rule: RuleId, fuzzer: Fuzzer<'_>, fuzzes: bool) -> Report {
        let examples = fuzzer.examples(rule);
        let arm = |subject: &Subject<'_>| {
            let mut tally = if fuzzes { fuzzer.arm(subject) } else { Tally::default() };
            let mut proof = Proof::default();
            if tally.refutation.is_none() {
                tally.refutation = self.arm(subject, fuzzer.seed, &mut proof).err().map(|refutation| *refutation);
            }
            proof.is_refuted = tally.refutation.is_some();
            (tally, proof)
        };
        let (tallies, arms) = Subject::all_of(self.library, rule, &examples).par_iter().map(arm).unzip();
        Report { fuzzed: tally::Report { rule, arms: tallies }, is_fuzzed: fuzzes, arms }
    }

    fn arm(&self, subject: &Subject<'_>, seed: u64, proof: &mut Proof) -> Refutable<()> {
        if let Some(why) = &subject.rule().changes_results {
            proof.obstacle = Some(format!("it changes results: {why}"));
            return Ok(());
        }
        proof.elementwise = self.for_all_shapes(subject, Elems::ALL)?;
        if proof.is_proved() {
            return Ok(());
        }
        match subject.rule().fact() {
            Some(_) => {
                proof.obstacle =
                    Some("only a case on elementwise ops can be proved".into()).filter(|_| proof.elementwise.is_none())
            }
            None => proof.bounded = Some(self.on_programs(subject, seed)?),
        }
        Ok(())
    }

    pub fn is_elementwise(&self, arm: ArmId) -> bool {
        !matches!(sketch::sketches(self.library, self.library.arm(arm), true), Err(sketch::Unsketched::NotElementwise))
    }

    /// Whether the arm is proved for all shapes, without any fuzzing.
    pub fn proves(&self, subject: &Subject<'_>) -> bool {
        matches!(self.for_all_shapes(subject, Elems::ALL), Ok(Some(proof)) if proof.is_whole())
    }
}

type Refutable<T> = Result<T, Box<Refutation>>;
