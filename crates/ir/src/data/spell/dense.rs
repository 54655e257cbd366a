//! `dense<…>` constants.

use std::sync::Arc;

use super::{Spell, SpellAttr};
use crate::data::{Dense, Elem, Sparse, Type};

/// A constant with more elements is written in hexadecimal.
const MOST_DECIMAL_ELEMENTS: usize = 100;

/// How many bytes are turned into digits at a time.
const HEX_CHUNK: usize = 64 << 10;

impl<T: Spell> SpellDense for T {}

pub trait SpellDense: Spell {
    fn dense(&mut self, dense: &Dense) -> &mut Self {
        self.text("dense<").elements(dense).text("> : ").ty(dense.ty())
    }

    fn sparse(&mut self, sparse: &Sparse) -> &mut Self {
        let (indices, values) = (sparse.indices(), sparse.values());
        self.text("sparse<");
        if self.is_summary() && values.stored_count().max(indices.stored_count()) > MOST_DECIMAL_ELEMENTS {
            self.text("…");
        } else if sparse.len() > 0 {
            // One number stands for one index, whatever the rank.
            if indices.ty().shape().is_some_and(|shape| shape.len() == 2 && shape[0] == 1)
                && indices.stored_count() <= 1
            {
                self.int(indices.words().next().unwrap_or_default());
            } else {
                let (count, mut words) = (indices.ty().element_count().unwrap_or_default(), indices.words().cycle());
                self.lists(indices.ty().shape().unwrap_or_default(), count as usize, |p, _| {
                    p.int(words.next().unwrap_or_default());
                });
            }
            self.text(", ").elements(values);
        }
        self.text("> : ").ty(sparse.ty())
    }

    fn elements(&mut self, dense: &Dense) -> &mut Self {
        let (elem, count) = (dense.elem(), dense.stored_count());
        if count <= MOST_DECIMAL_ELEMENTS {
            let mut words = dense.words();
            let mut part = |p: &mut Self| _ = p.number(words.next().unwrap_or_default() as i64, elem);
            self.rows(dense.ty(), count, |p, _| {
                part(p.text_if(elem.is_complex(), "("));
                if elem.is_complex() {
                    part(p.text(","));
                    p.text(")");
                }
            });
        } else if self.is_summary() {
            self.text("…");
        } else if elem == Elem::Bool {
            // In hexadecimal, older MLIR takes only a bit for each and newer MLIR only a byte.
            self.rows(dense.ty(), count, |p, index| _ = p.int(dense.bytes()[index]));
        } else if let Some(digits) = dense.digits() {
            self.text("\"0x").bulk(digits);
            self.text("\"");
        } else {
            self.text("\"0x").hex(dense.bytes()).text("\"");
        }
        self
    }

    fn dense_strings(&mut self, ty: Type, strings: &[Arc<[u8]>]) -> &mut Self {
        self.text("dense<").rows(ty, strings.len(), |p, index| _ = p.string(&strings[index]));
        self.text("> : ").ty(ty)
    }

    /// Writes `count` elements in nested lists, or bare if there is only one.
    fn rows(&mut self, ty: Type, count: usize, element: impl FnMut(&mut Self, usize)) {
        self.lists(if count == 1 { &[] } else { ty.shape().unwrap_or_default() }, count, element);
    }

    fn lists(&mut self, shape: &[i64], count: usize, mut element: impl FnMut(&mut Self, usize)) {
        let row_sizes = shape.iter().rev().scan(1usize, |size, &length| {
            *size = size.saturating_mul(length as usize);
            Some(*size)
        });
        let rows_starting_at = |index: usize| row_sizes.clone().take_while(move |&size| index.is_multiple_of(size));
        for index in 0..count {
            self.text_if(index > 0, ", ").buffer().extend(rows_starting_at(index).map(|_| '['));
            element(self, index);
            self.buffer().extend(rows_starting_at(index + 1).map(|_| ']'));
        }
    }

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        let mut digits = vec![0; 2 * bytes.len().min(HEX_CHUNK)];
        for piece in bytes.chunks(HEX_CHUNK) {
            let digits = &mut digits[..2 * piece.len()];
            self.bulk(faster_hex::hex_encode_upper(piece, digits).expect("there are two digits for each byte"));
        }
        self
    }
}
