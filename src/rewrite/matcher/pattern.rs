//! Matching patterns. Each step calls `next` for every way in which it holds, so alternatives, operand
//! orders and `let … in` all backtrack into whatever follows them, guard and replacement included.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Name, Op};

use super::{Matcher, Next};
use crate::lang::library::Arm;
use crate::lang::tree::{Clause, ClauseKind, Each, Item, Pattern, PatternKind, Slot, Span};
use crate::rewrite::{Accepted, Coerce, Fault, Frames, Matched, Read, Reason, Role, Val};

/// How many users of a shared value are tried as a further root. It keeps such rules linear.
const MOST_SIBLINGS: usize = 256;

impl<'a> Matcher<'a> {
    /// Matches root number `index` on `op`, and then looks for the roots after it.
    pub(super) fn bind_roots(&mut self, arm: &Arm, index: usize, op: Op, next: Next<'_, 'a>) -> Accepted {
        let pattern = &arm.roots[index];
        self.briefly(|matcher| {
            let has_stray_attrs = !matcher.module.attrs(op).is_empty();
            matcher.state.matched.push(Matched {
                op,
                role: Role::Root,
                has_stray_attrs,
                is_named: false,
                span: pattern.span,
            });
            matcher.as_role(Role::Inner, next, |matcher, next| {
                matcher.bind(pattern, &Val::Op(op), &mut |matcher| match arm.links.get(index) {
                    None => next(matcher),
                    Some(links) => {
                        let siblings = matcher.siblings(links, op);
                        if siblings.is_empty() {
                            return matcher.miss(arm.roots[index + 1].span, || Reason::Differs(Val::None));
                        }
                        matcher.any(siblings, |matcher, sibling| matcher.bind_roots(arm, index + 1, sibling, next))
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
            let (flow, mut values) = (self.dataflow(), self.values(self.slot(slot)).unwrap_or_default());
            let mut users = Vec::new();
            for _ in 0..depth {
                let members = values.iter().flat_map(|value| flow.definitions(value));
                users = members.flat_map(|&value| self.module.users(value)).take(MOST_SIBLINGS).collect();
                values.iter().for_each(|&value| self.state.reads.add(Read::Uses(value)));
                values = users.iter().flat_map(|&user| self.module.results(user)).collect();
            }
            found.extend(users);
        }
        found.retain(|&op| {
            self.module.block(op) == self.module.block(root) && self.state.roots().all(|root| root != op)
        });
        found.sort_unstable_by(|&a, &b| self.module.is_before(b, a).cmp(&self.module.is_before(a, b)));
        found.dedup();
        found.iter().for_each(|&sibling| self.state.reads.add(Read::Op(sibling)));
        found
    }

    /// Runs `run` with the ops that it matches in `role`, and `next` in the role from before.
    pub fn as_role(
        &mut self,
        role: Role,
        next: Next<'_, 'a>,
        run: impl FnOnce(&mut Self, Next<'_, 'a>) -> Accepted,
    ) -> Accepted {
        let outer = std::mem::replace(&mut self.state.role, role);
        let accepted = run(self, &mut |matcher| {
            matcher.state.role = outer;
            let accepted = next(matcher);
            matcher.state.role = role;
            accepted
        });
        self.state.role = outer;
        accepted
    }

    /// Tries each choice until one is accepted.
    #[inline]
    pub(super) fn any<T>(
        &mut self,
        choices: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> Accepted,
    ) -> Accepted {
        for choice in choices {
            if attempt(self, choice)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Matches `pattern` on `subject`. Whatever it binds holds only while `next` runs.
    pub fn bind(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Accepted {
        self.spend(1)?;
        let at = pattern.span;
        match &pattern.kind {
            _ if self.state.tracer.is_some()
                && let Some(accepted) = self.traced_bind(pattern, subject, next) =>
            {
                accepted
            }
            PatternKind::Any => next(self),
            PatternKind::Bind(slot) => self.bind_slot(*slot, subject, at, next),
            PatternKind::Named(slot, inner) => {
                self.bind_slot(*slot, subject, at, &mut |matcher| matcher.bind(inner, subject, next))
            }
            PatternKind::Op(op) => self.bind_op(op, subject, at, next),
            PatternKind::Either(alternatives) => {
                self.any(alternatives, |matcher, one| matcher.bind_alternative(one, subject, next))
            }
            PatternKind::Guarded { pattern, guard, waits: false } => {
                self.bind(pattern, subject, &mut |matcher| matcher.solve(guard, next))
            }
            PatternKind::Guarded { pattern, guard, waits: true } => self.briefly(|matcher| {
                matcher.state.waiting.push(Arc::clone(guard));
                matcher.bind(pattern, subject, next)
            }),
            _ => match self.bind_parts(pattern, subject, next)? {
                Some(accepted) => Ok(accepted),
                None => self.miss(at, || Reason::Differs(subject.clone())),
            },
        }
    }

    /// An alternative counts as taken only if the match that it is part of is accepted.
    fn bind_alternative(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Accepted {
        let Some(earlier) = self.state.probe.as_ref().map(|probe| probe.taken.len()) else {
            return self.bind(pattern, subject, next);
        };
        self.take(pattern.span);
        let accepted = self.bind(pattern, subject, next)?;
        self.state.probe.iter_mut().filter(|_| !accepted).for_each(|probe| probe.taken.truncate(earlier));
        Ok(accepted)
    }

    /// As [`Matcher::bind`], with the commonest patterns done in line.
    #[inline(always)]
    pub(super) fn bind_then(
        &mut self,
        pattern: &Pattern,
        subject: &Val,
        mut next: impl FnMut(&mut Self) -> Accepted,
    ) -> Accepted {
        match pattern.kind {
            PatternKind::Any => next(self),
            PatternKind::Bind(slot) if matches!(self.slot(slot), Val::Unset) => {
                self.with_slot(slot, subject.copy(), next)
            }
            _ => self.bind(pattern, subject, &mut next),
        }
    }

    /// The patterns that take their subject apart. Gives nothing if it is not of their kind.
    #[inline(never)]
    fn bind_parts(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Result<Option<bool>, Box<Fault>> {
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
                let (elem, value) = or_differ!(self.value(subject).ok().and_then(|value| self.dataflow().splat(value)));
                self.advance(|matcher| matcher.bind(scalar, &Val::Scalar(elem, value), next))
            }
            PatternKind::Values(list) => self.bind(
                list,
                &or_differ!(self.value(subject).ok().and_then(|value| self.dataflow().elements(value)).map(Val::List)),
                next,
            ),
            PatternKind::Expanded { source, axes } => {
                let chain = self.dataflow().expansions(or_differ!(self.value(subject).ok()));
                self.any(chain.into_iter().rev(), |matcher, step| {
                    matcher.through(&step.ops, pattern.span, |matcher| {
                        matcher.bind_all(&[(source, step.source.into()), (axes, Val::list(step.axes))], next)
                    })
                })
            }
            PatternKind::Result { op, index } => {
                self.any(self.dataflow().definitions(&or_differ!(self.value(subject).ok())), |matcher, &value| {
                    matcher.state.reads.descend(value);
                    match matcher.module.origin(value) {
                        ir::Origin::Result(owner, at) => {
                            matcher.bind_all(&[(op, owner.into()), (index, Val::Int(at.into()))], next)
                        }
                        ir::Origin::Argument(..) => matcher.miss(pattern.span, || Reason::Differs(value.into())),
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
                let Val::Attr(attr) = subject else { return Ok(None) };
                let dict = or_differ!(self.library.registry.members(attr));
                let entry = |(name, _): &(Name, Pattern)| dict.get(*name).map(Val::from_attr);
                let values: Vec<Val> = or_differ!(entries.iter().map(entry).collect());
                self.bind_all(&entries.iter().map(|(_, pattern)| pattern).zip(values).collect::<Vec<_>>(), next)
            }
            _ => unreachable!("`bind` handles the rest"),
        };
        accepted.map(Some)
    }

    #[inline]
    pub(super) fn bind_slot(&mut self, slot: Slot, subject: &Val, at: Span, next: Next<'_, 'a>) -> Accepted {
        match self.slot(slot) {
            Val::Unset => self.with_slot(slot, subject.copy(), next),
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

    pub fn bind_all(&mut self, pairs: &[(&Pattern, Val)], next: Next<'_, 'a>) -> Accepted {
        match pairs {
            [] => next(self),
            [(pattern, subject), rest @ ..] => self.bind_then(pattern, subject, |matcher| matcher.bind_all(rest, next)),
        }
    }

    pub(super) fn bind_items(
        &mut self,
        items: &[Item<Pattern>],
        subjects: &[Val],
        at: Span,
        next: Next<'_, 'a>,
    ) -> Accepted {
        let fixed = items.iter().filter(|item| matches!(item, Item::One(_))).count();
        if subjects.len() < fixed || subjects.len() > fixed && fixed == items.len() {
            return self.miss(at, || Reason::Differs(Val::List(subjects.into())));
        }
        match items.split_first() {
            None => next(self),
            Some((Item::One(first), rest)) => {
                self.bind_then(first, &subjects[0], |matcher| matcher.bind_items(rest, &subjects[1..], at, next))
            }
            Some((Item::Spread(first), rest)) => {
                let most = subjects.len() - fixed;
                let least = if fixed == rest.len() { most } else { 0 };
                self.any(least..=most, |matcher, count| {
                    let is_bound = !matches!(first.kind, PatternKind::Any);
                    matcher.spend(if is_bound { count } else { 1 })?;
                    let taken = if is_bound { Val::List(subjects[..count].into()) } else { Val::None };
                    matcher.bind_then(first, &taken, |matcher| matcher.bind_items(rest, &subjects[count..], at, next))
                })
            }
        }
    }

    fn bind_each(&mut self, each: &Each, subjects: &[Val], collected: &mut Vec<Val>, next: Next<'_, 'a>) -> Accepted {
        let Some((first, rest)) = subjects.split_first() else {
            return self.bind(&each.items, &Val::List(Rc::from(collected.as_slice())), next);
        };
        // Each element adds to the stack, and a list may have thousands.
        stacker::maybe_grow(256 << 10, 4 << 20, || {
            self.briefly(|matcher| {
                each.varying.iter().for_each(|&slot| matcher.set_slot(slot, Val::Unset));
                matcher.bind(&each.element, first, &mut |matcher| {
                    matcher.check_waiting(&mut |matcher| {
                        let item = matcher.eval(&each.item);
                        let Some(item) = matcher.defined(item, each.item.span)? else { return Ok(false) };
                        collected.push(item);
                        let accepted = matcher.bind_each(each, rest, collected, next);
                        collected.pop();
                        accepted
                    })
                })
            })
        })
    }

    /// Checks the guards of `pat`s that were put off until their names were bound.
    pub(super) fn check_waiting(&mut self, next: Next<'_, 'a>) -> Accepted {
        let Some(guard) = self.state.waiting.get(self.state.checked).cloned() else { return next(self) };
        self.state.checked += 1;
        let accepted = self.solve(&guard, &mut |matcher| matcher.check_waiting(next));
        self.state.checked -= 1;
        accepted
    }

    /// Calls `next` for each way in which all `clauses` hold.
    pub fn solve(&mut self, clauses: &[Clause], next: Next<'_, 'a>) -> Accepted {
        let Some((clause, rest)) = clauses.split_first() else { return next(self) };
        let (pattern, value) = match &clause.kind {
            ClauseKind::Test(test) => {
                let is_traced = self.state.tracer.is_some() && self.state.depth == 0;
                let holds = if is_traced { self.traced_test(test) } else { self.test(test) };
                return match self.defined(holds, clause.span)? {
                    Some(true) => self.advance(|matcher| matcher.solve(rest, next)),
                    Some(false) => self.miss(clause.span, || Reason::Guard),
                    None => Ok(self.state.lenient),
                };
            }
            ClauseKind::Let(pattern, value) => (pattern, self.eval(value)),
            ClauseKind::LetEach(pattern, list) => {
                (pattern, self.eval(list).and_then(|list| self.list(&list)).map(Val::List))
            }
        };
        let Some(value) = self.defined(value, clause.span)? else { return Ok(self.state.lenient) };
        let mut go_on = |matcher: &mut Self| matcher.advance(|matcher| matcher.solve(rest, next));
        match (&clause.kind, &value) {
            (ClauseKind::Let(..), _) => self.bind_in_guard(pattern, &value, &mut go_on),
            (_, Val::List(items)) if !items.is_empty() => {
                self.any(items.iter(), |matcher, item| matcher.bind_in_guard(pattern, item, &mut go_on))
            }
            _ => self.miss(clause.span, || Reason::Guard),
        }
    }

    pub fn bind_in_guard(&mut self, pattern: &Pattern, subject: &Val, next: Next<'_, 'a>) -> Accepted {
        if let PatternKind::Any | PatternKind::Bind(_) = pattern.kind {
            self.spend(1)?;
            return self.bind_then(pattern, subject, next);
        }
        // Guards that the enclosing pattern put off still lack their names.
        let earlier = self.state.waiting.len();
        self.as_role(Role::Seen, next, |matcher, next| {
            matcher.bind(pattern, subject, &mut |matcher| {
                if matcher.state.waiting.len() == earlier {
                    return next(matcher);
                }
                let own: Vec<Clause> =
                    matcher.state.waiting[earlier..].iter().flat_map(|guard| guard.iter().cloned()).collect();
                matcher.solve(&own, next)
            })
        })
    }
}
