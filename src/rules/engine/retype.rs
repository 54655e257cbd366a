//! `retype` items. The casts are built aside like any replacement, and the types change on commit.

use std::collections::hash_map::Entry;

use ir::edit::{self, Crossing, Retyping, TypeMap};
use ir::{Op, Point, Type, Value, name, verify};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Engine, Eval, Fault, Plan, Stop};
use crate::rules::declaration::Schema;
use crate::rules::library::Retype;
use crate::rules::tree::Span;
use crate::rules::val::Val;

impl Engine<'_> {
    /// Plans to retype the whole module, unless nothing would change.
    pub fn retype(&mut self, retype: &Retype, span: Span) -> Result<Option<Plan>, Box<Fault>> {
        let Some(first) = self.module.first_op(self.module.body()) else { return Ok(None) };
        self.plan_with(first, span, |engine| {
            engine.in_frame(retype.slots, [], |engine| engine.plan_retyping(retype)).map(|()| Val::None)
        })
    }

    fn plan_retyping(&mut self, retype: &Retype) -> Eval<()> {
        let ops: Vec<Op> = self.module.walk(self.module.root()).skip(1).collect();
        let types = self.new_types(retype, &ops)?;
        let mut affected = ops.clone();
        affected.retain(|&op| edit::types_around(self.module, op).any(|ty| types.contains_key(&ty)));
        let everything = Retyping::new(self.module, types, &ops, Vec::new());
        let mut staying = self.invalid_after(&everything, &affected);
        for &op in &affected {
            let is_fixed = self.has_fixed_types(op) || self.would_belie_directive(op, &everything.types);
            if self.ask(retype, "keep", op)? || is_fixed && !self.ask(retype, "force", op)? {
                staying.push(op);
            }
        }
        let retyping = Retyping::new(self.module, everything.types, &ops, staying);
        let mut changes = retyping.changes(self.module, &affected, |op| self.constant_attr(op).is_some());
        if !changes.is_empty() {
            self.defer(move |engine| changes.swap(engine.module))?;
        }
        let uses = affected.iter().flat_map(|&op| (0..self.module.operands(op).len()).map(move |index| (op, index)));
        let crossings = uses.filter_map(|(op, index)| Some((op, index, retyping.crossing(self.module, op, index)?)));
        self.bridge(retype, crossings.collect())
    }

    fn new_types(&mut self, retype: &Retype, ops: &[Op]) -> Eval<TypeMap> {
        let present: Vec<Type> = ops.iter().flat_map(|&op| edit::types_around(self.module, op)).unique().collect();
        let mut types = TypeMap::default();
        for old in present {
            let new = self.eval_cases(&retype.cases, &old.into())?.map(|new| self.ty(&new)).transpose()?;
            types.extend(new.filter(|&new| new != old).map(|new| (old, new)));
        }
        Ok(types)
    }

    /// Tries the new types out, and puts the old ones back.
    fn invalid_after(&mut self, retyping: &Retyping, ops: &[Op]) -> Vec<Op> {
        let mut trial = retyping.changes(self.module, ops, |op| self.constant_attr(op).is_some());
        trial.swap(self.module);
        let is_invalid = |&op: &Op| verify::verify_op(self.module, op).is_err() || self.verify_declared(op).is_err();
        let invalid = ops.iter().copied().filter(is_invalid).collect();
        trial.swap(self.module);
        invalid
    }

    /// Whether something that the module does not show may rely on the op's types.
    fn has_fixed_types(&mut self, op: Op) -> bool {
        if edit::signature(self.module, op).is_some() {
            return !self.module.is_private(op) || edit::entry_block(self.module, op).is_none();
        }
        let name = self.module.name(op);
        !self.is_terminator(op)
            && (matches!(self.library.schema(name), Schema::Unknown)
                || name == name!("stablehlo.custom_call")
                || !self.is_pure_itself(op) && self.callees(op).is_empty())
    }

    fn would_belie_directive(&self, op: Op, types: &TypeMap) -> bool {
        let reshapes = || {
            edit::types_around(self.module, op).any(|ty| types.get(&ty).is_some_and(|new| new.shape() != ty.shape()))
        };
        self.directives(op).iter().any(|(name, value)| {
            self.module.registry.directive(*name, value).is_some_and(|it| it.describes_elements) || reshapes()
        })
    }

    fn option(&mut self, retype: &Retype, wanted: &str, arguments: &[Val]) -> Eval<Option<Val>> {
        let Some((_, closure)) = retype.options.iter().find(|(name, _)| name == wanted) else { return Ok(None) };
        // The limit on steps is for one op, however many the module has.
        self.steps = 0;
        self.eval(closure).and_then(|closure| self.call(&closure, arguments)).map(Some)
    }

    /// As in a guard, a test that is undefined does not hold.
    fn ask(&mut self, retype: &Retype, question: &str, op: Op) -> Eval<bool> {
        self.scope = op;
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
                    *new.insert(self.cast(retype, retyped[&value], self.module.ty(value), staying)?)
                }
            };
            operands.push((user, index, cast));
        }
        operands.into_iter().try_for_each(|(user, index, value)| {
            let held = self.hold(&[value])?;
            self.defer(move |engine| engine.module.set_operand(user, index, engine.module.operands(held)[0]))
        })
    }

    fn first_op_after(&self, value: Value) -> Option<Op> {
        match self.module.definition(value) {
            Some(op) => self.module.next(op),
            None => self.module.first_op(self.module.value_block(value)?),
        }
    }

    fn cast(&mut self, retype: &Retype, value: Value, to: Type, before: Op) -> Eval<Value> {
        let from = self.module.ty(value);
        let failure = |how| Stop::mistake(format!("needs a `cast` from {from} to {to}, but {how}"));
        match self.at(Point::Before(before), |engine| engine.option(retype, "cast", &[value.into(), to.into()])) {
            Ok(Some(cast)) => match self.value(&cast)? {
                cast if self.module.ty(cast) == to => Ok(cast),
                cast => Err(failure(format!("it gives {}", self.module.ty(cast)))),
            },
            Ok(None) => Err(failure("has none".into())),
            Err(Stop::Undefined(why)) => Err(failure(why.into())),
            Err(fault) => Err(fault),
        }
    }
}
