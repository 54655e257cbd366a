//! Normal forms. Every law here keeps each bit of a term's value, so two terms with one normal form are equal.

mod floats;
mod integers;

use std::rc::Rc;

use ir::Elem;
use ir::tensor::{Binary, Direction, Function, Scalar, Term, Unary};
use rustc_hash::FxHashMap;

use self::integers::Polynomial;
use crate::terms::{Head, Terms};

/// Whether the sign of a zero shows where a term is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Zeros {
    Signed,
    Alike,
}

/// Whether a dot stays whole or becomes its sum of products.
#[derive(Clone, Copy, PartialEq)]
pub enum Dots {
    Whole,
    Expanded,
}

pub struct Normalizer<'t> {
    terms: &'t mut Terms,
    dots: Dots,
    /// Terms that are assumed to equal a constant.
    known: FxHashMap<Term, Term>,
    forms: FxHashMap<(Term, Zeros), Term>,
    polynomials: FxHashMap<Term, Rc<Polynomial>>,
    never_negative_zero: FxHashMap<Term, bool>,
}

fn deeply<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 4 << 20, work)
}

impl<'t> Normalizer<'t> {
    pub fn new(terms: &'t mut Terms, dots: Dots) -> Normalizer<'t> {
        let (known, forms, polynomials, never_negative_zero) = Default::default();
        Normalizer { terms, dots, known, forms, polynomials, never_negative_zero }
    }

    /// From here on, forms hold only where these booleans are true.
    pub fn assuming(mut self, given: &[Term]) -> Normalizer<'t> {
        let normal: Vec<Term> = given.iter().map(|&condition| self.normal(condition, Zeros::Signed)).collect();
        for &condition in given.iter().chain(&normal) {
            let is_constant = |term: Term| self.terms.as_constant(term).is_some();
            let (term, value) = match (self.terms.head(condition), self.terms.operands(condition)) {
                (Head::Constant(_), _) => continue,
                (Head::Same, &[a, b]) if is_constant(a) || is_constant(b) => {
                    if is_constant(a) {
                        (b, a)
                    } else {
                        (a, b)
                    }
                }
                (Head::Function(Function::Unary(Unary::Not)), &[denied]) => (denied, self.terms.boolean(false)),
                _ => (condition, self.terms.boolean(true)),
            };
            self.known.insert(term, value);
        }
        Normalizer { known: self.known, ..Normalizer::new(self.terms, self.dots) }
    }

    /// When there is no room for more terms, it gives `term` back.
    pub fn normal(&mut self, term: Term, zeros: Zeros) -> Term {
        if let Some(&form) = self.known.get(&term).or_else(|| self.forms.get(&(term, zeros))) {
            return form;
        }
        if self.terms.operands(term).is_empty() || self.terms.room() == 0 {
            return term;
        }
        let form = deeply(|| self.rewrite(term, zeros));
        let form = self.known.get(&form).copied().unwrap_or(form);
        self.forms.insert((term, zeros), form);
        form
    }

    fn rewrite(&mut self, term: Term, zeros: Zeros) -> Term {
        use Binary::*;
        let elem = self.terms.elem(term);
        match self.terms.head(term) {
            Head::Dot if self.dots == Dots::Expanded || elem.is_complex() => {
                let sum = self.sum_of_products(term);
                self.normal(sum, zeros)
            }
            Head::Function(Function::Binary(op @ (Maximum | Minimum | And | Or))) if !elem.is_complex() => {
                self.set_of(term, op, if floats::is_ieee(elem) { zeros } else { Zeros::Signed })
            }
            Head::Function(_) if self.is_ring_operation(term) => self.ring_form(term),
            _ => self.float_form(term, zeros).unwrap_or_else(|| self.with_normal_operands(term, zeros)),
        }
    }

    fn with_normal_operands(&mut self, term: Term, zeros: Zeros) -> Term {
        let (inner, operands) = (self.zeros_in_operands(term, zeros), self.terms.operands(term).to_vec());
        let operands: Vec<Term> = operands.into_iter().map(|operand| self.normal(operand, inner)).collect();
        self.terms.rebuild(term, &operands)
    }

    /// As the kernel sums: in order from +0, and narrow floats in `f32`.
    fn sum_of_products(&mut self, dot: Term) -> Term {
        let terms = &mut *self.terms;
        let elem = terms.elem(dot);
        let working = if elem.is_float() && elem.bits() < 32 { Elem::F32 } else { elem };
        let [row, column] = [0, 1].map(|side| terms.operands(terms.operands(dot)[side]).to_vec());
        let zero = terms.number(working, Scalar::Int(0));
        let sum = row.into_iter().zip(column).fold(zero, |sum, (a, b)| {
            let [a, b] = [a, b].map(|factor| terms.convert(factor, working));
            let product = terms.binary(Binary::Multiply, a, b);
            terms.binary(Binary::Add, sum, product)
        });
        terms.convert(sum, elem)
    }

    /// For an operation in which neither order, grouping nor repetition shows.
    fn set_of(&mut self, term: Term, op: Binary, zeros: Zeros) -> Term {
        let leaves = |terms: &Terms, roots: Vec<Term>| {
            let is_leaf = |term| terms.head(term) != Head::Function(Function::Binary(op));
            terms.cone(roots, is_leaf).into_iter().filter(|&term| is_leaf(term)).collect::<Vec<Term>>()
        };
        let normal = leaves(self.terms, vec![term]).into_iter().map(|leaf| self.normal(leaf, zeros)).collect();
        let (constants, others): (Vec<Term>, Vec<Term>) =
            leaves(self.terms, normal).into_iter().partition(|&leaf| self.terms.as_constant(leaf).is_some());
        let constant = constants.into_iter().reduce(|a, b| self.terms.binary(op, a, b));
        let constant = constant.filter(|&constant| others.is_empty() || !is_neutral(self.terms, op, constant));
        others.into_iter().chain(constant).reduce(|a, b| self.terms.binary(op, a, b)).expect("there is a leaf")
    }
}

pub(crate) fn is_neutral(terms: &mut Terms, op: Binary, constant: Term) -> bool {
    let elem = terms.elem(constant);
    let neutral = match (op, elem) {
        (Binary::Maximum, Elem::Float(kind)) if kind.has_infinity() => Scalar::Float(f64::NEG_INFINITY),
        (Binary::Minimum, Elem::Float(kind)) if kind.has_infinity() => Scalar::Float(f64::INFINITY),
        (_, Elem::Float(_)) => return false,
        (Binary::Maximum, _) => Scalar::Int(*elem.int_range().start() as i64),
        (Binary::Minimum, _) => Scalar::Int(*elem.int_range().end() as i64),
        (Binary::And, _) => Scalar::Int(-1),
        _ => Scalar::Int(0),
    };
    let is_neutral = terms.compare_with(Direction::EQ, constant, neutral);
    terms.as_boolean(is_neutral) == Some(true)
}
