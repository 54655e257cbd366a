//! MLIR's textual form, in and out.
//!
//! `read` and `write` know the generic form, types, attributes and locations. An op's custom form is an interface on
//! its entry: a `template`, or a reader and a writer.

mod read;
mod syntax;
mod template;
mod write;

use std::io;
use std::ops::Range;
use std::sync::Arc;

use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Registry;
use ir::{Attr, Module, Op, Type};

pub use self::read::{Argument, OpState, Parser, Read};
pub(crate) use self::syntax::import_fields;
pub use self::syntax::{
    ArgumentStem, CachedIn, CustomForm, DialectSyntax, FieldEncoding, HidesArguments, ReadOp, ResultStems, ShortInside,
    WithSyntax, is_generic_op_name,
};
pub use self::template::{DeclaredResults, read_field, write_field};
pub use self::write::{Body, Printer, ResultNames, View};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Custom,
    Generic,
}

/// Reads the module in `range` of `source`, without verifying it.
pub fn parse(registry: &Arc<Registry>, source: &Arc<Source>, range: Range<usize>) -> Result<Module, Box<Diagnostic>> {
    Parser::new(registry, source, range).file()
}

pub fn parse_type(registry: &Arc<Registry>, text: &str) -> Result<Type, Box<Diagnostic>> {
    Parser::new(registry, &Source::new("type", text), 0..text.len()).whole(Parser::ty)
}

pub fn parse_attr(registry: &Arc<Registry>, text: &str) -> Result<Attr, Box<Diagnostic>> {
    Parser::new(registry, &Source::new("attribute", text), 0..text.len()).whole(Parser::attr)
}

pub fn print(module: &Module, form: Form, out: &mut dyn io::Write) -> io::Result<()> {
    Printer::file(module, form, out)
}

/// Some ops, one to a line and without locations, for reports. They need not be valid or in a block.
/// Regions and large constants are left out, and a value has the same name in every report.
pub fn describe(module: &Module, ops: &[Op]) -> String {
    let lines: Vec<String> = ops.iter().map(|&op| Printer::summary(module, op)).collect();
    lines.join("\n")
}

/// The file in the location of a loop's argument, whose custom form has no room for one. As MLIR does,
/// we give it its own line and column. The input goes by `-`, so that no path decides the output.
const THE_INPUT: &[u8] = b"-";
