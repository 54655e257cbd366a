//! The greedy driver: applies rules in order of priority until none applies.
//!
//! A worklist follows each change to the ops next to it. Guards can look further than that, so a
//! round that changed anything is followed by another, over the ops whose rules saw something that has changed since.

mod attempts;
mod duplicates;
mod fold;
mod symbols;
mod varying;
mod worklist;

use std::collections::VecDeque;

use ir::Op;
use ir::ops::Traits;
use itertools::Itertools;

use self::duplicates::Duplicates;
use self::varying::Varying;
use self::worklist::Worklist;
use super::{Halt, Progress};
use crate::lang::{ArmId, RuleId, RuleKind};
use crate::rewrite::{Candidates, Index, Plan, Read, Rewriter};

pub use symbols::rewritable_ops;

/// Real inputs settle in a handful of rounds.
const MOST_ROUNDS: usize = 100;

/// An op with more operands or results than this may change once for each, so it is not looked over each time.
const WIDE: usize = 64;

/// How many of the latest rewrites are named when rules loop.
const REMEMBERED: usize = 64;

/// Applies `rules` until none applies. `index` must be theirs.
pub fn run(
    rewriter: &mut Rewriter<'_>,
    rules: &[RuleId],
    index: &Index,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let mut greedy = Greedy::new(rewriter, rules, index, progress);
    greedy.rewriter.module.keep_journal(true);
    let settled = greedy.settle();
    greedy.rewriter.module.keep_journal(false);
    settled
}

/// Tries `rules` once on each op there is now, in order.
pub fn once(
    rewriter: &mut Rewriter<'_>,
    rules: &[RuleId],
    index: &Index,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let mut greedy = Greedy::new(rewriter, rules, index, progress);
    for op in symbols::rewritable_ops(greedy.rewriter.module) {
        if !greedy.rewriter.module.is_erased(op) {
            greedy.visit(op)?;
        }
    }
    greedy.retype()?;
    greedy.apply_to_module().map(drop)
}

/// Makes room for `len` entries in a side table, and for some that will soon follow.
#[inline]
fn grow<T: Clone + Default>(table: &mut Vec<T>, len: usize) {
    if table.len() < len {
        // Room that is not used costs nothing, and a move to a larger place costs fresh pages.
        table.reserve(if table.is_empty() { 2 * len } else { 0 });
        table.resize(len + len / 64, T::default());
    }
}

struct Greedy<'d, 'e, 'p> {
    rewriter: &'d mut Rewriter<'e>,
    rules: &'d [RuleId],
    index: &'d Index,
    progress: &'d mut Progress<'p>,
    /// `erase_unused_symbols`, if it is among the rules.
    symbol_eraser: Option<RuleId>,
    duplicates: Duplicates,
    varying: Varying,
    budget: Budget,
    /// Kept for its memory.
    candidates: Candidates,
}

/// Tells rules that loop from rules that have much to do.
struct Budget {
    /// For each op, how many rewrites in a row, each of the last one's output, led to it. A loop
    /// shows here long before it would use up a budget for the whole module.
    generations: Vec<u32>,
    most_generations: u32,
    /// Rewrites and new ops left, for loops that spread.
    fuel: usize,
    latest: VecDeque<ArmId>,
}

impl<'d, 'e, 'p> Greedy<'d, 'e, 'p> {
    fn new(
        rewriter: &'d mut Rewriter<'e>,
        rules: &'d [RuleId],
        index: &'d Index,
        progress: &'d mut Progress<'p>,
    ) -> Self {
        let size = rewriter.module.op_bound();
        let budget = Budget {
            generations: Vec::new(),
            most_generations: (1000 + 2 * size).try_into().unwrap_or(u32::MAX),
            fuel: 2_000_000 + 50 * size,
            latest: VecDeque::new(),
        };
        let symbol_eraser = rules
            .iter()
            .copied()
            .find(|&rule| matches!(rewriter.library.rules[rule].kind, RuleKind::EraseUnusedSymbols));
        Greedy {
            symbol_eraser,
            rewriter,
            rules,
            index,
            progress,
            duplicates: Duplicates::default(),
            varying: Varying::default(),
            budget,
            candidates: Candidates::default(),
        }
    }

    fn settle(&mut self) -> Result<(), Halt> {
        self.retype()?;
        let mut worklist = Worklist::default();
        for _ in 0..MOST_ROUNDS {
            self.rewriter.editor().forget_functions();
            self.rewriter.state.facts.refresh();
            let mut changed = self.apply_to_module()?;
            worklist.start_round(self.rewriter.module, self.index, self.symbol_eraser.is_some());
            while let Some(op) = worklist.pop(self.rewriter.module) {
                if self.visit(op)? {
                    changed = true;
                    worklist.attempts.forget(op);
                    worklist.follow_changes(self.rewriter.module);
                } else {
                    worklist.attempts.failed(op, self.rewriter.state.reads.as_slice());
                }
            }
            if !changed {
                return Ok(());
            }
        }
        Err(self.budget.exhausted(None))
    }

    /// Runs each `retype` once: a second time, it could take its own casts for ops to change.
    fn retype(&mut self) -> Result<(), Halt> {
        let library = self.rewriter.library;
        for &rule in self.rules {
            let RuleKind::Retype(retype) = &library.rules[rule].kind else { continue };
            let arm = ArmId { rule, arm: 0 };
            let plan = self.rewriter.plan_retyping(retype, library.rules[rule].span.unwrap_or_default());
            if let Some(plan) = plan.map_err(|fault| Halt::Fault(Some(arm), fault))? {
                self.commit(arm, self.rewriter.module.root(), plan)?;
            }
        }
        Ok(())
    }

    /// Runs the rules that work on a whole module, and says whether one changed it.
    fn apply_to_module(&mut self) -> Result<bool, Halt> {
        let unused = if self.symbol_eraser.is_some() { symbols::unreachable(self.rewriter.module) } else { Vec::new() };
        unused.iter().try_for_each(|&symbol| self.erase_symbol(symbol))?;
        Ok(!unused.is_empty())
    }

    fn erase_symbol(&mut self, symbol: Op) -> Result<(), Halt> {
        let Some(rule) = self.symbol_eraser else { return Ok(()) };
        let plan = self.rewriter.plan_with(symbol, Default::default(), |_| Ok(crate::rewrite::Val::Erase))?;
        plan.map_or(Ok(()), |plan| self.commit(ArmId { rule, arm: 0 }, symbol, plan))
    }

    /// Applies the first arm that matches at `op`, and says whether there was one.
    fn visit(&mut self, op: Op) -> Result<bool, Halt> {
        self.rewriter.state.reads.clear();
        let def = self.rewriter.module.def(op);
        let leads_elsewhere = !def.callees.is_empty() || def.traits.intersects(Traits::CONTROL_FLOW | Traits::ISOLATED);
        // A declaration's expressions run apart from the match, where nothing notes what they read.
        if leads_elsewhere || !def.is_native() {
            self.rewriter.state.reads.add(Read::Everything);
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        self.index.find_candidates(self.rewriter.dataflow(), op, &mut candidates);
        let applied = self.apply_first(&candidates, op);
        self.candidates = candidates;
        applied
    }

    fn apply_first(&mut self, candidates: &Candidates, op: Op) -> Result<bool, Halt> {
        for arm in self.index.arms(candidates) {
            let started = self.progress.start_clock();
            let plan = match self.rewriter.library.rules[arm.rule].kind {
                RuleKind::Arms(_) => self.rewriter.rewrite(arm, op),
                RuleKind::FoldConstants if self.varying.update(self.rewriter.module, op) => continue,
                RuleKind::FoldConstants => fold::fold(self.rewriter, op, &self.duplicates),
                RuleKind::MergeDuplicates => Ok(self.duplicates.merge(self.rewriter, op)),
                RuleKind::EraseUnusedSymbols | RuleKind::Retype(_) | RuleKind::Fact(_) => continue,
            };
            let applied = match plan {
                Ok(None) => Ok(false),
                Ok(Some(plan)) => self.commit(arm, op, plan).map(|()| true),
                Err(fault) => Err(Halt::Fault(Some(arm), fault)),
            };
            self.progress.stop_clock(arm.rule, started);
            if applied? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn commit(&mut self, arm: ArmId, root: Op, plan: Box<Plan>) -> Result<(), Halt> {
        let built = self.rewriter.module.ops_since(plan.checkpoint).len();
        if !self.budget.pay(arm, root, built, self.rewriter.module.op_bound()) {
            self.rewriter.abandon(plan);
            return Err(self.budget.exhausted(Some(root)));
        }
        if self.rewriter.module.def(root).callees.is_empty() {
            return self.progress.commit(self.rewriter, arm, plan);
        }
        let callees = self.rewriter.module.callees(root);
        self.progress.commit(self.rewriter, arm, plan)?;
        // A function goes with its last call, before any work is spent on it.
        let orphans: Vec<Op> = callees
            .into_iter()
            .flatten()
            .unique()
            .filter(|&callee| symbols::is_orphan(self.rewriter.module, callee))
            .collect();
        orphans.into_iter().try_for_each(|orphan| self.erase_symbol(orphan))
    }
}

impl Budget {
    /// The `built` ops are the last of the module's `op_bound`.
    fn pay(&mut self, arm: ArmId, root: Op, built: usize, op_bound: usize) -> bool {
        grow(&mut self.generations, op_bound);
        let generation = self.generations[root.index()] + 1;
        self.generations[root.index()] = generation;
        self.generations[op_bound - built..op_bound].fill(generation);
        if self.latest.len() == REMEMBERED {
            self.latest.pop_front();
        }
        self.latest.push_back(arm);
        self.fuel = self.fuel.saturating_sub(1 + built);
        self.fuel > 0 && generation <= self.most_generations
    }

    fn exhausted(&self, at: Option<Op>) -> Halt {
        Halt::Loop(self.latest.iter().copied().sorted().dedup().collect(), at)
    }
}
