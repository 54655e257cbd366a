//! Declared ops are ops like any other, and what the engine builds is of the dialect at hand.

use crate::command::{Folder, Outcome, applied};
use crate::regions::assert_in_order;

const TOY: &str = r#"
    #[pure] #[operator("-")]
    op toy.sub(a: Int, b: Int) -> a.type if a.type == b.type => stablehlo.subtract(a, b);
    #[pure] #[commutative] #[operator("+")]
    op toy.add(a: Int, b: Int){wrap: bool = true} -> a.type if a.type == b.type => stablehlo.add(a, b);
    #[pure]
    op toy.div(a: Int, b: Int) -> a.type => stablehlo.divide(a, b);
    #[pure]
    op toy.mystery(a: Int) -> a.type;
    #[constant(values)]
    op toy.const(){values: Elements} -> values.type => stablehlo.constant(){value: values};
"#;

/// A function of `%x` whose ops, one to a line, are on `tensor<2xi32>`. It returns every `%r…`.
fn toy(ops: &[&str]) -> String {
    const T: &str = "tensor<2xi32>";
    let typed = |op: &&str| format!("{op} : ({}) -> {T}\n", vec![T; op.matches('%').count() - 1].join(", "));
    let results: Vec<&str> =
        ops.iter().filter_map(|op| op.split(' ').next().filter(|it| it.starts_with("%r"))).collect();
    let (types, body) = (vec![T; results.len()].join(", "), ops.iter().map(typed).collect::<String>());
    format!("func.func @main(%x: {T}) -> ({types}) {{\n{body}return {} : {types}\n}}", results.join(", "))
}

/// Unlike the usual helpers, it opens no dialect.
fn apply(rules: &str, program: &str) -> Outcome {
    Folder::with(&[("in.mlir", program), ("my.rw", rules)]).rewright(&["apply", "in.mlir", "-r", "my.rw", "--verify"])
}

#[track_caller]
fn verified(rules: &str, program: &str) -> String {
    apply(rules, program).success()
}

const PAIR: &str = r#"%c = "toy.const"() <{values = dense<[3, 0]> : tensor<2xi32>}>"#;

#[test]
fn declared_ops_fold_by_their_meanings_into_their_own_constants() {
    let rules = format!("{TOY} pipeline main {{ greedy([fold_constants]); }}");
    let folded = verified(&rules, &toy(&[PAIR, r#"%r = "toy.add"(%c, %c)"#]));
    assert_in_order(&folded, &[r#""toy.const"() <{values = dense<[6, 0]>"#, "return"]);
    assert!(!folded.contains("toy.add") && !folded.contains("stablehlo"), "{folded}");
    for kept in [r#"%r = "toy.div"(%c, %c)"#, r#"%r = "toy.mystery"(%c)"#] {
        let program = toy(&[PAIR, kept]);
        assert_eq!(verified(&rules, &program), applied(&program, &["-r", "none"]));
    }
}

#[test]
fn declared_ops_merge_in_either_order_and_however_a_default_is_spelled() {
    let sums = [
        r#"%r0 = "toy.add"(%x, %c)"#,
        r#"%r1 = "toy.add"(%c, %x) {wrap = true}"#,
        r#"%r2 = "toy.add"(%x, %c) <{wrap = false}>"#,
        r#"%r3 = "toy.add"(%x, %c) {wrap = false}"#,
    ];
    let rules = format!("{TOY} pipeline main {{ greedy([merge_duplicates]); }}");
    assert_in_order(&verified(&rules, &toy(&[&[PAIR], &sums[..]].concat())), &["return %1, %1, %2, %2"]);
}

#[test]
fn an_edit_that_breaks_a_declared_op_is_caught() {
    let rules = format!("{TOY} rule widen {{ op @ toy.sub(x, x) => {{ op.set_operands([x, x, x]); }} }}");
    let report = apply(&rules, &toy(&[r#"%r = "toy.sub"(%x, %x)"#])).failure(1);
    assert_in_order(&report, &["`toy.sub` has 3 operands", "a rule broke it"]);
}

#[test]
fn a_declared_dialect_supplies_operators_and_constants() {
    let rules = format!("{TOY} use toy; rule spread {{ x - x => (x + 7) - (7 + x) }}");
    let output = verified(&rules, &toy(&[r#"%r = "toy.sub"(%x, %x)"#]));
    assert_in_order(&output, &[r#""toy.const"() <{values = dense<7>"#, r#""toy.add"(%arg0, %0)"#]);
    let report = apply(&format!("{TOY} use toy; rule r {{ x * 1 => x }}"), &toy(&[])).failure(2);
    assert!(report.contains("`toy` has no op for this operator"), "{report}");
}

#[test]
fn a_file_that_opens_stablehlo_lowers_into_it() {
    let program = toy(&[r#"%r = "toy.sub"(%x, %x)"#]);
    for (opened, constant) in [("", "toy.const"), ("use stablehlo;", "stablehlo.constant")] {
        for zero in ["0", "x.full(0)"] {
            let output = verified(&format!("{TOY} {opened} rule zero {{ toy.sub(x, x) => {zero} }}"), &program);
            assert!(output.contains(constant), "{output}");
        }
    }
}

#[test]
fn a_constant_is_of_the_dialect_that_uses_it() {
    let rules = format!("{TOY} rule lower {{ toy.sub(x, x) => stablehlo.multiply(x, x.full(0)) }}");
    let output = verified(&rules, &toy(&[r#"%r = "toy.sub"(%x, %x)"#]));
    assert_in_order(&output, &["stablehlo.constant dense<0>", "stablehlo.multiply"]);
}

const ARITH: &str = "
    func.func @main(%i: i32, %t: tensor<2xi32>, %f: f32) -> (i32, tensor<2xi32>, f32, tensor<2xi32>, i32, f32) {
      %zero = arith.constant 0 : i32
      %0 = arith.addi %zero, %i : i32
      %1 = arith.subi %t, %t : tensor<2xi32>
      %2 = arith.addf %f, %f : f32
      %c = arith.constant dense<[1, 2]> : tensor<2xi32>
      %3 = arith.addi %c, %c : tensor<2xi32>
      %n = arith.subi %zero, %i : i32
      %4 = arith.muli %n, %i : i32
      %m = arith.negf %f : f32
      %5 = arith.mulf %m, %f : f32
      return %0, %1, %2, %3, %4, %5 : i32, tensor<2xi32>, f32, tensor<2xi32>, i32, f32
    }";

#[test]
fn folding_arith_gives_arith() {
    let output = applied(ARITH, &["--verify"]);
    assert!(output.contains("arith.constant dense<[2, 4]>") && !output.contains("stablehlo"), "{output}");
}

#[test]
fn under_arith_alone_the_operators_are_its_own() {
    let rules = "use arith;
        rule zero { x + 0 if x.is_int() => x }
        rule same { x - x if x.is_int() => 0 }
        rule twice { x + x if x.is_float() => x * 2 }
        rule sign { -x * y => -(x * y) }
        test spelled(x: tensor<2xi32>) by same { x - x => 0 }";
    let output = verified(rules, ARITH);
    let built = ["arith.constant dense<0>", "2.000000e+00 : f32", "arith.mulf %arg2", "arith.muli %arg0, %arg0"];
    assert_in_order(
        &output,
        &[&built[..], &["arith.subi", "arith.mulf %arg2, %arg2", "arith.negf", "return %arg0"]].concat(),
    );
    assert!(!output.contains("stablehlo"), "{output}");
    let folder = Folder::with(&[("rules.rw", rules)]);
    folder.rewright(&["test", "rules.rw"]).success();
    let unchanged = verified("use stablehlo; use arith; rule zero { x + 0 => x }", ARITH);
    assert_eq!(unchanged, applied(ARITH, &["-r", "none"]));
}
