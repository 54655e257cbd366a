//! Ops that can give a tensor of any type. They stand between patterns, where rules must see through them.

use ir::{Attr, Dict, Elem, FloatKind, NewOp, Sign, Type, Value, name};
use itertools::Itertools;

use super::weave::Weaver;
use crate::rewrite::Val;

const UNARY: &[&str] = &["negate", "abs", "not", "exponential", "tanh", "sqrt", "sign", "floor", "log"];
const BINARY: &[&str] =
    &["add", "add", "multiply", "multiply", "subtract", "divide", "maximum", "minimum", "and", "xor"];
const ELEMENTS: &[Elem] = &[
    Elem::F32,
    Elem::F64,
    Elem::Float(FloatKind::BF16),
    Elem::Bool,
    Elem::I32,
    Elem::Int(Sign::Signless, 8),
    Elem::Int(Sign::Unsigned, 8),
];

/// No operand grows from a tensor with more elements than this.
const MOST_ELEMENTS: i64 = 256;

fn ints(values: impl IntoIterator<Item = usize>) -> Val {
    Val::list(values.into_iter().map(|value| value as i64))
}

fn sizes(shape: &[i64]) -> Val {
    Val::list(shape.iter().copied())
}

impl Weaver<'_> {
    /// Gives nothing if the op that it chose does not suit `ty`.
    pub fn small_op(&mut self, ty: Type, depth: usize) -> Option<Value> {
        let (shape, elem) = (ty.static_shape()?, ty.elem()?);
        let may_grow = ty.element_count()? <= MOST_ELEMENTS && shape.len() <= 4;
        match self.below(if may_grow { 20 } else { 16 }) {
            0..3 => self.transpose(ty, shape, depth),
            3 | 4 => self.broadcast(ty, shape, depth),
            5 | 6 => self.reshape(ty, shape, depth),
            7 | 8 => self.elementwise(UNARY, 1, ty, depth),
            9..12 => self.elementwise(BINARY, 2, ty, depth),
            12 => {
                let source = ty.with_element(self.pick(ELEMENTS)?);
                let operand = self.value(source, depth);
                self.op("convert", &[operand], &[("elem", Type::from(elem).into())])
            }
            13 if elem == Elem::Bool => {
                let (source, direction) =
                    (ty.with_element(self.pick(ELEMENTS)?), self.pick(&["EQ", "NE", "LT", "GE"])?);
                let operands = [source; 2].map(|ty| self.value(ty, depth));
                self.op("compare", &operands, &[("comparison_direction", Val::Case(direction.into()))])
            }
            13 => {
                let operands = [ty.with_element(Elem::Bool), ty, ty].map(|ty| self.value(ty, depth));
                self.op("select", &operands, &[])
            }
            14 => self.concatenate(ty, shape, depth),
            15 => self.pad(ty, shape, depth),
            16 | 17 => self.slice(ty, shape, depth),
            18 => self.reduce(ty, shape, depth),
            _ => self.dot(ty, shape, depth),
        }
    }

    fn elementwise(&mut self, ops: &[&str], arity: usize, ty: Type, depth: usize) -> Option<Value> {
        let operands = (0..arity).map(|_| self.value(ty, depth)).collect_vec();
        (0..4).find_map(|_| self.pick(ops).and_then(|op| self.op(op, &operands, &[])))
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order = (0..count).collect_vec();
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }

    fn transpose(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (permutation, mut source) = (self.shuffled(shape.len()), shape.to_vec());
        permutation.iter().zip(shape).for_each(|(&axis, &size)| source[axis] = size);
        let operand = self.value(ty.with_shape(&source), depth);
        self.op("transpose", &[operand], &[("permutation", ints(permutation))])
    }

    fn broadcast(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let mut axes = self.shuffled(shape.len());
        axes.truncate(self.below(shape.len() + 1));
        if !self.one_in(3) {
            axes.sort_unstable();
        }
        let source = axes.iter().map(|&axis| if self.one_in(5) { 1 } else { shape[axis] }).collect_vec();
        let operand = self.value(ty.with_shape(&source), depth);
        self.op("broadcast_in_dim", &[operand], &[("broadcast_dimensions", ints(axes)), ("shape", sizes(shape))])
    }

    fn reshape(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (mut source, at) = (shape.to_vec(), self.below(shape.len() + 1));
        match self.below(4) {
            0 => source.retain(|&size| size != 1),
            1 => source.reverse(),
            2 if at + 1 < shape.len() => {
                let next = source.remove(at + 1);
                source[at] *= next;
            }
            _ => source.insert(at, 1),
        }
        let operand = self.value(ty.with_shape(&source), depth);
        self.op("reshape", &[operand], &[("shape", sizes(shape))])
    }

    /// One axis of `shape`, and a size that it could be cut to.
    fn cut(&mut self, shape: &[i64]) -> Option<(usize, i64)> {
        let axis = self.pick(&(0..shape.len()).collect_vec())?;
        Some((axis, self.below(shape[axis] as usize + 1) as i64))
    }

    fn resized(&mut self, ty: Type, axis: usize, size: i64, depth: usize) -> Option<Value> {
        let mut shape = ty.shape()?.to_vec();
        shape[axis] = size;
        Some(self.value(ty.with_shape(&shape), depth))
    }

    fn concatenate(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (axis, size) = self.cut(shape)?;
        let operands = [self.resized(ty, axis, size, depth)?, self.resized(ty, axis, shape[axis] - size, depth)?];
        self.op("concatenate", &operands, &[("dimension", Val::Int(axis as i64))])
    }

    fn pad(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (axis, size) = self.cut(shape)?;
        let low = self.below(3) as i64 - 1;
        let along = |amount| Val::list((0..shape.len()).map(|other| if other == axis { amount } else { 0i64 }));
        let operands = [self.resized(ty, axis, size, depth)?, self.constant(ty.with_shape(&[]))?];
        let edges = [
            ("edge_padding_low", along(low)),
            ("edge_padding_high", along(shape[axis] - size - low)),
            ("interior_padding", along(0)),
        ];
        self.op("pad", &operands, &edges)
    }

    fn slice(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (axis, _) = self.cut(shape)?;
        let (mut starts, mut limits, mut strides) = (vec![0; shape.len()], shape.to_vec(), vec![1; shape.len()]);
        (starts[axis], strides[axis]) = (self.below(3) as i64, self.pick(&[1, 1, 2])?);
        limits[axis] = starts[axis] + strides[axis] * shape[axis];
        let size = limits[axis] + self.below(2) as i64;
        let operand = self.resized(ty, axis, size, depth)?;
        let fields =
            [("start_indices", sizes(&starts)), ("limit_indices", sizes(&limits)), ("strides", sizes(&strides))];
        self.op("slice", &[operand], &fields)
    }

    fn reduce(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (mut source, axis, scalar) = (shape.to_vec(), self.below(shape.len() + 1), ty.with_shape(&[]));
        source.insert(axis, 1 + self.below(3) as i64);
        let (combiner, identity) = self.pick(&[("add", 0), ("add", 0), ("multiply", 1), ("maximum", 0)])?;
        let operands = [self.value(ty.with_shape(&source), depth), self.splat(scalar, identity)?];
        let body = self.block(&[scalar; 2], |weaver, pair| Some(vec![weaver.op(combiner, pair, &[])?]))?;
        let fields = Dict::from_iter([("dimensions", Attr::ints([axis as i64]))]);
        Some(self.with_regions(NewOp { fields, ..NewOp::new(name!("stablehlo.reduce"), &operands, &[ty]) }, &[body]))
    }

    fn dot(&mut self, ty: Type, shape: &[i64], depth: usize) -> Option<Value> {
        let (halves, size) = (shape.split_at(self.below(shape.len() + 1)), 1 + self.below(3) as i64);
        let [(lhs, left), (rhs, right)] = [halves.0, halves.1].map(|free| {
            let (mut source, axis) = (free.to_vec(), self.below(free.len() + 1));
            source.insert(axis, size);
            (self.value(ty.with_shape(&source), depth), ints([axis]))
        });
        self.op("dot_general", &[lhs, rhs], &[("lhs_contracting", left), ("rhs_contracting", right)])
    }
}
