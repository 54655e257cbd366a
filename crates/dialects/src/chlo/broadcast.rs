//! CHLO's ops that broadcast their operands to one shape, as NumPy does.

use draw::Drawn;
use ir::ops::constraints::{Class, check_axes, compatible_elements, compatible_size};
use ir::ops::{Call, Cost, EnumDef, EvalError, Field, FieldKind, Infer, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Binary, Tensor};
use ir::{DYNAMIC, Elem, Shape, Type, Types};
use mlir::text::WithSyntax;

use super::special::check_tensor;
use crate::shared::elementwise::{Evaluate, binary_on, complex_type, computed, named_operands, one};
use crate::stablehlo::elementwise::compare::{compare, compare_type, direction, natural_compare_type};

static DIRECTION: EnumDef = direction("chlo.comparison_direction");
static COMPARE_TYPE: EnumDef = compare_type("chlo.comparison_type");

const AXES: &str = "broadcast_dimensions";
const TEMPLATE: &str = "operands attr-dict `:` functional-type(operands, results)";

macro_rules! binary {
    ($name:literal, $kernel:ident, $class:expr) => {
        entry(
            concat!("chlo.broadcast_", $name),
            |site| one(result_type(site, $class)?),
            |call| {
                let [lhs, rhs] = spread(call)?;
                binary_on(call, Binary::$kernel, &lhs, &rhs)
            },
        )
    };
}

fn entry(name: &str, infer: Infer, evaluate: Evaluate) -> OpDef {
    OpDef::new(name, &["lhs", "rhs"], infer)
        .drawn(super::recipes::broadcasting)
        .fields([Field::ints(AXES).optional()])
        .rounding(Cost::Serial)
        .template(TEMPLATE)
        .eval(evaluate)
        .symbolic()
}

pub(super) fn ops() -> Vec<OpDef> {
    const LOGICAL: Class = Class::BOOL.union(Class::INT);
    vec![
        binary!("add", Add, Class::ANY).traits(Traits::COMMUTATIVE),
        binary!("subtract", Subtract, Class::ANY),
        binary!("multiply", Multiply, Class::ANY).traits(Traits::COMMUTATIVE),
        binary!("divide", Divide, Class::ANY).traits(Traits::MAY_TRAP),
        binary!("remainder", Remainder, Class::ANY).traits(Traits::MAY_TRAP),
        binary!("maximum", Maximum, Class::ANY).traits(Traits::COMMUTATIVE),
        binary!("minimum", Minimum, Class::ANY).traits(Traits::COMMUTATIVE),
        binary!("power", Power, Class::ANY),
        binary!("atan2", Atan2, Class::ANY),
        binary!("and", And, LOGICAL).traits(Traits::COMMUTATIVE),
        binary!("or", Or, LOGICAL).traits(Traits::COMMUTATIVE),
        binary!("xor", Xor, LOGICAL).traits(Traits::COMMUTATIVE),
        binary!("shift_left", ShiftLeft, Class::ANY),
        binary!("shift_right_arithmetic", ShiftRightArithmetic, Class::ANY),
        binary!("shift_right_logical", ShiftRightLogical, Class::ANY),
        binary!("next_after", NextAfter, Class::ANY),
        binary!("polygamma", Polygamma, Class::ANY),
        binary!("zeta", Zeta, Class::FLOAT),
        entry("chlo.broadcast_complex", infer_complex, |call| {
            let [re, im] = spread(call)?;
            computed(call, re.complex(&im))
        }),
        entry("chlo.broadcast_compare", infer_compare, |call| {
            let [lhs, rhs] = spread(call)?;
            compare(call, &lhs, &rhs)
        })
        .fields([
            Field::new("comparison_direction", FieldKind::Enum(&DIRECTION)),
            Field::new("compare_type", FieldKind::Enum(&COMPARE_TYPE))
                .default(|site| COMPARE_TYPE.attr(natural_compare_type(site))),
        ])
        .drawn(crate::stablehlo::recipes::elementwise::compare),
        OpDef::new("chlo.broadcast_select", &["pred", "on_true", "on_false"], infer_select)
            .template(TEMPLATE)
            .eval(|call| {
                let [pred, on_true, on_false] = spread(call)?;
                computed(call, pred.select(&on_true, &on_false))
            })
            .symbolic()
            .exact(Cost::Serial)
            .drawn(draw::elementwise::select),
    ]
}

/// Where the axes of an operand of rank `from` lie among `to`: at the end, unless the op says where.
fn placement(site: &Site<'_>, from: usize, to: usize) -> Result<Shape, Invalid> {
    match site.fields.get(AXES).and_then(|axes| axes.as_ints()) {
        Some(axes) if from < to => {
            ensure!(axes.len() == from, "needs {from} axes in `{AXES}`, but has {}", axes.len());
            check_axes(axes, to, AXES)?;
            Ok(axes.into())
        }
        _ => Ok(((to - from) as i64..to as i64).collect()),
    }
}

fn common_shape(site: &Site<'_>, shapes: &[&[i64]]) -> Result<Shape, Invalid> {
    let mut common = Shape::from_elem(1, shapes.iter().map(|shape| shape.len()).max().unwrap_or(0));
    for shape in shapes {
        for (&size, axis) in shape.iter().zip(placement(site, shape.len(), common.len())?) {
            let known = &mut common[axis as usize];
            let fits = size == 1 || *known == 1 || compatible_size(size, *known);
            ensure!(fits, "cannot broadcast the sizes {known} and {size} together");
            if *known == 1 || *known == DYNAMIC && size != 1 {
                *known = size;
            }
        }
    }
    Ok(common)
}

/// The operands' common shape, around the elements of the last two, which must be of `class`.
fn result_type(site: &Site<'_>, class: Class) -> Result<Type, Invalid> {
    let last = site.operands[site.operands.len() - 1];
    for (ty, name) in named_operands(site).skip(site.operands.len() - 2) {
        check_tensor(ty, name, class)?;
        ensure!(compatible_elements(ty, last), "needs one element type, but has {ty} and {last}");
    }
    Ok(match site.operands.iter().map(|ty| ty.shape()).collect::<Option<Vec<_>>>() {
        Some(shapes) => last.with_shape(&common_shape(site, &shapes)?),
        None => Type::unranked(last.element()),
    })
}

fn infer_complex(site: &Site<'_>) -> Result<Types, Invalid> {
    one(complex_type(result_type(site, Class::FLOAT)?)?)
}

fn infer_compare(site: &Site<'_>) -> Result<Types, Invalid> {
    one(result_type(site, Class::ANY)?.with_element(Elem::Bool))
}

fn infer_select(site: &Site<'_>) -> Result<Types, Invalid> {
    check_tensor(site.operands[0], "pred", Class::BOOL)?;
    one(result_type(site, Class::ANY)?)
}

/// The operands, each in their common shape.
fn spread<const COUNT: usize>(call: &Call<'_>) -> Result<[Tensor; COUNT], EvalError> {
    let mut operands = call.tensors()?;
    let shape = common_shape(call, &operands.iter().map(Tensor::shape).collect::<Vec<_>>())?;
    call.reserve(&shape)?;
    for operand in operands.iter_mut().filter(|operand| operand.shape() != &shape[..]) {
        *operand = operand.broadcast(&shape, &placement(call, operand.rank(), shape.len())?);
    }
    operands.try_into().map_err(|_| Invalid(format!("takes {COUNT} operands")).into())
}
