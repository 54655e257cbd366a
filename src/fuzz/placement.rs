//! Holds a sharding constraint that a rule has moved to the devices that the old one gave its elements.

use std::sync::{Mutex, PoisonError};

use draw::Placement;
use interp::Difference;
use ir::ops::Datum;
use ir::{Module, Op};
use itertools::Itertools;

use super::executable::Executable;

/// What one run of a constraint held.
struct Held {
    op: Op,
    /// The bytes of each element, in ascending order, each with its devices.
    elements: Vec<(Vec<u8>, u64)>,
}

impl Held {
    fn has_same_elements(&self, other: &Held) -> bool {
        self.elements.iter().map(|(bytes, _)| bytes).eq(other.elements.iter().map(|(bytes, _)| bytes))
    }
}

pub fn has_constraints(module: &Module) -> bool {
    module.walk(module.root()).any(|op| module.def(op).interfaces.get::<Placement>().is_some())
}

fn held(module: &Module, program: &Executable<'_>, inputs: &[Datum]) -> Vec<Held> {
    let all = Mutex::new(Vec::new());
    let watch = |op, results: &mut [Datum]| {
        if let Some(devices) = module.def(op).interfaces.get::<Placement>().and_then(|place| place.0(module, op))
            && let [Datum::Tensor(tensor)] = results
        {
            let bytes = tensor.to_bytes();
            let elements = bytes.chunks(tensor.elem().bytes()).map(<[u8]>::to_vec).zip(devices).sorted().collect();
            all.lock().unwrap_or_else(PoisonError::into_inner).push(Held { op, elements });
        }
    };
    program.run_tapped(inputs, 20, Some(&watch));
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// A new constraint on the same elements as old ones, that puts them elsewhere than any of those did. One that stands on
/// the same value as an old one has not moved, and so is meant to reshard it.
pub fn displaced(modules: [&Module; 2], programs: [&Executable<'_>; 2], inputs: &[Datum]) -> Option<Difference> {
    let ([before, after], old) = (modules, held(modules[0], programs[0], inputs));
    let is_displaced = |new: &Held| {
        let alike = old.iter().filter(|old| old.has_same_elements(new)).collect_vec();
        let is_apart = |old: &&Held| old.elements != new.elements && before.operands(old.op) != after.operands(new.op);
        !alike.is_empty() && alike.iter().all(is_apart)
    };
    let op = held(after, programs[1], inputs).into_iter().find(is_displaced)?.op;
    Some(Difference {
        place: format!("a `{}`", after.name(op)),
        first: "where each element was to lie".into(),
        second: "other devices for some".into(),
        ops: [None; 2],
    })
}
