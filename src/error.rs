//! The one error of the public API.

use std::fmt;

use ir::diagnostic::Diagnostic;

/// Whose fault an [`Error`] is. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorKind {
    /// The input was understood and found wanting: a failed test, a counterexample, rules that loop.
    FailedCheck,
    /// The input is unreadable, invalid or past a limit.
    BadInput,
}

/// One or more reports. `Display` shows them all, without colour.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn bad_input(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error { kind: ErrorKind::BadInput, diagnostics: diagnostics.into_iter().collect() }
    }

    /// `diagnostics` may be empty, when the failure has been shown already.
    pub(crate) fn failed_check(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error { kind: ErrorKind::FailedCheck, diagnostics: diagnostics.into_iter().collect() }
    }

    /// Every value or, if any result is an error, all the errors as one.
    pub(crate) fn gather<T>(results: impl IntoIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
        let (values, errors): (Vec<T>, Vec<Error>) = itertools::Itertools::partition_result(results.into_iter());
        match errors.iter().map(Error::kind).max() {
            None => Ok(values),
            Some(kind) => Err(Error { kind, diagnostics: errors.into_iter().flat_map(|e| e.diagnostics).collect() }),
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every report, with terminal colours if `colour`.
    pub fn render(&self, colour: bool) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(colour)).collect()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::bad_input([diagnostic])
    }
}

impl From<Box<Diagnostic>> for Error {
    fn from(diagnostic: Box<Diagnostic>) -> Error {
        Error::bad_input([*diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Error {
        Error::bad_input(diagnostics)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
