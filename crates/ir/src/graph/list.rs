//! Nesting and order: ops in blocks, blocks in regions, regions in ops.

use std::iter::successors;

use super::{Block, Module, Op, Origin, Region, Value};
use crate::Dict;

/// A place to put an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Before(Op),
    After(Op),
    Start(Block),
    End(Block),
}

/// See [`Module::walk`].
pub struct Walk<'m> {
    module: &'m Module,
    next: Option<Op>,
    /// The op that the walk is of, whose siblings are no part of it.
    root: Option<Op>,
    /// Where to go on in each block that is not done, the next one last.
    pending: Vec<Op>,
}

impl Walk<'_> {
    #[inline(never)]
    fn enter(&mut self, regions: impl DoubleEndedIterator<Item = Region>) {
        self.pending.extend(self.next.take());
        for region in regions.rev() {
            self.pending
                .extend(self.module.blocks(region).iter().rev().filter_map(|&block| self.module.first_op(block)));
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let op = self.next.or_else(|| self.pending.pop())?;
        self.next = self.module.next(op).filter(|_| self.root != Some(op));
        if self.module.regions(op).len() > 0 {
            self.enter(self.module.regions(op));
        }
        Some(op)
    }
}

const ORDER_GAP: u64 = 1 << 28;

impl Module {
    #[inline]
    pub fn block(&self, op: Op) -> Option<Block> {
        self.ops[op.index()].block
    }

    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].region
    }

    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].owner
    }

    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.region_owner(self.block_region(block)?)
    }

    /// The op whose region holds `op`.
    pub fn parent(&self, op: Op) -> Option<Op> {
        self.block_owner(self.block(op)?)
    }

    /// `op`, its parent, and so on outward.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        successors(Some(op), |&op| self.parent(op))
    }

    /// `op`, or the op around it, that lies directly in `block`.
    pub fn ancestor_in(&self, op: Op, block: Block) -> Option<Op> {
        self.ancestors(op).find(|&ancestor| self.block(ancestor) == Some(block))
    }

    /// The block that defines `value`.
    #[inline]
    pub fn value_block(&self, value: Value) -> Option<Block> {
        match self.origin(value) {
            Origin::Result(op, _) => self.block(op),
            Origin::Argument(block, _) => Some(block),
        }
    }

    /// Whether `value` is defined in `region`, at any depth.
    pub fn is_defined_in(&self, value: Value, region: Region) -> bool {
        successors(self.value_block(value), |&block| self.block(self.block_owner(block)?))
            .any(|block| self.block_region(block) == Some(region))
    }

    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    pub fn entry(&self, region: Region) -> Option<Block> {
        self.blocks(region).first().copied()
    }

    /// The block of a region that has exactly one.
    pub fn only_block(&self, region: Region) -> Option<Block> {
        if let [block] = self.blocks(region) { Some(*block) } else { None }
    }

    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].first
    }

    /// The terminator, in a block that has one.
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last
    }

    pub fn next(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].next
    }

    pub fn previous(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].previous
    }

    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone + '_ {
        successors(self.first_op(block), |&op| self.next(op))
    }

    /// The operands of a block's last op.
    pub fn yields(&self, block: Block) -> &[Value] {
        self.last_op(block).map_or(&[], |terminator| self.operands(terminator))
    }

    /// Whether `first` comes before `second`. They must share a block.
    #[inline]
    pub fn is_before(&self, first: Op, second: Op) -> bool {
        self.ops[first.index()].order < self.ops[second.index()].order
    }

    /// `op` and all that is nested in it, each op before its regions.
    #[inline]
    pub fn walk(&self, op: Op) -> Walk<'_> {
        Walk { module: self, next: Some(op), root: Some(op), pending: Vec::new() }
    }

    /// All ops in `region`, each before its own regions.
    pub fn walk_region(&self, region: Region) -> Walk<'_> {
        let mut walk = Walk { module: self, next: None, root: None, pending: Vec::new() };
        walk.enter(std::iter::once(region));
        walk
    }

    /// Values that `region` uses but does not define, in order of first use, an op's regions
    /// counting before its operands.
    pub fn captures(&self, region: Region) -> indexmap::IndexSet<Value> {
        let mut captured = indexmap::IndexSet::new();
        self.collect_captures(region, region, &mut captured);
        captured
    }

    fn collect_captures(&self, region: Region, outermost: Region, captured: &mut indexmap::IndexSet<Value>) {
        for op in self.blocks(region).iter().flat_map(|&block| self.ops(block)) {
            self.regions(op).for_each(|inner| self.collect_captures(inner, outermost, captured));
            captured.extend(self.operands(op).iter().filter(|&&operand| !self.is_defined_in(operand, outermost)));
        }
    }

    pub fn append_block(&mut self, region: Region, block: Block) {
        self.insert_block(region, self.blocks(region).len(), block);
    }

    pub fn insert_block(&mut self, region: Region, position: usize, block: Block) {
        self.regions[region.index()].blocks.insert(position, block);
        self.blocks[block.index()].region = Some(region);
    }

    /// Takes every block out of `region`.
    pub fn take_blocks(&mut self, region: Region) -> Vec<Block> {
        let blocks = std::mem::take(&mut self.regions[region.index()].blocks);
        blocks.iter().for_each(|block| self.blocks[block.index()].region = None);
        blocks
    }

    /// Moves every block of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        for block in self.take_blocks(from) {
            self.append_block(to, block);
        }
    }

    /// Puts `op` at `point`, taking it from wherever it was. An op that `point` names must be in a block.
    #[inline]
    pub fn insert(&mut self, point: Point, op: Op) {
        self.detach(op);
        let (block, previous, next) = match point {
            Point::Before(next) => (self.block(next), self.previous(next), Some(next)),
            Point::After(previous) => (self.block(previous), Some(previous), self.next(previous)),
            Point::Start(block) => (Some(block), None, self.first_op(block)),
            Point::End(block) => (Some(block), self.last_op(block), None),
        };
        let block = block.expect("the insertion point is in a block");
        let data = &mut self.ops[op.index()];
        (data.block, data.previous, data.next) = (Some(block), previous, next);
        self.set_next(block, previous, Some(op));
        self.set_previous(block, next, Some(op));
        let low = previous.map_or(0, |previous| self.ops[previous.index()].order);
        match next.map(|next| self.ops[next.index()].order - low) {
            None => self.ops[op.index()].order = low + ORDER_GAP,
            Some(room @ 3..) => self.ops[op.index()].order = low + room / 2,
            Some(_) => self.spread_out(op, low),
        }
        self.index_definition(op);
        self.note_change(op);
    }

    /// Moves `first` and all that follows it to the end of `to`. A block may be split thousands of times, so those ops
    /// keep their links and numbers, and stay out of the journal.
    pub fn move_tail(&mut self, first: Op, to: Block) {
        let Some(from) = self.block(first) else { return };
        let (head, last, previous): (Vec<Op>, _, _) =
            (self.ops(to).collect(), self.last_op(from), self.previous(first));
        head.iter().for_each(|&op| self.detach(op));
        self.set_next(from, previous, None);
        self.blocks[from.index()].last = previous;
        self.ops[first.index()].previous = None;
        (self.blocks[to.index()].first, self.blocks[to.index()].last) = (Some(first), last);
        let mut next = Some(first);
        while let Some(op) = next {
            self.unindex_definition(op);
            self.ops[op.index()].block = Some(to);
            self.index_definition(op);
            next = self.next(op);
        }
        head.into_iter().for_each(|op| self.insert(Point::Before(first), op));
    }

    /// Takes `op` out of its block, if it is in one. It keeps its operands.
    #[inline]
    pub fn detach(&mut self, op: Op) {
        if let Some(block) = self.block(op) {
            self.unlink(block, op);
        }
    }

    #[inline]
    fn unlink(&mut self, block: Block, op: Op) {
        self.unindex_definition(op);
        let data = &mut self.ops[op.index()];
        let (previous, next) = (data.previous.take(), data.next.take());
        data.block = None;
        self.set_next(block, previous, next);
        self.set_previous(block, next, previous);
    }

    /// Erases `op` and what it holds. Its results must be unused, or used only by ops soon erased too.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        if self.regions(op).len() == 0 {
            return self.release(op);
        }
        for inner in self.walk(op).collect::<Vec<_>>() {
            self.release(inner);
        }
    }

    pub(super) fn release(&mut self, op: Op) {
        self.drop_uses(op);
        self.unindex_references(op);
        let data = &mut self.ops[op.index()];
        data.erased = true;
        // A replaced constant may hold a large weight.
        data.fields = Dict::EMPTY;
    }

    fn set_next(&mut self, block: Block, of: Option<Op>, next: Option<Op>) {
        match of {
            Some(op) => self.ops[op.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
    }

    fn set_previous(&mut self, block: Block, of: Option<Op>, previous: Option<Op>) {
        match of {
            Some(op) => self.ops[op.index()].previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }

    /// Numbers a newly linked op where the gap above `low` is used up. It spreads out the fewest following ops
    /// that leave room in proportion to their count squared, which costs O(log n) amortized.
    #[cold]
    fn spread_out(&mut self, op: Op, low: u64) {
        let (mut count, mut last) = (1u64, op);
        let step = loop {
            let Some(next) = self.next(last) else { break ORDER_GAP };
            let room = self.ops[next.index()].order - low;
            if room > (count + 1) * count {
                break room / (count + 1);
            }
            (count, last) = (count + 1, next);
        };
        let mut current = Some(op);
        for position in 1..=count {
            let Some(op) = current else { break };
            self.ops[op.index()].order = low + position * step;
            current = self.next(op);
        }
    }
}
