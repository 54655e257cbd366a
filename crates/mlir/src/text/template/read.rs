//! Reads an op by its template.

use ir::ops::{SEGMENTS, Traits};
use ir::{Attr, DYNAMIC, Elem, Region, Type, TypeKind, Types};
use smallvec::SmallVec;

use super::{Piece, ShortTypes, Template, Typed, read_field};
use crate::text::read::{OpState, Parser, Read};

/// A format may give the parts of an op in any order.
#[derive(Default)]
struct Parts {
    /// Which of the definition's operands each one that was read belongs to.
    groups: SmallVec<[usize; 8]>,
    types: SmallVec<[(Typed, Types); 2]>,
    regions: Vec<(usize, Region)>,
}

impl Template {
    pub fn read(&self, p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        let mut parts = Parts::default();
        self.read_pieces(&self.pieces, p, op, &mut parts)?;
        (op.infers_results, op.is_formatted) = (!self.shows_results(), true);
        if !parts.groups.is_sorted() {
            let mut grouped: Vec<_> = parts.groups.iter().copied().zip(op.operands.drain(..)).collect();
            grouped.sort_by_key(|&(group, _)| group);
            op.operands.extend(grouped.into_iter().map(|(_, operand)| operand));
        }
        let size = |group| parts.groups.iter().filter(|&&own| own == group).count() as i64;
        let is_segmented = self.def.has(Traits::SEGMENTED);
        let segments = is_segmented.then(|| match self.shown.all_operands {
            true => op.attrs.get(SEGMENTS).cloned(),
            false => Some(Attr::DenseArray(Elem::I32, (0..self.def.operands.len()).map(size).collect())),
        });
        let segments = segments.flatten().inspect(|segments| op.set(SEGMENTS, segments.clone()));
        parts.types.sort_by_key(|&(typed, _)| if let Typed::Result(result) = typed { result } else { 0 });
        for (typed, types) in &parts.types {
            let run = match *typed {
                Typed::Result(_) | Typed::Results => {
                    op.results.extend(types.iter().copied());
                    continue;
                }
                Typed::Operands => 0..op.operands.len(),
                Typed::Operand(group) => {
                    self.def.operand_range(op.operands.len(), segments.as_ref(), group).unwrap_or_default()
                }
            };
            p.assign_types_to(op, run, types)?;
        }
        for (position, def) in self.def.regions.iter().enumerate() {
            let before = op.regions.len();
            op.regions.extend(parts.regions.iter().filter(|(own, _)| *own == position).map(|(_, region)| *region));
            if op.regions.len() == before && !def.variadic {
                op.regions.push(p.module.create_region());
            }
        }
        Ok(())
    }

    fn read_pieces(&self, pieces: &[Piece], p: &mut Parser<'_>, op: &mut OpState, parts: &mut Parts) -> Read<()> {
        for piece in pieces {
            match piece {
                Piece::Blank(_) | Piece::Newline => {}
                Piece::Literal(token) => p.expect(token)?,
                Piece::Operand(group) => {
                    if self.def.operands[*group].variadic { p.operands(op).map(drop) } else { p.push_operand(op) }?;
                    parts.groups.resize(op.operands.len(), *group);
                }
                Piece::Operands => drop(p.operands(op)?),
                Piece::Field(field) => op.set(field.name, read_field(p, field.kind)?),
                Piece::Attribute(field) => op.set(field.name, p.attr()?),
                Piece::Flag(name) => op.set(*name, Attr::Unit),
                Piece::Region(position) => self.read_regions(*position, p, parts)?,
                Piece::Attrs { keyword: false } => p.attrs(op)?,
                Piece::Attrs { keyword: true } => p.keyword_attrs(op)?,
                Piece::Properties => p.properties(op)?,
                Piece::Types(typed) => {
                    let types = read_types(p, self.count_of(*typed, op, parts))?;
                    parts.types.push((*typed, types));
                }
                Piece::Function(inputs, results) => {
                    let (taken, given) = p.function_type()?;
                    parts.types.extend([(*inputs, taken), (*results, given)]);
                }
                Piece::Optional { present, absent, .. } => {
                    self.read_pieces(if is_next(present, p) { present } else { absent }, p, op, parts)?
                }
                Piece::Clauses(clauses) => {
                    let mut unread: Vec<&Vec<Piece>> = clauses.iter().collect();
                    while let Some(next) = unread.iter().position(|clause| is_next(clause, p)) {
                        self.read_pieces(unread.remove(next), p, op, parts)?;
                    }
                }
                Piece::IndexList(group, field) => {
                    let entry =
                        |p: &mut Parser<'_>| if p.at("%") { p.push_operand(op).map(|()| DYNAMIC) } else { p.int() };
                    let entries: Vec<i64> = p.list("[", "]", entry)?;
                    op.set(field.name, Attr::ints(entries));
                    parts.groups.resize(op.operands.len(), *group);
                }
                Piece::ShortTypes(list) => self.read_short_types(*list, p, op)?,
            }
        }
        Ok(())
    }

    fn read_regions(&self, position: usize, p: &mut Parser<'_>, parts: &mut Parts) -> Read<()> {
        let def = &self.def.regions[position];
        let mut read = |p: &mut Parser<'_>| {
            let region = p.region(&[])?;
            def.terminator.filter(|_| p.module.blocks(region).len() <= 1).inspect(|it| p.ensure_terminator(region, it));
            parts.regions.push((position, region));
            Ok(())
        };
        match def.variadic {
            false => read(p),
            true if p.at("{") => p.separated(read),
            true => Ok(()),
        }
    }

    /// How many types are to come, if that is known. A comma after the last one belongs to the next piece.
    fn count_of(&self, typed: Typed, op: &OpState, parts: &Parts) -> Option<usize> {
        match typed {
            Typed::Operand(group) if !self.def.operands[group].variadic => Some(1),
            Typed::Operand(group) => {
                Some(parts.groups.iter().filter(|&&own| own == group).count()).filter(|&it| it > 0)
            }
            Typed::Operands => Some(op.operands.len()).filter(|&count| count > 0),
            Typed::Result(result) => (!self.results[result].variadic).then_some(1),
            Typed::Results => self.def.results,
        }
    }

    fn read_short_types(&self, list: ShortTypes, p: &mut Parser<'_>, op: &mut OpState) -> Read<()> {
        let start = p.position();
        match list {
            ShortTypes::Same | ShortTypes::Select | ShortTypes::Complex if p.at("(") => p.signature(op)?,
            ShortTypes::Same => {
                let ty = p.ty()?;
                op.type_all_operands(ty);
                op.results = Types::from_elem(ty, self.def.results.unwrap_or(1));
            }
            ShortTypes::Select => {
                let [condition, result] = p.types()?[..] else {
                    return Err(
                        p.error(start, "expected the types of the condition and the result, or a function type")
                    );
                };
                op.results.push(result);
                p.assign_types(op, 0, &[condition, result, result])?;
            }
            ShortTypes::Complex => {
                let result = p.ty()?;
                op.type_all_operands(real_part(result).ok_or_else(|| p.error(start, "expected a complex type"))?);
                op.results.push(result);
            }
            ShortTypes::Tuple => {
                let result = p.ty()?;
                let TypeKind::Tuple(parts) = result.kind() else { return Err(p.error(start, "expected a tuple type")) };
                op.results.push(result);
                p.assign_types(op, 0, parts)?;
            }
        }
        Ok(())
    }
}

fn read_types(p: &mut Parser<'_>, count: Option<usize>) -> Read<Types> {
    let Some(count) = count else { return if can_read(p, Parser::ty) { p.types() } else { Ok(Types::new()) } };
    (0..count).map(|position| if position > 0 { p.expect(",").and_then(|()| p.ty()) } else { p.ty() }).collect()
}

pub(super) fn real_part(ty: Type) -> Option<Type> {
    if let Elem::Complex(kind) = ty.elem()? { Some(ty.with_element(Elem::Float(kind))) } else { None }
}

fn can_read<'a, T>(p: &mut Parser<'a>, read: impl FnOnce(&mut Parser<'a>) -> Read<T>) -> bool {
    let (start, can) = (p.position(), read(p).is_ok());
    p.rewind(start);
    can
}

/// Whether the input goes on with the first of these pieces.
fn is_next(pieces: &[Piece], p: &mut Parser<'_>) -> bool {
    match pieces.iter().find(|piece| !matches!(piece, Piece::Blank(_) | Piece::Newline)) {
        Some(Piece::Literal(token)) => p.at(token),
        Some(Piece::Operand(_) | Piece::Operands) => p.at("%"),
        Some(Piece::Region(_)) => p.at("{"),
        Some(Piece::IndexList(..)) => p.at("["),
        Some(Piece::Types(_)) => can_read(p, Parser::ty),
        Some(Piece::Field(field)) => can_read(p, |p| read_field(p, field.kind)),
        Some(Piece::Attribute(_)) => can_read(p, Parser::attr),
        _ => false,
    }
}
