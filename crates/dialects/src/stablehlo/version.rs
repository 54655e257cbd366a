//! Versions of StableHLO.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// A release of StableHLO, such as `1.15.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u32,
    minor: u32,
    patch: u32,
}

impl Version {
    pub const OLDEST: Version = Version::new(0, 9);
    /// Patch releases add nothing to the format, so those of this one are known too.
    pub const NEWEST: Version = Version::new(1, 27);

    pub(crate) const fn new(major: u32, minor: u32) -> Version {
        Version { major, minor, patch: 0 }
    }

    /// As `parse`, but takes releases after the newest that is known, which read all that it does.
    #[doc(hidden)]
    pub fn parse_any(text: &str) -> Result<Version, String> {
        let Some((Ok(major), Ok(minor), Ok(patch))) = text.split('.').map(str::parse).collect_tuple() else {
            return Err(format!("{text:?} is not a StableHLO version, such as {}", Version::default()));
        };
        Some(Version { major, minor, patch }).filter(|&version| version >= Version::OLDEST).ok_or_else(|| unknown(text))
    }

    /// The newest version of MLIR's container that this release reads.
    pub(crate) fn container(self) -> u64 {
        match (self.major, self.minor) {
            (0, ..10) => 0,
            (0, 10..12) => 1,
            (0, 12..14) => 3,
            (0, 14) => 4,
            _ => 6,
        }
    }
}

/// What `jax.export` writes in JAX 0.10.
impl Default for Version {
    fn default() -> Version {
        Version::new(1, 15)
    }
}

impl From<[u32; 3]> for Version {
    fn from([major, minor, patch]: [u32; 3]) -> Version {
        Version { major, minor, patch }
    }
}

impl From<Version> for [u32; 3] {
    fn from(Version { major, minor, patch }: Version) -> [u32; 3] {
        [major, minor, patch]
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Version, String> {
        let version = Version::parse_any(text)?;
        if (Version { patch: 0, ..version }) <= Version::NEWEST { Ok(version) } else { Err(unknown(text)) }
    }
}

fn unknown(version: &str) -> String {
    format!("StableHLO {version} is not supported, only {} to {}", Version::OLDEST, Version::NEWEST)
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
