//! The text of an op, kept with holes for its operands, so that ops like it need only have those filled.

use std::ops::Range;

use ir::{Module, Op, Value};
use itertools::Itertools;

use super::Printer;

pub(super) struct Stencil {
    text: Box<str>,
    /// Where in it each operand goes.
    holes: Box<[usize]>,
}

/// The values that have been written, and where in the buffer.
pub(super) type Mentions = Vec<(Value, Range<usize>)>;

impl Printer<'_> {
    /// Writes what `write` would for `op`, which must depend on nothing that sets such ops apart but operands.
    #[inline]
    pub(super) fn like_the_last(&mut self, module: &Module, op: Op, write: impl FnOnce(&mut Self)) {
        let Some(key) = &module.memo_key(op) else { return write(self) };
        if let Some(Stencil { text, holes }) = self.stencils.get(key) {
            let mut written = 0;
            for (&hole, &operand) in holes.iter().zip(module.operands(op)) {
                self.buffer.push_str(&text[written..hole]);
                self.names.write(operand, &mut self.buffer);
                written = hole;
            }
            return self.buffer.push_str(&text[written..]);
        }
        let (start, flushed) = (self.buffer.len(), self.flushed);
        self.mentions = Some(Mentions::new());
        write(self);
        let mentions = self.mentions.take().unwrap_or_default();
        // With an operand there twice, the order in which the form shows them can't be told.
        let in_order = mentions.iter().map(|(value, _)| value).eq(module.operands(op));
        if self.flushed == flushed && in_order && module.operands(op).iter().array_combinations().all(|[a, b]| a != b) {
            self.stencils.insert(module, op, Stencil::cut(&self.buffer, start, &mentions));
        }
    }
}

impl Stencil {
    fn cut(buffer: &str, mut copied: usize, mentions: &Mentions) -> Stencil {
        let mut text = String::new();
        let hole = |(_, name): &(Value, Range<usize>)| {
            text += &buffer[std::mem::replace(&mut copied, name.end)..name.start];
            text.len()
        };
        let holes = mentions.iter().map(hole).collect();
        Stencil { text: (text + &buffer[copied..]).into(), holes }
    }
}
