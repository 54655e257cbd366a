//! Loops, branches and calls.

use draw::control::{self, Condition, arguments, switch};
use draw::{Generate, Node, Outline, Plain, STAND_IN, Want};
use ir::{Elem, Type, Value};

pub fn while_loop(n: &mut dyn Node<'_>) -> Option<()> {
    if !n.is_single() && !n.spells("body") && n.draw().chance(20) {
        return scan(n);
    }
    let condition = Condition { types: |_| vec![Type::tensor(&[], Elem::Bool)], yields: with_second_test };
    control::while_loop(n, ["cond", "body"], condition)
}

/// Now and then a loop tests another integer too, as one with a `break` does.
fn with_second_test(g: &mut dyn Generate, goes_on: Value, carries: &[Value]) -> Option<Vec<Value>> {
    let is_integer = |ty: Type| ty.static_shape() == Some(&[]) && ty.elem().is_some_and(Elem::is_int);
    let integers: Vec<Value> = carries.iter().copied().filter(|&carry| is_integer(g.module().ty(carry))).collect();
    if !g.draw().chance(10) {
        return Some(vec![goes_on]);
    }
    let (carry, number) = (g.draw().pick(&integers)?, g.draw().between(0, 7));
    let limit = g.constant_holding(g.module().ty(carry), &[number.into()])?;
    // With `or`, any other direction would seldom let the loop end.
    let (join, direction) =
        g.draw().among([(("stablehlo.and", "LT"), 3), (("stablehlo.and", "GE"), 1), (("stablehlo.or", "EQ"), 1)]);
    let second = g.compare(direction, [carry, limit])?;
    Some(vec![g.apply(join, &[goes_on, second], [])?])
}

/// A loop as JAX's `scan` is: it computes each row of a carry from that row of another tensor, or stops a row early or late.
fn scan(n: &mut dyn Node<'_>) -> Option<()> {
    let (proposed, rank) = (n.draw().between(2, 3) as usize, n.draw().between(1, 3) as usize);
    let (count, ty) = (n.runs_of(proposed), n.type_for(&Want::default().of_rank(Some(rank)))?);
    let (shape, counter) = (ty.static_shape()?, Type::tensor(&[], Elem::I32));
    let (start, limit) = (i64::from(n.draw().chance(10)), shape[0].min(8) + n.draw().among([(0, 4), (-1, 1), (1, 1)]));
    n.exact_operand(0, &Want::of(counter).holding([start]))?;
    (1..count.max(2)).try_for_each(|index| n.exact_operand(index, &Want::of(ty)).map(drop))?;
    let types = n.module().types(&n.operands());
    let number = |g: &mut dyn Generate, number: i64| g.constant_holding(counter, &[number.into()]);
    n.set_region("cond", Outline::new(&types, &[Type::tensor(&[], Elem::Bool)]), &mut |g, carries| {
        let limit = number(g, limit)?;
        Some(vec![g.compare("LT", [carries[0], limit])?])
    })?;
    n.set_region("body", Outline::new(&types, &types), &mut |g, carries| {
        let source = carries.get(2).copied().or_else(|| g.outside(&mut |g| g.input(&Want::of(ty))))?;
        let (zero, one) = (number(g, 0)?, number(g, 1)?);
        let at = |leading: &[Value]| [leading, &carries[..1], &vec![zero; rank - 1]].concat();
        let sizes = || Plain::list([1].iter().chain(&shape[1..]).copied());
        let mut row = g.apply("stablehlo.dynamic_slice", &at(&[source]), [("slice_sizes", sizes())])?;
        let is_squeezed = g.draw().chance(30);
        if is_squeezed {
            row = g.apply("stablehlo.reshape", &[row], [("shape", Plain::list(shape[1..].iter().copied()))])?;
        }
        for _ in 0..g.draw().weighted(&[2, 5, 1]) {
            row = g.scoped(|g| g.derived(row)).unwrap_or(row);
        }
        if is_squeezed {
            row = g.apply("stablehlo.reshape", &[row], [("shape", sizes())])?;
        }
        let written = g.apply("stablehlo.dynamic_update_slice", &at(&[carries[1], row]), [])?;
        Some([&[g.apply("stablehlo.add", &[carries[0], one], [])?, written], &carries[2..]].concat())
    })
}

pub fn two_way(n: &mut dyn Node<'_>) -> Option<()> {
    control::two_way(n, Type::tensor(&[], Elem::Bool), ["true_branch", "false_branch"])
}

pub fn case(n: &mut dyn Node<'_>) -> Option<()> {
    switch(n, Type::tensor(&[], Elem::I32), false).map(drop)
}

pub fn composite(n: &mut dyn Node<'_>) -> Option<()> {
    draw::call(n)?;
    n.set("version", |_| Some(Plain::None)).map(drop)
}

pub fn custom_call(n: &mut dyn Node<'_>) -> Option<()> {
    let results = arguments(n)?;
    n.set("types", |_| Some(Plain::list(results)))?;
    n.set("call_target_name", |g| {
        let named = g.mentioned_string().filter(|_| g.draw().chance(70));
        Some(named.map_or_else(|| Plain::string(&format!("{STAND_IN}function")), Plain::Attr))
    })?;
    n.set("has_side_effect", |g| Some(g.draw().chance(40).into()))?;
    n.set("api_version", |_| Some(Plain::None)).map(drop)
}

pub fn after_all(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = n.draw().among([(1, 4), (2, 4), (3, 1)]);
    (0..n.runs_of(proposed)).try_for_each(|index| n.operand(index, &Want::of(Type::token())).map(drop))
}
