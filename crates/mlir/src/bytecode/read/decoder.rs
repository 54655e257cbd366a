//! Attributes and types, decoded when first used.
//!
//! They refer to one another by position, so a few bytes can spell a cycle, or a tree of any size. Both are refused.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use ir::diagnostic::Diagnostic;
use ir::ops::{Registry, ensure};
use ir::{Attr, Dict, Location, Name, Type, with_stack};

use super::container::{Container, Entry, to_name};
use crate::bytecode::wire::Cursor;
use crate::bytecode::{Encoding, Error, Result};
use crate::text;

const DEEPEST: usize = 200;
/// A traceback nests one location for each of its frames.
const DEEPEST_LOCATION: usize = 1000;

/// How large an attribute or a type is with all that it refers to written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    bytes: usize,
}

type Memo<T> = Vec<Option<(T, Extent)>>;

pub struct Decoder<'a> {
    pub registry: &'a Arc<Registry>,
    pub container: &'a Container<'a>,
    attrs: Memo<Attr>,
    types: Memo<Type>,
    /// How many entries are being decoded, one for the next.
    open: usize,
    /// The bytes of all types and opaque attributes, which copy what they refer to.
    copied: usize,
    /// How many `distinct` attributes there have been.
    pub distinct: usize,
}

/// Reads bytes that may refer to strings, attributes and types.
pub struct Reader<'d, 'a> {
    pub(super) decoder: &'d mut Decoder<'a>,
    cursor: Cursor<'a>,
    referred: Extent,
}

trait Decoded: Clone {
    const WHAT: &str;
    fn tables<'d, 'a>(decoder: &'d mut Decoder<'a>) -> (&'a [Entry<'a>], &'d mut Memo<Self>);
    fn parse(registry: &Arc<Registry>, text: &str) -> Result<Self, Box<Diagnostic>>;
    /// Nothing, if the dialect or the code is unknown.
    fn decode(reader: &mut Reader<'_, '_>, dialect: &str, code: u64) -> Result<Option<Self>>;
    fn copies(&self) -> bool;
    fn deepest(&self) -> usize {
        DEEPEST
    }
}

impl Decoded for Attr {
    const WHAT: &str = "attribute";

    fn tables<'d, 'a>(decoder: &'d mut Decoder<'a>) -> (&'a [Entry<'a>], &'d mut Memo<Attr>) {
        (&decoder.container.attrs, &mut decoder.attrs)
    }

    fn parse(registry: &Arc<Registry>, text: &str) -> Result<Attr, Box<Diagnostic>> {
        text::parse_attr(registry, text)
    }

    fn decode(reader: &mut Reader<'_, '_>, dialect: &str, code: u64) -> Result<Option<Attr>> {
        match dialect {
            "builtin" => reader.builtin_attr(code),
            _ => reader.encoding(dialect).map_or(Ok(None), |encoding| (encoding.attr)(reader, code)),
        }
    }

    fn copies(&self) -> bool {
        matches!(self, Attr::Opaque(_))
    }

    fn deepest(&self) -> usize {
        if matches!(self, Attr::Location(_)) { DEEPEST_LOCATION } else { DEEPEST }
    }
}

impl Decoded for Type {
    const WHAT: &str = "type";

    fn tables<'d, 'a>(decoder: &'d mut Decoder<'a>) -> (&'a [Entry<'a>], &'d mut Memo<Type>) {
        (&decoder.container.types, &mut decoder.types)
    }

    fn parse(registry: &Arc<Registry>, text: &str) -> Result<Type, Box<Diagnostic>> {
        text::parse_type(registry, text)
    }

    fn decode(reader: &mut Reader<'_, '_>, dialect: &str, code: u64) -> Result<Option<Type>> {
        let ty = match dialect {
            "builtin" => reader.builtin_type(code)?,
            _ => reader.encoding(dialect).map_or(Ok(None), |encoding| (encoding.ty)(reader, code))?,
        };
        ty.iter()
            .try_for_each(|ty| ty.kind().validate())
            .map_err(|fault| Error(format!("a type is invalid: {fault}")))?;
        Ok(ty)
    }

    fn copies(&self) -> bool {
        true
    }
}

impl<'a> Decoder<'a> {
    pub fn new(registry: &'a Arc<Registry>, container: &'a Container<'a>) -> Decoder<'a> {
        let (attrs, types) = (vec![None; container.attrs.len()], vec![None; container.types.len()]);
        Decoder { registry, container, attrs, types, open: 0, copied: 0, distinct: 0 }
    }

    pub fn reader(&mut self, cursor: Cursor<'a>) -> Reader<'_, 'a> {
        Reader { decoder: self, cursor, referred: Extent::default() }
    }

    fn check(&self, extent: Extent, deepest: usize) -> Result<()> {
        let most = (16 << 20) + 16 * self.container.size;
        ensure!(extent.depth <= deepest, "its attributes or types nest more than {deepest} deep");
        ensure!(extent.bytes <= most, "its attributes or types expand to more than {most} bytes");
        Ok(())
    }

    fn decode<T: Decoded>(&mut self, entry: &Entry<'a>) -> Result<(T, Extent)> {
        self.open += 1;
        self.check(Extent { depth: self.open, bytes: self.copied }, DEEPEST_LOCATION)?;
        let (what, dialect) = (T::WHAT, entry.dialect);
        let mut reader = self.reader(entry.bytes);
        let value = if entry.encoded {
            let code = reader.number()?;
            with_stack(|| T::decode(&mut reader, dialect.as_str(), code))?.ok_or_else(|| {
                Error(format!("it uses an encoding that is not known: {what} {code} of the dialect `{dialect}`"))
            })?
        } else {
            let text = reader.text()?;
            T::parse(reader.decoder.registry, text)
                .map_err(|error| Error(format!("the {what} `{text:.200}` is invalid: {}", error.message)))?
        };
        reader.finish()?;
        let Extent { depth, bytes } = reader.referred;
        let extent = Extent { depth: depth + 1, bytes: bytes + entry.bytes.rest().len() };
        self.check(extent, value.deepest())?;
        self.open -= 1;
        self.copied += if value.copies() { extent.bytes } else { 0 };
        Ok((value, extent))
    }
}

impl<'a> Reader<'_, 'a> {
    fn encoding(&self, dialect: &str) -> Option<&'a Encoding> {
        self.decoder.registry.dialect(dialect)?.interfaces.get()
    }

    fn refer(&mut self, extent: Extent) -> Result<()> {
        if self.decoder.open > 0 {
            let Extent { depth, bytes } = self.referred;
            self.referred = Extent { depth: depth.max(extent.depth), bytes: bytes + extent.bytes };
        }
        self.decoder.check(self.referred, DEEPEST_LOCATION)
    }

    fn at<T: Decoded>(&mut self, index: u64) -> Result<T> {
        let (entries, memo) = T::tables(self.decoder);
        let entry = self.cursor.lookup(entries, index, T::WHAT)?;
        let (value, extent) = match memo[index as usize].clone() {
            Some(known) => known,
            None => {
                let decoded = self.decoder.decode::<T>(entry)?;
                T::tables(self.decoder).1[index as usize].insert(decoded).clone()
            }
        };
        self.refer(extent)?;
        Ok(value)
    }

    pub fn attr(&mut self) -> Result<Attr> {
        self.number().and_then(|index| self.at(index))
    }

    pub fn optional_attr(&mut self) -> Result<Option<Attr>> {
        let (index, present) = self.flagged()?;
        present.then(|| self.at(index)).transpose()
    }

    pub fn type_at(&mut self, index: u64) -> Result<Type> {
        self.at(index)
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.number().and_then(|index| self.at(index))
    }

    pub fn string(&mut self) -> Result<Arc<[u8]>> {
        let string = self.cursor.pick(&self.decoder.container.strings, "string")?;
        self.refer(Extent { depth: 0, bytes: string.len() })?;
        Ok(Arc::clone(string))
    }

    /// As [`Cursor::list`], for items that refer to others.
    pub fn many<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// An attribute that must be of the kind which `pick` accepts.
    pub fn attr_as<T>(&mut self, what: &str, pick: impl FnOnce(Attr) -> Option<T>) -> Result<T> {
        pick(self.attr()?).ok_or_else(|| self.corrupt(format_args!("an attribute is not {what}")))
    }

    pub fn string_attr(&mut self) -> Result<Arc<[u8]>> {
        self.attr_as("a string", |attr| if let Attr::Str(bytes) = attr { Some(bytes) } else { None })
    }

    pub fn name_attr(&mut self) -> Result<Name> {
        to_name(&self.string_attr()?)
    }

    pub fn dict(&mut self) -> Result<Dict> {
        self.attr_as("a dictionary", |attr| if let Attr::Dict(dict) = attr { Some(dict) } else { None })
    }

    pub fn location(&mut self) -> Result<Location> {
        self.attr_as("a location", |attr| if let Attr::Location(location) = attr { Some(location) } else { None })
    }
}

impl<'a> Deref for Reader<'_, 'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Reader<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}
