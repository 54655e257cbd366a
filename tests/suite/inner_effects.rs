//! Ops with effects below the root of a pattern.

use crate::command::{Folder, rewritten};

const T: &str = "tensor<4xf32>";

/// `relu(conv(x))` in ops that nobody declared, with `between` after the first and `results` returned.
fn chain(between: &str, results: &[&str]) -> String {
    let types = vec![T; results.len()].join(", ");
    format!(
        "func.func @main(%x: {T}, %p: tensor<i1>) -> ({types}) {{
          %c = \"acme.conv\"(%x) : ({T}) -> {T}
          {between}
          %r = \"acme.relu\"(%c) : ({T}) -> {T}
          return {} : {types}
        }}",
        results.join(", ")
    )
}

const FUSE: &str = r#"rule fuse { y @ "acme.relu"("acme.conv"(x)) => "acme.fused"(x) -> y.type }"#;

fn why_not(module: &str, rules: &str) -> String {
    let folder = Folder::with(&[("in.mlir", module), ("my.rw", rules)]);
    let outcome = folder.rewright(&["explain", "in.mlir", "-r", "my.rw"]);
    outcome.stdout + &outcome.stderr
}

#[test]
fn the_replacement_takes_over_the_effect() {
    let output = rewritten(&chain(&format!("%t = stablehlo.tanh %x : {T}"), &["%r", "%t"]), FUSE, &[]);
    assert!(output.contains("acme.fused") && !output.contains("acme.conv"), "{output}");
}

#[test]
fn an_effect_is_not_moved_repeated_or_lost() {
    let logged = format!("\"acme.log\"(%x) : ({T}) -> ()");
    let pure = r#"use stablehlo; rule fuse { "acme.relu"("acme.conv"(x)) => tanh(x) }"#;
    let unnamed = r#"rule fuse { y @ "acme.relu"(Op(x){..}) => "acme.fused"(x) -> y.type }"#;
    let nested = chain("", &["%r"]).replace(
        &format!("%r = \"acme.relu\"(%c) : ({T}) -> {T}"),
        &format!(
            "%r = \"stablehlo.if\"(%p) ({{ %s = \"acme.relu\"(%c) : ({T}) -> {T}\n stablehlo.return %s : {T} }},
            {{ stablehlo.return %x : {T} }}) : (tensor<i1>) -> {T}"
        ),
    );
    for (module, rules, cause) in [
        (chain(&logged, &["%r"]), FUSE, "another effect lies between"),
        (chain("", &["%r", "%c"]), FUSE, "its effect would happen twice"),
        (chain("", &["%r"]), pure, "would be lost"),
        (chain("", &["%r"]), unnamed, "effects that its pattern does not name"),
        (nested, FUSE, "not before the root in its block"),
    ] {
        let report = why_not(&module, rules);
        assert!(report.contains(cause), "{rules}\n{report}");
    }
}

#[test]
fn an_op_whose_result_is_still_used_stays() {
    let rule = r#"use stablehlo; rule plain { "acme.relu"(y @ "acme.conv"(_)) => maximum(y, 0) }"#;
    let output = rewritten(&chain(&format!("\"acme.log\"(%x) : ({T}) -> ()"), &["%r"]), rule, &[]);
    assert!(output.contains("maximum") && output.contains("acme.conv"), "{output}");
}

#[test]
fn a_loop_with_effects_is_still_no_inner_op() {
    let module = format!(
        "func.func @main(%x: {T}, %p: tensor<i1>) -> {T} {{
          %w = stablehlo.while(%y = %x) : {T} cond {{ stablehlo.return %p : tensor<i1> }} do {{
            \"acme.log\"(%y) : ({T}) -> ()
            stablehlo.return %y : {T}
          }}
          %r = \"acme.relu\"(%w) : ({T}) -> {T}
          return %r : {T}
        }}"
    );
    let rule = r#"use stablehlo; rule skip { y @ "acme.relu"(while([x]){..}) => "acme.fused"(x) -> y.type }"#;
    assert!(rewritten(&module, rule, &[]).contains("stablehlo.while"));
}
