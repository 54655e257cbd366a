//! Functions, and the ops that call something.

use draw::control::{arguments, result_count, result_types};
use draw::{STAND_IN, Want};
use ir::ops::{Purpose, Traits};
use ir::{Attr, Dict, Name, Op, Type, Value};

use super::Generator;
use super::node::Pending;
use crate::lang::tree::Pattern;
use crate::rewrite::{Coerce, Val};

const MOST_CALL_DEPTH: usize = 3;

impl<'a> Generator<'a> {
    /// Adds a function that may leave arguments unused, return constants, and have effects, of its own
    /// or in a function that it calls.
    pub(super) fn callee(&mut self, body: Option<&'a Pattern>, arguments: &[Type], results: &[Type]) -> Option<Op> {
        self.function(body, arguments, results, &mut |g, given| {
            if g.nesting < MOST_CALL_DEPTH && g.draw.chance(40) {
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

    pub(super) fn call(&mut self, function: Op, arguments: &[Value]) -> Option<Op> {
        let def = self.setting.library.registry.all_serving(Purpose::Call).next()?;
        let callee = (*def.callees.first()?, Val::Symbol(self.rewriter.module.symbol_name(function)?));
        self.build(def.name, arguments, [callee].into_iter().collect(), Dict::EMPTY, None)
    }

    /// Calls a function again, on other values. At times the caller is a composite.
    fn call_anew(&mut self, function: Op) -> Option<Op> {
        let parameters = interp::parameters(self.rewriter.module, function);
        let arguments: Option<Vec<Value>> =
            parameters.iter().map(|&ty| self.scoped(None, |g| g.free(&Want::of(ty)))).collect();
        if !self.draw.chance(12) {
            return self.call(function, &arguments?);
        }
        let composite = self.setting.library.registry.ops().find(|def| def.has(Traits::COMPOSITE))?;
        let fields = [
            (Name::new("name"), Val::string(&format!("{STAND_IN}composite"))),
            (*composite.callees.first()?, Val::Symbol(self.rewriter.module.symbol_name(function)?)),
        ];
        self.build(composite.name, &arguments?, fields.into_iter().collect(), Dict::EMPTY, None)
    }
}

pub(super) fn call(n: &mut Pending<'_, '_>) -> Option<()> {
    let field = n.def.callees.first()?.as_str();
    if let Some(known) = n.known(field).and_then(|known| n.rewriter.op(&known).ok()) {
        let parameters = interp::parameters(n.rewriter.module, known);
        n.runs_of(parameters.len());
        return parameters
            .iter()
            .enumerate()
            .try_for_each(|(index, &ty)| n.operand_if(index, &Want::of(ty), &|own| own == ty).map(drop));
    }
    let results = arguments(n)?;
    let taken = n.rewriter.module.types(&n.operands());
    let function = n.scoped(None, |g| g.callee(None, &taken, &results))?;
    if n.draw.chance(20) {
        n.scoped(None, |g| g.call_anew(function))?;
    }
    let symbol = n.rewriter.module.symbol_name(function)?;
    n.set(field, |_| Some(Val::Symbol(symbol))).map(drop)
}

/// A function, with its callers.
pub(super) fn function(mut n: Pending<'_, '_>) -> Option<Op> {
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
