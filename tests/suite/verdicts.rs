//! What `fuzz` and `--verify` conclude: no false alarm, and no false comfort.

use serde_json::{Value, json};

use crate::command::{Folder, Outcome};

fn fuzz(rules: &str, options: &[&str]) -> (Vec<Value>, Outcome) {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]);
    let outcome = folder.rewright(&[&["fuzz", "my.rw", "--json", "--no-save"], options].concat());
    (outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), outcome)
}

/// The report on one rule after so many cases, which must have this verdict.
#[track_caller]
fn judged(rule: &str, cases: u32, verdict: &str) -> Value {
    let (mut reports, outcome) = fuzz(rule, &["--only", "rules", "--cases", &cases.to_string()]);
    assert_eq!(reports.first().map(|report| &report["verdict"]), Some(&json!(verdict)), "{}", outcome.stderr);
    reports.remove(0)
}

#[track_caller]
fn refuted(rule: &str) -> Value {
    judged(rule, 1000, "counterexample")["findings"][0].take()
}

#[track_caller]
fn passed(rule: &str) -> Value {
    judged(rule, 100, "ok")
}

#[test]
fn high_ranks_and_many_operands_are_drawn() {
    refuted("rule r { transpose(x){permutation: p} if x.rank > 4 && x.shape == x.shape[p] => x }");
    refuted("rule r { concatenate(xs){dimension} => concatenate(xs[0..xs.len().min(5)]){dimension} }");
}

#[test]
fn a_long_axis_meets_the_ends_of_a_type() {
    let sum = |x| format!("reduce([{x}], [0]){{dimensions: [0], body: |[a, b]| a + b}}");
    let (wide, narrow) = (sum("y @ convert(x)"), sum("convert(x){elem: i16}"));
    let rule = format!("rule r {{ {wide} if x.elem == i8 && y.elem == i32 => convert({narrow}){{elem: i32}} }}");
    assert!(refuted(&rule)["program"].as_str().unwrap().contains("260"));
}

#[test]
fn unknown_sizes_differ_at_run_time() {
    let size = |axis| format!("get_dimension_size(x){{dimension: {axis}}}");
    let guard = "x.rank == 2 && x.shape.all(|size| size.is_dynamic())";
    refuted(&format!("rule r {{ {} if {guard} => {} }}", size(0), size(1)));
}

#[test]
fn a_sharding_must_still_fit_its_op() {
    let rule = r#"rule r {
        negate(y @ reshape(x)){"mhlo.sharding": s} => reshape(negate(x){"mhlo.sharding": s}){shape: y.shape},
    }"#;
    assert!(refuted(rule)["message"].as_str().unwrap().contains("invalid"));
}

#[test]
fn a_constant_whose_elements_are_left_out_is_no_match_and_no_fault() {
    let rule = "rule r { y @ negate(constant(){value}) if y.elem == f32 && y.rank == 1 => constant([-v for v in value], y.type) }";
    judged(rule, 250, "ok");
}

const POSITIVE: &str = "fn is_positive(v: Value) -> bool { match v { exponential(_) => true, _ => false } }";

#[test]
fn a_mistake_inside_a_function_of_a_guard_is_reached() {
    let guard = "match x { log(inner) => is_positive(inner), _ => is_positive(x) }";
    refuted(&format!("{POSITIVE} rule r {{ abs(x) if x.is_float() && {guard} => x }}"));
    refuted("rule r { abs(x @ (exponential(_) | log(exponential(_)))) if x.is_float() => x }");
}

#[test]
fn a_report_says_what_was_covered_and_what_was_not() {
    let rule = "rule r { negate(negate(x)) if x.elem == f32 && (x.rank < 2 || x.rank > 40) => x }";
    let report = passed(rule);
    assert_eq!((&report["covered"]["types"], &report["covered"]["ranks"]), (&json!(["f32"]), &json!([0, 1])));
    assert_eq!(report["never_taken"], json!([{"file": "my.rw", "line": 2, "column": 63, "text": "x.rank > 40"}]));

    let shown =
        Folder::with(&[("my.rw", &format!("use stablehlo; {rule}"))]).rewright(&["fuzz", "my.rw", "--cases", "50"]);
    assert!(shown.stderr.contains("covered types f32; ranks 0 to 1; axes up to"), "{}", shown.stderr);
    assert!(shown.stderr.contains("no case that was compared took this"), "{}", shown.stderr);
}

#[test]
fn collectives_are_compared_on_several_processes() {
    let sink = |moved| {
        format!(
            "rule r {{ g @ all_gather([x]){{..how}} if let [user @ negate(_)] = g.users => {{
                let gathered = all_gather([{moved}]){{..how}}; replace(user, || gathered); erase
            }} }}"
        )
    };
    assert_eq!(passed(&sink("negate(x)"))["covered"]["processes"], 4);
    refuted(&sink("x"));
    refuted("rule r { all_reduce([x]){computation: _, ..} => x }");
    refuted("rule r { replica_id() => 0 }");
}

#[test]
fn a_collective_below_the_root_is_compared() {
    let rule = |new| format!("rule r {{ tanh(all_gather([x]){{..how}}) => all_gather([{new}(x)]){{..how}} }}");
    passed(&rule("tanh"));
    refuted(&rule("sine"));
}

#[test]
fn quantized_arithmetic_is_compared() {
    let fuse = |op| {
        format!(
            r#"#[rounding] rule r {{ y @ uniform_quantize(uniform_dequantize(a) * uniform_dequantize(b)) => "stablehlo.{op}"(a, b) -> y.type }}"#
        )
    };
    assert!(passed(&fuse("multiply"))["covered"]["types"].as_array().unwrap().contains(&json!("quantized")));
    refuted(&fuse("maximum"));
}

#[test]
fn a_promise_that_does_not_hold_is_a_counterexample() {
    refuted(
        "rule r { gather(x, i){indices_are_sorted: false, ..rest} => gather(x, i){indices_are_sorted: true, ..rest} }",
    );
    passed("rule r { gather(x, i){indices_are_sorted: true, ..rest} => gather(x, i){..rest} }");
    refuted(
        "rule r { scatter(xs, i, us){unique_indices: false, ..rest} => scatter(xs, i, us){unique_indices: true, ..rest} }",
    );
    refuted("rule r { sort(xs){is_stable: true, ..rest} => sort(xs){..rest} }");
    refuted(
        "rule r { dynamic_broadcast_in_dim(x, s){known_nonexpanding_dimensions: _, known_expanding_dimensions: _, ..rest}
            if x.rank > 0 => dynamic_broadcast_in_dim(x, s){known_nonexpanding_dimensions: [0], ..rest} }",
    );
}

#[test]
fn an_exact_rule_may_raise_the_precision_of_a_dot_but_not_lower_it() {
    let change = |from, to| {
        format!(
            "rule r {{ dot_general(a, b){{precision_config: {from}, algorithm: none, ..rest}} => dot_general(a, b){{precision_config: {to}, ..rest}} }}"
        )
    };
    assert!(refuted(&change("[HIGHEST, HIGH]", "[HIGH, HIGH]"))["message"].as_str().unwrap().contains("precision"));
    passed(&change("[DEFAULT, HIGH]", "[HIGH, HIGHEST]"));
    refuted("rule r { dot_general(a, b){precision_config: [HIGHEST, HIGHEST], ..rest} => dot_general(a, b){..rest} }");
}

#[test]
fn rounding_is_not_computing_in_a_narrower_type() {
    refuted("#[rounding] rule r { sine(x) if x.elem == f32 => convert(sine(convert(x){elem: f16})){elem: f32} }");
    passed("#[rounding] rule r { sine(x) if x.elem == f32 => convert(sine(convert(x){elem: f64})){elem: f32} }");
    refuted("#[rounding] rule r { x / 3 if x.elem == f64 => x * 0.33333333333 }");
    passed("#[rounding] rule r { x / 3 if x.elem == f64 => x * 0.3333333333333333 }");
}

#[test]
fn a_hint_names_a_guard_that_mends_the_rule() {
    let hints = refuted("rule r { convert(convert(source)){elem} if source.elem == elem => source }")["hints"].take();
    assert!(!hints.to_string().contains("is_int()"), "an i32 need not survive an i8: {hints}");
    let hints = refuted("rule r { total - total => 0 }")["hints"].take();
    assert!(hints.to_string().contains("`total.is_int()`"), "{hints}");
}

#[test]
fn an_original_that_cannot_run_refutes_nothing() {
    let rule = "rule r { dynamic_reshape(x, values(sizes)){..} if x.is_static() && sizes == x.shape => x }";
    judged(rule, 250, "ok");
    let rule =
        "rule r { real_dynamic_slice(x @ constant(){..}, values(start_indices), values(limit_indices), values(strides))
        if x.is_static() => slice(x){start_indices, limit_indices, strides} }";
    judged(rule, 500, "ok");
}

#[test]
fn the_order_of_overlapping_updates_refutes_nothing() {
    let reversed = |x| format!("reverse({x}){{dimensions: [0]}}");
    let rule = format!(
        "rule r {{ scatter([x], i, [u]){{index_vector_dim: 1, indices_are_sorted: false, ..rest}}
            if i.rank == 2 && rest.scatter_indices_batching_dims.is_empty() && !rest.update_window_dims.contains(0)
            => scatter([x], {}, [{}]){{index_vector_dim: 1, ..rest}} }}",
        reversed("i"),
        reversed("u")
    );
    judged(&rule, 250, "ok");
}

const KERNEL: &str = r#"rule kernel { y @ maximum(x + bias, 0) if y.elem == f32
    => custom_call([x, bias]){call_target_name: "bias_relu", types: [y.type]} }"#;

#[test]
fn an_unchecked_rule_fails_unless_it_says_why() {
    let (reports, outcome) = fuzz(KERNEL, &["--cases", "20"]);
    assert_eq!(reports[0]["verdict"], "unchecked");
    assert!(outcome.failure(1).contains("#[unchecked("));

    let (reports, outcome) =
        fuzz(&format!("#[unchecked(\"a vendor's kernel\")] {KERNEL}"), &["--cases", "20", "--only", "rules"]);
    assert_eq!(
        (&reports[0]["verdict"], &reports[0]["unchecked_because"]),
        (&json!("unchecked"), &json!("a vendor's kernel"))
    );
    outcome.success();
}

fn with_meaning(meaning: &str) -> String {
    format!("#[custom_call(\"bias_relu\")] op npu.bias_relu(x, bias) -> x.type => {meaning};\n{KERNEL}")
}

#[test]
fn a_custom_call_can_be_given_a_meaning() {
    passed(&with_meaning("maximum(x + bias, 0)"));
    refuted(&with_meaning("maximum(x, 0) + bias"));
}

#[test]
fn the_rules_of_a_file_are_run_together() {
    let spread = "rule r { y @ dynamic_broadcast_in_dim(expanded(x, p), sizes){broadcast_dimensions: q, ..}
        => dynamic_broadcast_in_dim(x, sizes){broadcast_dimensions: q[p], shape: y.shape} }";
    let undoing = "rule to { negate(x) if x.is_int() => 0 - x } rule back { 0 - x if x.is_int() => negate(x) }";
    for rules in ["rule r { a * b => b * a }", spread, undoing] {
        let (reports, outcome) = fuzz(rules, &["--cases", "30"]);
        assert_eq!(reports.last().unwrap()["found"][0]["kind"], "loop", "{}", outcome.stderr);
        outcome.failure(1);
    }
    fuzz("rule r { a * b => b * a } pipeline main { once([r]); }", &["--cases", "30"]).1.success();
}

fn verify(module: &str, rules: &str) -> Outcome {
    let folder = Folder::with(&[("in.mlir", module), ("my.rw", &format!("use stablehlo;\n{rules}"))]);
    folder.rewright(&["apply", "in.mlir", "-r", "my.rw", "--verify"])
}

/// `@main` passes a vector to an op with this name and these fields, whose region takes a maximum.
fn with_region(op: &str, fields: &str, terminator: &str) -> String {
    format!(
        r#"func.func @main(%v: tensor<3xf32>) -> tensor<3xf32> {{
  %r = "{op}"(%v) {fields} ({{
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %m = stablehlo.maximum %p, %q : tensor<f32>
    "{terminator}"(%m) : (tensor<f32>) -> ()
  }}) : (tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}}"#
    )
}

#[test]
fn verify_compares_the_regions_of_collectives_and_of_opaque_ops() {
    let groups = "<{replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>}>";
    for module in
        [with_region("stablehlo.all_reduce", groups, "stablehlo.return"), with_region("acme.fold", "", "acme.yield")]
    {
        let blamed = verify(&module, "rule wrong { maximum(a, b) => a * b }").failure(1);
        assert!(blamed.contains("by the rule `wrong`") && !blamed.contains("inconclusive"), "{blamed}");
        let swapped = verify(&module, "rule swap { maximum(a, b) => maximum(b, a) } pipeline main { once([swap]); }");
        assert!(swapped.stderr.contains("agrees"), "{}", swapped.stderr);
    }
}

const LAYER: &str = "func.func @main(%x: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<6xf32>
  %sum = stablehlo.add %x, %b : tensor<6xf32>
  %y = stablehlo.maximum %sum, %zero : tensor<6xf32>
  return %y : tensor<6xf32>
}";

#[test]
fn verify_blames_no_rule_for_results_that_it_made_up() {
    let doubt = verify(LAYER, KERNEL).failure(1);
    assert!(doubt.contains("inconclusive") && doubt.contains("@bias_relu") && !doubt.contains("causes it"), "{doubt}");
    assert!(verify(LAYER, &with_meaning("maximum(x + bias, 0)")).stderr.contains("agrees"));
    assert!(verify(LAYER, &with_meaning("x + bias")).failure(1).contains("causes it"));
}

#[test]
fn verify_draws_other_sizes_or_says_that_none_fit() {
    let reshaped = |ty: &str, sizes: &str| {
        format!(
            "func.func @main(%x: {ty}, %given: tensor<2xi32>) -> tensor<?x?xf32> {{
  %known = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %n = stablehlo.negate %x : {ty}
  %y = stablehlo.dynamic_reshape %n, {sizes} : ({ty}, tensor<2xi32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}}"
        )
    };
    let (idle, wrong) = ("rule r { sine(x) => x }", "rule r { negate(x) => x }");
    assert!(verify(&reshaped("tensor<?xf32>", "%known"), wrong).failure(1).contains("causes it"));
    let unfit = reshaped("tensor<1009xf32>", "%given");
    assert!(verify(&unfit, wrong).failure(1).contains("inconclusive"));
    let unchanged = verify(&unfit, idle);
    assert!(unchanged.stderr.contains("inconclusive") && !unchanged.stderr.contains("agrees"), "{}", unchanged.stderr);
    assert!(unchanged.success().contains("dynamic_reshape"));
}

#[test]
fn verify_says_which_part_never_ran() {
    let module = r#"func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %never = stablehlo.compare LT, %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %y = "stablehlo.if"(%never) ({
    %n = stablehlo.negate %x : tensor<f32>
    stablehlo.return %n : tensor<f32>
  }, {
    stablehlo.return %x : tensor<f32>
  }) : (tensor<i1>) -> tensor<f32>
  return %y : tensor<f32>
}"#;
    let said = verify(module, "rule r { negate(x) => x }").stderr;
    assert!(said.contains("apart from a branch or a loop body that never ran"), "{said}");
}

#[test]
fn an_edit_that_gives_a_user_the_wrong_type_is_the_fault_of_its_rule() {
    let rule = "rule r { y @ maximum(x, _) if !y.is_unused() => { y.replace_uses(convert(x){elem: i8}); } }";
    let outcome = verify(LAYER, rule);
    assert!(outcome.stderr.contains("the rule `r` gives tensor<6xi8> in place of tensor<6xf32>"), "{}", outcome.stderr);
}

#[test]
fn a_rule_may_write_groups_of_processes_as_lists() {
    let gather = |groups| format!("all_gather([x]){{all_gather_dim: 0, replica_groups: {groups}}}");
    let (listed, dense) = (gather("[[1, 0]]"), gather("dense<[[1, 0]]> : tensor<1x2xi64>"));
    let file =
        format!("use stablehlo; rule r {{ sine(x) => x }} test t(x: tensor<3xf32>) by r {{ {listed} => {dense} }}");
    Folder::with(&[("my.rw", &file)]).rewright(&["test", "my.rw"]).success();
}
