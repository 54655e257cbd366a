//! Ops that rule files declare: their defaults, verifiers and result types.

use ir::ops::constraints::{compatible, compatible_shapes};
use ir::ops::{FieldKind, Invalid, OpDef};
use ir::{Attr, Dict, Name, NewOp, Op, Region, Type, TypeKind, Types, Value, name};
use smallvec::SmallVec;

use super::build::Parts;
use super::fields::{Fields, results_field};
use crate::lang::declaration::{Declaration, DeclaredField, Domain};
use crate::lang::tree::{ClauseKind, Expr};
use crate::rewrite::fault::ill_typed;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Stop, Val};

/// Only its dialect knows which elements of an opaque type stand for one another.
fn may_be_same(a: Type, b: Type) -> bool {
    let is_opaque = |ty: Type| ty.is_tensor() && matches!(ty.element().kind(), TypeKind::Opaque(_));
    compatible(a, b) || (is_opaque(a) || is_opaque(b)) && compatible_shapes(a, b)
}

fn check_operand_count(def: &OpDef, count: usize, segments: Option<&Attr>) -> Result<(), Invalid> {
    ir::ops::ensure!(def.operand_range(count, segments, 0).is_some(), "has {count} operands");
    Ok(())
}

fn missing(field: &DeclaredField) -> Invalid {
    Invalid(format!("needs the field `{}`", field.name))
}

impl<'a> Evaluator<'a> {
    fn eval_declared(&mut self, declaration: &Declaration, slots: &[Val], expr: &Expr) -> Eval {
        self.in_frame(declaration.slots, slots.iter().cloned(), |evaluator| evaluator.eval(expr))
    }

    /// Evaluates `expr` with the names that the verifier binds, as far as they can be worked out.
    pub fn eval_verified(&mut self, declaration: &Declaration, slots: &[Val], expr: &Expr) -> Eval {
        let mut value = None;
        self.in_frame(declaration.slots, slots.iter().cloned(), |evaluator| {
            let lets = declaration.verifier.iter().filter(|clause| !matches!(clause.kind, ClauseKind::Test(_)));
            let lets: Vec<_> = lets.cloned().collect();
            evaluator.search(
                |matcher, found| matcher.solve(&lets, found),
                |evaluator| {
                    value = Some(evaluator.eval(expr));
                    Ok(true)
                },
            )
        })?;
        value.unwrap_or_else(|| self.eval_declared(declaration, slots, expr))
    }

    /// The operands and fields of `op`, in the order of its declaration.
    pub fn declared_slots(&mut self, op: Op, declaration: &Declaration) -> Eval<Vec<Val>> {
        let (operands, segments) = (self.module().operands(op).to_vec(), self.module().segments(op).cloned());
        self.fill_slots(declaration, (&operands, segments.as_ref()), |evaluator, index, _| {
            Ok(evaluator.written_field(op, declaration, index))
        })
    }

    /// Asks `written` for each field, given the slots so far, and falls back on its default.
    pub fn fill_slots(
        &mut self,
        declaration: &Declaration,
        (operands, segments): (&[Value], Option<&Attr>),
        mut written: impl FnMut(&mut Self, usize, &[Val]) -> Eval<Option<Val>>,
    ) -> Eval<Vec<Val>> {
        let invalid = |Invalid(reason)| Stop::mistake(format!("has a `{}` that {reason}", declaration.name));
        check_operand_count(self.library.def(declaration.name), operands.len(), segments).map_err(invalid)?;
        let mut slots = Vec::new();
        for (index, group) in self.library.def(declaration.name).operands.iter().enumerate() {
            let run = &operands
                [self.library.def(declaration.name).operand_range(operands.len(), segments, index).unwrap_or_default()];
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

    pub fn is_declared_default(&mut self, op: Op, declaration: &Declaration, name: Name) -> bool {
        let Some(index) = declaration.fields.iter().position(|field| field.name == name) else { return false };
        let (Ok(slots), Some(default)) = (self.declared_slots(op, declaration), &declaration.fields[index].default)
        else {
            return false;
        };
        let default = self.eval_declared(declaration, &slots, default);
        default.is_ok_and(|default| self.is_literal(&slots[declaration.sorts.len() + index], &default))
    }

    /// Whether the condition of `#[pure(if …)]` holds.
    pub fn is_declared_pure(&mut self, op: Op, declaration: &Declaration) -> bool {
        let Some(condition) = &declaration.pure_if else { return false };
        let holds =
            self.declared_slots(op, declaration).and_then(|slots| self.eval_declared(declaration, &slots, condition));
        matches!(holds, Ok(Val::Bool(true)))
    }

    /// Checks an op that exists against its declaration.
    pub fn verify_declared(&mut self, op: Op, declaration: &Declaration) -> Result<(), Invalid> {
        check_operand_count(
            self.library.def(declaration.name),
            self.module().operands(op).len(),
            self.module().segments(op),
        )?;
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
        let (Ok(wanted), found) = (self.declared_results(declaration, &slots), self.module().result_types(op)) else {
            return Ok(());
        };
        let agree = wanted.len() == found.len() && wanted.iter().zip(&found).all(|(&a, &b)| may_be_same(a, b));
        ir::ops::ensure!(agree, "should give ({})", itertools::join(wanted, ", "));
        Ok(())
    }

    pub fn check_declared(&mut self, declaration: &Declaration, slots: &[Val]) -> Result<(), Invalid> {
        for ((operand, sort), slot) in
            self.library.def(declaration.name).operands.iter().zip(&declaration.sorts).zip(slots)
        {
            let stray = self.types(slot).unwrap_or_default().into_iter().find(|&ty| !sort.admits(ty));
            ir::ops::ensure!(
                stray.is_none(),
                "cannot take {} as `{}`",
                stray.map(|ty| ty.to_string()).unwrap_or_default(),
                operand.name
            );
        }
        let outer = (std::mem::replace(&mut self.state.lenient, true), self.state.probe.take());
        let verdict = self.in_frame(declaration.slots, slots.iter().cloned(), |evaluator| {
            for (field, value) in declaration.fields.iter().zip(&slots[declaration.sorts.len()..]) {
                let admitted = matches!(value, Val::None)
                    || !matches!(evaluator.is_in_domain(&field.domain, value), Ok(false) | Err(Stop::Fault(_)));
                ir::ops::ensure!(admitted, "cannot have {value} as `{}`", field.name);
            }
            let mut prefixes = (1..=declaration.verifier.len()).map(|count| &declaration.verifier[..count]);
            match prefixes
                .find(|clauses| !matches!(evaluator.matcher().solve(clauses, &mut |_| Ok(true)), Ok(true)))
                .and_then(<[_]>::last)
            {
                Some(clause) => Err(Invalid(format!("does not satisfy `{}`", evaluator.library.text(clause.span)))),
                None => Ok(()),
            }
        });
        (self.state.lenient, self.state.probe) = outer;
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

    pub fn declared_results(&mut self, declaration: &Declaration, slots: &[Val]) -> Eval<Types> {
        let Some(results) = &declaration.results else { return Ok(Types::new()) };
        self.eval_verified(declaration, slots, results).and_then(|types| self.types(&types))
    }

    pub fn declared_parts(
        &mut self,
        declaration: &Declaration,
        (operands, segments): (&[Value], Option<&Attr>),
        given: &Fields,
        results: Option<Types>,
    ) -> Eval<Parts> {
        let (mut fields, mut regions) = (Dict::EMPTY, Vec::new());
        let terminator = self.library.def(declaration.name).regions.first().and_then(|it| it.terminator).map(Name::new);
        let slots = self.fill_slots(declaration, (operands, segments), |evaluator, index, slots| {
            let field = &declaration.fields[index];
            let Some((_, value)) = given.iter().find(|(name, _)| *name == field.name) else {
                return Ok(match (field.kind, &results) {
                    (Some(FieldKind::Unit), _) => Some(false.into()),
                    (Some(kind), Some(results)) => results_field(kind, results),
                    _ => None,
                });
            };
            match (&field.domain, field.kind) {
                (Domain::Region(arguments), _) => {
                    let arguments = evaluator
                        .eval_declared(declaration, slots, arguments)
                        .and_then(|arguments| evaluator.types(&arguments))?;
                    let first = regions.len();
                    for source in if field.variadic { evaluator.list(value)? } else { [value.clone()].into() }.iter() {
                        regions.push(evaluator.declared_region(source, &arguments, terminator)?);
                    }
                    let mut built = regions[first..].iter().copied();
                    return Ok(Some(if field.variadic { Val::list(built) } else { built.next().into() }));
                }
                (_, Some(kind)) if !kind.is_in_results() => {
                    fields = evaluator
                        .encode_declared_field(declaration.name, field, kind, value)?
                        .iter()
                        .fold(fields.clone(), |fields, attr| fields.with(field.name, attr.clone()))
                }
                _ => {}
            }
            Ok(Some(value.clone()))
        })?;
        self.check_declared(declaration, &slots)
            .map_err(|reason| ill_typed(declaration.name, &self.module().types(operands), reason))?;
        let results = results.map_or_else(|| self.declared_results(declaration, &slots), Ok)?;
        Ok(Parts { fields, regions, results })
    }

    /// A closure takes the declared arguments. A region keeps its own, which a dialect may allow to differ.
    fn declared_region(&mut self, source: &Val, declared: &[Type], terminator: Option<Name>) -> Eval<Region> {
        let entry = if let Val::Region(region) = *source { self.module().entry(region) } else { None };
        let own = entry.map(|entry| self.module().types(self.module().arguments(entry)));
        self.build_region(source, own.as_deref().unwrap_or(declared), terminator)
    }

    /// Casts what a meaning gives where the op claims more: a size, or a foreign type. A run then checks the claim.
    pub fn as_results_of(&mut self, op: Op, meant: Val) -> Eval {
        let (mut leaves, claimed) = (SmallVec::new(), self.module().result_types(op));
        self.flatten(&meant, &mut leaves);
        if claimed.is_empty() && leaves.is_empty() {
            return Ok(Val::Erase);
        }
        for (leaf, ty) in leaves.iter_mut().zip(claimed) {
            if let Val::Value(value) = *leaf
                && !self.module().ty(value).refines(ty)
                && (ty.is_foreign() || compatible(self.module().ty(value), ty))
            {
                *leaf = self
                    .transaction()?
                    .create(NewOp::new(name!("builtin.unrealized_conversion_cast"), &[value], &[ty]))
                    .into();
            }
        }
        Ok(if matches!(meant, Val::None | Val::Erase) { meant } else { Val::list(leaves) })
    }

    pub fn slots_from_dict(&mut self, op: Op, declaration: &Declaration, field: &str) -> Eval<Vec<Val>> {
        let operands = self.module().operands(op).to_vec();
        let attributes =
            if let Some(Attr::Dict(dict)) = self.module().attr(op, field) { dict.clone() } else { Dict::EMPTY };
        self.fill_slots(declaration, (&operands, None), |evaluator, index, _| match declaration.fields[index].kind {
            Some(kind) if kind.is_in_results() => Ok(evaluator.written_field(op, declaration, index)),
            _ => Ok(attributes.get(declaration.fields[index].name).map(Val::from_attr)),
        })
    }
}
