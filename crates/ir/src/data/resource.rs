//! What a file holds after its ops, and the constants whose elements lie there.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Name, SharedText};
use crate::name;

/// An entry of `{-# section: { group: { key: value } } #-}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// `dialect_resources` or `external_resources`
    pub section: Name,
    pub group: Name,
    pub key: Name,
    /// The value's text, with its quotes. A blob is `"0x…"`, and starts with a 32-bit alignment.
    /// It is empty for a key that the module mentions but does not define.
    pub text: SharedText,
}

impl Resource {
    pub(crate) fn blob(key: Name, text: SharedText) -> Resource {
        Resource { section: name!("dialect_resources"), group: name!("builtin"), key, text }
    }

    /// Whether `dense_resource` refers to it by its key.
    pub fn is_blob(&self) -> bool {
        self.section == name!("dialect_resources") && self.group == name!("builtin")
    }

    /// The hexadecimal digits after a blob's alignment.
    pub(super) fn digits(&self) -> Option<SharedText> {
        const START: usize = "\"0x04000000".len();
        let is_framed = self.text.starts_with("\"0x") && self.text.get(START..)?.ends_with('"');
        is_framed.then(|| self.text.slice(START..self.text.len() - 1))
    }
}

/// The key of a `dense_resource` whose elements are not at hand.
///
/// Tools write `__elided__` for any constant that they leave out, at times with a suffix, so such a handle equals only its own copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub key: Name,
    serial: u32,
}

impl Handle {
    pub fn new(key: Name) -> Handle {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Handle {
            key,
            serial: if key.as_str().starts_with("__elided__") { NEXT.fetch_add(1, Ordering::Relaxed) } else { 0 },
        }
    }
}
