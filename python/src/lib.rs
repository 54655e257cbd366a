//! `rewright._native`. The package around it holds the documented API.

use std::ffi::OsString;

use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rewright::{Driver, ErrorKind, Numerics, Rewritten, Rules, Version};

create_exception!(rewright, Error, PyException, "Bad input. The message is the whole report.");
create_exception!(rewright, CheckFailed, Error, "A counterexample, rules that loop, or a `forbid` that does not hold.");

fn raise(error: rewright::Error) -> PyErr {
    match error.kind() {
        ErrorKind::FailedCheck => CheckFailed::new_err(error.to_string()),
        ErrorKind::BadInput => Error::new_err(error.to_string()),
    }
}

/// Deeply nested input needs more stack than the thread that Python calls on may have.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> PyResult<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    /// Each name, with the text that stands for it if it is no file.
    rules: Vec<(String, Option<String>)>,
    with_rules: Vec<String>,
    skip: Vec<String>,
    params: Vec<(String, String)>,
    numerics: String,
    driver: String,
    target: Option<String>,
}

impl Options {
    fn builder(&self) -> PyResult<rewright::RulesBuilder> {
        let numerics = match self.numerics.as_str() {
            "exact" => Numerics::Exact,
            "rounding" => Numerics::Rounding,
            "fast-math" => Numerics::FastMath,
            other => {
                return Err(PyValueError::new_err(format!("numerics is exact, rounding or fast-math, not {other:?}")));
            }
        };
        let driver = match self.driver.as_str() {
            "greedy" => Driver::Greedy,
            "egraph" => Driver::Egraph,
            other => return Err(PyValueError::new_err(format!("driver is greedy or egraph, not {other:?}"))),
        };
        let mut builder = Rules::builder().numerics(numerics).driver(driver);
        builder = self.target.iter().fold(builder, |builder, name| builder.target(name));
        for (name, text) in &self.rules {
            builder = match text {
                Some(text) => builder.text(name, text),
                None => builder.load(name),
            };
        }
        builder = self.with_rules.iter().fold(builder, |builder, name| builder.with(name));
        builder = self.skip.iter().fold(builder, |builder, name| builder.skip(name));
        Ok(self.params.iter().fold(builder, |builder, (name, value)| builder.set(name, value)))
    }
}

type Rewrites = Vec<(String, usize)>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Output {
    portable: bool,
    target_version: Option<String>,
    inline_resources: bool,
}

/// Gives the rewritten module, as text or as a portable artifact, and how often each rule applied.
#[pyfunction]
fn apply<'py>(
    python: Python<'py>,
    module: &[u8],
    options: Options,
    output: Output,
) -> PyResult<(Bound<'py, PyBytes>, Rewrites)> {
    let builder = options.builder()?;
    let version =
        output.target_version.as_deref().map(str::parse::<Version>).transpose().map_err(PyValueError::new_err)?;
    let work = || {
        let rules = builder.compile()?;
        let mut program = rules.read("<program>", module.to_vec())?;
        if output.portable {
            program.set_target_version(version);
        }
        let Rewritten { mut program, rewrites, .. } = rules.apply(&program)?;
        if output.inline_resources {
            program.inline_resources()?;
        }
        Ok((if output.portable { program.serialize()? } else { program.to_string().into_bytes() }, rewrites))
    };
    let (bytes, rewrites) = python.detach(|| on_large_stack(work))?.map_err(raise)?;
    Ok((PyBytes::new(python, &bytes), rewrites))
}

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(python: Python<'_>, words: Vec<OsString>) -> PyResult<u8> {
    python.detach(|| on_large_stack(|| rewright::cli::run(words)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{CheckFailed, Error, apply, main};
}
