//! Tells a change in rounding from a change in meaning.
//!
//! No fixed tolerance can: cancellation makes rounding errors of any relative size, while a constant that
//! is wrong in its sixth digit makes a small one. So results that are not plainly close are computed
//! again in `f64`, where nothing narrow rounds or overflows, and then many more times with every float
//! shaken by about the rounding error of its own type. What the shaking cannot explain is a difference.

use std::cell::{Cell, RefCell};

use interp::{Difference, Numerics, Outcome, Rng, Tap, Tolerance};
use ir::ops::{Datum, Purpose, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Op, Type, verify};
use num_complex::Complex64;

use super::executable::Executable;
use super::retype::retyped;

/// How many times each program is shaken before a difference stands.
const SHAKES: u64 = 24;

/// How many times the spread of the shaken results a difference may be.
const MARGIN: f64 = 4.0;

/// Anything smaller may be what is left of an underflow.
const NEGLIGIBLE: f64 = 1e-30;

/// Rules write their constants to about nine digits, so `f64` is held to no more than `f32` is.
fn epsilon(kind: FloatKind) -> f64 {
    0.5f64.powi(kind.mantissa_bits().min(FloatKind::F32.mantissa_bits()) as i32)
}

fn kind_of(elem: Elem) -> Option<FloatKind> {
    if let Elem::Float(kind) | Elem::Complex(kind) = elem { Some(kind) } else { None }
}

fn tensors(outcome: &Outcome) -> Vec<&Tensor> {
    let mut tensors = Vec::new();
    let data = outcome.results.iter().chain(outcome.effects.iter().flat_map(|effect| &effect.operands));
    data.for_each(|datum| datum.for_each_tensor(&mut |tensor| tensors.push(tensor)));
    tensors
}

/// The elements of a tensor of real or complex floats.
fn floats(tensor: &Tensor) -> impl Iterator<Item = Complex64> + '_ {
    tensor.scalars().filter_map(|scalar| match scalar {
        Scalar::Int(_) => None,
        Scalar::Float(value) => Some(value.into()),
        Scalar::Complex(value) => Some(value),
    })
}

fn all_floats(outcome: &Outcome) -> Vec<Complex64> {
    tensors(outcome).into_iter().flat_map(floats).collect()
}

/// Whether no input is large enough for two spellings of one function to overflow differently.
pub fn are_moderate(inputs: &[Datum]) -> bool {
    inputs.iter().filter_map(Datum::as_tensor).flat_map(floats).all(|value| value.l1_norm() <= 30.0)
}

/// The first difference between two runs that rules of this level may not make.
pub fn difference(
    programs: [&Module; 2],
    outcomes: [&Outcome; 2],
    inputs: &[Datum],
    numerics: Numerics,
) -> Option<Difference> {
    compare(programs, outcomes, inputs, numerics == Numerics::FastMath, false)
}

/// As [`difference`], leaving aside every case in which something is not finite in either program.
pub fn difference_where_finite(
    programs: [&Module; 2],
    outcomes: [&Outcome; 2],
    inputs: &[Datum],
) -> Option<Difference> {
    compare(programs, outcomes, inputs, true, true)
}

/// With `assumes_finite`, the first program is held to nothing once one of its values is not finite.
fn compare(
    programs: [&Module; 2],
    outcomes: [&Outcome; 2],
    inputs: &[Datum],
    assumes_finite: bool,
    both: bool,
) -> Option<Difference> {
    let is_excused = |program: usize| assumes_finite && !stays_finite(programs[program], inputs);
    if let Some(difference) =
        Tolerance::default().first_difference(&without_floats(outcomes[0]), &without_floats(outcomes[1]))
    {
        let is_excused = is_excused(0) || both && has_only_float_composites(programs[0]);
        return (!is_excused).then_some(difference);
    }
    let pairs: Vec<(&Tensor, &Tensor)> = tensors(outcomes[0]).into_iter().zip(tensors(outcomes[1])).collect();
    let suspects: Vec<bool> = pairs.iter().flat_map(|(ours, theirs)| are_apart(ours, theirs)).collect();
    if !suspects.contains(&true) {
        return None;
    }
    let (wide, wide_inputs) = (programs.map(widened), inputs.iter().map(widened_datum).collect::<Vec<_>>());
    wide.iter().try_for_each(verify::verify).ok()?;
    let executables = wide.each_ref().map(|module| Executable::new(module, Numerics::Rounding));
    let results = |side: usize, inputs: &[Datum], tap: Option<Tap<'_>>| {
        let outcome = executables[side].run_tapped(inputs, 100, tap)?.ok()?;
        Some(all_floats(&outcome)).filter(|floats| floats.len() == suspects.len())
    };
    let exact = [results(0, &wide_inputs, None)?, results(1, &wide_inputs, None)?];
    if assumes_finite && wide[..=usize::from(both)].iter().any(|program| !stays_finite(program, &wide_inputs)) {
        return None;
    }
    let (mut spread, rng) = (vec![0.0f64; suspects.len()], RefCell::new(Rng::new(0)));
    let stands = |at: usize, spread: f64| match (exact[0][at].is_finite(), exact[1][at].is_finite()) {
        (true, true) => (exact[0][at] - exact[1][at]).l1_norm() > MARGIN * spread + NEGLIGIBLE,
        (ours, theirs) => ours != theirs && spread.is_finite(),
    };
    let mut left: Vec<usize> = (0..suspects.len()).filter(|&at| suspects[at] && stands(at, 0.0)).collect();
    for side in (0..2 * SHAKES as usize).map(|turn| turn % 2) {
        left.first()?;
        let (narrow, mut shaken_inputs) = (programs[side], wide_inputs.clone());
        for (wide, input) in shaken_inputs.iter_mut().zip(inputs) {
            shake(wide, input.ty(), false, &mut rng.borrow_mut());
        }
        let shake_results = |op: Op, results: &mut [Datum]| {
            if rounds(narrow, op, results) {
                // A constant that a rule computed may also have underflowed.
                let underflows = narrow.operands(op).is_empty();
                results
                    .iter_mut()
                    .zip(narrow.result_types(op))
                    .for_each(|(wide, ty)| shake(wide, ty, underflows, &mut rng.borrow_mut()));
            }
        };
        let shaken = results(side, &shaken_inputs, Some(&shake_results))?;
        for &at in &left {
            let moved = match (exact[side][at].is_finite(), shaken[at].is_finite()) {
                (true, true) => (shaken[at] - exact[side][at]).l1_norm(),
                (false, false) => 0.0,
                _ => f64::INFINITY,
            };
            spread[at] = spread[at].max(2.0 * moved);
        }
        left.retain(|&at| stands(at, spread[at]));
    }
    locate(&pairs, *left.first()?)
}

/// If so, an integer can differ from what their meanings give only since a rounding flipped a later comparison.
fn has_only_float_composites(module: &Module) -> bool {
    let composites = module.walk(module.root()).filter(|&op| module.def(op).has(Traits::COMPOSITE));
    composites.flat_map(|op| module.result_types(op)).all(|ty| ty.elem().and_then(kind_of).is_some())
}

/// The outcome with its floats set to zero, so that all else can be compared exactly.
fn without_floats(outcome: &Outcome) -> Outcome {
    fn blank(datum: &mut Datum) {
        match datum {
            Datum::Tensor(tensor) if tensor.ints().is_none() => {
                *tensor = Tensor::scalar(tensor.elem(), Scalar::Int(0)).splat(tensor.shape())
            }
            Datum::Tuple(members) => members.iter_mut().for_each(blank),
            _ => {}
        }
    }
    let mut outcome = outcome.clone();
    outcome
        .results
        .iter_mut()
        .chain(outcome.effects.iter_mut().flat_map(|effect| &mut effect.operands))
        .for_each(blank);
    outcome
}

/// For each float, whether the two are further apart than a few roundings at the size of the largest.
fn are_apart(ours: &Tensor, theirs: &Tensor) -> Vec<bool> {
    let largest = floats(ours).filter(|value| value.is_finite()).map(|value| value.l1_norm()).fold(0.0, f64::max);
    let slack = MARGIN * kind_of(ours.elem()).map_or(0.0, epsilon) * largest;
    floats(ours)
        .zip(floats(theirs))
        .map(
            |(a, b)| {
                if a.is_finite() && b.is_finite() { (a - b).l1_norm() > slack } else { a.is_finite() != b.is_finite() }
            },
        )
        .collect()
}

/// Says where the float at `position` among all floats is.
fn locate(pairs: &[(&Tensor, &Tensor)], mut position: usize) -> Option<Difference> {
    for (index, (ours, theirs)) in pairs.iter().enumerate().filter(|(_, (ours, _))| ours.ints().is_none()) {
        if position < ours.len() {
            let place = format!("result {index} at {:?}", ours.index_of(position));
            return Some(Difference {
                place,
                first: ours.show_element(position),
                second: theirs.show_element(position),
                ops: [None; 2],
            });
        }
        position -= ours.len();
    }
    None
}

fn wide_type(ty: Type) -> Type {
    match ty.elem() {
        Some(Elem::Float(_)) => ty.with_element(Elem::F64),
        Some(Elem::Complex(_)) => ty.with_element(Elem::Complex(FloatKind::F64)),
        _ => ty,
    }
}

fn widened(module: &Module) -> Module {
    retyped(module, &wide_type)
}

fn widened_datum(datum: &Datum) -> Datum {
    match datum {
        Datum::Tensor(tensor) => {
            wide_type(tensor.ty()).elem().map_or(datum.clone(), |elem| tensor.convert(elem).into())
        }
        Datum::Tuple(members) => Datum::Tuple(members.iter().map(widened_datum).collect()),
        Datum::Token => Datum::Token,
    }
}

/// Whether every float that a function computes, outside its regions, is finite.
fn stays_finite(module: &Module, inputs: &[Datum]) -> bool {
    let is_finite = Cell::new(true);
    let watch = |op: Op, results: &mut [Datum]| {
        let is_outermost = module.parent(op).is_some_and(|parent| module.serves(parent, Purpose::Function));
        let computes =
            module.operands(op).len() + module.regions(op).len() > 0 && !module.def(op).has(Traits::REARRANGES);
        if is_outermost
            && computes
            && results.iter().filter_map(Datum::as_tensor).flat_map(floats).any(|value| !value.is_finite())
        {
            is_finite.set(false);
        }
    };
    let outcome =
        Executable::new(module, Numerics::Rounding).run_tapped(inputs, 100, Some(&watch)).and_then(Result::ok);
    is_finite.get() && outcome.is_some_and(|outcome| all_floats(&outcome).iter().all(|value| value.is_finite()))
}

/// Whether the results of `op` may have been rounded. A whole number in a constant is taken as meant.
fn rounds(module: &Module, op: Op, results: &[Datum]) -> bool {
    match module.def(op) {
        def if def.has(Traits::CONSTANT) => results
            .iter()
            .filter_map(Datum::as_tensor)
            .flat_map(floats)
            .any(|value| value.re.fract() != 0.0 || value.l1_norm() > 8.0),
        def => def.is_native() && def.rounds(),
    }
}

/// Moves each float of a widened value by about the rounding error of its own type.
fn shake(wide: &mut Datum, narrow: Type, underflows: bool, rng: &mut Rng) {
    let (Datum::Tensor(tensor), Some(kind)) = (wide, narrow.elem().and_then(kind_of)) else { return };
    let (relative, absolute) = (epsilon(kind), if underflows { kind.decode(1) } else { 0.0 });
    let moved = |value: Complex64| {
        let (factor, offset) = (1.0 + rng.uniform(-relative, relative), rng.uniform(-absolute, absolute));
        Scalar::Complex(if underflows { value * factor + offset } else { value * factor })
    };
    *tensor = Tensor::from_scalars(tensor.elem(), tensor.shape(), floats(tensor).map(moved));
}
