//! Evaluating expressions.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Attr, Dict, Name};

use crate::lang::tree::{Clause, ClauseKind, Expr, ExprKind, Item, Literal, MatchArm, Pattern, PatternKind};
use crate::rewrite::state::{MOST_NESTING, MOST_STEPS};
use crate::rewrite::val::Captured;
use crate::rewrite::{Coerce, Eval, Evaluator, FaultKind, Frames, Read, Stop, Val};

/// The most items that a rule may put in one list.
const MOST_ITEMS: i64 = 1 << 22;

const STEPS_OF_A_CLOSURE: usize = 64;

/// Items cannot recurse, but a closure that is passed to itself can.
const MOST_DEPTH: usize = 10_000;

/// Expressions that nest less deeply than this need not see to the stack.
pub const SHALLOW_DEPTH: usize = 32;

impl Evaluator<'_> {
    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> Eval {
        match &expr.kind {
            ExprKind::Literal(Literal::Int(value)) => Ok(Val::Int(*value)),
            ExprKind::Slot(slot) => match self.slot(*slot) {
                Val::Unset => Err(Stop::Undefined("a name is not bound by the alternative that matched")),
                value => Ok(value.copy()),
            },
            _ => self.eval_nested(expr),
        }
    }

    #[inline]
    pub fn test(&mut self, expr: &Expr) -> Eval<bool> {
        let value = self.eval(expr)?;
        let holds = self.bool(&value);
        value.discard();
        holds
    }

    fn eval_nested(&mut self, expr: &Expr) -> Eval {
        self.spend(1)?;
        self.state.depth += 1;
        let mut value = match self.state.depth {
            ..SHALLOW_DEPTH => self.eval_compound(expr),
            _ => self.eval_deep(expr),
        };
        self.state.depth -= 1;
        if let Err(Stop::Fault(fault)) = &mut value
            && fault.spans.is_empty()
        {
            fault.spans.push(expr.span);
        }
        value
    }

    #[cold]
    fn eval_deep(&mut self, expr: &Expr) -> Eval {
        if self.state.depth >= MOST_DEPTH {
            return Err(Stop::fault(FaultKind::Limit, format!("nests calls over {MOST_DEPTH} deep")));
        }
        stacker::maybe_grow(256 << 10, 4 << 20, || self.eval_compound(expr))
    }

    /// The forms that guards are mostly made of have a small frame to themselves.
    #[inline]
    fn eval_compound(&mut self, expr: &Expr) -> Eval {
        match &expr.kind {
            _ if self.state.tracer.is_some()
                && let Some(value) = self.traced_expr(expr) =>
            {
                value
            }
            ExprKind::Builtin(overloads, arguments) => self.eval_builtin(overloads, arguments, expr.span.file),
            ExprKind::Function(id, arguments) => self.eval_function(*id, arguments),
            ExprKind::Binary(operator, lhs, rhs) => self.eval_binary(*operator, lhs, rhs),
            ExprKind::Not(operand) => self.test(operand).map(|holds| Val::Bool(!holds)),
            ExprKind::Holds(clauses) => self.each_way(clauses, &mut |_| Ok(true)).map(Val::Bool),
            _ => self.eval_other(expr),
        }
    }

    #[inline(never)]
    fn eval_other(&mut self, expr: &Expr) -> Eval {
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(literal.into()),
            ExprKind::List(items) if let [Item::One(only)] = &items[..] => {
                let only = self.eval(only)?;
                self.paid(Val::List(Rc::new([only])))
            }
            ExprKind::List(items) => self.eval_items(items).and_then(|items| self.paid(Val::List(items.into()))),
            ExprKind::Repeat { value, count } => {
                let (value, count) = (self.eval(value)?, self.eval(count)?);
                let count = self.reserve(self.int(&count)?)?;
                self.paid(Val::list(std::iter::repeat_n(value, count)))
            }
            ExprKind::For { element, clauses } => self.comprehension(element, clauses),
            ExprKind::Record(merged, entries) => self.record(merged, entries),
            ExprKind::Field(owner, name) => self.eval(owner).and_then(|owner| self.member(&owner, *name)),
            ExprKind::Index(list, index) => {
                let (list, index) = (self.eval(list)?, self.eval(index)?);
                self.index(&list, &index)
            }
            ExprKind::Call(callee, arguments) => {
                let (callee, arguments) = (self.eval(callee)?, self.eval_items(arguments)?);
                self.call(&callee, &arguments)
            }
            ExprKind::Fact(fact, value) => {
                let value = self.eval(value).and_then(|value| self.value(&value))?;
                self.state.reads.add(Read::Everything);
                Ok(self.fact(*fact, value)?)
            }
            ExprKind::Build(build) => self.eval_build(build),
            ExprKind::Negate(operand) => self.eval(operand).and_then(|operand| self.negate(expr.span.file, &operand)),
            ExprKind::If { condition, then, otherwise }
                if let [Clause { kind: ClauseKind::Test(test), .. }] = &condition[..] =>
            {
                let branch = if self.test(test)? { then } else { otherwise };
                self.eval_branch(branch)
            }
            ExprKind::If { condition, then, otherwise } => {
                match self.first(condition, |evaluator| evaluator.eval_branch(then))? {
                    Some(value) => Ok(value),
                    None => self.eval_branch(otherwise),
                }
            }
            ExprKind::Match(subject, cases) => {
                let subject = self.eval(subject)?;
                self.eval_cases(cases, &subject)?.ok_or(Stop::Undefined("no arm of a `match` applies"))
            }
            ExprKind::Block(statements, value) => {
                self.run_statements(statements, &mut |evaluator| evaluator.eval(value))
            }
            ExprKind::Closure(closure) => {
                // One may hold another, so this bounds the memory of a chain of them.
                self.spend(STEPS_OF_A_CLOSURE + self.state.slots.len() - self.state.base)?;
                Ok(Val::Closure(Arc::clone(closure), Captured(Some(self.state.slots[self.state.base..].into()))))
            }
            ExprKind::Blocks(entry, labelled) => self.eval_blocks(entry, labelled),
            ExprKind::Successor(label, arguments) => {
                let arguments = Val::list(self.eval_items(arguments)?);
                self.successor(*label, &arguments)
            }
            _ => unreachable!("`eval` and `eval_compound` handle the rest"),
        }
    }

    fn eval_branch(&mut self, branch: &Expr) -> Eval {
        self.take(branch.span);
        self.eval(branch)
    }

    pub fn eval_items(&mut self, items: &[Item<Expr>]) -> Eval<Vec<Val>> {
        let mut values = Vec::with_capacity(items.len());
        self.each_item(items, |value| values.push(value))?;
        Ok(values)
    }

    #[inline]
    pub(super) fn each_item(&mut self, items: &[Item<Expr>], mut take: impl FnMut(Val)) -> Eval<()> {
        for item in items {
            let value = self.eval(item.inner())?;
            match item {
                Item::One(_) => take(value),
                Item::Spread(_) => {
                    let spread = self.list(&value)?;
                    self.reserve(spread.len() as i64)?;
                    spread.iter().cloned().for_each(&mut take);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn paid(&mut self, made: Val) -> Eval {
        self.weigh(&made)?;
        Ok(made)
    }

    /// Checks the length of a list that is about to be made, and pays a part in advance.
    pub fn reserve(&mut self, count: i64) -> Eval<usize> {
        match count {
            ..0 => Err(Stop::Undefined("a count is negative")),
            0..=MOST_ITEMS => Ok(self.spend(count as usize / 8).map(|()| count as usize)?),
            _ => Err(Stop::Undefined("a list would have over 4,194,304 items")),
        }
    }

    /// Evaluates `then` for the first way in which a condition holds. Unlike in an arm's own guard,
    /// a partial test is passed on, or `!(…)` would turn it into a match.
    fn first<T>(&mut self, clauses: &[Clause], mut then: impl FnMut(&mut Evaluator<'_>) -> Eval<T>) -> Eval<Option<T>> {
        let mut found = None;
        self.each_way(clauses, &mut |evaluator| {
            found = Some(then(evaluator)?);
            Ok(true)
        })?;
        Ok(found)
    }

    fn each_way(&mut self, clauses: &[Clause], next: &mut dyn FnMut(&mut Evaluator<'_>) -> Eval<bool>) -> Eval<bool> {
        let Some((clause, rest)) = clauses.split_first() else { return next(self) };
        match &clause.kind {
            ClauseKind::Test(test) => Ok(self.test(test)? && self.each_way(rest, next)?),
            ClauseKind::Let(pattern, value) => {
                let value = self.eval(value)?;
                self.with_match(pattern, &value, &mut |evaluator| evaluator.each_way(rest, next))
            }
            ClauseKind::LetEach(pattern, list) => {
                let list = self.eval(list)?;
                for item in self.list(&list)?.iter() {
                    if self.with_match(pattern, item, &mut |evaluator| evaluator.each_way(rest, next))? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Bridges from evaluation to the matcher, whose continuations cannot be undefined.
    #[inline]
    fn with_match(
        &mut self,
        pattern: &Pattern,
        subject: &Val,
        next: &mut dyn FnMut(&mut Evaluator<'_>) -> Eval<bool>,
    ) -> Eval<bool> {
        if let PatternKind::Bind(slot) = pattern.kind
            && let Val::Unset = self.slot(slot)
        {
            self.spend(1)?;
            return self.with_slot(slot, subject.copy(), |evaluator| next(evaluator));
        }
        let mut outcome = Ok(false);
        self.search(
            |matcher, found| matcher.bind_in_guard(pattern, subject, found),
            |evaluator| {
                outcome = next(evaluator);
                Ok(!matches!(outcome, Ok(false)))
            },
        )?;
        outcome
    }

    /// Each item of the source gives at most one element, and none if it does not match.
    fn comprehension(&mut self, element: &Expr, clauses: &[Clause]) -> Eval {
        let [Clause { kind: ClauseKind::LetEach(binding, source), .. }, filter @ ..] = clauses else {
            unreachable!("the first clause draws from the source")
        };
        let source = self.eval(source).and_then(|source| self.list(&source))?;
        let mut elements = Vec::with_capacity(source.len());
        for item in source.iter() {
            self.with_match(binding, item, &mut |evaluator| {
                evaluator.each_way(filter, &mut |evaluator| {
                    elements.push(evaluator.eval(element)?);
                    Ok(true)
                })
            })?;
        }
        self.paid(Val::List(elements.into()))
    }

    /// The body of the first case that applies to `subject`. A partial guard moves on to the next.
    pub fn eval_cases(&mut self, cases: &[MatchArm], subject: &Val) -> Eval<Option<Val>> {
        let mut value = None;
        for case in cases {
            let applied = self.search(
                |matcher, found| {
                    matcher.bind_in_guard(&case.pattern, subject, &mut |matcher| matcher.solve(&case.guard, found))
                },
                |evaluator| {
                    evaluator.take(case.pattern.span);
                    value = Some(evaluator.eval(&case.body));
                    Ok(true)
                },
            )?;
            if applied {
                break;
            }
        }
        value.transpose()
    }

    pub(super) fn run_statements(
        &mut self,
        mut statements: &[Clause],
        then: &mut dyn FnMut(&mut Evaluator<'_>) -> Eval,
    ) -> Eval {
        while let Some((statement, rest)) = statements.split_first() {
            let ClauseKind::Test(expr) = &statement.kind else {
                let value = self.first(&statements[..1], |evaluator| {
                    stacker::maybe_grow(256 << 10, 4 << 20, || evaluator.run_statements(rest, then))
                })?;
                return value.ok_or(Stop::Undefined("the pattern of a `let` does not match"));
            };
            self.eval(expr)?;
            statements = rest;
        }
        then(self)
    }

    fn record(&mut self, merged: &[Expr], entries: &[(Name, Expr)]) -> Eval {
        let mut dict = Dict::EMPTY;
        for other in merged {
            dict = match self.eval(other)? {
                Val::Attr(Attr::Dict(other)) => dict.merged(&other),
                other => return Err(Stop::expected("a dictionary", &other)),
            };
        }
        for (name, value) in entries {
            dict = match self.eval(value)? {
                Val::None => dict.without(*name),
                value => dict.with(*name, self.attr(&value)?),
            };
        }
        let (record, mut count) = (Attr::Dict(dict), 0);
        count_parts(&record, 0, &mut count);
        self.spend(count)?;
        Ok(Val::Attr(record))
    }

    fn member(&mut self, owner: &Val, name: Name) -> Eval {
        let found = match owner {
            Val::Attr(attr) if let Some(members) = self.library.registry.members(attr) => {
                members.get(name).map(Val::from_attr)
            }
            Val::Rest(rest) => self.field(rest.op, name),
            _ => self.field(self.op(owner)?, name),
        };
        found.ok_or(Stop::Undefined("there is no such field"))
    }

    fn index(&mut self, list: &Val, index: &Val) -> Eval {
        if let Val::Attr(Attr::Dict(dict)) = list {
            return Ok(dict.get(self.name(index)?).map_or(Val::None, Val::from_attr));
        }
        if let (Val::Op(op), Val::Int(_)) = (list, index) {
            return Ok(self.module().result(*op, self.position(index, self.module().results(*op).len())?).into());
        }
        let items = self.list(list)?;
        self.spend(if let Val::List(_) = list { 0 } else { items.len() })?;
        let pick = |index: &Val| Eval::Ok(items[self.position(index, items.len())?].clone());
        match index {
            Val::List(_) | Val::Attr(_) => {
                let positions = self.list(index)?;
                positions.iter().try_for_each(|position| self.position(position, items.len()).map(drop))?;
                let picked = Val::list(positions.iter().map(|position| pick(position).unwrap_or_default()));
                self.paid(picked)
            }
            _ => pick(index),
        }
    }
}

/// As [`Frames::weigh`] counts the items of a list.
fn count_parts(attr: &Attr, depth: usize, count: &mut usize) {
    *count = count.saturating_add(if depth == MOST_NESTING { usize::MAX } else { 1 });
    let mut part = |inner| {
        if *count as u64 <= MOST_STEPS {
            count_parts(inner, depth + 1, count);
        }
    };
    match attr {
        Attr::Dict(dict) => dict.iter().for_each(|(_, inner)| part(inner)),
        Attr::Array(items) => items.iter().for_each(part),
        _ => {}
    }
}
