//! Ops that have no recipe of their own: a declared one, one named in quotes, or one whose entry says to guess.

use std::rc::Rc;

use draw::control::{arguments, foreign_step, foreign_test, result_count, result_types};
use draw::{Elems, Outline, Want};
use ir::ops::{FieldKind, OpDef};
use ir::{Elem, Point, Shape, Type, Value};
use itertools::Itertools;

use super::node::Pending;
use super::{Generator, to_plain};
use crate::lang::declaration::{Declaration, DeclaredField, Domain, Sort};
use crate::lang::tree::Expr;
use crate::lang::ty::Kind;
use crate::rewrite::{Coerce, Frames, Val};

fn elems_of(sort: Sort) -> Elems {
    Elems::such_that(|elem| sort.admits(Type::tensor(&[], elem)))
}

/// A guess at what an operand after the first may have to be: like an earlier one, or a list of axes or sizes.
/// One whose elements the pattern reads is most likely such a list.
fn related(g: &mut Generator<'_>, earlier: &[Value], sort: Sort, is_read: bool) -> Option<Want> {
    // Later operands tend to come in runs of one type, as a norm's scale, offset, mean and variance do.
    if let [_, .., last] = *earlier
        && !is_read
        && sort.admits(g.ty(last))
        && g.draw.chance(60)
    {
        return Some(Want::of(g.ty(last)));
    }
    let like = g.draw.pick(earlier).map(|like| g.ty(like))?;
    let (Some(shape), Some(elem)) = (like.static_shape(), like.elem()) else {
        return Some(Want::default().with_elems(elems_of(sort)));
    };
    let (elems, rank) = (elems_of(sort).preferring(Elems::only(elem)), shape.len());
    let describing = match sort {
        _ if is_read => 200,
        Sort::Int => 24,
        Sort::Any | Sort::Tensor | Sort::Number => 4,
        _ => 0,
    };
    let sizes: Shape = match g.draw.weighted(&[8, 1, 3, 2, 3, 1, describing]) {
        0 => shape.into(),
        1 => Shape::new(),
        2 => g.draw.pick(shape).into_iter().collect(),
        3 => g.draw.as_one(|draw| {
            (draw.below(rank)..rank).map(|axis| if draw.chance(30) { 1 } else { shape[axis] }).collect()
        }),
        4 => (0..rank).map(|_| g.draw.pick(shape).filter(|_| g.draw.chance(70)).unwrap_or_else(|| g.size())).collect(),
        5 => return Some(Want::default().with_elems(elems_of(sort))),
        _ => return Some(description(g, shape)),
    };
    Some(Want::tensor(&sizes, elems))
}

/// A constant that says something about a tensor of this shape.
fn description(g: &mut Generator<'_>, shape: &[i64]) -> Want {
    let (rank, elems) = (shape.len(), Elems::only(g.draw.among([(Elem::I32, 3), (Elem::I64, 1)])));
    let (contents, sizes): (Shape, Option<Shape>) = match g.draw.weighted(&[5, 3, 3, 3, 3, 1]) {
        0 => (g.draw.permutation(rank), None),
        1 => (Shape::from_elem(g.draw.between(-1, rank as i64 - 1), 1), Some(Shape::new())),
        2 => (g.draw.as_one(|draw| draw.axes(rank, 1 + rank / 3)), None),
        3 => (g.regrouped(shape, None), None),
        4 => (g.draw.list(2 * rank, |draw, _| draw.between(0, 2)), Some(Shape::from_slice(&[rank as i64, 2]))),
        _ => (g.draw.list(rank, |draw, axis| draw.between(0, shape[axis])), None),
    };
    Want::tensor(&sizes.unwrap_or(Shape::from_elem(contents.len() as i64, 1)), elems).holding(contents)
}

/// Guesses operands and fields, and leaves it to the op's verifier to say whether they will do.
pub(super) fn unfamiliar(n: &mut Pending<'_, '_>) -> Option<()> {
    if !n.def.is_known() {
        let results = arguments(n)?;
        n.results = Some(results.first().map_or(Some(ir::Types::new()), |&drawn| n.stated_results(drawn))?);
        return Some(());
    }
    let (def, declaration) = (n.def, n.setting.library.declaration(n.def));
    let proposed = n.draw.among([(1, 4), (2, 4), (3, 1)]);
    n.runs_of(proposed);
    let groups = &def.operands;
    let bodies: Vec<&DeclaredField> = declaration
        .iter()
        .flat_map(|declaration| declaration.fields.iter().filter(|field| is_body(def, field)))
        .collect();
    let is_loop = bodies.iter().any(|body| is_condition(body));
    let mut slots = Vec::new();
    for (group, operand) in groups.iter().enumerate() {
        let sort = declaration.map_or(Sort::Any, |declaration| declaration.sorts[group]);
        let mut run = Vec::new();
        for index in n.operand_range(group)? {
            let (earlier, is_read) = (n.operands(), n.reads_elements(index));
            let known = slots.iter().cloned().chain([Val::list(run.iter().copied())]).collect_vec();
            let want = match sort {
                _ if let Some(choices) = declaration.and_then(|it| choices(n, it, group, &known)) => {
                    chosen_operand(n, &choices, index)?
                }
                Sort::Exactly(ty) => Want::of(concrete(n, ty)),
                _ if operand.name == "token" => Want::of(Type::token()),
                _ if earlier.is_empty() && is_loop && !n.draw.chance(10) => {
                    Want::of(Type::tensor(&[], Elem::I32)).holding([0i64])
                }
                _ if earlier.is_empty() && bodies.len() > 1 && !n.draw.chance(30) => {
                    Want::of(Type::tensor(&[], Elem::Bool))
                }
                _ if earlier.is_empty() => n.want.with_elems(elems_of(sort).preferring(n.want.elems)),
                _ => n.scoped(None, |g| related(g, &earlier, sort, is_read))?,
            };
            run.push(n.operand(index, &want)?);
        }
        slots.push(if operand.variadic { Val::list(run) } else { run.first().copied().into() });
    }
    let Some(declaration) = declaration else { return stated_types(n) };
    let count = if bodies.is_empty() { 0 } else { result_count(n) };
    let results = result_types(n, count)?;
    for field in &declaration.fields {
        let value = match is_body(def, field) {
            true => body(n, declaration, field, &slots, Some(&results[..]).filter(|_| !is_loop)),
            false => declared_field(n, declaration, field, &slots),
        }?;
        slots.push(value);
    }
    Some(())
}

/// What the declaration's `#[fuzz]` offers for a slot, given those before it.
fn choices(g: &mut Generator<'_>, declaration: &Declaration, slot: usize, known: &[Val]) -> Option<Rc<[Val]>> {
    let (_, list) = declaration.choices.iter().find(|(own, _)| *own == slot)?;
    let list =
        g.rewriter.in_frame(declaration.slots, known.iter().cloned(), |rewriter| rewriter.evaluator().eval(list));
    Some(list.and_then(|list| g.rewriter.list(&list)).unwrap_or_default())
}

/// A type, whose unknown sizes are drawn; the elements of a constant; or a closure that builds the operand.
fn chosen_operand(n: &mut Pending<'_, '_>, choices: &[Val], index: usize) -> Option<Want> {
    let wanted = if index == 0 { n.want.clone() } else { Want::default() };
    let is_wanted =
        |choice: &&Val| matches!(choice, Val::Type(ty) if ty.elem().is_some_and(|elem| wanted.elems.contains(elem)));
    let suited = choices.iter().filter(is_wanted).collect_vec();
    let choices = if index > 0 || suited.is_empty() { choices.iter().collect() } else { suited };
    match n.scoped(None, |g| g.draw.pick(&choices))? {
        &Val::Type(ty) => {
            let Some(shape) = ty.shape() else { return Some(wanted.with_elems(Elems::only(ty.elem()?))) };
            let asked = |axis: usize| Some(wanted.shape.as_ref().filter(|asked| asked.len() == shape.len())?[axis]);
            let size = |(axis, &size): (usize, &i64)| {
                if size < 0 { asked(axis).unwrap_or_else(|| n.size().max(1)) } else { size }
            };
            Some(Want::of(ty.with_shape(&shape.iter().enumerate().map(size).collect::<Shape>())))
        }
        elements @ Val::Attr(attr) => {
            let contents: Option<Vec<_>> = n.rewriter.list(elements).ok()?.iter().map(to_plain).collect();
            Some(Want::of(attr.elements_type()?).holding(contents?))
        }
        closure => {
            let point = Point::End(n.block);
            let built = n
                .rewriter
                .build_at(point, None, |evaluator| evaluator.call(closure, &[]).and_then(|it| evaluator.value(&it)));
            n.hole = Some(built.ok()?);
            n.hole.map(|value| Want::of(n.ty(value)))
        }
    }
}

/// `ty`, with sizes for those that it leaves open.
fn concrete(g: &mut Generator<'_>, ty: Type) -> Type {
    match ty.shape() {
        Some(shape) => {
            ty.with_shape(&shape.iter().map(|&size| if size < 0 { g.size() } else { size }).collect::<Shape>())
        }
        None if ty.is_tensor() => ty.with_shape(&g.shape_for(&Want::default())),
        None => ty,
    }
}

/// Settles the field `types`, if the op has it.
fn stated_types(n: &mut Pending<'_, '_>) -> Option<()> {
    if n.def.field("types").is_some() {
        let count = result_count(n);
        let types = result_types(n, count)?;
        n.set("types", |_| Some(Val::list(types)))?;
    }
    Some(())
}

fn declared_field(
    n: &mut Pending<'_, '_>,
    declaration: &Declaration,
    field: &DeclaredField,
    slots: &[Val],
) -> Option<Val> {
    let eval = |g: &mut Generator<'_>, expr: &Expr| {
        g.rewriter.in_frame(declaration.slots, slots.iter().cloned(), |rewriter| rewriter.evaluator().eval(expr)).ok()
    };
    let rank_of = |g: &mut Generator<'_>, expr: &Expr| match eval(g, expr)? {
        Val::Int(rank) => usize::try_from(rank).ok().filter(|&rank| rank <= 8),
        tensor => g.rewriter.ty(&tensor).ok()?.rank(),
    };
    let (name, want) = (field.name.as_str(), n.want);
    let (rank, length) = (n.peek(0).and_then(|first| n.ty(first).rank()).unwrap_or(1), n.known_length(&[name]));
    let operands = n.rewriter.module.types(&n.operands());
    let offered = choices(n, declaration, slots.len(), slots);
    let value = n.set(name, |g| match &field.domain {
        _ if let Some(offered) = &offered => offered.get(g.draw.below(offered.len())).cloned(),
        _ if field.default.is_some() && (field.kind == Some(FieldKind::ResultTypes) || !g.draw.chance(60)) => {
            Some(Val::None)
        }
        Domain::Plain(FieldKind::Elements) => g.type_for(want).and_then(|ty| g.elements(ty, want)).map(Val::Attr),
        Domain::Plain(FieldKind::ResultShape) => Some(Val::list(g.shape_for(want))),
        Domain::Plain(FieldKind::ResultElem) => Some(Type::from(g.elem(want.elems)).into()),
        Domain::Plain(FieldKind::ResultTypes) if !operands.is_empty() && g.draw.chance(60) => {
            Some(Val::list(operands[g.draw.below(2).min(operands.len() - 1)..].iter().copied()))
        }
        Domain::Plain(FieldKind::ResultTypes) => Some(Val::list([g.type_for(want)?])),
        Domain::Plain(kind) => g.of_kind(*kind, length.unwrap_or(rank)).or_else(|| Some(g.any_attribute())),
        Domain::List(ty) if ty.kind == Kind::Int && name.contains("pad") && g.draw.chance(70) => {
            Some(Val::list(g.draw.list(length.unwrap_or(2 * rank), |draw, _| draw.among([(0, 4), (1, 1)]))))
        }
        Domain::List(ty) if ty.kind == Kind::Int => g.of_kind(FieldKind::Ints, length.unwrap_or(rank)),
        Domain::List(ty) => {
            let count = length.unwrap_or(g.draw.below(3));
            Some(Val::list(
                (0..count)
                    .map(|_| if ty.kind == Kind::Str { g.string() } else { g.any_attribute() })
                    .collect::<Vec<_>>(),
            ))
        }
        Domain::OneOf(cases) => {
            let chosen = g.draw.below(cases.len());
            eval(g, &cases[chosen])
        }
        Domain::Axis(bound) => rank_of(g, bound).map(|rank| g.draw.below(rank).into()),
        Domain::Axes(bound) => rank_of(g, bound).map(|rank| {
            let count = length.unwrap_or(g.draw.below(rank + 1));
            Val::list(g.draw.axes(rank, count))
        }),
        Domain::Permutation(bound) => rank_of(g, bound).map(|rank| Val::list(g.draw.permutation(rank))),
        Domain::Region(_) => None,
    })?;
    match (value, &field.default) {
        (Val::None, Some(default)) => eval(n, default),
        (value, _) => Some(value),
    }
}

/// Whether a field is a region, or names a function that the op runs.
fn is_body(def: &OpDef, field: &DeclaredField) -> bool {
    matches!(field.domain, Domain::Region(_)) || def.callees.contains(&field.name)
}

/// No declaration says which body decides whether a loop goes on, but dialects agree on what to call it.
fn is_condition(body: &DeclaredField) -> bool {
    body.name.as_str().starts_with("cond")
}

/// Settles a region or a callee, which gives `results` unless it is part of a loop.
fn body(
    n: &mut Pending<'_, '_>,
    declaration: &Declaration,
    field: &DeclaredField,
    slots: &[Val],
    results: Option<&[Type]>,
) -> Option<Val> {
    let taken = match &field.domain {
        Domain::Region(taken) => n
            .rewriter
            .in_frame(declaration.slots, slots.iter().cloned(), |rewriter| rewriter.evaluator().eval(taken))
            .ok()?,
        _ => match n.def.operands.iter().position(|operand| operand.variadic) {
            Some(run) => slots[run].clone(),
            None => Val::list(n.operands()),
        },
    };
    let (taken, truth, name) = (n.rewriter.types(&taken).ok()?, [Type::tensor(&[], Elem::Bool)], field.name.as_str());
    let yields = results.unwrap_or(if is_condition(field) { &truth } else { &taken });
    let mut template = |g: &mut Generator<'_>, given: &[Value]| match results {
        Some(results) => g.erased().body(results),
        None if is_condition(field) => foreign_test(g, given),
        None => foreign_step(g, given),
    };
    if !matches!(field.domain, Domain::Region(_)) {
        return n.set(name, |g| {
            let function = g.function(None, &taken, yields, &mut template)?;
            g.rewriter.module.symbol_name(function).map(Val::Symbol)
        });
    }
    let outline = Outline::new(&taken, yields);
    if field.variadic {
        let count = n.draw.between(1, 3) as usize;
        n.set_regions(name, count, outline, &mut template)?;
    } else {
        n.set_region(name, outline, &mut template)?;
    }
    n.known(name)
}
