//! `merge_duplicates`

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::edit;
use crate::ir::{Block, Module, Op, Value};
use crate::ops::{self, Traits};
use crate::rules::{Engine, Fault, Plan, Val};

/// The pure ops seen so far, by block and hash. An entry goes stale when its op changes, so each
/// is checked when it is found.
#[derive(Default)]
pub(super) struct Duplicates {
    seen: FxHashMap<(Block, u64), SmallVec<[Op; 2]>>,
}

impl Duplicates {
    /// Plans to replace the later of `op` and an equal op by the earlier.
    pub fn merge(&mut self, engine: &mut Engine<'_>, op: Op) -> Result<Option<Plan>, Box<Fault>> {
        let is_barrier = engine.library.schema(engine.module.name(op)).traits().contains(Traits::BARRIER);
        if engine.module.results(op).len() == 0 || is_barrier || !engine.is_pure(op) {
            return Ok(None);
        }
        let Some((kept, dropped)) = self.find(engine.module, op) else { return Ok(None) };
        engine.plan_with(dropped, Default::default(), |_| Ok(Val::Op(kept)))
    }

    fn find(&mut self, module: &Module, op: Op) -> Option<(Op, Op)> {
        let (hash, block) = (hash(module, op), module.block(op)?);
        let is_twin = |other: Op, block| {
            other != op
                && !module.is_erased(other)
                && module.block(other) == Some(block)
                && edit::same_op(module, op, other)
        };
        let mut outer = op;
        while let Some(parent) = module.parent(outer).filter(|&parent| is_control_flow(module, parent)) {
            let block = module.block(parent)?;
            let mut seen = self.seen.get(&(block, hash)).into_iter().flatten().copied();
            if let Some(twin) = seen.find(|&other| is_twin(other, block) && module.is_before(other, parent)) {
                return Some((twin, op));
            }
            outer = parent;
        }
        let seen = self.seen.entry((block, hash)).or_default();
        seen.retain(|other| !module.is_erased(*other));
        let twin = seen.iter().copied().find(|&other| is_twin(other, block));
        if !seen.contains(&op) {
            seen.push(op);
        }
        twin.map(|twin| if module.is_before(twin, op) { (twin, op) } else { (op, twin) })
    }
}

/// Loops and branches may use values from outside. Backends expect reducers and the like not to,
/// and those are the ops with regions that have fields.
fn is_control_flow(module: &Module, op: Op) -> bool {
    ops::lookup(module.name(op)).is_some_and(|def| def.fields.is_empty() && !def.traits.contains(Traits::ISOLATED))
}

/// Equal for ops that are the same, whichever way round a commutative op has its operands.
fn hash(module: &Module, op: Op) -> u64 {
    let mut operands: SmallVec<[Value; 4]> = module.operands(op).into();
    if let [a, b] = &mut operands[..]
        && a > b
    {
        std::mem::swap(a, b);
    }
    let sizes: SmallVec<[u64; 2]> = module.regions(op).map(|region| edit::region_hash(module, region)).collect();
    FxBuildHasher.hash_one((
        module.name(op),
        operands,
        module.ty(module.result(op, 0)),
        edit::significant_fields(module, op),
        module.attrs(op),
        sizes,
    ))
}
