//! The rule language, from text to rewrites.
//!
//! [`Loader`] parses files, `lower` checks them into a [`Library`], an [`Index`] merges the patterns
//! of a set into one decision tree, and an [`Engine`] matches arms and builds their replacements.

pub mod builtins;
pub mod declaration;
pub mod engine;
mod index;
pub mod library;
mod load;
mod lower;
mod native;
#[cfg(test)]
mod oracle;
pub mod tree;
pub mod ty;
mod val;

pub use engine::{Engine, Fault, Plan};
pub use index::{Candidates, Index};
pub use library::{ArmId, FileId, Library, RuleId, RuleKind, Stage};
pub use load::{Loader, bundled_names, is_rule_file, syntax_error};
pub use native::{Argument, Native};
pub use val::Val;
