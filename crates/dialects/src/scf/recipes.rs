//! How the fuzzer draws loops and branches.

use draw::control::{self, Condition, Count, carries, next_carries, result_count, result_types, switch};
use draw::{Node, Outline, Plain, Want};
use ir::{Elem, Type};

pub(super) fn while_loop(n: &mut dyn Node<'_>) -> Option<()> {
    let condition = Condition {
        types: |carries| [&[Elem::Bool.into()], carries].concat(),
        yields: |g, goes_on, carries| Some([&[g.apply("tensor.extract", &[goes_on], [])?], carries].concat()),
    };
    control::while_loop(n, ["before", "after"], condition)
}

pub(super) fn two_way(n: &mut dyn Node<'_>) -> Option<()> {
    control::two_way(n, Elem::Bool.into(), ["then", "else"])
}

pub(super) fn for_loop(n: &mut dyn Node<'_>) -> Option<()> {
    let proposed = result_count(n);
    let (count, elem) = (n.runs_of(proposed), n.draw().among([(Elem::I32, 2), (Elem::Index, 2), (Elem::I64, 1)]));
    let (counting, ty) = (n.scoped(|g| Count::draw(g, elem)), Type::from(elem));
    for (index, number) in [counting.start, counting.limit, counting.step.abs()].into_iter().enumerate() {
        let want = if index < 2 && n.draw().chance(20) { Want::of(ty) } else { Want::of(ty).holding([number]) };
        n.exact_operand(index, &want)?;
    }
    carries(n, 3, count, &[])?;
    let types = n.module().types(&n.operands());
    n.set_region("body", Outline::new(&types[2..], &types[3..]), &mut |g, arguments| {
        if elem != Elem::Index && g.draw().chance(50) {
            // The counter shows in the trace of effects, and may go into the carries.
            g.apply("tensor.from_elements", &arguments[..1], [("shape", Plain::list::<i64>([]))])?;
            g.maybe_effect(60);
        }
        next_carries(g, &arguments[1..])
    })
}

pub(super) fn index_switch(n: &mut dyn Node<'_>) -> Option<()> {
    let (branches, yields) = switch(n, Elem::Index.into(), true)?;
    n.ints("cases", |g| Some(g.draw().axes(branches + 1, branches)))?;
    n.set_region("default", Outline::new(&[], &yields), &mut |g, _| g.body(&yields))
}

pub(super) fn execute_region(n: &mut dyn Node<'_>) -> Option<()> {
    let count = result_count(n);
    let yields = result_types(n, count)?;
    n.set("types", |_| Some(Plain::list(yields.iter().copied())))?;
    n.set_region("body", Outline::new(&[], &yields), &mut |g, _| g.body(&yields))
}
