//! Checks one case of a fact against what a program really computes.
//!
//! Whatever the case reads of other values is taken from the run, so it is true, and as strong as it can be. If the case then
//! claims something false, the fault is its own, and the other cases need not be right or even exist.

use std::collections::BTreeSet;

use draw::{STAND_IN, mix};
use indexmap::IndexMap;
use interp::{Numerics, Outcome};
use ir::ops::{Datum, Purpose, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Module, NewOp, Op, Origin, Point, Type, Value, edit};
use itertools::{Itertools, iproduct};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Numbers, splats_of};
use super::entry;
use super::executable::{Executable, PROBE, runnable};
use super::generate::main_of;
use super::judge::Wrong;
use super::subject::{Case, Subject};
use super::syntax::{Part, reach};
use crate::lang::library::Fact;
use crate::lang::tree::Span;
use crate::lang::ty::Kind;
use crate::lang::{ArmId, Library, RuleId};
use crate::rewrite::{Coerce, Fault, Miss, Probe, Rewriter, Val, is_known};

/// Every program gets these, since a case may apply on some inputs only.
const FIRST_SEEDS: [u64; 4] = [0, 3, 2, 4];

/// A case that reads facts is not tried on more elements than this, and a fact of one value is not joined more often.
const MOST_ELEMENTS: usize = 4_000;
const MOST_JOINED: usize = 64;

/// An input that is made to meet premises repeats its first elements after this many, so a long one can still be tried.
const MOST_SIFTED: usize = 256;

/// How one run goes wrong.
enum Lapse {
    Fault(Box<Fault>),
    /// See [`Untrue`].
    Untrue(Span, String, Vec<String>),
}

impl From<Box<Fault>> for Lapse {
    fn from(fault: Box<Fault>) -> Lapse {
        Lapse::Fault(fault)
    }
}

pub struct Untrue {
    pub inputs: Vec<Datum>,
    /// The case, or the fact's `join`.
    pub at: Span,
    pub how: String,
    /// What was known of the operands.
    pub premises: Vec<String>,
}

/// What one set of inputs showed.
pub enum Showing {
    /// The case applied nowhere.
    Missed(Option<Miss>),
    /// It was true of this value and any others, and took these branches.
    Held(Value, Vec<Span>),
    /// It rests on these ops, whose results were made up.
    Unchecked(BTreeSet<String>),
    Wrong(Wrong),
}

/// The distinct elements that each value had.
type Observed = IndexMap<Value, Vec<Val>>;

/// A program that records its values as it runs.
pub struct Trial<'t> {
    library: &'t Library,
    id: ArmId,
    module: &'t Module,
    probed: Module,
    probes: FxHashMap<Op, Value>,
    /// The facts that the case reads.
    read: Vec<RuleId>,
}

impl<'t> Trial<'t> {
    pub fn new(library: &'t Library, id: ArmId, module: &'t Module) -> Option<Trial<'t>> {
        let (mut probed, mut probes, case) = (module.clone(), FxHashMap::default(), library.arm(id));
        let runs_whole = |&op: &Op| module.serves(op, Purpose::Function) || module.def(op).has(Traits::CONTROL_FLOW);
        let regions = module.walk(module.root()).filter(runs_whole).flat_map(|op| module.regions(op));
        for &block in regions.flat_map(|region| module.blocks(region)) {
            let defined = module.ops(block).flat_map(|op| module.results(op));
            for value in
                module.arguments(block).iter().copied().chain(defined).filter(|&it| module.ty(it).elem().is_some())
            {
                let probe = probed.create_op(NewOp::new(PROBE, &[value], &[]));
                probed.insert(Point::Before(module.last_op(block)?), probe);
                probes.insert(probe, value);
            }
        }
        let probed = runnable(library, &probed, &mut BTreeSet::new()).ok()?.into_owned();
        let read = Part::of_arm(case).flat_map(|part| reach(library, part)).filter_map(Part::fact).unique().collect();
        Some(Trial { library, id, module, probed, probes, read })
    }

    /// What the case shows on the inputs that every program gets, and then on those of these seeds.
    pub fn showings(&self, types: &[Type], seeds: impl Iterator<Item = u64>) -> impl Iterator<Item = Showing> {
        let (grid, notable) = (entry::grid(&[&self.probed]), splats_of(&self.probed));
        let (program, types) = (Executable::new(&self.probed, Numerics::Exact, grid), types.repeat(grid.count()));
        FIRST_SEEDS.into_iter().chain(seeds).map(move |seed| {
            let Some(mut inputs) = (Numbers { numerics: Numerics::Exact, notable: &notable }).inputs(&types, seed)
            else {
                return Showing::Missed(None);
            };
            let mut module = self.module.clone();
            self.show(&mut Rewriter::new(self.library, &mut module), &program, &mut inputs, seed).unwrap_or_else(
                |lapse| {
                    Showing::Wrong(match lapse {
                        Lapse::Fault(fault) => Wrong::Fault(fault),
                        Lapse::Untrue(at, how, premises) => {
                            Wrong::Untrue(Box::new(Untrue { inputs, at, how, premises }))
                        }
                    })
                },
            )
        })
    }

    fn show(
        &self,
        rewriter: &mut Rewriter<'_>,
        program: &Executable<'_>,
        inputs: &mut [Datum],
        seed: u64,
    ) -> Result<Showing, Lapse> {
        if seed % 4 >= 2 {
            self.meet_premises(rewriter, inputs)?;
        }
        let Some(outcome) = program.run(inputs, 4).and_then(Result::ok).filter(|it| it.unspecified.is_none()) else {
            return Ok(Showing::Missed(None));
        };
        let Some(observed) = self.observed(&outcome) else { return Ok(Showing::Missed(None)) };
        let mut given = Vec::new();
        for (&fact, (&value, elements)) in iproduct!(&self.read, &observed) {
            given.push((fact, value, self.strongest(rewriter, fact, value, elements)?));
        }
        given.iter().for_each(|(fact, value, known)| rewriter.state.facts.assume(*fact, *value, known.clone()));
        let (case, mut held) = (self.library.arm(self.id), None);
        rewriter.state.probe = Some(Probe::default());
        for (&value, elements) in observed.iter().filter(|(_, elements)| !elements.is_empty()) {
            rewriter.state.steps = 0;
            let Some(known) = rewriter.evaluator().fact_case(case, value)? else { continue };
            let Some(element) = first_untrue(rewriter, self.id.rule, &known, elements)? else {
                held = Some(value);
                continue;
            };
            let mut made_up = outcome.opaque();
            made_up.retain(|label| !label.contains(STAND_IN) && label != PROBE);
            if !made_up.is_empty() {
                return Ok(Showing::Unchecked(made_up));
            }
            let how = format!("it gives {known} for {}, which holds {element}", self.describe(value));
            return Err(Lapse::Untrue(case.span, how, self.premises(value, &given)));
        }
        let Probe { nearest, taken, .. } = rewriter.state.probe.take().unwrap_or_default();
        Ok(held.map_or(Showing::Missed(nearest), |value| Showing::Held(value, taken)))
    }

    /// Replaces the elements of the inputs of which a boolean fact that the case reads is false. Wild inputs would
    /// otherwise seldom meet its premises.
    fn meet_premises(&self, rewriter: &mut Rewriter<'_>, inputs: &mut [Datum]) -> Result<(), Box<Fault>> {
        let entry = main_of(self.module).and_then(|main| edit::entry_block(self.module, main));
        for (input, &value) in
            inputs.iter_mut().zip(entry.map_or(&[][..], |entry| self.module.arguments(entry)).iter().cycle())
        {
            for &fact in self.read.iter().filter(|&&fact| self.library.fact(fact).ty.is(Kind::Bool)) {
                let evaluator = &mut rewriter.evaluator();
                let (Datum::Tensor(tensor), true) = (&mut *input, evaluator.speaks_of(fact, value)?) else { continue };
                let mut kept = Vec::new();
                for scalar in tensor.scalars().take(MOST_SIFTED) {
                    kept.extend(
                        evaluator
                            .is_as_claimed(fact, &true.into(), Val::Scalar(tensor.elem(), scalar))?
                            .then_some(scalar),
                    );
                }
                if !kept.is_empty() {
                    *tensor = Tensor::from_scalars(
                        tensor.elem(),
                        tensor.shape(),
                        kept.into_iter().cycle().take(tensor.len()),
                    );
                }
            }
        }
        Ok(())
    }

    /// `None` if there are too many elements.
    fn observed(&self, outcome: &Outcome) -> Option<Observed> {
        let most = if self.read.is_empty() { usize::MAX } else { MOST_ELEMENTS };
        let (mut observed, mut seen) = (Observed::new(), FxHashSet::default());
        for effect in &outcome.effects {
            let (Some(&value), [Datum::Tensor(tensor)]) = (self.probes.get(&effect.op), &effect.operands[..]) else {
                continue;
            };
            let bits = |scalar: &Scalar| match *scalar {
                Scalar::Int(whole) => (whole as u64, 0),
                Scalar::Float(real) => (real.to_bits(), 0),
                Scalar::Complex(complex) => (complex.re.to_bits(), complex.im.to_bits()),
            };
            let new = tensor.scalars().filter(|scalar| seen.insert((value, bits(scalar)))).take(most);
            observed.entry(value).or_default().extend(new.map(|scalar| Val::Scalar(tensor.elem(), scalar)));
            if seen.len() >= most {
                return None;
            }
        }
        Some(observed)
    }

    /// The most that `fact` can truly say of a value with these elements. Unless it is boolean, that is the join of what
    /// it says of a splat of each or, if it knows no splats, what its cases give.
    fn strongest(
        &self,
        rewriter: &mut Rewriter<'_>,
        fact: RuleId,
        value: Value,
        elements: &[Val],
    ) -> Result<Val, Lapse> {
        let Fact { ty, join, .. } = self.library.fact(fact);
        let is_meant = rewriter.evaluator().speaks_of(fact, value)?;
        if ty.is(Kind::Bool) {
            return Ok((is_meant && first_untrue(rewriter, fact, &true.into(), elements)?.is_none()).into());
        }
        let (mut known, mut joined) = (Val::None, Vec::new());
        // In a random order, few elements widen what is known.
        for element in (0..elements.len())
            .filter(|_| is_meant)
            .sorted_by_cached_key(|&at| mix(0, at as u64))
            .map(|at| &elements[at])
        {
            if !joined.is_empty() && rewriter.evaluator().is_as_claimed(fact, &known, element.clone())? {
                continue;
            }
            let own = of_splat(rewriter, fact, element)?;
            let wider = if joined.is_empty() {
                own.clone()
            } else {
                rewriter.evaluator().join(fact, known.clone(), own.clone())?
            };
            joined.push(element.clone());
            if let (Some(missing), Some(join)) = (first_untrue(rewriter, fact, &wider, &joined)?, join) {
                return Err(Lapse::Untrue(
                    join.span,
                    format!("it joins {known} and {own} to {wider}, which leaves out {missing}"),
                    Vec::new(),
                ));
            }
            known = wider;
            if !is_known(&known) || joined.len() == MOST_JOINED {
                known = rewriter.evaluator().fact(fact, value)?;
                break;
            }
        }
        Ok(if first_untrue(rewriter, fact, &known, elements)?.is_none() { known } else { Val::None })
    }

    fn describe(&self, value: Value) -> String {
        match self.module.origin(value) {
            Origin::Result(op, _) => format!("a result of `{}`", self.module.name(op)),
            Origin::Argument(_, index) => format!("argument {index} of a block"),
        }
    }

    fn premises(&self, value: Value, given: &[(RuleId, Value, Val)]) -> Vec<String> {
        let operands = self.module.definition(value).map_or(&[][..], |op| self.module.operands(op));
        let of_operand = |((index, operand), (fact, value, known)): ((usize, &Value), &(RuleId, Value, Val))| {
            (operand == value && is_known(known))
                .then(|| format!("`{}` of operand {index} is {known}", self.library.rules[*fact].name))
        };
        iproduct!(operands.iter().enumerate(), given).filter_map(of_operand).collect()
    }
}

/// An element of which `known` is false.
fn first_untrue(
    rewriter: &mut Rewriter<'_>,
    fact: RuleId,
    known: &Val,
    elements: &[Val],
) -> Result<Option<Val>, Box<Fault>> {
    for element in elements.iter().filter(|_| is_known(known)) {
        if !rewriter.evaluator().is_as_claimed(fact, known, element.clone())? {
            return Ok(Some(element.clone()));
        }
    }
    Ok(None)
}

/// What `fact` says of a scalar constant, if that is true.
fn of_splat(rewriter: &mut Rewriter<'_>, fact: RuleId, element: &Val) -> Result<Val, Box<Fault>> {
    let (end, ty) = (Point::End(rewriter.module.body()), rewriter.ty(element).map(|elem| Type::tensor(&[], elem)));
    let Ok(splat) = ty.and_then(|ty| rewriter.build_at(end, None, |evaluator| evaluator.build_splat(ty, element)))
    else {
        return Ok(Val::None);
    };
    let known = rewriter.evaluator().fact(fact, splat)?;
    Ok(if first_untrue(rewriter, fact, &known, std::slice::from_ref(element))?.is_none() { known } else { Val::None })
}

/// Checks a program in which the case applies. Says whether that showed anything, or which ops kept it from doing so.
pub fn check(
    subject: &Subject<'_>,
    case: &Case,
    seeds: impl Iterator<Item = u64>,
) -> Result<(bool, BTreeSet<String>), Wrong> {
    let (mut has_held, mut meaningless) = (false, BTreeSet::new());
    let trial = Trial::new(subject.library, subject.id, &case.before);
    for showing in trial.iter().zip([seeds]).flat_map(|(trial, seeds)| trial.showings(&case.inputs, seeds)) {
        match showing {
            Showing::Missed(_) => {}
            Showing::Held(..) => has_held = true,
            Showing::Unchecked(ops) => meaningless.extend(ops),
            Showing::Wrong(wrong) => return Err(wrong),
        }
    }
    Ok((has_held, meaningless))
}
