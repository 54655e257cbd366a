//! From the patterns of fields to values that match them.

use draw::{Elems, Want};
use ir::ops::FieldKind;
use ir::{Attr, Elem, Name, Type};

use super::Generator;
use crate::lang::tree::{Item, Pattern, PatternKind};
use crate::rewrite::{Coerce, Val};

impl<'a> Generator<'a> {
    /// The one thing that matches `pattern`, if there is only one.
    pub(super) fn fixed(&mut self, pattern: &Pattern) -> Option<Val> {
        match &pattern.kind {
            PatternKind::Bind(slot) => self.slot(*slot).cloned(),
            PatternKind::Named(slot, inner) => self.slot(*slot).cloned().or_else(|| self.fixed(inner)),
            PatternKind::Guarded { pattern, .. } => self.fixed(pattern),
            PatternKind::Equal(expr) => self.rewriter.evaluator().eval(expr).ok(),
            PatternKind::List(items) => {
                let mut all = Vec::new();
                for item in items {
                    let value = self.fixed(item.inner())?;
                    match item {
                        Item::One(_) => all.push(value),
                        Item::Spread(_) => all.extend_from_slice(&self.rewriter.list(&value).ok()?),
                    }
                }
                Some(Val::list(all))
            }
            _ => None,
        }
    }

    /// The length of every list that matches `pattern`, if they all have one.
    pub(super) fn length(&self, pattern: &Pattern) -> Option<usize> {
        let known = |slot| self.slot(slot).and_then(|known| self.rewriter.list(known).ok()).map(|list| list.len());
        match &pattern.kind {
            PatternKind::Bind(slot) => known(*slot).or_else(|| match &self.setting.bias.definitions.get(slot)?.kind {
                PatternKind::List(items) => {
                    items.iter().all(|item| matches!(item, Item::One(_))).then_some(items.len())
                }
                _ => None,
            }),
            PatternKind::Named(slot, inner) => known(*slot).or_else(|| self.length(inner)),
            PatternKind::Guarded { pattern, .. } => self.length(pattern),
            PatternKind::Each(each) => self.length(&each.items),
            PatternKind::List(items) => items.iter().map(|item| self.width(item)).sum(),
            _ => None,
        }
    }

    fn width(&self, item: &Item<Pattern>) -> Option<usize> {
        if let Item::Spread(inner) = item { self.length(inner) } else { Some(1) }
    }

    /// How many of `count` things each item takes, or the fewest that they can.
    pub(super) fn share_out(&mut self, items: &[Item<Pattern>], count: usize) -> Vec<usize> {
        let known: Vec<Option<usize>> = items.iter().map(|item| self.width(item)).collect();
        let open: Vec<usize> = (0..items.len()).filter(|&item| known[item].is_none()).collect();
        let mut widths: Vec<usize> = known.iter().map(|width| width.unwrap_or(0)).collect();
        for _ in widths.iter().sum()..count {
            if let Some(item) = if let [only] = open[..] { Some(only) } else { self.draw.pick(&open) } {
                widths[item] += 1;
            }
        }
        widths
    }

    /// `drawn`, changed as little as makes it match `pattern`, whose new names are bound to its parts.
    /// `since` is the position of the first choice that went into it.
    pub(super) fn fit(&mut self, pattern: &'a Pattern, drawn: Val, since: usize) -> Option<Val> {
        match &pattern.kind {
            PatternKind::Bind(slot) | PatternKind::Named(slot, _) if self.slot(*slot).is_some() => self.fixed(pattern),
            PatternKind::Bind(slot) => {
                self.bind(*slot, drawn.clone(), since);
                Some(drawn)
            }
            PatternKind::Named(slot, inner) => {
                let fitted = self.fit(inner, drawn, since)?;
                self.bind(*slot, fitted.clone(), since);
                Some(fitted)
            }
            PatternKind::Guarded { pattern, .. } => self.fit(pattern, drawn, since),
            PatternKind::Either(alternatives) => self.either(alternatives, |g, one| g.fit(one, drawn, since)),
            PatternKind::Equal(_) => self.fixed(pattern),
            PatternKind::Near(number) => Some(Val::Float(*number)),
            PatternKind::List(items) => self.fit_items(items, &self.rewriter.list(&drawn).unwrap_or_default(), since),
            PatternKind::Each(each) => {
                let element = |drawn: &Val| {
                    each.varying.iter().for_each(|&slot| self.preset(slot, Val::Unset));
                    self.fit(&each.element, drawn.clone(), since)
                };
                let Val::List(drawn) = &drawn else { return Some(drawn) };
                drawn.iter().map(element).collect::<Option<_>>().map(Val::List)
            }
            PatternKind::Tensor { shape, elem } => {
                let ty = self.rewriter.ty(&drawn).ok()?;
                let shape = self.fit(shape, Val::list(ty.shape()?.iter().copied()), since)?;
                let elem = self.fit(elem, ty.element().into(), since)?;
                Some(Type::tensor(&self.rewriter.shape(&shape).ok()?, self.rewriter.ty(&elem).ok()?).into())
            }
            PatternKind::Record(entries) => {
                let entry = |(name, pattern): &'a (Name, Pattern)| {
                    let drawn = self.any_attribute();
                    Some((*name, self.fit(pattern, drawn, since)?.to_attr()?))
                };
                entries.iter().map(entry).collect::<Option<ir::Dict>>().map(Val::from)
            }
            _ => Some(drawn),
        }
    }

    fn fit_items(&mut self, items: &'a [Item<Pattern>], drawn: &[Val], since: usize) -> Option<Val> {
        let mut all = Vec::new();
        for (item, width) in items.iter().zip(self.share_out(items, drawn.len())) {
            let at = |position: usize| drawn.get(position).cloned().unwrap_or(Val::Int(0));
            match item {
                Item::One(inner) => all.push(self.fit(inner, at(all.len()), since)?),
                Item::Spread(inner) => {
                    let run = self.fit(inner, Val::list((all.len()..all.len() + width).map(at)), since)?;
                    all.extend_from_slice(&self.rewriter.list(&run).ok()?);
                }
            }
        }
        Some(Val::list(all))
    }

    pub(super) fn small_int(&mut self) -> i64 {
        let drawn = self.draw.among([(0, 4), (1, 4), (2, 3), (3, 2), (-1, 1), (5, 1), (8, 1)]);
        let named = self.draw.pick(&self.setting.bias.numbers).filter(|number| number.fract() == 0.0);
        named.filter(|_| self.draw.chance(30)).map_or(drawn, |number| number as i64)
    }

    pub(super) fn string(&mut self) -> Val {
        let named = self.draw.pick(&self.setting.bias.strings).filter(|_| !self.draw.chance(25));
        named.map_or_else(|| Val::string(self.draw.among([("a", 2), ("b", 1), ("", 1)])), Val::Attr)
    }

    /// For an attribute of which nothing says what it is.
    pub(super) fn any_attribute(&mut self) -> Val {
        match self.draw.weighted(&[4, 3, 1, 1, 1]) {
            0 => self.string(),
            1 => self.small_int().into(),
            2 => self.draw.chance(50).into(),
            3 => self.number(Elem::F32),
            _ => Val::list((0..self.draw.below(4)).map(|_| self.small_int()).collect::<Vec<_>>()),
        }
    }

    /// A value for a field of this kind, of an op whose first operand has this rank.
    pub(super) fn of_kind(&mut self, kind: FieldKind, rank: usize) -> Option<Val> {
        let case = |g: &mut Self, cases: &[&str]| g.draw.pick(cases).map(|case| Val::Case(case.into()));
        Some(match kind {
            FieldKind::Unit | FieldKind::Bool => self.draw.chance(50).into(),
            FieldKind::Int(_) => self.small_int().into(),
            FieldKind::Float(kind) => match self.draw.among([(0.5, 2), (1e-3, 2), (1e-5, 1), (2.0, 1), (0.0, 3)]) {
                0.0 => self.number(Elem::Float(kind)),
                usual => Val::Float(usual),
            },
            FieldKind::Str | FieldKind::SymbolName => self.string(),
            FieldKind::Type | FieldKind::ResultElem => Type::from(self.elem(Elems::ALL)).into(),
            FieldKind::Ints if self.draw.chance(50) => Val::list(self.draw.permutation(rank)),
            FieldKind::Ints => Val::list(self.draw.list(rank, |draw, _| draw.among([(1, 6), (2, 2), (0, 1)]))),
            FieldKind::Bools => Val::list((0..rank).map(|_| self.draw.chance(50)).collect::<Vec<_>>()),
            FieldKind::Enum(def) => case(self, def.cases)?,
            FieldKind::Numbered(_, cases) => case(self, cases)?,
            FieldKind::Bracketed(def) => {
                let flags: Vec<&str> = def.flags.iter().copied().filter(|_| self.draw.chance(40)).collect();
                Val::Attr(def.attr(&Some(flags.join(",")).filter(|flags| !flags.is_empty())?))
            }
            FieldKind::Array(elem) | FieldKind::List(elem) if elem.is_float() => {
                Val::list((0..rank).map(|_| self.number(elem)).collect::<Vec<_>>())
            }
            FieldKind::Array(_) | FieldKind::List(_) | FieldKind::DenseInts => self.of_kind(FieldKind::Ints, rank)?,
            FieldKind::Enums(def) => Val::list([case(self, def.cases)?, case(self, def.cases)?]),
            FieldKind::ResultShape => Val::list(self.shape(rank)),
            FieldKind::Elements => {
                let ty = self.type_for(&Want::default())?;
                Val::Attr(self.elements(ty, &Want::default())?)
            }
            FieldKind::Symbol => Val::Attr(Attr::Symbol("elsewhere".into())),
            FieldKind::Matrix | FieldKind::MatrixOrOther | FieldKind::Any | FieldKind::ResultTypes => return None,
        })
    }
}
