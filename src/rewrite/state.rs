//! What matching and evaluating keep between steps: names and their values, and how to backtrack.

use std::sync::Arc;

use ir::{Attr, Op};

use super::effects::Effects;
use super::eval::Memo;
use super::matcher::Bindings;
use super::val::truncate;
use super::{Accepted, Eval, Facts, Fault, FaultKind, Probe, ReadSet, Reason, Roundings, Stop, Tracer, Val};
use crate::lang::tree::{Clause, Slot, Span};
use crate::lang::{ArmId, FileId};

/// An op of the current match.
#[derive(Clone, Copy, Debug)]
pub struct Matched {
    pub op: Op,
    pub role: Role,
    /// Whether it has discardable attributes that its pattern neither names, keeps nor drops.
    pub has_stray_attrs: bool,
    /// Whether its pattern says which op it is, and so knows what effect it has.
    pub is_named: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Root,
    /// Reached through operands.
    Inner,
    /// Matched whole by a guard, or in a region: the match looks at it but does not take it.
    Seen,
}

/// How much of the engine's stacks to keep when backtracking.
#[derive(Clone, Copy)]
struct Mark {
    trail: usize,
    matched: usize,
    waiting: usize,
}

pub struct State {
    /// Set it to learn why arms do not match.
    pub probe: Option<Probe>,
    /// Set it to match constants that are not known.
    pub tracer: Option<Box<Tracer>>,
    pub roundings: Roundings,
    /// The arm being matched.
    pub arm: Option<ArmId>,
    /// The op from which symbols are looked up.
    pub scope: Op,
    pub matched: Vec<Matched>,
    /// What matching has looked at since this was cleared.
    pub reads: ReadSet,
    /// The work that the arm at hand has taken.
    pub steps: u64,
    /// The frames of the arm and of the functions that it is in. The innermost starts at `base`.
    pub(super) slots: Vec<Val>,
    pub(super) base: usize,
    /// What to put back in which slot when backtracking.
    trail: Vec<(usize, Val)>,
    pub(super) bindings: Bindings,
    /// Guards of `pat`s that wait for the whole pattern, and how many of them have been checked.
    pub(super) waiting: Vec<Arc<[Clause]>>,
    pub(super) checked: usize,
    /// The role of the ops that the pattern at hand reaches.
    pub(super) role: Role,
    /// While a declaration's verifier runs, unknown sizes pass.
    pub(super) lenient: bool,
    /// Whether a transaction is open, so that the module may change between two looks at it.
    pub(super) is_building: bool,
    /// How many expressions are being evaluated, one inside the other.
    pub(super) depth: usize,
    /// Where the latest call of a built-in is written.
    pub(super) call_site: FileId,
    pub facts: Facts,
    pub(super) effects: Effects,
    pub(super) memo: Memo,
}

impl State {
    pub fn new(scope: Op) -> State {
        State {
            probe: None,
            tracer: None,
            roundings: Roundings::default(),
            arm: None,
            scope,
            matched: Vec::new(),
            reads: ReadSet::default(),
            steps: 0,
            slots: Vec::new(),
            base: 0,
            trail: Vec::new(),
            bindings: Bindings::default(),
            waiting: Vec::new(),
            checked: 0,
            role: Role::Seen,
            lenient: false,
            is_building: false,
            depth: 0,
            call_site: 0,
            facts: Facts::default(),
            effects: Effects::default(),
            memo: Memo::default(),
        }
    }

    /// Removes the frames from `base` on.
    #[inline]
    pub(super) fn leave_frame(&mut self, base: usize) {
        truncate(&mut self.slots, base, |value| value);
    }

    pub fn roots(&self) -> impl Iterator<Item = Op> + Clone + '_ {
        self.matched.iter().filter(|matched| matched.role == Role::Root).map(|matched| matched.op)
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark { trail: self.trail.len(), matched: self.matched.len(), waiting: self.waiting.len() }
    }

    #[inline]
    fn undo(&mut self, mark: Mark) {
        self.matched.truncate(mark.matched);
        if self.trail.len() > mark.trail || self.waiting.len() > mark.waiting {
            self.unwind(mark);
        }
    }

    fn unwind(&mut self, mark: Mark) {
        while let Some((slot, old)) = (self.trail.len() > mark.trail).then(|| self.trail.pop()).flatten() {
            std::mem::replace(&mut self.slots[slot], old).discard();
        }
        self.waiting.truncate(mark.waiting);
    }
}

/// For whatever has a [`State`] at hand.
pub trait Frames: Sized {
    fn state(&self) -> &State;

    fn state_mut(&mut self) -> &mut State;

    /// Runs `run` with `count` fresh slots, of which the first hold `arguments`.
    fn in_frame<T>(
        &mut self,
        count: usize,
        arguments: impl IntoIterator<Item = Val>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let base = self.state_mut().slots.len();
        self.state_mut().slots.extend(arguments);
        let result = self.enter_frame(base, count, run);
        self.state_mut().leave_frame(base);
        result
    }

    /// As [`Frames::in_frame`], with the arguments in the slots from `base` on. The caller removes the frame.
    #[inline]
    fn enter_frame<T>(&mut self, base: usize, count: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        let slots = &mut self.state_mut().slots;
        slots.extend((slots.len()..base + count).map(|_| Val::Unset));
        let outer = std::mem::replace(&mut self.state_mut().base, base);
        let result = self.apart(run);
        self.state_mut().base = outer;
        result
    }

    /// As [`Frames::briefly`], and out of reach of the guards that wait.
    #[inline]
    fn apart<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let State { checked, waiting, .. } = self.state_mut();
        let outer = std::mem::replace(checked, waiting.len());
        let result = self.briefly(run);
        self.state_mut().checked = outer;
        result
    }

    #[inline]
    fn slot(&self, slot: Slot) -> &Val {
        &self.state().slots[self.state().base + slot]
    }

    /// Runs `run` with `value` in a slot that is unset.
    #[inline]
    fn with_slot<T>(&mut self, slot: Slot, value: Val, run: impl FnOnce(&mut Self) -> T) -> T {
        let slot = self.state_mut().base + slot;
        // An unset slot owns nothing.
        std::mem::forget(std::mem::replace(&mut self.state_mut().slots[slot], value));
        let result = run(self);
        std::mem::take(&mut self.state_mut().slots[slot]).discard();
        result
    }

    /// Sets a slot until the search backtracks past here.
    #[inline]
    fn set_slot(&mut self, slot: Slot, value: Val) {
        let State { slots, base, trail, .. } = self.state_mut();
        trail.push((*base + slot, std::mem::replace(&mut slots[*base + slot], value)));
    }

    /// Runs `run`, and then unbinds whatever it bound.
    #[inline]
    fn briefly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.state().mark();
        let result = run(self);
        self.state_mut().undo(mark);
        result
    }

    /// Counts work against the limit for one arm on one op.
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Box<Fault>> {
        let spent = &mut self.state_mut().steps;
        *spent = spent.saturating_add(steps as u64);
        if *spent <= MOST_STEPS { Ok(()) } else { Err(too_many_steps()) }
    }

    /// Pays a step for each item of a list, at any depth. Lists may share their parts, but walking one visits each
    /// part every time, so a list that could not be walked within the limit is never made.
    #[inline]
    fn weigh(&mut self, value: &Val) -> Result<(), Box<Fault>> {
        if matches!(value, Val::List(_) | Val::Attr(_)) {
            add_weight(value, 0, &mut self.state_mut().steps);
            self.spend(0)?;
        }
        Ok(())
    }

    /// Fails this way of matching, and tells the probe why.
    #[inline]
    fn miss(&mut self, span: Span, reason: impl FnOnce() -> Reason) -> Accepted {
        // What fails inside an expression is that expression's business.
        if let State { probe: Some(probe), depth: 0, slots, base, .. } = self.state_mut() {
            probe.note(span, reason, &slots[*base..]);
        }
        Ok(false)
    }

    /// Tells the probe that a branch of the rule is taken.
    #[inline]
    fn take(&mut self, branch: Span) {
        if let Some(probe) = &mut self.state_mut().probe {
            probe.taken.push(branch);
        }
    }

    /// Goes on after something held.
    #[inline]
    fn advance(&mut self, next: impl FnOnce(&mut Self) -> Accepted) -> Accepted {
        let Some(probe) = &mut self.state_mut().probe else { return next(self) };
        probe.progress += 1;
        let accepted = next(self);
        self.state_mut().probe.iter_mut().for_each(|probe| probe.progress -= 1);
        accepted
    }

    /// Turns a partial operation into no match, and leaves a fault as it is.
    #[inline]
    fn defined<T>(&mut self, evaluated: Eval<T>, at: Span) -> Result<Option<T>, Box<Fault>> {
        match evaluated {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Undefined(why)) => self.miss(at, || Reason::Undefined(why)).map(|_| None),
            Err(Stop::Fault(mut fault)) => {
                if fault.spans.is_empty() {
                    fault.spans.push(at);
                }
                if fault.ops.is_empty() {
                    fault.ops = self.state().matched.iter().map(|matched| matched.op).collect();
                }
                Err(fault)
            }
        }
    }
}

/// The most steps that one arm may take on one op. Only patterns that explode come near it.
pub const MOST_STEPS: u64 = 20_000_000;

/// Lists and dictionaries that nest deeper would overflow the stack of what walks them.
pub const MOST_NESTING: usize = 200;
const BYTES_OF_A_STEP: u64 = 256;
pub const STEPS_OF_AN_OP: usize = 32;

fn add_weight(value: &Val, depth: usize, spent: &mut u64) {
    match value {
        Val::List(items) => {
            *spent = spent.saturating_add(if depth == MOST_NESTING { u64::MAX } else { items.len() as u64 });
            for item in items.iter() {
                if matches!(item, Val::List(_) | Val::Attr(_)) && *spent <= MOST_STEPS {
                    add_weight(item, depth + 1, spent);
                }
            }
        }
        Val::Attr(Attr::Str(text)) => *spent = spent.saturating_add(text.len() as u64 / BYTES_OF_A_STEP),
        _ => {}
    }
}

#[cold]
fn too_many_steps() -> Box<Fault> {
    let message = format!("takes over {MOST_STEPS} steps on one op");
    Box::new(Fault { kind: FaultKind::Limit, message, spans: Vec::new(), ops: Vec::new() })
}
