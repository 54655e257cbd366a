//! Makes a counterexample small: first its choices, with proptest, and then its inputs.

use std::cell::RefCell;

use draw::{Choices, Key};
use ir::Type;
use ir::ops::Datum;
use ir::tensor::{Scalar, Tensor};
use proptest::num::u32::BinarySearch;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::{Config, TestCaseError, TestRng, TestRunner};

use super::data::refill;
use super::executable::hides_sizes;
use super::facts;
use super::generate::Stretch;
use super::judge::{Disagreement, Evidence, Pair, Sample, Wrong};
use super::subject::{Case, Genome, Subject};

/// How many smaller programs are tried in all.
const MOST_CANDIDATES: u32 = 1500;

/// How many fresh sets of inputs each is tried on.
const FRESH_INPUTS: u64 = 6;

/// Each try on larger inputs would take long, and few of their elements are shown.
const MOST_SIMPLIFIED: usize = 8192;

/// A case, and what is wrong with it.
pub struct Refutation {
    pub case: Case,
    pub wrong: Wrong,
}

/// A choice that is known, and that shrinks toward zero.
#[derive(Debug)]
struct Made(u32);

impl Strategy for Made {
    type Tree = BinarySearch;
    type Value = u32;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Made> {
        Ok(BinarySearch::new(self.0))
    }
}

struct Shrinker<'s, 'a> {
    subject: &'s Subject<'a>,
    genome: Genome,
    best: Refutation,
    candidates: u32,
}

/// The number of ops, then of elements, then of axes.
fn size(case: &Case) -> (usize, i64, usize) {
    let module = &case.before;
    let types = || module.walk(module.root()).flat_map(|op| module.operand_types(op));
    let count = |ty: Type| ty.element_count().unwrap_or(if ty.is_tensor() { 100 } else { 1 });
    (module.walk(module.root()).count(), types().map(count).sum(), types().filter_map(Type::rank).sum())
}

pub fn shrink(subject: &Subject<'_>, genome: Genome, found: Refutation) -> Refutation {
    let shrinker = RefCell::new(Shrinker { subject, genome, best: found, candidates: 0 });
    shrinker.borrow_mut().shorten();
    loop {
        let vector = shrinker.borrow().genome.choices.vector();
        shrinker.borrow_mut().zero_runs();
        let (keys, values): (Vec<Key>, Vec<Made>) =
            shrinker.borrow().genome.choices.vector().into_iter().map(|(key, value)| (key, Made(value))).unzip();
        let config = Config {
            max_shrink_iters: MOST_CANDIDATES,
            max_shrink_time: 0,
            failure_persistence: None,
            verbose: 0,
            ..Config::default()
        };
        let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(Default::default()));
        if let Ok(tree) = values.new_tree(&mut runner) {
            // The shrinker keeps the best case itself, so what the runner gives back adds nothing.
            let _ =
                runner.run_one(tree, |values| match shrinker.borrow_mut().accepts(keys.iter().copied().zip(values)) {
                    true => Err(TestCaseError::fail("the rule is still wrong")),
                    false => Ok(()),
                });
        }
        let shrinker = shrinker.borrow();
        if shrinker.genome.choices.vector() == vector || shrinker.candidates >= MOST_CANDIDATES {
            break;
        }
    }
    let Shrinker { mut best, .. } = shrinker.into_inner();
    if let (Wrong::Differs(shown), Ok(Some(pair))) =
        (&mut best.wrong, Pair::of(subject.library, subject.rule(), &best.case, subject.numerics))
    {
        simplify_inputs(&pair, &best.case.inputs, shown);
    }
    best
}

impl Shrinker<'_, '_> {
    /// Halves a long axis for as long as the rule stays wrong.
    fn shorten(&mut self) {
        while let Some(long) = self.genome.stretch.filter(|long| long.size > 1) {
            self.genome.stretch = Some(Stretch { size: long.size / 2, ..long });
            if !self.accepts(self.genome.choices.vector()) {
                self.genome.stretch = Some(long);
                break;
            }
        }
    }

    /// Sets whole runs of choices to zero. Most do not matter, and this is quicker than lowering each.
    fn zero_runs(&mut self) {
        for length in [32, 8, 2] {
            let mut first = 0;
            loop {
                let mut vector = self.genome.choices.vector();
                if first >= vector.len() {
                    break;
                }
                let count = vector.len();
                vector.drain(first..count.min(first + length));
                if !self.accepts(vector) || self.genome.choices.vector().len() >= count {
                    first += length;
                }
            }
        }
    }

    /// Keeps the program of these choices if it is no larger, and the rule is wrong on it too.
    fn accepts(&mut self, vector: impl IntoIterator<Item = (Key, u32)>) -> bool {
        if self.candidates >= MOST_CANDIDATES {
            return false;
        }
        // A large program counts for several.
        self.candidates += 1 + (size(&self.best.case).1 / 1024) as u32;
        let free =
            Genome { example: self.genome.example, stretch: self.genome.stretch, ..Choices::exactly(vector).into() };
        let pinned = (!self.genome.pins.is_empty()).then(|| Genome { pins: self.genome.pins.clone(), ..free.clone() });
        for mut genome in std::iter::once(free).chain(pinned) {
            let Some(case) =
                self.subject.attempt(&mut genome, &mut 0).ok().filter(|case| size(case) <= size(&self.best.case))
            else {
                continue;
            };
            if let Some(wrong) = self.refute(&case) {
                (self.genome, self.best) = (genome, Refutation { case, wrong });
                return true;
            }
        }
        false
    }

    /// Tries the elements that refuted the best case so far, from several places on, and then fresh ones.
    fn refute(&self, case: &Case) -> Option<Wrong> {
        if self.subject.rule().fact().is_some() {
            // Two rare elements may have to meet, and small inputs are quick to try.
            return facts::check(self.subject, case, 0..8 * FRESH_INPUTS).err();
        }
        let pair = match Pair::of(self.subject.library, self.subject.rule(), case, self.subject.numerics) {
            Ok(pair) => pair?,
            Err(wrong) => return Some(wrong),
        };
        let known = if let Wrong::Differs(known) = &self.best.wrong { &known.inputs[..] } else { &[] };
        let longest = known.iter().filter_map(Datum::as_tensor).map(Tensor::len).max().unwrap_or(0);
        let reused = |first: usize| {
            let input = |(ty, known): (&Type, &Datum)| {
                Some(refill(known.as_tensor()?, first, ty.elem()?, ty.static_shape()?).into())
            };
            case.inputs
                .repeat(pair.grid.count())
                .iter()
                .zip(known.iter().cycle())
                .map(input)
                .collect::<Option<Vec<Datum>>>()
        };
        let reused = (0..longest.min(6)).filter_map(reused).map(|inputs| pair.try_inputs(inputs));
        let resized = (0..FRESH_INPUTS).map(Sample::Resized).filter(|_| hides_sizes(&case.before));
        let fresh = (0..FRESH_INPUTS).map(Sample::Seeded).chain(resized);
        let mut evidence = reused.chain(pair.try_samples(&case.inputs, fresh));
        evidence.find_map(
            |evidence| if let Evidence::Differs(shown) = evidence { Some(Wrong::Differs(shown)) } else { None },
        )
    }
}

/// Makes as many elements as it can zero, one, or else whole. Handles stay distinct, and quantized numbers in range.
fn simplify_inputs(pair: &Pair<'_>, types: &[Type], shown: &mut Box<Disagreement>) {
    const MOST_CHANGED: usize = 48;
    if shown.inputs.iter().filter_map(Datum::as_tensor).any(|tensor| tensor.len() > MOST_SIMPLIFIED) {
        return;
    }
    for input in (0..shown.inputs.len()).filter(|&input| types[input % types.len()].elem().is_some()) {
        let count = shown.inputs[input].as_tensor().map_or(0, Tensor::len);
        let singly = (0..count).filter(|_| count <= MOST_CHANGED).map(|position| position..position + 1);
        for positions in std::iter::once(0..count).chain(singly).filter(|positions| !positions.is_empty()) {
            let Some(tensor) = shown.inputs[input].as_tensor().cloned() else { continue };
            let whole = if let Scalar::Float(value) = tensor.get(positions.start) {
                Some(Scalar::Float(value.round()))
            } else {
                None
            };
            for simple in [Scalar::Int(0), Scalar::Int(1), Scalar::Int(-1)].into_iter().chain(whole) {
                let elements = tensor
                    .scalars()
                    .enumerate()
                    .map(|(position, own)| if positions.contains(&position) { simple } else { own });
                let mut inputs = shown.inputs.clone();
                inputs[input] = Tensor::from_scalars(tensor.elem(), tensor.shape(), elements).into();
                if let Evidence::Differs(simpler) = pair.try_inputs(inputs) {
                    *shown = simpler;
                    break;
                }
            }
        }
    }
}
