//! `rewright find`

use std::io::{self, Write};

use ir::Module;
use itertools::Itertools;
use serde_json::json;

use super::input::Input;
use super::rules::Choice;
use super::{output, terminal};
use crate::driver::{Halt, halted};
use crate::error::Error;
use crate::explain::{Match, Places, find};
use crate::lang::Library;
use crate::rewrite::{Index, Rewriter};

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
        let all = rules.stages.iter().flat_map(|(stage, _)| stage.rules()).copied().unique().collect_vec();
        let (library, mut count) = (&*rules.library, 0);
        let index = Index::new(library, &all);
        for mut program in self.input.programs(&rules.library.registry)? {
            let matches = find(&mut Rewriter::new(library, &mut program.module), &index);
            let matches = matches.map_err(|(arm, fault)| halted(library, &program, Halt::Fault(Some(arm), fault)))?;
            let places = Places::new(&program.source);
            output::write(None, |out| {
                matches.iter().try_for_each(|found| self.write(out, library, &program.module, &places, found))
            })?;
            count += matches.len();
        }
        terminal::say(format_args!("{count} match{}", if count == 1 { "" } else { "es" }));
        Ok(())
    }

    fn write(
        &self,
        out: &mut dyn Write,
        library: &Library,
        module: &Module,
        places: &Places,
        found: &Match,
    ) -> io::Result<()> {
        let (rule, arm, root) = (&library.rules[found.arm.rule].name, found.arm.arm + 1, found.ops[0]);
        if self.json {
            let bindings: serde_json::Map<_, _> =
                found.bindings.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            let (line, place) = (places.line(module, root), places.of(module, root));
            return writeln!(
                out,
                "{}",
                json!({ "rule": rule, "arm": arm, "line": line, "place": place, "bindings": bindings })
            );
        }
        writeln!(out, "{}: {rule}, arm {arm}", places.of(module, root))?;
        found.bindings.iter().try_for_each(|(name, value)| writeln!(out, "    {name} = {value}"))
    }
}
