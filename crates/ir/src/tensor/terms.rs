//! Tensors whose elements are terms over unknown inputs.
//!
//! The kernels take them as they take numbers. Movement moves terms, and arithmetic asks an [`Algebra`] for new ones.
//! So an op whose kernel never reads an element has no second, symbolic meaning that could drift from its first.

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Binary, Data, Direction, Order, Scalar, Tensor, Unary};
use crate::data::Elem;

/// Names a term of one [`Algebra`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

/// An elementwise kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Unary(Unary),
    Binary(Binary),
    Compare(Direction, Order),
    Select,
    Convert(Elem),
    /// To a type of the same width.
    Bitcast(Elem),
    Complex,
    Fma,
    ReducePrecision {
        exponent_bits: u32,
        mantissa_bits: u32,
    },
}

/// Makes terms.
pub trait Algebra: Debug + Send + Sync {
    /// A term for each element of a tensor of numbers.
    fn constants(&self, tensor: &Tensor) -> Vec<Term>;

    /// Applies a function to each position of some lists of one length.
    fn map(&self, function: Function, operands: &[&[Term]]) -> Vec<Term>;

    /// One term that stands for several.
    fn list(&self, items: &[Term]) -> Term;

    /// The sum of the products of two lists, as [`Tensor::contract`] computes it.
    fn dot(&self, row: Term, column: Term) -> Term;

    /// The item of a list at an index, which is first moved as little as brings it inside.
    fn pick(&self, list: Term, index: Term) -> Term;

    /// Notes that the run has no defined result where one of these booleans is true.
    fn rule_out(&self, conditions: &[Term]);

    /// Takes back all that has been ruled out.
    fn take_ruled_out(&self) -> Vec<Term>;
}

impl Function {
    /// Nothing if it has no meaning on these operands.
    pub fn apply(self, operands: &[&Tensor]) -> Option<Tensor> {
        match (self, operands) {
            (Function::Unary(op), [x]) => x.unary(op),
            (Function::Binary(op), [a, b]) => a.binary(op, b),
            (Function::Compare(direction, order), [a, b]) => a.compare(direction, order, b),
            (Function::Select, [choice, a, b]) => choice.select(a, b),
            (Function::Convert(to), [x]) => Some(x.convert(to)),
            (Function::Bitcast(to), [x]) => x.bitcast(to, x.shape()),
            (Function::Complex, [re, im]) => re.complex(im),
            (Function::Fma, [a, b, c]) => a.fma(b, c),
            (Function::ReducePrecision { exponent_bits, mantissa_bits }, [x]) => {
                x.reduce_precision(exponent_bits, mantissa_bits)
            }
            _ => None,
        }
    }

    /// The type of its result on operands of these types, if it has a meaning on them.
    pub fn result(self, operands: impl IntoIterator<Item = Elem>) -> Option<Elem> {
        let empty: Vec<Tensor> = operands.into_iter().map(|elem| Tensor::from_scalars(elem, &[0], [])).collect();
        Some(self.apply(&empty.iter().collect::<Vec<_>>())?.elem())
    }

    /// As [`Function::apply`], on operands of one shape of which some hold terms.
    #[cold]
    pub(super) fn on_terms(self, operands: &[&Tensor]) -> Option<Tensor> {
        let (algebra, shape) = (operands.iter().find_map(|operand| operand.algebra())?, operands[0].shape());
        operands.iter().all(|operand| operand.shape() == shape).then_some(())?;
        let elem = self.result(operands.iter().map(|operand| operand.elem()))?;
        let terms: Vec<Cow<'_, [Term]>> = operands.iter().map(|operand| operand.terms_in(&**algebra)).collect();
        let results = algebra.map(self, &terms.iter().map(|terms| &**terms).collect::<Vec<_>>());
        Some(Tensor::of_terms(elem, shape, results, algebra))
    }
}

impl Tensor {
    pub fn of_terms(elem: Elem, shape: &[i64], terms: Vec<Term>, algebra: &Arc<dyn Algebra>) -> Tensor {
        Tensor::new(elem, shape, Data::Terms(terms, Arc::clone(algebra)))
    }

    /// Where its terms come from, if it holds terms.
    #[inline]
    pub fn algebra(&self) -> Option<&Arc<dyn Algebra>> {
        if let Data::Terms(_, algebra) = self.data() { Some(algebra) } else { None }
    }

    #[inline]
    pub fn has_terms(&self) -> bool {
        self.algebra().is_some()
    }

    /// Its terms, or its numbers as terms.
    pub fn terms_in(&self, algebra: &dyn Algebra) -> Cow<'_, [Term]> {
        if let Data::Terms(terms, _) = self.data() { terms.into() } else { algebra.constants(self).into() }
    }

    /// The same elements as terms.
    pub fn lifted(&self, algebra: &Arc<dyn Algebra>) -> Tensor {
        match self.terms_in(&**algebra) {
            Cow::Borrowed(_) => self.clone(),
            Cow::Owned(terms) => Tensor::of_terms(self.elem(), self.shape(), terms, algebra),
        }
    }

    /// Brings this tensor and one that is to be copied into it to one carrier.
    #[inline]
    pub(super) fn level_with<'s>(&mut self, source: &'s Tensor) -> Cow<'s, Tensor> {
        match (self.algebra(), source.algebra()) {
            (Some(algebra), None) => return Cow::Owned(source.lifted(algebra)),
            (None, Some(algebra)) => *self = self.lifted(algebra),
            _ => {}
        }
        Cow::Borrowed(source)
    }

    /// Whether one of these booleans is true, for a kernel whose result is then undefined. Of terms that can't be
    /// said, so the answer is no, and the inputs that would make it yes are ruled out.
    pub fn spoils_run(&self) -> bool {
        if let Data::Terms(conditions, algebra) = self.data() {
            algebra.rule_out(conditions);
        }
        self.ints().is_some_and(|conditions| conditions.contains(&1))
    }

    /// Compares each element with one number.
    pub fn compare_with(&self, direction: Direction, number: Scalar) -> Tensor {
        let number = Tensor::scalar(self.elem(), number).splat(self.shape());
        self.compare(direction, Order::Partial, &number).expect("both have one type")
    }

    /// Combines two tensors of booleans of one shape.
    pub fn logical(&self, op: Binary, other: &Tensor) -> Tensor {
        self.binary(op, other).expect("both hold booleans of one shape")
    }

    /// Takes each element from the candidate that the same element of this tensor of terms names, or from the
    /// nearest one. There is at least one candidate, and all have this shape.
    pub fn pick(&self, candidates: &[Tensor]) -> Tensor {
        let Data::Terms(indices, algebra) = self.data() else { unreachable!("known indices are simply read") };
        let terms: Vec<Cow<'_, [Term]>> = candidates.iter().map(|each| each.terms_in(&**algebra)).collect();
        let pick = |(position, &index): (usize, &Term)| {
            algebra.pick(algebra.list(&terms.iter().map(|terms| terms[position]).collect::<Vec<_>>()), index)
        };
        Tensor::of_terms(candidates[0].elem(), self.shape(), indices.iter().enumerate().map(pick).collect(), algebra)
    }
}
