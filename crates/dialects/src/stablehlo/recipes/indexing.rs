//! Gathers and scatters.

use draw::{Elems, Node, Want, index, interleave, other_axes, select};
use ir::{Elem, Shape, element_count};

use super::reduction::{Reducer, inputs};

/// What one op calls its dimension numbers.
struct Names {
    window: &'static str,
    dropped: &'static str,
    operand_batching: &'static str,
    indices_batching: &'static str,
    indexed: &'static str,
}

const GATHER: Names = Names {
    window: "offset_dims",
    dropped: "collapsed_slice_dims",
    operand_batching: "operand_batching_dims",
    indices_batching: "start_indices_batching_dims",
    indexed: "start_index_map",
};

const SCATTER: Names = Names {
    window: "update_window_dims",
    dropped: "inserted_window_dims",
    operand_batching: "input_batching_dims",
    indices_batching: "scatter_indices_batching_dims",
    indexed: "scatter_dims_to_operand_dims",
};

/// Settles a list of some of `among`, as many as the pattern asks for or else `count`.
fn some_of(n: &mut dyn Node<'_>, name: &str, among: &[i64], count: usize, sorted: bool) -> Option<Shape> {
    let count = n.known_count(&[name]).unwrap_or(count);
    n.ints(name, |g| {
        select(
            among,
            &if sorted { g.draw().sorted_axes(among.len(), count) } else { g.draw().axes(among.len(), count) },
        )
    })
}

/// Settles the dimension numbers and generates the indices, which are operand `at`. Gives the sizes of
/// a window, and the shape of all the windows side by side.
fn windows(n: &mut dyn Node<'_>, names: &Names, shape: &[i64], at: usize) -> Option<(Shape, Shape)> {
    let counts = [n.draw().weighted(&[12, 2, 1]), n.draw().weighted(&[1, 12, 5, 2]), n.draw().weighted(&[3, 1, 1])];
    let paired = n.known_count(&[names.indices_batching]).unwrap_or(counts[0]);
    let batching = some_of(n, names.operand_batching, &other_axes(shape.len(), &[]), paired, true)?;
    let open = other_axes(shape.len(), &batching);
    let indexed = some_of(n, names.indexed, &open, counts[1], false)?;
    let dropped = match (n.known_count(&[names.window]), n.draw().chance(50)) {
        (Some(kept), _) => some_of(n, names.dropped, &open, open.len().checked_sub(kept)?, true),
        (None, true) => some_of(
            n,
            names.dropped,
            &open.iter().copied().filter(|axis| indexed.contains(axis)).collect::<Shape>(),
            indexed.len(),
            true,
        ),
        (None, false) => some_of(n, names.dropped, &open, counts[2], true),
    }?;
    let is_flat = |axis: &i64| dropped.contains(axis) || batching.contains(axis);
    let drawn =
        n.draw().list(shape.len(), |draw, axis| match (is_flat(&(axis as i64)), indexed.contains(&(axis as i64))) {
            (true, _) => shape[axis].min(1),
            (false, is_indexed) if draw.chance(if is_indexed { 75 } else { 25 }) => {
                draw.between(1, shape[axis]).min(shape[axis])
            }
            (false, _) => shape[axis],
        });
    let sizes = n.known_ints("slice_sizes").unwrap_or(drawn);

    let (extra, is_lone) = (n.draw().weighted(&[4, 6, 2]), n.draw().chance(25));
    let others = if is_lone { Shape::from_elem(1, extra) } else { n.shape(extra) };
    let rank = extra + batching.len();
    let positions = n.draw().axes(rank, batching.len());
    let mut hint = interleave(&positions, &select(shape, &batching)?, &others)?;
    let vector = n
        .int("index_vector_dim", |g| Some(if g.draw().chance(25) { g.draw().below(rank + 1) } else { rank } as i64))?
        as usize;
    if vector < rank || vector == rank && (indexed.len() != 1 || !n.draw().chance(35)) {
        hint.insert(vector, indexed.len() as i64);
    }
    let usual = n.index_elems();
    let mut want = Want::tensor(&hint, usual);
    let (room, count) = (select(shape, &indexed)?, element_count(&hint)?.min(256) as usize);
    let mut promises =
        |name| n.def().field(name).and_then(|_| n.set(name, |g| Some(g.draw().chance(25).into()))) == Some(true.into());
    let (is_sorted, is_unique) = (promises("indices_are_sorted"), promises("unique_indices"));
    want.contents = n.draw().as_one(|draw| {
        let contents = match draw.weighted(&[4, 3, 3]) {
            // Few other indices would keep the promise.
            _ if is_sorted || is_unique => {
                let (run, step) = (if is_unique { 1 } else { draw.between(1, 3) }, draw.between(1, 2));
                (0..count as i64).map(|at| at / run * step).collect()
            }
            0 => return None,
            1 => draw.list(count, |draw, at| index(draw, room.get(at % room.len().max(1)).copied().unwrap_or(1))),
            _ => {
                let (first, step) =
                    (draw.among([(0, 4), (1, 2), (-1, 1)]), draw.among([(1, 6), (2, 2), (0, 1), (-1, 1)]));
                (0..count as i64).map(|at| first + step * at).collect()
            }
        };
        Some(contents.into_iter().map(Into::into).collect())
    });
    let mut batches = Shape::from(n.operand(at, &want).and_then(|indices| n.shape_of(indices))?);
    n.ints(names.indices_batching, |_| {
        Some(positions.iter().map(|&axis| axis + i64::from(axis >= vector as i64)).collect())
    })?;
    if vector < batches.len() {
        batches.remove(vector);
    }

    let spanned = select(&sizes, &(0..shape.len() as i64).filter(|axis| !is_flat(axis)).collect::<Shape>())?;
    let rank = batches.len() + spanned.len();
    let window = n.ints(names.window, |g| {
        Some(if g.draw().chance(50) {
            g.draw().sorted_axes(rank, spanned.len())
        } else {
            (batches.len() as i64..rank as i64).collect()
        })
    })?;
    Some((sizes, interleave(&window, &spanned, &batches)?))
}

pub fn gather(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().reshaped(None).of_rank(n.known_length(&["slice_sizes"]));
    let shape = n.operand(0, &want).and_then(|operand| n.shape_of(operand))?;
    let (sizes, _) = windows(n, &GATHER, shape, 1)?;
    n.ints("slice_sizes", |_| Some(sizes)).map(drop)
}

pub fn scatter(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let (shape, scalars) = inputs(n, &want)?;
    let (_, stack) = windows(n, &SCATTER, shape, scalars.len())?;
    for (position, scalar) in scalars.iter().enumerate() {
        n.operand(scalars.len() + 1 + position, &Want::of(scalar.with_shape(&stack)))?;
    }
    n.scoped(|g| Reducer::draw(g, 12)).set(n, "update_computation", &scalars)
}

pub fn index_select(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.want().reshaped(None);
    let rank = n.operand(0, &want).and_then(|operand| n.ty(operand).rank())?;
    n.int("dim", |g| Some(g.draw().below(rank) as i64))?;
    n.int("batch_dims", |_| Some(0))?;
    let rank = n.draw().below(2);
    n.operand(1, &Want::default().with_elems(Elems::only(Elem::I32)).of_rank(Some(rank))).map(drop)
}
