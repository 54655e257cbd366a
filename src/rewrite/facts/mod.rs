//! What the `fact` items say of a module's values.
//!
//! A fact is worked out when a guard first asks for it, and kept until a rewrite changes something that it rests on.
//! `derive` tries its cases, and `flow` follows values through loops, branches and calls.

mod derive;
mod flow;

use std::collections::VecDeque;

use indexmap::IndexMap;
use ir::{Module, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Dataflow, Plan, Val};
use crate::lang::RuleId;

/// After a rewrite, this many values of which nothing was known are asked about again. For the others, that stays true
/// until the next round, which spares a long chain being followed after each rewrite.
const MOST_RETRIED: usize = 8;

/// What is known of each value, by fact.
type Known = FxHashMap<Value, SmallVec<[(RuleId, Val); 1]>>;

pub fn is_known(fact: &Val) -> bool {
    !matches!(fact, Val::None | Val::Bool(false))
}

/// A loop or a function, of whose values something is worked out under assumptions.
struct Scope {
    owner: Op,
    /// The call whose operands the function is taken to get.
    call: Option<Op>,
    /// For a loop, what is assumed of the carries that have been asked about, by fact and position.
    carries: IndexMap<(RuleId, usize), flow::Carry, FxBuildHasher>,
    known: Known,
    outer: Option<usize>,
}

#[derive(Clone, Copy)]
struct Question {
    fact: RuleId,
    value: Value,
    scope: Option<usize>,
}

#[derive(Default)]
pub struct Facts {
    /// What holds on every run, without assumptions.
    known: Known,
    scopes: Vec<Scope>,
    /// The scope in which the value at hand lies.
    current: Option<usize>,
    /// For each value, those whose facts were worked out from its facts or its op.
    dependents: FxHashMap<Value, SmallVec<[Value; 2]>>,
    /// The value being worked out, and how many in this scope wait for it on the stack.
    asker: Option<Value>,
    depth: usize,
    /// Set while the stack unwinds, because it has grown too deep.
    put_off: Option<Question>,
    /// How many values have been worked out under assumptions.
    spent: usize,
    /// Values of which more may be known now than was when those that rest on them were worked out.
    improvable: Vec<Value>,
    /// Whether something rests on which calls there are, which leaves no trace.
    has_read_callers: bool,
    /// Those worked out during a transaction, which may yet take them back.
    tentative: Vec<Value>,
}

impl Facts {
    pub fn forget(&mut self) {
        if self.known.capacity() > 0 {
            // Or each edit would grant the work of a whole round again.
            *self = Facts { spent: self.spent, ..Facts::default() };
        }
    }

    /// Forgets what may say less than it now could, so that a driver's last round misses nothing.
    pub fn refresh(&mut self) {
        if self.spent > 0 || self.has_read_callers {
            *self = Facts::default();
        }
        while let Some(value) = self.improvable.pop() {
            self.known.remove(&value);
            self.improvable.extend(self.dependents.remove(&value).into_iter().flatten());
        }
    }

    /// Takes something as known, in place of working it out.
    pub fn assume(&mut self, fact: RuleId, value: Value, known: Val) {
        self.set(Question { fact, value, scope: None }, Some(known));
    }

    fn set(&mut self, Question { fact, value, scope }: Question, answer: Option<Val>) {
        let entries = scope.map_or(&mut self.known, |scope| &mut self.scopes[scope].known).entry(value).or_default();
        entries.retain(|(other, _)| *other != fact);
        entries.extend(answer.map(|known| (fact, known)));
    }

    /// All that has been worked out, in no order.
    pub fn all(&self) -> impl Iterator<Item = (Value, &[(RuleId, Val)])> {
        self.known.iter().map(|(&value, entries)| (value, &entries[..]))
    }

    fn get(&self, scope: Option<usize>, fact: RuleId, value: Value) -> Option<&Val> {
        let entries = scope.map_or(&self.known, |scope| &self.scopes[scope].known).get(&value)?;
        entries.iter().find(|(other, _)| *other == fact).map(|(_, known)| known)
    }

    /// The innermost of the scopes at hand that holds `value`.
    fn scope_of(&self, module: &Module, value: Value) -> Option<usize> {
        let around = module.value_block(value).and_then(|block| module.block_owner(block));
        let holds =
            |&scope: &usize| around.is_some_and(|op| module.ancestors(op).any(|op| op == self.scopes[scope].owner));
        std::iter::successors(self.current, |&scope| self.scopes[scope].outer).find(holds)
    }

    /// Notes that the value being worked out rests on `source`.
    fn depend_on(&mut self, source: Value) {
        if let Some(asker) = self.asker.filter(|&asker| asker != source) {
            let dependents = self.dependents.entry(source).or_default();
            if !dependents.iter().rev().take(8).any(|&known| known == asker) {
                dependents.push(asker);
            }
        }
    }

    /// Forgets what rests on the values that a plan is about to replace.
    #[inline]
    pub(super) fn prepare_for(&mut self, module: &Module, plan: &Plan) {
        if !self.known.is_empty() {
            self.forget_replaced(module, plan);
        }
    }

    fn forget_replaced(&mut self, module: &Module, plan: &Plan) {
        let replaced = || plan.replacements.iter().flat_map(|replacement| module.results(replacement.op));
        // A splat is read through its broadcasts without a trace, and a new call passes new arguments.
        let changes_constant =
            !plan.is_exact && replaced().any(|value| Dataflow { module, classes: None }.is_constant(value));
        let adds_call =
            module.ops_since(plan.checkpoint).any(|op| !module.is_erased(op) && module.fields(op).has_symbols());
        if !plan.edits.is_empty() || plan.branching.is_some() || changes_constant || adds_call {
            return self.forget();
        }
        let users = replaced().flat_map(|value| module.users(value)).flat_map(|user| module.results(user));
        // An equal value that is there already changes nothing, and a loop need not be solved again for each.
        if plan.is_exact && module.ops_since(plan.checkpoint).len() == 0 {
            self.improvable
                .extend(users.filter(|user| self.known.contains_key(user) || self.dependents.contains_key(user)));
            for (old, &new) in plan.replacements.iter().flat_map(|it| module.results(it.op).zip(it.new_values())) {
                if let Some(mut moved) = self.dependents.remove(&old) {
                    let heirs = self.dependents.entry(new).or_default();
                    if moved.len() > heirs.len() {
                        std::mem::swap(heirs, &mut moved);
                    }
                    heirs.extend(moved);
                    self.improvable.push(new);
                }
            }
            return;
        }
        let is_held = |value: &Value| self.known.contains_key(value) || self.dependents.contains_key(value);
        let mut stale: VecDeque<Value> = replaced().chain(users).filter(is_held).collect();
        let mut retried = 0..MOST_RETRIED;
        while let Some(value) = stale.pop_front() {
            let says_nothing = self.known.get(&value).is_some_and(|facts| !facts.iter().any(|(_, it)| is_known(it)));
            if says_nothing && retried.next().is_none() {
                self.improvable.push(value);
                continue;
            }
            self.known.remove(&value);
            stale.extend(self.dependents.remove(&value).into_iter().flatten());
        }
    }

    /// The values from `bound` on may be rolled back, and their numbers given to others.
    #[inline]
    pub(super) fn end_transaction(&mut self, bound: usize) {
        for value in self.tentative.drain(..).filter(|value| value.index() >= bound) {
            self.known.remove(&value);
        }
    }
}
