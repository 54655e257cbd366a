//! Rules, retypes, functions, params and hints.

use dsl::ast::{self, AttributeArgument, ExprKind as Syntax, ItemKind};
use interp::Numerics;
use ir::diagnostic::Diagnostic;
use ir::{Attr, Name};

use super::body::Body;
use super::data::DataCheck;
use super::pattern::depths;
use super::{Checker, Definition, span};
use crate::lang::library::{Arm, FileId, Function, FunctionId, Hint, Retype, Rule, RuleKind};
use crate::lang::tree::{Clause, Expr, ExprKind, Literal, Pattern, PatternKind, Slot, Span};
use crate::lang::ty::{Kind, Ty};

const RULE_ATTRIBUTES: [&str; 7] =
    ["consume", "quantized", "rounding", "fast_math", "changes_results", "unchecked", "sample"];

const RETYPE_OPTIONS: [&str; 3] = ["cast", "keep", "force"];

/// How deeply `fn`s, `pat`s, sets and pipelines may refer to one another.
const MOST_ITEM_DEPTH: usize = 200;

pub(super) fn plain_rule(name: &str, doc: &str, span: Option<Span>, kind: RuleKind) -> Rule {
    Rule {
        name: name.into(),
        doc: doc.into(),
        span,
        numerics: Numerics::Exact,
        changes_results: None,
        unchecked: None,
        consume: false,
        quantized: false,
        kind,
    }
}

impl<'a> Checker<'a> {
    /// Starts on an item that `at` refers to, unless that would recurse. Pop `in_progress` when done.
    pub(super) fn enter(&mut self, definition: Definition<'a>, at: Span) -> bool {
        let name = &definition.name.text;
        if self.in_progress.contains(&definition.span()) {
            self.error(at, format!("`{name}` refers to itself"), "items cannot recurse");
        } else if self.in_progress.len() >= MOST_ITEM_DEPTH {
            self.error(
                at,
                format!("items refer to one another more than {MOST_ITEM_DEPTH} deep"),
                "the limit is met here",
            );
        } else {
            self.in_progress.push(definition.span());
            return true;
        }
        false
    }

    pub(super) fn lower_rule(&mut self, file: FileId, item: &'a ast::Item) {
        let (name, kind) = match &item.kind {
            ItemKind::Rule(rule) | ItemKind::Cost(rule) => (&rule.name, RuleKind::Arms(self.arms(file, item, rule))),
            ItemKind::Retype { name, arms, options } => (name, self.retype(file, arms, options)),
            _ => return,
        };
        let at = span(file, name.span);
        let mut rule = plain_rule(&name.text, &item.doc, Some(at), kind);
        for attribute in &item.attributes {
            self.apply_attribute(file, attribute, &mut rule);
        }
        if matches!(item.kind, ItemKind::Cost(_)) {
            return self.library.costs.push(rule);
        }
        self.rules.insert(at, self.library.rules.len());
        self.library.rules.push(rule);
    }

    fn apply_attribute(&mut self, file: FileId, attribute: &ast::Attribute, rule: &mut Rule) {
        let (name, at) = (attribute.name.text.as_str(), span(file, attribute.span));
        match (name, attribute.arguments.as_slice()) {
            ("consume", []) => rule.consume = true,
            ("quantized", []) => rule.quantized = true,
            ("rounding", []) => rule.numerics = rule.numerics.max(Numerics::Rounding),
            ("fast_math", []) => rule.numerics = Numerics::FastMath,
            ("changes_results", [AttributeArgument::Plain(ast::Expr { kind: Syntax::Str(why), .. })]) => {
                rule.changes_results = Some(why.clone());
            }
            ("unchecked", [AttributeArgument::Plain(ast::Expr { kind: Syntax::Str(why), .. })])
                if !why.trim().is_empty() =>
            {
                rule.unchecked = Some(why.clone());
            }
            ("sample", samples) if samples.iter().all(|sample| matches!(sample, AttributeArgument::In(..))) => {}
            _ if RULE_ATTRIBUTES.contains(&name) => {
                let forms = "`consume`, `quantized`, `rounding`, `fast_math`, `changes_results(\"why\")`, `unchecked(\"why\")`, `sample(name in list)`";
                self.errors.push(
                    self.report(at, format!("`{name}` has the wrong arguments"), "here")
                        .note(format!("the forms are {forms}")),
                );
            }
            _ => self.errors.push(
                self.report(at, format!("unknown attribute `{name}`"), "not one of a rule")
                    .suggest(name, RULE_ATTRIBUTES),
            ),
        }
    }

    fn arms(&mut self, file: FileId, item: &ast::Item, rule: &ast::Rule) -> Vec<Arm> {
        let mut arms = Vec::new();
        for arm in &rule.arms {
            arms.push(Body::new(self, file).arm(item, rule, arm, &arm.pattern, &arm.body));
            if arm.two_way {
                arms.push(Body::new(self, file).arm(item, rule, arm, &arm.body, &arm.pattern));
            }
        }
        arms
    }

    fn retype(&mut self, file: FileId, arms: &[ast::Arm], options: &[(ast::Ident, ast::Expr)]) -> RuleKind {
        for (name, _) in options.iter().filter(|(name, _)| !RETYPE_OPTIONS.contains(&name.text.as_str())) {
            let report =
                self.report(span(file, name.span), format!("unknown option `{}`", name.text), "not one of a `retype`");
            self.errors.push(report.suggest(&name.text, RETYPE_OPTIONS));
        }
        let mut body = Body::new(self, file);
        let lower = |arm: &ast::Arm| {
            let (case, ty) = body.case(arm, Kind::Type.into());
            body.expect(arm.body.span, ty, Kind::Type.into());
            case
        };
        let cases = arms.iter().map(lower).collect();
        let options =
            options.iter().map(|(name, value)| (name.text.clone(), body.expr_of(value, Kind::Closure))).collect();
        RuleKind::Retype(Box::new(Retype { cases, options, slots: body.slots.len() }))
    }

    pub(super) fn function(&mut self, definition: Definition<'a>) -> Option<FunctionId> {
        self.function_used_at(definition, definition.span())
    }

    /// Lowers a `fn` or a `param` when it is first needed, since its callers need its type.
    pub(super) fn function_used_at(&mut self, definition: Definition<'a>, at: Span) -> Option<FunctionId> {
        if let Some(&known) = self.functions.get(&definition.span()) {
            return Some(known);
        }
        if !self.enter(definition, at) {
            return None;
        }
        let mut body = Body::new(self, definition.file);
        let (parameters, (value, result)) = match &definition.item.kind {
            ItemKind::Fn { parameters, result, body: value, .. } => body.function(parameters, result.as_ref(), value),
            ItemKind::Param { name, default } => (Vec::new(), body.param(name, default)),
            _ => unreachable!("only functions and params are called"),
        };
        body.warn_of_unused_names();
        let function = Function {
            is_data: DataCheck { functions: &body.checker.library.functions, parameters: &parameters }.is_data(&value),
            name: definition.name.text.clone(),
            parameters,
            result,
            body: value,
            slots: body.slots.len(),
            builds: body.builds,
            not_equality: body.not_equality.is_some(),
            reads_facts: body.reads_facts,
        };
        self.in_progress.pop();
        self.functions.insert(definition.span(), self.library.functions.len());
        self.library.functions.push(function);
        Some(self.library.functions.len() - 1)
    }

    pub(super) fn lower_hint(&mut self, file: FileId, name: &ast::Ident, value: Option<&ast::Expr>) {
        let value = value.and_then(|value| match Body::new(self, file).expr(value).0.kind {
            ExprKind::Literal(Literal::Attr(attr)) => Some(attr),
            ExprKind::Literal(Literal::Bool(value)) => Some(Attr::Bool(value)),
            ExprKind::Literal(Literal::Int(value)) => Some(Attr::i64(value)),
            _ => {
                self.error(
                    span(file, value.span),
                    "a hint's value must be a literal",
                    "a string, integer, boolean or attribute",
                );
                None
            }
        });
        self.library.files[file].hints.push(Hint { name: Name::new(&name.text), value });
    }
}

impl Body<'_, '_> {
    fn arm(mut self, item: &ast::Item, rule: &ast::Rule, arm: &ast::Arm, pattern: &ast::Expr, body: &ast::Expr) -> Arm {
        self.declare_generics(&rule.generics);
        let written =
            if let Syntax::Tuple(roots) = &pattern.kind { roots.as_slice() } else { std::slice::from_ref(pattern) };
        let mut roots: Vec<Pattern> = Vec::new();
        let mut links = Vec::new();
        for syntax in written {
            let bound_before: Vec<bool> = self.usage.iter().map(|usage| usage.bound).collect();
            let root = self.pattern(syntax, Kind::Op.into());
            if matches!(root.kind, PatternKind::List(_) | PatternKind::Each(_) | PatternKind::Result { .. }) {
                self.error(syntax.span, "the root of a pattern must be an op", "this matches something else");
            }
            if !roots.is_empty() {
                links.push(self.link(&root, &bound_before, syntax.span));
            }
            roots.push(root);
        }
        if roots.is_empty() {
            self.error(pattern.span, "a pattern needs a root", "there is none");
        }
        let guard = arm.guard.as_ref().map(|guard| self.guard(guard)).unwrap_or_default();
        let (lowered, ty) = self.expr(body);
        if matches!(item.kind, ItemKind::Cost(_)) {
            self.expect(body.span, ty, Kind::Float.into());
        } else {
            self.expect_values(body, ty);
            self.check_identity_test(body, &lowered);
        }
        self.warn_of_unused_names();
        Arm { links, samples: self.samples(item), ..self.finish(arm, roots, guard, lowered) }
    }

    pub(super) fn finish(self, arm: &ast::Arm, roots: Vec<Pattern>, guard: Vec<Clause>, body: Expr) -> Arm {
        Arm {
            roots,
            links: Vec::new(),
            guard,
            body,
            samples: Vec::new(),
            not_equality: self.not_equality,
            reads_facts: self.reads_facts,
            two_way: arm.two_way,
            span: self.span(arm.span),
            slots: self.slots,
        }
    }

    /// The values through which a further root is found from those before it.
    fn link(&mut self, root: &Pattern, bound_before: &[bool], at: ast::Span) -> Vec<(Slot, usize)> {
        let mut shared = Vec::new();
        depths(root, 0, &mut shared);
        shared.retain(|&(slot, _)| bound_before.get(slot) == Some(&true));
        shared.sort_by_key(|&(slot, depth)| (depth, slot));
        if shared.is_empty() {
            self.error(at, "this root shares no value with those before it", "it could be anywhere in the program");
        }
        shared
    }

    fn samples(&mut self, item: &ast::Item) -> Vec<(Slot, Expr)> {
        let arguments = item.attributes.iter().flat_map(|attribute| &attribute.arguments);
        let lower = |argument: &AttributeArgument| {
            let AttributeArgument::In(name, list) = argument else { return None };
            let slot = self.local(&name.text)?.slot();
            Some((slot, self.expr_of(list, Ty::ANY.list())))
        };
        arguments.filter_map(lower).collect()
    }

    fn function(
        &mut self,
        parameters: &[ast::Parameter],
        result: Option<&ast::Expr>,
        value: &ast::Expr,
    ) -> (Vec<Ty>, (Expr, Ty)) {
        let declare = |parameter: &ast::Parameter| {
            if parameter.variadic || parameter.default.is_some() {
                self.error(parameter.name.span, "a function's parameters are plain", "no `..` and no default");
            }
            let ty = parameter.ty.as_ref().map_or(Ty::ANY, |ty| self.ty(ty));
            let slot = self.declare(&parameter.name.text, ty, parameter.name.span);
            self.usage[slot].mentions = 1;
            ty
        };
        let types = parameters.iter().map(declare).collect();
        let value = match result.map(|result| self.ty(result)) {
            Some(result) => (self.expr_of(value, result), result),
            None => self.expr(value),
        };
        (types, value)
    }

    fn param(&mut self, name: &ast::Ident, default: &ast::Expr) -> (Expr, Ty) {
        let (value, ty) = self.expr(default);
        let Some((_, text)) = self.checker.settings.iter().rev().find(|(other, _)| *other == name.text) else {
            return (value, ty);
        };
        if ty.is(Kind::Str) && !text.starts_with('"') {
            return (self.literal(Literal::Attr(Attr::string(text)), default.span), ty);
        }
        // Spans in a setting point into no file, so its errors are told in other words.
        let errors = self.checker.errors.len();
        let set = dsl::parse_expression(text).ok().and_then(|syntax| constant(&self.expr_of(&syntax, ty), value.span));
        if set.is_none() || self.checker.errors.len() > errors {
            self.checker.errors.truncate(errors);
            let report = Diagnostic::error(format!("`{text}` is not a literal of type `{ty}`"));
            self.checker.errors.push(self.checker.library.label(
                report,
                self.span(name.span),
                "set on the command line",
            ));
        }
        (set.unwrap_or(value), ty)
    }

    /// Reads the type of a function's parameter or result.
    pub fn ty(&mut self, syntax: &ast::Expr) -> Ty {
        match &syntax.kind {
            Syntax::Tuple(members) => Ty::tuple(&members.iter().map(|member| self.ty(member)).collect::<Vec<_>>()),
            Syntax::List(items) => items.iter().map(|item| self.ty(item)).reduce(Ty::join).unwrap_or(Ty::ANY).list(),
            Syntax::Name(name) => Ty::parse(name).filter(|ty| ty.kind != Kind::Item).unwrap_or_else(|| {
                let report = self.checker.report(self.span(syntax.span), format!("unknown type `{name}`"), "not found");
                self.checker.errors.push(report.suggest(name, Ty::names()));
                Ty::ANY
            }),
            _ => self.broken(syntax.span, "expected a type", "such as `Value`, `int` or `[int]`").1,
        }
    }
}

/// A copy of a literal, or a list of them, that claims to be written at `span`.
fn constant(expr: &Expr, span: Span) -> Option<Expr> {
    let kind = match &expr.kind {
        ExprKind::Literal(literal) => ExprKind::Literal(literal.clone()),
        ExprKind::List(items) => {
            let item =
                |item: &crate::lang::tree::Item<Expr>| constant(item.inner(), span).map(crate::lang::tree::Item::One);
            ExprKind::List(items.iter().map(item).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(Expr { kind, span })
}
