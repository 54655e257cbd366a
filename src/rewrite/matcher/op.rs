//! Matching ops and regions.

use std::rc::Rc;

use ir::ops::{DialectTraits, OpDef, Traits};
use ir::{Block, Name, Op, Value};

use super::{Matcher, Next};
use crate::lang::tree::{Head, Item, OpPattern, Operands, Others, Pattern, PatternKind, Span};
use crate::rewrite::val::Rest;
use crate::rewrite::{Accepted, Coerce, Frames, Matched, Reason, Role, Val};

/// An op's operands, in one of the orders in which they may match.
struct Order<'a> {
    op: Op,
    def: &'a OpDef,
    /// 1 to swap two operands.
    swapped: usize,
    /// Whether each group is one operand.
    is_flat: bool,
}

impl Order<'_> {
    fn get(&self, matcher: &Matcher<'_>, index: usize) -> Val {
        matcher.module.operands(self.op)[index ^ self.swapped].into()
    }
}

impl<'a> Matcher<'a> {
    #[inline]
    pub(super) fn bind_op(&mut self, pattern: &OpPattern, subject: &Val, at: Span, next: Next<'_, 'a>) -> Accepted {
        let sole_owner = |matcher: &Self, value| {
            matcher.state.reads.descend(value);
            matcher.module.definition(value).filter(|&op| matcher.module.results(op).len() == 1)
        };
        match subject {
            Val::Value(value) => {
                self.any(self.dataflow().definitions(value), |matcher, &value| match sole_owner(matcher, value) {
                    Some(op) => matcher.bind_definition(pattern, op, at, next),
                    None => matcher.miss(at, || Reason::Differs(value.into())),
                })
            }
            Val::List(items) if items.len() == 1 => self.bind_op(pattern, &items[0], at, next),
            // A symbol's definition stays whatever becomes of the op that names it.
            Val::Symbol(_) if let Ok(op) = self.op(subject) => {
                self.as_role(Role::Seen, next, |matcher, next| matcher.bind_definition(pattern, op, at, next))
            }
            _ => match self.op(subject) {
                Ok(op) => self.bind_definition(pattern, op, at, next),
                Err(_) => self.miss(at, || Reason::Differs(subject.clone())),
            },
        }
    }

    fn bind_definition(&mut self, pattern: &OpPattern, op: Op, at: Span, next: Next<'_, 'a>) -> Accepted {
        let name = self.module.name(op);
        let (fits, is_any_op) = match &pattern.head {
            Head::Named(wanted) => (*wanted == name, false),
            Head::Class { members, .. } => {
                (members.as_ref().is_none_or(|members| members.contains(&name)), members.is_none())
            }
        };
        if !fits {
            return self.miss(at, || Reason::Differs(op.into()));
        }
        let def = self.library.def(name);
        if !is_any_op && self.is_off_limits(op, def) {
            return self.miss(at, || Reason::Quantized(op));
        }
        let may_have_attrs = !self.module.attrs(op).is_empty() || !def.is_native();
        let has_stray_attrs =
            may_have_attrs && pattern.others == Others::MustBeDefault && self.stray_attr(op, Some(pattern)).is_some();
        // A root was entered before its pattern was known, as one that answers for no attribute.
        let root = self.state.matched.last().filter(|last| last.op == op && last.role == Role::Root).copied();
        let (position, role) = if root.is_some() {
            (self.state.matched.len() - 1, Role::Root)
        } else {
            (self.state.matched.len(), self.state.role)
        };
        self.state.matched.truncate(position);
        self.state.matched.push(Matched { op, role, has_stray_attrs, is_named: !is_any_op, span: at });
        let accepted = self.advance(|matcher| {
            let mut parts = |matcher: &mut Self| {
                matcher
                    .bind_operands(pattern, op, def, at, &mut |matcher| matcher.bind_fields(pattern, op, def, at, next))
            };
            match pattern.head {
                Head::Class { slot, .. } => matcher.bind_slot(slot, &Val::OpName(name), at, &mut parts),
                Head::Named(_) => parts(matcher),
            }
        });
        self.state.matched.truncate(position);
        root.into_iter().for_each(|root| self.state.matched.push(root));
        accepted
    }

    #[inline]
    fn is_off_limits(&self, op: Op, def: &OpDef) -> bool {
        let module = self.module;
        let is_quantized = |value| module.ty(value).quantized().is_some();
        (module.operands(op).iter().copied().any(is_quantized) || module.results(op).any(is_quantized))
            && module.registry.dialect_is(module.name(op), DialectTraits::DEQUANTIZES)
            && !def.has(Traits::ADMITS_QUANTIZED)
            && !self.state.arm.is_some_and(|arm| self.library.rules[arm.rule].quantized)
    }

    #[inline]
    fn bind_operands(&mut self, pattern: &OpPattern, op: Op, def: &'a OpDef, at: Span, next: Next<'_, 'a>) -> Accepted {
        let count = self.module.operands(op).len();
        let swaps = def.has(Traits::COMMUTATIVE) && matches!(self.module.operands(op), [a, b] if a != b);
        let is_flat = !def.has(Traits::SEGMENTED) && def.operands.iter().all(|group| !group.variadic);
        let fits_groups = || {
            if is_flat {
                count == def.operands.len()
            } else {
                def.operand_range(count, self.module.segments(op), 0).is_some()
            }
        };
        let fits_groups = matches!(pattern.operands, Operands::Grouped(_)) && fits_groups();
        // Under a tracer the operands are in the pattern's order, and the other one would prove nothing new.
        for swapped in 0..=usize::from(swaps && self.state.tracer.is_none()) {
            let operands = Order { op, def, swapped, is_flat };
            let accepted = match &pattern.operands {
                // The other order would only repeat this one.
                Operands::Flat(items) if let [Item::Spread(Pattern { kind: PatternKind::Any, .. })] = items[..] => {
                    return next(self);
                }
                Operands::Flat(items) => match count {
                    1 => self.bind_items(items, &[operands.get(self, 0)], at, next)?,
                    2 => self.bind_items(items, &[0, 1].map(|index| operands.get(self, index)), at, next)?,
                    _ => {
                        let all: Vec<Val> = (0..count).map(|index| operands.get(self, index)).collect();
                        self.bind_items(items, &all, at, next)?
                    }
                },
                Operands::Grouped(patterns) if fits_groups => self.bind_groups(patterns, 0, &operands, next)?,
                Operands::Grouped(_) => self.miss(at, || Reason::Differs(op.into()))?,
            };
            if accepted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Matches the operands of the op's definition from `group` on.
    fn bind_groups(
        &mut self,
        patterns: &[Pattern],
        group: usize,
        operands: &Order<'a>,
        next: Next<'_, 'a>,
    ) -> Accepted {
        let Some(pattern) = patterns.get(group) else { return next(self) };
        let subject = if !operands.is_flat && operands.def.operands[..=group].iter().any(|group| group.variadic) {
            let run = operands
                .def
                .operand_range(self.module.operands(operands.op).len(), self.module.segments(operands.op), group)
                .unwrap_or_default();
            let is_list = operands.def.operands[group].variadic;
            match (is_list, self.module.operands(operands.op)) {
                (true, all) if operands.swapped == 0 => self.state.memo.list_of(&all[run]),
                (true, _) => Val::list(run.map(|index| operands.get(self, index))),
                (false, _) => operands.get(self, run.start),
            }
        } else {
            operands.get(self, group)
        };
        let accepted = match group + 1 == patterns.len() {
            true => self.bind_then(pattern, &subject, next),
            false => {
                self.bind_then(pattern, &subject, |matcher| matcher.bind_groups(patterns, group + 1, operands, next))
            }
        };
        subject.discard();
        accepted
    }

    fn bind_fields(&mut self, pattern: &OpPattern, op: Op, def: &'a OpDef, at: Span, next: Next<'_, 'a>) -> Accepted {
        let has_none = def.is_native() && def.fields.is_empty() && def.regions.is_empty();
        let is_named = |name: Name| pattern.fields.iter().chain(&pattern.attrs).any(|(named, _)| *named == name);
        if pattern.others == Others::MustBeDefault
            && !has_none
            && let Some(name) = self.first_unusual_field(op, def, is_named)
        {
            let value = if self.state.probe.is_some() { self.field(op, name).unwrap_or_default() } else { Val::None };
            return self.miss(at, || Reason::Field(op, name, value));
        }
        if pattern.fields.is_empty()
            && pattern.attrs.is_empty()
            && pattern.results.is_none()
            && !matches!(pattern.others, Others::Bound(_))
        {
            return next(self);
        }
        self.bind_parts_from(0, pattern, op, at, next)
    }

    /// Matches the pattern's fields, attributes, results and `..rest`, in that order, from number `index` on.
    fn bind_parts_from(&mut self, index: usize, pattern: &OpPattern, op: Op, at: Span, next: Next<'_, 'a>) -> Accepted {
        let named = pattern.fields.len() + pattern.attrs.len();
        let (part, subject) = if let Some((name, field)) = pattern.fields.get(index) {
            match self.field(op, *name) {
                Some(value) => (field, value),
                None => return self.miss(field.span, || Reason::Differs(op.into())),
            }
        } else if let Some((name, attr)) = pattern.attrs.get(index - pattern.fields.len()) {
            match self.module.attr(op, *name) {
                Some(value) => (attr, Val::from_attr(value)),
                None if accepts_none(attr) => (attr, Val::None),
                None => return self.miss(attr.span, || Reason::Differs(Val::None)),
            }
        } else if let Some(results) = pattern.results.as_ref().filter(|_| index == named) {
            let types = self.module.result_types(op);
            (results, if let [only] = types[..] { only.into() } else { Val::list(types) })
        } else if let Others::Bound(slot) = pattern.others {
            let named = pattern.fields.iter().chain(&pattern.attrs).map(|(name, _)| *name).collect();
            return self.bind_slot(slot, &Val::Rest(Rc::new(Rest { op, named })), at, next);
        } else {
            return next(self);
        };
        let accepted =
            self.bind_then(part, &subject, |matcher| matcher.bind_parts_from(index + 1, pattern, op, at, next));
        subject.discard();
        accepted
    }

    /// A closure pattern covers its whole region: every op there must be part of the match.
    pub(super) fn bind_block(
        &mut self,
        block: Block,
        arguments: &Pattern,
        yields: &Pattern,
        at: Span,
        next: Next<'_, 'a>,
    ) -> Accepted {
        let list = |values: &[Value]| Val::list(values.iter().copied());
        let (terminator, first) = (self.module.last_op(block), self.state.matched.len());
        let yielded = match self.module.yields(block) {
            &[only] => only.into(),
            // An op without results yields nothing, and yet is all that the region holds.
            [] => terminator.and_then(|terminator| self.module.previous(terminator)).map_or(list(&[]), Val::Op),
            several => list(several),
        };
        let pairs = [(arguments, list(self.module.arguments(block))), (yields, yielded)];
        self.as_role(Role::Seen, next, |matcher, next| {
            matcher.bind_all(&pairs, &mut |matcher| {
                let covered = |&op: &Op| {
                    Some(op) == terminator
                        || matcher.state.matched[first..]
                            .iter()
                            .any(|matched| matched.op == op && !matched.has_stray_attrs)
                        || matcher.dataflow().is_constant_op(op)
                };
                let stray = matcher.module.ops(block).find(|op| !covered(op));
                match stray {
                    Some(op) => matcher.miss(at, || Reason::Differs(op.into())),
                    None => next(matcher),
                }
            })
        })
    }

    /// Runs `run` with `ops` as part of the match.
    pub(super) fn through(&mut self, ops: &[Op], span: Span, run: impl FnOnce(&mut Self) -> Accepted) -> Accepted {
        self.briefly(|matcher| {
            for &op in ops {
                let has_stray_attrs = matcher.stray_attr(op, None).is_some();
                let role = matcher.state.role;
                matcher.state.matched.push(Matched { op, role, has_stray_attrs, is_named: false, span });
            }
            run(matcher)
        })
    }

    pub(super) fn stray_attr(&self, op: Op, pattern: Option<&OpPattern>) -> Option<Name> {
        if self.module.attrs(op).is_empty() && self.module.def(op).is_native() {
            return None;
        }
        let named = |name: &Name| {
            pattern.iter().flat_map(|op| op.attrs.iter().chain(&op.fields)).any(|(other, _)| other == name)
        };
        self.claims().unhinted_attrs(op).map(|(name, _)| name).find(|name| !named(name))
    }
}

/// Whether a pattern says in so many words that the attribute may be absent.
fn accepts_none(pattern: &Pattern) -> bool {
    use crate::lang::tree::{ExprKind, Literal};
    match &pattern.kind {
        PatternKind::Equal(expr) => matches!(expr.kind, ExprKind::Literal(Literal::None)),
        PatternKind::Named(..) | PatternKind::Either(_) => pattern.children().into_iter().any(accepts_none),
        _ => false,
    }
}
