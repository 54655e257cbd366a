//! Sets, pipelines and tests: the items that say what runs.

use std::path::Path;

use dsl::ast::{self, BinaryOp, ExprKind as Syntax, ItemKind};
use ir::Name;
use itertools::Itertools;

use super::body::Body;
use super::{Checker, Definition, Namespace, span};
use crate::lang::library::{FileId, Group, RuleId, Stage, Test};
use crate::lang::tree::{ExprKind, Literal, Span};
use crate::lang::ty::Kind;

const DRIVERS: [&str; 4] = ["greedy", "once", "egraph", "forbid"];

impl<'a> Checker<'a> {
    pub(super) fn lower_runner(&mut self, file: FileId, item: &'a ast::Item) {
        match &item.kind {
            ItemKind::Set { name, .. } | ItemKind::Pipeline { name, .. } => {
                let definition = Definition { file, item, name };
                self.group(definition, definition.span());
            }
            ItemKind::Test { name, parameters, by, input, expected } => {
                let stages = self.stages(file, by);
                let mut body = Body::new(self, file);
                let parameters = parameters.iter().filter_map(|parameter| body.test_parameter(parameter)).collect();
                let input = body.expr(input).0;
                let expected = (expected.kind != Syntax::Name("unchanged".into())).then(|| body.expr(expected).0);
                let (span, slots) = (span(file, name.span), body.slots.len());
                self.library.tests.push(Test {
                    name: name.text.clone(),
                    span,
                    parameters,
                    stages,
                    input,
                    expected,
                    slots,
                });
            }
            _ => {}
        }
    }

    fn group(&mut self, definition: Definition<'a>, at: Span) -> Vec<Stage> {
        if let Some(&known) = self.groups.get(&definition.span()) {
            return self.library.groups[known].stages.clone();
        }
        if !self.enter(definition, at) {
            return Vec::new();
        }
        let Definition { file, item, name } = definition;
        let mut stages = match &item.kind {
            ItemKind::Set { rules, .. } => vec![Stage::Greedy(self.set(file, rules))],
            ItemKind::Pipeline { stages, .. } => stages.iter().flat_map(|stage| self.stages(file, stage)).collect(),
            _ => Vec::new(),
        };
        const MOST_STAGES: usize = 1000;
        if stages.len() > MOST_STAGES {
            self.error(
                definition.span(),
                format!("this pipeline has over {MOST_STAGES} stages"),
                "with those that it names",
            );
            stages.clear();
        }
        self.in_progress.pop();
        self.groups.insert(definition.span(), self.library.groups.len());
        let is_set = matches!(item.kind, ItemKind::Set { .. });
        let group = Group {
            name: name.text.clone(),
            doc: item.doc.clone(),
            span: definition.span(),
            is_set,
            stages: stages.clone(),
        };
        self.library.groups.push(group);
        stages
    }

    /// A driver with its rules, the name of a pipeline, or rules to run greedily.
    fn stages(&mut self, file: FileId, syntax: &ast::Expr) -> Vec<Stage> {
        let at = span(file, syntax.span);
        let call = match &syntax.kind {
            Syntax::Name(name) => return self.step(at, name),
            Syntax::Call(call) => call,
            _ => return vec![Stage::Greedy(self.set(file, syntax))],
        };
        let (Syntax::Name(driver), Some([argument])) = (&call.callee.kind, call.arguments.as_deref()) else {
            self.error(at, "expected a stage", "such as `greedy([a, b])`");
            return Vec::new();
        };
        let options = call.fields.as_deref().unwrap_or_default();
        if !["greedy", "egraph"].contains(&driver.as_str()) && call.fields.is_some() {
            self.error(at, format!("`{driver}` has no options"), "only `greedy` and `egraph` do");
        }
        vec![match driver.as_str() {
            "greedy" => return self.greedy(at, argument, options),
            "once" => Stage::Once(self.set(file, argument)),
            "forbid" => Stage::Forbid(self.ops(file, argument), at),
            "egraph" => self.egraph(at, argument, options),
            _ => {
                let report =
                    self.report(span(file, call.callee.span), format!("unknown stage `{driver}`"), "not found");
                self.errors.push(report.suggest(driver, DRIVERS));
                return Vec::new();
            }
        }]
    }

    fn greedy(&mut self, at: Span, rules: &ast::Expr, options: &[ast::Field]) -> Vec<Stage> {
        let mut stages = vec![Stage::Greedy(self.set(at.file, rules))];
        match options {
            [] => {}
            [ast::Field::Named(name, more)] if name.text == "egraph" => {
                stages.push(Stage::Equalities(self.set(at.file, more)));
            }
            _ => self.error(at, "`greedy` takes only `egraph`, a set of rules", "it is given something else"),
        }
        stages
    }

    /// A set of rules that an e-graph can run.
    fn equalities(&mut self, at: Span, rules: &ast::Expr) -> Vec<RuleId> {
        let rules = self.set(at.file, rules);
        for rule in rules.iter().map(|&rule| &self.library.rules[rule]) {
            if let Some(cause) = rule.arms().iter().find_map(|arm| arm.not_equality) {
                let report = self.report(at, format!("`{}` cannot run in an e-graph", rule.name), "listed here");
                self.errors.push(self.library.label(report, cause, "this is more than an equality of values"));
            }
        }
        rules
    }

    fn egraph(&mut self, at: Span, rules: &ast::Expr, options: &[ast::Field]) -> Stage {
        let rules = self.equalities(at, rules);
        let limit = |option: &ast::Field| match option {
            ast::Field::Named(name, ast::Expr { kind: Syntax::Int(value @ 1..), .. })
                if Stage::LIMITS.contains(&name.text.as_str()) =>
            {
                Some((name.text.clone(), *value))
            }
            _ => None,
        };
        let limits: Option<Vec<_>> = options.iter().map(limit).collect();
        if limits.is_none() {
            self.error(
                at,
                "`egraph` takes `nodes`, `rounds` and `segment`, as positive integers",
                "it is given something else",
            );
        }
        Stage::Egraph(rules, limits.unwrap_or_default())
    }

    /// What a name runs: a rule, a set, a pipeline, or all the rules of the imported file with that stem.
    fn step(&mut self, at: Span, name: &str) -> Vec<Stage> {
        let rules = match self.resolve(at, Namespace::Steps, name) {
            Some(found) => match self.rules.get(&found.span()) {
                Some(&rule) => Some(vec![rule]),
                None => return self.group(found, at),
            },
            None => {
                let built_in = self.library.rules.iter().position(|rule| rule.span.is_none() && rule.name == name);
                let has_stem = |&file: &FileId| {
                    Path::new(&self.files[file].source.name)
                        .file_stem()
                        .is_some_and(|stem| stem.to_string_lossy().replace('-', "_") == name)
                };
                built_in
                    .map(|rule| vec![rule])
                    .or_else(|| Some(self.library.rules_of(self.reach(at.file).skip(1).find(has_stem)?)))
            }
        };
        if rules.is_none() {
            let built_in =
                self.library.rules.iter().filter(|rule| rule.span.is_none()).map(|rule| rule.name.clone()).collect();
            self.unknown(at, "rule or set", name, Namespace::Steps, built_in);
        }
        vec![Stage::Greedy(rules.unwrap_or_default())]
    }

    fn set(&mut self, file: FileId, syntax: &ast::Expr) -> Vec<RuleId> {
        let at = span(file, syntax.span);
        match &syntax.kind {
            Syntax::List(items) => items.iter().flat_map(|item| self.set(file, item)).unique().collect(),
            Syntax::Spread(Some(inner)) => self.set(file, inner),
            Syntax::Binary(BinaryOp::Subtract, all, left_out) => {
                let (all, left_out) = (self.set(file, all), self.set(file, left_out));
                all.into_iter().filter(|rule| !left_out.contains(rule)).collect()
            }
            Syntax::Name(name) => match self.step(at, name).as_slice() {
                [Stage::Greedy(rules)] => rules.clone(),
                [] => Vec::new(),
                _ => {
                    self.error(at, format!("`{name}` is a pipeline"), "only rules and sets can be in a set");
                    Vec::new()
                }
            },
            Syntax::Error => Vec::new(),
            _ => {
                self.error(at, "expected rules", "such as `[a, ..b - [c]]`");
                Vec::new()
            }
        }
    }

    /// The ops in a list of op names and classes.
    fn ops(&mut self, file: FileId, syntax: &ast::Expr) -> Vec<Name> {
        match &syntax.kind {
            Syntax::List(items) => items.iter().flat_map(|item| self.ops(file, item)).collect(),
            Syntax::Str(quoted) => vec![Name::new(quoted)],
            _ => {
                let Some(path) = Body::new(self, file).path(syntax) else {
                    self.error(span(file, syntax.span), "expected ops", "such as `[while, scf.while]`");
                    return Vec::new();
                };
                match self.op(span(file, syntax.span), &path) {
                    Some(op) => vec![op],
                    None => self
                        .class(file, &ast::Ident { text: path, span: syntax.span })
                        .as_deref()
                        .unwrap_or_default()
                        .to_vec(),
                }
            }
        }
    }
}

impl Body<'_, '_> {
    fn test_parameter(&mut self, parameter: &ast::Parameter) -> Option<ir::Type> {
        self.declare(&parameter.name.text, Kind::Value.into(), parameter.name.span);
        if let Some(ExprKind::Literal(Literal::Type(ty))) = parameter.ty.as_ref().map(|ty| self.expr(ty).0.kind) {
            return Some(ty);
        }
        self.error(parameter.name.span, "a test's parameter needs an MLIR type", "such as `tensor<2x3xf32>`");
        None
    }
}
