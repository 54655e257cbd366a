//! `fact` items. Their types come first, so that any item can read any fact, and a fact itself.

use dsl::ast::{self, ItemKind};

use super::body::{Body, Usage};
use super::rule::plain_rule;
use super::{Checker, span};
use crate::lang::library::{Arm, Fact, FileId, RuleKind};
use crate::lang::tree::{Expr, Pattern, PatternKind, Slot};
use crate::lang::ty::{Kind, Ty};

const OPTIONS: [&str; 3] = ["claim", "join", "widen"];

impl<'a> Checker<'a> {
    pub(super) fn declare_fact(&mut self, file: FileId, item: &'a ast::Item) {
        let ItemKind::Fact(fact) = &item.kind else { return };
        let ty = fact.result.as_ref().map_or(Kind::Bool.into(), |result| Body::new(self, file).ty(result));
        let outline = Fact {
            ty,
            domain: Vec::new(),
            cases: Vec::new(),
            heads: Vec::new(),
            claim: None,
            join: None,
            widen: None,
            slots: 0,
        };
        let at = span(file, fact.name.span);
        self.rules.insert(at, self.library.rules.len());
        self.library.rules.push(plain_rule(&fact.name.text, &item.doc, Some(at), RuleKind::Fact(Box::new(outline))));
    }

    pub(super) fn lower_fact(&mut self, file: FileId, fact: &'a ast::Fact) {
        let id = self.rules[&span(file, fact.name.span)];
        let (ty, errors) = (self.library.fact(id).ty, self.errors.len());
        let mut body = Body::new(self, file);
        let domain = body.scoped(|body| {
            body.declare_subject(fact);
            fact.domain.as_ref().map(|domain| body.guard(domain)).unwrap_or_default()
        });
        let is_domain_right = body.checker.errors.len() == errors;
        let [claim, join, widen] = body.fact_options(fact, ty);
        let slots = body.slots.len();
        let domain_again = fact.domain.as_ref().filter(|_| is_domain_right);
        let cases: Vec<Arm> =
            fact.cases.iter().map(|case| Body::new(self, file).fact_case(fact, domain_again, case, ty)).collect();
        if cases.is_empty() {
            self.error(
                span(file, fact.name.span),
                format!("`{}` has no case", fact.name.text),
                "so it holds of nothing",
            );
        }
        let heads = cases.iter().map(|case| case.roots[0].ops()).collect();
        self.library.rules[id].kind =
            RuleKind::Fact(Box::new(Fact { ty, domain, cases, heads, claim, join, widen, slots }));
    }
}

impl Body<'_, '_> {
    fn declare_subject(&mut self, fact: &ast::Fact) -> Slot {
        self.in_guard = true;
        let slot = self.declare(&fact.subject.text, Kind::Value.into(), fact.subject.span);
        self.usage[slot] = Usage { mentions: 0, bound: true, hidden: true };
        slot
    }

    /// The domain starts the guard, so that the case is whole by itself.
    fn fact_case(mut self, fact: &ast::Fact, domain: Option<&ast::Expr>, case: &ast::Arm, ty: Ty) -> Arm {
        let subject = self.declare_subject(fact);
        let pattern = self.pattern(&case.pattern, Kind::Value.into());
        let span = pattern.span;
        let kind = match pattern.kind {
            PatternKind::Any => PatternKind::Bind(subject),
            _ => PatternKind::Named(subject, Box::new(pattern)),
        };
        let mut guard = domain.map(|domain| self.scoped(|body| body.guard(domain))).unwrap_or_default();
        guard.extend(case.guard.iter().flat_map(|guard| self.guard(guard)));
        let body = self.expr_of(&case.body, ty);
        if case.two_way {
            self.error(case.span, "a case of a fact has only one direction", "write `=>`");
        }
        self.warn_of_unused_names();
        self.finish(case, vec![Pattern { kind, span }], guard, body)
    }

    fn fact_options(&mut self, fact: &ast::Fact, ty: Ty) -> [Option<Expr>; 3] {
        let (is_boolean, element) = (ty.is(Kind::Bool), Ty::from(Kind::Scalar));
        let claim = Ty::closure(&[ty, element][usize::from(is_boolean)..], Kind::Bool.into());
        let mut options = [None, None, None];
        for (name, value) in &fact.options {
            match OPTIONS.iter().position(|option| *option == name.text) {
                Some(0) => options[0] = Some(self.expr_of(value, claim)),
                Some(_) if is_boolean => {
                    self.error(
                        name.span,
                        format!("a boolean fact needs no `{}`", name.text),
                        "it holds if it holds on every path",
                    );
                }
                Some(position) => options[position] = Some(self.expr_of(value, Ty::closure(&[ty, ty], ty))),
                None => {
                    let message = format!("unknown option `{}`", name.text);
                    let report = self.checker.report(self.span(name.span), message, "not one of a `fact`");
                    self.checker.errors.push(report.suggest(&name.text, OPTIONS));
                }
            }
        }
        if options[0].is_none() {
            let message = format!("`{}` does not say what it claims of an element", fact.name.text);
            let example = if is_boolean { "|x| !x.is_nan()" } else { "|[low, high], x| low <= x && x <= high" };
            let report = self.checker.report(self.span(fact.name.span), message, "so its cases cannot be checked");
            self.checker.errors.push(report.help(format!("end it with a line such as `claim: {example}`")));
        }
        options
    }
}
