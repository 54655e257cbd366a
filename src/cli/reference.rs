//! `rewright reference`, which writes the pages of the docs that come from the rules, the built-ins and the ops.

use std::io::{self, Write};

use ir::diagnostic::Diagnostic;
use itertools::Itertools;

use super::output;
use crate::driver;
use crate::error::Error;
use crate::lang::{self, Library, builtins, signature};

/// Print a reference in Markdown
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    page: Page,

    /// For `ops`: rule files or bundled names whose declared ops are listed too, such as `tf/ops`
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Page {
    /// Every bundled rule
    Rules,
    /// Every built-in function of the rule language
    Builtins,
    /// The operands, fields and defaults of each op
    Ops,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        match self.page {
            Page::Ops => driver::load(&self.rules, &[])
                .and_then(|(library, _)| output::write(None, |out| write_ops(out, &library))),
            _ if !self.rules.is_empty() => Err(Diagnostic::error("only `reference ops` takes rule files").into()),
            Page::Builtins => output::write(None, write_builtins),
            Page::Rules => {
                let (library, _) =
                    driver::load(&lang::bundled_names().into_iter().map(String::from).collect_vec(), &[])?;
                output::write(None, |out| write_rules(out, &library))
            }
        }
    }
}

/// Text as one cell of a table.
fn cell(text: &str) -> String {
    text.split_whitespace().join(" ").replace('|', "\\|")
}

/// The recorded verdict of a bundled rule.
fn verdict(file: &str, rule: &str) -> &'static str {
    let rows = include_str!("../../rules/verdicts.tsv").lines().filter_map(|line| line.split('\t').collect_array());
    rows.filter(|[own_file, own, _]| (*own_file, *own) == (file, rule))
        .map(|[.., verdict]| verdict)
        .next()
        .unwrap_or("none yet")
}

fn write_rules(out: &mut dyn Write, library: &Library) -> io::Result<()> {
    writeln!(
        out,
        "# Bundled rules\n\n`rewright reference rules` writes this page from the files in `rules/`. A verdict is that of"
    )?;
    writeln!(out, "[`rewright prove`](proving.md) with z3, which `bench/proofs.py` has recorded.")?;
    for (id, file) in library
        .files
        .iter()
        .enumerate()
        .sorted_by_key(|(_, file)| file.bundled.as_ref().map(|name| name.split('/').collect_vec()))
    {
        let (name, rules) = (file.bundled.as_deref().unwrap_or_default(), library.rules_and_facts_of(id).collect_vec());
        let steps = library.groups.iter().filter(|group| group.span.file == id && !group.is_set).collect_vec();
        if rules.is_empty() && steps.is_empty() {
            continue;
        }
        writeln!(out, "\n## [{name}](../rules/{name}.rw)\n\n{}", file.doc.trim())?;
        for step in steps.iter().filter(|step| step.name != "main").sorted_by_key(|step| step.span) {
            writeln!(out, "\n`{name}:{}`: {}", step.name.replace('_', "-"), step.doc.split_whitespace().join(" "))?;
        }
        if !rules.is_empty() {
            writeln!(out, "\n| Rule | Numerics | Verdict | What it does |\n|---|---|---|---|")?;
        }
        for rule in rules.iter().map(|&rule| &library.rules[rule]) {
            let level = rule
                .changes_results
                .as_ref()
                .map_or(rule.numerics.to_string(), |why| format!("changes results: {}", cell(why)));
            let level = if rule.fact().is_some() { "a fact".into() } else { level };
            writeln!(out, "| `{}` | {level} | {} | {} |", rule.name, verdict(name, &rule.name), cell(&rule.doc))?;
        }
    }
    Ok(())
}

fn write_builtins(out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "# Built-ins\n\n`rewright reference builtins` writes this page. `T` is the item of the list at hand, and `Typed` is a type or"
    )?;
    writeln!(out, "anything that has one. What builds or changes ops cannot be in a guard, and is marked †.")?;
    for (topic, builtins) in builtins::topics() {
        writeln!(out, "\n## {topic}\n\n| Signature | Gives |\n|---|---|")?;
        for builtin in builtins {
            writeln!(
                out,
                "| `{}`{} | {} |",
                builtin.signature,
                if builtin.builds { " †" } else { "" },
                cell(builtin.doc)
            )?;
        }
    }
    Ok(())
}

fn write_ops(out: &mut dyn Write, library: &Library) -> io::Result<()> {
    writeln!(
        out,
        "# Ops\n\n`rewright reference ops` writes this page, and adds the declared ops of any rule files that follow."
    )?;
    writeln!(
        out,
        "An operand after `..` is a list. A field without a default must be named or carried by `..rest`, though a"
    )?;
    writeln!(
        out,
        "pattern may leave out `shape`, `elem` and `types`. `[1, …]` has an item for each axis that the field speaks of."
    )?;
    let sorted = library.registry.ops().sorted_by_key(|def| def.name.as_str());
    for (dialect, defs) in &sorted.chunk_by(|def| def.name.dialect()) {
        writeln!(out, "\n## {dialect}\n\n| Op | Operands | Fields | Results |\n|---|---|---|---|")?;
        for def in defs {
            let code = |text: String| format!("`{}`", cell(&text));
            let fields = library.fields(def).map(|field| code(library.field_signature(def, field))).join(", ");
            let results = def.results.map_or("a list".into(), |count| count.to_string());
            let (name, operands) =
                (&def.name.as_str()[dialect.len() + 1..], signature::operands(def).map(code).join(", "));
            writeln!(out, "| `{name}` | {operands} | {fields} | {results} |")?;
        }
    }
    Ok(())
}
