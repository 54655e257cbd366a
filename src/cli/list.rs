//! `rewright list`

use std::io::{self, Write};

use interp::Numerics;
use itertools::Itertools;
use serde_json::json;

use super::output;
use super::rules::Settings;
use crate::driver;
use crate::error::Error;
use crate::lang::{self, Library, RuleId, Stage};

/// List the bundled rule sets, or one set's rules with their docs and numerics
#[derive(clap::Args)]
pub struct Args {
    /// A .rw file or a bundled name, with an optional `:ITEM`
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Option<String>,

    #[command(flatten)]
    settings: Settings,

    /// Print one JSON object for each set or rule
    #[arg(long)]
    json: bool,
}

/// A name that can follow `--rules`, with the first paragraph of its doc.
struct Entry {
    name: String,
    doc: String,
    changes_results: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let Some(name) = &self.rules else { return self.list_sets() };
        let (library, selected) = driver::load(std::slice::from_ref(name), &self.settings.values)?;
        let mut rules = selected.iter().flat_map(|(_, stages)| stages).flat_map(Stage::rules).copied().unique();
        output::write(None, |out| rules.try_for_each(|rule| self.write_rule(out, &library, rule)))
    }

    fn list_sets(&self) -> Result<(), Error> {
        let names: Vec<String> =
            lang::bundled_names().into_iter().filter(|name| is_runnable(name)).map(String::from).collect();
        let (library, selected) = driver::load(&names, &self.settings.values)?;
        let entries: Vec<Entry> =
            names.iter().zip(selected).flat_map(|(name, (file, _))| entries(&library, name, file)).collect();
        let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
        let write =
            |out: &mut dyn Write, Entry { name, doc, changes_results }: &Entry| match (self.json, changes_results) {
                (true, _) => {
                    writeln!(out, "{}", json!({ "name": name, "doc": doc, "changes_results": changes_results }))
                }
                (false, true) => writeln!(out, "{name:width$}  {doc} [changes results]"),
                (false, false) => writeln!(out, "{name:width$}  {doc}"),
            };
        output::write(None, |out| entries.iter().try_for_each(|entry| write(out, entry)))
    }

    fn write_rule(&self, out: &mut dyn Write, library: &Library, rule: RuleId) -> io::Result<()> {
        let rule = &library.rules[rule];
        if self.json {
            let numerics = rule.numerics.to_string();
            return writeln!(
                out,
                "{}",
                json!({ "rule": rule.name, "doc": rule.doc, "numerics": numerics, "changes_results": rule.changes_results })
            );
        }
        match (&rule.changes_results, rule.numerics) {
            (Some(why), _) => writeln!(out, "{} [changes results: {why}]", rule.name)?,
            (None, Numerics::Exact) => writeln!(out, "{} [exact]", rule.name)?,
            (None, numerics) => writeln!(out, "{} [{numerics}]", rule.name)?,
        }
        rule.doc.lines().try_for_each(|line| writeln!(out, "    {line}"))
    }
}

/// Files in a topic's folder are parts of it, and declarations run nothing. Other folders group sets.
fn is_runnable(name: &str) -> bool {
    name.rsplit_once('/').is_none_or(|(folder, file)| {
        file != "ops" && !folder.ends_with("/ops") && !lang::bundled_names().contains(&folder)
    })
}

/// A file with a `main` is one entry. Any other is one for each of its pipelines.
fn entries(library: &Library, name: &str, file: usize) -> Vec<Entry> {
    let summary = |doc: &str| doc.lines().take_while(|line| !line.trim().is_empty()).map(str::trim).join(" ");
    let changes = |stages: &[Stage]| {
        stages.iter().flat_map(Stage::rules).any(|&rule| library.rules[rule].changes_results.is_some())
    };
    let pipelines: Vec<_> = library
        .groups
        .iter()
        .filter(|group| group.span.file == file && !group.is_set)
        .sorted_by_key(|group| group.span)
        .collect();
    if pipelines.iter().any(|pipeline| pipeline.name == "main") {
        return vec![Entry { name: name.into(), doc: summary(&library.files[file].doc), changes_results: false }];
    }
    let entry = |pipeline: &&crate::lang::library::Group| Entry {
        name: format!("{name}:{}", pipeline.name.replace('_', "-")),
        doc: summary(&pipeline.doc),
        changes_results: changes(&pipeline.stages),
    };
    pipelines.iter().map(entry).collect()
}
