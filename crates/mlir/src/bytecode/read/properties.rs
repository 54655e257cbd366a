//! An op's inherent attributes, which are stored without their names.

use ir::{Attr, Dict, Elem};

use super::container::OpName;
use super::decoder::Reader;
use crate::bytecode::layout::{Slot, SlotKind};
use crate::bytecode::wire::since;
use crate::bytecode::{Error, Result};

impl Reader<'_, '_> {
    pub(super) fn properties(&mut self, op: &OpName, layouts: &[Vec<Slot>]) -> Result<Dict> {
        let container = self.decoder.container;
        let stored = *self.pick(&container.properties, "set of properties")?;
        if !op.registered {
            return self.decoder.reader(stored).dict();
        }
        let packed = container.version >= since::PACKED_SEGMENTS;
        let fitting = layouts.iter().find(|slots| self.decoder.reader(stored).fits(slots, packed));
        let slots = fitting
            .ok_or_else(|| Error(format!("it stores the properties of `{}` in a way that is not known", op.name)))?;

        let mut reader = self.decoder.reader(stored);
        let attrs = in_order(slots, packed).map(|slot| {
            let attr = match slot.kind {
                SlotKind::Optional => reader.optional_attr()?,
                SlotKind::Segments(runs) if packed => Some(reader.segments(runs)?),
                _ => Some(reader.attr()?),
            };
            Ok(attr.map(|attr| (slot.name, attr)))
        });
        attrs.filter_map(Result::transpose).collect()
    }

    /// Whether the bytes hold exactly these slots, which is all that tells an op's layouts apart.
    fn fits(mut self, slots: &[Slot], packed: bool) -> bool {
        let all_there = in_order(slots, packed).all(|slot| match slot.kind {
            SlotKind::Segments(runs) if packed => self.segments(runs).is_ok(),
            _ => self.number().is_ok(),
        });
        all_there && self.is_empty()
    }

    /// Either every size, or those that are not zero, each with its position in its low bits.
    fn segments(&mut self, runs: usize) -> Result<Attr> {
        let mut sizes = vec![0; runs];
        let (count, sparse) = self.flagged()?;
        let shift = if sparse && count > 0 { self.number()?.min(8) } else { 0 };
        for index in 0..count {
            let number = self.number()?;
            let position = if sparse { number % (1 << shift) } else { index };
            self.lookup(&sizes, position, "run of values")?;
            sizes[position as usize] = Elem::I32.wrap((number >> shift) as i64);
        }
        Ok(Attr::DenseArray(Elem::I32, sizes.into()))
    }
}

/// Packed sizes come after all attributes.
fn in_order(slots: &[Slot], packed: bool) -> impl Iterator<Item = &Slot> {
    let is_late = move |slot: &&Slot| packed && matches!(slot.kind, SlotKind::Segments(_));
    slots.iter().filter(move |slot| !is_late(slot)).chain(slots.iter().filter(is_late))
}
