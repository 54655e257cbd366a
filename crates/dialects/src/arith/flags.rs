//! The flags by which an op promises something of its operands. Where a promise is broken the result is poison, which a
//! run takes as a result that is left open.

use ir::ops::{BracketedDef, Call, EvalError, Field, FieldKind, OpDef};
use ir::tensor::{Binary, Direction, Order, Scalar, Tensor, Unary};
use ir::{Elem, Sign};

use super::viewed;
use crate::shared::elementwise::{Evaluate, computed};

static OVERFLOW: BracketedDef = BracketedDef { name: "#arith.overflow", flags: &["nsw", "nuw"], loosening: &[] };
static FAST_MATH: BracketedDef = BracketedDef {
    name: "#arith.fastmath",
    flags: &["nnan", "ninf", "reassoc", "nsz", "arcp", "contract", "afn"],
    loosening: &["reassoc", "nsz", "arcp", "contract", "afn"],
};

pub fn overflow_flags() -> Field {
    Field::new("overflowFlags", FieldKind::Bracketed(&OVERFLOW)).default(|_| OVERFLOW.attr("none"))
}

/// The kernel of an op, as it is without flags.
struct Unflagged(Evaluate);

/// Gives an op the field `fastmath`, and a kernel that heeds it.
pub fn with_fast_math(def: OpDef, evaluate: Evaluate) -> OpDef {
    let field = Field::new("fastmath", FieldKind::Bracketed(&FAST_MATH)).default(|_| FAST_MATH.attr("none"));
    def.fields([field]).with(Unflagged(evaluate)).eval(|call| {
        let Unflagged(evaluate) = call.def.interfaces.get().expect("it comes with this kernel");
        let result = evaluate(call)?;
        let Some(flags) = call.fields.get("fastmath") else { return Ok(result) };
        for floats in call.tensors()?.iter().chain([&result]).filter(|tensor| tensor.elem().is_float()) {
            if FAST_MATH.has(flags, "nnan") && floats.nan_spoils_run() {
                call.break_promise("promises `nnan`, but meets a NaN");
            }
            if FAST_MATH.has(flags, "ninf") && computed(call, floats.unary(Unary::IsInfinite))?.spoils_run() {
                call.break_promise("promises `ninf`, but meets an infinity");
            }
        }
        Ok(result)
    })
}

/// The signs for which the op promises not to wrap.
fn promised_signs(call: &Call<'_>) -> impl Iterator<Item = (Sign, &'static str)> {
    let promises = [
        ("nsw", Sign::Signed, "promises `nsw`, but wraps as signed"),
        ("nuw", Sign::Unsigned, "promises `nuw`, but wraps as unsigned"),
    ];
    let flags = call.fields.get("overflowFlags");
    let is_made = move |(flag, ..): &(&str, Sign, &str)| flags.is_some_and(|flags| OVERFLOW.has(flags, flag));
    promises.into_iter().filter(is_made).map(|(_, sign, how)| (sign, how))
}

fn differ(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    a.compare(Direction::LT | Direction::GT, Order::Partial, b)
}

fn is_negative(x: &Tensor) -> Tensor {
    x.compare_with(Direction::LT, Scalar::Int(0))
}

fn shift_back(sign: Sign) -> Binary {
    if sign == Sign::Signed { Binary::ShiftRightArithmetic } else { Binary::ShiftRightLogical }
}

/// Where `result` is not what `op` gives on whole numbers. All three are of one sign.
fn wrapped(op: Binary, sign: Sign, [a, b, result]: &[Tensor; 3]) -> Option<Tensor> {
    let is_less = |x: &Tensor, y| x.compare(Direction::LT, Order::Partial, y);
    match op {
        Binary::Add => is_less(result, a)?.binary(Binary::Xor, &is_negative(b)),
        Binary::Subtract => is_less(a, result)?.binary(Binary::Xor, &is_negative(b)),
        Binary::Multiply => {
            let sign_bits = is_negative(result).convert(result.elem());
            differ(
                &a.binary(Binary::MultiplyHigh, b)?,
                &result.blank(result.shape()).binary(Binary::Subtract, &sign_bits)?,
            )
        }
        _ => differ(&result.binary(shift_back(sign), b)?, a),
    }
}

pub fn check_overflow(call: &Call<'_>, op: Binary, result: Tensor) -> Result<Tensor, EvalError> {
    for (sign, how) in promised_signs(call) {
        let all = [call.tensor(0)?, call.tensor(1)?, &result].map(|tensor| viewed(tensor, sign));
        if computed(call, wrapped(op, sign, &all))?.spoils_run() {
            call.break_promise(how);
        }
    }
    Ok(result)
}

pub fn check_truncation(call: &Call<'_>, result: Tensor) -> Result<Tensor, EvalError> {
    for (sign, how) in promised_signs(call) {
        let operand = viewed(call.tensor(0)?, sign);
        if computed(call, differ(&viewed(&result, sign).convert(operand.elem()), &operand))?.spoils_run() {
            call.break_promise(how);
        }
    }
    Ok(result)
}

/// For a division or a shift to the right, which `inverse` undoes if it is exact.
pub fn check_exact(call: &Call<'_>, inverse: Binary, result: Tensor) -> Result<Tensor, EvalError> {
    if call.flag("isExact") {
        let [a, b, result] = [call.tensor(0)?, call.tensor(1)?, &result].map(|tensor| viewed(tensor, Sign::Unsigned));
        if computed(call, result.binary(inverse, &b).and_then(|back| differ(&back, &a)))?.spoils_run() {
            call.break_promise("promises `exact`, but drops bits");
        }
    }
    Ok(result)
}

pub fn check_non_negative(call: &Call<'_>) -> Result<(), EvalError> {
    let operand = call.tensor(0)?;
    if call.flag("nonNeg")
        && is_negative(&operand.convert(Elem::Int(Sign::Signed, operand.elem().bits() as u8))).spoils_run()
    {
        call.break_promise("promises `nneg`, but meets a negative number");
    }
    Ok(())
}
