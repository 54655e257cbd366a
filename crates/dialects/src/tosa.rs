//! The one form of TOSA that no format can express. `rules/tosa/ops.rw` declares its ops.

use ir::ops::{Dialect, OpDef};
use mlir::text::WithSyntax;

use crate::scf::syntax::{read_while, write_while};

pub fn dialect() -> Dialect {
    Dialect::new("tosa", [OpDef::unknown("tosa.while_loop").syntax(read_while, write_while)])
}
