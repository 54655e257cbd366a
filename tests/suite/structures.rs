//! Reading and building quantized types, shardings and groups of processes.

use crate::command::{Folder, rewritten};

#[track_caller]
fn passes(rules: &str) {
    Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]).rewright(&["test", "my.rw"]).success();
}

#[test]
fn a_quantized_type_is_taken_apart_and_put_together() {
    passes(
        "#[quantized]
        rule sink {
            transpose(y @ uniform_quantize(x)){permutation: p, ..} => uniform_quantize(transpose(x){permutation: p}){
                elem: quantized(y.storage(), y.storage_range(), y.expressed(), y.scales(), y.zero_points(), p.index_of(y.quantized_axis())),
            }
        }
        test moves_the_axis(x: tensor<2x3xf16>) by sink {
            \"stablehlo.transpose\"(uniform_quantize(x){elem: !quant.uniform<i8<-127:127>:f16:0, {0.5:1, 0.25:-2}>}){permutation: [1, 0]}
                -> tensor<3x2x!quant.uniform<i8<-127:127>:f16:1, {0.5:1, 0.25:-2}>>
            => uniform_quantize(transpose(x){permutation: [1, 0]}){elem: !quant.uniform<i8<-127:127>:f16:1, {0.5:1, 0.25:-2}>}
        }",
    );
}

#[test]
fn only_a_quantized_rule_matches_ops_that_dequantize() {
    let module = "!q = tensor<2x!quant.uniform<i8:f32, 0.5:3>>
        func.func @main(%x: !q) -> !q {
          %y = stablehlo.abs %x : !q
          return %y : !q
        }";
    let is_left = |attribute| {
        rewritten(module, &format!("use stablehlo; {attribute} rule r {{ abs(x) => x }}"), &[]).contains("abs")
    };
    assert_eq!([is_left(""), is_left("#[quantized]")], [true, false]);
}

#[test]
fn replica_groups_are_a_list_of_lists() {
    passes(
        "fn rows(x: Value, replica_groups: any) -> Value { all_gather([x]){all_gather_dim: 0, replica_groups} }
        rule sort {
            all_gather([x]){replica_groups: groups @ [[_, _], ..], all_gather_dim: 0} if !groups.is_sorted() => rows(x, groups.sorted())
        }
        rule written { all_gather([x]){replica_groups: dense<[[0], [1]]> : tensor<2x1xi64>, all_gather_dim: 0} => x }
        test sorts(x: tensor<2xf32>) by sort { rows(x, [[2, 3], [1, 0]]) => rows(x, dense<[[1, 0], [2, 3]]> : tensor<2x2xi64>) }
        test alone(x: tensor<2xf32>) by written { rows(x, [[0], [1]]) => x }
        test together(x: tensor<2xf32>) by written { rows(x, [[0, 1]]) => unchanged }",
    );
}

#[test]
fn a_dictionary_that_is_spread_into_an_op_sets_its_fields() {
    passes(
        "rule turn { negate(x) => transpose(x){..{permutation: [1, 0]}, ..{\"acme.mark\": 1}} }
        test turns(x: tensor<2x2xf32>) by turn { -x => transpose(x){permutation: [1, 0], \"acme.mark\": 1} }",
    );
}

fn constrained(sharding: &str) -> String {
    format!(
        "sdy.mesh @mesh = <[\"x\"=2, \"y\"=4, \"z\"=2, \"w\"=2]>
        func.func @main(%x: tensor<8x4xf32>) -> tensor<8x4xf32> {{
          %y = sdy.sharding_constraint %x {sharding} : tensor<8x4xf32>
          return %y : tensor<8x4xf32>
        }}"
    )
}

const SHARDING: &str = r#"<@mesh, [{"y":(1)2, ?}p2, {"x"}], replicated={"z"}, unreduced=max{"w"}>"#;

fn resharding(guard: &str, members: &str) -> String {
    format!(
        "rule r {{ sdy.sharding_constraint(x){{sharding: s}} if {guard} => sdy.reshard(x){{sharding: s.with_members({members})}} }}"
    )
}

#[test]
fn a_sharding_keeps_the_members_that_a_rule_does_not_change() {
    let guard = r#"s.dim_shardings[1].axes == ["x"] && !s.dim_shardings[0].is_closed && let [_, {name: "y", size: 4}, ..] = s.mesh.mesh.axes"#;
    let output =
        rewritten(&constrained(SHARDING), &resharding(guard, "{dim_shardings: [{axes: []}, s.dim_shardings[0]]}"), &[]);
    assert!(
        output.contains(r#"sdy.reshard %arg0 <@mesh, [{}, {"y":(1)2, ?}p2], replicated={"z"}, unreduced=max{"w"}>"#),
        "{output}"
    );
}

#[test]
fn a_sharding_that_cannot_be_is_an_error_at_the_rule() {
    for (members, cause) in
        [("{dim_sharding: []}", "cannot hold them"), ("{dim_shardings: [{axes: []}]}", "a sharding of 1 axes")]
    {
        let folder = Folder::with(&[("in.mlir", &constrained(SHARDING)), ("my.rw", &resharding("true", members))]);
        let report = folder.rewright(&["apply", "in.mlir", "-r", "my.rw"]).failure(2);
        assert!(report.contains(cause) && report.contains("my.rw:1:"), "{report}");
    }
}
