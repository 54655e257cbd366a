//! Results for ops that have no known meaning: a fixed, arbitrary function of the op and its operands.

use std::hash::{Hash, Hasher};

use ir::ops::{Datum, EvalError};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Dict, Name, Type, TypeKind};
use rustc_hash::FxHasher;

use crate::difference::parts;
use crate::inputs::{Distribution, Rng, draw_with};
use crate::schedule::is_dynamic;

/// What reports call an op: its name, and its target if it has one.
pub fn label(name: Name, attributes: &Dict) -> String {
    let target = attributes.get("call_target_name").and_then(Attr::as_str);
    match target.or_else(|| Some(attributes.get("callee")?.as_symbol()?.as_str())) {
        Some(target) => format!("{name} @{target}"),
        None => name.to_string(),
    }
}

/// An opaque op, applied to its operands.
pub struct Function {
    seed: u64,
    /// What is added to each float of the results. It is how floats take part in a smooth function.
    shift: f64,
}

impl Function {
    pub fn of(name: Name, attributes: &Dict, operands: &[Datum], smooth: bool) -> Function {
        let mut hasher = FxHasher::default();
        (name, attributes).hash(&mut hasher);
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
        operands.iter().for_each(|operand| operand.for_each_tensor(&mut absorb));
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
