//! A complex term is always a pair of real ones, so that most of its arithmetic is that of floats.

use ir::Elem;
use ir::tensor::{Binary, Direction, Function, Scalar, Term, Unary};

use crate::terms::{Head, Terms};

impl Terms {
    pub fn parts(&self, term: Term) -> Option<[Term; 2]> {
        (self.head(term) == Head::Function(Function::Complex)).then(|| [0, 1].map(|part| self.operands(term)[part]))
    }

    /// Each complex pair as two real ones.
    pub(crate) fn real_pairs(&self, pairs: &[(Term, Term)]) -> Vec<(Term, Term)> {
        let parts = |&(a, b): &(Term, Term)| {
            self.parts(a).zip(self.parts(b)).map_or(vec![(a, b)], |(a, b)| a.into_iter().zip(b).collect())
        };
        pairs.iter().flat_map(parts).collect()
    }

    /// Any term as it must be kept: a complex one as the pair of its parts.
    pub(crate) fn in_parts(&mut self, whole: Term) -> Term {
        if !self.elem(whole).is_complex() {
            return whole;
        }
        let parts = [Unary::RealPart, Unary::ImaginaryPart].map(|part| self.plain(Function::Unary(part), &[whole]));
        self.plain(Function::Complex, &parts)
    }

    pub(crate) fn pick_parts(&mut self, list: Term, index: Term) -> Term {
        let parts = [0, 1].map(|part| {
            let items: Vec<Term> = self.operands(list).iter().map(|&item| self.operands(item)[part]).collect();
            let list = self.list(&items);
            self.pick(list, index)
        });
        self.plain(Function::Complex, &parts)
    }

    pub(crate) fn apply_complex(&mut self, function: Function, operands: &[Term]) -> Term {
        use Binary::*;
        let pair = |terms: &Terms, at: usize| operands.get(at).and_then(|&operand| terms.parts(operand));
        let parts = match (function, pair(self, 0), pair(self, 1)) {
            (Function::Unary(Unary::RealPart), Some([re, _]), _) => return re,
            (Function::Unary(Unary::ImaginaryPart), Some([_, im]), _) => return im,
            (Function::Unary(Unary::Negate), Some(z), _) => z.map(|part| self.unary(Unary::Negate, part)),
            (Function::Unary(Unary::Conjugate), Some([re, im]), _) => [re, self.unary(Unary::Negate, im)],
            (Function::Unary(Unary::Abs), Some(z), _) => {
                let sizes = z.map(|part| self.unary(Unary::Abs, part));
                let folded = self.plain(Function::Complex, &sizes);
                return self.plain(function, &[folded]);
            }
            (Function::Binary(op @ (Add | Subtract)), Some(z), Some(w)) => {
                [0, 1].map(|at| self.binary(op, z[at], w[at]))
            }
            (Function::Binary(Multiply), Some([a, b]), Some([c, d])) => {
                let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.binary(Multiply, x, y));
                [self.binary(Subtract, ac, bd), self.binary(Add, ad, bc)]
            }
            (Function::Binary(Maximum | Minimum), z, w) if z == w => return operands[0],
            (Function::Select, _, Some(z)) if let Some(w) = pair(self, 2) => {
                [0, 1].map(|at| self.apply(function, &[operands[0], z[at], w[at]]))
            }
            (Function::Convert(to @ Elem::Complex(_)), Some(z), _) => z.map(|part| self.convert(part, to.part())),
            (Function::Convert(to), Some([re, _]), _) => return self.convert(re, to),
            (Function::Convert(to), None, _) => {
                [self.convert(operands[0], to.part()), self.number(to.part(), Scalar::Int(0))]
            }
            // The real parts decide, unless they are equal.
            (Function::Compare(direction, _), Some([a, b]), Some([c, d])) => {
                let choices = [(Direction::EQ, a, c), (direction, b, d), (direction, a, c)];
                let choices = choices.map(|(direction, x, y)| self.compare(direction, x, y));
                return self.apply(Function::Select, &choices);
            }
            _ => {
                let whole = self.plain(function, operands);
                return self.in_parts(whole);
            }
        };
        self.plain(Function::Complex, &parts)
    }
}
