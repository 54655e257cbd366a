//! What a driver holds: a module, a library, and what is remembered from one rewrite to the next.

use std::sync::Arc;

use interp::Numerics;
use ir::ops::{DialectTraits, Traits};
use ir::verify::Verified;
use ir::{Dense, Location, Module, Op, Point, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::matcher::each_solution;
use super::transaction::{Changes, Editor, Outlined, Sizes, Transaction, Validator};
use super::{
    Accepted, Classes, Coerce, Dataflow, Eval, Evaluator, Fault, FaultKind, Folder, Frames, Home, Matched, Matcher,
    Plan, Read, Reason, Replacement, Role, State, Stop, Val,
};
use crate::lang::library::{Arm, Retype};
use crate::lang::tree::Span;
use crate::lang::{ArmId, FileId, Library};

pub struct Rewriter<'a> {
    pub library: &'a Library,
    pub module: &'a mut Module,
    /// Set by the e-graph driver. Without it, a value has one definition.
    pub classes: Option<&'a dyn Classes>,
    pub state: State,
    outlined: Outlined,
    verified: Verified,
    sizes: Sizes,
}

impl<'a> Rewriter<'a> {
    /// From here on, the module has the library's registry.
    pub fn new(library: &'a Library, module: &'a mut Module) -> Rewriter<'a> {
        module.registry = Arc::clone(&library.registry);
        let (state, (outlined, verified, sizes)) = (State::new(module.root()), Default::default());
        Rewriter { library, module, classes: None, state, outlined, verified, sizes }
    }

    #[inline]
    pub fn dataflow(&self) -> Dataflow<'_> {
        Dataflow { module: self.module, classes: self.classes }
    }

    #[inline]
    pub fn matcher(&mut self) -> Matcher<'_> {
        Matcher::new(self.library, Dataflow { module: self.module, classes: self.classes }, &mut self.state)
    }

    /// One that can only read.
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::reading(self.library, Dataflow { module: self.module, classes: self.classes }, &mut self.state)
    }

    pub fn editor(&mut self) -> Editor<'_> {
        Editor::new(self.module, &mut self.state.effects)
    }

    #[inline]
    pub fn is_pure(&mut self, op: Op) -> bool {
        self.state.effects.is_pure(self.module, op)
    }

    /// Whether a size is computed from `value`.
    pub fn gives_size(&mut self, value: Value) -> bool {
        self.sizes.come_from(self.module, value)
    }

    /// The results of `op`, if they are constants that pay for themselves.
    pub fn fold(&mut self, op: Op) -> Option<Vec<Dense>> {
        Folder { library: self.library, module: self.module }.fold(op, &mut self.state.reads)
    }

    /// The first replacement that `arm` gives with `op` as its first root. Commit or abandon it
    /// before doing anything else.
    pub fn rewrite(&mut self, arm: ArmId, op: Op) -> Result<Option<Box<Plan>>, Box<Fault>> {
        let mut plan = None;
        self.each_match(arm, op, 1, |rewriter| {
            plan = rewriter.plan()?;
            Ok(plan.is_some())
        })?;
        Ok(plan)
    }

    /// Calls `found` for each way in which `id` applies with `op` as its first root, until it accepts one. It may read
    /// slots and ask for a [`Rewriter::plan`]. `expected` is a guess at how many it will go through.
    #[inline]
    pub fn each_match(
        &mut self,
        id: ArmId,
        op: Op,
        expected: usize,
        found: impl FnMut(&mut Self) -> Accepted,
    ) -> Accepted {
        let (library, arm) = (self.library, self.library.arm(id));
        self.state.arm = Some(id);
        self.state.reads.start_match();
        self.state.roundings.steps.clear();
        let accepted = self.in_arm(arm, op, |rewriter| {
            let search = |rewriter: &mut Self, next: &mut dyn FnMut(&mut Matcher<'_>) -> Accepted| {
                rewriter.matcher().match_arm(arm, op, &mut |matcher| Ok(matcher.is_admissible() && next(matcher)?))
            };
            each_solution(rewriter, expected, search, found)
        });
        self.state.arm = None;
        self.state.reads.end_match();
        self.state.memo.forget_match();
        let is_bundled = || library.rules[id.rule].span.is_some_and(|span| library.files[span.file].bundled.is_some());
        match accepted {
            // The user could do nothing about it, and the program is right as it stands.
            Err(fault) if fault.kind == FaultKind::Limit && is_bundled() => Ok(false),
            _ => accepted,
        }
    }

    /// Runs `search` in a fresh frame for `arm`, and says where any fault arose.
    #[inline]
    pub fn in_arm(&mut self, arm: &Arm, op: Op, search: impl FnOnce(&mut Self) -> Accepted) -> Accepted {
        (self.state.scope, self.state.steps) = (op, 0);
        self.in_frame(arm.slots.len(), [], search).map_err(|mut fault| {
            fault.spans.push(arm.span);
            if fault.ops.is_empty() {
                fault.ops.push(op);
            }
            fault
        })
    }

    /// Builds the replacement of the current match, or gives nothing if that turns out to be no match.
    pub fn plan(&mut self) -> Result<Option<Box<Plan>>, Box<Fault>> {
        let body = &self.library.arm(self.state.arm.expect("an arm has matched")).body;
        let home = self.home(Some(body.span.file), self.state.scope);
        self.plan_roots(body.span, Some(home), |evaluator| evaluator.eval(body))
    }

    /// Where the constants come from that a rule of this file puts in the place of `op`.
    pub fn home(&self, file: Option<FileId>, op: Op) -> Home {
        Home(self.library.home(file, self.module.name(op)), Some(op))
    }

    /// Plans to replace `op` by what `build` gives, outside any rule.
    pub fn plan_with(
        &mut self,
        op: Op,
        span: Span,
        build: impl FnOnce(&mut Evaluator<'_>) -> Eval,
    ) -> Result<Option<Box<Plan>>, Box<Fault>> {
        self.plan_at(op, span, Some(self.home(None, op)), build)
    }

    pub(super) fn plan_at(
        &mut self,
        op: Op,
        span: Span,
        home: Option<Home>,
        build: impl FnOnce(&mut Evaluator<'_>) -> Eval,
    ) -> Result<Option<Box<Plan>>, Box<Fault>> {
        (self.state.scope, self.state.steps) = (op, 0);
        self.briefly(|rewriter| {
            rewriter.state.matched.push(Matched {
                op,
                role: Role::Root,
                has_stray_attrs: false,
                is_named: false,
                span,
            });
            rewriter.plan_roots(span, home, build)
        })
    }

    /// Plans to retype the whole module, unless nothing would change.
    pub fn plan_retyping(&mut self, retype: &Retype, span: Span) -> Result<Option<Box<Plan>>, Box<Fault>> {
        let Some(first) = self.module.first_op(self.module.body()) else { return Ok(None) };
        self.plan_with(first, span, |evaluator| {
            evaluator.in_frame(retype.slots, [], |evaluator| evaluator.plan_retyping(retype)).map(|()| Val::None)
        })
    }

    /// Plans to replace `op` by an earlier op that gives just the same, which needs no check.
    pub fn plan_merge(&self, op: Op, twin: Op) -> Box<Plan> {
        Box::new(Plan {
            matched: SmallVec::from_slice(&[op]),
            replacements: smallvec![Replacement { op, values: Some(self.module.results(twin).collect()) }],
            checkpoint: self.module.checkpoint(),
            hoisted: (op, Vec::new()),
            branching: None,
            edits: Vec::new(),
            is_exact: true,
            is_of_arm: false,
            kept: Vec::new(),
        })
    }

    /// Runs `build` with new ops going to `point`, and keeps them and its edits. It serves to make whole programs.
    pub fn build_at<T>(
        &mut self,
        point: Point,
        home: Option<Home>,
        build: impl FnOnce(&mut Evaluator<'_>) -> Eval<T>,
    ) -> Eval<T> {
        let mut changes = Changes::new(point, self.state.scope, home);
        self.state.steps = 0;
        let built = self.transact(&mut changes, build)?;
        self.state.facts.forget();
        changes.edits.into_iter().for_each(|edit| edit(&mut self.editor()));
        Ok(built)
    }

    pub fn commit(&mut self, plan: Box<Plan>) {
        self.state.facts.prepare_for(self.module, &plan);
        self.editor().commit(plan);
    }

    #[expect(clippy::boxed_local, reason = "plans are large, and stay boxed from first to last")]
    pub fn abandon(&mut self, plan: Box<Plan>) {
        self.module.roll_back(plan.checkpoint);
    }

    #[inline]
    fn transact<T>(&mut self, changes: &mut Changes, build: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        let bound = self.module.value_bound();
        let transaction = Transaction { module: self.module, changes, outlined: &mut self.outlined };
        self.state.is_building = true;
        let built = build(&mut Evaluator::writing(self.library, self.classes, &mut self.state, transaction));
        self.state.is_building = false;
        self.state.facts.end_transaction(bound);
        built
    }

    fn plan_roots(
        &mut self,
        span: Span,
        home: Option<Home>,
        build: impl FnOnce(&mut Evaluator<'_>) -> Eval,
    ) -> Result<Option<Box<Plan>>, Box<Fault>> {
        let (module, mut roots, mut matched) = (&*self.module, SmallVec::<[Op; 2]>::new(), SmallVec::new());
        for taken in self.state.matched.iter().filter(|taken| taken.role != Role::Seen) {
            matched.push(taken.op);
            if taken.role == Role::Root {
                roots.push(taken.op);
            }
        }
        let first = roots.iter().copied().reduce(|a, b| if module.is_before(a, b) { a } else { b });
        let Some(first) = first.filter(|&first| module.block(first).is_some()) else { return Ok(None) };
        if module.parent(first).is_some_and(|parent| module.def(parent).has(Traits::SEALED)) {
            return self.miss(span, || Reason::Refused("the region around it must stay as it is")).map(|_| None);
        }
        let (checkpoint, mut changes) =
            (module.checkpoint(), Changes::new(Point::Before(first), self.state.scope, home));
        changes.offset = module.offset(roots[0]);
        if module.has_locations {
            changes.location = Location::fuse(matched.iter().map(|&op| module.location(op)));
        }
        self.state.roundings.folds.clear();
        let built = self
            .transact(&mut changes, |evaluator| build(evaluator).and_then(|value| evaluator.replace(&roots, &value)));
        let Changes { replacements, edits, kept, branching, mut footprint, .. } = changes;
        let rule = self.state.arm.map(|arm| &self.library.rules[arm.rule]);
        let is_exact = rule.is_none_or(|rule| rule.numerics == Numerics::Exact && rule.changes_results.is_none());
        let mut plan = Box::new(Plan {
            matched,
            replacements,
            checkpoint,
            hoisted: (first, Vec::new()),
            branching,
            edits,
            is_exact,
            is_of_arm: rule.is_some(),
            kept,
        });
        let Rewriter { library, module, classes, state, verified, sizes, .. } = self;
        let mut validator = Validator { library, module, classes: *classes, state, verified, sizes };
        let is_built = built.is_ok();
        let checked = built.and_then(|()| validator.validate(&mut plan, &mut footprint, roots.len() > 1));
        if checked.is_ok() {
            return Ok(Some(plan));
        }
        if let Some(tracer) = self.state.tracer().filter(|_| is_built) {
            tracer.lose("whether its replacement fits depends on the program around it");
        }
        // Whether a replacement fits depends on the users and the order of much that it names.
        self.state.reads.add(Read::Everything);
        // Types that are not fully known can rule a replacement out through no fault of the rule's.
        let excused = involves_partial_types(self.module, &plan.matched);
        self.abandon(plan);
        match checked {
            Err(Stop::Fault(fault)) if excused && fault.kind == FaultKind::Mistake => {
                self.miss(span, || Reason::Refused("it cannot be typed while sizes are unknown")).map(|_| None)
            }
            _ => self.defined(checked, span).map(|_| None),
        }
    }
}

impl Frames for Rewriter<'_> {
    #[inline]
    fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

impl Coerce for Rewriter<'_> {
    fn module(&self) -> &Module {
        self.module
    }
}

fn involves_partial_types(module: &Module, ops: &[Op]) -> bool {
    let is_partial = |ty: Type| {
        ty.is_tensor() && (ty.static_shape().is_none() || ty.encoding().is_some() || ty.quantized().is_some())
    };
    let gradual = ops.iter().filter(|&&op| module.registry.dialect_is(module.name(op), DialectTraits::GRADUAL));
    gradual.flat_map(|&op| module.operand_types(op).into_iter().chain(module.result_types(op))).any(is_partial)
}
