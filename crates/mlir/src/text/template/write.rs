//! Writes an op by its template.

use ir::ops::{Absent, Field, FieldKind, SEGMENTS, Site, Traits};
use ir::spell::{Spell, SpellAttr, SpellType};
use ir::{Attr, DYNAMIC, Name, Region, TypeKind, Types, Value};

use super::read::real_part;
use super::{DeclaredResults, Piece, ShortTypes, Template, Typed, write_field};
use crate::text::write::{Body, Printer, View};

impl Template {
    pub fn write(&self, p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        self.fits(op).then_some(())?;
        // A form must decline before it writes a region.
        if !self.def.regions.is_empty() {
            self.write_pieces(&self.pieces, &mut Printer::brief(), op)?;
        }
        self.write_pieces(&self.pieces, p, op)
    }

    /// Whether the op has just the operands, regions and results that reading its text would give it.
    fn fits(&self, op: &View<'_>) -> bool {
        let (module, def) = (op.module, &self.def);
        let count_fits = |count: usize, least: usize, is_open: bool| count == least || is_open && count > least;
        let single_regions = def.regions.iter().filter(|region| !region.variadic).count();
        let single_results = self.results.iter().filter(|result| !result.variadic).count();
        let is_shown = |group| self.shown.all_operands || self.shown.operands.contains(&group);
        let inferred = || match module.def(op.op).interfaces.get::<DeclaredResults>() {
            Some(declared) => declared.0(module, op.op),
            None => Site::of(module, op.op).infer().ok(),
        };
        module.successors(op.op).is_empty()
            && count_fits(module.regions(op.op).len(), single_regions, single_regions < def.regions.len())
            && count_fits(op.results.len(), single_results, single_results < self.results.len())
            && def.results.is_none_or(|count| count == op.results.len())
            && def.operand_range(op.operands.len(), op.attrs.get(SEGMENTS), 0).is_some()
            && (0..def.operands.len()).all(|group| is_shown(group) || self.run(op, group).is_empty())
            && (self.shows_results() || inferred().is_some_and(|types| types == op.results))
    }

    fn run<'a>(&self, op: &View<'a>, group: usize) -> &'a [Value] {
        &op.operands[self.def.operand_range(op.operands.len(), op.attrs.get(SEGMENTS), group).unwrap_or_default()]
    }

    fn regions(&self, op: &View<'_>, position: usize) -> impl Iterator<Item = Region> {
        let count = if self.def.regions[position].variadic { usize::MAX } else { 1 };
        op.module.regions(op.op).skip(position).take(count)
    }

    fn types(&self, op: &View<'_>, typed: Typed) -> Types {
        match typed {
            Typed::Operand(group) => op.module.types(self.run(op, group)),
            Typed::Operands => op.operand_types(),
            Typed::Results => op.results.clone(),
            Typed::Result(result) => {
                let runs = self.results.iter().filter(|group| group.variadic).count();
                let each = (op.results.len() + runs - self.results.len()).checked_div(runs).unwrap_or(0);
                let mut widths = self.results.iter().map(|group| if group.variadic { each } else { 1 });
                let start = widths.by_ref().take(result).sum();
                op.results.iter().skip(start).take(widths.next().unwrap_or(0)).copied().collect()
            }
        }
    }

    fn has_own_piece(&self, name: Name) -> bool {
        self.shown.fields.contains(&name)
            || self.def.has(Traits::SEGMENTED) && !self.shown.all_operands && name == SEGMENTS
    }

    fn write_pieces(&self, pieces: &[Piece], p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        let is_property = |name: Name| self.shown.properties && self.def.field(name).is_some();
        for piece in pieces {
            match piece {
                Piece::Blank(text) | Piece::Literal(text) => p.text(text).done(),
                Piece::Newline => p.newline().done(),
                Piece::Operand(group) => p.values(self.run(op, *group)).done(),
                Piece::Operands => p.values(op.operands).done(),
                Piece::Field(field) => match op.attrs.get(field.name) {
                    Some(value) => write_field(p, field.kind, value),
                    None => write_field(p, field.kind, &field.default_value(&Site::of(op.module, op.op))?),
                },
                Piece::Attribute(field) => p.attr(op.attrs.get(field.name)?).done(),
                Piece::Flag(_) => p.done(),
                Piece::Region(position) => {
                    p.list(self.regions(op, *position), |p, region| p.region(op.module, region, Body::Generic)).done()
                }
                Piece::Attrs { keyword } => {
                    let is_elsewhere = |name| self.has_own_piece(name) || is_property(name);
                    let has_any = || op.attrs.iter().any(|(name, _)| !is_elsewhere(name));
                    p.text_if(*keyword && has_any(), " attributes").attrs_unless(op, is_elsewhere).done()
                }
                Piece::Properties => match op.attrs.filter(|name, _| is_property(name) && !self.has_own_piece(name)) {
                    properties if properties.is_empty() => p.done(),
                    properties => p.text(" <").dict(&properties).text(">").done(),
                },
                Piece::Types(typed) => p.types(&self.types(op, *typed)).done(),
                Piece::Function(inputs, results) => {
                    p.function_type(&self.types(op, *inputs), &self.types(op, *results)).done()
                }
                Piece::Optional { anchor, present, .. } if self.is_there(&present[*anchor], op) => {
                    self.write_pieces(present, p, op)
                }
                // What the group holds besides its anchor would be lost.
                Piece::Optional { present, .. } if present.iter().any(|piece| self.is_there(piece, op)) => None,
                Piece::Optional { absent, .. } => self.write_pieces(absent, p, op),
                Piece::Clauses(clauses) => clauses
                    .iter()
                    .filter(|clause| clause.iter().any(|piece| self.is_there(piece, op)))
                    .try_for_each(|clause| self.write_pieces(clause, p, op)),
                Piece::IndexList(group, field) => write_index_list(p, op.attrs.get(field.name)?, self.run(op, *group)),
                Piece::ShortTypes(list) => write_short_types(*list, p, op),
            }?;
        }
        p.done()
    }

    /// Whether a piece has anything to say.
    fn is_there(&self, piece: &Piece, op: &View<'_>) -> bool {
        match piece {
            Piece::Operand(group) => !self.run(op, *group).is_empty(),
            Piece::Operands => !op.operands.is_empty(),
            Piece::Field(field) | Piece::Attribute(field) | Piece::IndexList(_, field) => {
                op.attrs.get(field.name).is_some_and(|value| !is_empty_set(field, value))
            }
            Piece::Flag(name) => op.attrs.get(*name).is_some(),
            Piece::Region(position) => self.regions(op, *position).any(|region| op.module.entry(region).is_some()),
            Piece::Types(typed @ (Typed::Result(_) | Typed::Results)) | Piece::Types(typed @ Typed::Operands) => {
                !self.types(op, *typed).is_empty()
            }
            Piece::Types(Typed::Operand(group)) => {
                self.def.operands[*group].variadic && !self.run(op, *group).is_empty()
            }
            _ => false,
        }
    }
}

/// MLIR leaves out `<none>`, which is the default of every set of flags.
fn is_empty_set(field: &Field, value: &Attr) -> bool {
    let FieldKind::Bracketed(def) = field.kind else { return false };
    !matches!(field.absent, Absent::Invalid) && def.inside(value) == Some("none")
}

fn write_index_list(p: &mut Printer<'_>, entries: &Attr, values: &[Value]) -> Option<()> {
    let fits = |entries: &&[i64]| entries.iter().filter(|&&entry| entry == DYNAMIC).count() == values.len();
    let (entries, mut values) = (entries.as_ints().filter(fits)?, values.iter());
    p.text("[").list(entries, |p, &entry| match if entry == DYNAMIC { values.next() } else { None } {
        Some(&value) => p.value(value),
        None => p.int(entry),
    });
    p.text("]").done()
}

fn write_short_types(list: ShortTypes, p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let types = || op.operands.iter().map(|&operand| op.module.ty(operand));
    match (list, op.result()) {
        (ShortTypes::Same, Some(result)) if types().all(|ty| ty == result) => p.ty(result),
        (ShortTypes::Select, Some(result)) if types().skip(1).eq([result; 2]) => p.types(&[types().next()?, result]),
        (ShortTypes::Complex, Some(result)) if types().all(|ty| Some(ty) == real_part(result)) => p.ty(result),
        (ShortTypes::Tuple, Some(result)) if *result.kind() == TypeKind::Tuple(types().collect()) => p.ty(result),
        (ShortTypes::Tuple, _) => return None,
        _ => p.signature(op),
    }
    .done()
}
