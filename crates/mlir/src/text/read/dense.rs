//! `dense<…>` and `sparse<…>` constants. The type is read first, so that elements go straight to their bytes.

use std::sync::Arc;

use ir::{Attr, Dense, Elem, SharedText, Sparse, Type, clear_spare_bits, decode_hex};
use memchr::memchr3;

use super::{Parser, Read};

impl Parser<'_> {
    pub(super) fn dense(&mut self) -> Read<Attr> {
        let start = self.position;
        self.expect("dense")?;
        self.expect("<")?;
        let (contents, (closing, has_strings)) = (self.position, self.dense_end(start)?);
        self.advance_to(closing + 1);
        let ty = self.colon_type()?;
        let end = self.previous_end;
        if ty.is_tensor() && ty.element_count().is_none() {
            return Err(self.error(start, "a constant needs a static shape whose size fits in 64 bits"));
        }
        self.rewind(contents);
        let attr = match (ty.shape(), ty.elem().or(ty.quantized().map(|quantized| quantized.storage))) {
            (Some(_), Some(elem)) => Attr::Dense(self.numbers(ty, elem, has_strings.then_some(closing))?),
            (Some(_), None) if has_strings || contents == closing => {
                let mut strings: Vec<Arc<[u8]>> = Vec::new();
                self.elements(ty, &mut |p| p.string().map(|string| strings.push(string.into())))?;
                let is_splat = strings.iter().all(|string| *string == strings[0]);
                strings.truncate(if is_splat { 1 } else { strings.len() });
                Attr::DenseStrings(ty, strings.into())
            }
            _ => {
                self.rewind(start);
                return self.opaque_attr();
            }
        };
        self.expect(">")?;
        self.advance_to(end);
        Ok(attr)
    }

    pub(super) fn sparse(&mut self) -> Read<Attr> {
        let start = self.position;
        self.expect("sparse")?;
        self.expect("<")?;
        let (contents, (closing, has_strings)) = (self.position, self.dense_end(start)?);
        self.advance_to(closing + 1);
        let (ty, end) = (self.colon_type()?, self.previous_end);
        let (Some(rank), Some(elem)) = (ty.rank(), ty.elem()) else {
            self.rewind(start);
            return self.opaque_attr();
        };
        self.rewind(contents);
        let indices = self.sparse_indices(rank as i64)?;
        let count = indices.ty().shape().unwrap_or_default()[0];
        if contents != closing {
            self.expect(",")?;
        }
        let values = self.numbers(Type::tensor(&[count], elem), elem, has_strings.then_some(closing))?;
        self.expect(">")?;
        self.advance_to(end);
        Sparse::new(ty, indices, values)
            .map(|sparse| Attr::Sparse(sparse.into()))
            .map_err(|fault| self.error(start, fault))
    }

    /// Nothing, one number for all axes of one index, a list of numbers, or a list of lists.
    fn sparse_indices(&mut self, rank: i64) -> Read<Dense> {
        let start = self.position;
        if !self.at("[") {
            let number = if self.at(">") { None } else { Some(self.number(Elem::I64)?) };
            return Ok(Dense::from_i64s(&[number.is_some().into(), rank], number.as_slice()));
        }
        let mut is_flat = false;
        let rows: Vec<Vec<i64>> = self.list("[", "]", |p| {
            is_flat |= !p.at("[");
            if is_flat { Ok(vec![p.number(Elem::I64)?]) } else { p.list("[", "]", |p| p.number(Elem::I64)) }
        })?;
        if rows.iter().any(|row| row.len() as i64 != rank) {
            return Err(self.error(start, format!("each of these indices needs {rank} numbers")));
        }
        Ok(Dense::from_i64s(&[rows.len() as i64, rank][..if is_flat { 1 } else { 2 }], &rows.concat()))
    }

    /// The elements of a `ty`: in hexadecimal up to `hex_end`, if that is given.
    fn numbers(&mut self, ty: Type, elem: Elem, hex_end: Option<usize>) -> Read<Dense> {
        if let Some(closing) = hex_end {
            return self.hex(ty, elem, closing);
        }
        let mut bytes = Vec::new();
        self.elements(ty, &mut |p| p.element(elem, &mut bytes))?;
        Ok(Dense::new(ty, elem, bytes))
    }

    /// The offset of the `>` after the elements, and whether there are strings among them.
    fn dense_end(&self, start: usize) -> Read<(usize, bool)> {
        let (mut offset, mut has_strings) = (self.position, false);
        while let Some(length) = memchr3(b'>', b'"', b'/', &self.text.as_bytes()[offset..]) {
            offset += length;
            match self.byte_at(offset) {
                b'>' => return Ok((offset, has_strings)),
                b'"' => (offset, has_strings) = (self.string_end(offset)?, true),
                _ => offset = self.line_end(offset),
            }
        }
        Err(self.error(start, "this constant is never closed"))
    }

    /// Nothing for an empty tensor, one element for a splat, or nested lists in the type's shape.
    fn elements(&mut self, ty: Type, element: &mut dyn FnMut(&mut Self) -> Read<()>) -> Read<()> {
        match self.peek() {
            b'>' if ty.element_count() == Some(0) => Ok(()),
            b'[' => self.rows(ty, ty.shape().unwrap_or_default(), element),
            _ => element(self),
        }
    }

    fn rows(&mut self, ty: Type, shape: &[i64], element: &mut dyn FnMut(&mut Self) -> Read<()>) -> Read<()> {
        let (start, is_list) = (self.position, self.at("["));
        let (size, inner) = match shape.split_first() {
            None if !is_list => return element(self),
            Some((&size, inner)) if is_list => (size, inner),
            _ => return Err(self.error(start, format!("these elements are not nested as `{ty}` needs"))),
        };
        let mut count = 0;
        self.nested(|p| {
            p.delimited("[", "]", |p| {
                count += 1;
                p.rows(ty, inner, element)
            })
        })?;
        if count != size {
            return Err(self.error(start, format!("this list has {count} elements where `{ty}` needs {size}")));
        }
        Ok(())
    }

    /// Appends one element as a [`Dense`] stores it.
    pub fn element(&mut self, elem: Elem, bytes: &mut Vec<u8>) -> Read<()> {
        if let Elem::Complex(kind) = elem {
            return self.between("(", ")", |p| {
                p.element(Elem::Float(kind), bytes)?;
                p.expect(",")?;
                p.element(Elem::Float(kind), bytes)
            });
        }
        let bits = self.number(elem)? as u64 & u64::MAX >> (64 - elem.bits());
        bytes.extend_from_slice(&bits.to_le_bytes()[..elem.bytes()]);
        Ok(())
    }

    /// `"0x…"`, which is all that comes before `closing`.
    fn hex(&mut self, ty: Type, elem: Elem, closing: usize) -> Read<Dense> {
        let (start, quoted) = (self.position, self.text[self.position..closing].trim_end());
        let fault = |message: String| Box::new(self.report(self.token_at(start), message));
        let digits = quoted.strip_prefix("\"0x").and_then(|rest| rest.strip_suffix('"'));
        let excerpt = |digits: &str| SharedText::new(self.source, start + 3..start + 3 + digits.len());
        if let Some(dense) = digits.and_then(|digits| Dense::from_digits(ty, elem, excerpt(digits))) {
            self.advance_to(closing);
            return Ok(dense);
        }
        let Some(mut bytes) = digits.and_then(decode_hex) else {
            return Err(fault("expected `\"0x…\"` with two hexadecimal digits for each byte".to_owned()));
        };
        let count = ty.element_count().and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
        // Older versions of MLIR pack eight booleans into a byte.
        if elem == Elem::Bool && bytes.len() != count && bytes.len() == count.div_ceil(8) {
            bytes = (0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect();
        }
        if bytes.len() != elem.bytes() && Some(bytes.len()) != count.checked_mul(elem.bytes()) {
            return Err(fault(format!("{} bytes are neither one element of `{ty}` nor all of them", bytes.len())));
        }
        clear_spare_bits(&mut bytes, elem);
        self.advance_to(closing);
        Ok(Dense::new(ty, elem, bytes))
    }
}
