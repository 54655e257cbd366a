//! What the checker makes of one open file, however broken it is.

use std::path::Path;

use dsl::ast::{self, ItemKind};
use ir::Name;
use ir::diagnostic::{Diagnostic, Severity};
use itertools::Itertools;
use lsp_types::DiagnosticSeverity;

use super::positions;
use crate::lang::library::SlotInfo;
use crate::lang::tree::Span;
use crate::lang::{FileId, Library, Loader, builtins};

pub struct Analysis {
    pub library: Library,
    pub file: FileId,
    errors: Vec<Diagnostic>,
    tree: ast::File,
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Analysis {
    pub fn of(path: &Path, text: String, read: &dyn Fn(&Path) -> std::io::Result<String>) -> Analysis {
        let (mut loader, tree) = (Loader::new(read), dsl::parse(&text).0);
        let file = loader.load_text(path, text);
        let (library, errors) = loader.check(&[]);
        Analysis { library, file, errors, tree }
    }

    pub fn text(&self) -> &str {
        &self.library.files[self.file].source.text
    }

    pub fn diagnostics(&self) -> Vec<lsp_types::Diagnostic> {
        let source = &self.library.files[self.file].source;
        let convert = |diagnostic: &Diagnostic| {
            let label = diagnostic.labels.first().filter(|label| std::sync::Arc::ptr_eq(&label.source, source));
            let is_error = diagnostic.severity == Severity::Error;
            // An error in an import stops this file too, so it shows at the top.
            let origin =
                diagnostic.labels.first().filter(|_| label.is_none()).map(|label| format!("in {}:", label.source.name));
            (is_error || label.is_some()).then(|| lsp_types::Diagnostic {
                range: positions::range(&source.text, label.map_or(0..0, |label| label.range.clone())),
                severity: Some(if is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
                source: Some("rewright".into()),
                message: origin
                    .iter()
                    .chain([&diagnostic.message])
                    .chain(&diagnostic.notes)
                    .chain(&diagnostic.help)
                    .join("\n"),
                ..Default::default()
            })
        };
        self.errors.iter().chain(&self.library.warnings).filter_map(convert).collect()
    }

    /// The dialects that the file opens.
    pub fn dialects(&self) -> impl Iterator<Item = &str> {
        self.tree.items.iter().filter_map(|item| {
            if let ItemKind::UseDialect(name) = &item.kind { Some(name.text.as_str()) } else { None }
        })
    }

    /// The op that a name means in this file.
    pub fn op(&self, written: &str) -> Option<Name> {
        let spellings =
            std::iter::once(written.to_owned()).chain(self.dialects().map(|dialect| format!("{dialect}.{written}")));
        spellings.map(|name| Name::new(&name)).find(|&name| self.library.def(name).is_known())
    }

    /// The word at `offset`, alone and with the dotted name that leads up to it.
    fn word(&self, offset: usize) -> (&str, &str) {
        let text = self.text();
        let end = text.len() - text[offset..].trim_start_matches(is_word).len();
        let start = |is_part: fn(char) -> bool| text[..offset].trim_end_matches(is_part).len();
        (&text[start(is_word)..end], text[start(|c| is_word(c) || c == '.')..end].trim_start_matches('.'))
    }

    /// The names that the arm around `offset` binds.
    pub fn locals(&self, offset: usize) -> impl Iterator<Item = &SlotInfo> {
        let holds = move |span: Span| span.file == self.file && (span.start..=span.end).contains(&offset);
        let arm = self.library.rules.iter().flat_map(|rule| rule.arms()).find(|arm| holds(arm.span));
        arm.into_iter().flat_map(|arm| {
            arm.slots.iter().filter(|slot| slot.span.file == arm.span.file && slot.span.start >= arm.span.start)
        })
    }

    fn local(&self, offset: usize) -> Option<&SlotInfo> {
        let (word, path) = self.word(offset);
        self.locals(offset)
            .filter(|slot| slot.name == word && word == path && !word.is_empty() && slot.span.start <= offset)
            .last()
    }

    fn item_at(&self, offset: usize) -> Option<Span> {
        let is_here = |(at, _): &&(Span, Span)| at.file == self.file && (at.start..=at.end).contains(&offset);
        self.library.references.iter().find(is_here).map(|(_, definition)| *definition)
    }

    pub fn definition(&self, offset: usize) -> Option<Span> {
        self.item_at(offset).or_else(|| Some(self.local(offset)?.span))
    }

    pub fn hover(&self, offset: usize) -> Option<String> {
        let ((word, path), item) = (self.word(offset), self.item_at(offset));
        let code = |signature: &str, doc: &str| format!("```rewright\n{signature}\n```\n{doc}");
        if let Some(slot) = self.local(offset).filter(|_| item.is_none()) {
            return Some(code(&format!("{}: {}", slot.name, slot.ty), ""));
        }
        let is_declaration = |span: &Span| self.library.declarations.values().any(|declared| declared.span == *span);
        if let Some(span) = item.filter(|span| !is_declaration(span)) {
            let text = &self.library.files[span.file].source.text;
            let item = dsl::parse(text)
                .0
                .items
                .into_iter()
                .find(|item| (item.span.start..item.span.end).contains(&span.start))?;
            let line = text[text[..span.start].rfind('\n').map_or(0, |newline| newline + 1)..].lines().next()?;
            return Some(code(line.trim_end_matches([' ', '{']), &item.doc));
        }
        if let Some(op) = self.op(path) {
            return Some(code(
                &self.signature(op),
                self.library.declarations.get(&op).map_or("", |declared| &declared.doc),
            ));
        }
        Some(builtins::named(word).map(|builtin| code(builtin.signature, builtin.doc)).join("\n\n"))
            .filter(|text| !text.is_empty())
    }

    pub fn signature(&self, op: Name) -> String {
        self.library.signature(self.library.def(op))
    }

    /// The names of the items that the file can use.
    pub fn items(&self) -> Vec<String> {
        let imported = self.library.files[self.file]
            .imports
            .iter()
            .flat_map(|&file| dsl::parse(&self.library.files[file].source.text).0.items);
        let name = |item: ast::Item| match item.kind {
            ItemKind::Rule(ast::Rule { name, .. })
            | ItemKind::Pat { name, .. }
            | ItemKind::Fn { name, .. }
            | ItemKind::Class { name, .. }
            | ItemKind::Set { name, .. }
            | ItemKind::Pipeline { name, .. }
            | ItemKind::Param { name, .. } => Some(name.text),
            ItemKind::Fact(fact) => Some(fact.name.text),
            _ => None,
        };
        self.tree.items.iter().cloned().chain(imported.filter(|item| item.public)).filter_map(name).collect()
    }
}
