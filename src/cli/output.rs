//! Where results go: standard output, or a file that is written whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::error::Error;

const BUFFER_BYTES: usize = 1 << 16;

/// Sends what `fill` writes to `path`, or to standard output for `-` or no path.
///
/// A reader that closes its pipe has seen all that it wants, so that is no error.
pub fn write(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let (result, name) = match path.filter(|path| *path != Path::new("-")) {
        Some(path) => (File::create(path).and_then(|file| stream(file, fill)), path),
        None => (stream(io::stdout().lock(), fill), Path::new("standard output")),
    };
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::io("write", name.display(), &error).into())
        }
        _ => Ok(()),
    }
}

fn stream(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    fill(&mut out)?;
    out.flush()
}
