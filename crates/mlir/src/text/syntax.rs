//! The interfaces by which ops and dialects say how they are spelled.

use std::sync::{Arc, OnceLock};

use ir::ops::{DialectTraits, OpDef, OperandDef, Registry};
use ir::{Attr, Dict, Module, Name, Op, Type};

use super::read::{OpState, Parser, Read};
use super::template::Template;
use super::write::{Printer, ResultNames, View};

/// Reads what follows an op's name.
pub type ReadOp = fn(&mut Parser<'_>, &mut OpState) -> Read<()>;

/// Writes what follows an op's name. It gives `None` for an op that the form can't express, and must do so before it
/// writes a region or a dictionary.
pub type WriteOp = fn(&mut Printer<'_>, &View<'_>) -> Option<()>;

/// How an op is written when it is not in generic form.
pub enum CustomForm {
    Code(ReadOp, WriteOp),
    /// Compiled on first use, since a program uses few of the registry's ops.
    Template(&'static str, OnceLock<Box<Template>>),
}

/// A discardable attribute in which MLIR remembers what follows from the rest of the op. It would go stale, so it is not read.
pub struct CachedIn(pub &'static str);

/// What MLIR calls an op's results, where [`OpDef::result_names`] can't say.
pub struct ResultStems(pub fn(&Module, Op) -> ResultNames);

/// What MLIR calls the arguments of an op's regions, where that is not `%arg`.
pub struct ArgumentStem(pub &'static str);

/// Whether an op's custom form leaves out the locations of its regions' arguments.
pub struct HidesArguments(pub fn(&Printer<'_>, &View<'_>) -> bool);

/// The op is written without its dialect when it is directly inside an op of this name.
pub struct ShortInside(pub &'static str);

/// For an op whose fields are held here in another form than MLIR's.
pub struct FieldEncoding {
    pub import: fn(&Arc<Registry>, Dict) -> Dict,
    pub export: fn(Dict) -> Dict,
}

/// A dialect interface: reads the attributes and types that its ops look into. Any other is kept as text.
pub struct DialectSyntax {
    /// Reads what follows `#` and this name.
    pub attr: fn(&mut Parser<'_>, &str) -> Read<Option<Attr>>,
    /// Reads a type, from its `!` on.
    pub ty: fn(&mut Parser<'_>) -> Read<Option<Type>>,
}

/// Gives an op its custom form.
pub trait WithSyntax {
    /// What follows the op's name, as ODS's `assemblyFormat` gives it. For `stablehlo.transpose` that is
    /// ``"$operand `,` `dims` `=` $permutation attr-dict `:` functional-type(operands, results)"``.
    fn template(self, template: &'static str) -> Self;

    /// A form that is too irregular for a template. Both halves know attributes by the names that MLIR gives them.
    fn syntax(self, read: ReadOp, write: WriteOp) -> Self;
}

impl WithSyntax for OpDef {
    fn template(self, template: &'static str) -> OpDef {
        self.with(CustomForm::Template(template, OnceLock::new()))
    }

    fn syntax(self, read: ReadOp, write: WriteOp) -> OpDef {
        self.with(CustomForm::Code(read, write))
    }
}

impl CustomForm {
    /// A format that may be malformed. See [`Template::new`].
    pub fn checked(def: &OpDef, format: &str, results: Option<Vec<OperandDef>>) -> Result<CustomForm, String> {
        let format = Name::new(format).as_str();
        Ok(CustomForm::Template(format, Box::new(Template::new(def, format, results)?).into()))
    }

    /// The compiled template, if the form is one. `def` is the op that it is of. Panics if it is malformed, which a test of the
    /// whole registry rules out.
    pub fn template(&self, def: &OpDef) -> Option<&Template> {
        let CustomForm::Template(text, cell) = self else { return None };
        let compile =
            || Template::new(def, text, None).unwrap_or_else(|fault| panic!("the format of `{}`: {fault}", def.name));
        Some(cell.get_or_init(|| compile().into()))
    }

    pub(super) fn read(&self, def: &OpDef, parser: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        match self {
            CustomForm::Code(read, _) => read(parser, op),
            CustomForm::Template(..) => self.template(def).map_or(Ok(()), |template| template.read(parser, op)),
        }
    }

    pub(super) fn write(&self, def: &OpDef, printer: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        match self {
            CustomForm::Code(_, write) => write(printer, op),
            CustomForm::Template(..) => self.template(def)?.write(printer, op),
        }
    }
}

/// Fields as MLIR has them, as they are held here.
pub(crate) fn import_fields(registry: &Arc<Registry>, op: Name, fields: Dict) -> Dict {
    match registry.def(op).interfaces.get::<FieldEncoding>() {
        Some(encoding) => (encoding.import)(registry, fields),
        None => fields,
    }
}

/// Whether an op may have this name.
pub(super) fn is_op_name(registry: &Registry, name: Name) -> bool {
    !name.dialect().is_empty() && (registry.def(name).name == name || !registry.dialect_is(name, DialectTraits::CLOSED))
}

/// Whether an op in generic form may have this name.
pub fn is_generic_op_name(registry: &Registry, name: Name) -> bool {
    let is_placeholder = !name.as_str().is_empty() && !name.as_str().contains('.');
    is_placeholder || is_op_name(registry, name) || registry.dialect_is(name, DialectTraits::GROWING)
}
