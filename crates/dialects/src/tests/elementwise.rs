use ir::ops::{EvalError, Invalid, Kernel, OpDef, Traits};
use ir::tensor::samples::{assert_same, elem, floats, ints};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, DYNAMIC, Dict, Elem, FloatKind, Type};
use itertools::iproduct;
use mlir::text;
use num_complex::Complex64;

use crate::{bundled, testing};

fn def(name: &str) -> &'static OpDef {
    bundled().def(name.into())
}

fn infer(name: &str, fields: &Dict, operands: &[Type]) -> Result<Type, Invalid> {
    Ok(testing::site(name, fields, operands, None).infer()?[0])
}

fn evaluate(def: &OpDef, fields: &Dict, operands: &[Tensor]) -> Result<(Tensor, bool), EvalError> {
    let types: Vec<Type> = operands.iter().map(Tensor::ty).collect();
    testing::evaluate(&testing::site(def.name, fields, &types, None), operands)
}

fn run(name: &str, fields: &Dict, operands: &[Tensor]) -> Tensor {
    evaluate(def(name), fields, operands).unwrap().0
}

fn field(name: &str, value: Attr) -> Dict {
    Dict::EMPTY.with(name, value)
}

fn to(name: &str) -> Dict {
    field("elem", Attr::Type(elem(name).into()))
}

fn every_elem() -> Vec<Elem> {
    let ints = ["i1", "i2", "ui4", "i8", "ui16", "i32", "i64", "ui64", "index"].map(elem);
    let complex = [FloatKind::F32, FloatKind::F64].map(Elem::Complex);
    ints.into_iter().chain(FloatKind::ALL.map(Elem::Float)).chain(complex).collect()
}

/// Two vectors that hold every pair of awkward values.
fn awkward_pairs(elem: Elem) -> [Tensor; 2] {
    let floats = [0.0, -0.0, 1.0, -1.0, -2.5, 5e-324, 3e38, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let least = i64::MIN >> (64 - elem.bits().min(64));
    let values: Vec<Scalar> = match elem {
        Elem::Float(_) => floats.map(Scalar::Float).into(),
        Elem::Complex(_) => {
            iproduct!(floats, [0.0, -0.0, 1.0, f64::NAN]).map(|(a, b)| Scalar::Complex(Complex64::new(a, b))).collect()
        }
        _ => [0, 1, -1, 3, 64, least, !least].map(Scalar::Int).into(),
    };
    let (lhs, rhs): (Vec<_>, Vec<_>) = iproduct!(values.clone(), values).unzip();
    [lhs, rhs].map(|side| Tensor::from_scalars(elem, &[side.len() as i64], side))
}

/// Each op of this family that needs no field, with awkward operands of each type that it admits.
fn every_use() -> impl Iterator<Item = (&'static OpDef, Vec<Tensor>, Type)> {
    let defs: Vec<_> = bundled()
        .ops()
        .filter(|def| {
            matches!(def.kernel, Kernel::Tensor(_))
                && (def.has(Traits::ELEMENTWISE) || def.name.as_str().starts_with("chlo.broadcast_"))
        })
        .collect();
    iproduct!(every_elem().into_iter().map(awkward_pairs), defs).filter_map(|(pair, def)| {
        let operands: Vec<Tensor> = pair.into_iter().cycle().take(def.operands.len()).collect();
        let results = testing::site(def.name, &Dict::EMPTY, &Vec::from_iter(operands.iter().map(Tensor::ty)), None)
            .infer()
            .ok()?;
        Some((def, operands, results[0]))
    })
}

#[test]
fn every_op_gives_the_type_that_it_infers() {
    let mut uses = 0;
    for (def, operands, inferred) in every_use() {
        match evaluate(def, &Dict::EMPTY, &operands) {
            Ok((result, _)) => {
                assert_eq!(result.ty(), inferred, "{}", def.name);
                assert_same(Tensor::from_scalars(result.elem(), result.shape(), result.scalars()), result);
                uses += 1;
            }
            // These verify for elements on which no specification gives them a meaning.
            Err(_) if def.name.as_str().starts_with("chlo.broadcast_") => {}
            Err(error) => assert!(
                operands[0].elem().is_complex()
                    && ["stablehlo.remainder", "chlo.bessel_i1e"].contains(&def.name.as_str()),
                "{}: {error}",
                def.name
            ),
        }
    }
    assert!(uses > 1000, "only {uses}");
}

#[test]
fn commutative_ops_commute() {
    for (def, mut operands, _) in every_use().filter(|(def, ..)| def.traits.contains(Traits::COMMUTATIVE)) {
        let (forward, _) = evaluate(def, &Dict::EMPTY, &operands).unwrap();
        operands.reverse();
        let (backward, _) = evaluate(def, &Dict::EMPTY, &operands).unwrap();
        // `Debug` shows the sign of a zero, and no more of a NaN than that it is one.
        assert_eq!(format!("{forward:?}"), format!("{backward:?}"), "{}", def.name);
    }
}

#[test]
fn every_conversion_gives_values_of_its_type() {
    for (from, to) in iproduct!(every_elem(), every_elem()) {
        let result = awkward_pairs(from)[0].convert(to);
        assert_same(Tensor::from_dense(&result.to_dense()), result);
    }
}

#[test]
fn open_results_are_reported() {
    let is_open = |name, fields: &Dict, operands: &[Tensor]| evaluate(def(name), fields, operands).unwrap().1;
    assert!(is_open("stablehlo.divide", &Dict::EMPTY, &[ints("i32", &[1]), ints("i32", &[0])]));
    assert!(!is_open("stablehlo.divide", &Dict::EMPTY, &[floats("f32", &[1.0]), floats("f32", &[0.0])]));
    assert!(is_open("stablehlo.convert", &to("i8"), &[floats("f32", &[128.0])]));
    assert!(is_open("arith.shli", &Dict::EMPTY, &[ints("i8", &[1]), ints("i8", &[8])]));
}

#[test]
fn shapes_must_agree_at_run_time() {
    let error = evaluate(def("stablehlo.add"), &Dict::EMPTY, &[ints("i8", &[1]), ints("i8", &[1, 2])]).unwrap_err();
    assert!(matches!(error, EvalError::Invalid(_)), "{error}");
}

#[test]
fn arith_chooses_the_sign_by_the_op() {
    let operands = [ints("i8", &[-2]), ints("i8", &[2])];
    assert_same(run("arith.divui", &Dict::EMPTY, &operands), ints("i8", &[127]));
    assert_same(run("arith.divsi", &Dict::EMPTY, &operands), ints("i8", &[-1]));
    assert_same(run("arith.addi", &Dict::EMPTY, &[ints("i1", &[1]), ints("i1", &[1])]), ints("i1", &[0]));
    assert_same(run("arith.extsi", &to("i8"), &[ints("i1", &[1])]), ints("i8", &[-1]));
    assert_same(run("arith.trunci", &to("i1"), &[ints("i8", &[2, 3])]), ints("i1", &[0, 1]));
    assert_same(run("arith.uitofp", &to("f32"), &operands[..1]), floats("f32", &[254.0]));
}

#[test]
fn each_arith_predicate_has_its_own_truth_table() {
    let table = |name, count, operands: &[Tensor]| -> Vec<i64> {
        let answers = |case| run(name, &field("predicate", Attr::i64(case)), operands);
        (0..count).map(|case| answers(case).ints().unwrap().iter().fold(0, |bits, bit| bits << 1 | bit)).collect()
    };
    // From the highest bit: unordered, less, greater, equal.
    let operands = [floats("f32", &[f64::NAN, 0.0, 2.0, 1.0]), floats("f32", &[1.0; 4])];
    assert_eq!(table("arith.cmpf", 16, &operands), [0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 8, 15]);
    let operands = [ints("i8", &[-1, 0, 2, 1]), ints("i8", &[1; 4])];
    assert_eq!(table("arith.cmpi", 10, &operands), [1, 14, 12, 13, 2, 3, 4, 5, 10, 11]);
}

#[test]
fn broadcasts_along_the_last_axes_unless_told_otherwise() {
    let operands = [ints("i32", &[0; 4]).reshaped(&[2, 2]), ints("i32", &[1, 2])];
    let rows = field("broadcast_dimensions", Attr::ints([0]));
    assert_same(run("chlo.broadcast_add", &Dict::EMPTY, &operands), ints("i32", &[1, 2, 1, 2]).reshaped(&[2, 2]));
    assert_same(run("chlo.broadcast_add", &rows, &operands), ints("i32", &[1, 1, 2, 2]).reshaped(&[2, 2]));

    let of = |shape: &[i64]| Type::tensor(shape, Elem::F32);
    let sum = |lhs: &[i64], rhs: &[i64]| infer("chlo.broadcast_add", &Dict::EMPTY, &[of(lhs), of(rhs)]);
    assert_eq!(sum(&[2, DYNAMIC, DYNAMIC], &[1, 3]), Ok(of(&[2, DYNAMIC, 3])));
    assert!(sum(&[2], &[3]).is_err());
}

#[test]
fn a_bitcast_trades_width_for_an_axis() {
    let cast =
        |shape: &[i64], from, into| infer("stablehlo.bitcast_convert", &to(into), &[Type::tensor(shape, elem(from))]);
    assert_eq!(cast(&[3], "f32", "i8"), Ok(Type::tensor(&[3, 4], elem("i8"))));
    assert_eq!(cast(&[3, 4], "i8", "f32"), Ok(Type::tensor(&[3], Elem::F32)));
    assert!(cast(&[3], "i8", "f32").is_err());
}

#[test]
fn a_tolerance_needs_its_mode() {
    let accuracy = |mode, ulps| {
        let mode = crate::stablehlo::elementwise::ACCURACY_MODE.attr(mode);
        let members = field("mode", mode).with("ulps", Attr::i64(ulps));
        let fields = field("result_accuracy", Attr::Struct(&crate::stablehlo::attributes::RESULT_ACCURACY, members));
        infer("stablehlo.log", &fields, &[Type::tensor(&[], Elem::F32)])
    };
    assert!(accuracy("TOLERANCE", 2).is_ok());
    assert!(accuracy("TOLERANCE", -2).is_err() && accuracy("HIGHEST", 2).is_err());
}

#[test]
fn top_k_keeps_equal_elements_in_order() {
    testing::run(
        "%x = stablehlo.constant dense<[[1.0, 5.0, 5.0], [-0.0, 0x7FC00000, 0.0]]> : tensor<2x3xf32>
        %values, %indices = chlo.top_k(%x, k = 2) : tensor<2x3xf32> -> (tensor<2x2xf32>, tensor<2x2xi32>)
        check.expect_eq_const %indices, dense<[[1, 2], [1, 2]]> : tensor<2x2xi32>",
    );
}

#[test]
fn a_rounding_mode_has_the_type_that_mlir_gives_it() {
    let text = "func.func @main(%x: f32) { %y = arith.truncf %x upward : f32 to f16 \n return }";
    let mut printed = Vec::new();
    text::print(&testing::parse(text).unwrap(), text::Form::Generic, &mut printed).unwrap();
    assert!(String::from_utf8(printed).unwrap().contains("roundingmode = 2 : i32"));
}

#[test]
fn constant_like_reads_a_complex_number() {
    let value = field("value", Attr::Opaque("#complex.number<:f32 1.5, 0xFF800000> : complex<f32>".into()));
    let expected = floats("f32", &[1.5; 2]).complex(&floats("f32", &[f64::NEG_INFINITY; 2])).unwrap();
    assert_same(run("chlo.constant_like", &value, &[ints("i8", &[0, 0])]), expected);
}

#[test]
fn extract_checks_its_indices() {
    let matrix = ints("i8", &[1, 2, 3, 4, 5, 6]).reshaped(&[2, 3]);
    let index = |value| Tensor::scalar(Elem::Index, Scalar::Int(value));
    let at = |row, column| evaluate(def("tensor.extract"), &Dict::EMPTY, &[matrix.clone(), index(row), index(column)]);
    assert_eq!(at(1, 0).unwrap().0.ints(), Some(&[4][..]));
    assert!(at(0, 3).is_err() && at(-1, 0).is_err());
}
