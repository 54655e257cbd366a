//! Integers wrap, so their sums and products are those of a ring, and have a normal form as polynomials.

use std::collections::BTreeMap;
use std::rc::Rc;

use ir::Elem;
use ir::tensor::{Binary, Function, Scalar, Term, Unary};
use itertools::Itertools;

use super::{Normalizer, Zeros, deeply};
use crate::terms::Head;

/// A term that would have more monomials, or one of a higher degree, stays as it is.
const MOST_MONOMIALS: usize = 512;
const HIGHEST_DEGREE: usize = 16;

/// The coefficient of each product of terms.
#[derive(Clone, Default)]
pub(super) struct Polynomial(BTreeMap<Vec<Term>, i64>);

impl Polynomial {
    fn of(factors: Vec<Term>, coefficient: i64) -> Polynomial {
        Polynomial(BTreeMap::from_iter((coefficient != 0).then_some((factors, coefficient))))
    }

    fn add(&mut self, elem: Elem, factors: Vec<Term>, coefficient: i64) {
        let sum = elem.wrap(self.0.remove(&factors).unwrap_or(0).wrapping_add(coefficient));
        self.0.extend((sum != 0).then_some((factors, sum)));
    }

    fn plus(mut self, elem: Elem, other: &Polynomial, sign: i64) -> Option<Polynomial> {
        other.0.iter().for_each(|(factors, it)| self.add(elem, factors.clone(), it.wrapping_mul(sign)));
        (self.0.len() <= MOST_MONOMIALS).then_some(self)
    }

    fn times(&self, elem: Elem, other: &Polynomial) -> Option<Polynomial> {
        (self.0.len() * other.0.len() <= MOST_MONOMIALS).then_some(())?;
        let mut product = Polynomial::default();
        for ((ours, a), (theirs, b)) in itertools::iproduct!(&self.0, &other.0) {
            (ours.len() + theirs.len() <= HIGHEST_DEGREE).then_some(())?;
            product.add(elem, itertools::merge(ours, theirs).copied().collect(), a.wrapping_mul(*b));
        }
        Some(product)
    }
}

impl Normalizer<'_> {
    fn exponent(&self, power: Term) -> Option<i64> {
        let Some(Scalar::Int(exponent @ 0..=8)) = self.terms.as_constant(self.terms.operands(power)[1]) else {
            return None;
        };
        Some(exponent)
    }

    pub(super) fn is_ring_operation(&self, term: Term) -> bool {
        self.terms.elem(term).is_int()
            && match self.terms.head(term) {
                Head::Function(Function::Binary(Binary::Add | Binary::Subtract | Binary::Multiply)) => true,
                Head::Function(Function::Binary(Binary::Power)) => self.exponent(term).is_some(),
                // Cutting off high bits keeps sums and products.
                Head::Function(Function::Convert(to)) => {
                    let from = self.terms.elem(self.terms.operands(term)[0]);
                    from.is_int() && from.bits() >= to.bits()
                }
                head => head == Head::Function(Function::Unary(Unary::Negate)),
            }
    }

    pub(super) fn ring_form(&mut self, term: Term) -> Term {
        let polynomial = self.polynomial(term);
        self.spell(self.terms.elem(term), &polynomial)
    }

    fn polynomial(&mut self, term: Term) -> Rc<Polynomial> {
        if let Some(known) = self.polynomials.get(&term) {
            return Rc::clone(known);
        }
        let polynomial = Rc::new(deeply(|| {
            if self.is_ring_operation(term) && !self.known.contains_key(&term) {
                return self
                    .combine(term)
                    .unwrap_or_else(|| Polynomial::of(vec![self.with_normal_operands(term, Zeros::Signed)], 1));
            }
            let atom = self.normal(term, Zeros::Signed);
            match self.terms.as_constant(atom) {
                Some(Scalar::Int(value)) => Polynomial::of(Vec::new(), value),
                _ if atom != term && self.is_ring_operation(atom) => (*self.polynomial(atom)).clone(),
                _ => Polynomial::of(vec![atom], 1),
            }
        }));
        self.polynomials.insert(term, Rc::clone(&polynomial));
        polynomial
    }

    fn combine(&mut self, term: Term) -> Option<Polynomial> {
        let (elem, operands) = (self.terms.elem(term), self.terms.operands(term).to_vec());
        let (first, last) = (self.polynomial(operands[0]), self.polynomial(operands[operands.len() - 1]));
        match self.terms.head(term) {
            Head::Function(Function::Binary(Binary::Add)) => (*first).clone().plus(elem, &last, 1),
            Head::Function(Function::Binary(Binary::Subtract)) => (*first).clone().plus(elem, &last, -1),
            Head::Function(Function::Binary(Binary::Multiply)) => first.times(elem, &last),
            Head::Function(Function::Binary(_)) => (0..self.exponent(term)?)
                .try_fold(Polynomial::of(Vec::new(), elem.wrap(1)), |power, _| power.times(elem, &first)),
            Head::Function(Function::Convert(_)) => {
                let mut cut = Polynomial::default();
                for (factors, &coefficient) in &first.0 {
                    cut.add(elem, factors.iter().map(|&factor| self.cut(factor, elem)).sorted().collect(), coefficient);
                }
                Some(cut)
            }
            _ => Polynomial::default().plus(elem, &first, -1),
        }
    }

    /// The low bits of a factor, which a conversion from other integers has left as they were.
    fn cut(&mut self, factor: Term, to: Elem) -> Term {
        match (self.terms.head(factor), self.terms.operands(factor)) {
            (Head::Function(Function::Convert(_)), &[source]) if self.terms.elem(source).is_int() => {
                self.terms.convert(source, to)
            }
            _ => self.terms.convert(factor, to),
        }
    }

    fn spell(&mut self, elem: Elem, polynomial: &Polynomial) -> Term {
        let (terms, mut sum) = (&mut *self.terms, None);
        for (factors, &coefficient) in &polynomial.0 {
            // A solver subtracts far more quickly than it multiplies by -1.
            let subtracts = !factors.is_empty() && coefficient >> (elem.bits() - 1) & 1 == 1;
            let size = elem.wrap(if subtracts { coefficient.wrapping_neg() } else { coefficient });
            let scale = (size != 1 || factors.is_empty()).then(|| terms.constant(elem, Scalar::Int(size)));
            let product = factors.iter().copied().chain(scale).reduce(|a, b| terms.binary(Binary::Multiply, a, b));
            sum = product.map(|product| match sum {
                None if subtracts => terms.unary(Unary::Negate, product),
                None => product,
                Some(sum) => terms.binary(if subtracts { Binary::Subtract } else { Binary::Add }, sum, product),
            });
        }
        sum.unwrap_or_else(|| terms.constant(elem, Scalar::Int(0)))
    }
}
