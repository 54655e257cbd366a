//! `reduce`, and the constraints that all reducer regions share.

use draw::Drawn;
use ir::ops::constraints::{
    Class, bound, bounded_tensor, check_axes, compatible, compatible_shapes, compatible_size, most_specific_shape,
};
use ir::ops::{Call, Cost, Datum, EvalError, Field, Invalid, Machine, OpDef, RegionDef, RegionType, Site, ensure};
use ir::tensor::Tensor;
use ir::{Elem, Shape, Type, TypeKind, Types};
use mlir::text::{HidesArguments, WithSyntax};

use super::{combine, hlo_region, scalar_of, schedule};
use crate::shared::control::{data, listed};
use crate::stablehlo::{recipes, syntax};

pub(super) fn ops() -> Vec<OpDef> {
    vec![
        OpDef::new("stablehlo.reduce", &["..inputs", "..init_values"], infer)
            .fields([Field::ints("dimensions")])
            .region(body())
            .variadic_results()
            .syntax(syntax::read_reduce, syntax::write_reduce)
            .eval_general(run)
            .symbolic()
            .rounding(Cost::Reduction)
            .with(HidesArguments(|p, op| syntax::applied_op(p, op).is_some()))
            .drawn(recipes::reduction::reduce),
    ]
}

/// The region of an op whose operands are inputs and then initial values.
pub fn body() -> RegionDef {
    hlo_region("body", |site| Ok(reducer_arguments(site.group(1)))).promoting()
}

/// The arguments of a region that combines two scalars of each of these types.
pub fn reducer_arguments(inputs: &[Type]) -> Types {
    inputs.iter().chain(inputs).copied().map(scalar_of).collect()
}

/// Checks a region that combines scalars of `inputs`, and gives the element types that it works in.
pub fn reducer_elements(region: &RegionType, inputs: &[Type]) -> Result<Types, Invalid> {
    check_reducer(region, inputs, &inputs.iter().copied().map(scalar_of).collect::<Types>(), &[])
}

/// As [`reducer_elements`]. Older programs also combine slices, whose sizes must be some of `sizes`.
pub fn check_reducer(region: &RegionType, inputs: &[Type], inits: &[Type], sizes: &[i64]) -> Result<Types, Invalid> {
    let (count, RegionType { arguments, yields }) = (inputs.len(), region);
    ensure!(arguments.len() == 2 * count, "needs a reducer of {} arguments, but has {}", 2 * count, listed(arguments));
    ensure!(yields.len() == count, "needs a reducer that yields {count} values, but it yields {}", listed(yields));
    for (index, &total) in yields.iter().enumerate() {
        let (left, right, input, init) = (arguments[index], arguments[count + index], inputs[index], inits[index]);
        let shape = Class::TENSOR.check(total, "reducer")?;
        let both_float = Class::FLOAT.admits(right) && Class::FLOAT.admits(total);
        let agree =
            compatible(left, total) && (compatible(right, total) || both_float && compatible_shapes(right, total));
        ensure!(agree, "has a reducer that combines {left} and {right} into {total}");
        ensure!(compatible_shapes(init, total), "starts from {init}, but its reducer yields {total}");
        for from in [input, init] {
            ensure!(is_promotable(from, total), "cannot promote the elements of {from} to its reducer's {total}");
        }
        let mut unmatched = sizes.iter();
        let is_slice = shape.iter().all(|&size| unmatched.any(|&other| compatible_size(size, other)));
        ensure!(is_slice, "has a reducer of {total}, which is no slice of {input}");
    }
    Ok(yields.iter().map(|ty| ty.element()).collect())
}

fn is_promotable(from: Type, to: Type) -> bool {
    let is_integral = |elem: &Elem| elem.is_int() || *elem == Elem::Bool;
    match (from.element().kind(), to.element().kind()) {
        // The specification wants no narrower float here, but StableHLO's verifier takes any.
        (TypeKind::Scalar(Elem::Float(_)), TypeKind::Scalar(Elem::Float(_))) => true,
        (TypeKind::Scalar(from), TypeKind::Scalar(to)) => {
            (is_integral(from) && is_integral(to) || from.is_complex() && to.is_complex()) && from.bits() <= to.bits()
        }
        (TypeKind::Quantized(from), TypeKind::Quantized(to)) => {
            from.expressed == to.expressed && from.storage.bits() <= to.storage.bits()
        }
        _ => false,
    }
}

/// Checks that there are inputs, all of one shape, and gives the first with all that is known of it.
pub fn common_input(inputs: &[Type]) -> Result<(Type, &'static [i64]), Invalid> {
    inputs.iter().try_for_each(|&input| Class::TENSOR.check(input, "inputs").map(drop))?;
    let input = most_specific_shape(inputs)?;
    Ok((input, input.shape().unwrap_or_default()))
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let (input, shape) = common_input(site.group(0))?;
    let dimensions = site.ints("dimensions");
    check_axes(&dimensions, shape.len(), "dimensions")?;
    let kept = (0..shape.len()).filter(|&axis| !dimensions.contains(&(axis as i64)));
    let (sizes, bounds): (Shape, Shape) = kept.map(|axis| (shape[axis], bound(input, axis))).unzip();
    let elements = check_reducer(&site.regions[0], site.group(0), site.group(1), &sizes)?;
    Ok(elements.into_iter().map(|element| bounded_tensor(&sizes, &bounds, element)).collect())
}

/// The inputs and the initial values, in the element types of the results.
pub fn promoted_operands(call: &Call<'_>) -> Result<(Vec<Tensor>, Vec<Tensor>), EvalError> {
    let count = call.operands.len() / 2;
    let promote = |index| Ok::<_, EvalError>(call.tensor(index)?.convert(call.elem(index % count)?));
    let inits: Vec<Tensor> = (count..2 * count).map(promote).collect::<Result<_, _>>()?;
    ensure!(inits.iter().all(|init| init.rank() == 0), "can only be evaluated with initial values of rank 0");
    Ok(((0..count).map(promote).collect::<Result<_, _>>()?, inits))
}

/// Each result starts from the initial value and takes in its elements in row-major order.
fn run(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let (inputs, inits) = promoted_operands(call)?;
    let (shape, dimensions) = (inputs[0].shape(), call.ints("dimensions"));
    let (reduced, kept): (Vec<i64>, Vec<i64>) = (0..shape.len() as i64).partition(|axis| dimensions.contains(axis));
    let sizes: Shape = kept.iter().map(|&axis| shape[axis as usize]).collect();
    let width = call.reserve(&sizes)?;
    call.spend(4 * inputs[0].len() as u64)?;
    let mut totals: Vec<Tensor> = inits.iter().map(|init| init.splat(&sizes)).collect();
    // With the reduced axes first, each row holds one element for every result.
    let permutation = [reduced, kept].concat();
    let rows: Vec<Tensor> = inputs.iter().map(|input| input.transpose(&permutation)).collect();
    let starts = (0..inputs[0].len()).step_by(width.max(1));
    let pairs = starts.flat_map(|start| (0..width).map(move |to| (to, start + to)));
    schedule::check_inits(call, machine, 0, &inits)?;
    schedule::check_order(call, machine, 0, (&totals, &rows), pairs.clone())?;
    combine(machine, 0, &mut totals, &rows, pairs)?;
    Ok(data(totals))
}
