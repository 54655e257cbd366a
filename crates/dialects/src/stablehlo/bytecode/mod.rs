//! StableHLO in bytecode, and portable artifacts in and out.
//!
//! An artifact is bytecode whose ops, types and attributes are those of VHLO, the versioned copy of StableHLO.
//! VHLO never appears in a module: it is converted as it is read and as it is written.

mod codes;
mod export;
mod layouts;
mod read;
mod vhlo;
mod write;

use ir::ops::Dialect;
use mlir::bytecode::{Encoding, Error, Result, Versioned, producer};

use self::vhlo::Revision;
use super::Version;

pub(crate) use self::codes::{DIRECTIONS, ORDERS};
pub use self::export::Export;
pub(crate) use self::read::case;
pub(super) use self::write::is_too_new;
pub use self::write::write_portable;

/// What a portable artifact has before its version, where other bytecode names the tool that wrote it.
const PRODUCER: &str = "StableHLO_v";

pub(super) fn encoding() -> Encoding {
    Encoding { attr: read::stablehlo_attr, ty: read::stablehlo_type, ..Encoding::of_properties(layouts::LAYOUTS) }
}

pub(crate) fn vhlo_dialect() -> Dialect {
    let versioned = Versioned {
        check_producer: |producer| version_of(producer).map(drop),
        slots: |op| Ok(&Revision::named(op)?.slots),
        upgrade: |op, parent, stored| {
            Revision::named(op).and_then(|it| Ok((it.op_inside(parent), it.upgrade(stored)?)))
        },
        finish: vhlo::tidy,
    };
    let encoding = Encoding { attr: read::vhlo_attr, ty: read::vhlo_type, ..Encoding::of_properties(&[]) };
    Dialect::new("vhlo", []).with(encoding).with(versioned)
}

/// The version of a portable artifact. Other bytes have none.
pub fn portable_version(bytes: &[u8]) -> Option<Version> {
    version_of(producer(bytes)?).ok()?
}

fn version_of(producer: &str) -> Result<Option<Version>> {
    producer.strip_prefix(PRODUCER).map(Version::parse_any).transpose().map_err(Error)
}
