//! A declared field keeps the encoding that the module gives it, where its declaration leaves that open.

use ir::ops::FieldKind;
use ir::{Attr, Dense, Elem, Name, Type};

use crate::lang::declaration::DeclaredField;
use crate::rewrite::numbers::number_as;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

/// A number as an attribute of this type.
pub(super) fn number_attr(number: &Val, elem: Elem) -> Eval<Attr> {
    let attr = number_as(number, elem).and_then(|scalar| Val::Scalar(elem, scalar).to_attr());
    attr.ok_or(Stop::Undefined("a number does not fit the type of its field"))
}

/// `array<…>` of these numbers.
pub(super) fn dense_array(numbers: &[Val], elem: Elem) -> Eval<Attr> {
    let bits = |number| match number_attr(number, elem)? {
        Attr::Float(bits, _) => Ok(bits as i64),
        attr => Ok(attr.as_int().or(attr.as_bool().map(i64::from)).unwrap_or_default()),
    };
    Ok(Attr::DenseArray(elem, numbers.iter().map(bits).collect::<Eval<_>>()?))
}

impl Evaluator<'_> {
    /// As [`Evaluator::to_field`], for a field of the declared op `op`.
    pub(super) fn encode_declared_field(
        &mut self,
        op: Name,
        field: &DeclaredField,
        kind: FieldKind,
        value: &Val,
    ) -> Eval<Option<Attr>> {
        let example = if field.is_encoded { None } else { self.example(op, field.name) };
        match example.and_then(|example| self.encoded_like(value, &example)) {
            Some(attr) => attr.map(Some),
            None => self.to_field(kind, value),
        }
    }

    /// That field of a matched op of that name, or else of the first in the module.
    fn example(&mut self, name: Name, field: Name) -> Option<Attr> {
        let module = self.module();
        let of = |op| if module.name(op) == name { module.attr(op, field).cloned() } else { None };
        if let Some(example) = self.state.matched.iter().find_map(|matched| of(matched.op)) {
            return Some(example);
        }
        if let Some(example) = self.state.memo.examples.get(&(name, field)) {
            return example.clone();
        }
        let example = module.walk(module.root()).find_map(of);
        self.state.memo.examples.insert((name, field), example.clone());
        example
    }

    /// Gives nothing if `value` has an encoding of its own, or is of another sort than `example`.
    fn encoded_like(&self, value: &Val, example: &Attr) -> Option<Eval<Attr>> {
        let are_plain =
            |items: &[Val]| items.iter().all(|item| matches!(item, Val::Int(_) | Val::Float(_) | Val::Bool(_)));
        Some(match (value, example) {
            (Val::Int(_), Attr::Int(_, elem)) => number_attr(value, *elem),
            (Val::Int(_) | Val::Float(_), Attr::Float(_, kind)) => {
                self.float(value).map(|float| Attr::float(float, *kind))
            }
            (Val::List(items), Attr::DenseArray(elem, _)) if are_plain(items) => dense_array(items, *elem),
            (Val::List(items), Attr::Dense(dense)) if are_plain(items) && dense.ty().rank() == Some(1) => {
                let (elem, shape) = (dense.elem(), [items.len() as i64]);
                let scalars: Option<Vec<_>> = items.iter().map(|item| number_as(item, elem)).collect();
                let bytes = ir::tensor::Tensor::from_scalars(elem, &shape, scalars?).to_bytes();
                Ok(Attr::Dense(Dense::new(Type::tensor(&shape, elem), elem, bytes)))
            }
            (Val::List(items), Attr::Array(examples)) => {
                let items = items.iter().map(|item| self.encoded_like(item, examples.first()?));
                items.collect::<Option<Eval<_>>>()?.map(Attr::Array)
            }
            _ => return None,
        })
    }
}
