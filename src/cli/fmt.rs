//! `rewright fmt`

use std::path::{Path, PathBuf};
use std::{fs, io};

use ir::diagnostic::Diagnostic;
use similar::TextDiff;

use super::{input, output};
use crate::encoding::{self, is_rule_file};
use crate::error::Error;
use crate::lang::syntax_error;

/// Lay out rule files in the standard style
///
/// Comments and blank lines stay. A list that ends in a comma keeps one element a line. A file with a syntax error
/// is reported and left alone.
#[derive(clap::Args)]
pub struct Args {
    /// Files to rewrite in place, or folders to search for .rw files; `-` filters standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// Change nothing; print a diff and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let mut files = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                find_rule_files(path, &mut files).map_err(|error| Diagnostic::io("read", path.display(), &error))?;
            } else {
                files.push(path.clone());
            }
        }
        if self.check && files.is_empty() {
            return Err(Diagnostic::error("nothing was checked: these folders hold no .rw file").into());
        }
        Error::gather(files.iter().map(|path| self.format(path))).map(drop)
    }

    fn format(&self, path: &Path) -> Result<(), Error> {
        let (name, bytes) = input::read(path)?;
        let uses_crlf = memchr::memchr(b'\n', &bytes).is_some_and(|newline| bytes[..newline].ends_with(b"\r"));
        let source = encoding::decode(name, bytes)?;
        let formatted = dsl::format(&source.text)
            .map_err(|errors| Error::bad_input(errors.into_iter().map(|error| syntax_error(&source, error))))?;
        if formatted == source.text && (self.check || path != Path::new("-")) {
            return Ok(());
        }
        if self.check {
            let diff = TextDiff::from_lines(&*source.text, formatted.as_str());
            output::write(None, |out| diff.unified_diff().header(&source.name, &source.name).to_writer(out))?;
            return Err(Error::failed_check([Diagnostic::error(format!("{} is not formatted", source.name))]));
        }
        let formatted = if uses_crlf { formatted.replace('\n', "\r\n") } else { formatted };
        output::write(Some(path), |out| out.write_all(formatted.as_bytes()))
    }
}

/// Adds the .rw files under `folder`, in order of name. Hidden folders and links to folders are not entered.
fn find_rule_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find_rule_files(&path, files)?;
        } else if is_rule_file(&path) {
            files.push(path);
        }
    }
    Ok(())
}
