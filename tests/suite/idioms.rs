//! Programs as people write them, and the forms that the e-graph driver finds for them.

use crate::command::{Folder, Outcome, rewright};

fn path(idiom: &str) -> String {
    format!("{}/bench/judges/corpus/idioms/{idiom}.mlir", env!("CARGO_MANIFEST_DIR"))
}

fn rewritten(idiom: &str, numerics: &str, options: &[&str]) -> Outcome {
    rewright(&[&["apply", &path(idiom), "--driver", "egraph", "--numerics", numerics], options].concat(), "")
}

fn has(idiom: &str, numerics: &str, options: &[&str], part: &str) -> bool {
    rewritten(idiom, numerics, options).success().contains(part)
}

#[test]
fn the_costly_part_of_each_idiom_goes() {
    for (idiom, numerics, part) in [
        ("histogram_compare", "exact", "20000x256"),
        ("knn_argsort", "exact", "stablehlo.sort"),
        ("map_rows", "exact", "stablehlo.while"),
        ("maxpool_grad", "exact", "select_and_scatter"),
        ("covariance_loop", "rounding", "2048x128x128"),
        ("gaussian_blur", "rounding", "convolution"),
        ("gqa_decode", "rounding", "2x16x1024x64"),
        ("kron_matvec", "rounding", "48x48x48x48"),
        ("mc_paths", "rounding", "reduce_window"),
        ("pair_mlp", "rounding", "128x128x128"),
        ("poly_powers", "rounding", "stablehlo.power"),
        ("power_spectrum", "rounding", "type = FFT"),
        ("trace_product", "rounding", "stablehlo.select"),
        ("causal_mean", "fast-math", "dot_general"),
        ("rbf_kernel", "fast-math", "512x512x64"),
    ] {
        assert!(!has(idiom, numerics, &[], part), "{idiom} keeps {part}");
    }
}

#[test]
fn zeros_are_multiplied_unless_values_are_taken_to_be_finite() {
    assert!(has("onehot_embed", "rounding", &[], "512x4096"));
    assert!(!has("onehot_embed", "fast-math", &[], "512x4096"));
}

#[test]
fn a_sum_of_a_large_fused_value_does_not_become_a_dot() {
    assert!(!has("l1_distance", "fast-math", &[], "dot_general"));
}

#[test]
fn the_greedy_driver_leaves_loops_and_identity_masks_alone() {
    let greedy = |idiom| rewright(&["apply", &path(idiom)], "").success();
    assert!(greedy("map_rows").contains("stablehlo.while"));
    assert!(!greedy("qubit_gates").contains("dense<["));
}

#[test]
fn a_target_has_the_forms_and_the_costs_of_its_backend() {
    assert!(!has("sobel_convolve2d", "rounding", &[], "convolution"));
    assert!(has("sobel_convolve2d", "rounding", &["--target", "none"], "convolution"));
    assert!(rewritten("sobel_convolve2d", "rounding", &["--target", "tpu"]).failure(2).contains("targets/tpu"));

    let own = r#"use stablehlo; use "targets/xla-cpu/windows.rw"; pipeline main { egraph([depthwise_as_slices]); }"#;
    let slow = format!("{own} pub param product_term_ns = 50.0;");
    let folder = Folder::with(&[
        ("fast.rw", &format!("{own} cost free {{ convolution(_, _){{..}} => 0 }}")),
        ("slow.rw", &slow),
    ]);
    for (target, stays) in [("fast.rw", true), ("slow.rw", false)] {
        let target = folder.path(target);
        assert_eq!(has("sobel_convolve2d", "rounding", &["--target", target.to_str().unwrap()], "convolution"), stays);
    }
}

#[test]
fn stats_and_the_report_say_where_time_is_saved() {
    let module = r#"func.func @main(%a: T, %b: T, %v: tensor<64xf32>) -> tensor<64xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (T, T) -> T loc("<model>.py":7:1)
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0] : (T, tensor<64xf32>) -> tensor<64xf32>
  return %1 : tensor<64xf32>
}"#;
    let folder = Folder::with(&[("in.mlir", &module.replace('T', "tensor<64x64xf32>"))]);
    let options = ["--driver", "egraph", "--numerics", "rounding", "--stats", "--report", "page.html"];
    let stats = folder.rewright(&[&["apply", "in.mlir"], &options[..]].concat()).stderr;
    assert!(stats.contains("%  in.mlir:2, from <model>.py:7: reassociate_dots"), "{stats}");
    assert!(folder.read("page.html").contains("<td>in.mlir:2, from &lt;model&gt;.py:7<td><code>reassociate_dots"));
    assert!(rewritten("map_rows", "exact", &["--stats"]).stderr.contains(": stack_layers"));
}

#[test]
fn a_map_that_transposes_its_layers_comes_to_rest() {
    let module = r#"func.func @main(%x: tensor<4x2x3xf32>, %out: tensor<4x3x2xf32>) -> tensor<4x3x2xf32> {
  %c0 = stablehlo.constant dense<0> : I
  %c1 = stablehlo.constant dense<1> : I
  %c4 = stablehlo.constant dense<4> : I
  %r:2 = stablehlo.while(%i = %c0, %ys = %out) : I, tensor<4x3x2xf32> cond {
    %go = stablehlo.compare LT, %i, %c4 : (I, I) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %row = stablehlo.dynamic_slice %x, %i, %c0, %c0, sizes = [1, 2, 3] : (tensor<4x2x3xf32>, I, I, I) -> tensor<1x2x3xf32>
    %t = stablehlo.transpose %row, dims = [0, 2, 1] : (tensor<1x2x3xf32>) -> tensor<1x3x2xf32>
    %y = stablehlo.tanh %t : tensor<1x3x2xf32>
    %new = stablehlo.dynamic_update_slice %ys, %y, %i, %c0, %c0 : (tensor<4x3x2xf32>, tensor<1x3x2xf32>, I, I, I) -> tensor<4x3x2xf32>
    %next = stablehlo.add %i, %c1 : I
    stablehlo.return %next, %new : I, tensor<4x3x2xf32>
  }
  return %r#1 : tensor<4x3x2xf32>
}"#;
    let output =
        rewright(&["apply", "-", "--driver", "egraph", "--verify"], module.replace('I', "tensor<i32>")).success();
    assert!(!output.contains("stablehlo.while"), "{output}");
}
