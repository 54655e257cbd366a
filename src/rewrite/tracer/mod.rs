//! Runs an arm on constants that are not known, for the prover.
//!
//! The matcher and the evaluator are the ones that rewrite. A number is a term, and each test of one is a fork, of which
//! a run takes the side that its [`Forks`] say. Whatever would tell more about the program than its pattern does, such as
//! a size or a user, makes the tracer lose the trail.

mod arithmetic;
mod builtins;
mod hooks;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ir::tensor::{Scalar, Term};
use ir::{Elem, Value};
use rustc_hash::FxHashMap;
use symbolic::{Session, Terms};

use super::{Stop, Val};
use crate::lang::RuleId;

/// How a number computes. See [`Val`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Int,
    Float,
    Scalar(Elem),
}

#[derive(Clone, Copy, Debug)]
pub struct Traced {
    pub kind: Kind,
    pub term: Term,
}

/// Goes through every sequence of choices, one run at a time and depth first.
#[derive(Default)]
pub struct Forks {
    /// Each choice of this run, and how many there were to choose from.
    made: Vec<(usize, usize)>,
    position: usize,
}

impl Forks {
    pub fn choose(&mut self, count: usize) -> usize {
        if self.position == self.made.len() {
            self.made.push((0, count));
        }
        self.position += 1;
        self.made[self.position - 1].0
    }

    /// Prepares the next run, if there is one.
    pub fn advance(&mut self) -> bool {
        self.position = 0;
        while let Some((chosen, count)) = self.made.pop() {
            if chosen + 1 < count {
                self.made.push((chosen + 1, count));
                return true;
            }
        }
        false
    }
}

/// One run.
pub struct Tracer {
    pub session: Rc<Session>,
    pub forks: RefCell<Forks>,
    /// The element of each splat whose number is a term.
    pub splats: FxHashMap<Value, Term>,
    /// An element of each value that a fact may be asked about.
    pub elements: FxHashMap<Value, Term>,
    /// The booleans that this run has taken to be true.
    pub path: RefCell<Vec<Term>>,
    /// Why the run says nothing of other programs.
    pub lost: Cell<Option<&'static str>>,
    /// Whether it took a fact to say what the fact can't.
    pub is_impossible: Cell<bool>,
    /// What it has taken each fact to say.
    pub facts: RefCell<Vec<(RuleId, Value, Val)>>,
    /// Why a clause of a guard was taken to hold without being evaluated, if one was.
    pub skipped: Cell<Option<&'static str>>,
}

impl Traced {
    /// A plain number has none.
    pub(super) fn own_elem(self) -> Option<Elem> {
        if let Kind::Scalar(elem) = self.kind { Some(elem) } else { None }
    }
}

impl Kind {
    fn elem(self) -> Elem {
        match self {
            Kind::Int => Elem::I64,
            Kind::Float => Elem::F64,
            Kind::Scalar(elem) => elem,
        }
    }

    fn of(self, term: Term) -> Val {
        Val::Traced(Traced { kind: self, term })
    }
}

impl Tracer {
    pub fn new(session: Rc<Session>, forks: Forks) -> Tracer {
        let (splats, elements, path, lost, is_impossible, facts, skipped) = Default::default();
        Tracer { session, forks: forks.into(), splats, elements, path, lost, is_impossible, facts, skipped }
    }

    pub(super) fn lose(&self, why: &'static str) -> Stop {
        self.lost.set(self.lost.get().or(Some(why)));
        Stop::Undefined(why)
    }

    fn with<T>(&self, make: impl FnOnce(&mut Terms) -> T) -> T {
        make(&mut self.session.terms())
    }

    /// For what may be either, whatever the terms are.
    fn guess(&self) -> bool {
        self.forks.borrow_mut().choose(2) == 0
    }

    fn decide(&self, condition: impl FnOnce(&mut Terms) -> Term) -> bool {
        let condition = self.with(condition);
        let (known, denial) = self.with(|terms| (terms.as_boolean(condition), terms.not(condition)));
        let mut path = self.path.borrow_mut();
        let earlier = || path.iter().find(|&&taken| taken == condition || taken == denial).map(|&it| it == condition);
        known.or_else(earlier).unwrap_or_else(|| {
            let holds = self.guess();
            path.push(if holds { condition } else { denial });
            holds
        })
    }

    /// Any number as a term.
    fn lift(&self, number: &Val) -> Option<Traced> {
        let (kind, scalar) = match *number {
            Val::Traced(traced) => return Some(traced),
            Val::Int(value) => (Kind::Int, Scalar::Int(value)),
            Val::Float(value) => (Kind::Float, Scalar::Float(value)),
            Val::Bool(value) => (Kind::Scalar(Elem::Bool), Scalar::Int(value.into())),
            Val::Scalar(elem, scalar) => (Kind::Scalar(elem), scalar),
            _ => return None,
        };
        Some(Traced { kind, term: self.with(|terms| terms.constant(kind.elem(), scalar)) })
    }

    pub fn scalar(elem: Elem, term: Term) -> Val {
        Kind::Scalar(elem).of(term)
    }
}
