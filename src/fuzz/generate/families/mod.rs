//! What each op needs of its operands and fields, one file to a family.
//!
//! A family need not be exact. The op's own inference has the last word, and what it refuses is drawn again.

mod calls;
mod control;
mod declared;
mod elementwise;
mod indexing;
mod linear;
mod movement;
mod other;
mod reduction;
mod slicing;

pub(super) use calls::function;
pub(super) use movement::expansion;

use std::sync::LazyLock;

use ir::Name;
use ir::ops::{OpDef, Traits};
use rustc_hash::FxHashMap;

use super::node::Node;
use crate::fuzz::choices::Choices;
use crate::lang::Library;

type Family = fn(&mut Node<'_, '_>) -> Option<()>;

fn family_of(def: &OpDef) -> Family {
    let families = [
        elementwise::family,
        movement::family,
        slicing::family,
        linear::family,
        reduction::family,
        indexing::family,
        control::family,
        calls::family,
        other::family,
    ];
    let fallback = if def.traits.contains(Traits::ELEMENTWISE) { elementwise::uniform } else { declared::unfamiliar };
    families.iter().find_map(|family| family(def.name.as_str())).unwrap_or(fallback)
}

/// Generates the operands of an op, and settles the fields that depend on them.
pub(super) fn draw(node: &mut Node<'_, '_>) -> Option<()> {
    static FAMILIES: LazyLock<FxHashMap<Name, Family>> =
        LazyLock::new(|| dialects::bundled().ops().map(|def| (def.name, family_of(def))).collect());
    FAMILIES.get(&node.name).copied().unwrap_or(declared::unfamiliar)(node)
}

pub(super) fn is_elementwise(library: &Library, op: Name) -> bool {
    library.def(op).has(Traits::ELEMENTWISE)
}

/// The ops of random programs, simplest first. Those in one row are equally likely, and share its weight.
const COMMON: [(&[&str], u32); 9] = [
    (&["negate", "add", "multiply", "subtract", "maximum", "minimum"], 30),
    (&["abs", "exponential", "tanh", "sqrt", "log", "floor", "sign", "divide", "not", "and", "or", "xor"], 10),
    (&["compare", "select", "convert", "clamp"], 10),
    (&["transpose", "reshape", "broadcast_in_dim"], 20),
    (&["slice", "concatenate", "pad", "reverse", "iota", "dynamic_slice", "dynamic_update_slice"], 10),
    (&["dot_general", "reduce"], 8),
    (&["convolution", "reduce_window", "gather", "scatter", "sort"], 3),
    (&["custom_call", "optimization_barrier"], 3),
    (&["if", "while", "case", "call"], 6),
];

/// Control flow and calls are among them only if they may `nest`.
pub(super) fn common_op(draw: &mut Choices, nest: bool) -> Name {
    static NAMES: LazyLock<[Vec<Name>; COMMON.len()]> = LazyLock::new(|| {
        let named = |&op: &&str| Name::new(&format!("{}.{op}", if op == "call" { "func" } else { "stablehlo" }));
        COMMON.map(|(row, _)| row.iter().map(named).collect())
    });
    let weights = COMMON.map(|(_, weight)| weight);
    let row = &NAMES[draw.weighted(&weights[..weights.len() - usize::from(!nest)])];
    row[draw.below(row.len())]
}
