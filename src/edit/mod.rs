//! Mechanisms for changing a module that know no dialect's ops and no rules.

mod blocks;
mod equivalence;
mod functions;
mod order;
mod refine;

pub use blocks::split_block;
pub use equivalence::{region_hash, same_op, same_region, significant_fields};
pub use functions::{closed_copy, numbered_name, private_function};
pub use order::{in_dependency_order, may_dominate};
pub use refine::{accepts, is_cast_of, replace_value};
