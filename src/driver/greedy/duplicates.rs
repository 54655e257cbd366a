//! `merge_duplicates`

use std::hash::{Hash, Hasher};

use ir::ops::Traits;
use ir::{Block, Dict, Module, Name, Op, Type, Value, edit};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::grow;
use crate::rewrite::{Plan, Rewriter};

/// The twins of an op are among the users of any of its operands. Those of a value with more are not searched.
const MOST_USERS: usize = 8;

#[derive(Default)]
pub(super) struct Duplicates {
    /// By op: whether it has been tried.
    seen: Vec<bool>,
    /// By value: whether it has ever had too many users.
    popular: Vec<bool>,
    /// The ops seen that have only popular operands, by block and hash. An entry goes stale when its op changes, so
    /// each is checked when it is found.
    table: FxHashMap<(Block, u64), SmallVec<[Op; 2]>>,
}

impl Duplicates {
    /// Plans to replace the later of `op` and an equal op by the earlier.
    pub fn merge(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> Option<Box<Plan>> {
        let is_barrier = rewriter.module.traits(op).contains(Traits::BARRIER);
        if rewriter.module.results(op).len() == 0 || is_barrier || !rewriter.is_pure(op) {
            return None;
        }
        let module = &*rewriter.module;
        grow(&mut self.seen, module.op_bound());
        grow(&mut self.popular, module.value_bound());
        let twin = match module.operands(op).iter().find(|&&operand| !self.is_popular(module, operand)) {
            Some(&operand) if module.use_count(operand) == 1 => None,
            Some(&operand) => self.find_among_users(module, op, operand),
            None => self.find_in_table(module, op),
        };
        self.seen[op.index()] = true;
        let is_later = |&twin: &Op| module.block(twin) == module.block(op) && module.is_before(op, twin);
        twin.map(|twin| if is_later(&twin) { rewriter.plan_merge(twin, op) } else { rewriter.plan_merge(op, twin) })
    }

    /// A constant of this name and with these fields that has been seen, and that could stand for the result of `op`.
    pub fn constant(&self, module: &Module, op: Op, name: Name, fields: &Dict) -> Option<Op> {
        let ty = module.ty(module.result(op, 0));
        let hash = plain_hash(name, &[], ty, fields, &Dict::EMPTY).finish();
        scopes(module, op).find_map(|outer| {
            self.table.get(&(module.block(outer)?, hash))?.iter().copied().find(|&other| {
                (module.name(other), module.block(other)) == (name, module.block(outer))
                    && module.is_before(other, outer)
                    && module.ty(module.result(other, 0)) == ty
                    && module.fields(other) == fields
                    && module.attrs(other).is_empty()
            })
        })
    }

    fn is_popular(&mut self, module: &Module, value: Value) -> bool {
        if !self.popular[value.index()] && module.use_count(value) > MOST_USERS {
            self.popular[value.index()] = true;
            for user in module.users(value).filter(|user| self.seen[user.index()]) {
                if let Some(block) = module.block(user)
                    && module.operands(user).iter().all(|operand| self.popular[operand.index()])
                {
                    remember(self.table.entry((block, hash(module, user))).or_default(), module, user);
                }
            }
        }
        self.popular[value.index()]
    }

    fn find_among_users(&self, module: &Module, op: Op, operand: Value) -> Option<Op> {
        let others = module.users(operand).filter(|&other| other != op && self.seen[other.index()]);
        let mut alike = others.filter(|&other| module.name(other) == module.name(op));
        alike.find(|&other| scopes(module, op).any(|outer| is_twin(module, op, other, outer)))
    }

    fn find_in_table(&mut self, module: &Module, op: Op) -> Option<Op> {
        let hash = hash(module, op);
        let twin = scopes(module, op).find_map(|outer| {
            let mut alike = self.table.get(&(module.block(outer)?, hash))?.iter().copied();
            alike.find(|&other| is_twin(module, op, other, outer))
        });
        if twin.is_none_or(|twin| module.block(twin) == module.block(op) && module.is_before(op, twin)) {
            remember(self.table.entry((module.block(op)?, hash)).or_default(), module, op);
        }
        twin
    }
}

fn remember(alike: &mut SmallVec<[Op; 2]>, module: &Module, op: Op) {
    alike.retain(|other| *other != op && !module.is_erased(*other));
    alike.push(op);
}

/// `op`, and the loops and branches around it, in whose blocks a twin may be.
fn scopes(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    let is_open = |&parent: &Op| module.traits(parent).contains(Traits::CONTROL_FLOW);
    std::iter::successors(Some(op), move |&inner| module.parent(inner).filter(is_open))
}

/// Whether `other`, if it is beside `outer`, can merge with `op`.
fn is_twin(module: &Module, op: Op, other: Op, outer: Op) -> bool {
    other != op
        && !module.is_erased(other)
        && module.block(other) == module.block(outer)
        && (outer == op || module.is_before(other, outer))
        && edit::same_op(module, op, other)
}

/// Equal for ops that are the same, whichever way round a commutative op has its operands.
fn hash(module: &Module, op: Op) -> u64 {
    let (ty, fields) = (module.ty(module.result(op, 0)), edit::significant_fields(module, op));
    let attrs = if module.def(op).is_declared() { &Dict::EMPTY } else { module.attrs(op) };
    let mut hasher = plain_hash(module.name(op), module.operands(op), ty, &fields, attrs);
    for region in module.regions(op) {
        // Branches that differ only in what they capture are common. A sum does not depend on the order of operands.
        let captured: usize = module.captures(region).iter().map(|value| value.index()).sum();
        (edit::region_hash(module, region), captured).hash(&mut hasher);
    }
    hasher.finish()
}

fn plain_hash(name: Name, operands: &[Value], ty: Type, fields: &Dict, attrs: &Dict) -> FxHasher {
    let mut hasher = FxHasher::default();
    match *operands {
        [a, b] => (a.min(b), a.max(b)).hash(&mut hasher),
        _ => operands.hash(&mut hasher),
    }
    (name, ty, fields, attrs).hash(&mut hasher);
    hasher
}
