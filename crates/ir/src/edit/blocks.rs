//! Splitting blocks.

use crate::graph::{Block, Module, Op};

/// Puts `blocks` after the block of `op`, and moves `op` and all that follows it to the end of `exit`.
pub fn split_block(module: &mut Module, op: Op, blocks: &[Block], exit: Block) {
    let Some((block, region)) = module.block(op).and_then(|block| Some((block, module.block_region(block)?))) else {
        return;
    };
    let position = module.blocks(region).iter().rposition(|&other| other == block).map_or(0, |position| position + 1);
    for (offset, &new) in blocks.iter().enumerate() {
        module.insert_block(region, position + offset, new);
    }
    module.move_tail(op, exit);
}
