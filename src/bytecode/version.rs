//! Versions of StableHLO.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// What a portable artifact has before its version, where other bytecode names the tool that wrote it.
const PRODUCER: &str = "StableHLO_v";

/// A release of StableHLO that rewright reads and writes, such as `1.15.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u32,
    minor: u32,
    patch: u32,
}

impl Version {
    pub const OLDEST: Version = Version::new(0, 9);
    /// Patch releases add nothing to the format, so those of this one are known too.
    pub const NEWEST: Version = Version::new(1, 20);

    pub(crate) const fn new(major: u32, minor: u32) -> Version {
        Version { major, minor, patch: 0 }
    }

    pub(super) fn of_producer(producer: &str) -> Result<Option<Version>, String> {
        producer.strip_prefix(PRODUCER).map(str::parse).transpose()
    }

    pub(super) fn producer(self) -> String {
        format!("{PRODUCER}{self}")
    }

    /// The newest version of MLIR's container that this release reads.
    pub(super) fn container(self) -> u64 {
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

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Version, String> {
        let Some((Ok(major), Ok(minor), Ok(patch))) = text.split('.').map(str::parse).collect_tuple() else {
            return Err(format!("{text:?} is not a StableHLO version, such as {}", Version::default()));
        };
        let known = Version::OLDEST..=Version::NEWEST;
        if !known.contains(&Version::new(major, minor)) {
            return Err(format!("StableHLO {text} is not supported, only {} to {}", known.start(), known.end()));
        }
        Ok(Version { major, minor, patch })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
