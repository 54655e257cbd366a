//! Mechanisms for changing a module that know no dialect's ops and no rules.

mod blocks;
mod cluster;
mod equivalence;
mod functions;
mod link;
mod liveness;
mod order;
mod refine;
mod retype;
mod signature;
mod symbols;
mod thread;

pub use blocks::split_block;
pub use cluster::{Cluster, Flow, OpSet, cluster_inputs, cluster_outputs, in_program_order};
pub use equivalence::{region_hash, same_op, same_region, significant_fields};
pub use functions::{closed_copy, numbered_name, private_function};
pub use link::copy_symbols;
pub use liveness::live_carries;
pub use order::{in_dependency_order, may_dominate};
pub use refine::{accepts, is_cast, replace_value};
pub use retype::{Crossing, Retyping, TypeMap, types_around};
pub use signature::{
    Caller, Port, Side, all_port_attrs, describe_ports, entry_block, port_attrs, ports, returns, set_attr, set_ports,
    signature,
};
pub use symbols::{clone_symbol, fresh_name, mentioned_symbols, redirect, rename_symbol, symbol_users};
pub use thread::{Passage, Route};
