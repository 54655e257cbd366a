//! `rewright._native`. The package around it holds the documented API.

mod options;
mod rules;
mod running;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(python: Python<'_>, words: Vec<OsString>) -> PyResult<u8> {
    running::interruptibly(python, || Ok(rewright::cli::run(words)))
}

#[pyfunction]
fn format(rules: &str) -> Option<String> {
    rewright::format(rules)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::rules::{Rules, fuzz, prove};
    #[pymodule_export]
    use super::running::{CheckFailed, Error};
    #[pymodule_export]
    use super::{format, main};
}
