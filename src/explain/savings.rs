//! Where a run under the e-graph driver expects to have saved time.

use std::cmp::Reverse;

use indexmap::IndexMap;
use ir::diagnostic::Source;
use itertools::Itertools;

use super::place;
use crate::driver::egraph::{Picoseconds, Stats};
use crate::lang::{Library, RuleId};

const MOST_ROWS: usize = 12;

/// Plain text, for a terminal or a page.
pub struct Savings {
    pub summary: String,
    /// The share of the time, the place and the rules. The greatest come first, after those without an estimate.
    pub rows: Vec<[String; 3]>,
}

fn microseconds(time: Picoseconds) -> String {
    format!("{:.3} µs", time as f64 / 1e6)
}

impl Savings {
    /// `unweighed` has the first place of each rule that ran outside the e-graph.
    pub fn new(library: &Library, source: &Source, stats: &Stats, unweighed: &IndexMap<RuleId, String>) -> Savings {
        let names = |rules: &[RuleId]| rules.iter().map(|&rule| &library.rules[rule].name).join(", ");
        let weighed = stats.gains.iter().sorted_by_key(|gain| Reverse(gain.saved)).take(MOST_ROWS).map(|gain| {
            let share = format!("{:.1}%", 100.0 * gain.saved as f64 / stats.cost as f64);
            [share, place::at(source, gain.offset, &gain.location), names(&gain.rules)]
        });
        let others = unweighed.iter().map(|(&rule, place)| ["?".into(), place.clone(), names(&[rule])]);
        let [before, after] = [stats.cost, stats.cost - stats.saved].map(microseconds);
        let summary = format!("expected time: {before} -> {after}, with the body of each loop counted once");
        Savings { summary, rows: others.chain(weighed).collect() }
    }
}
