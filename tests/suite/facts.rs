//! Facts: how far they reach, that they stay current, and that `fuzz` points at a wrong case.

use std::fmt::Write;

use serde_json::Value;

use crate::command::{DRIVERS, Folder, applied, rewritten};

const REMAINDER: &str = "use stablehlo; use \"facts.rw\";
    rule small { x % splat(n) if let [least, most] = range(x) && least >= 0 && most < n => x }";

const ABSOLUTE: &str = "use stablehlo;
    fact positive(v) if v.is_float() {
        exponential(_) => true,
        sqrt(a) => positive(a),
        a + b => positive(a) && positive(b),
        claim: |x| !(x < 0),
    }
    rule plain { abs(x) if positive(x) => x }";

/// Writes `T` for a type.
fn module(element: &str, text: &str) -> String {
    text.replace(": T", ": tensor<?>").replace(" T", " tensor<?>").replace("(T", "(tensor<?>").replace('?', element)
}

/// How often `op` is left, which must be the same under both drivers.
#[track_caller]
fn left(module: &str, rules: &str, op: &str) -> usize {
    let only_egraph =
        format!("{rules} pipeline main {{ egraph([{}]); }}", if rules == ABSOLUTE { "plain" } else { "small" });
    let [greedy, egraph] = [rules, &only_egraph].map(|rules| rewritten(module, rules, &[]).matches(op).count());
    assert_eq!(greedy, egraph);
    greedy
}

fn counting_loop(limit: i32, step: &str, divisor: i32) -> String {
    let text = format!(
        "func.func @main(%x: T) -> T {{
          %zero = stablehlo.constant dense<0> : T
          %one = stablehlo.constant dense<1> : T
          %limit = stablehlo.constant dense<{limit}> : T
          %n = stablehlo.constant dense<{divisor}> : T
          %r:2 = stablehlo.while(%i = %zero, %y = %x) : T, T cond {{
            %go = stablehlo.compare LT, %i, %limit : (T, T) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
          }} do {{
            %next = stablehlo.{step} %i, %one : T
            %rest = stablehlo.remainder %i, %n : T
            %sum = stablehlo.add %y, %rest : T
            stablehlo.return %next, %sum : T, T
          }}
          %last = stablehlo.remainder %r#0, %n : T
          %all = stablehlo.add %r#1, %last : T
          return %all : T
        }}"
    );
    module("i32", &text)
}

#[test]
fn a_range_is_carried_through_a_loop() {
    let remainders = |limit, step, divisor| left(&counting_loop(limit, step, divisor), REMAINDER, "remainder");
    assert_eq!(remainders(100_000, "add", 100_001), 0);
    // The counter reaches the limit only on the way out.
    assert_eq!(remainders(100_000, "add", 100_000), 1);
    assert_eq!(remainders(100_000, "add", 99_999), 2);
    assert_eq!(remainders(100, "subtract", 1000), 2);
}

#[test]
fn a_fact_holds_after_a_branch_if_it_does_on_every_path() {
    let branching = |other: &str| {
        let text = format!(
            "func.func @main(%p: tensor<i1>, %x: T) -> T {{
              %e = stablehlo.exponential %x : T
              %y = \"stablehlo.if\"(%p) ({{ stablehlo.return %e : T }}, {{
                %z = stablehlo.{other} %e : T
                stablehlo.return %z : T
              }}) : (tensor<i1>) -> T
              %a = stablehlo.abs %y : T
              return %a : T
            }}"
        );
        left(&module("64xf32", &text), ABSOLUTE, "abs")
    };
    assert_eq!([branching("sqrt"), branching("log")], [0, 1]);
}

#[test]
fn a_call_gives_what_its_own_operands_lead_to_and_a_parameter_what_all_calls_pass() {
    let calling = |visibility: &str, second: &str| {
        let text = format!(
            "func.func {visibility} @root(%x: T) -> (T, T) {{
              %r = stablehlo.sqrt %x : T
              %inner = stablehlo.abs %x : T
              return %r, %inner : T, T
            }}
            func.func @main(%x: T) -> (T, T, T) {{
              %e = stablehlo.exponential %x : T
              %a:2 = call @root(%e) : (T) -> (T, T)
              %b:2 = call @root({second}) : (T) -> (T, T)
              %first = stablehlo.abs %a#0 : T
              %second = stablehlo.abs %b#0 : T
              return %first, %second, %b#1 : T, T, T
            }}"
        );
        left(&module("64xf32", &text), ABSOLUTE, "abs")
    };
    assert_eq!([calling("private", "%e"), calling("private", "%x"), calling("public", "%e")], [0, 2, 1]);
}

#[test]
fn a_function_that_calls_itself_gets_no_fact_from_itself() {
    let text = "func.func private @again(%x: T) -> T {
          %n = stablehlo.negate %x : T
          %y = call @again(%n) : (T) -> T
          %a = stablehlo.abs %x : T
          %b = stablehlo.abs %y : T
          %s = stablehlo.add %a, %b : T
          %t = stablehlo.negate %s : T
          return %t : T
        }
        func.func @main(%x: T) -> T {
          %e = stablehlo.exponential %x : T
          %y = call @again(%e) : (T) -> T
          return %y : T
        }";
    assert_eq!(left(&module("64xf32", text), ABSOLUTE, "abs"), 2);
}

#[test]
fn a_fact_holds_at_any_depth() {
    const DEPTH: usize = 12_000;
    let mut text = String::from("func.func @main(%x: T) -> T {\n%0 = stablehlo.exponential %x : T\n");
    (0..DEPTH).for_each(|last| writeln!(text, "%{} = stablehlo.sqrt %{last} : T", last + 1).unwrap());
    writeln!(text, "%a = stablehlo.abs %{DEPTH} : T\nreturn %a : T\n}}").unwrap();
    assert_eq!(left(&module("64xf32", &text), ABSOLUTE, "abs"), 0);
}

/// `ask` reads the fact of the root, and `change` then replaces what is two ops below it.
#[test]
fn a_fact_follows_the_rewrites_below_it() {
    let text = |first: &str| {
        let text = format!(
            "func.func @main(%x: T) -> (T, T, T) {{
              %e = stablehlo.{first} %x : T
              %r = stablehlo.sqrt %e : T
              %s = stablehlo.sqrt %r : T
              %asks = stablehlo.floor %s : T
              %changes = stablehlo.ceil %e : T
              %a = stablehlo.abs %s : T
              return %asks, %changes, %a : T, T, T
            }}"
        );
        module("4xf32", &text)
    };
    let rules = |from: &str, to: &str| {
        format!(
            "{ABSOLUTE}
            rule ask {{ floor(x) if positive(x) && x.rank == 9 => x }}
            rule change {{ ceil(y @ {from}(x)) => replace(y.op, || {to}(x)) }}
            pipeline main {{ once([ask, change, plain]); }}"
        )
    };
    assert!(rewritten(&text("exponential"), &rules("exponential", "tanh"), &[]).contains("abs"));
    assert!(!rewritten(&text("tanh"), &rules("tanh", "exponential"), &[]).contains("abs"));
}

/// Only the form that the first rule adds shows the sign, and it is too dear to be extracted.
#[test]
fn an_egraph_knows_of_a_class_what_it_knows_of_any_member() {
    let rules = format!(
        "{ABSOLUTE} rule spell {{ logistic(x) => exponential(log(1 / (1 + exponential(-x)))) }}
        pipeline main {{ egraph([spell, plain]); }}"
    );
    let text = "func.func @main(%x: T) -> T {
          %l = stablehlo.logistic %x : T
          %s = stablehlo.sqrt %l : T
          %a = stablehlo.abs %s : T
          return %a : T
        }";
    let output = rewritten(&module("64xf32", text), &rules, &[]);
    assert!(output.contains("logistic") && !output.contains("abs"), "{output}");
}

#[test]
fn the_default_rules_unwrap_an_index_that_counts_up() {
    let wrapped = counting_loop(8, "add", 8).replace(
        "%rest = stablehlo.remainder %i, %n : tensor<i32>",
        "%below = stablehlo.compare LT, %i, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
         %moved = stablehlo.add %i, %n : tensor<i32>
         %rest = stablehlo.select %below, %moved, %i : tensor<i1>, tensor<i32>",
    );
    for driver in DRIVERS {
        assert!(!applied(&wrapped, &driver).contains("select"));
    }
}

/// The verdict on each case or arm, and all that was said.
fn fuzzed(rules: &str, cases: &str) -> (Vec<String>, String) {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]);
    let outcome = folder.rewright(&["fuzz", "my.rw", "--json", "--no-save", "--only", "rules", "--cases", cases]);
    let report: Value = serde_json::from_str(outcome.stdout.lines().next().expect(&outcome.stderr)).unwrap();
    (
        report["arms"].as_array().unwrap().iter().map(|arm| arm["verdict"].as_str().unwrap().into()).collect(),
        outcome.stderr,
    )
}

#[test]
fn a_wrong_case_is_refuted_and_the_others_pass() {
    let (verdicts, report) = fuzzed(
        "fact number(v) if v.is_float() {
            tanh(a) => number(a),
            a + b => number(a) && number(b),
            claim: |x| !x.is_nan(),
        }",
        "120",
    );
    assert_eq!(verdicts, ["ok", "counterexample"]);
    assert!(report.contains("my.rw:4:") && report.contains("which holds nan"), "{report}");
    let sign =
        "fact positive(v) if v.is_float() { log(a) => positive(a), exponential(_) => true, claim: |x| !(x < 0) }";
    assert_eq!(fuzzed(sign, "50").0, ["counterexample", "ok"]);
}

#[test]
fn a_wrong_range_or_join_is_refuted() {
    let range = |difference: &str, upper: &str| {
        format!(
            "fact ends(v) -> [int] if v.is_int() {{
                splat(c) => [c.int(), c.int()],
                a - b if let [[p, q], [r, s]] = [ends(a), ends(b)] && v.elem.min <= p - s && q - r <= v.elem.max => {difference},
                claim: |[least, most], x| least <= x && x <= most,
                join: |[a, b], [c, d]| [a.min(c), b.{upper}(d)],
            }}"
        )
    };
    assert_eq!(fuzzed(&range("[p - s, q - r]", "max"), "50").0, ["ok", "ok"]);
    assert_eq!(fuzzed(&range("[p - r, q - s]", "max"), "50").0, ["ok", "counterexample"]);
    let (_, report) = fuzzed(&range("[p - s, q - r]", "min"), "50");
    assert!(report.contains("my.rw:6:") && report.contains("which leaves out"), "{report}");
}

#[test]
fn a_rule_that_misreads_a_fact_is_refuted() {
    let rule = |test| format!("use \"facts.rw\"; rule r {{ x % splat(n) if low(x) >= 0 && high(x) {test} n => x }}");
    assert_eq!(fuzzed(&rule("<"), "60").0, ["ok"]);
    assert_eq!(fuzzed(&rule("<="), "500").0, ["counterexample"]);
}

/// Clamping a value to its range changes nothing, if the range that came through control flow is true.
#[test]
fn ranges_are_true_after_generated_loops_branches_and_calls() {
    let rule = "use \"facts.rw\"; class Flow = while | case | func.call;
        rule r { -(y @ Flow(..){..}[_]) if y.is_int() && (low(y) > y.elem.min || high(y) < y.elem.max) => -clamp(low(y), y, high(y)) }";
    assert_eq!(fuzzed(rule, "100").0, ["ok"]);
}

#[test]
fn a_fact_cannot_hold_a_value() {
    let (verdicts, report) = fuzzed("fact source(v) -> any { -x => [x], claim: |_, _| true }", "10");
    assert!(verdicts == ["counterexample"] && report.contains("not made of numbers"), "{report}");
}
