//! Files as people save them, turned into UTF-8 with `\n` line ends.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;
use ir::diagnostic::{Diagnostic, Source};

/// The first bytes of binary formats that get mistaken for a module, and what to call each.
const SIGNATURES: [(&[u8], &str); 8] = [
    (b"ML\xefR", "MLIR bytecode"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\xfd7zXZ\0", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"\x89HDF", "an HDF5 file"),
    (b"\x7fELF", "an executable"),
];

/// What to tell someone who has a model in another format.
pub const EXPORT_HELP: &str = "a module must be MLIR; from JAX, save `jax.jit(f).lower(x).as_text()`";

/// How many bytes tell text from binary data.
const SAMPLE_BYTES: usize = 512;

/// Decodes UTF-8, or UTF-16 with a byte-order mark. The mark and the `\r` of each `\r\n` are dropped.
pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Arc<Source>, Box<Diagnostic>> {
    let name = name.into();
    let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
    if let Some(format) = binary_format(if encoding == UTF_8 { &bytes } else { text.as_bytes() }) {
        return Err(Diagnostic::error(format!("{name} is {format}, not text"))
            .note("text is UTF-8, or UTF-16 with a byte-order mark, and holds no control or colour codes")
            .help(EXPORT_HELP)
            .into());
    }
    if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let span = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
        return Err(Diagnostic::error(format!("{name} is not {}", encoding.name()))
            .label(&Source::new(&name, text), span, "this character is damaged or cut short")
            .help("save the file as UTF-8")
            .into());
    }
    // A model may fill half the memory, so plain UTF-8 is not copied.
    let is_plain = encoding == UTF_8 && text.len() == bytes.len();
    let mut bytes = if is_plain { bytes } else { text.into_owned().into_bytes() };
    drop_carriage_returns(&mut bytes);
    Ok(Source::new(name, String::from_utf8(bytes).expect("the bytes have been decoded")))
}

/// The bytes of a file, or a report that names it.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Box<Diagnostic>> {
    let bytes = File::open(path).and_then(|file| read_unchanged(&file, || file.metadata()));
    bytes.map_err(|error| Diagnostic::io("read", path.display(), &error).into())
}

/// All of `source`. It is an error if `metadata` shows a file that was written to meanwhile, since the bytes could be a
/// mix of two versions.
pub fn read_unchanged(mut source: impl Read, metadata: impl Fn() -> io::Result<Metadata>) -> io::Result<Vec<u8>> {
    let version = || metadata().ok().filter(Metadata::is_file).map(|file| (file.len(), file.modified().ok()));
    let (before, mut bytes) = (version(), Vec::new());
    source.read_to_end(&mut bytes)?;
    if version() == before { Ok(bytes) } else { Err(io::Error::other("it changed while it was being read")) }
}

fn binary_format(bytes: &[u8]) -> Option<&'static str> {
    if let Some((_, format)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Some(format);
    }
    let is_control = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace();
    bytes.iter().take(SAMPLE_BYTES).any(is_control).then(|| match bytes {
        [_, _, _, _, b'T', b'F', b'L', b'3', ..] => "a TensorFlow Lite flatbuffer",
        // The tag of a low-numbered field that holds a number or a nested message.
        [tag @ 8..=0x3a, ..] if matches!(tag & 7, 0 | 2) => "binary data, probably a protobuf",
        _ => "binary data",
    })
}

fn drop_carriage_returns(bytes: &mut Vec<u8>) {
    // With `\r` alone between lines, the first comment would swallow the rest of the file.
    if memchr::memchr(b'\n', bytes).is_none() {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let finder = memchr::memmem::Finder::new("\r\n");
    let Some(mut kept) = finder.find(bytes) else { return };
    let mut next = kept + 1;
    while next < bytes.len() {
        let end = finder.find(&bytes[next..]).map_or(bytes.len(), |length| next + length);
        bytes.copy_within(next..end, kept);
        kept += end - next;
        next = end + 1;
    }
    bytes.truncate(kept);
}

/// Whether a name is the path of a rule file. Some systems save names in capitals.
pub fn is_rule_file(name: impl AsRef<Path>) -> bool {
    name.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rw"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives no bytes, and empties a file when asked for some.
    struct Meddler<'a>(&'a Path);

    impl Read for Meddler<'_> {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            std::fs::write(self.0, "").map(|()| 0)
        }
    }

    #[test]
    fn a_file_that_changes_while_it_is_read_is_refused() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&path, "old weights").unwrap();
        let file = File::open(&path).unwrap();
        let error = read_unchanged((&file).take(3).chain(Meddler(&path)).chain(&file), || file.metadata());
        assert!(error.unwrap_err().to_string().contains("changed while"));
    }
}
