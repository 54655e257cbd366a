//! The dialect interfaces by which bytecode is read.

use ir::{Attr, Dict, Module, Name, Op, Type};

use super::layout::{Layouts, Rows, Slot};
use super::{Reader, Result};

/// Decodes the attribute or type with this code, unless the code is unknown.
type Decode<T> = fn(&mut Reader<'_, '_>, u64) -> Result<Option<T>>;

/// How a dialect stores its attributes, its types and the properties of its ops.
pub struct Encoding {
    pub attr: Decode<Attr>,
    pub ty: Decode<Type>,
    pub layouts: Layouts,
}

impl Encoding {
    /// That of a dialect which has no attributes or types of its own.
    pub fn of_properties(rows: Rows) -> Encoding {
        Encoding { attr: |_, _| Ok(None), ty: |_, _| Ok(None), layouts: Layouts::new(rows) }
    }
}

type Upgrade = fn(Name, Option<Name>, &Dict) -> Result<(Name, Dict)>;

/// For a dialect that exists only in files. Each of its ops is turned into another as it is read.
pub struct Versioned {
    /// Refuses the name of a writer whose files can't be read.
    pub check_producer: fn(&str) -> Result<()>,
    /// The one layout of an op.
    pub slots: fn(Name) -> Result<&'static Vec<Slot>>,
    /// From an op's name, that of its parent and all its attributes, to the name and attributes that it stands for.
    pub upgrade: Upgrade,
    /// Runs once the module is whole, on the ops that were upgraded.
    pub finish: fn(&mut Module, &[Op]),
}
