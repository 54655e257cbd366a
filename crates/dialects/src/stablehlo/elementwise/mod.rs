//! Constants, and the ops that compute each element on its own.

mod accuracy;
mod arithmetic;
pub(crate) mod compare;
mod convert;

use ir::ops::{FieldKind, OpDef, Purpose};
use mlir::text::{ResultStems, WithSyntax};

use super::syntax;
use crate::shared::constant;

pub(crate) use self::accuracy::MODE as ACCURACY_MODE;

pub(super) fn ops() -> Vec<OpDef> {
    let constant = constant::op("stablehlo.constant", FieldKind::Elements, constant::infer_tensor)
        .serves(Purpose::Constant)
        .syntax(syntax::read_any_constant, syntax::write_any_constant)
        .with(ResultStems(syntax::constant_stem));
    [vec![constant], arithmetic::ops(), compare::ops(), convert::ops()].into_iter().flatten().collect()
}
