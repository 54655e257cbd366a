//! Whether a program and its rewrite agree on all inputs.

use std::collections::BTreeSet;

use interp::{Failure, Numerics};
use ir::ops::{Datum, EvalError, Grid};
use ir::tensor::{Scalar, Tensor, Term};
use ir::{Module, Op, Type};
use rustc_hash::FxHashMap;
use symbolic::{Answer, Gap, Goal, Run, Session, Terms, Witness};

use super::Prover;
use crate::fuzz::generate::main_of;
use crate::fuzz::judge::{Disagreement, Evidence, Pair};
use crate::rewrite::Step;

pub const TOO_LARGE: &str = "its tensors are too large";

pub enum Finding {
    /// By these solvers, if any was needed.
    Proved(BTreeSet<&'static str>),
    /// The interpreter has shown it.
    Differs(Box<Disagreement>),
    /// The original is beyond the prover, whatever it was rewritten to.
    LeftOut(String),
    Undecided(String),
}

fn describe(module: &Module, Failure { op, error }: Failure) -> String {
    match error {
        EvalError::OutOfMemory | EvalError::Limit(_) => TOO_LARGE.into(),
        EvalError::OutOfSteps => "it runs for too long".into(),
        EvalError::Invalid(_) => format!("`{}` needs operands that are known", module.name(op)),
        error => format!("`{}` {error}", module.name(op)),
    }
}

/// Fails with the reason.
pub fn run(session: &Session, module: &Module, inputs: &[Datum]) -> Result<Run, String> {
    let main = main_of(module).ok_or("there is no `@main`")?;
    let run = session.run(module, main, inputs.to_vec()).map_err(|failure| describe(module, failure))?;
    match run.outcome.unspecified {
        Some(op) => Err(format!("`{}` is not defined on its constants", module.name(op))),
        None => Ok(run),
    }
}

/// Where `before` is defined, `after` is too and gives the same. Nothing if they differ in more than elements.
pub fn goal(session: &Session, [before, after]: [&Run; 2], roundings: &[Step]) -> Option<Goal> {
    let mut pairs = session.pair_up(&before.outcome, &after.outcome)?;
    let terms = &mut *session.terms();
    let newly_undefined = after.undefined.iter().filter(|it| before.undefined.binary_search(it).is_err());
    pairs.extend(newly_undefined.map(|&condition| (terms.boolean(false), condition)));
    let given = before.undefined.iter().map(|&condition| terms.not(condition)).collect();
    Some(Goal { given, pairs, rounded: unrounded(terms, roundings) })
}

/// Each constant that these steps gave, with the arithmetic that it stands for.
fn unrounded(terms: &mut Terms, steps: &[Step]) -> Vec<(Term, Term)> {
    let mut exact: FxHashMap<Term, Term> = FxHashMap::default();
    for Step { function, operands, elems: [from, to], result } in steps {
        let operand = |&value: &f64| {
            let constant = terms.constant(*from, Scalar::Float(value));
            exact.get(&constant).copied().unwrap_or(constant)
        };
        let operands: Vec<Term> = operands.iter().map(operand).collect();
        let expression = terms.apply(*function, &operands);
        exact.insert(terms.constant(*to, Scalar::Float(*result)), expression);
    }
    exact.into_iter().collect()
}

/// The value of a variable, or of a pair of them. One suits most ops where the witness leaves it open.
pub fn value_in(witness: &Witness, terms: &Terms, variable: Term) -> Scalar {
    let part =
        |part| witness.get(&part).map_or(1.0, |value| if let Scalar::Float(value) = value { *value } else { 1.0 });
    match terms.parts(variable) {
        Some([re, im]) => Scalar::Complex(num_complex::Complex64::new(part(re), part(im))),
        None => witness.get(&variable).copied().unwrap_or(Scalar::Int(1)),
    }
}

fn concrete(session: &Session, witness: &Witness, input: &Datum) -> Datum {
    match input {
        Datum::Tensor(tensor) => {
            let (variables, terms) = (session.elements(tensor), session.terms());
            Tensor::from_scalars(
                tensor.elem(),
                tensor.shape(),
                variables.into_iter().map(|it| value_in(witness, &terms, it)),
            )
            .into()
        }
        Datum::Tuple(members) => {
            Datum::Tuple(members.iter().map(|member| concrete(session, witness, member)).collect())
        }
        Datum::Token => Datum::Token,
    }
}

/// Why a goal fails on its terms, although the interpreter shows nothing.
pub fn unreproduced(numerics: Numerics) -> String {
    match numerics {
        Numerics::Exact => "the two sides differ on inputs that the interpreter excuses, or that no match has",
        _ => "algebra does not show that the two sides are one function",
    }
    .into()
}

impl Prover<'_> {
    /// `is_rewritten` says which ops of either side the rule took or built.
    pub(super) fn compare(
        &self,
        pair: &Pair<'_>,
        types: &[Type],
        roundings: &[Step],
        is_rewritten: impl Fn(Op) -> bool,
    ) -> Finding {
        if pair.grid != Grid::SINGLE {
            return Finding::LeftOut("it runs on several processes".into());
        }
        let session = Session::new(pair.numerics);
        let inputs = match types.iter().map(|&ty| session.input(ty)).collect::<Result<Vec<Datum>, _>>() {
            Ok(inputs) => inputs,
            Err(EvalError::OutOfMemory) => return Finding::LeftOut(TOO_LARGE.into()),
            Err(error) => return Finding::LeftOut(format!("an operand {error}")),
        };
        let (before, after) = match run(&session, &pair.before, &inputs)
            .map(|before| (before, run(&session, &pair.after, &inputs)))
        {
            Ok((before, Ok(after))) => (before, after),
            Ok((_, Err(why))) if why != TOO_LARGE => return Finding::Undecided(format!("in the replacement, {why}")),
            Err(why) | Ok((_, Err(why))) => return Finding::LeftOut(why),
        };
        let goal = goal(&session, [&before, &after], if pair.numerics == Numerics::Exact { &[] } else { roundings });
        let answer = match &goal {
            _ if !session.is_whole() => Answer::Open(Gap::TooLarge),
            Some(goal) => self.decider.decide(&mut session.terms(), std::slice::from_ref(goal), pair.numerics),
            None => Answer::Fails(Witness::default()),
        };
        let (mut witnesses, why) = match answer {
            Answer::Holds(solvers) => return Finding::Proved(solvers),
            Answer::Fails(witness) => (vec![witness], unreproduced(pair.numerics)),
            Answer::Open(Gap::TooLarge) => return Finding::LeftOut(TOO_LARGE.into()),
            Answer::Open(gap) => (Vec::new(), gap.to_string()),
        };
        if let Some(goal) = goal.filter(|_| pair.numerics != Numerics::Exact) {
            witnesses.extend(symbolic::suspects(&mut session.terms(), &goal, pair.numerics));
        }
        for witness in &witnesses {
            if let Evidence::Differs(shown) =
                pair.try_inputs(inputs.iter().map(|input| concrete(&session, witness, input)).collect())
            {
                return Finding::Differs(shown);
            }
        }
        let sides = [(&pair.before, &before), (&pair.after, &after)];
        let mut unknown =
            sides.into_iter().flat_map(|(module, run)| run.unknown_ops.iter().map(move |&op| (module, op)));
        match unknown.find(|&(_, op)| is_rewritten(op)) {
            Some((module, op)) => {
                Finding::LeftOut(format!("`{}` is an unknown function to the prover", module.name(op)))
            }
            None => Finding::Undecided(why),
        }
    }
}
