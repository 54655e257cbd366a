//! Compiled rules and the checks of rules, with results as tuples.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rewright::{Error, Explanation, Form, Found, Fuzzed, Program, Proved, Rewritten, Version};

use crate::options::{Checking, Options};
use crate::running::interruptibly;

type Pairs<T> = Vec<(String, T)>;
type FoundRow = (String, usize, Option<usize>, String, Pairs<String>);
type FuzzedRow = (String, &'static str, u64, u64, bool, Vec<String>);
type ProvedRow = (String, &'static str, Vec<(&'static str, String)>, bool, Vec<String>);
type SpellingRow = (String, Option<(String, Vec<String>)>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Output {
    /// `text`, `generic` or `portable`.
    form: String,
    target_version: Option<String>,
    inline_resources: bool,
}

#[pyclass(frozen)]
pub struct Rules(Arc<rewright::Rules>);

impl Rules {
    fn on_program<T: Send + 'static>(
        &self,
        python: Python<'_>,
        module: &[u8],
        work: impl FnOnce(&rewright::Rules, Program) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (rules, module) = (Arc::clone(&self.0), module.to_vec());
        interruptibly(python, move || work(&rules, rules.read("<program>", module)?))
    }
}

#[pymethods]
impl Rules {
    #[new]
    fn new(python: Python<'_>, options: Options) -> PyResult<Rules> {
        let builder = options.builder()?;
        interruptibly(python, || builder.compile()).map(|rules| Rules(Arc::new(rules)))
    }

    fn remarks(&self) -> Vec<String> {
        self.0.remarks()
    }

    /// Gives the rewritten module, and how often each rule applied.
    fn apply(&self, python: Python<'_>, module: &[u8], output: Output) -> PyResult<(Vec<u8>, Pairs<usize>)> {
        let version = output.target_version.as_deref().map(str::parse::<Version>).transpose();
        let version = version.map_err(PyValueError::new_err)?;
        self.on_program(python, module, move |rules, mut program| {
            if output.form == "portable" {
                program.set_target_version(version);
            }
            let Rewritten { mut program, rewrites, .. } = rules.apply(&program)?;
            if output.inline_resources {
                program.inline_resources()?;
            }
            let mut bytes = Vec::new();
            match output.form.as_str() {
                "portable" => bytes = program.serialize()?,
                "generic" => program.print(Form::Generic, &mut bytes).expect("a vector takes any bytes"),
                _ => bytes = program.to_string().into_bytes(),
            }
            Ok((bytes, rewrites))
        })
    }

    fn find(&self, python: Python<'_>, module: &[u8]) -> PyResult<Vec<FoundRow>> {
        let row = |Found { rule, arm, line, place, bindings, .. }| (rule, arm, line, place, bindings);
        self.on_program(python, module, move |rules, program| Ok(rules.find(&program)?.into_iter().map(row).collect()))
    }

    fn explain(
        &self,
        python: Python<'_>,
        module: &[u8],
        rule: Option<String>,
    ) -> PyResult<Vec<(String, usize, Vec<String>)>> {
        let row = |Explanation { rule, rewrites, reports, .. }| (rule, rewrites, reports);
        self.on_program(python, module, move |rules, program| {
            Ok(rules.explain(&program, rule.as_deref())?.into_iter().map(row).collect())
        })
    }

    fn report(&self, python: Python<'_>, module: &[u8]) -> PyResult<String> {
        self.on_program(python, module, |rules, program| rules.report(&program))
    }

    /// Spells what these rules make of the module.
    fn spell(&self, python: Python<'_>, module: &[u8]) -> PyResult<Option<SpellingRow>> {
        self.on_program(python, module, |rules, program| {
            Ok(rules.spell(&rules.apply(&program)?.program).map(|spelling| (spelling.expression, spelling.pattern)))
        })
    }
}

#[pyfunction]
pub fn fuzz(python: Python<'_>, options: Options, checking: Checking) -> PyResult<Vec<FuzzedRow>> {
    let (builder, effort) = (options.builder()?, checking.effort()?);
    let row = |Fuzzed { rule, verdict, fired, generated, passes, findings, .. }| {
        (rule, verdict.name(), fired, generated, passes, findings)
    };
    interruptibly(python, move || Ok(builder.fuzz(&effort)?.into_iter().map(row).collect()))
}

#[pyfunction]
pub fn prove(python: Python<'_>, options: Options, checking: Checking) -> PyResult<Vec<ProvedRow>> {
    let (builder, effort) = (options.builder()?, checking.effort()?);
    let row = |Proved { rule, verdict, arms, passes, findings, .. }| {
        (rule, verdict.name(), arms.into_iter().map(|(verdict, why)| (verdict.name(), why)).collect(), passes, findings)
    };
    interruptibly(python, move || Ok(builder.prove(&effort)?.into_iter().map(row).collect()))
}
