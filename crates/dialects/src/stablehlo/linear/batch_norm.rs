//! Batch normalization. Evaluation takes the steps that the specification lists, rounding each.

use std::ops::{Add, Div, Mul, Sub};

use draw::Drawn;
use ir::ops::constraints::{Class, bound, bounded_tensor, check_axis, compatible_elements, most_specific_shape};
use ir::ops::{Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, Traits, ensure};
use ir::tensor::{Binary, Scalar, Tensor, Unary};
use ir::{FloatKind, Shape, Type, Types};
use smallvec::smallvec;

use crate::stablehlo::recipes;

pub(super) fn ops() -> Vec<OpDef> {
    let op = |name, operands| {
        OpDef::new(name, operands, |site| infer(site, &site.operands))
            .drawn(recipes::linear::batch_norm)
            .fields([Field::new("epsilon", FieldKind::Float(FloatKind::F32)), Field::int("feature_index")])
            .traits(Traits::BACKEND_DEFINED)
            .rounding(Cost::Serial)
    };
    vec![
        op("stablehlo.batch_norm_inference", &["operand", "scale", "offset", "mean", "variance"])
            .eval(inference)
            .symbolic(),
        op("stablehlo.batch_norm_training", &["operand", "scale", "offset"])
            .named_results(&["output", "batch_mean", "batch_var"])
            .eval_general(training)
            .symbolic(),
        op("stablehlo.batch_norm_grad", &["operand", "scale", "mean", "variance", "grad_output"])
            .named_results(&["grad_operand", "grad_scale", "grad_offset"])
            .eval_general(gradient)
            .symbolic(),
    ]
}

/// The first result is like the operand, and any others have one element for each feature.
fn infer(site: &Site<'_>, operands: &[Type]) -> Result<Types, Invalid> {
    let (mut whole, mut vectors) = (Types::new(), Types::new());
    for (&ty, operand) in operands.iter().zip(&site.def.operands) {
        (Class::FLOAT | Class::QUANTIZED).check(ty, operand.name)?;
        ensure!(compatible_elements(operands[0], ty), "needs one element type, but has {} and {ty}", operands[0]);
        if matches!(operand.name, "operand" | "grad_output") { whole.push(ty) } else { vectors.push(ty) }
    }
    let whole = most_specific_shape(&whole)?;
    let shape = whole.shape().unwrap_or_default();
    let feature = check_axis(site.int("feature_index"), shape.len(), "feature_index")?;
    vectors.insert(0, bounded_tensor(&[shape[feature]], &[bound(whole, feature)], whole.element()));
    let vector = most_specific_shape(&vectors)?;
    Ok(if site.def.results == Some(1) { smallvec![whole] } else { smallvec![whole, vector, vector] })
}

/// A tensor with arithmetic operators. Only those of one type meet.
#[derive(Clone)]
struct Floats(Tensor);

macro_rules! operators {
    ($($operator:ident::$method:ident => $kernel:ident),*) => {$(
        impl $operator<&Floats> for Floats {
            type Output = Floats;

            fn $method(self, other: &Floats) -> Floats {
                Floats(self.0.binary(Binary::$kernel, &other.0).expect("the operands are floats of one type"))
            }
        }
    )*};
}
operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

impl Floats {
    fn sqrt(&self) -> Floats {
        Floats(self.0.unary(Unary::Sqrt).expect("the operand holds floats"))
    }
}

/// Moves between tensors like the operand and vectors of features.
struct Features {
    operand: Tensor,
    axis: i64,
    epsilon: f64,
}

impl Features {
    /// Checks the sizes that the operands turn out to have, and gives those operands too.
    fn of<const N: usize>(call: &Call<'_>) -> Result<(Features, [Floats; N]), EvalError> {
        let operands = call.tensors()?;
        infer(call, &operands.iter().map(Tensor::ty).collect::<Types>())?;
        let (axis, epsilon) = (call.int("feature_index"), call.float("epsilon"));
        let features = Features { operand: operands[0].clone(), axis, epsilon };
        Ok((features, std::array::from_fn(|index| Floats(operands[index].clone()))))
    }

    fn count(&self) -> i64 {
        self.operand.shape()[self.axis as usize]
    }

    fn constant(&self, value: f64, shape: &[i64]) -> Floats {
        Floats(Tensor::scalar(self.operand.elem(), Scalar::Float(value)).splat(shape))
    }

    /// How many elements each feature has.
    fn population(&self) -> Floats {
        self.constant(self.operand.len() as f64 / self.count() as f64, &[self.count()])
    }

    fn spread(&self, vector: &Floats) -> Floats {
        Floats(vector.0.broadcast(self.operand.shape(), &[self.axis]))
    }

    /// Adds up each feature in row-major order.
    fn sum(&self, Floats(whole): &Floats) -> Floats {
        if whole.len() == 0 {
            return self.constant(0.0, &[self.count()]);
        }
        let others = (0..whole.rank() as i64).filter(|&axis| axis != self.axis);
        let rows = whole.view().select(&[self.axis].into_iter().chain(others).collect::<Shape>());
        Floats(whole.contract(&rows, &self.constant(1.0, &rows.shape[1..]).0, 0, whole.rank() - 1))
    }

    fn centered(&self, mean: &Floats) -> Floats {
        Floats(self.operand.clone()) - &self.spread(mean)
    }

    fn stabilized(&self, variance: &Floats) -> Floats {
        self.constant(self.epsilon, &[self.count()]) + variance
    }

    fn normalize(&self, centered: Floats, variance: &Floats, scale: &Floats, offset: &Floats) -> Floats {
        centered / &self.spread(&self.stabilized(variance).sqrt()) * &self.spread(scale) + &self.spread(offset)
    }
}

fn inference(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let (features, [_, scale, offset, mean, variance]) = Features::of(call)?;
    Ok(features.normalize(features.centered(&mean), &variance, &scale, &offset).0)
}

fn training(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (features, [operand, scale, offset]) = Features::of(call)?;
    let mean = features.sum(&operand) / &features.population();
    let centered = features.centered(&mean);
    let variance = features.sum(&(centered.clone() * &centered)) / &features.population();
    let output = features.normalize(centered, &variance, &scale, &offset);
    Ok([output, mean, variance].map(|result| result.0.into()).into())
}

fn gradient(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (features, [_, scale, mean, variance, grad_output]) = Features::of(call)?;
    let (centered, variance) = (features.centered(&mean), features.stabilized(&variance));
    let (deviation, population) = (variance.sqrt(), features.population());

    let grad_scale = features.sum(&(centered.clone() / &features.spread(&deviation) * &grad_output));
    let grad_offset = features.sum(&grad_output);
    let covariance = features.sum(&(centered.clone() * &grad_output));
    let through_variance = features.spread(&covariance) * &centered / &features.spread(&variance);
    let total = grad_output * &features.spread(&population) - &features.spread(&grad_offset) - &through_variance;
    let grad_operand = features.spread(&(scale / &deviation / &population)) * &total;
    Ok([grad_operand, grad_scale, grad_offset].map(|result| result.0.into()).into())
}
