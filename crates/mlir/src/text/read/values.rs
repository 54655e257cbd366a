//! The names of values: their scopes, and uses that come before definitions.

use ir::{Block, Elem, Location, Sign, Type, Value};
use rustc_hash::FxHashMap;

use super::scan::is_name_byte;
use super::{Parser, Read};

/// Numbers in names index a table directly up to here, and are hashed as words beyond.
const MOST_DIRECT_NAMES: usize = 1 << 22;

/// A name's place in [`Values::tables`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    table: Table,
    index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u32)]
enum Table {
    /// `%12`
    Numbers,
    /// `%arg12`
    Arguments,
    /// `%cst_12`
    Suffixed,
    Words,
}

/// `%name`, where it was written.
#[derive(Clone, Copy)]
pub struct ValueName {
    key: Key,
    offset: usize,
}

/// `%name` or `%name#1`
#[derive(Clone, Copy)]
pub struct Operand {
    name: ValueName,
    index: u32,
}

impl Operand {
    pub(super) fn offset(&self) -> usize {
        self.name.offset
    }
}

/// The consecutive values that a name stands for.
#[derive(Clone, Copy)]
struct Definition {
    first: Value,
    count: u32,
    /// Its position in [`Values::defined`].
    order: u32,
}

struct EarlyUse {
    operand: Operand,
    stand_in: Value,
    is_typed: bool,
}

/// What to restore at the end of a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    defined: usize,
    /// Stand-ins below this index were made outside the region, so it can't define their values.
    first_value: usize,
    /// Names defined before this position may be defined again.
    hidden: usize,
}

/// Numbers names in the order in which they come.
#[derive(Default)]
struct Numbering<'a> {
    /// Those that fit in a machine word, which is quicker to hash and to compare.
    short: FxHashMap<u64, u32>,
    long: FxHashMap<&'a [u8], u32>,
    /// The latest of the short ones, which the next name often shares.
    latest: Option<(u64, u32)>,
}

impl<'a> Numbering<'a> {
    /// The name is the first `length` bytes of `text`.
    #[inline]
    fn number(&mut self, text: &'a [u8], length: usize) -> u32 {
        let next = (self.short.len() + self.long.len()) as u32;
        if length >= size_of::<u64>() {
            return *self.long.entry(&text[..length]).or_insert(next);
        }
        let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
        let word = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(padded)) & !(u64::MAX << (8 * length));
        match self.latest {
            Some((latest, number)) if latest == word => number,
            _ => self.latest.insert((word, *self.short.entry(word).or_insert(next))).1,
        }
    }
}

#[derive(Default)]
pub(super) struct Values<'a> {
    tables: [Vec<Option<Definition>>; 4],
    stems: Numbering<'a>,
    words: Numbering<'a>,
    /// The names in scope, oldest first, each with what it hides.
    defined: Vec<(Key, Option<Definition>)>,
    scope: Scope,
    early_uses: FxHashMap<Key, Vec<EarlyUse>>,
    /// A block in no region, whose arguments are the stand-ins.
    stand_ins: Option<Block>,
}

impl Values<'_> {
    #[inline]
    fn slot(&mut self, key: Key) -> &mut Option<Definition> {
        let (table, index) = (&mut self.tables[key.table as usize], key.index as usize);
        if index >= table.len() {
            table.resize((index + 1).next_multiple_of(64), None);
        }
        &mut table[index]
    }
}

impl Parser<'_> {
    #[inline(always)]
    pub fn value_name(&mut self) -> Read<ValueName> {
        let offset = self.position;
        match self.numbered_name().or_else(|| self.worded_name()) {
            Some(key) => Ok(ValueName { key, offset }),
            None => Err(self.expected("a value such as `%0`")),
        }
    }

    /// Any other name. Those that differ only in a last digit, as `%cst_12` and `%cst_13` do, share an entry of
    /// the hash table, which then stays small enough for the processor's cache.
    #[inline(never)]
    fn worded_name(&mut self) -> Option<Key> {
        let (start, end) = (self.position + 1, self.name_end(self.position));
        let name = self.text.as_bytes().get(start..end).filter(|name| self.peek() == b'%' && !name.is_empty())?;
        self.advance_to(end);
        let (values, text) = (&mut self.values, &self.text.as_bytes()[start..]);
        Some(match name {
            [stem @ .., digit @ b'0'..=b'9'] => {
                let index = 10 * values.stems.number(text, stem.len()) + u32::from(digit - b'0');
                Key { table: Table::Suffixed, index }
            }
            _ => Key { table: Table::Words, index: values.words.number(text, name.len()) },
        })
    }

    /// `%12` or `%arg12`, if that is next and the number can index a table.
    #[inline(always)]
    fn numbered_name(&mut self) -> Option<Key> {
        let (table, digits) = match self.rest() {
            [b'%', b'a', b'r', b'g', digits @ ..] => (Table::Arguments, digits),
            [b'%', digits @ ..] => (Table::Numbers, digits),
            _ => return None,
        };
        let (mut index, mut length) = (0, 0);
        for digit in digits.iter().take(8).take_while(|byte| byte.is_ascii_digit()) {
            (index, length) = (10 * index + u32::from(digit - b'0'), length + 1);
        }
        let end = self.text.len() - digits.len() + length;
        let is_plain = (length == 1 || length > 1 && digits[0] != b'0') && !is_name_byte(self.byte_at(end));
        (is_plain && (index as usize) < MOST_DIRECT_NAMES.min(self.text.len() - self.start)).then(|| {
            self.advance_to(end);
            Key { table, index }
        })
    }

    #[inline(always)]
    pub fn operand(&mut self) -> Read<Operand> {
        let name = self.value_name()?;
        let is_indexed = self.peek() == b'#' && self.byte_at(self.position + 1).is_ascii_digit() && self.eat("#");
        let index = if is_indexed { self.number(Elem::Int(Sign::Unsigned, 32))? as u32 } else { 0 };
        Ok(Operand { name, index })
    }

    #[cold]
    fn name_error(&self, name: ValueName, fault: impl std::fmt::Display) -> Box<ir::diagnostic::Diagnostic> {
        let range = name.offset..self.name_end(name.offset);
        Box::new(self.report(range.clone(), format!("`{}` {fault}", &self.text[range])))
    }

    /// The value that `operand` names, which must have the type `written` if there is one.
    #[inline(always)]
    pub(super) fn resolve(&mut self, operand: Operand, written: Option<Type>) -> Read<Value> {
        match self.values.tables[operand.name.key.table as usize].get(operand.name.key.index as usize) {
            Some(&Some(definition)) => self.select(definition, operand, written),
            _ => self.stand_in(operand, written),
        }
    }

    #[cold]
    fn stand_in(&mut self, operand: Operand, written: Option<Type>) -> Read<Value> {
        let block = *self.values.stand_ins.get_or_insert_with(|| self.module.create_block(&[]));
        let stand_in = self.module.add_argument(block, written.unwrap_or(Elem::Index.into()), Location::UNKNOWN);
        let early_use = EarlyUse { operand, stand_in, is_typed: written.is_some() };
        self.values.early_uses.entry(operand.name.key).or_default().push(early_use);
        Ok(stand_in)
    }

    #[inline(always)]
    fn select(&self, definition: Definition, operand: Operand, written: Option<Type>) -> Read<Value> {
        if operand.index >= definition.count {
            return Err(self.name_error(operand.name, format_args!("has no result #{}", operand.index)));
        }
        let value = Value::from_index(definition.first.index() + operand.index as usize);
        match (self.module.ty(value), written) {
            (actual, Some(written)) if actual != written => {
                Err(self.name_error(operand.name, format_args!("has the type `{actual}`, but is used as `{written}`")))
            }
            _ => Ok(value),
        }
    }

    /// Gives `name` to `count` values, starting at `first`.
    #[inline(always)]
    pub(super) fn define(&mut self, name: ValueName, first: Value, count: u32) -> Read<()> {
        let definition = Definition { first, count, order: self.values.defined.len() as u32 };
        let previous = self.values.slot(name.key).replace(definition);
        if previous.is_some_and(|previous| previous.order as usize >= self.values.scope.hidden) {
            return Err(self.name_error(name, "is defined twice"));
        }
        self.values.defined.push((name.key, previous));
        if self.values.early_uses.is_empty() { Ok(()) } else { self.resolve_early_uses(name.key, definition) }
    }

    #[cold]
    fn resolve_early_uses(&mut self, key: Key, definition: Definition) -> Read<()> {
        let Some(mut uses) = self.values.early_uses.remove(&key) else { return Ok(()) };
        let outside = uses.partition_point(|early| early.stand_in.index() < self.values.scope.first_value);
        for EarlyUse { operand, stand_in, is_typed } in uses.drain(outside..) {
            let value = self.select(definition, operand, is_typed.then(|| self.module.ty(stand_in)))?;
            self.module.replace_all_uses(stand_in, value);
        }
        if !uses.is_empty() {
            self.values.early_uses.insert(key, uses);
        }
        Ok(())
    }

    pub(super) fn check_all_defined(&self) -> Read<()> {
        let names = self.values.early_uses.values().flatten().map(|early| early.operand.name);
        names.min_by_key(|name| name.offset).map_or(Ok(()), |name| Err(self.name_error(name, "is not defined")))
    }

    /// Opens the scope of a region, and returns the one around it.
    pub(super) fn open_scope(&mut self) -> Scope {
        let (defined, first_value) = (self.values.defined.len(), self.module.value_bound());
        let inner = Scope { defined, first_value, hidden: self.values.scope.hidden };
        std::mem::replace(&mut self.values.scope, inner)
    }

    pub(super) fn close_scope(&mut self, outer: Scope) {
        let values = &mut self.values;
        for (key, hidden) in values.defined.drain(values.scope.defined..).rev() {
            values.tables[key.table as usize][key.index as usize] = hidden;
        }
        values.scope = outer;
    }

    /// Reads something in which the names now in scope may be defined again.
    pub fn shadowing<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let hidden = std::mem::replace(&mut self.values.scope.hidden, self.values.defined.len());
        let value = read(self);
        self.values.scope.hidden = hidden;
        value
    }
}
