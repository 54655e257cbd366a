//! The e-graph driver: what it finds, and what it guarantees.

use std::fmt::Write;

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rewright::{Driver, Numerics, Program, Rules};

use crate::command::{Folder, Outcome};

/// A function of matrices, written op by op.
#[derive(Default)]
struct Matrices {
    parameters: Vec<String>,
    body: String,
}

#[derive(Clone)]
struct Matrix(String, [u64; 2]);

impl Matrix {
    fn ty(&self) -> String {
        format!("tensor<{}x{}xf32>", self.1[0], self.1[1])
    }
}

impl Matrices {
    fn parameter(&mut self, shape: [u64; 2]) -> Matrix {
        let matrix = Matrix(format!("%p{}", self.parameters.len()), shape);
        self.parameters.push(format!("{}: {}", matrix.0, matrix.ty()));
        matrix
    }

    fn op(&mut self, name: &str, operands: &[&Matrix], fields: &str, shape: [u64; 2]) -> Matrix {
        let result = Matrix(format!("%v{}", self.body.len()), shape);
        let (names, types): (Vec<_>, Vec<_>) = operands.iter().map(|matrix| (matrix.0.clone(), matrix.ty())).unzip();
        let (names, types) = (names.join(", "), types.join(", "));
        writeln!(self.body, "{} = stablehlo.{name} {names}{fields} : ({types}) -> {}", result.0, result.ty()).unwrap();
        result
    }

    fn dot(&mut self, a: &Matrix, b: &Matrix) -> Matrix {
        self.op("dot_general", &[a, b], ", contracting_dims = [1] x [0]", [a.1[0], b.1[1]])
    }

    fn transpose(&mut self, a: &Matrix) -> Matrix {
        self.op("transpose", &[a], ", dims = [1, 0]", [a.1[1], a.1[0]])
    }

    /// The product of a chain with these sizes, bracketed at random and in places computed transposed.
    fn chain(&mut self, sizes: &[u64], rng: &mut TestRng) -> Matrix {
        if let &[rows, columns] = sizes {
            return self.parameter([rows, columns]);
        }
        let split = 1 + rng.next_u32() as usize % (sizes.len() - 2);
        let (a, b) = (self.chain(&sizes[..=split], rng), self.chain(&sizes[split..], rng));
        if rng.next_u32().is_multiple_of(2) {
            return self.dot(&a, &b);
        }
        let (a, b) = (self.transpose(&a), self.transpose(&b));
        let flipped = self.dot(&b, &a);
        self.transpose(&flipped)
    }

    fn returning(&self, result: &Matrix) -> String {
        let (parameters, ty) = (self.parameters.join(", "), result.ty());
        format!("func.func @main({parameters}) -> {ty} {{\n{}return {} : {ty}\n}}", self.body, result.0)
    }
}

fn optimizer(numerics: Numerics) -> Rules {
    // So that only the products count.
    let builder = Rules::builder().load("optimize").set("product_byte_ns", "0.0");
    builder.driver(Driver::Egraph).numerics(numerics).compile().unwrap()
}

fn optimized(rules: &Rules, text: &str) -> String {
    rules.apply(&Program::parse(text).unwrap()).unwrap().program.to_string()
}

/// The multiplications in all matrix products. For each, its three matrices' sizes multiply to their square.
fn multiplications(text: &str) -> u64 {
    let size = |ty: &str| ty.split('x').take(2).map(|size| size.parse::<u64>().unwrap()).product::<u64>();
    let dots = text.lines().filter(|line| line.contains("dot_general"));
    dots.map(|line| line.split("tensor<").skip(1).map(size).product::<u64>().isqrt()).sum()
}

fn fewest_multiplications(sizes: &[u64]) -> u64 {
    let with_split = |at: usize| {
        let last = sizes[0] * sizes[at] * sizes[sizes.len() - 1];
        last + fewest_multiplications(&sizes[..=at]) + fewest_multiplications(&sizes[at..])
    };
    (1..sizes.len() - 1).map(with_split).min().unwrap_or(0)
}

#[test]
fn chains_of_products_reach_the_fewest_flops() {
    let (rules, rng) = (optimizer(Numerics::Rounding), &mut TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    for products in [2, 3, 5, 8] {
        let sizes: Vec<u64> = (0..products + 2).map(|_| 2 + u64::from(rng.next_u32() % 200)).collect();
        let mut function = Matrices::default();
        let result = function.chain(&sizes, rng);
        let output = optimized(&rules, &function.returning(&result));
        assert_eq!(multiplications(&output), fewest_multiplications(&sizes), "{sizes:?}\n{output}");
    }
}

/// `a·b + a·c`
fn sum_of_products(reuses_products: bool) -> String {
    let mut function = Matrices::default();
    let [a, b, c] = [[32, 48], [48, 64], [48, 64]].map(|shape| function.parameter(shape));
    let (ab, ac) = (function.dot(&a, &b), function.dot(&a, &c));
    let mut result = function.op("add", &[&ab, &ac], "", ab.1);
    for product in [&ab, &ac].into_iter().filter(|_| reuses_products) {
        result = function.op("maximum", &[&result, product], "", ab.1);
    }
    function.returning(&result)
}

#[test]
fn factors_a_sum_of_products_only_when_that_is_cheaper_and_allowed() {
    let (rounding, once) = (optimizer(Numerics::Rounding), 32 * 48 * 64);
    assert_eq!(multiplications(&optimized(&rounding, &sum_of_products(false))), once);
    assert_eq!(multiplications(&optimized(&rounding, &sum_of_products(true))), 2 * once);
    assert_eq!(multiplications(&optimized(&optimizer(Numerics::Exact), &sum_of_products(false))), 2 * once);
}

fn apply(rules: &str, module: &str, options: &[&str]) -> Outcome {
    let (rules, module) = (format!("use stablehlo;\n{rules}"), module.replace('T', "tensor<8xi32>"));
    let folder = Folder::with(&[("my.rw", &rules), ("in.mlir", &module)]);
    folder.rewright(&[&["apply", "in.mlir", "-r", "my.rw"], options].concat())
}

const FACTOR: &str = "rule factor { a * b + a * c <=> a * (b + c) }";

const LOOP: &str = r#"func.func @main(%x: T, %y: T, %z: T) -> T {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %loop:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, T
    cond {
        %three = stablehlo.constant dense<3> : tensor<i32>
        %go = stablehlo.compare NE, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
    } do {
        %a = stablehlo.multiply %v, %y : T
        stablehlo.custom_call @first(%v) {has_side_effect = true} : (T) -> ()
        %w = stablehlo.custom_call @second(%z) {has_side_effect = true} : (T) -> T
        %b = stablehlo.multiply %v, %w : T
        %sum = stablehlo.add %a, %b : T
        stablehlo.custom_call @third(%sum) {has_side_effect = true} : (T) -> ()
        %one = stablehlo.constant dense<1> : tensor<i32>
        %next = stablehlo.add %i, %one : tensor<i32>
        stablehlo.return %next, %sum : tensor<i32>, T
    }
    %c = stablehlo.multiply %loop#1, %y : T
    %d = stablehlo.multiply %loop#1, %z : T
    %e = stablehlo.add %c, %d : T
    return %e : T
}"#;

fn apply_to_loop(rules: &str, options: &[&str]) -> Outcome {
    apply(rules, LOOP, options)
}

#[test]
fn rewrites_in_and_after_a_loop_and_keeps_effects_in_order() {
    let output = apply_to_loop(FACTOR, &["--driver", "egraph", "--verify"]).success();
    assert_eq!(output.matches("multiply").count(), 2, "{output}");
    assert!(["@first", "@second", "@third"].map(|name| output.find(name).unwrap()).is_sorted());
}

#[test]
fn the_greedy_driver_leaves_two_way_arms_out() {
    assert_eq!(apply_to_loop(FACTOR, &[]).success().matches("multiply").count(), 4);
}

#[test]
fn can_stop_after_any_rewrite() {
    let output = apply_to_loop(FACTOR, &["--driver", "egraph", "--verify", "--max-rewrites", "1"]).success();
    assert_eq!(output.matches("multiply").count(), 3, "{output}");
}

#[test]
fn a_cost_item_decides_the_form() {
    let rules = format!("{FACTOR}\ncost slow_on_sums {{ _ * (_ + _) => 1000.0 }}");
    assert_eq!(apply_to_loop(&rules, &["--driver", "egraph"]).success().matches("multiply").count(), 4);
}

#[test]
fn stats_name_the_limit_that_was_hit() {
    let rules = "rule count_up { x + splat(c) => (x + (c + 1)) - 1 } pipeline main { egraph(count_up); }";
    for (limit, expected) in [("nodes=5", "1 hit the limit `nodes`"), ("rounds=2", "1 hit the limit `rounds`")] {
        let outcome = apply_to_loop(rules, &["--stats", "--egraph-limit", limit]);
        assert!(outcome.stderr.contains(expected) && outcome.stderr.contains("unions"), "{}", outcome.stderr);
        assert!(!outcome.success().contains("subtract"));
    }
    assert!(apply_to_loop(rules, &["--egraph-limit", "time=1"]).failure(2).contains("`segment`"));
}

#[test]
fn builds_and_matches_ops_with_several_results() {
    let rules = "
        rule sort_first {
            sort([negate(negate(x)), y]){..rest} => sort([x, y]){..rest},
        }
        pipeline main { egraph(sort_first); }";
    let module = r#"func.func @main(%x: T, %y: T) -> (T, T) {
        %a = stablehlo.negate %x : T
        %b = stablehlo.negate %a : T
        %s:2 = "stablehlo.sort"(%b, %y) <{dimension = 0 : i64, is_stable = true}> ({
        ^bb0(%p: tensor<i32>, %q: tensor<i32>, %r: tensor<i32>, %t: tensor<i32>):
            %go = stablehlo.compare GE, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
        }) : (T, T) -> (T, T)
        return %s#1, %s#0 : T, T
    }"#;
    let output = apply(rules, module, &["--verify"]).success();
    assert_eq!((output.matches("negate").count(), output.matches("stablehlo.sort").count()), (0, 1), "{output}");
}

#[test]
fn matching_in_large_classes_is_bounded_though_it_adds_no_node() {
    let rules = "rule regroup { (a + b) + c <=> a + (b + c) }
        rule deep { ((((a + b) + c) + d) + e) + f if [a, b, c, d, e, f].any(|v| v.rank == 9) => a }
        pipeline main { egraph([regroup, deep]){nodes: 300}; }";
    let sums: String = (0..40).map(|n| format!("%{} = stablehlo.add %{n}, %0 : T\n", n + 1)).collect();
    let outcome = apply(rules, &format!("func.func @main(%0: T) -> T {{ {sums} return %40 : T }}"), &["--stats"]);
    let nodes = outcome.stderr.split_once("42 -> ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<usize>().ok());
    assert!(
        nodes.is_some_and(|nodes| nodes < 300) && outcome.stderr.contains("1 hit the limit `nodes`"),
        "{}",
        outcome.stderr
    );
    outcome.success();
}

const CHAIN: &str = "func.func @main(%a: tensor<64x64xf32>, %c: tensor<64x2xf32>) -> tensor<64x2xf32> {
    %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    %1 = stablehlo.dot_general %0, %c, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x2xf32>) -> tensor<64x2xf32>
    return %1 : tensor<64x2xf32>
}";

const LOOSE_EGRAPH: [&str; 6] = ["apply", "in.mlir", "--driver", "egraph", "--numerics", "rounding"];

#[test]
fn a_file_says_what_its_egraph_holds_whatever_it_is_called() {
    let folder = Folder::with(&[("in.mlir", CHAIN), ("copy.rw", include_str!("../../rules/optimize.rw"))]);
    for name in ["optimize", "optimize:main", "copy.rw"] {
        let output = folder.rewright(&[&LOOSE_EGRAPH[..], &["-r", name]].concat()).success();
        assert!(output.contains("dot_general %arg0, %arg1"), "{name}: {output}");
    }
    let greedy = folder.rewright(&["apply", "in.mlir", "--numerics", "rounding"]).success();
    assert!(greedy.contains("dot_general %arg0, %arg0"));
}

#[test]
fn a_failure_or_a_loop_after_extraction_is_reported() {
    for (replacement, message) in [
        (r#"fail("no chains")"#, "no chains"),
        ("dot_general(a, b){lhs_contracting: [1], rhs_contracting: [0]}", "never stop"),
    ] {
        let rules = format!(
            "use stablehlo;
             rule late {{ dot_general(a, b @ dot_general(_, _){{..}}){{..}} if b.use_count > 0 => {replacement} }}"
        );
        let folder = Folder::with(&[("in.mlir", CHAIN), ("late.rw", &rules)]);
        let report = folder.rewright(&[&LOOSE_EGRAPH[..], &["--with", "late.rw"]].concat()).failure(1);
        assert!(report.contains(message), "{report}");
    }
}
