//! Rules that are ready to run, and running them stage by stage.

mod audit;
mod dialects;
pub mod egraph;
pub mod greedy;
mod layers;
mod progress;
mod report;
mod select;

pub use audit::Audit;
pub use dialects::{declarations_for, read};
pub use egraph::Driver;
pub use layers::show_composites;
pub use progress::{Halt, Observer, Progress, RuleStats};
pub use report::halted;
pub use select::{Selection, load, split_item};

use std::sync::{Arc, OnceLock};

use interp::Numerics;
use ir::diagnostic::Diagnostic;
use ir::ops::Registry;
use ir::{Module, Name, Op, verify};
use itertools::Itertools;
use mlir::text::CustomForm;

use self::egraph::Limits;
use self::layers::Layers;
use crate::error::Error;
use crate::lang::{Library, RuleId, Stage};
use crate::program::Program;
use crate::rewrite::{Index, Rewriter};

/// Compiled rules. They can be applied to any number of programs, from any thread.
pub struct Rules {
    pub(crate) library: Arc<Library>,
    /// Each with the decision tree of its rules.
    pub(crate) stages: Vec<(Stage, Index)>,
    /// The decision tree of all stages at once, for `find`.
    pub(crate) whole_index: OnceLock<Index>,
    /// The rules that match layers of neural networks, if there are any.
    pub(crate) layers: Option<Layers>,
    /// The rules that were named, with those that are skipped or too loose.
    pub(crate) written: Vec<RuleId>,
    pub(crate) numerics: Numerics,
    /// What the user should hear of, such as rules that were left out.
    pub(crate) remarks: Vec<Diagnostic>,
    /// Those that run for speed under the e-graph driver, but outside the e-graph.
    pub(crate) unweighed: Vec<RuleId>,
}

fn indexed(library: &Library, stages: Vec<Stage>) -> Vec<(Stage, Index)> {
    let compile = |stage: Stage| {
        let index = Index::with_arms(library, stage.rules(), |rule, arm| match stage {
            // The two directions would undo each other for ever.
            Stage::Greedy(_) => !arm.two_way,
            Stage::Egraph(..) => egraph::is_equality(rule, arm),
            Stage::Once(_) | Stage::Equalities(_) | Stage::Forbid(..) => true,
        });
        (stage, index)
    };
    stages.into_iter().map(compile).collect()
}

fn run_stages(
    library: &Library,
    stages: &[(Stage, Index)],
    module: &mut Module,
    progress: &mut Progress<'_>,
) -> Result<(), Halt> {
    let rewriter = &mut Rewriter::new(library, module);
    for (stage, index) in stages {
        match stage {
            Stage::Greedy(rules) | Stage::Egraph(rules, _) if rules.is_empty() => {}
            Stage::Equalities(_) => {}
            Stage::Greedy(rules) => greedy::run(rewriter, rules, index, progress)?,
            Stage::Egraph(rules, limits) => egraph::run(rewriter, rules, index, Limits::new(limits), progress)?,
            Stage::Once(rules) => greedy::once(rewriter, rules, index, progress)?,
            Stage::Forbid(names, span) => {
                let module = &*rewriter.module;
                let left: Vec<_> = module.walk(module.root()).filter(|&op| names.contains(&module.name(op))).collect();
                if !left.is_empty() {
                    return Err(Halt::Forbidden(left, *span));
                }
            }
        }
    }
    Ok(())
}

impl Rules {
    pub(crate) fn from_stages(library: Arc<Library>, stages: Vec<Stage>) -> Rules {
        Rules {
            written: stages.iter().flat_map(Stage::rules).copied().collect(),
            stages: indexed(&library, stages),
            library,
            whole_index: OnceLock::new(),
            layers: None,
            numerics: Numerics::FastMath,
            remarks: Vec::new(),
            unweighed: Vec::new(),
        }
    }

    /// The rules of all stages, each once.
    pub(crate) fn running(&self) -> Vec<RuleId> {
        self.stages.iter().flat_map(|(stage, _)| stage.rules()).copied().unique().collect()
    }

    /// Runs every stage, and neither verifies nor reports.
    pub(crate) fn run(&self, module: &mut Module, progress: &mut Progress<'_>) -> Result<(), Halt> {
        let Some(layers) = &self.layers else { return run_stages(&self.library, &self.stages, module, progress) };
        let (before, after) = self.stages.split_at(layers.position);
        run_stages(&self.library, before, module, progress)?;
        layers.run(&self.library, module, progress)?;
        run_stages(&self.library, after, module, progress)
    }

    /// `program` as the rules on layers see it, if there are any.
    pub(crate) fn with_layers(&self, program: &Program) -> Result<Option<Program>, Error> {
        let Some(layers) = &self.layers else { return Ok(None) };
        let mut shown = program.clone();
        shown.module.registry = Arc::clone(&self.library.registry);
        layers.show(&self.library, &mut shown.module).map_err(|halt| halted(&self.library, program, halt))?;
        Ok(Some(shown))
    }

    /// Rewrites `program`, and verifies the result.
    pub(crate) fn apply_with(&self, program: &mut Program, progress: &mut Progress<'_>) -> Result<(), Error> {
        let own = std::mem::replace(&mut program.module.registry, Arc::clone(&self.library.registry));
        let applied = self.admit(program, &own).and_then(|()| self.run_verified(program, progress));
        // What the rules build must print in its own syntax.
        let has_format = |&name: &Name| {
            self.library.def(name).interfaces.get::<CustomForm>().is_some()
                && own.def(name).interfaces.get::<CustomForm>().is_none()
        };
        let mut printing = Arc::clone(&own);
        for name in self.library.declarations.keys().copied().filter(has_format) {
            Arc::make_mut(&mut printing).define(self.library.def(name).clone());
        }
        program.module.registry = printing;
        applied
    }

    /// Verifies the ops that these rules know, and that were not known when the program was `read`.
    fn admit(&self, program: &Program, read: &Arc<Registry>) -> Result<(), Error> {
        let module = &program.module;
        if Arc::ptr_eq(read, &module.registry) {
            return Ok(());
        }
        let is_new = |&op: &Op| module.def(op).provenance != read.def(module.name(op)).provenance;
        let new: Vec<Op> = module.walk(module.root()).filter(is_new).collect();
        if let Some(&op) = new.iter().find(|&&op| module.def(op).is_native()) {
            let report =
                Diagnostic::error(format!("the program was read without the dialect `{}`", module.name(op).dialect()));
            return Err(program.point_at(report, op, "the rules know this op").into());
        }
        if new.is_empty() {
            Ok(())
        } else {
            verify::verify(module).map_err(|violation| program.report(&violation).into())
        }
    }

    fn run_verified(&self, program: &mut Program, progress: &mut Progress<'_>) -> Result<(), Error> {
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
