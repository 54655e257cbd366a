//! A module that has been read and verified.

pub mod running;
#[cfg(test)]
mod tests;
mod unread;

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use dialects::stablehlo::{self, Export, Version};
use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Registry;
use ir::verify::{self, Violation};
use ir::{Module, Op};
use mlir::bytecode;
use mlir::text::{self, Form};

pub(crate) use self::unread::Unread;
use crate::encoding::{EXPORT_HELP, is_rule_file};
use crate::error::Error;

/// The line that parts the modules of one file.
pub(crate) const SPLIT_MARKER: &str = "// -----";

/// A verified MLIR module. `Display` prints it as MLIR does.
#[derive(Clone)]
pub struct Program {
    pub(crate) module: Module,
    /// What the offsets of its ops point into.
    pub(crate) source: Arc<Source>,
    /// That of the artifact which it was read from.
    pub(crate) version: Option<Version>,
    /// What JAX saved around that artifact.
    pub(crate) export: Option<Arc<Export>>,
}

impl Program {
    /// Reads a file with just these ops.
    pub(crate) fn read(registry: &Arc<Registry>, name: &str, bytes: Vec<u8>) -> Result<Program, Error> {
        Unread::new(name, bytes)?.whole()?.read(registry)
    }

    fn from_bytecode(registry: &Arc<Registry>, name: &str, bytes: &[u8]) -> Result<Program, Error> {
        let unreadable = |error| Diagnostic::error(format!("cannot read the bytecode in {name}: {error}"));
        let program = Program::verified(bytecode::read(registry, bytes).map_err(unreadable)?, Source::new(name, ""))?;
        Ok(Program { version: stablehlo::portable_version(bytes), ..program })
    }

    fn from_text(registry: &Arc<Registry>, source: &Arc<Source>, range: Range<usize>) -> Result<Program, Error> {
        let module = text::parse(registry, source, range.clone())
            .map_err(|error| other_language(source, range).unwrap_or(*error))?;
        Program::verified(module, Arc::clone(source))
    }

    pub(crate) fn verified(module: Module, source: Arc<Source>) -> Result<Program, Error> {
        let program = Program { module, source, version: None, export: None };
        match verify::verify(&program.module) {
            Ok(()) => Ok(program),
            Err(violation) => Err(program.report(&violation).into()),
        }
    }

    /// Makes each `dense_resource` constant a `dense` one, which is all that XLA takes. It is an error if a blob was
    /// elided, is missing or does not fit its type.
    pub fn inline_resources(&mut self) -> Result<(), Error> {
        let Some((op, key)) = self.module.inline_resources() else { return Ok(()) };
        let fault = format!("cannot inline the resource `{key}`: it is not in the module or does not fit its type");
        Err(self.point_at(Diagnostic::error(fault), op, "used here").into())
    }

    /// Writes the module as text.
    pub fn print(&self, form: Form, out: &mut dyn io::Write) -> io::Result<()> {
        text::print(&self.module, form, out)
    }

    /// The module as a portable artifact, which StableHLO `version` and every later one can read.
    pub fn to_portable(&self, version: Version) -> Result<Vec<u8>, Error> {
        stablehlo::write_portable(&self.module, version).map_err(|violation| self.report(&violation).into())
    }

    /// The version that [`serialize`](Self::serialize) writes: the one that was set, or else that of the artifact
    /// which the module came in, or else the default.
    pub fn target_version(&self) -> Version {
        self.module.target.map(Version::from).or(self.version).unwrap_or_default()
    }

    /// Says that the module is to be written for `version`, or for its own if that is `None`. From then on, a rule
    /// does not apply where its replacement would need a later one.
    pub fn set_target_version(&mut self, version: Option<Version>) {
        self.module.target = Some(version.or(self.version).unwrap_or_default().into());
    }

    /// The module as a portable artifact of its [`target_version`](Self::target_version). If it came in a JAX export,
    /// this is that export with the artifact in place of its own.
    pub fn serialize(&self) -> Result<Vec<u8>, Error> {
        let artifact = self.to_portable(self.target_version())?;
        let Some(export) = &self.export else { return Ok(artifact) };
        export.with(&self.module, &artifact).map_err(|error| {
            let report = Diagnostic::error(format!("cannot write the module back into its JAX export: {error}"));
            report.help("for the module alone, write it as text").into()
        })
    }

    pub(crate) fn report(&self, violation: &Violation) -> Diagnostic {
        let invalid = Diagnostic::error(format!("`{}` {}", self.module.name(violation.op), violation.reason));
        self.point_at(invalid, violation.op, "in this op")
    }

    /// Adds a label where `op` was written or, if it has no place in the text, a note that shows it.
    pub(crate) fn point_at(&self, diagnostic: Diagnostic, op: Op, message: &str) -> Diagnostic {
        match self.module.offset(op) {
            Some(offset) => diagnostic.label(&self.source, self.source.rest_of_line(offset as usize), message),
            None => diagnostic.note(format!("{message}: {}", text::describe(&self.module, &[op]).trim_end())),
        }
    }
}

/// Names the language of a text that did not parse, if its first line of code gives it away.
fn other_language(source: &Arc<Source>, range: Range<usize>) -> Option<Diagnostic> {
    const RULE_FILE: (&str, &str) =
        ("a rule file", "rules go after `--rules`: `rewright apply model.mlir --rules my.rw`");
    let mut code = source.text[range.clone()].trim_start();
    while code.starts_with("//") {
        code = code.split_once('\n')?.1.trim_start();
    }
    let (language, help) = match *code.split_ascii_whitespace().take(2).collect::<Vec<_>>() {
        ["HloModule" | "ENTRY", ..] => ("XLA's HLO text", EXPORT_HELP),
        ["{", "lambda"] => ("a jaxpr", EXPORT_HELP),
        ["node" | "meta_graphs" | "saved_model_schema_version:", ..] => ("a protobuf in text form", EXPORT_HELP),
        ["use" | "pub" | "rule" | "pat" | "fn" | "op" | "class" | "set" | "pipeline" | "retype" | "param", _] => {
            RULE_FILE
        }
        _ if code.starts_with("#[") || is_rule_file(&source.name) => RULE_FILE,
        _ => return None,
    };
    let report = Diagnostic::error(format!("{} is {language}, not an MLIR module", source.name));
    Some(report.label(source, source.rest_of_line(range.end - code.len()), "this is not MLIR").help(help))
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.print(Form::Custom, &mut text).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("source", &self.source).finish_non_exhaustive()
    }
}
