//! What every driver reports its rewrites to.

use std::time::{Duration, Instant};

use ir::Op;

use crate::rules::tree::Span;
use crate::rules::{ArmId, Engine, Fault, Library, Plan, RuleId};
use crate::saturate;

/// Why a run ended before its rules were done.
#[derive(Debug)]
pub enum Halt {
    /// It made as many rewrites as it was allowed to. The module is valid.
    Enough,
    Fault(Option<ArmId>, Box<Fault>),
    /// These arms kept applying, last at this op.
    Loop(Vec<ArmId>, Option<Op>),
    /// The `forbid` at the span met these ops.
    Forbidden(Vec<Op>, Span),
}

impl From<Box<Fault>> for Halt {
    fn from(fault: Box<Fault>) -> Halt {
        Halt::Fault(None, fault)
    }
}

/// Sees each rewrite just before it is committed, when both the old ops and the new are there.
pub type Observer<'a> = &'a mut dyn FnMut(&Engine<'_>, ArmId, &Plan);

#[derive(Clone, Copy, Debug, Default)]
pub struct RuleStats {
    pub rewrites: usize,
    /// The nodes that it added to e-graphs, and the classes that it merged there.
    pub nodes: usize,
    pub unions: usize,
    /// Spent on matching and rewriting, if the run was timed.
    pub time: Duration,
}

pub struct Progress<'a> {
    pub rewrites: usize,
    pub most_rewrites: usize,
    /// By [`RuleId`].
    pub rules: Vec<RuleStats>,
    pub egraph: saturate::Stats,
    pub last: Option<ArmId>,
    pub timed: bool,
    pub observer: Option<Observer<'a>>,
}

impl Progress<'_> {
    pub fn new(library: &Library) -> Self {
        let rules = vec![RuleStats::default(); library.rules.len()];
        let egraph = saturate::Stats::default();
        Progress { rewrites: 0, most_rewrites: usize::MAX, rules, egraph, last: None, timed: false, observer: None }
    }

    pub fn commit(&mut self, engine: &mut Engine<'_>, arm: ArmId, plan: Plan) -> Result<(), Halt> {
        if self.rewrites == self.most_rewrites {
            engine.abandon(plan);
            return Err(Halt::Enough);
        }
        if let Some(observer) = &mut self.observer {
            observer(engine, arm, &plan);
        }
        engine.commit(plan);
        self.rewrites += 1;
        self.rules[arm.rule].rewrites += 1;
        self.last = Some(arm);
        Ok(())
    }

    pub fn start_clock(&self) -> Option<Instant> {
        self.timed.then(Instant::now)
    }

    pub fn stop_clock(&mut self, rule: RuleId, started: Option<Instant>) {
        if let Some(started) = started {
            self.rules[rule].time += started.elapsed();
        }
    }
}
