//! Writes an op by its template.

use ir::ops::Site;
use ir::spell::{Spell, SpellType};
use ir::{Attr, TypeKind, Value};

use super::read::real_part;
use super::{Piece, Template, TypeList, write_field};
use crate::text::write::{Printer, View};

/// What MLIR leaves out, because it is the default of every set of flags.
const NO_FLAGS: &str = "<none>";

impl Template {
    pub fn write(&self, p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        op.regions::<0>()?;
        self.def.operand_range(op.operands.len(), 0)?;
        let results_follow = || Site::of(op.module, op.op).infer().is_ok_and(|types| types == op.results);
        if self.def.results.is_some_and(|count| count != op.results.len()) || !(self.shows_results || results_follow())
        {
            return None;
        }
        self.write_pieces(&self.pieces, p, op)
    }

    fn run<'a>(&self, op: &View<'a>, position: usize) -> &'a [Value] {
        &op.operands[self.def.operand_range(op.operands.len(), position).unwrap_or_default()]
    }

    fn write_pieces(&self, pieces: &[Piece], p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(text, _) => p.text(text).done(),
                Piece::Operand(position) => p.values(self.run(op, *position)).done(),
                Piece::Operands => p.values(op.operands).done(),
                Piece::Field(field) => match op.attrs.get(field.name) {
                    Some(value) => write_field(p, field.kind, value),
                    None => write_field(p, field.kind, &field.default_value(&Site::of(op.module, op.op))?),
                },
                Piece::Flags(field, prefix) => p.text(flags(op.attrs.get(field.name)?, prefix)?).done(),
                Piece::Optional(inner) if self.has_content(inner, op) => self.write_pieces(inner, p, op),
                Piece::Optional(_) => p.done(),
                Piece::Attrs => p.attrs_unless(op, |name| self.shown.contains(&name)).done(),
                Piece::OperandType(position) => p.ty(op.module.ty(*self.run(op, *position).first()?)).done(),
                Piece::Types(list) => write_types(*list, p, op),
            }?;
        }
        p.done()
    }

    fn has_content(&self, pieces: &[Piece], op: &View<'_>) -> bool {
        let decide = |piece: &Piece| match piece {
            Piece::Operand(position) => Some(!self.run(op, *position).is_empty()),
            Piece::Operands => Some(!op.operands.is_empty()),
            Piece::Field(field) => Some(op.attrs.get(field.name).is_some()),
            Piece::Flags(field, prefix) => {
                Some(op.attrs.get(field.name).is_some_and(|value| flags(value, prefix) != Some(NO_FLAGS)))
            }
            _ => None,
        };
        pieces.iter().find_map(decide).unwrap_or(false)
    }
}

fn flags<'a>(value: &'a Attr, prefix: &str) -> Option<&'a str> {
    if let Attr::Opaque(text) = value { text.strip_prefix(prefix) } else { None }
}

fn write_types(list: TypeList, p: &mut Printer<'_>, op: &View<'_>) -> Option<()> {
    let types = || op.operands.iter().map(|&operand| op.module.ty(operand));
    match (list, op.result()) {
        (TypeList::Same, Some(result)) if types().all(|ty| ty == result) => p.ty(result),
        (TypeList::Select, Some(result)) if types().skip(1).eq([result; 2]) => p.types(&[types().next()?, result]),
        (TypeList::Complex, Some(result)) if types().all(|ty| Some(ty) == real_part(result)) => p.ty(result),
        (TypeList::Function | TypeList::Same | TypeList::Select | TypeList::Complex, _) => p.signature(op),
        (TypeList::Results, _) if !op.results.is_empty() => p.types(&op.results),
        (TypeList::Operands, _) => p.list(types(), Printer::ty),
        (TypeList::Pairwise, _) if types().eq(op.results.iter().copied()) => p.types(&op.results),
        (TypeList::Tuple, Some(result)) if *result.kind() == TypeKind::Tuple(types().collect()) => p.ty(result),
        _ => return None,
    }
    .done()
}
