//! The arenas that hold a module, and how to create and read what is in them.
//!
//! Erased entries are never reused, so a stale [`Op`] can always be asked [`Module::is_erased`].

use std::sync::Arc;

use super::ids::Run;
use super::ops::Registry;
use super::symbols::SymbolIndex;
use super::uses::UseData;
use super::{Block, Journal, Op, Region, Results, Use, Value};
use crate::data::{Dict, Location, Name, Resource, Type, Types};
use crate::{Attr, name};

/// What defines a value, and its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Result(Op, u32),
    Argument(Block, u32),
}

/// Everything about an op to create, except what its regions hold.
#[derive(Clone)]
pub struct NewOp<'a> {
    pub name: Name,
    pub operands: &'a [Value],
    pub results: &'a [Type],
    /// Inherent attributes. For a native op, these are its fields, with structs flattened.
    /// For any other, they are what the generic form has in `<{…}>`.
    pub fields: Dict,
    /// Discardable attributes.
    pub attrs: Dict,
    pub regions: usize,
    pub successors: &'a [Block],
    pub location: Location,
    /// The offset in the module's text of this op, or of the one that it was rewritten from.
    pub offset: Option<u32>,
}

impl<'a> NewOp<'a> {
    pub fn new(name: impl Into<Name>, operands: &'a [Value], results: &'a [Type]) -> NewOp<'a> {
        NewOp {
            name: name.into(),
            operands,
            results,
            fields: Dict::EMPTY,
            attrs: Dict::EMPTY,
            regions: 0,
            successors: &[],
            location: Location::UNKNOWN,
            offset: None,
        }
    }
}

/// It fills one cache line.
#[derive(Clone)]
pub(super) struct OpData {
    pub name: Name,
    pub fields: Dict,
    /// A position in [`Module::extras`], whose first entry stands for none.
    extras: u32,
    /// [`NO_OFFSET`] stands for none.
    offset: u32,
    pub operands: Run,
    pub results: Run,
    pub block: Option<Block>,
    pub previous: Option<Op>,
    pub next: Option<Op>,
    /// Increases along a block, with gaps to insert into.
    pub order: u64,
    pub erased: bool,
    /// Whether its attributes define or mention a symbol.
    pub has_symbols: bool,
}

const NO_OFFSET: u32 = u32::MAX;

/// What most ops have none of.
#[derive(Clone, Default)]
pub(super) struct Extras {
    attrs: Dict,
    location: Location,
    regions: Run,
    successors: Run,
}

/// A constant, so that a look at a plain op compiles to one test.
const NO_EXTRAS: &Extras =
    &Extras { attrs: Dict::EMPTY, location: Location::UNKNOWN, regions: Run::EMPTY, successors: Run::EMPTY };

#[derive(Clone)]
pub(super) struct ValueData {
    pub ty: Type,
    /// The index of an op or, with [`ARGUMENT`] in `position`, of a block.
    owner: u32,
    position: u32,
    pub first_use: Option<Use>,
    pub use_count: u32,
}

const ARGUMENT: u32 = 1 << 31;

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub arguments: Vec<Value>,
    pub argument_locations: Vec<Location>,
    pub region: Option<Region>,
    pub first: Option<Op>,
    pub last: Option<Op>,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub owner: Option<Op>,
    pub blocks: Vec<Block>,
}

/// A `builtin.module` and all that is in it.
#[derive(Clone)]
pub struct Module {
    pub(super) ops: Vec<OpData>,
    pub(super) extras: Vec<Extras>,
    pub(super) values: Vec<ValueData>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    /// Parallel to `uses`, so that an op's operands are a slice.
    pub(super) operands: Vec<Value>,
    pub(super) uses: Vec<UseData>,
    pub(super) successors: Vec<Block>,
    pub(super) symbols: SymbolIndex,
    pub(super) journal: Option<Journal>,
    root: Op,
    /// Whether an op with operands or results has ever had a discardable attribute. In most modules none has.
    has_attrs: bool,
    pub resources: Vec<Resource>,
    /// Whether the input had locations, and so whether they are printed.
    pub has_locations: bool,
    /// Whether the input gave its locations in full, and so whether they are printed without aliases.
    pub has_inline_locations: bool,
    /// The release of its versioned dialect that it is to be written for, which no rewrite may outgrow.
    pub target: Option<[u32; 3]>,
    pub registry: Arc<Registry>,
}

#[inline]
fn has_symbols(fields: &Dict, attrs: &Dict) -> bool {
    [fields, attrs].into_iter().any(|dict| dict.has_symbols() || dict.defines_symbol())
}

impl Module {
    /// An empty module.
    pub fn new(registry: &Arc<Registry>) -> Module {
        let mut module = Module {
            ops: Vec::new(),
            extras: vec![Extras::default()],
            values: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            operands: Vec::new(),
            uses: Vec::new(),
            successors: Vec::new(),
            symbols: SymbolIndex::default(),
            journal: None,
            root: Op::from_index(0),
            has_attrs: false,
            resources: Vec::new(),
            has_locations: false,
            has_inline_locations: false,
            target: None,
            registry: Arc::clone(registry),
        };
        let root = module.create_op(NewOp { regions: 1, ..NewOp::new(name!("builtin.module"), &[], &[]) });
        let body = module.create_block(&[]);
        module.append_block(module.region(root, 0), body);
        module
    }

    pub fn root(&self) -> Op {
        self.root
    }

    /// Makes a detached `builtin.module` op with one block the root.
    pub fn set_root(&mut self, root: Op) {
        self.root = root;
    }

    /// The block that holds the top-level ops.
    pub fn body(&self) -> Block {
        self.blocks(self.region(self.root, 0))[0]
    }

    /// One more than the largest index of an op, for sizing side tables.
    pub fn op_bound(&self) -> usize {
        self.ops.len()
    }

    /// The ops that are not erased, oldest first. It is quicker than a walk, and includes ops that are in no block.
    pub fn all_ops(&self) -> impl Iterator<Item = Op> {
        (0..self.ops.len()).map(Op::from_index).filter(|&op| !self.is_erased(op))
    }

    /// One more than the largest index of a value.
    pub fn value_bound(&self) -> usize {
        self.values.len()
    }

    /// Makes room for about this many more ops, so that the arenas need not be copied as they grow.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.reserve(2 * ops);
        self.uses.reserve(2 * ops);
    }

    /// Creates an op that is in no block yet, with empty regions.
    #[inline]
    pub fn create_op(&mut self, new: NewOp<'_>) -> Op {
        let op = Op::from_index(self.ops.len());
        let is_plain =
            new.attrs.is_empty() && new.location.kind().is_none() && new.regions == 0 && new.successors.is_empty();
        let operands = self.add_uses(op, new.operands);
        let has_symbols = has_symbols(&new.fields, &new.attrs);
        self.ops.push(OpData {
            name: new.name,
            fields: new.fields,
            extras: if is_plain { 0 } else { self.extras.len() as u32 },
            offset: new.offset.unwrap_or(NO_OFFSET),
            operands,
            results: Run::new(self.values.len(), new.results.len()),
            block: None,
            previous: None,
            next: None,
            order: 0,
            erased: false,
            has_symbols,
        });
        for (index, &ty) in (0..).zip(new.results) {
            self.create_value(ty, Origin::Result(op, index));
        }
        if !is_plain {
            self.has_attrs |= !new.attrs.is_empty() && new.operands.len() + new.results.len() > 0;
            let regions = Run::new(self.regions.len(), new.regions);
            let successors = Run::new(self.successors.len(), new.successors.len());
            self.extras.push(Extras { attrs: new.attrs, location: new.location, regions, successors });
            self.regions.extend((0..new.regions).map(|_| RegionData { owner: Some(op), blocks: Vec::new() }));
            self.successors.extend(new.successors);
        }
        self.index_references(op);
        op
    }

    /// Creates a region that no op owns, to fill before its op exists. See [`Module::move_blocks`].
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::from_index(self.regions.len() - 1)
    }

    /// Creates a block that is in no region yet.
    pub fn create_block(&mut self, arguments: &[Type]) -> Block {
        let block = Block::from_index(self.blocks.len());
        self.blocks.push(BlockData::default());
        for &ty in arguments {
            self.add_argument(block, ty, Location::UNKNOWN);
        }
        block
    }

    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let value = self.create_value(ty, Origin::Argument(block, self.arguments(block).len() as u32));
        let data = &mut self.blocks[block.index()];
        data.arguments.push(value);
        data.argument_locations.push(location);
        value
    }

    /// Keeps the arguments at these positions, in this order. The others must be unused.
    pub fn select_arguments(&mut self, block: Block, positions: &[usize]) {
        let data = &mut self.blocks[block.index()];
        data.arguments = positions.iter().map(|&position| data.arguments[position]).collect();
        data.argument_locations = positions.iter().map(|&position| data.argument_locations[position].clone()).collect();
        for (index, argument) in (0..).zip(&data.arguments) {
            self.values[argument.index()].position = index | ARGUMENT;
        }
    }

    /// Gives `op` new results. The uses of the old ones must be redirected.
    pub fn renew_results(&mut self, op: Op, types: &[Type]) {
        self.ops[op.index()].results = Run::new(self.values.len(), types.len());
        for (index, &ty) in (0..).zip(types) {
            self.create_value(ty, Origin::Result(op, index));
        }
        self.note_change(op);
    }

    #[inline]
    fn create_value(&mut self, ty: Type, origin: Origin) -> Value {
        let (owner, position) = match origin {
            Origin::Result(op, index) => (op.index() as u32, index),
            Origin::Argument(block, index) => (block.index() as u32, index | ARGUMENT),
        };
        self.values.push(ValueData { ty, owner, position, first_use: None, use_count: 0 });
        Value::from_index(self.values.len() - 1)
    }

    #[inline]
    fn extras(&self, op: Op) -> &Extras {
        match self.ops[op.index()].extras {
            0 => NO_EXTRAS,
            position => &self.extras[position as usize],
        }
    }

    fn extras_mut(&mut self, op: Op) -> &mut Extras {
        let data = &mut self.ops[op.index()];
        if data.extras == 0 {
            data.extras = self.extras.len() as u32;
            self.extras.push(Extras::default());
        }
        &mut self.extras[data.extras as usize]
    }

    #[inline]
    pub fn name(&self, op: Op) -> Name {
        self.ops[op.index()].name
    }

    /// See [`NewOp::fields`].
    #[inline]
    pub fn fields(&self, op: Op) -> &Dict {
        &self.ops[op.index()].fields
    }

    /// The discardable attributes.
    #[inline]
    pub fn attrs(&self, op: Op) -> &Dict {
        &self.extras(op).attrs
    }

    /// False only if no op that takes or gives a value has a discardable attribute.
    pub fn may_have_attrs(&self) -> bool {
        self.has_attrs
    }

    /// An attribute of either kind, by [`Name`] or `&str`.
    #[inline]
    pub fn attr<K: Copy>(&self, op: Op, name: K) -> Option<&Attr>
    where
        Name: PartialEq<K>,
    {
        self.fields(op).get(name).or_else(|| self.attrs(op).get(name))
    }

    pub fn set_attributes(&mut self, op: Op, fields: Dict, attrs: Dict) {
        self.unindex_references(op);
        self.unindex_definition(op);
        self.ops[op.index()].has_symbols = has_symbols(&fields, &attrs);
        self.ops[op.index()].fields = fields;
        self.has_attrs |= !attrs.is_empty() && self.operands(op).len() + self.results(op).len() > 0;
        self.extras_mut(op).attrs = attrs;
        self.index_definition(op);
        self.index_references(op);
        self.note_change(op);
    }

    /// Makes `op` another op with the same operands, results and regions.
    pub fn set_name(&mut self, op: Op, name: Name, fields: Dict) {
        self.ops[op.index()].name = name;
        self.set_attributes(op, fields, self.attrs(op).clone());
    }

    #[inline]
    pub fn location(&self, op: Op) -> &Location {
        &self.extras(op).location
    }

    pub fn set_location(&mut self, op: Op, location: Location) {
        self.extras_mut(op).location = location;
    }

    /// See [`NewOp::offset`].
    pub fn offset(&self, op: Op) -> Option<u32> {
        Some(self.ops[op.index()].offset).filter(|&offset| offset != NO_OFFSET)
    }

    #[inline]
    pub fn is_erased(&self, op: Op) -> bool {
        self.ops[op.index()].erased
    }

    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.ops[op.index()].operands.range()]
    }

    #[inline]
    pub fn results(&self, op: Op) -> Results {
        Results(self.ops[op.index()].results.range())
    }

    #[inline]
    pub fn result(&self, op: Op, index: usize) -> Value {
        let results = self.ops[op.index()].results;
        debug_assert!(index < results.len as usize);
        Value::from_index(results.start as usize + index)
    }

    pub fn operand_types(&self, op: Op) -> Types {
        self.types(self.operands(op))
    }

    pub fn result_types(&self, op: Op) -> Types {
        let mut types = Types::new();
        self.results(op).for_each(|result| types.push(self.ty(result)));
        types
    }

    #[inline]
    pub fn regions(&self, op: Op) -> impl ExactSizeIterator<Item = Region> + DoubleEndedIterator + Clone + use<> {
        self.extras(op).regions.range().map(Region::from_index)
    }

    pub fn region(&self, op: Op, index: usize) -> Region {
        let regions = self.extras(op).regions;
        debug_assert!(index < regions.len as usize);
        Region::from_index(regions.start as usize + index)
    }

    /// The blocks that a terminator may jump to. What it passes them is among its operands.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        &self.successors[self.extras(op).successors.range()]
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    #[inline]
    pub fn types(&self, values: &[Value]) -> Types {
        let mut types = Types::new();
        values.iter().for_each(|&value| types.push(self.ty(value)));
        types
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
        self.owner(value).into_iter().for_each(|op| self.note_change(op));
    }

    #[inline]
    pub fn origin(&self, value: Value) -> Origin {
        match self.values[value.index()] {
            ValueData { owner, position: position @ ..ARGUMENT, .. } => {
                Origin::Result(Op::from_index(owner as usize), position)
            }
            ValueData { owner, position, .. } => {
                Origin::Argument(Block::from_index(owner as usize), position - ARGUMENT)
            }
        }
    }

    /// The op that `value` is a result of.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<Op> {
        match self.origin(value) {
            Origin::Result(op, _) => Some(op),
            Origin::Argument(..) => None,
        }
    }

    /// The op that has `value` as a result, or as an argument of one of its blocks.
    #[inline]
    pub fn owner(&self, value: Value) -> Option<Op> {
        match self.origin(value) {
            Origin::Result(op, _) => Some(op),
            Origin::Argument(block, _) => self.block_owner(block),
        }
    }

    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].arguments
    }

    pub fn argument_location(&self, block: Block, index: usize) -> &Location {
        &self.blocks[block.index()].argument_locations[index]
    }

    pub fn set_argument_location(&mut self, block: Block, index: usize, location: Location) {
        self.blocks[block.index()].argument_locations[index] = location;
    }
}
