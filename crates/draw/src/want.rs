//! What the user of a value would like it to be.

use ir::{Shape, Type};

use crate::{Elems, Plain};

/// A wish, not a promise: a value that a pattern has bound already is what it is.
#[derive(Clone, Debug, Default)]
pub struct Want {
    pub shape: Option<Shape>,
    /// Where the shape is open: the rank, and the least size of each axis.
    pub least: Option<Shape>,
    pub elems: Elems,
    /// A type that is no tensor.
    pub other: Option<Type>,
    /// The elements, repeated as needed, if it is to be a constant.
    pub contents: Option<Vec<Plain>>,
}

impl Want {
    pub fn of(ty: Type) -> Want {
        let elems = ty.elem().map_or(Elems::ALL, Elems::only);
        let is_plain = ty.static_shape().is_some() && ty.elem().is_some();
        Want { shape: ty.static_shape().map(Shape::from), elems, other: (!is_plain).then_some(ty), ..Want::default() }
    }

    pub fn tensor(shape: &[i64], elems: Elems) -> Want {
        Want { shape: Some(shape.into()), elems, ..Want::default() }
    }

    /// The same elements, in another shape or in any.
    pub fn reshaped(&self, shape: Option<Shape>) -> Want {
        Want { shape, elems: self.elems, ..Want::default() }
    }

    /// The same shape, with other elements.
    pub fn with_elems(&self, elems: Elems) -> Want {
        Want { shape: self.shape.clone(), least: self.least.clone(), elems, ..Want::default() }
    }

    /// Gives up the shape unless it has this rank.
    pub fn of_rank(self, rank: Option<usize>) -> Want {
        let Some(rank) = rank else { return self };
        Want { shape: self.shape.filter(|shape| shape.len() == rank), least: Some(Shape::from_elem(0, rank)), ..self }
    }

    pub fn holding<T: Into<Plain>>(self, contents: impl IntoIterator<Item = T>) -> Want {
        Want { contents: Some(contents.into_iter().map(Into::into).collect()), ..self }
    }

    pub fn admits_all(&self) -> bool {
        matches!(self, Want { shape: None, least: None, elems: Elems::ALL, other: None, .. })
    }

    pub fn admits(&self, ty: Type) -> bool {
        match (self.other, ty.static_shape(), ty.stored_elem()) {
            (Some(other), ..) => ty == other,
            (None, Some(shape), Some(elem)) => {
                let is_enough =
                    |least: &Shape| least.len() == shape.len() && least.iter().zip(shape).all(|(a, b)| a <= b);
                let fits = self.shape.as_ref().map_or(self.least.as_ref().is_none_or(is_enough), |own| **own == *shape);
                fits && (self.elems == Elems::ALL || ty.elem().is_some() && self.elems.contains(elem))
            }
            _ => false,
        }
    }
}
