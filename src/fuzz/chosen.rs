//! From the names that a user gives to the rules and sets that are checked.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::driver::{Selection, split_item};
use crate::error::Error;
use crate::lang::{FileId, Library, RuleId, Stage, bundled_names};

/// The rules that a user names, or else all bundled ones.
pub struct Chosen {
    pub library: Arc<Library>,
    pub names: Vec<String>,
    pub selected: Vec<(FileId, Vec<Stage>)>,
}

impl Chosen {
    pub fn load(names: &[String], settings: &[(String, String)]) -> Result<Chosen, Error> {
        let rules = if names.is_empty() { bundled_names().into_iter().map_into().collect() } else { names.to_vec() };
        Chosen::of(&Selection { rules, settings: settings.to_vec(), ..Selection::default() })
    }

    pub fn of(selection: &Selection) -> Result<Chosen, Error> {
        let (library, selected) = selection.load()?;
        Ok(Chosen { library, names: selection.rules.iter().chain(&selection.with).cloned().collect(), selected })
    }

    /// A name stands for the rules that it runs and, unless it picks an item, all that the file and its topic folder hold.
    pub fn rules(&self) -> Vec<RuleId> {
        let library = &*self.library;
        let of_name = |(name, (file, stages)): (&String, &(FileId, Vec<Stage>))| {
            let folder = Path::new(&library.files[*file].source.name).with_extension("");
            let is_ours =
                |other: &FileId| other == file || Path::new(&library.files[*other].source.name).starts_with(&folder);
            let files = (0..library.files.len()).filter(is_ours).filter(|_| split_item(name).1.is_none());
            files
                .flat_map(|file| library.rules_and_facts_of(file))
                .chain(stages.iter().flat_map(Stage::rules).copied())
                .collect_vec()
        };
        self.names.iter().zip(&self.selected).flat_map(of_name).unique().collect()
    }

    /// Why a shard has no rule.
    pub fn why_none(&self, index: usize, count: usize) -> String {
        match self.rules().len() {
            0 => format!("there is no rule in {}", self.names.join(", ")),
            all => format!("shard {index}/{count} gets no rule, as there are only {all}"),
        }
    }
}

/// What of `name` is meant to run together, each with a name of its own: a set or pipeline or, in a user's file that has
/// none, all its rules. One rule that is picked out may be meant to run only once.
pub fn run_together(library: &Library, name: &str, file: FileId, stages: &[Stage]) -> Vec<(String, Vec<Stage>)> {
    let own = library.groups.iter().filter(|group| group.span.file == file).collect_vec();
    let is_declared = library.groups.iter().any(|group| group.stages == stages);
    let is_users_file = library.files[file].bundled.is_none() && split_item(name).1.is_none();
    match stages.iter().flat_map(Stage::rules).unique().count() {
        _ if is_users_file && !is_declared && !own.is_empty() => {
            // A set may be there for a pipeline to run once.
            let has_pipeline = own.iter().any(|group| !group.is_set);
            let outermost = own.into_iter().filter(|group| group.is_set != has_pipeline);
            outermost.map(|group| (format!("{name}:{}", group.name), group.stages.clone())).collect()
        }
        count if is_users_file && count > 0 || is_declared && count > 1 => vec![(name.into(), stages.to_vec())],
        _ => Vec::new(),
    }
}
