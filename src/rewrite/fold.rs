//! The folder, for `fold_constants` and for the rules that count on a fold.
//!
//! An op is folded together with the constant ops that feed it, when the constants that this adds
//! are not much larger than those that it frees. So a broadcast stays as it is, and still folds
//! away on the road to new weights.

use ir::ops::{Kernel, Traits};
use ir::tensor::{Scalar, Tensor};
use ir::{Dense, Elem, FloatKind, Module, Op, Type, Value, edit};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Read, ReadSet, meanings};
use crate::lang::Library;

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

/// Folds native ops by their kernels, and declared ops by their meanings.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub library: &'a Library,
    pub module: &'a Module,
}

impl Folder<'_> {
    /// The results of `op`, if they are constants that pay for themselves.
    pub fn fold(self, op: Op, reads: &mut ReadSet) -> Option<Vec<Dense>> {
        let module = self.module;
        if !self.is_foldable(op) || module.is_unused(op) {
            return None;
        }
        if let Some(splat) = fold_splats(module, op) {
            return Some(vec![splat]);
        }
        let subgraph = Subgraph::of(self, op)?;
        // Whether it pays depends on what else uses the constants.
        subgraph.ops.iter().flat_map(|&inner| module.operands(inner)).for_each(|&input| reads.add(Read::Uses(input)));
        let results =
            subgraph.pays(module, &subgraph.freed(module)).then(|| subgraph.evaluate(self, |_, _, _| true))?;
        results.filter(|results| !subgraph.is_identity_mask(module, &results[0]))
    }

    /// Whether `value` is a constant that can give way to a changed copy: the folder reads it, and it is small or has
    /// one user.
    pub fn may_change(self, value: Value) -> bool {
        constant(self.module, value).is_some_and(|dense| is_plain(dense.ty()))
            && (size(self.module, value) <= FREE_GROWTH || self.module.users(value).all_equal())
    }

    pub fn is_folded(self, value: Value) -> bool {
        constant(self.module, value).is_some()
    }

    /// The constant that `value` comes to, given that the constants which it is made of go.
    pub fn folded(self, value: Value) -> Option<Dense> {
        let module = self.module;
        let op = module.definition(value).filter(|&op| self.is_foldable(op) && module.results(op).len() == 1)?;
        module.traits(op).intersects(Traits::MOVES).then(|| fold_splats(module, op)).flatten().or_else(|| {
            let subgraph = Subgraph::of(self, op).filter(|subgraph| subgraph.pays(module, &subgraph.ops))?;
            subgraph.evaluate(self, |op, operands, result| stays_in_range(module, op, operands, result))?.pop()
        })
    }

    /// A constant could not carry on an op's attributes.
    fn is_foldable(self, op: Op) -> bool {
        let (module, def) = (self.module, self.module.def(op));
        def.traits.intersection(Traits::PURE | Traits::CONSTANT | Traits::BARRIER | Traits::TERMINATOR) == Traits::PURE
            && def.callees.is_empty()
            && def.pure_if.is_none_or(|is_pure| def.is_native() && !def.has(Traits::CALLS_OUT) && is_pure(module, op))
            && self.library.declaration(def).map_or(!matches!(def.kernel, Kernel::None), |it| it.meaning.is_some())
            && module.discardable_attrs(op).next().is_none()
            && module.results(op).len() > 0
            && module.results(op).all(|result| is_plain(module.ty(result)))
    }

    fn run(self, op: Op, operands: &[Tensor], most_elements: i64) -> Option<Vec<Tensor>> {
        if self.module.walk(op).any(|inner| self.module.def(inner).is_declared())
            || captures(self.module, op).next().is_some()
            || operands.len() < self.module.operands(op).len()
        {
            meanings::fold(self.library, self.module, op, operands, most_elements)
        } else {
            interp::fold(self.module, op, operands, most_elements)
        }
    }
}

fn is_plain(ty: Type) -> bool {
    ty.static_shape().is_some() && ty.elem().is_some() && ty.encoding().is_none()
}

/// Whether it is nonzero just where the positions along two axes are equal.
fn is_diagonal(dense: &Dense) -> bool {
    let (shape, tensor) = (dense.ty().static_shape().unwrap_or_default(), Tensor::from_dense(dense));
    let position = |at: usize, axis: usize| at as i64 / shape[axis + 1..].iter().product::<i64>() % shape[axis];
    let is_on = |at: usize| tensor.get(at).magnitude() != 0.0;
    let mut planes = (0..shape.len()).filter(|&axis| shape[axis] > 1).array_combinations();
    planes.any(|[i, j]| (0..tensor.len()).all(|at| is_on(at) == (position(at, i) == position(at, j))))
        && tensor.len() > 0
}

fn captures(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    module.regions(op).flat_map(|region| module.captures(region))
}

/// Whether `value` is a constant that is no tensor, such as a scalar or a dialect's shape. It is never folded itself.
fn is_parameter(module: &Module, value: Value) -> bool {
    !module.ty(value).is_tensor() && module.definition(value).is_some_and(|op| module.constant(op).is_some())
}

/// Weights with a sharding or the like stay as they are. A splat takes no room wherever it is.
fn constant(module: &Module, value: Value) -> Option<&Dense> {
    let op = module.definition(value)?;
    let dense = module.constant(op)?.as_dense()?;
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
    if module.traits(op).intersects(Traits::MOVES) {
        return Some(Dense::new(ty, first.elem(), first.bytes().to_vec()));
    }
    let element = |&operand: &Value| {
        constant(module, operand).and_then(|dense| Some(Tensor::scalar(dense.elem(), Scalar::of_splat(dense)?)))
    };
    if !module.traits(op).contains(Traits::ELEMENTWISE) {
        return None;
    }
    let operands: Vec<Tensor> = module.operands(op).iter().map(element).collect::<Option<_>>()?;
    let scalar = interp::apply(&module.registry, name, module.fields(op), &operands, ty.with_shape(&[]))?;
    Some(Dense::new(ty, scalar.elem(), scalar.to_bytes()))
}

/// Whether an elementwise op on floats neither overflows nor, with less range than `f32`, underflows.
fn stays_in_range(module: &Module, op: Op, operands: &[Tensor], result: &Tensor) -> bool {
    let (Elem::Float(kind), true) = (result.elem(), module.traits(op).contains(Traits::ELEMENTWISE)) else {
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
        &module.registry,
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
    fn of(folder: Folder<'_>, root: Op) -> Option<Subgraph> {
        let module = folder.module;
        let (mut pending, mut unfolded) = (SmallVec::<[Op; 8]>::from_elem(root, 1), 0);
        while let Some(op) = pending.pop() {
            for &operand in module
                .operands(op)
                .iter()
                .filter(|&&operand| constant(module, operand).is_none() && !is_parameter(module, operand))
            {
                unfolded += 1;
                pending.push(
                    module.definition(operand).filter(|&op| unfolded <= MOST_PENDING_OPS && folder.is_foldable(op))?,
                );
            }
        }
        let is_own = |op| module.results(op).all(|result| !is_parameter(module, result));
        let ops = edit::in_dependency_order(module, &[module.result(root, 0)], is_own);
        let is_closed = |&op: &Op| captures(module, op).all(|value| is_parameter(module, value));
        ops.iter().all(is_closed).then_some(Subgraph { root, ops })
    }

    /// Whether it makes an identity matrix from positions, or is the grid of positions that one starts from. A backend
    /// fuses that arithmetic into any loop, where it would have to look a table up.
    fn is_identity_mask(&self, module: &Module, result: &Dense) -> bool {
        let stored = |&op: &Op| constant(module, module.result(op, 0));
        let is_square = matches!(result.ty().static_shape(), Some(&[rows, columns]) if rows == columns && rows > 1);
        let is_iota = |op: &Op| module.operands(*op).is_empty() && stored(op).is_none();
        let is_grid =
            is_square && self.ops.iter().any(|op| is_iota(op) && module.ty(module.result(*op, 0)) == result.ty());
        self.ops.iter().filter_map(stored).all(Dense::is_splat) && (is_grid || is_diagonal(result))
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
        let repeats = |&operand| module.traits(root).contains(Traits::REARRANGES) && elements > size(module, operand);
        let expands = module.operands(root).first().is_none_or(repeats);
        let weights =
            self.ops.iter().filter_map(stored).filter(|dense| !dense.is_splat() && dense.elem() != Elem::Bool);
        let narrowest =
            weights.map(|dense| bits(dense.elem())).chain(module.results(root).map(width)).min().unwrap_or(0);
        elements <= FREE_EXPANSION || added <= freed + if expands { 0 } else { FREE_GROWTH * narrowest }
    }

    /// `accepts` sees each op with its operands and its first result.
    fn evaluate(&self, folder: Folder<'_>, accepts: impl Fn(Op, &[Tensor], &Tensor) -> bool) -> Option<Vec<Dense>> {
        let module = folder.module;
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
                        module.operands(op).iter().filter_map(|operand| known.get(operand).cloned()).collect();
                    folder.run(op, &operands, most_elements).filter(|results| accepts(op, &operands, &results[0]))?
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
