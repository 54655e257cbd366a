//! Why an arm did not match, for `explain` and the fuzzer.

use ir::{Name, Op};

use super::Val;
use crate::lang::tree::Span;

#[derive(Clone, Debug)]
pub enum Reason {
    /// The pattern met this instead.
    Differs(Val),
    /// A name that is bound to the first met the second.
    Unequal(Val, Val),
    /// A field that the pattern does not name has this value, and not its default.
    Field(Op, Name, Val),
    Quantized(Op),
    /// The guard clause is false, or its pattern does not match.
    Guard,
    /// A partial operation, in the guard or the replacement.
    Undefined(&'static str),
    /// An op below the root has effects that its pattern does not name.
    Effects(Op),
    /// Under `#[consume]`, the first op has the second as a user outside the match.
    SecondUser(Op, Op),
    /// The op has this discardable attribute, which would be lost.
    LosesAttribute(Op, Name),
    /// The replacement was built, but cannot go in, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Debug)]
pub struct Miss {
    /// The sub-pattern, clause or expression that failed.
    pub span: Span,
    pub reason: Reason,
    /// How many patterns and clauses held on the way here.
    pub progress: usize,
    /// The arm's slots.
    pub slots: Vec<Val>,
}

/// Keeps the miss that got furthest, and the branches of the rule that were taken. Take it between attempts.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    pub nearest: Option<Miss>,
    /// The alternatives, `match` arms, branches of `if` and sides of `||` that were taken, in order.
    pub taken: Vec<Span>,
    pub(super) progress: usize,
}

impl Probe {
    #[cold]
    pub(super) fn note(&mut self, span: Span, reason: impl FnOnce() -> Reason, slots: &[Val]) {
        if self.nearest.as_ref().is_none_or(|nearest| nearest.progress < self.progress) {
            self.nearest = Some(Miss { span, reason: reason(), progress: self.progress, slots: slots.to_vec() });
        }
    }
}
