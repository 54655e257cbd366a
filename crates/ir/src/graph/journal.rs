//! What has changed in a module: the journal that a driver follows, and checkpoints to roll back to.

use super::{Module, Op, Value};

/// It may name an op or a value twice, or an erased one.
#[derive(Clone, Default)]
pub struct Journal {
    /// Ops that were inserted or edited.
    pub edited: Vec<Op>,
    /// Values that lost a use.
    pub released: Vec<Value>,
}

/// The size of every arena, for [`Module::roll_back`].
#[derive(Clone, Copy)]
pub struct Checkpoint {
    ops: u32,
    extras: u32,
    values: u32,
    blocks: u32,
    regions: u32,
    uses: u32,
    edited: u32,
    released: u32,
}

impl Checkpoint {
    pub fn precedes(self, op: Op) -> bool {
        op.index() >= self.ops as usize
    }
}

impl Module {
    /// Starts or stops keeping a [`Journal`].
    pub fn keep_journal(&mut self, keep: bool) {
        self.journal = keep.then(Journal::default);
    }

    /// Takes what was recorded, in exchange for an empty journal whose memory is used again.
    pub fn swap_journal(&mut self, empty: &mut Journal) {
        if let Some(journal) = &mut self.journal {
            std::mem::swap(journal, empty);
        }
    }

    /// Adds `op` to the journal, if one is kept.
    #[inline]
    pub fn note_change(&mut self, op: Op) {
        if let Some(journal) = &mut self.journal {
            journal.edited.push(op);
        }
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let journal = self.journal.as_ref();
        Checkpoint {
            ops: self.ops.len() as u32,
            extras: self.extras.len() as u32,
            values: self.values.len() as u32,
            blocks: self.blocks.len() as u32,
            regions: self.regions.len() as u32,
            uses: self.uses.len() as u32,
            edited: journal.map_or(0, |journal| journal.edited.len() as u32),
            released: journal.map_or(0, |journal| journal.released.len() as u32),
        }
    }

    /// Discards all that was created since `checkpoint`. Nothing older may have been edited.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for op in self.ops_since(checkpoint) {
            if !self.is_erased(op) {
                self.detach(op);
                self.release(op);
            }
        }
        self.ops.truncate(checkpoint.ops as usize);
        self.extras.truncate(checkpoint.extras as usize);
        self.values.truncate(checkpoint.values as usize);
        self.blocks.truncate(checkpoint.blocks as usize);
        self.regions.truncate(checkpoint.regions as usize);
        self.operands.truncate(checkpoint.uses as usize);
        self.uses.truncate(checkpoint.uses as usize);
        if let Some(journal) = &mut self.journal {
            journal.edited.truncate(checkpoint.edited as usize);
            journal.released.truncate(checkpoint.released as usize);
        }
    }

    /// The ops created since `checkpoint`, oldest first, erased ones included.
    #[inline]
    pub fn ops_since(&self, checkpoint: Checkpoint) -> impl DoubleEndedIterator<Item = Op> + ExactSizeIterator + use<> {
        (checkpoint.ops as usize..self.ops.len()).map(Op::from_index)
    }
}
