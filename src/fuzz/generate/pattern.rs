//! From patterns to values that match them.

use draw::{Elems, Filler, Pliancy, Want};
use ir::ops::Traits;
use ir::{Elem, Name, Op, Value};

use super::node::{Pending, Seats};
use super::{Generator, to_val};
use crate::fuzz::data::nudge;
use crate::lang::tree::{Head, OpPattern, Pattern, PatternKind, Slot};
use crate::rewrite::{Coerce, Val};

impl<'a> Generator<'a> {
    /// An op that matches `pattern`, with any number of results.
    pub fn op(&mut self, pattern: &'a Pattern, want: &Want) -> Option<Op> {
        let since = self.draw.position();
        match &pattern.kind {
            PatternKind::Op(op) => self.op_from(op, pattern, want, false),
            PatternKind::Guarded { pattern, .. } => self.op(pattern, want),
            PatternKind::Either(alternatives) => self.either(alternatives, |g, one| g.op(one, want)),
            PatternKind::Bind(slot) | PatternKind::Named(slot, _) => {
                if let Some(known) = self.slot(*slot).and_then(|known| self.rewriter.op(known).ok()) {
                    return Some(known);
                }
                let want = self.wanted_of(*slot).unwrap_or_else(|| want.clone());
                let op = match (&pattern.kind, self.setting.bias.definitions.get(slot)) {
                    (PatternKind::Named(_, inner), _) => self.op(inner, &want),
                    (_, Some(inner)) => self.op(inner, &want),
                    _ => self.any_op(&want),
                }?;
                self.bind(*slot, op.into(), since);
                Some(op)
            }
            PatternKind::Any => self.any_op(want),
            _ => self.value(pattern, want).and_then(|value| self.rewriter.module.definition(value)),
        }
    }

    /// A value that matches `pattern`, and `want` too as far as the pattern allows.
    pub fn value(&mut self, pattern: &'a Pattern, want: &Want) -> Option<Value> {
        match &pattern.kind {
            PatternKind::Any => self.free(want),
            PatternKind::Bind(slot) => self.named(*slot, None, want),
            PatternKind::Named(slot, inner) => self.named(*slot, Some(inner), want),
            PatternKind::Guarded { pattern, .. } => self.value(pattern, want),
            PatternKind::Either(alternatives) => self.either(alternatives, |g, one| g.value(one, want)),
            PatternKind::Op(op) => self.op_from(op, pattern, want, true).and_then(|op| self.sole_result(op)),
            PatternKind::Equal(_) | PatternKind::Near(_) => self.splat_matching(pattern, want),
            PatternKind::Splat(number) => self.splat_matching(number, want),
            PatternKind::Values(list) => self.constant_matching(list, want),
            PatternKind::Expanded { source, axes } => self.retry(2, |g| {
                let Filler { broadcast: [op, field], expansion, .. } = *g.filler();
                let mut node = Pending::new(g, op.into(), want, true);
                node.expect(Seats::of_one(source), field, axes);
                expansion(&mut node)
            }),
            PatternKind::Result { op, index } => {
                let (op, since) = (self.op(op, want)?, self.draw.position());
                let results: Vec<Value> = self.rewriter.module.results(op).collect();
                let drawn = self.draw.below(results.len());
                let index = self.fit(index, drawn.into(), since)?;
                self.rewriter.position(&index, results.len()).ok().map(|index| results[index])
            }
            PatternKind::List(items) if items.len() == 1 => self.value(items[0].inner(), want),
            _ => None,
        }
    }

    pub(super) fn either<T>(
        &mut self,
        alternatives: &'a [Pattern],
        make: impl FnOnce(&mut Self, &'a Pattern) -> Option<T>,
    ) -> Option<T> {
        let chosen = self.draw.below(alternatives.len());
        self.scoped(None, |g| make(g, &alternatives[chosen]))
    }

    /// The type that a guard was found to ask of a name.
    fn wanted_of(&self, slot: Slot) -> Option<Want> {
        if let Some(Val::Type(ty)) = self.slot(slot) { Some(Want::of(*ty)) } else { None }
    }

    /// The value that a pattern stands for already.
    pub(super) fn known_value(&self, pattern: &Pattern) -> Option<Value> {
        match &pattern.kind {
            PatternKind::Bind(slot) | PatternKind::Named(slot, _) => self
                .slot(*slot)
                .filter(|known| !matches!(known, Val::Type(_)))
                .and_then(|known| self.rewriter.value(known).ok()),
            PatternKind::Guarded { pattern, .. } => self.known_value(pattern),
            _ => None,
        }
    }

    fn named(&mut self, slot: Slot, inner: Option<&'a Pattern>, want: &Want) -> Option<Value> {
        let (pinned, since, bias) = (self.wanted_of(slot), self.draw.position(), self.setting.bias);
        if let (Some(known), None) = (self.slot(slot), &pinned) {
            return self.rewriter.value(known).ok();
        }
        let want = pinned.as_ref().unwrap_or(want);
        // A definition may mention its own name, so the name has to be taken while it is generated.
        self.bind(slot, Val::None, since);
        let value = match inner.or(bias.definitions.get(&slot).copied()) {
            Some(inner) => self.value(inner, want),
            None if bias.inspected.contains(&slot)
                && let Some(tree) = self.outside(|g| g.tree_of_motifs(want)) =>
            {
                Some(tree)
            }
            None if bias.constants.contains(&slot) && !self.draw.chance(20) => self.outside(|g| g.constant(want)),
            None => self.outside(|g| g.free(want)),
        }?;
        self.bind(slot, value.into(), since);
        Some(value)
    }

    fn op_from(&mut self, op: &'a OpPattern, pattern: &Pattern, want: &Want, single: bool) -> Option<Op> {
        let made = self.retry(3, |g| {
            let name = g.head(&op.head)?;
            let mut node = Pending::new(g, name, want, single);
            node.follow(op);
            node.generate()
        });
        if made.is_none() {
            self.unfit.get_or_insert(pattern.span);
        }
        made
    }

    fn head(&mut self, head: &Head) -> Option<Name> {
        let since = self.draw.position();
        match head {
            Head::Named(name) => Some(*name),
            Head::Class { slot, .. } if self.slot(*slot).is_some() => self.rewriter.name(self.slot(*slot)?).ok(),
            Head::Class { slot, members } => {
                let name = match members {
                    Some(members) => self.draw.pick(members)?,
                    None => self.any_op_name(),
                };
                self.bind(*slot, Val::OpName(name), since);
                Some(name)
            }
        }
    }

    fn splat_matching(&mut self, number: &'a Pattern, want: &Want) -> Option<Value> {
        let suited = match self.fixed(number) {
            Some(Val::Scalar(elem, _)) => Elems::only(elem),
            Some(Val::Bool(_)) => Elems::only(Elem::Bool),
            Some(Val::Float(number)) if number.fract() != 0.0 => Elems::floats(),
            _ if matches!(number.kind, PatternKind::Near(_)) => Elems::floats(),
            _ => Elems::ALL,
        };
        let since = self.draw.position();
        let ty = self.type_for(&Want { elems: want.elems.preferring(suited), ..want.clone() })?;
        let (elem, drawn) = (ty.elem()?, self.number(ty.elem()?));
        let number = match (&number.kind, elem) {
            (PatternKind::Near(near), Elem::Float(kind)) => {
                Val::Float(nudge(kind, *near, self.draw.among([(0, 6), (1, 1), (-1, 1), (2, 1), (-2, 1)])))
            }
            _ => {
                let suggested = want.contents.as_ref().and_then(|contents| contents.first().map(to_val));
                self.fit(number, suggested.unwrap_or(drawn), since)?
            }
        };
        self.splat(ty, &number)
    }

    fn constant_matching(&mut self, list: &'a Pattern, want: &Want) -> Option<Value> {
        let since = self.draw.position();
        let mut ty = self.type_for(want)?;
        if let Some(count) = self.length(list).filter(|&count| ty.element_count() != Some(count as i64)) {
            ty = ty.with_shape(&[count as i64]);
        }
        let drawn = self.scoped(None, |g| g.elements(ty, want))?;
        let drawn = self.rewriter.list(&Val::Attr(drawn)).ok()?;
        let contents = self.fit(list, Val::List(drawn), since)?;
        self.constant_holding(ty, &self.rewriter.list(&contents).ok()?)
    }

    /// How little a pattern can adapt to a shape. Of several operands, the least able goes first.
    pub(super) fn pliancy(&self, pattern: &Pattern) -> usize {
        match &pattern.kind {
            _ if self.known_value(pattern).is_some() => 0,
            PatternKind::Bind(slot) if self.wanted_of(*slot).is_some() => 0,
            PatternKind::Bind(slot) if self.setting.bias.definitions.contains_key(slot) => 2,
            PatternKind::Bind(slot) if self.setting.bias.is_shared(*slot) => 1,
            PatternKind::Named(_, inner) | PatternKind::Guarded { pattern: inner, .. } => self.pliancy(inner),
            PatternKind::Either(alternatives) => alternatives.iter().map(|one| self.pliancy(one)).min().unwrap_or(0),
            PatternKind::Op(op) => {
                let def = if let Head::Named(name) = op.head { Some(self.setting.library.def(name)) } else { None };
                match def.filter(|def| !def.has(Traits::ELEMENTWISE)).map(|def| def.interfaces.get()) {
                    Some(Some(Pliancy::Any)) => 4,
                    Some(Some(Pliancy::Regrouping)) => 3,
                    Some(None) => 2,
                    None => op.operand_patterns().iter().map(|operand| self.pliancy(operand)).min().unwrap_or(5).max(1),
                }
            }
            PatternKind::Result { .. } => 2,
            PatternKind::Expanded { .. } => 4,
            PatternKind::Any | PatternKind::Bind(_) => 5,
            _ => 6,
        }
    }
}
