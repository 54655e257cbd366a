//! Names, types, attributes and locations.
//!
//! Names and types are interned for the life of the process, so they are `Copy` and compare by address. Attributes can
//! hold weights, so they are counted references.

mod affine;
mod attr;
mod container;
mod dense;
mod dict;
mod elem;
mod float;
mod intern;
mod location;
mod resource;
mod shared_text;
mod sparse;
pub mod spell;
mod structs;
mod types;
mod validity;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use attr::Attr;
pub use dense::{Dense, clear_spare_bits, decode_hex};
pub use dict::Dict;
pub use elem::{Elem, Sign};
pub use float::FloatKind;
pub use intern::Name;
pub use location::{Location, LocationKind};
pub use resource::{Handle, Resource};
pub use shared_text::SharedText;
pub use sparse::Sparse;
pub use structs::{BOUNDS, MemberKind, StructDef};
pub use types::{DYNAMIC, Quantized, Shape, Type, TypeKind, Types, element_count};

/// Runs one level of a recursion that follows the nesting of the input, on a stack with room for it.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
