//! Dots, convolutions, batch norms and the rest of linear algebra.

use draw::{Elems, Generate, Node, Plain, Want, interleave, other_axes, select};
use ir::{Attr, Elem, FloatKind, Shape, Type};

use super::reduction::padding;
use crate::stablehlo::attributes::DOT_ALGORITHM;

/// The element types to multiply. Booleans and complex numbers are valid, but seldom what a rule is about.
fn factors(n: &mut dyn Node<'_>) -> Elems {
    let usual = Elems::such_that(|elem| elem != Elem::Bool && !elem.is_complex());
    if n.draw().chance(30) { n.want().elems } else { n.want().elems.preferring(usual) }
}

/// The element type to multiply `first` by: nearly always its own, or else another float.
fn other_factor(n: &mut dyn Node<'_>, first: Elem) -> Elem {
    n.scoped(|g| if first.is_float() && g.draw().chance(5) { g.elem(Elems::floats()) } else { first })
}

/// Settles `elem`, most often to the operands' own, and sometimes to a wider type.
fn accumulator(n: &mut dyn Node<'_>, operand: Type) -> Option<()> {
    let (own, wanted) = (operand.elem()?, n.want().elems);
    let is_wider =
        |elem: Elem| elem.bits() > own.bits() && (elem.is_float(), elem.is_int()) == (own.is_float(), own.is_int());
    n.set("elem", |g| {
        let wider = Some(g.elem(Elems::such_that(is_wider)))
            .filter(|&elem| is_wider(elem) && wanted.contains(elem) && g.draw().chance(15));
        Some(Type::from(wider.unwrap_or(own)).into())
    })
    .map(drop)
}

/// The fields that give the batching and the contracting axes of each operand.
const SIDES: [[&str; 2]; 2] = [["lhs_batching", "lhs_contracting"], ["rhs_batching", "rhs_contracting"]];

/// The batching and then the contracting axes of an operand: as in a matrix product, or anywhere.
fn named_axes(n: &mut dyn Node<'_>, side: usize, rank: usize, [batching, contracting]: [usize; 2]) -> Shape {
    let mut axes = n.draw().as_one(|draw| {
        match draw.weighted(&[if side == 0 { 5 } else { 3 }, if side == 0 { 1 } else { 3 }, 5]) {
            0 => (0..batching).chain(rank.saturating_sub(contracting)..rank).map(|axis| axis as i64).collect(),
            1 => (0..(batching + contracting) as i64).collect(),
            _ => draw.permutation(rank).into_iter().take(batching + contracting).collect::<Shape>(),
        }
    });
    for (name, first) in SIDES[side].into_iter().zip([0, batching]) {
        for (position, axis) in
            n.known_ints(name).into_iter().flatten().enumerate().map(|(at, axis)| (first + at, axis))
        {
            match axes.iter().position(|&other| other == axis) {
                _ if position >= axes.len() => {}
                Some(other) => axes.swap(position, other),
                None => axes[position] = axis,
            }
        }
    }
    axes
}

pub fn dot_general(n: &mut dyn Node<'_>) -> Option<()> {
    let (target, order) = (n.target(), n.by_pliancy(0..2));
    let known = [0, 1].map(|role| n.known_count(&[SIDES[0][role], SIDES[1][role]]));
    let usual =
        [n.draw().weighted(&[5, 4, 2]).min(target.as_ref().map_or(2, Shape::len)), n.draw().weighted(&[1, 10, 2])];
    // It takes three axes in one role for two orders of them not to commute.
    let lopsided = n.draw().among([(None, 22), (Some([3, 0]), 1), (Some([0, 3]), 1)]);
    let drawn = lopsided.unwrap_or(usual);
    let mut counts = [0, 1].map(|role| known[role].unwrap_or(drawn[role]));
    let target = target.filter(|target| target.len() >= counts[0]);
    let mut shared: Shape = n.shape(counts[0] + counts[1]);
    target.iter().for_each(|target| shared[..counts[0]].copy_from_slice(&target[..counts[0]]));
    let (mut want, mut taken) = (Want::default().with_elems(factors(n)), None);
    for &side in &order {
        let spare = target.as_ref().map(|target| &target[counts[0]..]);
        let drawn =
            n.draw().among([(1, 7), (0, if lopsided.is_some() { 20 } else { 1 }), (2, 3)]) + usize::from(n.is_deep());
        let count = spare
            .map_or(drawn, |spare| taken.map_or(drawn.min(spare.len()), |taken| spare.len().saturating_sub(taken)));
        let highest = SIDES[side]
            .iter()
            .flat_map(|name| n.known_ints(name))
            .flatten()
            .max()
            .map_or(0, |axis| axis.clamp(0, 6) as usize + 1);
        let mut free = n.shape(count.max(highest.saturating_sub(shared.len())));
        if let Some(spare) = spare.filter(|spare| spare.len() >= free.len()) {
            free = Shape::from(if side == 0 { &spare[..free.len()] } else { &spare[spare.len() - free.len()..] });
        } else if let Some(alike) = n.scoped(|g| free_sizes_of_twin(g, side)) {
            free = alike;
        }
        let mut axes = named_axes(n, side, shared.len() + free.len(), counts);
        want.shape = interleave(&axes, &shared, &free);
        let ty = n.operand(side, &want).map(|operand| n.ty(operand))?;
        let shape = ty.static_shape()?;
        if want.shape.as_deref() != Some(shape) {
            if taken.is_none() {
                counts[1] = known[1].unwrap_or(counts[1].min(shape.len()));
                counts[0] = known[0].unwrap_or(counts[0].min(shape.len().checked_sub(counts[1])?));
            }
            axes = named_axes(n, side, shape.len(), counts);
            if taken.is_some() && select(shape, &axes).as_ref() != Some(&shared) {
                axes = n.draw().placement(&shared, shape, false, false)?;
            }
        }
        let (batching, contracting) = axes.split_at_checked(counts[0])?;
        let mut axes = n.ints(SIDES[side][0], |_| Some(batching.into()))?;
        axes.extend(n.ints(SIDES[side][1], |_| Some(contracting.into()))?);
        (shared, taken) = (select(shape, &axes)?, Some(shape.len().checked_sub(axes.len())?));
        want.elems = Elems::only(other_factor(n, ty.elem()?));
    }
    let lhs = n.peek(0).map(|lhs| n.ty(lhs))?;
    if lhs.elem().is_some_and(Elem::is_float) && n.draw().chance(5) {
        n.set("precision_config", |_| Some(Plain::None))?;
        n.set("algorithm", |g| Some(Plain::Attr(algorithm(g))))?;
    }
    accumulator(n, lhs)
}

fn algorithm(g: &mut dyn Generate) -> Attr {
    let (precision, operations) = g.draw().among([
        ((FloatKind::F32, 1), 1),
        ((FloatKind::BF16, 1), 2),
        ((FloatKind::BF16, 3), 1),
        ((FloatKind::TF32, 1), 1),
    ]);
    let float = |kind| Attr::Type(Elem::Float(kind).into());
    DOT_ALGORITHM.attr([
        ("lhs_precision_type", float(precision)),
        ("rhs_precision_type", float(precision)),
        ("accumulation_type", float(FloatKind::F32)),
        ("lhs_component_count", Attr::i64(1)),
        ("rhs_component_count", Attr::i64(1)),
        ("num_primitive_operations", Attr::i64(operations)),
        ("allow_imprecise_accumulation", Attr::Bool(false)),
    ])
}

/// Often, the free sizes on one side of the previous dot, with one of them drawn again. Dots that are
/// to be merged differ in no more.
fn free_sizes_of_twin(g: &mut dyn Generate, side: usize) -> Option<Shape> {
    let twin = g.twin("stablehlo.dot_general".into()).filter(|_| g.draw().chance(60))?;
    let named: Shape =
        SIDES[side].iter().flat_map(|&name| g.module().fields(twin).get(name)?.as_ints()).flatten().copied().collect();
    let shape = g.shape_of(g.module().operands(twin)[side])?;
    let mut free = select(shape, &other_axes(shape.len(), &named))?;
    let changed = free.len().checked_sub(1 + g.draw().weighted(&[4, 1]))?;
    free[changed] = g.size();
    Some(free)
}

pub fn dot(n: &mut dyn Node<'_>) -> Option<()> {
    let (ranks, elems) = ([0, 1].map(|_| n.draw().among([(2, 3), (1, 1)])), factors(n));
    let lhs = n.operand(0, &Want::default().with_elems(elems).of_rank(Some(ranks[0]))).map(|lhs| n.ty(lhs))?;
    let mut shape = n.shape(ranks[1]);
    shape[0] = *lhs.static_shape()?.last()?;
    n.operand(1, &Want::of(lhs.with_shape(&shape)))?;
    accumulator(n, lhs)
}

/// Settles where the two named axes and the spatial ones of a tensor lie, and gives them in that order.
fn layout(n: &mut dyn Node<'_>, names: [&str; 3], spatial: usize) -> Option<Shape> {
    let rank = spatial as i64 + 2;
    let drawn: Shape = n.draw().as_one(|draw| match draw.weighted(&[2, 2, 1, 3]) {
        0 => (0..rank).collect(),
        1 => [0, rank - 1].into_iter().chain(1..rank - 1).collect(),
        2 => [rank - 2, rank - 1].into_iter().chain(0..rank - 2).collect(),
        _ => draw.permutation(spatial + 2),
    });
    let mut axes = Shape::new();
    for name in &names[..2] {
        axes.push(n.int(name, |_| drawn.iter().copied().find(|axis| !axes.contains(axis)))?);
    }
    axes.extend(n.ints(names[2], |_| Some(drawn.iter().copied().filter(|axis| !axes.contains(axis)).collect()))?);
    (axes.len() == spatial + 2).then_some(axes)
}

pub fn convolution(n: &mut dyn Node<'_>) -> Option<()> {
    let bound = n.peek(0).or(n.peek(1)).and_then(|operand| n.ty(operand).rank());
    let stated = n.known_length(&["input_spatial", "kernel_spatial", "output_spatial", "window_strides", "padding"]);
    let (target, drawn) = (
        n.target(),
        if n.is_deep() { n.draw().among([(3, 3), (4, 1)]) } else { n.draw().among([(1, 6), (2, 4), (0, 1)]) },
    );
    let spatial =
        stated.or(bound.or(target.as_ref().map(Shape::len)).and_then(|rank| rank.checked_sub(2))).unwrap_or(drawn);
    let input = layout(n, ["input_batch", "input_feature", "input_spatial"], spatial)?;
    let kernel = layout(n, ["kernel_input_feature", "kernel_output_feature", "kernel_spatial"], spatial)?;
    let output = layout(n, ["output_batch", "output_feature", "output_spatial"], spatial)?;
    let target = target.filter(|target| target.len() == spatial + 2).and_then(|target| select(&target, &output));
    let divides = |groups: &i64| target.as_ref().is_none_or(|target| target[1] % groups == 0);
    let features =
        n.int("feature_group_count", |g| Some(g.draw().among([(1, 6), (2, 3), (3, 1)])).filter(divides).or(Some(1)))?;
    let batches = n.int("batch_group_count", |g| {
        Some(1 + i64::from(features == 1 && g.draw().chance(15))).filter(divides).or(Some(1))
    })?;
    let (strides, dilations) = (n.steps("window_strides", spatial, 40)?, n.steps("rhs_dilation", spatial, 25)?);
    n.steps("lhs_dilation", spatial, if target.is_some() { 0 } else { 20 })?;
    n.set("window_reversal", |g| {
        Some(g.draw().chance(15).then(|| Plain::list((0..spatial).map(|_| g.draw().chance(50)))).into())
    })?;
    let edges = padding(n, spatial)?;
    let window = n.draw().list(spatial, |draw, _| draw.among([(1, 3 * spatial.max(2) as u32 - 3), (2, 4), (3, 1)]));
    let most = if spatial > 2 { 2 } else { 3 };
    let small = |n: &mut dyn Node<'_>| n.size().min(most);
    let mut sizes =
        Shape::from_iter([target.as_ref().map_or(small(n), |target| target[0]) * batches, small(n) * features]);
    for axis in 0..spatial {
        let positions = target.as_ref().map_or(small(n), |target| target[2 + axis]);
        let covered = (positions - 1) * strides[axis] + (window[axis] - 1) * dilations[axis] + 1;
        sizes.push((covered - edges[axis][0] - edges[axis][1]).max(1));
    }
    let want = Want::tensor(&interleave(&input, &sizes, &[])?, factors(n));
    let lhs = n.operand(0, &want).map(|lhs| n.ty(lhs))?;
    let outputs = target.as_ref().map_or(small(n) * features * batches, |target| target[1]);
    let inputs = select(lhs.static_shape()?, &input)?[1].checked_div(features)?;
    let sizes: Shape = [inputs, outputs].into_iter().chain(window).collect();
    let elem = other_factor(n, lhs.elem()?);
    n.operand(1, &Want::tensor(&interleave(&kernel, &sizes, &[])?, Elems::only(elem)))?;
    accumulator(n, lhs)
}

pub fn batch_norm(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().with_elems(Elems::floats().preferring(n.want().elems));
    let ty = n.operand_if(0, &want, &|ty| ty.rank() > Some(0)).map(|operand| n.ty(operand))?;
    let axis = n.int("feature_index", |g| Some(g.draw().below(ty.rank()?) as i64))?;
    let vector = ty.with_shape(&select(ty.static_shape()?, &[axis])?);
    for (index, operand) in n.def().operands.iter().enumerate().skip(1) {
        n.exact_operand(index, &Want::of(if operand.name == "grad_output" { ty } else { vector }))?;
    }
    Some(())
}

pub fn solve(n: &mut dyn Node<'_>) -> Option<()> {
    let batching = n.draw().below(2);
    let mut shape = n.shape(batching + 1);
    shape.push(shape[batching]);
    let ty = n.operand(0, &Want::tensor(&shape, Elems::floats())).map(|matrix| n.ty(matrix))?;
    if n.operand_count() > 1 {
        let is_left = n.set("left_side", |g| Some(g.draw().chance(50).into()))?;
        shape[batching + usize::from(is_left == Plain::Bool(true))] = n.size();
        n.operand(1, &Want::of(ty.with_shape(&shape)))?;
    }
    Some(())
}

pub fn fft(n: &mut dyn Node<'_>) -> Option<()> {
    let kind =
        n.set("fft_type", |g| g.draw().pick(&["FFT", "IFFT", "RFFT", "IRFFT"]).map(|kind| Plain::Case(kind.into())))?;
    let Plain::Case(kind) = kind else { return None };
    let elem = if kind == "RFFT" { Elem::F32 } else { Elem::Complex(FloatKind::F32) };
    let want = n.want().with_elems(Elems::only(elem));
    let shape = n.operand(0, &want).and_then(|operand| n.shape_of(operand))?;
    n.ints("fft_length", |g| {
        let mut lengths = Shape::from(&shape[shape.len().saturating_sub(1 + g.draw().below(2))..]);
        if kind == "IRFFT" {
            *lengths.last_mut()? = 2 * (lengths.last()? - 1) + g.draw().between(0, 1);
        }
        Some(lengths)
    })
    .map(drop)
}
