//! Signatures, symbols and `retype`, as rules use them.

use crate::command::{Folder, rewright, rewritten};
use crate::regions::{apply, assert_in_order, verified};

/// `@f` has two callers, of which one is a declared op with an operand of its own.
const CALLS: &str = r#"
func.func @main(%x: tensor<f32>, %n: tensor<i32>) -> (tensor<f32>, tensor<f32>) {
  %a:2 = func.call @f(%n, %x) : (tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
  %b:2 = "acme.call"(%x, %n, %a#1) {f = @f} : (tensor<f32>, tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
  return %a#1, %b#1 : tensor<f32>, tensor<f32>
}
func.func private @f(%n: tensor<i32> {n}, %x: tensor<f32> {x}) -> (tensor<i32> {m}, tensor<f32> {y}) {
  %y = stablehlo.sine %x : tensor<f32>
  return %n, %y : tensor<i32>, tensor<f32>
}"#;

/// Runs `edits` once, with `f` as the function of that name.
#[track_caller]
fn edited(edits: &str, program: &str) -> String {
    let rules = format!(
        r#"#[pure, calls(f)]
        op acme.call(own, ..xs){{f: Func}} -> f.result_types;
        rule edit {{ f @ func.func{{sym_name: "f", ..}} => {{ {edits} }} }}
        pipeline main {{ once([edit]); }}"#
    );
    apply(&rules, program, &[]).success()
}

#[test]
fn dropping_takes_attributes_returns_and_callers_along() {
    let output = edited("f.drop_results([0]); f.drop_arguments([0]);", CALLS);
    let signature = "@f(%arg0: tensor<f32> {x}) -> (tensor<f32> {y})";
    assert_in_order(&output, &["%0 = call @f(%arg0)", "%1 = \"acme.call\"(%arg0, %0)", "return %0, %1", signature]);
}

#[test]
fn what_is_still_used_is_not_dropped() {
    assert_eq!(
        edited("f.drop_results([1]); f.drop_arguments([0, 1]);", CALLS),
        rewright(&["apply", "-r", "none"], CALLS).success()
    );
}

#[test]
fn a_new_argument_can_be_used_at_once() {
    let edits = r#"
        let extra = f.add_argument(tensor<f32>, {"extra": 1}, |call| -call.operands.last());
        let sums = f.add_result(none, |exit| exit.operands[1] + extra);
        symbol("main").returns[0].set_operands(sums);"#;
    let parts = [
        "%0 = stablehlo.negate %arg0",
        "%1:3 = call @f(%arg1, %arg0, %0)",
        "%2 = stablehlo.negate %1#1",
        "%3:3 = \"acme.call\"(%arg0, %arg1, %1#1, %2)",
        "return %1#2, %3#2",
        "%arg2: tensor<f32> {extra = 1 : i64}) -> (tensor<i32> {m}, tensor<f32> {y}, tensor<f32>)",
        "stablehlo.add %0, %arg2",
    ];
    assert_in_order(&edited(edits, CALLS), &parts);
}

#[test]
fn one_argument_or_result_changes_type() {
    let edits = "
        let (widen, narrow) = (|v| convert(v){elem: f64}, |_, new| convert(new){elem: f32});
        f.retype_argument(1, tensor<f64>, widen, narrow);
        f.retype_result(1, widen, narrow);";
    let parts = [
        "%1:2 = call @f(%arg1, %0) : (tensor<i32>, tensor<f64>) -> (tensor<i32>, tensor<f64>)",
        "%2 = stablehlo.convert %1#1",
        "%3 = stablehlo.convert %2",
        "%4:2 = \"acme.call\"(%arg0, %arg1, %3)",
        "return %2, %5",
        "%arg1: tensor<f64> {x}) -> (tensor<i32> {m}, tensor<f64> {y})",
        "sine %0",
        "return %arg0, %2",
    ];
    assert_in_order(&edited(edits, CALLS), &parts);
}

#[test]
fn a_signature_stays_when_a_reference_is_not_a_call() {
    let program = CALLS.replace("acme.call", "acme.unknown");
    assert!(edited("f.drop_results([0]);", &program).contains("-> (tensor<i32> {m}, tensor<f32> {y})"));
}

#[test]
fn symbols_are_cloned_renamed_made_and_erased() {
    let edits = r#"
        f.references[1].set_symbols([f.clone("f")]);
        f.rename("main");
        f.set_attr("sym_visibility", none);
        f.set_argument_attrs(0, {..f.argument_attrs(1), "k": "v"});
        function("twice", [tensor<i8>], |[x]| x + x);"#;
    let parts = [
        "call @main_1(",
        "{f = @f_1}",
        "func.func @main_1(%arg0: tensor<i32> {k = \"v\", x}",
        "private @f_1(%arg0: tensor<i32> {n}",
        "private @twice(%arg0: tensor<i8>) -> tensor<i8>",
    ];
    assert_in_order(&edited(edits, CALLS), &parts);
    let erased = edited(r#"replace(symbol("g"), || erase);"#, &format!("{CALLS} func.func private @g()"));
    assert!(erased.contains("@f(") && !erased.contains("@g"));
}

#[test]
fn a_body_is_replaced_or_edited_in_place() {
    let program = "func.func @f(%x: tensor<f32> {x}) -> tensor<f32> { return %x : tensor<f32> }";
    let output = edited("f.set_body([tensor<f32>, tensor<f32>], |[x, y]| [f.body(x), x * y]);", program);
    assert_in_order(&output, &["{x}, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>)", "return %arg0, %0"]);
    let output = edited("let x = f.body.args[0]; x.replace_uses(before(f.returns[0], || -x));", program);
    assert_in_order(&output, &["%0 = stablehlo.negate %arg0", "return %0"]);
}

#[test]
fn dead_ops_follows_a_long_chain_of_calls() {
    let link = |i: usize| {
        let inner = if i == 0 { "stablehlo.sine %y".into() } else { format!("func.call @f{}(%y)", i - 1) };
        format!(
            "func.func private @f{i}(%y: tensor<f32>) -> tensor<f32> {{
              stablehlo.custom_call @log() {{has_side_effect = true}} : () -> ()
              %r = {inner} : (tensor<f32>) -> tensor<f32>
              return %r : tensor<f32>
            }}\n"
        )
    };
    let main = "func.func @main(%x: tensor<f32>) {\n%r = func.call @f149(%x) : (tensor<f32>) -> tensor<f32>\nreturn }";
    let output = rewright(&["apply", "-r", "dead-ops"], (0..150).map(link).collect::<String>() + main).success();
    assert_eq!((output.matches("@log").count(), output.matches("tensor<f32>").count()), (150, 1));
}

const DEMOTE: &str =
    "retype demote { tensor(shape, f64) => tensor(shape, f32), cast: |v, to| convert(v){elem: to.elem}";

const DOUBLES: &str = "
func.func @main(%x: tensor<2xf64>) -> (tensor<f64>, tensor<2xi64>) {
  %y = func.call @halve(%x) : (tensor<2xf64>) -> tensor<2xf64>
  %bits = stablehlo.bitcast_convert %y : (tensor<2xf64>) -> tensor<2xi64>
  %zero = stablehlo.constant dense<0.0> : tensor<f64>
  %sum = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<2xf64>, tensor<f64>) -> tensor<f64>
  return %sum, %bits : tensor<f64>, tensor<2xi64>
}
func.func private @halve(%x: tensor<2xf64>) -> tensor<2xf64> {
  %c = stablehlo.constant dense<[0.5, 0.25]> : tensor<2xf64>
  %y = stablehlo.multiply %x, %c : tensor<2xf64>
  return %y : tensor<2xf64>
}";

#[test]
fn retype_casts_at_public_signatures_and_at_ops_that_cannot_change() {
    let rules = format!("{DEMOTE} }}");
    let output = apply(&rules, DOUBLES, &[]).success();
    let parts = [
        "@main(%arg0: tensor<2xf64>) -> (tensor<f64>, tensor<2xi64>)",
        "%0 = stablehlo.convert %arg0 : (tensor<2xf64>) -> tensor<2xf32>",
        "%2 = stablehlo.convert %1 : (tensor<2xf32>) -> tensor<2xf64>",
        "bitcast_convert %2",
        "(tensor<2xf32>, tensor<f32>) -> tensor<f32>",
        "(tensor<f32>) -> tensor<f64>",
        "@halve(%arg0: tensor<2xf32>) -> tensor<2xf32>",
        "dense<[5.000000e-01, 2.500000e-01]> : tensor<2xf32>",
    ];
    assert_in_order(&output, &parts);
    assert_eq!(apply(&rules, &output, &[]).success(), output);
}

#[test]
fn retype_keeps_what_is_tied_to_an_op_that_it_keeps() {
    let output =
        apply(&format!("{DEMOTE}, keep: |op| [func.call, reduce].contains(op.op_name) }}"), DOUBLES, &[]).success();
    let parts =
        ["applies stablehlo.add", "(tensor<2xf64>, tensor<f64>)", "@halve(%arg0: tensor<2xf64>)", "multiply", "2xf32"];
    assert_in_order(&output, &parts);
}

#[test]
fn retype_can_be_forced_on_signatures_and_unknown_ops() {
    let rules = r#"retype storage {
        tensor(shape, !acme.qint8) => tensor(shape, i8),
        cast: |v, to| "acme.Cast"(v) -> to,
        keep: |op| op.op_name == "acme.Requantize",
        force: |_| true,
    }"#;
    let program = r#"func.func @main(%x: tensor<?x!acme.qint8>) -> tensor<*x!acme.qint8> {
      %0 = "acme.Requantize"(%x) : (tensor<?x!acme.qint8>) -> tensor<?x!acme.qint8>
      %1 = "acme.Reshape"(%0) : (tensor<?x!acme.qint8>) -> tensor<*x!acme.qint8>
      return %1 : tensor<*x!acme.qint8>
    }"#;
    let output = apply(rules, program, &[]).success();
    let parts = [
        "@main(%arg0: tensor<?xi8>) -> tensor<*xi8>",
        "%0 = \"acme.Cast\"(%arg0) : (tensor<?xi8>) -> tensor<?x!acme.qint8>",
        "%1 = \"acme.Requantize\"(%0)",
        "%2 = \"acme.Cast\"(%1)",
        "\"acme.Reshape\"(%2) : (tensor<?xi8>) -> tensor<*xi8>",
    ];
    assert_in_order(&output, &parts);
    assert_eq!(apply(rules, &output, &[]).success(), output);
}

#[test]
fn retype_goes_through_loops_and_blocks() {
    let widen = "retype widen { tensor(shape, i32) => tensor(shape, i64), cast: |v, to| convert(v){elem: to.elem} }";
    // The index of a `case` must be an `i32`, so it is cast back.
    assert_in_order(
        &verified(widen, include_str!("regions/nested.mlir")),
        &["while", "i64", "-> tensor<i32>", "stablehlo.case"],
    );
    let blocks = rewright(&["apply", "-r", "lower:cf"], include_str!("regions/scf.mlir")).success();
    let widen = widen.replace("i32", "f32").replace("i64", "f64");
    assert_in_order(
        &apply(&widen, &blocks, &[]).success(),
        &["@main(%arg0: tensor<f32>)", "^bb1(", "tensor<f64>)", "sine", "f64"],
    );
}

#[test]
fn retype_reports_a_missing_cast_and_an_unknown_option() {
    let bare = "retype demote { tensor(shape, f64) => tensor(shape, f32) }";
    assert!(apply(bare, DOUBLES, &[]).stderr.contains("needs a `cast` from tensor<2xf64> to tensor<2xf32>"));
    assert!(apply(&format!("{DEMOTE}, kept: |_| true }}"), DOUBLES, &[]).failure(2).contains("unknown option `kept`"));
}

#[test]
fn a_retyped_result_can_replace_a_value_of_a_vaguer_type() {
    let program = "
        func.func @main(%x: tensor<2xf32>) -> tensor<?xf16> {
          %a = func.call @f(%x) : (tensor<2xf32>) -> tensor<2xf32>
          %b = stablehlo.convert %a : (tensor<2xf32>) -> tensor<?xf16>
          return %b : tensor<?xf16>
        }
        func.func private @f(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }";
    let edit =
        "f.retype_result(0, |y| stablehlo.convert(y){elem: f16}, |old, new| { replace(old.users[0], || new); });";
    assert_in_order(
        &edited(edit, program),
        &["-> tensor<2xf16>", "stablehlo.convert %0 : (tensor<2xf16>) -> tensor<?xf16>"],
    );
}

#[test]
fn a_retyped_value_cannot_stand_for_itself() {
    for receive in ["old", "stablehlo.negate(old)"] {
        let edit = format!("f.retype_result(1, |y| y, |old, _| {receive});");
        let rules = format!(r#"rule edit {{ f @ func.func{{sym_name: "f", ..}} => {{ {edit} }} }}"#);
        let program =
            CALLS.replace(r#""acme.call"(%x, %n, %a#1) {f = @f} : (tensor<f32>, "#, "func.call @f(%n, %a#1) : (");
        assert!(apply(&rules, &program, &[]).failure(2).contains("goes on using a value that it retypes"));
    }
}

#[test]
fn a_for_statement_edits_each_of_any_number_of_ancestors() {
    const DEPTH: usize = 80;
    let nested = format!(
        "{}\"acme.leaf\"() : () -> ()\n{}",
        "\"acme.box\"() ({\n".repeat(DEPTH),
        "}) : () -> ()\n".repeat(DEPTH)
    );
    let rule = r#"rule mark {
        leaf @ "acme.leaf"() => {
            for (level, outer) in leaf.ancestors().enumerate() {
                outer.set_attr("acme.level", level);
            }
            erase
        }
    }"#;
    let output = rewritten(&nested, rule, &[]);
    assert!(output.matches("acme.level").count() == DEPTH + 1 && output.contains("acme.level = 79"), "{output}");
}

#[test]
fn an_ill_typed_edit_is_an_error_at_the_rule() {
    let module = "func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
        %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
        return %y : tensor<3x2xf32>
    }";
    for (edit, cause) in [
        ("y.replace_uses(x)", "gives tensor<2x3xf32> in place of tensor<3x2xf32>"),
        ("y.set_operands([convert(x){elem: i32}])", "leaves a `stablehlo.transpose` that gives i32 elements"),
        ("y.set_attr(\"permutation\", [0, 0])", "leaves a `stablehlo.transpose` that"),
    ] {
        let rules = format!("use stablehlo; rule r {{ y @ transpose(x){{..}} => {{ {edit}; }} }}");
        let folder = Folder::with(&[("in.mlir", module), ("my.rw", &rules)]);
        let report = folder.rewright(&["apply", "in.mlir", "-r", "my.rw"]).failure(2);
        assert!(report.contains(cause) && report.contains("my.rw:1:"), "{report}");
    }
}

#[test]
fn a_comparison_matches_its_mirror_image_in_the_dialect_that_is_open() {
    let module = "func.func @main(%x: i32, %y: i32) -> (i1, i1) {
        %a = arith.cmpi sgt, %x, %y : i32
        %b = arith.cmpi ugt, %x, %y : i32
        return %a, %b : i1, i1
    }";
    let output = rewritten(module, "use arith; rule r { a < b => a + 1 <= b }", &[]);
    assert!(
        output.contains("arith.addi %arg1") && output.contains("cmpi sle") && output.contains("cmpi ugt"),
        "{output}"
    );
}
