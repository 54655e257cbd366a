//! `linalg.softmax`, which is no nest of loops.

use draw::{Drawn, Elems, Want};
use ir::Types;
use ir::ops::constraints::compatible_sizes;
use ir::ops::{Call, Cost, EvalError, Field, Invalid, OpDef, Site, ensure};
use ir::tensor::{Binary, Tensor, Unary};
use mlir::text::WithSyntax;

use crate::shared::elementwise::computed;

pub(super) fn op() -> OpDef {
    OpDef::new("linalg.softmax", &["input", "output"], infer)
        .variadic_results()
        .fields([Field::int("dimension")])
        .pure_if(super::is_on_tensors)
        .template(
            "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
             `outs` `(` $output `:` type($output) `)` (`->` type(results)^)?",
        )
        .eval(run)
        .symbolic()
        .rounding(Cost::Function)
        .drawn(|n| {
            let want = n.want().with_elems(Elems::floats().preferring(n.want().elems));
            let ty = n.operand(0, &want).map(|input| n.ty(input))?;
            n.exact_operand(1, &Want::of(ty))?;
            n.int("dimension", |g| Some(g.draw().below(ty.rank()?) as i64)).map(drop)
        })
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (input, output) = (site.operands[0], site.operands[1]);
    let shape = input.any_shape().filter(|shape| output.any_shape().is_some_and(|own| compatible_sizes(shape, &own)));
    let shape = shape.ok_or_else(|| Invalid(format!("cannot write {input} to {output}")))?;
    ensure!((0..shape.len() as i64).contains(&site.int("dimension")), "has no axis {}", site.int("dimension"));
    Ok([output].into_iter().filter(|ty| ty.is_tensor()).collect())
}

fn run(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (input, axis) = (call.tensor(0)?, call.int("dimension") as usize);
    call.no_fold_if(|| true)?;
    if input.len() == 0 {
        return Ok(input.clone());
    }
    // Each row holds the elements at one position of the axis, repeated along it.
    let row = |x: &Tensor, at| x.read(&x.view().narrow(axis, at, 1, 1));
    let axes: Vec<i64> = (0..input.rank() as i64).collect();
    let fold = |x: &Tensor, op| {
        let total = (1..x.shape()[axis]).try_fold(row(x, 0), |total, at| total.binary(op, &row(x, at)))?;
        Some(total.broadcast(x.shape(), &axes))
    };
    let softmax = || {
        let powers = input.binary(Binary::Subtract, &fold(input, Binary::Maximum)?)?.unary(Unary::Exp)?;
        powers.binary(Binary::Divide, &fold(&powers, Binary::Add)?)
    };
    call.spend(200 * input.shape()[axis] as u64)?;
    computed(call, softmax())
}
