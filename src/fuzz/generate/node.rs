//! One op in the making. Its recipe asks for operands and proposes fields, and both are held to what the pattern says.

use std::ops::{Deref, DerefMut, Range};

use draw::{Recipe, Want, mix_text};
use ir::ops::{OpDef, Purpose, SEGMENTS, Traits};
use ir::{Attr, Dict, Elem, Name, Op, Region, Shape, Types, Value};
use smallvec::SmallVec;

use super::{Generator, calls, guess};
use crate::lang::tree::{Each, Item, OpPattern, Operands, Others, Pattern, PatternKind, Slot};
use crate::rewrite::{Coerce, Fields, Val};

/// What one entry of a list of values must be.
#[derive(Clone, Copy)]
pub(super) enum Seat<'a> {
    Free,
    Matching(&'a Pattern),
    Element(&'a Each),
    Taken(Value),
}

/// A list pattern, laid out for one length.
#[derive(Default)]
pub(super) struct Seats<'a> {
    pub seats: Vec<Seat<'a>>,
    /// The names of runs of them.
    runs: Vec<(Slot, Range<usize>)>,
}

impl<'a> Seats<'a> {
    pub fn of_one(pattern: &'a Pattern) -> Seats<'a> {
        Seats { seats: vec![Seat::Matching(pattern)], runs: Vec::new() }
    }
}

impl<'a> Generator<'a> {
    /// Adds `count` seats for a list pattern, or as near that as it allows.
    pub(super) fn lay_out(&mut self, pattern: &'a Pattern, count: usize, into: &mut Seats<'a>) {
        let (first, count) = (into.seats.len(), self.length(pattern).unwrap_or(count));
        match &pattern.kind {
            PatternKind::Bind(slot) | PatternKind::Named(slot, _) => {
                match (self.slot(*slot).and_then(|known| self.rewriter.values(known).ok()), &pattern.kind) {
                    (Some(known), _) => into.seats.extend(known.into_iter().map(Seat::Taken)),
                    (None, PatternKind::Named(_, inner)) => self.lay_out(inner, count, into),
                    (None, _) => {
                        let chosen = self.draw.below(count);
                        let member = self.setting.bias.members.get(slot).filter(|_| !self.draw.chance(15));
                        let seat = |index| {
                            member.filter(|_| index == chosen).map_or(Seat::Free, |member| Seat::Matching(member))
                        };
                        into.seats.extend((0..count).map(seat));
                    }
                }
                into.runs.push((*slot, first..into.seats.len()));
            }
            PatternKind::Any => into.seats.extend(std::iter::repeat_n(Seat::Free, count)),
            PatternKind::Each(each) => into.seats.extend(std::iter::repeat_n(Seat::Element(each), count)),
            PatternKind::List(items) => self.lay_out_items(items, count, into),
            PatternKind::Guarded { pattern, .. } => self.lay_out(pattern, count, into),
            PatternKind::Either(alternatives) => {
                let chosen = self.draw.below(alternatives.len());
                self.lay_out(&alternatives[chosen], count, into);
            }
            _ => into.seats.push(Seat::Matching(pattern)),
        }
    }

    fn lay_out_items(&mut self, items: &'a [Item<Pattern>], count: usize, into: &mut Seats<'a>) {
        for (item, width) in items.iter().zip(self.share_out(items, count)) {
            match item {
                Item::One(pattern) => into.seats.push(Seat::Matching(pattern)),
                Item::Spread(pattern) => self.lay_out(pattern, width, into),
            }
        }
    }

    pub(super) fn fill(&mut self, seats: &Seats<'a>, index: usize, want: &Want) -> Option<Value> {
        let is_constant =
            |(slot, run): &(Slot, Range<usize>)| run.contains(&index) && self.setting.bias.constants.contains(slot);
        let is_constant = seats.runs.iter().any(is_constant);
        let is_inspected =
            |(slot, run): &(Slot, Range<usize>)| run.contains(&index) && self.setting.bias.inspected.contains(slot);
        let is_inspected = seats.runs.iter().any(is_inspected);
        match *seats.seats.get(index)? {
            Seat::Free if is_inspected && let Some(tree) = self.tree_of_motifs(want) => Some(tree),
            Seat::Free if is_constant && !self.draw.chance(20) => self.constant(want),
            Seat::Free => self.free(want),
            Seat::Taken(value) => Some(value),
            Seat::Matching(pattern) => self.value(pattern, want),
            Seat::Element(each) => {
                each.varying.iter().for_each(|&slot| self.preset(slot, Val::Unset));
                self.value(&each.element, want)
            }
        }
    }

    /// Binds the names of runs, now that the seats are filled.
    pub(super) fn name_runs(&mut self, seats: &Seats<'a>, values: &[Value], since: usize) {
        for (slot, run) in &seats.runs {
            if let Some(run) = values.get(run.clone()).filter(|_| self.slot(*slot).is_none()) {
                self.bind(*slot, Val::list(run.iter().copied()), since);
            }
        }
    }
}

/// What a pattern says of one field.
pub(super) enum Demand<'a> {
    Default,
    Fixed(Val),
    Matching(&'a Pattern),
    Free,
}

pub(super) struct Pending<'n, 'a> {
    generator: &'n mut Generator<'a>,
    pub name: Name,
    pub def: &'a OpDef,
    /// Of the first result.
    pub want: &'n Want,
    /// Whether the op must have just one result.
    pub single: bool,
    pattern: Option<&'a OpPattern>,
    named: SmallVec<[(Name, &'a Pattern); 4]>,
    seats: Option<Seats<'a>>,
    /// The lengths of the runs of a segmented op.
    segments: Option<Attr>,
    operands: SmallVec<[Option<Value>; 4]>,
    pub fields: Fields,
    /// For an op whose result types nothing else gives.
    pub results: Option<Types>,
    /// The regions that were filled for it. The op gets copies.
    pub scaffolds: Vec<Region>,
    since: usize,
}

impl<'a> Deref for Pending<'_, 'a> {
    type Target = Generator<'a>;

    fn deref(&self) -> &Generator<'a> {
        self.generator
    }
}

impl DerefMut for Pending<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.generator
    }
}

impl<'n, 'a> Pending<'n, 'a> {
    pub fn new(generator: &'n mut Generator<'a>, name: Name, want: &'n Want, single: bool) -> Pending<'n, 'a> {
        Pending {
            def: generator.setting.library.def(name),
            since: generator.draw.position(),
            generator,
            name,
            want,
            single,
            pattern: None,
            named: SmallVec::new(),
            seats: None,
            segments: None,
            operands: SmallVec::new(),
            fields: Fields::new(),
            results: None,
            scaffolds: Vec::new(),
        }
    }

    pub fn follow(&mut self, pattern: &'a OpPattern) {
        self.pattern = Some(pattern);
        self.named = pattern.fields.iter().map(|(name, field)| (*name, field)).collect();
    }

    /// Stands in for an op pattern with these operands and this one field.
    pub fn expect(&mut self, operands: Seats<'a>, name: &str, field: &'a Pattern) {
        self.seats = Some(operands);
        self.named.push((name.into(), field));
    }

    /// Makes `value` the first operand.
    pub fn start_with(&mut self, value: Value) {
        self.operands.push(Some(value));
    }

    /// The shape that the result should have, if anything is asked of it.
    pub fn target(&mut self) -> Option<Shape> {
        let want = self.want;
        self.scoped(Some(u64::MAX), |g| (want.shape.is_some() || want.least.is_some()).then(|| g.shape_for(want)))
    }

    /// Proposes how long each run of operands is, and gives how long the pattern lets it be.
    pub fn runs_of(&mut self, proposed: usize) -> usize {
        let groups = &self.def.operands;
        if self.def.has(Traits::SEGMENTED) {
            let lengths = self.runs(&vec![proposed; groups.len()]);
            return groups.iter().zip(lengths).find(|(group, _)| group.variadic).map_or(0, |(_, length)| length);
        }
        let variadic = groups.iter().filter(|group| group.variadic).count();
        let (fixed, pattern) = (groups.len() - variadic, self.pattern);
        let mut seats = Seats::default();
        self.scoped(Some(u64::MAX - 1), |g| match pattern.map(|pattern| &pattern.operands) {
            None => seats.seats.resize(fixed + variadic * proposed, Seat::Free),
            Some(Operands::Flat(items)) => g.lay_out_items(items, fixed + variadic * proposed, &mut seats),
            Some(Operands::Grouped(patterns)) => {
                let runs = patterns.iter().zip(groups).filter(|(_, group)| group.variadic);
                let mut run = runs.filter_map(|(pattern, _)| g.length(pattern)).next().unwrap_or(proposed);
                for (pattern, group) in patterns.iter().zip(groups) {
                    let first = seats.seats.len();
                    if group.variadic {
                        g.lay_out(pattern, run, &mut seats);
                        run = seats.seats.len() - first;
                    } else {
                        seats.seats.push(Seat::Matching(pattern));
                    }
                }
            }
        });
        let run = seats.seats.len().saturating_sub(fixed).checked_div(variadic).unwrap_or(0);
        self.seats = Some(seats);
        run
    }

    /// As [`Pending::runs_of`], with a length for each of the op's operands.
    pub fn runs(&mut self, proposed: &[usize]) -> SmallVec<[usize; 4]> {
        let (groups, pattern, mut seats) = (&self.def.operands, self.pattern, Seats::default());
        let mut lengths: SmallVec<[usize; 4]> =
            groups.iter().zip(proposed).map(|(group, &length)| if group.variadic { length } else { 1 }).collect();
        let count = lengths.iter().sum();
        self.scoped(Some(u64::MAX - 1), |g| match pattern.map(|pattern| &pattern.operands) {
            None => seats.seats.resize(count, Seat::Free),
            Some(Operands::Flat(items)) => {
                g.lay_out_items(items, count, &mut seats);
                let first = groups.iter().zip(&mut lengths).find(|(group, _)| group.variadic);
                first.into_iter().for_each(|(_, length)| *length = (*length + seats.seats.len()).saturating_sub(count));
            }
            Some(Operands::Grouped(patterns)) => {
                for ((pattern, group), length) in patterns.iter().zip(groups).zip(&mut lengths) {
                    let first = seats.seats.len();
                    if group.variadic {
                        g.lay_out(pattern, *length, &mut seats)
                    } else {
                        seats.seats.push(Seat::Matching(pattern))
                    }
                    *length = seats.seats.len() - first;
                }
            }
        });
        let segments = Attr::DenseArray(Elem::I32, lengths.iter().map(|&length| length as i64).collect());
        (self.seats, self.segments) = (Some(seats), self.def.has(Traits::SEGMENTED).then_some(segments));
        lengths
    }

    pub fn operand_range(&mut self, group: usize) -> Option<Range<usize>> {
        self.def.operand_range(self.operand_count(), self.segments.as_ref(), group)
    }

    fn seats(&mut self) -> &Seats<'a> {
        if self.seats.is_none() {
            self.runs_of(1);
        }
        self.seats.get_or_insert_default()
    }

    pub fn operand_count(&mut self) -> usize {
        self.seats().seats.len()
    }

    /// Whether the pattern of an operand is `values(…)`.
    pub fn reads_elements(&mut self, index: usize) -> bool {
        matches!(self.seats().seats.get(index), Some(Seat::Matching(Pattern { kind: PatternKind::Values(_), .. })))
    }

    /// The operand at `index`, if it is settled already.
    pub fn peek(&mut self, index: usize) -> Option<Value> {
        let seat = *self.seats().seats.get(index)?;
        self.operands.get(index).copied().flatten().or(match seat {
            Seat::Taken(value) => Some(value),
            Seat::Matching(pattern) => self.known_value(pattern),
            Seat::Free | Seat::Element(_) => None,
        })
    }

    /// Some operands, in the order in which they are best generated.
    pub fn by_pliancy(&mut self, indices: Range<usize>) -> SmallVec<[usize; 4]> {
        let mut order: SmallVec<[usize; 4]> = indices.collect();
        let seats: SmallVec<[Seat<'a>; 4]> = self.seats().seats.as_slice().into();
        order.sort_by_cached_key(|&index| match seats.get(index) {
            _ if self.operands.get(index).is_some_and(Option::is_some) => 0,
            Some(Seat::Matching(pattern)) => self.pliancy(pattern),
            Some(Seat::Element(each)) => self.pliancy(&each.element).max(1),
            Some(Seat::Taken(_)) => 0,
            Some(Seat::Free) | None => 5,
        });
        order
    }

    pub fn operand_if(&mut self, index: usize, want: &Want, fits: &dyn Fn(ir::Type) -> bool) -> Option<Value> {
        if let Some(value) = self.peek(index) {
            self.seat(index, value);
            return Some(value).filter(|&value| fits(self.ty(value)));
        }
        let (seats, generator) = (self.seats.as_ref()?, &mut *self.generator);
        let mut is_hopeless = false;
        let attempt = |g: &mut Generator<'a>| {
            // An operand that cannot be made at all has had its own retries.
            let value = if is_hopeless { None } else { g.fill(seats, index, want) };
            is_hopeless = value.is_none();
            value.filter(|&value| fits(g.ty(value)))
        };
        let value = generator.scoped(Some(index as u64), |g| g.retry(4, attempt))?;
        self.seat(index, value);
        Some(value)
    }

    /// Generates an operand, which may turn out other than wanted.
    pub fn operand(&mut self, index: usize, want: &Want) -> Option<Value> {
        self.operand_if(index, want, &|_| true)
    }

    fn seat(&mut self, index: usize, value: Value) {
        if self.operands.len() <= index {
            self.operands.resize(index + 1, None);
        }
        self.operands[index] = Some(value);
    }

    /// The operands that have been generated.
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        self.operands.iter().flatten().copied().collect()
    }

    pub fn field_pattern(&self, name: &str) -> Option<&'a Pattern> {
        self.named.iter().find(|(named, _)| *named == name).map(|(_, pattern)| *pattern)
    }

    pub fn demand(&mut self, name: &str) -> Demand<'a> {
        if let Some((_, value)) = self.fields.iter().find(|(set, _)| *set == name) {
            return Demand::Fixed(value.clone());
        }
        if let Some(pattern) = self.field_pattern(name) {
            return self.fixed(pattern).map_or(Demand::Matching(pattern), Demand::Fixed);
        }
        match self.pattern.map(|pattern| pattern.others) {
            Some(Others::MustBeDefault)
                if self.setting.library.field(self.def, name.into()).is_some_and(|field| field.optional) =>
            {
                Demand::Default
            }
            Some(Others::Bound(slot)) => match self.slot(slot) {
                Some(&Val::Op(model)) => {
                    self.rewriter.evaluator().field(model, name.into()).map_or(Demand::Free, Demand::Fixed)
                }
                _ => Demand::Free,
            },
            _ => Demand::Free,
        }
    }

    pub fn known(&mut self, name: &str) -> Option<Val> {
        if let Demand::Fixed(value) = self.demand(name) { Some(value) } else { None }
    }

    /// The length that the first of these list fields with a settled length must have.
    pub fn known_length(&mut self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| match self.demand(name) {
            Demand::Fixed(value) => self.rewriter.list(&value).ok().map(|list| list.len()),
            Demand::Matching(pattern) => self.length(pattern),
            Demand::Default | Demand::Free => None,
        })
    }

    /// Settles a field: to what `draw` gives, as far as the pattern allows. `none` leaves it to its default.
    pub fn set(&mut self, name: &str, draw: impl FnOnce(&mut Generator<'a>) -> Option<Val>) -> Option<Val> {
        let (demand, since, pattern) = (self.demand(name), self.draw.position(), self.field_pattern(name));
        let value = self.scoped(Some(mix_text(0, name)), |g| match (demand, pattern) {
            (Demand::Default, _) => Some(Val::None),
            (Demand::Fixed(value), Some(pattern)) => g.fit(pattern, value, since),
            (Demand::Fixed(value), None) => Some(value),
            (Demand::Matching(pattern), _) => draw(g).and_then(|drawn| g.fit(pattern, drawn, since)),
            (Demand::Free, _) => draw(g),
        })?;
        self.fields.retain(|(set, _)| *set != name);
        self.fields.push((name.into(), value.clone()));
        Some(value)
    }

    /// Settles the fields that the recipe had nothing to say about.
    fn set_remaining(&mut self) -> Option<()> {
        let rank = self.operands.first().and_then(|&first| self.ty(first?).rank()).unwrap_or(1);
        for field in self.setting.library.fields(self.def) {
            let Some(kind) = field.kind.filter(|_| self.fields.iter().all(|(set, _)| *set != field.name)) else {
                continue;
            };
            let is_named = self.field_pattern(field.name.as_str()).is_some();
            self.set(field.name.as_str(), |g| {
                let is_drawn =
                    !field.optional || !field.is_in_results() && g.draw.chance(if is_named { 70 } else { 30 });
                Some(if is_drawn { g.of_kind(kind, rank).unwrap_or(Val::None) } else { Val::None })
            })?;
        }
        if !self.def.is_known() {
            for (name, _) in self.named.clone() {
                self.set(name.as_str(), |g| Some(g.any_attribute()))?;
            }
        }
        self.fields.retain(|(_, value)| !matches!(value, Val::None));
        Some(())
    }

    /// The discardable attributes that the pattern names.
    pub fn attrs(&mut self) -> Option<Dict> {
        let mut attrs = Dict::EMPTY;
        for (name, pattern) in self.pattern.iter().flat_map(|pattern| &pattern.attrs).collect::<Vec<_>>() {
            let (since, drawn) = (self.draw.position(), self.scoped(None, Generator::any_attribute));
            if let Some(attr) = self.fit(pattern, drawn, since)?.to_attr() {
                attrs = attrs.with(*name, attr);
            }
        }
        Some(attrs)
    }

    /// The result types that the pattern of an op in quotes gives, with `drawn` where it leaves them open.
    pub fn stated_results(&mut self, drawn: ir::Type) -> Option<Types> {
        let (since, stated) = (self.draw.position(), self.pattern.and_then(|pattern| pattern.results.as_ref()));
        let types = stated.map_or(Some(drawn.into()), |stated| self.fit(stated, drawn.into(), since))?;
        self.rewriter.types(&types).ok()
    }

    pub fn generate(mut self) -> Option<Op> {
        match Recipe::of(self.def) {
            _ if self.def.purpose == Some(Purpose::Function) => return calls::function(self),
            Some(recipe) => recipe.follow(&mut self),
            None => guess::unfamiliar(&mut self),
        }?;
        self.set_remaining()?;
        self.fields.extend(self.segments.take().map(|segments| (SEGMENTS.into(), Val::Attr(segments))));
        let (mut operands, attrs) = (self.operands(), self.attrs()?);
        let seats = self.seats.take().unwrap_or_default();
        (operands.len() == seats.seats.len()).then_some(())?;
        self.generator.name_runs(&seats, &operands, self.since);
        if self.def.has(Traits::COMMUTATIVE) && self.draw.chance(35) {
            operands.reverse();
        }
        let Pending { generator: g, name, fields, results, scaffolds, pattern, named, since, single, .. } = self;
        let op = g.build(name, &operands, fields, attrs, results)?;
        for region in scaffolds {
            let ops: Vec<Op> =
                g.rewriter.module.blocks(region).iter().flat_map(|&block| g.rewriter.module.ops(block)).collect();
            ops.into_iter().rev().for_each(|op| g.rewriter.module.erase(op));
        }
        pattern
            .iter()
            .flat_map(|pattern| &pattern.attrs)
            .for_each(|(name, attr)| g.fit_directive(op, *name, attr, since));
        // What was bound to a scaffold or left to its default is now known.
        for (field, pattern) in named {
            if let PatternKind::Bind(slot) | PatternKind::Named(slot, _) = pattern.kind
                && matches!(g.slot(slot), None | Some(Val::None | Val::Region(_)))
                && let Some(value) = g.rewriter.evaluator().field(op, field)
            {
                g.bind(slot, value, since);
            }
        }
        if let Some(Others::Bound(slot)) = pattern.map(|pattern| pattern.others).filter(|_| pattern.is_some())
            && g.slot(slot).is_none()
        {
            g.bind(slot, op.into(), since);
        }
        (!single || g.sole_result(op).is_some()).then_some(op)
    }
}
