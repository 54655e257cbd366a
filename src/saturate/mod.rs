//! The e-graph driver: adds every form that the rules give, and then picks the cheapest program.
//!
//! Each block is cut into segments, and each segment is on its own: `graph` reads it, `grow` applies
//! the rules, `cost` prices each node, `extract` chooses among them, and `emit` commits the choice.

mod cost;
mod emit;
mod extract;
mod graph;
mod grow;
mod options;
mod selection;

pub use options::{Driver, Limits, Stats};

use ir::ops::Traits;
use ir::{Block, Module, Op};

use self::cost::Cost;
use self::graph::Graph;
use crate::pipeline::{Halt, Progress};
use crate::rules::library::{Arm, Rule};
use crate::rules::{Engine, Index, RuleId, RuleKind};
use crate::{greedy, ops};

/// Whether all that an arm says is that two values are equal.
pub fn is_equality(rule: &Rule, arm: &Arm) -> bool {
    arm.not_equality.is_none() && rule.changes_results.is_none()
}

/// Applies the equalities among `rules`, which `index` must hold, and then the others greedily.
pub fn run(
    engine: &mut Engine<'_>,
    rules: &[RuleId],
    index: &Index,
    limits: Limits,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let before = progress.rewrites;
    // Inner blocks come first, so that an op is read with its regions as they will stay.
    for block in blocks(engine.module).into_iter().rev() {
        if engine.module.block_owner(block).is_some_and(|owner| !engine.module.is_erased(owner)) {
            let ops: Vec<Op> = engine.module.ops(block).collect();
            let length = ops.len().div_ceil(ops.len().div_ceil(limits.segment).max(1)).max(1);
            ops.chunks(length).try_for_each(|segment| improve(engine, segment, index, limits, progress))?;
        }
    }
    if progress.rewrites == before { Ok(()) } else { tidy(engine, rules, progress) }
}

fn blocks(module: &Module) -> Vec<Block> {
    let is_open = |&op: &Op| !ops::traits(module.name(op)).contains(Traits::SEALED);
    let regions = greedy::rewritable_ops(module).into_iter().filter(is_open).flat_map(|op| module.regions(op));
    regions.flat_map(|region| module.blocks(region)).copied().collect()
}

fn improve(
    engine: &mut Engine<'_>,
    segment: &[Op],
    index: &Index,
    limits: Limits,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let library = engine.library;
    let Some((mut graph, mut shadows)) = Graph::read(engine, segment) else { return Ok(()) };
    let before = cost::of_input(library, &graph, &mut shadows)?;
    grow::grow(library, &mut graph, &mut shadows, index, limits, progress)?;
    if !graph.has_equalities() {
        return Ok(());
    }
    let classes = graph.classes();
    let problem = cost::price(library, &graph, &classes, &mut shadows)?;
    let selection = extract::extract(&problem);
    if selection.total() >= before {
        return Ok(());
    }
    emit::emit(engine, segment, (&graph, &classes, &shadows), &selection, progress)
}

/// Runs the rules that are not equalities. They know nothing of costs, so they are tried on a copy
/// first, and left out if they would raise the cost. The built-in rules never do.
fn tidy(engine: &mut Engine<'_>, rules: &[RuleId], progress: &mut Progress<'_>) -> Result<(), Halt> {
    let library = engine.library;
    let mut rules = rules.to_vec();
    rules.retain(|&rule| !matches!(library.rules[rule].kind, RuleKind::Retype(_)));
    let mut index = Index::with_arms(library, &rules, |rule, arm| !is_equality(rule, arm) && !arm.two_way);
    let mut copy = engine.module.clone();
    let (trial, tried) = (&mut Engine::new(library, &mut copy), &mut Progress::new(library));
    // If the trial fails or loops, so does the real run, and its report points into the real module.
    if greedy::saturate(trial, &rules, &index, tried).is_ok() {
        if tried.rewrites == 0 {
            return Ok(());
        }
        if total_cost(trial)? > total_cost(engine)? {
            index = Index::with_arms(library, &rules, |_, _| false);
        }
    }
    greedy::saturate(engine, &rules, &index, progress)
}

fn total_cost(engine: &mut Engine<'_>) -> Result<Cost, Halt> {
    let blocks = blocks(engine.module);
    let cost = |block| {
        let ops: Vec<Op> = engine.module.ops(block).collect();
        let Some((graph, mut shadows)) = Graph::read(engine, &ops) else { return Ok(0) };
        cost::of_input(engine.library, &graph, &mut shadows)
    };
    blocks.into_iter().map(cost).sum()
}
