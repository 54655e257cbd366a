//! Dense constants, kept as bytes so that a weight which no rule reads is never decoded.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Elem, Type};

/// `dense<…> : tensor<…>` of numbers.
///
/// Elements lie in row-major order, little-endian, in [`Elem::bytes`] each, with unused high bits
/// zero. If all are equal only one is stored, so equal constants have equal bytes.
#[derive(Clone, Debug)]
pub struct Dense(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    ty: Type,
    elem: Elem,
    bytes: Vec<u8>,
    hash: OnceLock<u64>,
}

impl Dense {
    /// `bytes` holds one element, for a splat, or all of them. `elem` is the type's own or, where
    /// that is quantized or opaque, the type that stores it.
    pub fn new(ty: Type, elem: Elem, mut bytes: Vec<u8>) -> Dense {
        let width = elem.bytes();
        if ty.element_count() == Some(0) {
            bytes = Vec::new();
        } else if bytes.len() > width && bytes[width..] == bytes[..bytes.len() - width] {
            bytes = bytes[..width].to_vec();
        }
        Dense(Arc::new(Contents { ty, elem, bytes, hash: OnceLock::new() }))
    }

    /// A tensor of `i64`, as attributes such as `padding` are.
    pub fn from_i64s(shape: &[i64], values: &[i64]) -> Dense {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Dense::new(Type::tensor(shape, Elem::I64), Elem::I64, bytes)
    }

    pub fn ty(&self) -> Type {
        self.0.ty
    }

    pub fn elem(&self) -> Elem {
        self.0.elem
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Whether one stored element stands for all. An empty tensor is no splat.
    pub fn is_splat(&self) -> bool {
        self.bytes().len() == self.elem().bytes()
    }

    /// The bits of each stored element, or of each half of a complex one.
    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        let width = self.elem().bytes() / if self.elem().is_complex() { 2 } else { 1 };
        self.bytes().chunks_exact(width).map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// Every element of an integer or boolean constant, if there are at most `limit`.
    pub fn to_i64s(&self, limit: usize) -> Option<Vec<i64>> {
        let (elem, count) = (self.elem(), usize::try_from(self.ty().element_count()?).ok()?);
        (count <= limit && (elem.is_int() || elem == Elem::Bool))
            .then(|| self.words().map(|word| elem.wrap(word as i64)).cycle().take(count).collect())
    }
}

impl PartialEq for Dense {
    fn eq(&self, other: &Dense) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.ty() == other.ty() && self.bytes() == other.bytes()
    }
}

impl Eq for Dense {}

impl Hash for Dense {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(*self.0.hash.get_or_init(|| FxBuildHasher.hash_one((self.ty(), self.bytes()))));
    }
}
