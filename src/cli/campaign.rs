//! The part of `rewright fuzz` that runs whole sets.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use interp::Numerics;
use itertools::Itertools;

use super::counterexamples::Saver;
use super::{output, terminal};
use crate::driver::egraph::Driver;
use crate::driver::{Selection, split_item};
use crate::error::Error;
use crate::fuzz::sets::{Campaign, Extent};
use crate::fuzz::tally::Verdict;
use crate::lang::{FileId, Library, Stage};

pub const DEFAULT_PROGRAMS: u64 = 500;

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

/// A campaign on the stages that `apply --driver egraph` runs for `name`.
pub fn under_egraph(name: &str, settings: &[(String, String)]) -> Result<Campaign, Error> {
    let (rules, settings) = (vec![name.into()], settings.to_vec());
    let selection = Selection {
        rules,
        settings,
        numerics: Numerics::FastMath,
        driver: Driver::Egraph,
        needs_tests: true,
        ..Selection::default()
    };
    let rules = selection.compile()?;
    Ok(Campaign::new(&rules.library, &rules.stages.into_iter().map(|(stage, _)| stage).collect_vec()))
}

/// When a set gets a JSON object.
#[derive(Clone, Copy, PartialEq)]
pub enum Json {
    Never,
    OnFailure,
    Always,
}

/// Runs a campaign on each set, for an equal share of `time`, and gives their verdicts.
pub fn run(
    sets: &[(&str, Campaign)],
    extent: Extent,
    time: Option<Duration>,
    json: Json,
    saver: &mut Saver<'_>,
) -> Result<Vec<Verdict>, Error> {
    let mut verdicts = Vec::new();
    for &(name, ref campaign) in sets {
        let deadline = time.map(|time| Instant::now() + time / sets.len() as u32);
        let style = ProgressStyle::with_template("{spinner} {msg} as a whole: {pos} programs, {elapsed}");
        let bar = ProgressBar::no_length()
            .with_style(style.unwrap_or(ProgressStyle::default_spinner()))
            .with_message(name.to_owned());
        let mut report = campaign.run(Extent { deadline, ..extent }, &|done| bar.inc(done as u64));
        bar.finish_and_clear();
        for found in &mut report.found {
            terminal::report([&found.diagnostic]);
            terminal::say(&found.evidence);
            saver.save(&file_name(name), Some(&found.replay), &mut found.json);
        }
        terminal::say(format_args!("{name} as a whole: {report}"));
        if json == Json::Always || json == Json::OnFailure && !report.found.is_empty() {
            output::write(None, |out| writeln!(out, "{}", report.to_json(name)))?;
        }
        verdicts.push(report.verdict());
    }
    Ok(verdicts)
}

/// What the counterexamples of a set are saved as. No rule's have such a name.
fn file_name(set: &str) -> String {
    let (file, item) = split_item(set);
    format!("{}-whole", item.map_or(Path::new(file).file_stem().unwrap_or_default().to_string_lossy(), Into::into))
}
