//! Writes a program in the rule language, as a `test` item, an expression or a pattern.

mod pattern;

use ir::ops::{Purpose, Site, Traits};
use ir::tensor::Scalar;
use ir::{Attr, Block, Elem, Module, Name, Op, Region, Type, Value};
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
    let (mut speller, entry) = Speller::enter(library, &mut module)?;
    let module = &*speller.rewriter.module;
    let typed = |input: &Value| format!("{}: {}", speller.names[input], module.ty(*input));
    let parameters = module.arguments(entry).iter().map(typed).join(", ");
    let item =
        format!("test {rule}_counterexample({parameters}) by {rule} {{ {} => unchanged }}", speller.block(entry)?);
    Some(dsl::format(&item).unwrap_or(item))
}

/// A function whose arguments are called `x0`, `x1` and so on. No size is inside a type's name, so each can be replaced.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spelling {
    /// What builds its results.
    pub expression: String,
    /// What matches the ops that give them, and the clauses of its guard. There is none if an op has an effect.
    pub pattern: Option<(String, Vec<String>)>,
}

pub fn function(library: &Library, module: &mut Module) -> Option<Spelling> {
    let (mut speller, entry) = Speller::enter(library, module)?;
    speller.lists_sizes = true;
    let arguments = speller.names.clone();
    let expression = speller.block(entry)?;
    speller.names = arguments;
    Some(Spelling { expression, pattern: speller.roots(entry) })
}

struct Speller<'a> {
    rewriter: Rewriter<'a>,
    /// What each value is written as: a name or, if it is used once, its whole expression.
    names: FxHashMap<Value, String>,
    depth: usize,
    /// Whether it is a [`Spelling`] that is written, with types as `tensor([2], f32)`.
    lists_sizes: bool,
    /// While a pattern is written: the clauses of its guard.
    guard: Option<Vec<String>>,
}

impl<'a> Speller<'a> {
    /// Names the arguments of `@main`, and gives its block.
    fn enter(library: &'a Library, module: &'a mut Module) -> Option<(Speller<'a>, Block)> {
        let entry = module.only_block(module.region(main_of(module)?, 0))?;
        let names = module.arguments(entry).iter().enumerate().map(|(at, &input)| (input, format!("x{at}"))).collect();
        Some((
            Speller { rewriter: Rewriter::new(library, module), names, depth: 0, lists_sizes: false, guard: None },
            entry,
        ))
    }

    /// Makes a splat one constant at each use, however the program spells it.
    fn name_splat(&mut self, op: Op) -> Option<()> {
        let value = self.rewriter.module.results(op).exactly_one().ok()?;
        let (elem, scalar) = self.rewriter.dataflow().splat(value)?;
        let spelled =
            format!("constant({}, {})", self.val(&Val::Scalar(elem, scalar))?, self.ty(self.rewriter.module.ty(value)));
        self.names.insert(value, spelled);
        Some(())
    }

    fn ty(&self, ty: Type) -> String {
        match ty.static_shape().filter(|_| self.lists_sizes) {
            Some(shape) => format!("tensor({shape:?}, {})", ty.element()),
            None => ty.to_string(),
        }
    }

    fn elements(&mut self, constant: Op) -> Option<String> {
        let dense = self.rewriter.module.constant(constant)?.as_dense()?.clone();
        let elements = match Scalar::of_splat(&dense).filter(|_| dense.is_splat()) {
            Some(scalar) => Val::Scalar(dense.elem(), scalar),
            None => Val::List(self.rewriter.list(&Val::Attr(Attr::Dense(dense))).ok()?),
        };
        self.val(&elements)
    }

    fn declare(&mut self, value: Value, stem: &str) -> String {
        let name = format!("{stem}{}", self.names.len());
        self.names.insert(value, name.clone());
        name
    }

    fn values(&mut self, values: &[Value], are_shaped: bool) -> Option<String> {
        let mut spell = |value| match self.names.get(&value) {
            None if self.guard.is_some() => self.pattern(value, are_shaped),
            name => name.cloned(),
        };
        Some(values.iter().map(|&value| spell(value)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn block(&mut self, block: Block) -> Option<String> {
        let (ops, mut statements) = (self.rewriter.module.ops(block).collect_vec(), String::new());
        for &op in &ops[..if self.guard.is_some() { 0 } else { ops.len().checked_sub(1)? }] {
            if self.lists_sizes && self.name_splat(op).is_some() {
                continue;
            }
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
        let yields = self.rewriter.module.yields(block).to_vec();
        let value = self.values(&yields, true)?;
        let value = if yields.len() == 1 { value } else { format!("[{value}]") };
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
            let ty = self.ty(module.ty(module.result(op, 0)));
            return Some(format!("constant({}, {ty})", self.elements(op)?));
        }
        let (def, all) = (library.def(name), module.operands(op).to_vec());
        let is_typed = |&value: &Value| {
            module.ty(value).shape() == module.result_types(op).first().and_then(|ty| ty.shape())
                && !self.rewriter.dataflow().is_constant(value)
        };
        let are_shaped = def.has(Traits::ELEMENTWISE) && all.iter().any(is_typed);
        let group = |(index, group): (usize, &ir::ops::OperandDef)| {
            let values = self.values(&all[self.rewriter.module.operand_range(op, index)?], are_shaped)?;
            Some(if group.variadic && def.is_known() { format!("[{values}]") } else { values })
        };
        let operands = def.operands.iter().enumerate().map(group).collect::<Option<Vec<_>>>()?.join(", ");
        let module = &*self.rewriter.module;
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
            Val::Attr(Attr::Dict(dict)) => {
                // A literal has no width, so it would not give a narrower number back.
                let is_wide = |attr: &Attr| match attr {
                    Attr::Int(_, elem) => *elem == Elem::I64,
                    Attr::Float(_, kind) => Elem::Float(*kind) == Elem::F64,
                    _ => true,
                };
                let entry = |(name, attr): (Name, &Attr)| {
                    Some(format!("\"{name}\": {}", self.val(&Val::from_attr(Some(attr).filter(|it| is_wide(it))?))?))
                };
                let entries = dict.iter().map(entry).collect::<Option<Vec<_>>>()?;
                if entries.is_empty() { "dictionary([])".into() } else { format!("{{{}}}", entries.join(", ")) }
            }
            Val::Type(ty) => self.ty(*ty),
            Val::Region(region) => self.closure(*region)?,
            Val::Symbol(symbol) => {
                let function =
                    self.rewriter.op(value).ok().filter(|&op| self.rewriter.module.serves(op, Purpose::Function))?;
                let types = interp::parameters(self.rewriter.module, function).iter().map(|&ty| self.ty(ty)).join(", ");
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
