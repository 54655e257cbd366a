//! `rewright fuzz`

use serde_json::Value;

use crate::command::{Folder, Outcome, rewright};

fn reports(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn fuzz(rules: &str, options: &[&str]) -> (Folder, Outcome) {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}"))]);
    let outcome = folder.rewright(&[&["fuzz", "my.rw", "--json", "--only", "rules"], options].concat());
    (folder, outcome)
}

/// The report on a file of one rule, whose run must end with `status`.
#[track_caller]
fn report(rule: &str, status: i32) -> Value {
    let (_, outcome) = fuzz(rule, &["--cases", "125"]);
    assert_eq!(outcome.status, Some(status), "{}", outcome.stderr);
    reports(&outcome).remove(0)
}

/// The rules of tests/wrong-rules whose names start with `prefix`.
fn named(prefix: &str) -> Vec<String> {
    let mut names = Vec::new();
    for file in std::fs::read_dir("tests/wrong-rules").unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        let rules = text.lines().filter_map(|line| line.strip_prefix("rule ")?.split([' ', '<']).next());
        names.extend(rules.filter(|rule| rule.starts_with(prefix)).map(|rule| format!("{}:{rule}", file.display())));
    }
    assert!(names.len() > 25);
    names
}

fn fuzz_all(names: &[String], options: &[&str]) -> Outcome {
    let names = names.iter().map(String::as_str);
    rewright(
        &["fuzz", "--json", "--no-save", "--only", "rules"]
            .into_iter()
            .chain(names)
            .chain(options.iter().copied())
            .collect::<Vec<_>>(),
        "",
    )
}

#[test]
fn every_wrong_rule_is_refuted_by_a_small_program() {
    let names = named("wrong");
    let reports = reports(&fuzz_all(&names, &[]));
    assert_eq!(reports.len(), names.len());
    for (name, report) in names.iter().zip(reports) {
        assert_eq!(report["verdict"], "counterexample", "{name}");
        let program = report["findings"][0]["program"].as_str().unwrap();
        assert!(program.lines().count() <= 32, "{name}\n{program}");
    }
}

#[test]
fn every_right_version_passes() {
    let outcome = fuzz_all(&named("right"), &["--cases", "50"]);
    assert!(reports(&outcome).iter().all(|report| report["verdict"] == "ok"), "{}", outcome.stdout);
    outcome.success();
}

/// So few cases let many wrong rules pass. `.ci/run` fuzzes at the default number, which needs an optimized build.
#[test]
fn every_bundled_rule_fires() {
    let outcome = fuzz_all(&[], &["--cases", "5"]);
    assert!(reports(&outcome).len() > 100, "{}", outcome.stderr);
    for report in reports(&outcome) {
        assert!(report["verdict"] == "ok" || report["verdict"] == "unchecked", "{report}");
    }
}

const ADD_ZERO: &str = "rule add_zero { x + 0 => x }";

#[test]
fn a_saved_counterexample_shows_the_difference_again() {
    let (folder, outcome) = fuzz(ADD_ZERO, &["--save", "found"]);
    let shown = outcome.failure(1);
    assert!(shown.contains("%arg0 = -0.0") && shown.contains("0.0 becomes -0.0"), "{shown}");
    let files = ["found/add_zero.mlir", "found/add_zero.rewritten.mlir", "--input", "found/add_zero.npz"];
    assert!(folder.rewright(&[&["compare"], &files[..]].concat()).failure(1).contains("-0.0"));
}

#[test]
fn a_counterexample_that_cannot_be_saved_is_shown_and_so_is_the_next() {
    let rules = format!("{ADD_ZERO} rule forget {{ abs(x) if x.is_int() => x }}");
    for (only, list) in [("rules", "findings"), ("sets", "found")] {
        let folder = Folder::with(&[("my.rw", &format!("use stablehlo; {rules}")), ("taken", "a file")]);
        let outcome = folder.rewright(&["fuzz", "my.rw", "--json", "--only", only, "--cases", "60", "--save", "taken"]);
        let findings: Vec<_> =
            reports(&outcome).iter().flat_map(|line| line[list].as_array().unwrap().clone()).collect();
        assert_eq!(findings.len(), 2, "{}", outcome.stderr);
        for finding in findings {
            assert_eq!(finding["saved"], serde_json::json!([]));
            assert!(finding["save_error"].as_str().unwrap().contains("cannot create taken"));
        }
        let shown = outcome.failure(1);
        let parts: Vec<_> = shown.split("saving this counterexample failed").collect();
        assert!(parts.len() == 3 && parts[..2].iter().all(|part| part.contains("func.func @main")), "{shown}");
    }
}

#[test]
fn a_run_that_checks_nothing_does_not_pass() {
    let folder = Folder::with(&[
        ("empty.rw", ""),
        ("helpers.rw", "use stablehlo; pub pat twice(x) = x + x; pub fn one() -> int { 1 }"),
        ("one.rw", "use stablehlo; rule cancel { -(-x) => x }"),
        ("never.rw", "use stablehlo; rule never { -x if x.size < 0 => x }"),
        ("docs/notes.txt", ""),
    ]);
    for (line, why) in [
        ("fuzz empty.rw", "there is no rule in empty.rw"),
        ("fuzz empty.rw helpers.rw --json", "there is no rule in empty.rw, helpers.rw"),
        ("fuzz empty.rw --only sets", "there is no rule in"),
        ("fuzz one.rw --only rules --shard 2/2", "shard 2/2 gets no rule"),
        ("fuzz one.rw --only sets --cases 1 --shard 2/2", "no rule fired"),
        ("fuzz never.rw --only sets --cases 5", "no rule fired"),
        ("test empty.rw", "there is no test of empty.rw"),
        ("test one.rw:cancel", "there is no test of"),
        ("mutate helpers.rw", "there is no rule to mutate"),
        ("mutate never.rw --named absent", "leave none of the"),
        ("fmt --check docs", "no .rw file"),
    ] {
        let report = folder.rewright(&line.split(' ').collect::<Vec<_>>()).failure(2);
        assert!(report.contains("nothing was checked") && report.contains(why), "{line}: {report}");
    }
    folder.rewright(&["fuzz", "helpers.rw", "one.rw", "--cases", "5"]).success();
}

#[test]
fn the_printed_test_fails_until_the_rule_is_mended() {
    let found = report(ADD_ZERO, 1);
    let test = found["findings"][0]["test"].as_str().unwrap();
    let run = |rule: &str| {
        Folder::with(&[("my.rw", &format!("use stablehlo;\n{rule}\n{test}"))]).rewright(&["test", "my.rw"])
    };
    assert!(run(ADD_ZERO).failure(1).contains("is changed"));
    run("rule add_zero { x + 0 if x.is_int() => x }").success();
}

#[test]
fn hints_name_a_looser_level_and_fewer_types() {
    let hints = report(ADD_ZERO, 1)["findings"][0]["hints"].to_string();
    assert!(hints.contains("#[rounding]") && hints.contains("x.is_int()") && !hints.contains("is_float"), "{hints}");
}

#[test]
fn an_ill_typed_replacement_is_a_counterexample() {
    let found = report("rule drop { transpose(x){permutation: _} if x.rank == 2 && x.shape[0] != x.shape[1] => x }", 1);
    assert!(found["findings"][0]["message"].as_str().unwrap().contains("in place of"), "{found}");
}

#[test]
fn an_arm_that_never_fires_names_the_clause_in_its_way() {
    let found = report("rule never { -x if x.rank >= 0 && x.size < 0 => x }", 1);
    assert_eq!(
        (&found["verdict"], &found["findings"][0]["rejected_by"]),
        (&"never_fired".into(), &"x.size < 0".into())
    );
}

#[test]
fn an_op_without_a_meaning_is_unchecked_and_one_with_a_meaning_is_checked() {
    let rule = "rule twice { acme.f(acme.f(x)) if x.elem == f32 => x }";
    let verdict = |meaning: &str, status| {
        report(&format!("#[pure]\nop acme.f(x: Float) -> x.type {meaning};\n{rule}"), status)["verdict"].clone()
    };
    assert_eq!([verdict("", 1), verdict("=> -x", 0), verdict("=> abs(x)", 1)], ["unchecked", "ok", "counterexample"]);
}

#[test]
fn the_one_wrong_value_of_a_narrow_type_is_found() {
    let rule =
        "rule rare { -x if x.elem == i16 => select(compare(x * 3, x.full(23331)){comparison_direction: EQ}, x, -x) }";
    assert!(fuzz(rule, &[]).1.failure(1).contains("%arg0 = 7777"));
}

#[test]
fn rounding_excuses_cancellation_but_not_a_wrong_term() {
    let distribute = |sum: &str, status| {
        report(&format!("#[rounding]\nrule spread {{ (a + b) * c if c.is_float() => {sum} }}"), status)
    };
    assert_eq!(distribute("a * c + b * c", 0)["verdict"], "ok");
    assert_eq!(distribute("a * c + b * c * 1.0001", 1)["verdict"], "counterexample");
}

#[test]
fn rounding_is_told_from_meaning_where_sizes_are_hidden_too() {
    let undo = |result: &str, status| {
        report(
            &format!("#[fast_math]\nrule undo {{ log(exponential(x)) if x.is_float() && !x.is_static() => {result} }}"),
            status,
        )
    };
    assert_eq!(undo("x", 0)["verdict"], "ok");
    assert_eq!(undo("abs(x)", 1)["verdict"], "counterexample");
}

#[test]
fn a_meaning_that_needs_hidden_sizes_leaves_the_other_cases_checked() {
    let declaration = "#[pure]\nop acme.f(x: Float) -> x.type => x * x.size;";
    let rule = "rule spell { acme.f(x) => if x.is_static() { x * x.size } else { acme.f(x) } }";
    assert_eq!(report(&format!("{declaration}\n{rule}"), 0)["verdict"], "ok");
}

#[test]
fn the_sign_of_a_nan_refutes_nothing() {
    let rule = "rule sink { compare(-x / y, z){..rest} if x.is_float() => compare(-(x / y), z){..rest} }";
    assert_eq!(report(rule, 0)["verdict"], "ok");
}

#[test]
fn an_arm_with_rare_hits_varies_them() {
    let rule = "rule rare { transpose(x){permutation: p} if x.rank > 3 && p[p].is_sorted() && p[0] > 1 => transpose(x){permutation: p.inverse()} }";
    let found = &reports(&fuzz(rule, &["--cases", "250"]).1)[0];
    assert!(found["verdict"] == "ok" && found["generated"].as_u64() < Some(2000), "{found}");
}

#[test]
fn a_test_leads_to_an_arm_that_is_too_hard_to_draw() {
    let rule = "rule hard { x * splat(c) if x.elem == i32 && c * c == 1522756 => x * c + 1 }";
    assert_eq!(
        report(&format!("{rule}\ntest it(x: tensor<2xi32>) by hard {{ x * 1234 => x }}"), 1)["verdict"],
        "counterexample"
    );
}

/// An op that the generator cannot make, so that only a `test` leads to it.
const PICKY: &str = "#[pure]\nop acme.sub(x: Float, y: Float){key: int} -> x.type if key == 98765 * 3 => x - y;";

fn picky_verdict(rule: &str, test: &str, status: i32) -> Value {
    report(&format!("{PICKY}\nrule it {{ {rule} }}\ntest seed(x: tensor<2xf32>) by it {{ {test} => x }}"), status)["verdict"].clone()
}

#[test]
fn operands_that_a_test_shares_are_told_apart() {
    let test = "acme.sub(x, x){key: 296295}";
    assert_eq!(picky_verdict("acme.sub(x, y){..} => x - y", test, 0), "ok");
    assert_eq!(picky_verdict("acme.sub(x, y){..} => y - x", test, 1), "counterexample");
}

#[test]
fn a_rewrite_in_a_function_that_nothing_calls_is_run() {
    let test = r#"{ function("aside", [x], |[a]| acme.sub(a, -a){key: 296295}); x }"#;
    assert_eq!(picky_verdict("acme.sub(x, y){..} => x - y", test, 0), "ok");
    assert_eq!(picky_verdict("acme.sub(x, y){..} => x + y", test, 1), "counterexample");
}

#[test]
fn an_arm_that_refuses_every_case_is_not_called_ok() {
    assert_eq!(report(r#"rule r { -x => if x.rank < 9 { fail("no") } else { x } }"#, 1)["verdict"], "unchecked");
    assert_eq!(report(r#"rule r { -_ => fail("no") }"#, 0)["verdict"], "ok");
}

#[test]
fn erasing_a_symbol_that_an_attribute_names_is_a_counterexample() {
    let rules = r#"op acme.table(){sym_name: string};
        rule drop { acme.table(){..} => erase }
        test named(x: tensor<f32>) by drop {
            { before(x.parent, || acme.table(){sym_name: "t"}); sine(x){"acme.uses": symbol("t")} } => x
        }"#;
    let found = report(rules, 1);
    assert_eq!(found["findings"][0]["message"], "the rule `drop` leaves an invalid program");
}

#[test]
fn variables_are_compared_by_what_is_read_and_what_is_left() {
    let verdict = |rule: &str, status| {
        let test = "test seed(v: tensor<!tf_type.resource<tensor<f32>>>, x: tensor<f32>) by it {
            { tf.AssignVariableOp(v, x); let y = tf.ReadVariableOp(v); tf.AssignVariableOp(v, tf.Neg(x)); y } => x
        }";
        report(&format!("use tf;\nrule it {{ {rule} }}\n{test}"), status)["verdict"].clone()
    };
    assert_eq!(verdict("tf.AssignVariableOp(v, x) => { tf.AssignVariableOp(v, tf.Identity(x)); erase }", 0), "ok");
    assert_eq!(verdict("tf.AssignVariableOp(_, tf.Neg(_)) => erase", 1), "counterexample");
    assert_eq!(
        verdict("tf.ReadVariableOp(v){..} if let tf.AssignVariableOp(v, x) in v.users => -x", 1),
        "counterexample"
    );
}

#[test]
fn a_counterexample_on_declared_ops_is_replayed_with_their_meanings() {
    let rules = "#[pure]\nop acme.f(x: Float) -> x.type => abs(x);\nrule twice { acme.f(acme.f(x)) => x }";
    let (folder, outcome) = fuzz(rules, &["--save", "."]);
    outcome.failure(1);
    let replay = ["compare", "twice.mlir", "twice.rewritten.mlir", "--input", "twice.npz", "--meanings", "my.rw"];
    let shown = folder.rewright(&replay).failure(1);
    assert!(shown.contains("differs in result 0") && !shown.contains("opaque"), "{shown}");
}

#[test]
fn results_depend_on_the_seed_and_not_on_threads_or_shards() {
    let run = |threads: &str, options: &[&str]| {
        let mut command = crate::command::binary();
        command.args([
            "fuzz",
            "tests/wrong-rules/02-transpose-windows.rw",
            "--json",
            "--no-save",
            "--only",
            "rules",
            "--cases",
            "300",
        ]);
        let lines = command.args(options).env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
        String::from_utf8(lines).unwrap().lines().map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    let whole = run("1", &[]);
    assert_eq!(whole.len(), 4);
    assert_eq!(whole, &run("3", &["--shard", "1/2"]) | &run("2", &["--shard", "2/2"]));
    assert_ne!(whole, run("1", &["--seed", "1"]));
}

#[test]
fn bad_options_are_refused() {
    for options in [["--shard", "3/2"], ["--shard", "0/2"], ["--cases", "0"], ["--time", "nan"]] {
        assert!(fuzz(ADD_ZERO, &options).1.failure(2).contains("invalid value"));
    }
}
