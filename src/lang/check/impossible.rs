//! Finds patterns that no valid program matches.
//!
//! Element types are followed from the leaves up, by asking each elementwise op what it infers for a sample of each class.

use ir::ops::{Absent, Field, FieldKind, OpDef, Site, Traits};
use ir::{Dict, Elem, FloatKind, Name, Sign, Type};
use itertools::Itertools;

use super::Checker;
use crate::lang::library::{Arm, Library, RuleId};
use crate::lang::tree::{Expr, ExprKind, Head, Literal, OpPattern, Operands, Pattern, PatternKind, Slot, Span};

/// One of each class of element types that ops tell apart.
const SAMPLES: [Elem; 5] =
    [Elem::Bool, Elem::I32, Elem::Int(Sign::Unsigned, 32), Elem::F32, Elem::Complex(FloatKind::F32)];

/// Where a pattern is impossible, and why.
type Impossible = (Span, String);

impl Checker<'_> {
    /// The bundled files are checked by their paths, in tests, so that no run pays for it.
    pub(super) fn check_possible(&mut self, rule: RuleId) {
        let library = &self.library;
        let is_own = |arm: &&Arm| library.files[arm.span.file].bundled.is_none();
        let roots = library.rules[rule].arms().iter().filter(is_own).flat_map(|arm| &arm.roots);
        for (at, why) in roots.filter_map(|root| elements(library, root).err()).collect_vec() {
            self.error(at, "this pattern can never match", why);
        }
    }
}

/// The samples whose classes the elements of a match can be of.
fn elements(library: &Library, pattern: &Pattern) -> Result<Vec<Elem>, Impossible> {
    let inner = |pattern| stacker::maybe_grow(256 << 10, 4 << 20, || elements(library, pattern));
    match &pattern.kind {
        PatternKind::Named(slot, op) if matches!(op.kind, PatternKind::Op(_)) && always_binds(op, *slot) => {
            Err((pattern.span, "no value is computed from itself".into()))
        }
        PatternKind::Named(_, pattern) | PatternKind::Guarded { pattern, .. } => inner(pattern),
        PatternKind::Either(alternatives) => {
            let (possible, impossible): (Vec<Vec<Elem>>, Vec<Impossible>) =
                alternatives.iter().map(inner).partition_result();
            impossible.into_iter().next().filter(|_| possible.is_empty()).map_or(Ok(possible.concat()), Err)
        }
        PatternKind::Near(_) => Ok(vec![Elem::F32]),
        PatternKind::Equal(Expr { kind: ExprKind::Literal(Literal::Float(number)), .. }) if number.fract() != 0.0 => {
            Ok(SAMPLES.into_iter().filter(|elem| elem.float_kind().is_some()).collect())
        }
        PatternKind::Op(op) => of_op(library, op, pattern.span),
        PatternKind::Result { op, index }
            if let PatternKind::Equal(Expr { kind: ExprKind::Literal(Literal::Int(index)), .. }) = index.kind
                && let Some((name, count)) = result_count(library, op)
                && !(0..count as i64).contains(&index) =>
        {
            Err((pattern.span, format!("`{name}` has no result {index}")))
        }
        // A list may be empty, and then its element never has to match.
        PatternKind::Each(_) => Ok(SAMPLES.into()),
        _ => pattern.children().into_iter().try_for_each(|child| inner(child).map(drop)).map(|()| SAMPLES.into()),
    }
}

/// Whether every match has `slot` for the value at hand, or for one that it is computed from.
fn always_binds(pattern: &Pattern, slot: Slot) -> bool {
    match &pattern.kind {
        PatternKind::Bind(own) => *own == slot,
        PatternKind::Op(op) => op.operand_patterns().into_iter().any(|operand| always_binds(operand, slot)),
        _ => false,
    }
}

fn result_count(library: &Library, pattern: &Pattern) -> Option<(Name, usize)> {
    match &pattern.kind {
        PatternKind::Op(op) if let Head::Named(name) = op.head => Some(name).zip(library.def(name).results),
        _ => None,
    }
}

fn of_op(library: &Library, op: &OpPattern, at: Span) -> Result<Vec<Elem>, Impossible> {
    op.fields.iter().try_for_each(|(_, field)| elements(library, field).map(drop))?;
    let operands: Vec<Vec<Elem>> = op.operand_patterns().into_iter().map(|it| elements(library, it)).try_collect()?;
    let (&Head::Named(name), Operands::Grouped(patterns)) = (&op.head, &op.operands) else { return Ok(SAMPLES.into()) };
    let def = library.def(name);
    for (pattern, _) in patterns.iter().zip(&def.operands).filter(|(_, operand)| !operand.variadic) {
        match result_count(library, pattern) {
            Some((inner, 0)) => return Err((pattern.span, format!("`{inner}` has no result"))),
            Some((inner, count @ 2..)) => {
                return Err((pattern.span, format!("`{inner}` has {count} results, so pick one with `[0]`")));
            }
            _ => {}
        }
    }
    if !(def.is_native() && def.has(Traits::ELEMENTWISE)) || def.operands.iter().any(|operand| operand.variadic) {
        return Ok(SAMPLES.into());
    }
    let results = |operands: Vec<Vec<Elem>>| {
        operands.into_iter().multi_cartesian_product().filter_map(|elems| infer(def, &elems)).unique().collect_vec()
    };
    match results(operands.into_iter().map(|elems| elems.into_iter().unique().collect()).collect()) {
        found if !found.is_empty() => Ok(found),
        // It needs a field or a type that no sample has.
        _ if results(vec![SAMPLES.into(); patterns.len()]).is_empty() => Ok(SAMPLES.into()),
        _ => Err((at, format!("`{name}` takes no elements of the types that its operands can have"))),
    }
}

/// The sample that an elementwise op gives for scalars of these types.
fn infer(def: &OpDef, operands: &[Elem]) -> Option<Elem> {
    let any_case = |field: &Field| match (field.kind, &field.absent) {
        (FieldKind::Enum(cases), Absent::Invalid) => Some((field.name, cases.attr(cases.cases.first()?))),
        _ => None,
    };
    let fields: Dict = def.fields.iter().filter_map(any_case).collect();
    let operands = operands.iter().map(|&elem| Type::tensor(&[], elem)).collect();
    let site = Site { def, operands, fields: &fields, regions: Vec::new(), declared: None, callee: None };
    site.infer().ok()?.first()?.elem().filter(|elem| SAMPLES.contains(elem))
}
