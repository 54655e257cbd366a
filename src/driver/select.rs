//! From the names on a command line to compiled rules.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use draw::Recipe;
use interp::Numerics;
use ir::diagnostic::{Diagnostic, Severity};
use ir::ops::{Dialect, Registry};
use itertools::Itertools;

use super::Rules;
use super::egraph::{self, Driver};
use super::layers::{self, Layers};
use crate::encoding::is_rule_file;
use crate::error::Error;
use crate::lang::library::Rule;
use crate::lang::{FileId, Library, Loader, Native, Needs, RuleId, Stage, read_rules};
use crate::rewrite::link;

/// Which rules to run. Each name is a `.rw` path or a bundled name, with an optional `:ITEM`.
#[derive(Clone, Default)]
pub struct Selection {
    /// They run in this order.
    pub rules: Vec<String>,
    /// Added to every fixed point, at top priority.
    pub with: Vec<String>,
    /// Rules or sets to leave out, by their own names.
    pub skip: Vec<String>,
    /// Rules or sets that run whatever `numerics` says.
    pub allow: Vec<String>,
    /// Values for `param`s.
    pub settings: Vec<(String, String)>,
    /// The loosest rules that may run.
    pub numerics: Numerics,
    pub driver: Driver,
    /// A file of costs and of forms that suit one backend, or `none`. The e-graph driver has a default.
    pub target: Option<String>,
    /// They override the limits of every e-graph stage.
    pub limits: Vec<(String, i64)>,
    /// Paths, with the text that stands for each.
    pub texts: Vec<(String, String)>,
    pub natives: Vec<Native>,
    /// Besides the bundled ones.
    pub dialects: Vec<Dialect>,
    /// Modules that rules may import from.
    pub linked: Vec<PathBuf>,
    /// Whether the tests of bundled files are wanted too.
    pub needs_tests: bool,
    /// Whether the process only applies them and ends, so that bundled rules which will not run need not be read.
    pub only_applies: bool,
}

/// Splits off `:ITEM`. A colon elsewhere belongs to the path.
pub fn split_item(name: &str) -> (&str, Option<&str>) {
    let is_item = |(_, item): &(&str, &str)| item.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    name.rsplit_once(':').filter(is_item).map_or((name, None), |(file, item)| (file, Some(item)))
}

/// A library, with the file that each name means and the stages that it runs.
type Loaded<L = Arc<Library>> = (L, Vec<(FileId, Vec<Stage>)>);

/// What tests and the fuzzer link, so that rules which import have something to.
const SAMPLE_LIBRARY: &str = "func.func @linked_identity(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }";

/// Loads and checks some rules together, to be tested or looked at.
pub fn load(names: &[String], settings: &[(String, String)]) -> Result<Loaded, Error> {
    Selection { rules: names.to_vec(), settings: settings.to_vec(), ..Selection::default() }.load()
}

impl Selection {
    /// As [`load`], for `rules` and then `with`.
    pub fn load(&self) -> Result<Loaded, Error> {
        let names = self.rules.iter().chain(&self.with).cloned().collect_vec();
        let (library, selected) = self.check(self.loader(&names, true)?, &names)?;
        let sample = Library { linked: vec![SAMPLE_LIBRARY.as_bytes().into()], ..library };
        Ok((link(sample), selected))
    }

    fn loader(&self, names: &[String], needs_tests: bool) -> Result<Loader<'static>, Error> {
        let mut loader = Loader::new(&read_rules);
        (loader.natives, loader.skips_bundled_tests) = (self.natives.clone(), !needs_tests);
        let picks_by_name =
            !self.skip.is_empty() || !self.settings.is_empty() || names.iter().any(|name| split_item(name).1.is_some());
        let equalities = self.driver == Driver::Egraph || picks_by_name;
        loader.needs = self.only_applies.then_some(Needs { numerics: self.numerics, equalities });
        for dialect in &self.dialects {
            register(Arc::make_mut(loader.registry.get_or_insert_with(|| Arc::clone(dialects::bundled()))), dialect)?;
        }
        for (path, text) in &self.texts {
            loader.load_text(Path::new(path), text.clone());
        }
        // The user's files come first, so that what they import is whole.
        let files = names.iter().map(|name| split_item(name).0).sorted_by_key(|file| !is_rule_file(file));
        Error::gather(files.map(|file| Ok(loader.load(file)?)))?;
        Ok(loader)
    }

    fn check(&self, mut loader: Loader<'_>, names: &[String]) -> Result<Loaded<Library>, Error> {
        let files = Error::gather(names.iter().map(|name| Ok(loader.load(split_item(name).0)?)))?;
        let (library, errors) = loader.check(&self.settings);
        if !errors.is_empty() {
            return Err(errors.into());
        }
        let select = |(file, name): (FileId, &String)| Ok((file, library.select(file, split_item(name).1)?));
        let selected = Error::gather(files.into_iter().zip(names).map(select))?;
        Ok((library, selected))
    }

    pub fn compile(&self) -> Result<Rules, Error> {
        let mut names = self.rules.iter().chain(&self.with).cloned().chain(self.target_file()).collect_vec();
        let loader = self.loader(&names, self.needs_tests)?;
        let named = names.len();
        if loader.user_imports(layers::DECLARATIONS) {
            names.extend(layers::PIPELINES.map(String::from));
        }
        let (mut library, mut selected) = self.check(loader, &names)?;
        let around = selected.split_off(named).into_iter().map(|(_, stages)| stages).collect_array();
        library.linked = Error::gather(self.linked.iter().map(|path| read_library(path)))?;
        for (name, (_, stages)) in names.iter().zip(&mut selected) {
            // A rule that changes results runs only when an item that holds it is asked for.
            if split_item(name).1.is_none() {
                retain(stages, |rule| library.rules[rule].changes_results.is_none());
            }
        }
        let mut chosen =
            selected.iter().flat_map(|(_, stages)| stages).flat_map(Stage::rules).map(|&it| &library.rules[it]);
        if let Some(fact) = chosen.find(|rule| rule.fact().is_some()) {
            return Err(Diagnostic::error(format!("`{}` is a fact, which rewrites nothing", fact.name)).into());
        }
        let mut rules_from = |first: usize| {
            let stages = selected.drain(first..).flat_map(|(_, stages)| stages).collect_vec();
            stages.iter().flat_map(Stage::rules).copied().collect_vec()
        };
        let (forms, added) = (rules_from(self.rules.len() + self.with.len()), rules_from(self.rules.len()));
        let mut stages: Vec<Stage> = selected.into_iter().flat_map(|(_, stages)| stages).collect();
        add_to(&mut stages, &added, &forms);
        let mut unweighed = Vec::new();
        if self.driver == Driver::Egraph {
            stages = with_egraphs(&library, with_lists_deferred(stages), &mut unweighed);
        }
        for stage in &mut stages {
            if let Stage::Egraph(_, limits) = stage {
                limits.extend(self.limits.iter().cloned());
            }
        }
        let skipped = Error::gather(self.skip.iter().map(|name| named_rules(&library, name)))?.concat();
        let written = stages.iter().flat_map(Stage::rules).copied().unique().collect_vec();
        let allowed = Error::gather(self.allow.iter().map(|name| named_rules(&library, name)))?.concat();
        let is_too_loose = |rule: RuleId| {
            let Rule { numerics, changes_results, .. } = &library.rules[rule];
            *numerics > self.numerics && changes_results.is_none() && !allowed.contains(&rule)
        };
        let too_loose = written.iter().copied().filter(|&rule| !skipped.contains(&rule) && is_too_loose(rule));
        let remarks = too_loose.filter_map(|rule| left_out(&library, rule)).collect();
        let runs = |rule| !skipped.contains(&rule) && !is_too_loose(rule);
        retain(&mut stages, runs);
        let around = around.map(|[mut wrap, unwrap, sweep]| {
            add_to(&mut wrap, &added, &[]);
            retain(&mut wrap, runs);
            [wrap, unwrap, sweep]
        });
        let library = link(library);
        let layers = around.and_then(|pipelines| Layers::new(&library, &stages, pipelines));
        Ok(Rules {
            layers,
            remarks,
            unweighed,
            written,
            numerics: self.numerics,
            ..Rules::from_stages(library, stages)
        })
    }

    fn target_file(&self) -> Option<String> {
        match self.target.as_deref().or((self.driver == Driver::Egraph).then_some("xla-cpu"))? {
            "none" => None,
            path if path.ends_with(".rw") => Some(path.into()),
            name => Some(format!("targets/{name}")),
        }
    }
}

/// Puts `first` at the head of each fixed point, and `forms` among the rules of its e-graph.
fn add_to(stages: &mut [Stage], first: &[RuleId], forms: &[RuleId]) {
    for stage in stages {
        match stage {
            Stage::Greedy(rules) => *rules = first.iter().chain(&*rules).copied().unique().collect(),
            Stage::Equalities(rules) if !rules.is_empty() => rules.extend(forms),
            _ => {}
        }
    }
}

fn register(registry: &mut Registry, dialect: &Dialect) -> Result<(), Error> {
    if let Some(def) = dialect.ops().iter().find(|def| Recipe::is_missing(def)) {
        let report = Diagnostic::error(format!("`{}` must say how the fuzzer draws it", def.name));
        return Err(report.help("`.drawn(draw::guess)` will do for a start").into());
    }
    registry.register(dialect.clone()).map_err(|reason| Diagnostic::error(reason.to_string()).into())
}

/// Checked here, so that its errors point into it.
fn read_library(path: &Path) -> Result<Arc<[u8]>, Error> {
    let bytes = crate::encoding::read_file(path)?;
    crate::Program::from_bytes(&path.display().to_string(), bytes.clone()).map(|_| bytes.into())
}

/// Moves each `{egraph: …}` list, with a copy of its stage, past the last empty one.
fn with_lists_deferred(mut stages: Vec<Stage>) -> Vec<Stage> {
    let Some(last) = stages.iter().rposition(|stage| matches!(stage, Stage::Equalities(more) if more.is_empty()))
    else {
        return stages;
    };
    let mut deferred = Vec::new();
    for at in 1..last {
        if let [own, Stage::Equalities(more)] = &mut stages[at - 1..=at]
            && !more.is_empty()
        {
            deferred.extend([own.clone(), Stage::Equalities(std::mem::take(more))]);
        }
    }
    stages.splice(last + 1..last + 1, deferred);
    stages
}

/// Follows each fixed point with an e-graph of its rules. If one follows it already, the rules join that.
/// Further rules that no e-graph can run join the fixed point, and are `unweighed`.
fn with_egraphs(library: &Library, stages: Vec<Stage>, unweighed: &mut Vec<RuleId>) -> Vec<Stage> {
    let has_equality =
        |&id: &RuleId| library.rules[id].arms().iter().any(|arm| egraph::is_equality(&library.rules[id], arm));
    let (mut all, mut stages) = (Vec::new(), stages.into_iter().peekable());
    while let Some(stage) = stages.next() {
        let Stage::Greedy(own) = stage else {
            all.push(stage);
            continue;
        };
        let more = stages.next_if(|next| matches!(next, Stage::Equalities(_)));
        let more = if let Some(Stage::Equalities(more)) = more { more } else { Vec::new() };
        let others = more.iter().copied().filter(|rule| !has_equality(rule)).collect_vec();
        all.push(Stage::Greedy(own.iter().chain(&others).copied().unique().collect()));
        unweighed.extend(others);
        let rules = own.into_iter().chain(more.into_iter().filter(has_equality)).unique().collect_vec();
        if let Some(Stage::Egraph(own, _)) = stages.peek_mut() {
            *own = rules.iter().chain(&*own).copied().unique().collect();
        } else if rules.iter().any(has_equality) {
            all.push(Stage::Egraph(rules, Vec::new()));
        }
    }
    all
}

fn retain(stages: &mut [Stage], keep: impl Fn(RuleId) -> bool) {
    stages.iter_mut().filter_map(Stage::rules_mut).for_each(|rules| rules.retain(|&rule| keep(rule)));
}

/// Every loaded rule with this name, or in a set or a bundled file with this name.
fn named_rules(library: &Library, written: &str) -> Result<Vec<RuleId>, Error> {
    let name = written.rsplit(':').next().unwrap_or(written).replace('-', "_");
    let rules = library.rules.iter().enumerate().map(|(id, rule)| (rule.name.clone(), vec![id]));
    let groups = library
        .groups
        .iter()
        .map(|group| (group.name.clone(), group.stages.iter().flat_map(Stage::rules).copied().collect()));
    let files = library
        .files
        .iter()
        .enumerate()
        .filter_map(|(id, file)| Some((file.bundled.as_ref()?.replace('-', "_"), library.rules_of(id))));
    let known: Vec<(String, Vec<RuleId>)> = rules.chain(groups).chain(files).collect();
    if known.iter().all(|(other, _)| *other != name) {
        let report = Diagnostic::error(format!("there is no rule or set `{written}`"));
        return Err(report.suggest(&name, known.iter().map(|(name, _)| name)).into());
    }
    Ok(known.into_iter().filter(|(other, _)| *other == name).flat_map(|(_, rules)| rules).collect())
}

/// Says that a rule of the user's own does not run.
fn left_out(library: &Library, rule: RuleId) -> Option<Diagnostic> {
    let rule = &library.rules[rule];
    rule.span.filter(|span| library.files[span.file].bundled.is_none())?;
    Some(Diagnostic::new(
        Severity::Note,
        format!("`{}` is skipped; it needs `--numerics {}`", rule.name, rule.numerics),
    ))
}
