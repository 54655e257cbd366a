//! Sparse constants. Their types can be of any size, so they are written out only to be run.

use super::{Dense, Elem, Type};

/// `sparse<indices, values> : tensor<…>`: a tensor that is zero but at the indices.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Sparse {
    ty: Type,
    /// A row for each value or, for a vector, perhaps just a number.
    indices: Dense,
    values: Dense,
}

impl Sparse {
    /// The error says what does not fit.
    pub fn new(ty: Type, indices: Dense, values: Dense) -> Result<Sparse, String> {
        let shape = ty.static_shape().filter(|_| ty.element_count().is_some());
        let shape = shape.ok_or("a constant needs a static shape whose size fits in 64 bits")?;
        let (rank, count) = (shape.len() as i64, values.ty().element_count().unwrap_or_default());
        let fits = values.ty() == Type::tensor(&[count], ty.element())
            && (indices.ty() == Type::tensor(&[count, rank], Elem::I64)
                || rank == 1 && indices.ty() == Type::tensor(&[count], Elem::I64));
        if !fits {
            return Err(format!("a sparse `{ty}` needs an index of {rank} numbers for each value"));
        }
        // Only indices that are all alike can be stored as fewer numbers than they have, and any after the first count
        // for nothing.
        if count > 1 && indices.stored_count() <= 1 {
            let first = values.bytes()[..values.elem().bytes()].to_vec();
            let index = Dense::new(Type::tensor(&[1, rank], Elem::I64), Elem::I64, indices.bytes().to_vec());
            return Sparse::new(ty, index, Dense::new(values.ty().with_shape(&[1]), values.elem(), first));
        }
        let mut numbers = indices.words().cycle().zip(shape.iter().cycle()).take((count * rank) as usize);
        if numbers.any(|(index, &size)| index >= size as u64) {
            return Err(format!("an index of a sparse constant is outside `{ty}`"));
        }
        drop(numbers);
        Ok(Sparse { ty, indices, values })
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn indices(&self) -> &Dense {
        &self.indices
    }

    pub fn values(&self) -> &Dense {
        &self.values
    }

    /// How many elements are given.
    pub fn len(&self) -> usize {
        self.values.ty().element_count().unwrap_or_default() as usize
    }

    /// Every element, for which the caller must have room. As in MLIR, the first value at an index counts.
    pub fn to_dense(&self) -> Dense {
        let (shape, width) = (self.ty.shape().unwrap_or_default(), self.values.elem().bytes());
        let mut numbers = self.indices.words().cycle();
        let entries = self.values.bytes().chunks(width).cycle().take(self.len()).map(|value| {
            (
                shape.iter().zip(&mut numbers).fold(0, |outer, (&size, index)| outer * size as usize + index as usize),
                value,
            )
        });
        let mut bytes = vec![0; self.ty.element_count().unwrap_or_default() as usize * width];
        for (position, value) in entries.collect::<Vec<_>>().into_iter().rev() {
            bytes[position * width..][..width].copy_from_slice(value);
        }
        Dense::new(self.ty, self.values.elem(), bytes)
    }
}
