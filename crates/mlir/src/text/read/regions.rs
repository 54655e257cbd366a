//! Regions, blocks and their arguments.

use ir::{Block, Location, NewOp, Point, Region, Type};
use rustc_hash::FxHashMap;

use super::values::ValueName;
use super::{Parser, Read};

/// An argument of a block that is yet to be read.
#[derive(Clone)]
pub struct Argument {
    pub name: ValueName,
    pub ty: Type,
    pub location: Location,
}

/// The blocks that the current region has named, each with the place of its first mention.
pub(super) type Labels<'a> = FxHashMap<&'a str, (Block, usize)>;

impl Parser<'_> {
    /// `%name: type loc(…)`
    pub fn argument(&mut self) -> Read<Argument> {
        Ok(Argument { name: self.value_name()?, ty: self.colon_type()?, location: self.trailing_location()? })
    }

    /// `%name`, where the form gives the type later and no location.
    pub fn untyped_argument(&mut self) -> Read<impl Fn(Type) -> Argument + use<>> {
        let (location, name) = (self.current_location(), self.value_name()?);
        Ok(move |ty| Argument { name, ty, location: location.clone() })
    }

    /// `{ … }`, whose entry block has these arguments or else declares its own.
    pub fn region(&mut self, arguments: &[Argument]) -> Read<Region> {
        let (scope, labels) = (self.open_scope(), std::mem::take(&mut self.labels));
        let region = self.nested(|p| p.between("{", "}", |p| p.blocks(arguments)))?;
        self.check_labels()?;
        self.labels = labels;
        self.close_scope(scope);
        Ok(region)
    }

    pub(super) fn check_labels(&self) -> Read<()> {
        let missing = self.labels.iter().filter(|(_, (block, _))| self.module.block_region(*block).is_none());
        match missing.map(|(name, (_, offset))| (*offset, name)).min() {
            Some((offset, name)) => {
                Err(Box::new(self.report(offset..offset + name.len(), format!("this region has no block `{name}`"))))
            }
            None => Ok(()),
        }
    }

    fn blocks(&mut self, arguments: &[Argument]) -> Read<Region> {
        let region = self.module.create_region();
        if !arguments.is_empty() || !matches!(self.peek(), b'}' | b'^') {
            if self.peek() == b'^' {
                return Err(
                    self.error(self.position, "the entry block has its arguments already, so it takes no label")
                );
            }
            let entry = self.module.create_block(&[]);
            self.block(region, entry, arguments)?;
        }
        while self.peek() == b'^' {
            let start = self.position;
            let block = self.label()?;
            if self.module.block_region(block).is_some() {
                return Err(self.error(start, "this block is defined twice"));
            }
            let arguments: Vec<_> = if self.at("(") { self.list("(", ")", Parser::argument)? } else { Vec::new() };
            self.expect(":")?;
            self.block(region, block, &arguments)?;
        }
        Ok(region)
    }

    fn block(&mut self, region: Region, block: Block, arguments: &[Argument]) -> Read<()> {
        self.module.append_block(region, block);
        for argument in arguments {
            let value = self.module.add_argument(block, argument.ty, argument.location.clone());
            self.define(argument.name, value, 1)?;
        }
        while !matches!(self.peek(), b'}' | b'^') && !self.at_end() {
            self.op(block).inspect_err(|_| self.inner_op_failed = true)?;
        }
        Ok(())
    }

    /// `^name`
    pub fn label(&mut self) -> Read<Block> {
        let start = self.position;
        let name = self.sigil_name(b'^', "a block such as `^bb1`")?;
        Ok(self.labels.entry(name).or_insert_with(|| (self.module.create_block(&[]), start)).0)
    }

    /// The last block of `region`, which gets one if it has none.
    pub fn ensure_block(&mut self, region: Region) -> Block {
        self.module.blocks(region).last().copied().unwrap_or_else(|| {
            let block = self.module.create_block(&[]);
            self.module.append_block(region, block);
            block
        })
    }

    /// Ends `region` with a `terminator` that its text may leave out.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &str) {
        let block = self.ensure_block(region);
        if self.module.last_op(block).is_none_or(|last| self.module.name(last) != terminator) {
            let op = self.module.create_op(NewOp::new(terminator, &[], &[]));
            self.module.insert(Point::End(block), op);
        }
    }
}
