//! MLIR's source locations.

use std::sync::Arc;

use super::Attr;

/// Where an op came from. The default is `loc(unknown)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(Option<Arc<LocationKind>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LocationKind {
    /// `"file":line:column to end_line:end_column`. A point ends where it starts.
    File {
        file: Arc<[u8]>,
        line: u32,
        column: u32,
        end_line: u32,
        end_column: u32,
    },
    /// `"name"(child)`
    Name {
        name: Arc<[u8]>,
        child: Location,
    },
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused {
        parts: Vec<Location>,
        metadata: Option<Attr>,
    },
}

/// Rewrites feed one another, so without a bound a long chain would fuse quadratically many parts.
const MOST_FUSED_PARTS: usize = 16;

impl Location {
    pub const UNKNOWN: Location = Location(None);

    pub fn new(kind: LocationKind) -> Location {
        Location(Some(Arc::new(kind)))
    }

    /// Nothing, if the location is unknown.
    #[inline]
    pub fn kind(&self) -> Option<&LocationKind> {
        self.0.as_deref()
    }

    /// Equal for clones of one location, and cheaper than comparing or hashing contents.
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |kind| Arc::as_ptr(kind).addr())
    }

    /// One flat location for an op that was made from several.
    pub fn fuse<'a>(locations: impl IntoIterator<Item = &'a Location>) -> Location {
        let flattened = locations.into_iter().flat_map(|location| match location.kind() {
            Some(LocationKind::Fused { parts, metadata: None }) => parts.as_slice(),
            Some(_) => std::slice::from_ref(location),
            None => &[],
        });
        let mut parts: Vec<Location> = Vec::new();
        for part in flattened {
            if parts.len() < MOST_FUSED_PARTS && !parts.iter().any(|seen| seen.identity() == part.identity()) {
                parts.push(part.clone());
            }
        }
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or_default(),
            _ => Location::new(LocationKind::Fused { parts, metadata: None }),
        }
    }
}
