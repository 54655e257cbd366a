//! Fuzzing rules.
//!
//! [`generate`] decodes [choices](draw::Choices) into a program for an arm, [`search`] varies them until the arm fires,
//! [`judge`] compares the program with its rewrite, and [`shrink`] makes a failure small.

pub mod chosen;
pub mod coverage;
pub mod data;
pub mod entry;
pub mod executable;
mod exhaustive;
pub mod facts;
pub mod generate;
mod hints;
pub mod judge;
pub mod mutate;
mod placement;
mod promises;
#[cfg(test)]
mod range;
mod repair;
pub mod report;
mod retype;
mod rounding;
pub mod run;
pub mod search;
pub mod sets;
pub mod shrink;
pub mod spell;
mod stretch;
pub mod subject;
pub mod syntax;
pub mod tally;
pub mod vary;
