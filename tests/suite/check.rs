//! `check` and `list`: mistakes in rule files, and what is said of them.

use crate::command::{Folder, Outcome, rewright};

fn check(rules: &str) -> Outcome {
    Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]).rewright(&["check", "my.rw"])
}

#[test]
fn each_mistake_is_named_with_its_cause() {
    for (rules, cause) in [
        ("rule r { tranpose(x){..} => x }", "did you mean `transpose`?"),
        ("rule r { transpose(x){permutaton: _} => x }", "did you mean `permutation`?"),
        ("rule r { negate(value) => valeu }", "did you mean `value`?"),
        ("rule r { negate(x) if x.rnak == 1 => x }", "did you mean `rank`?"),
        ("rule r { negate(x) if x.shape.len == 1 => x }", "it is written `[T].len() -> int`"),
        ("rule r { erf(x) => x }", "add `use chlo;`"),
        ("rule r { transpose(x) => x }", "needs `permutation`"),
        ("rule r { negate(x) => reshape(x) }", "needs `shape`"),
        ("rule r { add(x) => x }", "takes the operands (lhs, rhs)"),
        ("rule r { negate(x) if x.rank => x }", "expected `bool`, found `int`"),
        ("rule r { negate(x) => transpose(x){permutation: 1} }", "expected `[int]`, found `int`"),
        ("rule r { negate(x) => x.shape.len() == \"two\" }", "cannot compare `int` with `string`"),
        ("rule r { negate(x) if (x + x).rank == 1 => x }", "a guard cannot build ops"),
        ("rule r { dot_general(x, _){..rest} => x }", "`rest` is never used"),
        ("rule r { compare(x, _){comparison_direction: LTE} => x }", "did you mean `L"),
        ("rule r { (negate(x), tanh(y)) => (x, y) }", "shares no value"),
        ("#[roundng] rule r { negate(x) => x }", "did you mean `rounding`?"),
        ("pat p(x) = negate(p(x)); rule r { p(x) => x }", "`p` refers to itself"),
        ("fn f(x: Value) -> Value { f(x) } rule r { negate(x) => f(x) }", "`f` refers to itself"),
        ("rule r { negate(x) => x } rule r { tanh(x) => x }", "`r` is defined twice"),
        ("rule first { negate(x) => x } set s = [frist];", "did you mean `first`?"),
        ("rule r { y @ negate(x) if y.is_unused() => x } pipeline main { egraph([r]); }", "cannot run in an e-graph"),
        ("rule r { exp(x) => x }", "did you mean `exponential`?"),
        ("rule r { sin(x) => x }", "did you mean `sine`?"),
        ("rule r { negate(x) if x.shape.all(|_| \"yes\") => x }", "expected `bool`, found `string`"),
        ("rule r { negate(x) if x.shape.any(|a, b| a == b) => x }", "expected `Fn(int) -> bool`"),
        ("rule r { negate(x) => { let f = |a| a; f(x, x) } }", "takes 1 arguments, but is given 2"),
        ("rule r { negate(x) if let f = || \"no\" && f() => x }", "expected `bool`, found `string`"),
        ("rule r { negate(x) if (x, 1)[1].rank == 0 => x }", "`int` has no `rank`"),
        ("rule r { negate(x) if let (_, _, _) = (x, 1) => x }", "can never match `(Value, int)`"),
        ("fn f(x: Value) -> (int, Value) { (x, 1) } rule r { negate(x) => f(x)[1] }", "expected `(int, Value)`"),
        ("rule r { negate(x) if x.op.op_name == \"stablehlo.tahn\" => x }", "did you mean `stablehlo.tanh`?"),
        ("rule r { negate(x) if [\"tanh\"].contains(x.op.op_name) => x }", "did you mean `stablehlo.tanh`?"),
        ("rule r { y @ tanh(x) if y.permutation == [0] => x }", "`stablehlo.tanh` has no `permutation`"),
        ("rule r { negate(y @ tanh(x)) if y.op.dimension == 0 => x }", "`stablehlo.tanh` has no `dimension`"),
        ("rule r { not(exponential(x)) => x }", "can never match"),
        ("rule r { select(tanh(_), x, _) => x }", "can never match"),
        ("rule r { x @ tanh(-x) => x }", "computed from itself"),
        ("rule r { and(x, 0.5) => x }", "can never match"),
        ("rule r { negate(tanh(x)[1]) => x }", "has no result 1"),
        ("rule r { negate(chlo.top_k(x){..}) => x }", "has 2 results"),
        ("fact f(v) { claim: |x| x > 0 }", "has no case"),
        ("fact f(v) { abs(_) => true }", "does not say what it claims"),
        ("fact f(v) { abs(x) => x.rank, claim: |x| x > 0 }", "expected `bool`, found `int`"),
        ("fact f(v) { abs(x) => f(x + x), claim: |x| x > 0 }", "cannot build ops"),
        ("use \"simplfy.rw\";", "did you mean `simplify.rw`?"),
    ] {
        let report = check(rules).failure(2);
        assert!(report.contains(cause) && report.contains("my.rw:2:"), "{rules}\n{report}");
    }
}

#[test]
fn errors_come_all_at_once() {
    let report =
        check("rule a { tanhh(x) => x }\nrule b { negate(x) => => x }\nrule c { negate(x) if x.rank => y }").failure(2);
    assert!(["my.rw:2:", "my.rw:3:", "my.rw:4:"].iter().all(|line| report.contains(line)), "{report}");
}

#[test]
fn warns_of_unused_names_and_hidden_arms() {
    let report = check("fn idle() -> int { 1 }\nrule r { add(x, y) => x, add(x, negate(_)) => x }").failure(0);
    assert!(
        ["`idle` is never used", "`y` is never used", "an earlier arm hides this one"]
            .iter()
            .all(|part| report.contains(part)),
        "{report}"
    );
    assert!(check("rule r { subtract(x, x) => x, subtract(x, _) => x }").failure(0).contains("0 warnings"));
}

#[test]
fn an_op_that_nobody_declared_is_no_misspelling() {
    let names = r#"["mhlo.tanh", "tf.Relu6", "arith.truncf", "stablehlo.something_newer"]"#;
    let report = check(&format!("rule r {{ negate(x) if {names}.contains(x.op.op_name) => x }}")).failure(0);
    assert!(report.contains("0 warnings"), "{report}");
}

#[test]
fn equality_of_tensors_in_a_replacement_gets_a_warning() {
    assert!(check("rule r { not(a != b) => a == b }").failure(0).contains("build no op"));
}

#[test]
fn imports_share_only_public_items_and_cannot_form_a_cycle() {
    let folder = Folder::with(&[
        ("lib/shapes.rw", "pub fn shown() -> int { hidden() } fn hidden() -> int { 1 }"),
        ("good.rw", "use stablehlo; use \"lib/shapes.rw\"; rule r { negate(x) if x.rank == shown() => x }"),
        ("bad.rw", "use stablehlo; use \"lib/shapes.rw\"; rule r { negate(x) if x.rank == hidden() => x }"),
        ("a.rw", "use \"b.rw\";"),
        ("b.rw", "use \"./a.rw\";"),
    ]);
    folder.rewright(&["check", "good.rw"]).success();
    assert!(folder.rewright(&["check", "bad.rw"]).failure(2).contains("not `pub`"));
    assert!(folder.rewright(&["check", "a.rw"]).failure(2).contains("a.rw -> b.rw -> a.rw"));
}

#[test]
fn every_bundled_set_checks_without_a_warning() {
    let listed = rewright(&["list"], "").success();
    let names: Vec<&str> = listed.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"optimize") && names.contains(&"dead-ops"), "{listed}");
    rewright(&[&["check", "--deny-warnings"], &names[..]].concat(), "").success();
}

#[test]
fn list_shows_docs_and_numerics() {
    let folder =
        Folder::with(&[("my.rw", "use stablehlo;\n/// Why it holds.\n#[rounding] rule loose { negate(x) => x }")]);
    assert_eq!(folder.rewright(&["list", "my.rw"]).success(), "loose [rounding]\n    Why it holds.\n");
    assert!(rewright(&["list", "optimise"], "").failure(2).contains("did you mean `optimize`?"));
}

#[test]
fn the_reference_of_ops_has_fields_and_defaults() {
    let folder = Folder::with(&[("my.rw", "op acme.scale(x: Float){by: int = 2} -> x.type;")]);
    let page = folder.rewright(&["reference", "ops", "my.rw"]).success();
    for part in
        ["| `scale` | `x` | `by: int = 2` | 1 |", "`window_strides: [int] = [1, …]`", "`is_stable: bool = false`"]
    {
        assert!(page.contains(part), "{part}");
    }
}
