//! The laws of IEEE floats: signs come out of products, and a zero drops out of a sum where its sign can't show.

use ir::Elem;
use ir::tensor::{Binary, Function, Order, Scalar, Term, Unary};

use super::{Normalizer, Zeros, deeply};
use crate::terms::{Head, is_test};

pub(super) fn is_ieee(elem: Elem) -> bool {
    matches!(elem, Elem::Float(kind) if kind.has_infinity())
}

impl Normalizer<'_> {
    fn value(&self, term: Term) -> Option<f64> {
        if let Some(Scalar::Float(value)) = self.terms.as_constant(term) { Some(value) } else { None }
    }

    /// A term without its sign, and whether that was negative.
    fn unsigned(&mut self, term: Term) -> (Term, bool) {
        match (self.terms.head(term), self.value(term)) {
            (Head::Function(Function::Unary(Unary::Negate)), _) => (self.terms.operands(term)[0], true),
            (_, Some(value)) if value.is_sign_negative() => (self.terms.unary(Unary::Negate, term), true),
            _ => (term, false),
        }
    }

    fn negated_if(&mut self, term: Term, negates: bool) -> Term {
        match self.unsigned(term) {
            _ if !negates => term,
            (size, true) => size,
            (size, false) => self.terms.unary(Unary::Negate, size),
        }
    }

    fn normal_unsigned(&mut self, term: Term, zeros: Zeros) -> (Term, bool) {
        let normal = self.normal(term, zeros);
        self.unsigned(normal)
    }

    pub(super) fn float_form(&mut self, term: Term, zeros: Zeros) -> Option<Term> {
        use Binary::*;
        let (Head::Function(function), elem @ Elem::Float(_)) = (self.terms.head(term), self.terms.elem(term)) else {
            return None;
        };
        let (first, last) = (self.terms.operands(term)[0], *self.terms.operands(term).last()?);
        Some(match function {
            Function::Binary(Power) if self.value(last) == Some(1.0) => self.normal(first, Zeros::Signed),
            Function::Binary(Power) if self.value(last) == Some(0.0) => self.terms.number(elem, Scalar::Int(1)),
            _ if !is_ieee(elem) || !is_ieee(self.terms.elem(first)) => return None,
            Function::Unary(Unary::Negate) => {
                let operand = self.normal(first, zeros);
                self.negated_if(operand, true)
            }
            Function::Unary(even @ (Unary::Abs | Unary::Cos | Unary::Cosh)) => {
                let (size, _) = self.normal_unsigned(first, Zeros::Alike);
                let is_idle = even == Unary::Abs && self.terms.head(size) == self.terms.head(term);
                if is_idle { size } else { self.terms.unary(even, size) }
            }
            Function::Convert(to) => {
                let (size, is_negative) = self.normal_unsigned(first, zeros);
                let converted = self.terms.convert(size, to);
                self.negated_if(converted, is_negative)
            }
            Function::Binary(Add | Subtract) if zeros == Zeros::Signed && self.is_never_negative_zero(term) => {
                let (sum, zero) = (self.normal(term, Zeros::Alike), self.terms.number(elem, Scalar::Int(0)));
                if self.is_never_negative_zero(sum) { sum } else { self.terms.binary(Add, sum, zero) }
            }
            Function::Binary(op @ (Add | Subtract)) => {
                let (a, (b, is_negative)) = (self.normal_unsigned(first, zeros), self.normal_unsigned(last, zeros));
                self.sum([a, (b, is_negative != (op == Subtract))], zeros)
            }
            Function::Binary(op @ (Multiply | Divide)) => {
                let (a, a_is_negative) = self.normal_unsigned(first, zeros);
                let (b, b_is_negative) = self.normal_unsigned(last, if op == Divide { Zeros::Signed } else { zeros });
                let size = match (self.value(a), self.value(b)) {
                    (_, Some(1.0)) => a,
                    (Some(1.0), _) if op == Multiply => b,
                    _ => self.terms.binary(op, a, b),
                };
                self.negated_if(size, a_is_negative != b_is_negative)
            }
            _ => return None,
        })
    }

    fn sum(&mut self, mut addends: [(Term, bool); 2], zeros: Zeros) -> Term {
        addends.sort_unstable();
        let vanishes =
            |(size, is_negative): (Term, bool)| self.value(size) == Some(0.0) && (is_negative || zeros == Zeros::Alike);
        if let Some(zero) = addends.into_iter().position(vanishes) {
            return self.negated_if(addends[1 - zero].0, addends[1 - zero].1);
        }
        // `-a + -b` and `-(a + b)` differ only in the sign of a zero.
        let flips = zeros == Zeros::Alike && addends[0].1;
        let [a, b] = addends.map(|(size, is_negative)| self.negated_if(size, is_negative != flips));
        let sum = self.terms.binary(Binary::Add, a, b);
        self.negated_if(sum, flips)
    }

    /// A sum is -0 only if both its terms are.
    fn is_never_negative_zero(&mut self, term: Term) -> bool {
        if let Some(&known) = self.never_negative_zero.get(&term) {
            return known;
        }
        let (elem, operands) = (self.terms.elem(term), self.terms.operands(term).to_vec());
        let holds = deeply(|| match self.terms.head(term) {
            Head::Constant(bits) => bits != (-0.0f64).to_bits(),
            Head::Dot => elem.bits() >= 32,
            Head::Function(Function::Unary(Unary::Abs | Unary::Exp)) => true,
            Head::Function(Function::Convert(_)) => self.terms.elem(operands[0]).float_kind().is_none(),
            Head::Function(Function::Binary(Binary::Multiply)) => operands[0] == operands[1],
            Head::Function(Function::Binary(Binary::Add)) => operands.iter().any(|&it| self.is_never_negative_zero(it)),
            Head::Function(Function::Binary(Binary::Subtract)) => {
                self.value(operands[1]).is_some_and(|value| value.to_bits() != 0)
                    || self.is_never_negative_zero(operands[0])
            }
            Head::Function(Function::Select) => operands[1..].iter().all(|&it| self.is_never_negative_zero(it)),
            _ => false,
        });
        self.never_negative_zero.insert(term, holds);
        holds
    }

    /// Whether the sign of a zero among the operands of `term` shows, given whether its own does.
    pub(super) fn zeros_in_operands(&self, term: Term, zeros: Zeros) -> Zeros {
        let takes_ieee = || self.terms.operands(term).iter().all(|&operand| is_ieee(self.terms.elem(operand)));
        match self.terms.head(term) {
            Head::List(_) | Head::Pick | Head::Function(Function::Select) if is_ieee(self.terms.elem(term)) => zeros,
            _ if !takes_ieee() => Zeros::Signed,
            Head::Dot | Head::Function(Function::Compare(_, Order::Partial) | Function::Unary(Unary::Exp)) => {
                Zeros::Alike
            }
            Head::Function(Function::Unary(op)) if is_test(op) => Zeros::Alike,
            Head::Function(Function::Convert(to)) if to.float_kind().is_none() => Zeros::Alike,
            Head::Function(Function::Unary(Unary::Sqrt)) => zeros,
            _ => Zeros::Signed,
        }
    }
}
