//! Tells a change in rounding from a change in meaning.
//!
//! No fixed tolerance can: cancellation makes rounding errors of any relative size, while a constant that
//! is wrong in its sixth digit makes a small one. So results that are not plainly close are computed
//! again in `f64`, where nothing narrow rounds or overflows, and then many more times with every float
//! shaken by about the rounding error of its own type. What the shaking cannot explain is a difference.

use interp::{Difference, Numerics, Outcome, Rng, Tolerance};
use ir::ops::{Datum, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Dict, Elem, FloatKind, Module, NewOp, Op, Point, Type, Value, name, verify};

use super::entry;
use super::executable::{Executable, hides_sizes};
use super::retype::retyped;

/// How many times each program is shaken before a difference stands.
const SHAKES: u64 = 24;

/// How many times the spread of the shaken results a difference may be.
const MARGIN: f64 = 4.0;

/// Anything smaller may be what is left of an underflow.
const NEGLIGIBLE: f64 = 1e-30;

/// The ops that round, beyond the elementwise ones.
const SUMS: [&str; 6] = ["dot", "conv", "reduce", "batch_norm", "scatter", "fft"];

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
fn floats(tensor: &Tensor) -> impl Iterator<Item = num_complex::Complex64> + '_ {
    tensor.scalars().filter_map(|scalar| match scalar {
        Scalar::Int(_) => None,
        Scalar::Float(value) => Some(value.into()),
        Scalar::Complex(value) => Some(value),
    })
}

fn all_floats(outcome: &Outcome) -> Vec<num_complex::Complex64> {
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
    let results = |module: &Module, inputs: &[Datum]| {
        let outcome = verify::verify(module)
            .ok()
            .and_then(|()| Executable::new(module, Numerics::Rounding).run(inputs, 100)?.ok())?;
        Some(all_floats(&outcome)).filter(|floats| floats.len() == suspects.len())
    };
    let exact = [results(&wide[0], &wide_inputs)?, results(&wide[1], &wide_inputs)?];
    if assumes_finite && wide[..=usize::from(both)].iter().any(|program| !stays_finite(program, &wide_inputs)) {
        return None;
    }
    let (mut spread, mut rng) = (vec![0.0f64; suspects.len()], Rng::new(0));
    let stands = |at: usize, spread: f64| match (exact[0][at].is_finite(), exact[1][at].is_finite()) {
        (true, true) => (exact[0][at] - exact[1][at]).l1_norm() > MARGIN * spread + NEGLIGIBLE,
        (ours, theirs) => ours != theirs && spread.is_finite(),
    };
    let mut left: Vec<usize> = (0..suspects.len()).filter(|&at| suspects[at] && stands(at, 0.0)).collect();
    for side in (0..2 * SHAKES as usize).map(|turn| turn % 2) {
        left.first()?;
        let shaken_inputs = hides_sizes(programs[side])
            .then(|| inputs.iter().map(|input| shaken_datum(input, &mut rng)).collect::<Vec<_>>());
        let shaken =
            results(&shaken(programs[side], &wide[side], &mut rng), shaken_inputs.as_ref().unwrap_or(&wide_inputs))?;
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
    let composites = module.walk(module.root()).filter(|&op| module.name(op) == name!("stablehlo.composite"));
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
    let mut watched = module.clone();
    let functions = function_blocks(module);
    for op in functions
        .flat_map(|block| module.ops(block))
        .filter(|&op| module.operands(op).len() + module.regions(op).len() > 0)
    {
        let results: Vec<Value> = module.results(op).collect();
        let fields = entry::effect_fields("watch");
        if !results.is_empty() && module.name(op) != "stablehlo.broadcast_in_dim" {
            let watcher =
                watched.create_op(NewOp { fields, ..NewOp::new(name!("stablehlo.custom_call"), &results, &[]) });
            watched.insert(Point::After(op), watcher);
        }
    }
    let outcome = Executable::new(&watched, Numerics::Rounding).run(inputs, 100).and_then(Result::ok);
    outcome.is_some_and(|outcome| all_floats(&outcome).iter().all(|value| value.is_finite()))
}

fn function_blocks(module: &Module) -> impl Iterator<Item = ir::Block> + '_ {
    interp::functions(module).flat_map(|function| module.blocks(module.region(function, 0))).copied()
}

/// Whether the result of `op` may have been rounded. A whole number in a constant is taken as meant.
fn rounds(module: &Module, op: Op) -> bool {
    let Some(def) = Some(module.def(op)).filter(|def| def.is_native()) else { return false };
    match module.fields(op).get("value").and_then(Attr::as_dense) {
        Some(dense) => floats(&Tensor::from_dense(dense)).any(|value| value.re.fract() != 0.0 || value.l1_norm() > 8.0),
        None => def.traits.contains(Traits::ELEMENTWISE) || SUMS.iter().any(|sum| def.name.as_str().contains(sum)),
    }
}

/// A widened input with each element shaken on its own, which a program that hides its sizes cannot do for itself.
fn shaken_datum(input: &Datum, rng: &mut Rng) -> Datum {
    let wide = widened_datum(input);
    let (Some(tensor), Some(kind)) = (wide.as_tensor(), input.ty().elem().and_then(kind_of)) else { return wide };
    let shake = |value| Scalar::Complex(value * (1.0 + rng.uniform(-epsilon(kind), epsilon(kind))));
    Tensor::from_scalars(tensor.elem(), tensor.shape(), floats(tensor).map(shake)).into()
}

/// `wide`, with each value that `narrow` takes or rounds multiplied by numbers close to one.
fn shaken(narrow: &Module, wide: &Module, rng: &mut Rng) -> Module {
    let mut module = wide.clone();
    let inputs = function_blocks(narrow)
        .flat_map(|block| narrow.arguments(block).iter().map(move |&input| (input, Point::Start(block))));
    let rounding = narrow.walk(narrow.root()).filter(|&op| rounds(narrow, op));
    for (value, point) in
        inputs.chain(rounding.flat_map(|op| narrow.results(op).map(move |result| (result, Point::After(op)))))
    {
        let (ty, kind) = (wide.ty(value), narrow.ty(value).elem().and_then(kind_of));
        let (Some(kind), Some(elem)) = (kind.filter(|_| ty.is_tensor()), ty.elem()) else { continue };
        // Where sizes are hidden, all the elements move alike.
        let (shape, [multiply, add]) = match ty.static_shape() {
            Some(shape) => (shape, [name!("stablehlo.multiply"), name!("stablehlo.add")]),
            None => (&[][..], [name!("chlo.broadcast_multiply"), name!("chlo.broadcast_add")]),
        };
        let noise_type = if ty.static_shape().is_some() { ty } else { Type::tensor(&[], elem) };
        // A constant that a rule computed may also have underflowed.
        let is_constant = narrow.definition(value).is_some_and(|op| narrow.operands(op).is_empty());
        let mut steps = vec![(multiply, 1.0, epsilon(kind))];
        steps.extend(is_constant.then(|| (add, 0.0, kind.decode(1))));
        for (op, centre, radius) in steps {
            let noise = (0..noise_type.element_count().unwrap_or(0))
                .map(|_| Scalar::Float(centre + rng.uniform(-radius, radius)));
            let fields = Dict::from_iter([("value", Attr::Dense(Tensor::from_scalars(elem, shape, noise).to_dense()))]);
            let noise =
                module.create_op(NewOp { fields, ..NewOp::new(name!("stablehlo.constant"), &[], &[noise_type]) });
            let shake = module.create_op(NewOp::new(op, &[value, module.result(noise, 0)], &[ty]));
            module.insert(point, shake);
            module.insert(Point::Before(shake), noise);
            module.replace_uses_if(value, module.result(shake, 0), |_, user| user != shake);
        }
    }
    module
}
