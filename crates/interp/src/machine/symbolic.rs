//! Runs on terms. The kernels do nearly all of that, and what they can't do goes to a [`Symbolic`].

use ir::ops::{Datum, EvalError, Kernel, Machine, Site, Traits};
use ir::{Module, Op, Type};

use super::{Frame, Interpreter, Results, Running};
use crate::AccessesVariable;
use crate::schedule::Step;

/// What a run on terms needs besides the kernels.
pub trait Symbolic {
    /// The results of an op that is taken for an unknown function of its operands and regions.
    fn unknown(
        &self,
        site: (&Module, Op),
        operands: &[Datum],
        results: &[Type],
        machine: &mut dyn Machine,
    ) -> Result<Vec<Datum>, EvalError>;

    /// Sees the results of each op, and may turn their numbers into terms or end the run.
    fn review(&self, results: &mut [Datum]) -> Result<(), EvalError>;
}

impl<'m> Interpreter<'_, 'm> {
    #[cold]
    pub(super) fn run_on_terms(
        &mut self,
        symbolic: &dyn Symbolic,
        (step, site): (&Step<'m>, &Site<'_>),
        operands: &[Datum],
        frame: &mut Frame,
    ) -> Result<Results, EvalError> {
        let mut has_terms = false;
        operands.iter().for_each(|operand| operand.for_each_tensor(&mut |tensor| has_terms |= tensor.has_terms()));
        let effects = self.outcome.effects.len();
        if site.def.has(Traits::SYMBOLIC) || !has_terms && matches!(site.def.kernel, Kernel::Tensor(_)) {
            match self.run_kernel(step, site, operands, frame) {
                // Such as a loop whose condition is a term.
                Err(EvalError::Unsupported(_)) if self.outcome.effects.len() == effects => self.failed_at = None,
                results => return results,
            }
        }
        let results = site.declared.as_deref().unwrap_or_default();
        self.unknown(symbolic, step, (operands, results), frame).map(Results::Many)
    }

    pub(super) fn unknown(
        &mut self,
        symbolic: &dyn Symbolic,
        step: &Step<'m>,
        (operands, results): (&[Datum], &[Type]),
        frame: &mut Frame,
    ) -> Result<Vec<Datum>, EvalError> {
        let (module, def) = (self.module, self.module.def(step.op));
        let has_body = |callee: Op| module.regions(callee).any(|body| module.entry(body).is_some());
        let why = if def.has(Traits::COLLECTIVE) {
            "depends on other processes"
        } else if step.takes_foreign || def.interfaces.get::<AccessesVariable>().is_some_and(|it| it.0(module, step.op))
        {
            "depends on state"
        } else if module.callees(step.op).into_iter().flatten().any(has_body) {
            "calls a function that can't be run on unknown inputs"
        } else {
            return symbolic.unknown(
                (module, step.op),
                operands,
                results,
                &mut Running { interpreter: self, step, frame },
            );
        };
        Err(EvalError::Unsupported(why.into()))
    }
}
