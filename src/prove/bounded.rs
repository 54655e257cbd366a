//! Proves the programs that the fuzzer generates for an arm, each for all its inputs.

use draw::{Elems, mix, mix_text};
use interp::Numerics;
use ir::ops::Traits;

use super::programs::Finding;
use super::report::Bounded;
use super::validate::{Outcome, Validator};
use super::{Prover, Refutable};
use crate::fuzz::entry;
use crate::fuzz::executable::hides_sizes;
use crate::fuzz::judge::{Pair, Wrong};
use crate::fuzz::search::Search;
use crate::fuzz::shrink::Refutation;
use crate::fuzz::subject::{Case, Subject, types_in};
use crate::fuzz::vary::Corpus;
use crate::rewrite::Rewriter;

/// How many programs may be generated, and how many may fire, for each that is asked for.
const ATTEMPTS_PER_PROGRAM: u64 = 500;
const HITS_PER_PROGRAM: usize = 4;

impl Prover<'_> {
    pub(super) fn on_programs(&self, subject: &Subject<'_>, seed: u64) -> Refutable<Bounded> {
        // The formats without infinities obey none of the laws of floats, and a long sum of them is beyond a solver.
        let subject = subject
            .narrowed(subject.numerics, Elems::such_that(|it| it.float_kind().is_none_or(|kind| kind.has_infinity())));
        let seed = mix(mix_text(seed, &subject.rule().name), subject.id.arm as u64);
        let (mut search, mut bounded) = (Search::new(&subject, seed, Corpus::default()), Bounded::default());
        search.queue = subject.plain_examples();
        for _ in 0..HITS_PER_PROGRAM * self.programs {
            let Some((_, case)) = search.next(ATTEMPTS_PER_PROGRAM * self.programs as u64) else { break };
            // Its inputs could have other sizes than those drawn.
            if entry::parameters(&case.before) != case.inputs {
                continue;
            }
            let finding = match Pair::of(self.library, subject.rule(), &case, subject.numerics) {
                Ok(Some(pair)) if !case.is_out_of_reach => self.on_program(&subject, &case, &pair),
                Ok(_) => continue,
                Err(wrong) => return Err(Box::new(Refutation { case, wrong })),
            };
            match finding {
                Finding::Proved(solvers) => {
                    search.follow_up();
                    bounded.programs += 1;
                    bounded.solvers.extend(solvers);
                    bounded.types.extend(types_in(&case.before).filter_map(|ty| ty.elem()));
                    bounded.builds_composites |= builds_composites(&case);
                }
                Finding::Differs(shown) => return Err(Box::new(Refutation { case, wrong: Wrong::Differs(shown) })),
                Finding::LeftOut(why) => *bounded.left_out.entry(why).or_default() += 1,
                Finding::Undecided(why) => bounded.undecided = Some(why),
            }
            if bounded.programs == self.programs || bounded.undecided.is_some() {
                break;
            }
        }
        Ok(bounded)
    }

    fn on_program(&self, subject: &Subject<'_>, case: &Case, pair: &Pair<'_>) -> Finding {
        let of_rewrite = || {
            let mut module = case.before.clone();
            let mut rewriter = Rewriter::new(self.library, &mut module);
            let plan = rewriter.rewrite(subject.id, *case.matched.first()?).ok()??;
            match Validator::new(Prover::new(self.library, self.decider)).validate(&rewriter, subject.id, &plan, false)
            {
                Outcome::Proved(solvers) => Some(Finding::Proved(solvers)),
                _ => None,
            }
        };
        // Only the plan knows what the constants of a loose rule were before they were rounded.
        if subject.numerics != Numerics::Exact
            && let Some(proved) = of_rewrite()
        {
            return proved;
        }
        let is_rewritten =
            |op: ir::Op| subject.arm().is_none() || case.matched.contains(&op) || op.index() >= case.before.op_bound();
        match self.compare(pair, &case.inputs, &[], is_rewritten) {
            left_out @ Finding::LeftOut(_) if subject.numerics == Numerics::Exact => of_rewrite().unwrap_or(left_out),
            Finding::Undecided(_) if subject.numerics != Numerics::Exact && hides_sizes(&case.before) => {
                Finding::LeftOut("a size is not known".into())
            }
            finding => finding,
        }
    }
}

fn builds_composites(case: &Case) -> bool {
    case.after.iter().any(|after| {
        after.all_ops().any(|op| op.index() >= case.before.op_bound() && after.def(op).has(Traits::COMPOSITE))
    })
}
