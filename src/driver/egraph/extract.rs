//! Finds a cheap extraction without cycles, in which a shared value is paid for once.
//!
//! It starts from the input and makes only moves that lower the exact cost. A move changes the choice
//! of one live class; the classes that this brings to life take the choices that are best as trees.
//! No single move pays for a new shared op, or frees an old one, so moves are also tried jointly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::cost::{Fusion, Picoseconds};
use super::extraction::{Extraction, Mark, Problem};

const MOST_PASSES: usize = 8;

/// How many classes one move may look at. It keeps a pass linear.
const MOST_VISITS: usize = 256;

/// How many further moves are tried to make one pay.
const MOST_FOLLOWERS: usize = 24;

/// A class with more users than this is not worth trying to free.
const MOST_USERS: i32 = 3;

pub fn extract(problem: &Problem) -> Extraction<'_> {
    let count = problem.classes.len();
    let mut parents = vec![Vec::new(); count];
    for (class, choices) in problem.classes.iter().enumerate() {
        for (position, choice) in choices.iter().enumerate() {
            choice.children.iter().for_each(|&child| parents[child].push((class, position)));
        }
    }
    let extraction = Extraction::oldest(problem);
    let mut search =
        Extractor { extraction, parents, best: Vec::new(), settled: Vec::new(), visits: vec![0; count], visit: 0 };
    let mut jointly = false;
    for _ in 0..MOST_PASSES {
        let improved = search.pass(jointly);
        if jointly && !improved {
            break;
        }
        jointly = !improved;
    }
    search.extraction
}

struct Extractor<'p> {
    extraction: Extraction<'p>,
    /// For each class, the classes and positions of the choices that use it.
    parents: Vec<Vec<(usize, usize)>>,
    /// The choice that a class takes when it comes to life.
    best: Vec<usize>,
    /// The classes that this pass is done with. They use no others, so no new cycle leads through them.
    settled: Vec<bool>,
    /// The latest search for a cycle to reach each class.
    visits: Vec<usize>,
    visit: usize,
}

impl Extractor<'_> {
    /// Tries every choice of every live class, from the inputs up, and says whether that helped.
    fn pass(&mut self, jointly: bool) -> bool {
        let (problem, before) = (self.extraction.problem, self.extraction.total());
        self.best = self.best_trees();
        self.settled = vec![false; problem.classes.len()];
        let mut listed = self.settled.clone();
        let live = (0..listed.len()).filter(|&class| self.extraction.is_live(class));
        let order: Vec<usize> = live.flat_map(|class| self.extraction.post_order(class, &mut listed)).collect();
        for class in order {
            if self.settled[class] || !self.extraction.is_live(class) {
                continue;
            }
            for position in 0..problem.classes[class].len() {
                let mark = self.extraction.mark();
                if self.switch(class, position) && jointly && self.extraction.total() >= mark.total {
                    self.follow(class, mark);
                }
                if self.extraction.total() < mark.total { self.extraction.keep() } else { self.extraction.undo(mark) }
            }
            self.extraction.post_order(class, &mut self.settled);
        }
        self.extraction.total() < before
    }

    /// The cheapest choice of each class as a tree, whose leaves are the classes that are shared now
    /// and so are paid for anyway. This is Knuth's generalization of Dijkstra's algorithm.
    fn best_trees(&self) -> Vec<usize> {
        let classes = &self.extraction.problem.classes;
        let mut missing: Vec<Vec<usize>> =
            classes.iter().map(|choices| choices.iter().map(|choice| choice.children.len()).collect()).collect();
        let mut queue = BinaryHeap::new();
        for (class, choices) in classes.iter().enumerate() {
            if self.extraction.users(class) > 1 {
                queue.push(Reverse((0, class, self.extraction.position(class))));
            }
            let leaves = choices.iter().enumerate().filter(|(_, choice)| choice.children.is_empty());
            queue.extend(leaves.map(|(position, choice)| Reverse((choice.price.work, class, position))));
        }
        // For each class: its choice, the cost of its tree, and what more it costs to have it in memory.
        let mut trees: Vec<Option<(usize, Picoseconds, Picoseconds)>> = vec![None; classes.len()];
        while let Some(Reverse((cost, class, position))) = queue.pop() {
            if trees[class].is_some() {
                continue;
            }
            let choice = &classes[class][position];
            let store = match choice.price.fusion {
                _ if self.extraction.users(class) > 1 => 0,
                Fusion::View => choice.children.iter().filter_map(|&child| trees[child]).map(|tree| tree.2).sum(),
                _ => choice.price.store,
            };
            trees[class] = Some((position, cost, store));
            for &(parent, position) in &self.parents[class] {
                missing[parent][position] -= 1;
                if missing[parent][position] == 0 {
                    let choice = &classes[parent][position];
                    let reads = Picoseconds::from(choice.price.fusion == Fusion::Kernel);
                    let below = choice.children.iter().filter_map(|&child| trees[child]);
                    let cost = below.map(|(_, cost, store)| cost.saturating_add(reads * store));
                    queue.push(Reverse((cost.fold(choice.price.work, Picoseconds::saturating_add), parent, position)));
                }
            }
        }
        trees.into_iter().map(|tree| tree.map_or(0, |(position, ..)| position)).collect()
    }

    /// Makes a move, unless it changes nothing, might close a cycle, or reaches too far.
    fn switch(&mut self, class: usize, position: usize) -> bool {
        if position == self.extraction.position(class) {
            return false;
        }
        self.visit += 1;
        let classes = &self.extraction.problem.classes;
        let (mut pending, mut revived) = (classes[class][position].children.clone(), Vec::new());
        let mut visits = 0;
        while let Some(below) = pending.pop() {
            if below == class || visits == MOST_VISITS {
                return false;
            }
            if self.settled[below] || std::mem::replace(&mut self.visits[below], self.visit) == self.visit {
                continue;
            }
            visits += 1;
            let is_live = self.extraction.is_live(below);
            let choice = if is_live { self.extraction.position(below) } else { self.best[below] };
            revived.extend((choice != self.extraction.position(below)).then_some(below));
            pending.extend(&classes[below][choice].children);
        }
        revived.into_iter().for_each(|below| self.extraction.choose(below, self.best[below]));
        self.extraction.choose(class, position);
        true
    }

    /// After a move that does not pay, lets other classes use what it brought to life, or leave what it left.
    fn follow(&mut self, leader: usize, mark: Mark) {
        let (extraction, classes) = (&self.extraction, &self.extraction.problem.classes);
        let is_open = |class: usize| class != leader && !self.settled[class] && extraction.is_live(class);
        let mut moves = Vec::new();
        for (class, had) in extraction.touched(mark).take(MOST_VISITS).unique_by(|&(class, _)| class) {
            let has = extraction.users(class);
            let parents = self.parents[class].iter().copied().take(MOST_VISITS).filter(|&(parent, _)| is_open(parent));
            if had == 0 && has > 0 {
                moves.extend(parents.filter(|&(parent, position)| extraction.position(parent) != position));
            } else if has < had && (1..=MOST_USERS).contains(&has) && !extraction.choice(class).children.is_empty() {
                for (user, _) in parents.filter(|&(parent, position)| extraction.position(parent) == position) {
                    let avoids = |&position: &usize| !classes[user][position].children.contains(&class);
                    moves.extend((0..classes[user].len()).filter(avoids).map(|position| (user, position)));
                }
            }
        }
        for (class, position) in moves.into_iter().take(MOST_FOLLOWERS) {
            let mark = self.extraction.mark();
            if self.extraction.is_live(class) && self.switch(class, position) && self.extraction.total() >= mark.total {
                self.extraction.undo(mark);
            }
        }
    }
}

#[cfg(test)]
mod tests;
