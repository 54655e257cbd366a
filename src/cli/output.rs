//! Where results go: standard output, or a file that is written whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use ir::diagnostic::Diagnostic;
use tempfile::Builder;

use crate::error::Error;

const BUFFER_BYTES: usize = 1 << 16;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Sends what `fill` writes to `path`, or to standard output for `-` or no path.
///
/// A reader that closes its pipe has seen all that it wants, so that is no error.
pub fn write(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let (result, name) = match named_file(path) {
        Some(path) => (write_file(path, fill), path),
        None => (stream(io::stdout().lock(), fill), Path::new("standard output")),
    };
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::io("write", name.display(), &error).into())
        }
        _ => Ok(()),
    }
}

/// `path`, unless it stands for standard output.
pub fn named_file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(path))
}

fn stream(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    fill(&mut out)?;
    out.flush()
}

fn write_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Opening it first refuses a folder or a read-only file, as writing in place would.
    let existing = match File::options().append(true).open(path) {
        Ok(file) => Some((file.metadata()?, file)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = resolve(path)?;
    let old = match existing {
        Some((metadata, file)) if is_descriptor(&target) || !metadata.is_file() => return stream(file, fill),
        existing => existing.map(|(metadata, _)| metadata),
    };
    // `tempfile`'s own files are private, and a new output should have the usual permissions.
    let folder = target.parent().unwrap_or(&target);
    let draft = Builder::new().prefix(".rewright-").make_in(folder, |name| File::create_new(name))?;
    old.iter().try_for_each(|old| inherit(draft.as_file(), old))?;
    stream(draft.as_file(), fill)?;
    Ok(draft.into_temp_path().persist(target)?)
}

/// Whether a [resolved](resolve) path names a file that is open already, which is appended to and not replaced.
pub fn is_descriptor(target: &Path) -> bool {
    target.starts_with("/proc") || target.starts_with("/dev/fd")
}

/// The one path of the file that `path` leads to, which need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        match fs::read_link(&path) {
            Ok(link) if !folder.starts_with("/proc") => path = folder.join(link),
            // Kept as it is, a path that ends in a slash fails as the folder that it claims to be.
            _ if path.as_os_str().as_encoded_bytes().ends_with(b"/") => return Ok(path),
            _ => return Ok(folder.join(path.file_name().unwrap_or_default())),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    if file.metadata()?.permissions() == old.permissions() { Ok(()) } else { file.set_permissions(old.permissions()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_midway_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.mlir");
        fs::write(&path, "precious").unwrap();
        let entries = || fs::read_dir(&folder).unwrap().count();
        let error = write(Some(&path), |out| {
            out.write_all(&[b'x'; 4 * BUFFER_BYTES])?;
            assert_eq!(fs::read_to_string(&path)?, "precious");
            Err(ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("out.mlir: no storage space"));
        assert_eq!((fs::read_to_string(&path).unwrap().as_str(), entries()), ("precious", 1));
    }
}
