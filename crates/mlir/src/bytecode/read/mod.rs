//! From bytes to a module.

mod builtin;
mod container;
mod decoder;
mod properties;
mod resources;

use std::ops::Range;
use std::sync::Arc;

use ir::ops::{Registry, ensure};
use ir::{Block, Dict, Location, Module, Name, NewOp, Op, Point, Region, Type, Types, Value, name, with_stack};
use smallvec::SmallVec;

use self::container::Container;
use self::decoder::Decoder;
use super::wire::{Section, has, since};
use super::{Result, Versioned, layout};
use crate::text::{self, import_fields};

pub use self::builtin::{opaque_type, spell_shape};
pub use self::decoder::Reader;

const DEEPEST_REGION: usize = 200;

/// Reads MLIR bytecode or a portable artifact, without verifying the module.
pub fn read(registry: &Arc<Registry>, bytes: &[u8]) -> Result<Module> {
    let versioned =
        || registry.dialects().filter_map(|dialect| Some((dialect.name, dialect.interfaces.get::<Versioned>()?)));
    if let Some(producer) = super::producer(bytes) {
        versioned().try_for_each(|(_, dialect)| (dialect.check_producer)(producer))?;
    }
    let container = Container::open(bytes)?;
    let mut decoder = Decoder::new(registry, &container);
    let mut builder = Builder {
        version: container.version,
        input: decoder.reader(container.ops),
        module: Module::new(registry),
        values: Vec::new(),
        unclaimed: container.ops.rest().len() as u64,
        depth: 0,
        converted: Vec::new(),
    };
    let body = builder.module.body();
    builder.block(body, &mut Scope { first_visible: 0, undefined: 0..0, blocks: Vec::new() })?;
    builder.input.finish()?;
    let Builder { mut module, converted, .. } = builder;
    ensure!(module.arguments(body).is_empty(), "its outermost block has arguments");

    let only = module.first_op(body).filter(|&op| module.next(op).is_none());
    if let Some(root) = only.filter(|&op| module.name(op) == name!("builtin.module")) {
        let has_body = module.regions(root).len() == 1 && module.only_block(module.region(root, 0)).is_some();
        ensure!(has_body, "its module does not have one block");
        module.detach(root);
        module.set_root(root);
    }
    for (name, dialect) in versioned() {
        let own: Vec<Op> = converted.iter().filter(|(_, from)| *from == name).map(|&(op, _)| op).collect();
        if !own.is_empty() {
            (dialect.finish)(&mut module, &own);
        }
    }
    module.resources = container.resources;
    module.bind_resources();
    Ok(module)
}

struct Builder<'d, 'a> {
    version: u64,
    input: Reader<'d, 'a>,
    module: Module,
    /// The values of all open regions, outermost first. One that is used early has a stand-in until it is defined.
    values: Vec<Option<Value>>,
    /// How many more blocks and values the file has room for. Nested regions can't each claim all of it.
    unclaimed: u64,
    depth: usize,
    /// The ops that were upgraded, with the dialect that each was of.
    converted: Vec<(Op, &'static str)>,
}

/// The region being read.
struct Scope {
    /// The position in [`Builder::values`] that operands count from.
    first_visible: usize,
    undefined: Range<usize>,
    blocks: Vec<Block>,
}

impl Builder<'_, '_> {
    fn claim(&mut self) -> Result<usize> {
        let count = self.input.number()?;
        let rest = self.unclaimed.checked_sub(count);
        self.unclaimed = rest.ok_or_else(|| self.input.corrupt(format_args!("there is no room for {count} items")))?;
        Ok(count as usize)
    }

    fn region(&mut self, region: Region, first_visible: usize) -> Result<()> {
        let blocks: Vec<Block> = (0..self.claim()?).map(|_| self.module.create_block(&[])).collect();
        if blocks.is_empty() {
            return Ok(());
        }
        let (start, count) = (self.values.len(), self.claim()?);
        self.values.resize(start + count, None);
        let mut scope = Scope { first_visible, undefined: start..start + count, blocks };
        for index in 0..scope.blocks.len() {
            self.module.append_block(region, scope.blocks[index]);
            self.block(scope.blocks[index], &mut scope)?;
        }
        if self.values[scope.undefined].iter().any(Option::is_some) {
            return Err(self.input.corrupt("a value is used but never defined"));
        }
        self.values.truncate(start);
        Ok(())
    }

    fn block(&mut self, block: Block, scope: &mut Scope) -> Result<()> {
        let (ops, has_arguments) = self.input.flagged()?;
        if has_arguments {
            let count = self.input.count()?;
            for _ in 0..count {
                let (ty, has_location) = self.input.flagged_if(self.version >= since::OPTIONAL_LOCATIONS, true)?;
                let ty = self.input.type_at(ty)?;
                let location = if has_location { self.location()? } else { Location::UNKNOWN };
                let argument = self.module.add_argument(block, ty, location);
                self.define(argument, scope)?;
            }
            if self.version >= since::USE_LIST_ORDERS && self.input.byte()? != 0 {
                self.skip_use_list_orders(count)?;
            }
        }
        (0..ops).try_for_each(|_| self.op(block, scope))
    }

    fn op(&mut self, block: Block, scope: &mut Scope) -> Result<()> {
        let container = self.input.decoder.container;
        let stored = self.input.pick(&container.op_names, "op name")?;
        let (registry, dialect) = (self.input.decoder.registry, stored.name.dialect());
        let versioned = registry.dialect(dialect).and_then(|dialect| dialect.interfaces.get::<Versioned>());
        let layouts = match versioned {
            Some(versioned) => std::slice::from_ref((versioned.slots)(stored.name)?),
            None => layout::layouts(registry, stored.name),
        };
        let mask = self.input.byte()?;
        let has = |part: u8| mask & part != 0;
        let location = self.location()?;
        let attrs = if has(has::ATTRIBUTES) { self.input.dict()? } else { Dict::EMPTY };
        let fields = if has(has::PROPERTIES) { self.input.properties(stored, layouts)? } else { Dict::EMPTY };
        let results: Types = if has(has::RESULTS) { self.input.many(Reader::ty)? } else { Types::new() };
        let count = if has(has::OPERANDS) { self.input.count()? } else { 0 };
        let operands: SmallVec<[Value; 4]> = (0..count).map(|_| self.operand(scope)).collect::<Result<_>>()?;
        let count = if has(has::SUCCESSORS) { self.input.count()? } else { 0 };
        let successors = (0..count).map(|_| self.input.pick(&scope.blocks, "block").copied());
        let successors: Vec<Block> = successors.collect::<Result<_>>()?;
        if has(has::USE_LIST_ORDERS) {
            self.skip_use_list_orders(results.len())?;
        }
        let (regions, isolated) = if has(has::REGIONS) { self.input.flagged()? } else { (0, false) };
        self.unclaimed =
            self.unclaimed.checked_sub(regions).ok_or_else(|| self.input.corrupt("regions are missing"))?;

        let parent = self.module.block_owner(block).map(|parent| self.module.name(parent));
        let (name, (fields, attrs)) = match versioned {
            Some(versioned) => {
                let (name, attributes) = (versioned.upgrade)(stored.name, parent, &attrs.merged(&fields))?;
                (name, split(registry, name, Dict::EMPTY, attributes))
            }
            None => (stored.name, split(registry, stored.name, fields, attrs)),
        };
        let (regions, successors) = (regions as usize, &successors);
        ensure!(text::is_generic_op_name(registry, name), "there is no op `{}`", name.as_str().escape_debug());
        let new = NewOp { fields, attrs, regions, successors, location, ..NewOp::new(name, &operands, &results) };
        let op = self.module.create_op(new);
        self.module.insert(Point::End(block), op);
        self.converted.extend(versioned.map(|_| (op, dialect)));
        self.module.results(op).try_for_each(|result| self.define(result, scope))?;
        if regions > 0 { with_stack(|| self.regions(op, isolated, scope)) } else { Ok(()) }
    }

    fn regions(&mut self, op: Op, isolated: bool, outer: &Scope) -> Result<()> {
        self.depth += 1;
        ensure!(self.depth <= DEEPEST_REGION, "its regions nest more than {DEEPEST_REGION} deep");
        let mut after = None;
        if isolated && self.version >= since::NESTED_SECTIONS {
            let inside = self.input.expect_section(Section::Ops)?;
            after = Some(std::mem::replace(&mut *self.input, inside));
        }
        let first_visible = if isolated { self.values.len() } else { outer.first_visible };
        self.module.regions(op).try_for_each(|region| self.region(region, first_visible))?;
        if let Some(after) = after {
            std::mem::replace(&mut *self.input, after).finish()?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn location(&mut self) -> Result<Location> {
        let location = self.input.location()?;
        self.module.has_locations |= location.kind().is_some();
        Ok(location)
    }

    fn operand(&mut self, scope: &Scope) -> Result<Value> {
        let (visible, index) = (&mut self.values[scope.first_visible..], self.input.number()?);
        self.input.lookup(visible, index, "value")?;
        Ok(*visible[index as usize].get_or_insert_with(|| {
            let holder = self.module.create_block(&[Type::token()]);
            self.module.arguments(holder)[0]
        }))
    }

    fn define(&mut self, value: Value, scope: &mut Scope) -> Result<()> {
        let position = scope.undefined.next().ok_or_else(|| self.input.corrupt("a region has too many values"))?;
        if let Some(stand_in) = self.values[position].replace(value) {
            self.module.replace_all_uses(stand_in, value);
        }
        Ok(())
    }

    fn skip_use_list_orders(&mut self, values: usize) -> Result<()> {
        let orders = if values > 1 { self.input.count()? } else { 1 };
        for _ in 0..orders {
            if values > 1 {
                self.input.number()?;
            }
            let (length, _) = self.input.flagged()?;
            (0..length).try_for_each(|_| self.input.number().map(drop))?;
        }
        Ok(())
    }
}

/// An op's fields and discardable attributes. Old files, and ops that their writer did not know, mix the two.
fn split(registry: &Arc<Registry>, op: Name, properties: Dict, attrs: Dict) -> (Dict, Dict) {
    let def = registry.def(op);
    if def.is_native() {
        return def.unpack(&import_fields(registry, op, attrs.merged(&properties)));
    }
    let inherent = |name: Name| layout::slots(registry, op).iter().any(|slot| slot.name == name);
    (attrs.filter(|name, _| inherent(name)).merged(&properties), attrs.filter(|name, _| !inherent(name)))
}
