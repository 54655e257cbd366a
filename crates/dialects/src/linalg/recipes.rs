//! How the fuzzer draws structured ops.

use draw::{Generate, Node, Outline, Plain, Want};
use ir::ops::Site;
use ir::{AffineExpr, AffineMap, Attr, Dense, Dict, Elem, Shape, Type, Types, Value};
use itertools::Itertools;

use super::bodies::{Formula, cast_op};
use super::nest::{Maps, TakesMaps};
use super::{ITERATORS, MAPS};
use crate::arith::signless;

const ON_FLOATS: [&str; 6] = ["arith.addf", "arith.mulf", "arith.subf", "arith.maximumf", "arith.divf", "math.exp"];
const ON_INTS: [&str; 5] = ["arith.addi", "arith.muli", "arith.subi", "arith.maxsi", "arith.xori"];

fn element(n: &mut dyn Node<'_>) -> Elem {
    let elems = signless(n.want().elems);
    n.elem(elems)
}

/// The shape that is asked for, or else one without empty axes.
fn output_shape(n: &mut dyn Node<'_>) -> Shape {
    n.target().unwrap_or_else(|| n.shape_for(&Want::default()).iter().map(|&size| size.max(1)).collect())
}

/// The least shape that holds what `map` reads.
fn extent(map: &AffineMap, loops: &[i64]) -> Option<Shape> {
    let last: Shape = loops.iter().map(|size| size - 1).collect();
    map.results.iter().map(|result| Some((result.at(&last)? + 1).max(0))).collect()
}

/// Generates an operand for each map. Inputs may turn out to have other elements. Gives the elements of all.
fn operands(n: &mut dyn Node<'_>, maps: &[AffineMap], loops: &[i64], elems: &[Elem], scalars: bool) -> Option<Types> {
    let mut types = Types::new();
    for (index, (map, &elem)) in maps.iter().zip(elems).enumerate() {
        let (shape, is_input) = (extent(map, loops)?, index < n.run_start(1));
        let is_scalar = is_input && shape.is_empty() && (scalars || n.draw().chance(30));
        let wanted = if is_scalar { elem.into() } else { Type::tensor(&shape, elem) };
        let operand = n.operand_if(index, &Want::of(wanted), &|ty| ty.shape().unwrap_or_default() == &shape[..])?;
        types.push(n.ty(operand).element());
    }
    Some(types)
}

fn input_map(g: &mut dyn Generate, rank: usize, like: &AffineMap) -> AffineMap {
    let picked = match g.draw().weighted(&[4, 3, 2, 3]) {
        0 => return AffineMap::projection(rank, 0..rank),
        1 => return like.clone(),
        2 => g.draw().permutation(rank),
        _ => {
            let count = g.draw().below(rank + 1);
            g.draw().axes(rank, count)
        }
    };
    let mut map = AffineMap::projection(rank, picked.iter().map(|&dim| dim as usize));
    if g.draw().chance(30) {
        let at = g.draw().below(map.results.len() + 1);
        let row = g.draw().list(rank + 1, |draw, _| draw.among([(0, 8), (1, 1)]));
        map.results.insert(at, AffineExpr::from_row(&row));
    }
    map
}

fn converted(g: &mut dyn Generate, value: Value, to: Type) -> Option<Value> {
    match (g.ty(value).elem()?, to.elem()?) {
        (from, to) if from == to => Some(value),
        (Elem::Index, Elem::Float(_)) => converted(g, value, Elem::I32.into()).and_then(|int| converted(g, int, to)),
        (from, elem) => g.apply(cast_op(from, elem, false)?, &[value], [("elem", to.into())]),
    }
}

/// Some arithmetic in the type `ty`, on `inputs`, a number and the indices of the loops.
fn computation(g: &mut dyn Generate, inputs: &[Value], loops: usize, ty: Type, depth: usize) -> Option<Value> {
    let weights = [if inputs.is_empty() { 0 } else { 8 }, 1, u32::from(loops > 0), [0, 6, 14][depth]];
    let value = match g.draw().weighted(&weights) {
        0 => g.draw().pick(inputs)?,
        1 => g.outside(&mut |g| g.free(&Want::of(ty)))?,
        2 => {
            let dim = g.draw().below(loops) as i64;
            g.apply("linalg.index", &[], [("dim", dim.into())])?
        }
        _ => {
            let op = g.draw().pick(if ty.elem()?.is_float() { &ON_FLOATS } else { &ON_INTS })?;
            let count = g.module().registry.def(op.into()).operands.len();
            let operand = |_| g.scoped(|g| computation(g, inputs, loops, ty, depth - 1));
            let operands: Vec<Value> = (0..count).map(operand).collect::<Option<_>>()?;
            g.apply(op, &operands, [])?
        }
    };
    converted(g, value, ty)
}

/// Settles the body. A reduction nearly always reads its outputs, and any other op seldom does.
fn body(n: &mut dyn Node<'_>, arguments: &[Type], yields: &[Type], loops: usize, reduces: bool) -> Option<()> {
    let inputs = n.run_start(1);
    n.set_region("body", Outline::new(arguments, yields), &mut |g, given| {
        let one = |(output, &ty): (usize, &Type)| {
            g.scoped(|g| {
                let seen = if g.draw().chance(8) { given } else { &given[..inputs] };
                let value = computation(g, seen, loops, ty, 2)?;
                let Some(&total) = given.get(inputs + output).filter(|_| g.draw().chance(if reduces { 92 } else { 8 }))
                else {
                    return Some(value);
                };
                let op = g.draw().pick(if ty.elem()?.is_float() { &ON_FLOATS[..4] } else { &ON_INTS[..4] })?;
                g.apply(op, &[total, value], [])
            })
        };
        yields.iter().enumerate().map(one).collect()
    })
}

fn attrs(maps: &[AffineMap]) -> Plain {
    Plain::list(maps.iter().map(|map| Plain::Attr(Attr::Map(map.clone().into()))))
}

pub(super) fn generic(n: &mut dyn Node<'_>) -> Option<()> {
    let has_more = !n.is_single() && n.draw().chance(15);
    let proposed = [n.draw().among([(1, 5), (2, 5), (3, 2), (0, 1)]), 1 + usize::from(has_more)];
    let [inputs, outputs] = n.runs(&proposed)[..] else { return None };
    let (shape, elem, reductions) = (output_shape(n), element(n), n.draw().weighted(&[14, 4, 1]));
    // An axis of size 1 may be indexed by 0 and have no loop.
    let has_loop = shape.iter().map(|&size| size != 1 || !n.draw().chance(20)).collect_vec();
    let rank = has_loop.iter().filter(|&&has| has).count() + reductions;
    let order = if n.draw().chance(25) { n.draw().permutation(rank) } else { (0..rank as i64).collect() };
    let (mut loops, mut dims) = (Shape::from_elem(0, rank), order.iter().map(|&dim| dim as usize));
    let mut axis = |(&size, &has_loop): (&i64, &bool)| match has_loop.then(|| dims.next()).flatten() {
        Some(dim) => {
            loops[dim] = size;
            AffineExpr::Dim(dim)
        }
        None => AffineExpr::Constant(0),
    };
    let output = AffineMap { dims: rank, symbols: 0, results: shape.iter().zip(&has_loop).map(&mut axis).collect() };
    let reduced = dims.collect_vec();
    reduced.iter().for_each(|&dim| loops[dim] = n.size().clamp(1, 4));
    let mut maps = (0..inputs).map(|_| n.scoped(|g| input_map(g, rank, &output))).collect_vec();
    if !reduced.iter().all(|&dim| maps.iter().any(|map| map.results.contains(&AffineExpr::Dim(dim)))) {
        *maps.first_mut()? = AffineMap::projection(rank, 0..rank);
    }
    maps.extend(vec![output; outputs]);
    let any = signless(draw::Elems::ALL);
    let elems =
        (0..maps.len()).map(|at| if at != inputs && n.draw().chance(12) { n.elem(any) } else { elem }).collect_vec();
    let elements = operands(n, &maps, &loops, &elems, false)?;
    let kind = |dim| Plain::Case(if reduced.contains(&dim) { "reduction" } else { "parallel" }.into());
    n.set(MAPS, |_| Some(attrs(&maps)))?;
    n.set(ITERATORS, |_| Some(Plain::list((0..rank).map(kind))))?;
    n.set("library_call", |_| Some(Plain::None))?;
    body(n, &elements, &elements[inputs..], rank, reductions > 0)
}

/// Leaves the fields that follow from the others as they are.
fn leave_derived(n: &mut dyn Node<'_>) {
    [MAPS, ITERATORS].into_iter().for_each(|name| n.force(name, Plain::None));
}

pub(super) fn map(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = n.draw().below(3);
    let (count, shape, elem) = (n.runs_of(proposed), output_shape(n), element(n));
    let ty = Type::tensor(&shape, elem);
    (0..=count).try_for_each(|index| n.exact_operand(index, &Want::of(ty)).map(drop))?;
    leave_derived(n);
    body(n, &vec![elem.into(); count], &[elem.into()], 0, false)
}

pub(super) fn reduce(n: &mut dyn Node<'_>) -> Option<()> {
    let (count, kept, elem, added) = (n.runs_of(1), output_shape(n), element(n), 1 + n.draw().below(2));
    let dimensions =
        n.ints("dimensions", |g| Some(g.draw().axes(kept.len() + added, added).into_iter().sorted().collect()))?;
    let mut whole = kept.clone();
    dimensions
        .iter()
        .try_for_each(|&axis| (axis as usize <= whole.len()).then(|| whole.insert(axis as usize, n.size())))?;
    for index in 0..2 * count {
        n.exact_operand(index, &Want::of(Type::tensor(if index < count { &whole } else { &kept }, elem)))?;
    }
    leave_derived(n);
    body(n, &vec![elem.into(); 2 * count], &vec![elem.into(); count], 0, true)
}

pub(super) fn named(n: &mut dyn Node<'_>) -> Option<()> {
    let (def, elem, mut fields) = (n.def(), element(n), Dict::EMPTY);
    let (maps, formula) = (def.interfaces.get::<Maps>()?, *def.interfaces.get::<Formula>()?);
    let mut shape = output_shape(n);
    let function = match formula {
        Formula::Chosen => {
            n.set("kind", |g| g.draw().pick(&["add", "exp", "select"]).map(|it| Plain::Case(it.into())))?
        }
        Formula::Apply(function) => Plain::Case(function.into()),
        _ => Plain::None,
    };
    let function = if let Plain::Case(function) = function { function.as_str() } else { "" };
    let is_binary = ["add", "sub", "mul", "div", "max", "min", "powf"].iter().any(|name| function.starts_with(name));
    let inputs = match maps {
        Maps::Layouts { layouts, .. } => {
            shape.resize(layouts.last()?.len(), n.size().max(1));
            layouts.len() - 1
        }
        Maps::Own(_) if function == "select" => 3,
        Maps::Own(_) => 1 + usize::from(is_binary),
    };
    (n.runs(&[inputs, 1])[..] == [inputs, 1]).then_some(())?;
    let rank = shape.len();
    for field in def.fields.iter().map(|field| field.name.as_str()) {
        let attr = match field {
            // MLIR 21 crashes on this.
            "permutation" if rank == 0 => return None,
            "permutation" => Attr::ints(n.ints(field, |g| Some(g.draw().permutation(rank)))?),
            "dimensions" => {
                Attr::ints(n.ints(field, |g| Some((0..rank as i64).filter(|_| g.draw().chance(40)).collect()))?)
            }
            "strides" | "dilations" => {
                let Maps::Layouts { layouts, .. } = maps else { return None };
                let steps = n.steps(field, layouts[0].matches(['d', 'h', 'w']).count(), 30)?;
                Attr::Dense(Dense::from_i64s(&[steps.len() as i64], &steps))
            }
            _ => continue,
        };
        fields = fields.with(field, attr);
    }
    let (output, is_fill) = (Type::tensor(&shape, elem), def.name == "linalg.fill");
    let types = (0..=inputs).map(|at| if is_fill && at == 0 { elem.into() } else { output }).collect();
    let mut maps =
        maps.of(&Site { def, operands: types, fields: &fields, regions: Vec::new(), declared: None, callee: None })?;
    leave_derived(n);
    if def.name == "linalg.contract" || def.interfaces.get::<TakesMaps>().is_some() && n.draw().chance(30) {
        let (swapped, rank) = (n.draw().below(inputs), rank.max(2));
        if maps[swapped].results.len() == rank {
            maps[swapped].results.swap(rank - 2, rank - 1);
        }
        n.force(MAPS, attrs(&maps));
    }
    let size = |dim| maps[inputs].results.iter().position(|result| result.dim() == Some(dim)).map(|axis| shape[axis]);
    let loops: Shape = (0..maps[0].dims).map(|dim| size(dim).unwrap_or_else(|| n.size().clamp(1, 3))).collect();
    let elems = (0..=inputs).map(|at| if function == "select" && at == 0 { Elem::Bool } else { elem }).collect_vec();
    let takes_scalars = is_fill || inputs == 4;
    if !takes_scalars && rank == 0 {
        return (0..=inputs).try_for_each(|at| {
            n.exact_operand(at, &Want::of(Type::tensor(&extent(&maps[at], &loops)?, elems[at]))).map(drop)
        });
    }
    operands(n, &maps, &loops, &elems, takes_scalars).map(drop)
}
