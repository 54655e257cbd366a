//! Some terms, cut loose from all others and numbered afresh, and their values on many inputs at once.

use std::hash::BuildHasher;

use interp::Rng;
use ir::Elem;
use ir::tensor::{Binary, Direction, Order, Scalar, Tensor, Term};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::terms::{Head, Terms, clamped, scalar_of};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub head: Head,
    pub elem: Elem,
    /// Positions of earlier nodes.
    pub operands: SmallVec<[u32; 3]>,
}

/// The same for terms that differ only in the names of their variables.
pub type Nodes = Vec<Node>;

/// It has no dots.
pub struct Formula {
    pub nodes: Nodes,
    pub roots: Vec<usize>,
    /// The term and the type of each variable, in the order of their nodes.
    pub variables: Vec<(Term, Elem)>,
}

impl Formula {
    pub fn of(terms: &Terms, roots: &[Term]) -> Formula {
        let (mut nodes, mut variables, mut places) = (Nodes::new(), Vec::new(), FxHashMap::<Term, u32>::default());
        let mut pending: Vec<(Term, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, is_ready)) = pending.pop() {
            if places.contains_key(&term) {
                continue;
            }
            if !is_ready {
                pending.push((term, true));
                pending.extend(terms.operands(term).iter().rev().map(|&operand| (operand, false)));
                continue;
            }
            let (head, elem) =
                (if let Head::List(_) = terms.head(term) { Head::List(0) } else { terms.head(term) }, terms.elem(term));
            variables.extend((head == Head::Variable).then_some((term, elem)));
            nodes.push(Node { head, elem, operands: terms.operands(term).iter().map(|it| places[it]).collect() });
            places.insert(term, nodes.len() as u32 - 1);
        }
        Formula { nodes, roots: roots.iter().map(|root| places[root] as usize).collect(), variables }
    }

    pub fn has_unknown_function(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.head, Head::Unknown { .. } | Head::Undefined(_)))
    }

    /// The value of each root on each of some rows, from a column for each variable. An unknown function is
    /// taken to be some hash, which is defined everywhere.
    pub fn evaluate(&self, rows: usize, inputs: &[Tensor]) -> Vec<Tensor> {
        let (shape, mut inputs, mut columns) = ([rows as i64], inputs.iter(), Vec::<Tensor>::new());
        for Node { head, elem, operands } in &self.nodes {
            let given: Vec<&Tensor> = operands.iter().map(|&at| &columns[at as usize]).collect();
            let column = match *head {
                Head::Constant(bits) => Tensor::scalar(*elem, scalar_of(*elem, bits)).splat(&shape),
                Head::Variable => inputs.next().expect("each variable has a column").clone(),
                Head::Function(function) => function.apply(&given).expect("a term is well typed"),
                Head::Same => same(given[0], given[1]),
                Head::List(_) if given.is_empty() => Tensor::from_scalars(*elem, &[0], []),
                Head::List(_) => given[0].clone(),
                Head::Pick => {
                    let items = self.items(operands[0], &columns);
                    let indices = given[1].ints().expect("an index is an integer").iter().enumerate();
                    let picked =
                        indices.map(|(row, &index)| items[clamped(given[1].elem(), index, items.len())].get(row));
                    Tensor::from_scalars(*elem, &shape, picked)
                }
                Head::Unknown { function, element } => {
                    let items = self.items(operands[0], &columns);
                    let hash = |row| {
                        items.iter().fold(FxBuildHasher.hash_one((function, element)), |hash, item| {
                            Rng::new(hash ^ bits_of(item.get(row))).bits()
                        })
                    };
                    Tensor::from_scalars(*elem, &shape, (0..rows).map(|row| Scalar::Int(hash(row) as i8 as i64)))
                }
                Head::Undefined(_) => Tensor::scalar(Elem::Bool, Scalar::Int(0)).splat(&shape),
                Head::Dot => unreachable!("dots are expanded first"),
            };
            columns.push(column);
        }
        self.roots.iter().map(|&root| columns[root].clone()).collect()
    }

    fn items<'c>(&self, list: u32, columns: &'c [Tensor]) -> Vec<&'c Tensor> {
        self.nodes[list as usize].operands.iter().map(|&item| &columns[item as usize]).collect_vec()
    }
}

fn bits_of(scalar: Scalar) -> u64 {
    let of_float = |value: f64| if value.is_nan() { f64::NAN } else { value }.to_bits();
    match scalar {
        Scalar::Int(value) => value as u64,
        Scalar::Float(value) => of_float(value),
        Scalar::Complex(value) => of_float(value.re) ^ of_float(value.im).rotate_left(17),
    }
}

fn same(a: &Tensor, b: &Tensor) -> Tensor {
    let compare = |direction, order, a: &Tensor, b| a.compare(direction, order, b).expect("both have one type");
    let equal = compare(Direction::EQ, Order::Total, a, b);
    if !a.elem().is_float() {
        return equal;
    }
    let [ours, theirs] = [a, b].map(|side| compare(Direction::UNORDERED, Order::Partial, side, side));
    equal.logical(Binary::Or, &ours.logical(Binary::And, &theirs))
}
