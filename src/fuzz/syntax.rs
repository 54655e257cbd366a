//! A walk over everything that a piece of a rule is made of.

use indexmap::IndexSet;

use crate::lang::library::Arm;
use crate::lang::tree::{Clause, ClauseKind, Closure, Expr, ExprKind, Item, Pattern, PatternKind, Slot};
use crate::lang::{Library, RuleId};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Expr(&'a Expr),
    Pattern(&'a Pattern),
    Clause(&'a Clause),
}

impl<'a> Part<'a> {
    pub fn of_arm(arm: &'a Arm) -> impl Iterator<Item = Part<'a>> {
        arm.roots.iter().map(Part::Pattern).chain(arm.guard.iter().map(Part::Clause)).chain([Part::Expr(&arm.body)])
    }

    /// This part and all inside it, leaving out the bodies of the functions that it calls.
    pub fn walk(self) -> impl Iterator<Item = Part<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.children().into_iter().rev());
            Some(part)
        })
    }

    pub fn exprs(self) -> impl Iterator<Item = &'a ExprKind> {
        self.walk().filter_map(|part| if let Part::Expr(expr) = part { Some(&expr.kind) } else { None })
    }

    /// The slots that it reads or binds.
    pub fn slots(self) -> impl Iterator<Item = Slot> {
        self.walk().filter_map(|part| match part {
            Part::Expr(Expr { kind: ExprKind::Slot(slot), .. })
            | Part::Pattern(Pattern { kind: PatternKind::Bind(slot) | PatternKind::Named(slot, _), .. }) => Some(*slot),
            _ => None,
        })
    }

    /// The fact that it reads, if that is what it does.
    pub fn fact(self) -> Option<RuleId> {
        if let Part::Expr(Expr { kind: ExprKind::Fact(fact, _), .. }) = self { Some(*fact) } else { None }
    }

    fn children(self) -> Vec<Part<'a>> {
        match self {
            Part::Expr(expr) => children_of(expr),
            Part::Clause(clause) => match &clause.kind {
                ClauseKind::Test(expr) => vec![Part::Expr(expr)],
                ClauseKind::Let(pattern, expr) | ClauseKind::LetEach(pattern, expr) => {
                    vec![Part::Expr(expr), Part::Pattern(pattern)]
                }
            },
            Part::Pattern(pattern) => {
                let inner = pattern.children().into_iter().map(Part::Pattern);
                match &pattern.kind {
                    PatternKind::Equal(expr) => vec![Part::Expr(expr)],
                    PatternKind::Guarded { guard, .. } => inner.chain(guard.iter().map(Part::Clause)).collect(),
                    _ => inner.collect(),
                }
            }
        }
    }
}

fn children_of<'a>(expr: &'a Expr) -> Vec<Part<'a>> {
    let items = |items: &'a [Item<Expr>]| items.iter().map(|item| Part::Expr(item.inner()));
    let clauses = |clauses: &'a [Clause]| clauses.iter().map(Part::Clause);
    let closure =
        |closure: &'a Closure| closure.parameters.iter().map(Part::Pattern).chain([Part::Expr(&closure.body)]);
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Slot(_) => Vec::new(),
        ExprKind::Field(inner, _) | ExprKind::Fact(_, inner) | ExprKind::Not(inner) | ExprKind::Negate(inner) => {
            vec![Part::Expr(inner)]
        }
        ExprKind::Repeat { value: a, count: b } | ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => {
            vec![Part::Expr(a), Part::Expr(b)]
        }
        ExprKind::List(inner) | ExprKind::Successor(_, inner) => items(inner).collect(),
        ExprKind::Builtin(_, arguments) | ExprKind::Function(_, arguments) => {
            arguments.iter().map(Part::Expr).collect()
        }
        ExprKind::Call(callee, arguments) => items(arguments).chain([Part::Expr(callee)]).collect(),
        ExprKind::For { element: value, clauses: before } | ExprKind::Block(before, value) => {
            clauses(before).chain([Part::Expr(value)]).collect()
        }
        ExprKind::Record(merged, entries) => {
            merged.iter().chain(entries.iter().map(|(_, value)| value)).map(Part::Expr).collect()
        }
        ExprKind::Build(build) => {
            let named = build.fields.iter().chain(&build.attrs).map(|(_, value)| value);
            items(&build.operands).chain(named.chain(&build.rest).chain(&build.results).map(Part::Expr)).collect()
        }
        ExprKind::Holds(condition) => clauses(condition).collect(),
        ExprKind::If { condition, then, otherwise } => {
            clauses(condition).chain([Part::Expr(then), Part::Expr(otherwise)]).collect()
        }
        ExprKind::Match(subject, cases) => {
            let parts = cases
                .iter()
                .flat_map(|case| clauses(&case.guard).chain([Part::Pattern(&case.pattern), Part::Expr(&case.body)]));
            parts.chain([Part::Expr(subject)]).collect()
        }
        ExprKind::Closure(inner) => closure(inner).collect(),
        ExprKind::Blocks(entry, labelled) => {
            labelled.iter().flat_map(|(_, block)| closure(block)).chain([Part::Expr(entry)]).collect()
        }
    }
}

/// `part`, and the bodies of the functions that it calls, directly or not.
pub fn reach<'a>(library: &'a Library, part: Part<'a>) -> Vec<Part<'a>> {
    let (mut parts, mut functions) = (part.walk().collect::<Vec<_>>(), IndexSet::new());
    let mut explored = 0;
    while let Some(&part) = parts.get(explored) {
        if let Part::Expr(Expr { kind: ExprKind::Function(function, _), .. }) = part
            && functions.insert(*function)
        {
            parts.extend(Part::Expr(&library.functions[*function].body).walk());
        }
        explored += 1;
    }
    parts
}

/// As [`reach`], and the cases of the facts that any of that reads.
pub fn reach_with_facts<'a>(library: &'a Library, part: Part<'a>) -> Vec<Part<'a>> {
    let (mut parts, mut facts, mut explored) = (reach(library, part), IndexSet::new(), 0);
    while let Some(&part) = parts.get(explored) {
        for case in part.fact().filter(|&fact| facts.insert(fact)).iter().flat_map(|&fact| &library.fact(fact).cases) {
            parts.extend(Part::of_arm(case).flat_map(|part| reach(library, part)));
        }
        explored += 1;
    }
    parts
}
