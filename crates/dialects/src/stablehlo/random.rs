//! `rng` and `rng_bit_generator`.

use std::f64::consts::TAU;

use draw::Drawn;
use ir::ops::constraints::{Class, compatible_elements, compatible_sizes, most_specific_shape};
use ir::ops::{Call, Cost, Datum, EnumDef, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, Traits, ensure};
use ir::tensor::{Scalar, Tensor, philox, three_fry};
use ir::{DYNAMIC, Elem, FloatKind, Module, Op, Sign, Type, Types};
use mlir::text::WithSyntax;
use smallvec::smallvec;

static DISTRIBUTION: EnumDef = EnumDef::new("stablehlo.rng_distribution", &["UNIFORM", "NORMAL"]);
static ALGORITHM: EnumDef = EnumDef::new("stablehlo.rng_algorithm", &["DEFAULT", "THREE_FRY", "PHILOX"]);

/// The most axes that `rng` may give its result, so that a type cannot ask for more than memory holds.
const MOST_AXES: i64 = 1 << 16;

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.rng", &["a", "b", "output_shape"], infer_rng)
            .takes_sizes(|_, _, operand| operand >= 2)
            .fields([Field::new("rng_distribution", FieldKind::Enum(&DISTRIBUTION)), Field::result_shape().optional()])
            .effectful()
            .verify(verify_rng)
            .template(
                "operands `,` `distribution` `=` $rng_distribution attr-dict `:` functional-type(operands, results)",
            )
            .eval_general(rng)
            .rounding(Cost::Serial)
            .drawn(draw::guess),
        OpDef::new("stablehlo.rng_bit_generator", &["initial_state"], infer_bits)
            .fields([Field::new("rng_algorithm", FieldKind::Enum(&ALGORITHM)), Field::result_types()])
            .named_results(&["output_state", "output"])
            .template(
                "$initial_state `,` `algorithm` `=` $rng_algorithm attr-dict `:` functional-type(operands, results)",
            )
            .traits(Traits::BACKEND_DEFINED)
            .eval_general(bits)
            .exact(Cost::Serial)
            .drawn(draw::guess),
    ]
}

fn infer_rng(site: &Site<'_>) -> Result<Types, Invalid> {
    let (a, b) = (site.operands[0], site.operands[1]);
    let class = Class::FLOAT
        | if site.case("rng_distribution") == "NORMAL" { Class::empty() } else { Class::BOOL | Class::INT };
    ensure!(class.check(a, "a")?.is_empty() && class.check(b, "b")?.is_empty(), "needs scalars as `a` and `b`");
    ensure!(compatible_elements(a, b), "needs one element type, but has {a} and {b}");
    let &[rank @ 0..=MOST_AXES] = (Class::INT | Class::INDEX).check(site.operands[2], "output_shape")? else {
        return Err(Invalid(format!("needs a vector of known length as its shape, but has {}", site.operands[2])));
    };
    let inferred = a.with_shape(&vec![DYNAMIC; rank as usize]);
    let stated = site.result_shape().map_or(inferred, |shape| a.with_shape(&shape));
    Ok(smallvec![most_specific_shape(&[inferred, stated])?])
}

fn check_sizes(sizes: &[i64], result: Type) -> Result<(), Invalid> {
    let fits = sizes.iter().all(|&size| size >= 0) && result.shape().is_none_or(|shape| compatible_sizes(sizes, shape));
    ensure!(fits, "is given the shape {sizes:?} for a result of {result}");
    Ok(())
}

fn verify_rng(module: &Module, op: Op) -> Result<(), Invalid> {
    let constant = module.definition(module.operands(op)[2]).filter(|&op| module.name(op) == "stablehlo.constant");
    let sizes = constant.and_then(|op| module.attr(op, "value")?.as_dense()?.to_i64s(MOST_AXES as usize));
    sizes.map_or(Ok(()), |sizes| check_sizes(&sizes, module.ty(module.result(op, 0))))
}

/// The numbers depend on how many effects came before, and on nothing else but the operands.
fn rng(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (a, b, shape) = (call.tensor(0)?, call.tensor(1)?, call.tensor(2)?.ints().unwrap_or_default());
    call.declared.iter().flatten().try_for_each(|&result| check_sizes(shape, result))?;
    let (count, elem, key) = (call.reserve(shape)?, a.elem(), machine.effects_so_far());
    let is_normal = call.case("rng_distribution") == "NORMAL";
    let draw = |index: usize| {
        let (first, second) = halves(philox(key, index as u128));
        match (a.get(0), b.get(0), elem) {
            (Scalar::Float(mean), Scalar::Float(deviation), _) if is_normal => {
                let radius = (-2.0 * libm::log(1.0 - fraction(first))).sqrt();
                Scalar::Float(mean + deviation * radius * libm::cos(TAU * fraction(second)))
            }
            (Scalar::Float(low), Scalar::Float(high), Elem::Float(kind)) => {
                Scalar::Float(uniform_float(kind, low, high, fraction(first)))
            }
            (Scalar::Int(low), Scalar::Int(high), _) => {
                let span = high.wrapping_sub(low) as u64;
                Scalar::Int(low.wrapping_add(((u128::from(first) * u128::from(span)) >> 64) as i64))
            }
            (low, ..) => low,
        }
    };
    Ok(vec![Tensor::from_scalars(elem, shape, (0..count).map(draw)).into()])
}

fn halves(bits: u128) -> (u64, u64) {
    (bits as u64, (bits >> 64) as u64)
}

/// In `[0, 1)`.
fn fraction(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// In `[low, high)`, even once rounded.
fn uniform_float(kind: FloatKind, low: f64, high: f64, fraction: f64) -> f64 {
    let value = kind.round(low * (1.0 - fraction) + high * fraction);
    if (low..high).contains(&value) { value } else { low }
}

fn infer_bits(site: &Site<'_>) -> Result<Types, Invalid> {
    let &[_, output] = &site.result_types()[..] else { return Err(Invalid("needs two result types".into())) };
    (Class::INT | Class::FLOAT).check(site.operands[0], "initial_state")?;
    let shape = (Class::INT | Class::FLOAT).check(output, "output")?;
    ensure!(!shape.contains(&DYNAMIC), "needs an output of known shape, but has {output}");
    Ok(smallvec![site.operands[0], output])
}

/// Gives XLA's bits. The state is a key and then a counter, and `DEFAULT` is Philox, as on XLA's CPU.
fn bits(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (state, elem, algorithm) = (call.tensor(0)?, call.elem(1)?, call.case("rng_algorithm"));
    let shape = call.result_types()[1].shape().unwrap_or_default();
    let (count, wide) = (call.reserve(shape)?, elem.bits() > 32);
    if algorithm == "DEFAULT" {
        call.caveats.unspecified.set(true);
    }
    let words = state.ints().filter(|_| state.rank() == 1 && state.elem().bits() == 64).unwrap_or_default();
    let mut words: Vec<_> = words.iter().map(|&word| word as u64).collect();
    let output = match (algorithm, &mut words[..]) {
        ("THREE_FRY", [key, counter]) if wide => (0..count).map(|_| three_fry(*key, advance(counter))).collect(),
        ("THREE_FRY", [key, counter]) => three_fry_halves(*key, counter, shape, count),
        ("DEFAULT" | "PHILOX", [key, low, high]) => philox_words(*key, [low, high], count, wide),
        ("DEFAULT" | "PHILOX", [key, low]) => philox_words(*key, [low, &mut { *key }], count, wide),
        _ => return Err(EvalError::Unsupported(format!("{algorithm} has no state of type {}", state.ty()))),
    };
    let tensor = |elem, shape: &[i64], words: Vec<u64>| {
        Tensor::from_scalars(elem, shape, words.into_iter().map(|word| Scalar::Int(word as i64)))
    };
    let output = tensor(Elem::Int(Sign::Unsigned, elem.bits() as u8), shape, output).bitcast(elem, shape);
    let output = output.ok_or_else(|| EvalError::Unsupported(format!("cannot make {elem} from bits")))?;
    Ok(vec![tensor(state.elem(), state.shape(), words).into(), output.into()])
}

fn advance(counter: &mut u64) -> u64 {
    std::mem::replace(counter, counter.wrapping_add(1))
}

/// Each draw fills two neighbours along one axis: the first of even size, or else the longest.
fn three_fry_halves(key: u64, counter: &mut u64, shape: &[i64], count: usize) -> Vec<u64> {
    let mut output = vec![0; count];
    if count == 0 {
        return output;
    }
    let shape = if shape.is_empty() { &[1] } else { shape };
    let longest = || shape.iter().position(|size| Some(size) == shape.iter().max());
    let axis = shape.iter().position(|size| size % 2 == 0).or_else(longest).unwrap_or_default();
    let stride = shape[axis + 1..].iter().product::<i64>() as usize;
    for pair in output.chunks_mut(shape[axis] as usize * stride).flat_map(|block| block.chunks_mut(2 * stride)) {
        for index in 0..stride {
            let bits = three_fry(key, advance(counter));
            pair[index] = bits & u64::from(u32::MAX);
            if let Some(neighbour) = pair.get_mut(stride + index) {
                *neighbour = bits >> 32;
            }
        }
    }
    output
}

/// Each draw fills four words of 32 bits, or two wide ones.
fn philox_words(key: u64, [low, high]: [&mut u64; 2], count: usize, wide: bool) -> Vec<u64> {
    let (start, width) = (u128::from(*high) << 64 | u128::from(*low), if wide { 64 } else { 32 });
    let draws = count.div_ceil(128 / width) as u128;
    (*low, *high) = halves(start.wrapping_add(draws));
    let words = |bits: u128| (0..128).step_by(width).map(move |shift| (bits >> shift) as u64);
    (0..draws).flat_map(|draw| words(philox(key, start.wrapping_add(draw)))).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{refuse, run};
    use ir::tensor::Data;

    /// The expected values are those of XLA's CPU backend.
    #[test]
    fn bits_and_states_are_those_of_xla() {
        let wide = "[11247508148441932096, 6629372568639681892, 8119521485933073504]";
        for (algorithm, state, next, ty, bits) in [
            ("THREE_FRY", "[1, 2]", "[1, 4]", "3x1xui32", "[[43444564], [2150618427], [3979645651]]"),
            ("THREE_FRY", "[1, 2]", "[1, 3]", "1xui64", "[9236835810183407956]"),
            ("PHILOX", "[1, 2]", "[1, 4]", "5xui8", "[73, 232, 215, 217, 254]"),
            ("PHILOX", "[1, 18446744073709551615, 3]", "[1, 1, 4]", "3xui64", wide),
        ] {
            let words = format!("tensor<{}xui64>", state.split(',').count());
            run(&format!(
                "%state = stablehlo.constant dense<{state}> : {words}
                %next, %bits = stablehlo.rng_bit_generator %state, algorithm = {algorithm}
                    : ({words}) -> ({words}, tensor<{ty}>)
                check.expect_eq_const %next, dense<{next}> : {words}
                check.expect_eq_const %bits, dense<{bits}> : tensor<{ty}>"
            ));
        }
    }

    fn drawing(distribution: &str, elem: &str, [a, b]: [&str; 2], size: i64) -> String {
        let draw = format!(
            r#"stablehlo.rng %a, %b, %shape, distribution = {distribution}
                : (tensor<{elem}>, tensor<{elem}>, tensor<1xi64>) -> tensor<{size}x{elem}>"#
        );
        format!(
            r#"%a = stablehlo.constant dense<{a}> : tensor<{elem}>
            %b = stablehlo.constant dense<{b}> : tensor<{elem}>
            %shape = stablehlo.constant dense<2000> : tensor<1xi64>
            %first = {draw}
            %second = {draw}
            "test.keep"(%first, %second) : (tensor<{size}x{elem}>, tensor<{size}x{elem}>) -> ()"#
        )
    }

    fn two_draws(distribution: &str, elem: &str, bounds: [&str; 2]) -> [Vec<f64>; 2] {
        let kept = run(&drawing(distribution, elem, bounds, 2000)).effects.pop().unwrap().operands;
        let reals = |datum: &Datum| match datum.as_tensor().unwrap().convert(Elem::F64).data() {
            Data::F64(values) => values.clone(),
            other => panic!("{other:?}"),
        };
        [reals(&kept[0]), reals(&kept[1])]
    }

    #[test]
    fn uniform_numbers_fill_a_half_open_range_and_differ_only_by_position() {
        for (elem, bounds, last) in [("i8", ["-2", "3"], 2.0), ("f8E5M2", ["-2.0", "3.0"], 2.5)] {
            let [first, second] = two_draws("UNIFORM", elem, bounds);
            assert_eq!(first.iter().copied().reduce(f64::min), Some(-2.0));
            assert_eq!(first.iter().copied().reduce(f64::max), Some(last));
            assert_ne!(first, second);
            assert_eq!([first, second], two_draws("UNIFORM", elem, bounds));
        }
    }

    #[test]
    fn normal_numbers_have_the_given_mean_and_deviation() {
        let [values, _] = two_draws("NORMAL", "f32", ["5.0", "2.0"]);
        let moment = |power| values.iter().map(|value| (value - 5.0).powi(power)).sum::<f64>() / 2000.0;
        assert!(moment(1).abs() < 0.2 && (moment(2) - 4.0).abs() < 0.5);
    }

    #[test]
    fn a_constant_shape_must_match_the_result() {
        refuse(&drawing("NORMAL", "f32", ["0.0", "1.0"], 7), "is given the shape [2000]");
    }
}
