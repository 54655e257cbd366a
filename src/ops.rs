//! The bundled ops, by name.

use ir::Name;
pub use ir::ops::*;

pub fn lookup(name: Name) -> Option<&'static OpDef> {
    Some(dialects::bundled().def(name)).filter(|def| def.is_native())
}

pub fn traits(name: Name) -> Traits {
    dialects::bundled().def(name).traits
}

pub fn all() -> impl Iterator<Item = &'static OpDef> {
    dialects::bundled().ops()
}
