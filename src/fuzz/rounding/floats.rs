//! The floats in what a run gave.

use interp::Outcome;
use ir::ops::Datum;
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module, Type, edit};
use num_complex::Complex64;

use crate::fuzz::generate::main_of;

/// `f64` has nothing wider to be checked in, so its allowance also covers the errors of the check, as in a long sum.
pub fn epsilon(kind: FloatKind) -> f64 {
    0.5f64.powi(kind.mantissa_bits().min(46) as i32)
}

pub fn kind_of(elem: Elem) -> Option<FloatKind> {
    if let Elem::Float(kind) | Elem::Complex(kind) = elem { Some(kind) } else { None }
}

pub fn tensors(outcome: &Outcome) -> Vec<&Tensor> {
    let mut tensors = Vec::new();
    let data = outcome.results.iter().chain(outcome.effects.iter().flat_map(|effect| &effect.operands));
    data.for_each(|datum| datum.for_each_tensor(&mut |tensor| tensors.push(tensor)));
    tensors
}

/// The elements of a tensor of real or complex floats.
pub fn floats(tensor: &Tensor) -> impl Iterator<Item = Complex64> + '_ {
    tensor.scalars().filter_map(|scalar| match scalar {
        Scalar::Int(_) => None,
        Scalar::Float(value) => Some(value.into()),
        Scalar::Complex(value) => Some(value),
    })
}

pub fn all_floats(outcome: &Outcome) -> Vec<Complex64> {
    tensors(outcome).into_iter().flat_map(floats).collect()
}

/// The outcome with quantized results as the numbers that they stand for, since rounding may move one by a step.
pub fn expressed(module: &Module, outcome: &Outcome) -> Outcome {
    let types = main_of(module).and_then(|main| edit::signature(module, main)).map_or(&[][..], |(_, gives)| gives);
    let real = |(result, &ty): (&Datum, &Type)| interp::dequantized(result, ty).unwrap_or_else(|_| result.clone());
    Outcome { results: outcome.results.iter().zip(types.iter().cycle()).map(real).collect(), ..outcome.clone() }
}
