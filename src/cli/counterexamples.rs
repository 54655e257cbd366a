//! Saves counterexamples as files, since a seed means another program once the generator changes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ir::diagnostic::{Diagnostic, Severity};
use itertools::Itertools;
use serde_json::{Value, json};

use super::claims::{Claims, Product};
use super::{npy, output, terminal};
use crate::error::Error;
use crate::fuzz::report::{Finding, Replay, printed};
use crate::lang::Library;

/// Tells our files from the user's: the first line of a module, and the comment of an archive.
const MARK: &str = "// Saved by `rewright fuzz`, which may replace this file.";

const SUFFIXES: [&str; 3] = ["mlir", "rewritten.mlir", "npz"];

/// How many of `NAME`, `NAME.2` and so on are tried.
const MOST_NAMES: usize = 100;

/// Whether a file that starts with `head` was saved here.
pub fn is_marked(head: &[u8], file: File) -> bool {
    head.starts_with(MARK.as_bytes()) || npy::has_comment(file, MARK)
}

#[derive(clap::Args)]
pub struct Saving {
    /// Where counterexamples are saved
    #[arg(long, value_name = "FOLDER", default_value = "counterexamples", value_hint = clap::ValueHint::DirPath)]
    save: PathBuf,

    /// Save no counterexample
    #[arg(long, conflicts_with = "save")]
    no_save: bool,
}

impl Saving {
    pub fn saver(&self, library: &Library, prints_json: bool) -> Result<Saver<'_>, Error> {
        let mut claims = Claims::default();
        claims.reads_rules(library);
        if prints_json {
            claims.claim(None, Product::Json)?;
        }
        Ok(Saver { folder: (!self.no_save).then_some(&self.save), claims })
    }
}

pub struct Saver<'a> {
    /// Without one, nothing is saved.
    pub folder: Option<&'a Path>,
    pub claims: Claims,
}

impl Saver<'_> {
    /// Shows a finding and saves its counterexample. Gives it as JSON.
    pub fn present(&mut self, finding: &Finding<'_>) -> Value {
        terminal::report([&finding.headline()]);
        finding.details().into_iter().for_each(terminal::say);
        let arm = if finding.rule.arms().len() > 1 { format!("-{}", finding.arm + 1) } else { String::new() };
        let mut json = finding_json(finding);
        self.save(&format!("{}{arm}", finding.rule.name), finding.replay().as_ref(), &mut json);
        json
    }

    /// Saves a counterexample that has been shown, and adds to `json` what came of that. A failure is only reported,
    /// so that it hides neither the verdict nor other findings.
    pub fn save(&mut self, name: &str, replay: Option<&Replay>, json: &mut Value) {
        let mut saved = Vec::new();
        let written = self.folder.zip(replay).map(|(folder, replay)| self.write(folder, name, replay, &mut saved));
        if !saved.is_empty() {
            terminal::say(format_args!("Saved as {}\n", saved.iter().join(", ")));
        }
        json["saved"] = json!(saved);
        if let Some(Err(error)) = written {
            let cause = error.diagnostics().iter().map(|diagnostic| &diagnostic.message).join("; ");
            let warning = Diagnostic::new(Severity::Warning, format!("saving this counterexample failed: {cause}"));
            terminal::report([&warning.help("name another folder with `--save`")]);
            json["save_error"] = cause.into();
        }
    }

    fn write(&mut self, folder: &Path, name: &str, replay: &Replay, saved: &mut Vec<String>) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(|error| Diagnostic::io("create", folder.display(), &error))?;
        let paths = self.free_paths(folder, name)?;
        for (path, module) in paths.iter().zip(std::iter::once(&replay.before).chain(&replay.after)) {
            output::write(Some(path), |out| write!(out, "{MARK}\n{module}"))?;
            saved.push(path.display().to_string());
        }
        let named = replay.arguments.iter().enumerate();
        let arrays = named.map(|(index, argument)| Some((format!("arg{index}"), argument.as_tensor()?.clone())));
        if let Some(arrays) = arrays.collect::<Option<Vec<_>>>().filter(|arrays| !arrays.is_empty()) {
            let [.., archive] = &paths;
            npy::write(archive, &arrays, MARK)?;
            saved.push(archive.display().to_string());
        }
        // What an earlier counterexample left must not pass for a part of this one.
        for stale in paths.iter().filter(|path| path.is_file() && !saved.contains(&path.display().to_string())) {
            fs::remove_file(stale).map_err(|error| Diagnostic::io("remove", stale.display(), &error))?;
        }
        Ok(())
    }

    /// Under the first name that neither a file of the user's nor another finding of this run has.
    fn free_paths(&mut self, folder: &Path, name: &str) -> Result<[PathBuf; 3], Error> {
        let mut claim = |stem: String| {
            let paths = SUFFIXES.map(|suffix| folder.join(format!("{stem}.{suffix}")));
            paths.iter().try_for_each(|path| self.claims.claim(Some(path), Product::Counterexample)).map(|()| paths)
        };
        claim(name.into())
            .or_else(|error| (2..=MOST_NAMES).find_map(|number| claim(format!("{name}.{number}")).ok()).ok_or(error))
    }
}

fn finding_json(finding: &Finding<'_>) -> Value {
    json!({
        "arm": finding.arm,
        "message": finding.headline().message,
        "program": finding.tally.refutation.as_ref().map(|refutation| printed(&refutation.case.before)),
        "test": finding.test_item(),
        "hints": finding.hints(),
        "rejected_by": finding.obstacle(),
    })
}
