//! `rewright test`

use crate::command::{Folder, Outcome, rewright};

const PRELUDE: &str = "
use stablehlo;
rule double_negation { negate(negate(x)) => x }
rule minus_itself { x - x if x.elem.is_int() => 0 }
rule wrap { y @ tanh(x) => outline(\"first\", cut([x], y))([x]) }
rule grows { abs(x) => abs(abs(x)) }
fn say(x: Value, target: string) -> Value { let _ = \"acme.say\"(x){target} -> x.type; x }
";

fn outcome(by: &str, body: &str) -> Outcome {
    let text = format!("{PRELUDE} test it(x: tensor<2xf32>, y: tensor<2xf32>, n: tensor<2xi8>) by {by} {{ {body} }}");
    Folder::with(&[("my.rw", &text)]).rewright(&["test", "my.rw"])
}

#[test]
fn every_bundled_test_passes() {
    let said = rewright(&["test"], "");
    assert_eq!(said.status, Some(0), "{}", said.stderr);
    assert!(!said.stderr.starts_with("0 tests"), "{}", said.stderr);
}

#[test]
fn spellings_of_one_graph_are_equal() {
    for (by, body) in [
        ("double_negation", "-(-x) + y => y + x"),
        ("double_negation", "(sine(x), cosine(y)) => { let c = cosine(y); (sine(x), c) }"),
        ("double_negation", "(x + 1) * (y + 1) => { let one = x.full(1); (one + y) * (x + one) }"),
        (
            "double_negation",
            "compare(x, y){comparison_direction: LT, compare_type: FLOAT} => compare(x, y){comparison_direction: LT}",
        ),
        ("double_negation", "-x => unchanged"),
        ("minus_itself", "n - n => 0"),
        ("wrap", "tanh(x) => outline(\"second\", region([x], |[a]| tanh(a)))([x])"),
    ] {
        assert_eq!(outcome(&format!("once([{by}])"), body).failure(0), "1 test, 0 failed\n", "{body}");
    }
}

#[test]
fn other_graphs_are_not() {
    for body in [
        "x - y => y - x",
        "x + 1 => x + 2",
        "x + 0 => x + -0.0",
        "(sine(x), sine(x)) => { let s = sine(x); (s, s) }",
        "{ let _ = sine(x); y } => y",
        "say(x, \"a\") => x",
        "(say(x, \"a\"), say(y, \"b\")) => { let b = say(y, \"b\"); (say(x, \"a\"), b) }",
        "-(-x) => unchanged",
    ] {
        assert!(outcome("double_negation", body).failure(1).contains("the programs differ"), "{body}");
    }
}

#[test]
fn a_failure_shows_a_diff() {
    let said = outcome("double_negation", "-(-sine(x)) => cosine(x)").failure(1);
    assert!(said.contains("-    %0 = stablehlo.cosine") && said.contains("+    %0 = stablehlo.sine"), "{said}");
    assert!(outcome("double_negation", "-x => x").failure(1).contains("no rule matches"));
    assert!(outcome("grows", "abs(x) => x").failure(1).contains("never stop"));
    assert!(outcome("double_negation", "x + n => x").failure(1).contains("stablehlo.add"));
}

#[test]
fn a_file_brings_the_tests_of_its_folder_only() {
    let file = |name: &str| {
        format!(
            "use stablehlo; pub rule {name} {{ -(-x) => x }} test {name}(x: tensor<f32>) by {name} {{ -(-x) => x }}"
        )
    };
    let top = format!("use \"topic/a.rw\"; use \"b.rw\"; {}", file("c"));
    let folder = Folder::with(&[("topic.rw", &top), ("topic/a.rw", &file("a")), ("b.rw", &file("b"))]);
    let names = |rules: &str| -> Vec<String> {
        let lines = folder.rewright(&["test", rules, "--json"]).success();
        let name = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["test"].as_str().unwrap().to_owned();
        itertools::sorted(lines.lines().map(name)).collect()
    };
    assert_eq!(names("topic.rw"), ["a", "c"]);
    assert_eq!(names("topic.rw:a"), ["a"]);
}
