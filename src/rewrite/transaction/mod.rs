//! Changing a module, all at once or not at all.
//!
//! A replacement is built beside its root and validated, which gives a [`Plan`]. Nothing that existed changes until the
//! plan is committed, so abandoning it is a roll-back.

mod attrs;
mod commit;
mod directives;
mod edits;
mod inner_effects;
mod outline;
mod refinable;
mod validate;

pub use self::commit::Editor;
pub(super) use self::outline::Outlined;
pub(super) use self::refinable::Sizes;
pub(super) use self::validate::Validator;

use ir::tensor::Scalar;
use ir::{Attr, Block, Checkpoint, Dict, Location, Module, Name, NewOp, Op, Point, Type, Value};
use smallvec::SmallVec;

use super::coerce::Values;
use super::{Eval, Stop, Val};

/// A change to what already exists, which waits for the commit. It must not fail, so check first.
pub type Edit = Box<dyn FnOnce(&mut Editor<'_>)>;

/// An op that goes, and what stands for each of its results. An op stays if one stands for itself.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub op: Op,
    /// Nothing when the op is erased.
    pub values: Option<Values>,
}

/// The blocks of a `blocks { … }`, which split the root's block at the root.
pub struct Branching {
    pub root: Op,
    pub blocks: Vec<Block>,
    pub reached: Vec<Block>,
    pub exit: Option<Block>,
    /// Blocks of the root whose ops go to these points on commit.
    pub moved: Vec<(Block, Point)>,
}

/// A plan in the making.
pub struct Changes {
    pub point: Point,
    pub location: Location,
    pub offset: Option<u32>,
    /// The op from which symbols are looked up.
    pub scope: Op,
    /// The dialects to try for a constant, until an op uses it. `None` keeps every constant in the default dialect.
    pub home: Option<Home>,
    pub branching: Option<Box<Branching>>,
    pub replacements: SmallVec<[Replacement; 1]>,
    pub edits: Vec<Edit>,
    /// Ops that the commit leaves in place, even if they are pure and it leaves them unused.
    pub kept: Vec<Op>,
    pub footprint: Footprint,
    /// The constants that no op uses yet.
    unused_constants: SmallVec<[Op; 2]>,
}

/// A dialect, and then those of the ops that feed an op.
#[derive(Clone, Copy)]
pub struct Home(pub &'static str, pub Option<Op>);

/// The one way in which an evaluator can write to a module.
pub struct Transaction<'a> {
    pub module: &'a mut Module,
    pub changes: &'a mut Changes,
    pub(super) outlined: &'a mut Outlined,
}

/// What a plan's checks need to know of how it came about.
#[derive(Default)]
pub struct Footprint {
    /// The new ops that the rule spelled out. The others are copies.
    pub built: SmallVec<[Op; 4]>,
    /// Values whose uses go to another: the old, and the new.
    pub redirected: SmallVec<[(Value, Value); 2]>,
    /// What `set_operands` and `set_attr` will do.
    pub operands_set: Vec<(Op, Values)>,
    pub attrs_set: Vec<(Op, Name, Option<Attr>)>,
}

pub struct Plan {
    /// The ops that the pattern took, roots among them.
    pub matched: SmallVec<[Op; 4]>,
    pub replacements: SmallVec<[Replacement; 1]>,
    /// All that the plan built was created since.
    pub checkpoint: Checkpoint,
    /// Pure ops that must move up to the first root, in order, before it is replaced.
    pub(super) hoisted: (Op, Vec<Op>),
    pub(super) branching: Option<Box<Branching>>,
    pub(super) edits: Vec<Edit>,
    /// Whether every value stays what it was.
    pub(super) is_exact: bool,
    /// Whether an arm has matched just these ops. An e-graph's choice comes of many matches.
    pub is_of_arm: bool,
    pub(super) kept: Vec<Op>,
}

impl Plan {
    /// Whether it does no more than replace or erase ops.
    pub fn only_replaces(&self) -> bool {
        self.edits.is_empty() && self.branching.is_none()
    }
}

impl Changes {
    #[inline]
    pub fn new(point: Point, scope: Op, home: Option<Home>) -> Changes {
        Changes {
            point,
            location: Location::UNKNOWN,
            offset: None,
            scope,
            home,
            branching: None,
            replacements: SmallVec::new(),
            edits: Vec::new(),
            kept: Vec::new(),
            footprint: Footprint::default(),
            unused_constants: SmallVec::new(),
        }
    }
}

impl Home {
    /// The op that holds `value` here, and its fields.
    pub fn constant(home: Option<Home>, module: &Module, ty: Type, value: &Attr) -> Option<(Name, Dict)> {
        let operands = home.and_then(|home| home.1).map_or(&[][..], |op| module.operands(op));
        let feeders = operands.iter().filter_map(|&operand| module.definition(operand));
        let homes = home.map(|home| home.0).into_iter().chain(feeders.map(|op| module.name(op).dialect()));
        module.registry.constant(homes, ty, value)
    }
}

impl Transaction<'_> {
    /// Creates an op just as given at the insertion point, with the location of the match.
    #[inline]
    pub fn create(&mut self, new: NewOp<'_>) -> Op {
        if !self.changes.unused_constants.is_empty() {
            new.operands.iter().for_each(|&operand| self.adopt(operand, new.name));
        }
        let op = self.module.create_op(NewOp {
            location: self.changes.location.clone(),
            offset: self.changes.offset,
            ..new
        });
        self.module.insert(self.changes.point, op);
        self.changes.footprint.built.push(op);
        op
    }

    pub fn constant(&mut self, ty: Type, value: Attr) -> Eval<Value> {
        let value = match (ty.static_shape(), &value) {
            (Some(_), _) => value,
            (None, Attr::Dense(dense)) if !ty.is_tensor() => {
                let scalar = Scalar::of_splat(dense).and_then(|scalar| Val::Scalar(dense.elem(), scalar).to_attr());
                scalar.ok_or_else(|| Stop::mistake(format!("builds a constant {ty}, which no attribute can hold")))?
            }
            _ => return Err(Stop::Undefined("a size is not known")),
        };
        let (name, fields) = Home::constant(self.changes.home, self.module, ty, &value)
            .ok_or_else(|| Stop::mistake(format!("builds a constant {ty}, which no dialect has")))?;
        let op = self.create(NewOp { fields, ..NewOp::new(name, &[], &[ty]) });
        self.changes.unused_constants.extend(self.changes.home.map(|_| op));
        Ok(self.module.result(op, 0))
    }

    /// A new constant is of the dialect of its first user, if that has constants.
    #[inline(never)]
    fn adopt(&mut self, operand: Value, user: Name) {
        let (module, unused) = (&mut *self.module, &mut self.changes.unused_constants);
        let Some(position) = unused.iter().position(|&op| module.definition(operand) == Some(op)) else { return };
        let op = unused.swap_remove(position);
        let homes = [user.dialect(), module.name(op).dialect()];
        if homes[0] != homes[1]
            && let Some((name, fields)) =
                module.constant(op).and_then(|it| module.registry.constant(homes, module.ty(operand), it))
        {
            module.set_name(op, name, fields);
        }
    }
}

impl Replacement {
    #[inline]
    pub fn new_values(&self) -> &[Value] {
        self.values.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn keeps_op(&self, module: &ir::Module) -> bool {
        self.new_values().iter().any(|&value| module.definition(value) == Some(self.op))
    }
}
