//! Rules that are ready to run, and running them stage by stage.

mod audit;
mod progress;
mod report;
mod select;

pub use audit::Audit;
pub use progress::{Halt, Observer, Progress, RuleStats};
pub use report::halted;
pub use select::{Selection, load, read_rules, split_item};

use std::sync::Arc;

use ir::diagnostic::Diagnostic;
use ir::{Module, verify};

use crate::error::Error;
use crate::greedy;
use crate::program::Program;
use crate::rules::engine::verify_declared_ops;
use crate::rules::{Engine, Index, Library, Stage};
use crate::saturate::{self, Limits};

/// Compiled rules. They can be applied to any number of programs, from any thread.
pub struct Rules {
    pub(crate) library: Arc<Library>,
    /// Each with the decision tree of its rules.
    pub(crate) stages: Vec<(Stage, Index)>,
    /// What the user should hear of, such as rules that were left out.
    pub(crate) remarks: Vec<Diagnostic>,
}

impl Rules {
    pub(crate) fn from_stages(library: Arc<Library>, stages: Vec<Stage>) -> Rules {
        let compile = |stage: Stage| {
            let index = Index::with_arms(&library, stage.rules(), |rule, arm| match stage {
                // The two directions would undo each other for ever.
                Stage::Greedy(_) => !arm.two_way,
                Stage::Egraph(..) => saturate::is_equality(rule, arm),
                Stage::Once(_) | Stage::Equalities(_) | Stage::Forbid(..) => true,
            });
            (stage, index)
        };
        Rules { stages: stages.into_iter().map(compile).collect(), library, remarks: Vec::new() }
    }

    /// Runs every stage, and neither verifies nor reports.
    pub(crate) fn run(&self, module: &mut Module, progress: &mut Progress<'_>) -> Result<(), Halt> {
        let engine = &mut Engine::new(&self.library, module);
        for (stage, index) in &self.stages {
            match stage {
                Stage::Greedy(rules) | Stage::Egraph(rules, _) if rules.is_empty() => {}
                Stage::Equalities(_) => {}
                Stage::Greedy(rules) => greedy::saturate(engine, rules, index, progress)?,
                Stage::Egraph(rules, limits) => saturate::run(engine, rules, index, Limits::new(limits), progress)?,
                Stage::Once(rules) => greedy::once(engine, rules, index, progress)?,
                Stage::Forbid(names, span) => {
                    let module = &*engine.module;
                    let left: Vec<_> =
                        module.walk(module.root()).filter(|&op| names.contains(&module.name(op))).collect();
                    if !left.is_empty() {
                        return Err(Halt::Forbidden(left, *span));
                    }
                }
            }
        }
        Ok(())
    }

    /// Rewrites `program`, and verifies the result.
    pub(crate) fn apply_with(&self, program: &mut Program, progress: &mut Progress<'_>) -> Result<(), Error> {
        verify_declared_ops(&self.library, &mut program.module).map_err(|violation| program.report(&violation))?;
        let before = progress.rewrites;
        match self.run(&mut program.module, progress) {
            Ok(()) | Err(Halt::Enough) if progress.rewrites == before => Ok(()),
            Ok(()) | Err(Halt::Enough) => verify::verify(&program.module).map_err(|violation| {
                let report = program.report(&violation).note("the input was valid, so a rule broke it");
                Error::failed_check([report.help("`--max-rewrites N` stops early, to find which")])
            }),
            Err(halt) => Err(report::halted(&self.library, program, halt)),
        }
    }
}
