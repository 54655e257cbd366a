//! Which blocks of a region lie on every path to which others.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::graph::{Block, Module};

/// The dominator tree of a region. Each reachable block has the numbers of its subtree.
pub struct Dominance(FxHashMap<Block, Range<usize>>);

impl Dominance {
    /// `blocks` starts with the entry.
    pub fn of(module: &Module, blocks: &[Block]) -> Dominance {
        let successors = |block| module.last_op(block).map_or(&[][..], |last| module.successors(last));
        let order = reverse_postorder(blocks[0], successors);
        let numbers: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, &block) in order.iter().enumerate() {
            successors(block).iter().for_each(|to| predecessors[numbers[to]].push(from));
        }
        Dominance(order.into_iter().zip(subtrees(&immediate_dominators(&predecessors))).collect())
    }

    /// Anything dominates a block that cannot be reached.
    pub fn dominates(&self, first: Block, second: Block) -> bool {
        self.0.get(&second).is_none_or(|inner| self.0.get(&first).is_some_and(|outer| outer.contains(&inner.start)))
    }
}

fn reverse_postorder<'m>(entry: Block, successors: impl Fn(Block) -> &'m [Block]) -> Vec<Block> {
    let mut seen = rustc_hash::FxHashSet::from_iter([entry]);
    let (mut path, mut order) = (vec![(entry, successors(entry).iter())], Vec::new());
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&next| seen.insert(next)) {
            Some(&next) => path.push((next, successors(next).iter())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Cooper, Harvey and Kennedy's iteration, on nodes numbered in reverse postorder.
fn immediate_dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; predecessors.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in 1..parents.len() {
            let common_ancestor = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (a.min(b), parents[a.max(b)]);
                }
                a
            };
            // Latest first, so that the walk up from each predecessor is short.
            let known = predecessors[node].iter().rev().copied().filter(|&from| parents[from] != UNKNOWN);
            let parent = known.reduce(common_ancestor).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[node], parent) != parent;
        }
    }
    parents
}

/// Numbers a tree in preorder, given that each node's parent comes before it.
fn subtrees(parents: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    (1..parents.len()).rev().for_each(|node| sizes[parents[node]] += sizes[node]);
    let mut starts = vec![0; parents.len()];
    let mut next_free = vec![1; parents.len()];
    for (node, &parent) in parents.iter().enumerate().skip(1) {
        starts[node] = next_free[parent];
        next_free[parent] += sizes[node];
        next_free[node] = starts[node] + 1;
    }
    starts.into_iter().zip(sizes).map(|(start, size)| start..start + size).collect()
}
