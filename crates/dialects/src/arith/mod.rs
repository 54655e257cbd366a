//! The arithmetic of `arith`, on scalars and tensors. Its integers have no sign, so each op views
//! them as signed or unsigned.

mod casts;
mod extended;
mod flags;
mod syntax;

use draw::{Drawn, Elems};
use ir::ops::{
    Call, Compares, Cost, Dialect, EvalError, Field, FieldKind, Invalid, OpDef, Operator, Purpose, Site, Traits, ensure,
};
use ir::tensor::{Binary, Direction, Order, Scalar, Tensor, Unary};
use ir::{Attr, Elem, Sign, Type, TypeKind, Types};
use mlir::bytecode::Encoding;
use mlir::bytecode::layout::Rows;
use mlir::text::{ResultStems, WithSyntax};

pub(crate) use self::flags::with_fast_math;
use self::flags::{check_exact, check_overflow, overflow_flags};
use crate::shared::constant;
use crate::shared::elementwise::{
    Evaluate, binary, binary_on, computed, declared_result, elementwise, named_operands, note_unspecified, one, select,
    unary,
};

const INT_PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
];
const ROUNDING_MODES: &[&str] = &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];

/// What an `arith` op takes or gives, as a scalar or as the elements of a tensor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A signless integer, which `i1` is too.
    Int,
    IntOrIndex,
    Float,
}

impl Kind {
    pub(crate) fn check(self, ty: Type, name: &str) -> Result<(), Invalid> {
        // A type that is opaque here, such as an `i128`, may be fine.
        let fits = ty.any_element().elem().is_none_or(|elem| match elem {
            Elem::Bool | Elem::Int(Sign::Signless, _) => self != Kind::Float,
            Elem::Index => self == Kind::IntOrIndex,
            Elem::Float(_) => self == Kind::Float,
            _ => false,
        });
        let wanted = if self == Kind::Float { "floats" } else { "signless integers" };
        ensure!(fits && ty.quantized().is_none(), "needs {wanted} in `{name}`, but it is {ty}");
        Ok(())
    }
}

/// The element types of `arith`, or those of them that are `wanted`.
pub(crate) fn signless(wanted: Elems) -> Elems {
    Elems::such_that(|elem| matches!(elem, Elem::Bool | Elem::Int(Sign::Signless, _) | Elem::Float(_)))
        .preferring(wanted)
}

pub(crate) fn rounding_mode() -> Field {
    Field::new("roundingmode", FieldKind::Numbered(Elem::I32, ROUNDING_MODES)).optional()
}

fn int(name: &str, evaluate: Evaluate) -> OpDef {
    let infer = |site: &Site<'_>| same_type(site, Kind::IntOrIndex);
    elementwise(name, &["lhs", "rhs"], infer, evaluate)
        .exact(Cost::Arithmetic)
        .template("$lhs `,` $rhs attr-dict `:` custom<SameOperandsAndResultType>")
}

fn overflowing(name: &str, evaluate: Evaluate) -> OpDef {
    int(name, evaluate)
        .fields([overflow_flags()])
        .template("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` custom<SameOperandsAndResultType>")
}

fn truncating(name: &str, evaluate: Evaluate) -> OpDef {
    let exact = Field::new("isExact", FieldKind::Unit).optional();
    int(name, evaluate)
        .fields([exact])
        .template("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` custom<SameOperandsAndResultType>")
}

fn float(name: &str, evaluate: Evaluate) -> OpDef {
    with_fast_math(elementwise(name, &["lhs", "rhs"], |site| same_type(site, Kind::Float), evaluate), evaluate)
        .exact(Cost::Arithmetic)
        .template("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` custom<SameOperandsAndResultType>")
}

fn rounding(name: &str, evaluate: Evaluate) -> OpDef {
    let template =
        "$lhs `,` $rhs ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` custom<SameOperandsAndResultType>";
    float(name, evaluate).rounding(Cost::Arithmetic).fields([rounding_mode()]).template(template)
}

const LAYOUTS: Rows = &[
    ("addf divf extf mulf subf maximumf maxnumf minimumf minnumf negf remf", "fastmath?"),
    ("maximumnumf minimumnumf", "fastmath?"),
    ("addf divf mulf subf truncf", "fastmath? roundingmode?"),
    ("addi muli shli subi trunci", "overflowFlags?"),
    ("cmpf", "fastmath? predicate"),
    ("cmpi", "predicate"),
    ("constant", "value"),
    ("divsi divui shrsi shrui", "isExact?"),
    ("extui index_castui uitofp", "nonNeg?"),
];

pub fn dialect() -> Dialect {
    let constant = constant::op("arith.constant", FieldKind::Any, infer_constant)
        .serves(Purpose::Constant)
        .with(ResultStems(|module, op| [(syntax::constant_name(module, op), 1)][..].into()));
    Dialect::new("arith", [constant].into_iter().chain(ops()).chain(casts::ops()).chain(extended::ops()))
        .with(Encoding::of_properties(LAYOUTS))
}

fn ops() -> Vec<OpDef> {
    use Binary::*;
    use Sign::{Signed, Unsigned};
    let negate: Evaluate = |call| unary(call, Unary::Negate);
    let commutative = [
        overflowing("arith.addi", |call| check_overflow(call, Add, on_ints(call, Add, Signed)?))
            .serves(Purpose::Operator(Operator::Add)),
        overflowing("arith.muli", |call| check_overflow(call, Multiply, on_ints(call, Multiply, Signed)?))
            .serves(Purpose::Operator(Operator::Multiply)),
        int("arith.andi", |call| binary(call, And)),
        int("arith.ori", |call| binary(call, Or)),
        int("arith.xori", |call| binary(call, Xor)),
        int("arith.maxsi", |call| on_ints(call, Maximum, Signed)),
        int("arith.maxui", |call| on_ints(call, Maximum, Unsigned)),
        int("arith.minsi", |call| on_ints(call, Minimum, Signed)),
        int("arith.minui", |call| on_ints(call, Minimum, Unsigned)),
        rounding("arith.addf", |call| to_nearest(call, Add)).serves(Purpose::Operator(Operator::Add)),
        rounding("arith.mulf", |call| to_nearest(call, Multiply)).serves(Purpose::Operator(Operator::Multiply)),
        float("arith.maximumf", |call| binary(call, Maximum)),
        float("arith.minimumf", |call| binary(call, Minimum)),
        float("arith.maxnumf", |call| skipping_nan(call, Maximum)),
        float("arith.minnumf", |call| skipping_nan(call, Minimum)),
    ];
    let trapping = [
        truncating("arith.divsi", |call| check_exact(call, Multiply, on_ints(call, Divide, Signed)?))
            .serves(Purpose::Operator(Operator::Divide)),
        truncating("arith.divui", |call| check_exact(call, Multiply, on_ints(call, Divide, Unsigned)?)),
        int("arith.ceildivsi", |call| on_ints(call, DivideUp, Signed)),
        int("arith.ceildivui", |call| on_ints(call, DivideUp, Unsigned)),
        int("arith.floordivsi", |call| on_ints(call, DivideDown, Signed)),
        int("arith.remsi", |call| on_ints(call, Remainder, Signed)).serves(Purpose::Operator(Operator::Remainder)),
        int("arith.remui", |call| on_ints(call, Remainder, Unsigned)),
    ];
    let others = [
        overflowing("arith.subi", |call| check_overflow(call, Subtract, on_ints(call, Subtract, Signed)?))
            .serves(Purpose::Operator(Operator::Subtract)),
        overflowing("arith.shli", |call| check_overflow(call, ShiftLeft, shift(call, ShiftLeft)?)),
        truncating("arith.shrsi", |call| check_exact(call, ShiftLeft, shift(call, ShiftRightArithmetic)?)),
        truncating("arith.shrui", |call| check_exact(call, ShiftLeft, shift(call, ShiftRightLogical)?)),
        rounding("arith.subf", |call| to_nearest(call, Subtract)).serves(Purpose::Operator(Operator::Subtract)),
        rounding("arith.divf", |call| to_nearest(call, Divide))
            .rounding(Cost::Quotient)
            .serves(Purpose::Operator(Operator::Divide)),
        float("arith.remf", |call| binary(call, Remainder))
            .exact(Cost::Quotient)
            .serves(Purpose::Operator(Operator::Remainder)),
        with_fast_math(elementwise("arith.negf", &["operand"], |site| same_type(site, Kind::Float), negate), negate)
            .template("$operand (`fastmath` `` $fastmath^)? attr-dict `:` custom<SameOperandsAndResultType>")
            .exact(Cost::Arithmetic)
            .serves(Purpose::Operator(Operator::Negate)),
        elementwise("arith.cmpi", &["lhs", "rhs"], |site| infer_compare(site, Kind::IntOrIndex), compare_ints)
            .fields([Field::new("predicate", FieldKind::Numbered(Elem::I64, INT_PREDICATES))])
            .serves(Purpose::Compare)
            .with(Compares("predicate", ["eq", "ne", "slt", "sle", "sgt", "sge"]))
            .template("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
            .exact(Cost::Arithmetic),
        with_fast_math(
            elementwise("arith.cmpf", &["lhs", "rhs"], |site| infer_compare(site, Kind::Float), compare_floats),
            compare_floats,
        )
        .fields([Field::new("predicate", FieldKind::Numbered(Elem::I64, FLOAT_PREDICATES))])
        .serves(Purpose::Compare)
        .with(Compares("predicate", ["oeq", "une", "olt", "ole", "ogt", "oge"]))
        .template("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        .exact(Cost::Arithmetic),
        elementwise("arith.select", &["condition", "true_value", "false_value"], infer_select, select)
            .syntax(syntax::read_select, syntax::write_select)
            .exact(Cost::Arithmetic)
            .drawn(draw::elementwise::select),
    ];
    let commutative = commutative.map(|def| def.traits(Traits::COMMUTATIVE));
    commutative
        .into_iter()
        .chain(trapping.map(|def| def.traits(Traits::MAY_TRAP).exact(Cost::Quotient)))
        .chain(others)
        .collect()
}

/// Unlike StableHLO, `arith` takes no result type but the very one that it infers.
pub(crate) fn exactly(site: &Site<'_>, result: Type) -> Result<Types, Invalid> {
    let declared = declared_result(site).unwrap_or(result);
    ensure!(declared == result, "gives {result}, but declares {declared}");
    one(result)
}

pub(crate) fn operand_type(site: &Site<'_>, kind: Kind) -> Result<Type, Invalid> {
    let first = site.operands[0];
    for (ty, name) in named_operands(site) {
        kind.check(ty, name)?;
        ensure!(ty == first, "needs one type, but has {first} and {ty}");
    }
    Ok(first)
}

pub(crate) fn same_type(site: &Site<'_>, kind: Kind) -> Result<Types, Invalid> {
    exactly(site, operand_type(site, kind)?)
}

fn infer_compare(site: &Site<'_>, kind: Kind) -> Result<Types, Invalid> {
    exactly(site, operand_type(site, kind)?.with_element(Elem::Bool))
}

fn infer_select(site: &Site<'_>) -> Result<Types, Invalid> {
    let (condition, on_true, on_false) = (site.operands[0], site.operands[1], site.operands[2]);
    ensure!(on_true == on_false, "needs one type, but has {on_true} and {on_false}");
    let fits = condition == Elem::Bool.into() || condition == on_true.with_element(Elem::Bool);
    ensure!(fits, "needs `condition` to be i1, or that in the shape of {on_true}, but it is {condition}");
    exactly(site, on_true)
}

/// The same bits as integers of that sign.
pub(crate) fn viewed(operand: &Tensor, sign: Sign) -> Tensor {
    operand.convert(Elem::Int(sign, operand.elem().bits() as u8))
}

fn on_ints(call: &Call<'_>, op: Binary, sign: Sign) -> Result<Tensor, EvalError> {
    let (lhs, rhs) = (call.tensor(0)?, call.tensor(1)?);
    Ok(binary_on(call, op, &viewed(lhs, sign), &viewed(rhs, sign))?.convert(lhs.elem()))
}

fn shift(call: &Call<'_>, op: Binary) -> Result<Tensor, EvalError> {
    let amounts = viewed(call.tensor(1)?, Sign::Unsigned);
    note_unspecified(call, amounts.compare_with(Direction::GE, Scalar::Int(amounts.elem().bits().into())).spoils_run());
    binary(call, op)
}

pub(crate) fn check_rounds_to_nearest(call: &Call<'_>) -> Result<(), EvalError> {
    match call.fields.get("roundingmode").and_then(Attr::as_int) {
        None | Some(0) => Ok(()),
        Some(_) => Err(EvalError::Unsupported("can round only to the nearest, ties to even".into())),
    }
}

fn to_nearest(call: &Call<'_>, op: Binary) -> Result<Tensor, EvalError> {
    check_rounds_to_nearest(call)?;
    binary(call, op)
}

/// Where just one operand is NaN, the result is the other.
fn skipping_nan(call: &Call<'_>, op: Binary) -> Result<Tensor, EvalError> {
    let (lhs, rhs) = (call.tensor(0)?, call.tensor(1)?);
    let or_else = |x: &Tensor, other| x.compare(Direction::EQ, Order::Partial, x)?.select(x, other);
    computed(call, or_else(lhs, rhs).zip(or_else(rhs, lhs)).and_then(|(lhs, rhs)| lhs.binary(op, &rhs)))
}

/// The relation that a predicate such as `sle` or `une` ends in.
fn relation(predicate: &str) -> Direction {
    let relations = [
        ("eq", Direction::EQ),
        ("ne", Direction::LT | Direction::GT),
        ("lt", Direction::LT),
        ("le", Direction::LE),
        ("gt", Direction::GT),
        ("ge", Direction::GE),
        ("ord", Direction::LE | Direction::GT),
        ("true", Direction::all()),
    ];
    relations.into_iter().find(|(end, _)| predicate.ends_with(end)).map_or(Direction::empty(), |(_, found)| found)
}

fn predicate(call: &Call<'_>, cases: &[&'static str]) -> &'static str {
    cases.get(call.int("predicate") as usize).copied().unwrap_or_default()
}

fn compare_ints(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let predicate = predicate(call, INT_PREDICATES);
    let sign = if predicate.starts_with('u') { Sign::Unsigned } else { Sign::Signed };
    let (lhs, rhs) = (viewed(call.tensor(0)?, sign), viewed(call.tensor(1)?, sign));
    computed(call, lhs.compare(relation(predicate), Order::Partial, &rhs))
}

fn compare_floats(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let predicate = predicate(call, FLOAT_PREDICATES);
    let unordered = if predicate.starts_with('u') { Direction::UNORDERED } else { Direction::empty() };
    computed(call, call.tensor(0)?.compare(relation(predicate) | unordered, Order::Partial, call.tensor(1)?))
}

fn infer_constant(site: &Site<'_>) -> Result<Types, Invalid> {
    // The elements of a vector, and integers of over 64 bits, are held as text.
    if let (Some(Attr::Opaque(text)), Some(result)) = (site.fields.get("value"), declared_result(site))
        && result.elem().is_none()
    {
        ensure!(text.ends_with(&format!(" : {result}")), "has the value {text}, but declares {result}");
        return one(result);
    }
    let written = constant::value_type(site)?;
    let result = declared_result(site).unwrap_or(written);
    ensure!(result == written, "has a value of type {written}, but declares {result}");
    let signed = matches!(result.kind(), TypeKind::Scalar(Elem::Int(Sign::Signed | Sign::Unsigned, _)));
    ensure!(!signed, "needs a signless integer, but has {result}");
    one(result)
}
