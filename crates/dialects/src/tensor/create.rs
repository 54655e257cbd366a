//! Tensors that are made from sizes, a scalar or a region, and the padding and joining of others.

use draw::Drawn;
use ir::ops::constraints::{compatible_size, ranked};
use ir::ops::{
    Call, Cost, Datum, EvalError, Field, FieldKind, Invalid, Machine, OpDef, RegionDef, Site, Traits, ensure,
};
use ir::tensor::{Padding, Scalar, Tensor, View, for_each_index};
use ir::{DYNAMIC, Elem, Shape, Type, Types};
use mlir::text::WithSyntax;

use super::{check_dynamic, recipes, resolved, result_like};
use crate::shared::control::{check_equal, data, terminator};
use crate::shared::elementwise::declared_result;

const YIELD: &str = "tensor.yield";

pub(super) fn ops() -> Vec<OpDef> {
    let indexed = |name, arguments| RegionDef::new(name, YIELD, arguments);
    vec![
        OpDef::new("tensor.empty", &["..dynamicSizes"], |site| infer_sized(site, 0, site.result_elem()?))
            .fields([Field::result_shape(), Field::result_elem()])
            .traits(Traits::BACKEND_DEFINED)
            .template("`(` $dynamicSizes `)` attr-dict `:` type(results)")
            .eval(empty)
            .exact(Cost::View)
            .drawn(recipes::empty),
        OpDef::new("tensor.splat", &["input", "..dynamicSizes"], |site| infer_sized(site, 1, site.operands[0]))
            .named_results(&["splat"])
            .fields([Field::result_shape()])
            .template("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type(results)")
            .eval(|call| Ok(call.tensor(0)?.splat(&sizes(call, 1)?)))
            .symbolic()
            .exact(Cost::Indexing)
            .drawn(recipes::splat),
        OpDef::new("tensor.generate", &["..dynamicExtents"], infer_generate)
            .named_results(&["generated"])
            .fields([Field::result_shape()])
            .region(indexed("body", |site| Ok(indices(site.result_shape()?.len()))))
            .traits(Traits::CONTROL_FLOW)
            .template("$dynamicExtents $body attr-dict `:` type(results)")
            .eval_general(generate)
            .symbolic()
            .exact(Cost::Serial)
            .drawn(recipes::generate),
        OpDef::new("tensor.pad", &["source", "..low", "..high"], infer_pad)
            .named_results(&["padded"])
            .fields([
                Field::ints("static_low"),
                Field::ints("static_high"),
                Field::new("nofold", FieldKind::Unit).optional(),
            ])
            .region(indexed("region", |site| Ok(indices(ranked(site.operands[0], "source")?.len()))))
            .traits(Traits::SEGMENTED | Traits::CONTROL_FLOW)
            .template(
                "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) `high` `` \
                 custom<DynamicIndexList>($high, $static_high) $region attr-dict `:` type($source) `to` type(results)",
            )
            .eval_general(pad)
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::pad),
        OpDef::new("tensor.concat", &["..inputs"], infer_concat)
            .named_results(&["concat"])
            .fields([Field::int("dim")])
            .template("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)")
            .eval(concat)
            .symbolic()
            .exact(Cost::Copy)
            .drawn(recipes::concat),
        terminator(YIELD, &["value"]).template("$value attr-dict `:` type($value)"),
    ]
}

fn indices(count: usize) -> Types {
    Types::from_elem(Elem::Index.into(), count)
}

/// For an op whose operands of `group` give the unknown sizes of its result.
fn infer_sized(site: &Site<'_>, group: usize, element: Type) -> Result<Types, Invalid> {
    let shape = site.result_shape()?;
    check_dynamic(site, &shape, group)?;
    ensure!(!element.is_tensor(), "needs an element, but has {element}");
    result_like(site, Type::tensor(&shape, element))
}

fn sizes(call: &Call<'_>, group: usize) -> Result<Shape, EvalError> {
    let shape = resolved(call, &call.result_shape()?, group)?;
    ensure!(shape.iter().all(|&size| size >= 0), "has the sizes {shape:?}");
    call.reserve(&shape).map(|_| shape)
}

/// Its elements are not specified. These are unlikely to be right by chance, so that a rule which reads them shows.
fn empty(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let elem = call.elem(0)?;
    let junk = if elem.float_kind().is_some() { Scalar::Float(-5.4375) } else { Scalar::Int(0x5b) };
    Ok(Tensor::scalar(elem, junk).splat(&sizes(call, 0)?))
}

/// The element that the region gives for some indices.
fn yielded(site: &Site<'_>, rank: usize) -> Result<Type, Invalid> {
    check_equal(&site.regions[0].arguments, &indices(rank), "the arguments of its region")?;
    site.regions[0].yields.first().copied().ok_or_else(|| Invalid("needs its region to yield an element".into()))
}

fn infer_generate(site: &Site<'_>) -> Result<Types, Invalid> {
    infer_sized(site, 0, yielded(site, site.result_shape()?.len())?)
}

/// Puts what the region gives at each index of `result` that `is_wanted`.
fn fill(machine: &mut dyn Machine, result: &mut Tensor, is_wanted: impl Fn(&[i64]) -> bool) -> Result<(), EvalError> {
    let (view, mut positions, mut axes) = (View::of(result.shape()), Vec::new(), vec![Vec::new(); result.rank()]);
    for_each_index(result.shape(), |index| {
        if is_wanted(index) {
            positions.push(view.position(index));
            axes.iter_mut().zip(index).for_each(|(axis, &at)| axis.push(Scalar::Int(at)));
        }
    });
    let lanes = axes.into_iter().map(|axis| Tensor::from_scalars(Elem::Index, &[positions.len() as i64], axis));
    let point = Shape::from(machine.point());
    let elements = machine.run_points(0, (positions.len(), &|_| point.clone()), lanes.collect())?;
    result.put(positions, &elements[0]);
    Ok(())
}

fn generate(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let mut result = Tensor::scalar(call.elem(0)?, Scalar::Int(0)).splat(&sizes(call, 0)?);
    call.spend(8 * (result.len() * result.rank()) as u64)?;
    fill(machine, &mut result, |_| true)?;
    Ok(data([result]))
}

fn padding(low: i64, high: i64) -> Padding {
    Padding { low, high, interior: 0 }
}

fn infer_pad(site: &Site<'_>) -> Result<Types, Invalid> {
    let (source, low, high) = (site.operands[0], site.ints("static_low"), site.ints("static_high"));
    let shape = ranked(source, "source")?;
    ensure!(low.len() == shape.len() && high.len() == shape.len(), "needs {} amounts on each side", shape.len());
    check_dynamic(site, &low, 1)?;
    check_dynamic(site, &high, 2)?;
    check_equal(&[yielded(site, shape.len())?], &[source.element()], "what its region yields")?;
    let size = |axis: usize| match [shape[axis], low[axis], high[axis]] {
        all if all.contains(&DYNAMIC) => Some(DYNAMIC),
        [size, low, high] => padding(low, high).padded_size(size),
    };
    let sizes: Option<Shape> = (0..shape.len()).map(size).collect();
    result_like(site, source.with_shape(&sizes.ok_or_else(|| Invalid("gives a size that is out of range".into()))?))
}

fn pad(call: &Call<'_>, machine: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    let source = call.tensor(0)?;
    let (low, high) = (resolved(call, &call.ints("static_low"), 1)?, resolved(call, &call.ints("static_high"), 2)?);
    ensure!(low.iter().chain(&high).all(|&amount| amount >= 0), "pads by a negative amount");
    let paddings: Vec<Padding> = low.iter().zip(&high).map(|(&low, &high)| padding(low, high)).collect();
    let shape =
        paddings.iter().zip(source.shape()).map(|(padding, &size)| padding.padded_size(size).unwrap_or(i64::MAX));
    call.spend(8 * (call.reserve(&shape.collect::<Shape>())? * source.rank()) as u64)?;
    let mut result = source.pad(&source.blank(&[]), &paddings);
    let is_inside = |(axis, at): (usize, &i64)| (low[axis]..low[axis] + source.shape()[axis]).contains(at);
    fill(machine, &mut result, |index| !index.iter().enumerate().all(is_inside))?;
    Ok(data([result]))
}

fn infer_concat(site: &Site<'_>) -> Result<Types, Invalid> {
    let first = site.operands.first().copied().ok_or_else(|| Invalid("needs an input".into()))?;
    let (mut sizes, dim) = (Shape::from(ranked(first, "inputs")?), site.int("dim"));
    ensure!((0..sizes.len() as i64).contains(&dim), "has no axis {dim}");
    for &input in &site.operands[1..] {
        let shape = ranked(input, "inputs")?;
        ensure!(input.element() == first.element() && shape.len() == sizes.len(), "cannot join {first} and {input}");
        for (axis, (total, &size)) in sizes.iter_mut().zip(shape).enumerate() {
            ensure!(axis as i64 == dim || compatible_size(*total, size), "cannot join {first} and {input}");
            *total = match axis as i64 == dim {
                true if *total == DYNAMIC || size == DYNAMIC => DYNAMIC,
                true => total.saturating_add(size),
                false => size.max(*total),
            };
        }
    }
    ensure!(declared_result(site).is_none_or(|result| result.rank().is_some()), "needs a ranked result");
    result_like(site, first.with_shape(&sizes))
}

fn concat(call: &Call<'_>) -> Result<Tensor, EvalError> {
    let inputs = call.tensors()?;
    call.reserve(&[inputs.iter().map(|input| input.len() as i64).sum()])?;
    Ok(Tensor::concatenate(&inputs.iter().collect::<Vec<_>>(), call.int("dim") as usize))
}
