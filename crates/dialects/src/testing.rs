//! Runs and verifies ops, and programs that tests give as text.

use std::cell::Cell;

use interp::{Options, Outcome};
use ir::diagnostic::Source;
use ir::ops::{Call, Caveats, Datum, EvalError, Kernel, Site};
use ir::tensor::Tensor;
use ir::verify::verify;
use ir::{Dict, Module, Name, Type};
use mlir::text;

use crate::bundled;

pub fn unverified(text: &str) -> Result<Module, String> {
    text::parse(bundled(), &Source::new("test", text), 0..text.len()).map_err(|error| error.render(false))
}

pub fn parse(text: &str) -> Result<Module, String> {
    let module = unverified(text)?;
    verify(&module).map_err(|violation| format!("`{}` {}", module.name(violation.op), violation.reason))?;
    Ok(module)
}

fn parse_body(body: &str) -> Result<Module, String> {
    parse(&format!("func.func @main() {{\n{body}\nfunc.return\n}}"))
}

/// Runs the body of a function, whose `check` ops must hold.
#[track_caller]
pub fn run(body: &str) -> Outcome {
    let module = parse_body(body).unwrap_or_else(|report| panic!("{report}"));
    let main = interp::functions(&module).next().unwrap();
    interp::run(&module, main, Vec::new(), Options::default()).unwrap()
}

/// Asserts that the body of a function is refused for this reason.
#[track_caller]
pub fn refuse(body: &str, reason: &str) {
    let Err(report) = parse_body(body) else { panic!("the program is accepted") };
    assert!(report.contains(reason), "{report}");
}

/// One use of an op without regions.
pub fn site<'a>(op: impl Into<Name>, fields: &'a Dict, operands: &[Type], declared: Option<Type>) -> Site<'a> {
    let (def, declared) = (bundled().def(op.into()), declared.map(|ty| [ty].into_iter().collect()));
    assert!(def.is_native());
    Site { def, operands: operands.into(), fields, regions: Vec::new(), declared, callee: None }
}

/// The one result of an op, and whether the specification leaves it open.
pub fn evaluate(site: &Site<'_>, operands: &[Tensor]) -> Result<(Tensor, bool), EvalError> {
    let Kernel::Tensor(kernel) = site.def.kernel else { panic!("{} gives no single tensor", site.def.name) };
    let caveats = Caveats::default();
    let result = kernel(&Call {
        site,
        operands: &operands.iter().cloned().map(Datum::from).collect::<Vec<_>>(),
        most_elements: 1 << 20,
        caveats: &caveats,
        steps_left: &Cell::new(u64::MAX),
        is_folding: false,
    })?;
    Ok((result, caveats.unspecified.get()))
}
