//! Reading fields from ops, and turning values back into attributes.

use ir::ops::{Absent, Field, FieldKind, OpDef, Site};
use ir::{Attr, Dense, Dict, Elem, Name, Op, Type};
use smallvec::SmallVec;

use super::encodings::{dense_array, number_attr};
use crate::lang::declaration::{Declaration, FieldInfo};
use crate::rewrite::val::Rest;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

/// Fields by name, as a replacement gathers them.
pub type Fields = SmallVec<[(Name, Val); 2]>;

fn from_field(kind: FieldKind, attr: &Attr) -> Val {
    match (kind, attr) {
        (FieldKind::Matrix | FieldKind::MatrixOrOther, Attr::Dense(matrix)) => rows(matrix),
        (FieldKind::Any | FieldKind::MatrixOrOther | FieldKind::Elements, _) => Val::from_attr(attr),
        (FieldKind::DenseInts, _) => attr.dense_ints().map(Val::list).into(),
        (FieldKind::Enum(def) | FieldKind::Enums(def), Attr::Opaque(_)) => {
            def.case(attr).map_or_else(|| Val::from_attr(attr), |case| Val::Case(case.into()))
        }
        (FieldKind::Array(Elem::Float(kind)), Attr::DenseArray(_, values)) => {
            Val::list(values.iter().map(|&bits| kind.decode(bits as u64)))
        }
        (_, Attr::Unit) => Val::Bool(true),
        (FieldKind::Numbered(_, cases), Attr::Int(case, _)) => {
            cases.get(*case as usize).map_or(Val::None, |&case| Val::Case(case.into()))
        }
        (_, Attr::Int(value, _)) => Val::Int(*value),
        (_, Attr::Enum { case, .. }) => Val::Case(*case),
        (FieldKind::Bools, Attr::DenseArray(_, flags)) => Val::list(flags.iter().map(|&flag| flag != 0)),
        (FieldKind::ResultShape, Attr::DenseArray(_, sizes)) => Val::list(sizes.iter().copied().map(Val::size)),
        (_, Attr::DenseArray(_, values)) => Val::list(values.iter().copied()),
        (_, Attr::Array(items)) => Val::list(items.iter().map(|item| from_field(kind, item))),
        _ => Val::from_attr(attr),
    }
}

fn unknown_case(case: &str, cases: &[&str]) -> Stop {
    Stop::mistake(format!("`{case}` is not one of {}", cases.join(", ")))
}

pub(super) fn rows(matrix: &Dense) -> Val {
    let width = matrix.ty().shape().and_then(<[i64]>::last).map_or(1, |&width| width.max(1) as usize);
    matrix
        .to_i64s(1 << 20)
        .map(|entries| Val::list(entries.chunks(width).map(|row| Val::list(row.iter().copied()))))
        .into()
}

/// What a field of this kind says of an op's results, if it speaks of them.
pub(super) fn results_field(kind: FieldKind, results: &[Type]) -> Option<Val> {
    let sizes = |shape: &[i64]| Val::list(shape.iter().copied().map(Val::size));
    match kind {
        FieldKind::ResultTypes => Some(Val::list(results.iter().copied())),
        FieldKind::ResultElem => Some(results.first()?.element().into()),
        FieldKind::ResultShape => Some(results.first()?.shape().map(sizes).into()),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// A field's value, written or by default, or nothing if the op has no such field.
    pub fn field(&mut self, op: Op, name: Name) -> Option<Val> {
        let def = self.library.def(self.module().name(op));
        match self.library.declaration(def) {
            None if def.is_native() => {
                let Some(field) = def.field(name) else {
                    let index = def.regions.iter().position(|region| name == region.name)?;
                    let mut regions = self.module().regions(op).skip(index);
                    return if def.regions[index].variadic {
                        Some(Val::list(regions))
                    } else {
                        regions.next().map(Val::Region)
                    };
                };
                let attr = match (self.access.module().fields(op).get(name), field.kind) {
                    (Some(written), kind) if !field.means_absent(written) => {
                        return Some(match (kind, written) {
                            (FieldKind::Ints, Attr::DenseArray(_, ints)) => self.state.memo.list_of_ints(ints),
                            _ => from_field(kind, written),
                        });
                    }
                    (None, FieldKind::ResultShape) if let Some(first) = self.module().results(op).next() => {
                        return Some(self.shape_of(self.module().ty(first)).into());
                    }
                    _ => field.value(&Site::of(self.module(), op)),
                };
                let absent = if field.kind == FieldKind::Unit { Val::Bool(false) } else { Val::None };
                Some(attr.map_or(absent, |attr| from_field(field.kind, &attr)))
            }
            Some(declaration) => {
                let index = declaration.fields.iter().position(|field| field.name == name)?;
                self.written_field(op, declaration, index).or_else(|| {
                    self.declared_slots(op, declaration).ok()?.into_iter().nth(declaration.sorts.len() + index)
                })
            }
            None => self.module().attr(op, name).map(Val::from_attr),
        }
    }

    pub(super) fn written_field(&self, op: Op, declaration: &Declaration, index: usize) -> Option<Val> {
        let (field, types) = (&declaration.fields[index], self.module().result_types(op));
        match field.kind {
            None => {
                let earlier = declaration.fields[..index].iter().filter(|field| field.kind.is_none()).count();
                let mut regions = self.module().regions(op).skip(earlier);
                if field.variadic { Some(Val::list(regions)) } else { regions.next().map(Val::Region) }
            }
            Some(kind) if kind.is_in_results() => results_field(kind, &types),
            Some(FieldKind::Unit) => Some(self.module().attr(op, field.name).is_some().into()),
            Some(kind) => self.module().attr(op, field.name).map(|attr| from_field(kind, attr)),
        }
    }

    pub fn is_default(&mut self, op: Op, def: &'a OpDef, field: FieldInfo) -> bool {
        let is_written =
            field.kind.is_none_or(FieldKind::is_in_results) || self.module().attr(op, field.name).is_some();
        if !is_written || !field.optional {
            return !is_written;
        }
        match self.library.declaration(def) {
            // Any number of regions is by default none.
            None if field.kind.is_none() && def.regions.iter().any(|region| region.implied.is_some()) => true,
            None if field.kind.is_none() => self.module().regions(op).len() < def.regions.len(),
            None if def.is_native() => {
                def.field(field.name).is_some_and(|field| field.is_default(&Site::of(self.module(), op)))
            }
            Some(declaration) => self.is_declared_default(op, declaration, field.name),
            None => false,
        }
    }

    /// A field, other than those `named`, that a pattern without `..` would drop by omission.
    pub fn first_unusual_field(&mut self, op: Op, def: &'a OpDef, named: impl Fn(Name) -> bool) -> Option<Name> {
        match self.library.declaration(def) {
            None if def.is_native() => {
                let (module, written) = (self.module(), self.module().fields(op));
                let is_unusual = |field: &&Field| match field.absent {
                    _ if named(field.name) => false,
                    Absent::Invalid => written.get(field.name).is_some(),
                    _ if !field.kind.is_in_results() && written.get(field.name).is_none() => false,
                    _ => !field.is_default(&Site::of(module, op)),
                };
                // Any number of regions is by default none.
                let regions = def
                    .regions
                    .iter()
                    .filter(|region| region.implied.is_none())
                    .filter(|region| !region.variadic || module.regions(op).len() >= def.regions.len());
                let unusual = def.fields.iter().find(is_unusual).map(|field| field.name);
                unusual.or_else(|| regions.map(|region| Name::new(region.name)).find(|&name| !named(name)))
            }
            None if self.module().regions(op).len() > 0 => Some("regions".into()),
            None => self.module().fields(op).iter().map(|(name, _)| name).find(|&name| !named(name)),
            Some(_) => {
                let may_be_left_out = |field: &FieldInfo| named(field.name) || field.is_in_results() && !field.optional;
                self.library
                    .fields(def)
                    .find(|field| !may_be_left_out(field) && !self.is_default(op, def, *field))
                    .map(|field| field.name)
            }
        }
    }

    /// What `..rest` carries: fields that are not at their defaults, and discardable attributes.
    pub fn rest_contents(&mut self, rest: &Rest) -> (Fields, Dict) {
        let (op, def) = (rest.op, self.library.def(self.module().name(rest.op)));
        let mut fields = Fields::new();
        for field in self.library.fields(def).filter(|field| !rest.named.contains(&field.name)) {
            if (field.is_in_results() || !self.is_default(op, def, field))
                && let Some(value) = self.field(op, field.name)
            {
                fields.push((field.name, value));
            }
        }
        if def.is_native() && self.module().attrs(op).is_empty() {
            return (fields, Dict::EMPTY);
        }
        if !def.is_known() {
            let properties = self.module().fields(op).iter().filter(|(name, _)| !rest.named.contains(name));
            fields.extend(properties.map(|(name, attr)| (name, Val::from_attr(attr))));
            fields.extend(
                (self.module().regions(op).len() > 0).then(|| ("regions".into(), Val::list(self.module().regions(op)))),
            );
        }
        let attrs = self.module().discardable_attrs(op).filter(|(name, _)| !rest.named.contains(name));
        (fields, attrs.map(|(name, attr)| (name, attr.clone())).collect())
    }

    /// The fields in `rest` that a declared op spells out. Its dialect may print these even at their defaults.
    pub(super) fn spelled_fields(&mut self, rest: &Rest) -> Fields {
        let Some(declaration) = self.library.declaration(self.module().def(rest.op)) else {
            return Fields::new();
        };
        let names = declaration.fields.iter().map(|field| field.name).filter(|name| !rest.named.contains(name));
        let spelled: Vec<Name> = names.filter(|&name| self.module().attr(rest.op, name).is_some()).collect();
        spelled.into_iter().filter_map(|name| Some((name, self.field(rest.op, name)?))).collect()
    }

    /// The attribute for a field of this kind, or nothing if the field is to be left out.
    pub fn to_field(&self, kind: FieldKind, value: &Val) -> Eval<Option<Attr>> {
        if let Val::None = value {
            return Ok(None);
        }
        Ok(Some(match kind {
            FieldKind::Unit => return Ok(self.bool(value)?.then_some(Attr::Unit)),
            FieldKind::Bool => Attr::Bool(self.bool(value)?),
            FieldKind::Int(elem) => Attr::Int(elem.wrap(self.int(value)?), elem),
            FieldKind::Float(kind) => Attr::float(self.float(value)?, kind),
            FieldKind::Str | FieldKind::SymbolName => Attr::Str(self.bytes(value)?.into()),
            FieldKind::Symbol if matches!(value, Val::Outlined(..)) => self.attr(value)?,
            FieldKind::Symbol => Attr::Symbol(self.name(value)?),
            FieldKind::Type | FieldKind::ResultElem => Attr::Type(self.ty(value)?),
            FieldKind::Ints => Attr::DenseArray(Elem::I64, self.ints(value)?[..].into()),
            FieldKind::Array(elem) => dense_array(&self.list(value)?, elem)?,
            FieldKind::List(elem) => {
                Attr::Array(self.list(value)?.iter().map(|item| number_attr(item, elem)).collect::<Eval<_>>()?)
            }
            FieldKind::DenseInts => {
                self.ints(value).map(|ints| Attr::Dense(Dense::from_i64s(&[ints.len() as i64], &ints)))?
            }
            FieldKind::ResultShape => Attr::DenseArray(Elem::I64, self.shape(value)?[..].into()),
            FieldKind::ResultTypes => Attr::Array(self.types(value)?.into_iter().map(Attr::Type).collect()),
            FieldKind::Bools => {
                let flags = self.list(value)?.iter().map(|flag| self.bool(flag).map(i64::from)).collect::<Eval<_>>()?;
                Attr::DenseArray(Elem::Bool, flags)
            }
            // Every such matrix that can be empty is a list of pairs.
            FieldKind::Matrix => self.matrix(value, 2)?,
            FieldKind::Enum(def) => match self.text(value)? {
                case if def.cases.contains(&case) => def.attr(case),
                case => return Err(unknown_case(case, def.cases)),
            },
            FieldKind::Enums(def) => {
                Attr::Array(self.list(value)?.iter().map(|case| Ok(def.attr(self.text(case)?))).collect::<Eval<_>>()?)
            }
            FieldKind::Numbered(elem, cases) => {
                let case = self.text(value)?;
                let number = cases.iter().position(|known| *known == case);
                Attr::Int(number.ok_or_else(|| unknown_case(case, cases))? as i64, elem)
            }
            FieldKind::MatrixOrOther if matches!(value, Val::List(_)) => self.matrix(value, 0)?,
            FieldKind::Elements | FieldKind::Bracketed(_) | FieldKind::Any | FieldKind::MatrixOrOther => {
                self.attr(value)?
            }
        }))
    }

    fn matrix(&self, value: &Val, width_if_empty: usize) -> Eval<Attr> {
        let rows = self.list(value)?.iter().map(|row| self.ints(row)).collect::<Eval<Vec<_>>>()?;
        let width = rows.first().map_or(width_if_empty, |row| row.len());
        if rows.iter().any(|row| row.len() != width) {
            return Err(Stop::mistake("the rows of a matrix differ in length"));
        }
        let entries: Vec<i64> = rows.iter().flatten().copied().collect();
        Ok(Attr::Dense(Dense::from_i64s(&[rows.len() as i64, width as i64], &entries)))
    }
}
