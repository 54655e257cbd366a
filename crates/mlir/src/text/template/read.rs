//! Reads an op by its template.

use ir::ops::FieldKind;
use ir::{Attr, Elem, Type, TypeKind, Types};

use super::{Piece, Template, TypeList, read_field};
use crate::text::read::{OpState, Parser, Read};

impl Template {
    pub fn read(&self, p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        op.infers_results = !self.shows_results;
        self.read_pieces(&self.pieces, p, op)
    }

    fn read_pieces(&self, pieces: &[Piece], p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(_, tokens) => tokens.iter().try_for_each(|token| p.expect(token))?,
                Piece::Operand(position) if !self.def.operands[*position].variadic => p.push_operand(op)?,
                Piece::Operand(_) | Piece::Operands => drop(p.operands(op)?),
                Piece::Field(field) => op.set(field.name, read_field(p, field.kind)?),
                Piece::Flags(field, prefix) => {
                    op.set(field.name, Attr::Opaque((prefix.clone() + &p.bracketed()?).into()))
                }
                Piece::Optional(inner) if is_present(inner, p) => self.read_pieces(inner, p, op)?,
                Piece::Optional(_) => {}
                Piece::Attrs => p.attrs(op)?,
                Piece::OperandType(position) => {
                    let ty = p.ty()?;
                    let range = self.def.operand_range(op.operands.len(), *position).unwrap_or_default();
                    op.operands[range].iter_mut().for_each(|(_, written)| *written = Some(ty));
                }
                Piece::Types(list) => self.read_types(*list, p, op)?,
            }
        }
        Ok(())
    }

    fn read_types(&self, list: TypeList, p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        let (start, count) = (p.position(), op.operands.len());
        match list {
            TypeList::Function => p.signature(op)?,
            TypeList::Same | TypeList::Select | TypeList::Complex if p.at("(") => p.signature(op)?,
            TypeList::Same => {
                let ty = p.ty()?;
                op.type_all_operands(ty);
                op.results = Types::from_elem(ty, self.def.results.unwrap_or(1));
            }
            TypeList::Results => op.results = p.types()?,
            TypeList::Operands => drop(p.last_operand_types(op, count)?),
            TypeList::Pairwise => op.results = p.last_operand_types(op, count)?,
            TypeList::Select => {
                let [condition, result] = p.types()?[..] else {
                    return Err(
                        p.error(start, "expected the types of the condition and the result, or a function type")
                    );
                };
                op.results.push(result);
                p.assign_types(op, 0, &[condition, result, result])?;
            }
            TypeList::Complex => {
                let result = p.ty()?;
                op.type_all_operands(real_part(result).ok_or_else(|| p.error(start, "expected a complex type"))?);
                op.results.push(result);
            }
            TypeList::Tuple => {
                let result = p.ty()?;
                let TypeKind::Tuple(parts) = result.kind() else { return Err(p.error(start, "expected a tuple type")) };
                op.results.push(result);
                p.assign_types(op, 0, parts)?;
            }
        }
        Ok(())
    }
}

pub(super) fn real_part(ty: Type) -> Option<Type> {
    if let Elem::Complex(kind) = ty.elem()? { Some(ty.with_element(Elem::Float(kind))) } else { None }
}

/// Looks ahead for an optional part: its first word, or else the start of its first operand or field.
fn is_present(pieces: &[Piece], p: &mut Parser<'_>) -> bool {
    let start = p.position();
    let decide = |piece: &Piece| match piece {
        Piece::Literal(_, tokens) => tokens.iter().find_map(|token| match p.eat(token) {
            true => token.starts_with(char::is_alphabetic).then_some(true),
            false => Some(false),
        }),
        Piece::Operand(_) | Piece::Operands => Some(p.at("%")),
        Piece::Field(field) => Some(match field.kind {
            FieldKind::Numbered(cases) => cases.contains(&p.peek_word()),
            FieldKind::Enum(_) => !p.peek_word().is_empty(),
            kind => read_field(p, kind).is_ok(),
        }),
        _ => None,
    };
    let found = pieces.iter().find_map(decide).unwrap_or(false);
    p.rewind(start);
    found
}
