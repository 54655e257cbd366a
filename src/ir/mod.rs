//! Ops, values, blocks and regions, with their types, attributes and locations.
//!
//! This layer knows no dialect. Names and types are interned for the life of the process, so they
//! are `Copy` and compare by address. Attributes can hold weights, so they are counted references.

mod attr;
mod clone;
mod dense;
mod elem;
mod excerpt;
mod float;
mod intern;
mod list;
mod location;
mod module;
mod symbols;
mod types;
mod uses;

pub use attr::{Attr, Dict};
pub use clone::Mapping;
pub use dense::Dense;
pub use elem::{Elem, Sign};
pub use excerpt::Excerpt;
pub use float::FloatKind;
pub use intern::Name;
pub(crate) use intern::name;
pub use list::Point;
pub use location::{Location, LocationKind};
pub use module::{Block, Checkpoint, Module, NewOp, Op, Origin, Region, Resource, Results, Value};
pub use types::{DYNAMIC, Quantized, Shape, Type, TypeKind, Types, element_count};
pub use uses::Use;
