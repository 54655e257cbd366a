//! Runs rules on a module: matches patterns, evaluates guards and builds replacements.
//!
//! Matching only reads. A replacement is built beside its root and verified, which gives a [`Plan`];
//! nothing that existed changes until the plan is committed, so abandoning it is a roll-back.

mod attrs;
mod bind;
mod bind_op;
mod build;
mod call;
mod coerce;
mod commit;
mod constants;
mod declared;
mod deferred;
mod directives;
mod effects;
mod eval;
mod fault;
mod fields;
mod fold;
mod meanings;
mod memo;
mod miss;
mod operators;
mod outline;
mod plan;
mod refinable;
mod regions;
mod retype;
mod sight;
mod specialize;
mod vet;

use std::sync::Arc;

use ir::verify::Verified;
use ir::{Module, Op, Value};

use super::library::{ArmId, Library};
use super::tree::{Clause, Slot, Span};
use super::val::Val;

pub use constants::{number_as, splat_attr};
pub use declared::verify_declared_ops;
pub use fault::{Fault, FaultKind, Stop};
pub use fields::Fields;
pub use meanings::expand_meanings;
pub use miss::{Miss, Probe, Reason};
pub use operators::arithmetic_op;
pub use plan::{Plan, Replacement};
pub use sight::{Sight, WATCHED_DEPTH};

/// The most steps that one arm may take on one op. Only patterns that explode come near it.
const MOST_STEPS: u64 = 20_000_000;

/// The equivalence classes of an e-graph, over ops that stand for its nodes.
pub trait Classes {
    /// The values that equal `value`, itself or a twin among them. A value newer than the classes has none.
    fn members(&self, value: Value) -> Option<&[Value]>;

    /// One value for the whole class.
    fn find(&self, value: Value) -> Value;
}

pub type Eval<T = Val> = Result<T, Stop>;

/// Whether a match was accepted. `false` asks for the next way of matching.
pub type Search = Result<bool, Box<Fault>>;

/// What to do once a pattern has matched.
pub type Next<'n, 'a> = &'n mut dyn FnMut(&mut Engine<'a>) -> Search;

/// An op of the current match.
#[derive(Clone, Copy, Debug)]
pub struct Matched {
    pub op: Op,
    pub role: Role,
    /// Whether it has discardable attributes that its pattern neither names, keeps nor drops.
    pub has_loose_attrs: bool,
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

pub struct Engine<'a> {
    pub library: &'a Library,
    pub module: &'a mut Module,
    /// Set by the e-graph driver. Without it, a value has one definition.
    pub classes: Option<&'a dyn Classes>,
    /// Set it to learn why arms do not match.
    pub probe: Option<Probe>,
    /// The arm being matched.
    pub arm: Option<ArmId>,
    /// The op from which symbols are looked up.
    pub scope: Op,
    pub matched: Vec<Matched>,
    /// What matching has looked at since this was cleared.
    pub sights: Vec<Sight>,
    /// An upper bound on how far below its roots the current match has looked.
    descents: std::cell::Cell<u32>,
    /// The frames of the arm and of the functions that it is in. The innermost starts at `base`.
    slots: Vec<Val>,
    base: usize,
    /// What to put back in which slot when backtracking.
    trail: Vec<(usize, Val)>,
    /// Guards of `pat`s that wait for the whole pattern, and how many of them have been checked.
    waiting: Vec<Arc<[Clause]>>,
    checked: usize,
    /// The role of the ops that the pattern at hand reaches.
    role: Role,
    /// While a declaration's verifier runs, unknown sizes pass.
    lenient: bool,
    steps: u64,
    depth: usize,
    draft: Option<plan::Draft>,
    /// The ops that the commit in progress does not sweep.
    kept: rustc_hash::FxHashSet<Op>,
    functions: effects::Summaries,
    /// Whether any op takes sizes as operands, once that has been asked.
    takes_sizes: Option<bool>,
    outlined: outline::Outlined,
    memo: memo::Memo,
    verified: Verified,
}

impl<'a> Engine<'a> {
    pub fn new(library: &'a Library, module: &'a mut Module) -> Engine<'a> {
        Engine {
            library,
            scope: module.root(),
            module,
            classes: None,
            probe: None,
            arm: None,
            matched: Vec::new(),
            sights: Vec::new(),
            descents: Default::default(),
            slots: Vec::new(),
            base: 0,
            trail: Vec::new(),
            waiting: Vec::new(),
            checked: 0,
            role: Role::Seen,
            lenient: false,
            steps: 0,
            depth: 0,
            draft: None,
            kept: Default::default(),
            functions: effects::Summaries::default(),
            takes_sizes: None,
            outlined: outline::Outlined::default(),
            memo: memo::Memo::default(),
            verified: Verified::default(),
        }
    }

    /// The first replacement that `arm` gives with `op` as its first root. Commit or abandon it
    /// before doing anything else.
    pub fn rewrite(&mut self, arm: ArmId, op: Op) -> Result<Option<Plan>, Box<Fault>> {
        let mut plan = None;
        self.each_match(arm, op, &mut |engine| {
            plan = engine.plan()?;
            Ok(plan.is_some())
        })?;
        Ok(plan)
    }

    /// Calls `found` for each way in which the pattern and guard of `arm` hold with `op` as its first
    /// root, until it accepts one. It may read [`Engine::slot`]s and ask for a [`Engine::plan`].
    pub fn each_match(&mut self, id: ArmId, op: Op, found: Next<'_, 'a>) -> Search {
        self.arm = Some(id);
        self.descents.set(0);
        let accepted =
            self.match_arm(self.library.arm(id), op, &mut |engine| Ok(engine.is_admissible() && found(engine)?));
        self.arm = None;
        self.see_descents();
        self.memo.forget_match();
        let is_bundled =
            || self.library.rules[id.rule].span.is_some_and(|span| self.library.files[span.file].bundled.is_some());
        match accepted {
            // The user could do nothing about it, and the program is right as it stands.
            Err(fault) if fault.kind == FaultKind::Limit && is_bundled() => Ok(false),
            _ => accepted,
        }
    }

    /// As [`Engine::each_match`], for any arm, and without the guarantees that only rewriting needs.
    pub fn match_arm(&mut self, arm: &super::library::Arm, op: Op, found: Next<'_, 'a>) -> Search {
        (self.scope, self.steps) = (op, 0);
        let searched = self.in_frame(arm.slots.len(), [], |engine| {
            engine.bind_roots(arm, 0, op, &mut |engine| {
                engine.check_waiting(&mut |engine| engine.solve(&arm.guard, &mut |engine| found(engine)))
            })
        });
        searched.map_err(|mut fault| {
            fault.spans.push(arm.span);
            if fault.ops.is_empty() {
                fault.ops.push(op);
            }
            fault
        })
    }

    /// Runs `run` with `count` fresh slots, of which the first hold `arguments`.
    pub fn in_frame<T>(
        &mut self,
        count: usize,
        arguments: impl IntoIterator<Item = Val>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let base = self.slots.len();
        self.slots.extend(arguments);
        let result = self.enter_frame(base, count, run);
        self.slots.truncate(base);
        result
    }

    /// As [`Engine::in_frame`], with the arguments in the slots from `base` on. The caller removes the frame.
    #[inline]
    fn enter_frame<T>(&mut self, base: usize, count: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        self.slots.resize_with(base + count, || Val::Unset);
        let outer = std::mem::replace(&mut self.base, base);
        let result = self.apart(run);
        self.base = outer;
        result
    }

    /// As [`Engine::briefly`], and out of reach of the guards that wait.
    #[inline]
    fn apart<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.checked, self.waiting.len());
        let result = self.briefly(run);
        self.checked = outer;
        result
    }

    #[inline]
    pub fn slot(&self, slot: Slot) -> &Val {
        &self.slots[self.base + slot]
    }

    /// Runs `run` with `value` in a slot that is unset.
    #[inline]
    fn with_slot<T>(&mut self, slot: Slot, value: Val, run: impl FnOnce(&mut Self) -> T) -> T {
        let slot = self.base + slot;
        // An unset slot owns nothing, and a call to find that out would cost more than all the rest.
        std::mem::forget(std::mem::replace(&mut self.slots[slot], value));
        let result = run(self);
        self.slots[slot] = Val::Unset;
        result
    }

    /// Sets a slot until the search backtracks past here.
    fn set_slot(&mut self, slot: Slot, value: Val) {
        let old = std::mem::replace(&mut self.slots[self.base + slot], value);
        self.trail.push((self.base + slot, old));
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

    #[cold]
    fn unwind(&mut self, mark: Mark) {
        for (slot, old) in self.trail.drain(mark.trail.min(self.trail.len())..).rev() {
            self.slots[slot] = old;
        }
        self.waiting.truncate(mark.waiting);
    }

    /// Runs `run`, and then unbinds whatever it bound.
    #[inline]
    fn briefly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let result = run(self);
        self.undo(mark);
        result
    }

    /// The work that the last arm took.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Counts work against the limit for one arm on one op.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Box<Fault>> {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps <= MOST_STEPS { Ok(()) } else { Err(too_many_steps()) }
    }

    /// The values whose definitions `value` may be matched against.
    #[inline]
    pub fn definitions<'v>(&self, value: &'v Value) -> &'v [Value]
    where
        'a: 'v,
    {
        self.classes.and_then(|classes| classes.members(*value)).unwrap_or(std::slice::from_ref(value))
    }

    #[inline]
    pub fn same_value(&self, a: Value, b: Value) -> bool {
        a == b || self.classes.is_some_and(|classes| classes.find(a) == classes.find(b))
    }

    pub fn roots(&self) -> impl Iterator<Item = Op> + Clone + '_ {
        self.matched.iter().filter(|matched| matched.role == Role::Root).map(|matched| matched.op)
    }
}

#[cold]
fn too_many_steps() -> Box<Fault> {
    let message = format!("takes over {MOST_STEPS} steps on one op");
    Box::new(Fault { kind: FaultKind::Limit, message, spans: Vec::new(), ops: Vec::new() })
}
