//! The contents of a file, which can be read as a module with one registry after another.

use std::ops::Range;
use std::sync::Arc;

use dialects::stablehlo::Export;
use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Registry;
use mlir::bytecode;

use super::{Program, SPLIT_MARKER};
use crate::encoding;
use crate::error::Error;

pub(crate) enum Unread {
    Text(Arc<Source>, Range<usize>),
    /// Bytecode or a JAX export, with its name.
    Binary(String, Vec<u8>),
}

impl Unread {
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Unread, Error> {
        if bytecode::is_bytecode(&bytes) || Export::is_one(&bytes) {
            return Ok(Unread::Binary(name.into(), bytes));
        }
        let source = encoding::decode(name, bytes)?;
        Ok(Unread::Text(Arc::clone(&source), 0..source.text.len()))
    }

    pub fn name(&self) -> &str {
        match self {
            Unread::Text(source, _) => &source.name,
            Unread::Binary(name, _) => name,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Unread::Text(source, range) => source.text[range.clone()].as_bytes(),
            Unread::Binary(_, bytes) => bytes,
        }
    }

    /// Each part between `// -----` lines. Reports keep the line numbers of the whole file.
    pub fn split(self) -> Vec<Unread> {
        let Unread::Text(source, _) = &self else { return vec![self] };
        parts(&source.text).into_iter().map(|part| Unread::Text(Arc::clone(source), part)).collect()
    }

    /// Refuses a file with nothing in it. A part of one may be empty.
    pub fn whole(self) -> Result<Unread, Error> {
        if !self.bytes().trim_ascii().is_empty() {
            return Ok(self);
        }
        let help = "if a command was to write it, see whether that command failed";
        Err(Diagnostic::error(format!("{} is empty", self.name())).help(help).into())
    }

    /// Whether it may hold ops of this dialect.
    pub fn mentions(&self, dialect: &str) -> bool {
        let end = if let Unread::Text(..) = self { "." } else { "\0" };
        memchr::memmem::find(self.bytes(), [dialect, end].concat().as_bytes()).is_some()
    }

    pub fn read(&self, registry: &Arc<Registry>) -> Result<Program, Error> {
        match self {
            Unread::Text(source, range) => Program::from_text(registry, source, range.clone()),
            Unread::Binary(name, bytes) if bytecode::is_bytecode(bytes) => {
                Program::from_bytecode(registry, name, bytes)
            }
            Unread::Binary(name, bytes) => {
                let unreadable = |error| Diagnostic::error(format!("cannot read the JAX export in {name}: {error}"));
                let artifact = Export::artifact(bytes).map_err(unreadable)?;
                let program = Program::from_bytecode(registry, name, &bytes[artifact.contents.clone()])?;
                Ok(Program { export: Some(Export::around(bytes, artifact, &program.module).into()), ..program })
            }
        }
    }
}

pub(super) fn parts(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for marker in memchr::memmem::find_iter(text.as_bytes(), SPLIT_MARKER) {
        let end = marker + SPLIT_MARKER.len();
        let before = text[..marker].trim_end_matches([' ', '\t']);
        let after = text[end..].trim_start_matches([' ', '\t']);
        if (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n')) {
            parts.push(start..marker);
            start = end;
        }
    }
    parts.push(start..text.len());
    parts
}
