//! `retype` items. The casts are built aside like any replacement, and the types change on commit.

use std::collections::hash_map::Entry;

use ir::edit::{self, Crossing, Retyping, TypeMap};
use ir::ops::Traits;
use ir::{Module, Op, Point, Type, Value, verify};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lang::library::Retype;
use crate::rewrite::effects::is_pure_itself;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

impl Evaluator<'_> {
    pub fn plan_retyping(&mut self, retype: &Retype) -> Eval<()> {
        let ops: Vec<Op> = self.module().walk(self.module().root()).skip(1).collect();
        let types = self.new_types(retype, &ops)?;
        let mut affected = ops.clone();
        affected.retain(|&op| edit::types_around(self.module(), op).any(|ty| types.contains_key(&ty)));
        let everything = Retyping::new(self.module(), types, &ops, Vec::new());
        let mut staying = invalid_after(self.transaction()?.module, &everything, &affected);
        for &op in &affected {
            let is_fixed = self.has_fixed_types(op) || self.would_belie_directive(op, &everything.types);
            if self.holds(retype, "keep", op)? || is_fixed && !self.holds(retype, "force", op)? {
                staying.push(op);
            }
        }
        let retyping = Retyping::new(self.module(), everything.types, &ops, staying);
        let mut changes = retyping.changes(self.module(), &affected, |op| self.module().constant(op).is_some());
        if !changes.is_empty() {
            self.defer(move |editor| changes.swap(editor.module))?;
        }
        let uses = affected.iter().flat_map(|&op| (0..self.module().operands(op).len()).map(move |index| (op, index)));
        let crossings = uses.filter_map(|(op, index)| Some((op, index, retyping.crossing(self.module(), op, index)?)));
        self.bridge(retype, crossings.collect())
    }

    fn new_types(&mut self, retype: &Retype, ops: &[Op]) -> Eval<TypeMap> {
        let present: Vec<Type> = ops.iter().flat_map(|&op| edit::types_around(self.module(), op)).unique().collect();
        let mut types = TypeMap::default();
        for old in present {
            let new = self.eval_cases(&retype.cases, &old.into())?.map(|new| self.ty(&new)).transpose()?;
            types.extend(new.filter(|&new| new != old).map(|new| (old, new)));
        }
        Ok(types)
    }

    /// Whether something that the module does not show may rely on the op's types.
    fn has_fixed_types(&mut self, op: Op) -> bool {
        if edit::signature(self.module(), op).is_some() {
            return !self.module().is_private(op) || edit::entry_block(self.module(), op).is_none();
        }
        !self.module().is_terminator(op)
            && (!self.module().def(op).is_known()
                || self.module().def(op).has(Traits::CALLS_OUT)
                || !is_pure_itself(self.module(), op) && self.module().callees(op).is_empty())
    }

    fn would_belie_directive(&self, op: Op, types: &TypeMap) -> bool {
        let reshapes = || {
            edit::types_around(self.module(), op).any(|ty| types.get(&ty).is_some_and(|new| new.shape() != ty.shape()))
        };
        self.claims().directives(op).iter().any(|(name, value)| {
            self.module().registry.directive(*name, value).is_some_and(|it| it.describes_elements) || reshapes()
        })
    }

    fn option(&mut self, retype: &Retype, wanted: &str, arguments: &[Val]) -> Eval<Option<Val>> {
        let Some((_, closure)) = retype.options.iter().find(|(name, _)| name == wanted) else { return Ok(None) };
        // The limit on steps is for one op, however many the module has.
        self.state.steps = 0;
        self.eval(closure).and_then(|closure| self.call(&closure, arguments)).map(Some)
    }

    /// As in a guard, a test that is undefined does not hold.
    fn holds(&mut self, retype: &Retype, question: &str, op: Op) -> Eval<bool> {
        self.state.scope = op;
        match self.option(retype, question, &[op.into()]) {
            Ok(None) | Err(Stop::Undefined(_)) => Ok(false),
            Ok(Some(answer)) => self.bool(&answer),
            Err(fault) => Err(fault),
        }
    }

    /// Builds the casts, one for each value that leaves an op that stays and for each that enters one.
    fn bridge(&mut self, retype: &Retype, crossings: Vec<(Op, usize, Crossing)>) -> Eval<()> {
        let mut retyped: FxHashMap<Value, Value> = FxHashMap::default();
        let sources = crossings.iter().map(|(.., crossing)| *crossing).unique_by(|crossing| crossing.value);
        let sources: Vec<_> = sources.map(|crossing| (crossing, self.first_op_after(crossing.value))).collect();
        for (Crossing { value, new, leaves, .. }, next) in sources {
            let source = match next.filter(|_| leaves) {
                Some(next) => self.cast(retype, value, new, next)?,
                None => self.promise(new, move |_| Some(value))?,
            };
            retyped.insert(value, source);
        }
        let mut restored: FxHashMap<(Value, Op), Value> = FxHashMap::default();
        let mut operands = Vec::new();
        for (user, index, Crossing { value, enters, .. }) in crossings {
            let Some(staying) = enters else {
                operands.push((user, index, retyped[&value]));
                continue;
            };
            let cast = match restored.entry((value, staying)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(self.cast(retype, retyped[&value], self.module().ty(value), staying)?)
                }
            };
            operands.push((user, index, cast));
        }
        operands.into_iter().try_for_each(|(user, index, value)| {
            let held = self.hold(&[value])?;
            self.defer(move |editor| editor.module.set_operand(user, index, editor.module.operands(held)[0]))
        })
    }

    fn first_op_after(&self, value: Value) -> Option<Op> {
        match self.module().definition(value) {
            Some(op) => self.module().next(op),
            None => self.module().first_op(self.module().value_block(value)?),
        }
    }

    fn cast(&mut self, retype: &Retype, value: Value, to: Type, before: Op) -> Eval<Value> {
        let from = self.module().ty(value);
        let failure = |how| Stop::mistake(format!("needs a `cast` from {from} to {to}, but {how}"));
        match self.at(Point::Before(before), |evaluator| evaluator.option(retype, "cast", &[value.into(), to.into()])) {
            Ok(Some(cast)) => match self.value(&cast)? {
                cast if self.module().ty(cast) == to => Ok(cast),
                cast => Err(failure(format!("it gives {}", self.module().ty(cast)))),
            },
            Ok(None) => Err(failure("has none".into())),
            Err(Stop::Undefined(why)) => Err(failure(why.into())),
            Err(fault) => Err(fault),
        }
    }
}

/// Tries the new types out, and puts the old ones back.
fn invalid_after(module: &mut Module, retyping: &Retyping, ops: &[Op]) -> Vec<Op> {
    let mut trial = retyping.changes(module, ops, |op| module.constant(op).is_some());
    trial.swap(module);
    let invalid = ops.iter().copied().filter(|&op| verify::verify_op(module, op).is_err()).collect();
    trial.swap(module);
    invalid
}
