//! Filling regions and functions, from a closure pattern or from a template.

use draw::{Outline, Want, mix_text};
use ir::ops::Purpose;
use ir::{Attr, Dict, Name, NewOp, Op, Point, Region, Type, Value, name};

use super::Generator;
use super::node::{Pending, Seats};
use crate::lang::tree::{Item, Pattern, PatternKind};
use crate::rewrite::{Coerce, Val};

/// Gives what a region yields, from its arguments.
pub(super) type Filling<'t, 'a> = &'t mut dyn FnMut(&mut Generator<'a>, &[Value]) -> Option<Vec<Value>>;

impl<'a> Generator<'a> {
    /// A region without an owner, which matches `pattern` or else is made from `template`.
    pub(super) fn region(
        &mut self,
        pattern: Option<&'a Pattern>,
        outline: Outline<'_>,
        terminator: Name,
        template: Filling<'_, 'a>,
    ) -> Option<Region> {
        match pattern.map(|pattern| &pattern.kind) {
            Some(PatternKind::Bind(slot) | PatternKind::Named(slot, _)) if self.slot(*slot).is_some() => {
                let known = self.rewriter.region(self.slot(*slot)?).ok()?;
                Some(self.rewriter.module.copy_region(known))
            }
            Some(PatternKind::Bind(slot)) => {
                let closure = self.setting.bias.definitions.get(slot).copied();
                self.region(
                    closure.filter(|closure| !matches!(closure.kind, PatternKind::Bind(_))),
                    outline,
                    terminator,
                    template,
                )
            }
            Some(PatternKind::Named(_, inner) | PatternKind::Guarded { pattern: inner, .. }) => {
                self.region(Some(inner), outline, terminator, template)
            }
            Some(PatternKind::Either(alternatives)) => {
                self.either(alternatives, |g, one| g.region(Some(one), outline, terminator, template))
            }
            Some(PatternKind::Region { arguments, yields }) => self.filled(outline, terminator, &mut |g, given| {
                let since = g.draw.position();
                g.fit(arguments, Val::list(given.iter().copied()), since)?;
                g.yields_matching(yields, outline.yields)
            }),
            _ => self.filled(outline, terminator, template),
        }
    }

    fn yields_matching(&mut self, pattern: &'a Pattern, types: &[Type]) -> Option<Vec<Value>> {
        if let PatternKind::Op(_) = pattern.kind {
            let op = self.op(pattern, &types.first().copied().map(Want::of).unwrap_or_default())?;
            return Some(self.rewriter.module.results(op).collect());
        }
        let (mut seats, since) = (Seats::default(), self.draw.position());
        self.lay_out(pattern, types.len(), &mut seats);
        let fill = |(index, &ty): (usize, &Type)| self.scoped(None, |g| g.fill(&seats, index, &Want::of(ty)));
        let yields: Vec<Value> = types.iter().enumerate().map(fill).collect::<Option<_>>()?;
        self.name_runs(&seats, &yields, since);
        Some(yields)
    }

    fn filled(&mut self, outline: Outline<'_>, terminator: Name, template: Filling<'_, 'a>) -> Option<Region> {
        let (region, block) =
            (self.rewriter.module.create_region(), self.rewriter.module.create_block(outline.arguments));
        self.rewriter.module.append_block(region, block);
        let arguments = self.rewriter.module.arguments(block).to_vec();
        let (outer, visible, built) = (std::mem::replace(&mut self.block, block), self.visible.len(), self.built.len());
        self.visible.extend(&arguments);
        self.nesting += 1;
        let yields = self.scoped(None, |g| template(g, &arguments));
        self.nesting -= 1;
        self.block = outer;
        self.visible.truncate(visible);
        self.built.truncate(built);
        let terminator = self.rewriter.module.create_op(NewOp::new(terminator, &yields?, &[]));
        self.rewriter.module.insert(Point::End(block), terminator);
        Some(region)
    }

    /// A value of this type, up to two ops away from what is in sight.
    pub(super) fn computation(&mut self, ty: Type) -> Option<Value> {
        let depth = self.draw.weighted(&[2, 3, 1]);
        self.at_depth(depth, |g| g.free(&Want::of(ty)))
    }

    /// Adds a function, most often private, whose body matches `pattern` or else is made from `template`.
    pub(super) fn function(
        &mut self,
        pattern: Option<&'a Pattern>,
        arguments: &[Type],
        yields: &[Type],
        template: Filling<'_, 'a>,
    ) -> Option<Op> {
        let outer = (std::mem::take(&mut self.visible), std::mem::replace(&mut self.is_isolated, true));
        let body = self.region(
            pattern,
            Outline::new(arguments, yields),
            self.setting.library.registry.op_for(Purpose::Return),
            template,
        );
        (self.visible, self.is_isolated) = outer;
        let name = format!("f{}", self.rewriter.module.ops(self.rewriter.module.body()).count());
        let private = Dict::EMPTY.with(name!("sym_visibility"), Attr::string("private"));
        let fields = if self.draw.chance(12) { Dict::EMPTY } else { private };
        Some(self.define(&name, body?, fields))
    }

    /// Makes a function of a region that ends in a return.
    pub(super) fn define(&mut self, name: &str, body: Region, fields: Dict) -> Op {
        let module = &mut *self.rewriter.module;
        let signature = ir::ops::RegionType::of(module, body);
        let signature = Attr::Type(Type::function(&signature.arguments, &signature.yields));
        let fields = fields.with(name!("sym_name"), Attr::string(name)).with(name!("function_type"), signature);
        let function = module.create_op(NewOp {
            fields,
            regions: 1,
            ..NewOp::new(module.registry.op_for(Purpose::Function), &[], &[])
        });
        module.move_blocks(body, module.region(function, 0));
        module.insert(Point::End(module.body()), function);
        function
    }
}

impl<'a> Pending<'_, 'a> {
    fn terminator(&self, region: &str) -> Option<Name> {
        let regions = &self.def.regions;
        regions.iter().find(|def| def.name == region).or(regions.first())?.terminator.map(Name::new)
    }

    /// Settles a region.
    pub fn set_region(&mut self, name: &str, outline: Outline<'_>, template: Filling<'_, 'a>) -> Option<()> {
        let terminator = self.terminator(name)?;
        let (pattern, known) = (self.field_pattern(name), self.known(name));
        let region = self.scoped(Some(mix_text(0, name)), |g| match known {
            Some(Val::Region(known)) => Some(g.rewriter.module.copy_region(known)),
            _ => g.region(pattern, outline, terminator, template),
        })?;
        self.scaffolds.push(region);
        self.fields.push((Name::new(name), region.into()));
        Some(())
    }

    /// Settles a list of regions, of which there are `count` unless the pattern says otherwise.
    pub fn set_regions(
        &mut self,
        name: &str,
        count: usize,
        outline: Outline<'_>,
        template: Filling<'_, 'a>,
    ) -> Option<usize> {
        let items = match self.field_pattern(name).map(|pattern| &pattern.kind) {
            Some(PatternKind::List(items)) => items.as_slice(),
            _ => &[],
        };
        let terminator = self.terminator(name)?;
        let widths = self.share_out(items, count);
        let seats = items.iter().zip(widths).flat_map(|(item, width)| {
            std::iter::repeat_n(if let Item::One(pattern) = item { Some(pattern) } else { None }, width)
        });
        let patterns: Vec<Option<&Pattern>> = if items.is_empty() { vec![None; count] } else { seats.collect() };
        let regions = patterns.iter().map(|&pattern| self.region(pattern, outline, terminator, template));
        let regions: Vec<Region> = regions.collect::<Option<_>>()?;
        self.scaffolds.extend(&regions);
        self.fields.push((Name::new(name), Val::list(regions)));
        Some(patterns.len())
    }
}
