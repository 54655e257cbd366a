//! Whether two terms are one function over the reals.
//!
//! Both are evaluated as rational functions at a random point modulo a prime, with every other function replaced by a
//! hash of its arguments. Different functions of degree d agree there with a chance of d in 2^60. A constant that is not
//! finite is a number like any other that is not known.

use std::hash::{BuildHasher, Hash};

use interp::Rng;
use ir::Elem;
use ir::tensor::{Binary, Function, Order, Scalar, Term, Unary};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::normal::is_neutral;
use crate::terms::{Head, Terms, commutes, mirrored, rounds};

/// Drawn at random among the safe primes. Near a power of two, such as 2^61 - 1, it would confuse real constants.
const PRIME: u64 = 0x1E13_815E_3D76_0F2B;

/// The most products that dots may take.
const MOST_PRODUCTS: usize = 300_000_000;

fn add(a: u64, b: u64) -> u64 {
    (a + b) % PRIME
}

fn subtract(a: u64, b: u64) -> u64 {
    add(a, PRIME - b)
}

fn multiply(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn power(base: u64, exponent: i64) -> Option<u64> {
    let exponent = (base != 0 || exponent >= 0).then_some(exponent.rem_euclid(PRIME as i64 - 1))?;
    let bits = (0..64 - exponent.leading_zeros()).rev();
    Some(bits.fold(1, |it, bit| multiply(multiply(it, it), if exponent >> bit & 1 == 1 { base } else { 1 })))
}

fn divide(a: u64, b: u64) -> Option<u64> {
    Some(multiply(a, power(b, -1)?))
}

fn of_float(value: f64) -> Option<u64> {
    let (fraction, exponent) = value.is_finite().then(|| libm::frexp(value))?;
    let whole = libm::scalbn(fraction, 53) as i64;
    Some(multiply(whole.rem_euclid(PRIME as i64) as u64, power(2, i64::from(exponent) - 53)?))
}

fn hash(function: impl Hash, arguments: impl IntoIterator<Item = u64>) -> u64 {
    let start = Rng::new(FxBuildHasher.hash_one(function)).bits();
    arguments.into_iter().fold(start, |hash, argument| Rng::new(hash ^ argument).bits()) % PRIME
}

fn unknown(op: Unary, argument: u64) -> u64 {
    hash(Function::Unary(op), [argument])
}

struct Reals<'t> {
    terms: &'t mut Terms,
    /// Arithmetic with fewer bits of mantissa than this is no rounding, but another function.
    least_precision: u32,
    /// Whether `exp(log(x))` and `sqrt(x) * sqrt(x)` are `x`.
    ignores_domains: bool,
    values: FxHashMap<Term, u64>,
}

fn precision(elem: Elem) -> Option<u32> {
    elem.float_kind().map(|kind| kind.mantissa_bits())
}

/// For each pair, whether it is not known to be equal over the reals. The first of each is the original.
pub fn unequal(terms: &mut Terms, pairs: &[(Term, Term)], ignores_domains: bool) -> Vec<bool> {
    let originals = terms.cone(pairs.iter().map(|pair| pair.0), |_| false);
    let is_rounded =
        |&term: &Term| terms.head(term) == Head::Dot || matches!(terms.head(term), Head::Function(it) if rounds(it));
    let rounded = originals.into_iter().filter(is_rounded).chain(pairs.iter().map(|pair| pair.0));
    let least_precision = rounded.filter_map(|term| precision(terms.elem(term))).min().unwrap_or(u32::MAX);
    let cone = terms.cone(pairs.iter().flat_map(|&(a, b)| [a, b]), |_| false);
    let dots = cone.iter().filter(|&&term| terms.head(term) == Head::Dot);
    if dots.map(|&dot| terms.operands(terms.operands(dot)[0]).len()).sum::<usize>() > MOST_PRODUCTS {
        return vec![true; pairs.len()];
    }
    let mut reals = Reals { terms, least_precision, ignores_domains, values: FxHashMap::default() };
    let mut lists = FxHashMap::default();
    for term in cone {
        let operands: Vec<u64> = reals.terms.operands(term).iter().map(|operand| reals.values[operand]).collect();
        let value = reals.algebraic(term, &operands, &lists).unwrap_or_else(|| reals.hashed(term, operands.clone()));
        reals.values.insert(term, value);
        if let Head::List(_) = reals.terms.head(term) {
            lists.insert(term, operands);
        }
    }
    pairs.iter().map(|(a, b)| reals.values[a] != reals.values[b]).collect()
}

impl Reals<'_> {
    fn hashed(&self, term: Term, mut operands: Vec<u64>) -> u64 {
        let elem = self.terms.elem(term);
        // One real function has the same value in every format.
        let ty = precision(elem).is_none_or(|own| own < self.least_precision).then_some(elem);
        match self.terms.head(term) {
            Head::Variable => hash("variable", [term.0.into()]),
            Head::List(_) => hash("list", operands),
            Head::Function(function) => {
                if commutes(function) {
                    operands.sort_unstable();
                }
                ty.map_or_else(|| hash(function, operands.clone()), |ty| hash((function, ty), operands.clone()))
            }
            head => hash((head, elem), operands),
        }
    }

    /// The value of `op(x)`, if `term` is that.
    fn inside(&self, op: Unary, term: Term) -> Option<u64> {
        let is_it = self.ignores_domains && self.terms.head(term) == Head::Function(Function::Unary(op));
        is_it.then(|| self.values[&self.terms.operands(term)[0]])
    }

    fn algebraic(&mut self, term: Term, values: &[u64], lists: &FxHashMap<Term, Vec<u64>>) -> Option<u64> {
        use {Binary::*, Unary::*};
        let (head, elem, operands) = (self.terms.head(term), self.terms.elem(term), self.terms.operands(term));
        match (head, self.terms.as_constant(term)) {
            (_, Some(Scalar::Float(value))) => return of_float(value),
            (_, Some(Scalar::Int(value))) if elem == Elem::Bool => return Some(value as u64),
            // A mixture with any weights that add up to one. What holds of all of those holds of each choice.
            (Head::Function(Function::Select), _) => {
                return Some(add(values[2], multiply(values[0], subtract(values[1], values[2]))));
            }
            (Head::Pick, _) => {
                let items = &lists[&operands[0]];
                let weighted = items
                    .iter()
                    .enumerate()
                    .map(|(at, &item)| multiply(hash((at, items.len()), [values[1]]), subtract(item, items[0])));
                return Some(weighted.fold(items[0], add));
            }
            (Head::Function(Function::Compare(direction, Order::Partial)), _)
                if self.terms.elem(operands[0]).is_float() =>
            {
                let (a, b, mirror) = (values[0], values[1], mirrored(direction));
                return Some(add(hash(direction, [a, b]), hash(mirror, [b, a])));
            }
            _ => {}
        }
        let is_real = elem.is_float() && precision(elem) >= Some(self.least_precision);
        let is_plain = operands.iter().all(|&operand| self.terms.elem(operand).is_float());
        let (Head::Function(function), true) = (head, elem.is_float() && is_plain) else {
            let [row, column] = (head == Head::Dot && is_real).then(|| [0, 1].map(|side| &lists[&operands[side]]))?;
            return Some(row.iter().zip(column).fold(0, |sum, (&a, &b)| add(sum, multiply(a, b))));
        };
        let (first, last, a, b) = (operands[0], operands[operands.len() - 1], values[0], values[values.len() - 1]);
        Some(match function {
            Function::Binary(op @ (Maximum | Minimum)) => self.extremum(op, [first, last]),
            Function::Unary(Negate) => subtract(0, a),
            Function::Convert(_) if self.is_widening(self.terms.elem(first), elem) => a,
            _ if !is_real => return None,
            Function::Convert(_) => a,
            Function::Binary(Add) => add(a, b),
            Function::Binary(Subtract) => subtract(a, b),
            Function::Binary(Multiply) => self.inside(Sqrt, first).filter(|_| first == last).unwrap_or(multiply(a, b)),
            Function::Binary(Divide) => divide(a, b)?,
            Function::Fma => add(multiply(a, values[1]), b),
            Function::Binary(Power) => match self.terms.as_constant(last)? {
                Scalar::Float(exponent) if exponent.fract() == 0.0 && exponent.abs() <= 64.0 => {
                    power(a, exponent as i64)?
                }
                _ => return None,
            },
            Function::Unary(Exp) => self.inside(Log, first)?,
            Function::Unary(Rsqrt) => divide(1, unknown(Sqrt, a))?,
            Function::Unary(ExpMinusOne) => subtract(unknown(Exp, a), 1),
            Function::Unary(LogPlusOne) => unknown(Log, add(a, 1)),
            Function::Unary(Tanh) => {
                let decay = unknown(Exp, subtract(0, add(a, a)));
                divide(subtract(1, decay), add(1, decay))?
            }
            _ => return None,
        })
    }

    fn is_widening(&self, from: Elem, to: Elem) -> bool {
        from.float_kind().zip(to.float_kind()).is_some_and(|(from, to)| {
            to.has_infinity() && to.mantissa_bits() >= from.mantissa_bits() && to.max() >= from.max()
        })
    }

    /// A sum over the leaves, so that neither their order nor their grouping shows.
    fn extremum(&mut self, op: Binary, operands: [Term; 2]) -> u64 {
        let share = |operand: Term| match self.terms.head(operand) {
            Head::Function(Function::Binary(inner)) if inner == op => self.values[&operand],
            Head::Constant(_) if is_neutral(self.terms, op, operand) => 0,
            _ => hash(op, [self.values[&operand]]),
        };
        operands.map(share).into_iter().fold(0, add)
    }
}
