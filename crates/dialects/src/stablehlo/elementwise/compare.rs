//! StableHLO's `compare`, `select` and `clamp`.

use draw::Drawn;
use ir::ops::constraints::{Class, compatible_elements, compatible_shapes, most_specific};
use ir::ops::{Call, Compares, Cost, EnumDef, EvalError, Field, FieldKind, Invalid, OpDef, Purpose, Site, ensure};
use ir::tensor::{Binary, Direction, Order, Tensor};
use ir::{Elem, Type, Types};
use mlir::text::WithSyntax;

use crate::shared::elementwise::{binary_on, common_type, computed, elementwise, named_operands, one, select};
use crate::stablehlo::recipes;

static DIRECTION: EnumDef = direction("stablehlo.comparison_direction");
static COMPARE_TYPE: EnumDef = compare_type("stablehlo.comparison_type");

pub const fn direction(kind: &'static str) -> EnumDef {
    EnumDef::new(kind, &["EQ", "NE", "GE", "GT", "LE", "LT"])
}

pub const fn compare_type(kind: &'static str) -> EnumDef {
    EnumDef {
        unset: Some("NOTYPE"),
        ..EnumDef::new(kind, &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED", "WEAKORDER"])
    }
}

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        elementwise("stablehlo.compare", &["lhs", "rhs"], infer_compare, |call| {
            compare(call, call.tensor(0)?, call.tensor(1)?)
        })
        .fields([
            Field::new("comparison_direction", FieldKind::Enum(&DIRECTION)),
            Field::new("compare_type", FieldKind::Enum(&COMPARE_TYPE))
                .default(|site| COMPARE_TYPE.attr(natural_compare_type(site))),
        ])
        .template("$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? attr-dict `:` functional-type(operands, results)")
        .serves(Purpose::Compare)
        .with(Compares("comparison_direction", ["EQ", "NE", "LT", "LE", "GT", "GE"]))
        .exact(Cost::Arithmetic)
        .drawn(recipes::elementwise::compare),
        elementwise("stablehlo.select", &["pred", "on_true", "on_false"], infer_select, select)
            .template("$pred `,` $on_true `,` $on_false attr-dict `:` custom<SelectOpType>")
            .exact(Cost::Arithmetic)
            .drawn(draw::elementwise::select),
        elementwise("stablehlo.clamp", &["min", "operand", "max"], infer_clamp, clamp)
            .template("$min `,` $operand `,` $max attr-dict `:` custom<SameOperandsAndResultType>")
            .exact(Cost::Arithmetic)
            .drawn(recipes::elementwise::clamp),
    ]
}

pub fn natural_compare_type(site: &Site<'_>) -> &'static str {
    match site.operands.first().and_then(|ty| ty.elem()) {
        Some(elem) if elem.is_unsigned() => "UNSIGNED",
        Some(elem) if elem.is_int() => "SIGNED",
        _ => "FLOAT",
    }
}

/// As in StableHLO's own verifier, any `compare_type` goes with any element type.
fn infer_compare(site: &Site<'_>) -> Result<Types, Invalid> {
    one(common_type(site, Class::TENSOR)?.with_element(Elem::Bool))
}

pub fn compare(call: &Call<'_>, lhs: &Tensor, rhs: &Tensor) -> Result<Tensor, EvalError> {
    let total = lhs.elem().is_float() && call.case("compare_type") == "TOTALORDER";
    // The total order puts a NaN at either end by its sign, which is left open.
    if total && (lhs.nan_spoils_run() || rhs.nan_spoils_run()) {
        call.caveats.unspecified.set(true);
    }
    let order = match call.case("compare_type") {
        "TOTALORDER" => Order::Total,
        "WEAKORDER" => Order::Weak,
        _ => Order::Partial,
    };
    let direction = Direction::from_name(call.case("comparison_direction"));
    computed(call, direction.and_then(|direction| lhs.compare(direction, order, rhs)))
}

fn check_scalar_or_shaped_as(ty: Type, name: &str, other: Type) -> Result<(), Invalid> {
    let fits = ty.rank() == Some(0) || compatible_shapes(ty, other);
    ensure!(fits, "needs `{name}` to be a scalar or have the shape of {other}, but it is {ty}");
    Ok(())
}

fn infer_select(site: &Site<'_>) -> Result<Types, Invalid> {
    let pred = site.operands[0];
    Class::BOOL.check(pred, "pred")?;
    named_operands(site).skip(1).try_for_each(|(ty, name)| Class::TENSOR.check(ty, name).map(drop))?;
    check_scalar_or_shaped_as(pred, "pred", site.operands[1])?;
    one(most_specific(&site.operands[1..])?)
}

fn infer_clamp(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = site.operands[1];
    for (ty, name) in named_operands(site) {
        Class::TENSOR.check(ty, name)?;
        ensure!(compatible_elements(ty, operand), "needs one element type, but has {ty} and {operand}");
        check_scalar_or_shaped_as(ty, name, operand)?;
    }
    one(operand)
}

fn clamp(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let operand = call.tensor(1)?;
    let spread = |limit: &Tensor| if limit.rank() == 0 { limit.splat(operand.shape()) } else { limit.clone() };
    let raised = binary_on(call, Binary::Maximum, operand, &spread(call.tensor(0)?))?;
    binary_on(call, Binary::Minimum, &raised, &spread(call.tensor(2)?))
}
