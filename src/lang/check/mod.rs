//! Checks names and types, and lowers syntax trees to a [`Library`].
//!
//! Checking carries on after an error, with `any` for what it could not work out, so that a file's
//! mistakes are reported together.

mod body;
mod call;
mod classes;
mod data;
mod declare;
mod encodings;
mod expr;
mod fact;
mod groups;
mod impossible;
mod lint;
mod names;
mod op_pattern;
mod pattern;
mod rule;

use std::sync::Arc;

use dsl::ast::{self, Ident, ItemKind};
use ir::Name;
use ir::diagnostic::{Diagnostic, Severity};
use ir::ops::{OpDef, Purpose, Registry};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::library::{File, FileId, FunctionId, Library, RuleId, RuleKind};
use super::load::Parsed;
use super::tree::Span;
use super::trim::Needs;

type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// Rules, sets and pipelines are named apart from the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Steps,
    Values,
}

#[derive(Clone, Copy)]
struct Definition<'a> {
    file: FileId,
    item: &'a ast::Item,
    name: &'a Ident,
}

impl Definition<'_> {
    fn span(&self) -> Span {
        span(self.file, self.name.span)
    }
}

struct Checker<'a> {
    files: &'a [Parsed],
    settings: &'a [(String, String)],
    needs: Option<Needs>,
    library: Library,
    errors: Vec<Diagnostic>,
    /// By name, with one at most for each file.
    definitions: FxHashMap<(Namespace, &'a str), Vec<Definition<'a>>>,
    /// Those of every enum that a field has.
    cases: Vec<&'static str>,
    // The rest are keyed by the span of an item's name.
    used: FxHashSet<Span>,
    in_progress: Vec<Span>,
    /// The `pat`s that have met the limit on parts, so that those which use them need not meet it again.
    too_large: FxHashSet<Span>,
    functions: FxHashMap<Span, FunctionId>,
    rules: FxHashMap<Span, RuleId>,
    groups: FxHashMap<Span, usize>,
}

fn span(file: FileId, span: ast::Span) -> Span {
    Span { file, start: span.start, end: span.end }
}

pub(super) fn check(
    registry: Arc<Registry>,
    files: &[Parsed],
    settings: &[(String, String)],
    natives: Vec<super::Native>,
    needs: Option<Needs>,
) -> (Library, Vec<Diagnostic>) {
    let file = |parsed: &Parsed| File {
        source: Arc::clone(&parsed.source),
        doc: parsed.tree.doc.clone(),
        bundled: parsed.bundled_name(),
        imports: parsed.imports.clone(),
        hints: Vec::new(),
        dialects: Vec::new(),
        operators: registry.default_dialect(),
    };
    let mut checker = Checker {
        files,
        settings,
        needs,
        library: Library {
            files: files.iter().map(file).collect(),
            natives,
            registry: Arc::clone(&registry),
            ..Library::default()
        },
        errors: Vec::new(),
        definitions: FxHashMap::default(),
        cases: registry
            .ops()
            .flat_map(|def| &def.fields)
            .flat_map(|field| super::ty::cases_of(field.kind))
            .copied()
            .collect(),
        used: FxHashSet::default(),
        in_progress: Vec::new(),
        too_large: FxHashSet::default(),
        functions: FxHashMap::default(),
        rules: FxHashMap::default(),
        groups: FxHashMap::default(),
    };
    checker.add_built_in_rules();
    // Each pass needs only what those before it found, so items may come in any order.
    for pass in [
        Checker::define,
        Checker::declare_op,
        Checker::open_dialect,
        Checker::declare_fact,
        Checker::lower_item,
        Checker::lower_runner,
        Checker::lint_item,
    ] {
        for (file, parsed) in files.iter().enumerate() {
            parsed.tree.items.iter().for_each(|item| pass(&mut checker, file, item));
        }
    }
    checker.check_settings();
    (checker.library, checker.errors)
}

fn item_name(item: &ast::Item) -> Option<(Namespace, &Ident)> {
    match &item.kind {
        ItemKind::Rule(ast::Rule { name, .. })
        | ItemKind::Retype { name, .. }
        | ItemKind::Set { name, .. }
        | ItemKind::Pipeline { name, .. } => Some((Namespace::Steps, name)),
        ItemKind::Pat { name, .. }
        | ItemKind::Fn { name, .. }
        | ItemKind::Param { name, .. }
        | ItemKind::Class { name, extends: false, .. } => Some((Namespace::Values, name)),
        ItemKind::Fact(fact) => Some((Namespace::Values, &fact.name)),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    fn report(&self, at: Span, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
        self.library.label(Diagnostic::error(message), at, label)
    }

    fn error(&mut self, at: Span, message: impl Into<String>, label: impl Into<String>) {
        self.errors.push(self.report(at, message, label));
    }

    fn warn(&mut self, report: Diagnostic) {
        self.library.warnings.push(Diagnostic { severity: Severity::Warning, ..report });
    }

    fn add_built_in_rules(&mut self) {
        for (name, kind, doc) in [
            (
                "fold_constants",
                RuleKind::FoldConstants,
                "Evaluates ops on constants, unless that would grow the module.",
            ),
            ("merge_duplicates", RuleKind::MergeDuplicates, "Replaces a pure op by an equal one that comes before it."),
            (
                "erase_unused_symbols",
                RuleKind::EraseUnusedSymbols,
                "Erases private symbols that nothing public reaches.",
            ),
        ] {
            self.library.rules.push(rule::plain_rule(name, doc, None, kind));
        }
    }

    fn define(&mut self, file: FileId, item: &'a ast::Item) {
        if let ItemKind::UseDialect(dialect) = &item.kind {
            self.library.files[file].dialects.push(Name::new(&dialect.text).as_str());
        }
        let Some((namespace, name)) = item_name(item) else { return };
        let definition = Definition { file, item, name };
        let namesakes = self.definitions.entry((namespace, &name.text)).or_default();
        let earlier = namesakes.pop_if(|last| last.file == file);
        namesakes.push(definition);
        if let Some(earlier) = earlier {
            let report = self.report(definition.span(), format!("`{}` is defined twice", name.text), "again here");
            self.errors.push(self.library.label(report, earlier.span(), "first here"));
        }
    }

    /// Operators are those of the default dialect if a file opens it, and otherwise of the first that has any.
    fn open_dialect(&mut self, file: FileId, item: &'a ast::Item) {
        let (registry, ItemKind::UseDialect(_)) = (&self.library.registry, &item.kind) else { return };
        let has_operators = |dialect: &&str| {
            let own = |def: &OpDef| def.name.dialect() == *dialect && matches!(def.purpose, Some(Purpose::Operator(_)));
            registry.ops().any(own)
        };
        let File { dialects, operators, .. } = &mut self.library.files[file];
        if !dialects.contains(&registry.default_dialect()) {
            *operators = dialects.iter().copied().find(has_operators).unwrap_or(*operators);
        }
    }

    fn lower_item(&mut self, file: FileId, item: &'a ast::Item) {
        match &item.kind {
            ItemKind::UseDialect(dialect) => self.check_dialect(file, dialect),
            ItemKind::Rule(_) | ItemKind::Cost(_) | ItemKind::Retype { .. } => self.lower_rule(file, item),
            // Each is checked where it is used.
            ItemKind::Fn { .. } | ItemKind::Pat { .. } if self.needs_of(file).is_some() => {}
            ItemKind::Fn { name, .. } | ItemKind::Param { name, .. } => {
                self.function(Definition { file, item, name });
            }
            ItemKind::Pat { name, .. } => self.check_pat(Definition { file, item, name }),
            ItemKind::Fact(fact) => self.lower_fact(file, fact),
            ItemKind::Op(op) => self.define_op(file, item, op),
            ItemKind::Class { name, .. } => drop(self.class(file, name)),
            ItemKind::Hint { name, value } => self.lower_hint(file, name, value.as_ref()),
            _ => {}
        }
        if !matches!(item.kind, ItemKind::Rule(_) | ItemKind::Retype { .. } | ItemKind::Op(_)) {
            for attribute in &item.attributes {
                self.error(span(file, attribute.span), "this item takes no attributes", "only rules and ops do");
            }
        }
    }

    /// Nothing if all of the file is to be checked.
    fn needs_of(&self, file: FileId) -> Option<Needs> {
        self.needs.filter(|_| self.library.files[file].bundled.is_some())
    }

    fn check_settings(&mut self) {
        let is_param = |found: &&Definition<'a>| matches!(found.item.kind, ItemKind::Param { .. });
        let params: Vec<&str> =
            self.definitions.values().flatten().filter(is_param).map(|found| found.name.text.as_str()).collect();
        for (name, _) in self.settings.iter().filter(|(name, _)| !params.contains(&name.as_str())) {
            self.errors.push(Diagnostic::error(format!("these rules have no param `{name}`")).suggest(name, &params));
        }
    }
}
