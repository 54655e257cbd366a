//! One use of an op, as type inference sees it. The op itself need not exist yet.

use std::ops::Range;
use std::sync::Arc;

use super::{Absent, OpDef, SEGMENTS, Traits};
use crate::data::{Attr, Dict, Shape, Type, Types};
use crate::graph::{Module, Op, Region};

/// The most entries that a matrix field may expand to. Real ones have two for each axis or process.
const MOST_MATRIX_ENTRIES: usize = 1 << 22;

/// Why an op is not valid, as a phrase that can follow its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// Returns [`Invalid`], with a formatted message, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::ops::Invalid(format!($($message)+)).into());
        }
    };
}

/// What a region takes, and what its last block yields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegionType {
    pub arguments: Types,
    pub yields: Types,
}

impl RegionType {
    pub fn of(module: &Module, region: Region) -> RegionType {
        let blocks = module.blocks(region);
        RegionType {
            arguments: blocks.first().map(|&entry| module.types(module.arguments(entry))).unwrap_or_default(),
            yields: blocks.last().map(|&exit| module.types(module.yields(exit))).unwrap_or_default(),
        }
    }
}

pub struct Site<'a> {
    pub def: &'a OpDef,
    pub operands: Types,
    /// While a rule builds the op, these hold `shape`, `elem` and `types` too.
    pub fields: &'a Dict,
    pub regions: Vec<RegionType>,
    /// The result types of an op that exists.
    pub declared: Option<Types>,
    /// The type of the function that the first of [`OpDef::callees`] names, if there is such a function.
    pub callee: Option<Type>,
}

impl<'a> Site<'a> {
    #[inline]
    pub fn of(module: &'a Module, op: Op) -> Site<'a> {
        let def = module.def(op);
        Site {
            def,
            operands: module.operand_types(op),
            fields: module.fields(op),
            regions: module.regions(op).map(|region| RegionType::of(module, region)).collect(),
            declared: Some(module.result_types(op)),
            callee: def.callee_type(module, op, module.fields(op)),
        }
    }

    /// Checks the counts of operands and regions and the kinds of fields, then infers result types.
    /// So an op's own inference may index its operands and read its required fields freely.
    pub fn infer(&self) -> Result<Types, Invalid> {
        self.check_operands_and_fields()?;
        let (regions, count) = (&self.def.regions, self.regions.len());
        let variadic = regions.last().is_some_and(|region| region.variadic);
        let fits = if variadic { count + 1 >= regions.len() } else { count == regions.len() };
        ensure!(fits, "takes {} regions, but has {count}", regions.len());
        if let (Some(wanted), Some(declared)) = (self.def.results, &self.declared) {
            ensure!(declared.len() == wanted, "gives {wanted} results, but declares {}", declared.len());
        }
        (self.def.infer)(self)
    }

    pub fn check_operands_and_fields(&self) -> Result<(), Invalid> {
        let (groups, count) = (&self.def.operands, self.operands.len());
        let names = || groups.iter().map(|group| group.name).collect::<Vec<_>>().join(", ");
        ensure!(self.operand_range(0).is_some(), "takes the operands ({}), but has {count}", names());
        for field in &self.def.fields {
            match self.fields.get(field.name) {
                Some(attr) => {
                    ensure!(field.kind.admits(attr), "has the wrong kind of value for `{}`: {attr}", field.name)
                }
                None if field.kind.is_in_results() && self.declared.is_some() => {}
                None => ensure!(!matches!(field.absent, Absent::Invalid), "needs the field `{}`", field.name),
            }
        }
        Ok(())
    }

    /// The types of the operand, or run of operands, at this position in the op's definition.
    pub fn group(&self, group: usize) -> &[Type] {
        self.operand_range(group).map_or(&[], |range| &self.operands[range])
    }

    /// See [`OpDef::operand_range`].
    pub fn operand_range(&self, group: usize) -> Option<Range<usize>> {
        let segments = if self.def.has(Traits::SEGMENTED) { self.fields.get(SEGMENTS) } else { None };
        self.def.operand_range(self.operands.len(), segments, group)
    }

    /// A field's value, written or by default.
    pub fn field(&self, name: &str) -> Option<Attr> {
        let field = self.def.field(name);
        debug_assert!(field.is_some(), "{} has no field {name}", self.def.name);
        field?.value(self)
    }

    pub fn int(&self, name: &str) -> i64 {
        self.field(name).and_then(|attr| attr.as_int()).unwrap_or_default()
    }

    pub fn float(&self, name: &str) -> f64 {
        self.field(name).and_then(|attr| attr.as_float()).unwrap_or_default()
    }

    /// A boolean field, or whether a unit field is there.
    pub fn flag(&self, name: &str) -> bool {
        matches!(self.field(name), Some(Attr::Bool(true) | Attr::Unit))
    }

    /// A list of integers or booleans, or a matrix row by row.
    pub fn ints(&self, name: &str) -> Arc<[i64]> {
        match self.field(name) {
            Some(Attr::DenseArray(_, values)) => values,
            Some(Attr::Dense(matrix)) => matrix.to_i64s(MOST_MATRIX_ENTRIES).unwrap_or_default().into(),
            other => other.and_then(|attr| attr.dense_ints()).unwrap_or_default().into(),
        }
    }

    /// The case of an enum field, or `""` if it has none.
    pub fn case(&self, name: &str) -> &'static str {
        if let Some(Attr::Enum { case, .. }) = self.field(name) { case.as_str() } else { "" }
    }

    /// The field `shape`.
    pub fn result_shape(&self) -> Result<Shape, Invalid> {
        let shape = match &self.declared {
            Some(types) => types.first().and_then(|ty| ty.shape()).map(Shape::from),
            None => self.field("shape").and_then(|attr| attr.as_ints().map(Shape::from)),
        };
        shape.ok_or_else(|| Invalid("needs a ranked tensor as its result".into()))
    }

    /// The field `elem`.
    pub fn result_elem(&self) -> Result<Type, Invalid> {
        self.field("elem").and_then(|attr| attr.as_type()).ok_or_else(|| Invalid("needs a result".into()))
    }

    /// The field `types`.
    pub fn result_types(&self) -> Types {
        self.declared.clone().unwrap_or_else(|| {
            let types = self.field("types");
            types.iter().flat_map(Attr::as_array).flatten().filter_map(Attr::as_type).collect()
        })
    }
}

impl OpDef {
    /// The type of the function that `fields` name, as seen from `scope`.
    #[inline]
    pub fn callee_type(&self, module: &Module, scope: Op, fields: &Dict) -> Option<Type> {
        let function = module.lookup(scope, fields.get(*self.callees.first()?)?.as_symbol()?)?;
        module.attr(function, "function_type")?.as_type()
    }
}
