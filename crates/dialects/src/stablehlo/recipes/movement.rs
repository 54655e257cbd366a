//! Ops that keep every element: transposes, reshapes, broadcasts, reversals and concatenations.

use draw::{Elems, Node, Plain, Want, interleave, select};
use ir::{Elem, Shape, Type, Value, element_count};

pub(super) const AXES: &str = "broadcast_dimensions";

/// Generates the first operand with the result's elements, and gives its shape.
pub(super) fn source(n: &mut dyn Node<'_>, hint: Option<Shape>, rank: Option<usize>) -> Option<&'static [i64]> {
    let want = n.want().reshaped(hint).of_rank(rank);
    n.operand(0, &want).and_then(|source| n.shape_of(source))
}

pub fn transpose(n: &mut dyn Node<'_>) -> Option<()> {
    let (target, rank) = (n.target(), n.known_length(&["permutation"]));
    let drawn = n.draw().permutation(target.as_ref().map_or(0, Shape::len));
    let guess = n.known_ints("permutation").unwrap_or(drawn);
    let shape = source(n, target.as_ref().and_then(|target| interleave(&guess, target, &[])), rank)?;
    let undone = n
        .peek(0)
        .and_then(|source| n.module().definition(source))
        .and_then(|op| n.module().fields(op).get("permutation")?.as_ints().map(Shape::from));
    n.ints("permutation", |g| match target {
        Some(target) if guess.len() == shape.len() && select(shape, &guess).as_ref() == Some(&target) => Some(guess),
        Some(target) if target.len() == shape.len() => {
            g.draw().placement(&target, shape, false, false).or_else(|| Some(g.draw().permutation(shape.len())))
        }
        _ => match undone.filter(|_| g.draw().chance(15)) {
            Some(inner) => interleave(&inner, &(0..shape.len() as i64).collect::<Shape>(), &[]),
            None => Some(g.draw().permutation(shape.len())),
        },
    })
    .map(drop)
}

pub fn reshape(n: &mut dyn Node<'_>) -> Option<()> {
    let rank = n.known_length(&["shape"]);
    let target = n.known_ints("shape").or(n.target()).filter(|target| element_count(target).is_some());
    let hint = n.scoped(|g| target.as_ref().map(|target| g.regrouped(target, None)));
    let shape = source(n, hint, None)?;
    let fits =
        |target: &Shape| element_count(target) == element_count(shape) && rank.is_none_or(|rank| rank == target.len());
    n.set("shape", |g| Some(Plain::list(target.filter(fits).unwrap_or_else(|| g.regrouped(shape, rank))))).map(drop)
}

pub fn broadcast_in_dim(n: &mut dyn Node<'_>) -> Option<()> {
    let (target, rank, known) = (n.known_ints("shape").or(n.target()), n.known_length(&[AXES]), n.known_ints(AXES));
    let guess = n.scoped(|g| {
        let target = target.as_ref()?;
        let count = target.len().saturating_sub(g.draw().weighted(&[3, 5, 3, 1, 1]));
        let drawn = g.draw().axes(target.len(), rank.unwrap_or(count));
        let axes = known.clone().unwrap_or(drawn);
        let sizes = select(target, &axes)?;
        Some((g.draw().list(axes.len(), |draw, axis| if draw.chance(15) { 1 } else { sizes[axis] }), axes))
    });
    let shape = source(n, guess.as_ref().map(|(sizes, _)| sizes.clone()), rank)?;
    let fits = |axes: &[i64], target: &[i64]| {
        let spread = select(target, axes).filter(|sizes| sizes.len() == shape.len());
        spread.is_some_and(|sizes| shape.iter().zip(sizes).all(|(&own, size)| own == size || own == 1))
    };
    let (extra, stated) = (n.draw().weighted(&[3, 5, 2]), n.known_length(&["shape"]));
    let axes = n.ints(AXES, |g| {
        let guessed =
            guess.map(|(_, axes)| axes).filter(|axes| target.as_ref().is_some_and(|target| fits(axes, target)));
        let placed = guessed.or_else(|| g.draw().placement(shape, target.as_ref()?, true, false));
        Some(placed.unwrap_or_else(|| {
            g.draw().axes(stated.unwrap_or((shape.len() + extra).min(6)).max(shape.len()), shape.len())
        }))
    })?;
    n.set("shape", |g| {
        if let Some(target) = target.filter(|target| fits(&axes, target)) {
            return Some(Plain::list(target));
        }
        let needed = axes.iter().map(|&axis| axis.clamp(0, 8) as usize + 1).max().unwrap_or(0);
        let (rank, keeps_count) = (stated.unwrap_or((shape.len() + extra).min(6)).max(needed), g.draw().chance(25));
        let mut sizes = if keeps_count { Shape::from_elem(1, rank) } else { g.shape(rank) };
        for (&axis, &size) in axes.iter().zip(shape) {
            if size != 1 || g.draw().chance(40) {
                *sizes.get_mut(usize::try_from(axis).ok()?)? = size;
            }
        }
        Some(Plain::list(sizes))
    })
    .map(drop)
}

/// `expanded(source, axes)`: a broadcast, in one of the ways that frameworks spell it.
pub(super) fn expansion(n: &mut dyn Node<'_>) -> Option<Value> {
    broadcast_in_dim(n)?;
    let (source, axes, shape) = (n.peek(0)?, n.known_ints(AXES)?, n.known_ints("shape")?);
    let own = n.shape_of(source)?;
    let units = interleave(&axes, own, &Shape::from_elem(1, shape.len().checked_sub(own.len())?))?;
    let spread = |n: &mut dyn Node<'_>, value: Value, axes: &[i64], shape: &[i64]| {
        if n.shape_of(value) == Some(shape) && axes.is_sorted() && !n.draw().chance(15) {
            return Some(value);
        }
        let fields = [(AXES, Plain::list(axes.iter().copied())), ("shape", Plain::list(shape.iter().copied()))];
        n.apply("stablehlo.broadcast_in_dim", &[value], fields)
    };
    let with_units = match n.draw().weighted(&[2, 1, u32::from(axes.is_sorted() && !own.contains(&0))]) {
        0 => return spread(n, source, &axes, &shape),
        1 => spread(n, source, &axes, &units),
        _ => n.apply("stablehlo.reshape", &[source], [("shape", Plain::list(units))]),
    }?;
    spread(n, with_units, &(0..shape.len() as i64).collect::<Shape>(), &shape)
}

pub fn broadcast(n: &mut dyn Node<'_>) -> Option<()> {
    let drawn = n.draw().weighted(&[1, 4, 2]);
    let (count, target) = (n.known_length(&["broadcast_sizes"]).unwrap_or(drawn), n.target());
    let parts = target.as_ref().map(|target| target.split_at(count.min(target.len())));
    source(n, parts.map(|(_, rest)| rest.into()), None)?;
    n.ints("broadcast_sizes", |g| Some(parts.map_or_else(|| g.shape(count), |(added, _)| added.into()))).map(drop)
}

pub fn reverse(n: &mut dyn Node<'_>) -> Option<()> {
    let (want, count) = (n.like_result(), n.known_length(&["dimensions"]));
    let rank = n.operand(0, &want).and_then(|source| n.ty(source).rank())?;
    n.ints("dimensions", |g| {
        let drawn = g.draw().weighted(&[1, 6, 3, 1]);
        Some(g.draw().axes(rank, count.unwrap_or(drawn)))
    })
    .map(drop)
}

pub fn concatenate(n: &mut dyn Node<'_>) -> Option<()> {
    if let (Some([_]), Some(contents)) = (n.want().shape.as_deref(), n.want().contents)
        && n.runs_of(contents.len()) == contents.len()
    {
        // A list of sizes is put together from one for each axis.
        let (elems, mut parts) = (n.want().elems, contents.into_iter().enumerate());
        parts.try_for_each(|(index, size)| {
            n.exact_operand(index, &Want::tensor(&[1], elems).holding([size])).map(drop)
        })?;
        return n.int("dimension", |_| Some(0)).map(drop);
    }
    let proposed = n.draw().among([(1, 1), (2, 6), (3, 3), (4, 1)]);
    let proposed = n.run_length(proposed);
    let (count, target) = (n.runs_of(proposed), n.target());
    let order = n.by_pliancy(0..count);
    let drawn = n.draw().below(target.as_ref().map_or(0, Shape::len));
    let guess = n.known_int("dimension").map_or(drawn, |axis| axis as usize);
    let mut hint = target.clone().filter(|target| guess < target.len());
    if let Some(hint) = hint.as_mut().filter(|_| count > 1) {
        hint[guess] = n.draw().between(hint[guess].min(1), hint[guess] - (count as i64 - 1));
    }
    let want = n.want().reshaped(hint);
    let first = n.operand_if(*order.first()?, &want, &|ty| ty.rank() > Some(0))?;
    let (ty, shape) = (n.ty(first), n.shape_of(first)?);
    let target = target.filter(|target| target.len() == shape.len());
    // Where the first part is a piece of something, the whole is most likely put together along the cut.
    let whole = n.module().definition(first).and_then(|op| n.shape_of(*n.module().operands(op).first()?));
    let whole = target.as_deref().or(whole).filter(|whole| whole.len() == shape.len());
    let cut = whole.and_then(|whole| (0..shape.len()).find(|&axis| whole[axis] > shape[axis]));
    let axis = n.int("dimension", |g| {
        let drawn = if target.is_some() { guess } else { g.draw().below(shape.len()) };
        Some(cut.filter(|_| target.is_some() || !g.draw().chance(20)).unwrap_or(drawn) as i64)
    })? as usize;
    let mut total = *shape.get(axis)?;
    for (turn, &index) in order.iter().enumerate().skip(1) {
        let mut part = Shape::from(shape);
        part[axis] = match (&target, n.size()) {
            (Some(target), _) if turn + 1 == count => (target[axis] - total).max(0),
            (Some(target), size) => size.min(target[axis] - total - 1).max(0),
            (None, size) => n.draw().among([(size, 3), (shape[axis], 1)]),
        };
        let lines_up = |other: Type| {
            let sizes =
                other.static_shape().filter(|sizes| sizes.len() == shape.len() && other.element() == ty.element());
            sizes.is_some_and(|sizes| (0..shape.len()).all(|other| other == axis || sizes[other] == shape[other]))
        };
        total +=
            n.operand_if(index, &Want::of(ty.with_shape(&part)), &lines_up).and_then(|part| n.shape_of(part))?[axis];
    }
    Some(())
}

pub fn iota(n: &mut dyn Node<'_>) -> Option<()> {
    let want = &n.want();
    let mut drawn = n.shape_for(want);
    let axis = n.known_int("iota_dimension").map_or(n.draw().below(drawn.len()), |axis| axis as usize);
    let mut numbers = Elems::such_that(|elem| elem != Elem::Bool).preferring(want.elems);
    // A long one counts past the whole numbers that a narrow type holds.
    if want.shape.is_none() && axis < drawn.len() && n.draw().chance(12) {
        let (size, bits) = n.draw().among([(10, 4), (16, 8), (20, 8), (130, 8), (260, 16)].map(|long| (long, 1)));
        drawn.iter_mut().for_each(|size| *size = (*size).min(2));
        drawn[axis] = size;
        numbers = numbers.preferring(Elems::such_that(|elem| elem.bits() <= bits));
    }
    let shape = n.ints("shape", |_| Some(drawn))?;
    n.int("iota_dimension", |_| Some(axis.min(shape.len().checked_sub(1)?) as i64))?;
    n.set("elem", |g| Some(Type::from(g.elem(numbers)).into())).map(drop)
}

pub fn dimension_size(n: &mut dyn Node<'_>) -> Option<()> {
    let rank = n.operand(0, &Want::default()).and_then(|source| n.ty(source).rank())?;
    n.int("dimension", |g| Some(g.draw().below(rank) as i64)).map(drop)
}
