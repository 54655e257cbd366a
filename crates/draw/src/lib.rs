//! How the fuzzer draws an op, as its dialect states it.
//!
//! An op's entry holds a [`Recipe`], which asks a [`Node`] for operands and proposes fields. The fuzzer is behind that
//! trait and [`Generate`], so a dialect needs to know nothing of rules or patterns.

mod axes;
mod choices;
pub mod control;
pub mod elementwise;
mod elems;
mod filler;
mod generate;
mod node;
mod placement;
mod plain;
mod precision;
mod recipe;
mod want;

pub use axes::{index, interleave, other_axes, select};
pub use choices::{Choices, Key, Place, mix, mix_text, scaled, weighted};
pub use elems::Elems;
pub use filler::{Filler, STAND_IN};
pub use generate::Generate;
pub use node::{Fill, Node, Outline};
pub use placement::Placement;
pub use plain::{Plain, Sketch};
pub use precision::{Level, Narrowing, Precision};
pub use recipe::{Drawn, Pliancy, Recipe, call, cast, constant, guess};
pub use want::Want;
