//! Options that every command which loads rules shares.

use interp::Numerics;

use crate::driver::Selection;
use crate::driver::egraph::Driver;
use crate::lang::Stage;

#[derive(clap::Args)]
pub struct Settings {
    /// Override a `param` of the rules
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub values: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}

fn limit(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = setting(text)?;
    let value = value.parse().ok().filter(|&value| value > 0 && Stage::LIMITS.contains(&name.as_str()));
    Ok((name, value.ok_or("expected `nodes`, `rounds` or `segment`, with a positive integer")?))
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Choice {
    /// A .rw file or a bundled name, with an optional `:ITEM`; repeat it to run several in order
    #[arg(short, long, value_name = "RULES", default_value = "optimize")]
    rules: Vec<String>,

    /// Add these rules to the pipeline's own fixed points, at top priority
    #[arg(long, value_name = "RULES")]
    with: Vec<String>,

    /// Leave out a rule or a set
    #[arg(long, value_name = "RULE")]
    skip: Vec<String>,

    /// A library module that rules may import from
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub link: Vec<std::path::PathBuf>,

    #[command(flatten)]
    settings: Settings,

    /// The loosest rules that may run
    #[arg(long, value_name = "LEVEL", value_parser = super::choices::numerics(), default_value_t)]
    numerics: Numerics,

    /// How sets of rules are applied
    #[arg(long, value_parser = super::choices::driver(), default_value_t)]
    driver: Driver,

    /// The costs and forms of the backend: `xla-cpu`, which is the e-graph driver's default, `none` or a .rw file
    #[arg(long)]
    target: Option<String>,

    /// Override a limit of the e-graph: `nodes`, `rounds` or `segment`
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    egraph_limit: Vec<(String, i64)>,
}

impl Choice {
    pub fn selection(&self) -> Selection {
        Selection {
            rules: self.rules.clone(),
            with: self.with.clone(),
            skip: self.skip.clone(),
            settings: self.settings.values.clone(),
            numerics: self.numerics,
            linked: self.link.clone(),
            driver: self.driver,
            target: self.target.clone(),
            limits: self.egraph_limit.clone(),
            ..Selection::default()
        }
    }
}
