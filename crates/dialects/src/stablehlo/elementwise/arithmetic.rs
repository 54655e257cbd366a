//! StableHLO's arithmetic and logic.

use ir::ops::constraints::{Class, most_specific_shape};
use ir::ops::{Cost, Invalid, OpDef, Operator, Purpose, Site, Traits, ensure};
use ir::tensor::{Binary, Unary};
use ir::{Elem, Types};
use mlir::text::WithSyntax;

use super::accuracy;
use crate::shared::elementwise::{
    binary, common_type, complex_type, computed, declared_result, elementwise, named_operands, one, real_type, unary,
};

const LOGICAL: Class = Class::BOOL.union(Class::INT);
const REAL: Class = Class::FLOAT.union(Class::QUANTIZED);
const INEXACT: Class = Class::INEXACT.union(Class::QUANTIZED);
const SIGNED: Class = INEXACT.union(Class::SIGNED);
const NUMBER: Class = Class::NUMBER.union(Class::QUANTIZED);

const EXTREMUM: Traits = Traits::COMMUTATIVE.union(Traits::REFINABLE);

/// An op whose operand and result share a type of `class`, unless an inference is given instead.
macro_rules! unary {
    ($name:literal, $kernel:ident, infer = $infer:expr) => {
        elementwise(concat!("stablehlo.", $name), &["operand"], $infer, |call| unary(call, Unary::$kernel))
            .template("$operand attr-dict `:` custom<SameOperandsAndResultType>")
    };
    ($name:literal, $kernel:ident, $class:expr) => {
        unary!($name, $kernel, infer = |site| one(common_type(site, $class)?))
    };
}

macro_rules! binary {
    ($name:literal, $kernel:ident, infer = $infer:expr) => {
        elementwise(concat!("stablehlo.", $name), &["lhs", "rhs"], $infer, |call| binary(call, Binary::$kernel))
            .template("$lhs `,` $rhs attr-dict `:` custom<SameOperandsAndResultType>")
    };
    ($name:literal, $kernel:ident, $class:expr) => {
        binary!($name, $kernel, infer = |site| one(common_type(site, $class)?))
    };
}

/// A function whose accuracy a program may ask for.
macro_rules! approximate {
    ($name:literal, $kernel:ident) => {
        unary!($name, $kernel, infer = infer_approximate).fields([accuracy::field()]).rounding(Cost::Function)
    };
}

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        unary!("abs", Abs, infer = |site| one(real_type(common_type(site, SIGNED)?))).rounding(Cost::Arithmetic),
        unary!("negate", Negate, NUMBER).exact(Cost::Arithmetic).serves(Purpose::Operator(Operator::Negate)),
        unary!("sign", Sign, SIGNED).exact(Cost::Arithmetic),
        unary!("not", Not, LOGICAL).exact(Cost::Arithmetic),
        unary!("popcnt", CountOnes, Class::INT).exact(Cost::Arithmetic),
        unary!("count_leading_zeros", CountLeadingZeros, Class::INT).exact(Cost::Arithmetic),
        unary!("ceil", Ceil, REAL).exact(Cost::Arithmetic),
        unary!("floor", Floor, REAL).exact(Cost::Arithmetic),
        unary!("round_nearest_afz", RoundTiesAway, REAL).exact(Cost::Arithmetic),
        unary!("round_nearest_even", RoundTiesEven, REAL).exact(Cost::Arithmetic),
        unary!("real", RealPart, infer = infer_part).exact(Cost::Arithmetic),
        unary!("imag", ImaginaryPart, infer = infer_part).exact(Cost::Arithmetic),
        elementwise("stablehlo.is_finite", &["x"], infer_is_finite, |call| unary(call, Unary::IsFinite))
            .template("$x attr-dict `:` functional-type(operands, results)")
            .exact(Cost::Arithmetic),
        approximate!("sqrt", Sqrt).rounding(Cost::Quotient),
        approximate!("rsqrt", Rsqrt).rounding(Cost::Quotient),
        approximate!("cbrt", Cbrt),
        approximate!("exponential", Exp),
        approximate!("exponential_minus_one", ExpMinusOne),
        approximate!("exp2", Exp2),
        approximate!("log", Log),
        approximate!("log2", Log2),
        approximate!("log_plus_one", LogPlusOne),
        approximate!("logistic", Logistic),
        approximate!("sine", Sin),
        approximate!("cosine", Cos),
        approximate!("tan", Tan),
        approximate!("tanh", Tanh),
        binary!("add", Add, infer = infer_add)
            .traits(Traits::COMMUTATIVE | Traits::REFINABLE)
            .rounding(Cost::Arithmetic)
            .serves(Purpose::Operator(Operator::Add)),
        binary!("subtract", Subtract, NUMBER)
            .traits(Traits::REFINABLE)
            .rounding(Cost::Arithmetic)
            .serves(Purpose::Operator(Operator::Subtract)),
        binary!("multiply", Multiply, Class::TENSOR)
            .traits(Traits::COMMUTATIVE | Traits::REFINABLE)
            .rounding(Cost::Arithmetic)
            .serves(Purpose::Operator(Operator::Multiply)),
        binary!("divide", Divide, NUMBER)
            .traits(Traits::MAY_TRAP | Traits::REFINABLE)
            .rounding(Cost::Quotient)
            .serves(Purpose::Operator(Operator::Divide)),
        binary!("remainder", Remainder, NUMBER)
            .traits(Traits::MAY_TRAP | Traits::REFINABLE)
            .rounding(Cost::Quotient)
            .serves(Purpose::Operator(Operator::Remainder)),
        binary!("maximum", Maximum, Class::TENSOR).traits(EXTREMUM).exact(Cost::Arithmetic),
        binary!("minimum", Minimum, Class::TENSOR).traits(EXTREMUM).exact(Cost::Arithmetic),
        binary!("power", Power, NUMBER).rounding(Cost::Function),
        binary!("atan2", Atan2, INEXACT).rounding(Cost::Function),
        binary!("and", And, LOGICAL).traits(Traits::COMMUTATIVE).exact(Cost::Arithmetic),
        binary!("or", Or, LOGICAL).traits(Traits::COMMUTATIVE).exact(Cost::Arithmetic),
        binary!("xor", Xor, LOGICAL).traits(Traits::COMMUTATIVE).exact(Cost::Arithmetic),
        binary!("shift_left", ShiftLeft, Class::INT).exact(Cost::Arithmetic),
        binary!("shift_right_arithmetic", ShiftRightArithmetic, Class::INT).exact(Cost::Arithmetic),
        binary!("shift_right_logical", ShiftRightLogical, Class::INT).exact(Cost::Arithmetic),
        elementwise("stablehlo.fma", &["a", "b", "c"], infer_fma, |call| {
            computed(call, call.tensor(0)?.fma(call.tensor(1)?, call.tensor(2)?))
        })
        .template("$a `,` $b `,` $c attr-dict `:` custom<SameOperandsAndResultType>")
        .rounding(Cost::Arithmetic),
        elementwise("stablehlo.complex", &["lhs", "rhs"], infer_complex, |call| {
            computed(call, call.tensor(0)?.complex(call.tensor(1)?))
        })
        .template("$lhs `,` $rhs attr-dict `:` custom<ComplexOpType>")
        .exact(Cost::Arithmetic),
    ]
}

fn infer_part(site: &Site<'_>) -> Result<Types, Invalid> {
    one(real_type(common_type(site, Class::INEXACT)?))
}

fn infer_fma(site: &Site<'_>) -> Result<Types, Invalid> {
    one(common_type(site, Class::FLOAT)?)
}

fn infer_complex(site: &Site<'_>) -> Result<Types, Invalid> {
    one(complex_type(common_type(site, Class::FLOAT)?)?)
}

fn infer_is_finite(site: &Site<'_>) -> Result<Types, Invalid> {
    one(common_type(site, REAL)?.with_element(Elem::Bool))
}

fn infer_approximate(site: &Site<'_>) -> Result<Types, Invalid> {
    accuracy::check(site)?;
    one(common_type(site, INEXACT)?)
}

/// Unlike the other ops, `add` takes operands that are quantized per axis, and mixes granularities.
fn infer_add(site: &Site<'_>) -> Result<Types, Invalid> {
    let result = declared_result(site).unwrap_or(site.operands[0]);
    let Some(wanted) = result.quantized() else { return one(common_type(site, Class::TENSOR)?) };
    let mut per_axis = false;
    for (ty, name) in named_operands(site) {
        Class::ANY.check(ty, name)?;
        let given =
            ty.quantized().filter(|given| (given.storage, given.expressed) == (wanted.storage, wanted.expressed));
        ensure!(given.is_some(), "needs `{name}` stored and expressed as its result {result} is, but it is {ty}");
        let axis = given.and_then(|given| given.axis);
        ensure!(axis.is_none() || axis == wanted.axis, "needs its result quantized along the axis that `{name}` is");
        per_axis |= axis.is_some();
    }
    ensure!(per_axis || wanted.axis.is_none(), "has a result that is quantized per axis, but no such operand");
    Class::ANY.check(result, "result")?;
    one(most_specific_shape(&site.operands)?.with_element(result.element()))
}
