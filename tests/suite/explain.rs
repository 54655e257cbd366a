//! `explain`, `find` and `--trace`.

use crate::command::{Folder, Outcome};

const MODULE: &str = r#"func.func @main(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>, tensor<2x2xf32>) {
  %0 = stablehlo.negate %x : tensor<2x3xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %2 = stablehlo.tanh %1 {acme.mark} : tensor<3x2xf32>
  %3 = stablehlo.sine %2 : tensor<3x2xf32> loc("model.py":7:3)
  %c = stablehlo.constant dense<5.0> : tensor<2x3xf32>
  %4 = stablehlo.multiply %0, %c : tensor<2x3xf32>
  %5 = stablehlo.dot_general %x, %4, contracting_dims = [1] x [1], precision = [HIGH, HIGH] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2xf32>
  return %3, %4, %5 : tensor<3x2xf32>, tensor<2x3xf32>, tensor<2x2xf32>
}"#;

fn run(command: &str, rules: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("my.rw", &format!("use stablehlo;\n{rules}")), ("in.mlir", MODULE)]);
    folder.rewright(&[&[command, "in.mlir", "-r", "my.rw"], options].concat())
}

#[test]
fn explain_names_the_cause_of_each_kind_of_miss() {
    let swap = "rule r { transpose(negate(x)){permutation} => -transpose(x){permutation} }";
    for (rules, causes) in [
        (
            "rule r { transpose(abs(x)){..} => x }".into(),
            &["asks for `abs(x)`, but the program has `stablehlo.negate`", "in.mlir"][..],
        ),
        ("rule r { negate(x) * 6 => x }".into(), &["asks for `6`, but the program has a splat of 5.0"]),
        (
            "rule r { transpose(x){permutation: [0, 1]} => x }".into(),
            &["the pattern asks for `0`, but the program has 1"],
        ),
        (
            "rule r { dot_general(x, _){lhs_contracting: _, rhs_contracting: _} => x }".into(),
            &["`precision_config` is [HIGH, HIGH]"],
        ),
        ("rule r { negate(x) if x.size > 0 && x.rank == 3 => x }".into(), &["guard does not hold", "`x.rank` is 2"]),
        ("rule r { negate(x) if x.shape[2] == 1 => x }".into(), &["an index is out of range"]),
        ("rule r { sine(tanh(x)) => x }".into(), &["`acme.mark` would be lost"]),
        ("rule r { cosine(x) => x }".into(), &["no op of the program is the root"]),
        (format!("#[consume] {swap}"), &["has a second user", "stablehlo.multiply %0, %c"]),
        (format!("#[rounding] {swap}"), &["skipped at `--numerics exact`"]),
        (format!("rule first {{ negate(x) => x }} {swap}"), &["`first` takes its ops first", "`first` fires 1 time"]),
    ] {
        let report = run("explain", &rules, &[]).failure(0);
        assert!(causes.iter().all(|cause| report.contains(cause)), "{rules}\n{report}");
    }
}

#[test]
fn find_lists_places_and_bindings() {
    let found =
        run("find", "rule r { transpose(negate(x)){permutation: p} => -transpose(x){permutation: p} }", &[]).success();
    assert_eq!(found, "in.mlir:3: r, arm 1\n    x = argument 0 of tensor<2x3xf32>\n    p = [1, 0]\n");
}

#[test]
fn trace_shows_each_rewrite_with_its_rule_and_source() {
    let trace = run("apply", "rule r { sine(x) => cosine(x) }", &["--trace"]).failure(0);
    let lines: Vec<&str> = trace.lines().collect();
    assert_eq!(lines[0], "#1 r at in.mlir:5, from model.py:7");
    assert!(
        lines[1].starts_with('-')
            && lines[1].contains("sine")
            && lines[2].starts_with('+')
            && lines[2].contains("cosine"),
        "{trace}"
    );
}

#[test]
fn the_report_draws_rewrites_and_keeps_text_as_text() {
    let module = MODULE.replace("model.py", "<script>x</script>").replace("acme.mark", "acme.mark = \"</svg><b>\"");
    let rules = "use stablehlo;\n/// Not <i>markup</i>.\nrule swap { sine(tanh(x){..}) => cosine(x) }";
    let folder = Folder::with(&[("my.rw", rules), ("in.mlir", &module)]);
    folder.rewright(&["apply", "in.mlir", "-r", "my.rw", "--report", "out.html"]).success();
    let page = folder.read("out.html");
    assert!(page.contains("<code>stablehlo.sine</code><td>1<td>0<td>-1") && page.contains(">cosine</text>"), "{page}");
    assert!(
        page.contains("&lt;script&gt;")
            && !["<script", "<b>", "<i>", "http:", "https:"].iter().any(|part| page.contains(part)),
        "{page}"
    );
}
