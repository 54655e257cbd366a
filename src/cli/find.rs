//! `rewright find`

use std::io::{self, Write};

use serde_json::json;

use super::input::Input;
use super::rules::Choice;
use super::{output, terminal};
use crate::Found;
use crate::error::Error;

/// List matches with their locations and bindings, changing nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    choice: Choice,

    /// Print one JSON object for each match
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let rules = self.choice.selection().compile()?;
        terminal::report(&rules.remarks);
        let mut count = 0;
        for program in self.input.programs(&rules.library.registry)? {
            let matches = rules.find(&program)?;
            output::write(None, |out| matches.iter().try_for_each(|found| self.write(out, found)))?;
            count += matches.len();
        }
        terminal::say(format_args!("{count} match{}", if count == 1 { "" } else { "es" }));
        Ok(())
    }

    fn write(&self, out: &mut dyn Write, found: &Found) -> io::Result<()> {
        let Found { rule, arm, line, place, bindings } = found;
        if self.json {
            let bindings: serde_json::Map<_, _> =
                bindings.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            return writeln!(
                out,
                "{}",
                json!({ "rule": rule, "arm": arm, "line": line, "place": place, "bindings": bindings })
            );
        }
        writeln!(out, "{place}: {rule}, arm {arm}")?;
        bindings.iter().try_for_each(|(name, value)| writeln!(out, "    {name} = {value}"))
    }
}
