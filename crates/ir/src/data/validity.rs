//! What a type must satisfy, whichever format it is read from.

use super::{Attr, BOUNDS, DYNAMIC, Quantized, TypeKind};

impl TypeKind {
    /// Says what is wrong with it. The types in it are taken to be valid.
    pub fn validate(&self) -> Result<(), String> {
        match self {
            TypeKind::Tensor { element, .. }
                if matches!(
                    element.kind(),
                    TypeKind::Tensor { .. } | TypeKind::Tuple(_) | TypeKind::Function { .. }
                ) =>
            {
                Err(format!("`{element}` can't be the element type of a tensor"))
            }
            TypeKind::Tensor { shape: Some(shape), encoding: Some(Attr::Struct(name, members)), .. }
                if **name == BOUNDS =>
            {
                let fits = |(&size, &bound): (&i64, &i64)| bound == DYNAMIC || size == DYNAMIC && bound >= 0;
                match members.get("bounds").and_then(Attr::as_ints) {
                    Some(bounds) if bounds.len() != shape.len() || !shape.iter().zip(bounds).all(fits) => {
                        Err("bounds need an entry for each axis, which is `?` where the size is static".into())
                    }
                    _ => Ok(()),
                }
            }
            TypeKind::Quantized(quantized) => quantized.validate(),
            _ => Ok(()),
        }
    }
}

impl Quantized {
    fn validate(&self) -> Result<(), String> {
        let (least, most) = self.storage.int_range().into_inner();
        let (low, high) = (i128::from(self.storage_min), i128::from(self.storage_max));
        if low < least || high > most || low >= high {
            return Err(format!("the storage range must rise, within {least} to {most}"));
        }
        if self.scales.is_empty()
            || self.scales.len() != self.zero_points.len()
            || self.axis.is_some_and(|axis| axis < 0)
        {
            return Err("a quantized axis must not be negative, and needs scales with their zero points".into());
        }
        if !self.scales.iter().map(|&bits| f64::from_bits(bits)).all(|scale| scale > 0.0 && scale.is_finite()) {
            return Err("a scale must be positive and finite".into());
        }
        Ok(())
    }
}
