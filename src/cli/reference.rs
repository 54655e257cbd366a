//! `rewright reference`, which writes the pages of the docs that come from the rules and the built-ins.

use std::io::{self, Write};

use itertools::Itertools;

use super::output;
use crate::driver;
use crate::error::Error;
use crate::lang::{self, Library, builtins};

/// Print a reference in Markdown
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    page: Page,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Page {
    /// Every bundled rule
    Rules,
    /// Every built-in function of the rule language
    Builtins,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let Page::Rules = self.page else { return output::write(None, write_builtins) };
        let (library, _) = driver::load(&lang::bundled_names().into_iter().map(String::from).collect_vec(), &[])?;
        output::write(None, |out| write_rules(out, &library))
    }
}

/// Text as one cell of a table.
fn cell(text: &str) -> String {
    text.split_whitespace().join(" ").replace('|', "\\|")
}

fn write_rules(out: &mut dyn Write, library: &Library) -> io::Result<()> {
    writeln!(out, "# Bundled rules\n\n`rewright reference rules` writes this page from the files in `rules/`.")?;
    for (id, file) in library
        .files
        .iter()
        .enumerate()
        .sorted_by_key(|(_, file)| file.bundled.as_ref().map(|name| name.split('/').collect_vec()))
    {
        let (name, rules) = (file.bundled.as_deref().unwrap_or_default(), library.rules_of(id));
        let steps = library.groups.iter().filter(|group| group.span.file == id && !group.is_set).collect_vec();
        if rules.is_empty() && steps.is_empty() {
            continue;
        }
        writeln!(out, "\n## [{name}](../rules/{name}.rw)\n\n{}", file.doc.trim())?;
        for step in steps.iter().filter(|step| step.name != "main").sorted_by_key(|step| step.span) {
            writeln!(out, "\n`{name}:{}`: {}", step.name.replace('_', "-"), step.doc.split_whitespace().join(" "))?;
        }
        if !rules.is_empty() {
            writeln!(out, "\n| Rule | Numerics | What it does |\n|---|---|---|")?;
        }
        for rule in rules.iter().map(|&rule| &library.rules[rule]) {
            let level = rule
                .changes_results
                .as_ref()
                .map_or(rule.numerics.to_string(), |why| format!("changes results: {}", cell(why)));
            writeln!(out, "| `{}` | {level} | {} |", rule.name, cell(&rule.doc))?;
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
