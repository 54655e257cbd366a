//! The public way to see what rules do to a program.

use std::sync::Arc;

use ir::diagnostic::Diagnostic;

use crate::driver::{Halt, Progress, Rules, halted, show_composites};
use crate::error::Error;
use crate::explain::{self, Record, place};
use crate::fuzz::spell::{self, Spelling};
use crate::program::Program;
use crate::rewrite::{Index, Plan, Rewriter};

/// One place where an arm would apply.
#[derive(Debug)]
#[non_exhaustive]
pub struct Found {
    pub rule: String,
    /// Counted from 1.
    pub arm: usize,
    /// Of the module's text.
    pub line: Option<usize>,
    /// That line, and the line of the source that the op came from.
    pub place: String,
    /// The names that the arm binds, each with what it stands for.
    pub bindings: Vec<(String, String)>,
}

/// How often a rule fires, or why it does not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Explanation {
    pub rule: String,
    pub rewrites: usize,
    /// As `rewright explain` shows them, with the nearest miss first.
    pub reports: Vec<String>,
}

impl Rules {
    /// As `rewright find`.
    pub fn find(&self, program: &Program) -> Result<Vec<Found>, Error> {
        let index = self.whole_index.get_or_init(|| Index::new(&self.library, &self.running()));
        let mut found = self.find_by(index, program.clone())?;
        if let Some((layers, shown)) = self.layers.as_ref().zip(self.with_layers(program)?) {
            found.extend(self.find_by(&layers.index, shown)?);
        }
        Ok(found)
    }

    fn find_by(&self, index: &Index, mut program: Program) -> Result<Vec<Found>, Error> {
        program.module.registry = Arc::clone(&self.library.registry);
        let matches = explain::find(&mut Rewriter::new(&self.library, &mut program.module), index);
        let matches = matches.map_err(|(arm, fault)| halted(&self.library, &program, Halt::Fault(Some(arm), fault)))?;
        let locate = |found: explain::Match| Found {
            rule: self.library.rules[found.arm.rule].name.clone(),
            arm: found.arm.arm + 1,
            line: place::line(&program.source, &program.module, found.ops[0]),
            place: place::of(&program.source, &program.module, found.ops[0]),
            bindings: found.bindings,
        };
        Ok(matches.into_iter().map(locate).collect())
    }

    /// As `rewright explain`: for the rule of this name, or else for all that are not bundled.
    pub fn explain(&self, program: &Program, rule: Option<&str>) -> Result<Vec<Explanation>, Error> {
        let accounts = explain::explain(self, &explain::subjects(self, rule)?, program)?.into_iter();
        let explanations = accounts.map(|account| Explanation {
            rule: self.library.rules[account.rule].name.clone(),
            rewrites: account.rewrites,
            reports: account.reports.iter().map(Diagnostic::to_string).collect(),
        });
        Ok(explanations.collect())
    }

    /// The HTML page that `apply --report` writes.
    pub fn report(&self, program: &Program) -> Result<String, Error> {
        let mut programs = [program.clone()];
        let mut record = Record::new(self, &program.source, &programs, true);
        let mut observe = |rewriter: &Rewriter<'_>, arm, plan: &Plan| record.see(rewriter.module, arm, plan);
        let mut progress = Progress { observer: Some(&mut observe), ..Progress::new(&self.library) };
        self.apply_with(&mut programs[0], &mut progress)?;
        let (Progress { rules: stats, egraph, .. }, mut html) = (progress, Vec::new());
        let written = record.write_page(&mut html, &programs, &stats, &egraph);
        written.map_err(|error| Diagnostic::io("write", "the report", &error))?;
        Ok(String::from_utf8_lossy(&html).into_owned())
    }

    /// The body of `@main` in the rule language, if that can say it. A composite that names an `nn` op is that op, if
    /// these rules know it.
    pub fn spell(&self, program: &Program) -> Option<Spelling> {
        let mut module = program.module.clone();
        module.registry = Arc::clone(&self.library.registry);
        show_composites(&self.library, &mut module);
        spell::function(&self.library, &mut module)
    }
}
