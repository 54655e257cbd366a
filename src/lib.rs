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
pub mod cli;
mod driver;
mod encoding;
mod error;
mod explain;
mod fuzz;
#[doc(hidden)]
pub mod fuzz_targets;
mod lang;
mod lsp;
mod program;
mod rewrite;
mod test_items;
mod threads;

pub use api::{Rewritten, RulesBuilder};
pub use dialects::stablehlo::Version;
pub use driver::{Driver, Rules};
pub use error::{Error, ErrorKind};
pub use interp::Numerics;
pub use lang::Argument;
pub use mlir::text::Form;
pub use program::Program;
