//! What a name means in a file: an item, an op or a dialect, or else nothing, and then why.

use dsl::ast::Ident;
use ir::Name;
use ir::diagnostic::nearest;
use ir::ops::DialectTraits;
use rustc_hash::FxHashMap;

use super::{Checker, Definition, IndexSet, Namespace, span};
use crate::lang::library::FileId;
use crate::lang::tree::Span;

/// Past this many errors, an unknown name is no longer compared with all that are known.
const MOST_EXPLAINED_ERRORS: usize = 50;

impl<'a> Checker<'a> {
    /// The file itself, and then what it imports.
    pub(super) fn reach(&self, file: FileId) -> impl Iterator<Item = FileId> + use<'a> {
        std::iter::once(file).chain(self.files[file].imports.iter().copied())
    }

    pub(super) fn peek(&self, file: FileId, namespace: Namespace, name: &str) -> Option<Definition<'a>> {
        let definitions: &FxHashMap<(Namespace, &str), Vec<Definition<'a>>> = &self.definitions;
        let namesakes = definitions.get(&(namespace, name))?;
        let visible_in = |owner| namesakes.iter().find(|it| it.file == owner && (owner == file || it.item.public));
        self.reach(file).find_map(visible_in).copied()
    }

    /// Looks up an item, and notes that `at` refers to it.
    pub(super) fn resolve(&mut self, at: Span, namespace: Namespace, name: &str) -> Option<Definition<'a>> {
        let found = self.peek(at.file, namespace, name)?;
        if at != found.span() {
            self.used.insert(found.span());
            self.library.references.push((at, found.span()));
        }
        Some(found)
    }

    /// Reports a name that means nothing here, with the likeliest reason.
    pub(super) fn unknown(
        &mut self,
        at: Span,
        what: &str,
        name: &str,
        namespace: Namespace,
        mut candidates: Vec<String>,
    ) {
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

    pub(super) fn op_names(&self) -> impl Iterator<Item = Name> {
        self.library.registry.ops().map(|def| def.name)
    }

    /// Every op's name, and its short name where `file` opens its dialect.
    pub(super) fn op_spellings(&self, file: FileId) -> Vec<String> {
        let short = |op: Name| {
            self.library.files[file]
                .dialects
                .contains(&op.dialect())
                .then(|| op.as_str()[op.dialect().len() + 1..].to_owned())
        };
        self.op_names().flat_map(|op| short(op).into_iter().chain([op.to_string()])).collect()
    }

    /// The op with this full name, or with this short one in a dialect that the file opens.
    pub(super) fn op(&mut self, at: Span, written: &str) -> Option<Name> {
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
    pub(super) fn check_quoted_op(&mut self, at: Span, written: &str) {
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

    pub(super) fn check_dialect(&mut self, file: FileId, dialect: &Ident) {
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
}
