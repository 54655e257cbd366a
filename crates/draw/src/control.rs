//! Recipes for loops and branches.

use ir::ops::Operator;
use ir::{Elem, Sign, Type, TypeKind, Value};

use crate::{Generate, Node, Outline, Want};

/// The types of `count` results. The first is the one that is wanted, and the others often repeat it.
pub fn result_types(n: &mut dyn Node<'_>, count: usize) -> Option<Vec<Type>> {
    let (want, mut types) = (Want { contents: None, ..n.want() }, Vec::new());
    for _ in 0..count {
        let repeated = n.draw().pick(&types).filter(|_| !n.draw().chance(35));
        let drawn = n.type_for(&if types.is_empty() { want.clone() } else { Want::default() })?;
        let is_open = !types.is_empty() || !n.is_single() && want.admits_all();
        types.push(repeated.unwrap_or(match n.draw().weighted(&[60, is_open.into(), is_open.into()]) {
            1 => Type::token(),
            2 => Type::new(&TypeKind::Tuple(vec![drawn])),
            _ => drawn,
        }));
    }
    Some(types)
}

pub fn result_count(n: &mut dyn Node<'_>) -> usize {
    let count = n.draw().among([(1, 8), (2, 6), (3, 3), (0, 1)]);
    if n.is_single() { 1 } else { n.run_length(count) }
}

/// How a counted loop counts. Steps need not divide the range, and the limit may lie behind the start.
#[derive(Clone, Copy)]
pub struct Count {
    pub start: i64,
    pub limit: i64,
    pub step: i64,
    direction: &'static str,
}

impl Count {
    pub fn draw(g: &mut dyn Generate, elem: Elem) -> Count {
        if elem.bits() <= 8 && g.draw().chance(35) {
            // Long steps may leap over the limit and wrap, and then land beyond it a round or two later.
            let (most, start) = (*elem.int_range().end() as i64, g.draw().between(0, 3));
            let step = g.draw().between(most / 5, most / 2);
            return Count { start, limit: most - g.draw().between(step / 3, step), step, direction: "LT" };
        }
        let step: i64 = g.draw().among([(1, 10), (2, 4), (3, 2), (-1, 2), (-2, 1)]);
        let span = g.draw().among([(1, 5), (0, 3), (2, 3), (3, 3), (4, 2), (5, 1), (-1, 2), (-3, 1)]) * step.signum();
        // A counter that stops near the end of its type may wrap on its last step. Only a narrow one then ends soon.
        let (least, most) = elem.int_range().into_inner();
        let room = span.abs() + g.draw().between(0, 2);
        let near_end = if step > 0 { (most as i64).wrapping_sub(room) } else { least as i64 + room };
        let start =
            g.draw().among([(0, 10), (1, 3), (3, 3), (-2, 2), (near_end, if elem.bits() > 8 { 1 } else { 18 })]);
        let [strict, inclusive] = if step > 0 { ["LT", "LE"] } else { ["GT", "GE"] };
        let direction =
            g.draw().among([(strict, 12), (inclusive, 3), ("NE", u32::from(span % step == 0 && span / step >= 0))]);
        Count { start, limit: start.wrapping_add(span), step, direction }
    }
}

/// A constant for a loop, which may be defined in it or before it.
fn loop_constant(g: &mut dyn Generate, ty: Type, number: i64) -> Option<Value> {
    let mut constant = |g: &mut dyn Generate| g.constant_holding(ty, &[number.into()]);
    if g.draw().chance(50) { g.outside(&mut constant) } else { constant(g) }
}

/// What a loop's body yields for one carry: itself, or something made from itself, from the other
/// carries or from outside. So carries come out live, invariant, dead and feeding each other.
fn next_carry(g: &mut dyn Generate, carries: &[Value], index: usize) -> Option<Value> {
    let (own, want) = (carries[index], Want::of(g.ty(carries[index])));
    let alike: Vec<Value> = carries.iter().copied().filter(|&other| other != own && g.ty(other) == g.ty(own)).collect();
    let other = g.draw().pick(&alike);
    let is_tensor = u32::from(g.ty(own).is_tensor());
    let motifs = if g.has_motifs() { 6 } else { 0 };
    match (g.draw().weighted(&[4, 4 * is_tensor, 2, 3 * is_tensor, 1, 3, motifs]), other) {
        (0, _) => Some(own),
        (2, Some(other)) => Some(other),
        (3, Some(other)) => g.operate(Operator::Add, [own, other]),
        (1..=3, _) if is_tensor == 1 => {
            let operand = if g.draw().chance(50) { g.outside(&mut |g| g.input(&want))? } else { own };
            g.operate(Operator::Add, [own, operand])
        }
        (4, _) => g.outside(&mut |g| g.free(&want)),
        (6, _) => g.sought(&want).or(Some(own)),
        _ => g.computation(g.ty(own)),
    }
}

pub fn next_carries(g: &mut dyn Generate, carries: &[Value]) -> Option<Vec<Value>> {
    g.maybe_effect(15);
    (0..carries.len()).map(|index| g.scoped(|g| next_carry(g, carries, index))).collect()
}

/// The condition of another dialect's loop, which counts in its first carry if that can.
pub fn foreign_test(g: &mut dyn Generate, carries: &[Value]) -> Option<Vec<Value>> {
    let Some(&counter) = carries.first().filter(|&&first| g.ty(first) == Type::tensor(&[], Elem::I32)) else {
        return g.body(&[Type::tensor(&[], Elem::Bool)]);
    };
    let limit = g.draw().between(0, 3);
    let limit = loop_constant(g, Type::tensor(&[], Elem::I32), limit)?;
    Some(vec![g.compare("LT", [counter, limit])?])
}

/// The body that goes with [`foreign_test`].
pub fn foreign_step(g: &mut dyn Generate, carries: &[Value]) -> Option<Vec<Value>> {
    let mut next = next_carries(g, carries)?;
    if let Some(&counter) = carries.first().filter(|&&first| g.ty(first) == Type::tensor(&[], Elem::I32)) {
        let one = loop_constant(g, Type::tensor(&[], Elem::I32), 1)?;
        next[0] = g.operate(Operator::Add, [counter, one])?;
    }
    Some(next)
}

/// Generates the carries from operand `first` on, but for those in `skipped`.
pub fn carries(n: &mut dyn Node<'_>, first: usize, count: usize, skipped: &[usize]) -> Option<()> {
    let mut earlier = Vec::new();
    for index in (first..first + count).filter(|index| !skipped.contains(index)) {
        let repeated = n.draw().pick(&earlier).filter(|_| !n.draw().chance(35));
        let want =
            repeated.map_or_else(|| if earlier.is_empty() { n.like_result() } else { Want::default() }, Want::of);
        earlier.push(n.operand(index, &want).map(|carry| n.ty(carry))?);
    }
    Some(())
}

/// For an op that takes a `condition` and runs one of two regions.
pub fn two_way(n: &mut dyn Node<'_>, condition: Type, branches: [&str; 2]) -> Option<()> {
    let known = n.draw().chance(35).then(|| vec![n.draw().chance(50).into()]);
    n.exact_operand(0, &Want { contents: known, ..Want::of(condition) })?;
    let count = result_count(n);
    let yields = result_types(n, count)?;
    let shared = shared_yields(n, &yields)?;
    for branch in branches {
        n.set_region(branch, Outline::new(&[], &yields), &mut |g, _| branch_body(g, &yields, &shared))?;
    }
    Some(())
}

/// For each result, a value from outside that the branches may well all yield.
fn shared_yields(n: &mut dyn Node<'_>, yields: &[Type]) -> Option<Vec<Option<Value>>> {
    yields
        .iter()
        .map(|&ty| n.scoped(|g| if g.draw().chance(25) { g.input(&Want::of(ty)).map(Some) } else { Some(None) }))
        .collect()
}

fn branch_body(g: &mut dyn Generate, yields: &[Type], shared: &[Option<Value>]) -> Option<Vec<Value>> {
    g.maybe_effect(15);
    let branch = |(&ty, shared): (&Type, &Option<Value>)| {
        g.scoped(|g| shared.filter(|_| !g.draw().chance(20)).or_else(|| g.computation(ty)))
    };
    yields.iter().zip(shared).map(branch).collect()
}

/// Generates the index of a switch, which may be out of range, and its branches. Gives their number and types.
pub fn switch(n: &mut dyn Node<'_>, index: Type, has_default: bool) -> Option<(usize, Vec<Type>)> {
    let drawn = n.draw().among([(1, 2), (2, 5), (3, 5), (0, u32::from(has_default))]);
    let branches = n.known_length(&["cases"]).unwrap_or(drawn);
    let known = n.draw().chance(40).then(|| vec![crate::index(n.draw(), branches as i64).into()]);
    n.exact_operand(0, &Want { contents: known, ..Want::of(index) })?;
    let count = result_count(n);
    let yields = result_types(n, count)?;
    let (shared, signature) = (shared_yields(n, &yields)?, Outline::new(&[], &yields));
    let branches = n.set_regions("branches", branches, signature, &mut |g, _| branch_body(g, &yields, &shared))?;
    Some((branches, yields))
}

type Answer = fn(&mut dyn Generate, Value, &[Value]) -> Option<Vec<Value>>;

/// How the first region of a loop gives its answer, from whether to go on and from the carries.
pub struct Condition {
    pub types: fn(&[Type]) -> Vec<Type>,
    pub yields: Answer,
}

/// For a loop with these two regions. The first yields what `condition` makes of whether to go on, and of the carries.
pub fn while_loop(n: &mut dyn Node<'_>, [cond, body]: [&str; 2], condition: Condition) -> Option<()> {
    let proposed = n.draw().among([(1, 1), (2, 4), (3, 4), (4, 2)]);
    let proposed = n.run_length(proposed);
    let count = n.runs_of(if n.is_single() { 1 } else { proposed });
    let elem = n.draw().among([
        (Elem::I32, 10),
        (Elem::I64, 2),
        (Elem::Int(Sign::Signless, 8), 2),
        (Elem::Int(Sign::Unsigned, 8), 1),
        (Elem::Int(Sign::Unsigned, 32), 1),
    ]);
    let (counting, ty) = (n.scoped(|g| Count::draw(g, elem)), Type::tensor(&[], elem));
    let mut pliant = n.by_pliancy(0..count);
    if !n.draw().chance(40) {
        pliant.sort_unstable_by_key(|&index| std::cmp::Reverse(index));
    }
    let counter = *pliant.last()?;
    let bound = pliant.iter().rev().nth(1).copied().filter(|_| n.draw().chance(15));
    for (index, number) in [(Some(counter), counting.start), (bound, counting.limit)] {
        let want = if n.draw().chance(15) { Want::of(ty) } else { Want::of(ty).holding([number]) };
        index.map_or(Some(()), |index| n.exact_operand(index, &want).map(drop))?;
    }
    carries(n, 0, count, &[Some(counter), bound].into_iter().flatten().collect::<Vec<_>>())?;
    let types = n.module().types(&n.operands());
    let mut test = |g: &mut dyn Generate, carries: &[Value]| {
        g.maybe_effect(6);
        let limit = match (bound, g.draw().chance(15)) {
            (Some(bound), _) => carries[bound],
            (None, true) => g.outside(&mut |g| g.input(&Want::of(ty)))?,
            (None, false) => loop_constant(g, ty, counting.limit)?,
        };
        let mirrored = counting.direction.replace('L', "l").replace('G', "L").replace('l', "G");
        let (operands, direction) = if g.draw().chance(15) {
            ([limit, carries[counter]], &*mirrored)
        } else {
            ([carries[counter], limit], counting.direction)
        };
        let goes_on = match g.draw().chance(6) {
            true => g.constant_holding(Type::tensor(&[], Elem::Bool), &[false.into()]),
            false => g.compare(direction, operands),
        }?;
        (condition.yields)(g, goes_on, carries)
    };
    let mut step = |g: &mut dyn Generate, carries: &[Value]| {
        let mut next = next_carries(g, carries)?;
        let (op, step) = if counting.step < 0 && g.draw().chance(50) {
            (Operator::Subtract, -counting.step)
        } else {
            (Operator::Add, counting.step)
        };
        let step = loop_constant(g, ty, step)?;
        let operands = if op == Operator::Add && g.draw().chance(15) {
            [step, carries[counter]]
        } else {
            [carries[counter], step]
        };
        next[counter] = g.operate(op, operands)?;
        bound.iter().for_each(|&bound| next[bound] = carries[bound]);
        Some(next)
    };
    n.set_region(cond, Outline::new(&types, &(condition.types)(&types)), &mut test)?;
    n.set_region(body, Outline::new(&types, &types), &mut step)
}

/// Generates some operands, of which most have the type of a result. Gives the result types.
pub fn arguments(n: &mut dyn Node<'_>) -> Option<Vec<Type>> {
    let count = result_count(n);
    let (results, proposed) = (result_types(n, count)?, n.draw().among([(1, 4), (2, 4), (0, 1), (3, 2)]));
    let proposed = n.run_length(proposed);
    n.runs_of(proposed);
    for index in 0..n.operand_count() {
        let like = n.draw().pick(&results).filter(|_| !n.draw().chance(20));
        n.operand(index, &like.map(Want::of).unwrap_or_default())?;
    }
    Some(results)
}
