//! Proves one rewrite for all inputs, just before it is committed.
//!
//! The ops that it takes and builds are cut out, and their operands may be anything. If that is too little to go on, the
//! cut widens to the ops that feed them or, for a rule that reads users, to those.

use std::collections::BTreeSet;

use draw::Elems;
use indexmap::{IndexMap, IndexSet};
use interp::Numerics;
use ir::{Attr, Module, Op, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Prover;
use super::fragment::{Fragment, used_by};
use super::programs::Finding;
use super::structure::{Key, Numbering, Trace};
use crate::fuzz::entry;
use crate::fuzz::judge::{Evidence, Pair, Wrong};
use crate::fuzz::shrink::Refutation;
use crate::fuzz::subject::Subject;
use crate::fuzz::syntax::{Part, reach};
use crate::lang::builtins::{BuiltinId, Ops};
use crate::lang::tree::{Expr, ExprKind};
use crate::lang::{ArmId, RuleId};
use crate::rewrite::{Effects, Plan, Rewriter};

/// How many ops away from the match each cut reaches.
const REACHES: [usize; 6] = [0, 1, 2, 4, 8, 16];
const MOST_OPS: usize = 256;

pub enum Outcome {
    Proved(BTreeSet<&'static str>),
    /// The rule is wrong on this part of the program, taken alone.
    Refuted(Box<Refutation>),
    Unproved(String),
}

/// All that decides whether a cut is proved.
#[derive(PartialEq, Eq, Hash)]
struct Question(Vec<Key>, [Trace; 2], Numerics);

/// Validates the rewrites of a run, and keeps count.
pub struct Validator<'a> {
    prover: Prover<'a>,
    /// A model repeats its layers.
    answers: FxHashMap<Question, Result<BTreeSet<&'static str>, String>>,
    proved_arms: FxHashMap<(ArmId, Elems), Option<BTreeSet<&'static str>>>,
    pub proved: usize,
    pub solvers: BTreeSet<&'static str>,
    /// How many rewrites each rule has that were not proved for each reason.
    pub unproved: IndexMap<(RuleId, String), usize>,
    /// The first rewrite that is wrong, by its number. No later one is looked at.
    pub refuted: Option<(usize, ArmId, Box<Refutation>)>,
}

/// A rewrite that is planned.
struct Rewrite<'r> {
    rewriter: &'r Rewriter<'r>,
    module: &'r Module,
    plan: &'r Plan,
    numerics: Numerics,
    /// The ops that it takes, and those that it builds beside them.
    own: FxHashSet<Op>,
    built: Vec<Op>,
}

/// Both sides of a rewrite, on the same inputs.
struct Cut<'m> {
    sides: [Fragment<'m>; 2],
    inputs: IndexSet<Value>,
}

impl<'r> Rewrite<'r> {
    fn new(rewriter: &'r Rewriter<'r>, arm: ArmId, plan: &'r Plan) -> Rewrite<'r> {
        let module: &Module = rewriter.module;
        let is_beside = |&op: &Op| !module.is_erased(op) && module.parent(op).is_some_and(|it| !plan.checkpoint.precedes(it));
        let built = module.ops_since(plan.checkpoint).filter(is_beside).filter(|&op| module.symbol_name(op).is_none()).collect_vec();
        let own = plan.matched.iter().chain(&built).copied().chain(plan.replacements.iter().map(|it| it.op)).collect();
        Rewrite { rewriter, module, plan, numerics: rewriter.library.rules[arm.rule].numerics, own, built }
    }

    fn replaced(&self) -> impl Iterator<Item = (Value, Value)> {
        let pairs = self.plan.replacements.iter().flat_map(|it| self.module.results(it.op).zip(it.new_values().iter().copied()));
        pairs.filter(|(old, new)| old != new)
    }

    fn is_pure(&self, op: Op) -> bool {
        Effects::default().is_pure(self.module, op)
    }

    /// Whether it only erases what nothing uses and what does nothing.
    fn erases_dead_ops(&self) -> bool {
        let module = self.module;
        let is_erased = |op: Op| module.ancestors(op).any(|outer| self.plan.replacements.iter().any(|it| it.op == outer));
        let is_dead = |op: Op| match module.symbol_name(op) {
            Some(name) => module.is_private(op) && module.references(name).all(is_erased),
            None => self.is_pure(op) && module.results(op).flat_map(|result| module.users(result)).all(is_erased),
        };
        self.built.is_empty() && self.plan.replacements.iter().all(|it| it.values.is_none() && is_dead(it.op))
    }

    /// Of `ops` and the constants that they use. With `weights`, that is also those that are not splats.
    fn cut(&self, ops: &FxHashSet<Op>, weights: bool) -> Cut<'r> {
        let (module, flow) = (self.module, self.rewriter.dataflow());
        let is_fixed = |op: Op| match module.constant(op) {
            Some(Attr::Dense(dense)) => weights || dense.is_splat() || dense.stored_count() <= 16,
            _ => module.operands(op).is_empty() && module.regions(op).len() == 0 && self.is_pure(op)
                || module.results(op).len() == 1 && flow.is_constant(module.result(op, 0)),
        };
        let includes = |op: Op| ops.contains(&op) && (module.constant(op).is_none() || self.built.contains(&op)) || is_fixed(op);
        let mut redirected: FxHashMap<Value, Value> = self.replaced().collect();
        // A change shows only where it leaves the cut.
        let (mut changed, mut outputs) = (self.replaced().map(|(old, _)| old).collect::<IndexSet<Value>>(), Vec::new());
        let mut explored = 0;
        while let Some(&value) = changed.get_index(explored) {
            let is_inside = |user: &Op| ops.contains(user) && !self.own.contains(user);
            let (inside, outside): (Vec<Op>, Vec<Op>) = module.users(value).partition(is_inside);
            outputs.extend((inside.is_empty() || !outside.is_empty()).then_some(value));
            changed.extend(inside.into_iter().flat_map(|user| module.results(user)));
            explored += 1;
        }
        if self.numerics != Numerics::Exact {
            redirected.extend(self.rewriter.state.roundings.folds.iter().copied());
        }
        let with_effects = |ops: &mut dyn Iterator<Item = Op>| ops.filter(|&op| !self.is_pure(op)).collect_vec();
        let (old, new) = (with_effects(&mut self.plan.replacements.iter().map(|it| it.op)), with_effects(&mut self.built.iter().copied()));
        let mut inputs = IndexSet::new();
        let before = Fragment::new(module, (&old, &outputs), FxHashMap::default(), includes, &mut inputs);
        let after = Fragment::new(module, (&new, &outputs), redirected, includes, &mut inputs);
        Cut { sides: [before, after], inputs }
    }

    /// Its own ops, and the pure ones that are at most `reach` steps from them.
    fn around(&self, reach: usize, follows_users: bool) -> FxHashSet<Op> {
        let (module, mut ops) = (self.module, self.own.clone());
        let mut edge = if follows_users { self.plan.replacements.iter().map(|it| it.op).collect_vec() } else { ops.iter().copied().collect_vec() };
        for _ in 0..reach {
            let next = |op: Op| match follows_users {
                true => module.results(op).flat_map(|it| module.users(it)).filter(|&user| module.block(user) == module.block(op)).collect_vec(),
                false => used_by(module, op).into_iter().filter_map(|value| module.definition(value)).collect_vec(),
            };
            edge = edge.into_iter().flat_map(next).filter(|&op| self.is_pure(op) && ops.insert(op)).collect();
        }
        ops
    }

    fn is_same_graph(&self) -> bool {
        let twins = self.replaced().filter_map(|(_, new)| self.module.definition(new)).filter(|&op| self.is_pure(op));
        let Cut { sides: [before, after], inputs } = self.cut(&self.own.iter().copied().chain(twins).collect(), true);
        let mut numbering = Numbering::default();
        let calls = |side: &Fragment<'_>| side.ops.iter().any(|&op| !self.module.callees(op).is_empty());
        [[false, false], [true, false], [false, true]].into_iter().any(|[ours, theirs]| {
            (!ours || calls(&before)) && (!theirs || calls(&after))
                && numbering.trace(&before, &inputs, ours).is_some_and(|it| Some(it) == numbering.trace(&after, &inputs, theirs))
        })
    }
}

impl Cut<'_> {
    /// Nothing if it holds weights or names functions, which are not worth keeping or may change.
    fn question(&self, numerics: Numerics) -> Option<Question> {
        let is_small = |side: &Fragment<'_>| {
            let mut fields = side.ops.iter().flat_map(|&op| side.source.walk(op)).map(|op| (side.source.constant(op), side.source.fields(op)));
            fields.all(|(value, all)| !all.has_symbols() && value.and_then(Attr::as_dense).is_none_or(|it| it.stored_count() <= 1024))
        };
        self.sides.iter().all(is_small).then_some(())?;
        let mut numbering = Numbering::default();
        let traces = [numbering.trace(&self.sides[0], &self.inputs, false)?, numbering.trace(&self.sides[1], &self.inputs, false)?];
        Some(Question(numbering.keys.into_iter().collect(), traces, numerics))
    }
}

impl<'a> Validator<'a> {
    pub fn new(prover: Prover<'a>) -> Validator<'a> {
        let (answers, proved_arms, proved, solvers, unproved, refuted) = Default::default();
        Validator { prover, answers, proved_arms, proved, solvers, unproved, refuted }
    }

    pub fn rewrites(&self) -> usize {
        self.proved + self.unproved.values().sum::<usize>()
    }

    pub fn see(&mut self, rewriter: &Rewriter<'_>, arm: ArmId, plan: &Plan) {
        match self.refuted.is_none().then(|| self.validate(rewriter, arm, plan, true)) {
            Some(Outcome::Proved(solvers)) => {
                self.proved += 1;
                self.solvers.extend(solvers);
            }
            Some(Outcome::Refuted(refutation)) => self.refuted = Some((self.rewrites() + 1, arm, refutation)),
            Some(Outcome::Unproved(why)) => *self.unproved.entry((arm.rule, why)).or_default() += 1,
            None => {}
        }
    }

    /// With `may_prove_arm`, a proof of the whole arm in the types at hand will do too.
    pub(super) fn validate(&mut self, rewriter: &Rewriter<'_>, arm: ArmId, plan: &Plan, may_prove_arm: bool) -> Outcome {
        let (library, rewrite) = (self.prover.library, Rewrite::new(rewriter, arm, plan));
        if let Some(why) = &library.rules[arm.rule].changes_results {
            return Outcome::Unproved(format!("it changes results: {why}"));
        }
        if !plan.only_replaces() {
            return Outcome::Unproved("it edits ops in place".into());
        }
        if rewrite.erases_dead_ops() {
            return Outcome::Proved(BTreeSet::new());
        }
        if plan.replacements.iter().any(|it| it.values.is_none() && !rewrite.module.is_unused(it.op) || rewrite.module.results(it.op).len() == 0) {
            return Outcome::Unproved("it replaces more than values".into());
        }
        if rewrite.is_same_graph() {
            return Outcome::Proved(BTreeSet::new());
        }
        let reads = |wanted: Ops| {
            let parts = library.rules[arm.rule].arms().get(arm.arm).into_iter().flat_map(Part::of_arm).flat_map(|it| reach(library, it));
            parts.into_iter().any(|part| {
                matches!(part, Part::Expr(Expr { kind: ExprKind::Builtin(named, _), .. }) if named.iter().any(|it| it.id == BuiltinId::Ops(wanted)))
            })
        };
        let builds_weights = rewrite.built.iter().any(|&op| rewrite.module.constant(op).is_some()) || !plan.is_of_arm;
        let (mut first_reason, mut last) = (None, (0, false));
        for reach in REACHES {
            let (ops, weights) = (rewrite.around(reach, reach > 0 && reads(Ops::Users)), builds_weights || reach > 0);
            if ops.len() > MOST_OPS || (ops.len(), weights) == std::mem::replace(&mut last, (ops.len(), weights)) {
                break;
            }
            let why = match self.answer(&rewrite, arm, &rewrite.cut(&ops, weights)) {
                Outcome::Unproved(why) => why,
                settled => return settled,
            };
            if reach == 0 && may_prove_arm && plan.is_of_arm && let Some(solvers) = self.proof_of_arm(&rewrite, arm) {
                return Outcome::Proved(solvers);
            }
            let may_need_context = why == DIFFERS_ALONE || why == super::programs::unreproduced(rewrite.numerics);
            first_reason.get_or_insert(why);
            if !may_need_context {
                break;
            }
        }
        Outcome::Unproved(first_reason.unwrap_or_else(|| "it has too many ops".into()))
    }

    fn proof_of_arm(&mut self, rewrite: &Rewrite<'_>, arm: ArmId) -> Option<BTreeSet<&'static str>> {
        let (module, prover) = (rewrite.module, &self.prover);
        let types = rewrite.plan.matched.iter().flat_map(|&op| module.operand_types(op).into_iter().chain(module.result_types(op)));
        let is_listed = |ty: ir::Type| ty.elem().filter(|&elem| Elems::ALL.contains(elem)).map(Elems::only);
        let elems = Elems::union(types.map(is_listed).collect::<Option<Vec<_>>>()?);
        let prove = || {
            let proof = prover.for_all_shapes(&Subject::new(prover.library, arm, &[]), elems).ok()??;
            proof.is_whole().then_some(proof.solvers)
        };
        self.proved_arms.entry((arm, elems)).or_insert_with(prove).clone()
    }

    fn answer(&mut self, rewrite: &Rewrite<'_>, arm: ArmId, cut: &Cut<'_>) -> Outcome {
        let question = cut.question(rewrite.numerics);
        let answer = match question.as_ref().and_then(|question| self.answers.get(question)) {
            Some(known) => known.clone(),
            None => match self.compare(rewrite, arm, cut) {
                Outcome::Proved(solvers) => Ok(solvers),
                Outcome::Unproved(why) => Err(why),
                refuted => return refuted,
            },
        };
        self.answers.extend(question.map(|question| (question, answer.clone())));
        answer.map_or_else(Outcome::Unproved, Outcome::Proved)
    }

    fn compare(&self, rewrite: &Rewrite<'_>, arm: ArmId, cut: &Cut<'_>) -> Outcome {
        let (library, modules) = (self.prover.library, cut.sides.each_ref().map(|side| side.to_module(&cut.inputs)));
        let [Some(before), Some(after)] = &modules else { return Outcome::Unproved("it can't be cut out of the program".into()) };
        let Ok(Some(pair)) = ir::verify::verify(before).map_or(Ok(None), |()| Pair::new(library, before, after, rewrite.numerics)) else {
            return Outcome::Unproved("it can't be run apart from the program".into());
        };
        match self.prover.compare(&pair, entry::parameters(before), &rewrite.rewriter.state.roundings.steps, |_| true) {
            Finding::Proved(solvers) => Outcome::Proved(solvers),
            Finding::LeftOut(why) | Finding::Undecided(why) => Outcome::Unproved(why),
            // The rule may have relied on what the cut leaves out. It did not if it fires on the cut alone.
            Finding::Differs(shown) => {
                let subject = Subject::new(library, arm, &[]);
                let refutation = subject.replay(before.clone()).and_then(|case| {
                    let pair = Pair::of(library, subject.rule(), &case, rewrite.numerics).ok()??;
                    let Evidence::Differs(shown) = pair.try_inputs(shown.inputs) else { return None };
                    drop(pair);
                    Some(Box::new(Refutation { case, wrong: Wrong::Differs(shown) }))
                });
                refutation.map_or_else(|| Outcome::Unproved(DIFFERS_ALONE.into()), Outcome::Refuted)
            }
        }
    }
}

const DIFFERS_ALONE: &str = "it rests on more of the program than can be cut out with it";
