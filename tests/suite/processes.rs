//! The interpreter on several processes, and on quantized tensors.

use serde_json::{Value, json};

use crate::command::{Folder, rewright};

/// The elements of each result of `@main`.
fn results(module: &str) -> Value {
    let report: Value = serde_json::from_str(&rewright(&["run", "-", "--json"], module).success()).unwrap();
    assert_eq!(report["opaque"], json!([]));
    report["results"].as_array().unwrap().iter().map(|result| result["elements"].clone()).collect()
}

/// Process (r, p) of two by two holds `[10 r + p, 10 r + p + 100]`, and applies `op` to that.
fn on_four(op: &str, fields: &str, result: &str) -> String {
    let sum = "({ ^bb0(%a: tensor<ui32>, %b: tensor<ui32>): %s = stablehlo.add %a, %b : tensor<ui32>
        stablehlo.return %s : tensor<ui32> })";
    let region = if op.contains("reduce") { sum } else { "" };
    format!(
        r#"module attributes {{mhlo.num_replicas = 2 : i32, mhlo.num_partitions = 2 : i32}} {{
  func.func @main() -> {result} {{
    %ten = stablehlo.constant dense<10> : tensor<ui32>
    %offsets = stablehlo.constant dense<[0, 100]> : tensor<2xui32>
    %r = stablehlo.replica_id : tensor<ui32>
    %p = stablehlo.partition_id : tensor<ui32>
    %tens = stablehlo.multiply %r, %ten : tensor<ui32>
    %id = stablehlo.add %tens, %p : tensor<ui32>
    %ids = stablehlo.broadcast_in_dim %id, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %x = stablehlo.add %ids, %offsets : tensor<2xui32>
    %y = "stablehlo.{op}"(%x) <{{{fields}}}> {region} : (tensor<2xui32>) -> {result}
    return %y : {result}
  }}
}}"#
    )
}

const PAIR: &str = "replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>";
const CHANNEL: &str = "channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>";

#[test]
fn only_a_broadcast_says_what_a_process_outside_its_groups_gets() {
    for (op, is_open) in [("all_reduce", true), ("collective_broadcast", false)] {
        let module = on_four(op, "replica_groups = dense<0> : tensor<1x1xi64>", "tensor<2xui32>");
        let report: Value = serde_json::from_str(&rewright(&["run", "-", "--json"], module).success()).unwrap();
        assert_eq!(report["unspecified"], is_open, "{op}");
    }
}

#[test]
fn a_channel_and_global_ids_decide_what_the_groups_number() {
    let sums = |fields: &str| results(&on_four("all_reduce", fields, "tensor<2xui32>"));
    assert_eq!(sums(PAIR), json!([[10, 210], [12, 212], [10, 210], [12, 212]]));
    assert_eq!(sums(&format!("{PAIR}, {CHANNEL}")), json!(vec![[22, 422]; 4]));
    let crossed = "replica_groups = dense<[[0, 1], [3, 2]]> : tensor<2x2xi64>, use_global_device_ids";
    assert_eq!(sums(&format!("{crossed}, {CHANNEL}")), json!([[1, 201], [1, 201], [21, 221], [21, 221]]));
}

#[test]
fn members_give_and_get_their_parts_in_the_order_of_the_group() {
    let gathered = results(&on_four("all_gather", &format!("{PAIR}, all_gather_dim = 0 : i64"), "tensor<4xui32>"));
    assert_eq!(gathered[1], json!([11, 111, 1, 101]));
    let scattered =
        results(&on_four("reduce_scatter", &format!("{PAIR}, scatter_dimension = 0 : i64"), "tensor<1xui32>"));
    assert_eq!(scattered, json!([[210], [212], [10], [12]]));
    let fields =
        format!("{PAIR}, {CHANNEL}, split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 2 : i64");
    assert_eq!(
        results(&on_four("all_to_all", &fields, "tensor<2xui32>")),
        json!([[101, 100], [1, 0], [111, 110], [11, 10]])
    );
    let permuted = results(&on_four(
        "collective_permute",
        "source_target_pairs = dense<[[1, 0]]> : tensor<1x2xi64>",
        "tensor<2xui32>",
    ));
    assert_eq!(permuted, json!([[10, 110], [11, 111], [0, 0], [0, 0]]));
}

#[test]
fn a_process_that_waits_for_ever_is_an_error_and_no_hang() {
    let module = r#"func.func @joins(%x: tensor<i32>) -> tensor<i32> {
  %y = "stablehlo.collective_broadcast"(%x) <{replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>}> : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}
func.func @leaves(%x: tensor<i32>) -> tensor<i32> { return %x : tensor<i32> }
func.func @main() -> tensor<i32> {
  %a = stablehlo.constant dense<4> : tensor<i32>
  %b = stablehlo.constant dense<7> : tensor<i32>
  %y:2 = "interpreter.run_parallel"(%a, %b) {programs = [[@joins], [@OTHER]]} : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
  return %y#0 : tensor<i32>
}"#;
    assert_eq!(results(&module.replace("OTHER", "joins")), json!([[7]]));
    let error = rewright(&["run", "-"], module.replace("OTHER", "leaves")).failure(2);
    assert!(error.contains("`stablehlo.collective_broadcast` waits for a process that never sends"), "{error}");
}

#[test]
fn quantized_ops_compute_on_the_numbers_that_their_integers_stand_for() {
    let module = "!rows = tensor<2x2x!quant.uniform<i8:f32:0, {0.5:1, 2.0:-3}>>
!fine = tensor<2x2x!quant.uniform<u8<0:40>:f32, 0.25:4>>
func.func @main() -> (!rows, tensor<2x2xf32>, !fine) {
  %x = stablehlo.constant dense<[[0.75, -90.0], [5.0, 2.0]]> : tensor<2x2xf32>
  %rows = stablehlo.uniform_quantize %x : (tensor<2x2xf32>) -> !rows
  %back = stablehlo.uniform_dequantize %rows : (!rows) -> tensor<2x2xf32>
  %fine = stablehlo.uniform_quantize %rows : (!rows) -> !fine
  %squares = stablehlo.multiply %fine, %fine : !fine
  return %rows, %back, %squares : !rows, tensor<2x2xf32>, !fine
}";
    assert_eq!(results(module), json!([[2, -128, 0, -2], [0.5, -64.5, 6.0, 2.0], [5, 8, 40, 20]]));
}

/// In `parted`, the all-reduces of one branch meet those of the other.
#[test]
fn a_run_in_which_processes_part_ways_blames_no_rule() {
    let rules = "use stablehlo;
        pat summed(x) = all_reduce([x]){replica_groups: [[0, 1]], computation: |[a, b]| a + b};
        fn sum(x: Value) -> Value { all_reduce([x]){replica_groups: [[0, 1]], computation: |[a, b]| a + b} }
        rule r { summed(x) + summed(y) if x.is_int() => sum(x + y) }
        test parted(p: tensor<i1>, x: tensor<i32>, y: tensor<i32>) by r {
            \"stablehlo.if\"(p){true_branch: |_| sum(x) + sum(y), false_branch: |_| sum(x) * sum(y)}
            => \"stablehlo.if\"(p){true_branch: |_| sum(x + y), false_branch: |_| sum(x) * sum(y)}
        }";
    Folder::with(&[("my.rw", rules)])
        .rewright(&["fuzz", "my.rw", "--only", "rules", "--cases", "40", "--no-save"])
        .success();
}
