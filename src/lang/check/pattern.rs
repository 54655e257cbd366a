//! Patterns, and the expansion of `pat` items.

use std::sync::Arc;

use dsl::ast::{self, BinaryOp, ExprKind as Syntax, ItemKind, UnaryOp};
use ir::Name;
use ir::ops::Operator;

use super::body::{Binding, Body, named_literal};
use super::expr::is_spread;
use super::{Checker, Definition, Namespace};
use crate::lang::tree::{self, Each, Item, Pattern, PatternKind, Slot};
use crate::lang::ty::{Kind, Ty};

/// The most nodes that one arm's pattern may have, once its `pat`s are expanded.
const MOST_PATTERN_NODES: usize = 20_000;

impl<'a> Checker<'a> {
    /// Expands a `pat` once, so that its mistakes show even if nothing uses it.
    pub(super) fn check_pat(&mut self, definition: Definition<'a>) {
        let ItemKind::Pat { parameters, .. } = &definition.item.kind else { return };
        let mut body = Body::new(self, definition.file);
        let name = |name: &ast::Ident| ast::Expr { kind: Syntax::Name(name.text.clone()), span: name.span };
        let arguments: Vec<ast::Expr> = parameters.iter().map(name).collect();
        body.expand(definition, &arguments, definition.name.span, Ty::ANY);
        if body.is_too_large {
            self.too_large.insert(definition.span());
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// Lowers a pattern whose subject has the type `subject`.
    pub fn pattern(&mut self, syntax: &ast::Expr, subject: Ty) -> Pattern {
        self.grow(1, syntax.span);
        let kind = if self.is_too_large { PatternKind::Any } else { self.pattern_kind(syntax, subject) };
        Pattern { kind, span: self.span(syntax.span) }
    }

    /// Counts parts against the limit for one pattern.
    pub fn grow(&mut self, parts: usize, at: ast::Span) {
        self.size += parts;
        if self.size >= MOST_PATTERN_NODES && !std::mem::replace(&mut self.is_too_large, true) {
            self.error(at, format!("this pattern expands to over {MOST_PATTERN_NODES} parts"), "the limit is met here");
        }
    }

    pub fn boxed_pattern(&mut self, syntax: &ast::Expr, subject: impl Into<Ty>) -> Box<Pattern> {
        Box::new(self.pattern(syntax, subject.into()))
    }

    fn pattern_kind(&mut self, syntax: &ast::Expr, subject: Ty) -> PatternKind {
        let at = syntax.span;
        match &syntax.kind {
            Syntax::Wildcard | Syntax::Error => PatternKind::Any,
            Syntax::Name(name) => self.name_pattern(syntax, name, subject),
            Syntax::Bool(_)
            | Syntax::Int(_)
            | Syntax::Float(_)
            | Syntax::Str(_)
            | Syntax::MlirType(_)
            | Syntax::MlirAttribute(_) => self.equal_pattern(syntax, subject),
            Syntax::Approximately(value) => PatternKind::Near(*value),
            Syntax::At(name, inner) => {
                let slot = self.bind_name(&name.text, subject, name.span).slot();
                let inner = self.boxed_pattern(inner, subject);
                let are_known = |ops: &Vec<Name>| ops.iter().all(|&op| self.checker.library.def(op).is_known());
                let earlier = self.ops.remove(&slot).unwrap_or(Some(Vec::new()));
                let ops = earlier.zip(inner.ops().filter(are_known)).map(|(earlier, ops)| [earlier, ops].concat());
                self.ops.insert(slot, ops);
                PatternKind::Named(slot, inner)
            }
            Syntax::Alternatives(alternatives) => {
                PatternKind::Either(alternatives.iter().map(|alternative| self.pattern(alternative, subject)).collect())
            }
            Syntax::List(items) | Syntax::Tuple(items)
                if let Some(members) = subject.members().filter(|_| !items.iter().any(is_spread)) =>
            {
                if members.len() != items.len() {
                    self.error(at, format!("this pattern can never match `{subject}`"), "another number of members");
                }
                let types = members.iter().copied().chain(std::iter::repeat(Ty::ANY));
                PatternKind::List(items.iter().zip(types).map(|(item, ty)| Item::One(self.pattern(item, ty))).collect())
            }
            Syntax::List(items) | Syntax::Tuple(items) => {
                let element = self.element_of(at, subject);
                PatternKind::List(self.item_patterns(items, element))
            }
            Syntax::For { element, binding, source, filter: None } => {
                self.each_pattern(element, binding, source, subject)
            }
            Syntax::Record(fields) => {
                PatternKind::Record(fields.iter().filter_map(|field| self.entry_pattern(field)).collect())
            }
            Syntax::Index { base, index } => PatternKind::Result {
                op: self.boxed_pattern(base, Kind::Op),
                index: self.boxed_pattern(index, Kind::Int),
            },
            Syntax::Closure { parameters, body } => self.region_pattern(parameters, body, at, subject),
            Syntax::Unary(UnaryOp::Negate, operand) => self.operator_pattern(Operator::Negate, &[operand], at, subject),
            Syntax::Binary(operator, lhs, rhs) if *operator != BinaryOp::Range && subject.fits(Kind::Value.into()) => {
                match (tree::arithmetic(*operator), tree::comparison(*operator)) {
                    (Some(op), _) => self.operator_pattern(op, &[lhs, rhs], at, subject),
                    (_, Some(comparison)) => self.comparison_pattern(comparison, [lhs, rhs], at),
                    _ => self.not_a_pattern(at),
                }
            }
            Syntax::Call(call) => self.call_pattern(call, at, subject),
            _ => self.not_a_pattern(at),
        }
    }

    pub fn not_a_pattern(&mut self, at: ast::Span) -> PatternKind {
        let report = self.checker.report(self.span(at), "this is not a pattern", "an expression");
        self.checker.errors.push(report.help("bind a name here, and compare it in the guard"));
        PatternKind::Any
    }

    pub fn element_of(&mut self, at: ast::Span, list: Ty) -> Ty {
        list.element().unwrap_or_else(|| {
            self.error(at, format!("expected a list, found `{list}`"), format!("this is `{list}`"));
            Ty::ANY
        })
    }

    fn name_pattern(&mut self, syntax: &ast::Expr, name: &str, subject: Ty) -> PatternKind {
        let is_param = |found: Definition<'_>| matches!(found.item.kind, ItemKind::Param { .. });
        if self.local(name).is_none() {
            if named_literal(&self.checker.cases, name).is_some()
                || self.checker.peek(self.file, Namespace::Values, name).is_some_and(is_param)
            {
                return self.equal_pattern(syntax, subject);
            }
            // Binding a misspelt case would silently match every case.
            if subject.is(Kind::Case) && name.starts_with(char::is_uppercase) {
                let report = self.checker.report(self.span(syntax.span), format!("unknown case `{name}`"), "not found");
                self.checker.errors.push(report.suggest(name, self.checker.cases.iter().copied()));
            }
        }
        match self.bind_name(name, subject, syntax.span) {
            Binding::Argument { slot, pattern } => {
                self.grow(count_nodes(&pattern), syntax.span);
                PatternKind::Named(slot, Box::new(Pattern::clone(&pattern)))
            }
            binding => {
                self.ops.insert(binding.slot(), None);
                PatternKind::Bind(binding.slot())
            }
        }
    }

    fn equal_pattern(&mut self, syntax: &ast::Expr, subject: Ty) -> PatternKind {
        let (expr, ty) = self.expr(syntax);
        if !(subject.is_tensor() && (ty.is_number() || ty.is(Kind::Bool))) {
            self.expect(syntax.span, ty, subject);
        }
        self.check_op_name(syntax, subject);
        PatternKind::Equal(expr)
    }

    /// What a name in a pattern refers to: an earlier mention, or else a new slot.
    pub fn bind_name(&mut self, name: &str, ty: Ty, at: ast::Span) -> Binding {
        let earlier =
            self.scope[self.shadow_from.min(self.scope.len())..].iter().rev().find(|(other, _)| other == name);
        let binding = match earlier {
            Some((_, binding)) => binding.clone(),
            None => Binding::Slot(self.declare(name, ty, at)),
        };
        let (slot, known) = (binding.slot(), self.slots[binding.slot()].ty);
        if known == Ty::ANY {
            self.slots[slot].ty = ty;
        } else if !known.fits(ty) && !ty.fits(known) {
            let report = self.checker.report(self.span(at), format!("`{name}` has two types"), format!("`{ty}` here"));
            self.checker.errors.push(self.checker.library.label(
                report,
                self.slots[slot].span,
                format!("`{known}` here"),
            ));
        }
        self.usage[slot].mentions += 1;
        self.usage[slot].bound = true;
        binding
    }

    pub fn item_patterns(&mut self, items: &[ast::Expr], element: Ty) -> Vec<Item<Pattern>> {
        let lower = |item: &ast::Expr| match &item.kind {
            Syntax::Spread(Some(inner)) => Item::Spread(self.pattern(inner, element.list())),
            Syntax::Spread(None) => Item::Spread(Pattern { kind: PatternKind::Any, span: self.span(item.span) }),
            _ => Item::One(self.pattern(item, element)),
        };
        items.iter().map(lower).collect()
    }

    fn entry_pattern(&mut self, field: &ast::Field) -> Option<(ir::Name, Pattern)> {
        match field {
            ast::Field::Named(name, pattern) | ast::Field::Quoted(name, pattern) => {
                Some((name.text.as_str().into(), self.pattern(pattern, Ty::ANY)))
            }
            ast::Field::Rest(rest) => {
                self.error(rest.span, "a dictionary pattern cannot bind the rest", "bind the whole with `name @`");
                None
            }
            ast::Field::Ignored(_) => None,
        }
    }

    /// The names after `for` vary by element, and every other name is shared.
    fn each_pattern(&mut self, element: &ast::Expr, item: &ast::Expr, items: &ast::Expr, subject: Ty) -> PatternKind {
        let element_ty = self.element_of(element.span, subject);
        let (first_slot, depth) = (self.slots.len(), self.scope.len());
        self.shadowing(|body| body.pattern(item, Ty::ANY));
        let (own_slots, own_names) = (first_slot..self.slots.len(), depth..self.scope.len());
        own_slots.clone().for_each(|slot| self.usage[slot].bound = false);
        let mut element = self.pattern(element, element_ty);
        stop_waiting(&mut element);
        let varying = (first_slot..self.slots.len())
            .filter(|slot| own_slots.contains(slot) || self.usage[*slot].hidden)
            .collect();
        if let Some(slot) = own_slots.clone().find(|&slot| !self.usage[slot].bound) {
            self.error(item.span, format!("the element does not bind `{}`", self.slots[slot].name), "collected here");
        }
        let (item, item_ty) = match item.kind {
            Syntax::Wildcard => (self.literal(crate::lang::tree::Literal::None, item.span), Ty::ANY),
            _ => self.expr(item),
        };
        self.scope.drain(own_names);
        PatternKind::Each(Box::new(Each { element, varying, item, items: self.pattern(items, item_ty.list()) }))
    }

    fn region_pattern(
        &mut self,
        parameters: &[ast::Expr],
        body: &ast::Expr,
        at: ast::Span,
        subject: Ty,
    ) -> PatternKind {
        self.expect(at, Kind::Region.into(), subject);
        let (values, first_slot, depth) = (Ty::from(Kind::Value).list(), self.slots.len(), self.scope.len());
        let arguments = self.shadowing(|body| match parameters {
            [all] => body.pattern(all, values),
            each => {
                Pattern { kind: PatternKind::List(body.item_patterns(each, Kind::Value.into())), span: body.span(at) }
            }
        });
        let own_names = depth..self.scope.len();
        self.usage[first_slot..].iter_mut().for_each(|usage| usage.hidden = true);
        let is_list = matches!(body.kind, Syntax::List(_) | Syntax::Tuple(_) | Syntax::For { .. });
        let yields = self.boxed_pattern(body, if is_list { values } else { Kind::Value.into() });
        self.scope.drain(own_names);
        PatternKind::Region { arguments: Box::new(arguments), yields }
    }

    /// Puts a `pat`'s pattern in place of its use. Its names other than parameters are new each time.
    pub fn expand(
        &mut self,
        definition: Definition<'a>,
        arguments: &[ast::Expr],
        at: ast::Span,
        subject: Ty,
    ) -> PatternKind {
        let ItemKind::Pat { name, generics, parameters, pattern, guard } = &definition.item.kind else {
            return PatternKind::Any;
        };
        if arguments.len() != parameters.len() {
            let message =
                format!("`{}` takes {} arguments, but is given {}", name.text, parameters.len(), arguments.len());
            self.error(at, message, "used here");
            return PatternKind::Any;
        }
        let scope: Vec<(String, Binding)> = parameters
            .iter()
            .zip(arguments)
            .map(|(parameter, argument)| (parameter.text.clone(), self.argument(argument)))
            .collect();
        if self.checker.too_large.contains(&definition.span()) {
            self.grow(MOST_PATTERN_NODES, at);
            return PatternKind::Any;
        }
        if !self.checker.enter(definition, self.span(at)) {
            return PatternKind::Any;
        }
        let first_slot = self.slots.len();
        let caller = (self.file, std::mem::replace(&mut self.scope, scope), std::mem::take(&mut self.shadow_from));
        self.file = definition.file;
        self.declare_generics(generics);
        let mut expanded = stacker::maybe_grow(256 << 10, 4 << 20, || self.pattern(pattern, subject));
        if let Some(guard) = guard {
            let (first_read, bound) =
                (self.reads.len(), self.usage.iter().map(|usage| usage.bound).collect::<Vec<_>>());
            let guard = self.guard(guard).into();
            let waits =
                self.reads[first_read..].iter().any(|&slot| bound.get(slot) == Some(&false) && !self.usage[slot].bound);
            expanded = Pattern {
                span: expanded.span,
                kind: PatternKind::Guarded { pattern: Box::new(expanded), guard, waits },
            };
        }
        self.usage[first_slot..].iter_mut().for_each(|usage| usage.hidden = true);
        (self.file, self.scope, self.shadow_from) = caller;
        self.checker.in_progress.pop();
        expanded.kind
    }

    /// A plain name is passed as itself, and any other pattern under a slot of its own.
    fn argument(&mut self, argument: &ast::Expr) -> Binding {
        if let Syntax::Name(name) = &argument.kind
            && let Some(Binding::Argument { .. } | Binding::Generic { .. }) = self.local(name)
        {
            return self.local(name).cloned().expect("just found");
        }
        let was_bound: Vec<bool> = self.usage.iter().map(|usage| usage.bound).collect();
        let pattern = self.pattern(argument, Ty::ANY);
        match pattern.kind {
            PatternKind::Bind(slot) => {
                self.usage[slot].bound = was_bound.get(slot) == Some(&true);
                self.usage[slot].mentions -= 1;
                Binding::Slot(slot)
            }
            _ => Binding::Argument { slot: self.new_slot("", Ty::ANY, argument.span), pattern: Arc::new(pattern) },
        }
    }
}

pub(super) fn count_nodes(pattern: &Pattern) -> usize {
    1 + pattern.children().into_iter().map(count_nodes).sum::<usize>()
}

/// A guard inside a list pattern reads the element at hand, so it cannot be put off.
fn stop_waiting(pattern: &mut Pattern) {
    if let PatternKind::Guarded { waits, .. } = &mut pattern.kind {
        *waits = false;
    }
}

/// The slots that a root's pattern binds to values, each with how many ops lie above it.
pub(super) fn depths(pattern: &Pattern, depth: usize, found: &mut Vec<(Slot, usize)>) {
    match &pattern.kind {
        PatternKind::Bind(slot) | PatternKind::Named(slot, _) if depth > 0 => found.push((*slot, depth)),
        PatternKind::Op(op) => {
            return op.operand_patterns().into_iter().for_each(|operand| depths(operand, depth + 1, found));
        }
        PatternKind::Splat(_) | PatternKind::Values(_) | PatternKind::Expanded { .. } => return,
        _ => {}
    }
    pattern.children().into_iter().for_each(|child| depths(child, depth, found));
}
