//! Numbers. A literal is read first and given a type afterwards, since the type follows it.

use ir::{Attr, Elem, FloatKind, Sign};
use smallvec::SmallVec;

use super::{Parser, Read};

#[derive(Clone, Copy)]
pub(super) enum Literal {
    Bool(bool),
    /// Saturated, so that one too large for any type stays so.
    Decimal(i128),
    Hex(i128),
    Float(f64),
}

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Read<Literal> {
        let (start, negative) = (self.position, self.peek() == b'-');
        if negative {
            self.advance(1);
        }
        let digits = self.position;
        if !self.peek().is_ascii_digit() {
            self.rewind(start);
            return self.boolean().map(Literal::Bool).map_err(|_| self.expected("a number"));
        }
        let integer = |text: &str, radix| {
            let magnitude = i128::from_str_radix(text, radix).unwrap_or(i128::MAX);
            if negative { -magnitude } else { magnitude }
        };
        if self.rest().starts_with(b"0x") && self.byte_at(digits + 2).is_ascii_hexdigit() {
            let end = self.run_end(digits + 2, |byte| byte.is_ascii_hexdigit());
            self.advance_to(end);
            return Ok(Literal::Hex(integer(&self.text[digits + 2..end], 16)));
        }
        let whole_end = self.digits_end(digits);
        if self.byte_at(whole_end) != b'.' {
            self.advance_to(whole_end);
            return Ok(Literal::Decimal(integer(&self.text[digits..whole_end], 10)));
        }
        let end = self.exponent_end(self.digits_end(whole_end + 1));
        self.advance_to(end);
        let magnitude: f64 = self.text[digits..end].parse().map_err(|_| self.error(start, "this is not a number"))?;
        Ok(Literal::Float(if negative { -magnitude } else { magnitude }))
    }

    pub(super) fn digits_end(&self, offset: usize) -> usize {
        self.run_end(offset, |byte| byte.is_ascii_digit())
    }

    fn exponent_end(&self, offset: usize) -> usize {
        let digits = offset + 1 + usize::from(matches!(self.byte_at(offset + 1), b'+' | b'-'));
        let present = matches!(self.byte_at(offset), b'e' | b'E') && self.byte_at(digits).is_ascii_digit();
        if present { self.digits_end(digits) } else { offset }
    }

    /// The literal that began at `start` as an `elem`: a float's bits, or a wrapped integer.
    pub(super) fn typed(&self, literal: Literal, elem: Elem, start: usize) -> Read<i64> {
        let value = match (literal, elem) {
            (Literal::Bool(value), Elem::Bool) => Some(value.into()),
            (Literal::Float(value), Elem::Float(FloatKind::F32)) => Some((value as f32).to_bits().into()),
            (Literal::Float(value), Elem::Float(kind)) => Some(kind.encode(value) as i64),
            (Literal::Decimal(value), Elem::Float(kind)) => Some(kind.encode(value as f64) as i64),
            (Literal::Hex(bits), Elem::Float(kind)) => (bits >> kind.bits() == 0).then_some(bits as i64),
            (Literal::Decimal(value) | Literal::Hex(value), Elem::Bool | Elem::Int(..) | Elem::Index) => {
                // A signless integer may be written as a signed or an unsigned one.
                let signless = matches!(elem, Elem::Bool | Elem::Int(Sign::Signless, _));
                let either = -(1 << (elem.bits() - 1))..1 << elem.bits();
                let fits = elem.int_range().contains(&value) || signless && either.contains(&value);
                fits.then(|| elem.wrap(value as i64))
            }
            _ => None,
        };
        value.ok_or_else(|| self.error(start, format!("this is not a value of type `{elem}`")))
    }

    /// A number of a known type: a float's bits, or a wrapped integer.
    pub fn number(&mut self, elem: Elem) -> Read<i64> {
        let start = self.position;
        let literal = self.literal()?;
        self.typed(literal, elem, start)
    }

    #[inline]
    pub fn int(&mut self) -> Read<i64> {
        // Most integers are the one digit of an axis.
        if self.peek().is_ascii_digit() && matches!(self.byte_at(self.position + 1), b',' | b']') {
            let digit = self.peek() - b'0';
            self.advance(1);
            return Ok(digit.into());
        }
        self.number(Elem::I64)
    }

    pub fn boolean(&mut self) -> Read<bool> {
        match self.eat("true") {
            true => Ok(true),
            false if self.eat("false") => Ok(false),
            false => Err(self.expected("`true` or `false`")),
        }
    }

    /// `[1, 2]`, as an `array<i64>`.
    pub fn ints(&mut self) -> Read<Attr> {
        let values: SmallVec<[i64; 8]> = self.list("[", "]", Parser::int)?;
        Ok(Attr::DenseArray(Elem::I64, values.as_slice().into()))
    }

    /// `[true, 0]`, as an `array<i1>`.
    pub fn bools(&mut self) -> Read<Attr> {
        let values: Vec<i64> = self.list("[", "]", |p| p.number(Elem::Bool))?;
        Ok(Attr::DenseArray(Elem::Bool, values.into()))
    }
}
