//! Proves one rewrite for all inputs, just before it is committed.
//!
//! The ops that it takes and builds are cut out, and their operands may be anything. If that is too little to go on, the
//! cut widens to the ops that feed them or, for a rule that reads users, to those.

use std::collections::BTreeSet;

use draw::Elems;
use indexmap::IndexMap;
use interp::Numerics;
use ir::Attr;
use rustc_hash::FxHashMap;

use super::Prover;
use super::cut::{Cut, Rewrite};
use super::fragment::Fragment;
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
use crate::rewrite::{Plan, Rewriter};

/// How many ops away from the match each cut reaches.
const REACHES: [usize; 6] = [0, 1, 2, 4, 8, 16];
/// A cut is widened only as long as its ops give at most this many elements.
const MOST_WIDE_ELEMENTS: i64 = 200_000;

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

impl Cut<'_> {
    /// Nothing if it holds weights or names functions, which are not worth keeping or may change.
    fn question(&self, numerics: Numerics) -> Option<Question> {
        let is_small = |side: &Fragment<'_>| {
            let mut fields = side
                .ops
                .iter()
                .flat_map(|&op| side.source.walk(op))
                .map(|op| (side.source.constant(op), side.source.fields(op)));
            fields.all(|(value, all)| {
                !all.has_symbols() && value.and_then(Attr::as_dense).is_none_or(|it| it.stored_count() <= 1024)
            })
        };
        self.sides.iter().all(is_small).then_some(())?;
        let mut numbering = Numbering::default();
        let traces = [
            numbering.trace(&self.sides[0], &self.inputs, false)?,
            numbering.trace(&self.sides[1], &self.inputs, false)?,
        ];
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
    pub(super) fn validate(
        &mut self,
        rewriter: &Rewriter<'_>,
        arm: ArmId,
        plan: &Plan,
        may_prove_arm: bool,
    ) -> Outcome {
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
        let is_structure = |op| rewrite.module.is_terminator(op) || rewrite.module.symbol_name(op).is_some();
        if plan.replacements.iter().any(|it| is_structure(it.op)) {
            return Outcome::Unproved("it replaces more than values".into());
        }
        if rewrite.is_same_graph() {
            return Outcome::Proved(BTreeSet::new());
        }
        let reads = |wanted: Ops| {
            let parts = library.rules[arm.rule]
                .arms()
                .get(arm.arm)
                .into_iter()
                .flat_map(Part::of_arm)
                .flat_map(|it| reach(library, it));
            parts.into_iter().any(|part| {
                matches!(part, Part::Expr(Expr { kind: ExprKind::Builtin(named, _), .. }) if named.iter().any(|it| it.id == BuiltinId::Ops(wanted)))
            })
        };
        let builds_weights = rewrite.built.iter().any(|&op| rewrite.module.constant(op).is_some()) || !plan.is_of_arm;
        let (mut first_reason, mut last) = (None, (0, false));
        for reach in REACHES {
            let (ops, weights) = (rewrite.around(reach, reach > 0 && reads(Ops::Users)), builds_weights || reach > 0);
            let sizes = ops.iter().flat_map(|&op| rewrite.module.result_types(op)).filter_map(|ty| ty.element_count());
            if reach > 0 && sizes.fold(0, i64::saturating_add) > MOST_WIDE_ELEMENTS
                || (ops.len(), weights) == std::mem::replace(&mut last, (ops.len(), weights))
            {
                break;
            }
            let why = match self.answer(&rewrite, arm, &rewrite.cut(&ops, weights)) {
                Outcome::Unproved(why) => why,
                settled => return settled,
            };
            if reach == 0
                && may_prove_arm
                && plan.is_of_arm
                && let Some(solvers) = self.proof_of_arm(&rewrite, arm)
            {
                return Outcome::Proved(solvers);
            }
            let may_need_context = why == DIFFERS_ALONE || why == super::programs::unreproduced(rewrite.numerics);
            first_reason.get_or_insert(why);
            if !may_need_context {
                break;
            }
        }
        Outcome::Unproved(first_reason.unwrap_or_default())
    }

    fn proof_of_arm(&mut self, rewrite: &Rewrite<'_>, arm: ArmId) -> Option<BTreeSet<&'static str>> {
        let (module, prover) = (rewrite.module, &self.prover);
        let types = rewrite
            .plan
            .matched
            .iter()
            .flat_map(|&op| module.operand_types(op).into_iter().chain(module.result_types(op)));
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
        let [Some(before), Some(after)] = &modules else {
            return Outcome::Unproved("it can't be cut out of the program".into());
        };
        let Ok(Some(pair)) =
            ir::verify::verify(before).map_or(Ok(None), |()| Pair::new(library, before, after, rewrite.numerics))
        else {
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
