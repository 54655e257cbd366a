//! What every driver reports its rewrites to.

use std::time::{Duration, Instant};

use ir::Op;

use super::egraph;
use crate::lang::tree::Span;
use crate::lang::{ArmId, Library, RuleId};
use crate::rewrite::{Fault, Plan, Rewriter};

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
pub type Observer<'a> = &'a mut dyn FnMut(&Rewriter<'_>, ArmId, &Plan);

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
    pub egraph: egraph::Stats,
    pub last: Option<ArmId>,
    pub timed: bool,
    pub observer: Option<Observer<'a>>,
}

impl Progress<'_> {
    pub fn new(library: &Library) -> Self {
        let rules = vec![RuleStats::default(); library.rules.len()];
        let egraph = egraph::Stats::default();
        Progress { rewrites: 0, most_rewrites: usize::MAX, rules, egraph, last: None, timed: false, observer: None }
    }

    pub fn commit(&mut self, rewriter: &mut Rewriter<'_>, arm: ArmId, plan: Box<Plan>) -> Result<(), Halt> {
        crate::interrupt::check();
        if self.rewrites == self.most_rewrites {
            rewriter.abandon(plan);
            return Err(Halt::Enough);
        }
        if let Some(observer) = &mut self.observer {
            observer(rewriter, arm, &plan);
        }
        rewriter.commit(plan);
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
