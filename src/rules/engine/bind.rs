//! The matcher. Each step calls `next` for every way in which it holds, so alternatives, operand
//! orders and `let … in` all backtrack into whatever follows them, guard and replacement included.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Attr, Name, Op};

use super::{Engine, Eval, Next, Reason, Role, Search, Sight, Stop};
use crate::rules::library::Arm;
use crate::rules::tree::{Clause, ClauseKind, Each, Item, Pattern, PatternKind, Slot, Span};
use crate::rules::val::Val;

/// How many users of a shared value are tried as a further root. It keeps such rules linear.
const MOST_SIBLINGS: usize = 256;

impl<'a> Engine<'a> {
    /// Matches root number `index` on `op`, and then looks for the roots after it.
    pub(super) fn bind_roots(&mut self, arm: &Arm, index: usize, op: Op, next: Next<'_, 'a>) -> Search {
        let pattern = &arm.roots[index];
        self.briefly(|engine| {
            let has_loose_attrs = !engine.module.attrs(op).is_empty();
            engine.matched.push(super::Matched { op, role: Role::Root, has_loose_attrs, span: pattern.span });
            engine.as_role(Role::Inner, next, |engine, next| {
                engine.bind(pattern, &Val::Op(op), &mut |engine| match arm.links.get(index) {
                    None => next(engine),
                    Some(links) => {
                        let siblings = engine.siblings(links, op);
                        if siblings.is_empty() {
                            return engine.miss(arm.roots[index + 1].span, || Reason::Differs(Val::None));
                        }
                        engine.any(siblings, |engine, sibling| engine.bind_roots(arm, index + 1, sibling, next))
                    }
                })
            })
        })
    }

    /// The ops in the block of `root` that lie as far above a shared value as a further root must.
    fn siblings(&mut self, links: &[(Slot, usize)], root: Op) -> Vec<Op> {
        let mut found = Vec::new();
        let first = links.iter().find(|(slot, _)| self.values(self.slot(*slot)).is_ok_and(|values| !values.is_empty()));
        for &(slot, depth) in links.iter().filter(|(slot, _)| Some(*slot) == first.map(|link| link.0)) {
            let mut values = self.values(self.slot(slot)).unwrap_or_default();
            let mut users = Vec::new();
            for _ in 0..depth {
                let members = values.iter().flat_map(|value| self.definitions(value));
                users = members.flat_map(|&value| self.module.users(value)).take(MOST_SIBLINGS).collect();
                values.iter().for_each(|&value| self.see(Sight::Uses(value)));
                values = users.iter().flat_map(|&user| self.module.results(user)).collect();
            }
            found.extend(users);
        }
        found.retain(|&op| self.module.block(op) == self.module.block(root) && self.roots().all(|root| root != op));
        found.sort_unstable_by(|&a, &b| self.module.is_before(b, a).cmp(&self.module.is_before(a, b)));
        found.dedup();
        found.iter().for_each(|&sibling| self.see(Sight::Op(sibling)));
        found
    }

    /// Runs `run` with the ops that it matches in `role`, and `next` in the role from before.
    pub(super) fn as_role(
        &mut self,
        role: Role,
        next: Next<'_, 'a>,
        run: impl FnOnce(&mut Self, Next<'_, 'a>) -> Search,
    ) -> Search {
        let outer = std::mem::replace(&mut self.role, role);
        let accepted = run(self, &mut |engine| {
            engine.role = outer;
            let accepted = next(engine);
            engine.role = role;
            accepted
        });
        self.role = outer;
        accepted
    }

    /// Tries each choice until one is accepted.
    #[inline]
    pub(super) fn any<T>(
        &mut self,
        choices: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> Search,
    ) -> Search {
        for choice in choices {
            if attempt(self, choice)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Matches `pattern` on `subject`. Whatever it binds holds only while `next` runs.
    pub fn bind(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Search {
        self.spend(1)?;
        let at = pattern.span;
        match &pattern.kind {
            PatternKind::Any => next(self),
            PatternKind::Bind(slot) => self.bind_slot(*slot, subject, at, next),
            PatternKind::Named(slot, inner) => {
                self.bind_slot(*slot, subject, at, &mut |engine| engine.bind(inner, subject, next))
            }
            PatternKind::Op(op) => self.bind_op(op, subject, at, next),
            PatternKind::Either(alternatives) => self.any(alternatives, |engine, one| engine.bind(one, subject, next)),
            PatternKind::Guarded { pattern, guard, waits: false } => {
                self.bind(pattern, subject, &mut |engine| engine.solve(guard, next))
            }
            PatternKind::Guarded { pattern, guard, waits: true } => self.briefly(|engine| {
                engine.waiting.push(Arc::clone(guard));
                engine.bind(pattern, subject, next)
            }),
            _ => match self.bind_parts(pattern, subject, next)? {
                Some(accepted) => Ok(accepted),
                None => self.miss(at, || Reason::Differs(subject.clone())),
            },
        }
    }

    /// As [`Engine::bind`], with the commonest patterns done in line.
    #[inline(always)]
    pub(super) fn bind_then(
        &mut self,
        pattern: &Pattern,
        subject: &Val,
        mut next: impl FnMut(&mut Self) -> Search,
    ) -> Search {
        match pattern.kind {
            PatternKind::Any => next(self),
            PatternKind::Bind(slot) if matches!(self.slot(slot), Val::Unset) => {
                self.with_slot(slot, subject.clone(), next)
            }
            _ => self.bind(pattern, subject, &mut next),
        }
    }

    /// The patterns that take their subject apart. Gives nothing if it is not of their kind.
    #[inline(never)]
    fn bind_parts(
        &mut self,
        pattern: &Pattern,
        subject: &Val,
        next: Next<'_, 'a>,
    ) -> Result<Option<bool>, Box<super::Fault>> {
        macro_rules! or_differ {
            ($option:expr) => {
                match $option {
                    Some(found) => found,
                    None => return Ok(None),
                }
            };
        }
        let accepted = match &pattern.kind {
            PatternKind::Equal(expr) => {
                let wanted = self.eval(expr);
                let wanted = or_differ!(self.defined(wanted, expr.span)?);
                or_differ!(self.is_literal(subject, &wanted).then_some(()));
                self.advance(next)
            }
            PatternKind::Near(wanted) => {
                or_differ!(self.is_near(subject, *wanted).then_some(()));
                self.advance(next)
            }
            PatternKind::List(items) => {
                self.bind_items(items, &or_differ!(self.list(subject).ok()), pattern.span, next)
            }
            PatternKind::Each(each) => {
                self.bind_each(each, &or_differ!(self.list(subject).ok()), &mut Vec::new(), next)
            }
            PatternKind::Splat(scalar) => {
                let (elem, value) = or_differ!(self.value(subject).ok().and_then(|value| self.splat(value)));
                self.advance(|engine| engine.bind(scalar, &Val::Scalar(elem, value), next))
            }
            PatternKind::Values(list) => self.bind(list, &or_differ!(self.constant_values(subject)), next),
            PatternKind::Expanded { source, axes } => {
                let chain = self.expansions(or_differ!(self.value(subject).ok()));
                self.any(chain.into_iter().rev(), |engine, step| {
                    engine.through(&step.ops, pattern.span, |engine| {
                        engine.bind_all(&[(source, step.source.into()), (axes, Val::list(step.axes))], next)
                    })
                })
            }
            PatternKind::Result { op, index } => {
                self.any(self.definitions(&or_differ!(self.value(subject).ok())), |engine, &value| {
                    match engine.module.origin(value) {
                        ir::Origin::Result(owner, at) => {
                            engine.bind_all(&[(op, owner.into()), (index, Val::Int(at.into()))], next)
                        }
                        ir::Origin::Argument(..) => engine.miss(pattern.span, || Reason::Differs(value.into())),
                    }
                })
            }
            PatternKind::Tensor { shape, elem } => {
                let ty = or_differ!(self.ty(subject).ok().filter(|ty| ty.is_tensor()));
                let sizes = self.shape_of(ty);
                self.bind_all(&[(shape, sizes.into()), (elem, ty.element().into())], next)
            }
            PatternKind::Region { arguments, yields } => {
                let block = or_differ!(self.region(subject).ok().and_then(|region| self.module.only_block(region)));
                or_differ!((!self.is_promoting(block)).then_some(()));
                self.bind_block(block, arguments, yields, pattern.span, next)
            }
            PatternKind::Record(entries) => {
                let Val::Attr(Attr::Dict(dict) | Attr::Struct(_, dict)) = subject else { return Ok(None) };
                let entry = |(name, _): &(Name, Pattern)| dict.get(*name).map(Val::from_attr);
                let values: Vec<Val> = or_differ!(entries.iter().map(entry).collect());
                self.bind_all(&entries.iter().map(|(_, pattern)| pattern).zip(values).collect::<Vec<_>>(), next)
            }
            _ => unreachable!("`bind` handles the rest"),
        };
        accepted.map(Some)
    }

    #[inline]
    pub(super) fn bind_slot(&mut self, slot: Slot, subject: &Val, at: Span, next: Next<'_, 'a>) -> Search {
        match self.slot(slot) {
            Val::Unset => self.with_slot(slot, subject.clone(), next),
            bound => {
                let bound = bound.clone();
                if self.equal(&bound, subject) {
                    self.advance(next)
                } else {
                    self.miss(at, || Reason::Unequal(bound, subject.clone()))
                }
            }
        }
    }

    pub(super) fn bind_all(&mut self, pairs: &[(&Pattern, Val)], next: Next<'_, 'a>) -> Search {
        match pairs {
            [] => next(self),
            [(pattern, subject), rest @ ..] => self.bind_then(pattern, subject, |engine| engine.bind_all(rest, next)),
        }
    }

    pub(super) fn bind_items(
        &mut self,
        items: &[Item<Pattern>],
        subjects: &[Val],
        at: Span,
        next: Next<'_, 'a>,
    ) -> Search {
        let fixed = items.iter().filter(|item| matches!(item, Item::One(_))).count();
        if subjects.len() < fixed || subjects.len() > fixed && fixed == items.len() {
            return self.miss(at, || Reason::Differs(Val::List(subjects.into())));
        }
        match items.split_first() {
            None => next(self),
            Some((Item::One(first), rest)) => {
                self.bind_then(first, &subjects[0], |engine| engine.bind_items(rest, &subjects[1..], at, next))
            }
            Some((Item::Spread(first), rest)) => {
                let most = subjects.len() - fixed;
                let least = if fixed == rest.len() { most } else { 0 };
                self.any(least..=most, |engine, count| {
                    let is_bound = !matches!(first.kind, PatternKind::Any);
                    engine.spend(if is_bound { count } else { 1 })?;
                    let taken = if is_bound { Val::List(subjects[..count].into()) } else { Val::None };
                    engine.bind_then(first, &taken, |engine| engine.bind_items(rest, &subjects[count..], at, next))
                })
            }
        }
    }

    fn bind_each(&mut self, each: &Each, subjects: &[Val], collected: &mut Vec<Val>, next: Next<'_, 'a>) -> Search {
        let Some((first, rest)) = subjects.split_first() else {
            return self.bind(&each.items, &Val::List(Rc::from(collected.as_slice())), next);
        };
        // Each element adds to the stack, and a list may have thousands.
        stacker::maybe_grow(256 << 10, 4 << 20, || {
            self.briefly(|engine| {
                each.varying.iter().for_each(|&slot| engine.set_slot(slot, Val::Unset));
                engine.bind(&each.element, first, &mut |engine| {
                    engine.check_waiting(&mut |engine| {
                        let item = engine.eval(&each.item);
                        let Some(item) = engine.defined(item, each.item.span)? else { return Ok(false) };
                        collected.push(item);
                        let accepted = engine.bind_each(each, rest, collected, next);
                        collected.pop();
                        accepted
                    })
                })
            })
        })
    }

    /// Checks the guards of `pat`s that were put off until their names were bound.
    pub(super) fn check_waiting(&mut self, next: Next<'_, 'a>) -> Search {
        let Some(guard) = self.waiting.get(self.checked).cloned() else { return next(self) };
        self.checked += 1;
        let accepted = self.solve(&guard, &mut |engine| engine.check_waiting(next));
        self.checked -= 1;
        accepted
    }

    /// Calls `next` for each way in which all `clauses` hold.
    pub fn solve(&mut self, clauses: &[Clause], next: Next<'_, 'a>) -> Search {
        let Some((clause, rest)) = clauses.split_first() else { return next(self) };
        let value = match &clause.kind {
            ClauseKind::Test(test) => self.test(test).map(Val::Bool),
            ClauseKind::Let(_, value) => self.eval(value),
            ClauseKind::LetEach(_, list) => self.eval(list).and_then(|list| self.list(&list)).map(Val::List),
        };
        let Some(value) = self.defined(value, clause.span)? else { return Ok(self.lenient) };
        let mut go_on = |engine: &mut Self| engine.advance(|engine| engine.solve(rest, next));
        match (&clause.kind, &value) {
            (ClauseKind::Test(_), Val::Bool(true)) => go_on(self),
            (ClauseKind::Let(pattern, _), _) => self.bind_in_guard(pattern, &value, &mut go_on),
            (ClauseKind::LetEach(pattern, _), Val::List(items)) if !items.is_empty() => {
                self.any(items.iter(), |engine, item| engine.bind_in_guard(pattern, item, &mut go_on))
            }
            _ => self.miss(clause.span, || Reason::Guard),
        }
    }

    pub(super) fn bind_in_guard(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Search {
        if let PatternKind::Any | PatternKind::Bind(_) = pattern.kind {
            self.spend(1)?;
            return self.bind_then(pattern, subject, next);
        }
        // Guards that the enclosing pattern put off still lack their names.
        let earlier = self.waiting.len();
        self.as_role(Role::Seen, next, |engine, next| {
            engine.bind(pattern, subject, &mut |engine| {
                if engine.waiting.len() == earlier {
                    return next(engine);
                }
                let own: Vec<Clause> =
                    engine.waiting[earlier..].iter().flat_map(|guard| guard.iter().cloned()).collect();
                engine.solve(&own, next)
            })
        })
    }

    /// Turns a partial operation into no match, and leaves a fault as it is.
    #[inline]
    pub(super) fn defined<T>(&mut self, evaluated: Eval<T>, at: Span) -> Result<Option<T>, Box<super::Fault>> {
        match evaluated {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Undefined(why)) => self.miss(at, || Reason::Undefined(why)).map(|_| None),
            Err(Stop::Fault(mut fault)) => {
                if fault.spans.is_empty() {
                    fault.spans.push(at);
                }
                if fault.ops.is_empty() {
                    fault.ops = self.matched.iter().map(|matched| matched.op).collect();
                }
                Err(fault)
            }
        }
    }
}
