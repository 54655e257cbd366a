//! The ops that also give what does not fit: a carry, or the high half of a product.

use draw::Drawn;
use ir::ops::{Call, Cost, Datum, EvalError, Infer, OpDef, Traits};
use ir::tensor::{Binary, Direction, Order};
use ir::{Elem, Sign, Types};
use mlir::text::WithSyntax;

use super::{Kind, operand_type, viewed};
use crate::shared::control::data;
use crate::shared::elementwise::computed;

pub(super) fn ops() -> Vec<OpDef> {
    let op = |name, results, infer: Infer| {
        OpDef::new(name, &["lhs", "rhs"], infer)
            .named_results(results)
            .traits(Traits::COMMUTATIVE)
            .exact(Cost::Arithmetic)
            .symbolic()
            .drawn(|n| {
                let want = n.like_result();
                draw::elementwise::alike(n, 0..2, &want).map(drop)
            })
    };
    let product = |name| {
        op(name, &["low", "high"], |site| Ok(Types::from_elem(operand_type(site, Kind::IntOrIndex)?, 2)))
            .template("$lhs `,` $rhs attr-dict `:` type($lhs)")
    };
    vec![
        op("arith.addui_extended", &["sum", "overflow"], |site| {
            operand_type(site, Kind::IntOrIndex).map(|ty| Types::from_slice(&[ty, ty.with_element(Elem::Bool)]))
        })
        .template("$lhs `,` $rhs attr-dict `:` type(results)")
        .eval_general(|call, _| add(call)),
        product("arith.mulsi_extended").eval_general(|call, _| multiply(call, Sign::Signed)),
        product("arith.mului_extended").eval_general(|call, _| multiply(call, Sign::Unsigned)),
    ]
}

fn add(call: &Call<'_>) -> Result<Vec<Datum>, EvalError> {
    let (lhs, rhs) = (viewed(call.tensor(0)?, Sign::Unsigned), viewed(call.tensor(1)?, Sign::Unsigned));
    let sum = computed(call, lhs.binary(Binary::Add, &rhs))?;
    let carry = computed(call, sum.compare(Direction::LT, Order::Partial, &lhs))?;
    Ok(data([sum.convert(call.elem(0)?), carry]))
}

fn multiply(call: &Call<'_>, sign: Sign) -> Result<Vec<Datum>, EvalError> {
    let (lhs, rhs, elem) = (viewed(call.tensor(0)?, sign), viewed(call.tensor(1)?, sign), call.elem(0)?);
    let half = |op| computed(call, lhs.binary(op, &rhs)).map(|half| half.convert(elem));
    Ok(data([half(Binary::Multiply)?, half(Binary::MultiplyHigh)?]))
}
