//! What the interpreter folds.

use interp::{apply, fold};
use ir::tensor::{Data, Tensor};
use ir::{Dict, Elem};

use crate::{bundled, testing};

fn ints(values: &[i64]) -> Tensor {
    Tensor::new(Elem::I32, &[values.len() as i64], Data::Int(values.to_vec()))
}

/// Folds an op of `%x`, which is `[1, 2]`. `V` stands for its type.
fn fold_text(op: &str, most_elements: i64) -> Option<Vec<i64>> {
    let text = format!("func.func @f(%x: V) {{ %y = {op} \n return }}").replace('V', "tensor<2xi32>");
    let module = testing::parse(&text).unwrap();
    let op = module.walk(module.root()).nth(2).unwrap();
    let results = fold(&module, op, &vec![ints(&[1, 2]); module.operands(op).len()], most_elements)?;
    Some(results[0].ints().unwrap().to_vec())
}

#[test]
fn folding_respects_the_size_that_it_is_allowed() {
    let twice = "stablehlo.concatenate %x, %x, dim = 0 : (V, V) -> tensor<4xi32>";
    assert_eq!(fold_text(twice, 4), Some(vec![1, 2, 1, 2]));
    assert_eq!(fold_text(twice, 3), None);
}

#[test]
fn neither_a_made_up_result_nor_an_endless_loop_folds() {
    assert_eq!(fold_text("stablehlo.custom_call @f(%x) : (V) -> V", 100), None);
    let endless = "stablehlo.while(%a = %x) : V
        cond { %go = stablehlo.constant dense<true> : tensor<i1> \n stablehlo.return %go : tensor<i1> }
        do { stablehlo.return %a : V }";
    assert_eq!(fold_text(endless, 100), None);
    assert_eq!(fold_text(&endless.replace("true", "false"), 100), Some(vec![1, 2]));
}

#[test]
fn only_a_valid_op_with_a_specified_result_applies() {
    let divide = |by: &[i64]| {
        let quotient =
            apply(bundled(), "stablehlo.divide".into(), &Dict::EMPTY, &[ints(&[6]), ints(by)], ints(&[0]).ty())?;
        Some(quotient.ints()?[0])
    };
    assert_eq!([divide(&[3]), divide(&[0]), divide(&[1, 1])], [Some(2), None, None]);
}
