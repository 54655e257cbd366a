//! The printer. It spells everything as MLIR does, so that a diff shows only what changed.

mod locations;
mod names;
mod ops;
mod repeats;
mod resources;

use std::io;

use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Dense, Module, Name, Op, OpMemo, Resource, Type};
use rustc_hash::FxHashMap;

use self::locations::LocationAliases;
use self::names::Names;
use self::repeats::{Mentions, Stencil};
use self::resources::UsedResources;
use super::Form;

pub use self::names::ResultNames;
pub use self::ops::{Body, View};

/// How much text is gathered before it is handed to the writer.
const BUFFER_SIZE: usize = 64 << 10;

#[derive(Default)]
pub struct Printer<'a> {
    buffer: String,
    /// Without one, all the text stays in the buffer.
    sink: Option<&'a mut dyn io::Write>,
    /// How many bytes have left the buffer.
    flushed: usize,
    /// The first error. Nothing is written after it.
    error: Option<io::Error>,
    form: Form,
    /// Whether to keep an op on one line, leaving out regions and large constants.
    is_summary: bool,
    indent: usize,
    type_texts: FxHashMap<Type, Box<str>>,
    stencils: OpMemo<Stencil>,
    /// Present while a stencil is cut.
    mentions: Option<Mentions>,
    names: Names,
    /// Present if locations are printed.
    locations: Option<LocationAliases<'a>>,
    inlines_locations: bool,
    blobs: FxHashMap<Name, &'a Resource>,
    used_resources: UsedResources,
}

impl<'a> Printer<'a> {
    pub fn file(module: &'a Module, form: Form, sink: &'a mut dyn io::Write) -> io::Result<()> {
        let mut printer = Printer { sink: Some(sink), form, names: Names::of(module, form), ..Printer::default() };
        printer.blobs = module.blobs();
        if module.has_locations {
            printer.prepare_locations(module);
        }
        printer.location_definitions(false);
        printer.op(module, module.root());
        printer.text("\n").location_definitions(true);
        printer.resources(&module.resources);
        printer.flush();
        printer.error.map_or(Ok(()), Err)
    }

    /// One that leaves out regions and large constants.
    pub(crate) fn brief() -> Printer<'a> {
        Printer { is_summary: true, ..Printer::default() }
    }

    pub fn summary(module: &Module, op: Op) -> String {
        let mut printer = Printer::brief();
        printer.op(module, op);
        printer.buffer
    }

    /// Starts a line at the indentation of the current op.
    pub fn newline(&mut self) -> &mut Self {
        if self.is_summary {
            return self.text(" ");
        }
        self.buffer.push('\n');
        (0..self.indent).for_each(|_| self.buffer.push_str("  "));
        self
    }

    fn remember_type(&mut self, ty: Type) {
        // The sink is set aside, so that the whole text stays in the buffer.
        let (start, sink) = (self.buffer.len(), self.sink.take());
        self.spell_type(ty).sink = sink;
        self.type_texts.insert(ty, self.buffer[start..].into());
    }

    fn flush(&mut self) {
        if self.sink.is_some() {
            let buffer = std::mem::take(&mut self.buffer);
            self.send(&buffer);
            self.buffer = buffer;
            self.buffer.clear();
        }
    }

    fn send(&mut self, text: &str) {
        self.flushed += text.len();
        if let (Some(sink), None) = (&mut self.sink, &self.error) {
            self.error = sink.write_all(text.as_bytes()).err();
        }
    }
}

impl Spell for Printer<'_> {
    #[inline]
    fn buffer(&mut self) -> &mut String {
        &mut self.buffer
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> &mut Self {
        match self.type_texts.get(&ty) {
            Some(text) => self.buffer.push_str(text),
            None => self.remember_type(ty),
        }
        self
    }

    fn bulk(&mut self, text: &str) {
        if self.sink.is_none() || text.len() < BUFFER_SIZE {
            self.buffer.push_str(text);
        } else {
            self.flush();
            self.send(text);
        }
    }

    fn opaque(&mut self, text: &str) -> &mut Self {
        self.used_resources.note_text(text);
        self.text(text)
    }

    /// A constant from another module's blob may have none.
    fn key_of(&self, dense: &Dense) -> Option<Name> {
        let blob = dense.resource()?;
        (self.is_summary || self.blobs.get(&blob.key) == Some(&blob)).then_some(blob.key)
    }

    fn resource_key(&mut self, key: Name) -> &mut Self {
        self.used_resources.keys.insert(key);
        self.identifier(key.as_str())
    }

    fn is_summary(&self) -> bool {
        self.is_summary
    }
}
