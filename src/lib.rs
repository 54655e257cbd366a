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

mod api;
mod check;
pub mod cli;
mod error;
mod explain;
#[doc(hidden)]
pub mod fuzz_targets;
mod greedy;
mod lsp;
mod ops;
mod pipeline;
mod program;
mod rules;
mod saturate;
mod threads;

pub use api::{Rewritten, RulesBuilder};
pub use dialects::stablehlo::Version;
pub use error::{Error, ErrorKind};
pub use interp::Numerics;
pub use mlir::text::Form;
pub use pipeline::Rules;
pub use program::Program;
pub use rules::Argument;
pub use saturate::Driver;
