//! What the text of an arm gives away about the programs that it is after.

use ir::ops::Purpose;
use ir::{Attr, Elem, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fuzz::syntax::{Part, reach, reach_with_facts};
use crate::lang::Library;
use crate::lang::library::{Arm, Rule, RuleKind};
use crate::lang::tree::{Clause, ClauseKind, Expr, ExprKind, Head, Item, Literal, Pattern, PatternKind, Slot, Span};

/// Bias only tilt the draws. Whatever they favour, everything else is still generated.
#[derive(Default)]
pub struct Bias<'a> {
    /// What a name must match, by `name @ pattern` or by `let pattern = name`.
    pub definitions: FxHashMap<Slot, &'a Pattern>,
    /// What some entry of a list must match, by `let pattern in name` or `let pattern = name[i]`.
    pub members: FxHashMap<Slot, &'a Pattern>,
    /// The op patterns that guards look for elsewhere, as in a loop's body or among users.
    pub motifs: Vec<&'a Pattern>,
    /// The names whose definitions a guard goes on to match.
    pub inspected: FxHashSet<Slot>,
    /// What some user of a name must match, by `let [pattern] = name.users` or `let pattern in name.users`.
    pub users: Vec<(Slot, &'a Pattern)>,
    /// The same bias without what it says of names, for the instances of motifs, whose names are their own.
    pub nameless: Option<Box<Bias<'a>>>,
    /// The names that a guard may want to be constants.
    pub constants: FxHashSet<Slot>,
    pub numbers: Vec<f64>,
    pub elems: Vec<Elem>,
    pub strings: Vec<Attr>,
    /// The ops that guards name without a pattern.
    pub ops: Vec<Name>,
    /// Those of the arm's guard and of its `pat`s.
    clauses: Vec<&'a Clause>,
    builtins: FxHashSet<&'static str>,
    mentions: FxHashMap<Slot, usize>,
    /// Whether the rule is for ops on quantized tensors.
    pub is_quantized: bool,
    /// How many ops the pattern has.
    pub size: usize,
    /// The dialect of its root, if none of those ops is of the default dialect. Constants are then that dialect's.
    pub home: Option<&'static str>,
}

type Reach = for<'a> fn(&'a Library, Part<'a>) -> Vec<Part<'a>>;

fn asks_for_constant(part: &Part<'_>) -> bool {
    match part {
        Part::Expr(Expr { kind: ExprKind::Builtin(overloads, _), .. }) => overloads[0].name == "is_constant",
        Part::Pattern(pattern) => matches!(pattern.kind, PatternKind::Splat(_) | PatternKind::Values(_)),
        _ => false,
    }
}

impl<'a> Bias<'a> {
    /// What a case of a fact reads of other values comes from a run, and so needs no particular ops.
    pub fn of(library: &'a Library, rule: &Rule, arm: &'a Arm) -> Bias<'a> {
        let mut bias = Bias { is_quantized: rule.quantized, ..Bias::default() };
        let mut patterns: Vec<&Pattern> = arm.roots.iter().collect();
        let mut named: Vec<Name> = Vec::new();
        while let Some(pattern) = patterns.pop() {
            patterns.extend(pattern.children());
            bias.note_pattern(library, pattern);
            named.extend(pattern.ops().unwrap_or_default());
        }
        let is_foreign = named.iter().all(|op| op.dialect() != library.registry.default_dialect());
        bias.home = named.first().filter(|_| is_foreign).map(|op| op.dialect());
        bias.clauses.extend(&arm.guard);
        for clause in bias.clauses.clone() {
            bias.note_clause(library, clause, if rule.fact().is_some() { reach } else { reach_with_facts });
        }
        for root in &arm.roots {
            reach(library, Part::Pattern(root)).into_iter().for_each(|part| bias.note_words(part));
        }
        reach(library, Part::Expr(&arm.body)).into_iter().for_each(|part| bias.note_words(part));
        let (motifs, numbers, elems) = (bias.motifs.clone(), bias.numbers.clone(), bias.elems.clone());
        bias.nameless = Some(Box::new(Bias { motifs, numbers, elems, home: bias.home, ..Bias::default() }));
        bias
    }

    /// For a rule without arms.
    pub fn of_rule(library: &'a Library, rule: &'a Rule) -> Bias<'a> {
        let mut bias = Bias::default();
        match &rule.kind {
            RuleKind::Retype(retype) => {
                let parts = retype.cases.iter().flat_map(|case| reach(library, Part::Pattern(&case.pattern)));
                parts.for_each(|part| bias.note_words(part));
            }
            RuleKind::EraseUnusedSymbols => bias.ops.push(library.registry.op_for(Purpose::Function)),
            _ => bias.ops.push(library.registry.op_for(Purpose::Constant)),
        }
        bias
    }

    /// The same bias, for random programs that have instances of `patterns` among their ops.
    pub fn scattering(mut self, patterns: impl IntoIterator<Item = &'a Pattern>) -> Bias<'a> {
        self.motifs.extend(patterns);
        self
    }

    fn note_pattern(&mut self, library: &'a Library, pattern: &'a Pattern) {
        match &pattern.kind {
            PatternKind::Bind(slot) => *self.mentions.entry(*slot).or_default() += 1,
            PatternKind::Named(slot, inner) => {
                self.mentions.entry(*slot).or_default();
                self.definitions.insert(*slot, inner);
            }
            PatternKind::Guarded { guard, .. } => self.clauses.extend(guard.iter()),
            PatternKind::Op(op) => {
                self.size += 1;
                let declared = if let Head::Named(name) = op.head { library.declarations.get(&name) } else { None };
                for clause in declared.iter().flat_map(|declaration| &declaration.verifier) {
                    reach(library, Part::Clause(clause)).into_iter().for_each(|part| self.note_words(part));
                }
            }
            _ => {}
        }
    }

    fn note_clause(&mut self, library: &'a Library, clause: &'a Clause, reach: Reach) {
        let parts = reach(library, Part::Clause(clause));
        parts.iter().for_each(|&part| self.note_words(part));
        if parts.iter().any(asks_for_constant) && parts.iter().all(|part| part.fact().is_none()) {
            self.constants.extend(Part::Clause(clause).slots());
        }
        let slot_of = |expr: &Expr| if let ExprKind::Slot(slot) = expr.kind { Some(slot) } else { None };
        let defined = match &clause.kind {
            ClauseKind::Let(pattern, Expr { kind: ExprKind::Index(list, _), .. }) => {
                slot_of(list).zip(Some((&mut self.members, pattern)))
            }
            ClauseKind::LetEach(pattern, list) => slot_of(list).zip(Some((&mut self.members, pattern))),
            ClauseKind::Let(pattern, value) => slot_of(value).zip(Some((&mut self.definitions, pattern))),
            ClauseKind::Test(_) => None,
        };
        if let Some((slot, (known, pattern))) = defined {
            known.entry(slot).or_insert(pattern);
            Part::Pattern(pattern).slots().for_each(|slot| _ = self.mentions.entry(slot).or_default());
        }
        let user_of = |list: &Expr| match &list.kind {
            ExprKind::Builtin(overloads, arguments) if overloads[0].name == "users" => slot_of(&arguments[0]),
            _ => None,
        };
        match &clause.kind {
            ClauseKind::LetEach(pattern, list) => self.users.extend(user_of(list).zip(Some(pattern))),
            ClauseKind::Let(Pattern { kind: PatternKind::List(items), .. }, list) => {
                let single = items.iter().filter(|item| matches!(item, Item::One(_))).map(Item::inner);
                self.users.extend(single.filter_map(|pattern| user_of(list).zip(Some(pattern))));
            }
            _ => {}
        }
        let is_op = |part: Part<'_>| matches!(part, Part::Pattern(Pattern { kind: PatternKind::Op(_), .. }));
        // The pattern of a `let` is met by construction.
        let tested = match &clause.kind {
            ClauseKind::Test(expr) | ClauseKind::Let(_, expr) | ClauseKind::LetEach(_, expr) => Part::Expr(expr),
        };
        let reached = reach(library, tested);
        if reached.iter().copied().any(is_op) {
            self.inspected.extend(tested.slots());
            self.motifs.extend(reached.into_iter().filter_map(|part| match part {
                Part::Pattern(splat @ Pattern { kind: PatternKind::Splat(_), .. }) => Some(splat),
                _ => None,
            }));
        }
        for part in parts {
            match part {
                Part::Pattern(motif @ Pattern { kind: PatternKind::Op(_) | PatternKind::Expanded { .. }, .. }) => {
                    self.motifs.push(motif);
                }
                Part::Expr(Expr { kind: ExprKind::Literal(Literal::OpName(op)), .. }) => self.ops.push(*op),
                _ => {}
            }
        }
    }

    fn note_words(&mut self, part: Part<'a>) {
        fn add<T: PartialEq>(known: &mut Vec<T>, new: T) {
            if !known.contains(&new) {
                known.push(new);
            }
        }
        match part {
            Part::Expr(Expr { kind: ExprKind::Builtin(overloads, _), .. }) => self.builtins.extend([overloads[0].name]),
            Part::Expr(Expr { kind: ExprKind::Literal(literal), .. }) => match literal {
                Literal::Int(number) => add(&mut self.numbers, *number as f64),
                Literal::Float(number) => add(&mut self.numbers, *number),
                Literal::Type(ty) => ty.elem().into_iter().for_each(|elem| add(&mut self.elems, elem)),
                Literal::Attr(string @ Attr::Str(_)) => add(&mut self.strings, string.clone()),
                Literal::Dynamic => self.builtins.extend(["is_dynamic"]),
                _ => {}
            },
            Part::Pattern(Pattern { kind: PatternKind::Near(number), .. }) => add(&mut self.numbers, *number),
            _ => {}
        }
    }

    /// Whether the arm calls one of these built-ins.
    pub fn uses(&self, builtins: &[&str]) -> bool {
        builtins.iter().any(|name| self.builtins.contains(name))
    }

    /// Whether the pattern binds this name, as opposed to a guard.
    pub fn is_drawn(&self, slot: Slot) -> bool {
        self.mentions.contains_key(&slot)
    }

    pub fn is_shared(&self, slot: Slot) -> bool {
        self.mentions.get(&slot).is_some_and(|&count| count > 1)
    }

    /// The guard clauses that `span` is part of. A `pat` has one for each of its uses.
    pub fn clauses_at(&self, span: Span) -> impl Iterator<Item = &'a Clause> {
        let holds = move |outer: Span| outer.file == span.file && outer.start <= span.start && span.end <= outer.end;
        self.clauses.iter().copied().filter(move |clause| holds(clause.span))
    }

    /// The names that the clauses at `span` read, and those that the `let`s among them come from.
    pub fn read_at(&self, span: Span) -> FxHashSet<Slot> {
        let mut read: FxHashSet<Slot> = self.clauses_at(span).flat_map(|clause| Part::Clause(clause).slots()).collect();
        for clause in self.clauses.iter().rev() {
            if let ClauseKind::Let(pattern, value) | ClauseKind::LetEach(pattern, value) = &clause.kind
                && Part::Pattern(pattern).slots().any(|slot| read.contains(&slot))
            {
                read.extend(Part::Expr(value).slots());
            }
        }
        read
    }
}
