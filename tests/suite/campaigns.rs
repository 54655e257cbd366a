//! Whole-set fuzzing, and the mutation run.

use serde_json::Value;

use crate::command::{Folder, rewright};

const RULES: &str = "
use stablehlo;
rule cancel { -(-x) => x }
rule to_sum { x * 2 if x.elem.is_int() => x + x }
rule to_product { x + x if x.elem.is_int() => x * 2 }
rule flip { transpose(transpose(x){permutation: p}){permutation: q} => transpose(x){permutation: q[p]} }
rule forget { abs(x) if !x.elem.is_complex() => x }
#[rounding]
rule halve { x + x if x.elem == f32 => x * 3 }
#[rounding]
rule regroup { (x + y) + z if x.elem == f32 && !x.is_constant() && z.is_constant() && y.is_constant() => x + (y + z) }
rule silence { op @ custom_call(..){has_side_effect: true, ..} if op.is_unused() => erase }

set loops = [cancel, to_sum, to_product];
set ill_typed = [cancel, flip];
set wrong = [cancel, forget];
set loosely_wrong = [cancel, halve];
set mute = [cancel, silence];
set right = [cancel, to_sum, regroup, fold_constants];
";

fn campaign(set: &str, options: &[&str]) -> (Option<i32>, Value) {
    let name = format!("my.rw:{set}");
    let arguments = [&["fuzz", &name, "--only", "sets", "--cases", "60", "--json"], options].concat();
    let outcome = Folder::with(&[("my.rw", RULES)]).rewright(&arguments);
    (outcome.status, serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr)))
}

#[test]
fn each_flaw_is_found_small_and_laid_to_its_rule() {
    for (set, kinds, rules) in [
        ("loops", &["loop"][..], &["to_sum", "to_product"][..]),
        ("ill_typed", &["fault", "changed"], &["flip"]),
        ("wrong", &["changed"], &["forget"]),
        ("loosely_wrong", &["changed"], &["halve"]),
        ("mute", &["changed"], &["silence"]),
    ] {
        let (status, report) = campaign(set, &[]);
        assert_eq!(status, Some(1), "{set}: {report}");
        for found in report["found"].as_array().unwrap() {
            assert!(kinds.contains(&found["kind"].as_str().unwrap()), "{found}");
            assert_eq!(found["rules"], Value::from(rules), "{found}");
            assert!(found["before"].as_str().unwrap().matches("stablehlo.").count() <= 3, "{found}");
        }
    }
}

#[test]
fn what_a_set_gets_wrong_is_saved_and_replays() {
    let folder = Folder::with(&[("my.rw", RULES)]);
    folder.rewright(&["fuzz", "my.rw:wrong", "--only", "sets", "--cases", "60", "--save", "."]).failure(1);
    let replay = ["compare", "wrong-whole.mlir", "wrong-whole.rewritten.mlir", "--input", "wrong-whole.npz"];
    assert!(folder.rewright(&replay).failure(1).contains("differs in result"));
}

#[test]
fn right_rules_pass_and_shards_share_out_the_programs() {
    let (status, whole) = campaign("right", &[]);
    assert_eq!((status, &whole["rules_fired"]), (Some(0), &4.into()), "{whole}");
    let shards = ["1/2", "2/2"].map(|shard| campaign("right", &["--shard", shard]).1);
    for count in ["generated", "fired"] {
        assert_eq!(shards.iter().map(|shard| shard[count].as_u64()).sum::<Option<u64>>(), whole[count].as_u64());
    }
    assert_ne!(campaign("right", &["--seed", "1"]).1, whole);
}

#[test]
fn a_set_is_fuzzed_after_its_rules() {
    let said = Folder::with(&[("my.rw", RULES)]).rewright(&["fuzz", "my.rw:loops", "--cases", "20"]).failure(1);
    assert!(said.contains("3 ok") && said.contains("never stop rewriting"), "{said}");
}

#[test]
fn optimize_passes_a_short_campaign() {
    let report =
        rewright(&["fuzz", "optimize", "--only", "sets", "--cases", "150", "--json", "--no-save"], "").success();
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(report["generated"].as_u64() > Some(140) && report["rules_fired"].as_u64() > Some(60), "{report}");
    assert!(report["inconclusive"].as_u64() < Some(50), "{report}");
}

#[test]
fn an_egraph_is_compared_unless_a_loose_rule_took_part() {
    let (status, report) = campaign("right", &["--driver", "egraph"]);
    assert!(status == Some(0) && report["inconclusive"].as_u64() < Some(20), "{report}");
}

#[test]
fn mutants_are_killed_or_read() {
    let rules = "use stablehlo;
        rule join { transpose(transpose(x){permutation: p}){permutation: q} => transpose(x){permutation: p[q]} }
        #[rounding]
        rule zero { x + 0 if x.rank < 9 => x }";
    let readings = "# A comment\nsame\tzero.1 drop: x.rank < 9 => true\tRank does not matter.\n";
    let folder = Folder::with(&[("my.rw", rules), ("read.tsv", readings), ("bad.tsv", "maybe")]);
    let outcome = folder.rewright(&["mutate", "my.rw", "--readings", "read.tsv", "--json"]);
    assert!(outcome.stderr.contains("killed 6 of the other 7 (85.7%)"), "{}{}", outcome.stdout, outcome.stderr);
    let mutants: Vec<Value> = outcome.success().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (name, fate) in [
        ("join.1 swap: p[q] => q[p]", "killed"),
        ("join.1 invert: p => p.inverse()", "killed"),
        ("zero.1 constant: 0 => 1", "killed"),
        ("zero.1 constant: 9 => 10", "survived"),
        ("zero.1 swap: x.rank < 9 => 9 < x.rank", "never_fires"),
        ("zero tighten: rounding => exact", "killed"),
    ] {
        assert!(mutants.iter().any(|mutant| mutant["mutant"] == name && mutant["fate"] == fate), "{name}: {mutants:?}");
    }
    assert!(folder.rewright(&["mutate", "my.rw", "--readings", "bad.tsv"]).failure(2).contains("bad.tsv:1"));
}

#[test]
fn a_mutant_that_only_a_test_catches_is_counted_apart() {
    let rules = "use stablehlo; pub rule fold { not(not(x)) if x.rank > 0 => x }";
    let tests = r#"use stablehlo; use "my/fold.rw"; test scalar(x: tensor<i1>) by fold { not(not(x)) => unchanged }"#;
    let folder = Folder::with(&[("my/fold.rw", rules), ("my.rw", tests)]);
    let outcome = folder.rewright(&["mutate", "my.rw", "--named", "drop"]);
    assert!(
        outcome.stderr.contains("killed 0 of the other 1") && outcome.stderr.contains("catch 1"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.success().starts_with("fails_test"));
}
