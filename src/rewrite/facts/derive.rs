//! Works out one fact of one value from its cases.

use std::mem::{replace, take};
use std::sync::Arc;

use ir::{Name, Value};
use smallvec::SmallVec;

use super::{Question, is_known};
use crate::lang::RuleId;
use crate::lang::library::{Arm, Fact};
use crate::lang::tree::{Clause, Expr, ExprKind};
use crate::lang::ty::Kind;
use crate::rewrite::eval::SHALLOW_DEPTH;
use crate::rewrite::val::Captured;
use crate::rewrite::{Coerce, Eval, Evaluator, Fault, FaultKind, Frames, Matcher, ReadSet, Reason, Stop, Val};

/// Past this many values, each waiting for the next, the next is put off. So a long chain does not fill the stack.
const MOST_RECURSION: usize = 48;

pub(super) type Found<T = Val> = Result<T, Box<Fault>>;

/// A fact outlives the ops that it was found from, and crosses into e-graphs, so it cannot name any.
fn plain(known: Val) -> Eval {
    fn names_ir(known: &Val) -> bool {
        match known {
            Val::List(items) => items.iter().any(names_ir),
            _ => !matches!(known, Val::None | Val::Dynamic) && known.to_attr().is_none() && !known.is_number(),
        }
    }
    if names_ir(&known) {
        Err(Stop::mistake("gives a fact that is not made of numbers, types and attributes"))
    } else {
        Ok(known)
    }
}

impl Evaluator<'_> {
    /// What `fact` says of `value`. A value that is needed for its own fact counts as unknown there.
    pub fn fact(&mut self, fact: RuleId, value: Value) -> Found {
        let value = self.classes.map_or(value, |classes| classes.find(value));
        let scope = self.state.facts.scope_of(self.module(), value);
        self.state.facts.depend_on(value);
        if let Some(known) = self.state.facts.get(scope, fact, value) {
            return Ok(known.clone());
        }
        let question = Question { fact, value, scope };
        match self.state.facts.depth {
            0 => self.answer_in_turn(question),
            1..MOST_RECURSION => self.answer(question),
            _ => {
                self.state.facts.put_off = Some(question);
                Err(Box::new(Fault {
                    kind: FaultKind::Limit,
                    message: String::new(),
                    spans: Vec::new(),
                    ops: Vec::new(),
                }))
            }
        }
    }

    /// Answers each question that is put off, and then starts again on the one that it interrupted.
    fn answer_in_turn(&mut self, first: Question) -> Found {
        let mut waiting = vec![first];
        loop {
            let Some(&question) = waiting.last() else { unreachable!("the first is answered last") };
            match (self.answer(question), self.state.facts.put_off.take()) {
                (Ok(known), _) if waiting.len() == 1 => return Ok(known),
                (Ok(_), _) => drop(waiting.pop()),
                (Err(_), Some(next)) => {
                    let unknown = self.unknown(question.fact);
                    self.state.facts.set(question, Some(unknown));
                    waiting.push(next);
                }
                (Err(fault), None) => return Err(fault),
            }
        }
    }

    fn answer(&mut self, question @ Question { fact, value, scope }: Question) -> Found {
        let (unknown, facts) = (self.unknown(fact), &mut self.state.facts);
        facts.set(question, Some(unknown));
        facts.spent += usize::from(scope.is_some());
        facts.tentative.extend(self.state.is_building.then_some(value));
        let derive = |evaluator: &mut Self| evaluator.asking(value, |evaluator| evaluator.derive(fact, value));
        let found = stacker::maybe_grow(256 << 10, 4 << 20, || self.in_scope(scope, derive));
        self.state.facts.set(question, found.as_ref().ok().cloned());
        found
    }

    pub(in crate::rewrite) fn unknown(&self, fact: RuleId) -> Val {
        if self.library.fact(fact).ty.is(Kind::Bool) { Val::Bool(false) } else { Val::None }
    }

    pub(super) fn in_scope<T>(&mut self, scope: Option<usize>, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.state.facts.current, scope);
        let result = run(self);
        self.state.facts.current = outer;
        result
    }

    /// Runs `run` apart from the match at hand, and notes what it looks at as sources of `value`.
    fn asking<T>(&mut self, value: Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let state = &mut *self.state;
        let outer = (state.probe.take(), state.arm.take(), take(&mut state.matched), take(&mut state.steps));
        let (reads, lenient) = (replace(&mut state.reads, ReadSet::tracing()), take(&mut state.lenient));
        let depth = replace(&mut state.depth, SHALLOW_DEPTH);
        let asker = state.facts.asker.replace(value);
        state.facts.depth += 1;
        let result = run(self);
        let state = &mut *self.state;
        replace(&mut state.reads, reads).into_trace().into_iter().for_each(|source| state.facts.depend_on(source));
        (state.facts.asker, state.facts.depth) = (asker, state.facts.depth - 1);
        ((state.probe, state.arm, state.matched, state.steps), state.lenient, state.depth) = (outer, lenient, depth);
        result
    }

    fn derive(&mut self, id: RuleId, value: Value) -> Found {
        let (fact, classes) = (self.library.fact(id), self.classes);
        let mut known = self.unknown(id);
        if !self.speaks_of(id, value)? {
            return Ok(known);
        }
        let members = classes.and_then(|classes| classes.members(value)).unwrap_or(std::slice::from_ref(&value));
        let ops: SmallVec<[Name; 2]> =
            members.iter().filter_map(|&it| Some(self.module().name(self.module().definition(it)?))).collect();
        for (case, heads) in fact.cases.iter().zip(&fact.heads) {
            let may_apply = heads.as_ref().is_none_or(|heads| ops.iter().any(|op| heads.contains(op)));
            if may_apply
                && (classes.is_none() || case.not_equality.is_none())
                && let Some(found) = self.try_case(case, &case.guard[fact.domain.len()..], value)?
            {
                known = found;
                break;
            }
        }
        for (_, earlier) in classes.iter().flat_map(|classes| classes.facts(value)).filter(|(of, _)| *of == id) {
            known = self.better(id, known, earlier.clone())?;
        }
        for &member in members {
            if !matches!(known, Val::Bool(true)) {
                let passed_on = self.passed_on(id, member)?;
                known = self.better(id, known, passed_on)?;
            }
        }
        Ok(known)
    }

    /// Whether `value` is a tensor of numbers in the domain of a fact.
    pub fn speaks_of(&mut self, fact: RuleId, value: Value) -> Found<bool> {
        let (fact, has_numbers) = (self.library.fact(fact), self.module().ty(value).elem().is_some());
        let holds = |evaluator: &mut Self| evaluator.matcher().solve(&fact.domain, &mut |_| Ok(true));
        Ok(has_numbers && self.in_frame(fact.slots, [value.into()], holds)?)
    }

    /// What one case says of `value`: the first thing that any way of matching it gives.
    pub fn fact_case(&mut self, case: &Arm, value: Value) -> Found<Option<Val>> {
        self.try_case(case, &case.guard, value)
    }

    fn try_case(&mut self, case: &Arm, guard: &[Clause], value: Value) -> Found<Option<Val>> {
        let mut found = None;
        let mut conclude = |matcher: &mut Matcher<'_>| {
            let given = matcher.eval(&case.body).and_then(plain);
            found = matcher.defined(given, case.body.span)?.filter(is_known);
            Ok(found.is_some() || matcher.miss(case.body.span, || Reason::Guard)?)
        };
        let applied = self.in_frame(case.slots.len(), [], |evaluator| {
            let matcher = &mut evaluator.matcher();
            matcher.bind_in_guard(&case.roots[0], &value.into(), &mut |matcher| matcher.solve(guard, &mut conclude))
        });
        applied.map(|_| found)
    }

    /// Calls one of a fact's closures. Gives `none` where that is undefined.
    pub(super) fn apply(&mut self, fact: RuleId, closure: &Expr, arguments: &[Val]) -> Found {
        self.state.steps = 0;
        let given = self.in_frame(self.library.fact(fact).slots, [], |evaluator| match &closure.kind {
            ExprKind::Closure(written) => evaluator.call(&Val::Closure(Arc::clone(written), Captured(None)), arguments),
            _ => evaluator.eval(closure).and_then(|closure| evaluator.call(&closure, arguments)),
        });
        Ok(self.defined(given.and_then(plain), closure.span)?.unwrap_or(Val::None))
    }

    /// What holds of a value of which one of the two holds.
    pub fn join(&mut self, fact: RuleId, first: Val, second: Val) -> Found {
        match &self.library.fact(fact).join {
            _ if !is_known(&first) || !is_known(&second) => Ok(self.unknown(fact)),
            _ if self.equal(&first, &second) => Ok(first),
            Some(join) => self.apply(fact, join, &[first, second]),
            None => Ok(Val::None),
        }
    }

    /// Of two things that both hold: the second if it says all that the first does, and otherwise the first.
    pub(super) fn better(&mut self, fact: RuleId, first: Val, second: Val) -> Found {
        if !is_known(&first) || !is_known(&second) {
            return Ok(if is_known(&first) { first } else { second });
        }
        let either = self.join(fact, first.clone(), second.clone())?;
        Ok(if self.equal(&either, &first) { second } else { first })
    }

    /// Whether an element is as `known` claims.
    pub fn is_as_claimed(&mut self, fact: RuleId, known: &Val, element: Val) -> Found<bool> {
        let Fact { claim: Some(claim), ty, .. } = self.library.fact(fact) else { return Ok(false) };
        let arguments = [known.clone(), element];
        let holds = self.apply(fact, claim, &arguments[usize::from(ty.is(Kind::Bool))..])?;
        Ok(self.bool(&holds).unwrap_or(false))
    }
}
