//! `apply`, and what the engine guarantees of every rule.

use crate::command::{Folder, Outcome};

const T: &str = "tensor<2x3xf32>";

/// Applies `rules` to a `@main` of `%x` and `%y` with this body, in which `T` is their type.
fn apply(rules: &str, body: &str, options: &[&str]) -> Outcome {
    let results =
        body.rsplit_once("return").and_then(|(_, rest)| rest.split_once(':')).map_or("", |(_, types)| types.trim());
    let module = format!("func.func @main(%x: T, %y: T) -> ({results}) {{\n{body}\n}}");
    apply_to_module(rules, &module, options)
}

fn apply_to_module(rules: &str, module: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}")), ("in.mlir", &spell_types(module))]);
    folder.rewright(&[&["apply", "in.mlir", "-r", "my.rw"], options].concat())
}

fn spell_types(module: &str) -> String {
    module
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .map(|word| {
            if word.trim_end_matches(|c: char| !c.is_alphanumeric()) == "T" {
                word.replace('T', T)
            } else {
                word.into()
            }
        })
        .collect()
}

/// The short names of the StableHLO ops in the output, in order.
#[track_caller]
fn ops(outcome: Outcome) -> String {
    let output = outcome.success();
    let names = output
        .split("stablehlo.")
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

const TWO_NEGATIONS: &str = "%0 = stablehlo.negate %x : T\n%1 = stablehlo.negate %0 : T\n";
const CANCEL: &str = "rule cancel { negate(negate(x)) => x }";

#[test]
fn commutative_ops_match_either_way_round() {
    let body = "%0 = stablehlo.negate %y : T\n%1 = stablehlo.add %0, %x : T\nreturn %1 : T";
    let output = apply("rule r { x + negate(y) => x - y }", body, &[]).success();
    assert!(output.contains("stablehlo.subtract %arg0, %arg1") && !output.contains("negate"), "{output}");
}

#[test]
fn an_inner_op_with_another_user_stays_and_consume_refuses_it() {
    let body = format!("{TWO_NEGATIONS}return %0, %1 : T, T");
    assert_eq!(ops(apply(CANCEL, &body, &[])), "negate");
    assert_eq!(ops(apply(&format!("#[consume] {CANCEL}"), &body, &[])), "negate negate");
}

#[test]
fn a_literal_matches_a_splat_however_spelled_and_bit_for_bit() {
    let body = |zero: &str| {
        format!(
            "%c = stablehlo.constant dense<{zero}> : tensor<f64>
             %d = stablehlo.convert %c : (tensor<f64>) -> tensor<f32>
             %0 = stablehlo.broadcast_in_dim %d, dims = [] : (tensor<f32>) -> T
             %1 = stablehlo.add %x, %0 : T
             return %1 : T"
        )
    };
    assert_eq!(ops(apply("rule r { x + -0.0 => x }", &body("-0.0"), &[])), "");
    assert_eq!(ops(apply("rule r { x + -0.0 => x }", &body("0.0"), &[])), "constant convert broadcast_in_dim add");
}

#[test]
fn fields_are_not_dropped_by_omission() {
    let body = |precision: &str| {
        format!(
            "%0 = stablehlo.negate %x : T
             %1 = stablehlo.dot_general %0, %y, contracting_dims = [1] x [1], precision = [{precision}, {precision}] : (T, T) -> tensor<2x2xf32>
             return %1 : tensor<2x2xf32>"
        )
    };
    let bare = "rule r { dot_general(negate(x), y){lhs_contracting, rhs_contracting} => -dot_general(x, y){lhs_contracting, rhs_contracting} }";
    let run = |rules, precision| apply(rules, &body(precision), &[]);
    assert_eq!(ops(run(bare, "DEFAULT")), "dot_general negate");
    assert_eq!(ops(run(bare, "HIGH")), "negate dot_general");
    let output = run("rule r { dot_general(negate(x), y){..rest} => -dot_general(x, y){..rest} }", "HIGH").success();
    assert!(output.contains("%arg0, %arg1, contracting_dims = [1] x [1], precision = [HIGH, HIGH]"), "{output}");
}

#[test]
fn discardable_attributes_move_to_the_replacement_or_refuse_the_match() {
    let marked_root = "%0 = stablehlo.negate %x : T\n%1 = stablehlo.negate %0 {a.mark = 1 : i32} : T\nreturn %1 : T";
    let marked_inner = "%0 = stablehlo.negate %x {a.mark = 1 : i32} : T\n%1 = stablehlo.negate %0 : T\nreturn %1 : T";
    let rebuild = "rule r { negate(negate(x)) => maximum(x, x) }";
    assert!(apply(rebuild, marked_root, &[]).success().contains("maximum %arg0, %arg0 {a.mark = 1 : i32}"));
    assert_eq!(ops(apply(CANCEL, marked_root, &[])), "negate negate");
    assert_eq!(ops(apply(rebuild, marked_inner, &[])), "negate negate");
    assert_eq!(ops(apply(&format!("hint \"a.mark\"; {CANCEL}"), marked_inner, &[])), "");
    assert_eq!(ops(apply("rule r { negate(negate(x){\"a.mark\": 1}) => x }", marked_inner, &[])), "");
}

#[test]
fn an_op_with_effects_matches_only_as_the_root() {
    let body = |effects: bool| {
        format!(
            "%0 = stablehlo.custom_call @f(%x) {{has_side_effect = {effects}}} : (T) -> T\n%1 = stablehlo.negate %0 : T\nreturn %1 : T"
        )
    };
    let rules = "rule r { negate(custom_call([x]){..}) => x }";
    assert_eq!(ops(apply(rules, &body(false), &[])), "");
    assert_eq!(ops(apply(rules, &body(true), &[])), "custom_call negate");
}

#[test]
fn several_roots_reorder_pure_ops_and_refuse_a_cycle() {
    let rules = "rule r { (x * a, x / b) => (minimum(a, b), maximum(x, b)) }";
    let body = |source: &str| {
        format!(
            "%0 = stablehlo.multiply %x, %y : T\n%1 = stablehlo.tanh {source} : T\n%2 = stablehlo.divide %x, %1 : T\nreturn %0, %2 : T, T"
        )
    };
    assert_eq!(ops(apply(rules, &body("%y"), &[])), "tanh minimum maximum");
    assert_eq!(ops(apply(rules, &body("%0"), &[])), "multiply tanh divide");
}

#[test]
fn reducer_bodies_are_matched_whole_and_built() {
    let rules = "rule r {
        reduce([negate(x)], [init]){dimensions, body: |[a, b]| maximum(a, b)}
            => -reduce([x], [-init]){dimensions, body: |[a, b]| minimum(a, b)}
    }";
    let body = |op: &str| {
        format!(
            "%c = stablehlo.constant dense<1.0> : tensor<f32>
             %0 = stablehlo.negate %x : T
             %1 = stablehlo.reduce(%0 init: %c) applies stablehlo.{op} across dimensions = [1] : (T, tensor<f32>) -> tensor<2xf32>
             return %1 : tensor<2xf32>"
        )
    };
    assert_eq!(ops(apply(rules, &body("maximum"), &["--verify"])), "constant negate reduce minimum negate");
    assert_eq!(ops(apply(rules, &body("add"), &[])), "constant negate reduce add");
}

#[test]
fn a_refined_type_reaches_users_and_is_cast_back_at_the_signature() {
    let body = "%0 = stablehlo.convert %x : (T) -> tensor<?x3xf32>\n%1 = stablehlo.tanh %0 : tensor<?x3xf32>\nreturn %1 : tensor<?x3xf32>";
    let output = apply("rule r { convert(x){elem} if elem == x.elem => x }", body, &[]).success();
    assert!(
        output.contains(&format!("stablehlo.tanh %arg0 : {T}")) && output.contains("stablehlo.convert %0"),
        "{output}"
    );
}

#[test]
fn effects_count_through_calls_and_regions() {
    let module = |effects: bool| {
        format!(
            "func.func @main(%x: T, %p: tensor<i1>) {{ %0 = call @outer(%x, %p) : (T, tensor<i1>) -> T  return }}
             func.func private @outer(%x: T, %p: tensor<i1>) -> T {{
               %0 = \"stablehlo.if\"(%p) ({{ %1 = func.call @inner(%x) : (T) -> T  stablehlo.return %1 : T }}, {{ stablehlo.return %x : T }}) : (tensor<i1>) -> T
               return %0 : T
             }}
             func.func private @inner(%x: T) -> T {{ %0 = stablehlo.custom_call @f(%x) {{has_side_effect = {effects}}} : (T) -> T  return %0 : T }}"
        )
    };
    let rules = "use \"dead-ops.rw\"; pipeline main { greedy(dead_ops); }";
    assert_eq!(ops(apply_to_module(rules, &module(false), &[])), "");
    assert!(ops(apply_to_module(rules, &module(true), &["--verify"])).contains("custom_call"));
}

#[test]
fn an_ill_typed_replacement_points_at_the_rule_and_the_ops() {
    let report = apply(
        "rule bad { negate(negate(x)) => transpose(x){permutation: [1, 0]} }",
        &format!("{TWO_NEGATIONS}return %1 : T"),
        &[],
    )
    .failure(2);
    for part in ["`bad` gives tensor<3x2xf32> in place of tensor<2x3xf32>", "my.rw:2", "in.mlir", "stablehlo.negate %0"]
    {
        assert!(report.contains(part), "{part}: {report}");
    }
}

#[test]
fn rules_that_loop_are_named() {
    let body = "%0 = stablehlo.subtract %x, %y : T\nreturn %0 : T";
    let report =
        apply("rule there { x - y => x + -y } rule back { x + -y => x - y } rule idle { tanh(x) => x }", body, &[])
            .failure(1);
    assert!(report.contains("never stop rewriting: `there`, `back`") && !report.contains("`idle`"), "{report}");
    assert!(apply("rule grow { x - y => (x - y) - (y - x) }", body, &[]).failure(1).contains("`grow`"));
}

#[test]
fn loose_rules_wait_for_their_level_and_say_so() {
    let (rules, body) = (format!("#[rounding] {CANCEL}"), format!("{TWO_NEGATIONS}return %1 : T"));
    let skipped = apply(&rules, &body, &[]);
    assert!(skipped.stderr.contains("`cancel` is skipped; it needs `--numerics rounding`"), "{}", skipped.stderr);
    assert_eq!(ops(skipped), "negate negate");
    assert_eq!(ops(apply(&rules, &body, &["--numerics", "fast-math"])), "");
}

#[test]
fn options_choose_among_rules() {
    let body = format!("{TWO_NEGATIONS}%2 = stablehlo.negate %1 : T\n%3 = stablehlo.negate %2 : T\nreturn %3 : T");
    assert_eq!(ops(apply(CANCEL, &body, &["--max-rewrites", "1"])), "negate negate");
    assert_eq!(ops(apply(CANCEL, &body, &["--skip", "cancel"])), "negate negate negate negate");
    let guarded = "param least = 7; rule r { negate(negate(x)) if x.size >= least => x }";
    assert_eq!(ops(apply(guarded, &body, &[])), "negate negate negate negate");
    assert_eq!(ops(apply(guarded, &body, &["--set", "least=6"])), "");
    assert!(apply(guarded, &body, &["--set", "leest=6"]).failure(2).contains("did you mean `least`?"));
}

#[test]
fn with_puts_a_users_rule_inside_optimize() {
    let module =
        "func.func @main(%x: T) -> T { %0 = call @f(%x) : (T) -> T  %1 = stablehlo.sine %0 : T  return %1 : T }
        func.func private @f(%x: T) -> T { %0 = stablehlo.cosine %x : T  return %0 : T }";
    let folder = Folder::with(&[
        ("my.rw", "use stablehlo; rule mine { sine(cosine(x)) => tanh(x) }"),
        ("in.mlir", &spell_types(module)),
    ]);
    assert_eq!(ops(folder.rewright(&["apply", "in.mlir", "--with", "my.rw"])), "tanh");
}

#[test]
fn verify_names_the_rewrite_that_changes_results() {
    let body = format!(
        "{TWO_NEGATIONS}%2 = stablehlo.abs %1 : T\n%3 = stablehlo.negate %2 : T\n%4 = stablehlo.negate %3 : T\nreturn %4 : T"
    );
    let report = apply(&format!("{CANCEL} rule wrong {{ abs(x) => x }}"), &body, &["--verify"]).failure(1);
    assert!(report.contains("rewrite 2 of 3 causes it, by the rule `wrong`"), "{report}");
}

#[test]
fn verify_judges_a_loose_rewrite_on_its_own_values() {
    let body = "%c = stablehlo.constant dense<3.0> : T
        %0 = stablehlo.divide %x, %c : T
        %1 = stablehlo.bitcast_convert %0 : (T) -> tensor<2x3xi32>
        return %1 : tensor<2x3xi32>";
    let options = ["--verify", "--numerics", "rounding"];
    assert_eq!(
        ops(apply("#[rounding] rule r { x / splat(c) => x * (1 / c) }", body, &options)),
        "constant multiply bitcast_convert"
    );
    assert!(
        apply("#[rounding] rule r { x / splat(c) => x * c }", body, &options).failure(1).contains("by the rule `r`")
    );
}

#[test]
fn a_rule_that_absorbs_a_needed_cast_does_not_loop() {
    let body = "%c = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
        %0 = stablehlo.dynamic_iota %c, dim = 1 : (tensor<2xi32>) -> tensor<?x?xi8>
        return %0 : tensor<?x?xi8>";
    let rules = "use \"simplify.rw\"; pipeline main { greedy([..simplify - [fold_constants]]); }";
    assert_eq!(ops(apply(rules, body, &[])), "iota convert");
}

#[test]
fn the_bits_of_a_nan_are_not_folded() {
    let body = "%c = stablehlo.constant dense<0x7FC00000> : tensor<f32>
        %0 = stablehlo.bitcast_convert %c : (tensor<f32>) -> tensor<i32>
        return %0 : tensor<i32>";
    let rules = "pipeline main { greedy([fold_constants]); }";
    assert_eq!(ops(apply(rules, body, &[])), "constant bitcast_convert");
    assert_eq!(ops(apply(rules, &body.replace("0x7FC00000", "1.0"), &[])), "constant");
}

#[test]
fn an_op_with_thousands_of_operands_is_within_every_limit() {
    const COUNT: usize = 8000;
    let (square, whole) = ("tensor<2x2xf32>", format!("tensor<{}x2xf32>", 2 * COUNT));
    let module = format!(
        "func.func @main(%x: {square}, %y: {square}) -> {whole} {{
           %t = stablehlo.transpose %y, dims = [1, 0] : ({square}) -> {square}
           %0 = stablehlo.concatenate {}, %t, dim = 0 : ({}) -> {whole}
           return %0 : {whole}
         }}",
        ["%x"; COUNT - 1].join(", "),
        [square; COUNT].join(", ")
    );
    let rule = "rule r { concatenate([.., transpose(y){..}, ..]){dimension} => concatenate([y; 8000]){dimension} }";
    assert_eq!(ops(apply_to_module(rule, &module, &[])), "concatenate");
    assert_eq!(ops(crate::command::rewright(&["apply"], &module)), "transpose concatenate");
}

#[test]
fn a_closure_does_not_match_a_reducer_in_a_wider_type() {
    let rule = "rule r {
        reduce([-x], [0]){dimensions, body: |[a, b]| a + b} => -reduce([x], [0]){dimensions, body: |[a, b]| a + b}
    }";
    for (total, expected) in
        [("tensor<i8>", "constant reduce add negate"), ("tensor<i32>", "negate constant reduce add return")]
    {
        let module = format!(
            "func.func @main(%x: tensor<4xi8>) -> {total} {{
               %n = stablehlo.negate %x : tensor<4xi8>
               %zero = stablehlo.constant dense<0> : {total}
               %0 = stablehlo.reduce(%n init: %zero) across dimensions = [0] : (tensor<4xi8>, {total}) -> {total}
                 reducer(%a: {total}, %b: {total}) {{
                   %sum = stablehlo.add %a, %b : {total}
                   stablehlo.return %sum : {total}
                 }}
               return %0 : {total}
             }}"
        );
        assert_eq!(ops(apply_to_module(rule, &module, &[])), expected);
    }
}
