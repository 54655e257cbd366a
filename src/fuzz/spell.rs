//! Writes a program in the rule language, as a `test` item.

use ir::ops::{Purpose, Site};
use ir::tensor::Scalar;
use ir::{Attr, Block, Elem, Module, Name, Op, Region, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::generate::main_of;
use crate::lang::Library;
use crate::rewrite::{Coerce, Rewriter, Val};

/// Calls may be recursive.
const MOST_DEPTH: usize = 16;

/// A test that `rule` leaves `module` alone, unless the language cannot spell the program.
pub fn test_item(library: &Library, rule: &str, module: &Module) -> Option<String> {
    let mut module = module.clone();
    let entry = module.only_block(module.region(main_of(&module)?, 0))?;
    let mut speller = Speller { rewriter: Rewriter::new(library, &mut module), names: FxHashMap::default(), depth: 0 };
    let arguments = speller.rewriter.module.arguments(entry).to_vec();
    let parameters = arguments
        .into_iter()
        .map(|input| format!("{}: {}", speller.declare(input, "x"), speller.rewriter.module.ty(input)))
        .join(", ");
    let item =
        format!("test {rule}_counterexample({parameters}) by {rule} {{ {} => unchanged }}", speller.block(entry)?);
    Some(dsl::format(&item).unwrap_or(item))
}

struct Speller<'a> {
    rewriter: Rewriter<'a>,
    /// What each value is written as: a name or, if it is used once, its whole expression.
    names: FxHashMap<Value, String>,
    depth: usize,
}

impl Speller<'_> {
    fn declare(&mut self, value: Value, stem: &str) -> String {
        let name = format!("{stem}{}", self.names.len());
        self.names.insert(value, name.clone());
        name
    }

    fn values(&self, values: &[Value]) -> Option<String> {
        Some(values.iter().map(|value| self.names.get(value)).collect::<Option<Vec<_>>>()?.iter().join(", "))
    }

    fn block(&mut self, block: Block) -> Option<String> {
        let (ops, mut statements) = (self.rewriter.module.ops(block).collect_vec(), String::new());
        for &op in &ops[..ops.len().checked_sub(1)?] {
            let (expr, results) = (self.op(op)?, self.rewriter.module.results(op).collect_vec());
            let module = &*self.rewriter.module;
            let is_inlined =
                |value| module.users(value).exactly_one().is_ok_and(|user| module.block(user) == Some(block));
            match results[..] {
                [only] if is_inlined(only) && self.rewriter.is_pure(op) => drop(self.names.insert(only, expr)),
                [] => statements += &format!("{expr}; "),
                _ => {
                    let mut name = |value| {
                        if self.rewriter.module.use_count(value) == 0 { "_".into() } else { self.declare(value, "v") }
                    };
                    let names = results.iter().copied().map(&mut name).join(", ");
                    statements += &if results.len() == 1 {
                        format!("let {names} = {expr}; ")
                    } else {
                        format!("let [{names}] = {expr}; ")
                    };
                }
            }
        }
        let yields = self.rewriter.module.yields(block);
        let value = if yields.len() == 1 { self.values(yields)? } else { format!("[{}]", self.values(yields)?) };
        Some(if statements.is_empty() { value } else { format!("{{ {statements}{value} }}") })
    }

    fn closure(&mut self, region: Region) -> Option<String> {
        let block = self.rewriter.module.only_block(region).filter(|_| self.depth < MOST_DEPTH)?;
        let arguments = self.rewriter.module.arguments(block).to_vec();
        let names =
            arguments
                .iter()
                .map(|&argument| {
                    if self.rewriter.module.use_count(argument) == 0 { "_".into() } else { self.declare(argument, "a") }
                })
                .join(", ");
        self.depth += 1;
        let body = self.block(block);
        self.depth -= 1;
        Some(if arguments.is_empty() { format!("|| {}", body?) } else { format!("|[{names}]| {}", body?) })
    }

    fn op(&mut self, op: Op) -> Option<String> {
        let (name, module) = (self.rewriter.module.name(op), &*self.rewriter.module);
        let (library, default) = (self.rewriter.library, self.rewriter.library.registry.default_dialect());
        if module.serves(op, Purpose::Constant) && name.dialect() == default {
            let dense = module.constant(op)?.as_dense()?.clone();
            let elements = self.rewriter.list(&Val::Attr(Attr::Dense(dense.clone()))).ok()?;
            let elements = if dense.is_splat() { elements[0].clone() } else { Val::List(elements) };
            return Some(format!("constant({}, {})", self.val(&elements)?, dense.ty()));
        }
        let (def, operands) = (self.rewriter.library.def(name), module.operands(op));
        let group = |(index, group): (usize, &ir::ops::OperandDef)| {
            let values = self.values(&operands[module.operand_range(op, index)?])?;
            Some(if group.variadic && def.is_known() { format!("[{values}]") } else { values })
        };
        let operands = def.operands.iter().enumerate().map(group).collect::<Option<Vec<_>>>()?.join(", ");
        let is_written = |field: &Name| match def {
            _ if def.is_native() => match def.field(*field) {
                Some(field) => !field.is_default(&Site::of(module, op)),
                None => def.regions.iter().all(|region| region.implied.is_none()),
            },
            _ => {
                module.attr(op, *field).is_some()
                    || library.field(def, *field).is_some_and(|field| field.kind.is_none() || field.is_in_results())
            }
        };
        let (written, attrs) =
            (library.fields(def).map(|field| field.name).filter(is_written).collect_vec(), module.attrs(op).clone());
        let mut fields = Vec::new();
        for field in written {
            let value = self.rewriter.evaluator().field(op, field)?;
            fields.push(format!("{field}: {}", self.val(&value)?));
        }
        for (attr, value) in attrs.iter() {
            fields.push(format!("\"{attr}\": {}", self.val(&Val::from_attr(value))?));
        }
        let fields = if fields.is_empty() { String::new() } else { format!("{{{}}}", fields.join(", ")) };
        Some(
            match (
                def.is_known(),
                name.as_str()
                    .strip_prefix(default)
                    .and_then(|rest| rest.strip_prefix('.'))
                    .filter(|&short| short != "if"),
            ) {
                (false, _) => {
                    format!(
                        "\"{name}\"({operands}){fields} -> [{}]",
                        self.rewriter.module.result_types(op).iter().join(", ")
                    )
                }
                (_, short) => format!("{}({operands}){fields}", short.unwrap_or(name.as_str())),
            },
        )
    }

    fn val(&mut self, value: &Val) -> Option<String> {
        Some(match value {
            Val::List(items) => {
                format!("[{}]", items.iter().map(|item| self.val(item)).collect::<Option<Vec<_>>>()?.join(", "))
            }
            Val::Region(region) => self.closure(*region)?,
            Val::Symbol(symbol) => {
                let function =
                    self.rewriter.op(value).ok().filter(|&op| self.rewriter.module.serves(op, Purpose::Function))?;
                let types = interp::parameters(self.rewriter.module, function).iter().join(", ");
                format!(
                    "outline(\"{symbol}\", region([{types}], {}))",
                    self.closure(self.rewriter.module.region(function, 0))?
                )
            }
            Val::Scalar(_, Scalar::Complex(number)) if number.im.to_bits() == 0 => {
                self.val(&Val::Scalar(Elem::F64, Scalar::Float(number.re)))?
            }
            Val::Scalar(_, Scalar::Complex(_)) => return None,
            Val::Case(case) if !case.as_str().starts_with(char::is_uppercase) => format!("\"{case}\""),
            plain => plain.to_string(),
        })
    }
}
