//! Loops, branches and calls.

use draw::control::{self, Condition, arguments, switch};
use draw::{Node, Plain, STAND_IN, Want};
use ir::{Elem, Type};

pub fn while_loop(n: &mut dyn Node<'_>) -> Option<()> {
    let condition =
        Condition { types: |_| vec![Type::tensor(&[], Elem::Bool)], yields: |_, goes_on, _| Some(vec![goes_on]) };
    control::while_loop(n, ["cond", "body"], condition)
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
