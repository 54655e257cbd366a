//! The dialects of MLIR itself: what is read, what is refused as MLIR refuses it, and what flags mean.

use crate::command::{Folder, applied, rewright};
use crate::regions::assert_in_order;

fn function(arguments: &str, ops: &str) -> String {
    format!("func.func @main({arguments}) {{\n{ops}\nreturn\n}}")
}

#[test]
fn custom_forms_print_as_they_were_and_survive_the_generic_form() {
    let arguments =
        "%arg0: tensor<2x3xf32>, %arg1: tensor<3x2xf32>, %arg2: vector<2xi16>, %arg3: memref<4xf32>, %arg4: index";
    let ops = [
        "arith.cmpi slt, %arg2, %arg2 : vector<2xi16>",
        "arith.constant dense<3> : vector<2xi16>",
        "arith.addi %arg4, %arg4 overflow<nsw, nuw> : index",
        "math.exp %arg0 fastmath<nnan,afn> : tensor<2x3xf32>",
        "tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [2, 1, 3] : tensor<2x3xf32> into tensor<2x1x3xf32>",
        "tensor.extract_slice %arg0[%arg4, 0] [1, 3] [1, 1] : tensor<2x3xf32> to tensor<3xf32>",
        "linalg.transpose ins(%arg0 : tensor<2x3xf32>) outs(%arg1 : tensor<3x2xf32>) permutation = [1, 0]",
        "linalg.exp ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>) -> tensor<2x3xf32>",
        "tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>",
        "memref.load %arg3[%arg4] : memref<4xf32>",
        "vector.broadcast %arg2 : vector<2xi16> to vector<4x2xi16>",
    ];
    let lines: String = ops.iter().enumerate().map(|(at, op)| format!("%r{at} = {op}\n")).collect();
    let module = function(arguments, &format!("{lines}\"sink\"(%arg4) : (index) -> ()"));
    let printed = applied(&module, &["-r", "none"]);
    assert_in_order(&printed, &[&ops[..], &["\"sink\"(%arg4)"]].concat());
    let generic = applied(&module, &["-r", "none", "--generic"]);
    assert_eq!(applied(&generic, &["-r", "tosa/ops"]).matches("linalg.").count(), 2);
}

#[test]
fn what_mlir_refuses_is_refused() {
    let arguments = "%x: tensor<2x3xf32>, %any: tensor<?x3xf32>, %t: tensor<3x2xf32>, %sq: tensor<2x2xf32>, %k: f32, \
                     %n: tensor<2xi16>, %q: tensor<2x!quant.uniform<i8:f32, 0.5>>, %s: !tosa.shape<1>";
    let one = r#"%one = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>"#;
    let cases = [
        ("%y = tensor.collapse_shape %any [[0, 1]] : tensor<?x3xf32> into tensor<6xf32>", "to know just the sizes"),
        (
            "%y = tensor.extract_slice %x[0, 0] [1, 2] [1, 1] : tensor<2x3xf32> to tensor<?x2xf32>",
            "to know just the sizes",
        ),
        (
            "%y = linalg.transpose ins(%any : tensor<?x3xf32>) outs(%t : tensor<3x2xf32>) permutation = [1, 0]",
            "to know just the sizes",
        ),
        ("%y = linalg.broadcast ins(%k : f32) outs(%x : tensor<2x3xf32>) dimensions = [0, 1]", "tensors or memrefs"),
        ("%y = linalg.square ins(%n : tensor<2xi16>) outs(%n : tensor<2xi16>) -> tensor<2xi16>", "cannot compute"),
        (
            "%y = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, m)>, \
             affine_map<(m, n, k) -> (m, n)>] ins(%x, %t : tensor<2x3xf32>, tensor<3x2xf32>) outs(%sq : tensor<2x2xf32>) \
             -> tensor<2x2xf32>",
            "can only transpose or broadcast",
        ),
        (
            r#"%y = "linalg.exp"(%x, %x) <{operandSegmentSizes = array<i32: 1, 1>}> ({
               ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>"#,
            "not the one of its name",
        ),
        ("%y = arith.addf %q, %q : tensor<2x!quant.uniform<i8:f32, 0.5>>", "needs floats"),
        ("%y = tosa.reshape %x, %s : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>", "is_shape"),
        (
            &format!(
                "{one}\n%y = tosa.negate %x, %one, %one : (tensor<2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3xf32>"
            ),
            "is_zero_point",
        ),
    ];
    for (op, why) in cases {
        let report = rewright(&["apply", "-r", "tosa/optimize"], function(arguments, op)).failure(2);
        assert!(report.contains(why), "{op}\n{report}");
    }
}

#[test]
fn a_batch_that_is_summed_over_is_the_first_loop() {
    let module = "func.func @main(%a: tensor<2x3x4xf32>, %b: tensor<2x5x4xf32>, %c: tensor<3x5xf32>) -> tensor<3x5xf32> {
      %e = tensor.empty() : tensor<2x4x5xf32>
      %t = linalg.transpose ins(%b : tensor<2x5x4xf32>) outs(%e : tensor<2x4x5xf32>) permutation = [0, 2, 1]
      %y = linalg.batch_reduce_matmul ins(%a, %t : tensor<2x3x4xf32>, tensor<2x4x5xf32>) outs(%c : tensor<3x5xf32>) -> tensor<3x5xf32>
      return %y : tensor<3x5xf32>
    }";
    let printed = applied(module, &["-r", "linalg/optimize", "--verify"]);
    assert_in_order(&printed, &["batch_reduce_matmul", "-> (d0, d1, d3)", "-> (d0, d2, d3)", "-> (d1, d2)"]);
}

#[test]
fn a_generic_on_constants_folds_unless_its_assertion_fails() {
    let module = |divisor: &str| {
        format!(
            r#"func.func @main() -> tensor<2xf32> {{
              %c = arith.constant dense<[2.0, {divisor}]> : tensor<2xf32>
              %zero = arith.constant 0.0 : f32
              %one = arith.constant 1.0 : f32
              %e = tensor.empty() : tensor<2xf32>
              %y = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
                  ins(%c : tensor<2xf32>) outs(%e : tensor<2xf32>) {{
              ^bb0(%a: f32, %out: f32):
                %fine = arith.cmpf one, %a, %zero : f32
                cf.assert %fine, "a zero"
                %q = arith.divf %one, %a : f32
                linalg.yield %q : f32
              }} -> tensor<2xf32>
              return %y : tensor<2xf32>
            }}"#
        )
    };
    let folded = applied(&module("4.0"), &["-r", "linalg/optimize", "--verify"]);
    assert!(folded.contains("dense<[5.000000e-01, 2.500000e-01]>") && !folded.contains("linalg."), "{folded}");
    assert!(applied(&module("0.0"), &["-r", "linalg/optimize"]).contains("cf.assert"));
}

#[test]
fn a_flag_may_be_used_or_dropped_but_not_invented() {
    let rules = r#"use arith;
        rule invent_nsw { addi(x, y) => addi(x, y){overflowFlags: #arith.overflow<nsw>} }
        rule invent_nnan { addf(x, y) => addf(x, y){fastmath: #arith.fastmath<nnan>} }
        rule invent_reassoc { addf(x, y) => addf(x, y){fastmath: #arith.fastmath<reassoc>} }
        rule drop_nsw { addi(x, y){overflowFlags: #arith.overflow<nsw>} => addi(x, y) }
        rule use_nsw {
            cmpi(addi(x, 1){overflowFlags: #arith.overflow<nsw>}, x){predicate: "sgt"} if x.type == i32 => constant(true, i1),
        }"#;
    let outcome = Folder::with(&[("my.rw", rules)]).rewright(&[
        "fuzz",
        "my.rw",
        "--only",
        "rules",
        "--cases",
        "100",
        "--no-save",
    ]);
    let refuted = ["invent_nsw", "invent_nnan", "invent_reassoc"].map(|rule| format!("counterexample {rule}"));
    let report = outcome.failure(1);
    assert_in_order(&report, &refuted.each_ref().map(String::as_str));
    assert_in_order(&report, &["ok             drop_nsw", "ok             use_nsw"]);
}

#[test]
fn samples_are_modules_of_the_rule_s_own_dialect_before_and_after() {
    let command = ["samples", "tosa/layout:compose_tosa_reshapes", "--cases", "20"];
    let samples = rewright(&command, "").success();
    assert_eq!(samples.matches("// -----\n").count(), 39);
    assert!(samples.contains("// compose_tosa_reshapes, arm 1, rewritten\n") && !samples.contains("stablehlo."));
    rewright(&["apply", "-r", "tosa/ops", "--split-input-file"], &samples).success();
    assert_eq!(rewright(&command, "").success(), samples);
    let never = Folder::with(&[("my.rw", "use arith; rule never { addi(x, _) if false => x }")]);
    assert!(never.rewright(&["samples", "my.rw"]).failure(2).contains("no rule rewrote"));
}
