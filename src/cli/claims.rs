//! Which files a command may write: none that it reads, none twice, and none that is plainly something else.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use dialects::stablehlo::Export;
use flatbuffers::FLATBUFFERS_MAX_BUFFER_SIZE;
use ir::diagnostic::Diagnostic;
use mlir::bytecode::is_bytecode;

use super::{counterexamples, npy, output};
use crate::error::Error;
use crate::explain::Page;
use crate::lang::Library;

/// How much of a file tells what it is.
const HEAD_BYTES: u64 = 4096;

/// What a command writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Module,
    /// A module as a portable artifact, which may be inside a JAX export.
    Artifact,
    Report,
    Results,
    Json,
    Counterexample,
}

impl Product {
    fn name(self) -> &'static str {
        match self {
            Product::Module | Product::Artifact => "the module",
            Product::Report => "the report",
            Product::Results => "the results",
            Product::Json => "the JSON",
            Product::Counterexample => "a counterexample",
        }
    }

    /// Whether an earlier run could have written the file at `path`.
    fn may_replace(self, path: &Path) -> io::Result<bool> {
        let (mut file, mut head) = (File::open(path)?, Vec::new());
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let is_named = |names: &[&str]| {
            path.extension().is_some_and(|extension| names.iter().any(|name| extension.eq_ignore_ascii_case(name)))
        };
        Ok(match self {
            Product::Module => is_named(&["mlir", "mlirbc"]) || is_bytecode(&head) || starts_as_printed(&head),
            Product::Artifact => {
                Product::Module.may_replace(path)? || {
                    file.take(FLATBUFFERS_MAX_BUFFER_SIZE as u64).read_to_end(&mut head)?;
                    Export::is_one(&head)
                }
            }
            Product::Report => head.starts_with(Page::OPENING.as_bytes()),
            Product::Results if is_named(&["npy"]) => head.starts_with(npy::NPY_MAGIC),
            Product::Results => npy::holds_results(file),
            Product::Json => false,
            Product::Counterexample => counterexamples::is_marked(&head, file),
        })
    }
}

/// The printer opens with the module, or with the numbered alias of a location.
fn starts_as_printed(head: &[u8]) -> bool {
    let openings = ["module {", "module @", "module attributes {", "\"builtin.module\"(", "#loc = loc("];
    let head = String::from_utf8_lossy(head).replace(|c: char| c.is_ascii_digit(), "");
    openings.iter().any(|opening| head.starts_with(opening))
}

/// What all the names of one file have in common.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    /// Nothing for a terminal or `/dev/null`, which any number of outputs may share.
    fn of(path: &Path) -> io::Result<Option<Identity>> {
        #[cfg(unix)]
        if let Ok(metadata) = fs::metadata(path) {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            let inode = Identity::Inode(metadata.dev(), metadata.ino());
            return Ok((!metadata.file_type().is_char_device()).then_some(inode));
        }
        Ok(Some(Identity::Path(path.canonicalize().or_else(|_| output::resolve(path))?)))
    }

    /// Without a path, of standard output.
    fn of_output(path: Option<&Path>) -> io::Result<Option<Identity>> {
        let unnamed = || Identity::of(Path::new("/dev/stdout")).or_else(|_| Ok(Some(Identity::Path("-".into()))));
        path.map_or_else(unnamed, Identity::of)
    }
}

struct Source {
    identity: Identity,
    /// Why it must stay.
    role: &'static str,
    /// What may be written over it all the same.
    gives_way_to: &'static [Product],
}

/// The files of one run. Name all that it reads, and then claim each output before doing the work.
#[derive(Default)]
pub struct Claims {
    read: Vec<Source>,
    /// By name, since writing a file gives it a new identity.
    written: Vec<(Option<PathBuf>, Product)>,
}

impl Claims {
    /// `-` is standard input. Only a rewritten module may take its place.
    pub fn reads_module(&mut self, path: &Path) {
        let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
        self.add_source(path, "the module that is read", &[Product::Module, Product::Artifact]);
    }

    /// Every rule file of `library`, with those that were imported.
    pub fn reads_rules(&mut self, library: &Library) {
        let on_disk = library.files.iter().filter(|file| file.bundled.is_none());
        self.reads(on_disk.map(|file| &file.source.name), "a rule file in use");
    }

    pub fn reads(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>, role: &'static str) {
        paths.into_iter().for_each(|path| self.add_source(path.as_ref(), role, &[]));
    }

    fn add_source(&mut self, path: &Path, role: &'static str, gives_way_to: &'static [Product]) {
        // One socket may be both standard input and output, and holds nothing to lose.
        if path.is_file() {
            let identity = Identity::of(path).ok().flatten();
            self.read.extend(identity.map(|identity| Source { identity, role, gives_way_to }));
        }
    }

    /// Reserves `path`, or standard output as [`output::write`] does, or says why it must not be written.
    pub fn claim(&mut self, path: Option<&Path>, product: Product) -> Result<(), Error> {
        let path = output::named_file(path);
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let refuse = |why: String| Diagnostic::error(format!("cannot write {} to {name}: {why}", product.name()));
        let failed = |error: io::Error| Diagnostic::io("write", &name, &error);
        let Some(identity) = Identity::of_output(path).map_err(failed)? else { return Ok(()) };
        let is_same =
            |other: Option<&Path>| Identity::of_output(other).is_ok_and(|other| other.as_ref() == Some(&identity));
        if let Some((_, other)) = self.written.iter().find(|(other, _)| is_same(other.as_deref())) {
            let refusal = refuse(format!("it already takes {}", other.name()));
            return Err(refusal.help("give each output a file of its own").into());
        }
        let mut sources = self.read.iter().filter(|source| source.identity == identity);
        if let Some(source) = sources.clone().find(|source| !source.gives_way_to.contains(&product)) {
            return Err(refuse(format!("it is {}", source.role)).help("name another file").into());
        }
        if let Some(path) = path.filter(|_| sources.next().is_none())
            && let Some(old) = replaced(path).map_err(failed)?
            && !product.may_replace(&old).map_err(|error| Diagnostic::io("read", &name, &error))?
        {
            let refusal = refuse("it exists, and is not an earlier output of that kind".into());
            return Err(refusal.help("name another file, or delete that one first").into());
        }
        self.written.push((path.map(Into::into), product));
        Ok(())
    }
}

/// The file whose contents writing to `path` would discard.
fn replaced(path: &Path) -> io::Result<Option<PathBuf>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    let target = output::resolve(path)?;
    Ok((metadata.is_file() && metadata.len() > 0 && !output::is_descriptor(&target)).then_some(target))
}
