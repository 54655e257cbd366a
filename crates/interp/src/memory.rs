//! How much memory the values of a run hold. Elements that several values share count once.

use std::collections::hash_map::Entry;

use ir::ops::Datum;
use ir::tensor::{Data, Tensor};
use ir::{Elem, FloatKind};
use rustc_hash::FxHashMap;

/// Tensors of fewer elements are not worth looking up, so they count each time.
const FEWEST_SHARED: usize = 256;

/// The bytes that one element takes in a [`Tensor`].
pub fn element_bytes(elem: Elem) -> u64 {
    match elem {
        Elem::Complex(_) => 16,
        Elem::Float(kind) if kind != FloatKind::F64 => 4,
        _ => 8,
    }
}

fn bytes(tensor: &Tensor) -> u64 {
    tensor.len() as u64 * element_bytes(tensor.elem())
}

#[derive(Default)]
pub struct Memory {
    pub used: u64,
    holders: FxHashMap<*const Data, usize>,
}

impl Memory {
    /// Counts a value that is being kept, and gives how many of its elements are new.
    pub fn hold(&mut self, datum: &Datum) -> u64 {
        let mut new_elements = 0;
        datum.for_each_tensor(&mut |tensor| {
            if tensor.len() >= FEWEST_SHARED {
                let holders = self.holders.entry(tensor.data()).or_default();
                *holders += 1;
                if *holders > 1 {
                    return;
                }
            }
            self.used += bytes(tensor);
            new_elements += tensor.len() as u64;
        });
        new_elements
    }

    pub fn release(&mut self, datum: &Datum) {
        datum.for_each_tensor(&mut |tensor| {
            if tensor.len() >= FEWEST_SHARED
                && let Entry::Occupied(mut holders) = self.holders.entry(tensor.data())
            {
                *holders.get_mut() -= 1;
                if *holders.get() > 0 {
                    return;
                }
                holders.remove();
            }
            self.used -= bytes(tensor);
        });
    }
}
