//! Applies rules to a graph, round by round, until they add nothing or a limit is hit.

use std::hash::BuildHasher;

use ir::{Checkpoint, Module, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Limits;
use super::graph::{Classes, Graph};
use crate::driver::{Halt, Progress};
use crate::lang::tree::{Pattern, PatternKind};
use crate::lang::{ArmId, Library, RuleKind};
use crate::rewrite::{Fault, FaultKind, Index, Rewriter, Role};

/// Every match is applied, and most arms have fewer than this at one op.
const EXPECTED_MATCHES: usize = 64;

/// A rule may apply this often in a round, plus once for each node of the input, before it has to pause.
const FREE_MATCHES: usize = 1_000;

/// Changes are followed this many ops upwards. A deeper pattern is tried in every round.
const MOST_DEPTH: usize = 4;

/// A rule that applies too often sits out some rounds. Each time, both its allowance and its pause double.
#[derive(Clone, Copy, Default)]
struct Backoff {
    /// In this round.
    matches: usize,
    pauses: u32,
    /// The first round in which it runs again.
    resumes: usize,
    /// The last round in which it saw every node.
    completed: usize,
}

struct Grower<'g, 'p> {
    graph: &'g mut Graph,
    index: &'g Index,
    progress: &'g mut Progress<'p>,
    most_nodes: usize,
    /// The scratch module as it was read.
    input: Checkpoint,
    /// From 1.
    round: usize,
    /// Steps of matching so far.
    work: u64,
    /// By rule.
    backoffs: Vec<Backoff>,
    /// The round in which each arm first matched each list of ops, by hash.
    applied: FxHashMap<u64, usize>,
    depths: FxHashMap<ArmId, usize>,
    changes: Changes,
}

pub fn grow(
    library: &Library,
    graph: &mut Graph,
    shadows: &mut Module,
    index: &Index,
    limits: Limits,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let mut grower = Grower {
        most_nodes: graph.len().saturating_add(limits.nodes),
        input: shadows.checkpoint(),
        graph,
        index,
        progress,
        round: 0,
        work: 0,
        backoffs: vec![Backoff::default(); library.rules.len()],
        applied: FxHashMap::default(),
        depths: FxHashMap::default(),
        changes: Changes::default(),
    };
    let mut is_saturated = false;
    while !is_saturated && grower.round < limits.rounds && !grower.is_full() {
        is_saturated = grower.run_round(library, shadows)?;
    }
    let is_full = grower.is_full();
    let stats = &mut progress.egraph;
    stats.nodes_read += graph.nodes_read;
    stats.nodes_added += graph.len() - graph.nodes_read;
    match (is_saturated, is_full) {
        (true, _) => stats.saturated += 1,
        (_, true) => stats.out_of_nodes += 1,
        _ => stats.out_of_rounds += 1,
    }
    Ok(())
}

impl Grower<'_, '_> {
    fn is_full(&self) -> bool {
        // Large classes can make matching costly without adding a node.
        const STEPS_FOR_A_NODE: u64 = 2000;
        self.graph.len() >= self.most_nodes || self.work / STEPS_FOR_A_NODE >= self.most_nodes as u64
    }

    /// Says whether the graph is saturated.
    fn run_round(&mut self, library: &Library, shadows: &mut Module) -> Result<bool, Halt> {
        self.round += 1;
        let (classes, before) = (self.graph.classes(), (self.graph.len(), self.graph.unions.len()));
        self.changes.update(self.graph, &classes, self.round);
        let rewriter = &mut Rewriter::new(library, shadows);
        rewriter.classes = Some(&classes);
        for &node in classes.nodes.iter().flatten() {
            let Some(op) = self.graph.traces[node].shadow.filter(|_| !self.is_full()) else { continue };
            self.work += rewriter
                .module
                .operands(op)
                .iter()
                .map(|operand| rewriter.dataflow().definitions(operand).len().pow(2) as u64)
                .sum::<u64>();
            for arm in self.index.candidates(rewriter.dataflow(), op) {
                if !self.is_full() && self.is_due(library, arm, node) {
                    self.apply(rewriter, arm, op).map_err(|fault| blame(self.graph, Some(arm), fault))?;
                    self.work += rewriter.state.steps;
                }
            }
        }
        self.graph.keep_facts(&rewriter.state.facts);
        self.graph.rebuild();
        let is_idle = before == (self.graph.len(), self.graph.unions.len());
        let mut is_waiting = false;
        for backoff in &mut self.backoffs {
            backoff.matches = 0;
            if backoff.resumes <= self.round {
                backoff.completed = self.round;
            } else if is_idle {
                // Nothing else has anything to do, so there is nothing to wait for.
                (backoff.resumes, is_waiting) = (0, true);
            }
        }
        Ok(is_idle && !is_waiting)
    }

    fn is_due(&mut self, library: &Library, id: ArmId, node: usize) -> bool {
        let backoff = self.backoffs[id.rule];
        if backoff.resumes > self.round || !matches!(library.rules[id.rule].kind, RuleKind::Arms(_)) {
            return false;
        }
        match &library.arm(id).roots[..] {
            [_] if library.arm(id).reads_facts => true,
            [root] => {
                self.changes.latest(node, *self.depths.entry(id).or_insert_with(|| depth(root))) > backoff.completed
            }
            // Several roots would go on to match their own output, in ever more combinations.
            _ => self.round == 1,
        }
    }

    fn apply(&mut self, rewriter: &mut Rewriter<'_>, arm: ArmId, op: Op) -> Result<(), Box<Fault>> {
        let (started, nodes, unions) = (self.progress.start_clock(), self.graph.len(), self.graph.unions.len());
        let searched = rewriter.each_match(arm, op, EXPECTED_MATCHES, |rewriter| {
            let mut further_roots = rewriter.state.matched.iter().skip(1).filter(|matched| matched.role == Role::Root);
            if further_roots.any(|root| self.input.precedes(root.op)) || !self.is_new(rewriter, arm) {
                return Ok(false);
            }
            if let Some(plan) = rewriter.plan()? {
                self.graph.assert(rewriter, arm, plan);
            }
            Ok(self.must_pause(arm) || self.is_full())
        });
        self.progress.stop_clock(arm.rule, started);
        let stats = &mut self.progress.rules[arm.rule];
        stats.nodes += self.graph.len() - nodes;
        stats.unions += self.graph.unions.len() - unions;
        match searched {
            // Large classes multiply the ways to match, through no fault of the rule's.
            Err(fault) if fault.kind != FaultKind::Limit => Err(fault),
            _ => Ok(()),
        }
    }

    /// Whether no earlier round has applied `arm` to the ops that it has now matched.
    fn is_new(&mut self, rewriter: &Rewriter<'_>, arm: ArmId) -> bool {
        let key = rewriter
            .state
            .matched
            .iter()
            .fold(FxBuildHasher.hash_one(arm), |key, at| FxBuildHasher.hash_one((key, at.op)));
        *self.applied.entry(key).or_insert(self.round) == self.round
    }

    fn must_pause(&mut self, arm: ArmId) -> bool {
        let backoff = &mut self.backoffs[arm.rule];
        backoff.matches += 1;
        let scale = 1 << backoff.pauses.min(16);
        if backoff.matches >= (FREE_MATCHES + self.graph.nodes_read).saturating_mul(scale) {
            backoff.resumes = self.round + 1 + scale;
            backoff.pauses += 1;
        }
        backoff.resumes > self.round
    }
}

/// Points a fault in the scratch module at the ops of the input, as far as it has any.
pub fn blame(graph: &Graph, arm: Option<ArmId>, mut fault: Box<Fault>) -> Halt {
    let source = |&op: &Op| graph.traces.iter().find(|trace| trace.shadow == Some(op))?.source;
    fault.ops = fault.ops.iter().filter_map(source).collect();
    Halt::Fault(arm, fault)
}

/// How many ops deep a pattern goes.
fn depth(pattern: &Pattern) -> usize {
    let below = pattern.children().into_iter().map(depth).max().unwrap_or(0);
    match pattern.kind {
        PatternKind::Op(_) => below + 1,
        PatternKind::Expanded { .. } => below + 2,
        _ => below,
    }
}

/// When things last changed below each node, so that a rule is not tried again where nothing has.
#[derive(Default)]
struct Changes {
    /// For each node, the first node of its class in the last round.
    leaders: Vec<usize>,
    /// For each node, the round that first saw it in its present class.
    joined: Vec<usize>,
    /// For each depth and node, the latest round to see a change that far below it.
    latest: [Vec<usize>; MOST_DEPTH + 1],
}

impl Changes {
    fn update(&mut self, graph: &Graph, classes: &Classes, round: usize) {
        self.leaders.resize(graph.len(), usize::MAX);
        self.joined.resize(graph.len(), round);
        self.latest[0].resize(graph.len(), round);
        let mut by_class = vec![0; classes.nodes.len()];
        for node in 0..graph.len() {
            let (class, leader) = (classes.of(node), classes.nodes[classes.of(node)][0]);
            if std::mem::replace(&mut self.leaders[node], leader) != leader {
                self.joined[node] = round;
            }
            by_class[class] = by_class[class].max(self.joined[node]);
        }
        for depth in 1..=MOST_DEPTH {
            let below = |node: usize| graph.node(node).children.iter().map(|&child| by_class[classes.of(child)]);
            self.latest[depth] =
                (0..graph.len()).map(|node| below(node).fold(self.latest[0][node], usize::max)).collect();
            for (node, &latest) in self.latest[depth].iter().enumerate() {
                by_class[classes.of(node)] = by_class[classes.of(node)].max(latest);
            }
        }
    }

    fn latest(&self, node: usize, depth: usize) -> usize {
        self.latest.get(depth).map_or(usize::MAX, |latest| latest[node])
    }
}
