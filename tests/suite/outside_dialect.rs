//! A dialect that is written outside the core, with the public API alone.

use rewright::dialect::draw::{self, Drawn, Node, Want};
use rewright::dialect::ir::ops::{
    Cost, Dialect, EvalError, Field, FieldKind, Invalid, OpDef, Operator, Purpose, Site, Traits,
};
use rewright::dialect::ir::tensor::{Binary, Tensor};
use rewright::dialect::ir::{Attr, Elem, Types};
use rewright::dialect::mlir::text::WithSyntax;
use rewright::{Program, Rules, Verdict};

fn same_ints(site: &Site<'_>) -> Result<Types, Invalid> {
    let ty = site.operands[0];
    let fits = ty.is_tensor() && ty.elem().is_some_and(Elem::is_int) && site.operands.iter().all(|&other| other == ty);
    fits.then(|| Types::from_slice(&[ty])).ok_or_else(|| Invalid("needs tensors of integers, all of one type".into()))
}

fn constant() -> OpDef {
    let infer = |site: &Site<'_>| {
        let ty = site.fields.get("value").and_then(Attr::elements_type);
        ty.map(|ty| Types::from_slice(&[ty])).ok_or_else(|| Invalid("needs elements".into()))
    };
    OpDef::new("toy.constant", &[], infer)
        .fields([Field::new("value", FieldKind::Elements)])
        .holds("value")
        .serves(Purpose::Constant)
        .eval(|call| {
            let dense = call.fields.get("value").and_then(Attr::as_dense);
            dense.map(Tensor::from_dense).ok_or_else(|| EvalError::Unsupported("needs dense elements".into()))
        })
        .exact(Cost::Serial)
        .drawn(draw::constant)
}

fn add() -> OpDef {
    OpDef::new("toy.add", &["lhs", "rhs"], same_ints)
        .traits(Traits::ELEMENTWISE | Traits::COMMUTATIVE)
        .serves(Purpose::Operator(Operator::Add))
        .template("$lhs `,` $rhs attr-dict `:` custom<SameOperandsAndResultType>")
        .eval(|call| Ok(call.tensor(0)?.binary(Binary::Add, call.tensor(1)?).expect("integers add")))
        .exact(Cost::Arithmetic)
        .drawn(draw::elementwise::uniform())
}

/// Moves the elements of a vector towards its start, and round again.
fn rotate() -> OpDef {
    let infer = |site: &Site<'_>| match site.operands[0].rank() {
        Some(1) => same_ints(site),
        _ => Err(Invalid("needs a vector".into())),
    };
    let recipe = |n: &mut dyn Node<'_>| {
        let want = Want { elems: draw::Elems::ints().preferring(n.want().elems), ..n.like_result() };
        n.operand(0, &want.of_rank(Some(1)))?;
        n.int("by", |g| Some(g.draw().between(0, 4))).map(drop)
    };
    OpDef::new("toy.rotate", &["vector"], infer)
        .fields([Field::int("by")])
        .template("$vector `by` $by attr-dict `:` custom<SameOperandsAndResultType>")
        .eval(|call| {
            let (vector, by) = (call.tensor(0)?, call.int("by"));
            let source = |position: usize| (position as i64 + by).rem_euclid(vector.len() as i64) as usize;
            Ok(vector.take(vector.shape(), (0..vector.len()).map(source)))
        })
        .exact(Cost::Copy)
        .drawn(recipe)
}

fn compile(text: &str) -> Rules {
    Rules::builder().dialect(Dialect::new("toy", [constant(), add(), rotate()])).text("toy.rw", text).compile().unwrap()
}

const MODULE: &str = r#"func.func @main(%x: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %0 = "toy.constant"() <{value = dense<[1, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = toy.rotate %0 by 1 : tensor<3xi32>
  %2 = toy.add %0, %1 : tensor<3xi32>
  %3 = toy.rotate %x by 1 : tensor<3xi32>
  %4 = toy.rotate %3 by 1 : tensor<3xi32>
  return %2, %4 : tensor<3xi32>, tensor<3xi32>
}"#;

const COMPOSE: &str = "use toy; rule compose { rotate(rotate(x){by: m}){by: n} => rotate(x){by: m + n} }";

#[test]
fn it_is_parsed_verified_and_printed() {
    let rules = compile(COMPOSE);
    assert!(
        rules.read("toy.mlir", MODULE.into()).unwrap().to_string().contains("toy.rotate %arg0 by 1 : tensor<3xi32>")
    );
    let floats = rules.read("toy.mlir", MODULE.replace("i32", "f32").replace("[1, 2, 3]", "1.0").into());
    assert!(floats.unwrap_err().to_string().contains("needs tensors of integers"));
    assert!(Program::parse(MODULE).is_err());
}

#[test]
fn it_is_folded_into_its_own_constants_and_rewritten() {
    let rules = compile(&format!("{COMPOSE} pipeline main {{ greedy([compose, fold_constants]); }}"));
    let rewritten = rules.apply(&rules.read("toy.mlir", MODULE.into()).unwrap()).unwrap().program.to_string();
    assert!(rewritten.contains(r#""toy.constant"() <{value = dense<[3, 5, 4]>"#), "{rewritten}");
    assert!(rewritten.contains("toy.rotate %arg0 by 2"), "{rewritten}");
    assert!(!rewritten.contains("toy.add") && !rewritten.contains("stablehlo"), "{rewritten}");
}

#[test]
fn its_rules_are_fuzzed() {
    let wrong = "rule forget { rotate(x + y){by} => rotate(x){by} + y }";
    let fuzzed = compile(&format!("{COMPOSE} rule identity {{ x + 0 => x }} {wrong}")).fuzz(0);
    let verdicts: Vec<_> = fuzzed.iter().map(|rule| (rule.rule.as_str(), rule.verdict)).collect();
    assert_eq!(verdicts, [("compose", Verdict::Ok), ("identity", Verdict::Ok), ("forget", Verdict::Counterexample)]);
    assert!(fuzzed[2].findings[0].contains("toy.add"), "{}", fuzzed[2].findings[0]);
}

#[test]
fn an_op_must_state_its_work_and_its_recipe() {
    let refusal = |op| Rules::builder().dialect(Dialect::new("toy", [op])).compile().err().unwrap().to_string();
    let bare = || OpDef::new("toy.bare", &["x"], same_ints);
    assert!(refusal(bare().drawn(draw::guess)).contains("must say whether it rounds"));
    assert!(refusal(bare().exact(Cost::Copy)).contains("must say how the fuzzer draws it"));
}
