//! `prove` and `apply --prove`. Only the ignored tests need a solver.

use std::fs;

use serde_json::Value;

use crate::command::{Folder, Outcome, rewright};

fn prove(rules: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]);
    folder.rewright(&[&["prove", "my.rw", "--no-save"], options].concat())
}

/// What the prover alone says of the last rule.
#[track_caller]
fn report(rules: &str, solver: &str) -> Value {
    let outcome = prove(rules, &["--json", "--no-fuzz", "--programs", "8", "--solver", solver]);
    serde_json::from_str(outcome.stdout.lines().last().unwrap_or_else(|| panic!("{rules}\n{}", outcome.stderr)))
        .unwrap()
}

#[track_caller]
fn assert_verdicts(solver: &str, cases: &[(&str, &str)]) {
    for (verdict, rules) in cases {
        let report = report(rules, solver);
        assert_eq!(report["verdict"], *verdict, "{rules}\n{report:#}");
    }
}

#[test]
fn an_elementwise_rule_is_proved_in_the_types_that_it_lists() {
    let report =
        report("rule r { (x * splat(a)) * splat(b) if x.is_int() && x.elem.bits >= 32 => x * (a * b) }", "none");
    assert_eq!((&report["verdict"], &report["sense"]), (&"proved".into(), &"bit for bit".into()));
    assert_eq!(report["arms"][0]["elementwise"]["types"], serde_json::json!(["i32", "i64", "ui32", "ui64"]));
}

#[test]
fn each_kind_of_rule_gets_its_verdict_without_a_solver() {
    let declared = "#[pure] op my.twice(x: Int) -> x.type => x + x;";
    assert_verdicts(
        "none",
        &[
            ("proved", "#[rounding] rule r { a * (1 - t) + b * t if a.elem == f32 => a + (b - a) * t }"),
            ("proved", "rule r { arith.subi(arith.addi(x, y), y) => x }"),
            ("proved", &format!("{declared} rule r {{ my.twice(x) if x.elem == i32 => x * 2 }}")),
            (
                "proved",
                "fact even(v) if v.elem == i8 { _ * 2 => true, a + b => even(a) && even(b), claim: |x| x % 2 == 0 }",
            ),
            (
                "bounded",
                "rule r { transpose(transpose(x){permutation: p}){permutation: q} => transpose(x){permutation: p[q]} }",
            ),
            ("bounded", "rule r { dynamic_slice(tanh(x), starts){..rest} => tanh(dynamic_slice(x, starts){..rest}) }"),
            ("unknown", "#[changes_results(\"it is a test\")] rule r { tanh(x) => x }"),
            ("counterexample", &format!("{declared} rule r {{ my.twice(x) if x.elem == i32 => x * 3 }}")),
            ("counterexample", "fact even(v) if v.elem == i8 { a + _ => even(a), claim: |x| x % 2 == 0 }"),
            ("counterexample", "rule r { transpose(x){permutation: _} if x.shape == [2, 2] => x }"),
        ],
    );
}

/// Each is right on one element of distinct, unused and unknown operands, and wrong in some program.
#[test]
fn a_rule_that_is_wrong_only_in_some_context_is_not_proved() {
    for body in [
        "if x.rank == 5 { y } else { x }",
        "if x.size > 1 { y } else { x }",
        "if x.shape == [7] { y } else { x }",
        "if x.type == tensor<7xi32> { y } else { x }",
        "if x.type == y.type { x } else { y }",
        "if x.is_static() { x } else { y }",
        "if x == y { x + 1 } else { x }",
        "if [x].contains(y) { x + 1 } else { x }",
        "if x.use_count > 9 { y } else { x }",
        "if x.is_constant() { y } else { x }",
        "if x.is_argument() { x } else { y }",
        "match x { negate(z) => z, _ => x }",
        "match x { splat(_) => y, _ => x }",
        "match x { 3 => y, _ => x }",
        "if (\"\" ++ x.type).len() > 20 { y } else { x }",
    ] {
        let report = report(&format!("rule r {{ (x + y) - y if x.elem == i32 => {body} }}"), "none");
        assert_ne!(report["verdict"], "proved", "{body}");
    }
}

#[test]
fn what_only_the_edges_of_a_type_show_is_refuted() {
    assert_verdicts(
        "none",
        &[
            "rule r { x + 0 if x.elem == f32 => x }",
            "rule r { select(p, x, 0) if x.is_bool() => and(p, x) }",
            "rule r { x * 1 if x.elem == i32 => x * (x / x) }",
            "rule r { x - x if x.elem == i32 => x / x * 0 }",
            "rule r { x * splat(c) if x.elem == i16 => if c == 12345 { x } else { x * c } }",
            "use \"facts/range.rw\"; rule r { abs(x) if x.elem == i8 && low(x) >= -1 => x }",
            "#[rounding] rule r { x - x if x.elem == f32 => 0 }",
            "#[rounding] rule r { x * y if x.elem == f32 => convert(convert(x){elem: bf16}){elem: f32} * y }",
        ]
        .map(|rule| ("counterexample", rule)),
    );
}

const CARRY_SAVE: &str = "rule carry_save { xor(x, y) + and(x, y) * 2 if x.elem == ui8 || x.elem == ui64 => x + y }";

#[test]
fn a_type_that_needs_a_solver_is_named_and_not_counted() {
    let said = prove(CARRY_SAVE, &["--cases", "10", "--solver", "none", "--require", "proved"]).failure(1);
    for part in [
        "in ui64, it needs a solver; it is proved in ui8",
        "pip install z3-solver",
        "weaker than `proved`: `carry_save`",
    ] {
        assert!(said.contains(part), "{said}");
    }
    prove(CARRY_SAVE, &["--cases", "10", "--solver", "none"]).success();
}

#[cfg(unix)]
#[test]
fn a_solver_that_hangs_errs_or_lies_proves_nothing() {
    for (script, said) in [
        ("exec sleep 60", "the solver timed out"),
        ("echo '(error oops)'; echo unsat", "z3 failed: (error oops)"),
        ("echo sat; echo '((a #x1) (b #x2))'", "z3 failed: its counterexample is none"),
    ] {
        let folder = Folder::with(&[
            ("my.rw", &format!("use stablehlo; {CARRY_SAVE}")),
            ("bin/z3", &format!("#!/bin/sh\n{script}\n")),
        ]);
        let outcome = folder.shell("chmod +x bin/z3; PATH=$PWD/bin:$PATH; rewright prove my.rw --no-fuzz --solver z3 --timeout 0.8 --require proved");
        assert!(outcome.failure(1).contains(said), "{script}");
    }
}

#[test]
fn a_counterexample_is_saved_as_the_fuzzers_are() {
    let folder = Folder::with(&[("my.rw", "use stablehlo; rule rare { x == 12345 if x.elem == i16 => false }")]);
    folder.rewright(&["prove", "my.rw", "--no-fuzz", "--solver", "none"]).failure(1);
    let files =
        ["counterexamples/rare.mlir", "counterexamples/rare.rewritten.mlir", "--input", "counterexamples/rare.npz"];
    assert!(folder.rewright(&[&["compare"][..], &files].concat()).failure(1).contains("true"));
}

fn validate(module: &str, rules: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("in.mlir", module), ("my.rw", &format!("use stablehlo;\n{rules}"))]);
    folder.rewright(&[&["apply", "in.mlir", "-r", "my.rw"], options].concat())
}

const PROVE: [&str; 3] = ["--prove", "--solver", "none"];

#[test]
fn validation_names_a_wrong_rule_that_verification_misses() {
    let module = "func.func @main(%x: tensor<4xi16>) -> tensor<4xi1> {
      %c = stablehlo.constant dense<12345> : tensor<4xi16>
      %0 = stablehlo.compare EQ, %x, %c : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi1>
      return %0 : tensor<4xi1>
    }";
    let rule = "rule never_equal { _ == splat(_) => false }";
    validate(module, rule, &["--verify"]).success();
    let outcome = validate(module, rule, &PROVE);
    assert_eq!(outcome.stdout, "");
    assert!(outcome.failure(1).contains("rewrite 1 is refuted, by the rule `never_equal`"));
}

#[test]
fn validation_says_what_is_too_large_and_still_proves_elementwise_arms() {
    let module = "func.func @main(%x: tensor<9999x9999xi32>) -> tensor<9999x9999xi32> {
      %0 = stablehlo.reverse %x, dims = [0] : tensor<9999x9999xi32>
      %1 = stablehlo.reverse %0, dims = [0] : tensor<9999x9999xi32>
      %2 = stablehlo.negate %1 : tensor<9999x9999xi32>
      %3 = stablehlo.negate %2 : tensor<9999x9999xi32>
      return %3 : tensor<9999x9999xi32>
    }";
    let rules =
        "rule flip { reverse(reverse(x){dimensions}){dimensions} => x } rule signs { -(-x) if x.is_int() => x }";
    let said = validate(module, rules, &PROVE).stderr;
    assert!(
        said.contains("1 of 2 rewrites are proved") && said.contains("`flip` not: its tensors are too large"),
        "{said}"
    );
}

#[test]
fn a_rewrite_that_rests_on_its_context_is_not_refuted() {
    let module = "func.func @main(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<f32> {
      %z = stablehlo.constant dense<0.0> : tensor<4xf32>
      %0 = stablehlo.add %x, %z : tensor<4xf32>
      %1 = stablehlo.multiply %0, %w : tensor<4xf32>
      %2 = stablehlo.dot_general %1, %w, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
      return %2 : tensor<f32>
    }";
    let outcome = rewright(&[&["apply", "-", "-r", "simplify:unseen_zero"][..], &PROVE].concat(), module);
    assert!(outcome.stderr.contains("1 of 1 rewrites are proved"), "{}", outcome.stderr);
}

#[test]
fn a_literal_beyond_a_format_is_not_rounded_into_it() {
    let rule = "rule r { x * 1 if x.elem == f4E2M1FN && x.elem.max < 100.0 => x }";
    assert_verdicts("none", &[("proved", rule)]);
}

#[test]
#[ignore = "needs an SMT solver"]
fn extrema_are_proved_over_the_reals_under_what_the_guard_says() {
    let halves =
        "#[fast_math] rule r { (x + abs(x)) * splat(c) if x.elem == f64 && c > 1 && c < 8 => maximum(x * c * 2, 0) }";
    assert_verdicts("z3", &[("proved", halves), ("counterexample", &halves.replace("c > 1", "c > -1"))]);
}

#[test]
#[ignore = "needs an SMT solver"]
fn needles_are_found_and_their_right_twins_hold() {
    for (folder, verdicts) in [("wrong", &["counterexample"][..]), ("right", &["proved", "bounded"])] {
        let mut proved = 0;
        for path in fs::read_dir(format!("tests/needles/{folder}")).unwrap().map(|entry| entry.unwrap().path()) {
            let outcome =
                rewright(&["prove", path.to_str().unwrap(), "--json", "--no-save", "--no-fuzz", "--timeout", "60"], "");
            let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
            assert!(verdicts.iter().any(|verdict| report["verdict"] == *verdict), "{path:?}: {report:#}");
            proved += usize::from(report["verdict"] == "proved");
        }
        assert_eq!(proved, if folder == "right" { 6 } else { 0 });
    }
}
