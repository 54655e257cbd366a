//! The container's constants, and the numbers, blobs and sections that everything is made of.

use ir::ops::ensure;

use super::{Error, Result};

pub const MAGIC: &[u8] = b"ML\xEFR";

/// What fills the gap before aligned data.
const PADDING: u8 = 0xCB;
/// Set in a section's id when an alignment follows its length.
const ALIGNED: u8 = 0x80;

/// The first version of the container that has each feature.
pub mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const NESTED_SECTIONS: u64 = 2;
    pub const USE_LIST_ORDERS: u64 = 3;
    pub const OPTIONAL_LOCATIONS: u64 = 4;
    pub const OP_NAME_COUNT: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const PACKED_SEGMENTS: u64 = 6;
    pub const NEWEST: u64 = 6;
}

/// The bits that say which parts of an op follow.
pub mod has {
    pub const ATTRIBUTES: u8 = 1 << 0;
    pub const RESULTS: u8 = 1 << 1;
    pub const OPERANDS: u8 = 1 << 2;
    pub const SUCCESSORS: u8 = 1 << 3;
    pub const REGIONS: u8 = 1 << 4;
    pub const USE_LIST_ORDERS: u8 = 1 << 5;
    pub const PROPERTIES: u8 = 1 << 6;
}

#[derive(Clone, Copy, Debug)]
pub enum Section {
    Strings,
    Dialects,
    Entries,
    EntrySizes,
    Ops,
    Resources,
    ResourceSizes,
    DialectVersion,
    Properties,
}

impl Section {
    pub const COUNT: usize = Section::Properties as usize + 1;
}

/// The unread rest of some part of a file.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    /// From the start of the file, which alignments count from.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Cursor<'a> {
        Cursor { bytes: file, offset: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn corrupt(&self, what: impl std::fmt::Display) -> Error {
        Error(format!("it is cut short or corrupt at byte {}: {what}", self.offset))
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.corrupt("bytes are left over")) }
    }

    pub fn split(&mut self, length: u64) -> Result<Cursor<'a>> {
        let halves = usize::try_from(length).ok().and_then(|length| self.bytes.split_at_checked(length));
        let (bytes, rest) = halves.ok_or_else(|| self.corrupt("data is missing"))?;
        let front = Cursor { bytes, offset: self.offset };
        *self = Cursor { bytes: rest, offset: self.offset + bytes.len() };
        Ok(front)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.split(1)?.bytes[0])
    }

    /// The trailing zeros of the first byte count the bytes that follow it.
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let extra = first.trailing_zeros();
        let high = little_endian(self.split(extra.into())?.bytes);
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (extra + 1) })
    }

    pub fn signed(&mut self) -> Result<i64> {
        let (magnitude, negative) = self.flagged()?;
        Ok(if negative { !magnitude } else { magnitude } as i64)
    }

    /// A number, and a flag from its lowest bit.
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// As [`Cursor::flagged`] if the container's version has the flag, which is `absent` otherwise.
    pub fn flagged_if(&mut self, has_flag: bool, absent: bool) -> Result<(u64, bool)> {
        if has_flag { self.flagged() } else { Ok((self.number()?, absent)) }
    }

    /// The bits of an integer or float of at most 64.
    pub fn bits(&mut self, width: u32) -> Result<u64> {
        let bits = if width <= 8 { self.byte()?.into() } else { self.signed()? as u64 };
        Ok(bits & u64::MAX >> (64 - width))
    }

    /// How many items follow. Each takes a byte at least, so a count can't outgrow the file.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        if count > self.bytes.len() as u64 {
            return Err(self.corrupt(format_args!("there is no room for {count} items")));
        }
        Ok(count as usize)
    }

    pub fn list<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn blob(&mut self) -> Result<Cursor<'a>> {
        let length = self.number()?;
        self.split(length)
    }

    /// Text that ends in a zero byte.
    pub fn text(&mut self) -> Result<&'a str> {
        let length = memchr::memchr(0, self.bytes).ok_or_else(|| self.corrupt("a string has no end"))?;
        let bytes = &self.split(length as u64 + 1)?.bytes[..length];
        std::str::from_utf8(bytes).map_err(|_| self.corrupt("a string is not UTF-8"))
    }

    pub fn lookup<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
        let item = usize::try_from(index).ok().and_then(|index| table.get(index));
        item.ok_or_else(|| self.corrupt(format_args!("there is no {what} {index}")))
    }

    /// The item of `table` that the next number picks.
    pub fn pick<'t, T>(&mut self, table: &'t [T], what: &str) -> Result<&'t T> {
        let index = self.number()?;
        self.lookup(table, index, what)
    }

    pub fn align(&mut self, alignment: u64) -> Result<()> {
        if !alignment.is_power_of_two() {
            return Err(self.corrupt(format_args!("{alignment} is no alignment")));
        }
        let gap = self.split((self.offset as u64).wrapping_neg() % alignment)?;
        if gap.bytes.iter().all(|&byte| byte == PADDING) { Ok(()) } else { Err(gap.corrupt("padding is missing")) }
    }

    /// A section's id and contents.
    pub fn section(&mut self) -> Result<(usize, Cursor<'a>)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((usize::from(id & !ALIGNED), self.split(length)?))
    }

    pub fn expect_section(&mut self, wanted: Section) -> Result<Cursor<'a>> {
        let (id, contents) = self.section()?;
        ensure!(id == wanted as usize, "{}", contents.corrupt(format_args!("section {id} is out of place")));
        Ok(contents)
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Bytes being written: the inverse of [`Cursor`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Sink(pub Vec<u8>);

impl Sink {
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Sink {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Sink {
        match (number | 1).ilog2() / 7 {
            extra @ ..8 => self.raw(&((number << 1 | 1) << extra).to_le_bytes()[..=extra as usize]),
            _ => self.raw(&[0]).raw(&number.to_le_bytes()),
        }
    }

    pub fn count(&mut self, count: usize) -> &mut Sink {
        self.number(count as u64)
    }

    pub fn signed(&mut self, number: i64) -> &mut Sink {
        self.number((number << 1 ^ number >> 63) as u64)
    }

    pub fn flagged(&mut self, number: u64, flag: bool) -> &mut Sink {
        self.number(number << 1 | u64::from(flag))
    }

    pub fn flagged_if(&mut self, has_flag: bool, number: u64, flag: bool) -> &mut Sink {
        if has_flag { self.flagged(number, flag) } else { self.number(number) }
    }

    pub fn bits(&mut self, width: u32, bits: u64) -> &mut Sink {
        let bits = bits & u64::MAX >> (64 - width);
        if width <= 8 { self.raw(&[bits as u8]) } else { self.signed(bits as i64) }
    }

    pub fn numbers(&mut self, numbers: &[u64]) -> &mut Sink {
        numbers.iter().fold(self.count(numbers.len()), |sink, &number| sink.number(number))
    }

    pub fn signeds(&mut self, numbers: &[i64]) -> &mut Sink {
        numbers.iter().fold(self.count(numbers.len()), |sink, &number| sink.signed(number))
    }

    pub fn blob(&mut self, bytes: &[u8]) -> &mut Sink {
        self.count(bytes.len()).raw(bytes)
    }

    pub fn text(&mut self, text: &str) -> &mut Sink {
        self.raw(text.as_bytes()).raw(&[0])
    }

    pub fn align(&mut self, alignment: usize) -> &mut Sink {
        self.0.resize(self.0.len().next_multiple_of(alignment), PADDING);
        self
    }

    pub fn section(&mut self, id: Section, contents: &Sink, alignment: usize) -> &mut Sink {
        if alignment == 1 {
            return self.raw(&[id as u8]).blob(&contents.0);
        }
        self.raw(&[id as u8 | ALIGNED]).count(contents.0.len()).count(alignment).align(alignment).raw(&contents.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_come_back() {
        for number in (0..64).flat_map(|shift| [1u64 << shift, (1 << shift) - 1, u64::MAX << shift]) {
            let mut sink = Sink::default();
            sink.number(number).signed(number as i64);
            let mut cursor = Cursor::new(&sink.0);
            assert_eq!((cursor.number(), cursor.signed()), (Ok(number), Ok(number as i64)));
            assert!(cursor.is_empty());
        }
    }

    #[test]
    fn numbers_are_spelled_as_mlir_does() {
        assert_eq!(Sink::default().number(6).number(128).signed(-1).0, [0x0D, 0x02, 0x02, 0x03]);
    }
}
