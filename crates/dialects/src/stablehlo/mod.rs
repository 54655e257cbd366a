//! StableHLO, and the portable artifacts that it is stored in.

pub(crate) mod attributes;
pub mod bytecode;
pub(crate) mod control;
mod directives;
mod distributed;
pub(crate) mod elementwise;
pub(crate) mod linear;
mod movement;
mod random;
pub(crate) mod recipes;
pub(crate) mod syntax;
mod version;

use ir::ops::{Dialect, DialectTraits, MemberNames};

pub(crate) use self::bytecode::vhlo_dialect;
pub use self::bytecode::{Export, portable_version, write_portable};
pub use self::version::Version;

pub(crate) fn dialect() -> Dialect {
    let families = [control::ops, distributed::ops, elementwise::ops, linear::ops, movement::ops, random::ops];
    Dialect::new("stablehlo", families.into_iter().flat_map(|family| family()))
        .traits(DialectTraits::CLOSED | DialectTraits::GROWING | DialectTraits::DEQUANTIZES | DialectTraits::GRADUAL)
        .directives(directives::recognize)
        .versioned(|module, op| module.target.is_some_and(|target| bytecode::is_too_new(module, op, target.into())))
        .with(attributes::SYNTAX)
        .with(MemberNames(attributes::STRUCTS.iter().flat_map(|def| def.members).map(|(name, _)| *name).collect()))
        .with(recipes::FILLER)
        .with(interp::Topology(distributed::topology::grid))
        .with(bytecode::encoding())
}
