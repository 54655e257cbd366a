//! MLIR's textual form, in and out.

use std::fmt;
use std::io;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{Attr, Module, Op, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Custom,
    Generic,
}

/// Reads the module in `range` of `source`, without verifying it.
pub fn parse(_source: &Arc<Source>, _range: std::ops::Range<usize>) -> Result<Module, Box<Diagnostic>> {
    todo!()
}

pub fn parse_type(_text: &str) -> Result<Type, Box<Diagnostic>> {
    todo!()
}

pub fn parse_attr(_text: &str) -> Result<Attr, Box<Diagnostic>> {
    todo!()
}

pub fn print(_module: &Module, _form: Form, _out: &mut dyn io::Write) -> io::Result<()> {
    todo!()
}

/// Some ops, one to a line and without locations, for reports. They need not be valid or in a block.
pub fn describe(_module: &Module, _ops: &[Op]) -> String {
    todo!()
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.kind())
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}
