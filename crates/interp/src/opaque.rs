//! Results for ops that have no known meaning: a fixed, arbitrary function of the op and its operands.

use std::hash::{BuildHasher, Hash, Hasher};

use ir::ops::{Datum, EvalError};
use ir::tensor::{Scalar, Tensor};
use ir::{Dict, Module, Name, Region, Type, TypeKind, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::difference::parts;
use crate::inputs::{Distribution, Rng, draw_with};
use crate::schedule::is_dynamic;

/// Tells one unknown function from another.
pub fn identity(name: Name, attributes: &Dict, regions: &[u64]) -> u64 {
    FxBuildHasher.hash_one((name, attributes, regions))
}

/// The same for two regions that differ only in the names of their values.
pub fn fingerprint(module: &Module, region: Region) -> u64 {
    let (mut hasher, mut numbers) = (FxHasher::default(), FxHashMap::default());
    let arguments = |region| module.blocks(region).iter().flat_map(|&block| module.arguments(block)).copied();
    let mut number = |value: Value| {
        let next = numbers.len();
        (*numbers.entry(value).or_insert(next), module.ty(value))
    };
    arguments(region).for_each(|argument| number(argument).hash(&mut hasher));
    for op in module.walk_region(region) {
        (module.name(op), module.fields(op), module.attrs(op)).hash(&mut hasher);
        let values = module.operands(op).iter().copied().chain(module.results(op));
        values.chain(module.regions(op).flat_map(arguments)).for_each(|value| number(value).hash(&mut hasher));
    }
    hasher.finish()
}

/// An opaque op, applied to its operands.
pub struct Function {
    seed: u64,
    /// What is added to each float of the results. It is how floats take part in a smooth function.
    shift: f64,
}

impl Function {
    pub fn of<'d>(identity: u64, operands: impl IntoIterator<Item = &'d Datum>, smooth: bool) -> Function {
        let mut hasher = FxHasher::default();
        identity.hash(&mut hasher);
        let (mut weights, mut shift) = (Rng::new(hasher.finish()), 0.0);
        let mut absorb = |tensor: &Tensor| {
            (tensor.elem(), tensor.shape()).hash(&mut hasher);
            let scale = (tensor.len() as f64).sqrt();
            for scalar in tensor.scalars() {
                if let Scalar::Int(value) = scalar {
                    hasher.write_u64(Rng::new(value as u64).bits());
                }
                for part in parts(scalar) {
                    if smooth {
                        shift += part * weights.uniform(-1.0, 1.0) / scale;
                    } else {
                        hasher.write_u64(Rng::new(if part.is_nan() { u64::MAX } else { part.to_bits() }).bits());
                    }
                }
            }
        };
        operands.into_iter().for_each(|operand| operand.for_each_tensor(&mut absorb));
        Function { seed: hasher.finish(), shift }
    }

    pub fn results(&self, types: &[Type], most_elements: i64) -> Result<Vec<Datum>, EvalError> {
        let (mut rng, mut room) = (Rng::new(self.seed), most_elements);
        let result = |&ty: &Type| {
            if !is_static(ty) {
                return Err(EvalError::Unsupported(format!("has no known meaning, and a {ty} cannot be made up")));
            }
            draw_with(ty, Distribution::UnitInterval, self.shift, &mut rng, &mut room)
        };
        types.iter().map(result).collect()
    }
}

fn is_static(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Tuple(members) => members.iter().all(|&member| is_static(member)),
        _ => !is_dynamic(ty) || ty.is_foreign(),
    }
}
