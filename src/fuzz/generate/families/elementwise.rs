//! Ops that compute each element on its own, and constants.

use std::sync::LazyLock;

use ir::ops::{OpDef, Site, Traits};
use ir::{Dict, Elem, Name, Shape, Type, Value, name};
use rustc_hash::FxHashMap;

use super::Family;
use crate::fuzz::generate::node::Node;
use crate::fuzz::generate::{Elems, Want};
use crate::rewrite::Val;

pub(super) fn family(op: &str) -> Option<Family> {
    Some(match op {
        "stablehlo.constant" | "chlo.constant" | "arith.constant" => constant,
        "chlo.constant_like" => constant_like,
        "stablehlo.compare" | "chlo.broadcast_compare" => compare,
        "stablehlo.select" | "arith.select" | "chlo.broadcast_select" => select,
        "stablehlo.clamp" => clamp,
        "stablehlo.bitcast_convert" => bitcast,
        "stablehlo.reduce_precision" => reduce_precision,
        _ if op.starts_with("chlo.broadcast_") => broadcasting,
        _ => return None,
    })
}

/// For each op without required fields, the element types that it takes and what it gives for each.
static TYPINGS: LazyLock<FxHashMap<Name, Vec<(Elems, Elems)>>> = LazyLock::new(|| {
    let gives = |def: &'static OpDef, elem: Elem| {
        let operands = std::iter::repeat_n(Type::tensor(&[], elem), def.operands.len()).collect();
        let site = Site { def, operands, fields: &Dict::EMPTY, regions: Vec::new(), declared: None, callee: None };
        Some((Elems::only(elem), Elems::only(site.infer().ok()?.first()?.elem()?)))
    };
    let elementwise = dialects::bundled().ops().filter(|def| def.traits.contains(Traits::ELEMENTWISE));
    elementwise.map(|def| (def.name, Elems::ALL.iter().filter_map(|elem| gives(def, elem)).collect())).collect()
});

/// Generates these operands, all of one type.
pub(super) fn alike(n: &mut Node<'_, '_>, indices: std::ops::Range<usize>, want: &Want) -> Option<Value> {
    let order = n.by_pliancy(indices);
    let first = n.operand(*order.first()?, want)?;
    let same = Want::of(n.ty(first));
    order[1..].iter().try_for_each(|&index| n.exact_operand(index, &same).map(drop))?;
    Some(first)
}

/// An op whose operands share a type. If it has the field `elem`, it converts.
pub(super) fn uniform(n: &mut Node<'_, '_>) -> Option<()> {
    let count = n.schema.operands.len();
    n.runs_of(0);
    let (wanted, typings) = (n.want.elems, TYPINGS.get(&n.name).map_or(&[][..], Vec::as_slice));
    let taken = Elems::union(typings.iter().map(|(taken, _)| *taken));
    let suited = Elems::union(typings.iter().filter(|(_, given)| wanted.meets(*given)).map(|(taken, _)| *taken));
    let mut want = n.want.with_elems(if typings.is_empty() { Elems::ALL } else { taken.preferring(suited) });
    if let Some(scalar) = n.want.other.filter(|_| n.name.dialect() == "arith") {
        want = Want::of(scalar.with_element(n.elem(want.elems)));
    }
    alike(n, 0..count, &want)?;
    if n.schema.field(name!("elem")).is_some() {
        // Round trips are what rules about conversions look for.
        let seen = n.draw.chance(25).then(|| n.in_sight(&Want::default().with_elems(wanted))).flatten();
        n.set("elem", |g| Some(seen.map(|seen| g.ty(seen).element()).unwrap_or_else(|| g.elem(wanted).into()).into()))?;
    }
    Some(())
}

fn constant(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want;
    n.set("value", |g| {
        let ty = g.type_for(want)?;
        let elements = g.elements(ty, want)?;
        if ty.is_tensor() {
            Some(Val::Attr(elements))
        } else {
            Some(Val::Scalar(ty.elem()?, ir::tensor::Scalar::of_splat(elements.as_dense()?)?))
        }
    })
    .map(drop)
}

fn constant_like(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want.with_elems(n.want.elems);
    let like = n.operand(0, &want)?;
    n.set("value", |g| Some(g.number(g.ty(like).elem()?))).map(drop)
}

fn compare(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want.with_elems(Elems::ALL);
    let elem = alike(n, 0..2, &want).and_then(|lhs| n.ty(lhs).elem())?;
    n.set("broadcast_dimensions", |_| Some(Val::None))?;
    // The verifier lets any type of comparison pass, but the specification ties it to the elements.
    let natural = match elem {
        _ if elem.is_unsigned() => "UNSIGNED",
        _ if elem.is_int() => "SIGNED",
        _ => "FLOAT",
    };
    n.set("compare_type", |g| match g.draw.weighted(&[3, 2, u32::from(elem.is_float())]) {
        0 => Some(Val::None),
        1 => Some(Val::Case(natural.into())),
        _ => Some(Val::Case(g.draw.pick(&["TOTALORDER", "WEAKORDER"])?.into())),
    })
    .map(drop)
}

/// Generates an operand that has the shape of `like` or, at times, none.
fn shaped_or_scalar(n: &mut Node<'_, '_>, index: usize, like: Type, elem: Elem) -> Option<Value> {
    let (full, scalar) =
        (like.with_element(elem), if like.is_tensor() { Type::tensor(&[], elem) } else { elem.into() });
    let want = Want::of(if n.draw.chance(20) { scalar } else { full });
    n.operand_if(index, &want, |ty| ty == full || ty == scalar)
}

fn select(n: &mut Node<'_, '_>) -> Option<()> {
    let mut want = Want { contents: None, ..n.want.clone() };
    if n.by_pliancy(0..3)[0] == 0 && n.want.other.is_none() {
        // A comparison binds the values that are then chosen between, so it goes first.
        let predicate = n.operand(0, &want.with_elems(Elems::only(Elem::Bool)))?;
        want.shape = n.shape_of(predicate).filter(|shape| !shape.is_empty()).map(Shape::from).or(want.shape);
    }
    let chosen = alike(n, 1..3, &want)?;
    shaped_or_scalar(n, 0, n.ty(chosen), Elem::Bool).map(drop)
}

fn clamp(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want.with_elems(n.want.elems);
    let ty = n.operand(1, &want).map(|operand| n.ty(operand))?;
    [0, 2].into_iter().try_for_each(|index| shaped_or_scalar(n, index, ty, ty.elem()?).map(drop))
}

/// To a narrower type it adds a last axis, and to a wider one it takes that away.
fn bitcast(n: &mut Node<'_, '_>) -> Option<()> {
    let as_wide = |bits| Elems::such_that(|elem| elem.bits() == bits && !elem.is_complex());
    let plain = Elems::such_that(|elem| elem.bits() >= 8 && !elem.is_complex());
    let wanted = if n.draw.chance(10) { n.want.elems } else { plain.preferring(n.want.elems) };
    let (to, mut shape) = (n.elem(wanted), n.target());
    let last = shape.as_ref().map_or(Some(n.draw.among([(2, 3), (4, 1)])), |shape| shape.last().copied());
    let from = match (n.draw.weighted(&[4, 2, 1]), last) {
        (1, Some(ratio @ (2 | 4 | 8))) if to.bits() * ratio as u32 <= 64 => {
            shape.as_mut().and_then(Shape::pop);
            as_wide(to.bits() * ratio as u32)
        }
        (2, _) if to.bits() >= 16 => {
            let ratio = n.draw.among([(2, 2), (to.bits() / 8, 1)]);
            shape.get_or_insert_with(|| n.shape_for(&Want::default())).push(ratio.into());
            as_wide(to.bits() / ratio)
        }
        _ if to.is_complex() => Elems::only(to),
        _ => as_wide(to.bits()),
    };
    n.operand(0, &Want { shape, elems: from, ..Want::default() })?;
    n.set("elem", |_| Some(Type::from(to).into())).map(drop)
}

fn reduce_precision(n: &mut Node<'_, '_>) -> Option<()> {
    let want = n.want.with_elems(Elems::floats().preferring(n.want.elems));
    n.operand(0, &want)?;
    n.int("exponent_bits", |g| g.draw.pick(&[5, 8, 11, 4, 2]))?;
    n.int("mantissa_bits", |g| g.draw.pick(&[10, 7, 23, 52, 2, 0])).map(drop)
}

/// CHLO's binary ops, which broadcast as NumPy does.
fn broadcasting(n: &mut Node<'_, '_>) -> Option<()> {
    let (order, want) = (n.by_pliancy(0..2), n.want.with_elems(n.want.elems));
    let large = n.operand(order[0], &want).map(|large| n.ty(large))?;
    let shape = large.static_shape()?;
    let kept = &shape[n.draw.below(shape.len() + 1)..];
    let small = n.draw.list(kept.len(), |draw, axis| if draw.chance(25) { 1 } else { kept[axis] });
    n.operand(order[1], &Want::of(large.with_shape(&small)))?;
    n.set("broadcast_dimensions", |_| Some(Val::None)).map(drop)
}
