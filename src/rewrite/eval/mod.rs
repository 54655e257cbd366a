//! Evaluates the expressions of rules: guards on a module that it can only read, and replacements in a transaction.

mod build;
mod call;
mod declared;
mod deferred;
mod encodings;
mod equality;
mod expr;
mod fields;
mod memo;
mod operators;
mod regions;
mod retype;
mod specialize;

use ir::{Module, Op};

use super::effects::Effects;
use super::matcher::{Matcher, Next, each_solution};
use super::transaction::{Changes, Transaction};
use super::{Accepted, Claims, Classes, Coerce, Dataflow, Eval, Folder, Frames, State, Stop};
use crate::lang::Library;

pub(super) use self::expr::SHALLOW_DEPTH;
pub use self::fields::Fields;
pub(super) use self::memo::Memo;

enum Access<'a> {
    Read(&'a Module),
    Write(Transaction<'a>),
}

pub struct Evaluator<'a> {
    pub library: &'a Library,
    pub(super) classes: Option<&'a dyn Classes>,
    pub(super) state: &'a mut State,
    access: Access<'a>,
}

impl Access<'_> {
    #[inline]
    fn module(&self) -> &Module {
        match self {
            Access::Read(module) => module,
            Access::Write(transaction) => transaction.module,
        }
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn reading(library: &'a Library, dataflow: Dataflow<'a>, state: &'a mut State) -> Evaluator<'a> {
        Evaluator { library, classes: dataflow.classes, state, access: Access::Read(dataflow.module) }
    }

    #[inline]
    pub(super) fn writing(
        library: &'a Library,
        classes: Option<&'a dyn Classes>,
        state: &'a mut State,
        transaction: Transaction<'a>,
    ) -> Evaluator<'a> {
        Evaluator { library, classes, state, access: Access::Write(transaction) }
    }

    #[inline]
    pub fn transaction(&mut self) -> Eval<&mut Transaction<'a>> {
        match &mut self.access {
            Access::Write(transaction) => Ok(transaction),
            Access::Read(_) => Err(Stop::mistake("builds or changes ops in a guard")),
        }
    }

    pub(super) fn changes(&mut self) -> Eval<&mut Changes> {
        Ok(self.transaction()?.changes)
    }

    /// Whether an edit waits already, so that the module may not be as it now looks when the next one runs.
    pub(super) fn has_edits(&self) -> bool {
        matches!(&self.access, Access::Write(transaction) if !transaction.changes.edits.is_empty())
    }

    #[inline]
    pub(super) fn dataflow(&self) -> Dataflow<'_> {
        Dataflow { module: self.module(), classes: self.classes }
    }

    pub(super) fn claims(&self) -> Claims<'_> {
        Claims::new(self.library, self.module(), self.state)
    }

    pub(super) fn folder(&self) -> Folder<'_> {
        Folder { library: self.library, module: self.module() }
    }

    /// Asks something of the effects of an op or a function.
    #[inline]
    pub(super) fn ask<T>(&mut self, question: impl FnOnce(&mut Effects, &Module, Op) -> T, op: Op) -> T {
        question(&mut self.state.effects, self.access.module(), op)
    }

    #[inline]
    pub(super) fn is_pure(&mut self, op: Op) -> bool {
        self.ask(Effects::is_pure, op)
    }

    #[inline]
    pub(super) fn matcher(&mut self) -> Matcher<'_> {
        Matcher::new(self.library, Dataflow { module: self.access.module(), classes: self.classes }, self.state)
    }

    /// Calls `next` for each match that `search` finds, until it accepts one.
    #[inline]
    fn search(
        &mut self,
        search: impl for<'m> Fn(&mut Matcher<'m>, Next<'_, 'm>) -> Accepted,
        mut next: impl FnMut(&mut Evaluator<'_>) -> Accepted,
    ) -> Accepted {
        match self.access {
            Access::Read(_) => search(&mut self.matcher(), &mut |matcher| next(matcher)),
            Access::Write(_) => each_solution(
                self,
                1,
                |host, found| search(&mut host.matcher(), &mut |matcher| found(matcher)),
                |host| next(host),
            ),
        }
    }
}

impl Frames for Evaluator<'_> {
    #[inline]
    fn state(&self) -> &State {
        self.state
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        self.state
    }
}

impl Coerce for Evaluator<'_> {
    #[inline]
    fn module(&self) -> &Module {
        self.access.module()
    }
}
