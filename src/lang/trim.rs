//! Cuts a bundled file down to what a run uses, so that the run starts sooner.
//!
//! It relies on the layout of `rewright fmt`, where only the start and the end of an item are not indented.

use std::ops::Range;

use dsl::ast::{self, ExprKind, ItemKind};
use interp::Numerics;
use memchr::memmem;

/// What a run will use of the bundled files. They are known to be right, so the rest of them goes unchecked or unread.
#[derive(Clone, Copy)]
pub struct Needs {
    /// Looser rules get no arms.
    pub numerics: Numerics,
    /// Whether the `{egraph: …}` lists of pipelines count.
    pub equalities: bool,
}

/// An item with its comments and attributes, and where its keyword is.
struct Item {
    whole: Range<usize>,
    head: usize,
}

fn items(text: &str) -> Vec<Item> {
    let (mut items, mut offset, mut is_in_preamble) = (Vec::<Item>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let is_preamble = line.starts_with(['/', '#']);
        let is_start = is_preamble || line.starts_with(|first: char| first.is_ascii_alphabetic());
        if is_start && !is_in_preamble {
            items.push(Item { whole: offset..offset, head: offset });
        }
        if let Some(item) = items.last_mut() {
            item.head = if is_start { offset } else { item.head };
            item.whole.end = offset + line.len();
        }
        (offset, is_in_preamble) = (offset + line.len(), is_preamble && !line.starts_with("//!"));
    }
    items
}

/// The paths that `text` imports.
pub fn imports(text: &str) -> impl Iterator<Item = &str> {
    const START: &str = "\nuse \"";
    memmem::find_iter(text.as_bytes(), START).filter_map(|at| text[at + START.len()..].split('"').next())
}

/// `text` with spaces for its tests, for the arms of rules looser than `numerics`, and for the private functions that
/// only those called. Everything else keeps its place.
pub fn trimmed(text: &str, numerics: Numerics) -> String {
    let (items, mut bytes) = (items(text), text.as_bytes().to_vec());
    for Item { whole, head } in &items {
        let (preamble, item) = (&text[whole.start..*head], &text[*head..whole.end]);
        let attributes: Vec<&str> = preamble.lines().filter(|line| line.starts_with("#[")).collect();
        let has = |attribute: &str| attributes.iter().any(|line| line.contains(attribute));
        let is_loose =
            has("#[rounding]") && numerics < Numerics::Rounding || has("#[fast_math]") && numerics < Numerics::FastMath;
        if item.starts_with("test ") {
            bytes[whole.clone()].fill(b' ');
        } else if is_loose
            && !has("changes_results")
            && !has("#[sample")
            && item.trim_start_matches("pub ").starts_with("rule ")
            && let Some((open, close)) = item.find('{').zip(item.rfind('}'))
        {
            bytes[head + open + 1..head + close].fill(b' ');
        }
    }
    // Most helpers come before those that call them.
    for Item { whole, head } in items.iter().rev() {
        let name = text[*head..].strip_prefix("fn ").and_then(|rest| rest.split('(').next());
        if name.is_some_and(|name| memmem::find_iter(&bytes, name).nth(1).is_none()) {
            bytes[whole.clone()].fill(b' ');
        }
    }
    String::from_utf8(bytes).expect("whole characters were blanked")
}

/// Empties each `{egraph: [..stem]}`, and removes the imports that have those stems.
pub fn drop_equalities(file: &mut ast::File) {
    let mut dropped = Vec::new();
    for item in &mut file.items {
        let ItemKind::Pipeline { stages, .. } = &mut item.kind else { continue };
        for stage in stages {
            if let ExprKind::Call(call) = &mut stage.kind
                && let Some([ast::Field::Named(_, ast::Expr { kind: ExprKind::List(sets), .. })]) =
                    call.fields.as_deref_mut()
            {
                dropped.extend(sets.drain(..).filter_map(|set| match &set.kind {
                    ExprKind::Spread(Some(inner)) if let ExprKind::Name(stem) = &inner.kind => {
                        Some(format!("{stem}.rw"))
                    }
                    _ => None,
                }));
            }
        }
    }
    file.items.retain(|item| !matches!(&item.kind, ItemKind::UseFile(path) if dropped.contains(&path.text)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::load::bundled;

    #[test]
    fn what_stays_of_each_bundled_file_is_as_it_was() {
        for name in crate::lang::bundled_names() {
            let text = bundled(format!("{name}.rw").as_ref()).unwrap();
            let (cut, errors) = dsl::parse(&trimmed(&text, Numerics::FastMath));
            assert_eq!(errors, [], "{name}");
            let is_needed = |item: &ast::Item| match item.kind {
                ItemKind::Test { .. } => false,
                ItemKind::Fn { .. } => item.public || cut.items.iter().any(|other| other.span == item.span),
                _ => true,
            };
            // As text, since a `nan` does not equal itself.
            let needed: Vec<ast::Item> = dsl::parse(&text).0.items.into_iter().filter(is_needed).collect();
            assert!(format!("{needed:?}") == format!("{:?}", cut.items), "{name}");
        }
    }
}
