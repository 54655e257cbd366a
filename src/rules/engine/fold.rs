//! The folder, for `fold_constants` and for the rules that count on a fold.
//!
//! An op is folded together with the constant ops that feed it, when the constants that this adds
//! are not much larger than those that it frees. So a broadcast stays as it is, and still folds
//! away on the road to new weights.

use ir::ops::Traits;
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Dense, Elem, FloatKind, Module, Op, Type, Value, edit, name};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Engine, Eval, Sight, Stop};
use crate::ops;

/// A fold may add as many bytes more than it frees as this many of its narrowest numbers take.
const FREE_GROWTH: i64 = 1024;

/// A broadcast or an iota is its own shortest description, unless it has no more elements than this.
const FREE_EXPANSION: i64 = 16;

/// The most unfolded ops that are evaluated along with the one to fold.
const MOST_PENDING_OPS: usize = 16;

/// What a fold may hold on the way, beyond the size of its constants.
const MOST_SCRATCH_ELEMENTS: i64 = 1 << 20;

/// Trained weights come arbitrarily close to zero, so one in this many may lose digits to underflow.
const WEIGHTS_PER_UNDERFLOW: usize = 100;

impl Engine<'_> {
    /// The results of `op`, if they are constants that pay for themselves.
    pub fn fold(&mut self, op: Op) -> Option<Vec<Dense>> {
        if !is_foldable(self.module, op) || self.module.is_unused(op) {
            return None;
        }
        if let Some(splat) = fold_splats(self.module, op) {
            return Some(vec![splat]);
        }
        let subgraph = Subgraph::of(self.module, op)?;
        // Whether it pays depends on what else uses the constants.
        let inputs: Vec<Value> = subgraph.ops.iter().flat_map(|&inner| self.module.operands(inner)).copied().collect();
        inputs.into_iter().for_each(|input| self.see(Sight::Uses(input)));
        subgraph
            .pays(self.module, &subgraph.freed(self.module))
            .then(|| subgraph.evaluate(self.module, |_, _, _| true))?
    }

    /// Whether `value` is a constant that can give way to a changed copy: the folder reads it, and it is small or has
    /// one user.
    pub fn folds(&mut self, value: Value) -> bool {
        self.see(Sight::Uses(value));
        let module = &*self.module;
        constant(module, value).is_some_and(|dense| is_plain(dense.ty()))
            && (size(module, value) <= FREE_GROWTH || module.users(value).all_equal())
    }

    /// The constant that `value` comes to, given that the constants which it is made of go.
    pub fn folded(&mut self, value: Value) -> Eval<Value> {
        let module = &*self.module;
        if constant(module, value).is_some() {
            return Ok(value);
        }
        let op = module.definition(value).filter(|&op| is_foldable(module, op) && module.results(op).len() == 1);
        let fold = |op| {
            let is_moved = ops::traits(module.name(op)).intersects(Traits::MOVES);
            let evaluated = || {
                let subgraph = Subgraph::of(module, op).filter(|subgraph| subgraph.pays(module, &subgraph.ops))?;
                subgraph.evaluate(module, |op, operands, result| stays_in_range(module, op, operands, result))?.pop()
            };
            is_moved.then(|| fold_splats(module, op)).flatten().or_else(evaluated)
        };
        let dense =
            op.and_then(fold).ok_or(Stop::Undefined("a value does not fold, or leaves the range of its type"))?;
        self.build_constant(dense.ty(), Attr::Dense(dense))
    }
}

fn is_plain(ty: Type) -> bool {
    ty.static_shape().is_some() && ty.elem().is_some() && ty.encoding().is_none()
}

/// A constant could not carry on an op's attributes.
fn is_foldable(module: &Module, op: Op) -> bool {
    ops::lookup(module.name(op)).is_some_and(|def| {
        def.traits.intersection(Traits::PURE | Traits::CONSTANT | Traits::BARRIER | Traits::TERMINATOR) == Traits::PURE
            && def.callees.is_empty()
            && def.pure_if.is_none()
            && !matches!(def.kernel, ops::Kernel::None)
    }) && module.attrs(op).is_empty()
        && module.results(op).len() > 0
        && module.results(op).all(|result| is_plain(module.ty(result)))
}

/// Weights with a sharding or the like stay as they are. A splat takes no room wherever it is.
fn constant(module: &Module, value: Value) -> Option<&Dense> {
    let op = module.definition(value)?;
    ops::lookup(module.name(op)).filter(|def| def.traits.contains(Traits::CONSTANT))?;
    let dense = module.fields(op).get(name!("value"))?.as_dense()?;
    let is_directed = module.attrs(op).iter().any(|(name, value)| module.registry.directive(name, value).is_some());
    (dense.ty() == module.ty(value) && dense.ty().elem().is_some() && (!is_directed || dense.is_splat()))
        .then_some(dense)
}

fn size(module: &Module, value: Value) -> i64 {
    module.ty(value).element_count().unwrap_or(i64::MAX)
}

/// Backends pack narrow numbers, but give a boolean a byte.
fn bits(elem: Elem) -> i64 {
    if elem == Elem::Bool { 8 } else { elem.bits().into() }
}

/// Folds without writing a splat out, however large it is.
fn fold_splats(module: &Module, op: Op) -> Option<Dense> {
    let (name, ty) = (module.name(op), module.ty(module.result(op, 0)));
    let first = constant(module, *module.operands(op).first()?).filter(|dense| dense.is_splat())?;
    if ops::traits(name).intersects(Traits::MOVES) {
        return Some(Dense::new(ty, first.elem(), first.bytes().to_vec()));
    }
    let element = |&operand: &Value| {
        constant(module, operand).and_then(|dense| Some(Tensor::scalar(dense.elem(), Scalar::of_splat(dense)?)))
    };
    if !ops::traits(name).contains(Traits::ELEMENTWISE) {
        return None;
    }
    let operands: Vec<Tensor> = module.operands(op).iter().map(element).collect::<Option<_>>()?;
    let scalar = interp::apply(dialects::bundled(), name, module.fields(op), &operands, ty.with_shape(&[]))?;
    Some(Dense::new(ty, scalar.elem(), scalar.to_bytes()))
}

/// Whether an elementwise op on floats neither overflows nor, with less range than `f32`, underflows.
fn stays_in_range(module: &Module, op: Op, operands: &[Tensor], result: &Tensor) -> bool {
    let (Elem::Float(kind), true) = (result.elem(), ops::traits(module.name(op)).contains(Traits::ELEMENTWISE)) else {
        return true;
    };
    if kind.least_normal() <= FloatKind::F32.least_normal() && kind.has_infinity() {
        // An operand may be one element for all.
        let is_finite = |tensor: &Tensor, at: usize| tensor.get(at.min(tensor.len() - 1)).magnitude().is_finite();
        return (0..result.len()).all(|at| is_finite(result, at) || !operands.iter().all(|it| is_finite(it, at)));
    }
    let widen = |operand: &Tensor| if operand.elem().is_float() { operand.convert(Elem::F64) } else { operand.clone() };
    let operands: Vec<Tensor> = operands.iter().map(widen).collect();
    let wide = interp::apply(
        dialects::bundled(),
        module.name(op),
        module.fields(op),
        &operands,
        result.ty().with_element(Elem::F64),
    );
    wide.is_some_and(|wide| {
        let pairs = || wide.scalars().map(Scalar::magnitude).zip(result.scalars().map(Scalar::magnitude));
        let lost_digits = pairs().filter(|&(exact, rounded)| (exact - rounded).abs() > 2.0 * kind.epsilon() * exact);
        pairs().all(|(exact, rounded)| !exact.is_finite() || exact <= kind.max() && (exact == 0.0) == (rounded == 0.0))
            && lost_digits.count() <= result.len() / WEIGHTS_PER_UNDERFLOW
    })
}

/// An op with the constant ops that feed it.
struct Subgraph {
    root: Op,
    /// In the order to evaluate them. The root is last.
    ops: Vec<Op>,
}

impl Subgraph {
    fn of(module: &Module, root: Op) -> Option<Subgraph> {
        let (mut pending, mut unfolded) = (SmallVec::<[Op; 8]>::from_elem(root, 1), 0);
        while let Some(op) = pending.pop() {
            for &operand in module.operands(op).iter().filter(|&&operand| constant(module, operand).is_none()) {
                unfolded += 1;
                pending.push(
                    module.definition(operand).filter(|&op| unfolded <= MOST_PENDING_OPS && is_foldable(module, op))?,
                );
            }
        }
        let ops = edit::in_dependency_order(module, &[module.result(root, 0)], |_| true);
        let is_closed = |&op: &Op| module.regions(op).all(|region| module.captures(region).is_empty());
        ops.iter().all(is_closed).then_some(Subgraph { root, ops })
    }

    /// The ops that nothing would use once the root is gone.
    fn freed(&self, module: &Module) -> Vec<Op> {
        let mut freed = vec![self.root];
        for &op in self.ops.iter().rev().skip(1) {
            if module.results(op).flat_map(|result| module.users(result)).all(|user| freed.contains(&user)) {
                freed.push(op);
            }
        }
        freed
    }

    /// Whether the results take little more room than the constants among `freed`.
    fn pays(&self, module: &Module, freed: &[Op]) -> bool {
        let (root, stored) = (self.root, |&op: &Op| constant(module, module.result(op, 0)));
        let width = |value: Value| module.ty(value).elem().map_or(0, bits);
        let elements = module.results(root).map(|result| size(module, result)).fold(0, i64::saturating_add);
        let added = module.results(root).map(|result| size(module, result).saturating_mul(width(result)));
        let added = added.fold(0, i64::saturating_add);
        let freed: i64 =
            freed.iter().filter_map(stored).map(|dense| dense.stored_count() as i64 * bits(dense.elem())).sum();
        let repeats =
            |&operand| ops::traits(module.name(root)).contains(Traits::REARRANGES) && elements > size(module, operand);
        let expands = module.operands(root).first().is_none_or(repeats);
        let weights =
            self.ops.iter().filter_map(stored).filter(|dense| !dense.is_splat() && dense.elem() != Elem::Bool);
        let narrowest =
            weights.map(|dense| bits(dense.elem())).chain(module.results(root).map(width)).min().unwrap_or(0);
        elements <= FREE_EXPANSION || added <= freed + if expands { 0 } else { FREE_GROWTH * narrowest }
    }

    /// `accepts` sees each op with its operands and its first result.
    fn evaluate(&self, module: &Module, accepts: impl Fn(Op, &[Tensor], &Tensor) -> bool) -> Option<Vec<Dense>> {
        let stored = self.ops.iter().filter_map(|&op| constant(module, module.result(op, 0)));
        let most_elements = MOST_SCRATCH_ELEMENTS + stored.map(|dense| dense.stored_count() as i64).sum::<i64>();
        let mut known: FxHashMap<Value, Tensor> = FxHashMap::default();
        for &op in &self.ops {
            if module.results(op).any(|result| size(module, result) > most_elements) {
                return None;
            }
            let results = match constant(module, module.result(op, 0)) {
                Some(dense) => vec![Tensor::from_dense(dense)],
                None => {
                    let operands: Vec<Tensor> =
                        module.operands(op).iter().map(|operand| known[operand].clone()).collect();
                    interp::fold(module, op, &operands, most_elements)
                        .filter(|results| accepts(op, &operands, &results[0]))?
                }
            };
            known.extend(module.results(op).zip(results));
        }
        module
            .results(self.root)
            .map(|result| known.get(&result).filter(|tensor| tensor.ty() == module.ty(result)).map(Tensor::to_dense))
            .collect()
    }
}
