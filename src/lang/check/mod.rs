//! Checks names and types, and lowers syntax trees to a [`Library`].
//!
//! Checking carries on after an error, with `any` for what it could not work out, so that a file's
//! mistakes are reported together.

mod body;
mod call;
mod data;
mod declare;
mod encodings;
mod expr;
mod fact;
mod groups;
mod impossible;
mod lint;
mod op_pattern;
mod pattern;
mod rule;

use std::sync::Arc;

use dsl::ast::{self, Ident, ItemKind};
use ir::Name;
use ir::diagnostic::{Diagnostic, Severity, nearest};
use ir::ops::{DialectTraits, OpDef, Purpose, Registry, Traits};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::library::{File, FileId, FunctionId, Library, RuleId, RuleKind};
use super::load::Parsed;
use super::tree::Span;
use super::trim::Needs;

type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// Classes that come from the registry. `Op` is any op at all.
const BUILT_IN_CLASSES: [&str; 4] = ["Op", "Elementwise", "Unary", "Binary"];

/// Past this many errors, an unknown name is no longer compared with all that are known.
const MOST_EXPLAINED_ERRORS: usize = 50;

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

    /// The file itself, and then what it imports.
    fn reach(&self, file: FileId) -> impl Iterator<Item = FileId> + use<'a> {
        std::iter::once(file).chain(self.files[file].imports.iter().copied())
    }

    fn peek(&self, file: FileId, namespace: Namespace, name: &str) -> Option<Definition<'a>> {
        let definitions: &FxHashMap<(Namespace, &str), Vec<Definition<'a>>> = &self.definitions;
        let namesakes = definitions.get(&(namespace, name))?;
        let visible_in = |owner| namesakes.iter().find(|it| it.file == owner && (owner == file || it.item.public));
        self.reach(file).find_map(visible_in).copied()
    }

    /// Looks up an item, and notes that `at` refers to it.
    fn resolve(&mut self, at: Span, namespace: Namespace, name: &str) -> Option<Definition<'a>> {
        let found = self.peek(at.file, namespace, name)?;
        if at != found.span() {
            self.used.insert(found.span());
            self.library.references.push((at, found.span()));
        }
        Some(found)
    }

    /// Reports a name that means nothing here, with the likeliest reason.
    fn unknown(&mut self, at: Span, what: &str, name: &str, namespace: Namespace, mut candidates: Vec<String>) {
        let report = self.report(at, format!("unknown {what} `{name}`"), "not found");
        if self.errors.len() >= MOST_EXPLAINED_ERRORS {
            return self.errors.push(report);
        }
        let reach: Vec<FileId> = self.reach(at.file).collect();
        let items = self.definitions.iter().filter(|((space, _), _)| *space == namespace).flat_map(|(_, found)| found);
        let items = items.filter(|found| reach.contains(&found.file));
        let private = items.clone().filter(|found| found.name.text == name).min_by_key(|found| found.file);
        candidates.extend(items.map(|found| found.name.text.clone()));
        let qualified = self.op_names().find(|op| op.as_str().split_once('.').is_some_and(|(_, short)| short == name));
        // `exp` is short for an open dialect's `exponential`, rather than for `math.exp` or a function that starts so.
        let ops = self.op_spellings(at.file);
        let is_abbreviated_op = |candidate: &String| candidate.starts_with(name) && ops.contains(candidate);
        let is_abbreviation = candidates.iter().any(is_abbreviated_op) && name.len() > 2;
        self.errors.push(match (private, qualified) {
            (Some(found), _) if found.file != at.file => {
                self.library.label(report, found.span(), "this one is not `pub`")
            }
            _ if is_abbreviation => report.suggest(name, candidates.into_iter().filter(is_abbreviated_op)),
            (_, Some(op)) if namespace == Namespace::Values => {
                report.help(format!("add `use {};`, or write `{op}`", op.dialect()))
            }
            _ => report.suggest(name, candidates),
        });
    }

    fn op_names(&self) -> impl Iterator<Item = Name> {
        self.library.registry.ops().map(|def| def.name)
    }

    /// Every op's name, and its short name where `file` opens its dialect.
    fn op_spellings(&self, file: FileId) -> Vec<String> {
        let short = |op: Name| {
            self.library.files[file]
                .dialects
                .contains(&op.dialect())
                .then(|| op.as_str()[op.dialect().len() + 1..].to_owned())
        };
        self.op_names().flat_map(|op| short(op).into_iter().chain([op.to_string()])).collect()
    }

    /// The op with this full name, or with this short one in a dialect that the file opens.
    fn op(&mut self, at: Span, written: &str) -> Option<Name> {
        let opened =
            self.library.files[at.file].dialects.iter().map(|dialect| Name::new(&[dialect, ".", written].concat()));
        let known = |name: &Name| self.library.def(*name).is_known();
        let name = written.contains('.').then(|| Name::new(written)).into_iter().chain(opened).find(known)?;
        if let Some(declaration) = self.library.declarations.get(&name) {
            self.library.references.push((at, declaration.span));
        }
        Some(name)
    }

    /// Reports a name in quotes that is near to that of an op. A module may well have ops that nobody declared, so
    /// only a dialect whose ops are all known can tell.
    fn check_quoted_op(&mut self, at: Span, written: &str) {
        let (registry, (dialect, short)) = (&self.library.registry, written.split_once('.').unwrap_or(("", written)));
        if self.library.def(Name::new(written)).is_known() {
            return;
        }
        let closed = registry.dialects().filter(|known| known.traits.contains(DialectTraits::CLOSED));
        let is_meant = |known: &&str| dialect.is_empty() || nearest(dialect, [known]).is_some();
        let meant = closed.map(|known| known.name).filter(is_meant).find_map(|known| {
            let own = self.op_names().filter(|op| op.dialect() == known).map(|op| &op.as_str()[known.len() + 1..]);
            nearest(short, own).filter(|near| known == dialect || near == short).map(|near| format!("{known}.{near}"))
        });
        if let Some(meant) = meant {
            let report = self.report(at, format!("unknown op `{written}`"), "no op has this name");
            self.errors.push(report.help(format!("did you mean `{meant}`?")));
        }
    }

    fn check_dialect(&mut self, file: FileId, dialect: &Ident) {
        let is_member = |op: Name| op.as_str().strip_prefix(&dialect.text).is_some_and(|rest| rest.starts_with('.'));
        if !self.op_names().any(is_member) {
            let known: IndexSet<&str> = self.op_names().map(Name::dialect).collect();
            let report = self.report(
                span(file, dialect.span),
                format!("unknown dialect `{}`", dialect.text),
                "no op of it is declared",
            );
            self.errors.push(report.suggest(&dialect.text, known));
        }
    }

    fn is_class(&self, file: FileId, name: &str) -> bool {
        match self.peek(file, Namespace::Values, name) {
            Some(found) => matches!(found.item.kind, ItemKind::Class { .. }),
            None => BUILT_IN_CLASSES.contains(&name),
        }
    }

    /// The members of a class as `file` sees it, or nothing for the class of all ops.
    fn class(&mut self, file: FileId, name: &Ident) -> Option<Arc<[Name]>> {
        let mut members = IndexSet::default();
        self.add_members(file, span(file, name.span), &name.text, &mut members, &mut Vec::new());
        (name.text != "Op").then(|| members.into_iter().collect())
    }

    fn add_members(
        &mut self,
        viewer: FileId,
        at: Span,
        name: &'_ str,
        members: &mut IndexSet<Name>,
        seen: &mut Vec<String>,
    ) {
        if !self.is_class(at.file, name) {
            let candidates = BUILT_IN_CLASSES.map(String::from).into_iter().chain(self.op_spellings(at.file)).collect();
            return self.unknown(at, "class or op", name, Namespace::Values, candidates);
        }
        if seen.iter().any(|other| other == name) {
            return;
        }
        seen.push(name.to_owned());
        let base = self.resolve(at, Namespace::Values, name);
        if base.is_none() {
            members.extend(built_in_class(&self.library, at.file, name));
        }
        for file in self.reach(viewer) {
            for item in &self.files[file].tree.items {
                let ItemKind::Class { name: class, extends, members: listed } = &item.kind else { continue };
                if class.text != name || !(*extends || base.is_some_and(|base| std::ptr::eq(base.item, item))) {
                    continue;
                }
                for member in listed {
                    let at = span(file, member.span);
                    match self.op(at, &member.text) {
                        Some(op) => drop(members.insert(op)),
                        None => self.add_members(viewer, at, &member.text, members, seen),
                    }
                }
            }
        }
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

/// The elementwise ops of the dialect that a file's operators are of, and of those that extend it.
fn built_in_class(library: &Library, file: FileId, name: &str) -> Vec<Name> {
    let arity = match name {
        "Unary" => Some(1),
        "Binary" => Some(2),
        _ => None,
    };
    let fits = |def: &&OpDef| def.has(Traits::ELEMENTWISE) && arity.is_none_or(|arity| def.operands.len() == arity);
    let is_own = |op: &Name| library.registry.base_of(op.dialect()) == library.files[file].operators;
    library.registry.ops().filter(fits).map(|def| def.name).filter(is_own).collect()
}
