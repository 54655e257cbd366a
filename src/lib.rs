//! A rewrite-rule engine for ML compilers: read a [`Program`], compile some [`Rules`], and apply them.
//!
//! ```
//! use rewright::{Program, Rules};
//!
//! let program = Program::parse(
//!     "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
//!        %0 = stablehlo.negate %x : tensor<4xf32>
//!        %1 = stablehlo.negate %0 : tensor<4xf32>
//!        return %1 : tensor<4xf32>
//!      }",
//! )?;
//! let rules = Rules::parse("use stablehlo; rule cancel { negate(negate(x)) => x }")?;
//! assert!(rules.apply(&program)?.program.to_string().contains("return %arg0"));
//! # Ok::<(), rewright::Error>(())
//! ```

// Much of the engine has no other user than the command line.
#![cfg_attr(not(feature = "lsp"), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "cli")]
pub mod cli;
mod driver;
mod encoding;
mod error;
mod explain;
mod fuzz;
#[doc(hidden)]
pub mod fuzz_targets;
mod interrupt;
mod lang;
#[cfg(feature = "lsp")]
mod lsp;
mod ods;
mod program;
mod prove;
mod rewrite;
mod test_items;
mod threads;

pub use api::{Effort, Explanation, Found, Fuzzed, Proved, Rewritten, RulesBuilder, format};
pub use dialects::stablehlo::Version;
pub use driver::{Driver, Rules};
pub use error::{Error, ErrorKind};
pub use fuzz::spell::Spelling;
pub use fuzz::tally::Verdict;
pub use interp::Numerics;
pub use interrupt::Interrupt;
pub use lang::Argument;
pub use mlir::text::Form;
pub use program::Program;
pub use prove::report::Verdict as Strength;

/// What it takes to write a dialect in Rust, for [`RulesBuilder::dialect`].
pub mod dialect {
    pub use {draw, ir, mlir};
}
