//! What `apply --prove` says at its end.

use ir::diagnostic::Diagnostic;
use itertools::Itertools;
use symbolic::Gap;

use super::{solvers, terminal};
use crate::error::Error;
use crate::fuzz::report::Finding;
use crate::fuzz::tally::Tally;
use crate::lang::Library;
use crate::prove::validate::Validator;

/// Fails if a rewrite was refuted.
pub fn check(library: &Library, validator: &mut Validator<'_>) -> Result<(), Error> {
    let Some((number, arm, refutation)) = validator.refuted.take() else { return Ok(()) };
    let (rule, tally) = (&library.rules[arm.rule], Tally { refutation: Some(*refutation), ..Tally::default() });
    let finding = Finding { library, rule, arm: arm.arm, tally: &tally };
    terminal::report([&finding.headline()]);
    finding.details().into_iter().for_each(terminal::say);
    let report =
        Diagnostic::error(format!("rewrite {number} is refuted, by the rule `{}` on the ops above", rule.name));
    Err(Error::failed_check([report.help(format!("`--max-rewrites {}` stops just before it", number - 1))]))
}

pub fn summarize(library: &Library, validator: &Validator<'_>) {
    let wanting = validator.unproved.iter().filter(|((_, why), _)| *why == Gap::NeedsSolver.to_string());
    terminal::report(&solvers::wanted(wanting.map(|(_, count)| count).sum(), "rewrites"));
    let by =
        Some(validator.solvers.iter().join(" and ")).filter(|it| !it.is_empty()).map(|it| format!(", some by {it}"));
    let (proved, all) = (validator.proved, validator.rewrites());
    terminal::say(format_args!("{proved} of {all} rewrites are proved for all inputs{}", by.unwrap_or_default()));
    for ((rule, why), count) in validator.unproved.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count)) {
        terminal::say(format_args!("{count:>7} by `{}` not: {why}", library.rules[*rule].name));
    }
}
