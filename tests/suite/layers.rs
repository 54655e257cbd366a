//! The layers that docs/architecture.md describes, as far as Cargo does not enforce them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const ROOTS: [&str; 7] = [
    "src",
    "dsl/src",
    "crates/ir/src",
    "crates/mlir/src",
    "crates/interp/src",
    "crates/draw/src",
    "crates/dialects/src",
];

/// Each source file under `root`, without comments and tests.
fn sources(root: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()) {
        if ["tests", "testing", "oracle"].iter().any(|&name| path.file_stem() == Some(name.as_ref())) {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension() == Some("rs".as_ref()) {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found
                .push((path, lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that follows `prefix`.
fn named_after<'t>(text: &'t str, prefix: &str) -> Vec<&'t str> {
    let heads = |rest: &'t str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').filter_map(|path| words(path).next()).collect(),
        None => words(rest).take(1).collect::<Vec<_>>(),
    };
    text.split(prefix).skip(1).flat_map(heads).collect()
}

/// For each top module, the others that it uses, by their own names or through what the crate's root re-exports.
fn uses(root: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let top = |path: &Path| {
        let first = Path::new(path.strip_prefix(root).unwrap().iter().next().unwrap());
        first.file_stem().unwrap().to_str().unwrap().to_owned()
    };
    let files = sources(root);
    let mut homes: BTreeMap<String, String> = files.iter().map(|(path, _)| (top(path), top(path))).collect();
    let library = fs::read_to_string(root.join("lib.rs")).unwrap();
    for export in library.split("\npub use ").skip(1) {
        let mut names = words(export.split(';').next().unwrap()).skip_while(|word| ["crate", "self"].contains(word));
        if let Some(home) = names.next().and_then(|module| homes.get(module)).cloned() {
            names.for_each(|name| _ = homes.entry(name.into()).or_insert(home.clone()));
        }
    }
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in files.iter().filter(|(path, _)| top(path) != "lib") {
        let depth = path.strip_prefix(root).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
        let named =
            [named_after(text, "crate::"), named_after(text, &format!(" {}", "super::".repeat(depth)))].concat();
        let others = named.into_iter().filter_map(|name| homes.get(name)).filter(|&home| *home != top(path));
        uses.entry(top(path)).or_default().extend(others.cloned());
    }
    uses
}

#[test]
fn the_top_modules_of_a_crate_form_no_cycle() {
    for root in ROOTS {
        let mut left = uses(Path::new(root));
        assert!(left.values().any(|used| !used.is_empty()), "{root}");
        while let Some(leaf) = left.keys().find(|&module| left[module].iter().all(|used| !left.contains_key(used))) {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "in {root}: {left:#?}");
    }
}

#[test]
fn the_language_needs_no_runtime() {
    let uses = uses(Path::new("src"));
    for module in ["lang", "lsp"] {
        assert!(!uses[module].contains("rewrite") && !uses[module].contains("driver"), "{module}: {:?}", uses[module]);
    }
}

#[test]
fn only_the_dialects_name_ops_of_stablehlo() {
    let core = ROOTS.iter().filter(|root| !root.contains("dialects")).chain(&["crates/dialects/src/shared"]);
    for (path, text) in core.flat_map(|root| sources(Path::new(root))) {
        // The bounds of a tensor's sizes are part of its type, and no op.
        let text = text.replace("stablehlo.bounds", "");
        let names_op = |line: &&str| line.contains("\"stablehlo.") || line.contains("\"chlo.");
        assert_eq!(text.lines().find(names_op), None, "{}", path.display());
    }
}
