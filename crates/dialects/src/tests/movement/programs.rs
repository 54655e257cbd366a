//! What needs a module around the op: regions, constant operands and the interpreter's own checks.

use super::{ints, numbered, run_program, vector};
use crate::testing;

fn with_constant(values: &str, op: &str) -> String {
    format!(
        "func.func @main(%x: tensor<2x3xi64>, %zero: tensor<i64>, %edge: tensor<2xi64>) {{
           %c = stablehlo.constant dense<{values}> : tensor<2xi64>
           %0 = stablehlo.{op}
           return
         }}"
    )
}

#[test]
fn constant_size_operands_are_verified() {
    let list = "tensor<2xi64>";
    let cases = [
        (format!("dynamic_reshape %x, %c : (tensor<2x3xi64>, {list}) -> tensor<?x?xi64>"), "[6, 1]", "[5, 1]"),
        (format!("dynamic_iota %c, dim = 0 : ({list}) -> tensor<4x?xf32>"), "[4, 0]", "[3, 0]"),
        (
            format!("dynamic_broadcast_in_dim %x, %c, dims = [1, 0] : (tensor<2x3xi64>, {list}) -> tensor<?x?xi64>"),
            "[3, 2]",
            "[2, 3]",
        ),
        (
            format!(
                "dynamic_pad %x, %zero, %c, %c, %c
                   : (tensor<2x3xi64>, tensor<i64>, {list}, {list}, {list}) -> tensor<5x?xi64>"
            ),
            "[1, 0]",
            "[0, 1]",
        ),
        (
            format!(
                "dynamic_pad %x, %zero, %edge, %edge, %c
                   : (tensor<2x3xi64>, tensor<i64>, {list}, {list}, {list}) -> tensor<?x?xi64>"
            ),
            "[1, 0]",
            "[1, -1]",
        ),
    ];
    for (op, good, bad) in cases {
        assert!(testing::parse(&with_constant(good, &op)).is_ok(), "{op}");
        assert!(testing::parse(&with_constant(bad, &op)).is_err(), "{op}");
    }
}

#[test]
fn only_a_dynamic_size_broadcasts_to_a_bounded_one() {
    let result = "tensor<2x?xi64, #stablehlo.bounds<?, 4>>";
    let program = |operand: &str| {
        format!(
            "func.func @main(%x: {operand}) -> {result} {{
               %0 = stablehlo.broadcast_in_dim %x, dims = [1] : ({operand}) -> {result}
               return %0 : {result}
             }}"
        )
    };
    assert!(testing::parse(&program("tensor<3xi64>")).is_err());
    let outcome = run_program(&program("tensor<?xi64, #stablehlo.bounds<4>>"), &[numbered(&[3])]);
    assert_eq!(outcome.values, [0, 1, 2, 0, 1, 2]);
}

#[test]
fn scatter_is_open_where_implementations_differ() {
    let is_open = |promise: &str, body: &str, starts: &[i64]| {
        let text = format!(
            r#"func.func @main(%x: tensor<6xi64>, %i: tensor<2xi64>, %u: tensor<2x2xi64>) -> tensor<6xi64> {{
                 %0 = "stablehlo.scatter"(%x, %i, %u) ({{
                 ^bb0(%a: tensor<i64>, %b: tensor<i64>):
                   %c = stablehlo.{body} %a, %b : tensor<i64>
                   stablehlo.return %c : tensor<i64>
                 }}) {{{promise} scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
                      scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}}
                   : (tensor<6xi64>, tensor<2xi64>, tensor<2x2xi64>) -> tensor<6xi64>
                 return %0 : tensor<6xi64>
               }}"#
        );
        run_program(&text, &[numbered(&[6]), vector(starts), ints(&[2, 2], [1; 4])]).unspecified
    };
    assert!(!is_open("", "add", &[1, 0]) && !is_open("", "subtract", &[0, 2]));
    assert!(!is_open("", "add", &[i64::MAX, i64::MIN]));
    assert!(is_open("", "subtract", &[0, 1]));
    assert!(is_open("", "add", &[0, 5]));
    assert!(is_open("unique_indices = true,", "add", &[0, 1]));
    assert!(is_open("indices_are_sorted = true,", "add", &[2, 0]));
}
