//! `fft`, over the last one to three axes. It computes in double precision and rounds once.

use draw::Drawn;
use ir::ops::constraints::{Class, bounded_tensor, bounds, compatible_sizes};
use ir::ops::{Call, Cost, EnumDef, EvalError, Field, FieldKind, Invalid, OpDef, Site, Traits, ensure};
use ir::tensor::{Data, Fourier, Tensor};
use ir::{Elem, FloatKind, Shape, Types};
use mlir::text::WithSyntax;
use num_complex::Complex64;
use smallvec::smallvec;

use crate::stablehlo::recipes;

static FFT_TYPE: EnumDef = EnumDef::new("stablehlo.fft_type", &["FFT", "IFFT", "RFFT", "IRFFT"]);

const WIDE: Elem = Elem::Complex(FloatKind::F64);

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.fft", &["operand"], infer)
            .fields([Field::new("fft_type", FieldKind::Enum(&FFT_TYPE)), Field::ints("fft_length")])
            .template("$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length attr-dict `:` functional-type(operands, results)")
            .traits(Traits::BACKEND_DEFINED)
            .eval(evaluate)
            .rounding(Cost::Serial)
            .drawn(recipes::linear::fft),
    ]
}

/// How many frequencies determine a real signal of this length.
fn half_spectrum(length: i64) -> i64 {
    if length == 0 { 0 } else { length / 2 + 1 }
}

fn result_shape(site: &Site<'_>, operand: &[i64]) -> Result<Shape, Invalid> {
    let signal = Shape::from(&*site.ints("fft_length"));
    let count = signal.len();
    ensure!((1..=3).contains(&count), "needs 1 to 3 sizes in `fft_length`, but has {count}");
    ensure!(signal.iter().all(|&size| size >= 0), "has a negative size in `fft_length`");
    ensure!(count <= operand.len(), "cannot transform {count} axes of a tensor of rank {}", operand.len());
    let mut spectrum = signal.clone();
    spectrum[count - 1] = half_spectrum(signal[count - 1]);
    let (taken, given) = match site.case("fft_type") {
        "RFFT" => (signal, spectrum),
        "IRFFT" => (spectrum, signal),
        _ => return Ok(operand.into()),
    };
    let (batch, transformed) = operand.split_at(operand.len() - count);
    ensure!(compatible_sizes(transformed, &taken), "needs an operand whose shape ends in {taken:?}");
    Ok(batch.iter().copied().chain(given).collect())
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let operand = site.operands[0];
    let shape = result_shape(site, Class::INEXACT.check(operand, "operand")?)?;
    let elem = match (site.case("fft_type"), operand.elem()) {
        ("RFFT", Some(Elem::Float(kind @ (FloatKind::F32 | FloatKind::F64)))) => Elem::Complex(kind),
        ("RFFT", _) => return Err(Invalid(format!("needs f32 or f64 elements for RFFT, but has {operand}"))),
        ("IRFFT", Some(Elem::Complex(kind))) => Elem::Float(kind),
        (_, Some(elem @ Elem::Complex(_))) => elem,
        (case, _) => return Err(Invalid(format!("needs complex elements for {case}, but has {operand}"))),
    };
    Ok(smallvec![bounded_tensor(&shape, bounds(operand), elem)])
}

fn evaluate(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (operand, elem, case) = (call.tensor(0)?, call.elem(0)?, call.case("fft_type"));
    let shape = result_shape(call, operand.shape())?;
    let count = call.reserve(&shape)?;
    if count == 0 {
        return Ok(operand.blank(&shape).convert(elem));
    }
    call.spend(count as u64 * u64::from(count.ilog2() + 1))?;
    let inverse = matches!(case, "IFFT" | "IRFFT");
    let mut axes: Vec<_> = (shape.len() - call.ints("fft_length").len()..shape.len()).collect();
    // The last axis is the one that is halved, so it goes first on the way there and last on the way back.
    if !inverse {
        axes.reverse();
    }
    let values =
        axes.iter().fold(operand.convert(WIDE), |values, &axis| transform(&values, axis, shape[axis], inverse));
    Ok(values.convert(elem))
}

/// Transforms along one axis, which gets this size. If it shrinks, the upper frequencies are left
/// out. If it grows, they are taken to mirror the lower ones.
fn transform(tensor: &Tensor, axis: usize, size: i64, inverse: bool) -> Tensor {
    let Data::Complex(values) = tensor.data() else { unreachable!("widened to complex numbers") };
    let mut shape = Shape::from(tensor.shape());
    let (taken, given) = (std::mem::replace(&mut shape[axis], size) as usize, size as usize);
    let (length, stride) = (taken.max(given), tensor.view().strides[axis] as usize);
    let mut fourier = Fourier::new(length);
    let mut result = vec![Complex64::ZERO; values.len() / taken * given];
    let mut line = Vec::with_capacity(length);
    for (from, to) in values.chunks_exact(taken * stride).zip(result.chunks_exact_mut(given * stride)) {
        for start in 0..stride {
            line.clear();
            line.extend(from[start..].iter().step_by(stride));
            line.extend((taken..length).map(|index| from[start + (length - index) * stride].conj()));
            if inverse {
                fourier.inverse(&mut line)
            } else {
                fourier.forward(&mut line)
            }
            to[start..].iter_mut().step_by(stride).zip(&line).for_each(|(to, &value)| *to = value);
        }
    }
    Tensor::new(WIDE, &shape, Data::Complex(result))
}
