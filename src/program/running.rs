//! What runs and comparisons have to say, as reports that point into their programs.

use std::collections::BTreeSet;

use interp::{Agreement, Comparer, Comparison, Failure, Limits, functions, parameters};
use ir::diagnostic::Diagnostic;
use ir::ops::EvalError;
use ir::{Name, Op};
use itertools::Itertools;

use super::Program;
use crate::error::Error;

impl Program {
    /// Why a run of it stopped.
    pub(crate) fn report_failure(&self, failure: &Failure, limits: Limits) -> Error {
        let stopped = Diagnostic::error(format!("`{}` {}", self.module.name(failure.op), failure.error));
        let stopped = self.point_at(stopped, failure.op, "while running this op");
        let raise = |limit: String, flag: &str| format!("the limit is {limit}, and `{flag}` changes it");
        let help = match failure.error {
            EvalError::CheckFailed(_) => return Error::failed_check([stopped]),
            EvalError::Unsupported(_) | EvalError::Invalid(_) | EvalError::Deadlock | EvalError::BackendDefined => {
                return stopped.into();
            }
            EvalError::OutOfSteps => {
                format!("a loop may never end; {}", raise(limits.steps.to_string(), "--max-steps"))
            }
            EvalError::OutOfMemory | EvalError::Limit(_) => raise(format!("{} bytes", limits.memory), "--max-memory"),
            EvalError::TooDeep => raise(limits.call_depth.to_string(), "--max-depth"),
        };
        stopped.help(help).into()
    }

    /// The top-level function of this name, which must have a body.
    pub(crate) fn function(&self, name: &str) -> Result<Op, Error> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let found = self.module.lookup_in(self.module.body(), Name::new(name));
        found.filter(|&op| interp::is_defined(&self.module, op)).ok_or_else(|| {
            let names = functions(&self.module).map(|function| self.function_name(function).as_str());
            Diagnostic::error(format!("{} defines no function @{name}", self.source.name)).suggest(name, names).into()
        })
    }

    pub(crate) fn function_name(&self, function: Op) -> Name {
        self.module.symbol_name(function).unwrap_or_else(|| self.module.name(function))
    }

    /// The function that is named, or else `@main`, or else every public function.
    pub(crate) fn entry_points(&self, name: Option<&str>) -> Result<Vec<Op>, Error> {
        match (self.function(name.unwrap_or("main")), name) {
            (Err(_), None) => Ok(functions(&self.module).filter(|&op| !self.module.is_private(op)).collect()),
            (found, _) => Ok(vec![found?]),
        }
    }
}

/// Compares a function of the first program with the second's function of that name.
pub fn compare_programs(comparer: &Comparer, programs: [&Program; 2], function: Op) -> Result<Comparison, Error> {
    let [first, second] = programs;
    let name = first.function_name(function);
    let counterpart = second.function(name.as_str())?;
    let (ours, theirs) = (parameters(&first.module, function), parameters(&second.module, counterpart));
    if ours != theirs {
        let unlike = Diagnostic::error(format!("@{name} takes other arguments in each module"));
        let unlike = first.point_at(unlike, function, &format!("takes ({})", ours.iter().join(", ")));
        return Err(second.point_at(unlike, counterpart, &format!("takes ({})", theirs.iter().join(", "))).into());
    }
    let compared = comparer.compare((&first.module, function), (&second.module, counterpart));
    compared.map_err(|(side, failure)| programs[side].report_failure(&failure, comparer.limits))
}

/// For a difference that may come only of results that were made up for these ops.
pub fn made_up(name: Name, ops: &BTreeSet<String>) -> Diagnostic {
    let reason = format!("results differ, but those of {} were made up", ops.iter().join(", "));
    Diagnostic::error(format!("the comparison of @{name} is inconclusive: {reason}"))
        .help("an `op` item gives an op or a call a meaning")
}

/// Ends the sentence that two functions agree, if that is true only of a part of them.
pub fn exceptions(comparison: &Comparison) -> String {
    match comparison.untaken.len() {
        0 => String::new(),
        1 => ", apart from a branch or a loop body that never ran".into(),
        count => format!(", apart from {count} branches or loop bodies that never ran"),
    }
}

/// Why a comparison of the function `name` did not pass, if it did not.
pub fn objection(comparison: &Comparison, programs: [&Program; 2], name: Name, seed: u64) -> Option<Diagnostic> {
    let difference = match &comparison.verdict {
        Agreement::Same => return None,
        Agreement::Inconclusive(reason) => {
            let inconclusive = Diagnostic::error(format!("the comparison of @{name} is inconclusive: {reason}"));
            return Some(inconclusive.help("pass arguments that suit the function with `--input`"));
        }
        Agreement::MadeUp(_, ops) => return Some(made_up(name, ops)),
        Agreement::Different(difference) => difference,
    };
    let mut report = Diagnostic::error(format!("@{name} differs in {difference}"));
    for ((program, op), which) in programs.into_iter().zip(difference.ops).zip(["first", "second"]) {
        if let Some(op) = op {
            report = program.point_at(report, op, &format!("in the {which} module"));
        }
    }
    Some(match comparison.distribution {
        Some(distribution) => report.note(format!("arguments: {}, seed {seed}", distribution.describe())),
        None => report,
    })
}
