//! Functions, and the ops that call something.

use ir::{Attr, Dict, Name, Op, Type, Value};

use super::Family;
use super::control::{result_count, result_types};
use crate::fuzz::generate::node::Node;
use crate::fuzz::generate::{Generator, STAND_IN, Want};
use crate::lang::tree::Pattern;
use crate::rewrite::{Coerce, Val};

/// How deep calls go.
const MOST_NESTING: usize = 3;

pub(super) fn family(op: &str) -> Option<Family> {
    Some(match op {
        "func.call" => |n| call(n, "callee"),
        "stablehlo.composite" => |n| call(n, "decomposition"),
        "stablehlo.custom_call" => custom_call,
        _ => return None,
    })
}

/// Generates some operands, of which most have the type of a result. Gives the result types.
pub(super) fn arguments(n: &mut Node<'_, '_>) -> Option<Vec<Type>> {
    let count = result_count(n);
    let (results, proposed) = (result_types(n, count)?, n.draw.among([(1, 4), (2, 4), (0, 1), (3, 2)]));
    n.runs_of(proposed);
    for index in 0..n.operand_count() {
        let like = n.draw.pick(&results).filter(|_| !n.draw.chance(20));
        n.operand(index, &like.map(Want::of).unwrap_or_default())?;
    }
    Some(results)
}

impl<'a> Generator<'a> {
    /// Adds a function that may leave arguments unused, return constants, and have effects, of its own
    /// or in a function that it calls.
    pub(in crate::fuzz::generate) fn callee(
        &mut self,
        body: Option<&'a Pattern>,
        arguments: &[Type],
        results: &[Type],
    ) -> Option<Op> {
        self.function(body, arguments, results, &mut |g, given| {
            if g.nesting < MOST_NESTING && g.draw.chance(40) {
                let passed: Vec<Value> = given.iter().copied().filter(|_| g.draw.chance(60)).collect();
                let (taken, gives) = (g.rewriter.module.types(&passed), g.draw.below(results.len() + 1));
                let inner = g.scoped(None, |g| g.callee(None, &taken, &results[..gives]))?;
                g.call(inner, &passed)?;
            }
            g.maybe_effect(if g.nesting > 1 { 50 } else { 15 });
            let result = |&ty: &Type| {
                g.scoped(None, |g| if g.draw.chance(25) { g.constant(&Want::of(ty)) } else { g.computation(ty) })
            };
            results.iter().map(result).collect()
        })
    }

    pub(in crate::fuzz::generate) fn call(&mut self, function: Op, arguments: &[Value]) -> Option<Op> {
        let callee = (Name::new("callee"), Val::Symbol(self.rewriter.module.symbol_name(function)?));
        self.build("func.call".into(), arguments, [callee].into_iter().collect(), Dict::EMPTY, None)
    }

    /// Calls a function again, on other values. At times the caller is a composite.
    fn call_anew(&mut self, function: Op) -> Option<Op> {
        let parameters = interp::parameters(self.rewriter.module, function);
        let arguments: Option<Vec<Value>> =
            parameters.iter().map(|&ty| self.scoped(None, |g| g.free(&Want::of(ty)))).collect();
        if !self.draw.chance(12) {
            return self.call(function, &arguments?);
        }
        let fields = [
            (Name::new("name"), Val::string(&format!("{STAND_IN}composite"))),
            (Name::new("decomposition"), Val::Symbol(self.rewriter.module.symbol_name(function)?)),
        ];
        self.build("stablehlo.composite".into(), &arguments?, fields.into_iter().collect(), Dict::EMPTY, None)
    }
}

fn call(n: &mut Node<'_, '_>, field: &str) -> Option<()> {
    if let Some(known) = n.known(field).and_then(|known| n.rewriter.op(&known).ok()) {
        let parameters = interp::parameters(n.rewriter.module, known);
        n.runs_of(parameters.len());
        return parameters
            .iter()
            .enumerate()
            .try_for_each(|(index, &ty)| n.exact_operand(index, &Want::of(ty)).map(drop));
    }
    let results = arguments(n)?;
    let taken = n.rewriter.module.types(&n.operands());
    let function = n.scoped(None, |g| g.callee(None, &taken, &results))?;
    if n.draw.chance(20) {
        n.scoped(None, |g| g.call_anew(function))?;
    }
    let symbol = n.rewriter.module.symbol_name(function)?;
    n.set(field, |_| Some(Val::Symbol(symbol)))?;
    n.set("version", |_| Some(Val::None)).map(drop)
}

fn custom_call(n: &mut Node<'_, '_>) -> Option<()> {
    let results = arguments(n)?;
    n.set("types", |_| Some(Val::list(results)))?;
    n.set("call_target_name", |g| {
        let named = g.draw.pick(&g.setting.bias.strings).filter(|_| g.draw.chance(70));
        Some(named.map_or_else(|| Val::string(&format!("{STAND_IN}function")), Val::Attr))
    })?;
    n.set("has_side_effect", |g| Some(g.draw.chance(40).into()))?;
    n.set("api_version", |_| Some(Val::None)).map(drop)
}

/// A `func.func`, with its callers.
pub(in crate::fuzz::generate) fn function(mut n: Node<'_, '_>) -> Option<Op> {
    let (gives, takes) = (result_count(&mut n), n.draw.among([(1, 3), (2, 4), (3, 2), (0, 1)]));
    let types = result_types(&mut n, gives + takes)?;
    let (body, attrs) = (n.field_pattern("body"), n.attrs()?);
    let function = n.scoped(None, |g| g.callee(body, &types[gives..], &types[..gives]))?;
    let mut fields = n.rewriter.module.fields(function).clone();
    for name in ["sym_visibility", "sym_name"] {
        let own = fields.get(name).cloned();
        fields = match n.set(name, |_| Some(own.map(Val::Attr).into()))? {
            Val::Attr(text @ Attr::Str(_)) => fields.with(name, text),
            _ => fields.without(name),
        };
    }
    n.rewriter.module.set_attributes(function, fields, attrs);
    for _ in 0..n.draw.among([(1, 6), (2, 3), (0, 1)]) {
        n.scoped(None, |g| g.call_anew(function))?;
    }
    Some(function)
}
