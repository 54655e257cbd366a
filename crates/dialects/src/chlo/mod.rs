//! CHLO: the ops that frameworks emit on the way to StableHLO.

mod broadcast;
mod ragged;
mod recipes;
mod scan;
mod special;
mod syntax;

use draw::Drawn;
use ir::ops::{Cost, Dialect, DialectTraits, Field, FieldKind, Invalid, OpDef, Site, Traits, ensure};
use ir::{Attr, Types};
use mlir::bytecode::layout::Rows;
use mlir::bytecode::{self, Encoding, Reader};
use mlir::text::DialectSyntax;

use crate::shared::constant;
use crate::shared::elementwise::one;
use crate::stablehlo::bytecode::{DIRECTIONS, ORDERS, case};

const LAYOUTS: Rows = &[
    (
        "broadcast_add broadcast_and broadcast_atan2 broadcast_complex broadcast_divide broadcast_maximum \
         broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma broadcast_power \
         broadcast_remainder broadcast_shift_left broadcast_shift_right_arithmetic broadcast_shift_right_logical \
         broadcast_subtract broadcast_xor broadcast_zeta",
        "broadcast_dimensions?",
    ),
    ("broadcast_compare", "broadcast_dimensions? compare_type? comparison_direction"),
    ("constant constant_like", "value"),
    ("ragged_dot", "precision_config? ragged_dot_dimension_numbers"),
    ("scan", "dimension is_associative? is_reverse? operandSegmentSizes*2 resultSegmentSizes*2 scan_dim_size?"),
    ("top_k", "k"),
    ("top_k", "is_stable? k"),
];

pub fn dialect() -> Dialect {
    let constants = vec![
        constant::op("chlo.constant", FieldKind::Elements, constant::infer_tensor),
        OpDef::new("chlo.constant_like", &["operand"], infer_like)
            .fields([Field::new("value", FieldKind::Any)])
            .traits(Traits::ELEMENTWISE)
            .exact(Cost::Indexing)
            .eval(|call| Ok(constant::evaluate(call)?.splat(call.tensor(0)?.shape())))
            .symbolic()
            .drawn(recipes::constant_like),
    ];
    let syntax = DialectSyntax {
        attr: |p, name| match name {
            "chlo" => Ok(p.dialect_enum(name)),
            _ if name == ragged::DIMENSIONS.name => p.between("<", ">", |p| p.members(&ragged::DIMENSIONS)).map(Some),
            _ => Ok(None),
        },
        ty: |_| Ok(None),
    };
    Dialect::new(
        "chlo",
        [constants, special::ops(), broadcast::ops(), ragged::ops(), scan::ops()].into_iter().flatten(),
    )
    .extends("stablehlo")
    .traits(DialectTraits::DEQUANTIZES | DialectTraits::GRADUAL)
    .with(syntax)
    .with(Encoding { attr: decode_attr, ..Encoding::of_properties(LAYOUTS) })
}

fn decode_attr(reader: &mut Reader<'_, '_>, code: u64) -> bytecode::Result<Option<Attr>> {
    match code {
        0 => case(reader, "chlo.comparison_direction", DIRECTIONS).map(Some),
        1 => case(reader, "chlo.comparison_type", ORDERS).map(Some),
        _ => Ok(None),
    }
}

fn infer_like(site: &Site<'_>) -> Result<Types, Invalid> {
    let (operand, element) = (site.operands[0], constant::value_type(site)?);
    ensure!(operand.is_tensor(), "needs a tensor as `operand`, but it is {operand}");
    ensure!(!element.is_tensor(), "needs a number as `value`, but has a {element}");
    one(operand.with_element(element))
}
