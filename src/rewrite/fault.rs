//! How matching and evaluation end early.

use ir::ops::Invalid;
use ir::{Name, Op, Type};

use super::Val;
use crate::lang::tree::Span;

/// A rule went wrong, as opposed to not matching.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// Where in the rule, innermost first.
    pub spans: Vec<Span>,
    /// The ops that were matched, roots first.
    pub ops: Vec<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An ill-typed replacement, or an expression applied to the wrong kind of thing.
    Mistake,
    /// The rule called `fail`.
    Refusal,
    Limit,
}

/// Why an expression has no value.
#[derive(Debug)]
pub enum Stop {
    /// A partial operation, such as an index out of range. It means that there is no match.
    Undefined(&'static str),
    Fault(Box<Fault>),
}

impl Stop {
    pub fn fault(kind: FaultKind, message: impl Into<String>) -> Stop {
        Stop::Fault(Box::new(Fault { kind, message: message.into(), spans: Vec::new(), ops: Vec::new() }))
    }

    pub fn mistake(message: impl Into<String>) -> Stop {
        Stop::fault(FaultKind::Mistake, message)
    }

    #[cold]
    pub fn expected(wanted: &str, found: &Val) -> Stop {
        Stop::mistake(format!("expected {wanted}, found {}", found.kind()))
    }
}

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Stop {
        Stop::Fault(fault)
    }
}

pub(super) fn ill_typed(op: Name, operands: &[Type], Invalid(reason): Invalid) -> Stop {
    Stop::mistake(format!("builds a `{op}` that {reason}; its operands are ({})", itertools::join(operands, ", ")))
}
