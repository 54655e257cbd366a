//! The printer, on ops that are not valid.

use ir::{Module, Op};
use mlir::text::{Form, describe, print};

use crate::{bundled, testing};

fn unverified(text: &str) -> Module {
    testing::unverified(text).unwrap()
}

#[test]
fn an_op_that_its_form_cannot_express_is_generic() {
    for op in [
        r#""stablehlo.add"(%0) : (i1) -> ()"#,
        r#""stablehlo.transpose"(%0) <{permutation = "no"}> : (i1) -> ()"#,
        r#""stablehlo.slice"(%0) : (i1) -> ()"#,
        r#""func.call"(%0) : (i1) -> ()"#,
    ] {
        let mut out = Vec::new();
        print(&unverified(&format!("%0 = \"my.op\"() : () -> i1\n{op}")), Form::Custom, &mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap().lines().nth(2).map(str::trim), Some(op));
    }
}

#[test]
fn describes_an_op_on_one_line() {
    let text = "%a = stablehlo.constant dense<1> : tensor<i8> loc(\"here\")
                %b = stablehlo.while(%c = %a) : tensor<i8> cond {} do {}";
    let module = unverified(text);
    let ops: Vec<Op> = module.ops(module.body()).collect();
    assert_eq!(module.offset(ops[1]), text.find("%b").map(|offset| offset as u32));
    assert_eq!(
        describe(&module, &ops),
        "%0 = stablehlo.constant dense<1> : tensor<i8>\n%3 = stablehlo.while(%2 = %0) : tensor<i8> cond {…} do {…}"
    );
}

#[test]
fn reports_a_writer_that_fails() {
    assert!(print(&Module::new(bundled()), Form::Custom, &mut &mut [0; 4][..]).is_err());
}
