//! The e-graph driver: adds every form that the rules give, and then picks the cheapest program.
//!
//! Each block is cut into segments, and each segment is on its own: `graph` reads it, `grow` applies
//! the rules, `cost` prices each node, `extract` chooses among them, and `emit` commits the choice.

mod analysis;
mod cost;
mod emit;
mod extract;
mod extraction;
mod gains;
mod graph;
mod grow;
mod options;
mod rates;

pub use cost::Picoseconds;
pub use gains::Gain;
pub use options::{Driver, Limits, Stats};

use ir::ops::Traits;
use ir::{Block, Module, Op};

use self::graph::Graph;
use super::{Halt, Progress, greedy};
use crate::lang::library::{Arm, Rule};
use crate::lang::{RuleId, RuleKind};
use crate::rewrite::{Index, Rewriter};

/// Whether all that an arm says is that two values are equal.
pub fn is_equality(rule: &Rule, arm: &Arm) -> bool {
    arm.not_equality.is_none() && rule.changes_results.is_none()
}

/// Applies the equalities among `rules`, which `index` must hold, and then the others greedily.
pub fn run(
    rewriter: &mut Rewriter<'_>,
    rules: &[RuleId],
    index: &Index,
    limits: Limits,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let before = progress.rewrites;
    let reads_facts = rules.iter().flat_map(|&rule| rewriter.library.rules[rule].arms()).any(|arm| arm.reads_facts);
    // Inner blocks come first, so that an op is read with its regions as they will stay.
    for block in blocks(rewriter.module).into_iter().rev() {
        if rewriter.module.block_owner(block).is_some_and(|owner| !rewriter.module.is_erased(owner)) {
            let ops: Vec<Op> = rewriter.module.ops(block).collect();
            let length = ops.len().div_ceil(ops.len().div_ceil(limits.segment).max(1)).max(1);
            ops.chunks(length)
                .try_for_each(|segment| improve(rewriter, segment, index, reads_facts, limits, progress))?;
        }
    }
    if progress.rewrites == before { Ok(()) } else { tidy(rewriter, rules, progress) }
}

fn blocks(module: &Module) -> Vec<Block> {
    let is_open = |&op: &Op| !module.traits(op).contains(Traits::SEALED);
    let regions = greedy::rewritable_ops(module).into_iter().filter(is_open).flat_map(|op| module.regions(op));
    regions.flat_map(|region| module.blocks(region)).copied().collect()
}

fn improve(
    rewriter: &mut Rewriter<'_>,
    segment: &[Op],
    index: &Index,
    reads_facts: bool,
    limits: Limits,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    crate::interrupt::check();
    let library = rewriter.library;
    let Some((mut graph, mut shadows)) = Graph::read(rewriter, segment) else { return Ok(()) };
    if reads_facts {
        graph.import_facts(rewriter).map_err(|fault| Halt::Fault(None, fault))?;
    }
    let before = cost::of_input(library, &graph, &mut shadows)?;
    progress.egraph.cost += before;
    grow::grow(library, &mut graph, &mut shadows, index, limits, progress)?;
    if !graph.has_equalities() {
        return Ok(());
    }
    let classes = graph.classes();
    let problem = cost::price(library, &graph, &classes, &mut shadows)?;
    let extraction = extract::extract(&problem);
    if extraction.total() >= before {
        return Ok(());
    }
    progress.egraph.saved += before - extraction.total();
    progress.egraph.gains.extend(gains::gains(rewriter.module, &graph, &classes, &extraction));
    emit::emit(rewriter, segment, (&graph, &classes, &shadows), &extraction, progress)
}

/// Runs the rules that are not equalities. They know nothing of costs, so they are tried on a copy
/// first, and left out if they would raise the cost. The built-in rules never do.
fn tidy(rewriter: &mut Rewriter<'_>, rules: &[RuleId], progress: &mut Progress<'_>) -> Result<(), Halt> {
    let library = rewriter.library;
    let mut rules = rules.to_vec();
    rules.retain(|&rule| !matches!(library.rules[rule].kind, RuleKind::Retype(_)));
    let mut index = Index::with_arms(library, &rules, |rule, arm| !is_equality(rule, arm) && !arm.two_way);
    let mut copy = rewriter.module.clone();
    let (trial, tried) = (&mut Rewriter::new(library, &mut copy), &mut Progress::new(library));
    // If the trial fails or loops, so does the real run, and its report points into the real module.
    if greedy::run(trial, &rules, &index, tried).is_ok() {
        if tried.rewrites == 0 {
            return Ok(());
        }
        if total_cost(trial)? > total_cost(rewriter)? {
            index = Index::with_arms(library, &rules, |_, _| false);
        }
    }
    greedy::run(rewriter, &rules, &index, progress)
}

fn total_cost(rewriter: &mut Rewriter<'_>) -> Result<Picoseconds, Halt> {
    let blocks = blocks(rewriter.module);
    let cost = |block| {
        let ops: Vec<Op> = rewriter.module.ops(block).collect();
        let Some((graph, mut shadows)) = Graph::read(rewriter, &ops) else { return Ok(0) };
        cost::of_input(rewriter.library, &graph, &mut shadows)
    };
    blocks.into_iter().map(cost).sum()
}
