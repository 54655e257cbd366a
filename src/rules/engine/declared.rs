//! Ops that rule files declare: their defaults, verifiers and result types.

use ir::ops::constraints::{compatible, compatible_shapes};
use ir::ops::{FieldKind, Invalid, Traits};
use ir::verify::Violation;
use ir::{Dict, Module, Name, Op, Region, Type, TypeKind, Types, Value};

use super::build::{Parts, ill_typed};
use super::fields::{Fields, results_field};
use super::{Engine, Eval, Stop};
use crate::rules::declaration::{Declaration, DeclaredField, Domain, operand_range};
use crate::rules::library::Library;
use crate::rules::tree::{ClauseKind, Expr};
use crate::rules::val::Val;

/// Checks the ops that rule files declare.
pub fn verify_declared_ops(library: &Library, module: &mut Module) -> Result<(), Violation> {
    if library.declarations.is_empty() {
        return Ok(());
    }
    let declared: Vec<Op> =
        module.walk(module.root()).filter(|&op| library.declarations.contains_key(&module.name(op))).collect();
    let mut engine = Engine::new(library, module);
    declared.into_iter().try_for_each(|op| engine.verify_declared(op).map_err(|reason| Violation { op, reason }))
}

/// Only its dialect knows which elements of an opaque type stand for one another.
fn may_be_same(a: Type, b: Type) -> bool {
    let is_opaque = |ty: Type| ty.is_tensor() && matches!(ty.element().kind(), TypeKind::Opaque(_));
    compatible(a, b) || (is_opaque(a) || is_opaque(b)) && compatible_shapes(a, b)
}

fn check_operand_count(declaration: &Declaration, count: usize) -> Result<(), Invalid> {
    ir::ops::ensure!(operand_range(&declaration.operands, count, 0).is_some(), "has {count} operands");
    Ok(())
}

fn missing(field: &DeclaredField) -> Invalid {
    Invalid(format!("needs the field `{}`", field.name))
}

impl<'a> Engine<'a> {
    fn eval_declared(&mut self, declaration: &Declaration, slots: &[Val], expr: &Expr) -> Eval {
        self.in_frame(declaration.slots, slots.iter().cloned(), |engine| engine.eval(expr))
    }

    /// Evaluates `expr` with the names that the verifier binds, as far as they can be worked out.
    pub(super) fn eval_verified(&mut self, declaration: &Declaration, slots: &[Val], expr: &Expr) -> Eval {
        let mut value = None;
        self.in_frame(declaration.slots, slots.iter().cloned(), |engine| {
            let lets = declaration.verifier.iter().filter(|clause| !matches!(clause.kind, ClauseKind::Test(_)));
            engine.solve(&lets.cloned().collect::<Vec<_>>(), &mut |engine| {
                value = Some(engine.eval(expr));
                Ok(true)
            })
        })?;
        value.unwrap_or_else(|| self.eval_declared(declaration, slots, expr))
    }

    /// The operands and fields of `op`, in the order of its declaration.
    pub(super) fn declared_slots(&mut self, op: Op, declaration: &Declaration) -> Eval<Vec<Val>> {
        let operands = self.module.operands(op).to_vec();
        self.fill_slots(declaration, &operands, |engine, index, _| Ok(engine.written_field(op, declaration, index)))
    }

    /// Asks `written` for each field, given the slots so far, and falls back on its default.
    pub(super) fn fill_slots(
        &mut self,
        declaration: &Declaration,
        operands: &[Value],
        mut written: impl FnMut(&mut Self, usize, &[Val]) -> Eval<Option<Val>>,
    ) -> Eval<Vec<Val>> {
        let invalid = |Invalid(reason)| Stop::mistake(format!("has a `{}` that {reason}", declaration.name));
        check_operand_count(declaration, operands.len()).map_err(invalid)?;
        let mut slots = Vec::new();
        for (index, group) in declaration.operands.iter().enumerate() {
            let run = &operands[operand_range(&declaration.operands, operands.len(), index).unwrap_or_default()];
            slots.push(if group.variadic { Val::list(run.iter().copied()) } else { run[0].into() });
        }
        for (index, field) in declaration.fields.iter().enumerate() {
            let value = match (written(self, index, &slots)?, &field.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.eval_declared(declaration, &slots, default)?,
                (None, None) => return Err(invalid(missing(field))),
            };
            slots.push(value);
        }
        Ok(slots)
    }

    pub(super) fn is_declared_default(&mut self, op: Op, declaration: &Declaration, name: Name) -> bool {
        let Some(index) = declaration.fields.iter().position(|field| field.name == name) else { return false };
        let (Ok(slots), Some(default)) = (self.declared_slots(op, declaration), &declaration.fields[index].default)
        else {
            return false;
        };
        let default = self.eval_declared(declaration, &slots, default);
        default.is_ok_and(|default| self.is_literal(&slots[declaration.operands.len() + index], &default))
    }

    pub(super) fn is_declared_pure(&mut self, op: Op, declaration: &Declaration) -> bool {
        let Some(condition) = &declaration.pure_if else { return declaration.traits.contains(Traits::PURE) };
        let holds =
            self.declared_slots(op, declaration).and_then(|slots| self.eval_declared(declaration, &slots, condition));
        matches!(holds, Ok(Val::Bool(true)))
    }

    /// Checks an op that exists against its declaration, if it has one.
    pub fn verify_declared(&mut self, op: Op) -> Result<(), Invalid> {
        let Some(declaration) = self.library.declarations.get(&self.module.name(op)) else { return Ok(()) };
        (self.scope, self.steps) = (op, 0);
        check_operand_count(declaration, self.module.operands(op).len())?;
        let mut required = declaration.fields.iter().enumerate().filter(|(_, field)| field.default.is_none());
        if let Some((_, field)) = required.find(|&(index, _)| self.written_field(op, declaration, index).is_none()) {
            return Err(missing(field));
        }
        let slots = match self.declared_slots(op, declaration) {
            Ok(slots) => slots,
            Err(Stop::Undefined(_)) => return Ok(()),
            Err(Stop::Fault(fault)) => return Err(Invalid(format!("has a default that fails: {}", fault.message))),
        };
        self.check_declared(declaration, &slots)?;
        let (Ok(wanted), found) = (self.declared_results(declaration, &slots), self.module.result_types(op)) else {
            return Ok(());
        };
        let agree = wanted.len() == found.len() && wanted.iter().zip(&found).all(|(&a, &b)| may_be_same(a, b));
        ir::ops::ensure!(agree, "should give ({})", itertools::join(wanted, ", "));
        Ok(())
    }

    pub(super) fn check_declared(&mut self, declaration: &Declaration, slots: &[Val]) -> Result<(), Invalid> {
        for ((operand, sort), slot) in declaration.operands.iter().zip(&declaration.sorts).zip(slots) {
            let stray = self.types(slot).unwrap_or_default().into_iter().find(|&ty| !sort.admits(ty));
            ir::ops::ensure!(
                stray.is_none(),
                "cannot take {} as `{}`",
                stray.map(|ty| ty.to_string()).unwrap_or_default(),
                operand.name
            );
        }
        let outer = (std::mem::replace(&mut self.lenient, true), self.probe.take());
        let verdict = self.in_frame(declaration.slots, slots.iter().cloned(), |engine| {
            for (field, value) in declaration.fields.iter().zip(&slots[declaration.operands.len()..]) {
                let admitted = matches!(value, Val::None)
                    || !matches!(engine.is_in_domain(&field.domain, value), Ok(false) | Err(Stop::Fault(_)));
                ir::ops::ensure!(admitted, "cannot have {value} as `{}`", field.name);
            }
            let mut prefixes = (1..=declaration.verifier.len()).map(|count| &declaration.verifier[..count]);
            match prefixes
                .find(|clauses| !matches!(engine.solve(clauses, &mut |_| Ok(true)), Ok(true)))
                .and_then(<[_]>::last)
            {
                Some(clause) => Err(Invalid(format!("does not satisfy `{}`", engine.library.text(clause.span)))),
                None => Ok(()),
            }
        });
        (self.lenient, self.probe) = outer;
        verdict
    }

    fn is_in_domain(&mut self, domain: &Domain, value: &Val) -> Eval<bool> {
        let (bound, axes) = match domain {
            Domain::OneOf(cases) => {
                return Ok(cases.iter().any(|case| self.eval(case).is_ok_and(|case| self.equal(&case, value))));
            }
            Domain::Axis(bound) => (bound, smallvec::smallvec![self.int(value)?]),
            Domain::Axes(bound) | Domain::Permutation(bound) => (bound, self.ints(value)?),
            Domain::Plain(_) | Domain::List(_) | Domain::Region(_) => return Ok(true),
        };
        let rank = match self.eval(bound)? {
            Val::Int(rank) => rank,
            tensor => self.ty(&tensor)?.rank().ok_or(Stop::Undefined("a rank is not known"))? as i64,
        };
        let complete = !matches!(domain, Domain::Permutation(_)) || axes.len() as i64 == rank;
        Ok(complete
            && axes.iter().all(|axis| (0..rank).contains(axis))
            && itertools::Itertools::all_unique(&mut axes.iter()))
    }

    pub(super) fn declared_results(&mut self, declaration: &Declaration, slots: &[Val]) -> Eval<Types> {
        let Some(results) = &declaration.results else { return Ok(Types::new()) };
        self.eval_verified(declaration, slots, results).and_then(|types| self.types(&types))
    }

    pub(super) fn declared_parts(
        &mut self,
        declaration: &Declaration,
        operands: &[Value],
        given: &Fields,
        results: Option<Types>,
    ) -> Eval<Parts> {
        let (mut fields, mut regions) = (Dict::EMPTY, Vec::new());
        let slots = self.fill_slots(declaration, operands, |engine, index, slots| {
            let field = &declaration.fields[index];
            let Some((_, value)) = given.iter().find(|(name, _)| *name == field.name) else {
                return Ok(match (field.kind(), &results) {
                    (Some(FieldKind::Unit), _) => Some(false.into()),
                    (Some(kind), Some(results)) => results_field(kind, results),
                    _ => None,
                });
            };
            match (&field.domain, field.kind()) {
                (Domain::Region(arguments), _) => {
                    let arguments = engine
                        .eval_declared(declaration, slots, arguments)
                        .and_then(|arguments| engine.types(&arguments))?;
                    let first = regions.len();
                    for source in if field.variadic { engine.list(value)? } else { [value.clone()].into() }.iter() {
                        regions.push(engine.declared_region(source, &arguments, declaration.terminator)?);
                    }
                    let mut built = regions[first..].iter().copied();
                    return Ok(Some(if field.variadic { Val::list(built) } else { built.next().into() }));
                }
                (_, Some(kind)) if !kind.is_in_results() => {
                    fields = engine
                        .to_field(kind, value)?
                        .iter()
                        .fold(fields.clone(), |fields, attr| fields.with(field.name, attr.clone()))
                }
                _ => {}
            }
            Ok(Some(value.clone()))
        })?;
        self.check_declared(declaration, &slots)
            .map_err(|reason| ill_typed(declaration.name, &self.module.types(operands), reason))?;
        let results = results.map_or_else(|| self.declared_results(declaration, &slots), Ok)?;
        Ok(Parts { fields, regions, results })
    }

    /// A closure takes the declared arguments. A region keeps its own, which a dialect may allow to differ.
    fn declared_region(&mut self, source: &Val, declared: &[Type], terminator: Option<Name>) -> Eval<Region> {
        let entry = if let Val::Region(region) = *source { self.module.entry(region) } else { None };
        let own = entry.map(|entry| self.module.types(self.module.arguments(entry)));
        self.build_region(source, own.as_deref().unwrap_or(declared), terminator)
    }
}
