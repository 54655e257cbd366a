//! MLIR bytecode: the container, and the attributes and types of `builtin`. A dialect brings its own [`Encoding`].

pub mod codes;
mod encoding;
pub mod layout;
mod read;
pub mod wire;

pub use encoding::{Encoding, Versioned};
use ir::ops::Invalid;
pub use read::{Reader, opaque_type, read, spell_shape};

/// Why bytes can't be read as a module, as a clause about the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Error {
        Error(invalid.0)
    }
}

pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(wire::MAGIC)
}

/// The name of the tool that wrote some bytecode.
pub fn producer(bytes: &[u8]) -> Option<&str> {
    let mut header = wire::Cursor::new(bytes.strip_prefix(wire::MAGIC)?);
    header.number().ok()?;
    header.text().ok()
}
