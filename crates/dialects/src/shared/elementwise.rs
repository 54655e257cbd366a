//! Inference and evaluation for ops that compute each element on its own.

use draw::Drawn;
use ir::ops::constraints::{Class, compatible_size, most_specific};
use ir::ops::{Call, EvalError, Infer, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Binary, Tensor, Unary};
use ir::{Elem, FloatKind, Shape, Type, Types};
use itertools::Itertools;

pub type Evaluate = fn(&Call<'_>) -> Result<Tensor, EvalError>;

pub fn elementwise(name: &str, operands: &[&'static str], infer: Infer, evaluate: Evaluate) -> OpDef {
    OpDef::new(name, operands, infer)
        .traits(Traits::ELEMENTWISE)
        .drawn(draw::elementwise::uniform())
        .eval(evaluate)
        .symbolic()
}

pub fn one(ty: Type) -> Result<Types, Invalid> {
    Ok(Types::from_slice(&[ty]))
}

/// Each operand's type, with its name.
pub fn named_operands<'a>(site: &'a Site<'_>) -> impl Iterator<Item = (Type, &'static str)> + 'a {
    site.operands.iter().zip(&site.def.operands).map(|(&ty, operand)| (ty, operand.name))
}

/// The one type of all operands, which must be ranked tensors of `class`.
pub fn common_type(site: &Site<'_>, class: Class) -> Result<Type, Invalid> {
    named_operands(site).try_for_each(|(ty, name)| class.check(ty, name).map(drop))?;
    most_specific(&site.operands)
}

pub fn declared_result(site: &Site<'_>) -> Option<Type> {
    site.declared.as_ref()?.first().copied()
}

/// The same type, with real elements in place of complex ones.
pub fn real_type(ty: Type) -> Type {
    ty.elem().map_or(ty, |elem| ty.with_element(elem.part()))
}

/// The same type, with complex elements in place of real ones.
pub fn complex_type(ty: Type) -> Result<Type, Invalid> {
    match ty.elem() {
        Some(Elem::Float(kind @ (FloatKind::F32 | FloatKind::F64))) => Ok(ty.with_element(Elem::Complex(kind))),
        _ => Err(Invalid(format!("needs f32 or f64 operands, but has {ty}"))),
    }
}

/// What a kernel gave or, if it gave nothing, why.
pub fn computed(call: &Call<'_>, result: Option<Tensor>) -> Result<Tensor, EvalError> {
    result.ok_or_else(|| {
        let operands = call.tensors().unwrap_or_default();
        let types = operands.iter().map(Tensor::ty).join(", ");
        if operands.iter().map(Tensor::shape).all_equal() {
            EvalError::Unsupported(format!("has no meaning on {types}"))
        } else {
            Invalid(format!("has operands whose shapes disagree: {types}")).into()
        }
    })
}

pub fn note_unspecified(call: &Call<'_>, unspecified: bool) {
    call.caveats.unspecified.set(call.caveats.unspecified.get() | unspecified);
}

pub fn unary(call: &Call<'_>, op: Unary) -> Result<Tensor, EvalError> {
    let operand = call.tensor(0)?;
    call.no_fold_if(|| op.is_backend_defined(operand))?;
    computed(call, operand.unary(op))
}

pub fn binary(call: &Call<'_>, op: Binary) -> Result<Tensor, EvalError> {
    binary_on(call, op, call.tensor(0)?, call.tensor(1)?)
}

/// As [`binary`], on tensors that were made from the operands.
pub fn binary_on(call: &Call<'_>, op: Binary, lhs: &Tensor, rhs: &Tensor) -> Result<Tensor, EvalError> {
    note_unspecified(call, op.is_unspecified(lhs, rhs));
    call.no_fold_if(|| op.is_backend_defined(lhs, rhs))?;
    computed(call, lhs.binary(op, rhs))
}

pub fn select(call: &Call<'_>) -> Result<Tensor, EvalError> {
    computed(call, call.tensor(0)?.select(call.tensor(1)?, call.tensor(2)?))
}

/// The field `elem`, for an evaluation.
pub fn result_elem(call: &Call<'_>) -> Result<Elem, EvalError> {
    let element = call.result_elem()?;
    element.stored_elem().ok_or_else(|| EvalError::Unsupported(format!("cannot compute elements of type {element}")))
}

pub fn convert(call: &Call<'_>, operand: &Tensor, to: Elem) -> Tensor {
    note_unspecified(call, operand.overflows(to));
    operand.convert(to)
}

/// Narrower elements gain a last axis, and wider ones use one up.
pub fn bitcast_shape(shape: &[i64], from: Elem, to: Elem) -> Result<Shape, Invalid> {
    ensure!(from.is_complex() == to.is_complex(), "cannot cast between the real and the complex: {from} to {to}");
    let (wide, narrow) = (from.bits().max(to.bits()), from.bits().min(to.bits()));
    ensure!(wide % narrow == 0, "cannot cast {from} to {to}, since neither width divides the other");
    let (mut shape, ratio) = (Shape::from(shape), i64::from(wide / narrow));
    if from.bits() > to.bits() {
        shape.push(ratio);
    } else if from.bits() < to.bits() {
        let fits = shape.pop().is_some_and(|last| compatible_size(last, ratio));
        ensure!(fits, "needs a last axis of size {ratio} to cast {from} to {to}");
    }
    Ok(shape)
}

pub fn bitcast(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, to) = (call.tensor(0)?, result_elem(call)?);
    let shape = bitcast_shape(operand.shape(), operand.elem(), to)?;
    call.reserve(&shape)?;
    // Which of the NaNs an op gives is left open, and a bitcast can tell them apart.
    if operand.nan_spoils_run() {
        call.caveats.unspecified.set(true);
    }
    computed(call, operand.bitcast(to, &shape))
}
