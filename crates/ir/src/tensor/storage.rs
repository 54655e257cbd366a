//! Tensors as the interpreter holds them.

use std::sync::Arc;

use num_complex::Complex64;

use super::round::{narrow, round_f64, widen};
use super::{Algebra, Direction, Order, Term};
use crate::data::{Dense, Elem, FloatKind, Shape, Type, element_count};

/// Elements in row-major order, widened to one of four carriers so that few kernels serve every
/// type. Each element is exactly a value of the tensor's own type.
#[derive(Clone, Debug)]
pub enum Data {
    /// Booleans and integers, extended by [`Elem::wrap`]. A `ui64` holds its bits.
    Int(Vec<i64>),
    /// Every float narrower than `f64`.
    F32(Vec<f32>),
    F64(Vec<f64>),
    Complex(Vec<Complex64>),
    /// Of any type. Only ops with [`Traits::SYMBOLIC`](crate::ops::Traits::SYMBOLIC) are given them.
    Terms(Vec<Term>, Arc<dyn Algebra>),
}

/// One element, in the widest carrier of its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i64),
    Float(f64),
    Complex(Complex64),
}

/// An immutable tensor of known shape. Cloning shares the elements.
#[derive(Debug)]
pub struct Tensor {
    elem: Elem,
    shape: Shape,
    data: Arc<Data>,
}

impl Clone for Tensor {
    /// A derived clone would copy the shape size by size.
    #[inline]
    fn clone(&self) -> Tensor {
        self.reshaped(&self.shape)
    }
}

impl Data {
    pub fn len(&self) -> usize {
        match self {
            Data::Int(values) => values.len(),
            Data::F32(values) => values.len(),
            Data::F64(values) => values.len(),
            Data::Complex(values) => values.len(),
            Data::Terms(terms, _) => terms.len(),
        }
    }
}

impl Scalar {
    pub(super) fn parts(self) -> Complex64 {
        match self {
            Scalar::Int(value) => (value as f64).into(),
            Scalar::Float(value) => value.into(),
            Scalar::Complex(value) => value,
        }
    }

    fn bits(self) -> i64 {
        if let Scalar::Int(value) = self { value } else { self.parts().re as i64 }
    }

    /// The element of a splat.
    pub fn of_splat(dense: &Dense) -> Option<Scalar> {
        let mut words = dense.is_splat().then(|| dense.words())?;
        let first = words.next()?;
        Some(match dense.elem() {
            Elem::Float(kind) => Scalar::Float(kind.decode(first)),
            Elem::Complex(kind) => Scalar::Complex(Complex64::new(kind.decode(first), kind.decode(words.next()?))),
            elem => Scalar::Int(elem.wrap(first as i64)),
        })
    }
}

impl Tensor {
    /// `data` must be in the carrier of `elem`, already rounded or wrapped to it.
    pub fn new(elem: Elem, shape: &[i64], data: Data) -> Tensor {
        debug_assert_eq!(element_count(shape), Some(data.len() as i64));
        Tensor { elem, shape: Shape::from_slice(shape), data: Arc::new(data) }
    }

    /// Rounds or wraps each scalar to `elem`.
    pub fn from_scalars(elem: Elem, shape: &[i64], scalars: impl IntoIterator<Item = Scalar>) -> Tensor {
        let scalars = scalars.into_iter();
        let data = match elem {
            Elem::Float(FloatKind::F64) => Data::F64(scalars.map(|x| x.parts().re).collect()),
            Elem::Float(kind) => Data::F32(scalars.map(|x| narrow(round_f64(kind, x.parts().re))).collect()),
            Elem::Complex(kind) => Data::Complex(
                scalars
                    .map(Scalar::parts)
                    .map(|z| Complex64::new(round_f64(kind, z.re), round_f64(kind, z.im)))
                    .collect(),
            ),
            _ => Data::Int(scalars.map(|x| elem.wrap(x.bits())).collect()),
        };
        Tensor::new(elem, shape, data)
    }

    pub fn scalar(elem: Elem, value: Scalar) -> Tensor {
        Tensor::from_scalars(elem, &[], [value])
    }

    /// Decodes a constant. A splat is expanded, so check its size first.
    pub fn from_dense(dense: &Dense) -> Tensor {
        let (elem, shape) = (dense.elem(), dense.ty().shape().unwrap_or_default());
        match Scalar::of_splat(dense) {
            Some(value) => Tensor::scalar(elem, value).splat(shape),
            None if elem == Elem::F32 => {
                let values = dense.bytes().as_chunks().0.iter().copied().map(f32::from_le_bytes);
                Tensor::new(elem, shape, Data::F32(values.collect()))
            }
            None if elem.bytes() == 1 => Tensor::from_words(elem, shape, dense.bytes().iter().copied().map(u64::from)),
            None => Tensor::from_words(elem, shape, dense.words()),
        }
    }

    /// Decodes the bits of each element, or of each half of a complex one.
    pub(super) fn from_words(elem: Elem, shape: &[i64], words: impl Iterator<Item = u64>) -> Tensor {
        let data = match elem {
            Elem::Float(FloatKind::F64) => Data::F64(words.map(f64::from_bits).collect()),
            Elem::Float(FloatKind::F32) => Data::F32(words.map(|word| f32::from_bits(word as u32)).collect()),
            Elem::Float(FloatKind::BF16) => Data::F32(words.map(|word| f32::from_bits((word as u32) << 16)).collect()),
            Elem::Float(kind) => Data::F32(words.map(|word| narrow(kind.decode(word))).collect()),
            Elem::Complex(kind) => {
                let parts = itertools::Itertools::tuples(words.map(|word| kind.decode(word)));
                Data::Complex(parts.map(|(re, im)| Complex64::new(re, im)).collect())
            }
            _ => Data::Int(words.map(|word| elem.wrap(word as i64)).collect()),
        };
        Tensor::new(elem, shape, data)
    }

    pub fn to_dense(&self) -> Dense {
        Dense::new(self.ty(), self.elem, self.to_bytes())
    }

    /// Every element, laid out as in a [`Dense`].
    pub fn to_bytes(&self) -> Vec<u8> {
        let width = self.elem.part().bytes();
        let mut bytes = Vec::with_capacity(self.len() * self.elem.bytes());
        match width {
            1 => self.for_each_word(|word| bytes.push(word as u8)),
            4 => self.for_each_word(|word| bytes.extend_from_slice(&(word as u32).to_le_bytes())),
            _ => self.for_each_word(|word| bytes.extend_from_slice(&word.to_le_bytes()[..width])),
        }
        bytes
    }

    /// The inverse of [`Tensor::from_words`].
    pub(super) fn for_each_word(&self, mut push: impl FnMut(u64)) {
        let part = self.elem.part();
        match (self.data(), part) {
            (Data::F32(values), Elem::F32) => values.iter().for_each(|x| push(x.to_bits().into())),
            (Data::F32(values), Elem::Float(kind)) => values.iter().for_each(|&x| push(kind.encode(widen(x)))),
            (Data::Complex(values), Elem::Float(kind)) => {
                values.iter().flat_map(|z| [z.re, z.im]).for_each(|x| push(kind.encode(x)));
            }
            (Data::F64(values), _) => values.iter().for_each(|x| push(x.to_bits())),
            (Data::Int(values), _) => {
                let mask = u64::MAX >> (64 - part.bits());
                values.iter().for_each(|&x| push(x as u64 & mask));
            }
            _ => self.scalars().for_each(|x| push(x.bits() as u64 & u64::MAX >> (64 - part.bits()))),
        }
    }

    pub fn elem(&self) -> Elem {
        self.elem
    }

    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn ty(&self) -> Type {
        Type::tensor(&self.shape, self.elem)
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    /// The elements, copied first if they are shared.
    pub fn data_mut(&mut self) -> &mut Data {
        Arc::make_mut(&mut self.data)
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }

    /// The same elements in another shape of as many.
    pub fn reshaped(&self, shape: &[i64]) -> Tensor {
        debug_assert_eq!(element_count(shape), Some(self.len() as i64));
        Tensor { elem: self.elem, shape: Shape::from_slice(shape), data: Arc::clone(&self.data) }
    }

    /// The element at a row-major position.
    pub fn get(&self, position: usize) -> Scalar {
        match self.data() {
            Data::Int(values) => Scalar::Int(values[position]),
            Data::F32(values) => Scalar::Float(widen(values[position])),
            Data::F64(values) => Scalar::Float(values[position]),
            Data::Complex(values) => Scalar::Complex(values[position]),
            Data::Terms(..) => unreachable!("a kernel that takes terms reads no element"),
        }
    }

    pub fn scalars(&self) -> impl ExactSizeIterator<Item = Scalar> + Clone + '_ {
        (0..self.len()).map(|position| self.get(position))
    }

    pub fn has_nan(&self) -> bool {
        self.ints().is_none() && self.scalars().any(|element| element.parts().is_nan())
    }

    /// As [`Tensor::has_nan`], for a kernel whose result is then undefined. See [`Tensor::spoils_run`].
    pub fn nan_spoils_run(&self) -> bool {
        match self.has_terms() {
            true => self.compare(Direction::NE, Order::Partial, self).is_some_and(|is_nan| is_nan.spoils_run()),
            false => self.has_nan(),
        }
    }

    /// Whether two tensors of one type hold the very same elements.
    pub fn has_same_bits(&self, other: &Tensor) -> bool {
        fn same<T: Copy, B: PartialEq>(ours: &[T], theirs: &[T], bits: impl Fn(T) -> B) -> bool {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&a, &b)| bits(a) == bits(b))
        }
        match (self.data(), other.data()) {
            (Data::Int(ours), Data::Int(theirs)) => ours == theirs,
            (Data::F32(ours), Data::F32(theirs)) => same(ours, theirs, f32::to_bits),
            (Data::F64(ours), Data::F64(theirs)) => same(ours, theirs, f64::to_bits),
            (Data::Complex(ours), Data::Complex(theirs)) => same(ours, theirs, |z| [z.re, z.im].map(f64::to_bits)),
            _ => false,
        }
    }

    /// The elements of an integer or boolean tensor.
    pub fn ints(&self) -> Option<&[i64]> {
        if let Data::Int(values) = self.data() { Some(values) } else { None }
    }
}
