//! Errors and warnings that point into source text, rendered by ariadne.

mod excerpt;
mod render;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The text of a rule file or a module, and what to call it in reports.
pub struct Source {
    pub name: String,
    pub text: String,
    line_ends: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
        Arc::new(Source { name: name.into(), text: text.into(), line_ends: OnceLock::new() })
    }

    /// Counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    /// From `offset` to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> Range<usize> {
        let rest = self.text.get(offset..).unwrap_or_default();
        offset..offset + rest.lines().next().unwrap_or_default().len()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub source: Arc<Source>,
    pub range: Range<usize>,
    pub message: String,
}

/// One report. Its first label is where the fault is.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, message: message.into(), labels: Vec::new(), notes: Vec::new(), help: None }
    }

    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message)
    }

    /// Says that `what` could not be read or written, and why, in the system's words.
    pub fn io(verb: &str, what: impl fmt::Display, error: &std::io::Error) -> Diagnostic {
        let cause = error.to_string();
        let cause = cause.split_once(" (os error").map_or(cause.as_str(), |(words, _)| words);
        Diagnostic::error(format!("cannot {verb} {what}: {cause}"))
    }

    pub fn label(mut self, source: &Arc<Source>, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { source: Arc::clone(source), range, message: message.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Suggests the candidate nearest to a misspelt name, if one is near.
    pub fn suggest<S: AsRef<str>>(self, written: &str, candidates: impl IntoIterator<Item = S>) -> Diagnostic {
        match nearest(written, candidates) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

/// The shortest candidate that `written` abbreviates, or else one that is a few edits away.
pub fn nearest<S: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    const SHORTEST_ABBREVIATION: usize = 3;
    let limit = written.len().div_ceil(3);
    let distance = |candidate: &str| match candidate.strip_prefix(written) {
        Some(rest) if written.len() >= SHORTEST_ABBREVIATION => {
            Some((0, !rest.chars().all(char::is_alphabetic), rest.len()))
        }
        // Lengths alone rule most out, and spare a huge name the quadratic comparison.
        _ if candidate.len().abs_diff(written.len()) > limit => None,
        _ => Some((strsim::damerau_levenshtein(written, candidate), false, candidate.len().abs_diff(written.len())))
            .filter(|&(edits, ..)| edits <= limit),
    };
    let ranked = candidates.into_iter().filter_map(|it| Some((distance(it.as_ref())?, it.as_ref().to_owned())));
    ranked.min().map(|(_, candidate)| candidate)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}
