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
