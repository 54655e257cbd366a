//! Elements as reports show them.

use super::{Scalar, Tensor};
use crate::data::{Elem, FloatKind};

impl Tensor {
    /// The element at a row-major position, in the fewest digits that identify it.
    pub fn show_element(&self, position: usize) -> String {
        let float = |value: f64| match self.elem() {
            Elem::F64 | Elem::Complex(FloatKind::F64) => format!("{value:?}"),
            _ => format!("{:?}", value as f32),
        };
        match self.get(position) {
            Scalar::Int(value) if self.elem() == Elem::Bool => (value != 0).to_string(),
            Scalar::Int(value) if self.elem().is_unsigned() => (value as u64).to_string(),
            Scalar::Int(value) => value.to_string(),
            Scalar::Float(value) => float(value),
            Scalar::Complex(value) => format!("({}, {})", float(value.re), float(value.im)),
        }
    }

    /// The index of the element at a row-major position.
    pub fn index_of(&self, position: usize) -> Vec<i64> {
        let strides = self.view().strides;
        strides.iter().zip(self.shape()).map(|(stride, size)| position as i64 / stride % size).collect()
    }
}
