//! The rule language, from text to a checked [`Library`]. Nothing here runs a rule.
//!
//! [`Loader`] parses files, and `check` resolves their names and types into the trees of [`tree`].

pub mod builtins;
mod check;
pub mod declaration;
pub mod library;
mod load;
mod native;
pub mod signature;
pub mod tree;
mod trim;
pub mod ty;

pub use library::{ArmId, FileId, Library, RuleId, RuleKind, Stage};
pub use load::{Loader, bundled_names, read_rules, syntax_error};
pub use native::{Argument, Native};
pub use trim::Needs;
