//! What a user chooses of the e-graph driver, and hears back from it.

use std::fmt;

use super::{Gain, Picoseconds};

/// How the rules of a set are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Driver {
    /// Apply each rule as soon as it matches
    #[default]
    Greedy,
    /// Then search an e-graph for a cheaper program
    Egraph,
}

/// As spelled on the command line.
impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Driver::Greedy => "greedy",
            Driver::Egraph => "egraph",
        })
    }
}

/// Each holds for one segment.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Nodes that rules may add.
    pub nodes: usize,
    pub rounds: usize,
    /// Ops that are read into one e-graph.
    pub segment: usize,
}

impl Limits {
    /// The defaults, but for these. Of two with one name, the last counts.
    pub fn new(given: &[(String, i64)]) -> Limits {
        let limit = |name: &str, default: usize| {
            let found = given.iter().rev().find(|(other, _)| other == name);
            found.map_or(default, |&(_, value)| usize::try_from(value.max(1)).unwrap_or(usize::MAX))
        };
        Limits { nodes: limit("nodes", 10_000), rounds: limit("rounds", 16), segment: limit("segment", 2_000) }
    }
}

/// Sums over all segments.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// What the segments cost as they were read, and by how much that fell. The body of a loop counts once.
    pub cost: Picoseconds,
    pub saved: Picoseconds,
    pub gains: Vec<Gain>,
    pub nodes_read: usize,
    pub nodes_added: usize,
    /// How many segments ended for each reason.
    pub saturated: usize,
    pub out_of_nodes: usize,
    pub out_of_rounds: usize,
}

impl Stats {
    pub fn segments(&self) -> usize {
        self.saturated + self.out_of_nodes + self.out_of_rounds
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stats { nodes_read, nodes_added, saturated, out_of_nodes, out_of_rounds, .. } = self;
        write!(f, "e-graph: {nodes_read} -> {} nodes; segments: {saturated} saturated, ", nodes_read + nodes_added)?;
        write!(f, "{out_of_nodes} hit the limit `nodes`, {out_of_rounds} hit the limit `rounds`")
    }
}
