//! Dense constants, kept as bytes or as their own text, so that a weight which no rule reads is never decoded.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Elem, Resource, SharedText, Type};

/// A constant of this many bytes stays as text, as a blob of any size does, and is hashed by a sample.
const LARGE: usize = 1 << 20;
const SAMPLE: usize = 4093;

/// `dense<…> : tensor<…>` of numbers.
///
/// Elements lie in row-major order, little-endian, in [`Elem::bytes`] each, with unused high bits
/// zero. If all are equal only one is stored, so equal constants have equal bytes. Whether they
/// were written in place or as a `dense_resource` makes no difference to that.
#[derive(Clone, Debug)]
pub struct Dense(Arc<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    ty: Type,
    elem: Elem,
    /// Set from the start, unless there are `digits`.
    bytes: OnceLock<Vec<u8>>,
    digits: Option<Box<SharedText>>,
    /// The blob that it was read from.
    resource: Option<Box<Resource>>,
    hash: OnceLock<u64>,
}

/// Whether `bytes` repeat their first `width`.
fn is_periodic(bytes: &[u8], width: usize) -> bool {
    bytes.len() > width && bytes[width..] == bytes[..bytes.len() - width]
}

/// Decodes in pieces, so that digits are still in the cache after they are checked.
pub fn decode_hex(digits: &str) -> Option<Vec<u8>> {
    const PIECE: usize = 16 << 10;
    let mut bytes = vec![0; digits.len() / 2];
    let mut pieces = digits.as_bytes().chunks(2 * PIECE).zip(bytes.chunks_mut(PIECE));
    let valid =
        digits.len().is_multiple_of(2) && pieces.all(|(digits, bytes)| faster_hex::hex_decode(digits, bytes).is_ok());
    valid.then_some(bytes)
}

/// Zeroes the bits that elements of `elem` do not use.
pub fn clear_spare_bits(bytes: &mut [u8], elem: Elem) {
    let part = if let Elem::Complex(kind) = elem { Elem::Float(kind) } else { elem };
    if let spare @ 1.. = part.bytes() as u32 * 8 - part.bits() {
        bytes.iter_mut().skip(part.bytes() - 1).step_by(part.bytes()).for_each(|top| *top &= u8::MAX >> spare);
    }
}

impl Contents {
    fn of_bytes(ty: Type, elem: Elem, mut bytes: Vec<u8>) -> Contents {
        if ty.element_count() == Some(0) {
            bytes = Vec::new();
        } else if is_periodic(&bytes, elem.bytes()) {
            bytes = bytes[..elem.bytes()].to_vec();
        }
        Contents { ty, elem, bytes: bytes.into(), digits: None, resource: None, hash: OnceLock::new() }
    }

    /// Nothing unless `digits` are all the bytes of a constant that is no splat, just as MLIR would print them.
    fn of_digits(ty: Type, elem: Elem, digits: &SharedText) -> Option<Contents> {
        // Without an early exit the loop is vectorized.
        let is_hex =
            |piece: &[u8]| piece.iter().fold(true, |all, digit| all & matches!(digit, b'0'..=b'9' | b'A'..=b'F'));
        let is_as_printed = Some(digits.len()) == digit_count(ty, elem)
            && elem.bits() as usize == 8 * elem.bytes()
            && !is_periodic(digits.as_bytes(), 2 * elem.bytes())
            && digits.as_bytes().chunks(1 << 16).all(is_hex);
        let (bytes, hash) = (OnceLock::new(), OnceLock::new());
        is_as_printed.then(|| Contents { ty, elem, bytes, digits: Some(digits.clone().into()), resource: None, hash })
    }
}

fn digit_count(ty: Type, elem: Elem) -> Option<usize> {
    usize::try_from(ty.element_count()?).ok()?.checked_mul(2 * elem.bytes())
}

impl Dense {
    /// `bytes` holds one element, for a splat, or all of them. `elem` is the type's own or, where
    /// that is quantized or opaque, the type that stores it.
    pub fn new(ty: Type, elem: Elem, bytes: Vec<u8>) -> Dense {
        Dense(Arc::new(Contents::of_bytes(ty, elem, bytes)))
    }

    /// A large constant that is no splat, if `digits` are all its bytes in hexadecimal, just as MLIR would print them.
    pub fn from_digits(ty: Type, elem: Elem, digits: SharedText) -> Option<Dense> {
        (digits.len() >= 2 * LARGE).then(|| Contents::of_digits(ty, elem, &digits))?.map(Arc::new).map(Dense)
    }

    /// The constant in a blob, if that has every element of `ty` in whole bytes of its own.
    pub(crate) fn from_resource(ty: Type, blob: &Resource) -> Option<Dense> {
        let elem = ty.stored_elem().filter(|_| ty.is_tensor())?;
        let digits = blob.digits().filter(|digits| Some(digits.len()) == digit_count(ty, elem))?;
        let contents = Contents::of_digits(ty, elem, &digits).or_else(|| {
            let is_splat = is_periodic(digits.as_bytes(), 2 * elem.bytes());
            let mut bytes = decode_hex(if is_splat { digits.get(..2 * elem.bytes())? } else { &digits })?;
            // Some take a boolean's lowest bit, and others ask whether its byte is zero.
            if elem == Elem::Bool && bytes.iter().any(|&byte| byte != 0 && byte % 2 == 0) {
                return None;
            }
            clear_spare_bits(&mut bytes, elem);
            Some(Contents::of_bytes(ty, elem, bytes))
        })?;
        Some(Dense(Arc::new(Contents { resource: Some(blob.clone().into()), ..contents })))
    }

    /// The same constant, to be written in place.
    pub fn inlined(&self) -> Dense {
        match self.0.resource {
            Some(_) => Dense(Arc::new(Contents { resource: None, ..Contents::clone(&self.0) })),
            None => self.clone(),
        }
    }

    /// The blob that it was read from.
    pub fn resource(&self) -> Option<&Resource> {
        self.0.resource.as_deref()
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

    /// The text that it came in, if that was kept.
    pub fn digits(&self) -> Option<&str> {
        self.0.digits.as_deref().map(|digits| &**digits)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| self.decode())
    }

    /// As [`Dense::bytes`], but what has to be decoded is not kept.
    pub fn transient_bytes(&self) -> Cow<'_, [u8]> {
        self.0.bytes.get().map_or_else(|| self.decode().into(), Cow::from)
    }

    fn decode(&self) -> Vec<u8> {
        let digits = self.digits().unwrap_or_default().as_bytes();
        let mut bytes = vec![0; digits.len() / 2];
        faster_hex::hex_decode_unchecked(digits, &mut bytes);
        bytes
    }

    /// The length of [`Dense::bytes`], without decoding them.
    #[inline]
    pub fn byte_count(&self) -> usize {
        self.digits().map_or_else(|| self.bytes().len(), |digits| digits.len() / 2)
    }

    fn byte(&self, index: usize) -> u8 {
        let written = self.digits().and_then(|digits| u8::from_str_radix(&digits[2 * index..][..2], 16).ok());
        written.unwrap_or_else(|| self.bytes()[index])
    }

    /// How many elements are stored.
    pub fn stored_count(&self) -> usize {
        self.byte_count() / self.elem().bytes()
    }

    /// Whether one stored element stands for all. An empty tensor is no splat.
    #[inline]
    pub fn is_splat(&self) -> bool {
        self.byte_count() == self.elem().bytes()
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
        let same_elements = || match (self.digits(), other.digits()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.byte_count() == other.byte_count() && self.bytes() == other.bytes(),
        };
        Arc::ptr_eq(&self.0, &other.0) || self.ty() == other.ty() && same_elements()
    }
}

impl Eq for Dense {}

impl Hash for Dense {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(*self.0.hash.get_or_init(|| match self.byte_count() {
            ..LARGE => FxBuildHasher.hash_one((self.ty(), self.transient_bytes())),
            // An odd step meets every byte of an element.
            count => {
                let sample: Vec<u8> = (0..count).step_by((count / SAMPLE) | 1).map(|index| self.byte(index)).collect();
                FxBuildHasher.hash_one((self.ty(), sample))
            }
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_kept_as_text_is_the_one_that_it_spells() {
        let bytes: Vec<u8> = (0..LARGE).map(|index| (index % 251) as u8).collect();
        let (ty, digits) = (Type::tensor(&[LARGE as i64 / 4], Elem::F32), faster_hex::hex_string_upper(&bytes));
        let kept = |digits: String| Dense::from_digits(ty, Elem::F32, digits.into());
        let (lazy, eager) = (kept(digits.clone()).unwrap(), Dense::new(ty, Elem::F32, bytes));
        assert_eq!(FxBuildHasher.hash_one(&lazy), FxBuildHasher.hash_one(&eager));
        assert!(!lazy.is_splat() && lazy.0.bytes.get().is_none());
        assert!(lazy == eager && lazy != kept(digits.replacen("01", "02", 1)).unwrap());
        for other in [digits.to_lowercase(), digits.replacen('A', "G", 1), "0000803F".repeat(LARGE / 4), digits + "00"]
        {
            assert!(kept(other).is_none());
        }
    }

    #[test]
    fn a_blob_is_decoded_only_when_read() {
        for length in [8, LARGE] {
            let bytes: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
            let ty = Type::tensor(&[length as i64 / 4], Elem::F32);
            let blob =
                Resource::blob("w".into(), format!("\"0x04000000{}\"", faster_hex::hex_string_upper(&bytes)).into());
            let (lazy, eager) = (Dense::from_resource(ty, &blob).unwrap(), Dense::new(ty, Elem::F32, bytes));
            assert_eq!(FxBuildHasher.hash_one(&lazy), FxBuildHasher.hash_one(&eager));
            assert!(lazy.0.bytes.get().is_none());
            assert_eq!(lazy, eager);
        }
    }
}
