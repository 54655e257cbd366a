//! Finds the ways in which an arm's pattern and guard hold. It has only a shared reference to the module.
//!
//! An [`Index`] first narrows a set of rules down to the few arms that can match at an op.

mod index;
mod op;
#[cfg(test)]
mod oracle;
mod pattern;
mod solutions;

use std::ops::{Deref, DerefMut};

use ir::{Module, Op, Value};
use smallvec::SmallVec;

use super::effects::Effects;
use super::{Accepted, Dataflow, Evaluator, Frames, Matched, Read, Reason, Role, State};
use crate::lang::Library;
use crate::lang::library::Arm;

pub use self::index::{Candidates, Index};
pub(super) use self::solutions::{Bindings, each_solution};

/// What to do once a pattern has matched.
pub type Next<'n, 'a> = &'n mut dyn FnMut(&mut Matcher<'a>) -> Accepted;

/// It derefs to the evaluator of its guards, which can build nothing.
pub struct Matcher<'a> {
    module: &'a Module,
    evaluator: Evaluator<'a>,
}

impl<'a> Matcher<'a> {
    #[inline]
    pub fn new(library: &'a Library, dataflow: Dataflow<'a>, state: &'a mut State) -> Matcher<'a> {
        Matcher { module: dataflow.module, evaluator: Evaluator::reading(library, dataflow, state) }
    }

    #[inline]
    fn dataflow(&self) -> Dataflow<'a> {
        Dataflow { module: self.module, classes: self.evaluator.classes }
    }

    /// Calls `found` for each way in which the pattern and guard of `arm` hold with `op` as its first root, until
    /// it accepts one. The current frame must be the arm's.
    pub fn match_arm(&mut self, arm: &Arm, op: Op, found: Next<'_, 'a>) -> Accepted {
        self.bind_roots(arm, 0, op, &mut |matcher| {
            matcher.check_waiting(&mut |matcher| matcher.solve(&arm.guard, found))
        })
    }

    /// As [`Matcher::match_arm`], for a case of a fact.
    pub fn match_case(&mut self, case: &Arm, value: Value, found: Next<'_, 'a>) -> Accepted {
        let guarded = &mut |matcher: &mut Self| matcher.check_waiting(&mut |matcher| matcher.solve(&case.guard, found));
        self.as_role(Role::Inner, guarded, |matcher, next| matcher.bind(&case.roots[0], &value.into(), next))
    }

    /// What no rule has to restate: an inner op has no effect that its pattern cannot see, no attribute of one is
    /// lost, and under `#[consume]` nothing else uses the inner ops.
    pub fn is_admissible(&mut self) -> bool {
        let consume = self.classes.is_none() && self.state.arm.is_some_and(|arm| self.library.rules[arm.rule].consume);
        let mut taken = SmallVec::<[Op; 8]>::new();
        if consume {
            taken.extend(
                self.state.matched.iter().filter(|matched| matched.role != Role::Seen).map(|matched| matched.op),
            );
            taken.sort_unstable();
        }
        for position in 0..self.state.matched.len() {
            let Matched { op, role, has_stray_attrs, is_named, span } = self.state.matched[position];
            if role != Role::Inner {
                continue;
            }
            let reason = if !(self.is_pure(op) || is_named && self.ask(Effects::acts_alone, op)) {
                Some(Reason::Effects(op))
            } else if has_stray_attrs && !self.dataflow().is_constant_op(op) {
                self.stray_attr(op, None).map(|name| Reason::LosesAttribute(op, name))
            } else if consume {
                self.outside_user(op, &taken).map(|user| Reason::SecondUser(op, user))
            } else {
                None
            };
            if let Some(reason) = reason {
                return self.miss(span, || reason).unwrap_or(false);
            }
        }
        true
    }

    /// A user of `op` that is not among `taken`, which are sorted.
    fn outside_user(&mut self, op: Op, taken: &[Op]) -> Option<Op> {
        self.module.results(op).for_each(|result| self.state.reads.add(Read::Uses(result)));
        let is_taken = |user: &Op| taken.binary_search(user).is_ok();
        let user = self.module.results(op).flat_map(|result| self.module.users(result)).find(|user| !is_taken(user));
        user.filter(|_| !self.dataflow().is_constant_op(op))
    }
}

impl<'a> Deref for Matcher<'a> {
    type Target = Evaluator<'a>;

    #[inline]
    fn deref(&self) -> &Evaluator<'a> {
        &self.evaluator
    }
}

impl DerefMut for Matcher<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.evaluator
    }
}

impl Frames for Matcher<'_> {
    #[inline]
    fn state(&self) -> &State {
        self.evaluator.state
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        self.evaluator.state
    }
}
