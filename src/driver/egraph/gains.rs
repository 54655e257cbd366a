//! Says where in a segment an extraction saves its time, and by which rules.

use std::collections::BTreeMap;

use ir::{Location, Module};
use itertools::Itertools;

use super::cost::Picoseconds;
use super::extraction::Extraction;
use super::graph::{Classes, Graph};
use crate::lang::RuleId;

/// One connected part of a program that took another form.
#[derive(Clone, Debug)]
pub struct Gain {
    pub saved: Picoseconds,
    pub rules: Vec<RuleId>,
    /// Of the costliest op that it had.
    pub offset: Option<u32>,
    pub location: Location,
}

pub fn gains(module: &Module, graph: &Graph, classes: &Classes, new: &Extraction<'_>) -> Vec<Gain> {
    let old = Extraction::oldest(new.problem);
    let state = |side: &Extraction<'_>, class| side.is_live(class).then(|| (side.position(class), side.cost(class)));
    let changed: Vec<bool> = (0..classes.nodes.len()).map(|class| state(&old, class) != state(new, class)).collect();
    let mut neighbours = vec![Vec::new(); changed.len()];
    for (side, class) in [&old, new].into_iter().cartesian_product(0..changed.len()) {
        let children = side.choice(class).children.iter().filter(|_| changed[class] && side.is_live(class));
        for &child in children.filter(|&&child| changed[child]) {
            neighbours[class].push(child);
            neighbours[child].push(class);
        }
    }
    let causes: BTreeMap<usize, RuleId> =
        graph.unions.iter().rev().map(|&(id, arm)| (classes.of(id), arm.rule)).collect();
    let gain = |part: Vec<usize>| {
        let source = |class: usize| graph.traces[old.choice(class).node].source;
        let costliest =
            part.iter().filter_map(|&class| Some((old.cost(class), source(class)?))).max_by_key(|it| it.0)?.1;
        let builder = |class: usize| graph.traces[new.choice(class).node].built_by.map(|arm| arm.rule);
        let live = part.iter().copied().filter(|&class| new.is_live(class));
        let cause = |class: usize| causes.get(&class).copied().filter(|_| new.position(class) != 0);
        Some(Gain {
            saved: part.iter().map(|&class| old.cost(class) - new.cost(class)).sum(),
            rules: live.flat_map(|class| [cause(class), builder(class)]).flatten().sorted().dedup().collect(),
            offset: module.offset(costliest),
            location: module.location(costliest).clone(),
        })
    };
    connected(changed, &neighbours).into_iter().filter_map(gain).filter(|gain| gain.saved > 0).collect()
}

fn connected(mut is_open: Vec<bool>, neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut parts = Vec::new();
    for first in 0..is_open.len() {
        let (mut part, mut pending) = (Vec::new(), vec![first]);
        while let Some(class) = pending.pop() {
            if std::mem::take(&mut is_open[class]) {
                part.push(class);
                pending.extend(&neighbours[class]);
            }
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts
}
