//! Reports that point at both a rule and the program.

use ir::Op;
use ir::diagnostic::Diagnostic;
use itertools::Itertools;

use super::Halt;
use crate::error::Error;
use crate::lang::{ArmId, Library};
use crate::program::Program;
use crate::rewrite::{Fault, FaultKind};

/// More labels than this only bury the first.
const MOST_OPS_SHOWN: usize = 8;

pub fn halted(library: &Library, program: &Program, halt: Halt) -> Error {
    match halt {
        Halt::Enough => Error::failed_check([]),
        Halt::Fault(arm, fault) => match fault.kind {
            FaultKind::Refusal => Error::failed_check([faulted(library, program, arm, &fault)]),
            FaultKind::Mistake | FaultKind::Limit => faulted(library, program, arm, &fault).into(),
        },
        Halt::Loop(arms, op) => {
            let names = arms.iter().map(|arm| format!("`{}`", library.rules[arm.rule].name)).unique().join(", ");
            let mut report = Diagnostic::error(format!("these rules never stop rewriting: {names}"));
            for arm in arms.iter().filter_map(|arm| library.rules[arm.rule].arms().get(arm.arm)) {
                report = library.label(report, arm.span, "keeps applying");
            }
            let report = show_ops(program, report, op.as_slice(), "last here");
            Error::failed_check([
                report.help("one undoes another, or matches its own output; a guard can break the tie")
            ])
        }
        Halt::Forbidden(ops, span) => {
            let names = ops.iter().map(|&op| format!("`{}`", program.module.name(op))).unique().join(", ");
            let report = Diagnostic::error(format!("no rule removed {names}; {} left", ops.len()));
            Error::failed_check([library.label(
                show_ops(program, report, &ops, "this is left"),
                span,
                "forbidden here",
            )])
        }
    }
}

fn faulted(library: &Library, program: &Program, arm: Option<ArmId>, fault: &Fault) -> Diagnostic {
    let rule = arm.map_or("a built-in rule".into(), |arm| format!("the rule `{}`", library.rules[arm.rule].name));
    let mut report = Diagnostic::error(match fault.kind {
        FaultKind::Refusal => format!("{rule} refuses this input: {}", fault.message),
        _ => format!("{rule} {}", fault.message),
    });
    if let Some(&span) = fault.spans.first().filter(|span| span.end > span.start) {
        report = library.label(report, span, "here");
    }
    show_ops(program, report, &fault.ops, "matched")
}

pub(super) fn show_ops(program: &Program, report: Diagnostic, ops: &[Op], label: &str) -> Diagnostic {
    let present =
        ops.iter().copied().filter(|&op| op.index() < program.module.op_bound() && !program.module.is_erased(op));
    let places = present.unique_by(|&op| program.module.offset(op).ok_or(op));
    places.take(MOST_OPS_SHOWN).fold(report, |report, op| program.point_at(report, op, label))
}
