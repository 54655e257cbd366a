//! Text that is shared with the file it came from.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::diagnostic::Source;

/// A part of a source, so that gigabytes of weights need no second copy.
#[derive(Clone, Debug)]
pub struct SharedText {
    source: Arc<Source>,
    range: Range<usize>,
}

impl SharedText {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> SharedText {
        SharedText { source: Arc::clone(source), range }
    }

    pub fn slice(&self, part: Range<usize>) -> SharedText {
        SharedText::new(&self.source, self.range.start + part.start..self.range.start + part.end)
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> SharedText {
        SharedText { range: 0..text.len(), source: Source::new("", text) }
    }
}

impl Deref for SharedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}

impl PartialEq for SharedText {
    fn eq(&self, other: &SharedText) -> bool {
        std::ptr::eq::<str>(&**self, &**other) || **self == **other
    }
}
