//! `--report`: one HTML page, with no script and nothing to fetch. Its size follows the number of
//! rules, not of ops.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use ir::diagnostic::Source;
use ir::{Module, Name, Value};
use itertools::Itertools;

use super::Savings;
use super::{change, graph, place};
use crate::driver::RuleStats;
use crate::lang::{ArmId, Library, RuleId};
use crate::rewrite::Plan;

const SAMPLES_OF_A_RULE: usize = 3;

/// Gathers what the page shows while rules run.
#[derive(Default)]
pub struct Page {
    /// How often each op occurs, before and after.
    ops: BTreeMap<Name, [usize; 2]>,
    /// As HTML.
    samples: BTreeMap<RuleId, Vec<String>>,
}

/// Makes text from a program or a rule safe in an element or a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

impl Page {
    /// What every page starts with. It tells an earlier report from a file that must not be replaced.
    pub const OPENING: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>rewright: "#;

    pub fn count_before(&mut self, module: &Module) {
        self.count(module, 0);
    }

    pub fn count_after(&mut self, module: &Module) {
        self.count(module, 1);
    }

    fn count(&mut self, module: &Module, column: usize) {
        for (name, count) in module.walk(module.root()).skip(1).map(|op| module.name(op)).counts() {
            self.ops.entry(name).or_default()[column] += count;
        }
    }

    pub fn record(&mut self, module: &Module, source: &Source, arm: ArmId, plan: &Plan) {
        let samples = self.samples.entry(arm.rule).or_default();
        if samples.len() == SAMPLES_OF_A_RULE {
            return;
        }
        let (old, new) = change(module, plan);
        let results: Vec<Value> =
            plan.replacements.iter().flat_map(|replacement| replacement.values.iter().flatten().copied()).collect();
        let (before, after) = (graph::draw(module, &old, &[], "old"), graph::draw(module, &new, &results, "new"));
        let place = escape(&place::of(source, module, plan.matched[0]));
        samples.push(format!("<figure><figcaption>{place}</figcaption><div><h4>Before</h4>{before}</div><div><h4>After</h4>{after}</div></figure>"));
    }

    pub fn write(
        &self,
        out: &mut dyn Write,
        title: &str,
        library: &Library,
        stats: &[RuleStats],
        savings: Option<&Savings>,
    ) -> io::Result<()> {
        let (title, style) = (escape(title), include_str!("page.css"));
        let total = |column: usize| self.ops.values().map(|counts| counts[column]).sum::<usize>();
        let rules = (0..stats.len())
            .filter(|&rule| stats[rule].rewrites > 0)
            .sorted_by_key(|&rule| Reverse(stats[rule].rewrites))
            .collect_vec();
        let rewrites: usize = stats.iter().map(|stats| stats.rewrites).sum();
        writeln!(out, "{}{title}</title><style>{style}</style><h1>{title}</h1>", Page::OPENING)?;
        writeln!(out, "<p>{} ops became {}, in {rewrites} rewrites by {} rules.</p>", total(0), total(1), rules.len())?;

        writeln!(out, "<main><section><h2>Ops</h2><table><tr><th>Op<th>Before<th>After<th>Change")?;
        for (name, &[before, after]) in
            self.ops.iter().sorted_by_key(|(_, [before, after])| Reverse(*before.max(after)))
        {
            let change = if before == after { String::new() } else { format!("{:+}", after as i64 - before as i64) };
            writeln!(out, "<tr><td><code>{}</code><td>{before}<td>{after}<td>{change}", escape(name.as_str()))?;
        }
        writeln!(out, "</table></section><section><h2>Rules</h2><table><tr><th>Rule<th>Numerics<th>Rewrites")?;
        for &id in &rules {
            let (name, numerics) = (escape(&library.rules[id].name), library.rules[id].numerics);
            writeln!(
                out,
                r##"<tr><td><a href="#rule{id}"><code>{name}</code></a><td>{numerics}<td>{}"##,
                stats[id].rewrites
            )?;
        }
        writeln!(out, "</table></section></main>")?;
        if let Some(Savings { summary, rows }) = savings {
            writeln!(
                out,
                "<h2>Where time is saved</h2><p>{}</p><table><tr><th>Place<th>Rules<th>Share",
                escape(summary)
            )?;
            for [share, place, rules] in rows {
                writeln!(out, "<tr><td>{}<td><code>{}</code><td>{share}", escape(place), escape(rules))?;
            }
            writeln!(out, "</table>")?;
        }
        writeln!(out, "<h2>Sample rewrites</h2>")?;
        for &id in &rules {
            let (name, doc) = (escape(&library.rules[id].name), escape(&library.rules[id].doc));
            let samples = self.samples.get(&id).map(|samples| samples.join("\n")).unwrap_or_default();
            writeln!(out, r#"<article id="rule{id}"><h3><code>{name}</code></h3><p>{doc}</p>{samples}</article>"#)?;
        }
        Ok(())
    }
}
