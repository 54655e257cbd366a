//! Proves an arm on elementwise ops for all shapes, constants and inputs.
//!
//! Every match of such an arm is, element by element, a match in one of its [instances](super::instances). The arm runs
//! on each under a [`Tracer`], once for each way that the tests of its constants can go.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use draw::Elems;
use indexmap::IndexSet;
use interp::Numerics;
use ir::ops::{Datum, Traits};
use ir::tensor::{Scalar, Tensor, Term};
use ir::{Elem, Module, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use symbolic::{Answer, Decider, Gap, Goal, Run, Session, Witness};

use super::fragment::Fragment;
use super::instances::{Instance, Typing};
use super::programs::{self, unreproduced, value_in};
use super::report::Elementwise;
use super::sketch::{Node, Sketch, Unsketched, sketches};
use super::{Prover, Refutable};
use crate::fuzz::judge::{Evidence, Pair, Wrong};
use crate::fuzz::shrink::Refutation;
use crate::fuzz::subject::Subject;
use crate::fuzz::{entry, facts};
use crate::lang::Library;
use crate::rewrite::{Fault, Forks, Frames, Rewriter, Tracer, expand_with, is_known};

const MOST_PATHS: usize = 4096;

/// A search that runs out of these starts again, and forks again.
const EXPECTED_MATCHES: usize = 16;

/// What tracing an arm on one instance came to.
#[derive(Default)]
struct Traces {
    goals: Vec<Goal>,
    /// Why some clause of a guard was left out, so that the goals ask for more than the arm needs.
    skipped: Option<&'static str>,
    facts: BTreeSet<String>,
}

/// An instance, with a variable for each of its arguments.
struct Bench<'b> {
    subject: &'b Subject<'b>,
    session: Rc<Session>,
    /// By the position of a node.
    variables: Vec<Option<Term>>,
    values: Vec<Value>,
}

impl Prover<'_> {
    /// Nothing if the arm is not on elementwise ops.
    pub(super) fn for_all_shapes(&self, subject: &Subject<'_>, elems: Elems) -> Refutable<Option<Elementwise>> {
        let Some(arm) = subject.arm().filter(|_| !subject.rule().quantized) else { return Ok(None) };
        let beyond = |why: &str| Ok(Some(Elementwise { obstacle: Some(why.into()), ..Elementwise::default() }));
        let sketches = match sketches(self.library, arm, subject.rule().fact().is_none()) {
            Ok(sketches) => sketches,
            Err(Unsketched::Unlisted(why)) => return beyond(why),
            Err(_) => return Ok(None),
        };
        let mut instances: Vec<(&Sketch<'_>, Typing)> = Vec::new();
        for sketch in &sketches {
            let Some(typings) = sketch.typings(self.library, &self.signatures, elems) else {
                return beyond("it has too many combinations of types");
            };
            instances.extend(typings.into_iter().map(|typing| (sketch, typing)));
        }
        // The usual types make the most useful counterexamples.
        let order: Vec<Elem> = Elems::ALL.iter().collect();
        instances.sort_by_cached_key(|(_, typing)| {
            typing.iter().map(|ty| order.iter().position(|&it| Some(it) == ty.elem())).max()
        });
        let (mut proof, alone) = (Elementwise::default(), Decider::new(Vec::new(), Duration::ZERO));
        for (sketch, typing) in instances {
            crate::interrupt::check();
            let Some(instance) = sketch.build(self.library, &typing, |_| None) else { continue };
            let (bench, mut module) = Bench::new(subject, sketch, instance);
            let traces = match bench.trace(sketch, &mut module) {
                Ok(traces) if traces.goals.is_empty() => continue,
                Ok(traces) => traces,
                Err(why) => return beyond(&why),
            };
            // One time-out settles the verdict, and each further one would take as long.
            let has_timed_out = proof.open.contains_key(&Gap::TimedOut.to_string());
            let decider = if has_timed_out { &alone } else { self.decider };
            let answer = decider.decide(&mut bench.session.terms(), &traces.goals, subject.numerics);
            bench.try_to_refute(sketch, &typing, &traces, &answer)?;
            let types = typing.iter().filter_map(|ty| ty.elem()).collect_vec();
            proof.facts.extend(traces.facts);
            match answer {
                Answer::Holds(solvers) => proof.add_proved(&types, solvers),
                Answer::Fails(_) => return beyond(&traces.skipped.map_or(unreproduced(subject.numerics), Into::into)),
                Answer::Open(Gap::NeedsSolver) if has_timed_out => {
                    proof.add_open(&types, "the solver was not asked again".into())
                }
                Answer::Open(gap) => proof.add_open(&types, gap.to_string()),
            }
        }
        Ok(Some(proof))
    }
}

impl<'b> Bench<'b> {
    fn new(
        subject: &'b Subject<'b>,
        sketch: &Sketch<'_>,
        Instance { module, values }: Instance,
    ) -> (Bench<'b>, Module) {
        let session = Rc::new(Session::new(subject.numerics));
        let variable = |(node, &value): (&Node<'_>, &Value)| {
            let elem = module.ty(value).elem().filter(|_| matches!(node, Node::Input | Node::Splat))?;
            Some(session.terms().variable(elem))
        };
        let variables = sketch.nodes.iter().zip(&values).map(variable).collect();
        (Bench { subject, session, variables, values }, module)
    }

    fn library(&self) -> &'b Library {
        self.subject.library
    }

    /// Runs the ops that compute `outputs`, on the variables and on these further terms.
    fn run(&self, module: &Module, outputs: &[Value], splats: &FxHashMap<Value, Term>) -> Result<Run, String> {
        const NOT_ELEMENTWISE: &str = "its replacement or a meaning is not elementwise";
        let (mut inputs, includes) = (IndexSet::new(), |op| !splats.contains_key(&module.result(op, 0)));
        let fragment = Fragment::new(module, (&[], outputs), FxHashMap::default(), includes, &mut inputs);
        let mut program = fragment.to_module(&inputs).ok_or(NOT_ELEMENTWISE)?;
        if fragment.ops.iter().any(|&op| !module.def(op).is_native()) {
            let mut rewriter = Rewriter::new(self.library(), &mut program);
            rewriter.state.tracer = Some(Box::new(Tracer::new(Rc::clone(&self.session), Forks::default())));
            let is_expanded = expand_with(&mut rewriter, false).is_ok_and(|left| left.is_empty());
            let tracer = rewriter.state.tracer.take().expect("it was set");
            let is_plain = tracer.lost.get().or(tracer.skipped.get()).is_none() && !tracer.forks.borrow_mut().advance();
            (is_expanded && is_plain).then_some(()).ok_or("an op has no meaning that is the same at all shapes")?;
        }
        let (_, block) = entry::find(&program).ok_or(NOT_ELEMENTWISE)?;
        let is_elementwise = |op| match program.constant(op) {
            Some(value) => value.as_dense().is_none_or(|dense| dense.is_splat()),
            None => program.def(op).has(Traits::ELEMENTWISE | Traits::SYMBOLIC) || program.is_terminator(op),
        };
        program.ops(block).all(is_elementwise).then_some(()).ok_or(NOT_ELEMENTWISE)?;
        let argument = |input: &Value| {
            let variable = || self.variables[self.values.iter().position(|value| value == input)?];
            let (term, ty) = (splats.get(input).copied().or_else(variable)?, module.ty(*input));
            Some(
                self.session
                    .tensor(ty.elem()?, ty.static_shape().filter(|_| ty.element_count() == Some(1))?, vec![term])
                    .into(),
            )
        };
        programs::run(
            &self.session,
            &program,
            &inputs.iter().map(argument).collect::<Option<Vec<_>>>().ok_or(NOT_ELEMENTWISE)?,
        )
    }

    fn elements(&self, run: &Run) -> Vec<Term> {
        run.outcome
            .results
            .iter()
            .filter_map(Datum::as_tensor)
            .flat_map(|result| self.session.elements(result))
            .collect()
    }

    /// Fails with why the arm is beyond tracing.
    fn trace(&self, sketch: &Sketch<'_>, module: &mut Module) -> Result<Traces, String> {
        let (arm, is_fact) = (self.library().arm(self.subject.id), self.subject.rule().fact().is_some());
        let splats = sketch.nodes.iter().zip(&self.values).zip(&self.variables);
        let splats: FxHashMap<Value, Term> = splats
            .filter_map(|((node, &value), variable)| Some((value, variable.filter(|_| matches!(node, Node::Splat))?)))
            .collect();
        let (mut whole, mut elements) = (None, FxHashMap::default());
        if arm.reads_facts || is_fact {
            // Literals alone may make it undefined, and then there is nothing to prove.
            let Ok(run) = self.run(module, &self.values, &splats) else {
                return Err("a part of its pattern can't be run".into());
            };
            elements.extend(self.values.iter().copied().zip(self.elements(&run)));
            whole = Some(run);
        }
        let (mut rewriter, mut traces, mut forks) =
            (Rewriter::new(self.library(), module), Traces::default(), Forks::default());
        for _ in 0..MOST_PATHS {
            let tracer = Tracer {
                splats: splats.clone(),
                elements: elements.clone(),
                ..Tracer::new(Rc::clone(&self.session), forks)
            };
            rewriter.state.tracer = Some(Box::new(tracer));
            let mut found = Vec::new();
            let searched = match whole.as_ref().filter(|_| is_fact) {
                Some(whole) => self.trace_case(&mut rewriter, whole, &mut found),
                None => self.trace_arm(&mut rewriter, &splats, &mut found),
            };
            let tracer = rewriter.state.tracer.take().expect("it was set");
            if let Some(why) = tracer.lost.get() {
                return Err(why.into());
            }
            // A rule must not fault, so no constants may lead here.
            found.extend(
                searched.is_err().then(|| Ok(self.impossible(&tracer))).filter(|_| !tracer.is_impossible.get()),
            );
            for goal in found {
                let goal = goal?;
                if !traces
                    .goals
                    .iter()
                    .rev()
                    .take(8)
                    .any(|known| (&known.given, &known.pairs) == (&goal.given, &goal.pairs))
                {
                    traces.goals.push(goal);
                }
            }
            traces.skipped = traces.skipped.or(tracer.skipped.get());
            traces
                .facts
                .extend(tracer.facts.take().into_iter().map(|(fact, ..)| self.library().rules[fact].name.clone()));
            forks = tracer.forks.into_inner();
            if !forks.advance() {
                return Ok(traces);
            }
        }
        Err("its guard can go too many ways".into())
    }

    /// The goal that no constants take this path.
    fn impossible(&self, tracer: &Tracer) -> Goal {
        let [no, yes] = [false, true].map(|value| self.session.terms().boolean(value));
        Goal { given: tracer.path.borrow().clone(), pairs: vec![(no, yes)], ..Goal::default() }
    }

    fn trace_arm(
        &self,
        rewriter: &mut Rewriter<'_>,
        splats: &FxHashMap<Value, Term>,
        found: &mut Vec<Result<Goal, String>>,
    ) -> Result<bool, Box<Fault>> {
        let old = self.values[self.values.len() - 1];
        let Some(root) = rewriter.module.definition(old) else { return Ok(false) };
        rewriter.each_match(self.subject.id, root, EXPECTED_MATCHES, |rewriter| {
            let plan = rewriter.plan()?;
            let tracer = rewriter.state.tracer.as_mut().expect("it was set");
            let built = std::mem::replace(&mut tracer.splats, splats.clone());
            let Some(plan) = plan else { return Ok(false) };
            let goal = || {
                let new = match &plan.replacements[..] {
                    [only] if plan.only_replaces() && only.new_values().len() == 1 => only.new_values(),
                    _ => return Err("it does more than replace a value".into()),
                };
                let runs = [self.run(rewriter.module, &[old], splats)?, self.run(rewriter.module, new, &built)?];
                let goal = programs::goal(&self.session, runs.each_ref(), &rewriter.state.roundings.steps);
                let mut goal = goal.ok_or("its replacement has another type")?;
                goal.given.extend(tracer.path.borrow().iter());
                Ok(goal)
            };
            found.extend((!tracer.is_impossible.get()).then(goal));
            rewriter.abandon(plan);
            Ok(false)
        })
    }

    /// A case of a fact is right if no path leads to a claim that is false.
    fn trace_case(
        &self,
        rewriter: &mut Rewriter<'_>,
        whole: &Run,
        found: &mut Vec<Result<Goal, String>>,
    ) -> Result<bool, Box<Fault>> {
        let (case, value) = (self.library().arm(self.subject.id), self.values[self.values.len() - 1]);
        let element = self.elements(whole).pop().zip(rewriter.module.ty(value).elem());
        let Some(element) = element.map(|(term, elem)| Tracer::scalar(elem, term)) else { return Ok(false) };
        rewriter.state.steps = 0;
        rewriter.in_frame(case.slots.len(), [], |rewriter| {
            rewriter.matcher().match_case(case, value, &mut |matcher| {
                let said = matcher.eval(&case.body);
                let Some(known) = matcher.defined(said, case.body.span)?.filter(is_known) else { return Ok(false) };
                let is_true = matcher.is_as_claimed(self.subject.id.rule, &known, element.clone())?;
                if let Some(tracer) = matcher.state().tracer().filter(|tracer| !tracer.is_impossible.get()) {
                    let mut goal = self.impossible(tracer);
                    goal.given.extend(whole.undefined.iter().map(|&condition| self.session.terms().not(condition)));
                    found.push(Ok(if is_true { Goal::default() } else { goal }));
                }
                Ok(false)
            })
        })
    }

    /// Has the judge look at what the decider found and, for a loose rule, at where its floats are furthest apart.
    fn try_to_refute(&self, sketch: &Sketch<'_>, typing: &[Type], traces: &Traces, answer: &Answer) -> Refutable<()> {
        let mut witnesses = if let Answer::Fails(witness) = answer { vec![witness.clone()] } else { Vec::new() };
        for goal in traces.goals.iter().filter(|_| self.subject.numerics != Numerics::Exact) {
            witnesses.extend(symbolic::suspects(&mut self.session.terms(), goal, self.subject.numerics));
        }
        // A fact knows all about a constant, and may know nothing of an argument.
        let fixes_inputs = !traces.facts.is_empty() || self.subject.rule().fact().is_some();
        let refutation = |witness: &Witness| self.reproduce(sketch, typing, witness, fixes_inputs);
        witnesses.iter().find_map(refutation).map_or(Ok(()), |refutation| Err(Box::new(refutation)))
    }

    fn reproduce(
        &self,
        sketch: &Sketch<'_>,
        typing: &[Type],
        witness: &Witness,
        fixes_inputs: bool,
    ) -> Option<Refutation> {
        let element = |node: usize| {
            let value = value_in(witness, &self.session.terms(), self.variables[node]?);
            Some(Tensor::scalar(typing[node].elem()?, value).splat(typing[node].shape()?))
        };
        let is_fixed = |node: usize| fixes_inputs || matches!(sketch.nodes[node], Node::Splat);
        let number = |node| -> Option<Scalar> { Some(element(node).filter(|_| is_fixed(node))?.get(0)) };
        let case = self.subject.replay(sketch.build(self.library(), typing, number)?.module)?;
        let inputs = (0..typing.len()).filter(|&node| !is_fixed(node)).filter_map(element).map(Datum::from).collect();
        let wrong = match self.subject.rule().fact() {
            Some(_) => facts::check(self.subject, &case, std::iter::empty()).err()?,
            None => match Pair::of(self.library(), self.subject.rule(), &case, self.subject.numerics).transpose()? {
                Ok(pair) if let Evidence::Differs(shown) = pair.try_inputs(inputs) => Wrong::Differs(shown),
                Ok(_) => return None,
                Err(wrong) => wrong,
            },
        };
        Some(Refutation { case, wrong })
    }
}
