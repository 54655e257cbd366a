//! Fields, elements and ops, apart from any module.

use ir::tensor::Scalar;
use ir::{Attr, DYNAMIC, Elem, Name, Shape, Type};

/// A value that means the same in any module, and on any thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    /// Leaves a field to its default.
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A size that is not known.
    Dynamic,
    Scalar(Elem, Scalar),
    Case(Name),
    OpName(Name),
    Symbol(Name),
    Type(Type),
    Attr(Attr),
    List(Vec<Plain>),
}

impl Plain {
    pub fn list<T: Into<Plain>>(items: impl IntoIterator<Item = T>) -> Plain {
        Plain::List(items.into_iter().map(Into::into).collect())
    }

    pub fn string(text: &str) -> Plain {
        Plain::Attr(Attr::string(text))
    }

    /// The least or the greatest value of a type.
    pub fn extreme(elem: Elem, greatest: bool) -> Plain {
        let range = elem.int_range();
        match elem {
            Elem::Float(kind) | Elem::Complex(kind) => Plain::Float(
                if kind.has_infinity() { f64::INFINITY } else { kind.max() } * if greatest { 1.0 } else { -1.0 },
            ),
            _ => Plain::Scalar(elem, Scalar::Int(if greatest { *range.end() } else { *range.start() } as i64)),
        }
    }

    /// The integers of a list, or of the lists in it.
    pub fn ints(&self) -> Option<Shape> {
        match self {
            Plain::Int(number) | Plain::Scalar(_, Scalar::Int(number)) => Some(Shape::from_elem(*number, 1)),
            Plain::Dynamic => Some(Shape::from_elem(DYNAMIC, 1)),
            Plain::Attr(attr) => attr.as_ints().map(Shape::from),
            Plain::List(items) => {
                items.iter().try_fold(Shape::new(), |all, item| Some(all.into_iter().chain(item.ints()?).collect()))
            }
            _ => None,
        }
    }
}

impl From<bool> for Plain {
    fn from(value: bool) -> Plain {
        Plain::Bool(value)
    }
}

impl From<i64> for Plain {
    fn from(value: i64) -> Plain {
        Plain::Int(value)
    }
}

impl From<Type> for Plain {
    fn from(value: Type) -> Plain {
        Plain::Type(value)
    }
}

impl<T: Into<Plain>> From<Option<T>> for Plain {
    fn from(option: Option<T>) -> Plain {
        option.map_or(Plain::None, Into::into)
    }
}

/// An op without its operands.
pub struct Sketch {
    pub name: Name,
    pub fields: Vec<(Name, Plain)>,
}

impl Sketch {
    pub fn new<const N: usize>(name: &str, fields: [(&str, Plain); N]) -> Sketch {
        Sketch { name: name.into(), fields: fields.map(|(field, value)| (field.into(), value)).into() }
    }
}
