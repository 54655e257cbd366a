//! MLIR's `math`: the functions that `arith` lacks.

use draw::Drawn;
use ir::ops::{Call, Cost, Dialect, DialectTraits, EvalError, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Binary, Direction, Order, Scalar, Tensor, Unary};
use ir::{Elem, Sign, Types};
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::WithSyntax;

use crate::arith::{Kind, exactly, operand_type, same_type, viewed, with_fast_math};
use crate::shared::elementwise::{Evaluate, binary, binary_on, computed, elementwise, note_unspecified, unary};

const LAYOUTS: Rows = &[(
    "absf acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 floor fma fpowi \
     isfinite isinf isnan isnormal log log10 log1p log2 powf round roundeven rsqrt sin sinh sqrt tan tanh trunc",
    "fastmath?",
)];

fn float(name: &str, operands: &[&'static str], evaluate: Evaluate) -> OpDef {
    with_fast_math(elementwise(name, operands, |site| same_type(site, Kind::Float), evaluate), evaluate)
        .template("operands (`fastmath` `` $fastmath^)? attr-dict `:` custom<SameOperandsAndResultType>")
        .rounding(Cost::Function)
}

fn int(name: &str, operands: &[&'static str], evaluate: Evaluate) -> OpDef {
    elementwise(name, operands, |site| same_type(site, Kind::IntOrIndex), evaluate)
        .template("operands attr-dict `:` custom<SameOperandsAndResultType>")
        .exact(Cost::Arithmetic)
}

fn test(name: &str, evaluate: Evaluate) -> OpDef {
    let infer = |site: &Site<'_>| exactly(site, operand_type(site, Kind::Float)?.with_element(Elem::Bool));
    with_fast_math(elementwise(name, &["operand"], infer, evaluate), evaluate)
        .template("$operand attr-dict `:` type($operand)")
        .exact(Cost::Arithmetic)
}

macro_rules! unary {
    ($($name:literal $kernel:ident),*) => {
        [$(float(concat!("math.", $name), &["operand"], |call| unary(call, Unary::$kernel))),*]
    };
}

pub fn dialect() -> Dialect {
    let functions = unary!(
        "acos" Acos, "acosh" Acosh, "asin" Asin, "asinh" Asinh, "atan" Atan, "atanh" Atanh, "cbrt" Cbrt, "cos" Cos,
        "cosh" Cosh, "erf" Erf, "erfc" Erfc, "exp" Exp, "exp2" Exp2, "expm1" ExpMinusOne, "log" Log, "log1p" LogPlusOne,
        "log2" Log2, "rsqrt" Rsqrt, "sin" Sin, "sinh" Sinh, "sqrt" Sqrt, "tan" Tan, "tanh" Tanh
    );
    let exact = unary!("absf" Abs, "ceil" Ceil, "floor" Floor, "round" RoundTiesAway, "roundeven" RoundTiesEven);
    let others = [
        float("math.trunc", &["operand"], truncate).exact(Cost::Arithmetic),
        float("math.copysign", &["lhs", "rhs"], copy_sign).exact(Cost::Arithmetic),
        float("math.log10", &["operand"], log10),
        float("math.atan2", &["lhs", "rhs"], |call| binary(call, Binary::Atan2)),
        float("math.powf", &["lhs", "rhs"], |call| binary(call, Binary::Power)),
        float("math.fma", &["a", "b", "c"], |call| {
            computed(call, call.tensor(0)?.fma(call.tensor(1)?, call.tensor(2)?))
        })
        .rounding(Cost::Arithmetic),
        OpDef { infer: infer_power, ..float("math.fpowi", &["lhs", "rhs"], power_of_int) }
            .template("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
            .drawn(draw_power),
        test("math.isfinite", |call| unary(call, Unary::IsFinite)),
        test("math.isinf", |call| unary(call, Unary::IsInfinite)),
        test("math.isnan", |call| {
            computed(call, call.tensor(0)?.compare(Direction::UNORDERED, Order::Partial, call.tensor(0)?))
        }),
        test("math.isnormal", is_normal),
        int("math.absi", &["operand"], |call| on_ints(call, Sign::Signed, |x| x.unary(Unary::Abs))),
        int("math.ctlz", &["operand"], |call| on_ints(call, Sign::Unsigned, |x| x.unary(Unary::CountLeadingZeros))),
        int("math.ctpop", &["operand"], |call| on_ints(call, Sign::Unsigned, |x| x.unary(Unary::CountOnes))),
        int("math.cttz", &["operand"], |call| on_ints(call, Sign::Unsigned, trailing_zeros)),
        int("math.ipowi", &["lhs", "rhs"], int_power).traits(Traits::MAY_TRAP).exact(Cost::Function),
    ];
    let ops = functions.into_iter().chain(exact.map(|def| def.exact(Cost::Arithmetic))).chain(others);
    Dialect::new("math", ops)
        .extends("arith")
        .traits(DialectTraits::REDECLARABLE)
        .with(Encoding::of_properties(LAYOUTS))
}

fn infer_power(site: &Site<'_>) -> Result<Types, Invalid> {
    let (base, exponent) = (site.operands[0], site.operands[1]);
    Kind::Float.check(base, "lhs")?;
    Kind::IntOrIndex.check(exponent, "rhs")?;
    ensure!(base.any_shape() == exponent.any_shape(), "needs one shape, but has {base} and {exponent}");
    exactly(site, base)
}

fn draw_power(n: &mut dyn draw::Node<'_>) -> Option<()> {
    let want = draw::Want { elems: draw::Elems::floats().preferring(n.want().elems), contents: None, ..n.want() };
    let base = n.operand(0, &want).map(|base| n.ty(base))?;
    n.exact_operand(1, &draw::Want::of(base.with_element(Elem::I32))).map(drop)
}

fn on_ints(call: &Call<'_>, sign: Sign, apply: fn(&Tensor) -> Option<Tensor>) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    Ok(computed(call, apply(&viewed(operand, sign)))?.convert(operand.elem()))
}

/// The ones of `!x & (x - 1)`.
fn trailing_zeros(x: &Tensor) -> Option<Tensor> {
    let below = x.binary(Binary::Subtract, &Tensor::scalar(x.elem(), Scalar::Int(1)).splat(x.shape()))?;
    x.unary(Unary::Not)?.binary(Binary::And, &below)?.unary(Unary::CountOnes)
}

fn truncate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let is_negative = call.tensor(0)?.compare_with(Direction::LT, Scalar::Float(0.0));
    computed(call, is_negative.select(&unary(call, Unary::Ceil)?, &unary(call, Unary::Floor)?))
}

fn copy_sign(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (magnitude, sign) = (unary(call, Unary::Abs)?, call.tensor(1)?);
    // Which NaN an op gives is left open, and this can tell them apart.
    note_unspecified(call, sign.nan_spoils_run());
    let is_negative = sign.compare(Direction::LT, Order::Total, &sign.blank(sign.shape()));
    let negated = magnitude.unary(Unary::Negate);
    computed(call, is_negative.zip(negated).and_then(|(is_negative, negated)| is_negative.select(&negated, &magnitude)))
}

fn log10(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    call.no_fold_if(|| operand.elem() == Elem::F64)?;
    let divisor = Tensor::scalar(Elem::F64, Scalar::Float(std::f64::consts::LN_10)).splat(operand.shape());
    let wide = operand.convert(Elem::F64).unary(Unary::Log).and_then(|log| log.binary(Binary::Divide, &divisor));
    Ok(computed(call, wide)?.convert(operand.elem()))
}

fn power_of_int(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (base, exponent) = (call.tensor(0)?, viewed(call.tensor(1)?, Sign::Signed));
    // Backends multiply step by step, in an order of their own.
    call.no_fold_if(|| true)?;
    Ok(binary_on(call, Binary::Power, &base.convert(Elem::F64), &exponent.convert(Elem::F64))?.convert(base.elem()))
}

fn int_power(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (base, exponent) = (viewed(call.tensor(0)?, Sign::Signed), viewed(call.tensor(1)?, Sign::Signed));
    let is_zero = base.compare_with(Direction::EQ, Scalar::Int(0));
    note_unspecified(
        call,
        is_zero.logical(Binary::And, &exponent.compare_with(Direction::LT, Scalar::Int(0))).spoils_run(),
    );
    Ok(binary_on(call, Binary::Power, &base, &exponent)?.convert(call.tensor(0)?.elem()))
}

fn is_normal(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let least = call.tensor(0)?.elem().float_kind().map_or(0.0, |kind| kind.least_normal());
    let is_large = unary(call, Unary::Abs)?.compare_with(Direction::GE, Scalar::Float(least));
    Ok(is_large.logical(Binary::And, &unary(call, Unary::IsFinite)?))
}
