//! Completion. It reads the text before the cursor, since the tree of a half-typed arm says little.

use ir::Name;
use itertools::Itertools;
use lsp_types::{CompletionItem, CompletionItemKind as Kind};

use super::analysis::{Analysis, is_word};
use crate::lang::builtins::{self, Form};

const KEYWORDS: [&str; 16] = [
    "rule", "pat", "fn", "fact", "op", "class", "set", "pipeline", "test", "param", "use", "pub", "let", "match",
    "for", "erase",
];

fn item(label: impl Into<String>, kind: Kind, detail: Option<String>) -> CompletionItem {
    CompletionItem { label: label.into(), kind: Some(kind), detail, ..Default::default() }
}

pub fn at(analysis: &Analysis, offset: usize) -> Vec<CompletionItem> {
    let before = analysis.text()[..offset].trim_end_matches(is_word);
    let all_ops = || analysis.library.registry.ops().map(|def| def.name);
    let ops_of = |dialect: &str| {
        let short = |op: Name| {
            Some(item(
                op.as_str().strip_prefix(dialect)?.strip_prefix('.')?,
                Kind::CONSTRUCTOR,
                Some(analysis.signature(op)),
            ))
        };
        all_ops().filter_map(short).collect_vec()
    };
    let built_in = |members: bool| {
        let fitting = builtins::all().filter(move |builtin| (builtin.form != Form::Function) == members);
        fitting.map(move |builtin| {
            item(builtin.name, if members { Kind::METHOD } else { Kind::FUNCTION }, Some(builtin.signature.into()))
        })
    };
    if let Some(receiver) = before.strip_suffix('.').filter(|receiver| !receiver.ends_with('.')) {
        let ops = ops_of(&receiver[receiver.trim_end_matches(is_word).len()..]);
        return if ops.is_empty() { built_in(true).collect() } else { ops };
    }
    if let Some(op) = owner_of_fields(before).and_then(|name| analysis.op(name)) {
        let fields = analysis.library.fields(analysis.library.def(op));
        return fields.map(|field| item(field.name.as_str(), Kind::FIELD, Some(field.ty.to_string()))).collect();
    }
    let locals = analysis
        .locals(offset)
        .filter(|slot| !slot.name.is_empty())
        .map(|slot| item(&slot.name, Kind::VARIABLE, Some(slot.ty.to_string())));
    locals
        .chain(analysis.items().into_iter().map(|name| item(name, Kind::FUNCTION, None)))
        .chain(analysis.dialects().flat_map(ops_of))
        .chain(built_in(false))
        .chain(all_ops().map(|op| item(op.dialect(), Kind::MODULE, None)))
        .chain(KEYWORDS.map(|keyword| item(keyword, Kind::KEYWORD, None)))
        .unique_by(|item| item.label.clone())
        .collect()
}

/// The op in whose braces the name of a field is due, as after `transpose(x){` or `pad(x, 0){low: l, `.
fn owner_of_fields(before: &str) -> Option<&str> {
    before.trim_end().ends_with(['{', ',']).then_some(())?;
    let (mut head, bracket) = before.split_at(unclosed_bracket(before)?);
    head = bracket.starts_with('{').then_some(head.trim_end())?;
    if let Some(operands) = head.strip_suffix(')') {
        head = &operands[..unclosed_bracket(operands)?];
    }
    Some(&head[head.trim_end_matches(|c| is_word(c) || c == '.').len()..])
}

/// Where the innermost bracket that is still open starts.
fn unclosed_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.rfind(|c| {
        depth += i32::from(")]}".contains(c)) - i32::from("([{".contains(c));
        depth < 0
    })
}
