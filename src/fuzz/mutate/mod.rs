//! Mutants of rules, which measure the fuzzer: each is a rule with one small mistake, which it should refute.

mod edits;
mod trial;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use draw::mix_text;
use dsl::ast::{self, ItemKind};
use interp::Numerics;
use ir::diagnostic::Source;
use itertools::Itertools;

use super::run::nearest_tests;
use crate::lang::tree::Span;
use crate::lang::{FileId, Library, Loader, RuleId};
use crate::rewrite::link;
use crate::test_items::runs_any;

pub use edits::Kind;
pub use trial::{Fate, Trial};

pub struct Mutant {
    pub rule: RuleId,
    pub kind: Kind,
    /// Names the rule, the arm and the change, and lasts while they do: `relu6.1 constant: 6 => 7`.
    pub name: String,
    /// Of the text that changes, or of the rule's name.
    pub span: Span,
    change: Change,
}

enum Change {
    Text(String),
    Level(Numerics),
}

/// The mutants of a rule. Some will not compile, and some will mean what the rule means.
pub fn of_rule(library: &Library, id: RuleId) -> Vec<Mutant> {
    let rule = &library.rules[id];
    let Some(span) = rule.span else { return Vec::new() };
    let source = &library.files[span.file].source.text;
    let (tree, _) = dsl::parse(source);
    let arms = tree.items.iter().flat_map(|item| match &item.kind {
        ItemKind::Rule(written) if written.name.span.start == span.start => written.arms.as_slice(),
        _ => &[],
    });
    let mut mutants: Vec<Mutant> = Vec::new();
    for (arm, number) in arms.zip(1..) {
        let mut names = Vec::new();
        for edits::Edit { kind, span: ast::Span { start, end }, text } in edits::of_arm(&library.registry, source, arm)
        {
            let [old, new] = [&source[start..end], &text].map(|text| text.split_whitespace().join(" "));
            let mut name = format!("{}.{number} {}: {old} => {new}", rule.name, kind.name());
            names.push(name.clone());
            if let nth @ 2.. = names.iter().filter(|other| **other == name).count() {
                name += &format!(" #{nth}");
            }
            mutants.push(Mutant {
                rule: id,
                kind,
                name,
                span: Span { start, end, ..span },
                change: Change::Text(text),
            });
        }
    }
    let tighter = match rule.numerics {
        _ if rule.changes_results.is_some() => return mutants,
        Numerics::Exact => return mutants,
        Numerics::Rounding => Numerics::Exact,
        Numerics::FastMath => Numerics::Rounding,
    };
    let name = format!("{} tighten: {} => {tighter}", rule.name, rule.numerics);
    mutants.push(Mutant { rule: id, kind: Kind::TightenLevel, name, span, change: Change::Level(tighter) });
    mutants
}

impl Mutant {
    /// The files of the rule and of its tests with the change made, and the rule in them, if they compile.
    pub fn compile(&self, original: &Library, settings: &[(String, String)]) -> Option<(Arc<Library>, RuleId)> {
        let source = &original.files[self.span.file].source;
        let mut text = source.text.to_string();
        if let Change::Text(new) = &self.change {
            text.replace_range(self.span.start..self.span.end, new);
        }
        let read = |path: &Path| {
            let file = original.files.iter().find(|file| Path::new(&file.source.name) == path);
            file.map(|file| file.source.text.to_string()).ok_or(ErrorKind::NotFound.into())
        };
        let mut loader = Loader::new(&read);
        loader.amended = Some(Source::new(&source.name, text));
        let mut load = |file: FileId| {
            let file = &original.files[file];
            loader.load(file.bundled.as_deref().unwrap_or(&file.source.name)).ok()
        };
        let tests = original.tests.iter().filter(|test| runs_any(test, &[self.rule]));
        for test in tests.chain(nearest_tests(original, self.rule)) {
            load(test.span.file)?;
        }
        let file = load(self.span.file)?;
        let (mut library, errors) = loader.check(settings);
        let name = &original.rules[self.rule].name;
        let rule = library.rules_of(file).into_iter().find(|&rule| library.rules[rule].name == *name)?;
        if let Change::Level(level) = self.change {
            library.rules[rule].numerics = level;
        }
        errors.is_empty().then(|| (link(library), rule))
    }

    /// For a dropped clause, the mutant that has its negation instead. It fires only where the rule did not.
    pub fn focused(&self, original: &Library) -> Option<Mutant> {
        let change = Change::Text(format!("!({})", original.text(self.span)));
        (self.kind == Kind::DropClause).then(|| Mutant { name: self.name.clone(), change, ..*self })
    }

    /// Which of `count` shards it is in, whatever other rules there are.
    pub fn shard(&self, count: usize) -> usize {
        (mix_text(0, &self.name) % count as u64) as usize
    }

    /// The positions of the arms that differ from the original's.
    pub fn arms(&self, original: &Library) -> Vec<usize> {
        let is_changed =
            |span: Span| self.kind == Kind::TightenLevel || (span.start..span.end).contains(&self.span.start);
        original.rules[self.rule].arms().iter().positions(|arm| is_changed(arm.span)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_focused_mutant_has_the_negation_of_the_dropped_clause() {
        let mut loader = Loader::new(&|_| Err(ErrorKind::NotFound.into()));
        let file = loader.load_text(Path::new("my.rw"), "use stablehlo; rule r { -x if x.rank == 0 => x }".into());
        let (library, _) = loader.check(&[]);
        let mutants = of_rule(&library, library.rules_of(file)[0]);
        let focused = mutants.iter().filter_map(|mutant| mutant.focused(&library)).exactly_one().ok().unwrap();
        let (changed, rule) = focused.compile(&library, &[]).unwrap();
        assert_eq!(changed.text(changed.rules[rule].arms()[0].span), "-x if !(x.rank == 0) => x");
    }
}
