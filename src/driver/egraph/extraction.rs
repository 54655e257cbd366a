//! A choice of one node for each class, with its exact cost kept up to date as it changes.

use super::cost::{Fusion, Picoseconds, Price};

/// One way to compute a class.
#[derive(Debug)]
pub struct Choice {
    pub node: usize,
    /// Distinct classes.
    pub children: Vec<usize>,
    pub price: Price,
}

/// The first choice of each class uses only earlier classes.
#[derive(Debug)]
pub struct Problem {
    pub classes: Vec<Vec<Choice>>,
    pub roots: Vec<usize>,
}

/// How many users a class has, and how many of them need it in memory.
#[derive(Clone, Copy, Default, PartialEq)]
struct Demand {
    users: i32,
    readers: i32,
}

#[derive(Clone, Copy, Default)]
struct State {
    choice: usize,
    demand: Demand,
}

/// A point to return to.
#[derive(Clone, Copy)]
pub struct Mark {
    journal: usize,
    pub total: Picoseconds,
}

pub struct Extraction<'p> {
    pub problem: &'p Problem,
    states: Vec<State>,
    total: Picoseconds,
    /// Each change, with the state before it.
    journal: Vec<(usize, State)>,
    /// Changes in demand that have yet to reach their class.
    pending: Vec<(usize, Demand)>,
}

impl<'p> Extraction<'p> {
    /// The first choice of every class, which is the input.
    pub fn oldest(problem: &'p Problem) -> Extraction<'p> {
        let pending = problem.roots.iter().map(|&root| (root, Demand { users: 1, readers: 1 })).collect();
        let states = vec![State::default(); problem.classes.len()];
        let mut extraction = Extraction { problem, states, total: 0, journal: Vec::new(), pending };
        extraction.propagate();
        extraction.keep();
        extraction
    }

    /// What the classes that the roots need cost, each paid for once.
    pub fn total(&self) -> Picoseconds {
        self.total
    }

    /// Its own share of that.
    pub fn cost(&self, class: usize) -> Picoseconds {
        self.effect(class, self.states[class]).0
    }

    pub fn position(&self, class: usize) -> usize {
        self.states[class].choice
    }

    pub fn choice(&self, class: usize) -> &'p Choice {
        &self.problem.classes[class][self.position(class)]
    }

    pub fn users(&self, class: usize) -> i32 {
        self.states[class].demand.users
    }

    pub fn is_live(&self, class: usize) -> bool {
        self.users(class) > 0
    }

    /// Changes the choice of a class. It must not close a cycle.
    pub fn choose(&mut self, class: usize, choice: usize) {
        let old = self.states[class];
        self.journal.push((class, old));
        self.states[class].choice = choice;
        // The stack takes the new demands first, so that what both choices use stays live throughout.
        for (state, sign) in [(old, -1), (self.states[class], 1)] {
            let (cost, Demand { users, readers }) = self.effect(class, state);
            self.total += Picoseconds::from(sign) * cost;
            self.demand(class, state, Demand { users: sign * users, readers: sign * readers });
        }
        self.propagate();
    }

    /// What a class costs in a state, and what it asks of each child.
    fn effect(&self, class: usize, State { choice, demand }: State) -> (Picoseconds, Demand) {
        if demand.users == 0 {
            return (0, Demand::default());
        }
        let Price { work, store, fusion } = self.problem.classes[class][choice].price;
        let is_stored = demand.readers > 0 || demand.users > 1 && fusion != Fusion::Repeated;
        let reads = fusion == Fusion::Kernel || fusion == Fusion::View && is_stored;
        (work + if is_stored { store } else { 0 }, Demand { users: 1, readers: reads.into() })
    }

    fn demand(&mut self, class: usize, state: State, change: Demand) {
        if change != Demand::default() {
            self.pending
                .extend(self.problem.classes[class][state.choice].children.iter().map(|&child| (child, change)));
        }
    }

    fn propagate(&mut self) {
        while let Some((class, change)) = self.pending.pop() {
            let old = self.states[class];
            self.journal.push((class, old));
            self.states[class].demand =
                Demand { users: old.demand.users + change.users, readers: old.demand.readers + change.readers };
            let ((old_cost, was), (new_cost, is)) = (self.effect(class, old), self.effect(class, self.states[class]));
            self.total += new_cost - old_cost;
            self.demand(class, old, Demand { users: is.users - was.users, readers: is.readers - was.readers });
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { journal: self.journal.len(), total: self.total }
    }

    /// The classes whose state has changed since `mark`, with the number of users before each change.
    pub fn touched(&self, mark: Mark) -> impl Iterator<Item = (usize, i32)> {
        self.journal[mark.journal..].iter().map(|(class, state)| (*class, state.demand.users))
    }

    pub fn undo(&mut self, mark: Mark) {
        for (class, state) in self.journal.drain(mark.journal..).rev() {
            self.states[class] = state;
        }
        self.total = mark.total;
    }

    /// Forgets how to undo.
    pub fn keep(&mut self) {
        self.journal.clear();
    }

    /// The classes that `start` needs and `done` lacks, each after its children. They join `done`.
    pub fn post_order(&self, start: usize, done: &mut [bool]) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::new(), vec![(start, false)]);
        while let Some((class, is_ready)) = pending.pop() {
            if is_ready {
                order.push(class);
            } else if !std::mem::replace(&mut done[class], true) {
                pending.push((class, true));
                pending.extend(self.choice(class).children.iter().rev().map(|&child| (child, false)));
            }
        }
        order
    }
}
