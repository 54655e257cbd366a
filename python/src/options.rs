//! From the dictionaries that the package passes to the library's options.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rewright::{Argument, Driver, Effort, Numerics, Rules, RulesBuilder};

/// A name, with the text that stands for it if it is no file.
type Source = (String, Option<String>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    rules: Vec<Source>,
    with_rules: Vec<Source>,
    skip: Vec<String>,
    allow: Vec<String>,
    link: Vec<PathBuf>,
    params: Vec<(String, String)>,
    /// Each takes a list of integers, and gives a string or `None`.
    functions: Vec<(String, Py<PyAny>)>,
    numerics: String,
    driver: String,
    target: Option<String>,
}

fn call(function: &Py<PyAny>, arguments: &[Argument]) -> Option<Argument> {
    let integer = |argument: &Argument| if let Argument::Int(value) = argument { Some(*value) } else { None };
    let integers: Vec<i64> = arguments.iter().map(integer).collect::<Option<_>>()?;
    let text = Python::try_attach(|python| {
        let given = function.call1(python, (integers,)).and_then(|given| given.extract::<Option<String>>(python));
        given.map_err(|error| error.write_unraisable(python, Some(function.bind(python)))).ok()?
    });
    text?.map(Argument::Text)
}

impl Options {
    pub fn builder(self) -> PyResult<RulesBuilder> {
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
        builder = self.rules.iter().fold(builder, |builder, (name, text)| match text {
            Some(text) => builder.text(name, text),
            None => builder.load(name),
        });
        builder = self.with_rules.iter().fold(builder, |builder, (name, text)| match text {
            Some(text) => builder.with_text(name, text),
            None => builder.with(name),
        });
        for (name, function) in self.functions {
            builder = builder.function(&name, move |arguments| call(&function, arguments));
        }
        builder = self.skip.iter().fold(builder, |builder, name| builder.skip(name));
        builder = self.allow.iter().fold(builder, |builder, name| builder.allow(name));
        builder = self.link.into_iter().fold(builder, RulesBuilder::link);
        Ok(self.params.iter().fold(builder, |builder, (name, value)| builder.set(name, value)))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Checking {
    seed: u64,
    cases: Option<u64>,
    timeout: Option<f64>,
    solver_folders: Vec<PathBuf>,
}

impl Checking {
    pub fn effort(self) -> PyResult<Effort> {
        let Checking { seed, cases, timeout, solver_folders } = self;
        let timeout = timeout.map(|seconds| Duration::try_from_secs_f64(seconds.clamp(-1.0, 1e9))).transpose();
        let timeout = timeout.map_err(|_| PyValueError::new_err("timeout is a number of seconds"))?;
        Ok(Effort { seed, cases, timeout, solver_folders })
    }
}
