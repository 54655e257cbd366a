//! Runs the interpreter on unknown inputs, and decides whether two results are equal for all of them.
//!
//! A [`Session`] runs programs and gives [`Terms`]. A [`Decider`] takes pairs of those through `normal` forms, a
//! `search` of their values, the `reals` for a loose rule, and last an SMT [`Solver`].

mod complex;
mod decide;
mod formula;
mod loose;
mod normal;
mod reals;
mod search;
mod session;
mod smt;
mod solver;
mod terms;
#[cfg(test)]
mod tests;

pub use decide::{Answer, Decider, Gap, Goal, Witness};
pub use loose::suspects;
pub use session::{Run, Session};
pub use solver::Solver;
pub use terms::{Head, Terms};
