//! Cuts a planned rewrite out of its program, with as much around it as is asked for.

use std::collections::VecDeque;

use indexmap::IndexSet;
use interp::Numerics;
use ir::ops::{Cost, Traits};
use ir::{Attr, Module, Op, Value, edit};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fragment::{Fragment, used_by};
use super::structure::Numbering;
use crate::lang::ArmId;
use crate::rewrite::{Effects, Plan, Rewriter};

/// How many ops above an operand of one side are searched for an operand of the other.
const LONGEST_BRIDGE: usize = 200;

/// A constant with more elements than this is weights, whose values seldom matter.
const MOST_SMALL_ELEMENTS: usize = 16;

/// A rewrite that is planned.
pub struct Rewrite<'r> {
    pub rewriter: &'r Rewriter<'r>,
    pub module: &'r Module,
    pub plan: &'r Plan,
    pub numerics: Numerics,
    /// The ops that it takes, and those that it builds beside them.
    own: FxHashSet<Op>,
    pub built: Vec<Op>,
    gone: FxHashSet<Op>,
}

/// Both sides of a rewrite, on the same inputs.
pub struct Cut<'m> {
    pub sides: [Fragment<'m>; 2],
    pub inputs: IndexSet<Value>,
}

impl<'r> Rewrite<'r> {
    pub fn new(rewriter: &'r Rewriter<'r>, arm: ArmId, plan: &'r Plan) -> Rewrite<'r> {
        let module: &Module = rewriter.module;
        let is_beside =
            |&op: &Op| !module.is_erased(op) && module.parent(op).is_some_and(|it| !plan.checkpoint.precedes(it));
        let built = module
            .ops_since(plan.checkpoint)
            .filter(is_beside)
            .filter(|&op| module.symbol_name(op).is_none())
            .collect_vec();
        let own = plan.matched.iter().chain(&built).copied().chain(plan.replacements.iter().map(|it| it.op)).collect();
        let gone = plan.replacements.iter().filter(|it| !it.keeps_op(module)).map(|it| it.op).collect();
        Rewrite { rewriter, module, plan, numerics: rewriter.library.rules[arm.rule].numerics, own, built, gone }
    }

    fn replaced(&self) -> impl Iterator<Item = (Value, Value)> {
        let pairs = self
            .plan
            .replacements
            .iter()
            .flat_map(|it| self.module.results(it.op).zip(it.new_values().iter().copied()));
        pairs.filter(|(old, new)| old != new)
    }

    fn is_pure(&self, op: Op) -> bool {
        Effects::default().is_pure(self.module, op)
    }

    /// Whether `op` is gone once the plan is committed.
    fn erases(&self, op: Op) -> bool {
        self.module.ancestors(op).any(|outer| self.gone.contains(&outer))
    }

    /// Whether it only erases what nothing uses and what does nothing.
    pub fn erases_dead_ops(&self) -> bool {
        let module = self.module;
        let is_erased = |op: Op| self.erases(op);
        let is_dead = |op: Op| match module.symbol_name(op) {
            Some(name) => module.is_private(op) && module.references(name).all(is_erased),
            None => self.is_pure(op) && module.results(op).flat_map(|result| module.users(result)).all(is_erased),
        };
        self.built.is_empty() && self.plan.replacements.iter().all(|it| it.values.is_none() && is_dead(it.op))
    }

    /// Of `ops` and the constants that they use. With `weights`, that is also those that are not splats.
    pub fn cut(&self, ops: &FxHashSet<Op>, weights: bool) -> Cut<'r> {
        let (module, flow) = (self.module, self.rewriter.dataflow());
        let is_fixed = |op: Op| match module.constant(op) {
            Some(Attr::Dense(dense)) => weights || dense.is_splat() || dense.stored_count() <= MOST_SMALL_ELEMENTS,
            _ => {
                module.operands(op).is_empty() && module.regions(op).len() == 0 && self.is_pure(op)
                    || module.results(op).len() == 1 && flow.is_constant(module.result(op, 0))
            }
        };
        let includes =
            |op: Op| ops.contains(&op) && (module.constant(op).is_none() || self.built.contains(&op)) || is_fixed(op);
        let mut redirected: FxHashMap<Value, Value> = self.replaced().collect();
        // A change shows only where it leaves the cut.
        let (mut changed, mut outputs) = (self.replaced().map(|(old, _)| old).collect::<IndexSet<Value>>(), Vec::new());
        let mut explored = 0;
        while let Some(&value) = changed.get_index(explored) {
            let is_inside = |user: &Op| ops.contains(user) && !self.own.contains(user);
            let (inside, outside): (Vec<Op>, Vec<Op>) =
                module.users(value).filter(|&it| !self.erases(it)).partition(is_inside);
            outputs.extend((!outside.is_empty()).then_some(value));
            changed.extend(inside.into_iter().flat_map(|user| module.results(user)));
            explored += 1;
        }
        if self.numerics != Numerics::Exact {
            redirected.extend(self.rewriter.state.roundings.folds.iter().copied());
        }
        let with_effects = |ops: &mut dyn Iterator<Item = Op>| ops.filter(|&op| !self.is_pure(op)).collect_vec();
        let (old, new) = (
            with_effects(&mut self.plan.replacements.iter().map(|it| it.op)),
            with_effects(&mut self.built.iter().copied()),
        );
        let mut inputs = IndexSet::new();
        let before = Fragment::new(module, (&old, &outputs), FxHashMap::default(), includes, &mut inputs);
        let after = Fragment::new(module, (&new, &outputs), redirected, includes, &mut inputs);
        Cut { sides: [before, after], inputs }
    }

    /// Its own ops and, where a guard has looked further down for an operand, those in between.
    fn bridged(&self) -> FxHashSet<Op> {
        let [ours, theirs] = self.cut(&self.own, false).sides.map(|side| {
            let used = side.ops.iter().flat_map(|&op| used_by(self.module, op)).chain(side.outputs.iter().copied());
            used.map(|value| side.resolve(value)).collect::<FxHashSet<Value>>()
        });
        let (module, flow, mut ops) = (self.module, self.rewriter.dataflow(), self.own.clone());
        let rebuilds_heavy_ops = self.built.iter().any(|&op| !self.is_light(op));
        let is_open =
            |op: &Op| !self.own.contains(op) && if rebuilds_heavy_ops { self.is_pure(*op) } else { self.is_light(*op) };
        for (from, to) in [(&ours, &theirs), (&theirs, &ours)] {
            let (mut above, mut edge) =
                (FxHashSet::default(), from.difference(to).copied().sorted().collect::<VecDeque<Value>>());
            let starts = edge.iter().copied().collect_vec();
            while let Some(value) = edge.pop_front().filter(|_| above.len() < LONGEST_BRIDGE) {
                if let Some(op) = module.definition(value).filter(is_open).filter(|&op| above.insert(op)) {
                    edge.extend(module.operands(op).iter().filter(|operand| !to.contains(operand)));
                }
            }
            let mut reached: FxHashSet<Value> = to.iter().copied().filter(|&value| !flow.is_constant(value)).collect();
            for op in edit::in_dependency_order(module, &starts, |op| above.contains(&op)) {
                if module.operands(op).iter().any(|operand| reached.contains(operand)) {
                    reached.extend(module.results(op));
                    ops.insert(op);
                }
            }
        }
        ops
    }

    /// Whether it is pure, and takes a few terms for each element.
    fn is_light(&self, op: Op) -> bool {
        let is_heavy =
            matches!(self.module.def(op).work.map(|work| work.cost), Some(Cost::Product(_) | Cost::Window(_)));
        !is_heavy
            && self.module.callees(op).is_empty()
            && !self.module.def(op).has(Traits::CONTROL_FLOW)
            && self.is_pure(op)
    }

    /// Its own ops, and the pure ones that are at most `reach` steps from them. Only users may be heavy.
    pub fn around(&self, reach: usize, follows_users: bool) -> FxHashSet<Op> {
        let (module, mut ops) = (self.module, self.bridged());
        let mut edge = if follows_users {
            self.plan.replacements.iter().map(|it| it.op).collect_vec()
        } else {
            ops.iter().copied().collect_vec()
        };
        for _ in 0..reach {
            let next = |op: Op| match follows_users {
                true => module
                    .results(op)
                    .flat_map(|it| module.users(it))
                    .filter(|&user| module.block(user) == module.block(op))
                    .collect_vec(),
                false => used_by(module, op).into_iter().filter_map(|value| module.definition(value)).collect_vec(),
            };
            edge = edge
                .into_iter()
                .flat_map(next)
                .filter(|&op| (if follows_users { self.is_pure(op) } else { self.is_light(op) }) && ops.insert(op))
                .collect();
        }
        ops
    }

    pub fn is_same_graph(&self) -> bool {
        let twins = self.replaced().filter_map(|(_, new)| self.module.definition(new)).filter(|&op| self.is_pure(op));
        let Cut { sides: [before, after], inputs } = self.cut(&self.own.iter().copied().chain(twins).collect(), true);
        let mut numbering = Numbering::default();
        let calls = |side: &Fragment<'_>| side.ops.iter().any(|&op| !self.module.callees(op).is_empty());
        [[false, false], [true, false], [false, true]].into_iter().any(|[ours, theirs]| {
            (!ours || calls(&before))
                && (!theirs || calls(&after))
                && numbering
                    .trace(&before, &inputs, ours)
                    .is_some_and(|it| Some(it) == numbering.trace(&after, &inputs, theirs))
        })
    }
}
