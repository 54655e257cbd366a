//! Rules on `nn` ops, which apply to layers however a program spells them.

use itertools::Itertools;

use crate::command::{Folder, applied};

const SILU: &str = "func.func @main(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %s = stablehlo.logistic %x : tensor<2x4xf32>
  %y = stablehlo.multiply %x, %s : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}";

fn run(command: &str, module: &str, rule: &str, options: &[&str]) -> crate::command::Outcome {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo; use nn; {rule}")), ("in.mlir", module)]);
    folder.rewright(&[&[command, "in.mlir"], options].concat())
}

#[test]
fn a_rule_fires_on_plain_ops_and_on_a_composite() {
    for module in [SILU.into(), applied(SILU, &["-r", "composites"])] {
        for option in ["-r", "--with"] {
            let output = run("apply", &module, "rule mine { nn.silu(x) => sine(x) }", &[option, "my.rw"]).success();
            assert!(output.contains("stablehlo.sine") && !output.contains("logistic"), "{output}");
        }
    }
}

#[test]
fn a_layer_that_no_rule_takes_is_left_as_it_came() {
    for module in [SILU.into(), applied(SILU, &["-r", "composites"])] {
        let output = run("apply", &module, "rule mine { nn.softmax(x){axis: 0} => x }", &["-r", "my.rw"]).success();
        assert_eq!(output, applied(&module, &["-r", "none"]));
    }
}

#[test]
fn explain_shows_the_guard_that_failed_on_a_layer() {
    let report = run("explain", SILU, "rule mine { nn.silu(x) if x.rank == 7 => x }", &["--with", "my.rw"]).stderr;
    assert!(report.contains("x.rank == 7") && !report.contains("no op of the program"), "{report}");
}

/// An op that a rule builds becomes its meaning, so `--verify` holds the attributes to the ops that they stand for.
#[test]
fn attention_has_one_layout_that_means_what_the_program_did() {
    let rule = "#[fast_math] rule by_meaning {
        nn.attention(q, k, v, terms){batch_rank: 2, key_axes: [0, 2, 1, 3], safe_softmax, ..rest} if !safe_softmax
            => nn.attention(q, k, v, terms){batch_rank: 2, key_axes: [0, 2, 1, 3], safe_softmax: true, ..rest},
    }";
    for model in ["llama", "t5"] {
        let module = std::fs::read_to_string(format!("bench/judges/corpus/models/{model}.mlir")).unwrap();
        let count = applied(&module, &["-r", "composites"]).matches("composite \"nn.attention").count().to_string();
        let outcome = run("apply", &module, rule, &["-r", "my.rw", "--numerics", "fast-math", "--verify", "--stats"]);
        let row = outcome.stderr.lines().find(|line| line.starts_with("by_meaning")).map(str::to_owned);
        assert_eq!(row.unwrap().split_whitespace().collect_vec()[1], count, "{model}");
        outcome.success();
    }
}
