//! The parser. It works on bytes without a token stream, and always rests at the start of a token.

mod affine;
mod aliases;
mod attrs;
mod dense;
mod file;
mod locations;
mod numbers;
mod ops;
mod regions;
mod repeats;
mod scan;
mod structs;
mod types;
mod values;

use std::ops::Range;
use std::sync::Arc;

use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Registry;
use ir::{Module, Name, Type, with_stack};
use rustc_hash::FxHashMap;

use self::aliases::Aliases;
use self::regions::Labels;
use self::repeats::Repeats;
use self::values::Values;

pub use self::ops::OpState;
pub use self::regions::Argument;

pub type Read<T> = Result<T, Box<Diagnostic>>;

/// How deep regions, attributes and types may nest, all counted together.
const MOST_NESTING: usize = 200;

pub struct Parser<'a> {
    pub registry: &'a Arc<Registry>,
    source: &'a Arc<Source>,
    /// The source up to the end of what is to be read, so that offsets are those of the source.
    text: &'a str,
    start: usize,
    position: usize,
    /// Where the last token ended.
    previous_end: usize,
    depth: usize,
    /// The greatest depth since the current alias definition began.
    deepest: usize,
    aliases: Aliases<'a>,
    tensor_types: FxHashMap<&'a [u8], Type>,
    repeats: Repeats,
    values: Values<'a>,
    labels: Labels<'a>,
    /// An offset and its line, from which later lines are counted.
    known_line: (usize, usize),
    /// Whether the error being returned arose in an op inside the current one.
    inner_op_failed: bool,
    /// The ops that may be written without their dialect, once one has been.
    short_names: Option<Vec<(&'static str, Name)>>,
    pub module: Module,
}

impl<'a> Parser<'a> {
    pub fn new(registry: &'a Arc<Registry>, source: &'a Arc<Source>, range: Range<usize>) -> Parser<'a> {
        let mut parser = Parser {
            registry,
            source,
            text: &source.text[..range.end],
            start: range.start,
            position: range.start,
            previous_end: range.start,
            depth: 0,
            deepest: 0,
            aliases: Aliases::default(),
            tensor_types: FxHashMap::default(),
            repeats: Repeats::default(),
            values: Values::default(),
            labels: Labels::default(),
            known_line: (0, 1),
            inner_op_failed: false,
            module: Module::new(registry),
            short_names: None,
        };
        let byte_order_mark = if parser.rest().starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        parser.advance(byte_order_mark);
        parser
    }

    /// Reads one thing that must be all there is.
    pub fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let value = read(&mut self)?;
        if self.at_end() { Ok(value) } else { Err(self.expected("nothing more")) }
    }

    /// An error about the text from `start` to the end of the last token.
    #[cold]
    pub fn error(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        let range = if start < self.previous_end { start..self.previous_end } else { self.token_at(start) };
        Box::new(self.report(range, message))
    }

    #[cold]
    fn report(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).label(self.source, range, "here")
    }

    /// An error about the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.token_at(self.position);
        let found = match &self.text[token.clone()] {
            "" => "the end of the input".to_owned(),
            text => format!("`{}`", text.escape_debug().to_string().replace("\\\"", "\"")),
        };
        let message = format!("expected {what}, found {found}");
        Box::new(Diagnostic::error(message).label(self.source, token, format!("expected {what}")))
    }

    /// Reads one level of nesting.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.nested_within(MOST_NESTING, read)
    }

    fn nested_within<T>(&mut self, limit: usize, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.reach(self.depth + 1, limit, self.position)?;
        self.depth += 1;
        let value = with_stack(|| read(self));
        self.depth -= 1;
        value
    }

    fn reach(&mut self, depth: usize, limit: usize, start: usize) -> Read<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limit {
            Err(self.error(start, format!("nesting is deeper than the limit of {limit}")))
        } else {
            Ok(())
        }
    }
}
