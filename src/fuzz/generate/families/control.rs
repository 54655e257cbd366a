//! Loops and branches, of StableHLO and of `scf`.

use ir::{Elem, Sign, Type, TypeKind, Value};

use super::Family;
use crate::fuzz::generate::node::Node;
use crate::fuzz::generate::regions::Signature;
use crate::fuzz::generate::{Generator, Want};
use crate::rewrite::Val;

pub(super) fn family(op: &str) -> Option<Family> {
    Some(match op {
        "stablehlo.while" | "scf.while" => while_loop,
        "scf.for" => for_loop,
        "stablehlo.if" => {
            |n| two_way(n, Type::tensor(&[], Elem::Bool), ["true_branch", "false_branch"], "stablehlo.return")
        }
        "scf.if" => |n| two_way(n, Elem::Bool.into(), ["then", "else"], "scf.yield"),
        "stablehlo.case" => case,
        "scf.index_switch" => index_switch,
        "scf.execute_region" => execute_region,
        _ => return None,
    })
}

/// The types of `count` results. The first is the one that is wanted, and the others often repeat it.
pub(super) fn result_types(n: &mut Node<'_, '_>, count: usize) -> Option<Vec<Type>> {
    let (want, mut types) = (Want { contents: None, ..n.want.clone() }, Vec::new());
    for _ in 0..count {
        let repeated = n.draw.pick(&types).filter(|_| !n.draw.chance(35));
        let drawn = n.type_for(&if types.is_empty() { want.clone() } else { Want::default() })?;
        let is_open = !types.is_empty() || !n.single && want.admits_all();
        types.push(repeated.unwrap_or(match n.draw.weighted(&[60, is_open.into(), is_open.into()]) {
            1 => Type::token(),
            2 => Type::new(&TypeKind::Tuple(vec![drawn])),
            _ => drawn,
        }));
    }
    Some(types)
}

pub(super) fn result_count(n: &mut Node<'_, '_>) -> usize {
    let count = n.draw.among([(1, 8), (2, 6), (3, 3), (0, 1)]);
    if n.single { 1 } else { count }
}

/// How a counted loop counts. Steps need not divide the range, and the limit may lie behind the start.
#[derive(Clone, Copy)]
struct Count {
    start: i64,
    limit: i64,
    step: i64,
    direction: &'static str,
}

impl Count {
    fn draw(g: &mut Generator<'_>, elem: Elem) -> Count {
        let step: i64 = g.draw.among([(1, 10), (2, 4), (3, 2), (-1, 2), (-2, 1)]);
        let span = g.draw.among([(1, 5), (0, 3), (2, 3), (3, 3), (4, 2), (5, 1), (-1, 2), (-3, 1)]) * step.signum();
        // A counter that stops near the end of its type may wrap on its last step. Only a narrow one then ends soon.
        let (least, most) = elem.int_range().into_inner();
        let room = span.abs() + g.draw.between(0, 2);
        let near_end = if step > 0 { (most as i64).wrapping_sub(room) } else { least as i64 + room };
        let start = g.draw.among([(0, 10), (1, 3), (3, 3), (-2, 2), (near_end, if elem.bits() > 8 { 1 } else { 18 })]);
        let [strict, inclusive] = if step > 0 { ["LT", "LE"] } else { ["GT", "GE"] };
        let direction =
            g.draw.among([(strict, 12), (inclusive, 3), ("NE", u32::from(span % step == 0 && span / step >= 0))]);
        Count { start, limit: start.wrapping_add(span), step, direction }
    }
}

/// A constant for a loop, which may be defined in it or before it.
fn loop_constant(g: &mut Generator<'_>, ty: Type, number: i64) -> Option<Value> {
    let constant = |g: &mut Generator<'_>| g.constant_holding(ty, &[number.into()]);
    if g.draw.chance(50) { g.outside(constant) } else { constant(g) }
}

/// What a loop's body yields for one carry: itself, or something made from itself, from the other
/// carries or from outside. So carries come out live, invariant, dead and feeding each other.
fn next_carry(g: &mut Generator<'_>, carries: &[Value], index: usize) -> Option<Value> {
    let (own, want) = (carries[index], Want::of(g.ty(carries[index])));
    let alike: Vec<Value> = carries.iter().copied().filter(|&other| other != own && g.ty(other) == g.ty(own)).collect();
    let other = g.draw.pick(&alike);
    let is_tensor = u32::from(g.ty(own).is_tensor());
    let motifs = if g.setting.bias.motifs.is_empty() { 0 } else { 6 };
    match (g.draw.weighted(&[4, 4 * is_tensor, 2, 3 * is_tensor, 1, 3, motifs]), other) {
        (0, _) => Some(own),
        (2, Some(other)) => Some(other),
        (3, Some(other)) => g.apply("stablehlo.add", &[own, other], []),
        (1..=3, _) if is_tensor == 1 => {
            let operand = if g.draw.chance(50) { g.outside(|g| g.input(&want))? } else { own };
            g.apply("stablehlo.add", &[own, operand], [])
        }
        (4, _) => g.outside(|g| g.free(&want)),
        (6, _) => g.retry(2, |g| g.motif(&want).filter(|&value| want.admits(g.ty(value)))).or(Some(own)),
        _ => g.at_depth(2, |g| g.free(&want)),
    }
}

fn next_carries(g: &mut Generator<'_>, carries: &[Value]) -> Option<Vec<Value>> {
    g.maybe_effect(15);
    (0..carries.len()).map(|index| g.scoped(None, |g| next_carry(g, carries, index))).collect()
}

/// The condition of another dialect's loop, which counts in its first carry if that can.
pub(super) fn foreign_test(g: &mut Generator<'_>, carries: &[Value]) -> Option<Vec<Value>> {
    let Some(&counter) = carries.first().filter(|&&first| g.ty(first) == Type::tensor(&[], Elem::I32)) else {
        return g.body(&[Type::tensor(&[], Elem::Bool)]);
    };
    let limit = g.draw.between(0, 3);
    let limit = loop_constant(g, g.ty(counter), limit)?;
    Some(vec![g.apply("stablehlo.compare", &[counter, limit], [("comparison_direction", Val::Case("LT".into()))])?])
}

/// The body that goes with [`foreign_test`].
pub(super) fn foreign_step(g: &mut Generator<'_>, carries: &[Value]) -> Option<Vec<Value>> {
    let mut next = next_carries(g, carries)?;
    if let Some(&counter) = carries.first().filter(|&&first| g.ty(first) == Type::tensor(&[], Elem::I32)) {
        let one = loop_constant(g, g.ty(counter), 1)?;
        next[0] = g.apply("stablehlo.add", &[counter, one], [])?;
    }
    Some(next)
}

/// Generates the carries from operand `first` on, but for those in `skipped`.
fn carries(n: &mut Node<'_, '_>, first: usize, count: usize, skipped: &[usize]) -> Option<()> {
    let mut earlier = Vec::new();
    for index in (first..first + count).filter(|index| !skipped.contains(index)) {
        let repeated = n.draw.pick(&earlier).filter(|_| !n.draw.chance(35));
        let want = repeated.map_or_else(
            || if earlier.is_empty() { n.want.with_elems(n.want.elems) } else { Want::default() },
            Want::of,
        );
        earlier.push(n.operand(index, &want).map(|carry| n.ty(carry))?);
    }
    Some(())
}

fn while_loop(n: &mut Node<'_, '_>) -> Option<()> {
    let proposed = n.draw.among([(1, 1), (2, 4), (3, 4), (4, 2)]);
    let count = n.runs_of(if n.single { 1 } else { proposed });
    let elem = n.draw.among([
        (Elem::I32, 10),
        (Elem::I64, 2),
        (Elem::Int(Sign::Signless, 8), 2),
        (Elem::Int(Sign::Unsigned, 8), 1),
        (Elem::Int(Sign::Unsigned, 32), 1),
    ]);
    let (counting, ty) = (n.scoped(None, |g| Count::draw(g, elem)), Type::tensor(&[], elem));
    let mut pliant = n.by_pliancy(0..count);
    if !n.draw.chance(40) {
        pliant.sort_unstable_by_key(|&index| std::cmp::Reverse(index));
    }
    let counter = *pliant.last()?;
    let bound = pliant.iter().rev().nth(1).copied().filter(|_| n.draw.chance(15));
    for (index, number) in [(Some(counter), counting.start), (bound, counting.limit)] {
        let want = if n.draw.chance(15) { Want::of(ty) } else { Want::of(ty).holding([number]) };
        index.map_or(Some(()), |index| n.exact_operand(index, &want).map(drop))?;
    }
    carries(n, 0, count, &[Some(counter), bound].into_iter().flatten().collect::<Vec<_>>())?;
    let types = n.rewriter.module.types(&n.operands());
    let is_scf = n.name == "scf.while";
    let mut test = |g: &mut Generator<'_>, carries: &[Value]| {
        g.maybe_effect(6);
        let limit = match (bound, g.draw.chance(15)) {
            (Some(bound), _) => carries[bound],
            (None, true) => g.outside(|g| g.input(&Want::of(ty)))?,
            (None, false) => loop_constant(g, ty, counting.limit)?,
        };
        let mirrored = counting.direction.replace('L', "l").replace('G', "L").replace('l', "G");
        let (operands, direction) = if g.draw.chance(15) {
            ([limit, carries[counter]], &*mirrored)
        } else {
            ([carries[counter], limit], counting.direction)
        };
        let goes_on = match g.draw.chance(6) {
            true => g.constant_holding(Type::tensor(&[], Elem::Bool), &[false.into()]),
            false => g.apply("stablehlo.compare", &operands, [("comparison_direction", Val::Case(direction.into()))]),
        }?;
        if is_scf {
            Some([&[g.apply("tensor.extract", &[goes_on], [])?], carries].concat())
        } else {
            Some(vec![goes_on])
        }
    };
    let mut step = |g: &mut Generator<'_>, carries: &[Value]| {
        let mut next = next_carries(g, carries)?;
        let (op, step) = if counting.step < 0 && g.draw.chance(50) {
            ("stablehlo.subtract", -counting.step)
        } else {
            ("stablehlo.add", counting.step)
        };
        let step = loop_constant(g, ty, step)?;
        let operands = if op == "stablehlo.add" && g.draw.chance(15) {
            [step, carries[counter]]
        } else {
            [carries[counter], step]
        };
        next[counter] = g.apply(op, &operands, [])?;
        bound.iter().for_each(|&bound| next[bound] = carries[bound]);
        Some(next)
    };
    if is_scf {
        let passed = [&[Elem::Bool.into()], &types[..]].concat();
        n.set_region(
            "before",
            Signature { arguments: &types, yields: &passed, terminator: "scf.condition" },
            &mut test,
        )?;
        n.set_region("after", Signature { arguments: &types, yields: &types, terminator: "scf.yield" }, &mut step)
    } else {
        n.set_region("cond", Signature::hlo(&types, &[Type::tensor(&[], Elem::Bool)]), &mut test)?;
        n.set_region("body", Signature::hlo(&types, &types), &mut step)
    }
}

fn for_loop(n: &mut Node<'_, '_>) -> Option<()> {
    let proposed = result_count(n);
    let (count, elem) = (n.runs_of(proposed), n.draw.among([(Elem::I32, 2), (Elem::Index, 2), (Elem::I64, 1)]));
    let (counting, ty) = (n.scoped(None, |g| Count::draw(g, elem)), Type::from(elem));
    for (index, number) in [counting.start, counting.limit, counting.step.abs()].into_iter().enumerate() {
        let want = if index < 2 && n.draw.chance(20) { Want::of(ty) } else { Want::of(ty).holding([number]) };
        n.exact_operand(index, &want)?;
    }
    carries(n, 3, count, &[])?;
    let types = n.rewriter.module.types(&n.operands());
    n.set_region(
        "body",
        Signature { arguments: &types[2..], yields: &types[3..], terminator: "scf.yield" },
        &mut |g, arguments| {
            if elem != Elem::Index && g.draw.chance(50) {
                // The counter shows in the trace of effects, and may go into the carries.
                g.apply("tensor.from_elements", &arguments[..1], [("shape", Val::list::<i64>([]))])?;
                g.maybe_effect(60);
            }
            next_carries(g, &arguments[1..])
        },
    )
}

fn two_way(n: &mut Node<'_, '_>, condition: Type, branches: [&str; 2], terminator: &str) -> Option<()> {
    let known = n.draw.chance(35).then(|| vec![n.draw.chance(50).into()]);
    n.exact_operand(0, &Want { contents: known, ..Want::of(condition) })?;
    let count = result_count(n);
    let yields = result_types(n, count)?;
    let shared = shared_yields(n, &yields)?;
    for branch in branches {
        n.set_region(branch, Signature { arguments: &[], yields: &yields, terminator }, &mut |g, _| {
            branch_body(g, &yields, &shared)
        })?;
    }
    Some(())
}

/// For each result, a value from outside that the branches may well all yield.
fn shared_yields(n: &mut Node<'_, '_>, yields: &[Type]) -> Option<Vec<Option<Value>>> {
    yields
        .iter()
        .map(|&ty| n.scoped(None, |g| if g.draw.chance(25) { g.input(&Want::of(ty)).map(Some) } else { Some(None) }))
        .collect()
}

fn branch_body(g: &mut Generator<'_>, yields: &[Type], shared: &[Option<Value>]) -> Option<Vec<Value>> {
    g.maybe_effect(15);
    let branch = |(&ty, shared): (&Type, &Option<Value>)| {
        g.scoped(None, |g| shared.filter(|_| !g.draw.chance(20)).or_else(|| g.computation(ty)))
    };
    yields.iter().zip(shared).map(branch).collect()
}

/// Generates the index of a switch, which may be out of range, and its branches. Gives their number and types.
fn switch(n: &mut Node<'_, '_>, index: Type, terminator: &str) -> Option<(usize, Vec<Type>)> {
    let has_default = n.name == "scf.index_switch";
    let drawn = n.draw.among([(1, 2), (2, 5), (3, 5), (0, u32::from(has_default))]);
    let branches = n.known_length(&["cases"]).unwrap_or(drawn);
    let known = n.draw.chance(40).then(|| vec![super::slicing::index(n.draw, branches as i64).into()]);
    n.exact_operand(0, &Want { contents: known, ..Want::of(index) })?;
    let count = result_count(n);
    let yields = result_types(n, count)?;
    let (shared, signature) = (shared_yields(n, &yields)?, Signature { arguments: &[], yields: &yields, terminator });
    let branches = n.set_regions("branches", branches, signature, &mut |g, _| branch_body(g, &yields, &shared))?;
    Some((branches, yields))
}

fn case(n: &mut Node<'_, '_>) -> Option<()> {
    switch(n, Type::tensor(&[], Elem::I32), "stablehlo.return").map(drop)
}

fn index_switch(n: &mut Node<'_, '_>) -> Option<()> {
    let (branches, yields) = switch(n, Elem::Index.into(), "scf.yield")?;
    n.ints("cases", |g| Some(g.draw.axes(branches + 1, branches)))?;
    n.set_region("default", Signature { arguments: &[], yields: &yields, terminator: "scf.yield" }, &mut |g, _| {
        g.body(&yields)
    })
}

fn execute_region(n: &mut Node<'_, '_>) -> Option<()> {
    let count = result_count(n);
    let yields = result_types(n, count)?;
    n.set("types", |_| Some(Val::list(yields.iter().copied())))?;
    n.set_region("body", Signature { arguments: &[], yields: &yields, terminator: "scf.yield" }, &mut |g, _| {
        g.body(&yields)
    })
}
