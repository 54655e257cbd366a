//! What is fuzzed, and one attempt at it: from choices to a program, and from that to its rewrite.

use std::ops::Range;

use draw::{Choices, Elems};
use interp::Numerics;
use ir::{Module, Op, Type, verify};

use super::entry;
use super::facts::{Showing, Trial};
use super::generate::{Bias, Generated, Generator, Setting, Stretch, main_of, to_val, variation};
use super::repair::{self, Pins};
use crate::driver::{Halt, Progress, greedy};
use crate::lang::builtins::Builtin;
use crate::lang::library::{Arm, Rule};
use crate::lang::tree::{ExprKind, Slot, Span};
use crate::lang::{ArmId, Library, RuleId};
use crate::rewrite::{Coerce, Fault, FaultKind, Frames, Index, Miss, Probe, Reason, Rewriter, Val};

/// How many equalities of a guard are mended in one attempt.
const MOST_REPAIRS: usize = 12;

pub type TypeTest = fn(Type) -> bool;

/// One arm of a rule, or a rule that has none.
pub struct Subject<'a> {
    pub library: &'a Library,
    pub id: ArmId,
    pub bias: Bias<'a>,
    /// For programs in which the pattern is one thing among others.
    pub(super) scattered: Bias<'a>,
    /// The inputs of the tests that run the rule.
    pub(super) examples: &'a [Module],
    /// The level that the rule is held to.
    pub numerics: Numerics,
    pub elems: Elems,
    /// Stands for a further guard, on the type of one name.
    pub only: Option<(Slot, TypeTest)>,
}

/// All that decides a program.
#[derive(Clone)]
pub struct Genome {
    pub choices: Choices,
    pub pins: Pins,
    /// The example to start from, where the choices do not say.
    pub example: Option<usize>,
    pub stretch: Option<Stretch>,
}

impl From<Choices> for Genome {
    fn from(choices: Choices) -> Genome {
        Genome { choices, pins: Pins::new(), example: None, stretch: None }
    }
}

/// What a program is made from.
#[derive(Clone, Copy)]
pub enum Source {
    Pattern,
    /// Random ops, with instances of the pattern among them.
    Random,
    /// The input of a test.
    Example,
}

/// A program in which the subject fired.
pub struct Case {
    pub source: Source,
    pub before: Module,
    /// The types to run its `@main` on.
    pub inputs: Vec<Type>,
    /// The rewritten program, or why there is none.
    pub after: Result<Module, Box<Fault>>,
    /// Whether the rewrite is inside a function that `@main` never gets to, so that no run can show it.
    pub is_out_of_reach: bool,
    /// The ops that the pattern took, and the branches of the rule that led to the rewrite.
    pub matched: Vec<Op>,
    pub taken: Vec<Span>,
    /// The type of each name that stood for a value.
    pub named: Vec<(Slot, Type)>,
    /// How many of its sizes were drawn freely, and so can be stretched.
    pub sizes_drawn: usize,
}

enum Try {
    /// With the ops that an arm matched, root first, the branches that it took, and the types of its names.
    Fired(Vec<Op>, Vec<Span>, Vec<(Slot, Type)>),
    /// With the nearest miss.
    Missed(Miss),
}

/// What stood in the way of a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Obstacle {
    pub span: Span,
    pub why: &'static str,
}

pub struct Setback {
    pub obstacle: Obstacle,
    /// How much of the pattern and guard held. It is zero if there was no program.
    pub progress: usize,
    /// The positions of the choices that the failed clause depends on.
    pub suspects: Vec<Range<usize>>,
    /// The work that the rule did in vain.
    pub steps: u64,
}

impl<'a> Subject<'a> {
    /// One for each arm of a rule.
    pub fn all_of(library: &'a Library, rule: RuleId, examples: &'a [Module]) -> Vec<Subject<'a>> {
        let arms = 0..library.rules[rule].arms().len().max(1);
        arms.map(|arm| Subject::new(library, ArmId { rule, arm }, examples)).collect()
    }

    pub fn new(library: &'a Library, id: ArmId, examples: &'a [Module]) -> Subject<'a> {
        let rule = &library.rules[id.rule];
        let arm = rule.arms().get(id.arm);
        let bias = || arm.map_or_else(|| Bias::of_rule(library, rule), |arm| Bias::of(library, rule, arm));
        let scattered = bias().scattering(arm.iter().flat_map(|arm| &arm.roots));
        Subject {
            library,
            id,
            bias: bias(),
            scattered,
            examples,
            numerics: rule.numerics,
            elems: Elems::ALL,
            only: None,
        }
    }

    /// The same arm, at another level or for fewer element types.
    pub fn narrowed(&self, numerics: Numerics, elems: Elems) -> Subject<'a> {
        Subject { numerics, elems, ..Subject::new(self.library, self.id, self.examples) }
    }

    pub fn rule(&self) -> &'a Rule {
        &self.library.rules[self.id.rule]
    }

    pub fn arm(&self) -> Option<&'a Arm> {
        self.rule().arms().get(self.id.arm)
    }

    /// Whether refusing the input is all that it does.
    pub fn only_refuses(&self) -> bool {
        let is_fail = |builtin: &&Builtin| builtin.name == "fail";
        self.arm().is_some_and(|arm| matches!(&arm.body.kind, ExprKind::Builtin(named, _) if named.iter().any(is_fail)))
    }

    /// A genome for each example as it is written.
    pub fn plain_examples(&self) -> Vec<Genome> {
        let plain = |example| Genome { example: Some(example), ..Choices::exactly([]).into() };
        (0..self.examples.len()).map(plain).collect()
    }

    fn span(&self) -> Span {
        self.arm().map(|arm| arm.span).or(self.rule().span).unwrap_or_default()
    }

    fn generate(&self, genome: &mut Genome) -> Result<(Source, Module, Generated), Option<Span>> {
        let draw = &mut genome.choices;
        draw.rewind();
        // A guard on one name leaves the types of the others open.
        let elems = if self.only.is_some() && draw.chance(40) { Elems::ALL } else { self.elems };
        let setting = |bias| Setting { library: self.library, bias, numerics: self.numerics, elems };
        let from_pattern = if self.arm().is_some() { 40 } else { 0 };
        // The other ops of a random program would turn a change in rounding into any change at all.
        let at_random = if from_pattern == 0 { 10 } else { u32::from(self.numerics == Numerics::Exact) };
        let from_example = if self.examples.is_empty() { 0 } else { 4 };
        let source =
            draw.among([(Source::Pattern, from_pattern), (Source::Random, at_random), (Source::Example, from_example)]);
        let (count, example) = (draw.between(1, 6) as usize, draw.below(self.examples.len()));
        let (source, example) = genome.example.map_or((source, example), |example| (Source::Example, example));
        draw.enter(Some(source as u64));
        let mut module = Module::new(&self.library.registry);
        let generated = match (source, self.arm()) {
            (Source::Pattern, Some(arm)) => {
                let mut generator = Generator::new(setting(&self.bias), &mut module, draw);
                generator.stretch = genome.stretch;
                genome.pins.iter().for_each(|(slot, value)| generator.preset(*slot, to_val(value)));
                generator.program_for(arm).ok_or(generator.unfit)?
            }
            (Source::Example, _) => {
                let (varied, generated) = variation(setting(&self.bias), &self.examples[example], draw).ok_or(None)?;
                module = varied;
                generated
            }
            _ => Generator::new(setting(&self.scattered), &mut module, draw).random_program(count),
        };
        Ok((source, module, generated))
    }

    /// Generates a program and rewrites it. Where the guard wants a name to equal something, it is made
    /// so and the program is generated again. `generated` counts the programs.
    pub fn attempt(&self, genome: &mut Genome, generated: &mut u64) -> Result<Case, Setback> {
        let (mut repairs, mut steps) = (0..MOST_REPAIRS, 0);
        loop {
            *generated += 1;
            let unfit = move |span: Option<Span>| Setback {
                obstacle: Obstacle { span: span.unwrap_or(self.span()), why: "no well-typed ops were found for this" },
                progress: 0,
                suspects: Vec::new(),
                steps,
            };
            let (source, before, program) = self.generate(genome).map_err(unfit)?;
            if verify::verify(&before).is_err() {
                return Err(unfit(None));
            }
            let mut after = before.clone();
            let mut rewriter = Rewriter::new(self.library, &mut after);
            let miss = match self.rewrite(&mut rewriter, &program) {
                Ok(Try::Fired(matched, taken, named)) => {
                    let is_out_of_reach = matched.first().is_some_and(|&root| is_out_of_reach(&before, root));
                    return Ok(Case {
                        is_out_of_reach,
                        matched,
                        taken,
                        named,
                        ..Case::new(source, before, program, Ok(after))
                    });
                }
                Ok(Try::Missed(miss)) => miss,
                Err(fault) if !matches!(source, Source::Example) && is_misread_attribute(&before, &fault) => {
                    return Err(unfit(None));
                }
                Err(fault) => {
                    let faulty = fault.ops.first().copied().filter(|op| op.index() < before.op_bound());
                    let matched = program.root.or(faulty).into_iter().collect();
                    return Ok(Case { matched, ..Case::new(source, before, program, Err(fault)) });
                }
            };
            steps += rewriter.state.steps;
            let may_repair = program.root.is_some() && repairs.next().is_some();
            if !(may_repair && repair::pin(&mut rewriter, &self.bias, &miss, genome)) {
                return Err(self.failure(&miss, &program, steps));
            }
        }
    }

    /// The case that a given program makes, if the subject fires in it. Its `@main` has static types.
    pub fn replay(&self, before: Module) -> Option<Case> {
        let program = Generated { inputs: entry::parameters(&before).to_vec(), ..Generated::default() };
        let mut after = before.clone();
        match self.rewrite(&mut Rewriter::new(self.library, &mut after), &program) {
            Ok(Try::Fired(matched, ..)) => {
                Some(Case { matched, ..Case::new(Source::Pattern, before, program, Ok(after)) })
            }
            Ok(Try::Missed(_)) => None,
            Err(fault) => Some(Case::new(Source::Pattern, before, program, Err(fault))),
        }
    }

    /// Applies the subject once, at the root of the program or else wherever it first can.
    fn rewrite(&self, rewriter: &mut Rewriter<'_>, program: &Generated) -> Result<Try, Box<Fault>> {
        let nowhere = || Miss {
            span: self.span(),
            reason: Reason::Refused("it matches nothing"),
            progress: 0,
            slots: Vec::new(),
        };
        if self.rule().fact().is_some() {
            return Ok(self.try_case(rewriter.module, program, nowhere()));
        }
        if self.arm().is_none() {
            let (rules, mut progress) = ([self.id.rule], Progress::new(self.library));
            return match greedy::once(rewriter, &rules, &Index::new(self.library, &rules), &mut progress) {
                Err(Halt::Fault(_, fault)) => Err(fault),
                _ if progress.rewrites == 0 => Ok(Try::Missed(nowhere())),
                _ => Ok(Try::Fired(Vec::new(), Vec::new(), Vec::new())),
            };
        }
        rewriter.state.probe = Some(Probe::default());
        let mut ops =
            program.root.map_or_else(|| rewriter.module.walk(rewriter.module.root()).collect(), |root| vec![root]);
        let skipped = program.skipped % ops.len();
        ops.rotate_left(skipped);
        for op in ops {
            let (mut found, mut named) = (None, Vec::new());
            rewriter.state.probe.iter_mut().for_each(|probe| probe.taken.clear());
            rewriter.each_match(self.id, op, 1, |rewriter| {
                let typed = |slot| match rewriter.slot(slot) {
                    value @ (Val::Value(_) | Val::Op(_)) => Some((slot, rewriter.ty(value).ok()?)),
                    _ => None,
                };
                named = (0..self.arm().map_or(0, |arm| arm.slots.len())).filter_map(typed).collect();
                let is_allowed =
                    |(only, test): (Slot, TypeTest)| named.iter().any(|&(slot, ty)| slot == only && test(ty));
                found = if self.only.is_none_or(is_allowed) { rewriter.plan()? } else { None };
                Ok(found.is_some())
            })?;
            if let Some(plan) = found {
                let (matched, taken) = (plan.matched.to_vec(), rewriter.state.probe.take().unwrap_or_default().taken);
                rewriter.commit(plan);
                return Ok(Try::Fired(matched, taken, named));
            }
        }
        Ok(Try::Missed(rewriter.state.probe.take().and_then(|probe| probe.nearest).unwrap_or_else(nowhere)))
    }

    /// A case of a fact fires where it says something of a value.
    fn try_case(&self, module: &Module, program: &Generated, nowhere: Miss) -> Try {
        let Some(trial) = Trial::new(self.library, self.id, module) else { return Try::Missed(nowhere) };
        let mut nearest = None::<Miss>;
        for showing in trial.showings(&program.inputs, std::iter::empty()) {
            let (matched, taken) = match showing {
                Showing::Missed(miss) => {
                    nearest = nearest.into_iter().chain(miss).max_by_key(|miss| miss.progress);
                    continue;
                }
                Showing::Held(value, taken) => (module.owner(value), taken),
                Showing::Unchecked(_) | Showing::Wrong(_) => (program.root, Vec::new()),
            };
            return Try::Fired(matched.into_iter().collect(), taken, Vec::new());
        }
        Try::Missed(nearest.unwrap_or(nowhere))
    }

    fn failure(&self, miss: &Miss, program: &Generated, steps: u64) -> Setback {
        let clause = self.bias.clauses_at(miss.span).next();
        let why = match (&miss.reason, clause) {
            (Reason::Undefined(why) | Reason::Refused(why), _) => why,
            (Reason::Guard, _) | (_, Some(_)) => "this did not hold",
            (Reason::Effects(_), _) => "this op had effects that its pattern does not name",
            (Reason::SecondUser(..), _) => "this op had another user",
            (Reason::LosesAttribute(..), _) => "an attribute of this op would be lost",
            _ => "this did not match",
        };
        let read = self.bias.read_at(miss.span);
        let suspects = program.origins.iter().filter(|(slot, made)| read.contains(slot) && !made.is_empty());
        Setback {
            obstacle: Obstacle { span: clause.map_or(miss.span, |clause| clause.span), why },
            progress: 1 + miss.progress,
            suspects: suspects.map(|(_, made)| made.clone()).collect(),
            steps,
        }
    }
}

fn is_out_of_reach(module: &Module, op: Op) -> bool {
    let (function, main) = (module.ancestor_in(op, module.body()).filter(|&outer| outer != op), main_of(module));
    function.zip(main).is_some_and(|(function, main)| function != main && !module.reachable(main).contains(&function))
}

/// Nothing declares what a discardable attribute holds, so one that is drawn may not be of the kind that
/// its dialect would write. A rule that says so is not at fault.
fn is_misread_attribute(module: &Module, fault: &Fault) -> bool {
    let has_attrs = |&op: &Op| op.index() < module.op_bound() && !module.attrs(op).is_empty();
    fault.message.starts_with("expected ") && fault.ops.iter().any(has_attrs)
}

/// The types that the ops of a module take and give.
pub fn types_in(module: &Module) -> impl Iterator<Item = Type> {
    let values =
        module.walk(module.root()).flat_map(|op| module.operands(op).iter().copied().chain(module.results(op)));
    values.map(|value| module.ty(value))
}

impl Case {
    fn new(source: Source, before: Module, program: Generated, after: Result<Module, Box<Fault>>) -> Case {
        let (Generated { inputs, sizes_drawn, .. }, (matched, taken, named)) = (program, Default::default());
        Case { source, before, inputs, after, is_out_of_reach: false, matched, taken, named, sizes_drawn }
    }

    /// Whether it has only scalars. Many a guard holds of those for want of an axis.
    pub fn is_trivial(&self) -> bool {
        types_in(&self.before).all(|ty| ty.rank() == Some(0))
    }

    /// Whether the rule called `fail`, as it may.
    pub fn is_refused(&self) -> bool {
        self.after.as_ref().is_err_and(|fault| fault.kind == FaultKind::Refusal)
    }
}
