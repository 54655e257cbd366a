//! How the fuzzer draws the ops of `tensor`.

use draw::{Choices, Generate, Node, Outline, Plain, Want};
use ir::{Elem, Shape, Type};

use crate::arith::signless;

pub(super) fn extract(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = n.draw().below(3);
    let want = n.want().reshaped(None).of_rank(Some(n.runs_of(proposed)));
    let shape = n.operand(0, &want).and_then(|tensor| n.shape_of(tensor))?;
    indices(n, 1, shape)
}

/// Generates an index into each axis, as the operands from `first` on.
fn indices(n: &mut dyn Node<'_>, first: usize, shape: &[i64]) -> Option<()> {
    for (axis, &size) in shape.iter().enumerate() {
        let index = n.draw().between(0, size - 1);
        n.operand(first + axis, &Want::of(Elem::Index.into()).holding([index]))?;
    }
    Some(())
}

pub(super) fn from_elements(n: &mut dyn Node<'_>) -> Option<()> {
    let wanted = n.want().elems;
    let (count, elem) = (n.runs_of(1), n.elem(wanted));
    (0..count).try_for_each(|index| n.operand(index, &Want::of(elem.into())).map(drop))?;
    n.ints("shape", |_| Some(if count == 1 { Shape::new() } else { Shape::from_elem(count as i64, 1) })).map(drop)
}

fn groups(lengths: &[usize]) -> Plain {
    let mut axes = 0i64..;
    Plain::list(lengths.iter().map(|&length| Plain::list(axes.by_ref().take(length))))
}

/// Splits each size into factors, most of them 1. Gives all the factors, and how many each size has.
fn split(g: &mut dyn Generate, shape: &[i64]) -> (Shape, Vec<usize>) {
    let (mut sizes, mut lengths) = (Shape::new(), Vec::new());
    for &size in shape {
        let length = 1 + g.draw().weighted(&[4, 4, 1]);
        sizes.extend(g.regrouped(&[size], Some(length)));
        lengths.push(length);
    }
    (if shape.is_empty() { Shape::from_elem(1, 1 + g.draw().below(2)) } else { sizes }, lengths)
}

/// The lengths of runs that cover this many axes.
fn runs(g: &mut dyn Generate, mut rank: usize) -> Vec<usize> {
    let next = || (rank > 0).then(|| (1 + g.draw().weighted(&[3, 4, 1])).min(rank)).inspect(|length| rank -= length);
    std::iter::from_fn(next).collect()
}

pub(super) fn collapse(n: &mut dyn Node<'_>) -> Option<()> {
    let (finer, want) = (n.target().map(|target| n.scoped(|g| split(g, &target))), n.want());
    let source = n.operand(0, &want.reshaped(finer.clone().map(|(sizes, _)| sizes)))?;
    let shape = n.shape_of(source)?;
    let lengths = finer.filter(|(sizes, _)| **sizes == *shape).map(|(_, lengths)| lengths);
    n.set("reassociation", |g| Some(groups(&lengths.unwrap_or_else(|| runs(g, shape.len()))))).map(drop)
}

pub(super) fn expand(n: &mut dyn Node<'_>) -> Option<()> {
    n.runs_of(0);
    let (target, want) = (n.target(), n.want());
    let lengths = target.as_ref().map(|target| n.scoped(|g| runs(g, target.len())));
    let coarser = target.as_ref().zip(lengths.as_ref()).map(|(target, lengths)| {
        let mut sizes = target.iter();
        lengths.iter().map(|&length| sizes.by_ref().take(length).product()).collect::<Shape>()
    });
    let source = n.operand(0, &want.reshaped(coarser.clone()))?;
    let shape = n.shape_of(source)?;
    let asked = target.zip(lengths).filter(|_| coarser.as_deref() == Some(shape));
    let (sizes, lengths) = asked.unwrap_or_else(|| n.scoped(|g| split(g, shape)));
    n.set("reassociation", |_| Some(groups(&lengths)))?;
    n.ints("static_output_shape", |_| Some(sizes)).map(drop)
}

pub(super) fn reshape(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let source = n.operand(0, &want).map(|source| n.ty(source))?;
    let shape = n.regrouped(source.static_shape()?, None);
    n.exact_operand(1, &Want::of(Type::tensor(&[shape.len() as i64], Elem::I64)).holding(shape.clone()))?;
    n.set("types", |_| Some(Plain::list([source.with_shape(&shape)]))).map(drop)
}

/// Settles the field `shape`, and gives it with the element type that is wanted.
fn stated(n: &mut dyn Node<'_>) -> Option<(Shape, Type)> {
    n.runs_of(0);
    let want = n.want();
    let shape = n.ints("shape", |g| Some(g.shape_for(&want)))?;
    Some((shape, n.elem(signless(want.elems)).into()))
}

pub(super) fn empty(n: &mut dyn Node<'_>) -> Option<()> {
    let (_, element) = stated(n)?;
    n.set("elem", |_| Some(element.into())).map(drop)
}

pub(super) fn splat(n: &mut dyn Node<'_>) -> Option<()> {
    let (_, element) = stated(n)?;
    n.operand(0, &Want::of(element)).map(drop)
}

fn element_region(n: &mut dyn Node<'_>, name: &str, rank: usize, element: Type) -> Option<()> {
    let indices = vec![Elem::Index.into(); rank];
    n.set_region(name, Outline::new(&indices, &[element]), &mut |g, _| {
        g.outside(&mut |g| g.free(&Want::of(element))).map(|value| vec![value])
    })
}

pub(super) fn generate(n: &mut dyn Node<'_>) -> Option<()> {
    let (shape, element) = stated(n)?;
    element_region(n, "body", shape.len(), element)
}

pub(super) fn pad(n: &mut dyn Node<'_>) -> Option<()> {
    n.runs_of(0);
    let (target, want) = (n.target(), n.want());
    let inner = target
        .as_ref()
        .map(|target| n.draw().list(target.len(), |draw, axis| draw.between(target[axis].min(1), target[axis])));
    let source =
        n.operand(0, &Want { elems: signless(want.elems), ..want.reshaped(inner) }).map(|source| n.ty(source))?;
    let shape = source.static_shape()?;
    let spare =
        |axis: usize| target.as_ref().and_then(|target| Some(target.get(axis)? - shape[axis])).filter(|&it| it >= 0);
    let low = n.ints("static_low", |g| {
        Some(g.draw().list(shape.len(), |draw, axis| draw.between(0, spare(axis).unwrap_or(1))))
    })?;
    let high = |draw: &mut Choices, axis| {
        spare(axis).zip(low.get(axis)).map_or_else(|| draw.between(0, 1), |(all, low)| all - low)
    };
    n.ints("static_high", |g| Some(g.draw().list(shape.len(), high)))?;
    element_region(n, "region", shape.len(), source.element())
}

pub(super) fn concat(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = 1 + n.draw().below(3);
    let (count, want) = (n.runs_of(proposed), n.like_result());
    let first = n.operand(0, &want).map(|first| n.ty(first))?;
    let mut shape = Shape::from(first.static_shape()?);
    let dim = n.int("dim", |g| Some(g.draw().below(shape.len()) as i64))?;
    (1..count).try_for_each(|index| {
        *shape.get_mut(dim as usize)? = n.size();
        n.operand(index, &Want::of(first.with_shape(&shape))).map(drop)
    })
}

/// Settles the three lists for a slice of `whole`, with the sizes that are `asked` where they fit. Gives its sizes.
fn slice_of(n: &mut dyn Node<'_>, whole: &[i64], asked: Option<Shape>) -> Option<Shape> {
    // MLIR 21 takes no offset into an empty axis.
    let rank = (!whole.contains(&0)).then_some(whole.len())?;
    let asked =
        |axis: usize| asked.as_ref().and_then(|asked| asked.get(axis).copied()).filter(|&size| size <= whole[axis]);
    let size = |draw: &mut Choices, axis: usize| {
        if draw.chance(50) { whole[axis] } else { draw.between(whole[axis].min(1), whole[axis]) }
    };
    let sizes = n.ints("static_sizes", |g| {
        Some(g.draw().list(rank, |draw, axis| asked(axis).unwrap_or_else(|| size(draw, axis))))
    })?;
    let room = |axis: usize, stride: i64| whole[axis] - 1 - (sizes.get(axis).unwrap_or(&1) - 1) * stride;
    let stride = |draw: &mut Choices, axis| if room(axis, 2) >= 0 && draw.chance(25) { 2 } else { 1 };
    let strides = n.ints("static_strides", |g| Some(g.draw().list(rank, stride)))?;
    let offset = |draw: &mut Choices, axis| draw.between(0, room(axis, *strides.get(axis).unwrap_or(&1)).max(0));
    n.ints("static_offsets", |g| Some(g.draw().list(rank, offset)))?;
    Some(sizes)
}

fn without_some_units(g: &mut dyn Generate, sizes: &[i64]) -> Shape {
    sizes.iter().copied().filter(|&size| size != 1 || !g.draw().chance(30)).collect()
}

pub(super) fn extract_slice(n: &mut dyn Node<'_>) -> Option<()> {
    n.runs_of(0);
    let (target, want) = (n.target(), n.want());
    let larger =
        target.as_ref().map(|target| n.draw().list(target.len(), |draw, axis| target[axis] + draw.between(0, 2)));
    let whole = n.operand(0, &want.reshaped(larger)).and_then(|whole| n.shape_of(whole))?;
    let sizes = slice_of(n, whole, target.clone())?;
    n.ints("shape", |g| Some(if target.is_some() { sizes } else { without_some_units(g, &sizes) })).map(drop)
}

pub(super) fn insert_slice(n: &mut dyn Node<'_>) -> Option<()> {
    n.runs_of(0);
    let want = n.like_result();
    let dest = n.operand(1, &want).map(|dest| n.ty(dest))?;
    let sizes = slice_of(n, dest.static_shape()?, None)?;
    let shape = n.scoped(|g| without_some_units(g, &sizes));
    n.exact_operand(0, &Want::of(dest.with_shape(&shape))).map(drop)
}

pub(super) fn insert(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = n.draw().below(3);
    let want = n.like_result().of_rank(Some(n.runs_of(proposed)));
    let dest = n.operand(1, &want).map(|dest| n.ty(dest))?;
    n.exact_operand(0, &Want::of(dest.element()))?;
    indices(n, 2, dest.static_shape()?)
}
