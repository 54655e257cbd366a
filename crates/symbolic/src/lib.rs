//! Runs the interpreter on unknown inputs, and decides whether two results are equal for all of them.
//!
//! A [`Session`] runs programs and gives [`Terms`]. A [`Decider`] takes pairs of those through `normal` forms, a
//! `search` of their values, a split into `cases`, the `reals` for a loose rule, and last an SMT [`Solver`].

mod cases;
mod complex;
mod decide;
mod doubts;
mod formula;
mod loose;
mod normal;
mod portfolio;
mod reals;
mod search;
mod session;
mod smt;
mod solver;
mod terms;
#[cfg(test)]
mod tests;

pub use decide::{Answer, Decider, Goal, Witness};
pub use loose::suspects;
pub use portfolio::Gap;
pub use session::{Run, Session};
pub use solver::Solver;
pub use terms::{Head, Terms};
