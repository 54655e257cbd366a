//! Terms: the elements of tensors, as expressions over unknown inputs. Equal expressions are one term.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use indexmap::IndexSet;
use ir::Elem;
use ir::tensor::{Binary, Direction, Function, Order, Scalar, Tensor, Term, Unary};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A term takes about 40 bytes, so these stay well within a gibibyte.
const MOST_TERMS: usize = 8 << 20;

/// What an item of a list counts for.
const ITEMS_PER_TERM: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// An integer as its carrier holds it, or the bits of a float as an `f64`. Never complex.
    Constant(u64),
    /// Never complex.
    Variable,
    Function(Function),
    /// Whether two elements have the same bits, with all NaNs equal.
    Same,
    List(u32),
    /// Of two lists.
    Dot,
    /// Of a list and an index.
    Pick,
    /// One element of what an unknown function gives for a list.
    Unknown {
        function: u32,
        element: u32,
    },
    /// Whether that function is undefined there.
    Undefined(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Node {
    head: Head,
    elem: Elem,
    count: u8,
    operands: [Term; 3],
}

/// A term's operands are older than it is.
#[derive(Debug, Default)]
pub struct Terms {
    nodes: Vec<Node>,
    table: HashTable<Term>,
    lists: IndexSet<Box<[Term]>, FxBuildHasher>,
    listed: usize,
    /// Whether arithmetic on float constants stays unrounded, so that it can be read over the reals.
    pub(crate) keeps_reals: bool,
}

impl Terms {
    pub fn head(&self, term: Term) -> Head {
        self.nodes[term.0 as usize].head
    }

    pub fn elem(&self, term: Term) -> Elem {
        self.nodes[term.0 as usize].elem
    }

    pub fn operands(&self, term: Term) -> &[Term] {
        let node = &self.nodes[term.0 as usize];
        if let Head::List(list) = node.head { &self.lists[list as usize] } else { &node.operands[..node.count.into()] }
    }

    /// Whether it is one float, and not a list of them.
    pub(crate) fn is_real_element(&self, term: Term) -> bool {
        self.elem(term).is_float() && !matches!(self.head(term), Head::List(_))
    }

    /// How many more terms may be made. Whoever makes many asks, and gives up at zero.
    pub(crate) fn room(&self) -> usize {
        MOST_TERMS.saturating_sub(self.nodes.len() + self.listed / ITEMS_PER_TERM)
    }

    pub(crate) fn node(&mut self, head: Head, elem: Elem, given: &[Term]) -> Term {
        let mut node = Node { head, elem, count: given.len() as u8, operands: [Term(0); 3] };
        node.operands[..given.len()].copy_from_slice(given);
        let Terms { nodes, table, .. } = self;
        let hash = |node: &Node| FxBuildHasher.hash_one(node);
        let entry = table.entry(hash(&node), |it| nodes[it.0 as usize] == node, |it| hash(&nodes[it.0 as usize]));
        let term = *entry.or_insert(Term(nodes.len() as u32)).get();
        nodes.extend((term.0 as usize == nodes.len()).then_some(node));
        term
    }

    /// An element that may be anything. It differs from every earlier term.
    pub fn variable(&mut self, elem: Elem) -> Term {
        if elem.is_complex() {
            let parts = [(); 2].map(|()| self.variable(elem.part()));
            return self.node(Head::Function(Function::Complex), elem, &parts);
        }
        self.nodes.push(Node { head: Head::Variable, elem, count: 0, operands: [Term(0); 3] });
        Term(self.nodes.len() as u32 - 1)
    }

    /// `scalar` must be an element of `elem`.
    pub fn constant(&mut self, elem: Elem, scalar: Scalar) -> Term {
        let bits = match scalar {
            Scalar::Int(value) => value as u64,
            Scalar::Float(value) => if value.is_nan() { f64::NAN } else { value }.to_bits(),
            Scalar::Complex(value) => {
                let parts = [value.re, value.im].map(|part| self.constant(elem.part(), Scalar::Float(part)));
                return self.node(Head::Function(Function::Complex), elem, &parts);
            }
        };
        self.node(Head::Constant(bits), elem, &[])
    }

    /// A number, rounded or wrapped to `elem`.
    pub fn number(&mut self, elem: Elem, number: Scalar) -> Term {
        self.constant(elem, Tensor::scalar(elem, number).get(0))
    }

    pub fn boolean(&mut self, value: bool) -> Term {
        self.constant(Elem::Bool, Scalar::Int(value.into()))
    }

    pub fn as_constant(&self, term: Term) -> Option<Scalar> {
        let Head::Constant(bits) = self.head(term) else { return None };
        Some(scalar_of(self.elem(term), bits))
    }

    pub fn as_boolean(&self, term: Term) -> Option<bool> {
        self.as_constant(term).map(|value| value != Scalar::Int(0))
    }

    pub fn list(&mut self, items: &[Term]) -> Term {
        let list = self.lists.get_index_of(items).unwrap_or_else(|| {
            self.listed += items.len();
            self.lists.insert_full(items.into()).0
        });
        self.node(Head::List(list as u32), items.first().map_or(Elem::Bool, |&first| self.elem(first)), &[])
    }

    pub fn unary(&mut self, op: Unary, operand: Term) -> Term {
        self.apply(Function::Unary(op), &[operand])
    }

    pub fn binary(&mut self, op: Binary, lhs: Term, rhs: Term) -> Term {
        self.apply(Function::Binary(op), &[lhs, rhs])
    }

    pub fn convert(&mut self, operand: Term, to: Elem) -> Term {
        self.apply(Function::Convert(to), &[operand])
    }

    pub fn compare(&mut self, direction: Direction, lhs: Term, rhs: Term) -> Term {
        self.apply(Function::Compare(direction, Order::Partial), &[lhs, rhs])
    }

    pub fn compare_with(&mut self, direction: Direction, lhs: Term, number: Scalar) -> Term {
        let rhs = self.number(self.elem(lhs), number);
        self.compare(direction, lhs, rhs)
    }

    /// Integers of any two types, by value.
    pub fn compare_integers(&mut self, direction: Direction, a: Term, b: Term) -> Term {
        const U64: Elem = Elem::Int(ir::Sign::Unsigned, 64);
        let (ours, theirs) = (self.elem(a), self.elem(b));
        let common =
            [ours, theirs, Elem::I64].into_iter().find(|it| it.holds_integers_of(ours) && it.holds_integers_of(theirs));
        let [x, y] = [a, b].map(|side| self.convert(side, common.unwrap_or(U64)));
        let compared = self.compare(direction, x, y);
        if common.is_some() {
            return compared;
        }
        let (signed, outcome) = if ours == U64 { (b, Direction::GT) } else { (a, Direction::LT) };
        let choices = [
            self.compare_with(Direction::LT, signed, Scalar::Int(0)),
            self.boolean(direction.contains(outcome)),
            compared,
        ];
        self.apply(Function::Select, &choices)
    }

    pub fn not(&mut self, condition: Term) -> Term {
        self.unary(Unary::Not, condition)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let start = self.boolean(true);
        conditions.into_iter().fold(start, |all, next| self.binary(Binary::And, all, next))
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let start = self.boolean(false);
        conditions.into_iter().fold(start, |any, next| self.binary(Binary::Or, any, next))
    }

    /// See [`Head::Same`].
    pub fn same(&mut self, a: Term, b: Term) -> Term {
        if let (Some(ours), Some(theirs)) = (self.parts(a), self.parts(b)) {
            let both = [0, 1].map(|part| self.same(ours[part], theirs[part]));
            return self.all(both);
        }
        match (self.as_constant(a), self.as_constant(b)) {
            _ if a == b => self.boolean(true),
            (Some(_), Some(_)) => self.boolean(false),
            _ => self.node(Head::Same, Elem::Bool, &[a.min(b), a.max(b)]),
        }
    }

    pub fn dot(&mut self, row: Term, column: Term) -> Term {
        let sum = self.node(Head::Dot, self.elem(row), &[row.min(column), row.max(column)]);
        self.in_parts(sum)
    }

    pub fn pick(&mut self, list: Term, index: Term) -> Term {
        let items = self.operands(list);
        match self.as_constant(index) {
            Some(Scalar::Int(at)) => items[clamped(self.elem(index), at, items.len())],
            _ if items.iter().all(|&item| item == items[0]) => items[0],
            _ if self.elem(list).is_complex() => self.pick_parts(list, index),
            _ => self.node(Head::Pick, self.elem(list), &[list, index]),
        }
    }

    /// `function` must have a meaning on these operands.
    pub fn apply(&mut self, function: Function, operands: &[Term]) -> Term {
        use Binary::*;
        let first = self.elem(operands[0]);
        if operands.iter().any(|&operand| self.elem(operand).is_complex())
            || matches!(function, Function::Convert(Elem::Complex(_)))
        {
            return self.apply_complex(function, operands);
        }
        if let Some(folded) = self.fold(function, operands) {
            return folded;
        }
        let is_not = |terms: &Terms, term| terms.head(term) == Head::Function(Function::Unary(Unary::Not));
        match (function, operands) {
            (Function::Convert(to) | Function::Bitcast(to), &[x]) if to == first => x,
            (Function::Unary(Unary::RealPart | Unary::Conjugate), &[x]) => x,
            (Function::Unary(Unary::ImaginaryPart), _) => self.number(first, Scalar::Int(0)),
            (Function::Unary(Unary::Not), &[x]) if is_not(self, x) => self.operands(x)[0],
            (Function::Select, &[_, a, b]) if a == b => a,
            (Function::Select, &[choice, a, b]) if let Some(known) = self.as_boolean(choice) => {
                if known {
                    a
                } else {
                    b
                }
            }
            (Function::Select, &[choice, a, b]) if is_not(self, choice) => {
                self.apply(function, &[self.operands(choice)[0], b, a])
            }
            (Function::Binary(Add | Maximum), &[a, b]) if first == Elem::Bool => self.binary(Or, a, b),
            (Function::Binary(Multiply | Minimum), &[a, b]) if first == Elem::Bool => self.binary(And, a, b),
            (Function::Binary(op @ (And | Or)), &[a, b]) if first == Elem::Bool && self.as_boolean(a).is_some() => {
                if self.as_boolean(a) == Some(op == And) {
                    b
                } else {
                    a
                }
            }
            (Function::Binary(op @ (And | Or)), &[a, b]) if first == Elem::Bool && self.as_boolean(b).is_some() => {
                self.binary(op, b, a)
            }
            (Function::Compare(direction, order), &[a, b]) if a > b => {
                self.plain(Function::Compare(mirrored(direction), order), &[b, a])
            }
            _ => self.plain(function, operands),
        }
    }

    /// With no law but that some functions commute.
    pub(crate) fn plain(&mut self, function: Function, operands: &[Term]) -> Term {
        let first = self.elem(operands[0]);
        let elem = match function {
            Function::Compare(..) => Elem::Bool,
            Function::Unary(op) if is_test(op) => Elem::Bool,
            Function::Unary(Unary::Abs | Unary::RealPart | Unary::ImaginaryPart) => first.part(),
            Function::Select => self.elem(operands[1]),
            Function::Convert(to) | Function::Bitcast(to) => to,
            Function::Complex => first.float_kind().map_or(first, Elem::Complex),
            _ => first,
        };
        match *operands {
            [a, b] if a > b && commutes(function) => self.node(Head::Function(function), elem, &[b, a]),
            _ => self.node(Head::Function(function), elem, operands),
        }
    }

    fn fold(&mut self, function: Function, operands: &[Term]) -> Option<Term> {
        operands.iter().all(|&operand| self.as_constant(operand).is_some()).then_some(())?;
        let tensor = |&operand: &Term| Some(Tensor::scalar(self.elem(operand), self.as_constant(operand)?));
        let tensors: SmallVec<[Tensor; 3]> = operands.iter().map(tensor).collect::<Option<_>>()?;
        let result = function.apply(&tensors.iter().collect::<SmallVec<[_; 3]>>())?;
        let is_exact = || match function {
            Function::Convert(_) => result.convert(tensors[0].elem()).has_same_bits(&tensors[0]),
            _ => !rounds(function),
        };
        (!self.keeps_reals || !result.elem().is_float() || is_exact())
            .then(|| self.constant(result.elem(), result.get(0)))
    }

    /// A term with the head of `term`, on other operands.
    pub(crate) fn rebuild(&mut self, term: Term, operands: &[Term]) -> Term {
        match self.head(term) {
            _ if operands == self.operands(term) => term,
            Head::Function(function) => self.apply(function, operands),
            Head::Same => self.same(operands[0], operands[1]),
            Head::List(_) => self.list(operands),
            Head::Dot => self.dot(operands[0], operands[1]),
            Head::Pick => self.pick(operands[0], operands[1]),
            head => {
                let rebuilt = self.node(head, self.elem(term), operands);
                self.in_parts(rebuilt)
            }
        }
    }

    /// The roots and all that they are made of, oldest first. It does not look inside a term that `stops`.
    pub(crate) fn cone(&self, roots: impl IntoIterator<Item = Term>, stops: impl Fn(Term) -> bool) -> Vec<Term> {
        let (mut pending, mut seen): (Vec<Term>, _) = (roots.into_iter().collect(), FxHashSet::default());
        while let Some(term) = pending.pop() {
            if seen.insert(term) && !stops(term) {
                pending.extend(self.operands(term));
            }
        }
        let mut cone: Vec<Term> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// The roots with some terms replaced by others.
    pub fn substitute(&mut self, roots: &[Term], replaced: &FxHashMap<Term, Term>) -> Vec<Term> {
        let mut new = FxHashMap::default();
        for term in self.cone(roots.iter().copied(), |term| replaced.contains_key(&term)) {
            let rebuilt = replaced.get(&term).copied().unwrap_or_else(|| {
                let operands: Vec<Term> = self.operands(term).iter().map(|operand| new[operand]).collect();
                self.rebuild(term, &operands)
            });
            new.insert(term, rebuilt);
        }
        roots.iter().map(|root| new[root]).collect()
    }
}

pub(crate) fn scalar_of(elem: Elem, bits: u64) -> Scalar {
    if elem.is_float() { Scalar::Float(f64::from_bits(bits)) } else { Scalar::Int(bits as i64) }
}

/// The position among `count` items that is nearest to an index of this type.
pub(crate) fn clamped(elem: Elem, index: i64, count: usize) -> usize {
    (if index < 0 && !elem.is_unsigned() { 0 } else { index as usize }).min(count - 1)
}

pub(crate) fn mirrored(direction: Direction) -> Direction {
    let mut mirrored = direction;
    mirrored.set(Direction::LT, direction.contains(Direction::GT));
    mirrored.set(Direction::GT, direction.contains(Direction::LT));
    mirrored
}

pub(crate) fn is_test(op: Unary) -> bool {
    matches!(op, Unary::IsFinite | Unary::IsInfinite | Unary::IsPositiveInfinity | Unary::IsNegativeInfinity)
}

pub(crate) fn commutes(function: Function) -> bool {
    use Binary::*;
    matches!(function, Function::Binary(Add | Multiply | Maximum | Minimum | And | Or | Xor | MultiplyHigh))
}

/// Whether a float that it gives may have been rounded.
pub(crate) fn rounds(function: Function) -> bool {
    !matches!(
        function,
        Function::Select
            | Function::Complex
            | Function::Bitcast(_)
            | Function::Unary(Unary::Negate | Unary::Abs | Unary::RealPart | Unary::ImaginaryPart)
            | Function::Binary(Binary::Maximum | Binary::Minimum)
    )
}
