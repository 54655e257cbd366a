use ir::ops::Invalid;
use ir::ops::constraints::bounded_tensor;
use ir::tensor::{Padding, Scalar, Tensor, for_each_index};
use ir::{Attr, DYNAMIC, Dense, Dict, Elem, FloatKind, Name, Type};
use num_complex::Complex64;
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::testing::{self, run};

const KINDS: [FloatKind; 5] = [FloatKind::F8E5M2, FloatKind::BF16, FloatKind::F16, FloatKind::F32, FloatKind::F64];

/// An op as a rule builds it: with fields, and without declared results.
#[derive(Clone)]
struct Example(Name, Dict);

impl Example {
    fn new(name: &str) -> Example {
        Example(Name::new(name), Dict::EMPTY)
    }

    fn with(self, field: &str, value: Attr) -> Example {
        Example(self.0, self.1.with(field, value))
    }

    fn int(self, field: &str, value: i64) -> Example {
        self.with(field, Attr::i64(value))
    }

    fn ints(self, field: &str, values: &[i64]) -> Example {
        self.with(field, Attr::ints(values.iter().copied()))
    }

    fn case(self, field: &str, kind: &str, case: &str) -> Example {
        self.with(field, Attr::Enum { kind: Name::new(kind), case: Name::new(case), is_qualified: false })
    }

    fn infer(&self, operands: &[Type]) -> Result<Type, Invalid> {
        Ok(testing::site(self.0, &self.1, operands, None).infer()?[0])
    }

    fn run(&self, operands: &[&Tensor]) -> Tensor {
        let operands: Vec<Tensor> = operands.iter().copied().cloned().collect();
        let types: Vec<Type> = operands.iter().map(Tensor::ty).collect();
        let ty = self.infer(&types).unwrap();
        let result = testing::evaluate(&testing::site(self.0, &self.1, &types, Some(ty)), &operands)
            .map(|(result, _)| result)
            .unwrap();
        assert_eq!(result.ty(), ty);
        result
    }
}

fn dot(lhs_contracting: &[i64], rhs_contracting: &[i64]) -> Example {
    let example = Example::new("stablehlo.dot_general");
    example.ints("lhs_contracting", lhs_contracting).ints("rhs_contracting", rhs_contracting)
}

/// Each layout lists the axis of the batch or input features, of the features, and of the one window.
fn convolution(input: [i64; 3], kernel: [i64; 3], output: [i64; 3]) -> Example {
    (Example::new("stablehlo.convolution").int("feature_group_count", 1).int("batch_group_count", 1))
        .int("input_batch", input[0])
        .int("input_feature", input[1])
        .ints("input_spatial", &input[2..])
        .int("kernel_input_feature", kernel[0])
        .int("kernel_output_feature", kernel[1])
        .ints("kernel_spatial", &kernel[2..])
        .int("output_batch", output[0])
        .int("output_feature", output[1])
        .ints("output_spatial", &output[2..])
}

fn plain_convolution() -> Example {
    convolution([0, 1, 2], [0, 1, 2], [0, 1, 2])
}

fn edges(low: i64, high: i64) -> Attr {
    Attr::Dense(Dense::from_i64s(&[1, 2], &[low, high]))
}

fn floats(shape: &[i64], values: &[f64]) -> Tensor {
    Tensor::from_scalars(Elem::F64, shape, values.iter().copied().map(Scalar::Float))
}

fn values(tensor: &Tensor) -> Vec<f64> {
    let real = |scalar| if let Scalar::Float(value) = scalar { value } else { panic!("{scalar:?} is not real") };
    tensor.scalars().map(real).collect()
}

/// Numbers whose sums round, with a few that are special.
fn noise(rng: &mut TestRng, kind: FloatKind, shape: &[i64]) -> Tensor {
    let draw = |_| match rng.next_u32() {
        bits if bits % 32 == 0 => [f64::NAN, f64::INFINITY, -0.0, 1e-40][bits as usize / 32 % 4],
        bits => f64::from(bits) / 1e9 - 2.0,
    };
    Tensor::from_scalars(Elem::Float(kind), shape, (0..shape.iter().product()).map(draw).map(Scalar::Float))
}

#[track_caller]
fn assert_same_bits(found: &[f64], wanted: &[f64]) {
    let bits = |values: &[f64]| values.iter().map(|x| (!x.is_nan()).then(|| x.to_bits())).collect::<Vec<_>>();
    assert!(bits(found) == bits(wanted), "{found:?} is not {wanted:?}");
}

fn for_each_trial(mut trial: impl FnMut(&mut TestRng, FloatKind)) {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    KINDS.into_iter().cycle().take(50).for_each(|kind| trial(&mut rng, kind));
}

#[test]
fn a_dot_sums_in_at_least_f32_in_the_order_of_its_contracting_axes() {
    for_each_trial(|rng, kind| {
        let wide = if kind == FloatKind::F64 { kind } else { FloatKind::F32 };
        let columns = [1, 9][rng.next_u32() as usize % 2];
        let (lhs, rhs) = (noise(rng, kind, &[2, 4, 3]), noise(rng, kind, &[3, columns, 2]));
        let (a, b, mut wanted) = (values(&lhs), values(&rhs), Vec::new());
        for_each_index(&[4, columns], |at| {
            let mut sum = 0.0;
            for_each_index(&[3, 2], |term| {
                let a = a[lhs.view().position(&[term[1], at[0], term[0]])];
                sum = wide.round(sum + wide.round(a * b[rhs.view().position(&[term[0], at[1], term[1]])]));
            });
            wanted.push(kind.round(sum));
        });
        assert_same_bits(&values(&dot(&[2, 0], &[0, 2]).run(&[&lhs, &rhs])), &wanted);
        assert_same_bits(&values(&dot(&[0, 2], &[2, 0]).run(&[&rhs, &lhs]).transpose(&[1, 0])), &wanted);
    });
}

#[test]
fn a_convolution_depends_neither_on_layout_nor_on_who_pads() {
    for_each_trial(|rng, kind| {
        let (input, kernel) = (noise(rng, kind, &[2, 4, 5]), noise(rng, kind, &[2, 6, 3]));
        let grouped = |example: Example| example.int("feature_group_count", 2).ints("window_strides", &[2]);
        let padding = grouped(plain_convolution()).with("padding", edges(2, -1)).ints("lhs_dilation", &[2]);
        let wanted = values(&padding.run(&[&input, &kernel]));

        let edges = [Padding::default(), Padding::default(), Padding { low: 2, high: -1, interior: 1 }];
        let padded = input.pad(&Tensor::scalar(input.elem(), Scalar::Float(0.0)), &edges);
        let transposed = grouped(convolution([0, 2, 1], [2, 1, 0], [2, 0, 1]));
        let found = transposed.run(&[&padded.transpose(&[0, 2, 1]), &kernel.transpose(&[2, 1, 0])]);
        assert_same_bits(&values(&found.transpose(&[2, 0, 1])), &wanted);
    });
}

#[test]
fn a_convolution_multiplies_its_padding() {
    let operands = [&floats(&[1, 1, 2], &[1.0, 2.0]), &floats(&[1, 1, 2], &[f64::INFINITY, 1.0])];
    let result = plain_convolution().with("padding", edges(1, 0)).run(&operands);
    assert_same_bits(&values(&result), &[f64::NAN, f64::INFINITY]);
}

#[test]
fn a_convolution_reverses_its_window_and_groups_its_batch() {
    let reversed = plain_convolution().with("window_reversal", Attr::DenseArray(Elem::Bool, [1].into()));
    let operands = [&floats(&[2, 1, 2], &[1.0, 2.0, 3.0, 4.0]), &floats(&[1, 2, 2], &[1.0, 10.0, 100.0, 1000.0])];
    assert_eq!(values(&reversed.int("batch_group_count", 2).run(&operands)), [12.0, 3400.0]);
}

#[test]
fn empty_sums_are_zero() {
    assert_same_bits(&values(&dot(&[1], &[0]).run(&[&floats(&[2, 0], &[]), &floats(&[0], &[])])), &[0.0; 2]);
    let padded = plain_convolution().with("padding", edges(1, 1));
    assert_same_bits(&values(&padded.run(&[&floats(&[1, 1, 0], &[]), &floats(&[1, 1, 1], &[-1.0])])), &[0.0; 2]);
    assert_eq!(padded.run(&[&floats(&[1, 1, 0], &[]), &floats(&[1, 1, 3], &[1.0; 3])]).shape(), [1, 1, 0]);
}

#[test]
fn integers_wrap_in_the_type_of_the_result() {
    let bytes = Tensor::from_scalars(Elem::from_keyword("i8").unwrap(), &[2], [100, 3].map(Scalar::Int));
    assert_eq!(dot(&[0], &[0]).run(&[&bytes, &bytes]).ints(), Some(&[10009 % 256][..]));
    let widening = dot(&[0], &[0]).with("elem", Attr::Type(Elem::I32.into()));
    assert_eq!(widening.run(&[&bytes, &bytes]).ints(), Some(&[10009][..]));
}

#[test]
fn inference_keeps_what_is_known_of_dynamic_sizes() {
    let ty = |shape: &[i64], bounds: &[i64]| bounded_tensor(shape, bounds, Elem::F32);
    let batched = dot(&[2], &[1]).ints("lhs_batching", &[0]).ints("rhs_batching", &[0]);
    let operands = [ty(&[DYNAMIC; 3], &[DYNAMIC, 8, DYNAMIC]), ty(&[2, 3, 5], &[])];
    assert_eq!(batched.infer(&operands), Ok(ty(&[2, DYNAMIC, 5], &[DYNAMIC, 8, DYNAMIC])));
    let operands = [ty(&[1, 3, DYNAMIC], &[DYNAMIC, DYNAMIC, 8]), ty(&[3, 4, 3], &[])];
    assert_eq!(plain_convolution().infer(&operands), Ok(ty(&[1, 4, DYNAMIC], &[DYNAMIC, DYNAMIC, 6])));
}

#[test]
fn inference_refuses_sizes_that_clash_or_overflow() {
    let ty = |shape: &[i64]| Type::tensor(shape, Elem::F32);
    assert!(dot(&[0], &[0]).infer(&[ty(&[2]), ty(&[3])]).is_err());
    assert!(dot(&[1], &[0]).infer(&[ty(&[2]), ty(&[2])]).is_err());
    let operands = [ty(&[1, 2, 4]), ty(&[2, 2, 1])];
    assert!(plain_convolution().infer(&operands).is_ok());
    assert!(plain_convolution().int("feature_group_count", 2).infer(&operands).is_err());
    assert!(plain_convolution().ints("lhs_dilation", &[i64::MAX]).infer(&operands).is_err());
}

#[test]
fn window_lists_may_be_empty_and_only_a_dynamic_convolution_may_have_spare_values() {
    let ty = |shape: &[i64]| Type::tensor(shape, Elem::F32);
    let operands = [ty(&[1, 1, 4]), ty(&[1, 1, 2]), Type::tensor(&[1, 2], Elem::I32)];
    let no_rows = Attr::Dense(Dense::from_i64s(&[0, 2], &[]));
    let empty = plain_convolution().ints("window_strides", &[]).with("padding", no_rows);
    assert_eq!(empty.infer(&operands[..2]), Ok(ty(&[1, 1, 3])));
    let spare = plain_convolution().ints("window_strides", &[2, 2]);
    assert!(spare.infer(&operands[..2]).is_err());
    assert_eq!(Example(Name::new("stablehlo.dynamic_conv"), spare.1).infer(&operands), Ok(ty(&[1, 1, DYNAMIC])));
}

#[test]
fn einsum_takes_diagonals_and_fills_in_what_is_elided() {
    let einsum = |name, config| Example::new(name).with("einsum_config", Attr::string(config));
    let (matrix, vector) = (floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0]), floats(&[2], &[1.0, 10.0]));
    assert_eq!(values(&einsum("stablehlo.unary_einsum", "ii->").run(&[&matrix])), [5.0]);
    assert_eq!(values(&einsum("stablehlo.unary_einsum", "ba").run(&[&matrix])), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(values(&einsum("stablehlo.einsum", "...k,k").run(&[&matrix, &vector])), [21.0, 43.0]);
    assert!(einsum("stablehlo.unary_einsum", "ab->c").infer(&[matrix.ty()]).is_err());
}

#[test]
fn a_ragged_dot_keeps_groups_apart_and_ignores_the_rest() {
    let ragged = |ragged| Example::new("chlo.ragged_dot").ints("lhs_contracting", &[1]).ints("lhs_ragged", &[ragged]);
    let sizes = Tensor::from_scalars(Elem::I32, &[2], [1, 2].map(Scalar::Int));
    let (column, weights) = (floats(&[4, 1], &[1.0, 2.0, 3.0, f64::NAN]), floats(&[1, 2], &[10.0, 100.0]));
    let by_rows = ragged(0).ints("rhs_contracting", &[0]).ints("rhs_group", &[1]);
    assert_eq!(values(&by_rows.run(&[&column, &weights, &sizes])), [10.0, 200.0, 300.0, 0.0]);
    let by_terms = ragged(1).ints("rhs_contracting", &[0]);
    assert_eq!(values(&by_terms.run(&[&column.reshaped(&[1, 4]), &column, &sizes])), [1.0, 13.0]);
}

#[test]
fn cholesky_reads_only_its_triangle() {
    let upper = Example::new("stablehlo.cholesky").run(&[&floats(&[2, 2], &[4.0, 2.0, f64::NAN, 10.0])]);
    assert_eq!(values(&upper), [2.0, 1.0, 0.0, 3.0]);
}

#[test]
fn a_triangular_solve_takes_the_adjoint_on_either_side() {
    let complexes = |shape: &[i64], parts: &[(f64, f64)]| {
        let scalars = parts.iter().map(|&(re, im)| Scalar::Complex(Complex64::new(re, im)));
        Tensor::from_scalars(Elem::Complex(FloatKind::F32), shape, scalars)
    };
    let a = complexes(&[2, 2], &[(2.0, 0.0), (9.0, 9.0), (0.0, 1.0), (1.0, 0.0)]);
    for (left, shape, wanted) in [(true, [2, 1], [(1.0, 2.0), (4.0, 0.0)]), (false, [1, 2], [(1.0, 0.0), (4.0, 1.0)])] {
        let solve = (Example::new("stablehlo.triangular_solve").case("transpose_a", "stablehlo.transpose", "ADJOINT"))
            .with("left_side", Attr::Bool(left))
            .with("lower", Attr::Bool(true))
            .with("unit_diagonal", Attr::Bool(false));
        let x = solve.run(&[&a, &complexes(&shape, &[(2.0, 0.0), (4.0, 0.0)])]);
        assert_eq!(x.to_bytes(), complexes(&shape, &wanted).to_bytes());
    }
}

#[test]
fn a_real_signal_returns_from_half_its_spectrum() {
    for shape in [[3, 5], [2, 4]] {
        let fft = |case| {
            Example::new("stablehlo.fft").case("fft_type", "stablehlo.fft_type", case).ints("fft_length", &shape)
        };
        let signal: Vec<_> = (0..shape[0] * shape[1]).map(|index| (index * index % 7) as f64).collect();
        let spectrum = fft("RFFT").run(&[&floats(&shape, &signal)]);
        assert_eq!(spectrum.shape(), [shape[0], 3]);
        assert!(values(&fft("IRFFT").run(&[&spectrum])).iter().zip(&signal).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn batch_norm_normalizes_along_its_feature() {
    let norm = Example::new("stablehlo.batch_norm_inference").with("epsilon", Attr::float(1.0, FloatKind::F32));
    let [scale, offset, mean, variance] = [[1.0, 8.0], [0.0, 5.0], [1.0, 0.0], [3.0, 15.0]].map(|x| floats(&[2], &x));
    let operand = floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0]);
    let result = norm.int("feature_index", 0).run(&[&operand, &scale, &offset, &mean, &variance]);
    assert_eq!(values(&result), [0.0, 0.5, 11.0, 13.0]);
}

#[test]
fn batch_norm_finds_its_statistics_and_their_gradient() {
    let (whole, vector) = ("tensor<4x1xf32>", "tensor<1xf32>");
    let rest = format!("{{epsilon = 2.0 : f32, feature_index = 1}} : ({whole}, {vector}, {vector}");
    run(&format!(
        r#"%x = stablehlo.constant dense<[[1.0], [3.0], [3.0], [5.0]]> : {whole}
        %two = stablehlo.constant dense<2.0> : {vector}
        %y:3 = "stablehlo.batch_norm_training"(%x, %two, %two) {rest}) -> ({whole}, {vector}, {vector})
        check.expect_eq_const %y#0, dense<[[0.0], [2.0], [2.0], [4.0]]> : {whole}
        check.expect_eq_const %y#1, dense<3.0> : {vector}
        check.expect_eq_const %y#2, dense<2.0> : {vector}
        %g:3 = "stablehlo.batch_norm_grad"(%x, %two, %y#1, %y#2, %x)
            {rest}, {vector}, {whole}) -> ({whole}, {vector}, {vector})
        check.expect_eq_const %g#0, dense<[[-1.0], [0.0], [0.0], [1.0]]> : {whole}
        check.expect_eq_const %g#1, dense<4.0> : {vector}
        check.expect_eq_const %g#2, dense<12.0> : {vector}"#
    ));
}
