//! Runs and verifies programs that tests give as text.

use crate::interp::{self, Options, Outcome};
use crate::program::Program;

fn parse(body: &str) -> Result<Program, String> {
    Program::parse(&format!("func.func @main() {{\n{body}\nfunc.return\n}}")).map_err(|error| error.to_string())
}

/// Runs the body of a function, whose `check` ops must hold.
#[track_caller]
pub fn run(body: &str) -> Outcome {
    let module = parse(body).unwrap_or_else(|report| panic!("{report}")).module;
    let main = interp::functions(&module).next().unwrap();
    interp::run(&module, main, Vec::new(), Options::default()).unwrap()
}

/// Asserts that the body of a function is refused for this reason.
#[track_caller]
pub fn refuse(body: &str, reason: &str) {
    let Err(report) = parse(body) else { panic!("the program is accepted") };
    assert!(report.contains(reason), "{report}");
}
