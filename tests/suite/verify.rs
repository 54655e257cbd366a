//! What the verifier refuses in the structure of a module, and in control ops.

use rewright::Program;

/// Wraps a body in a function of `%flag: i1` and `%x: tensor<f32>`. `S` stands for that last type.
fn verify(body: &str) -> Result<Program, String> {
    let text = format!("func.func @main(%flag: i1, %x: S) -> S {{\n{body}\n}}").replace('S', "tensor<f32>");
    Program::parse(&text).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(body: &str, reason: &str) {
    let error = verify(body).expect_err(body);
    assert!(error.contains(reason), "{error}");
}

#[test]
fn a_value_must_be_defined_on_every_path_to_its_use() {
    let diamond = |returned: &str| {
        format!(
            "%early = stablehlo.negate %x : S
            cf.cond_br %flag, ^left, ^right
          ^join: return {returned} : S
          ^left: %late = stablehlo.negate %x : S
            cf.br ^join
          ^right: cf.cond_br %flag, ^join, ^right
          ^unreachable: return %late : S"
        )
    };
    verify(&diamond("%early")).unwrap();
    assert_refused(&diamond("%late"), "not defined on every path");
}

#[test]
fn only_the_region_of_an_unknown_op_may_hold_a_cycle() {
    let cycle = "%a = stablehlo.negate %b : S \n %b = stablehlo.negate %a : S";
    assert_refused(&format!("{cycle}\n return %a : S"), "not defined yet");
    verify(&format!("\"acme.graph\"() ({{ {cycle} }}) : () -> () \n return %x : S")).unwrap();
}

#[test]
fn an_op_cannot_use_its_own_result_in_a_region() {
    assert_refused("%r = scf.execute_region -> S { scf.yield %r : S } \n return %r : S", "not defined yet");
}

#[test]
fn blocks_end_in_one_terminator_of_the_right_types() {
    assert_refused("%y = stablehlo.negate %x : S", "to end with `func.return`");
    assert_refused("return %x : S \n return %x : S", "must be the last op");
    assert_refused("return %flag : i1", "as the results of its function");
    assert_refused("cf.br ^next(%flag : i1) \n ^next(%y: S): return %y : S", "as the arguments of a successor");
}

#[test]
fn calls_resolve_to_one_function_of_their_type() {
    assert_refused("%y = call @missing(%x) : (S) -> S \n return %y : S", "@missing, which is not a function");
    assert_refused("%y = call @main(%x) : (S) -> S \n return %y : S", "as the arguments of the function");
    assert_refused("return %x : S } \n func.func @main() { return", "defines @main a second time");
}

#[test]
fn a_loop_keeps_the_types_that_it_carries() {
    assert_refused(
        "%r = stablehlo.while(%a = %x) : S
          cond { %go = stablehlo.constant dense<true> : tensor<i1> \n stablehlo.return %go : tensor<i1> }
          do { %n = stablehlo.constant dense<1> : tensor<i32> \n stablehlo.return %n : tensor<i32> }
        return %r : S",
        "as what `body` yields",
    );
}

#[test]
fn a_declared_result_must_be_the_inferred_one() {
    let branch = "{ stablehlo.return %x : S }";
    let body = format!(
        "%p = stablehlo.constant dense<true> : tensor<i1>
        %r = \"stablehlo.if\"(%p) ({branch}, {branch}) : (tensor<i1>) -> tensor<2xf32>
        return %x : S"
    );
    assert_refused(&body, "gives (tensor<f32>), but declares (tensor<2xf32>)");
}
