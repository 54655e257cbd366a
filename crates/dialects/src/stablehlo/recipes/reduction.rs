//! Ops with a region of scalars: reductions, windows, sorts and maps.

use draw::{Choices, Elems, Generate, Node, Outline, Plain, Want, interleave, other_axes, select};
use ir::{Elem, Shape, Type, Value};

/// How a region combines a total with an element. The last three depend on the order of elements.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reducer {
    Op(&'static str),
    Subtract,
    Last,
    /// Twice the total, and the element.
    Horner,
}

impl Reducer {
    pub(super) fn draw(g: &mut dyn Generate, weight_of_last: u32) -> Reducer {
        use Reducer::*;
        let ops = [
            (Op("add"), 6),
            (Op("maximum"), 4),
            (Op("minimum"), 2),
            (Op("multiply"), 2),
            (Op("or"), 1),
            (Op("and"), 1),
        ];
        let op = g.draw().among(ops);
        g.draw().among([(op, 12), (Last, weight_of_last), (Subtract, 1), (Horner, 3)])
    }

    fn identity(self, elem: Elem) -> Plain {
        match self {
            Reducer::Op("maximum") => Plain::extreme(elem, false),
            Reducer::Op("minimum") => Plain::extreme(elem, true),
            Reducer::Op("multiply") => Plain::Int(1),
            Reducer::Op("and") => Plain::Int(-1),
            _ => Plain::Int(0),
        }
    }

    fn apply(self, g: &mut dyn Generate, total: Value, element: Value) -> Option<Value> {
        let elem = g.ty(total).elem()?;
        let is_logical = elem.is_int() || elem == Elem::Bool;
        match self {
            Reducer::Op("or" | "and") if !is_logical => Reducer::Op("add").apply(g, total, element),
            Reducer::Op(op) => {
                let operands = if g.draw().chance(15) { [element, total] } else { [total, element] };
                g.apply(&format!("stablehlo.{op}"), &operands, [])
            }
            Reducer::Subtract if elem != Elem::Bool => g.apply("stablehlo.subtract", &[element, total], []),
            Reducer::Horner => {
                let twice = g.apply("stablehlo.add", &[total, total], [])?;
                g.apply("stablehlo.add", &[twice, element], [])
            }
            Reducer::Subtract | Reducer::Last => Some(element),
        }
    }

    /// Settles a region that combines scalars of these types.
    pub(super) fn set(self, n: &mut dyn Node<'_>, name: &str, scalars: &[Type]) -> Option<()> {
        n.set_region(name, Outline::new(&scalars.repeat(2), scalars), &mut |g, arguments| {
            let (totals, elements) = arguments.split_at(scalars.len());
            if scalars.len() > 1 && g.draw().chance(40) {
                // As an argmax does, the first pair decides for all.
                let keeps = comparison(g, totals[0], elements[0])?;
                return totals
                    .iter()
                    .zip(elements)
                    .map(|(&total, &element)| g.apply("stablehlo.select", &[keeps, total, element], []))
                    .collect();
            }
            totals.iter().zip(elements).map(|(&total, &element)| self.apply(g, total, element)).collect()
        })
    }
}

fn comparison(g: &mut dyn Generate, lhs: Value, rhs: Value) -> Option<Value> {
    let direction = g.draw().pick(&["LT", "GT", "GE"])?;
    g.compare(direction, [lhs, rhs])
}

/// Generates the first run of operands, all of one shape. Gives that, and a scalar type for each.
pub(super) fn inputs(n: &mut dyn Node<'_>, want: &Want) -> Option<(&'static [i64], Vec<Type>)> {
    let proposed = n.draw().among([(1, 30), (2, 6), (3, 2), (4, 1)]);
    let proposed = n.run_length(proposed);
    let count = n.runs_of(if n.is_single() { 1 } else { proposed });
    let shape = n.operand(0, want).and_then(|first| n.shape_of(first)).filter(|_| count > 0)?;
    let others = Want::tensor(shape, Elems::ALL);
    (1..count).try_for_each(|index| n.exact_operand(index, &others).map(drop))?;
    Some((shape, n.operands().iter().map(|&input| n.ty(input).with_shape(&[])).collect()))
}

/// Generates the initial values from operand `first` on, and the region `body` that goes with them.
fn reduce_with(n: &mut dyn Node<'_>, first: usize, region: &str, scalars: &[Type]) -> Option<()> {
    let reducer = n.scoped(|g| Reducer::draw(g, 1));
    // A pattern that spells out the reducer matches only the usual one.
    let is_spelled = n.spells(region);
    let total = |&ty: &Type| if is_spelled { ty } else { n.scoped(|g| promoted(g, ty)) };
    let totals: Vec<Type> = scalars.iter().map(total).collect();
    for (index, (&scalar, &total)) in scalars.iter().zip(&totals).enumerate() {
        let ty = n.draw().among([(scalar, 2), (total, 1)]);
        let want =
            if n.draw().chance(50) { Want::of(ty).holding([reducer.identity(ty.elem()?)]) } else { Want::of(ty) };
        n.exact_operand(first + index, &want)?;
    }
    reducer.set(n, region, &totals)
}

/// At times a wider type of the same kind, in which a region may add up what it is given.
fn promoted(g: &mut dyn Generate, scalar: Type) -> Type {
    let Some(own) = scalar.elem().filter(|_| g.draw().chance(6)) else { return scalar };
    let kind = |elem: Elem| (elem.is_float(), elem.is_int(), elem.is_unsigned());
    let wider = Elems::such_that(|elem| elem.bits() > own.bits() && kind(elem) == kind(own));
    if wider.meets(g.elems()) { scalar.with_element(g.elem(wider)) } else { scalar }
}

pub fn reduce(n: &mut dyn Node<'_>) -> Option<()> {
    let (target, stated, drawn) = (n.target(), n.known_length(&["dimensions"]), n.draw().weighted(&[1, 10, 5, 1]));
    let (count, known) = (stated.unwrap_or(drawn), n.known_ints("dimensions"));
    let guess = n.scoped(|g| {
        let kept = target.as_ref()?;
        let (drawn, sizes) = (g.draw().axes(kept.len() + count, count), g.shape(count));
        let axes = known.unwrap_or(drawn);
        Some((interleave(&axes, &sizes, kept)?, axes))
    });
    let want = n.want().reshaped(guess.as_ref().map(|(shape, _)| shape.clone()));
    let (shape, scalars) = inputs(n, &want)?;
    n.ints("dimensions", |g| {
        let leaves = |axes: &Shape| {
            stated.is_none_or(|count| count == axes.len()) && select(shape, &other_axes(shape.len(), axes)) == target
        };
        let guessed = guess.filter(|(guessed, _)| **guessed == *shape).map(|(_, axes)| axes);
        let placed = guessed.or_else(|| {
            g.draw().placement(target.as_ref()?, shape, false, true).map(|kept| other_axes(shape.len(), &kept))
        });
        placed.filter(leaves).or_else(|| match g.draw().weighted(&[6, 2, 1]) {
            0 => Some(g.draw().axes(shape.len(), count)),
            1 => Some((shape.len().saturating_sub(count) as i64..shape.len() as i64).collect()),
            _ => Some(g.draw().axes(shape.len(), stated.unwrap_or(shape.len()))),
        })
    })?;
    reduce_with(n, scalars.len(), "body", &scalars)
}

/// Settles `padding`, and gives the low and the high edge of each axis.
pub(super) fn padding(n: &mut dyn Node<'_>, count: usize) -> Option<Vec<Shape>> {
    let rows = n.set("padding", |g| {
        let (is_padded, may_cut) = (g.draw().chance(55), g.draw().chance(25));
        let edge = |draw: &mut Choices, _| {
            i64::from(is_padded) * draw.among([(0, 4), (1, 4), (2, 1), (-1, 3 * u32::from(may_cut))])
        };
        Some(Plain::list((0..count).map(|_| Plain::list(g.draw().list(2, edge))).collect::<Vec<_>>()))
    })?;
    let Plain::List(rows) = rows else { return Some(vec![Shape::from_elem(0, 2); count]) };
    let rows: Vec<Shape> = rows.iter().map(|row| row.ints().filter(|row| row.len() == 2)).collect::<Option<_>>()?;
    (rows.len() == count).then_some(rows)
}

/// Settles the window of an op on `shape`, and gives how many places it has along each axis,
/// leaving dilations aside. It aims at `target` places.
fn window(n: &mut dyn Node<'_>, shape: &[i64], target: Option<Shape>) -> Option<Shape> {
    let target = target.filter(|target| target.len() == shape.len());
    let (strides, edges) =
        (n.steps("window_strides", shape.len(), if target.is_some() { 0 } else { 40 })?, padding(n, shape.len())?);
    let padded = |axis: usize| shape[axis] + edges[axis][0] + edges[axis][1];
    let sizes = n.ints("window_dimensions", |g| {
        Some(g.draw().list(shape.len(), |draw, axis| match &target {
            Some(target) => (padded(axis) - target[axis] + 1).max(1),
            None => draw.among([(1, 5), (2, 4), (3, 1), (shape[axis], 2)]).min(padded(axis)).max(1),
        }))
    })?;
    (0..shape.len())
        .map(|axis| Some(((padded(axis) - sizes.get(axis)?).div_euclid(strides[axis]) + 1).max(0)))
        .collect()
}

pub fn reduce_window(n: &mut dyn Node<'_>) -> Option<()> {
    let (target, rank) = (n.target(), n.known_length(&["window_dimensions", "window_strides", "padding"]));
    let hint = n.draw().as_one(|draw| {
        target.as_ref().map(|target| draw.list(target.len(), |draw, axis| target[axis] + draw.between(0, 1)))
    });
    let want = n.want().reshaped(hint).of_rank(rank);
    let (shape, scalars) = inputs(n, &want)?;
    for name in ["base_dilations", "window_dilations"] {
        n.steps(name, shape.len(), if target.is_some() { 0 } else { 15 })?;
    }
    window(n, shape, target)?;
    reduce_with(n, scalars.len(), "body", &scalars)
}

pub fn select_and_scatter(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result().of_rank(n.known_length(&["window_dimensions"]));
    let ty = n.operand(0, &want).map(|operand| n.ty(operand))?;
    let (places, scalar) = (window(n, ty.static_shape()?, None)?, ty.with_shape(&[]));
    n.exact_operand(1, &Want::of(ty.with_shape(&places)))?;
    set_comparator(n, "select", &[scalar])?;
    reduce_with(n, 2, "scatter", &[scalar])
}

fn set_comparator(n: &mut dyn Node<'_>, name: &str, scalars: &[Type]) -> Option<()> {
    let arguments: Vec<Type> = scalars.iter().flat_map(|&ty| [ty; 2]).collect();
    n.set_region(name, Outline::new(&arguments, &[Type::tensor(&[], Elem::Bool)]), &mut |g, arguments| {
        let key = 2 * g.draw().below(scalars.len());
        let mut sides = [arguments[key], arguments[key + 1]];
        // Nothing makes a comparator read both of a pair.
        if g.draw().chance(15) {
            sides[g.draw().below(2)] = g.constant_holding(g.ty(sides[0]), &[Plain::Int(1)])?;
        }
        Some(vec![comparison(g, sides[0], sides[1])?])
    })
}

pub fn sort(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let (shape, scalars) = inputs(n, &want)?;
    let rank = shape.len() as i64;
    n.int("dimension", |g| Some(g.draw().between(0, rank - 1) - if g.draw().chance(25) { rank } else { 0 }))?;
    set_comparator(n, "comparator", &scalars)
}

pub fn map(n: &mut dyn Node<'_>) -> Option<()> {
    let want = n.like_result();
    let (shape, scalars) = inputs(n, &want)?;
    n.ints("dimensions", |_| Some((0..shape.len() as i64).collect()))?;
    n.set_region("computation", Outline::new(&scalars, &scalars[..1]), &mut |g, arguments| {
        Some(vec![Reducer::draw(g, 1).apply(g, arguments[0], arguments[0])?])
    })
}
