//! Fuzzing rules.
//!
//! [`generate`] decodes [choices](draw::Choices) into a program for an arm, [`search`] varies them until the arm fires,
//! [`judge`] compares the program with its rewrite, and [`shrink`] makes a failure small.

pub mod coverage;
mod data;
mod entry;
mod executable;
mod exhaustive;
mod facts;
mod generate;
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
mod search;
pub mod sets;
mod shrink;
mod spell;
mod stretch;
mod subject;
mod syntax;
pub mod tally;
mod vary;
