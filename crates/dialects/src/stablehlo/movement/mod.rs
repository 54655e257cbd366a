//! Ops that move elements or change shapes, and compute nothing.
//!
//! Each op's constraints on sizes are one function of plain shapes. Inference calls it on types, where
//! a size may be unknown, and evaluation calls it again on the tensors, so that the kernels get only
//! arguments that are in range.

mod broadcast;
mod dimension;
mod elements;
mod extend;
mod gather;
mod indexing;
mod layout;
mod scatter;
mod sizes;
mod slice;
mod tuple;
mod unknown_indices;

use ir::ops::OpDef;

pub(super) fn ops() -> Vec<OpDef> {
    [broadcast::ops, dimension::ops, extend::ops, gather::ops, layout::ops, scatter::ops, slice::ops, tuple::ops]
        .into_iter()
        .flat_map(|family| family())
        .collect()
}

/// The custom form of ops that have no field to show.
const OPERANDS_ONLY: &str = "operands attr-dict `:` functional-type(operands, results)";
