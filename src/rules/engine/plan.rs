//! A replacement that has been built and verified, but not yet committed.

use ir::ops::Traits;
use ir::{Block, Checkpoint, Location, Op, Point, Type, Value};
use smallvec::SmallVec;

use super::coerce::Values;
use super::{Engine, Eval, Fault, FaultKind, Reason, Role, Sight, Stop};
use crate::ops;
use crate::rules::tree::Span;
use crate::rules::val::Val;

/// A change to what already exists, which waits for the commit. It must not fail, so check first.
pub type Edit = Box<dyn FnOnce(&mut Engine<'_>)>;

/// An op that goes, and what stands for each of its results. An op stays if one stands for itself.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub op: Op,
    /// Nothing when the op is erased.
    pub values: Option<Values>,
}

/// The blocks of a `blocks { … }`, which split the root's block at the root.
pub(super) struct Branching {
    pub root: Op,
    pub blocks: Vec<Block>,
    pub reached: Vec<Block>,
    pub exit: Option<Block>,
}

/// A plan in the making.
pub(super) struct Draft {
    point: Point,
    pub location: Location,
    pub offset: Option<u32>,
    pub branching: Option<Branching>,
    replacements: Vec<Replacement>,
    edits: Vec<Edit>,
    kept: Vec<Op>,
    pub footprint: Footprint,
}

/// What a plan's checks need to know of how it came about.
#[derive(Default)]
pub(super) struct Footprint {
    /// The new ops that the rule spelled out. The others are copies.
    pub built: SmallVec<[Op; 4]>,
    /// Values whose uses go to another: the old, and the new.
    pub redirected: SmallVec<[(Value, Value); 2]>,
}

pub struct Plan {
    /// The ops that the pattern took, roots among them.
    pub matched: SmallVec<[Op; 4]>,
    pub replacements: Vec<Replacement>,
    /// All that the plan built was created since.
    pub checkpoint: Checkpoint,
    /// Pure ops that must move up to the first root, in order, before it is replaced.
    pub(super) hoisted: (Op, Vec<Op>),
    pub(super) branching: Option<Branching>,
    pub(super) edits: Vec<Edit>,
    pub(super) kept: Vec<Op>,
}

impl<'a> Engine<'a> {
    pub(super) fn draft(&mut self) -> Eval<&mut Draft> {
        self.draft.as_mut().ok_or_else(|| Stop::mistake("builds or changes ops in a guard"))
    }

    /// Where new ops go.
    pub fn point(&mut self) -> Eval<Point> {
        Ok(self.draft()?.point)
    }

    /// Runs `build` with new ops going to `point`, which must be before an op or at the end of a block.
    pub fn at<T>(&mut self, point: Point, build: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer = std::mem::replace(&mut self.draft()?.point, point);
        let built = build(self);
        self.draft()?.point = outer;
        built
    }

    /// Adds a change to existing IR to the plan. Edits run in order, after the replacements.
    pub fn defer(&mut self, edit: impl FnOnce(&mut Engine<'_>) + 'static) -> Eval<()> {
        self.draft()?.edits.push(Box::new(edit));
        Ok(())
    }

    /// Tells the plan's checks that an edit gives the uses of each old value to a new one.
    pub fn note_redirection(&mut self, pairs: impl IntoIterator<Item = (Value, Value)>) -> Eval<()> {
        self.draft()?.footprint.redirected.extend(pairs);
        Ok(())
    }

    /// Whether an edit waits already, so that the module may not be as it now looks when the next one runs.
    pub fn has_edits(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| !draft.edits.is_empty())
    }

    /// Has the commit leave these ops in place, even if they are pure and it leaves them unused.
    pub fn keep(&mut self, ops: Vec<Op>) -> Eval<()> {
        self.draft()?.kept.extend(ops);
        Ok(())
    }

    /// Adds to the plan that `ops` are replaced by `with`: `erase`, `none` to leave them, or a value
    /// or number for each result. A result can do with `none` if only ops use it that the plan already erases.
    pub fn replace(&mut self, ops: &[Op], with: &Val) -> Eval<()> {
        let mut leaves = SmallVec::new();
        match with {
            Val::Value(value)
                if let [op] = *ops
                    && self.module.results(op).len() == 1 =>
            {
                self.draft()?.replacements.push(Replacement { op, values: Some(Values::from_slice(&[*value])) });
                return Ok(());
            }
            Val::None => return Ok(()),
            Val::Erase => {
                self.draft()?.replacements.extend(ops.iter().map(|&op| Replacement { op, values: None }));
                return Ok(());
            }
            _ => self.flatten(with, &mut leaves),
        }
        let wanted: usize = ops.iter().map(|&op| self.module.results(op).len()).sum();
        if leaves.len() != wanted {
            return Err(Stop::mistake(format!("gives {} values for {wanted} results", leaves.len())));
        }
        let mut leaves = leaves.into_iter();
        for &op in ops {
            let results = self.module.results(op);
            let value = |(result, leaf): (Value, Val)| match leaf {
                Val::None if self.loses_its_users(result) => self.placeholder(self.module.ty(result)),
                _ if leaf.is_number() => self.build_splat(self.module.ty(result), &leaf),
                _ => self.value(&leaf),
            };
            let values = results.zip(&mut leaves).map(value).collect::<Eval<_>>()?;
            self.draft()?.replacements.push(Replacement { op, values: Some(values) });
        }
        Ok(())
    }

    fn loses_its_users(&self, value: Value) -> bool {
        let planned = self.draft.iter().flat_map(|draft| &draft.replacements);
        self.module.users(value).all(|user| planned.clone().any(|other| other.op == user && other.values.is_none()))
    }

    /// Builds the replacement of the current match, or gives nothing if that turns out to be no match.
    pub fn plan(&mut self) -> Result<Option<Plan>, Box<Fault>> {
        let body = &self.library.arm(self.arm.expect("an arm has matched")).body;
        self.plan_roots(body.span, |engine| engine.eval(body))
    }

    /// Plans to replace `op` by what `build` gives, outside any rule.
    pub fn plan_with(
        &mut self,
        op: Op,
        span: Span,
        build: impl FnOnce(&mut Self) -> Eval,
    ) -> Result<Option<Plan>, Box<Fault>> {
        (self.scope, self.steps) = (op, 0);
        self.briefly(|engine| {
            engine.matched.push(super::Matched { op, role: Role::Root, has_loose_attrs: false, span });
            engine.plan_roots(span, build)
        })
    }

    /// Plans to replace `op` by an earlier op that gives just the same, which needs no check.
    pub fn plan_merge(&self, op: Op, twin: Op) -> Plan {
        Plan {
            matched: SmallVec::from_slice(&[op]),
            replacements: vec![Replacement { op, values: Some(self.module.results(twin).collect()) }],
            checkpoint: self.module.checkpoint(),
            hoisted: (op, Vec::new()),
            branching: None,
            edits: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// Runs `build` with new ops going to `point`, and keeps them and its edits. It serves to make whole programs.
    pub fn build_at<T>(&mut self, point: Point, build: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer = self.draft.replace(Draft::new(point, Location::UNKNOWN, None));
        self.steps = 0;
        let built = build(self);
        let edits = std::mem::replace(&mut self.draft, outer).map(|draft| draft.edits);
        edits.filter(|_| built.is_ok()).into_iter().flatten().for_each(|edit| edit(self));
        built
    }

    pub fn abandon(&mut self, plan: Plan) {
        self.module.roll_back(plan.checkpoint);
    }

    fn plan_roots(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Eval) -> Result<Option<Plan>, Box<Fault>> {
        let (mut roots, mut matched) = (SmallVec::<[Op; 2]>::new(), SmallVec::<[Op; 4]>::new());
        for taken in self.matched.iter().filter(|taken| taken.role != Role::Seen) {
            matched.push(taken.op);
            if taken.role == Role::Root {
                roots.push(taken.op);
            }
        }
        let first = roots
            .iter()
            .copied()
            .reduce(|a, b| if self.module.is_before(a, b) { a } else { b })
            .expect("a match has a root");
        if self.module.block(first).is_none() {
            return Ok(None);
        }
        if self
            .module
            .parent(first)
            .is_some_and(|parent| ops::traits(self.module.name(parent)).contains(Traits::SEALED))
        {
            return self.miss(span, || Reason::Refused("the region around it must stay as it is")).map(|_| None);
        }
        let location = match self.module.has_locations {
            true => Location::fuse(matched.iter().map(|&op| self.module.location(op))),
            false => Location::UNKNOWN,
        };
        let checkpoint = self.module.checkpoint();
        self.draft = Some(Draft::new(Point::Before(first), location, self.module.offset(roots[0])));
        let built = build(self).and_then(|value| self.replace(&roots, &value));
        let Draft { replacements, edits, kept, branching, footprint, .. } =
            self.draft.take().expect("the draft is still there");
        let mut plan = Plan { matched, replacements, checkpoint, hoisted: (first, Vec::new()), branching, edits, kept };
        let checked = built.and_then(|()| self.check(&mut plan, footprint, roots.len() > 1));
        if checked.is_ok() {
            return Ok(Some(plan));
        }
        // Whether a replacement fits depends on the users and the order of much that it names.
        self.see(Sight::Everything);
        // Types that are not fully known can rule a replacement out through no fault of the rule's.
        let excused = self.involves_partial_types(&plan.matched);
        self.abandon(plan);
        match checked {
            Err(Stop::Fault(fault)) if excused && fault.kind == FaultKind::Mistake => {
                self.miss(span, || Reason::Refused("it cannot be typed while sizes are unknown")).map(|_| None)
            }
            _ => self.defined(checked, span).map(|_| None),
        }
    }

    fn involves_partial_types(&self, ops: &[Op]) -> bool {
        let is_partial = |ty: Type| {
            ty.is_tensor() && (ty.static_shape().is_none() || ty.encoding().is_some() || ty.quantized().is_some())
        };
        let in_table = ops.iter().filter(|&&op| matches!(self.module.name(op).dialect(), "stablehlo" | "chlo"));
        in_table
            .flat_map(|&op| self.module.operand_types(op).into_iter().chain(self.module.result_types(op)))
            .any(is_partial)
    }
}

impl Draft {
    fn new(point: Point, location: Location, offset: Option<u32>) -> Draft {
        Draft {
            point,
            location,
            offset,
            branching: None,
            replacements: Vec::new(),
            edits: Vec::new(),
            kept: Vec::new(),
            footprint: Footprint::default(),
        }
    }
}

impl Replacement {
    #[inline]
    pub fn new_values(&self) -> &[Value] {
        self.values.as_deref().unwrap_or_default()
    }

    #[inline]
    pub(super) fn keeps_op(&self, module: &ir::Module) -> bool {
        self.new_values().iter().any(|&value| module.definition(value) == Some(self.op))
    }
}
