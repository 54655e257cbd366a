//! Ops that cut elements off or add some: slices and pads, static and dynamic.

use draw::{Choices, Generate, Node, Want, index};
use ir::{Shape, Type};
use itertools::izip;

use super::movement::source;

pub(super) const RANGE: [&str; 3] = ["start_indices", "limit_indices", "strides"];
pub(super) const PADDING: [&str; 3] = ["edge_padding_low", "edge_padding_high", "interior_padding"];

/// Which axes an op touches: one alone, or any.
fn touched(draw: &mut Choices, rank: usize) -> Shape {
    let only = (!draw.chance(50), draw.below(rank));
    draw.list(rank, |draw, axis| i64::from(if only.0 { axis == only.1 && !draw.chance(10) } else { !draw.chance(30) }))
}

pub fn slice(n: &mut dyn Node<'_>) -> Option<()> {
    let rank = n.known_length(&RANGE);
    let target = n.target().filter(|target| rank.is_none_or(|rank| rank == target.len()));
    let is_strided = n.draw().chance(25);
    let stride = move |draw: &mut Choices, _| if is_strided { draw.among([(1, 3), (2, 3), (3, 1)]) } else { 1 };
    let hint = n.draw().as_one(|draw| {
        let (target, cut) = (target.as_ref()?, touched(draw, target.as_ref()?.len()));
        Some(draw.list(target.len(), |draw, axis| {
            target[axis] * (1 + i64::from(is_strided) * cut[axis]) + cut[axis] * draw.between(1, 3)
        }))
    });
    let limits = n
        .known_ints("limit_indices")
        .filter(|limits| hint.as_ref().is_none_or(|hint| izip!(hint, limits).any(|(a, b)| a < b)));
    let want = match limits {
        Some(limits) => Want { least: Some(limits), ..n.want().reshaped(None) },
        None => n.want().reshaped(hint).of_rank(rank),
    };
    let whole = n.operand(0, &want)?;
    let shape = n.shape_of(whole)?;
    let target = target.filter(|target| target.len() == shape.len() && izip!(target, shape).all(|(a, b)| a <= b));
    let next = n.scoped(|g| next_piece(g, whole));
    let strides = n.ints("strides", |g| {
        let drawn = g.draw().list(shape.len(), stride);
        let fits = |axis: usize| target.as_ref().is_none_or(|target| (target[axis] - 1) * drawn[axis] < shape[axis]);
        Some(next.as_ref().map_or_else(
            || (0..shape.len()).map(|axis| if fits(axis) { drawn[axis] } else { 1 }).collect(),
            |next| next[2].clone(),
        ))
    })?;
    (strides.len() == shape.len()).then_some(())?;
    let extent =
        |axis: usize| target.as_ref().map(|target| ((target[axis] - 1).saturating_mul(strides[axis]) + 1).max(0));
    let cut = n.draw().as_one(|draw| touched(draw, shape.len()));
    let start = |draw: &mut Choices, axis: usize| match extent(axis) {
        _ if draw.chance(35) => 0,
        Some(extent) => draw.between(0, shape[axis] - extent),
        None => cut[axis] * draw.between(0, shape[axis] - 1),
    };
    let starts = n.ints("start_indices", |g| {
        Some(next.as_ref().map_or_else(|| g.draw().list(shape.len(), start), |next| next[0].clone()))
    })?;
    (starts.len() == shape.len()).then_some(())?;
    let limit = |draw: &mut Choices, axis: usize| match extent(axis) {
        Some(extent) => {
            shape[axis].min(starts[axis].saturating_add(extent + draw.between(0, strides[axis] - 1) * extent.min(1)))
        }
        None if cut[axis] == 0 || draw.chance(25) => shape[axis],
        None if draw.chance(4) => starts[axis],
        None => draw.between(starts[axis] + 1, shape[axis] - i64::from(starts[axis] == 0)).min(shape[axis]),
    };
    n.ints("limit_indices", |g| Some(next.map_or_else(|| g.draw().list(shape.len(), limit), |[_, limits, _]| limits)))
        .map(drop)
}

/// Most often, the range that goes on where the last slice of `whole` left off.
fn next_piece(g: &mut dyn Generate, whole: ir::Value) -> Option<[Shape; 3]> {
    let last =
        g.twin("stablehlo.slice".into()).filter(|&last| g.module().operands(last) == [whole] && g.draw().chance(60))?;
    let [mut starts, mut limits, strides] = RANGE.map(|name| {
        g.module().fields(last).get(name).and_then(|attr| attr.as_ints()).map(Shape::from).unwrap_or_default()
    });
    let shape = g.shape_of(whole)?;
    let axis = g.draw().pick(&(0..shape.len()).filter(|&axis| limits[axis] < shape[axis]).collect::<Vec<_>>())?;
    let (as_long, any) = (2 * limits[axis] - starts[axis], g.draw().between(limits[axis] + 1, shape[axis]));
    starts[axis] = limits[axis];
    limits[axis] = g.draw().among([(shape[axis], 2), (as_long.min(shape[axis]), 1), (any, 1)]);
    Some([starts, limits, strides])
}

pub fn pad(n: &mut dyn Node<'_>) -> Option<()> {
    let rank = n.known_length(&PADDING);
    let target = n.target().filter(|target| rank.is_none_or(|rank| rank == target.len()));
    let (may_cut, may_spread) = (n.draw().chance(35), n.draw().chance(25));
    let amounts = |draw: &mut Choices, rank: usize| {
        let padded = touched(draw, rank);
        let edge = |draw: &mut Choices, axis| {
            padded[axis] * draw.among([(0, 3), (1, 4), (2, 2), (-1, 4 * u32::from(may_cut)), (-2, may_cut.into())])
        };
        let interior = |draw: &mut Choices, axis| padded[axis] * i64::from(may_spread) * draw.between(0, 2);
        [draw.list(rank, edge), draw.list(rank, edge), draw.list(rank, interior)]
    };
    let known = PADDING.map(|name| n.known_ints(name));
    let guess = n.draw().as_one(|draw| {
        let mut guess = amounts(draw, target.as_ref()?.len());
        guess.iter_mut().zip(&known).for_each(|(guess, known)| *guess = known.clone().unwrap_or(guess.clone()));
        Some(guess)
    });
    let hint = target.as_ref().zip(guess.as_ref()).map(|(target, [low, high, interior])| {
        izip!(target, low, high, interior)
            .map(|(size, low, high, gap)| ((size - low - high + gap) / (gap + 1).max(1)).max(1))
            .collect()
    });
    let shape = source(n, hint, rank)?;
    let target = target.filter(|target| target.len() == shape.len());
    let drawn = n.draw().as_one(|draw| amounts(draw, shape.len()));
    let [low, high, interior] = guess.filter(|_| target.is_some()).unwrap_or(drawn);
    let (low, interior) = (n.ints(PADDING[0], |_| Some(low))?, n.ints(PADDING[2], |_| Some(interior))?);
    let filled: Shape =
        izip!(shape, &low, &interior).map(|(size, low, gap)| low + size + (size - 1).max(0) * gap).collect();
    n.ints(PADDING[1], |_| match target {
        Some(target) => Some(izip!(target, filled).map(|(size, filled)| size - filled).collect()),
        None => Some(izip!(high, filled).map(|(high, filled)| high.max(-filled)).collect()),
    })?;
    let ty = n.peek(0).map(|padded| n.ty(padded).with_shape(&[]))?;
    let want = if n.draw().chance(25) { Want::of(ty).holding([0i64]) } else { Want::of(ty) };
    n.exact_operand(1, &want).map(drop)
}

/// Generates the start indices from operand `first` on, for a window that has `room` to move in.
fn start_indices(n: &mut dyn Node<'_>, first: usize, room: &[i64]) -> Option<()> {
    (n.runs_of(room.len()) == room.len()).then_some(())?;
    let known = (first..first + room.len()).find_map(|index| n.peek(index)).and_then(|start| n.ty(start).elem());
    let usual = n.index_elems();
    let (drawn, are_constant) = (n.elem(usual), n.draw().chance(40));
    let mut want = Want::of(Type::tensor(&[], known.unwrap_or(drawn)));
    for (axis, &room) in room.iter().enumerate() {
        want.contents =
            n.draw().as_one(|draw| (are_constant || draw.chance(20)).then(|| vec![index(draw, room + 1).into()]));
        n.exact_operand(first + axis, &want)?;
    }
    Some(())
}

/// The rank that the pattern's start indices stand for, if it lists them.
fn listed_rank(n: &mut dyn Node<'_>) -> Option<usize> {
    Some(n.runs_of(0)).filter(|&count| count == n.runs_of(count + 1))
}

/// The sizes of a window in `shape`.
fn window(draw: &mut Choices, shape: &[i64]) -> Shape {
    let cut = touched(draw, shape.len());
    draw.list(
        shape.len(),
        |draw, axis| if cut[axis] == 0 { shape[axis] } else { draw.between(1, shape[axis] - 1).min(shape[axis]) },
    )
}

pub fn dynamic_slice(n: &mut dyn Node<'_>) -> Option<()> {
    let rank = listed_rank(n).or(n.known_length(&["slice_sizes"]));
    let target = n.known_ints("slice_sizes").or(n.target());
    let hint = n.draw().as_one(|draw| {
        target.as_ref().map(|target| draw.list(target.len(), |draw, axis| target[axis] + draw.between(0, 2)))
    });
    let shape = source(n, hint, rank)?;
    let target = target.filter(|target| target.len() == shape.len() && izip!(target, shape).all(|(a, b)| a <= b));
    let sizes = n.ints("slice_sizes", |g| Some(target.unwrap_or_else(|| window(g.draw(), shape))))?;
    start_indices(n, 1, &izip!(shape, sizes).map(|(whole, part)| whole - part).collect::<Shape>())
}

pub fn dynamic_update_slice(n: &mut dyn Node<'_>) -> Option<()> {
    let (rank, target) = (listed_rank(n), n.target());
    let shape = source(n, target, rank)?;
    let (ty, sizes) = (n.peek(0).map(|whole| n.ty(whole))?, n.draw().as_one(|draw| window(draw, shape)));
    let update = n.operand(1, &Want::of(ty.with_shape(&sizes))).and_then(|update| n.shape_of(update))?;
    start_indices(n, 2, &izip!(shape, update).map(|(whole, part)| whole - part).collect::<Shape>())
}
