//! What ops are. One [`OpDef`] has, or leads to, all that is known of an op, a [`Dialect`] is a set of them, and
//! a [`Registry`] is a set of those.

pub mod constraints;
mod def;
mod dialect;
mod eval;
mod field;
mod interfaces;
mod process;
mod registry;
mod site;
mod traits;
mod work;

pub use def::{Infer, Jump, Kernel, OpDef, OperandDef, Provenance, RegionDef, SEGMENTS, Verify};
pub use dialect::{Compares, Comparison, Dialect, DialectTraits, Directive, MemberNames, Members, Operator, Purpose};
pub use eval::{Call, Caveats, Datum, EvalError, Machine, spend};
pub use field::{Absent, BracketedDef, EnumDef, Field, FieldKind, StructField};
pub use interfaces::Interfaces;
pub use process::{Grid, Process, Route};
pub use registry::Registry;
pub use site::{Invalid, RegionType, Site};
pub use traits::Traits;
pub use work::{Cost, Work, estimated_elements, estimated_size};

pub use crate::ensure;
