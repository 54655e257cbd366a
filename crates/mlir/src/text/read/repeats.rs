//! Lines that repeat an earlier one but for the names of values. Most lines of a model do, and need no parsing.

use indexmap::IndexMap;
use ir::{Dict, Name, NewOp, Op, Type, Value};
use memchr::{memchr, memmem};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::values::Operand;
use super::{OpState, Parser, Read};

const LONGEST_LINE: usize = 512;

/// A file with more kinds of line than this starts the table afresh, which bounds its memory.
const MOST_LINES: usize = 1 << 14;

pub(super) struct Repeats {
    /// By the text after `=`, with each operand cut down to its `%`, and the first byte of the next token.
    known: IndexMap<Box<[u8]>, Reading, FxBuildHasher>,
    /// The key and the operands of the line at hand.
    key: Vec<u8>,
    operands: Vec<Operand>,
    location: memmem::Finder<'static>,
}

/// What a line was read as.
struct Reading {
    name: Name,
    operands: Box<[Type]>,
    results: Box<[Type]>,
    fields: Dict,
    attrs: Dict,
}

impl Default for Repeats {
    fn default() -> Repeats {
        let location = memmem::Finder::new(" loc(");
        Repeats { known: IndexMap::default(), key: Vec::new(), operands: Vec::new(), location }
    }
}

impl Parser<'_> {
    /// Passes the rest of the line, up to any location, keeps its key and operands, and gives its end. It must end in
    /// a type and be followed by a location or another op's results, so that no form could read on.
    pub(super) fn scan_line(&mut self) -> Option<usize> {
        let (start, bytes, rest) = (self.position, self.text.as_bytes(), self.rest());
        let line = &rest[..memchr(b'\n', &rest[..rest.len().min(LONGEST_LINE)])?];
        let end = start + if line.ends_with(b")") { self.repeats.location.find(line)? } else { line.len() };
        if bytes[end - 1] != b'>' {
            return None;
        }
        self.repeats.key.clear();
        self.repeats.operands.clear();
        let (mut copied, mut next) = (start, memchr(b'%', &bytes[start..end]).map(|length| start + length));
        while let Some(sigil) = next {
            self.repeats.key.extend_from_slice(&bytes[copied..=sigil]);
            self.rewind(sigil);
            let operand = self.operand().ok()?;
            self.repeats.operands.push(operand);
            copied = self.previous_end.min(end);
            next = match &bytes[copied..end] {
                [b',', b' ', b'%', ..] => Some(copied + 2),
                // Types follow. Were an operand among them, the line would not be remembered.
                [b' ', b':', ..] => None,
                rest => memchr(b'%', rest).map(|length| copied + length),
            };
        }
        self.advance_to(end);
        self.repeats.key.extend_from_slice(&bytes[copied..end]);
        self.repeats.key.push(self.peek());
        (self.peek() == b'%' || self.at("loc")).then_some(end)
    }

    /// Creates the op of the line just scanned, if one like it has been read.
    #[inline]
    pub(super) fn repeat(&mut self, start: usize) -> Read<Option<Op>> {
        let Some(index) = self.repeats.known.get_index_of(self.repeats.key.as_slice()) else { return Ok(None) };
        let location = self.trailing_location()?;
        let mut operands = SmallVec::<[Value; 8]>::new();
        for position in 0..self.repeats.operands.len() {
            let ty = self.repeats.known[index].operands[position];
            operands.push(self.resolve(self.repeats.operands[position], Some(ty))?);
        }
        let reading = &self.repeats.known[index];
        Ok(Some(self.module.create_op(NewOp {
            fields: reading.fields.clone(),
            attrs: reading.attrs.clone(),
            location,
            offset: u32::try_from(start).ok(),
            ..NewOp::new(reading.name, &operands, &reading.results)
        })))
    }

    /// Remembers that the line just scanned, which is all of `state`, gave `op`.
    pub(super) fn remember_line(&mut self, state: &OpState, op: Op) {
        let (module, repeats) = (&self.module, &mut self.repeats);
        let scanned = repeats.operands.iter().map(Operand::offset);
        if state.regions.is_empty()
            && state.successors.is_empty()
            && !state.infers_results
            && state.operands.iter().map(|(operand, _)| operand.offset()).eq(scanned)
            && let Some(operands) = state.operands.iter().map(|(_, written)| *written).collect()
        {
            if repeats.known.len() == MOST_LINES {
                repeats.known.clear();
            }
            let (fields, attrs) = (module.fields(op).clone(), module.attrs(op).clone());
            let reading = Reading { name: state.name, operands, results: state.results[..].into(), fields, attrs };
            repeats.known.insert(repeats.key.as_slice().into(), reading);
        }
    }
}
