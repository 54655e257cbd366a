//! Matching ops and regions, and what the engine guarantees of every match.

use std::rc::Rc;

use ir::ops::Traits;
use ir::{Attr, Block, Name, Op, Value};
use smallvec::SmallVec;

use super::{Engine, Matched, Next, Reason, Role, Search, Sight};
use crate::rules::declaration::Schema;
use crate::rules::tree::{Head, Item, OpPattern, Operands, Others, Pattern, PatternKind, Span};
use crate::rules::val::{Rest, Val};

/// An op's operands, in one of the orders in which they may match.
struct Order<'a> {
    op: Op,
    schema: Schema<'a>,
    /// 1 to swap two operands.
    swapped: usize,
}

impl Order<'_> {
    fn get(&self, engine: &Engine<'_>, index: usize) -> Val {
        engine.module.operands(self.op)[index ^ self.swapped].into()
    }
}

impl<'a> Engine<'a> {
    pub(super) fn bind_op(&mut self, pattern: &OpPattern, subject: &Val, at: Span, next: Next<'_, 'a>) -> Search {
        let sole_owner = |engine: &Self, value| {
            engine.descend();
            engine.module.definition(value).filter(|&op| engine.module.results(op).len() == 1)
        };
        match subject {
            Val::Value(value) => self.any(self.definitions(value), |engine, &value| match sole_owner(engine, value) {
                Some(op) => engine.bind_definition(pattern, op, at, next),
                None => engine.miss(at, || Reason::Differs(value.into())),
            }),
            Val::List(items) if items.len() == 1 => self.bind_op(pattern, &items[0], at, next),
            // A symbol's definition stays whatever becomes of the op that names it.
            Val::Symbol(_) if let Ok(op) = self.op(subject) => {
                self.as_role(Role::Seen, next, |engine, next| engine.bind_definition(pattern, op, at, next))
            }
            _ => match self.op(subject) {
                Ok(op) => self.bind_definition(pattern, op, at, next),
                Err(_) => self.miss(at, || Reason::Differs(subject.clone())),
            },
        }
    }

    fn bind_definition(&mut self, pattern: &OpPattern, op: Op, at: Span, next: Next<'_, 'a>) -> Search {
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
        let schema = self.library.schema(name);
        if !is_any_op && self.is_off_limits(op, schema) {
            return self.miss(at, || Reason::Quantized(op));
        }
        let may_have_attrs = !self.module.attrs(op).is_empty() || !matches!(schema, Schema::Table(_));
        let has_loose_attrs =
            may_have_attrs && pattern.others == Others::MustBeDefault && self.loose_attr(op, Some(pattern)).is_some();
        // A root was entered before its pattern was known, as one that answers for no attribute.
        let root = self.matched.last().filter(|last| last.op == op && last.role == Role::Root).copied();
        let (position, role) =
            if root.is_some() { (self.matched.len() - 1, Role::Root) } else { (self.matched.len(), self.role) };
        self.matched.truncate(position);
        self.matched.push(Matched { op, role, has_loose_attrs, span: at });
        let accepted = self.advance(|engine| {
            let mut parts = |engine: &mut Self| {
                engine.bind_operands(pattern, op, schema, at, &mut |engine| {
                    engine.bind_fields(pattern, op, schema, at, next)
                })
            };
            match pattern.head {
                Head::Class { slot, .. } => engine.bind_slot(slot, &Val::OpName(name), at, &mut parts),
                Head::Named(_) => parts(engine),
            }
        });
        self.matched.truncate(position);
        self.matched.extend(root);
        accepted
    }

    #[inline]
    fn is_off_limits(&self, op: Op, schema: Schema<'_>) -> bool {
        let module = &*self.module;
        let is_quantized = |value| module.ty(value).quantized().is_some();
        (module.operands(op).iter().copied().any(is_quantized) || module.results(op).any(is_quantized))
            && matches!(module.name(op).dialect(), "stablehlo" | "chlo")
            && !schema.traits().contains(Traits::ADMITS_QUANTIZED)
    }

    fn bind_operands(
        &mut self,
        pattern: &OpPattern,
        op: Op,
        schema: Schema<'a>,
        at: Span,
        next: Next<'_, 'a>,
    ) -> Search {
        let count = self.module.operands(op).len();
        let swaps =
            schema.traits().contains(Traits::COMMUTATIVE) && matches!(self.module.operands(op), [a, b] if a != b);
        for swapped in 0..=usize::from(swaps) {
            let operands = Order { op, schema, swapped };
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
                Operands::Grouped(patterns) if schema.operand_range(count, 0).is_some() => {
                    self.bind_groups(patterns, 0, &operands, next)?
                }
                Operands::Grouped(_) => self.miss(at, || Reason::Differs(op.into()))?,
            };
            if accepted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Matches the operands of the op's definition from `group` on.
    fn bind_groups(&mut self, patterns: &[Pattern], group: usize, operands: &Order<'a>, next: Next<'_, 'a>) -> Search {
        let Some(pattern) = patterns.get(group) else { return next(self) };
        let subject = if operands.schema.operands()[..=group].iter().any(|group| group.variadic) {
            let run = operands.schema.operand_range(self.module.operands(operands.op).len(), group).unwrap_or_default();
            let is_list = operands.schema.operands()[group].variadic;
            if is_list { Val::list(run.map(|index| operands.get(self, index))) } else { operands.get(self, run.start) }
        } else {
            operands.get(self, group)
        };
        self.bind_then(pattern, &subject, |engine| engine.bind_groups(patterns, group + 1, operands, next))
    }

    fn bind_fields(&mut self, pattern: &OpPattern, op: Op, schema: Schema<'a>, at: Span, next: Next<'_, 'a>) -> Search {
        let has_none = matches!(schema, Schema::Table(def) if def.fields.is_empty() && def.regions.is_empty());
        let is_named = |name: Name| pattern.fields.iter().chain(&pattern.attrs).any(|(named, _)| *named == name);
        if pattern.others == Others::MustBeDefault
            && !has_none
            && let Some(name) = self.first_unusual_field(op, schema, is_named)
        {
            let value = if self.probe.is_some() { self.field(op, name).unwrap_or_default() } else { Val::None };
            return self.miss(at, || Reason::Field(op, name, value));
        }
        self.bind_parts_from(0, pattern, op, at, next)
    }

    /// Matches the pattern's fields, attributes, results and `..rest`, in that order, from number `index` on.
    fn bind_parts_from(&mut self, index: usize, pattern: &OpPattern, op: Op, at: Span, next: Next<'_, 'a>) -> Search {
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
        self.bind_then(part, &subject, |engine| engine.bind_parts_from(index + 1, pattern, op, at, next))
    }

    /// A closure pattern covers its whole region: every op there must be part of the match.
    pub(super) fn bind_block(
        &mut self,
        block: Block,
        arguments: &Pattern,
        yields: &Pattern,
        at: Span,
        next: Next<'_, 'a>,
    ) -> Search {
        let list = |values: &[Value]| Val::list(values.iter().copied());
        let (terminator, first) = (self.module.last_op(block), self.matched.len());
        let yielded = match self.module.yields(block) {
            &[only] => only.into(),
            // An op without results yields nothing, and yet is all that the region holds.
            [] => terminator.and_then(|terminator| self.module.previous(terminator)).map_or(list(&[]), Val::Op),
            several => list(several),
        };
        let pairs = [(arguments, list(self.module.arguments(block))), (yields, yielded)];
        self.as_role(Role::Seen, next, |engine, next| {
            engine.bind_all(&pairs, &mut |engine| {
                let covered = |&op: &Op| {
                    Some(op) == terminator
                        || engine.matched[first..].iter().any(|matched| matched.op == op && !matched.has_loose_attrs)
                        || engine.is_constant_op(op)
                };
                let stray = engine.module.ops(block).find(|op| !covered(op));
                match stray {
                    Some(op) => engine.miss(at, || Reason::Differs(op.into())),
                    None => next(engine),
                }
            })
        })
    }

    /// Runs `run` with `ops` as part of the match.
    pub(super) fn through(&mut self, ops: &[Op], span: Span, run: impl FnOnce(&mut Self) -> Search) -> Search {
        self.briefly(|engine| {
            for &op in ops {
                let has_loose_attrs = engine.loose_attr(op, None).is_some();
                engine.matched.push(Matched { op, role: engine.role, has_loose_attrs, span });
            }
            run(engine)
        })
    }

    /// The discardable attributes of `op` that the arm's file has not declared to be mere hints.
    pub(super) fn unhinted_attrs(&self, op: Op) -> impl Iterator<Item = (Name, &Attr)> {
        self.discardable_attrs(op).filter(move |&(name, attr)| !self.is_hint(name, attr))
    }

    pub(super) fn is_hint(&self, name: Name, attr: &Attr) -> bool {
        let span = self.arm.and_then(|arm| self.library.rules[arm.rule].span);
        let hints = span.map_or(&[][..], |span| &self.library.files[span.file].hints);
        hints.iter().any(|hint| hint.name == name && hint.value.as_ref().is_none_or(|value| value == attr))
    }

    fn loose_attr(&self, op: Op, pattern: Option<&OpPattern>) -> Option<Name> {
        if self.module.attrs(op).is_empty() && crate::ops::lookup(self.module.name(op)).is_some() {
            return None;
        }
        let named = |name: &Name| {
            pattern.iter().flat_map(|op| op.attrs.iter().chain(&op.fields)).any(|(other, _)| other == name)
        };
        self.unhinted_attrs(op).map(|(name, _)| name).find(|name| !named(name))
    }

    /// What no rule has to restate: only roots have effects, no attribute of an inner op is lost,
    /// and under `#[consume]` nothing else uses the inner ops.
    pub(super) fn is_admissible(&mut self) -> bool {
        let consume = self.classes.is_none() && self.arm.is_some_and(|arm| self.library.rules[arm.rule].consume);
        let mut taken = SmallVec::<[Op; 8]>::new();
        if consume {
            taken.extend(self.matched.iter().filter(|matched| matched.role != Role::Seen).map(|matched| matched.op));
            taken.sort_unstable();
        }
        for position in 0..self.matched.len() {
            let Matched { op, role, has_loose_attrs, span } = self.matched[position];
            if role != Role::Inner {
                continue;
            }
            let reason = if !self.is_pure(op) {
                Some(Reason::Effects(op))
            } else if has_loose_attrs && !self.is_constant_op(op) {
                self.loose_attr(op, None).map(|name| Reason::LosesAttribute(op, name))
            } else if consume {
                self.outside_user(op, &taken).map(|user| Reason::SecondUser(op, user))
            } else {
                None
            };
            if let Some(reason) = reason {
                return self.miss(span, || reason).unwrap_or(false);
            }
        }
        true
    }

    /// A user of `op` that is not among `taken`, which are sorted.
    fn outside_user(&mut self, op: Op, taken: &[Op]) -> Option<Op> {
        self.module.results(op).for_each(|result| self.see(Sight::Uses(result)));
        let is_taken = |user: &Op| taken.binary_search(user).is_ok();
        let user = self.module.results(op).flat_map(|result| self.module.users(result)).find(|user| !is_taken(user));
        user.filter(|_| !self.is_constant_op(op))
    }
}

/// Whether a pattern says in so many words that the attribute may be absent.
fn accepts_none(pattern: &Pattern) -> bool {
    use crate::rules::tree::{ExprKind, Literal};
    match &pattern.kind {
        PatternKind::Equal(expr) => matches!(expr.kind, ExprKind::Literal(Literal::None)),
        PatternKind::Named(..) | PatternKind::Either(_) => pattern.children().into_iter().any(accepts_none),
        _ => false,
    }
}
